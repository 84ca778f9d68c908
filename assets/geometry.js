// Where a figure's layers lie. Python plans the maps; this only multiplies.

/**
 * @typedef {number[][]} Affine A row for each input column, then one of offsets.
 * @typedef {[number, number]} Span
 * @typedef {{x: Span, y: Span}} Box
 * @typedef {{x: Float64Array, y: Float64Array}} Spots
 * @typedef {{matrix: Affine, box: Box}} Panel A map from a layer's outputs to the plane, and the part that it fills.
 *
 * @typedef {{colour: string, symbol: string, scale: number, strength: number, names: string[], prominent: boolean}} Style
 * @typedef {object} Looks
 * @property {Style[]} styles
 * @property {Int32Array} order The rows to paint, lowest first.
 * @property {Uint16Array} style Each row's place in `styles`.
 * @property {Int32Array} count How many identical rows each stands for.
 * @property {Uint8Array} size In eighths of a marker.
 * @property {number[][]} heaps The rows that make up each of the largest heaps of identical rows.
 *
 * @typedef {{columns: Float32Array[], basis?: Affine}} Shape
 * @typedef {Shape & {name?: string, frames?: Partial<Shape>[]}} AnyLayer A layer glides from the last of its `name`.
 * @typedef {AnyLayer & {kind: "points", ids: Int32Array, looks: Looks, scale?: number, runsOn?: boolean}} PointLayer
 *   One that `runsOn` is a series: its rows out of view are not marked on the edge, and a click selects one.
 * @typedef {AnyLayer & {kind: "lines", colour?: string, width?: number, fill?: string}} LineLayer NaN lifts the pen.
 * @typedef {AnyLayer & {kind: "dots", colour: string, size: number}} DotLayer
 * @typedef {AnyLayer & {kind: "labels", texts: string[], italic?: boolean, towards?: number[][]}} LabelLayer
 *   With `towards`, they name arrows whose tips are at their places.
 * @typedef {PointLayer | LineLayer | DotLayer | LabelLayer} Layer
 *
 * @typedef {object} Figure Plotly draws `data` and `layout`; the `layers` are painted beneath them.
 * @property {any[]} data
 * @property {any} layout
 * @property {Layer[]} layers
 * @property {Panel[]} [panels] Without these or a `cube`, the layers' two outputs are the plane.
 * @property {Affine} [cube] From three outputs into a unit cube around 0.
 * @property {string} [axes] Names the axes of a figure that zooms.
 * @property {string} [picture] Stands for where the rows lie, in a figure that selects them.
 * @property {number[]} [steps] The step of training at each of the layers' frames.
 * @property {boolean} [sampled] The layers hold only some of the rows.
 * @property {number} [paper] Height over width in a file, where the content does not set that.
 * @property {string[]} [notes] What a file says beneath its key, since it lacks the page around it.
 * @property {string} [colouredBy] For the name of its file.
 * @property {Arrows} [arrows]
 * @property {[number, string][]} [names] The ids of rows to name, and their names.
 * @property {{shape: "ellipse" | "hull", classes: string[]}} [outlines] What to draw around which classes.
 *
 * @typedef {{zoom: (Box & {axes: string}) | null, hidden: string[], turn: number, tilt: number}} View
 * @typedef {{layer: Layer, spots: Spots, box: Box, map: string}} Placed A layer in one panel, in shares of the plotting area.
 */

/** @type {Affine} */
const PLANE = [[1, 0], [0, 1], [0, 0]];

/** The map that applies `first`, then `second`. @param {Affine} first @param {Affine} second @returns {Affine} */
function composed(first, second) {
  const offsets = second[second.length - 1];
  return first.map((row, index) =>
    offsets.map((offset, to) => row.reduce((sum, value, from) => sum + value * second[from][to], index === first.length - 1 ? offset : 0)),
  );
}

/** @param {Float32Array[]} columns @param {Affine} map @returns {Spots} */
function multiplied(columns, map) {
  const count = columns[0].length;
  const [x, y] = map[columns.length].map((offset) => new Float64Array(count).fill(offset));
  // Three columns at a time, since the time goes into writing the sums.
  for (let first = 0; first < columns.length; first += 3) {
    const trio = [first, first + 1, first + 2];
    const [a, b, c] = trio.map((index) => columns[index] ?? columns[first]);
    const [[ax, ay], [bx, by], [cx, cy]] = trio.map((index) => (index < columns.length ? map[index] : [0, 0]));
    for (let i = 0; i < count; i++) {
      x[i] += ax * a[i] + bx * b[i] + cx * c[i];
      y[i] += ay * a[i] + by * b[i] + cy * c[i];
    }
  }
  return { x, y };
}

/** Move `spots` a `share` of the way to `to`. @param {Spots} spots @param {Spots} to @param {number} share */
function moveTowards(spots, to, share) {
  for (let i = 0; i < to.x.length; i++) {
    spots.x[i] += share * (to.x[i] - spots.x[i]);
    spots.y[i] += share * (to.y[i] - spots.y[i]);
  }
}

/**
 * The figure's panels, each cut to the `visible` part of the plane. A cube is seen in parallel projection, turned
 * about its upright axis and tilted towards the viewer.
 * @param {Figure} figure @param {View} view @param {Box} visible @returns {Panel[]}
 */
function panelsOf({ panels, cube }, view, visible) {
  /** @param {Span} one @param {Span} other @returns {Span} */
  const shared = (one, other) => [Math.max(one[0], Math.min(...other)), Math.min(one[1], Math.max(...other))];
  if (panels) {
    const cut = panels.map(({ matrix, box }) => ({ matrix, box: { x: shared(box.x, visible.x), y: shared(box.y, visible.y) } }));
    return cut.filter(({ box }) => box.x[0] < box.x[1] && box.y[0] < box.y[1]);
  }
  const [turn, tilt] = [view.turn, view.tilt].map((degrees) => (degrees * Math.PI) / 180);
  const { sin, cos } = Math;
  const camera = [[cos(turn), -sin(turn) * sin(tilt)], [0, cos(tilt)], [sin(turn), cos(turn) * sin(tilt)], [0, 0]];
  return [{ matrix: cube ? composed(cube, camera) : PLANE, box: visible }];
}

/**
 * Every layer in every panel. A `moment` is a place among the frames of training, maybe between two.
 * Spots that have not moved since they were `earlier` placed are those very spots.
 * @param {Figure} figure @param {View} view @param {Box} visible @param {number | null} moment @param {Placed[]} earlier
 * @returns {Placed[]}
 */
function placedLayers(figure, view, visible, moment, earlier) {
  const [width, height] = [visible.x[1] - visible.x[0], visible.y[1] - visible.y[0]];
  const toShares = [[1 / width, 0], [0, 1 / height], [-visible.x[0] / width, -visible.y[0] / height]];
  /** @param {Span} span @param {number} axis @returns {Span} */
  const shares = (span, axis) => [span[0] * toShares[axis][axis] + toShares[2][axis], span[1] * toShares[axis][axis] + toShares[2][axis]];
  return figure.layers.flatMap((layer) =>
    panelsOf(figure, view, visible).map(({ matrix, box }) => {
      const onward = composed(matrix, toShares);
      /** @param {Shape} shape */
      const spotsOf = ({ columns, basis }) => multiplied(columns, basis ? composed(basis, onward) : onward);
      const around = moment === null || !layer.frames ? [{}] : layer.frames.slice(Math.floor(moment), Math.ceil(moment) + 1);
      const map = String([layer.basis, onward, layer.frames && moment]);
      const same = earlier.find((each) => each.map === map && layer.columns.every((column, n) => column === each.layer.columns[n]));
      const [spots, after] = same ? [same.spots] : around.map((frame) => spotsOf({ ...layer, ...frame }));
      if (after) moveTowards(spots, after, Number(moment) % 1);
      return { layer, spots, map, box: { x: shares(box.x, 0), y: shares(box.y, 1) } };
    }),
  );
}

/** The value a `share` of the way along a span. @param {Span} span @param {number} share */
const along = ([start, end], share) => start + share * (end - start);
