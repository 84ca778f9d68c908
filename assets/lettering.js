// Measuring, wrapping and shortening text, in the font that figures have on screen and in files.

const TEXT_PIXELS = 12;
const LINE_PIXELS = 14;

/** @typedef {{left: number, right: number, top: number, bottom: number}} Rect In pixels, from the top left. */

/** Users' text as plotly must get it to show it as typed. @param {string} text */
const literal = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;").replaceAll("%", "&#37;").replaceAll("\n", "<br>");

/** What plotly's markup says. @param {unknown} markup */
const spoken = (markup) =>
  String(markup ?? "").replaceAll("<br>", "\n").replace(/<[^>]*>/g, "").replaceAll("&#37;", "%").replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");

const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));

/** @typedef {{size?: number, bold?: boolean}} Type */

/** @param {string} text @param {Type} type */
function textWidth(text, { size = TEXT_PIXELS, bold = false } = {}) {
  ruler.font = `${bold ? "bold " : ""}${size}px ${LABEL_FONT}`;
  return ruler.measureText(text).width;
}

/** The text, without as much of its middle as it must lose to fit. @param {string} text @param {number} width @param {Type} [type] */
function shortened(text, width, type) {
  const letters = [...text];
  let shown = text;
  for (let kept = letters.length - 1; kept > 0 && textWidth(shown, type) > width; kept--) {
    const start = Math.ceil(0.6 * kept);
    shown = `${letters.slice(0, start).join("")}…${letters.slice(letters.length - kept + start).join("")}`;
  }
  return shown;
}

/**
 * The text in lines of this width, broken between words where it can be. The last of `most` lines is shortened.
 * @param {string} text @param {number} width @param {Type & {most?: number}} type
 */
function wrapped(text, width, { most = Infinity, ...type } = {}) {
  const words = text.match(/(?: = |[^\s_/-])+[\s_/-]?|[\s_/-]/g) ?? [];
  const lines = [""];
  for (const piece of words.flatMap((word) => (textWidth(word.trim(), type) > width ? [...word] : word))) {
    const line = lines[lines.length - 1];
    if (line && lines.length < most && (line.endsWith("\n") || textWidth((line + piece).trim(), type) > width)) lines.push(piece);
    else lines[lines.length - 1] += piece;
  }
  return lines.map((line) => shortened(line.trim().replaceAll("\n", " "), width, type)).filter(Boolean);
}

/** @param {Rect} one @param {Rect} other */
const overlap = (one, other, gap = 0) =>
  one.left < other.right + gap && other.left < one.right + gap && one.top < other.bottom && other.top < one.bottom;

/** An annotation whose lines are cut to the `width`. @param {any} annotation @param {number} width */
function withinRoom(annotation, width) {
  const lines = spoken(annotation.text).split("\n");
  const type = { size: annotation.font?.size, bold: annotation.font?.weight > 500 };
  return { ...annotation, text: literal(lines.map((line) => shortened(line, width - 6, type)).join("\n")) };
}

/** On screen, titles and captions lose what has no room. @param {any} layout */
function cutToScreen(layout) {
  const { width, height, xaxis, yaxis, legend, meta } = layout;
  for (const [title, room] of [[xaxis?.title, width - 30], [yaxis?.title, height - 30], [legend?.title, Math.min(240, width / 2)]]) {
    const widest = Math.max(...spoken(title?.text).split("\n").map((line) => textWidth(line)));
    if (title?.text && widest > room) title.text = literal(shortened(spoken(title.text), room));
  }
  if (meta?.captionsAcross) layout.annotations = layout.annotations.map((/** @type {any} */ each) => withinRoom(each, width / meta.captionsAcross));
}
