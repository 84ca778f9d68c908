// Lays out figures as saving them would, and lists what is wrong with their texts.

/** Texts that overlap, reach past the page, or are under the size's points. */
function faultsIn(markup, { mm, points }) {
  const holder = document.body.appendChild(Object.assign(document.createElement("div"), { className: "trial" }));
  const svg = holder.appendChild(new DOMParser().parseFromString(markup, "image/svg+xml").documentElement);
  const page = svg.getBoundingClientRect();
  const texts = [...svg.querySelectorAll("text")].filter((text) => text.textContent.trim()).map((text) => {
    const { a, b } = text.getScreenCTM();
    const size = (parseFloat(getComputedStyle(text).fontSize) * Math.hypot(a, b) * mm * 72) / 25.4 / page.width;
    return { says: text.textContent, size, box: text.getBoundingClientRect() };
  });
  const shared = (one, other, low, high) => Math.min(one[high], other[high]) - Math.max(one[low], other[low]);
  const faults = texts.flatMap(({ says, size, box }, index) => [
    ...(size < points - 0.01 ? [`“${says}” is ${size.toFixed(1)} pt`] : []),
    ...(box.left < page.left || box.right > page.right || box.top < page.top || box.bottom > page.bottom ? [`“${says}” is clipped`] : []),
    ...texts.slice(0, index)
      .filter((other) => shared(box, other.box, "left", "right") > 0.5 && shared(box, other.box, "top", "bottom") > 0.5)
      .map((other) => `“${says}” is on “${other.says}”`),
  ]);
  holder.remove();
  return { faults, texts: texts.map(({ says }) => says), markup };
}

/** For each size, each of the live page's `keys` or the still `figures`; or, `together`, all as panels. */
window.laidOut = async ({ keys = [], figures = [], title = "", together = false, curvesOnly = false }) => {
  const results = [];
  const slots = currentLivePage().slots.filter(({ dataset }) => keys.includes(dataset.figure));
  const small = { mm: NARROWEST_FILE * MM_PER_PIXEL, points: 9, tallest: 1.4 };
  for (const [sizeName, size] of Object.entries({ ...PAPER_SIZES, screen: small })) {
    const shown = keys.length ? Object.values(await redrawnFor(currentLivePage(), slots, size)) : figures.map((each) => unpacked(each));
    const subjects = shown.filter(({ figure }) => !curvesOnly || !figure.picture).map((each) => ({ ...each, view: { zoom: null, hidden: [], turn: 30, tilt: 20 }, moment: null, stepText: "" }));
    for (const panels of together ? [subjects] : subjects.map((each) => [each])) {
      const { markup } = await sheetOf(panels, title, size);
      const found = faultsIn(markup, size);
      if (panels[0].figure.layout.meta?.captionsAcross && /class="annotation"[^>]*transform/.test(markup)) found.faults.push("a caption was moved onto its map");
      results.push({ name: `${together ? "panels" : panels[0].key} ${sizeName}`, mm: size.mm, ...found });
    }
  }
  return results;
};
