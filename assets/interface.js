// Small behaviours that Dash's components lack.
((app) => {
  // Dash's controls take no accessible name, so they borrow their wrapper's.
  app.onAppear('[data-label] :is([role="slider"], [role="listbox"], input:not([type="radio"], [type="checkbox"]), .dash-dropdown)', (control) => {
    const wrapper = control.closest("[data-label]");
    control.setAttribute("aria-label", wrapper.dataset.label);
    if (wrapper.dataset.help) control.setAttribute("aria-description", wrapper.dataset.help);
  });

  function closeMenus(except) {
    document.querySelectorAll("details.menu[open]").forEach((menu) => menu.contains(except) || (menu.open = false));
  }

  document.addEventListener("click", ({ target }) => {
    if (!target.isConnected || target.closest(".dash-dropdown-content")) return; // a menu may hold a dropdown
    closeMenus(target.closest("[data-save]") ? null : target);
    target.closest("[data-enlarge]")?.closest(".card").classList.toggle("enlarged");
  });
  document.addEventListener("keydown", ({ key }) => {
    if (key !== "Escape") return;
    closeMenus(null);
    document.querySelector(".enlarged")?.classList.remove("enlarged");
  });

  // A figure whose layout names a store in meta.picks reports clicked points there.
  document.addEventListener("betascope:click", ({ target, detail: { x, y, customdata } }) => {
    const store = app.plotIn(target).layout.meta?.picks;
    if (store) app.setProps(store, { data: { x, y, item: customdata, at: Date.now() } });
  });
})(window.betascope);
