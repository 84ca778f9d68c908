// The α × β pad: a puck that moves both sliders, over a chart of what each setting gives. See pages/scenes/pad.py.

/**
 * @typedef {{alpha: number, beta: number}} Spot
 * @typedef {object} PadReply
 * @property {string} note
 * @property {(string | null)[][]} [tints] For each β and α; null is hatched.
 * @property {(Spot & {tint: string, figure: Figure})[]} [regions]
 * @property {Spot} [best]
 * @property {[string, string][]} [key] What each tint means.
 * @property {string} [job]
 * @property {boolean} [quiet]
 * @property {boolean} [offer]
 */

const PAD_REST_MS = 150;
const PAD_POLL_MS = 70;
const PREVIEW_PIXELS = 38;
/** Right and up. @type {Record<string, number[]>} */
const KEY_DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowDown: [0, -1], ArrowUp: [0, 1] };

/** @param {number} share */
const percent = (share) => `${100 * share}%`;

/** A figure's rows alone, on a canvas too small for plotly to be worth starting. @param {Figure} figure */
function previewOf(figure) {
  const { xaxis, yaxis } = figure.layout;
  const small = { ...figure, layers: figure.layers.map((layer) => ({ ...layer, scale: 0.2 })) };
  const placed = placedLayers(small, { zoom: null, hidden: [], turn: 0, tilt: 0 }, { x: xaxis.range, y: yaxis.range }, null, []);
  const survey = { ...surveyOf(placed, [], PREVIEW_PIXELS, PREVIEW_PIXELS), edges: [], heaps: [] };
  const canvas = betascope.make("canvas", { style: `width: ${PREVIEW_PIXELS + 2 * BLEED}px; margin: ${-BLEED}px` });
  paint(canvas, placed, survey, [], { width: PREVIEW_PIXELS, height: PREVIEW_PIXELS, ratio: Math.max(2, devicePixelRatio) });
  return canvas;
}

/** It is built anew whenever what it charts has changed, which is only at rest. */
class Pad {
  /** @type {Spot} */
  at = { alpha: 0, beta: 0 };

  /** @param {Control} control */
  constructor({ label, help, reason, scale, options }) {
    const { make } = betascope;
    this.scale = scaleOf(scale);
    this.ticks = options.map(([tick]) => Number(tick));
    this.puck = make("span", { className: "puck", role: "application", tabIndex: reason ? -1 : 0, ariaRoleDescription: label, ariaDescription: help });
    this.cells = make("div", { className: "cells" });
    this.plane = make("div", { className: "plane" }, this.cells, ...this.axis("α", "left"), ...this.axis("β", "bottom"), this.puck);
    this.beside = make("div", { className: "beside" });
    this.note = make("p", { className: "help", role: "status" });
    this.element = make("div", { className: "pad", inert: Boolean(reason) }, this.plane, this.beside, this.note);
    this.plane.onpointerdown = (event) => this.grab(event);
    this.puck.onkeydown = (event) => this.step(event);
    if (!reason) this.fill();
  }

  /** @param {string} name @param {"left" | "bottom"} side */
  axis(name, side) {
    /** @param {string} text @param {number} value */
    const mark = (text, value) => betascope.make("small", { className: `along-${side}`, ariaHidden: "true", style: `${side}: ${percent(this.scale.shareOf(value))}` }, text);
    const last = this.ticks.length - 1;
    return this.ticks.flatMap((tick, n) => (n % 2 || (!n && side === "bottom") ? [] : mark(n === last ? name : String(tick), tick)));
  }

  /** @param {number[]} values */
  show([alpha, beta]) {
    this.at = { alpha, beta };
    Object.assign(this.puck.style, { left: percent(this.scale.shareOf(alpha)), bottom: percent(this.scale.shareOf(beta)) });
    this.puck.ariaLabel = `α = ${alpha}, β = ${beta}`;
  }

  /** @param {Spot} spot */
  moveTo({ alpha, beta }) {
    if (alpha !== this.at.alpha || beta !== this.at.beta) currentLivePage()?.change({ "param.alpha": alpha, "param.beta": beta });
  }

  /** @param {PointerEvent} start */
  grab(start) {
    if (start.button) return;
    start.preventDefault();
    this.puck.focus();
    const [{ left, bottom, width, height }, { shareOf, valueAt }] = [this.plane.getBoundingClientRect(), this.scale];
    const onPuck = start.target === this.puck;
    const [x, y] = onPuck ? [start.clientX - shareOf(this.at.alpha) * width, start.clientY + shareOf(this.at.beta) * height] : [left, bottom];
    /** @param {PointerEvent} event */
    const move = ({ clientX, clientY }) => this.moveTo({ alpha: valueAt((clientX - x) / width), beta: valueAt((y - clientY) / height) });
    followPointer(move);
    if (!onPuck) move(start);
  }

  /** @param {KeyboardEvent} event */
  step(event) {
    const direction = KEY_DIRECTIONS[event.key];
    if (!direction) return;
    event.preventDefault();
    const [alpha, beta] = [this.at.alpha, this.at.beta].map((value, n) => (direction[n] ? this.scale.stepped(value, direction[n] * (event.shiftKey ? 12 : 3)) : value));
    this.moveTo({ alpha, beta });
  }

  /** The live picture goes first. */
  async untilAtRest() {
    do await new Promise((resolve) => setTimeout(resolve, PAD_REST_MS));
    while (this.element.isConnected && (currentLivePage()?.held || currentLivePage()?.exchanging));
  }

  async fill(asked = false) {
    await this.untilAtRest();
    const page = currentLivePage();
    if (!page || !this.element.isConnected) return;
    try {
      const body = JSON.stringify({ project: page.project, page: page.root.dataset.live, asked });
      /** @type {PadReply} */
      const reply = unpacked(await (await betascope.ask("pad", { method: "POST", body })).text());
      this.draw(reply);
      if (!reply.job) return;
      const { state, message } = await (reply.quiet ? this.quietly(reply.job) : betascope.follow(reply.job));
      if (state === "done") this.fill();
      else this.draw({ offer: true, note: message ?? "" });
    } catch (error) {
      if (error instanceof betascope.Offline) document.addEventListener("betascope:reconnected", () => this.fill(asked), { once: true });
      else this.draw({ offer: true, note: /** @type {Error} */ (error).message });
    }
  }

  /** @param {string} job @returns {Promise<JobStatus>} */
  async quietly(job) {
    for (let round = 0; this.element.isConnected; round++) {
      await new Promise((resolve) => setTimeout(resolve, Math.min(PAD_POLL_MS + 5 * round, 500)));
      const status = await (await betascope.ask(`jobs/${job}`)).json();
      if (status.state !== "running") return status;
    }
    return { state: "cancelled" };
  }

  /** @param {PadReply} reply */
  draw({ note, tints = [], regions = [], best, key = [], offer }) {
    const { make } = betascope;
    const shares = this.ticks.map(this.scale.shareOf);
    const edges = [0, ...shares.slice(1).map((share, n) => (share + shares[n]) / 2), 1];
    const tracks = shares.map((_, n) => percent(edges[n + 1] - edges[n]));
    this.cells.style.gridTemplate = `${tracks.toReversed().join(" ")} / ${tracks.join(" ")}`;
    const cells = tints.toReversed().flatMap((line, row) =>
      line.map((tint, column) => {
        const region = regions.findIndex(({ alpha, beta }) => alpha === this.ticks[column] && beta === this.ticks.at(-1 - row));
        return make("b", { style: `background: ${tint ?? "none"}` }, regions.length > 1 && region >= 0 ? String(region + 1) : "");
      }),
    );
    this.cells.replaceChildren(...cells);
    this.element.classList.toggle("filled", cells.length > 0);
    this.beside.replaceChildren(
      ...regions.map((region, n) => {
        const title = `Picture ${n + 1}: α = ${region.alpha}, β = ${region.beta}`;
        const number = make("b", { style: `background: ${region.tint}` }, regions.length > 1 ? String(n + 1) : "");
        return make("button", { className: "preview", title, ariaLabel: title, style: `--tint: ${region.tint}`, onclick: () => this.moveTo(region) }, previewOf(region.figure), number);
      }),
      ...(best ? [make("button", { title: `α = ${best.alpha}, β = ${best.beta}`, onclick: () => this.moveTo(best) }, "Go to best")] : []),
      ...key.map(([tint, text]) => make("small", {}, make("span", { className: "swatch", style: `background: ${tint}` }), text)),
      ...(offer ? [make("button", { onclick: () => this.fill(true) }, "Fill it in")] : []),
    );
    setText(this.note, (this.note.title = note));
  }
}

WIDGETS.pad = (control) => {
  const pad = new Pad(control);
  return { element: pad.element, show: (values) => pad.show(values) };
};
