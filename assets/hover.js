// The card that shows a point's row as it stands in the user's table.
((app) => {
  const card = app.make("div", { className: "hover-card" });
  let timer;

  function hide() {
    clearTimeout(timer);
    timer = undefined;
    card.remove();
  }

  async function show(number, { clientX, clientY }) {
    const mine = timer;
    const row = await app.ask(`row/${app.project()}/${number}`).then((response) => response.json(), () => null);
    if (!row || mine !== timer) return;
    const cells = row.cells.flatMap(([name, value]) => [app.make("dt", {}, name), app.make("dd", {}, value || "–")]);
    card.replaceChildren(app.make("strong", {}, row.title), app.make("dl", {}, ...cells), app.make("small", {}, row.more));
    document.body.append(card);
    const fitsRight = clientX + 16 + card.offsetWidth < innerWidth;
    card.style.left = `${fitsRight ? clientX + 16 : clientX - 16 - card.offsetWidth}px`;
    card.style.top = `${Math.max(4, Math.min(clientY - 20, innerHeight - card.offsetHeight - 4))}px`;
  }

  document.addEventListener("betascope:hover", ({ detail: { point, event } }) => {
    hide();
    if (app.isPainted(point.data) && event) timer = setTimeout(show, 40, point.customdata, event);
  });
  for (const name of ["betascope:unhover", "pointerdown", "wheel"]) document.addEventListener(name, hide, true);
})(window.betascope);
