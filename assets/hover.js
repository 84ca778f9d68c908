// The card that says which row, or how many, lie under the pointer, with the row as it stands in the user's table.
{
  const card = betascope.make("div", { className: "hover-card" });
  const MOST_CLASSES = 4;
  let timer = 0;

  const hide = () => {
    clearTimeout(timer);
    timer = 0;
    card.remove();
  };

  /** @param {Map<string, number>} classes */
  const heapText = (classes) => {
    const total = [...classes.values()].reduce((sum, count) => sum + count, 0);
    const named = [...classes].filter(([name]) => name).sort((one, other) => other[1] - one[1]);
    const parts = named.map(([name, count]) => `${withCommas(count)} ${name}`);
    const makeUp = parts.slice(0, MOST_CLASSES).join(", ") + (parts.length > MOST_CLASSES ? ", …" : "");
    return total > 1 ? `${withCommas(total)} rows lie here${makeUp && ` (${makeUp})`}. One of them:` : "";
  };

  /** A report has no server to ask. @param {number} id @param {Map<string, number>} classes */
  const rowOf = async (id, classes) => {
    if (!betascope.project()) return { title: `Row ${id + 1}`, cells: [], more: [...classes.keys()][0] };
    return betascope.ask(`row/${betascope.project()}/${id}`).then((response) => response.json(), () => null);
  };

  /** @param {Picture} picture @param {PointerEvent} event */
  const show = async (picture, event) => {
    const [mine, { clientX, clientY }, found] = [timer, event, rowsUnder(picture, event)];
    const row = found && (await rowOf(found.id, found.classes));
    if (!found || !row || mine !== timer) return;
    const { make } = betascope;
    const cells = row.cells.flatMap((/** @type {string[]} */ [name, value]) => [make("dt", {}, name), make("dd", {}, value || "–")]);
    card.replaceChildren(make("p", {}, heapText(found.classes)), make("strong", {}, row.title), make("dl", {}, ...cells), make("small", {}, row.more));
    document.body.append(card);
    const fitsRight = clientX + 16 + card.offsetWidth < innerWidth;
    card.style.left = `${fitsRight ? clientX + 16 : clientX - 16 - card.offsetWidth}px`;
    card.style.top = `${Math.max(4, Math.min(clientY - 20, innerHeight - card.offsetHeight - 4))}px`;
  };

  document.addEventListener("pointermove", (event) => {
    hide();
    const picture = !event.buttons && pictureUnder(event);
    if (picture) timer = setTimeout(show, 40, picture, event);
  });
  for (const name of ["pointerdown", "wheel"]) document.addEventListener(name, hide, true);
}
