// A saved figure as a whole: its title, its panels with their axes' titles, and the key that they share.

const SVG_SPACE = "http://www.w3.org/2000/svg";
const SHEET_EDGE = 4;
const PANEL_GAP = 14;
const NARROWEST_PANEL = 205;
const KEY_BESIDE_FROM = 600;

/**
 * @typedef {{mm: number, points: number, tallest: number, fills?: boolean}} PaperSize
 *   Its width, its text's size, and its greatest height over its width unless content needs more. A slide `fills` that.
 * @typedef {{drawing: SVGElement, width: number, height: number}} Block
 */

/** The pixels across a size that give TEXT_PIXELS its points. @param {PaperSize} size */
const pixelsAcross = ({ mm, points }) => Math.floor(((mm / 25.4) * 72 * TEXT_PIXELS) / points + 1e-6);

/** @param {string} tag @param {Record<string, string | number>} attributes @param {(Node | string)[]} children */
function svgElement(tag, attributes, ...children) {
  const element = document.createElementNS(SVG_SPACE, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/** @param {number} x @param {number} y @param {Node[]} children */
const shifted = (x, y, ...children) => svgElement("g", { transform: `translate(${x},${y})` }, ...children);

/** Lines of text from `top` down. @param {string[]} lines @param {number} x @param {number} top @param {Record<string, string | number>} more */
const lettered = (lines, x, top, more = {}) =>
  // oxlint-disable-next-line no-control-regex -- XML has no way to hold these
  lines.map((line, n) => svgElement("text", { x, y: top + n * LINE_PIXELS + 11, ...more }, line.toWellFormed().replace(/[\0-\x1f\ufffe\uffff]/g, " ")));

/** @param {Subject} subject @param {"xaxis" | "yaxis"} axis @param {number} length */
function axisTitleOf({ figure: { layout } }, axis, length) {
  const title = layout[axis]?.visible === false ? "" : spoken(layout[axis]?.title?.text);
  // In a small panel the bare percentage, as papers give it, saves a line.
  return wrapped(textWidth(title) > length ? title.replace("% of the variance)", "%)") : title, length, { most: 4 });
}

/** @param {string[]} lines */
const heightOfLines = (lines) => (lines.length ? lines.length * LINE_PIXELS + 4 : 0);

/**
 * Plots for cells of one width, with margins alike so that their axes line up. Margins only grow, until all texts fit.
 * @param {Subject[]} subjects @param {number} cell @param {number} tallest Of a cell. @param {boolean} fills
 */
async function fittedPlots(subjects, cell, tallest, fills) {
  /** @type {Margins} */
  const margins = { left: 0, right: 0, top: 0, bottom: 0 };
  for (let round = 0; ; round++) {
    const width = Math.max(40, cell - margins.left - margins.right);
    const fitted = [];
    for (const subject of subjects) {
      const plot = plotOf(subject, width, { cell, tallest: tallest - margins.top - margins.bottom, fills });
      const texts = await onTrial(plot, untangledTexts);
      const reach = reachOf(texts, plot);
      const [across, up] = [axisTitleOf(subject, "xaxis", width), axisTitleOf(subject, "yaxis", plot.height)];
      const needs = { ...reach, left: reach.left + heightOfLines(up), bottom: reach.bottom + heightOfLines(across) };
      fitted.push({ subject, plot, texts, reach, across, up, needs, indent: (width - plot.width) / 2 });
    }
    let grown = false;
    for (const side of /** @type {const} */ (["left", "right", "top", "bottom"])) {
      const most = Math.max(...fitted.map(({ needs }) => needs[side]));
      grown ||= most > margins[side];
      margins[side] = Math.max(margins[side], most + (most > margins[side] ? round : 0));
    }
    if (!grown || round > 8) return { fitted, margins };
  }
}

/** A panel's plot, titles, labels and remark. @param {Awaited<ReturnType<typeof fittedPlots>>["fitted"][0]} fitted @param {Margins} margins @param {number} cell */
async function panelBlock({ subject, plot, texts, reach, across, up, indent }, margins, cell) {
  const painted = withLayers(subject, plot, texts);
  const middle = { "text-anchor": "middle" };
  const upright = svgElement("g", { transform: "rotate(-90)" }, ...lettered(up, -plot.height / 2, -reach.left - heightOfLines(up), middle));
  const labels = painted.labels.flatMap(({ text, italic, x, y }) => {
    const width = textWidth(text);
    const backing = svgElement("rect", { x: x - width / 2, y: y - 6, width, height: 12, rx: 3, fill: "#fff", "fill-opacity": 0.75 });
    return [backing, svgElement("g", italic ? { "font-style": "italic" } : {}, ...lettered([text], x, y - LINE_PIXELS / 2, middle))];
  });
  const plotted = await plotDrawing(painted.plot);
  const drawn = shifted(margins.left + indent, margins.top, plotted.drawing, upright, ...lettered(across, plot.width / 2, plot.height + reach.bottom + 4, middle), ...labels);
  const [bottom, remark] = [margins.top + plot.height + margins.bottom, wrapped(painted.remark, cell)];
  const drawing = shifted(0, 0, drawn, ...lettered(remark, 0, bottom + 4, { fill: LEADER_COLOUR }));
  return { drawing, width: cell, height: bottom + heightOfLines(remark), unnamed: painted.unnamed + plotted.unnamed };
}

/** @param {number} index */
const panelLetter = (index) => (index < 26 ? "" : String.fromCharCode(96 + Math.floor(index / 26))) + String.fromCharCode(97 + (index % 26));

/** How many panels go in a row, leaving the last row as full as can be. @param {number} count @param {number} width */
function panelsAcross(count, width) {
  const most = Math.max(1, Math.min(3, Math.floor(width / NARROWEST_PANEL)));
  return Math.ceil(count / Math.ceil(count / most));
}

/** Panels in rows, lettered and headed if there are several. @param {Subject[]} subjects @param {number} width @param {number} tallest @param {boolean} fills */
async function panelsBlock(subjects, width, tallest, fills) {
  const across = panelsAcross(subjects.length, width);
  const [rows, cell] = [Math.ceil(subjects.length / across), (width - PANEL_GAP * (across - 1)) / across];
  const headings = subjects.map(({ title }) => (subjects.length > 1 ? wrapped(title, cell - 18) : []));
  const rowHeadings = Array.from({ length: rows }, (_, row) => Math.max(...headings.slice(row * across, (row + 1) * across).map(heightOfLines)));
  const left = tallest - rowHeadings.reduce((sum, each) => sum + each + PANEL_GAP, -PANEL_GAP);
  const { fitted, margins } = await fittedPlots(subjects, cell, fills ? left / rows : tallest, fills);
  const drawing = shifted(0, 0);
  let [top, bottom, unnamed] = [0, -PANEL_GAP, 0];
  for (const [index, each] of fitted.entries()) {
    if (index % across === 0) top = bottom + PANEL_GAP;
    const [panel, heading] = [await panelBlock(each, margins, cell), rowHeadings[Math.floor(index / across)]];
    const letter = lettered(subjects.length > 1 ? [panelLetter(index)] : [], 0, 0, { "font-weight": "bold", "font-size": 14 });
    drawing.append(shifted((index % across) * (cell + PANEL_GAP), top, shifted(0, heading, panel.drawing), ...letter, ...lettered(headings[index], 18, 0)));
    [bottom, unnamed] = [Math.max(bottom, top + heading + panel.height), unnamed + panel.unnamed];
  }
  return { drawing, width, height: bottom, unnamed };
}

/** The figure as an SVG, its height in millimetres, and how many names had no room. @param {Subject[]} subjects @param {string} title @param {PaperSize} size */
async function sheetOf(subjects, title, size) {
  const pixels = pixelsAcross(size);
  const width = pixels - 2 * SHEET_EDGE;
  const heading = wrapped(title, width, { bold: true });
  const top = SHEET_EDGE + heightOfLines(heading);
  const tallest = Math.floor(pixels * size.tallest) - top - SHEET_EDGE;

  // A key goes beside a single wide plot, where that is as tall; otherwise beneath.
  const [{ figure }] = subjects;
  const needsItsWidth = subjects.length > 1 || figure.layout.meta?.captionsAcross;
  const column = width >= KEY_BESIDE_FROM && !needsItsWidth && keyBlock(subjects, Math.round(0.24 * width), true);
  const likely = size.fills ? tallest : Math.min(tallest, 0.7 * width * (figure.paper ?? USUAL_SHAPE));
  const beside = column && column.height > 0 && column.height <= likely;
  const key = beside ? column : keyBlock(subjects, width, false);
  const below = beside || !key.height ? 0 : key.height + 8;
  const panels = await panelsBlock(subjects, beside ? width - key.width - PANEL_GAP : width, size.fills ? tallest - below : tallest, Boolean(size.fills));
  const content = Math.max(panels.height + below, key.height, size.fills ? tallest : 0);
  const height = Math.ceil(top + content + SHEET_EDGE);
  const svg = svgElement(
    "svg",
    { viewBox: `0 0 ${pixels} ${height}`, width: pixels, height, "font-family": LABEL_FONT, "font-size": TEXT_PIXELS, fill: INK },
    svgElement("rect", { width: pixels, height, fill: "#fff" }),
    shifted(SHEET_EDGE, top, panels.drawing, beside ? shifted(width - key.width, 4, key.drawing) : shifted(0, panels.height + 8, key.drawing)),
    ...lettered(heading, SHEET_EDGE, SHEET_EDGE, { "font-weight": "bold" }),
  );
  return { markup: new XMLSerializer().serializeToString(svg), heightMm: (size.mm * height) / pixels, unnamed: panels.unnamed };
}
