// What must be said about rows besides their markers: how crowded they are, which lie beyond the frame, and how
// many lie on one spot. The screen and saved files both draw from this.

/**
 * @typedef {object} Survey Places are in shares of the plotting area.
 * @property {number} inView Markers within the frame.
 * @property {number} beyond Rows outside it, in the panel that has most.
 * @property {number} size A plain marker's width in pixels.
 * @property {number} opacity
 * @property {Uint16Array} crowding Markers in each of CELLS × CELLS squares.
 * @property {{x: number, y: number, side: "left" | "right" | "up" | "down", style: Style}[]} edges
 * @property {{x: number, y: number, text: string}[]} heaps
 */

const CELLS = 64;
const EDGE_PIXELS = 13;
const SMALLEST_HEAP = 5;
const { format: withCommas } = new Intl.NumberFormat("en");

/** @param {number} x @param {number} y */
const cellOf = (x, y) => ((y * (CELLS - 1)) | 0) * CELLS + ((x * (CELLS - 1)) | 0);

/** For each style, whether the legend leaves it in. @param {Looks} looks @param {string[]} hidden */
const shownStyles = (looks, hidden) => looks.styles.map(({ names }) => !names.some((name) => hidden.includes(name)));

/** @param {Placed[]} placed @returns {(Placed & {layer: PointLayer})[]} */
const pointsAmong = (placed) => /** @type {any} */ (placed.filter(({ layer }) => layer.kind === "points"));

/** @param {Placed[]} placed @param {string[]} hidden @param {number} width @param {number} height @returns {Survey} */
function surveyOf(placed, hidden, width, height) {
  const crowding = new Uint16Array(CELLS * CELLS);
  const edges = new Map();
  const beyondByPanel = new Map();
  /** @type {Survey["heaps"]} */
  const heaps = [];
  let inView = 0;
  for (const { layer: { looks, runsOn }, spots, box } of pointsAmong(placed)) {
    const [[left, right], [bottom, top]] = [box.x, box.y];
    const { order, style, count } = looks;
    const shown = shownStyles(looks, hidden);
    const [insetX, insetY] = [EDGE_PIXELS / 2 / width, EDGE_PIXELS / 2 / height];
    let beyond = beyondByPanel.get(`${left} ${top}`) ?? 0;
    for (let n = 0; n < order.length; n++) {
      const i = order[n];
      if (!shown[style[i]]) continue;
      const x = spots.x[i];
      const y = spots.y[i];
      if (x >= left && x <= right && y >= bottom && y <= top) {
        inView++;
        crowding[cellOf(x, y)]++;
        continue;
      }
      if (runsOn) continue;
      beyond += count[i];
      const edgeX = Math.min(right - insetX, Math.max(left + insetX, x));
      const edgeY = Math.min(top - insetY, Math.max(bottom + insetY, y));
      const slot = Math.round(edgeX / insetX / 2) * 4096 + Math.round(edgeY / insetY / 2);
      if (edges.get(slot)?.style === looks.styles[style[i]]) continue;
      const side = Math.abs(x - edgeX) > Math.abs(y - edgeY) ? (x < edgeX ? "left" : "right") : y < edgeY ? "down" : "up";
      edges.set(slot, { x: edgeX, y: edgeY, side, style: looks.styles[style[i]] });
    }
    beyondByPanel.set(`${left} ${top}`, beyond);
    for (const members of looks.heaps) {
      const total = members.reduce((sum, i) => sum + (shown[style[i]] ? count[i] : 0), 0);
      const [x, y] = [spots.x[members[0]], spots.y[members[0]]];
      const clear = heaps.every((heap) => Math.abs(heap.x - x) * width > 48 || Math.abs(heap.y - y) * height > 14);
      if (total >= SMALLEST_HEAP && clear && x >= left && x <= right && y >= bottom && y <= top) {
        heaps.push({ x, y, text: `×${withCommas(total)}` });
      }
    }
  }
  return {
    inView,
    beyond: Math.max(0, ...beyondByPanel.values()),
    size: Math.min(8.5, Math.max(2.2, 24 * Math.max(inView, 1) ** -0.2)),
    opacity: 0.78 * Math.min(1, Math.max(0.35, (12000 / Math.max(inView, 1)) ** 0.45)),
    crowding,
    edges: [...edges.values()],
    heaps,
  };
}

/** @param {Survey} survey @param {Figure} figure */
function beyondText({ beyond }, { sampled }) {
  const rows = `${withCommas(beyond)} ${beyond === 1 ? "row lies" : "rows lie"}`;
  return beyond ? `${sampled ? "At least " : ""}${rows} beyond the frame, marked ▷ on its edge` : "";
}

/**
 * The row nearest to a place, if one is within reach, with all that lie on the same spot.
 * @param {Placed[]} placed @param {string[]} hidden @param {{x: number, y: number}} at
 * @param {number} width @param {number} height
 */
function rowsAt(placed, hidden, at, width, height) {
  let nearest = 8 ** 2;
  /** @type {{id: number, classes: Map<string, number>, x: number, y: number} | undefined} */
  let found;
  for (const { layer: { looks, ids, runsOn }, spots, box } of pointsAmong(placed)) {
    const shown = shownStyles(looks, hidden);
    for (const i of looks.order) {
      const x = Math.min(box.x[1], Math.max(box.x[0], spots.x[i]));
      const y = Math.min(box.y[1], Math.max(box.y[0], spots.y[i]));
      const distance = ((x - at.x) * width) ** 2 + ((y - at.y) * height) ** 2;
      if (distance > nearest || !shown[looks.style[i]] || (runsOn && x !== spots.x[i])) continue;
      if (distance < nearest || !found) [nearest, found] = [distance, { id: ids[i], classes: new Map(), x: spots.x[i], y: spots.y[i] }];
      if (spots.x[i] !== found.x || spots.y[i] !== found.y) continue;
      const [name = ""] = looks.styles[looks.style[i]].names;
      found.classes.set(name, (found.classes.get(name) ?? 0) + looks.count[i]);
    }
  }
  return found;
}
