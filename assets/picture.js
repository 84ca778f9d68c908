// A figure in a [data-figure] element. Plotly draws its axes and legend, and is slow, so it is left alone while the
// hand moves. The layers beneath glide, zoom, turn and play without asking the server.
// What the user does with it leaves as DOM events.

const GLIDE_MS = 90;
const GLIDE_ENDS = 0.004;
const PAUSE_MS = 250;
const PLOTLY_CONFIG = { displayModeBar: false, showSendToCloud: false, showTips: false, doubleClick: false, displaylogo: false };
const calm = matchMedia("(prefers-reduced-motion: reduce)");

/** @type {Record<string, new (buffer: ArrayBuffer) => unknown>} */
const TYPED_ARRAYS = { f4: Float32Array, i4: Int32Array, u2: Uint16Array, u1: Uint8Array };

/**
 * Parse JSON in which arrays are packed as {dtype, bdata}. A {part} comes with its value once, and is kept in `parts`.
 * @param {string} text @param {Map<string, unknown>} parts
 */
function unpacked(text, parts = new Map()) {
  return JSON.parse(text, (_, entry) => {
    if (typeof entry?.part === "string") {
      const value = entry.value ?? parts.get(entry.part);
      parts.delete(entry.part); // the map runs from the least to the most recently used
      parts.set(entry.part, value);
      return value;
    }
    if (typeof entry?.bdata !== "string") return entry;
    const characters = atob(entry.bdata);
    const bytes = new Uint8Array(characters.length);
    for (let i = 0; i < bytes.length; i++) bytes[i] = characters.charCodeAt(i);
    return new TYPED_ARRAYS[entry.dtype](bytes.buffer);
  });
}

/** @type {WeakMap<Element, Picture>} */
const pictures = new WeakMap();

/** @param {Element} element */
function pictureIn(element) {
  const picture = pictures.get(element) ?? new Picture(/** @type {HTMLElement} */ (element));
  pictures.set(element, picture);
  return picture;
}

/** What plotly shows of a figure's numbers; where this differs, its axes would lie about another. @param {Figure} figure */
const scalesOf = ({ data, layout }) => JSON.stringify([layout.xaxis, layout.yaxis, layout.annotations, data.map((trace) => trace.marker?.colorbar)]);

class Picture {
  /** @type {Figure} */
  figure = { data: [], layout: {}, layers: [] };
  /** @type {View} */
  view = { zoom: null, hidden: [], turn: 30, tilt: 20 };
  /** The place among the frames of training, or null for its end. @type {number | null} */
  moment = null;
  /** Where the layers belong, and where they are on their way there. @type {Placed[]} */
  targets = [];
  /** @type {Placed[]} */
  shown = [];
  /** What plotly last drew. */
  framed = { scales: "", whole: "" };
  framing = Promise.resolve();
  /** The rows as last painted, and what from. @type {{inputs: unknown[], survey: Survey, image?: ImageData} | undefined} */
  stamped;
  gliding = false;
  paintedAt = 0;
  frameRequest = 0;
  pause = 0;

  /** @param {HTMLElement} element */
  constructor(element) {
    this.element = element;
    /** Kept, since asking the element makes the browser lay out the page. */
    this.size = [element.clientWidth, element.clientHeight];
    this.canvas = betascope.make("canvas", { className: "painted" });
    /** @type {any} */
    this.plot = betascope.make("div");
    this.stamp = betascope.make("strong", { className: "stamp" });
    this.note = betascope.make("button", { className: "frame-note", onclick: () => this.showAllOrReset() });
    element.append(this.canvas, this.plot, this.stamp, this.note);
    const sizes = new ResizeObserver(() => {
      if (element.isConnected) return this.resized();
      sizes.disconnect();
      Plotly.purge(this.plot);
    });
    sizes.observe(element);
  }

  /** @param {string} name @param {unknown} [detail] */
  tell(name, detail) {
    this.element.dispatchEvent(new CustomEvent(`betascope:${name}`, { detail, bubbles: true }));
  }

  resized() {
    this.size = [this.element.clientWidth, this.element.clientHeight];
    if (!this.size[1]) return this.tell("resized");
    const { spec } = this.element.dataset;
    const figure = spec && !this.framed.whole && unpacked(spec);
    if (figure) this.show(figure, figure.view);
    else if (this.figure.layout.template) this.frame();
    this.tell("resized");
  }

  /** @param {Figure} figure @param {Partial<View>} view @param {boolean} moving */
  show(figure, view = {}, moving = false) {
    const sameRows = figure.picture === this.figure.picture;
    if (!sameRows || !figure.steps) this.moment = null;
    this.figure = figure;
    Object.assign(this.view, view);
    this.element.classList.toggle("outrun", scalesOf(figure) !== this.framed.scales);
    this.place(true);
    clearTimeout(this.pause);
    if (!moving || !this.framed.whole) return this.frame();
    this.pause = setTimeout(() => this.frame(), PAUSE_MS);
  }

  /** Look at the same figure in another way. @param {Partial<View>} view */
  look(view) {
    if (JSON.stringify({ ...this.view, ...view }) === JSON.stringify(this.view)) return;
    Object.assign(this.view, view);
    this.place();
    this.frame();
  }

  /** As `look`, for what the user did with this figure. @param {Partial<View>} view */
  adjust(view) {
    this.look(view);
    this.tell("adjust", view);
  }

  /** @param {number | null} moment */
  showMoment(moment) {
    this.moment = moment;
    this.place();
  }

  get stepText() {
    const { steps } = this.figure;
    return steps && this.moment !== null ? `${withCommas(steps[Math.round(this.moment)])} of ${withCommas(steps[steps.length - 1])}` : "";
  }

  get zoom() {
    return this.view.zoom?.axes === this.figure.axes ? this.view.zoom : null;
  }

  /** The plotting area in the element, in pixels. */
  get area() {
    const { xaxis, yaxis } = this.plot._fullLayout;
    return { left: xaxis._offset, top: yaxis._offset, width: xaxis._length, height: yaxis._length, ratio: devicePixelRatio };
  }

  /** The part of the plane that is in view. @returns {Box} */
  get visible() {
    const { xaxis, yaxis } = this.element.classList.contains("outrun") ? this.figure.layout : this.plot._fullLayout;
    const { x, y } = (xaxis === this.figure.layout.xaxis && this.zoom) || { x: xaxis.range, y: yaxis.range };
    if (!yaxis.scaleanchor) return { x, y };
    const { width, height } = this.area;
    const stretch = Math.abs((y[1] - y[0]) / height / ((x[1] - x[0]) / width));
    /** @param {Span} span @param {number} by @returns {Span} */
    const widened = (span, by) => [along(span, (1 - by) / 2), along(span, (1 + by) / 2)];
    return { x: widened(x, Math.max(1, stretch)), y: widened(y, Math.max(1, 1 / stretch)) };
  }

  /** Have plotly draw the figure's frame, after the layers' next step, unless it already shows just this. */
  frame() {
    this.framing = this.framing.then(async () => {
      if (!document.hidden && this.framed.whole) await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
      if (!this.element.clientHeight) return;
      const { figure, plot } = this;
      const { data, layout } = this.definition(this.element.clientWidth, this.element.clientHeight);
      const whole = JSON.stringify([data, layout]);
      if (whole === this.framed.whole) return;
      // Plotly keeps the room of a legend that has left its place, so such a plot starts afresh.
      const legend = `${layout.legend?.yref} ${data.some((trace) => trace.showlegend)}`;
      const fresh = legend !== plot.legendPlace;
      if (fresh) Plotly.purge(plot);
      if (!fresh && plot.tool && plot.axes === figure.axes) layout.dragmode = plot.tool;
      else plot.tool = undefined;
      await Plotly.react(plot, data, layout, { ...PLOTLY_CONFIG, ...toolsFor(this) });
      if (fresh) listenTo(this);
      Object.assign(plot, { legendPlace: legend, axes: figure.axes });
      this.framed = { scales: scalesOf(figure), whole };
      this.element.classList.toggle("outrun", scalesOf(this.figure) !== this.framed.scales);
      this.place();
    }).catch(reportError);
    return this.framing;
  }

  /** The figure's frame as plotly takes it, with the view's zoom and hidden classes. @param {number} width @param {number} height */
  definition(width, height) {
    const { figure, zoom, view } = this;
    const layout = { ...structuredClone(figure.layout), width, height };
    if (zoom) [layout.xaxis.range, layout.yaxis.range] = [[...zoom.x], [...zoom.y]];
    cutToScreen(layout);
    if (layout.meta?.legendFromWidth) layout.showlegend = width >= layout.meta.legendFromWidth;
    // Plotly writes into a colour bar, which would then pass for that of another picture.
    const data = figure.data.map((trace) => ({ ...structuredClone(trace), visible: view.hidden.includes(trace.meta?.class) ? "legendonly" : true }));
    return { data, layout };
  }

  /** Work out where the layers belong. With `glide`, those that were there before set off from where they are. */
  place(glide = false) {
    if (!this.framed.whole || !this.plot._fullLayout) return;
    const before = this.shown;
    this.targets = placedLayers(this.figure, this.view, this.visible, this.moment, this.targets);
    this.gliding = (this.gliding || glide) && !calm.matches;
    /** @param {Placed[]} placed @param {Layer} layer */
    const copiesOf = (placed, layer) => placed.filter((each) => layer.name && each.layer.name === layer.name);
    this.shown = this.targets.map((target) => {
      const [now, earlier] = [copiesOf(this.targets, target.layer), copiesOf(before, target.layer)];
      const last = this.gliding && now.length === earlier.length && earlier[now.indexOf(target)];
      return last ? { ...target, spots: last.spots } : target;
    });
    this.frameRequest ||= requestAnimationFrame((now) => this.step(now));
  }

  /** Close a share of the remaining way, so that a new target never makes a jolt, and paint. @param {number} now */
  step(now) {
    this.frameRequest = 0;
    if (!this.plot._fullLayout) return;
    const share = 1 - Math.exp(-Math.min(now - this.paintedAt, 25) / GLIDE_MS);
    let furthest = 0;
    this.shown.forEach(({ spots }, index) => {
      const target = this.targets[index].spots;
      if (spots === target) return;
      moveTowards(spots, target, share);
      for (let i = 0; i < target.x.length; i += 1 + (target.x.length >> 9)) {
        furthest = Math.max(furthest, Math.abs(spots.x[i] - target.x[i]) + Math.abs(spots.y[i] - target.y[i]) || 0);
      }
    });
    this.gliding = furthest > GLIDE_ENDS;
    if (this.gliding) this.frameRequest = requestAnimationFrame((next) => this.step(next));
    else this.shown = this.targets;
    this.paintedAt = now;
    this.paint();
  }

  paint() {
    const { area, figure, view: { hidden } } = this;
    // Rows that only fill in for a sample have no earlier place to glide from.
    const placed = this.shown.filter(({ layer }) => layer.kind !== "points" || layer.name || !(this.gliding || this.moment !== null));
    // Where only a grid bends over the rows, these are not painted again.
    const inputs = [JSON.stringify([area, hidden]), ...pointsAmong(placed).flatMap(({ layer, spots }) => [layer.looks, spots])];
    const still = pointsAmong(placed).every(({ spots }) => this.targets.some((target) => target.spots === spots));
    const { stamped } = this;
    const kept = still && stamped?.inputs.length === inputs.length && stamped.inputs.every((each, n) => each === inputs[n]) ? stamped : undefined;
    const survey = kept?.survey ?? surveyOf(placed, hidden, area.width, area.height);
    const arrows = this.moment === null ? arrowLayers(figure, this.view, this.visible, area) : [];
    const { layers, unnamed } = withRemarks(figure, [...placed, ...arrows], survey, hidden, area);
    const image = paint(this.canvas, layers, survey, hidden, area, { image: stamped?.image, current: Boolean(kept) });
    this.stamped = { inputs: still ? inputs : [], survey, image };
    const place = `left: ${area.left - BLEED}px; top: ${area.top - BLEED}px; width: ${this.canvas.width / area.ratio}px;`;
    if (place !== this.canvas.style.cssText) this.canvas.style.cssText = place;
    const action = this.zoom ? "Reset the zoom" : survey.beyond && !figure.panels ? "Show all" : "";
    setText(this.note, figure.axes ? [unnamedText(unnamed), beyondText(survey, figure), action].filter(Boolean).join(" · ") : "");
    setText(this.stamp, this.stepText && `In training, at step ${this.stepText}`);
    this.tell("painted");
  }

  showAllOrReset() {
    const { axes, panels } = this.figure;
    if (this.zoom || !axes || panels) return this.adjust({ zoom: null });
    /** @param {"x" | "y"} axis @returns {Span} */
    const reach = (axis) => {
      let [low, high] = [0, 1];
      for (const { spots } of pointsAmong(this.targets)) for (const share of spots[axis]) [low, high] = [Math.min(low, share), Math.max(high, share)];
      return [along(this.visible[axis], along([low, high], -0.03)), along(this.visible[axis], along([low, high], 1.03))];
    };
    this.adjust({ zoom: { axes, x: reach("x"), y: reach("y") } });
  }

  /** Resolves once the picture is drawn and at rest. */
  async settled() {
    await this.framing;
    while (this.frameRequest && !document.hidden && this.element.isConnected) await new Promise(requestAnimationFrame);
  }
}

/** @param {Element} element @param {string} text */
function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

betascope.onAppear("[data-figure]", pictureIn);
