// The card around a figure: its title, and making it larger.

/** @param {Element} slot */
const cardOf = (slot) => /** @type {HTMLElement} */ (slot.closest(".card"));

/** @param {Element} inCard */
const slotBeside = (inCard) => /** @type {HTMLElement} */ (cardOf(inCard).querySelector("[data-figure]"));

/** @param {Element} slot */
function titleFieldOf(slot) {
  const holder = /** @type {HTMLElement} */ (cardOf(slot).querySelector("[data-title]"));
  const known = holder.querySelector("input");
  if (known) return known;
  const field = betascope.make("input", { maxLength: 200, placeholder: holder.dataset.title, ariaLabel: "Title for the downloaded figure" });
  field.oninput = () => pictureIn(slot).tell("titled", field.value);
  return holder.appendChild(field);
}

/** Say which figure a card now holds. @param {HTMLElement} slot @param {string} title @param {boolean} hasNumbers */
function describeCard(slot, title, hasNumbers) {
  const [field, card] = [titleFieldOf(slot), cardOf(slot)];
  card.classList.toggle("has-numbers", hasNumbers);
  if (field.placeholder === title) return;
  field.placeholder = slot.ariaLabel = title;
  card.querySelector("summary")?.setAttribute("aria-label", `Download “${title}”`);
}

betascope.onAppear(".card > [data-figure]", titleFieldOf);

document.addEventListener("click", ({ target }) => {
  const button = /** @type {Element} */ (target).closest("[data-enlarge]");
  if (button?.closest(".side") && slotBeside(button)?.matches("[data-follows]")) pictureIn(slotBeside(button)).tell("promote");
  else if (button) cardOf(button).classList.toggle("enlarged");
});
document.addEventListener("keydown", ({ key }) => key === "Escape" && document.querySelector(".enlarged")?.classList.remove("enlarged"));
