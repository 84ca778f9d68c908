"""What only a workbook's own XML tells: how much memory it will take, and which rows are hidden."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

from defusedxml import ElementTree

from core.errors import InputError
from core.tables.limits import MAX_SHEET_CELLS, MAX_UNPACKED_BYTES, check_bytes

FILLED_CELL = re.compile(rb"""\sr=["']([A-Za-z]+)(\d+)["'][^>/]*>""")
SHARED_TEXT = re.compile(rb"""\st=["']s["'][^>]*><(?:\w+:)?v>(\d{1,9})<""")
HIDDEN_ROW = re.compile(rb"""<(?:\w+:)?row\s(?=[^>]*\bhidden=["'](?:1|true))[^>]*?\br=["'](\d{1,9})""")
ODS_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
CONTENTS = {"xl/workbook.xml", "content.xml"}


def is_zip(path: Path) -> bool:
    """By its start, since an .xls file may hold a zip archive somewhere inside."""
    with path.open("rb") as file:
        return file.read(4) in (b"PK\x03\x04", b"PK\x05\x06")


def is_ods(path: Path) -> bool:
    if not is_zip(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return "content.xml" in archive.namelist()


def check_size(path: Path) -> None:
    """A sheet is loaded as a full rectangle with a text in each cell, so a small file could ask for all memory."""
    if not is_zip(path):  # .xls, whose sheets are small by design
        return
    with zipfile.ZipFile(path) as archive:
        check_bytes(sum(part.file_size for part in archive.infolist()), MAX_UNPACKED_BYTES, "Unpacked, the workbook")
        names = archive.namelist()
        if "content.xml" in names:
            for _ in _ods_rows(archive):
                pass
        shared = [name for name in names if name.lower().endswith("sharedstrings.xml")]
        lengths = [len(text) for text in archive.read(shared[0]).split(b"si>")[1::2]] if shared else []
        for name in names:
            if "sheet" in name.lower():
                _check_sheet(archive, name, lengths)


def _check_sheet(archive: zipfile.ZipFile, name: str, lengths: list[int]) -> None:
    height = width = size = 0
    for chunk in _chunks(archive, name):
        if places := FILLED_CELL.findall(chunk):
            letters, digits = (max(set(side), key=lambda s: (len(s), s)) for side in zip(*places, strict=True))
            height = max(height, int(digits[:12]))
            width = max(width, sum((c - 64) * 26**k for k, c in enumerate(letters[:6].upper()[::-1])))
        size += sum(lengths[k] for k in map(int, SHARED_TEXT.findall(chunk)) if k < len(lengths))
        _check_extent(height, width, size)


def _check_extent(height: int, width: int, size: int) -> None:
    check_bytes(size, MAX_UNPACKED_BYTES, "Unpacked, the workbook")
    if height * width > MAX_SHEET_CELLS:
        raise InputError(
            f"A sheet reaches to row {height:,} and column {width:,}, which is more than "
            f"{MAX_SHEET_CELLS:,} cells. Delete any cells far outside the table, or save it as CSV."
        )


def _chunks(archive: zipfile.ZipFile, name: str) -> Iterator[bytes]:
    """They overlap, so that no tag is lost between two."""
    with archive.open(name) as part:
        carried = b""
        while chunk := part.read(4_000_000):
            yield carried + chunk
            carried = chunk[-200:]


def _ods_rows(archive: zipfile.ZipFile) -> Iterator[tuple[str, range]]:
    """The hidden rows of each sheet. Cells and rows may be written once and repeated, so the size is checked too."""
    sheet, line, width, size = "", 0, 0, 0
    with archive.open("content.xml") as part:
        for event, element in ElementTree.iterparse(part, ("start", "end")):
            if event == "start" and element.tag == f"{ODS_TABLE}table":
                sheet, line, width = element.get(f"{ODS_TABLE}name", ""), 0, 0
            elif event == "end" and element.tag == f"{ODS_TABLE}table-row":
                n_rows, column, is_filled = int(element.get(f"{ODS_TABLE}number-rows-repeated", 1)), 0, False
                for cell in element:
                    n_cells = int(cell.get(f"{ODS_TABLE}number-columns-repeated", 1))
                    column += n_cells
                    if len(cell) or any(key.endswith("value-type") for key in cell.attrib):
                        width, is_filled = max(width, column), True
                        size += n_rows * n_cells * sum(map(len, cell.itertext()))
                if is_filled:
                    _check_extent(line + n_rows, width, size)
                    if element.get(f"{ODS_TABLE}visibility", "visible") != "visible":
                        yield sheet, range(line + 1, line + n_rows + 1)
                line += n_rows
                element.clear()


def hidden_rows(path: Path, sheet: str) -> list[int]:
    """Counted from 1. Those of an .xls file are not known."""
    if not is_zip(path):
        return []
    with zipfile.ZipFile(path) as archive:
        if "content.xml" in archive.namelist():
            return [line for name, lines in _ods_rows(archive) if name == sheet for line in lines]
        listed = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        ids = [
            value for each in listed if each.get("name") == sheet for key, value in each.items() if key.endswith("}id")
        ]
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        targets = tuple(link.get("Target", "").lstrip("/") for link in links if link.get("Id") in ids)
        chunks = (chunk for name in archive.namelist() if name.endswith(targets) for chunk in _chunks(archive, name))
        return [int(line) for chunk in chunks if b"hidden=" in chunk for line in HIDDEN_ROW.findall(chunk)]
