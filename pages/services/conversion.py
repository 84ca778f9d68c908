"""The SVG that the browser drew, as a file of a stated physical size."""

import re
import unicodedata
from itertools import groupby
from xml.etree import ElementTree

import vl_convert
from defusedxml.ElementTree import fromstring

from core.errors import InputError

SVG = "http://www.w3.org/2000/svg"
MOST_PIXELS = 80_000_000
MM_PER_INCH = 25.4
MIME_TYPES = {"svg": "image/svg+xml", "png": "image/png", "pdf": "application/pdf"}
DRAWING_TAGS = {
    "svg",
    "g",
    "defs",
    "clipPath",
    "path",
    "rect",
    "circle",
    "line",
    "text",
    "tspan",
    "image",
    "linearGradient",
    "stop",
}
_PNG_DATA = re.compile(r"data:image/png;base64,iVBORw0KGgo[A-Za-z0-9+/=]*")
_SHIFTS = {"<sub>": "sub", "<super>": "super"}
_IN_THE_FONT = "ªº™…µ½¼¾″\xa0"

ElementTree.register_namespace("", SVG)
ElementTree.register_namespace("xlink", "http://www.w3.org/1999/xlink")


def convert(svg: bytes, kind: str, width_mm: float, dpi: float) -> bytes:
    if kind not in MIME_TYPES or not 10 <= width_mm <= 2000 or not 36 <= dpi <= 2400:
        raise InputError("A figure is a PNG, SVG or PDF, 10 to 2,000 mm wide, at 36 to 2,400 dpi.")
    root, aspect = _drawing(svg)

    def sized(width: float, unit: str = "") -> str:
        root.set("width", f"{width:.6g}{unit}")
        root.set("height", f"{width * aspect:.6g}{unit}")
        return ElementTree.tostring(root, encoding="unicode")

    if kind == "svg":
        return sized(width_mm, "mm").encode()
    _spell_out(root)
    if kind == "pdf":
        return vl_convert.svg_to_pdf(sized(width_mm / MM_PER_INCH * 72))
    pixels = round(width_mm / MM_PER_INCH * dpi)
    if pixels * pixels * aspect > MOST_PIXELS:
        raise InputError(f"That PNG would have over {MOST_PIXELS // 10**6} million pixels. Choose a lower dpi.")
    return vl_convert.svg_to_png(sized(pixels * 72 / dpi), ppi=dpi)


def _spell_out(root: ElementTree.Element) -> None:
    """Build "₂" from a small lowered "2", and "℃" from "°C". One missing glyph changes a whole label's font."""
    for element in [each for each in root.iter() if each.text and not each.text.isascii()]:
        spans = []
        for shift, letters in groupby(element.text or "", _shift_of):
            small = {"baseline-shift": shift, "font-size": "70%"} if shift else {}
            spans.append(ElementTree.Element(f"{{{SVG}}}tspan", small))
            spans[-1].text = "".join(c if c in _IN_THE_FONT else unicodedata.normalize("NFKC", c) for c in letters)
        if len(spans) == 1 and not spans[0].attrib:
            element.text = spans[0].text
        else:
            element.text, element[:] = None, [*spans, *element]


def _shift_of(letter: str) -> str:
    return "" if letter in _IN_THE_FONT else _SHIFTS.get(unicodedata.decomposition(letter).partition(" ")[0], "")


def _drawing(svg: bytes) -> tuple[ElementTree.Element, float]:
    """The SVG with nothing left that could run, or refer to a file or address; and its height over its width."""
    try:
        root = fromstring(svg, forbid_dtd=True)
        _, _, width, height = map(float, root.attrib["viewBox"].split())
        if root.tag != f"{{{SVG}}}svg" or not 0.02 < height / width < 50:
            raise ValueError(root.tag)
    except (ElementTree.ParseError, ValueError, KeyError, ZeroDivisionError) as error:
        raise InputError("That is not a figure that Betascope drew.") from error
    for element in root.iter():
        element[:] = [child for child in element if child.tag.removeprefix(f"{{{SVG}}}") in DRAWING_TAGS]
        for name, value in list(element.attrib.items()):
            linked = name.endswith("href") and not _PNG_DATA.fullmatch(value)
            if linked or name.startswith(("on", "data-")) or re.search(r"url\((?!['\"]?#)", value):
                del element.attrib[name]
    return root, height / width
