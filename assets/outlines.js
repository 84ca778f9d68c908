// Ellipses and hulls around classes, from wherever their rows lie just now.

/** Of two jointly normal values, 95% lie within this many standard deviations: √(−2 ln 0.05). */
const ELLIPSE_RADIUS = Math.sqrt(-2 * Math.log(0.05));
const ELLIPSE_CORNERS = 72;
const FEWEST_OUTLINED = 3;

/** @typedef {{x: number[], y: number[]}} Path */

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

/** Between which shares of its length the stretch that ends at corner `i` is within the box. @param {Path} path @param {number} i @param {Box} box */
function stretchWithin(path, i, box) {
  let [from, to] = [0, 1];
  for (const axis of /** @type {const} */ (["x", "y"])) {
    const crossings = box[axis].map((edge) => (edge - path[axis][i - 1]) / (path[axis][i] - path[axis][i - 1]));
    [from, to] = [Math.max(from, Math.min(...crossings)), Math.min(to, Math.max(...crossings))];
  }
  return [from, to];
}

/** The part of a closed path that is within the box. @param {Path} path @param {Box} box @returns {Path} */
function cutTo(path, box) {
  /** @type {Path} */
  const kept = { x: [], y: [] };
  for (let i = 1; i < path.x.length; i++) {
    const [from, to] = stretchWithin(path, i, box);
    if (!(from < to)) continue;
    for (const axis of /** @type {const} */ (["x", "y"])) {
      const [start, end] = [from, to].map((share) => along([path[axis][i - 1], path[axis][i]], share));
      kept[axis].push(...(from > 0 || !kept[axis].length ? [NaN, start] : []), end);
    }
  }
  return kept;
}

/** @type {Box} */
const WHOLE_AREA = { x: [0, 1], y: [0, 1] };

/** @param {object} layer @param {Path} path @returns {Placed} */
const placedAt = (layer, { x, y }) => ({
  layer: /** @type {any} */ ({ ...layer, columns: [] }),
  spots: { x: Float64Array.from(x), y: Float64Array.from(y) },
  box: WHOLE_AREA,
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
