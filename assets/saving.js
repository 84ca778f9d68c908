// Downloading a figure. Plotly draws the very definition that is on screen as SVG, and the server sizes or converts it.
((app) => {
  const MM_PER_PIXEL = 25.4 / 96;
  // Millimetres on paper, and the pixels drawn across them, which set the size of the text.
  const SIZES = {
    column: { mm: 89, pixels: 430 },
    page: { mm: 183, pixels: 830 },
    slide: { mm: 254, pixels: 800, aspect: 9 / 16 },
  };
  const TITLE_PIXELS = 30;
  const SMALLEST_AREA = 90;

  const literal = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;").replaceAll("%", "&#37;");

  async function definition(element) {
    const plot = app.plotIn(element);
    const sharper = plot.layout.images?.length && element.matches("[data-follows]");
    const { data, layout } = sharper ? await app.live.forFile() : plot;
    const legend = { ...layout.legend, maxheight: 1 };
    return {
      data: data.filter((trace) => trace.visible !== "legendonly").map((trace) => (trace.marker ? { ...trace, marker: { ...trace.marker, maxdisplayed: 0 } } : trace)),
      layout: structuredClone({ ...layout, legend, selections: [], ...(layout.meta?.legendFromWidth && { showlegend: true }) }),
    };
  }

  /** The margins that a figure needs at this width, and the least height that shows its whole legend. */
  async function roomFor({ data, layout }, width) {
    const trial = document.body.appendChild(app.make("div", { style: "position:fixed;visibility:hidden" }));
    const unpainted = data.filter((trace) => !app.isPainted(trace));
    await Plotly.newPlot(trial, unpainted, { ...structuredClone(layout), images: [], width, height: 4000 }, { staticPlot: true });
    const { _size: { t, b, w }, legend, showlegend } = trial._fullLayout;
    Plotly.purge(trial);
    trial.remove();
    return { t, b, w, least: showlegend && legend.orientation !== "h" ? 1.1 * legend._height : 0 };
  }

  async function save(card, kind) {
    const element = card.querySelector("[data-figure]");
    const field = card.querySelector(".title input");
    if (!app.plotIn(element) || card.closest('[data-stale="true"]')) throw new Error("Wait for the picture, then download it.");
    const chosen = JSON.parse(document.getElementById("export").dataset.figures);
    const size = SIZES[chosen.size] ?? { mm: element.clientWidth * MM_PER_PIXEL, pixels: element.clientWidth };
    const figure = await definition(element);

    // The plotting area keeps the shape that it has on screen, and the legend and title get room around it.
    const room = await roomFor(figure, size.pixels);
    const { w, h } = app.plotIn(element)._fullLayout._size;
    const title = field.value.trim();
    const top = room.t + (title ? TITLE_PIXELS : 0);
    const area = size.aspect ? size.pixels * size.aspect - top - room.b : (room.w * h) / w;
    const height = Math.round(top + room.b + Math.max(area, room.least, SMALLEST_AREA));
    if (title) {
      figure.layout.title = { text: literal(title), x: 0.01, y: 1, yanchor: "top", pad: { t: 9 }, font: { size: 13 } };
      figure.layout.margin = { ...figure.layout.margin, t: top };
    }
    const svg = await Plotly.toImage(figure, { format: "svg", width: size.pixels, height, imageDataOnly: true });
    const response = await app.ask(`figure/${kind}?width_mm=${size.mm}&dpi=${chosen.dpi}`, { method: "POST", body: svg });
    const href = URL.createObjectURL(await response.blob());
    const name = (title || field.placeholder).replace(/[^\p{L}\p{N}]+/gu, "-").replace(/^-|-$/g, "").slice(0, 80);
    return () => {
      app.make("a", { href, download: `${name || "figure"}.${kind}` }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60000);
    };
  }

  document.addEventListener("click", async ({ target }) => {
    const kind = target.closest("[data-save]")?.dataset.save;
    if (!kind) return;
    let wanted = true;
    const bar = app.activity(`Drawing the ${kind.toUpperCase()}`, () => {
      wanted = false;
      bar.end();
    });
    try {
      await new Promise((resolve) => setTimeout(resolve, 20)); // lets the bar appear
      const download = await save(target.closest(".card"), kind);
      if (wanted) download();
    } catch (error) {
      app.report(error);
    }
    bar.end();
  });
})(window.betascope);
