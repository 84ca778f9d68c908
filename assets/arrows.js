// The arrows of a linear view's leading columns. An arrow reaches as far across and up as its column weighs on those axes.

/**
 * @typedef {object} Arrows See pages/scenes/steering.py.
 * @property {string[]} names
 * @property {ArrayLike<number>[]} weights For each output, one for each name: a column, or a band of a spectrum.
 * @property {boolean} bands Of bands whose arrows nearly coincide, only the longest is drawn.
 * @property {{columns: number[], longest: number, centre: number[], radius: number}} [held] Which are drawn, where and how large, while one is in the hand.
 *
 * @typedef {object} Fan The arrows of one panel, in pixels from the plotting area's bottom left.
 * @property {number[]} centre
 * @property {number} longest The weight that is drawn as long as `radius`.
 * @property {number} radius
 * @property {Box} box The panel, in shares of the plotting area.
 * @property {number} side Its shorter one.
 * @property {{column: number, x: number, y: number}[]} tips From the centre.
 */

const ARROW_COLOUR = "#28313e";
const MOST_ARROWS = 7;
const ARROW_REACH = 0.33;
const LEAST_REACH = 0.17;
const SIDE_PER_ARROW = 48;
const SHORTEST_ARROW = 0.15;
const BANDS_APART = 0.35;
const ARROW_HEAD = [[0, 0], [-7, 2.8], [-7, -2.8], [0, 0]];
const ARROW_NAME_PIXELS = 130;

/**
 * The places of the longest, longest first. Their tips lie `apart` by at least that share of the longest.
 * @param {number[]} lengths @param {Spots} tips @param {number} count @param {number} apart
 */
function leadingColumns(lengths, { x, y }, count, apart) {
  const longest = lengths.reduce((most, length) => Math.max(most, length), 0);
  /** @type {number[]} */
  const leading = [];
  // A pass for each is far quicker than sorting a wide table's columns in every frame.
  while (leading.length < count) {
    let [next, least] = [-1, SHORTEST_ARROW * longest];
    for (let n = 0; n < lengths.length; n++) {
      if (lengths[n] > least && leading.every((m) => m !== n && Math.hypot(x[m] - x[n], y[m] - y[n]) >= apart * longest)) [next, least] = [n, lengths[n]];
    }
    if (next < 0) break;
    leading.push(next);
  }
  return leading;
}

/**
 * Arrows start at 0, or as near to it as leaves them room, and keep their shape however its axes are stretched or zoomed.
 * @param {Figure} figure @param {View} view @param {Box} visible @param {{width: number, height: number}} area @returns {Fan[]}
 */
function fansOf(figure, view, visible, { width, height }) {
  const { arrows, cube, panels } = figure;
  if (!arrows) return [];
  const unstretched = { ...figure, cube: cube?.map((row, n) => row.map((_, to) => +(n === to))) };
  return panelsOf(unstretched, view, visible).map(({ matrix, box }) => {
    const onto = [...matrix.slice(0, -1).map((row) => (panels ? row.map(Math.sign) : row)), [0, 0]];
    const { x, y } = multiplied(/** @type {Float32Array[]} */ (arrows.weights), onto);
    const spans = /** @type {const} */ (["x", "y"]).map((axis, n) =>
      [...box[axis], matrix[matrix.length - 1][n]].map((place) => ([width, height][n] * (place - visible[axis][0])) / (visible[axis][1] - visible[axis][0])),
    );
    const side = Math.min(...spans.map(([low, high]) => high - low));
    const centre = arrows.held?.centre ?? spans.map(([low, high, zero]) => clamped(zero, low + LEAST_REACH * side, high - LEAST_REACH * side));
    const radius = arrows.held?.radius ?? Math.min(ARROW_REACH * side, ...spans.flatMap(([low, high], n) => [centre[n] - low - 2, high - centre[n] - 2]));
    // In a cube, the same columns lead however it is turned.
    const lengths = Array.from(x, (_, n) => (cube ? Math.hypot(...arrows.weights.map((axis) => axis[n])) : Math.sqrt(x[n] ** 2 + y[n] ** 2)));
    const count = Math.min(MOST_ARROWS, Math.floor(side / SIDE_PER_ARROW));
    const columns = arrows.held?.columns ?? leadingColumns(lengths, { x, y }, count, arrows.bands ? BANDS_APART : 0);
    const longest = arrows.held?.longest ?? lengths[columns[0]];
    const tips = columns.map((column) => ({ column, x: (radius * x[column]) / longest, y: (radius * y[column]) / longest }));
    const [across, up] = spans.map(([low, high], n) => /** @type {Span} */ ([low, high].map((edge) => edge / [width, height][n])));
    return { centre, side, box: { x: across, y: up }, longest, radius, tips };
  });
}

/**
 * The arrows as plain layers. `withRemarks` finds room for their names, in italics to tell them from rows'.
 * @param {Figure} figure @param {View} view @param {Box} visible @param {{width: number, height: number}} area @returns {Placed[]}
 */
function arrowLayers(figure, view, visible, area) {
  return fansOf(figure, view, visible, area).filter(({ tips }) => tips.length).flatMap(({ centre, side, box, tips }) => {
    const ends = tips.map(({ x, y }) => [centre[0] + x, centre[1] + y]);
    const angles = tips.map(({ x, y }) => Math.atan2(y, x));
    const shafts = ends.flatMap((end) => [centre, end, [NaN, NaN]]);
    const heads = ends.flatMap((end, k) => [...ARROW_HEAD.map((corner) => turned(corner, angles[k]).map((offset, n) => end[n] + offset)), [NaN, NaN]]);
    const texts = tips.map(({ column }) => shortened(figure.arrows?.names[column] ?? "", Math.min(ARROW_NAME_PIXELS, 0.95 * side)));
    const towards = tips.map(({ x, y }, k) => [Math.cos(angles[k]), -Math.sin(angles[k]), Math.hypot(x, y)]);
    /** @param {object} layer @param {number[][]} corners */
    const through = (layer, corners) => placedAt(layer, { x: corners.map(([x]) => x / area.width), y: corners.map(([, y]) => y / area.height) });
    return [
      through({ kind: "lines", colour: "#ffffffcc", width: 3.2 }, shafts),
      through({ kind: "lines", colour: ARROW_COLOUR, width: 1.1 }, shafts),
      through({ kind: "lines", colour: ARROW_COLOUR, fill: ARROW_COLOUR }, heads),
      { ...through({ kind: "labels", texts, towards }, ends), box },
    ];
  });
}
