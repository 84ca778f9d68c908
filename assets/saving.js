// Downloading a figure. Its layers become plotly traces, plotly draws the whole as SVG, and the server sizes or converts it.

const MM_PER_PIXEL = 25.4 / 96;
/** Millimetres on paper, and the pixels drawn across them, which set the size of the text. @type {Record<string, {mm: number, pixels: number, aspect?: number}>} */
const PAPER_SIZES = {
  column: { mm: 89, pixels: 430 },
  page: { mm: 183, pixels: 830 },
  slide: { mm: 254, pixels: 800, aspect: 9 / 16 },
};
const TITLE_PIXELS = 30;
const SMALLEST_AREA = 90;
const MOST_VECTOR_POINTS = 20000;
const BITMAP_PIXELS = 2880;

/** @param {string} text */
const literal = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;").replaceAll("%", "&#37;");

/**
 * What a picture paints, as plotly's traces, annotations and images for a plotting area of this size.
 * @param {Picture} picture @param {number} width @param {number} height
 */
function forPlotly({ targets, visible, view: { hidden }, figure, stepText }, width, height) {
  const survey = surveyOf(targets, hidden, width, height);
  const asBitmap = survey.inView > MOST_VECTOR_POINTS;
  /** @param {ArrayLike<number>} x @param {ArrayLike<number>} y @param {object} more */
  const trace = (x, y, more) => ({
    type: "scatter", mode: "markers", showlegend: false, ...more,
    x: Array.from(x, (share) => along(visible.x, share)),
    y: Array.from(y, (share) => along(visible.y, share)),
  });
  /** @param {number} x @param {number} y @param {string} text @param {object} more */
  const label = (x, y, text, more = {}) => ({ x: along(visible.x, x), y: along(visible.y, y), text: literal(text), showarrow: false, bgcolor: "#ffffffb0", ...more });

  const data = targets.flatMap(({ layer, spots: { x, y }, box }) => {
    if (layer.kind === "lines") {
      const line = { color: layer.colour, width: layer.width ?? 0, simplify: false };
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
      line: { width: rows.map((i) => +styles[style[i]].symbol.endsWith("-open")) },
    };
    return trace(rows.map((i) => x[i]), rows.map((i) => y[i]), { marker, cliponaxis: false });
  });
  const { edges, heaps } = survey;
  const arrows = { color: "#fff", size: EDGE_PIXELS / 1.2, symbol: edges.map(({ side }) => `triangle-${side}`), line: { width: 1.5, color: edges.map(({ style }) => style.colour) } };
  if (edges.length) data.push(trace(edges.map(({ x }) => x), edges.map(({ y }) => y), { marker: arrows, cliponaxis: false }));

  const remark = [stepText && `In training, at step ${stepText}`, beyondText(survey, figure).replace(" ▷", "")].filter(Boolean).join(". ");
  const annotations = [
    ...targets.flatMap(({ layer, spots }) => (layer.kind === "labels" ? layer.texts.map((text, i) => label(spots.x[i], spots.y[i], text)) : [])),
    ...heaps.map(({ x, y, text }) => label(x, y, text, x < 0.9 ? { xanchor: "left", xshift: HEAP_GAP } : { xanchor: "right", xshift: -HEAP_GAP })),
    ...(remark ? [label(0, 1, remark, { xanchor: "left", yanchor: "bottom", font: { size: 11 } })] : []),
  ];
  if (!asBitmap) return { data, annotations, images: [] };
  const canvas = betascope.make("canvas");
  paint(canvas, pointsAmong(targets), { ...survey, edges: [], heaps: [] }, hidden, { width, height, ratio: Math.ceil(BITMAP_PIXELS / width) });
  const [left, right] = [-BLEED / width, 1 + BLEED / width].map((share) => along(visible.x, share));
  const [bottom, top] = [-BLEED / height, 1 + BLEED / height].map((share) => along(visible.y, share));
  const place = { xref: "x", yref: "y", x: left, y: top, sizex: right - left, sizey: top - bottom, sizing: "stretch", layer: "below" };
  return { data, annotations, images: [{ source: canvas.toDataURL(), ...place }] };
}

/** The margins that a figure needs at this width, and the least height that shows its whole legend. @param {{data: any[], layout: any}} definition */
async function roomFor({ data, layout }) {
  /** @type {any} */
  const trial = document.body.appendChild(betascope.make("div", { className: "trial" }));
  await Plotly.newPlot(trial, data, { ...structuredClone(layout), height: 4000 }, { staticPlot: true });
  const { _size: { t, b, w }, legend, showlegend } = trial._fullLayout;
  Plotly.purge(trial);
  trial.remove();
  return { t, b, w, least: showlegend && legend.orientation !== "h" ? 1.1 * legend._height : 0 };
}

/** @param {Picture} picture @param {string} title @param {string} kind @returns {Promise<Response>} */
async function figureFile(picture, title, kind) {
  const { clientWidth } = picture.element;
  const chosen = JSON.parse(document.getElementById("export")?.dataset.figures ?? "");
  const size = PAPER_SIZES[chosen.size] ?? { mm: clientWidth * MM_PER_PIXEL, pixels: clientWidth };
  const frame = picture.definition(size.pixels, 0);
  const data = frame.data.filter((trace) => trace.visible === true);
  const layout = { ...frame.layout, paper_bgcolor: "#fff", legend: { ...frame.layout.legend, maxheight: 1 } };
  if (layout.meta?.legendFromWidth) layout.showlegend = true;

  // The plotting area has its declared shape, or that on screen, and the legend and title get room around it.
  const room = await roomFor({ data, layout });
  const top = room.t + (title ? TITLE_PIXELS : 0);
  const shape = (chosen.size in PAPER_SIZES && picture.figure.paper) || picture.area.height / picture.area.width;
  const area = Math.max(size.aspect ? size.pixels * size.aspect - top - room.b : room.w * shape, room.least, SMALLEST_AREA);
  if (title) {
    layout.title = { text: literal(title), x: 0.01, y: 1, yanchor: "top", pad: { t: 9 }, font: { size: 13 } };
    layout.margin = { ...layout.margin, t: top };
  }
  const painted = forPlotly(picture, room.w, area);
  Object.assign(layout, { annotations: [...(layout.annotations ?? []), ...painted.annotations], images: painted.images });
  const dimensions = { width: size.pixels, height: Math.round(top + room.b + area) };
  const svg = await Plotly.toImage({ data: [...painted.data, ...data], layout }, { format: "svg", ...dimensions, imageDataOnly: true });
  return betascope.ask(`figure/${kind}?width_mm=${size.mm}&dpi=${chosen.dpi}`, { method: "POST", body: svg });
}

/** @param {HTMLElement} slot @param {string} kind */
async function fileOf(slot, kind) {
  const [picture, field] = [pictureIn(slot), titleFieldOf(slot)];
  await currentLivePage()?.exchanging;
  await picture.settled();
  if (!picture.framed.whole || slot.closest('[data-stale="true"]')) throw new Error("Wait for the picture, then download it.");
  const title = field.value.trim();
  const numbers = () => betascope.ask("live/numbers", { method: "POST", body: JSON.stringify({ ...currentLivePage()?.address, figure: slot.dataset.key }) });
  const response = await (kind === "csv" ? numbers() : figureFile(picture, title, kind));
  const name = (title || field.placeholder).replace(/[^\p{L}\p{N}]+/gu, "-").replace(/^-|-$/g, "").slice(0, 80);
  return { blob: await response.blob(), name: `${name || "figure"}.${kind}` };
}

document.addEventListener("click", async ({ target }) => {
  const button = /** @type {Element} */ (target).closest("button[data-save]");
  const kind = button?.getAttribute("data-save");
  if (!button || !kind) return;
  let wanted = true;
  const bar = betascope.activity(`Making the ${kind.toUpperCase()}`, () => {
    wanted = false;
    bar.end();
  });
  try {
    await new Promise((resolve) => setTimeout(resolve, 20)); // lets the bar appear
    const { blob, name } = await fileOf(slotBeside(button), kind);
    const href = URL.createObjectURL(blob);
    if (wanted) betascope.make("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
  } catch (error) {
    betascope.report(/** @type {Error} */ (error));
  }
  bar.end();
});
