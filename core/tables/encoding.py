"""Which encoding a text file has."""

from pathlib import Path

from core.tables.table import ENCODINGS

EVIDENCE_BYTES = 100_000
EXPECTED_WEIGHT = 2
LANGUAGES = {
    "cp1250": "bs cs hr hu pl ro sk sl sq",
    "cp1251": "be bg mk ru sr uk",
    "cp1253": "el",
    "cp1254": "az tr",
    "cp932": "ja",
    "gb18030": "zh",
    "cp949": "ko",
}
"""The languages in which Windows saves text in another code page than the Western one."""


def encoding_of(path: Path, language: str | None) -> str | None:
    """None for a binary file. A few letters can fit several code pages, so that of `language` counts double."""
    import chardet

    spoken = (language or "").lower().split("-")[0]
    expected = next((page for page, languages in LANGUAGES.items() if spoken in languages.split()), "cp1252")
    found = chardet.detect_all(
        _evidence(path), ignore_threshold=True, include_encodings=["ascii", *ENCODINGS], compat_names=False
    )
    # A sure finding, as of Unicode, stands.
    best = max(
        found,
        key=lambda f: max(f["confidence"], min(0.5, f["confidence"] * EXPECTED_WEIGHT) * (f["encoding"] == expected)),
    )
    return "utf-8" if best["encoding"] == "ascii" else best["encoding"]


def _evidence(path: Path) -> bytes:
    """The lines with letters beyond ASCII, which a table's digits would otherwise drown."""
    with path.open("rb") as file:
        start, lines = file.read(4096), b""
        file.seek(0)
        while b"\0" not in start and len(lines) < EVIDENCE_BYTES and (chunk := file.read(2**20) + file.readline()):
            if not chunk.isascii():
                lines += b"".join(line for line in chunk.splitlines(keepends=True) if not line.isascii())
    return lines or start
