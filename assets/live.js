// Keeps a [data-live] page's figures in step with its controls.
// One request is in flight at a time, and the latest values win, so the picture never falls behind a drag.
((app) => {
  let page; // its root, player, the controls' values, and what has changed since the last request
  let held = false;
  let adding = false;
  let inFlight = false;

  const figureNamed = (name) => page.root.querySelector(`[data-figure="${name}"]`);
  const afterNextFrame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));

  function currentPage() {
    const root = document.querySelector("[data-live]");
    if (root && root !== page?.root) {
      page = { root, display: {}, frame: -1, disabled: {}, turn: 0, exchanges: 0 };
      page.player = app.player(root.querySelector("[data-player]"), figureNamed("main"), animation, (frame) => {
        page.frame = frame;
        request();
      });
    }
    return root && page;
  }

  async function post(asking, extra) {
    const body = { project: app.project(), family: asking.root.dataset.live, ...asking.controls, frame: asking.frame, ...extra };
    const response = await app.ask("live", { method: "POST", body: JSON.stringify(body) });
    return app.unpack(await response.text());
  }

  /** A reply that is not for the page itself, waited for if it needs a job. */
  async function fetchAside(extra) {
    const ask = () => post(page, { ...extra, passive: true });
    const reply = await ask();
    if (!reply.job) return reply;
    return (await app.follow(reply.job)).state === "done" ? ask() : {};
  }

  const animation = () => fetchAside({ animate: true, frame: -1 }).then((reply) => reply.animation, (error) => void app.report(error));

  /** A `passive` request only redraws: it must not store this tab's values over those of another. */
  function request({ passive = false } = {}) {
    page.wanted = true;
    page.changed ||= !passive;
    if (!inFlight && page.controls) exchange();
  }

  /** While a slider moves the companions take turns at every other picture, so that the main figure has most of the time. */
  function wantedFigures(moving) {
    const visible = [...page.root.querySelectorAll(".side [data-follows]")].filter((element) => element.clientHeight);
    const turn = moving && page.turn++ % (2 * visible.length);
    const companions = moving ? visible.filter((_, index) => 2 * index === turn) : visible;
    const aspects = companions.map((element) => [element.dataset.figure, element.clientWidth / element.clientHeight]);
    return { main: 1, ...Object.fromEntries(aspects) };
  }

  async function exchange() {
    const asking = page;
    const { display, select, changed } = asking;
    const moving = held && !select;
    const number = ++asking.exchanges;
    Object.assign(asking, { wanted: false, changed: false, unsettled: moving, select: undefined, display: moving ? display : {} });
    inFlight = true;
    asking.root.dataset.busy = "true";
    let reply;
    try {
      reply = await post(asking, { display, select, moving, passive: !changed, figures: wantedFigures(moving) });
      if (asking.root.isConnected) await showMain(reply);
      if (select?.outline) asking.root.querySelector("#group-name").focus({ preventScroll: true });
    } catch (error) {
      if (error instanceof app.Offline) Object.assign(asking, { display: { ...display, ...asking.display }, select });
      else if (asking.root.isConnected) setTexts({ warning: error.message });
      asking.root.dataset.stale = "true";
    }
    inFlight = false;
    // The server works on the next picture while the companions of this one are drawn.
    if (page.wanted && page.root.isConnected && page.controls) exchange();
    const current = () => asking.root.isConnected && number === asking.exchanges;
    for (const [name, figure] of Object.entries(reply?.figures ?? {})) {
      if (name === "main") continue;
      if (!document.hidden) await afterNextFrame();
      if (current() || (held && asking.root.isConnected)) await app.draw(figureNamed(name), figure);
    }
    if (!current()) return;
    if (reply?.settled && reply.settled !== asking.settled) app.setProps("settled", { data: (asking.settled = reply.settled) });
    asking.root.dataset.busy = String(asking.unsettled);
  }

  async function showMain(reply) {
    page.root.dataset.stale = String(Boolean(reply.waiting));
    if (reply.alert) app.toast(reply.alert);
    if (reply.waiting) return wait(reply);
    page.picture = reply.picture;
    setTexts({ ...reply.texts, waiting: "" });
    page.root.dataset.selected = String(Boolean(reply.texts.selection));
    if (!page.player.isPlaying()) await app.draw(figureNamed("main"), reply.figures.main);
    setDisabled(reply.disabled);
  }

  function wait({ waiting, job }) {
    const waiter = page;
    setTexts({ warning: "", waiting });
    if (!job) return;
    app.follow(job).then(({ state, message }) => {
      if (!waiter.root.isConnected || waiter.root.dataset.stale !== "true") return;
      if (state === "done") request();
      else setTexts({ waiting: "", warning: message ?? "Training was cancelled. Change a setting to train again." });
    });
  }

  function setTexts(texts) {
    for (const element of page.root.querySelectorAll("[data-text]")) {
      const text = texts[element.dataset.text];
      if (text !== undefined && element.textContent !== text) element.textContent = text;
    }
    if (texts.title) figureNamed("main").closest(".card").querySelector(".title input").placeholder = texts.title;
  }

  function setDisabled(reasons) {
    if (reasons.player !== page.disabled.player) page.player.reset(reasons.player);
    page.disabled = reasons;
    for (const control of page.root.querySelectorAll("[data-ids]")) {
      const reason = reasons[control.dataset.param ?? control.dataset.display] ?? "";
      if (reason === (control.dataset.reason ?? "")) continue;
      control.dataset.reason = reason;
      JSON.parse(control.dataset.ids).forEach((id) => app.setProps(id, { disabled: Boolean(reason) }));
    }
  }

  /** Ask for the picture at the end of training, or with `stay`, at the moment that is shown. */
  function change(display = {}, stay = false) {
    Object.assign(page.display, display);
    if (!stay || page.frame === -1) {
      page.frame = -1;
      page.player.reset(page.disabled.player);
    } else page.player.forget();
    request();
  }

  function select(selection) {
    page.select = { ...selection, add: adding, picture: page.picture };
    change({}, true);
  }

  app.live = {
    /** Called by Dash with the controls' values. */
    update(controls, display) {
      if (!currentPage()) return;
      page.controls = controls;
      change(display);
    },
    refresh: () => currentPage() && change(),
    /** The main figure with its image, if it has one, sharp enough to print. */
    forFile: () => fetchAside({ for_file: true }).then((reply) => reply.figures.main),
  };

  const on = (name, react) =>
    document.addEventListener(`betascope:${name}`, ({ target, detail }) => {
      if (target.matches("[data-follows]") && currentPage()) react(detail, target.dataset.figure, target);
    });
  on("zoom", (zoom, name) => name === "main" && change({ zoom }, true));
  // With the lasso in hand, plotly's own double click would not zoom out.
  document.addEventListener("mousedown", ({ target, detail }) => {
    if (detail === 2 && target.matches('[data-follows][data-figure="main"] .nsewdrag')) change({ zoom: null }, true);
  }, true);
  document.addEventListener("click", ({ target }) => {
    if (target.matches(".zoomed")) change({ zoom: null }, true);
    if (target.matches(".skip")) page.root.querySelector(".stage .title input").focus();
  });
  on("hide", (hidden, name) => name === "main" && change({ hidden }, true));
  on("resized", (_, name) => name !== "main" && page.settled && page.root.dataset.stale !== "true" && request({ passive: true }));
  on("select", ({ outline, items }, name) => select(name === "main" ? { outline } : { units: items.filter(Number.isInteger) }));
  on("click", (point, name) => {
    if (name !== "units") return;
    select({ units: [point.customdata] });
    app.setProps("show-rows", { value: ["rows"] });
  });
  document.addEventListener("betascope:reconnected", () => currentPage()?.root.dataset.stale === "true" && request());

  // Coming back to a tab shows what other tabs have done since.
  window.addEventListener("focus", async () => {
    if (!app.project()) return;
    const [seen, exchanges] = [currentPage(), page?.exchanges];
    const now = await app.ask(`focus/${app.project()}`, { method: "POST" }).then((response) => response.json(), () => null);
    const idle = seen?.root.isConnected && seen.exchanges === exchanges && seen.root.dataset.busy === "false";
    if (now && idle && seen.settled !== now[seen.root.dataset.live]) app.visit();
  });

  document.addEventListener("pointerdown", (event) => {
    adding = event.shiftKey;
    held = Boolean(event.target.closest?.(".dash-slider-root")) || app.grabsCube(event);
  }, true);
  for (const name of ["pointerup", "pointercancel"]) {
    document.addEventListener(name, () => {
      held = false;
      if (page?.unsettled && page.root.isConnected) request();
    }, true);
  }
})(window.betascope);
