// Texts about rows and arrows, which never overlap and leave no doubt what they name.

const NAME_DISTANCES = [5, 16, 30, 48, 70];
const NAME_DIRECTIONS = [[1, 0], [-1, 0], [0, -1], [0, 1], [0.7, -0.7], [0.7, 0.7], [-0.7, -0.7], [-0.7, 0.7]];
const HEAP_GAP = 12;
const WIDEST_UNLED_GAP = 9;
/** What a place costs, in pixels of distance. */
const COSTS = { rows: 14, shaft: 16, turn: 5, doubt: 12 };
const LEADER_COLOUR = "#5b6675";

/**
 * @typedef {object} Wish A text and its place. A caption goes on its place, and the other kinds beside theirs.
 * @property {"caption" | "arrow" | "name" | "heap"} kind
 * @property {number} x
 * @property {number} y
 * @property {string} text
 * @property {Box} box Its panel.
 * @property {number[]} [towards] An arrow's direction, across and down, and then its length.
 *
 * @typedef {{texts: Rect[], spots: Wish[], leaders: Path[], shafts: Path[]}} Taken In pixels, from the top left.
 */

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

/** The texts that are wanted, the most needed first. @param {Figure} figure @param {Placed[]} placed @param {Survey} survey @param {string[]} hidden @returns {Wish[]} */
function wishesOf({ names = [] }, placed, survey, hidden) {
  /** @type {Wish[]} */
  const labels = placed.flatMap(({ layer, spots: { x, y }, box }) =>
    layer.kind === "labels" ? layer.texts.map((text, i) => ({ kind: layer.towards ? "arrow" : "caption", x: x[i], y: y[i], text, box, towards: layer.towards?.[i] })) : [],
  );
  const points = names.length ? pointsAmong(placed).map((each) => ({ ...each, shown: shownStyles(each.layer.looks, hidden) })) : [];
  /** @type {Wish[]} */
  const named = names.flatMap(([id, text]) =>
    points.flatMap(({ layer, spots, box, shown }) => {
      const i = layer.runsOn ? layer.ids.indexOf(id) : placeOfId(layer.ids, id); // a series goes by time
      if (i < 0 || !shown[layer.looks.style[i]]) return [];
      // A row beyond the frame has its mark on the edge, and its name beside that.
      const [x, y] = /** @type {const} */ (["x", "y"]).map((axis) => clamped(spots[axis][i], ...box[axis]));
      const inView = x === spots.x[i] && y === spots.y[i];
      return inView || (layer.looks.styles[layer.looks.style[i]].prominent && !layer.runsOn) ? [{ kind: "name", x, y, text, box }] : [];
    }),
  );
  /** @type {Wish[]} */
  const heaps = survey.heaps.map((heap) => ({ ...heap, kind: "heap", box: WHOLE_AREA }));
  return [...labels.filter(({ x, y }) => Math.max(Math.abs(x - 0.5), Math.abs(y - 0.5)) <= 0.5), ...named, ...heaps];
}

/** @param {number} value @param {number} low @param {number} high */
const clamped = (value, low, high) => Math.max(low, Math.min(high, value));

/** The shortest line from a spot to a text. @param {{x: number, y: number}} spot @param {Rect} rect @returns {Path} */
const lineTo = ({ x, y }, { left, right, top, bottom }) => ({ x: [x, clamped(x, left, right)], y: [y, clamped(y, top, bottom)] });

/** @param {{x: number, y: number}} spot @param {Rect} rect */
const gapTo = ({ x, y }, { left, right, top, bottom }) => Math.sqrt((x - clamped(x, left, right)) ** 2 + (y - clamped(y, top, bottom)) ** 2);

/** @param {Path} line @param {Rect} rect */
function crosses(line, { left, right, top, bottom }) {
  const { x, y } = line;
  if (Math.max(x[0], x[1]) < left || Math.min(x[0], x[1]) > right || Math.max(y[0], y[1]) < top || Math.min(y[0], y[1]) > bottom) return false;
  const [from, to] = stretchWithin(line, 1, { x: [left, right], y: [top, bottom] });
  return from < to;
}

/** About how many markers lie there. @param {Rect} rect @param {Survey} survey @param {{width: number, height: number}} area */
function markersIn({ left, right, top, bottom }, { crowding }, { width, height }) {
  const first = cellOf(clamped(left / width, 0, 1), clamped(1 - bottom / height, 0, 1));
  const last = cellOf(clamped(right / width, 0, 1), clamped(1 - top / height, 0, 1));
  let count = 0;
  for (let row = first; row <= last; row += CELLS) {
    for (let cell = row; cell <= row + ((last - first) % CELLS); cell++) count += Math.min(crowding[cell], 3);
  }
  return count;
}

/** @param {Taken} taken @param {Rect} reach @returns {Taken} */
const takenWithin = ({ texts, spots, leaders, shafts }, reach) => ({
  texts: texts.filter((text) => overlap(text, reach)),
  spots: spots.filter(({ x, y }) => x > reach.left && x < reach.right && y > reach.top && y < reach.bottom),
  leaders: leaders.filter((line) => crosses(line, reach)),
  shafts: shafts.filter((line) => crosses(line, reach)),
});

/**
 * Where a text is best put: near its place, over few rows, and on nothing that is `taken`.
 * It has a leader unless it lies right beside its spot, and nearer to that than to any other.
 * @param {Wish} wish @param {Taken} taken @param {Survey} survey @param {{width: number, height: number}} area
 */
function roomNear(wish, taken, survey, area) {
  const { kind, x, y, text, box, towards } = wish;
  const [halfWidth, halfHeight] = [textWidth(text) / 2 + 1, LINE_PIXELS / 2];
  const distances = { caption: [0, ...NAME_DISTANCES], heap: [HEAP_GAP], arrow: NAME_DISTANCES, name: NAME_DISTANCES }[kind];
  const points = kind === "arrow" || kind === "name";
  const inCrowd = kind === "name" && markersIn({ left: x - 3, right: x + 3, top: y - 3, bottom: y + 3 }, survey, area) > 2;
  let best;
  if (2 * halfWidth > box.x[1] - box.x[0]) return best;
  const directions = towards ? [towards, ...NAME_DIRECTIONS] : NAME_DIRECTIONS;
  const [wide, high] = [halfWidth, halfHeight].map((half) => distances[distances.length - 1] + 2 * half + WIDEST_UNLED_GAP);
  const { texts, spots, leaders, shafts } = takenWithin(taken, { left: x - wide, right: x + wide, top: y - high, bottom: y + high });
  for (const distance of distances) {
    for (const [u, v] of distance ? directions : [[0, 0]]) {
      if (best && best.cost <= distance) return best;
      const middleX = clamped(x + u * distance + clamped(2 * u, -1, 1) * halfWidth, box.x[0] + halfWidth, box.x[1] - halfWidth);
      const middleY = clamped(y + v * distance + clamped(1.5 * v, -1, 1) * halfHeight, box.y[0] + halfHeight, box.y[1] - halfHeight);
      const rect = { left: middleX - halfWidth, right: middleX + halfWidth, top: middleY - halfHeight, bottom: middleY + halfHeight };
      if (texts.some((other) => overlap(rect, other))) continue;
      const gap = gapTo(wish, rect);
      const leader = points && gap > WIDEST_UNLED_GAP ? lineTo(wish, rect) : undefined;
      const clear = points && !leader ? Math.max(2, gap - 0.5) : 2;
      if (spots.some((spot) => gapTo(spot, rect) < clear) || leaders.some((line) => crosses(line, rect))) continue;
      if (leader && texts.some((other) => crosses(leader, other))) continue;
      let cost = distance + COSTS.shaft * +shafts.some((line) => crosses(line, rect)) + COSTS.doubt * +(inCrowd && !leader);
      if (kind !== "caption") cost += COSTS.rows * Math.sqrt(markersIn(rect, survey, area));
      if (towards) cost += COSTS.turn * (1 - u * towards[0] - v * towards[1]);
      if (!best || cost < best.cost) best = { cost, rect, middleX, middleY, leader };
    }
  }
  return best;
}

/**
 * The layers with their remarks, and how many rows' names found no room. Texts keep clear of the other `texts`.
 * @param {Figure} figure @param {Placed[]} placed @param {Survey} survey @param {string[]} hidden
 * @param {{width: number, height: number}} area @param {Rect[]} texts
 */
function withRemarks(figure, placed, survey, hidden, area, texts = []) {
  const [across, down] = [(/** @type {number} */ x) => x * area.width, (/** @type {number} */ y) => (1 - y) * area.height];
  /** @type {Wish[]} */
  const wishes = wishesOf(figure, placed, survey, hidden).map(({ x, y, box, ...wish }) => ({
    ...wish, x: across(x), y: down(y), box: { x: [across(box.x[0]), across(box.x[1])], y: [down(box.y[1]), down(box.y[0])] },
  }));
  const shafts = wishes.flatMap(({ x, y, towards }) => (towards ? [{ x: [x, x - towards[2] * towards[0]], y: [y, y - towards[2] * towards[1]] }] : []));
  /** @type {Taken} */
  const taken = { texts: [...texts], spots: wishes.filter(({ kind }) => kind !== "caption"), leaders: [], shafts };
  /** @param {object} layer @param {Path} path */
  const inShares = (layer, { x, y }) => placedAt(layer, { x: x.map((each) => each / area.width), y: y.map((each) => 1 - each / area.height) });
  /** @type {Placed[]} */
  const labels = [];
  let unnamed = 0;
  for (const wish of wishes) {
    const found = roomNear(wish, taken, survey, area);
    if (!found && wish.kind === "name") unnamed++;
    if (!found) continue;
    taken.texts.push(found.rect);
    if (found.leader) taken.leaders.push(found.leader);
    labels.push(inShares({ kind: "labels", texts: [wish.text], italic: wish.kind === "arrow" }, { x: [found.middleX], y: [found.middleY] }));
  }
  const leaders = { x: taken.leaders.flatMap(({ x }) => [...x, NaN]), y: taken.leaders.flatMap(({ y }) => [...y, NaN]) };
  const lettered = labels.length ? [inShares({ kind: "lines", colour: LEADER_COLOUR, width: 0.6 }, leaders), ...labels] : [];
  return { layers: [...placed.filter(({ layer }) => layer.kind !== "labels"), ...classOutlines(figure, placed, hidden), ...lettered], unnamed };
}

/** @param {number} count */
const unnamedText = (count) => (count ? `No room for ${withCommas(count)} ${count === 1 ? "name" : "names"}` : "");
