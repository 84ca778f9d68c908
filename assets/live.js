// A [data-live] page. Its one state is the stored project. All that is kept here is the server's last word on that,
// and the `changes` that it has yet to store; controls and pictures are drawn from those two and nothing else.
// One request is in flight at a time, and the latest changes win, so the picture never falls behind a drag.

/**
 * @typedef {object} Reply See pages/routes/live.py.
 * @property {Record<string, unknown>} values
 * @property {Control[]} [controls]
 * @property {Record<string, string>} texts
 * @property {Record<string, {key: string, title: string, numbers: boolean, figure: Figure}>} slots
 * @property {string} surroundings
 * @property {string} [settled]
 * @property {string[]} jobs
 * @property {string} [alert]
 */

/** Changes that the browser shows by itself, so that the server need only hear of them once the hand has left. */
const ONLY_LOOKS = /^((display\.)?(turn|tilt)|zoom\.|title\.)/;
const COMPANION_MS = 110;
const MOST_PARTS = 200;
const MOST_PART_BYTES = 200e6;

/** @param {any} part @returns {number} */
const bytesIn = (part) => part.byteLength ?? Object.values(part).reduce((sum, each) => sum + (each?.byteLength ?? 0), 0);

/** @param {Element} slot */
const sizeOf = (slot) => pictureIn(slot).size;

class LivePage {
  /** @type {Map<string, unknown>} */
  changes = new Map();
  /** Rows and their looks, which the server sends only once. @type {Map<string, unknown>} */
  parts = new Map();
  /** @type {object | undefined} */
  gesture;
  held = false;
  wanted = false;
  watching = false;
  /** @type {Promise<void> | undefined} */
  exchanging;
  /** @type {Set<string>} */
  followed = new Set();
  /** @type {Record<string, number[]>} */
  askedSizes = {};
  companionDue = 0;
  companionTurn = 0;

  /** @param {HTMLElement} root */
  constructor(root) {
    this.root = root;
    this.project = betascope.project();
    /** @type {Reply} */
    this.reply = JSON.parse(root.dataset.start ?? "");
    this.controls = new Controls(root, (name, value) => this.change({ [name]: value }));
    root.dataset.surroundings = this.reply.surroundings;
    this.controls.describe(this.reply.controls ?? []);
    const bar = root.querySelector("[data-player]");
    this.player = bar && new Player(bar, () => this.played, () => this.fetchFrames(), () => this.request());
    this.draw();
    this.request();
  }

  /** @returns {HTMLElement[]} */
  get slots() {
    return /** @type {HTMLElement[]} */ ([...this.root.querySelectorAll("[data-follows]")]);
  }

  /** The picture of the page's first figure, wherever it is. */
  get played() {
    const first = this.slots.find(({ dataset }) => dataset.figure === this.value("large"));
    return pictureIn(first ?? this.slots[0]);
  }

  /** @param {string} name @returns {any} */
  value(name) {
    return this.changes.has(name) ? this.changes.get(name) : this.reply.values[name];
  }

  /** @param {HTMLElement} slot @returns {Partial<View>} */
  viewOf({ dataset: { key } }) {
    const [turn, tilt] = ["turn", "tilt"].map((name) => this.value(`${name}.${key}`) ?? this.value(`display.${name}`) ?? 0);
    return { zoom: this.value(`zoom.${key}`) ?? null, hidden: this.value("hidden"), turn, tilt };
  }

  /** @param {Record<string, unknown>} changes */
  change(changes) {
    for (const [name, value] of Object.entries(changes)) {
      this.changes.delete(name); // they apply in the order in which they were made
      this.changes.set(name, value);
    }
    if (!this.held || !Object.keys(changes).every((name) => ONLY_LOOKS.test(name))) this.request();
    this.flag("busy", true);
    this.draw();
  }

  /** Setting an attribute, even to what it was, restyles the page. @param {string} name @param {boolean} on */
  flag(name, on) {
    if (this.root.dataset[name] !== String(on)) this.root.dataset[name] = String(on);
  }

  draw() {
    this.controls.show((name) => this.value(name));
    for (const panel of this.root.querySelectorAll("[data-panel]")) panel.toggleAttribute("hidden", panel.getAttribute("data-panel") !== this.value("tab"));
    for (const slot of this.slots.filter(({ dataset }) => dataset.key)) {
      pictureIn(slot).look(this.viewOf(slot));
      const title = titleFieldOf(slot);
      const typed = this.value(`title.${slot.dataset.key}`) ?? "";
      if (title !== document.activeElement && title.value !== typed) title.value = typed;
    }
  }

  /** Resolves once the server has answered all that was asked. */
  request() {
    this.wanted = true;
    this.flag("busy", true);
    this.exchanging ??= (async () => {
      while (this.wanted) await this.exchange();
      this.exchanging = undefined;
      this.comeToRest();
    })();
    return this.exchanging;
  }

  async comeToRest() {
    for (const slot of this.slots) await pictureIn(slot).settled();
    if (!this.exchanging && !this.changes.size) this.flag("busy", false);
  }

  async fetchFrames() {
    this.watching = true;
    await this.request();
    await Promise.all([...this.followed].map(betascope.follow));
    await this.exchanging;
  }

  /** While the hand moves, the companions take turns now and then, so that the large figure has most of the time. @param {boolean} moving */
  wantedSlots(moving) {
    const [large, ...others] = this.slots.filter((slot, index) => !index || sizeOf(slot)[1]);
    if (!moving) return large ? [large, ...others] : [];
    if (!others.length || performance.now() < this.companionDue) return [large];
    this.companionDue = performance.now() + COMPANION_MS / others.length;
    return [large, others[this.companionTurn++ % others.length]];
  }

  /** Slow companions take their turns more seldom. @param {number} spent milliseconds on the last turn */
  postponeCompanions(spent) {
    this.companionDue += 4 * Math.max(0, spent - COMPANION_MS / 2);
  }

  /** What every request says of this page. */
  get address() {
    const { moment, figure } = this.slots.length ? this.played : { moment: null, figure: undefined };
    return { project: this.project, page: this.root.dataset.live, moment: moment === null ? null : { picture: figure?.picture, frame: Math.round(moment) } };
  }

  async exchange() {
    const [sent, gesture, moving] = [new Map(this.changes), this.gesture, this.held && !this.gesture];
    const slots = Object.fromEntries(this.wantedSlots(moving).map((slot) => [slot.dataset.figure, sizeOf(slot)]));
    this.wanted = false;
    if (!moving) this.askedSizes = { ...slots }; // a hidden figure falls behind
    this.gesture = undefined;
    this.forgetOldParts();
    const ask = { ...this.address, changes: Object.fromEntries(sent), gesture, moving, slots, watch: this.watching, parts: [...this.parts.keys()] };
    const acknowledge = () => sent.forEach((value, name) => this.changes.get(name) === value && this.changes.delete(name));
    const began = performance.now();
    try {
      const response = await betascope.ask("live", { method: "POST", body: JSON.stringify(ask) });
      this.reply = { ...this.reply, controls: undefined, ...unpacked(await response.text(), this.parts) };
      if (!moving) acknowledge();
      else if (Object.keys(slots).length > 1) this.postponeCompanions(performance.now() - began);
      const show = () => this.root.isConnected && this.show(moving);
      if (moving && this.wanted) setTimeout(show); // the server starts on the next picture while this one is placed
      else show();
      if (gesture) this.root.dispatchEvent(new CustomEvent("betascope:selected", { detail: gesture, bubbles: true }));
    } catch (error) {
      if (error instanceof betascope.Offline) this.gesture ??= gesture;
      else acknowledge(); // refused, so the controls go back to what is stored
      const blank = !this.slots[0]?.dataset.key;
      if (blank) this.explainWait(/** @type {Error} */ (error).message);
      else if (this.root.isConnected) betascope.report(/** @type {Error} */ (error));
      this.flag("stale", blank || error instanceof betascope.Offline);
      this.draw();
    }
  }

  forgetOldParts() {
    let bytes = [...this.parts.values()].reduce((/** @type {number} */ sum, part) => sum + bytesIn(part), 0);
    for (const [key, part] of this.parts) {
      if (this.parts.size <= MOST_PARTS && bytes <= MOST_PART_BYTES) return;
      bytes -= bytesIn(part);
      this.parts.delete(key);
    }
  }

  /** @param {boolean} moving */
  show(moving) {
    const { controls, texts, slots, surroundings, settled, jobs, alert } = this.reply;
    const { dataset } = this.root;
    if (surroundings !== dataset.surroundings && !this.changes.size) return betascope.visit();
    if (alert) betascope.toast(alert);
    if (controls) this.controls.describe(controls);
    for (const slot of this.slots) {
      const shown = slots[slot.dataset.figure ?? ""];
      if (!shown) continue;
      if (slot.dataset.key !== shown.key) slot.dataset.key = shown.key;
      describeCard(slot, shown.title, shown.numbers);
      pictureIn(slot).show(shown.figure, this.viewOf(slot), moving);
    }
    for (const element of this.root.querySelectorAll("[data-text]")) {
      const text = texts[element.getAttribute("data-text") ?? ""];
      if (text !== undefined || !moving) setText(element, text ?? "");
    }
    this.draw();
    this.watching &&= jobs.length > 0 || this.player?.playing || this.played.moment !== null;
    if (!moving) this.player?.draw(texts.player ?? "");
    this.flag("stale", !slots.main && this.slots.length > 0);
    this.flag("selected", Boolean(texts.selection));
    if (settled && settled !== dataset.settled) betascope.setProps("settled", { data: (dataset.settled = settled) });
    for (const job of jobs) if (!this.followed.has(job)) this.follow(job);
  }

  /** @param {string} job */
  async follow(job) {
    this.followed.add(job);
    let { state, message } = await betascope.follow(job);
    // A quick setting between two slow ones cancels the job, which is then started anew under the same name.
    if (state === "cancelled") ({ state, message } = await Promise.resolve(this.exchanging).then(() => betascope.follow(job)));
    this.followed.delete(job);
    if (!this.root.isConnected || !this.reply.jobs.includes(job)) return;
    if (state === "done") return this.request();
    this.watching = false;
    this.explainWait(message ?? "Training was cancelled. Change a setting to train again.");
  }

  /** @param {string} text */
  explainWait(text) {
    const waiting = this.root.querySelector('[data-text="waiting"]');
    if (waiting) setText(waiting, text);
    else betascope.toast(text);
  }
}

/** @type {LivePage | undefined} */
let livePage;
const currentLivePage = () => (livePage?.root.isConnected ? livePage : undefined);

betascope.onAppear("[data-live]", (root) => (livePage = new LivePage(root)));
betascope.live = { refresh: () => currentLivePage()?.request() };

{
  /** @param {string} name @param {(page: LivePage, detail: any, target: HTMLElement) => unknown} react */
  const on = (name, react) =>
    window.addEventListener(name, (event) => {
      const page = currentLivePage();
      if (page) react(page, /** @type {CustomEvent} */ (event).detail, /** @type {HTMLElement} */ (event.target));
    }, true);
  let adding = false;

  document.addEventListener("pointerdown", ({ shiftKey }) => (adding = shiftKey), true);
  on("betascope:held", (page) => (page.held = true));
  on("betascope:released", (page) => {
    page.held = false;
    if (page.changes.size) page.request();
  });
  on("betascope:adjust", (page, view, { dataset: { key } }) => {
    /** A figure's own value if it has one, such as a pinned cube's turn; otherwise the page's. @param {string} name */
    const nameOf = (name) => (name === "hidden" ? name : name === "zoom" || `${name}.${key}` in page.reply.values ? `${name}.${key}` : `display.${name}`);
    if (key) page.change(Object.fromEntries(Object.entries(view).map(([name, value]) => [nameOf(name), value])));
  });
  on("betascope:select", (page, gesture, { dataset: { key } }) => {
    page.gesture = { ...gesture, figure: key, add: adding };
    page.request();
  });
  on("betascope:selected", (page, { outline }) => {
    if (outline) document.getElementById("group-name")?.focus({ preventScroll: true });
    else if (!holdsSeries(page.played)) betascope.setProps("show-rows", { value: ["rows"] });
  });
  on("click", (page, _, target) => target.matches(".skip") && titleFieldOf(page.slots[0]).focus());
  on("betascope:titled", (page, title, { dataset: { key } }) => key && page.change({ [`title.${key}`]: title }));
  on("betascope:promote", (page, _, { dataset: { key } }) => key && page.change({ large: key }));
  on("betascope:resized", (page, _, slot) => {
    const known = (slot.dataset.key || page.exchanging) && String(page.askedSizes[slot.dataset.figure ?? ""]) === String(sizeOf(slot));
    if (!sizeOf(slot)[1]) delete page.askedSizes[slot.dataset.figure ?? ""];
    else if (slot.matches("[data-follows]") && !known && page.root.dataset.stale !== "true") page.request();
  });
  on("betascope:reconnected", (page) => page.request());
  // Coming back to a tab shows what other tabs have done since.
  on("focus", (page, _, target) => !(target instanceof Node) && page.root.dataset.stale !== "true" && page.request());
}
