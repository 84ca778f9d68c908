// Small behaviours that Dash's components lack.
((app) => {
  // Dash's controls take no accessible name, so they borrow their wrapper's.
  app.onAppear('[data-label] :is([role="slider"], [role="listbox"], input:not([type="radio"], [type="checkbox"]), .dash-dropdown)', (control) => {
    const wrapper = /** @type {HTMLElement} */ (control.closest("[data-label]"));
    control.setAttribute("aria-label", wrapper.dataset.label ?? "");
    if (wrapper.dataset.help) control.setAttribute("aria-description", wrapper.dataset.help);
  });

  /** @param {Element | null} except */
  function closeMenus(except) {
    document.querySelectorAll("details.menu[open]").forEach((menu) => menu.contains(except) || menu.removeAttribute("open"));
  }

  document.addEventListener("click", ({ target }) => {
    if (!(target instanceof Element) || !target.isConnected || target.closest(".dash-dropdown-content")) return; // a menu may hold a dropdown
    closeMenus(target.closest("[data-save], .closes-menu") ? null : target);
  });
  document.addEventListener("keydown", ({ key }) => key === "Escape" && closeMenus(null));

  // The first click of a double click may change the page, and the second must not land on what has come there.
  /** @type {string | null | undefined} */
  let firstClicked;
  document.addEventListener("click", (event) => {
    const button = /** @type {Element} */ (event.target).closest("button, a");
    if (event.detail <= 1) firstClicked = button?.textContent;
    else if (button && (button.textContent !== firstClicked || button.matches(".danger, .once"))) {
      event.preventDefault();
      event.stopPropagation();
    }
  }, true);
})(window.betascope);
