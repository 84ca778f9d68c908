"""Formats that state their columns' types: Parquet, ARFF, JSON, SPSS, Stata and MATLAB."""

import json
import re
import struct
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, Literal, TextIO

import numpy as np
import pandas as pd

from core.errors import InputError
from core.tables.limits import MAX_BYTES, check_bytes, check_shape
from core.tables.workbook import check_choice
from core.text import listed, quoted

_QUOTED = r"""'(?:\\.|[^'\\\n])*+'|"(?:\\.|[^"\\\n])*+\""""
ATTRIBUTE = re.compile(rf"(?im)^[ \t]*+@attribute[ \t]++({_QUOTED}|[^\s{{]++)[ \t]*+(.*)")
ARFF_TOKEN = re.compile(rf"{_QUOTED}|%.*|[{{}},]|[^\s,{{}}%]+")
JSON_BATCH = 20_000


@dataclass(eq=False)
class Typed:
    frame: pd.DataFrame
    notes: list[str] = field(default_factory=list)
    variables: tuple[str, ...] = ()
    variable: str | None = None


def read_arff(text: str) -> Typed:
    """The library is handed a plain form: it knows no dates, tabs, weights or comments after a row, truncates the
    values of "integer" columns, and takes exponential time over a malformed list of levels."""
    import arff

    head, *rest = re.split(r"(?im)^[ \t]*+@data\b.*", text, maxsplit=1)
    attributes = ATTRIBUTE.findall(head)
    check_shape(text.count("\n"), len(attributes))
    kinds = ["numeric" if re.match("(?i)integer|real|numeric", kind) else "string" for _, kind in attributes]
    declarations = "".join(f"@attribute a{j} {kind}\n" for j, kind in enumerate(kinds))
    rows = [_plain_row(line) if re.search(r"[\s%{]", line) else line for line in "".join(rest).split("\n")]
    padding = "\n" * (head.count("\n") - len(attributes) - 1)  # so that an error names the file's own line
    content = arff.loads(f"@relation r\n{declarations}{padding}@data" + "\n".join(rows))
    frame = pd.DataFrame(content["data"], columns=[_unquoted(name) for name, _ in attributes], dtype=object)
    for j, (_, kind) in enumerate(attributes):
        # A sparse row leaves out a nominal attribute's first level, which the library then gives as 0.
        if kind.startswith("{") and (levels := ARFF_TOKEN.findall(kind)[1:2]) and any(row[:1] == "{" for row in rows):
            said = np.array([not row.startswith("{") or bool(re.search(rf"[{{,]{j} ", row)) for row in rows if row])
            frame.iloc[~said, j] = _unquoted(levels[0])
    weighted = re.search(r"(?m),\s*\{[\d.eE+-]+\}\s*(%.*)?$", "".join(rest))
    return Typed(frame.infer_objects(), ["The rows' weights are not used."] if weighted else [])


def _plain_row(line: str) -> str:
    tokens = [token for token in ARFF_TOKEN.findall(line) if token != "," and not token.startswith("%")]
    if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
        del tokens[-3:]
    if tokens[:1] == ["{"]:
        return "{" + ",".join(map(" ".join, zip(tokens[1:-1:2], tokens[2:-1:2], strict=True))) + "}"
    return ",".join(tokens)


def _unquoted(name: str) -> str:
    return re.sub(r"\\(.)", r"\1", name[1:-1]) if name[0] in "'\"" else name


def read_json(file: TextIO, is_list: bool) -> Typed:
    """One object on each line, or a list of them. Nested objects and lists of numbers give a column for each part."""
    records = iter(json.load(file)) if is_list else _json_lines(file)
    frames, n_rows = [], 0
    names: set[str] = set()
    while batch := [dict(_flattened(record, "")) for record in islice(records, JSON_BATCH)]:
        names.update(*batch)
        n_rows += len(batch)
        check_shape(n_rows, len(names))
        frames.append(pd.DataFrame(batch))
    return Typed(pd.concat(frames, ignore_index=True) if frames else pd.DataFrame())


def _json_lines(lines: Iterable[str]) -> Iterator[object]:
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                yield json.loads(line)
        except ValueError:
            raise InputError(
                f"Line {number} is not a whole JSON object. A JSON file needs one object for each sample, "
                "either on a line of its own or in one list."
            ) from None


def _flattened(value: object, name: str) -> Iterator[tuple[str, object]]:
    if isinstance(value, dict):
        for key, part in value.items():
            yield from _flattened(part, f"{name}.{key}" if name else key)
    elif isinstance(value, list) and (not name or all(isinstance(part, int | float) for part in value)):
        yield from ((f"{name or 'Column'} {k}", part) for k, part in enumerate(value, 1))
    else:
        yield name or "Column 1", value


def read_statistics(path: Path, program: Literal["SPSS", "Stata"]) -> Typed:
    import pyreadstat

    read: Callable[..., Any] = pyreadstat.read_sav if program == "SPSS" else pyreadstat.read_dta
    _, facts = read(str(path), metadataonly=True)
    n_rows = facts.number_rows or 0
    check_shape(n_rows, facts.number_columns or 0)
    text_bytes = sum(width for width in facts.variable_storage_width.values() if width > 8)
    check_bytes(n_rows * text_bytes, 8 * MAX_BYTES, "Unpacked, the file")
    frame, facts = read(str(path))
    return _with_labels(frame, facts.variable_value_labels)


def _with_labels(frame: pd.DataFrame, labels: dict[str, dict[Any, str]]) -> Typed:
    """Codes become their labels, except in a scale: a battery of items with the same labels, or only some labelled."""
    scales = [sorted(map(str, each.values())) for each in labels.values()]
    named = [
        name
        for (name, each), scale in zip(labels.items(), scales, strict=True)
        if frame[name].dropna().isin(each).all() and scales.count(scale) < 3
    ]
    for name in named:
        frame[name] = frame[name].map(labels[name])
    notes = [f"Codes are read as their labels in {listed(map(quoted, named), len(named))}."] if named else []
    return Typed(frame, notes)


def read_matlab(path: Path, chosen: str | None) -> Typed:
    """The largest matrix, or the `chosen` one, with every vector beside it that has a value for each of its rows."""
    from scipy.io import loadmat

    _check_matlab_size(path)
    arrays = dict(_matlab_arrays(loadmat(path, simplify_cells=True, appendmat=False), ""))
    if not arrays:
        raise InputError("This MATLAB file holds no matrix or vector. Save one, with a row for each sample.")
    check_choice(chosen, tuple(arrays), "variable")
    chosen = chosen or max(arrays, key=lambda name: (arrays[name].dtype.kind in "fiu", arrays[name].size))
    main = arrays[chosen]
    taken = {name: a for name, a in arrays.items() if name == chosen or (a.ndim == 1 and len(a) == len(main))}
    columns: dict[str, np.ndarray] = {}
    for name, array in taken.items():
        check_shape(len(array), len(columns) + array[0].size)
        columns |= {name: array} if array.ndim == 1 else {f"{name} {j}": part for j, part in enumerate(array.T, 1)}
    others = [quoted(name) for name in arrays if name not in taken]
    notes = [f"Variables that are not read: {listed(others, len(others))}."] if others else []
    return Typed(pd.DataFrame(columns), notes, tuple(arrays), chosen)


def _matlab_arrays(value: object, name: str) -> Iterator[tuple[str, np.ndarray]]:
    if isinstance(value, dict):
        for key, part in value.items():
            if not key.startswith("__"):
                yield from _matlab_arrays(part, f"{name}.{key}" if name else key)
    elif isinstance(value, np.ndarray) and value.ndim in (1, 2) and value.size and value.dtype.kind in "fiubUO":
        yield name, np.char.strip(value) if value.dtype.kind == "U" else value


def _check_matlab_size(path: Path) -> None:
    """Each variable may be compressed, and then starts with its unpacked size."""
    with path.open("rb") as file:
        order, size = "<" if file.read(128)[126:] == b"IM" else ">", 0
        while len(tag := file.read(8)) == 8:
            kind, length = struct.unpack(f"{order}II", tag)
            end = file.tell() + length
            size += (
                struct.unpack(f"{order}II", zlib.decompressobj().decompress(file.read(1024), 8))[1]
                if kind == 15
                else length
            )
            check_bytes(size, MAX_BYTES, "Unpacked, the file")
            file.seek(end)
