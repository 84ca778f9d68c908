// Plays and scrubs the frames of training. The moment is the picture's own, so the two cannot disagree.

const PLAY_SECONDS = 6;
const SCRUB_POSITIONS = 1000;

class Player {
  playing = false;
  reason = "";

  /**
   * @param {Element} bar Where the controls go.
   * @param {() => Picture} picture
   * @param {() => Promise<unknown>} fetchFrames For a figure that came without them.
   * @param {() => void} rest Told when playing or scrubbing has stopped.
   */
  constructor(bar, picture, fetchFrames = async () => {}, rest = () => {}) {
    const { make } = betascope;
    this.picture = picture;
    this.fetchFrames = fetchFrames;
    this.rest = rest;
    this.button = make("button", { className: "play", onclick: () => (this.playing ? this.stop() : this.play()) });
    this.scrubber = make("input", { type: "range", max: String(SCRUB_POSITIONS), step: "any", ariaLabel: "Moment of training" });
    this.caption = make("span", { className: "caption" });
    bar.append(this.button, this.scrubber, this.caption);

    this.scrubber.oninput = () => this.goTo((last) => (last * this.scrubber.valueAsNumber) / SCRUB_POSITIONS);
    this.scrubber.onchange = async () => (await this.lastFrame()) && this.stop();
    this.scrubber.onkeydown = async (event) => {
      const direction = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 }[event.key];
      if (!direction) return;
      event.preventDefault();
      await this.goTo((last) => Math.max(0, (picture().moment ?? last) + direction));
      this.stop();
    };
    this.draw();
  }

  async lastFrame() {
    if (!this.picture().figure.steps) await this.fetchFrames();
    return Math.max(0, (this.picture().figure.steps?.length ?? 0) - 1);
  }

  /** @param {(last: number) => number} momentAmong */
  async goTo(momentAmong) {
    this.playing = false;
    const last = await this.lastFrame();
    const moment = momentAmong(last);
    this.picture().showMoment(moment < last ? moment : null);
    this.draw();
  }

  async play() {
    this.playing = true;
    this.draw();
    const [last, picture] = [await this.lastFrame(), this.picture()];
    const [start, from, rows] = [performance.now(), picture.moment ?? 0, picture.figure.picture];
    const step = () => {
      if (!this.playing || !this.button.isConnected) return;
      const moment = from + (last * (performance.now() - start)) / 1000 / PLAY_SECONDS;
      const over = moment >= last || picture.figure.picture !== rows;
      picture.showMoment(over ? null : moment);
      if (over) return this.stop();
      this.draw();
      requestAnimationFrame(step);
    };
    step();
  }

  /** Come to rest on the nearest frame. */
  async stop() {
    this.playing = false;
    const { moment } = this.picture();
    if (moment !== null) await this.goTo(() => Math.round(moment));
    this.draw();
    this.rest();
  }

  draw(reason = this.reason) {
    const { moment, figure: { steps }, stepText } = this.picture();
    this.reason = reason;
    this.button.disabled = this.scrubber.disabled = Boolean(reason);
    this.button.ariaLabel = this.playing ? "Pause training" : "Play training";
    this.scrubber.valueAsNumber = SCRUB_POSITIONS * (steps && moment !== null ? moment / (steps.length - 1) : 1);
    setText(this.button, this.playing ? "❚❚ Pause" : "▶ Play");
    setText(this.caption, reason || (stepText ? `Step ${stepText}` : "End of training"));
  }
}
