// One figure's plot on paper. Plotly draws it with margins to spare, and how far its texts reach says what it needs.
// Its titles and its key are left to assets/sheet.js, which can wrap them and share them among panels.

const SPARE_MARGIN = 500;
const SMALLEST_AREA = 90;
const USUAL_SHAPE = 0.62;
const MOST_VECTOR_POINTS = 20000;
const BITMAP_PIXELS = 2880;
/** Markers have their full size in a plotting area of this many square pixels. */
const FULL_AREA = 900 * 650;
const TICK_TEXTS = ".xtick text, .ytick text";

/**
 * @typedef {{figure: Figure, view: View, moment: number | null, stepText: string, title: string}} Subject
 * @typedef {{left: number, right: number, top: number, bottom: number}} Margins
 * @typedef {{data: any[], layout: any, width: number, height: number, visible: Box}} Plot The size is the plotting area's.
 */

/** A copy in which every font has the one size. @template T @param {T} value @returns {T} */
function inOneSize(value, key = "") {
  if (Array.isArray(value)) return /** @type {T} */ (value.map((each) => inOneSize(each)));
  if (value?.constructor !== Object) return value;
  const copy = Object.fromEntries(Object.entries(value).map(([name, each]) => [name, inOneSize(each, name)]));
  return /** @type {T} */ (key.endsWith("font") ? { ...copy, size: TEXT_PIXELS } : copy);
}

/** The names as `cut` in the first of the `ways` that leaves them all different. @param {string[]} names @param {number[]} ways @param {(name: string, way: number) => string[]} cut */
function toldApart(names, ways, cut) {
  /** @type {string[]} */
  let texts = [];
  for (const way of ways) {
    texts = names.map((name) => literal(cut(name, way).join("\n")));
    if (new Set(texts).size === new Set(names).size) break;
  }
  return texts;
}

/** Give names along the bottom a slot each: wrapped, or else upright. @param {any} axis @param {number} width */
function fitNamesAcross(axis, width) {
  /** @type {string[]} */
  const names = axis.names.map(spoken);
  const slot = width / Math.max(names.length, 1) - 4;
  const level = names.every((name) => wrapped(name, slot).length <= 3 && name.split(/[\s_/-]/).every((word) => textWidth(word) <= slot));
  const most = Math.max(1, Math.min(3, Math.floor(slot / LINE_PIXELS)));
  axis.tickangle = level ? 0 : -90;
  axis.ticktext = toldApart(names, [130, 200, 300, 450], (name, length) => (level ? wrapped(name, slot) : wrapped(name, length, { most })));
}

/** Texts to one side of their places wrap at the plot's edge. Cells have their numbers only if all fit. @param {any} trace @param {any} across @param {number} width */
function withTextsFitted(trace, { names, range }, width) {
  /** @type {string[]} */
  const texts = [trace.text].flat().map(spoken);
  if (names) return texts.every((text) => textWidth(text) + 3 < width / names.length) ? trace : { ...trace, text: "" };
  if (!range || !Array.isArray(trace.textposition)) return trace;
  const rooms = texts.map((_, n) => width * Math.abs((trace.x[n] - range[trace.textposition[n].endsWith("left") ? 0 : 1]) / (range[1] - range[0])) - 4);
  return { ...trace, text: texts.map((text, n) => literal(wrapped(text, rooms[n], { most: 2 }).join("\n"))) };
}

/** Wrapped, unless it is one of so many captions `across`, which have a fixed height. @param {any} annotation @param {number} width @param {number} [across] */
function annotationOnPaper(annotation, width, across) {
  const sized = { ...annotation, font: { ...annotation.font, size: TEXT_PIXELS } };
  if (across) return withinRoom(sized, width / across);
  const lines = wrapped(spoken(annotation.text), width - 6, { bold: sized.font.weight > 500 });
  return { ...sized, text: literal(lines.join("\n")), align: annotation.xanchor === "left" ? "left" : "center" };
}

/** Wrap the names up the side. Returns the height in which each tick and each heading has its lines. @param {any} layout @param {any[]} data @param {number} room */
function heightForLines({ yaxis, annotations = [] }, data, room) {
  if (yaxis.names) yaxis.ticktext = toldApart(yaxis.names.map(spoken), [2, 3, 4, 6], (name, most) => wrapped(name, room, { most }));
  if (yaxis.visible === false || !yaxis.ticktext || yaxis.tickangle) return 0;
  const beside = data.filter(({ mode }) => mode === "text").flatMap(({ text }) => text);
  const lines = Math.max(1, ...[...yaxis.ticktext, ...beside].map((/** @type {string} */ text) => text.split("<br>").length));
  const slots = yaxis.names && yaxis.range ? Math.abs(yaxis.range[1] - yaxis.range[0]) : yaxis.ticktext.length;
  // An annotation at a height heads one of several strips, each 1 high, and has the rest of its strip.
  const headings = /** @type {any[]} */ (annotations).filter(({ yref, y }) => yref !== "paper" && y % 1);
  const strips = headings.map(({ text, y }) => (text.split("<br>").length * LINE_PIXELS + 6) / Math.max(0.2, Math.ceil(y) - y));
  return Math.max(slots * lines * (LINE_PIXELS + 3), headings.length * Math.max(0, ...strips));
}

/**
 * The figure for a plotting area at most `width` wide. Its height follows from its content and its declared shape.
 * @param {Subject} subject @param {number} width @param {{cell: number, tallest: number, fills: boolean}} room @returns {Plot}
 */
function plotOf({ figure, view }, width, { cell, tallest, fills }) {
  const { xaxis = {}, yaxis = {}, ...rest } = inOneSize(figure.layout);
  const zoom = view.zoom?.axes === figure.axes && view.zoom;
  const [across, up] = [[xaxis, zoom && zoom.x], [yaxis, zoom && zoom.y]].map(([axis, range]) => ({
    ...axis, ...(range && { range: [...range] }), names: axis.categoryarray, title: { text: "" }, automargin: false, scaleanchor: undefined,
    tickfont: { ...axis.tickfont, size: TEXT_PIXELS, color: INK },
  }));
  const margin = { l: SPARE_MARGIN, r: SPARE_MARGIN, t: SPARE_MARGIN, b: SPARE_MARGIN, autoexpand: false };
  const layout = { ...rest, xaxis: across, yaxis: up, margin, showlegend: false };
  const data = inOneSize(figure.data)
    .filter((trace) => !view.hidden.includes(trace.meta?.class) && !trace.marker?.colorbar)
    .map((trace) => (trace.type === "bar" ? { ...trace, constraintext: "none" } : trace.mode === "text" ? withTextsFitted(trace, across, width) : trace));
  layout.annotations = (layout.annotations ?? []).map((/** @type {any} */ each) => annotationOnPaper(each, width, layout.meta?.captionsAcross));
  const least = heightForLines(layout, data, Math.max(0.22 * cell, Math.min(0.38 * cell, cell - 20 - (LINE_PIXELS + 3) * (across.names?.length ?? 0))));
  const visible = { x: across.range ?? [0, 1], y: up.range ?? [0, 1] };
  let height = Math.max(least, SMALLEST_AREA, fills ? tallest : Math.min(tallest, width * (figure.paper ?? USUAL_SHAPE)));
  const roomy = Math.max(least, Math.min(1.5 * least, fills ? tallest : 0.7 * tallest));
  if (up.names && !across.names && !fills) height = roomy;
  if (yaxis.scaleanchor) {
    const shape = Math.abs((visible.y[1] - visible.y[0]) / (visible.x[1] - visible.x[0]));
    const most = layout.meta?.captionsAcross ? Infinity : least ? roomy : tallest; // captions cannot shrink with their maps
    height = Math.max(least, Math.min(width * shape, most));
    width = Math.min(width, height / shape);
  }
  [width, height] = [Math.floor(width), Math.ceil(height)];
  if (across.names) fitNamesAcross(across, width);
  if (figure.panels && across.ticktext) across.ticktext = across.ticktext.map((/** @type {string} */ text) => cutToPanel(text, width / across.ticktext.length));
  if (figure.panels && up.ticktext) up.ticktext = up.ticktext.map((/** @type {string} */ text) => cutToPanel(text, height / up.ticktext.length));
  across.tickangle ??= 0;
  return { data, layout: { ...layout, width: width + 2 * SPARE_MARGIN, height: height + 2 * SPARE_MARGIN }, width, height, visible };
}

/** @param {string} markup @param {number} room */
const cutToPanel = (markup, room) => literal(wrapped(spoken(markup), room - 10, { most: 2 }).join("\n"));

/** Have plotly draw out of sight, and look at the result. @template T @param {Plot} plot @param {(drawn: any) => T} look */
async function onTrial({ data, layout }, look) {
  const trial = document.body.appendChild(betascope.make("div", { className: "trial" }));
  try {
    await Plotly.newPlot(trial, data, structuredClone(layout), { staticPlot: true });
    return look(trial);
  } finally {
    Plotly.purge(trial);
    trial.remove();
  }
}

/**
 * Where the texts lie, from the plotting area's corner, once none is on another: an annotation moves down or up,
 * and of ticks or values that crowd, only some are kept.
 * @param {HTMLElement} drawn
 */
function untangledTexts(drawn) {
  const origin = /** @type {Element} */ (drawn.querySelector(".main-svg")).getBoundingClientRect();
  const [x, y] = [origin.left + SPARE_MARGIN, origin.top + SPARE_MARGIN];
  const texts = [...new Set([TICK_TEXTS, ".annotation text", ".main-svg text"].flatMap((kind) => [...drawn.querySelectorAll(kind)]))];
  const measured = texts.filter((text) => text.textContent?.trim()).map((text) => ({ text, box: text.getBoundingClientRect() }));
  /** @type {Rect[]} */
  const kept = [];
  for (const { text, box } of measured) {
    const annotation = text.closest(".annotation");
    /** @param {number} by */
    const lowered = (by) => ({ left: box.left - x, right: box.right - x, top: box.top - y + by, bottom: box.bottom - y + by });
    const shifts = annotation ? Array.from({ length: 120 }, (_, n) => (n % 2 ? n + 1 : -2 * n)).sort((a, b) => Math.abs(a) - Math.abs(b)) : [0];
    const shift = shifts.find((by) => !kept.some((other) => overlap(lowered(by), other, box.height > box.width ? 0 : 3)));
    if (shift === undefined) (annotation ?? text).remove();
    else kept.push(lowered(shift));
    if (shift) annotation?.setAttribute("transform", `translate(0,${shift})`);
  }
  return kept;
}

/** How far texts reach beyond the plotting area. @param {Rect[]} texts @param {Plot} plot @returns {Margins} */
function reachOf(texts, { width, height }) {
  /** @param {(text: Rect) => number} beyond */
  const most = (beyond) => Math.ceil(Math.max(4, ...texts.map(beyond)));
  return { left: most(({ left }) => -left), right: most(({ right }) => right - width), top: most(({ top }) => -top), bottom: most(({ bottom }) => bottom - height) };
}

/** A figure's layers for a plot, with markers in proportion to it. @param {Subject} subject @param {Plot} plot */
function layersOn({ figure, view, moment }, { width, height, visible }) {
  const scale = Math.min(1, ((width * Math.max(height, width / 2)) / FULL_AREA) ** 0.3);
  const layers = figure.layers.map((layer) => {
    if (layer.kind === "points") return { ...layer, scale: scale * (layer.scale ?? 1) };
    return layer.kind === "dots" ? { ...layer, size: Math.max(2, scale * layer.size) } : layer;
  });
  const placed = placedLayers({ ...figure, layers }, view, visible, moment, []);
  return { placed, scale, survey: surveyOf(placed, view.hidden, width, height) };
}

/**
 * The plot with what the screen paints, as plotly's traces and images. Its labels keep clear of the `texts`.
 * @param {Subject} subject @param {Plot} plot @param {Rect[]} texts
 */
function withLayers(subject, plot, texts) {
  const [{ hidden }, { width, height, visible }] = [subject.view, plot];
  const { placed, scale, survey } = layersOn(subject, plot);
  const ofColumns = subject.moment === null ? arrowLayers(subject.figure, subject.view, visible, plot) : [];
  const { layers, unnamed } = withRemarks(subject.figure, [...placed, ...ofColumns], survey, hidden, plot, texts);
  const asBitmap = survey.inView > MOST_VECTOR_POINTS;
  /** @param {ArrayLike<number>} x @param {ArrayLike<number>} y @param {object} more */
  const trace = (x, y, more) => ({
    type: "scatter", mode: "markers", ...more,
    x: Array.from(x, (share) => along(visible.x, share)),
    y: Array.from(y, (share) => along(visible.y, share)),
  });
  const data = layers.flatMap(({ layer, spots: { x, y }, box }) => {
    if (layer.kind === "lines") {
      const line = { color: layer.colour, width: Math.sqrt(scale) * (layer.width ?? 0), simplify: false };
      return trace(x, y, { mode: "lines", line, ...(layer.fill && { fill: "toself", fillcolor: layer.fill }) });
    }
    if (layer.kind === "dots") return trace(x, y, { marker: { color: layer.colour, size: layer.size } });
    if (layer.kind === "labels" || asBitmap) return [];
    const { order, style, size, styles } = layer.looks;
    const shown = shownStyles(layer.looks, hidden);
    const rows = [...order].filter((i) => shown[style[i]] && x[i] >= box.x[0] && x[i] <= box.x[1] && y[i] >= box.y[0] && y[i] <= box.y[1]);
    const marker = {
      color: rows.map((i) => styles[style[i]].colour),
      symbol: rows.map((i) => styles[style[i]].symbol),
      size: rows.map((i) => markerSize(survey, layer, styles[style[i]], size[i])),
      opacity: rows.map((i) => Math.min(1, styles[style[i]].strength * (size[i] === 8 ? survey.opacity : 1))),
      line: { width: rows.map((i) => scale * +styles[style[i]].symbol.endsWith("-open")) },
    };
    return trace(rows.map((i) => x[i]), rows.map((i) => y[i]), { marker, cliponaxis: false });
  });
  const { edges } = survey;
  const arrows = { color: "#fff", size: (scale * EDGE_PIXELS) / 1.2, symbol: edges.map(({ side }) => `triangle-${side}`), line: { width: 1.5 * scale, color: edges.map(({ style }) => style.colour) } };
  if (edges.length) data.push(trace(edges.map(({ x }) => x), edges.map(({ y }) => y), { marker: arrows, cliponaxis: false }));
  const labels = layers.flatMap(({ layer, spots }) => (layer.kind === "labels" ? layer.texts.map((text, i) => ({ text, italic: layer.italic, x: spots.x[i] * width, y: (1 - spots.y[i]) * height })) : []));
  const images = asBitmap ? [bitmapOf(placed, survey, hidden, plot)] : [];
  const remark = [subject.stepText && `In training, at step ${subject.stepText}`, beyondText(survey, subject.figure).replace(" ▷", "")].filter(Boolean).join(". ");
  return { plot: { ...plot, data: [...data, ...plot.data], layout: { ...plot.layout, images } }, labels, remark, unnamed };
}

/** @param {Placed[]} placed @param {Survey} survey @param {string[]} hidden @param {Plot} plot */
function bitmapOf(placed, survey, hidden, { width, height, visible }) {
  const canvas = betascope.make("canvas");
  paint(canvas, pointsAmong(placed), { ...survey, edges: [] }, hidden, { width, height, ratio: Math.ceil(BITMAP_PIXELS / width) });
  const [left, right] = [-BLEED / width, 1 + BLEED / width].map((share) => along(visible.x, share));
  const [bottom, top] = [-BLEED / height, 1 + BLEED / height].map((share) => along(visible.y, share));
  return { source: canvas.toDataURL(), xref: "x", yref: "y", x: left, y: top, sizex: right - left, sizey: top - bottom, sizing: "stretch", layer: "below" };
}

/** The plot as a group whose origin is its plotting area's corner, and how many names on its axes had no room. @param {Plot} plot */
async function plotDrawing(plot) {
  let unnamed = 0;
  const markup = await onTrial(plot, (drawn) => {
    untangledTexts(drawn);
    for (const axis of "xy") if (plot.layout[`${axis}axis`].names) unnamed += drawn.querySelectorAll(`.${axis}tick:empty`).length;
    return Plotly.Snapshot.toSVG(drawn);
  });
  const { childNodes } = new DOMParser().parseFromString(markup, "image/svg+xml").documentElement;
  return { drawing: shifted(-SPARE_MARGIN, -SPARE_MARGIN, ...childNodes), unnamed };
}
