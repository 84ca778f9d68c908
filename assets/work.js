// Following background jobs, and carrying out what Dash callbacks ask of the page.

/**
 * @typedef {object} JobStatus
 * @property {"running" | "done" | "failed" | "cancelled"} state
 * @property {string} [label]
 * @property {boolean} [waiting] Whether it still waits for its turn.
 * @property {number} [share]
 * @property {number | null} [seconds_left]
 * @property {"show" | "download" | "visit"} [then]
 * @property {string} [page]
 * @property {string} [message]
 */

/** @typedef {{visit?: string, alert?: string, notice?: string, job?: string, redraw?: boolean}} Effect */

((app) => {
  /** @type {Map<string, Promise<JobStatus>>} */
  const following = new Map();

  /** @param {number} milliseconds */
  const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

  /** @param {JobStatus} status */
  function caption({ label, waiting, seconds_left: seconds }) {
    if (waiting) return `${label}: waiting for its turn`;
    if (!seconds || seconds < 3) return `${label}`;
    const left = seconds < 55 ? `${5 * Math.ceil(seconds / 5)} s` : `${Math.round(seconds / 60)} min`;
    return `${label}: about ${left} left`;
  }

  /** @param {string} name */
  function progressBar(name) {
    const cancel = () => app.ask(`jobs/${name}/cancel`, { method: "POST" }).catch(app.report);
    // The text has a place of its own, so that Cancel stays where it is while the text changes.
    const text = app.make("span", { style: "display: block; width: 280px" });
    const bar = app.activity(text, cancel);
    return {
      end: bar.end,
      /** @param {JobStatus} status */
      show(status) {
        if (text.textContent !== caption(status)) text.textContent = caption(status);
        text.closest(".activity")?.querySelector("progress")?.setAttribute("aria-label", `${status.label}`);
        bar.update(status.share ?? 0);
      },
    };
  }

  /**
   * Asking is also what tells the server that the job is still awaited.
   * @param {string} name
   * @returns {Promise<JobStatus>}
   */
  async function untilEnded(name) {
    let bar;
    try {
      for (let round = 0; ; round++) {
        try {
          /** @type {JobStatus} */
          const status = await (await app.ask(`jobs/${name}`)).json();
          if (status.state !== "running") return status;
          bar ??= progressBar(name);
          bar.show(status);
        } catch (error) {
          if (!(error instanceof app.Offline)) return { state: "failed", message: /** @type {Error} */ (error).message };
          await pause(1000);
        }
        await pause(Math.min(60 + 5 * round, 400));
      }
    } finally {
      bar?.end();
    }
  }

  /** @param {string} name */
  async function finish(name) {
    const status = await untilEnded(name);
    following.delete(name);
    sessionStorage.removeItem(`job ${name}`);
    if (status.message) app.toast(status.message);
    if (status.then === "visit") app.visit(status.page);
    if (status.then === "show") app.setProps("finished", { data: Date.now() });
    if (status.then === "download") app.make("a", { href: `/api/jobs/${name}/file`, download: "" }).click();
    return status;
  }

  /**
   * Show a job's progress until it ends; resolves to its last status.
   * @param {string} name
   */
  app.follow = (name) => {
    const ending = following.get(name) ?? finish(name);
    following.set(name, ending);
    sessionStorage.setItem(`job ${name}`, "followed");
    return ending;
  };

  /** @param {Effect} effect */
  app.carryOut = (effect) => {
    if (effect.visit !== undefined) app.visit(effect.visit || undefined);
    if (effect.alert) app.toast(effect.alert);
    if (effect.notice) app.toast(effect.notice, "notice");
    if (effect.job) app.follow(effect.job);
    if (effect.redraw) app.live.refresh();
  };

  /** Take up the jobs that this tab began before it was reloaded. `betascope FILE` names its own in the address. */
  async function resume() {
    const named = new URLSearchParams(location.hash.slice(1)).get("job");
    if (named) history.replaceState({}, "", location.pathname + location.search);
    if (named && /^[\w-]+$/.test(named)) app.follow(named);
    try {
      /** @type {string[]} */
      const running = await (await app.ask("jobs")).json();
      running.filter((name) => sessionStorage.getItem(`job ${name}`)).forEach(app.follow); // another tab's would take this one away
    } catch (error) {
      app.report(error);
    }
  }

  /** @type {Promise<void> | undefined} */
  let resumed;
  app.onAppear(".page", () => (resumed ??= resume()));
})(window.betascope);
