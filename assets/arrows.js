// The arrows of a linear view's leading columns. An arrow reaches as far across and up as its column weighs on those axes.

/**
 * @typedef {object} Arrows See pages/scenes/steering.py.
 * @property {string[]} names
 * @property {ArrayLike<number>[]} weights For each output, one for each name: a column, or a band of a spectrum.
 * @property {boolean} bands Of bands whose arrows nearly coincide, only the longest is drawn.
 * @property {{columns: number[], longest: number}} [held] Which are drawn and at what scale, while one is in the hand.
 *
 * @typedef {object} Fan The arrows of one panel, in pixels from the plotting area's bottom left.
 * @property {number[]} centre
 * @property {number} longest The weight that is drawn as long as `radius`.
 * @property {number} radius
 * @property {{column: number, x: number, y: number}[]} tips From the centre.
 */

const ARROW_COLOUR = "#28313e";
const MOST_ARROWS = 7;
const ARROW_REACH = 0.33;
const RADIUS_PER_ARROW = 16;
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
 * Arrows start in the middle of a panel and keep their shape however its axes are stretched or zoomed.
 * @param {Figure} figure @param {View} view @param {Box} visible @param {{width: number, height: number}} area @returns {Fan[]}
 */
function fansOf(figure, view, visible, { width, height }) {
  const { arrows, cube, panels } = figure;
  if (!arrows) return [];
  const unstretched = { ...figure, cube: cube?.map((row, n) => row.map((_, to) => +(n === to))) };
  return panelsOf(unstretched, view, visible).map(({ matrix, box }) => {
    const onto = [...matrix.slice(0, -1).map((row) => (panels ? row.map(Math.sign) : row)), [0, 0]];
    const { x, y } = multiplied(/** @type {Float32Array[]} */ (arrows.weights), onto);
    const [across, up] = /** @type {const} */ (["x", "y"]).map((axis, n) =>
      box[axis].map((edge) => ([width, height][n] * (edge - visible[axis][0])) / (visible[axis][1] - visible[axis][0])),
    );
    const radius = ARROW_REACH * Math.min(across[1] - across[0], up[1] - up[0]);
    // In a cube, the same columns lead however it is turned.
    const lengths = Array.from(x, (_, n) => (cube ? Math.hypot(...arrows.weights.map((axis) => axis[n])) : Math.sqrt(x[n] ** 2 + y[n] ** 2)));
    const count = Math.min(MOST_ARROWS, Math.floor(radius / RADIUS_PER_ARROW));
    const columns = arrows.held?.columns ?? leadingColumns(lengths, { x, y }, count, arrows.bands ? BANDS_APART : 0);
    const longest = arrows.held?.longest ?? lengths[columns[0]];
    const tips = columns.map((column) => ({ column, x: (radius * x[column]) / longest, y: (radius * y[column]) / longest }));
    return { centre: [(across[0] + across[1]) / 2, (up[0] + up[1]) / 2], longest, radius, tips };
  });
}

/**
 * The arrows as plain layers. `withRemarks` moves apart the names that would overlap. Italics tell them from rows'.
 * @param {Figure} figure @param {View} view @param {Box} visible @param {{width: number, height: number}} area @returns {Placed[]}
 */
function arrowLayers(figure, view, visible, area) {
  /** @type {number[][][]} */
  const [shafts, heads, names] = [[], [], []];
  /** @type {string[]} */
  const texts = [];
  for (const { centre, radius, tips } of fansOf(figure, view, visible, area)) {
    for (const { column, x, y } of tips) {
      const [tip, angle] = [[centre[0] + x, centre[1] + y], Math.atan2(y, x)];
      const text = shortened(figure.arrows?.names[column] ?? "", Math.min(ARROW_NAME_PIXELS, 0.95 * (radius / ARROW_REACH)));
      shafts.push(centre, tip, [NaN, NaN]);
      heads.push(...ARROW_HEAD.map((corner) => turned(corner, angle).map((offset, n) => tip[n] + offset)), [NaN, NaN]);
      const sideways = Math.max(-1, Math.min(1, 2 * Math.cos(angle)));
      const beyond = [(textWidth(text) / 2 + 7) * sideways, (LINE_PIXELS / 2 + 7) * Math.sin(angle)];
      names.push([area.width, area.height].map((side, n) => Math.max(1, Math.min(side - 1, tip[n] + beyond[n]))));
      texts.push(text);
    }
  }
  /** @param {object} layer @param {number[][]} corners */
  const through = (layer, corners) => placedAt(layer, { x: corners.map(([x]) => x / area.width), y: corners.map(([, y]) => y / area.height) });
  if (!texts.length) return [];
  return [
    through({ kind: "lines", colour: "#ffffffcc", width: 3.2 }, shafts),
    through({ kind: "lines", colour: ARROW_COLOUR, width: 1.1 }, shafts),
    through({ kind: "lines", colour: ARROW_COLOUR, fill: ARROW_COLOUR, keptClear: true }, heads),
    through({ kind: "labels", texts, italic: true }, names),
  ];
}
