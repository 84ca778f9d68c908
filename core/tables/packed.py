"""Taking a table's file out of a .gz, .bz2, .xz or .zip."""

import bz2
import gzip
import lzma
import re
import zipfile
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import IO, Any

from core.errors import InputError
from core.tables.limits import MAX_BYTES, check_bytes
from core.tables.workbook import check_choice
from core.tables.workbook_parts import CONTENTS, is_zip

STREAMS: dict[bytes, Callable[[Path], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}


def is_packed(path: Path) -> bool:
    start = first_bytes(path)
    if is_zip(path) and zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            return CONTENTS.isdisjoint(archive.namelist())
    return any(re.match(signature, start) for signature in STREAMS)


def first_bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(128)


def unpack(path: Path, member: str | None, target: Path) -> tuple[str | None, tuple[str, ...]]:
    """Write the content to `target`. For a zip, give the file taken, by default the largest, and all its files."""
    start = first_bytes(path)
    for signature, opened in STREAMS.items():
        if re.match(signature, start):
            with opened(path) as stream:
                _copy(stream, target)
            return None, ()
    with zipfile.ZipFile(path) as archive:
        sizes = {
            part.filename: part.file_size
            for part in archive.infolist()
            if not part.is_dir() and not PurePosixPath(part.filename).name.startswith(".")
        }
        if not sizes or "[Content_Types].xml" in sizes:
            raise InputError("This is a document or an empty archive, not a table. Save the table as CSV or .xlsx.")
        check_choice(member, tuple(sizes), "file")
        member = member or max(sizes, key=sizes.__getitem__)
        check_bytes(sizes[member], MAX_BYTES, "Unpacked, the file")
        if archive.getinfo(member).flag_bits & 1:
            raise InputError("This archive has a password. Unpack it, and choose the table's own file.")
        with archive.open(member) as stream:
            _copy(stream, target)
    return member, tuple(sizes)[:500]


def _copy(stream: IO[bytes], target: Path) -> None:
    with target.open("wb") as file:
        while chunk := stream.read(2**22):
            file.write(chunk)
            check_bytes(file.tell(), MAX_BYTES, "Unpacked, the file")
