// What the hand does on a picture: zooming, hiding classes, selecting, turning a cube and hovering.

const CLICK_PIXELS = 4;

/** Plotly's tools for a figure, beside the ones that every figure has. @param {Picture} picture */
function toolsFor(picture) {
  const { axes, picture: selects } = picture.figure;
  const reset = { name: "Reset the zoom", icon: Plotly.Icons.autoscale, click: () => picture.adjust({ zoom: null }) };
  const buttons = [selects ? ["lasso2d", "select2d"] : [], ["zoom2d", "pan2d", "zoomIn2d", "zoomOut2d", reset]];
  return axes ? { displayModeBar: true, scrollZoom: true, modeBarButtons: buttons.filter((group) => group.length) } : {};
}

/** Hear plotly's events, which it forgets whenever the plot starts afresh. @param {Picture} picture */
function listenTo(picture) {
  const { plot } = picture;
  /** @param {object} shape */
  const select = (shape) => {
    const { figure, view, visible } = picture;
    picture.tell("select", { ...shape, picture: figure.picture, panels: panelsOf(figure, view, visible) });
  };
  plot.on("plotly_relayouting", () => picture.place());
  plot.on("plotly_relayout", (/** @type {Record<string, unknown>} */ change) => {
    if (change.dragmode) plot.tool = change.dragmode;
    const [{ xaxis, yaxis }, { axes }] = [plot._fullLayout, picture.figure];
    if (axes && /axis\.range/.test(Object.keys(change).join())) picture.adjust({ zoom: { axes, x: xaxis.range.slice(), y: yaxis.range.slice() } });
  });
  plot.on("plotly_restyle", () => {
    const hidden = plot.data.filter((/** @type {any} */ trace) => trace.meta && trace.visible === "legendonly");
    picture.adjust({ hidden: hidden.map((/** @type {any} */ trace) => trace.meta.class) });
  });
  // An entry for a line only keys a layer, which plotly cannot hide.
  plot.on("plotly_legendclick", (/** @type {any} */ { data, curveNumber }) => data[curveNumber].mode !== "lines");
  plot.on("plotly_selected", (/** @type {{lassoPoints?: {x: number[], y: number[]}, range?: Box} | undefined} */ selection) => {
    const { lassoPoints, range } = selection ?? {};
    const corners = range && [[0, 0], [1, 0], [1, 1], [0, 1]].map(([i, j]) => [range.x[i], range.y[j]]);
    const outline = lassoPoints?.x.map((x, i) => [x, lassoPoints.y[i]]) ?? corners;
    if (!outline) return;
    setTimeout(() => Plotly.relayout(plot, { selections: [] }));
    if (outline.length > 2) select({ outline });
  });
  plot.on("plotly_click", (/** @type {any} */ { points: [{ x, y, customdata }] }) => {
    const store = plot.layout.meta?.picks;
    if (store) betascope.setProps(store, { data: { x, y, item: customdata, at: Date.now() } });
    else if (picture.figure.picture) select({ point: [x, y] });
  });
}

/** The picture whose plotting area an event is on. @param {Event} event */
function pictureUnder({ target }) {
  const element = /** @type {Element} */ (target).closest?.(".nsewdrag")?.closest("[data-figure]");
  return element ? pictureIn(element) : undefined;
}

/** @param {Picture} picture @param {PointerEvent} event */
function rowsUnder(picture, { clientX, clientY }) {
  const [{ left, top, width, height }, corner] = [picture.area, picture.element.getBoundingClientRect()];
  const at = { x: (clientX - corner.left - left) / width, y: 1 - (clientY - corner.top - top) / height };
  return rowsAt(picture.shown, picture.view.hidden, at, width, height);
}

/** @param {Picture} picture */
const holdsSeries = ({ targets }) => pointsAmong(targets).some(({ layer }) => layer.runsOn);

// With the lasso in hand, plotly's own double click would not zoom out.
document.addEventListener("mousedown", (event) => event.detail === 2 && pictureUnder(event)?.adjust({ zoom: null }), true);

document.addEventListener("pointerdown", (start) => {
  const picture = pictureUnder(start);
  if (!picture?.figure.cube || picture.plot._fullLayout.dragmode) return;
  const { turn, tilt } = picture.view;
  followPointer(({ clientX, clientY }) => {
    const angle = turn + (clientX - start.clientX) / 2;
    const tilted = Math.max(-90, Math.min(90, tilt + (clientY - start.clientY) / 2));
    picture.adjust({ turn: Math.round(angle - 360 * Math.round(angle / 360)), tilt: Math.round(tilted) });
  });
}, true);

document.addEventListener("pointerdown", (start) => {
  const picture = pictureUnder(start);
  if (!picture || start.button || !holdsSeries(picture)) return;
  document.addEventListener("pointerup", ({ clientX, clientY }) => {
    const found = Math.hypot(clientX - start.clientX, clientY - start.clientY) < CLICK_PIXELS && rowsUnder(picture, start);
    const { figure, visible } = picture;
    if (found) picture.tell("select", { point: [along(visible.x, found.x), along(visible.y, found.y)], picture: figure.picture, panels: [] });
  }, { capture: true, once: true });
}, true);

/** Call `move` until the pointer is let go. The page hears that the hand is on something, and that it has left. @param {(event: PointerEvent) => void} move */
function followPointer(move) {
  const dragging = new AbortController();
  const listening = { capture: true, signal: dragging.signal };
  const end = () => {
    dragging.abort();
    document.dispatchEvent(new Event("betascope:released"));
  };
  // A pointermove waits for the next frame, which would make every picture a frame late.
  document.addEventListener(/** @type {"pointermove"} */ ("onpointerrawupdate" in window ? "pointerrawupdate" : "pointermove"), move, listening);
  document.addEventListener("pointerup", end, listening);
  document.addEventListener("pointercancel", end, listening);
  document.dispatchEvent(new Event("betascope:held"));
}
