// Paints placed layers on a canvas. SVG is too slow for thousands of moving points, and WebGL is not everywhere.

/** The canvas reaches this many pixels past the plotting area, so that no marker needs clipping. */
const BLEED = 16;
const INK = "#1c2430";
const LABEL_FONT = "Arial, Liberation Sans, Helvetica, sans-serif";
const LONELY = 3;

/** @param {number[]} corner @param {number} angle */
const turned = ([x, y], angle) => [x * Math.cos(angle) - y * Math.sin(angle), x * Math.sin(angle) + y * Math.cos(angle)];
/** @param {number[][]} corners */
const quarterTurns = (corners) => [0, 1, 2, 3].flatMap((turns) => corners.map((corner) => turned(corner, (-turns * Math.PI) / 2)));
const CROSS = quarterTurns([[0.4, 0.4], [1.2, 0.4], [1.2, -0.4]]);
const TRIANGLE = [[-1.155, 0.5], [1.155, 0.5], [0, -1]];

/** Corners in marker radii, as plotly draws them. @type {Record<string, number[][]>} */
const CORNERS = {
  square: quarterTurns([[1, 1]]),
  diamond: quarterTurns([[1.3, 0]]),
  cross: CROSS,
  star: Array.from({ length: 10 }, (_, n) => turned([0, n % 2 ? -0.535 : -1.4], (n * Math.PI) / 5)),
  x: CROSS.map((corner) => turned(corner, Math.PI / 4)),
  ...Object.fromEntries(
    ["up", "right", "down", "left"].map((side, turns) => [`triangle-${side}`, TRIANGLE.map((corner) => turned(corner, (turns * Math.PI) / 2))]),
  ),
};

/** @param {CanvasRenderingContext2D} pen @param {string} symbol @param {number} x @param {number} y @param {number} radius */
function outlineMarker(pen, symbol, x, y, radius) {
  const corners = CORNERS[symbol.replace("-open", "")];
  pen.beginPath();
  if (corners) for (const corner of corners) pen.lineTo(x + corner[0] * radius, y + corner[1] * radius);
  else pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.closePath();
}

/** @param {HTMLCanvasElement} canvas */
const penOf = (canvas) => /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { willReadFrequently: true, alpha: false }));

/** @type {Map<string, number[]>} */
const coverages = new Map();

/** The pixels that a marker covers: x, y and coverage for each. @param {string} symbol @param {number} radius @param {number} ratio */
function coverageOf(symbol, radius, ratio) {
  const key = `${symbol} ${radius} ${ratio}`;
  const known = coverages.get(key);
  if (known) return known;
  if (radius <= 1.3) return [0, 0, 255, -1, 0, 255, 0, -1, 255, -1, -1, 255]; // too small to have a shape
  const reach = Math.min(Math.ceil(1.4 * radius) + 1, Math.floor(BLEED * ratio) - 1);
  const side = 2 * reach + 1;
  const pen = penOf(betascope.make("canvas", { width: side, height: side }));
  Object.assign(pen, { fillStyle: "#fff", strokeStyle: "#fff", lineWidth: ratio });
  outlineMarker(pen, symbol, side / 2, side / 2, radius);
  if (symbol.endsWith("-open")) pen.stroke();
  else pen.fill();
  const { data } = pen.getImageData(0, 0, side, side);
  const covered = [];
  for (let pixel = 0; pixel < side * side; pixel++) {
    if (data[4 * pixel] > 24) covered.push((pixel % side) - reach, Math.floor(pixel / side) - reach, data[4 * pixel]);
  }
  coverages.set(key, covered);
  return covered;
}

/** A marker's width in pixels. @param {Survey} survey @param {PointLayer} layer @param {Style} style @param {number} eighths */
function markerSize(survey, layer, style, eighths) {
  const plain = style.prominent || eighths !== 8 ? Math.max(survey.size, 3.6) : survey.size;
  return Math.min(plain * (layer.scale ?? 1) * style.scale * (eighths / 8), 1.4 * BLEED);
}

/**
 * Blend markers straight into the pixels, which beats one drawImage each several times over. In a crowd they are
 * faint, so that its density shows, but a lonely row, a rare class and a heap of rows never are.
 * @param {ImageData} image @param {Placed & {layer: PointLayer}} placed @param {Survey} survey @param {string[]} hidden
 * @param {{width: number, height: number, bleed: number, ratio: number}} area
 */
function stampPoints(image, { layer, spots, box }, survey, hidden, { width, height, bleed, ratio }) {
  const pixels = new Int32Array(image.data.buffer);
  const { order, style, size, styles } = layer.looks;
  const [[left, right], [bottom, top]] = [box.x, box.y];
  const [{ x: xs, y: ys }, { crowding }, stride] = [spots, survey, image.width];
  const shown = shownStyles(layer.looks, hidden);
  /** @type {ReturnType<typeof inkOf>[]} */
  const inks = Array.from({ length: 32 * styles.length });

  /** @param {Style} marker @param {number} eighths */
  function inkOf(marker, eighths) {
    const covered = coverageOf(marker.symbol, Math.round(4 * ratio * markerSize(survey, layer, marker, eighths)) / 8, ratio);
    const colour = Number.parseInt(marker.colour.slice(1), 16);
    const firm = Math.round(256 * Math.min(1, marker.strength * (eighths === 8 ? 0.78 : 1)));
    return {
      offsets: Int32Array.from({ length: covered.length / 3 }, (_, n) => covered[3 * n + 1] * stride + covered[3 * n]),
      covers: Int32Array.from({ length: covered.length / 3 }, (_, n) => covered[3 * n + 2]),
      redBlue: (colour >> 16) | ((colour & 0xff) << 16),
      green: colour & 0xff00,
      firm,
      faint: marker.prominent || eighths !== 8 ? firm : Math.round(256 * Math.min(1, marker.strength * survey.opacity)),
    };
  }

  for (let n = 0; n < order.length; n++) {
    const i = order[n];
    const x = xs[i];
    const y = ys[i];
    if (!(x >= left && x <= right && y >= bottom && y <= top) || !shown[style[i]]) continue;
    const { offsets, covers, redBlue, green, firm, faint } = (inks[32 * style[i] + size[i]] ??= inkOf(styles[style[i]], size[i]));
    const strength = crowding[cellOf(x, y)] > LONELY ? faint : firm;
    const centre = ((bleed + (1 - y) * height) | 0) * stride + ((bleed + x * width) | 0);
    for (let p = 0; p < offsets.length; p++) {
      const at = centre + offsets[p];
      const under = pixels[at];
      const cover = (covers[p] * strength) >> 8;
      const outer = (Math.imul(under & 0xff00ff, 256 - cover) + Math.imul(redBlue, cover)) >>> 8;
      const inner = (Math.imul(under & 0xff00, 256 - cover) + Math.imul(green, cover)) >>> 8;
      pixels[at] = 0xff000000 | (outer & 0xff00ff) | (inner & 0xff00);
    }
  }
}

/** @param {CanvasRenderingContext2D} pen @param {Placed} placed @param {number} width @param {number} height */
function drawShapes(pen, { layer, spots: { x, y } }, width, height) {
  pen.beginPath();
  if (layer.kind === "labels") {
    for (const [i, text] of layer.texts.entries()) drawLabel(pen, text, x[i] * width, (1 - y[i]) * height, layer.italic);
  } else if (layer.kind === "dots") {
    for (let i = 0; i < x.length; i++) {
      pen.moveTo(x[i] * width, (1 - y[i]) * height);
      pen.arc(x[i] * width, (1 - y[i]) * height, layer.size / 2, 0, 2 * Math.PI);
    }
    Object.assign(pen, { fillStyle: layer.colour }).fill();
  } else if (layer.kind === "lines") {
    for (let i = 0; i < x.length; i++) {
      if (Number.isNaN(x[i])) continue;
      if (i && !Number.isNaN(x[i - 1])) pen.lineTo(x[i] * width, (1 - y[i]) * height);
      else pen.moveTo(x[i] * width, (1 - y[i]) * height);
    }
    if (layer.fill) Object.assign(pen, { fillStyle: layer.fill }).fill();
    if (layer.width) Object.assign(pen, { strokeStyle: layer.colour, lineWidth: layer.width }).stroke();
  }
}

/** @param {CanvasRenderingContext2D} pen @param {string} text @param {number} x @param {number} y */
function drawLabel(pen, text, x, y, italic = false) {
  Object.assign(pen, { font: `${italic ? "italic " : ""}${TEXT_PIXELS}px ${LABEL_FONT}`, textAlign: "center", textBaseline: "middle", fillStyle: INK, strokeStyle: "#fff", lineWidth: 3 });
  pen.strokeText(text, x, y);
  pen.fillText(text, x, y);
}

/**
 * Paint the layers for a plotting area of `width` × `height`, with `ratio` canvas pixels to each of its own.
 * @param {HTMLCanvasElement} canvas @param {Placed[]} placed @param {Survey} survey @param {string[]} hidden
 * @param {{width: number, height: number, ratio: number}} area
 * @param {{image?: ImageData, current?: boolean}} last What was returned the last time, and whether the rows still look so.
 * @returns {ImageData | undefined} The rows, if nothing lies beneath them.
 */
function paint(canvas, placed, survey, hidden, { width, height, ratio }, last = {}) {
  const size = { width: Math.ceil((width + 2 * BLEED) * ratio), height: Math.ceil((height + 2 * BLEED) * ratio) };
  if (canvas.width !== size.width || canvas.height !== size.height) Object.assign(canvas, size);
  const pen = penOf(canvas);
  pen.setTransform(ratio, 0, 0, ratio, BLEED * ratio, BLEED * ratio);
  Object.assign(pen, { fillStyle: "#fff", lineJoin: "round" }).fillRect(-BLEED, -BLEED, size.width / ratio, size.height / ratio);
  pen.save();
  pen.beginPath();
  pen.rect(0, 0, width, height);
  pen.clip();
  const inPixels = { width: width * ratio, height: height * ratio, bleed: BLEED * ratio, ratio };
  const points = pointsAmong(placed);
  const first = points.length ? placed.indexOf(points[0]) : placed.length;
  const reused = !first && last.image?.width === size.width && last.image.height === size.height ? last.image : undefined;
  for (const under of placed.slice(0, first)) drawShapes(pen, under, width, height);
  const image = points.length ? (reused ?? pen.getImageData(0, 0, size.width, size.height)) : undefined;
  if (image && !(reused && last.current)) {
    reused?.data.fill(255);
    for (const each of points) stampPoints(image, each, survey, hidden, inPixels);
  }
  if (image) pen.putImageData(image, 0, 0);
  for (const over of placed.slice(first + points.length)) drawShapes(pen, over, width, height);
  pen.restore();
  for (const { x, y, side, style } of survey.edges) {
    outlineMarker(pen, `triangle-${side}`, x * width, (1 - y) * height, EDGE_PIXELS / 2.4);
    Object.assign(pen, { fillStyle: "#fff", strokeStyle: style.colour, lineWidth: 1.5, globalAlpha: Math.min(1, 2 * style.strength) }).fill();
    pen.stroke();
  }
  pen.globalAlpha = 1;
  return first ? undefined : image;
}
