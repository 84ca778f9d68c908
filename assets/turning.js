// Dragging a cube moves the sliders that turn it.
((app) => {
  app.grabsCube = ({ target }) =>
    target.closest?.('[data-live] [data-figure="main"] .nsewdrag')?.closest(".js-plotly-plot").layout.dragmode === false;

  document.addEventListener("pointerdown", (start) => {
    if (!app.grabsCube(start)) return;
    const [turn, tilt] = ["turn", "tilt"].map((name) => +document.querySelector(`[data-display="${name}"] input`).value);
    document.onpointermove = ({ clientX, clientY }) => {
      const turned = turn + (clientX - start.clientX) / 2;
      const tilted = tilt + (clientY - start.clientY) / 2;
      app.setProps({ display: "turn" }, { value: Math.round(turned - 360 * Math.round(turned / 360)) });
      app.setProps({ display: "tilt" }, { value: Math.round(Math.max(-90, Math.min(90, tilted))) });
    };
  }, true);
  for (const name of ["pointerup", "pointercancel"]) {
    document.addEventListener(name, () => (document.onpointermove = null), true);
  }
})(window.betascope);
