// A file's own lines, each of which can be clicked to say what it is.
((app) => {
  /** @typedef {{number: number, cells: string[], use: string}} FileLine */
  /** @typedef {{target: string, page: string, lines: FileLine[]}} Excerpt */

  const ANSWERS = {
    header_row: "These are the names",
    units_row: "These are the units",
    first_row: "The data starts here",
    last_row: "The data ends here",
  };

  /**
   * @param {Excerpt} excerpt
   * @param {string} option
   * @param {number} line
   */
  async function point({ target, page }, option, line) {
    const body = JSON.stringify({ project: app.project() ?? "", target, page, option, line });
    try {
      const reply = await app.ask("upload/point", { method: "POST", body, headers: { "Content-Type": "application/json" } });
      app.follow((await reply.json()).job);
    } catch (error) {
      app.report(/** @type {Error} */ (error));
    }
  }

  /**
   * @param {Excerpt} excerpt
   * @param {FileLine} line
   * @param {number} width
   */
  function answersFor(excerpt, line, width) {
    const buttons = Object.entries(ANSWERS).map(([option, label]) => {
      const denies = line.use === { header_row: "names", units_row: "units" }[option];
      const onclick = () => point(excerpt, option, denies ? 0 : line.number);
      return app.make("button", { onclick }, denies ? label.replace("are", "are not") : label);
    });
    return app.make("tr", { className: "answers" }, app.make("td", { colSpan: width + 2 }, app.make("div", { className: "row" }, ...buttons)));
  }

  /**
   * @param {FileLine} line
   * @param {number} width
   */
  function rowFor({ number, cells, use }, width) {
    const isText = cells.length === 1 && use !== "data";
    const shown = isText ? cells : Array.from({ length: width }, (_, j) => cells[j] ?? "");
    return app.make(
      "tr",
      { className: `line ${use}` },
      app.make("th", {}, app.make("button", { className: "quiet", ariaLabel: `Line ${number}` }, String(number))),
      app.make("th", { className: "use" }, use),
      ...shown.map((cell) => app.make("td", { title: cell, colSpan: isText ? width : 1 }, cell)),
    );
  }

  app.onAppear("[data-excerpt]", (box) => {
    /** @type {Excerpt} */
    const excerpt = JSON.parse(box.dataset.excerpt ?? "");
    const width = Math.max(1, ...excerpt.lines.map((line) => line.cells.length));
    const body = app.make("tbody");
    for (const [i, line] of excerpt.lines.entries()) {
      if (line.number - (excerpt.lines[i - 1]?.number ?? 0) > 3) {
        body.append(app.make("tr", { className: "elided" }, app.make("td", { colSpan: width + 2 }, "⋮")));
      }
      const row = body.appendChild(rowFor(line, width));
      row.onclick = () => {
        const wasOpen = row.nextElementSibling?.matches(".answers");
        body.querySelector(".answers")?.remove();
        if (wasOpen) return;
        row.after(answersFor(excerpt, line, width));
        row.nextElementSibling?.scrollIntoView({ block: "nearest" });
      };
    }
    box.replaceChildren(app.make("table", {}, body));
    const start = body.querySelector(".names, .data");
    if (start instanceof HTMLElement) box.scrollTop = start.offsetTop - box.clientHeight / 3;
  });

  app.onAppear("[data-submits]", (form) => {
    form.addEventListener("keydown", (event) => {
      const button = form.querySelector("button.primary");
      if (event.key === "Enter" && event.target !== button && button instanceof HTMLElement) button.click();
    });
  });
})(window.betascope);
