// The key of a saved figure: one legend for all panels that are coloured alike, and each different colour bar.

const SWATCH_PIXELS = 18;
const KEY_GAP = 12;
const BAR_THICKNESS = 9;
const LONGEST_BAR = 260;
const OUTLINE_NOTES = { ellipse: "Ellipses: 95% of a normal distribution", hull: "Outlines: convex hulls" };
const HEAP_NOTE = "Larger markers: several rows on one spot";
let barsDrawn = 0;

/** @param {any} trace */
function swatchOf({ type, mode = "markers", marker = {}, line = {} }) {
  const [colour] = [marker.color ?? line.color ?? INK].flat();
  const symbol = type === "bar" ? "square" : (marker.symbol ?? "circle");
  const corners = CORNERS[symbol.replace("-open", "")];
  const paint = symbol.endsWith("-open") ? { fill: "none", stroke: colour } : { fill: colour, stroke: "none" };
  const outline = corners ? svgElement("path", { d: `M${corners.map(([x, y]) => [3.6 * x, 3.6 * y]).join("L")}Z`, ...paint }) : svgElement("circle", { r: 3.8, ...paint });
  const stroke = svgElement("path", { d: "M-7,0H7", stroke: line.color ?? colour, "stroke-width": 1.6 });
  return shifted(7, LINE_PIXELS / 2, ...(mode.includes("lines") ? [stroke] : []), ...(mode.includes("markers") ? [outline] : []));
}

/** Each panel's entries, once. A count that differs among panels is left out. @param {Subject[]} subjects */
function legendEntries(subjects) {
  /** @type {Map<string, {trace: any, text: string}>} */
  const entries = new Map();
  for (const { figure: { data, layout }, view } of subjects) {
    for (const trace of data) {
      if (layout.showlegend === false || trace.showlegend === false || !trace.name || view.hidden.includes(trace.meta?.class)) continue;
      const [text, name] = [spoken(trace.name), trace.meta?.class ?? spoken(trace.name)];
      const identity = JSON.stringify([name, trace.marker, trace.line]);
      entries.set(identity, { trace, text: (entries.get(identity)?.text ?? text) === text ? text : text.replace(/ \([\d,]+\)$/, "") });
    }
  }
  return [...entries.values()];
}

/** Entries in one line if they fit, or else down as many columns as do. @param {{trace: any, text: string}[]} entries @param {number} room @param {boolean} upright @returns {Block} */
function legendBlock(entries, room, upright) {
  const widths = entries.map(({ text }) => SWATCH_PIXELS + textWidth(text) + KEY_GAP);
  const inLine = !upright && widths.reduce((sum, each) => sum + each, -KEY_GAP) <= room;
  const fitting = Math.max(entries.length > 8 ? 2 : 1, Math.floor((room + KEY_GAP) / Math.max(...widths)));
  const perColumn = inLine ? 1 : Math.ceil(entries.length / (upright ? 1 : fitting));
  const widest = inLine || upright ? room : (room + KEY_GAP) / Math.ceil(entries.length / perColumn) - KEY_GAP;
  const drawing = shifted(0, 0);
  let [left, top, width, height] = [0, 0, 0, 0];
  for (const [index, { trace, text }] of entries.entries()) {
    if (index && index % perColumn === 0) [left, top] = [width + KEY_GAP, 0];
    const lines = wrapped(text, widest - SWATCH_PIXELS + 0.01);
    drawing.append(shifted(left, top, swatchOf(trace), ...lettered(lines, SWATCH_PIXELS, 0)));
    top += lines.length * LINE_PIXELS + 1;
    [width, height] = [Math.max(width, left + SWATCH_PIXELS + Math.max(...lines.map((line) => textWidth(line)))), Math.max(height, top)];
  }
  return { drawing, width, height };
}

/** A colour bar's ticks as shares of its length and texts. @param {any} marker @returns {[number, string][]} */
function barTicks({ cmin, cmax, colorbar: { tickvals, ticktext } }) {
  if (tickvals) return tickvals.map((/** @type {number} */ value, /** @type {number} */ n) => [(value - cmin) / (cmax - cmin), spoken(ticktext?.[n] ?? value)]);
  const power = 10 ** Math.floor(Math.log10((cmax - cmin) / 5));
  const step = power * Number([1, 2, 5, 10].find((factor) => factor * power >= (cmax - cmin) / 5));
  const first = Math.ceil(cmin / step);
  const values = Array.from({ length: Math.floor(cmax / step) - first + 1 }, (_, n) => (first + n) * step + 0);
  const notation = step < 1e-5 || step > 1e7 ? "scientific" : "standard";
  return values.map((value) => [(value - cmin) / (cmax - cmin), value.toLocaleString("en", { maximumSignificantDigits: 12, notation }).replace("-", "−")]);
}

/** @param {any} marker @param {number} room @param {boolean} upright @returns {Block} */
function barBlock(marker, room, upright) {
  const length = upright ? 150 : Math.min(LONGEST_BAR, room);
  const id = `colour-bar-${barsDrawn++}`;
  const stops = marker.colorscale.map((/** @type {[number, string]} */ [offset, colour]) => svgElement("stop", { offset, "stop-color": colour }));
  const gradient = svgElement("linearGradient", { id, x1: 0, x2: +!upright, y1: +upright, y2: 0 }, ...stops);
  const bar = svgElement("rect", { width: upright ? BAR_THICKNESS : length, height: upright ? length : BAR_THICKNESS, fill: `url(#${id})` });
  const drawing = shifted(0, upright ? LINE_PIXELS / 2 : 2, svgElement("defs", {}, gradient), bar);
  const ticks = barTicks(marker);
  /** @type {Rect[]} */
  const taken = [];
  for (const [share, whole] of [...ticks.slice(0, 1), ...ticks.slice(1).reverse()]) {
    const text = shortened(whole, room - SWATCH_PIXELS);
    const [wide, at] = [textWidth(text), upright ? (1 - share) * length : share * length];
    const [left, top] = upright ? [BAR_THICKNESS + 5, at - LINE_PIXELS / 2] : [Math.max(0, Math.min(length - wide, at - wide / 2)), BAR_THICKNESS + 3];
    const rect = { left, right: left + wide, top, bottom: top + LINE_PIXELS };
    if (taken.some((other) => overlap(rect, other, 6))) continue;
    taken.push(rect);
    drawing.append(svgElement("path", { d: upright ? `M${BAR_THICKNESS},${at}h3` : `M${at},${BAR_THICKNESS}v3`, stroke: LEADER_COLOUR, "stroke-width": 0.6 }), ...lettered([text], left, top));
  }
  return { drawing, width: Math.max(upright ? 0 : length, ...taken.map(({ right }) => right)), height: upright ? length + LINE_PIXELS : BAR_THICKNESS + 5 + LINE_PIXELS };
}

/** @param {Figure} figure */
function notesOf({ notes = [], outlines, layers }) {
  const heaped = layers.some((layer) => layer.kind === "points" && layer.looks.heaps.length);
  return [outlines ? OUTLINE_NOTES[outlines.shape] : "", heaped ? HEAP_NOTE : "", ...notes].filter(Boolean);
}

/** All of the key, within `room` pixels across. An `upright` one stands beside the plot. @param {Subject[]} subjects @param {number} room @param {boolean} upright @returns {Block} */
function keyBlock(subjects, room, upright) {
  /** @param {string} text @param {boolean} bold @returns {Block} */
  const words = (text, bold) => {
    const lines = wrapped(text, room, { bold });
    const drawing = shifted(0, 0, ...lettered(lines, 0, 0, bold ? { "font-weight": "bold" } : { fill: LEADER_COLOUR }));
    return { drawing, width: Math.max(0, ...lines.map((line) => textWidth(line, { bold }))), height: lines.length * LINE_PIXELS };
  };
  /** @param {string} title @param {number[]} panels Those that it holds for. */
  const heading = (title, panels) => words(title + (title && panels.length < subjects.length ? ` (${panels.map(panelLetter).join(", ")})` : ""), true);
  const bars = subjects.flatMap(({ figure }, index) => figure.data.filter(({ marker }) => marker?.colorbar).map(({ marker }) => ({ marker, index })));
  const keyed = [...Map.groupBy(bars, ({ marker }) => JSON.stringify(marker)).values()].flatMap((alike) => [
    heading(spoken(alike[0].marker.colorbar.title?.text), alike.map(({ index }) => index)),
    barBlock(alike[0].marker, room, upright),
  ]);
  for (const [title, panels] of Map.groupBy(subjects.keys(), (index) => spoken(subjects[index].figure.layout.legend?.title?.text).replaceAll("\n", " "))) {
    const entries = legendEntries(panels.map((index) => subjects[index]));
    if (entries.length) keyed.push(heading(title, panels), legendBlock(entries, room, upright));
  }
  for (const note of new Set(subjects.flatMap(({ figure }) => notesOf(figure)))) keyed.push(words(note, false));
  const drawing = shifted(0, 0);
  let height = 0;
  for (const block of keyed.filter((each) => each.height)) {
    drawing.append(shifted(0, height, block.drawing));
    height += block.height + 3;
  }
  return { drawing, width: Math.ceil(Math.max(0, ...keyed.map(({ width }) => width))), height };
}
