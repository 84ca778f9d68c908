// The tour through the found views. Anything that the user does stops it, and leaves the view where it is.

/**
 * @typedef {{to: number, among: number[], mixes: number[][][], angle: number, rim: Float32Array[]}} Leg
 * @typedef {Plan & {opening: Leg, legs: Leg[]}} TourPlan
 */

const TOUR_MS_PER_RADIAN = 1300;
const TOUR_STAY_MS = 1200;
const CALM_STAY_MS = 3000;

class Tour {
  /** @type {Steered | undefined} */
  steered;
  running = true;

  /** @param {HTMLElement} button @param {LivePage} page */
  constructor(button, page) {
    this.button = button;
    this.page = page;
    button.classList.add("touring");
    this.play().catch(betascope.report).finally(() => this.stop());
  }

  get goesOn() {
    return this.running && this.button.isConnected;
  }

  async play() {
    const { page } = this;
    if (page.value("display.layout") !== "pair" || page.value("large")) page.change({ "display.layout": "pair", large: "" });
    /** @type {TourPlan} */
    const plan = await planFor("tour", { by_label: Boolean(page.root.querySelector("#by-label :checked")) });
    const steered = (this.steered = new Steered(page.played, plan));
    for (let leg = plan.opening; this.goesOn; leg = plan.legs[leg.to]) {
      this.mark(leg.to);
      steered.title = `Touring: view ${leg.to + 1}`;
      await this.glide(steered, leg);
      await new Promise((resolve) => setTimeout(resolve, calm.matches ? CALM_STAY_MS : TOUR_STAY_MS));
    }
  }

  /** With reduced motion it arrives at once. @param {Steered} steered @param {Leg} leg */
  async glide(steered, { among, mixes, angle, rim }) {
    const [start, duration] = [performance.now(), calm.matches ? 0 : angle * TOUR_MS_PER_RADIAN];
    for (let share = 0; share < 1; ) {
      await new Promise(requestAnimationFrame);
      if (!this.goesOn) return;
      share = duration ? Math.min(1, (performance.now() - start) / duration) : 1;
      const place = ((mixes.length - 1) * (1 - Math.cos(Math.PI * share))) / 2;
      const [before, after] = [mixes[Math.floor(place)], mixes[Math.ceil(place)]];
      steered.show(before.map((row, n) => row.map((part, axis) => along([part, after[n][axis]], place % 1))), rim, among);
    }
  }

  /** @param {number} view */
  mark(view) {
    this.page.root.querySelectorAll(".thumbnail").forEach((tile, n) => tile.classList.toggle("ahead", n === view));
  }

  stop() {
    if (!this.running) return;
    this.running = false;
    this.button.classList.remove("touring");
    this.mark(-1);
    this.steered?.leave();
  }
}

{
  /** @type {Tour | undefined} */
  let tour;
  /** @param {Event} event @returns {HTMLElement | null} */
  const buttonOf = ({ target }) => /** @type {Element} */ (target).closest("[data-tour]");

  document.addEventListener("click", (event) => {
    const [button, page] = [buttonOf(event), currentLivePage()];
    if (button && tour?.running) tour.stop();
    else if (button && page) tour = new Tour(button, page);
  });
  document.addEventListener("pointerdown", (event) => buttonOf(event) || tour?.stop(), true);
  document.addEventListener("keydown", (event) => {
    const pressesIt = buttonOf(event) && ["Enter", " "].includes(event.key);
    if (!pressesIt && !["Tab", "Shift"].includes(event.key)) tour?.stop();
  }, true);
}
