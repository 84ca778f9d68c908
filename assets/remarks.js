// What is drawn about rows, from wherever they lie just now: their classes' outlines, and texts that never overlap.

/** Of two jointly normal values, 95% lie within this many standard deviations: √(−2 ln 0.05). */
const ELLIPSE_RADIUS = Math.sqrt(-2 * Math.log(0.05));
const ELLIPSE_CORNERS = 72;
const FEWEST_OUTLINED = 3;
const NAME_DISTANCES = [5, 16, 30, 48, 70];
const NAME_DIRECTIONS = [[1, 0], [-1, 0], [0, -1], [0, 1], [0.7, -0.7], [0.7, 0.7], [-0.7, -0.7], [-0.7, 0.7]];
const HEAP_GAP = 12;
const LEADER_COLOUR = "#5b6675";

/** @typedef {{x: number[], y: number[]}} Path */
/** @typedef {{x: number, y: number, text: string, beside: boolean, isName?: boolean, italic?: boolean}} Wish A text and its place, in pixels. */

/** The ellipse that holds 95% of a normal distribution with these points' mean and covariance. @param {Path} points @returns {Path} */
function ellipseAround({ x, y }) {
  const n = x.length;
  const [meanX, meanY] = [x, y].map((values) => values.reduce((sum, value) => sum + value) / n);
  let [xx, xy, yy] = [0, 0, 0];
  for (let i = 0; i < n; i++) {
    xx += (x[i] - meanX) ** 2 / (n - 1);
    xy += ((x[i] - meanX) * (y[i] - meanY)) / (n - 1);
    yy += (y[i] - meanY) ** 2 / (n - 1);
  }
  // The covariance's Cholesky factor takes a circle to the ellipse.
  const across = Math.sqrt(xx);
  const shear = across ? xy / across : 0;
  const up = Math.sqrt(Math.max(0, yy - shear ** 2));
  const circle = Array.from({ length: ELLIPSE_CORNERS + 1 }, (_, k) => turned([ELLIPSE_RADIUS, 0], (2 * Math.PI * k) / ELLIPSE_CORNERS));
  return { x: circle.map(([u]) => meanX + across * u), y: circle.map(([u, v]) => meanY + shear * u + up * v) };
}

/** The convex hull, by Quickhull. @param {Path} points @returns {Path} */
function hullAround({ x, y }) {
  /** The corners from `a` up to `b`. @param {number} a @param {number} b @param {number[]} among @returns {number[]} */
  function corners(a, b, among) {
    /** @param {number} i */
    const beyond = (i) => (x[b] - x[a]) * (y[i] - y[a]) - (y[b] - y[a]) * (x[i] - x[a]);
    const outside = among.filter((i) => beyond(i) > 0);
    if (!outside.length) return [a];
    const furthest = outside.reduce((best, i) => (beyond(i) > beyond(best) ? i : best));
    return [...corners(a, furthest, outside), ...corners(furthest, b, outside)];
  }
  const all = x.map((_, i) => i);
  const [first, last] = [-1, 1].map((sign) => all.reduce((best, i) => (sign * (x[i] - x[best] || y[i] - y[best]) > 0 ? i : best)));
  const around = [...corners(first, last, all), ...corners(last, first, all), first];
  return { x: around.map((i) => x[i]), y: around.map((i) => y[i]) };
}

/** The part of a closed path that is within the box. @param {Path} path @param {Box} box @returns {Path} */
function cutTo(path, box) {
  /** @type {Path} */
  const kept = { x: [], y: [] };
  for (let i = 1; i < path.x.length; i++) {
    let [from, to] = [0, 1];
    for (const axis of /** @type {const} */ (["x", "y"])) {
      const crossings = box[axis].map((edge) => (edge - path[axis][i - 1]) / (path[axis][i] - path[axis][i - 1]));
      [from, to] = [Math.max(from, Math.min(...crossings)), Math.min(to, Math.max(...crossings))];
    }
    if (!(from < to)) continue;
    for (const axis of /** @type {const} */ (["x", "y"])) {
      const [start, end] = [from, to].map((share) => along([path[axis][i - 1], path[axis][i]], share));
      kept[axis].push(...(from > 0 || !kept[axis].length ? [NaN, start] : []), end);
    }
  }
  return kept;
}

/** @param {object} layer @param {Path} path @returns {Placed} */
const placedAt = (layer, { x, y }) => ({
  layer: /** @type {any} */ ({ ...layer, columns: [] }),
  spots: { x: Float64Array.from(x), y: Float64Array.from(y) },
  box: { x: [0, 1], y: [0, 1] },
  map: "",
});

/**
 * An outline around each class that the figure lists, in each panel. Rows with a mark, such as far-out and new ones,
 * have no say in it, and nor have those that only fill in for a sample.
 * @param {Figure} figure @param {Placed[]} placed @param {string[]} hidden
 */
function classOutlines({ outlines }, placed, hidden) {
  if (!outlines) return [];
  return pointsAmong(placed).filter(({ layer }) => layer.name).flatMap(({ layer: { looks }, spots, box }) => {
    /** @type {(Path & {colour: string})[]} */
    const classes = outlines.classes.map(() => ({ x: [], y: [], colour: "" }));
    const classOf = looks.styles.map(({ names: [name, mark], colour }) => {
      const own = mark || hidden.includes(name) ? undefined : classes[outlines.classes.indexOf(name)];
      return own && Object.assign(own, { colour });
    });
    for (let i = 0; i < looks.style.length; i++) {
      classOf[looks.style[i]]?.x.push(spots.x[i]);
      classOf[looks.style[i]]?.y.push(spots.y[i]);
    }
    const around = outlines.shape === "hull" ? hullAround : ellipseAround;
    return classes.filter(({ x }) => x.length >= FEWEST_OUTLINED).map((each) => placedAt({ kind: "lines", colour: each.colour, width: 1.2 }, cutTo(around(each), box)));
  });
}

/** The place of an id among ascending `ids`, or −1. @param {Int32Array} ids @param {number} id */
function placeOfId(ids, id) {
  let [low, high] = [0, ids.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (ids[middle] < id) low = middle + 1;
    else high = middle;
  }
  return ids[low] === id ? low : -1;
}

/** The texts that are wanted, the most needed first. @param {Figure} figure @param {Placed[]} placed @param {Survey} survey @param {string[]} hidden */
function wishesOf({ names = [] }, placed, survey, hidden) {
  const labels = placed.flatMap(({ layer, spots: { x, y } }) => (layer.kind === "labels" ? layer.texts.map((text, i) => ({ x: x[i], y: y[i], text, beside: false, italic: layer.italic })) : []));
  const points = names.length ? pointsAmong(placed).map((each) => ({ ...each, shown: shownStyles(each.layer.looks, hidden) })) : [];
  const named = names.flatMap(([id, text]) =>
    points.flatMap(({ layer, spots, box, shown }) => {
      const i = placeOfId(layer.ids, id);
      if (i < 0 || !shown[layer.looks.style[i]]) return [];
      // A row beyond the frame has its mark on the edge, and its name beside that.
      const [x, y] = /** @type {const} */ (["x", "y"]).map((axis) => Math.min(box[axis][1], Math.max(box[axis][0], spots[axis][i])));
      const inView = x === spots.x[i] && y === spots.y[i];
      return inView || layer.looks.styles[layer.looks.style[i]].prominent ? [{ x, y, text, beside: true, isName: true }] : [];
    }),
  );
  return [...labels.filter(({ x, y }) => Math.max(Math.abs(x - 0.5), Math.abs(y - 0.5)) <= 0.5), ...named, ...survey.heaps.map((heap) => ({ ...heap, beside: true }))];
}

/**
 * Where a text is best put: near its place, over few rows, and on nothing that is `taken`.
 * @param {Wish} wish @param {Rect[]} taken @param {Survey} survey @param {number} width @param {number} height
 */
function roomNear({ x, y, text, beside, isName }, taken, { crowding }, width, height) {
  const [halfWidth, halfHeight] = [textWidth(text) / 2 + 1, LINE_PIXELS / 2];
  const distances = beside && !isName ? [HEAP_GAP] : NAME_DISTANCES;
  const tries = distances.flatMap((distance) => NAME_DIRECTIONS.map(([u, v]) => ({ distance, u, v })));
  let best;
  if (2 * halfWidth > width) return best;
  for (const { distance, u, v } of beside ? tries : [{ distance: 0, u: 0, v: 0 }, ...tries]) {
    if (best && best.cost <= distance) break;
    const middleX = Math.min(width - halfWidth, Math.max(halfWidth, x + u * distance + Math.sign(u) * halfWidth));
    const middleY = Math.min(height - halfHeight, Math.max(halfHeight, y + v * distance + Math.sign(v) * halfHeight));
    const rect = { left: middleX - halfWidth, right: middleX + halfWidth, top: middleY - halfHeight, bottom: middleY + halfHeight };
    if (taken.some((other) => overlap(rect, other))) continue;
    let covered = 0;
    const [first, last] = [cellOf(rect.left / width, 1 - rect.bottom / height), cellOf(rect.right / width, 1 - rect.top / height)];
    for (let row = first; beside && row <= last; row += CELLS) {
      for (let cell = row; cell <= row + ((last - first) % CELLS); cell++) covered += Math.min(crowding[cell], 3);
    }
    const cost = distance + 14 * Math.sqrt(covered);
    if (!best || cost < best.cost) best = { cost, rect, middleX, middleY, far: distance > distances[0] };
  }
  return best;
}

/**
 * The layers with their remarks, and how many rows' names found no room. Texts keep clear of what is `taken`.
 * @param {Figure} figure @param {Placed[]} placed @param {Survey} survey @param {string[]} hidden
 * @param {{width: number, height: number}} area @param {Rect[]} taken
 */
function withRemarks(figure, placed, survey, hidden, { width, height }, taken = []) {
  /** @type {Wish[]} */
  const wishes = wishesOf(figure, placed, survey, hidden).map((wish) => ({ ...wish, x: wish.x * width, y: (1 - wish.y) * height }));
  const tips = placed.flatMap(({ layer, spots }) => (layer.kind === "lines" && layer.keptClear ? Array.from(spots.x, (x, i) => ({ x: x * width, y: (1 - spots.y[i]) * height })) : []));
  const blocked = [...taken, ...[...tips.filter(({ x }) => !Number.isNaN(x)), ...wishes.filter(({ beside }) => beside)].map(({ x, y }) => ({ left: x - 2, right: x + 2, top: y - 2, bottom: y + 2 }))];
  /** @type {[Path, Wish[]]} */
  const [leaders, granted] = [{ x: [], y: [] }, []];
  let unnamed = 0;
  for (const wish of wishes) {
    const found = roomNear(wish, blocked, survey, width, height);
    if (!found && wish.isName) unnamed++;
    if (!found) continue;
    const { rect, middleX, middleY, far } = found;
    blocked.push(rect);
    granted.push({ ...wish, x: middleX / width, y: 1 - middleY / height });
    if (!far) continue;
    leaders.x.push(wish.x / width, Math.min(rect.right, Math.max(rect.left, wish.x)) / width, NaN);
    leaders.y.push(1 - wish.y / height, 1 - Math.min(rect.bottom, Math.max(rect.top, wish.y)) / height, NaN);
  }
  const labels = granted.map(({ text, italic, x, y }) => placedAt({ kind: "labels", texts: [text], italic }, { x: [x], y: [y] }));
  const lettered = labels.length ? [placedAt({ kind: "lines", colour: LEADER_COLOUR, width: 0.6 }, leaders), ...labels] : [];
  return { layers: [...placed.filter(({ layer }) => layer.kind !== "labels"), ...classOutlines(figure, placed, hidden), ...lettered], unnamed };
}

/** @param {number} count */
const unnamedText = (count) => (count ? `No room for ${withCommas(count)} ${count === 1 ? "name" : "names"}` : "");
