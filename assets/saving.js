// Downloading a figure: the browser lays it out as SVG, and the server sizes or converts that.

const MM_PER_PIXEL = 25.4 / 96;
const NARROWEST_FILE = 300;
const KEY_ALLOWANCE = 50;
/** @type {Record<string, PaperSize>} */
const PAPER_SIZES = {
  column: { mm: 89, points: 7, tallest: 1.3 },
  page: { mm: 183, points: 7.5, tallest: 0.75 },
  slide: { mm: 254, points: 11, tallest: 9 / 16, fills: true },
};

/** What the Export menu says of figures. @returns {{size: string, dpi: number}} */
const savingChoices = () => JSON.parse(document.getElementById("export")?.dataset.figures ?? "");

/** @param {string} name @param {HTMLElement[]} slots @returns {PaperSize} */
function paperSize(name, slots) {
  const [width, height] = pictureIn(slots[0]).size;
  const across = Math.max(NARROWEST_FILE, width * Math.min(2, slots.length));
  return PAPER_SIZES[name] ?? { mm: across * MM_PER_PIXEL, points: 9, tallest: Math.max(height, 420) / across };
}

/**
 * A live page's figures, asked for again, since they may depend on their size.
 * @param {LivePage} page @param {HTMLElement[]} slots @param {PaperSize} size @returns {Promise<Reply["slots"]>}
 */
async function redrawnFor(page, slots, size) {
  const [across, parts] = [pixelsAcross(size), new Map(page.parts)];
  /** @param {HTMLElement} slot */
  const heightOf = (slot) => Math.min(across * size.tallest - KEY_ALLOWANCE, across * (pictureIn(slot).figure.paper ?? Infinity));
  const sizes = Object.fromEntries(slots.map((slot) => [slot.dataset.figure, [across - 4 * SHEET_EDGE, heightOf(slot)]]));
  const ask = { ...page.address, slots: sizes, watch: page.watching, parts: [...parts.keys()] };
  const response = await betascope.ask("live", { method: "POST", body: JSON.stringify(ask) });
  return unpacked(await response.text(), parts).slots;
}

/**
 * What the slots show, once at rest.
 * @param {HTMLElement[]} slots @param {PaperSize} size @returns {Promise<Subject[]>}
 */
async function subjectsIn(slots, size) {
  const page = slots[0].matches("[data-follows]") ? currentLivePage() : undefined;
  await page?.exchanging;
  for (const slot of slots) await pictureIn(slot).settled();
  if (slots.some((slot) => !pictureIn(slot).framed.whole || slot.closest('[data-stale="true"]'))) throw new Error("Wait for the picture, then download it.");
  const redrawn = page ? await redrawnFor(page, slots, size) : {};
  return slots.map((slot) => {
    const [{ figure, view, moment, stepText }, { value, placeholder }] = [pictureIn(slot), titleFieldOf(slot)];
    return { figure: redrawn[slot.dataset.figure ?? ""]?.figure ?? figure, view, moment, stepText, title: value.trim() || placeholder.replace(/^Pinned: /, "") };
  });
}

/** One slot's figure, with its typed title, or several as lettered panels. @param {HTMLElement[]} slots @param {string} sizeName */
async function sheetFor(slots, sizeName) {
  const size = paperSize(sizeName, slots);
  const title = slots.length === 1 ? titleFieldOf(slots[0]).value.trim() : "";
  return { size, ...(await sheetOf(await subjectsIn(slots, size), title, size)) };
}

/** @param {{markup: string, size: PaperSize}} sheet @param {string} kind @param {number} dpi */
async function sheetFile({ markup, size }, kind, dpi) {
  const response = await betascope.ask(`figure/${kind}?width_mm=${size.mm}&dpi=${dpi}`, { method: "POST", body: markup });
  return response.blob();
}

/** The table's name, what the slots show, and the `last` word. @param {HTMLElement[]} slots @param {string} last @param {string} kind */
function fileNameFor(slots, last, kind) {
  const { value, placeholder } = titleFieldOf(slots[0]);
  const table = document.querySelector("header .current strong")?.textContent?.replace(/\.[a-z]{2,8}$/i, "") ?? "";
  const shown = slots.length > 1 ? `${slots.length} panels` : value.trim() || placeholder || "figure";
  const { colouredBy } = pictureIn(slots[0]).figure;
  const by = colouredBy && slots.length === 1 && !value.trim() ? `by ${colouredBy}` : "";
  const words = [[...table].slice(0, 24), [...shown].slice(0, 64), [...by].slice(0, 27), [last]].map((letters) => letters.join("")).join(" ");
  return `${words.normalize("NFKC").replace(/[^\p{L}\p{N}.]+/gu, "-").replace(/^[-.]+|[-.]+$/g, "")}.${kind}`;
}

/** @param {HTMLElement[]} slots @param {string} kind @param {{size: string, dpi: number}} choices */
async function fileOf(slots, kind, { size, dpi }) {
  if (kind === "csv") {
    await currentLivePage()?.exchanging;
    const response = await betascope.ask("live/numbers", { method: "POST", body: JSON.stringify({ ...currentLivePage()?.address, figure: slots[0].dataset.key }) });
    return { blob: await response.blob(), name: fileNameFor(slots, "numbers", kind) };
  }
  const sheet = await sheetFor(slots, size);
  if (sheet.unnamed) betascope.toast(`${unnamedText(sheet.unnamed)} at this size.`, "notice");
  return { blob: await sheetFile(sheet, kind, dpi), name: fileNameFor(slots, size in PAPER_SIZES ? `${sheet.size.mm}mm` : "", kind) };
}

/** @param {HTMLElement[]} slots @param {string} kind */
async function saveFigure(slots, kind, choices = savingChoices()) {
  let wanted = true;
  const bar = betascope.activity(`Making the ${kind.toUpperCase()}`, () => {
    wanted = false;
    bar.end();
  });
  try {
    await new Promise((resolve) => setTimeout(resolve, 20)); // lets the bar appear
    const { blob, name } = await fileOf(slots, kind, choices);
    const href = URL.createObjectURL(blob);
    if (wanted) betascope.make("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
  } catch (error) {
    betascope.report(/** @type {Error} */ (error));
  }
  bar.end();
}

document.addEventListener("click", ({ target }) => {
  const button = /** @type {Element} */ (target).closest("button[data-save]");
  const kind = button?.getAttribute("data-save");
  if (!button || !kind) return;
  if (kind === "panels") showPreview([.../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".card > [data-figure]"))]);
  else if (kind === "preview") showPreview([slotBeside(button)]);
  else saveFigure([slotBeside(button)], kind);
});
