// The number boxes beside sliders. Dash corrects a value that is out of range on screen only, which would
// leave the box and the picture at odds.
((app) => {
  const BOX = '[data-ids] input[type="number"]';
  let before;

  document.addEventListener("focusin", ({ target }) => target.matches(BOX) && (before = target.valueAsNumber));

  document.addEventListener("focusout", ({ target: box }) => {
    if (!box.matches(BOX) || box.validity.valid && box.value !== "") return;
    const typed = Number.isNaN(box.valueAsNumber) ? before : box.valueAsNumber;
    const [low, high, step] = [+box.min, +box.max, +box.step];
    const within = Math.min(high, Math.max(low, typed));
    const value = step ? +(low + Math.round((within - low) / step) * step).toFixed(6) : within;
    const id = JSON.parse(box.closest("[data-ids]").dataset.ids).at(-1);
    setTimeout(() => box.isConnected && app.setProps(id, { value }));
  });

  document.addEventListener("keydown", (event) => {
    const box = event.target;
    if (!box.matches(BOX)) return;
    if (event.key === "Enter") {
      box.blur();
      box.focus();
    } else if (event.key === "," && `${box.min}${box.step}`.includes(".")) {
      event.preventDefault(); // a browser set to English would drop a decimal comma, and read 2,5 as 25
      document.execCommand("insertText", false, ".");
    }
  });
})(window.betascope);
