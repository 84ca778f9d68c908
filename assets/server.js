// Talking to the server, and telling the user when that fails.
(({ make, setProps, project }) => {
  const tray = make("div", { className: "tray" });
  tray.setAttribute("aria-live", "polite");
  const lost = make("div", { className: "toast alert" }, "The connection to Betascope is lost. Trying again…");
  /** @type {HTMLElement | undefined} */
  let lastToast;
  let heartbeat = 0;
  let missedByDash = false;
  // The address as Dash last heard of it, and as it was completed since. Dash builds no page for one that it knows.
  let [seenByDash, completed] = ["", ""];

  /** @param {HTMLElement} element */
  function show(element) {
    if (!tray.isConnected) document.body.append(tray);
    tray.append(element);
    return element;
  }

  /** @type {Services["toast"]} */
  function toast(message, kind = "alert") {
    lastToast?.remove();
    const close = make("button", { className: "quiet", ariaLabel: "Dismiss" }, "✕");
    const element = show(make("div", { className: `toast ${kind}`, role: "alert" }, make("span", {}, message), close));
    close.onclick = () => element.remove();
    setTimeout(() => element.remove(), kind === "alert" ? 20000 : 5000);
    lastToast = element;
  }

  // A complaint is about what was entered before.
  document.addEventListener("input", () => lastToast?.matches(".alert") && lastToast.remove(), true);

  /** A progress bar with a Cancel button. A share of 0 means that how much is done is not known. @type {Services["activity"]} */
  function activity(label, cancel) {
    const bar = make("progress", { ariaLabel: label });
    const button = make("button", { onclick: cancel }, "Cancel");
    const element = show(make("div", { className: "toast activity" }, make("span", {}, label), bar, button));
    return { update: (share) => share && (bar.value = share), end: () => element.remove() };
  }

  class Offline extends Error {}

  function noteLoss() {
    if (lost.isConnected) return;
    show(lost);
    beatIn(1000);
  }

  // Dash has no hook for a callback that fails to reach the server.
  const plainFetch = window.fetch;
  window.fetch = (address, options) =>
    plainFetch(address, options).catch((error) => {
      if (String(address).includes("_dash-update-component")) {
        missedByDash = true;
        noteLoss();
      }
      throw error;
    });

  /** @type {Services["ask"]} */
  async function ask(path, options) {
    let response;
    try {
      response = await fetch(`/api/${path}`, options);
    } catch {
      noteLoss();
      throw new Offline(lost.textContent);
    }
    if (lost.isConnected) {
      lost.remove();
      // What was chosen in Dash's own controls meanwhile never arrived, so they go back to what is stored.
      if (missedByDash) visit();
      missedByDash = false;
      document.dispatchEvent(new Event("betascope:reconnected"));
    }
    if (response.ok) return response;
    const refusal = await response.json().catch(() => ({}));
    throw new Error(refusal.error ?? `The server refused this (${response.status}). Reload the page.`);
  }

  /** @param {number} milliseconds */
  function beatIn(milliseconds) {
    clearTimeout(heartbeat);
    heartbeat = setTimeout(async () => {
      if (!document.hidden) await ask("jobs").catch(() => {});
      beatIn(lost.isConnected ? 1000 : 4000);
    }, milliseconds);
  }
  beatIn(4000);

  /** Show a page of the app, built anew even if it is the present one. */
  function visit(path = location.pathname + location.search) {
    lastToast?.remove();
    const known = [location.href, seenByDash].includes(new URL(path, location.href).href);
    if (known) return setProps("revision", { data: Date.now() });
    history.pushState({}, "", path);
    window.dispatchEvent(new PopStateEvent("popstate"));
  }

  window.betascope.onAppear(".page", ({ dataset: { project, depth } }) => {
    if (lastToast?.matches(".alert")) lastToast.remove(); // it belongs to the page on which it appeared
    // However the page was reached, its address says what it shows, for reloading and for Back.
    const address = new URL(location.href);
    if (address.href !== completed) seenByDash = address.href;
    address.searchParams.delete("tab");
    if (project && depth) for (const [name, value] of Object.entries({ project, depth })) address.searchParams.set(name, value);
    history.replaceState(history.state, "", (completed = address.href));
  });

  // Coming back to a tab makes its project the one that a new tab starts on.
  window.addEventListener("focus", () => project() && ask(`focus/${project()}`, { method: "POST" }).catch(() => {}));

  /** @type {Services["report"]} */
  const report = (error) => error instanceof Offline || toast(error.message);
  Object.assign(window.betascope, { toast, activity, ask, report, visit, Offline });
})(window.betascope);
