// A figure's file as it will be, before it is saved. The picture is the server's own rendering of that file.

/** @type {[string, string][]} */
const SIZE_OPTIONS = [["screen", "As on screen"], ["column", "One column"], ["page", "Two columns"], ["slide", "Slide"]];
const PROOF_PIXELS = 1700;

/** @param {HTMLElement[]} slots */
function showPreview(slots) {
  if (!slots.length) return betascope.toast("There is no picture to save yet.");
  const { make } = betascope;
  const choices = savingChoices();
  const [image, facts] = [make("img", { alt: "The figure as it will be saved" }), make("p", { className: "hint grow", role: "status" })];
  const sizes = WIDGETS.switch(/** @type {Control} */ ({ kind: "switch", name: "previewed-size", label: "Size", options: SIZE_OPTIONS }), (size) => {
    choices.size = size;
    betascope.setProps("figure-size", { value: size });
    draw();
  });
  const saving = ["png", "svg", "pdf"].map((kind) => make("button", { className: kind === "pdf" ? "primary" : "", onclick: () => save(kind) }, `Save ${kind.toUpperCase()}`));
  const close = make("button", { className: "quiet", ariaLabel: "Close", onclick: () => dialog.close() }, "✕");
  const bars = [make("div", { className: "bar" }, make("h2", { className: "grow" }, "The file as it will be"), sizes.element, close), make("div", { className: "bar" }, facts, ...saving)];
  const dialog = make("dialog", { className: "preview", ariaLabel: "The file as it will be" }, bars[0], make("div", { className: "desk" }, image), bars[1]);

  /** @param {string} kind */
  function save(kind) {
    dialog.close();
    saveFigure(slots, kind, choices);
  }

  async function draw() {
    const { size: name } = choices;
    dialog.ariaBusy = "true";
    try {
      const sheet = await sheetFor(slots, name);
      const { mm, points } = sheet.size;
      const file = await sheetFile(sheet, "png", Math.max(36, (25.4 * PROOF_PIXELS) / Math.max(mm, sheet.heightMm / 2)));
      if (name !== choices.size) return;
      URL.revokeObjectURL(image.src);
      image.src = URL.createObjectURL(file);
      image.classList.toggle("long", sheet.heightMm > 1.5 * mm);
      const said = [`${Math.round(mm)} × ${Math.round(sheet.heightMm)} mm`, `${points} pt text`, `PNG at ${choices.dpi} dpi`, unnamedText(sheet.unnamed)];
      facts.textContent = said.filter(Boolean).join(" · ");
    } catch (error) {
      facts.textContent = /** @type {Error} */ (error).message;
    }
    dialog.ariaBusy = "false";
  }

  dialog.onclose = () => {
    URL.revokeObjectURL(image.src);
    dialog.remove();
  };
  slots[0].closest(".page")?.append(dialog);
  dialog.showModal();
  sizes.show(choices.size);
  draw();
}
