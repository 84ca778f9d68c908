// Putting a figure into a [data-figure] element. What the user does with it leaves as DOM events.
((app) => {
  const ARRAYS = { f4: Float32Array, i4: Int32Array };
  const STILL = { displayModeBar: false, showSendToCloud: false, showTips: false, doubleClick: "autosize" };
  const TOOLS = [["lasso2d", "select2d"], ["zoom2d", "pan2d", "zoomIn2d", "zoomOut2d", "autoScale2d"]];
  const EXPLORABLE = { ...STILL, displayModeBar: true, displaylogo: false, scrollZoom: true, modeBarButtons: TOOLS };

  /** Parse JSON in which arrays are packed as plotly's {dtype, bdata}. */
  app.unpack = (text) =>
    JSON.parse(text, (_, value) => {
      if (typeof value?.bdata !== "string") return value;
      const characters = atob(value.bdata);
      const bytes = new Uint8Array(characters.length);
      for (let i = 0; i < bytes.length; i++) bytes[i] = characters.charCodeAt(i);
      return new ARRAYS[value.dtype](bytes.buffer);
    });

  app.plotIn = (element) => element?.querySelector(".js-plotly-plot");

  function fitting({ clientWidth: width, clientHeight: height }, { meta }) {
    return { width, height, ...(meta?.legendFromWidth && { showlegend: width >= meta.legendFromWidth }) };
  }

  app.draw = async (element, figure) => {
    // Plotly keeps the room of a legend that has left its place underneath, so such a plot starts afresh.
    const legendBelow = figure.layout.legend?.yref === "container" && figure.data.some((trace) => trace.showlegend);
    if (app.plotIn(element)?.legendBelow && !legendBelow) {
      const old = app.plotIn(element);
      Plotly.purge(old);
      old.remove();
    }
    const known = app.plotIn(element);
    const plot = Object.assign(known ?? element.appendChild(app.make("div")), { legendBelow });
    // Plotly draws one point of a painted trace, which the stylesheet hides; it still hovers over them all.
    // A trace without a uid would inherit that of the one drawn in its place before.
    const data = figure.data.map((trace, index) => ({
      uid: `plain${index}`,
      ...trace,
      ...(app.isPainted(trace) && trace.marker && { marker: { ...trace.marker, maxdisplayed: 1 } }),
    }));
    const layout = { ...structuredClone(figure.layout), ...fitting(element, figure.layout) };
    if (plot.tool && plot.layout.meta?.axes === layout.meta?.axes) layout.dragmode = plot.tool;
    else plot.tool = undefined;
    const selects = element.dataset.figure === "main" && element.closest("[data-live]");
    const config = selects ? EXPLORABLE : STILL;
    await Plotly.react(plot, data, layout, config);
    app.paint(plot);
    if (!known) listen(element, plot);
    element.dispatchEvent(new CustomEvent("betascope:drawn", { bubbles: true }));
  };

  function listen(element, plot) {
    const tell = (name, detail) => element.dispatchEvent(new CustomEvent(`betascope:${name}`, { detail, bubbles: true }));
    const repaint = () => app.paint(plot);
    plot.on("plotly_relayouting", repaint);
    plot.on("plotly_relayout", (change) => {
      repaint();
      const changed = Object.keys(change).join();
      const { xaxis, yaxis } = plot._fullLayout;
      if (change.dragmode) plot.tool = change.dragmode;
      if (/autorange/.test(changed)) tell("zoom", null);
      else if (/axis\.range/.test(changed)) tell("zoom", { axes: plot.layout.meta?.axes, x: xaxis.range, y: yaxis.range });
    });
    plot.on("plotly_restyle", () => {
      repaint();
      tell("hide", plot.data.filter((trace) => trace.meta && trace.visible === "legendonly").map((trace) => trace.meta.class));
    });
    plot.on("plotly_selected", (selection) => {
      const { lassoPoints, range, points } = selection ?? {};
      const corners = range && [[0, 0], [1, 0], [1, 1], [0, 1]].map(([i, j]) => [range.x[i], range.y[j]]);
      const outline = lassoPoints?.x.map((x, i) => [x, lassoPoints.y[i]]) ?? corners;
      if (outline?.length > 2) tell("select", { outline, items: points.map((point) => point.customdata) });
    });
    plot.on("plotly_click", ({ points }) => tell("click", points[0]));
    plot.on("plotly_hover", ({ points, event }) => tell("hover", { point: points[0], event }));
    plot.on("plotly_unhover", () => tell("unhover"));
  }

  app.onAppear("[data-figure]", (element) => {
    const sizes = new ResizeObserver(() => {
      const plot = app.plotIn(element);
      if (!element.isConnected) {
        sizes.disconnect();
        if (plot) Plotly.purge(plot);
      } else if (element.clientWidth && element.clientHeight) {
        if (plot) Plotly.relayout(plot, fitting(element, plot.layout));
        else if (element.dataset.spec) app.draw(element, app.unpack(element.dataset.spec));
        element.dispatchEvent(new CustomEvent("betascope:resized", { bubbles: true }));
      }
    });
    sizes.observe(element);
  });
})(window.betascope);
