import io
import re

import pytest
from PIL import Image

from core.errors import InputError
from pages.services.conversion import convert


def svg(content):
    namespaces = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
    return (
        f'<svg {namespaces} viewBox="0 0 200 100"><rect width="200" height="100" fill="white"/>{content}</svg>'.encode()
    )


@pytest.mark.parametrize("dpi", [150, 600])
def test_a_png_has_the_pixels_and_resolution_asked_for(dpi):
    image = Image.open(io.BytesIO(convert(svg(""), "png", 101.6, dpi)))
    assert image.size == (4 * dpi, 2 * dpi) and image.info["dpi"] == pytest.approx((dpi, dpi), abs=0.1)


@pytest.mark.parametrize(
    "markup",
    [
        '<image href="{}" width="200" height="100"/>',
        '<image xlink:href="{}" width="200" height="100"/>',
        '<filter id="f"><feImage href="{}"/></filter><rect width="200" height="100" fill="white" filter="url(#f)"/>',
    ],
)
def test_a_path_in_the_drawing_is_not_followed(tmp_path, markup):
    Image.new("RGB", (200, 100), "red").save(tmp_path / "private.png")
    drawing = svg(markup.format(tmp_path / "private.png"))
    assert b"private" not in convert(drawing, "svg", 50, 72)
    assert Image.open(io.BytesIO(convert(drawing, "png", 50, 72))).getpixel((60, 30))[:3] == (255, 255, 255)


@pytest.mark.parametrize("content", [b"", b"<html/>", b'<!DOCTYPE svg [<!ENTITY a "b">]>' + svg("&a;")])
def test_what_is_not_a_plain_drawing_is_refused(content):
    with pytest.raises(InputError):
        convert(content, "pdf", 100, 300)


def test_an_enormous_png_is_refused():
    with pytest.raises(InputError, match="lower dpi"):
        convert(svg(""), "png", 2000, 2400)


@pytest.mark.parametrize("label", ["CO₂", "cm⁻¹ at 20 ℃", "m² ≤ 5 µg…"])
def test_a_label_keeps_its_font_in_a_pdf_and_its_letters_in_an_svg(label):
    drawing = svg(f'<text y="50" font-family="Liberation Sans">{label}</text>')
    assert set(re.findall(rb"/BaseFont\s*/\w+\+(\w+)", convert(drawing, "pdf", 89, 300))) == {b"LiberationSans"}
    assert label in convert(drawing, "svg", 89, 300).decode()
