// Turning a linear view in the browser. Python plans a few directions and sends the rows' places along them; each
// frame is then a small mix of those. Where the hand leaves the view, the server is told its weights.

/**
 * @typedef {object} Plan See pages/scenes/steering.py.
 * @property {number[][]} directions
 * @property {Float32Array[]} columns The rows along each direction.
 * @property {Arrows | null} arrows With weights for each direction.
 * @property {number} padding
 *
 * @typedef {Plan & {skew: number[][], unskew: number[][], start: number[], rim: Float32Array[]}} TurnPlan
 */

const FURTHEST_TURN = 0.999;
const DROP_PIXELS = 6;
const NUDGE = 0.06;

/** @param {string} path @param {object} ask @returns {Promise<any>} */
async function planFor(path, ask) {
  const page = /** @type {LivePage} */ (currentLivePage());
  await page.exchanging;
  const body = JSON.stringify({ project: page.project, ...ask });
  return unpacked(await (await betascope.ask(path, { method: "POST", body })).text());
}

/** A picture that shows mixes of a plan's directions, until it is left. */
class Steered {
  /** Of the view last shown. @type {Float64Array[] | undefined} */
  weights;
  title = "View by hand";

  /** @param {Picture} picture @param {Plan} plan @param {Arrows["held"]} [held] */
  constructor(picture, plan, held) {
    this.picture = picture;
    this.plan = plan;
    this.held = held;
  }

  /** @param {number[][]} mix For each direction, its part across and up. @param {Float32Array[]} rim @param {number[]} among Which directions. */
  show(mix, rim, among = mix.map((_, n) => n)) {
    const { picture, plan: { directions, columns, arrows, padding } } = this;
    const { figure } = picture;
    const basis = [...mix, [0, 0]];
    const weights = Object.values(multiplied(/** @type {any} */ (among.map((n) => directions[n])), basis));
    const lengths = weights.map((axis) => Math.sqrt(axis.reduce((sum, weight) => sum + weight * weight, 0)));
    this.weights = weights.map((axis, n) => axis.map((weight) => weight / lengths[n]));
    const unit = basis.map((row) => row.map((part, n) => part / lengths[n]));
    const [xaxis, yaxis] = Object.values(multiplied(rim, unit)).map((places, n) => {
      /** @type {Span} */
      const span = [Math.min(...places), Math.max(...places)];
      const axis = figure.layout[n ? "yaxis" : "xaxis"];
      return { ...axis, title: { ...axis.title, text: `Axis ${n + 1}` }, range: [along(span, -padding), along(span, 1 + padding)] };
    });
    const rows = /** @type {PointLayer} */ (figure.layers.find(({ kind, name }) => kind === "points" && name));
    const layers = [{ ...rows, columns: among.map((n) => columns[n]), basis: unit, frames: undefined }];
    const turning = { layers, layout: { ...figure.layout, xaxis, yaxis, annotations: [] }, picture: "steered", axes: "steered", steps: undefined };
    const tips = arrows && Object.values(multiplied(/** @type {Float32Array[]} */ (among.map((n) => arrows.weights[n])), unit));
    picture.show({ ...figure, ...turning, arrows: tips ? { ...arrows, weights: tips, held: this.held } : undefined }, {}, true);
    describeCard(picture.element, this.title, false);
  }

  /** Keep the view as one by hand. If the server refuses it, the stored one comes back. @param {Record<string, unknown>} [instead] Another change that leads there. */
  async leave(instead) {
    const page = currentLivePage();
    if (!this.weights || !page?.root.contains(this.picture.element)) return;
    page.change(instead ?? { "hand.weights": this.weights.map((axis) => [...axis]) });
    await page.exchanging;
    if (this.picture.figure.picture === "steered") await page.request();
  }
}

/** The mix of a turn's directions that gives its column this `tip`, or comes nearest. See `Turn` in core. @param {TurnPlan} plan @param {number[]} tip */
function turnedMix({ skew, unskew }, tip) {
  const wanted = unskew.map(([a, b]) => a * tip[0] + b * tip[1]);
  const t = wanted.map((part) => part / Math.max(1, Math.hypot(...wanted) / FURTHEST_TURN));
  const shrink = 1 / (1 + Math.sqrt(1 - t[0] ** 2 - t[1] ** 2));
  const frame = [...t.map((part, i) => t.map((other, j) => +(i === j) - shrink * part * other)), t];
  return frame.map((row) => skew.map(([a, b]) => a * row[0] + b * row[1]));
}

/** An arrow in the hand. It may be moved, and even let go, before its plan has come. */
class Grip {
  /** In lengths of the longest arrow. */
  moved = [0, 0];
  /** @type {Steered | undefined} */
  steered;

  /** @param {Picture} picture @param {number} column @param {Promise<unknown>} earlier The last grip's end. */
  constructor(picture, column, earlier) {
    this.column = column;
    this.ready = earlier.then(() => planFor("turn", { arrow: column })).then((plan) => {
      const [{ tips, longest, radius, centre }] = fansOf(picture.figure, picture.view, picture.visible, picture.area);
      this.snap = (DROP_PIXELS * longest) / radius;
      this.steered = new Steered(picture, plan, { columns: [...new Set([column, ...tips.map((tip) => tip.column)])], longest, radius, centre });
      this.moveTo(this.moved);
    }).catch(betascope.report);
  }

  /** @param {number[]} moved */
  moveTo(moved) {
    this.moved = moved;
    if (!this.steered || !(this.steered.weights || moved.some(Boolean))) return;
    const plan = /** @type {TurnPlan} */ (this.steered.plan);
    const tip = plan.skew.map(([a, b], n) => a * plan.start[0] + b * plan.start[1] + moved[n] * Number(this.steered?.held?.longest));
    this.dropped = Math.hypot(...tip) < Number(this.snap);
    this.steered.show(turnedMix(plan, this.dropped ? [0, 0] : tip), plan.rim);
  }

  async letGo() {
    await this.ready;
    await this.steered?.leave(this.dropped ? { "hand.drop": this.column } : undefined);
  }
}

/** A button on the tip of each arrow of a pair of axes. */
class Handles {
  /** @type {Map<number, HTMLButtonElement>} */
  buttons = new Map();
  /** @type {Promise<unknown>} */
  released = Promise.resolve();
  /** @type {Grip | undefined} */
  keyed;
  radius = 1;

  /** @param {Picture} picture */
  constructor(picture) {
    this.picture = picture;
    this.element = picture.element.appendChild(betascope.make("div", { className: "handles" }));
    this.element.onpointerdown = (event) => this.drag(event);
  }

  /** They wait while the picture moves, which would otherwise lay out the page in every frame. */
  place() {
    const { figure, view, visible, area, moment } = this.picture;
    const moving = figure.picture === "steered" || Boolean(currentLivePage()?.held);
    if (moving !== this.element.classList.contains("waiting")) this.element.classList.toggle("waiting");
    if (moving) return;
    const turnable = !figure.cube && !figure.panels && moment === null && Number(figure.arrows?.names.length) > 2;
    const [fan] = turnable ? fansOf(figure, view, visible, area) : [];
    const columns = fan?.tips.map(({ column }) => column) ?? [];
    const focused = this.element.contains(document.activeElement);
    for (const [column, button] of this.buttons) if (!columns.includes(column) && this.buttons.delete(column)) button.remove();
    for (const { column, x, y } of fan?.tips ?? []) {
      const button = this.buttons.get(column) ?? this.add(column, String(figure.arrows?.names[column]));
      button.style.translate = `${area.left + fan.centre[0] + x}px ${area.top + area.height - fan.centre[1] - y}px`;
      this.radius = fan.radius;
    }
    if (focused && !this.element.contains(document.activeElement)) this.buttons.get(columns[0])?.focus();
  }

  /** @param {number} column @param {string} name */
  add(column, name) {
    const title = `${name}\nDrag it, or use the arrow keys, to turn the view. Drag it back to its foot, or press Delete, to drop it out.`;
    const button = betascope.make("button", { className: "handle", title, ariaLabel: `Arrow of ${name}` });
    button.onkeydown = (event) => this.press(column, event);
    button.onkeyup = button.onblur = () => this.keyed && this.release(this.keyed);
    this.buttons.set(column, this.element.appendChild(button));
    return button;
  }

  /** Where tips lie close together, the nearest is meant, whichever button is on top. @param {PointerEvent} start */
  drag(start) {
    if (start.button) return;
    /** @param {[number, Element]} entry */
    const distance = ([, button]) => {
      const { x, y, width, height } = button.getBoundingClientRect();
      return Math.hypot(x + width / 2 - start.clientX, y + height / 2 - start.clientY);
    };
    const [[column, button]] = [...this.buttons].sort((one, other) => distance(one) - distance(other));
    start.preventDefault();
    button.focus(/** @type {FocusOptions} */ ({ focusVisible: false }));
    const grip = new Grip(this.picture, column, this.released);
    let frame = 0;
    followPointer(({ clientX, clientY }) => {
      grip.moved = [(clientX - start.clientX) / this.radius, (start.clientY - clientY) / this.radius];
      frame ||= requestAnimationFrame(() => {
        frame = 0;
        grip.moveTo(grip.moved);
      });
    });
    document.addEventListener("betascope:released", () => {
      cancelAnimationFrame(frame);
      grip.moveTo(grip.moved);
      this.release(grip);
    }, { once: true });
  }

  /** @param {number} column @param {KeyboardEvent} event */
  press(column, event) {
    if (["Delete", "Backspace"].includes(event.key)) this.released = this.released.then(() => currentLivePage()?.change({ "hand.drop": column }));
    const direction = KEY_DIRECTIONS[event.key];
    if (!direction) return;
    event.preventDefault();
    const grip = (this.keyed ??= new Grip(this.picture, column, this.released));
    grip.moveTo(grip.moved.map((moved, n) => moved + direction[n] * NUDGE * (event.shiftKey ? 4 : 1)));
  }

  /** @param {Grip} grip */
  release(grip) {
    this.keyed = undefined;
    this.released = grip.letGo();
  }
}

betascope.onAppear('[data-live="projection"] [data-figure="main"]', (element) => {
  const handles = new Handles(pictureIn(element));
  element.addEventListener("betascope:painted", () => handles.place());
});

// On a closed list, an arrow key would drop the first column unseen.
document.addEventListener("keydown", (event) => {
  const list = /** @type {Element} */ (event.target).closest('[data-control="hand.drop"] select');
  if (!(list instanceof HTMLSelectElement) || !(event.key in KEY_DIRECTIONS)) return;
  event.preventDefault();
  list.showPicker();
});

// The way back vanishes once it is taken, and hands on the focus.
document.addEventListener("click", ({ target }) => /** @type {Element} */ (target).closest('[data-control="hand.back"]')?.nextElementSibling?.querySelector("input")?.focus());
