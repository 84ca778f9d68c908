// The controls that the menu of a figure's labels needs, besides those of controls.js.

const TYPING_MS = 250;

/** Its one option is what it shows while empty. @param {Control} control @param {Setter} change @returns {Widget} */
function textField({ label, options }, change) {
  const field = betascope.make("input", { type: "text", ariaLabel: label, placeholder: options[0][1], maxLength: 500 });
  let pause = 0;
  field.oninput = () => {
    clearTimeout(pause);
    pause = setTimeout(() => change(field.value), TYPING_MS);
  };
  field.onchange = () => {
    clearTimeout(pause);
    change(field.value);
  };
  return { element: field, show: (value) => field === document.activeElement || (field.value = value) };
}

/** @param {Control} control @param {Setter} change @returns {Widget} */
function colourWell({ label }, change) {
  const well = betascope.make("input", { type: "color", ariaLabel: label, title: `Colour of ${label}` });
  well.onchange = () => change(well.value);
  return { element: well, show: (value) => (well.value = value) };
}

/** @param {Control} control @param {Setter} change @returns {Widget} */
const plainButton = ({ label }, change) => ({ element: betascope.make("button", { className: "link", onclick: () => change(true) }, label), show() {} });

Object.assign(WIDGETS, { text: textField, colour: colourWell, button: plainButton });
