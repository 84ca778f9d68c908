// Draws the controls that the server describes. They hold no state: each shows a value, and reports a wish for another.

/**
 * @typedef {object} Control See pages/scenes/controls.py.
 * @property {"slider" | "choice" | "switch" | "ticks" | "pad" | "text" | "colour" | "button"} kind
 * @property {string} name
 * @property {string} place
 * @property {string} label
 * @property {string} help
 * @property {string} reason
 * @property {[unknown, string][]} options
 * @property {{low: number, high: number, step: number, origin: number | null, digits: number}} scale
 * @property {string[]} follows
 *
 * @typedef {(value: any) => void} Setter
 * @typedef {{element: HTMLElement, show: Setter}} Widget
 */

/** @type {Record<string, number>} */
const KEY_STEPS = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1, PageDown: -10, PageUp: 10, Home: -Infinity, End: Infinity };

/**
 * Between a slider's values and shares of its length. With an `origin`, equal lengths are equal ratios of the
 * distance from it, and values have that many significant `digits`.
 * @param {Control["scale"]} scale
 */
function scaleOf({ low, high, step, origin, digits }) {
  /** @param {number} value */
  const stretched = (value) => (origin === null ? value : Math.log(value - origin));
  /** @param {number} value */
  const snapped = (value) => +(low + Math.round((Math.min(high, Math.max(low, value)) - low) / step) * step).toFixed(6);
  /** @param {number} value */
  const shareOf = (value) => (high > low ? (stretched(value) - stretched(low)) / (stretched(high) - stretched(low)) : 0);
  /** @param {number} share */
  const valueAt = (share) => {
    const place = along([stretched(low), stretched(high)], Math.min(1, Math.max(0, share)));
    return snapped(origin === null ? place : +(origin + Math.exp(place)).toPrecision(digits));
  };
  /** @param {number} value @param {number} steps */
  const stepped = (value, steps) => {
    const [even, proportional] = [snapped(value + steps * step), valueAt(shareOf(value) + steps / 100)];
    return origin === 0 && Math.abs(proportional - value) > Math.abs(even - value) ? proportional : even;
  };
  return { snapped, shareOf, valueAt, stepped };
}

/** @param {Control} control @param {Setter} change @returns {Widget} */
function slider({ label, help, reason, scale }, change) {
  const { make } = betascope;
  const { snapped, shareOf, valueAt, stepped } = scaleOf(scale);
  const [min, max, disabled] = [String(scale.low), String(scale.high), Boolean(reason)];
  const named = { ariaLabel: label, ariaDescription: help };
  const thumb = make("span", { ...named, role: "slider", tabIndex: disabled ? -1 : 0, ariaValueMin: min, ariaValueMax: max, ariaDisabled: String(disabled) });
  const track = make("div", { className: "track" }, thumb);
  const box = make("input", { ...named, type: "number", min, max, step: String(scale.step), disabled });
  let current = scale.low;
  let typing = false;

  /** @param {number} value */
  const wish = (value) => value !== current && change(value);
  track.onpointerdown = (start) => {
    if (disabled || start.button) return;
    start.preventDefault();
    thumb.focus();
    const { left, width } = track.getBoundingClientRect();
    const grip = start.target === thumb ? start.clientX - left - shareOf(current) * width : 0;
    /** @param {PointerEvent} event */
    const move = ({ clientX }) => wish(valueAt((clientX - grip - left) / width));
    followPointer(move);
    if (start.target !== thumb) move(start);
  };
  thumb.onkeydown = (event) => {
    if (disabled || !(event.key in KEY_STEPS)) return;
    event.preventDefault();
    wish(stepped(current, KEY_STEPS[event.key]));
  };
  box.oninput = () => {
    typing = true;
    if (box.value && box.validity.valid) wish(box.valueAsNumber);
  };
  box.onchange = box.onblur = () => {
    if (typing && box.value) wish(snapped(box.valueAsNumber));
    typing = false;
    box.value = String(current);
  };
  box.onkeydown = (event) => {
    if (event.key !== "," || Number.isInteger(scale.step)) return;
    event.preventDefault(); // a browser set to English would drop a decimal comma, and read 2,5 as 25
    document.execCommand("insertText", false, ".");
  };
  /** @param {number} value */
  const show = (value) => {
    typing &&= value === current || value === box.valueAsNumber;
    current = value;
    thumb.ariaValueNow = String(value);
    track.style.setProperty("--share", String(Math.min(1, Math.max(0, shareOf(value)))));
    if (!typing && box.valueAsNumber !== value) box.value = String(value);
  };
  return { element: make("div", { className: "slider" }, track, box), show };
}

/** @param {Control} control @param {Setter} change @returns {Widget} */
function choice({ label, help, reason, options }, change) {
  const list = betascope.make("select", { ariaLabel: label, ariaDescription: help, disabled: Boolean(reason) });
  for (const [, text] of options) list.add(new Option(text));
  list.onchange = () => change(options[list.selectedIndex][0]);
  return { element: list, show: (value) => (list.selectedIndex = options.findIndex(([each]) => each === value)) };
}

/** One of a few options, or with `ticks` any of them. @param {Control} control @param {Setter} change @returns {Widget} */
function buttons({ kind, name, label, reason, options }, change) {
  const { make } = betascope;
  const many = kind === "ticks";
  const inputs = options.map(() => make("input", { type: many ? "checkbox" : "radio", name, disabled: Boolean(reason) }));
  const labels = options.map(([, text], index) => make("label", {}, inputs[index], text));
  const element = make("div", { className: kind, role: many ? "group" : "radiogroup", ariaLabel: label }, ...labels);
  element.onchange = () => {
    const chosen = options.filter((_, index) => inputs[index].checked).map(([value]) => value);
    change(many ? chosen : chosen[0]);
  };
  return { element, show: (value) => options.forEach(([each], index) => (inputs[index].checked = [value].flat().includes(each))) };
}

/** pad.js and labelling.js add their own. @type {Record<string, (control: Control, change: Setter) => Widget>} */
const WIDGETS = { slider, choice, switch: buttons, ticks: buttons };

/** The controls of a page, each in the [data-controls] element that its `place` names. */
class Controls {
  /** @type {Map<string, Widget & {described: string, follows: string[], shown?: unknown}>} */
  drawn = new Map();

  /** @param {Element} root @param {(name: string, value: unknown) => void} change */
  constructor(root, change) {
    this.root = root;
    this.change = change;
  }

  /** Keep each control that is described as before, so that it keeps the focus and the hand. @param {Control[]} controls */
  describe(controls) {
    const [before, focused] = [this.drawn, document.activeElement];
    const refocused = [...before].find(([, { element }]) => element.contains(focused))?.[0];
    this.drawn = new Map();
    for (const control of controls) {
      const [known, described] = [before.get(control.name), JSON.stringify(control)];
      this.drawn.set(control.name, known?.described === described ? known : { ...this.field(control), described, follows: control.follows });
    }
    for (const [name, { element }] of before) if (this.drawn.get(name)?.element !== element) element.remove();
    for (const place of this.root.querySelectorAll("[data-controls]")) {
      const own = controls.filter((control) => control.place === place.getAttribute("data-controls"));
      own.forEach(({ name }, index) => {
        const { element } = /** @type {Widget} */ (this.drawn.get(name));
        if (place.children[index] !== element) place.insertBefore(element, place.children[index] ?? null);
      });
    }
    const heir = refocused && !focused?.isConnected && this.drawn.get(refocused)?.element.querySelector("select, [role=slider], .puck, input:checked");
    if (heir instanceof HTMLElement) heir.focus();
  }

  /** @param {Control} control @returns {Widget} */
  field(control) {
    const { make } = betascope;
    const { name, label, help, reason } = control;
    const widget = WIDGETS[control.kind](control, (value) => this.change(name, value));
    const aside = make("span", { className: "aside" });
    const element = make("div", { className: "field" }, make("div", { className: "label" }, label, aside), widget.element);
    if (reason || help) element.append(make("div", { className: reason ? "help reason" : "help" }, reason || help));
    aside.dataset.text = name;
    Object.assign(element.dataset, { control: name, label }, name.startsWith("param.") && { param: name.slice("param.".length) });
    return { element, show: widget.show };
  }

  /** @param {(name: string) => unknown} valueOf */
  show(valueOf) {
    for (const [name, widget] of this.drawn) {
      const value = widget.follows.length ? widget.follows.map(valueOf) : valueOf(name);
      const shown = widget.follows.length ? String(value) : value;
      if (widget.shown !== shown) widget.show(value);
      widget.shown = shown;
    }
  }
}
