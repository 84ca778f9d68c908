// What the other scripts share. Dash loads this one first, by its name.
window.betascope = (() => {
  const watchers = [];

  function look() {
    for (const { selector, seen, setUp } of watchers) {
      for (const element of document.querySelectorAll(selector)) {
        if (!seen.has(element)) {
          seen.add(element);
          setUp(element);
        }
      }
    }
  }

  const insideAPlot = (change) => change.target.closest?.(".js-plotly-plot, [data-text], .ag-root");
  new MutationObserver((changes) => changes.every(insideAPlot) || look()).observe(document.documentElement, {
    childList: true,
    subtree: true,
  });
  document.addEventListener("DOMContentLoaded", look);

  return {
    /** Call `setUp` once for each element that matches, now or later. */
    onAppear: (selector, setUp) => watchers.push({ selector, setUp, seen: new WeakSet() }),

    /** A new element. Its children are elements or plain text, never markup. */
    make(tag, properties = {}, ...children) {
      const element = Object.assign(document.createElement(tag), properties);
      element.append(...children);
      return element;
    },

    setProps: (id, props) => window.dash_clientside.set_props(id, props),
    project: () => document.querySelector("[data-project]")?.dataset.project,
  };
})();
