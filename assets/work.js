// Following background jobs, and carrying out what Dash callbacks ask of the page.
((app) => {
  const following = new Map();
  const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

  async function untilEnded(name) {
    const cancel = () => app.ask(`jobs/${name}/cancel`, { method: "POST" }).catch(app.report);
    let bar;
    try {
      for (let round = 0; ; round++) {
        try {
          const status = await (await app.ask(`jobs/${name}`)).json();
          if (status.state !== "running") return status;
          bar ??= app.activity(status.label, cancel);
          bar.update(status.share);
        } catch (error) {
          if (!(error instanceof app.Offline)) return { state: "failed", message: error.message };
          await pause(1000);
        }
        await pause(Math.min(60 + 5 * round, 400));
      }
    } finally {
      bar?.end();
    }
  }

  async function finish(name) {
    const status = await untilEnded(name);
    following.delete(name);
    if (status.state === "failed") app.toast(status.message);
    if (status.then === "visit") app.visit(status.page);
    if (status.then === "show") app.setProps("finished", { data: Date.now() });
    if (status.then === "download") app.make("a", { href: `/api/jobs/${name}/file`, download: "" }).click();
    return status;
  }

  /** Show a job's progress until it ends; resolves to its last status. */
  app.follow = (name) => {
    if (!following.has(name)) following.set(name, finish(name));
    return following.get(name);
  };

  app.carryOut = (effect) => {
    if (effect.visit !== undefined) app.visit(effect.visit || undefined);
    if (effect.alert) app.toast(effect.alert);
    if (effect.notice) app.toast(effect.notice, "notice");
    if (effect.job) app.follow(effect.job);
    if (effect.redraw) app.live.refresh();
  };

  app.onAppear("#app", async () => {
    const running = await app.ask("jobs").then((response) => response.json(), () => []);
    running.forEach(app.follow);
  });
})(window.betascope);
