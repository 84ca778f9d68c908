"""Formats that state their columns' types: Parquet and ARFF."""

import re
from pathlib import Path

import pandas as pd

from core.tables.limits import MAX_CELLS, check_bytes, check_shape

ATTRIBUTE = re.compile(r"""(?im)^[ \t]*+@attribute[ \t]++('[^'\n]*+'|"[^"\n]*+"|[^\s{]++)[ \t]*+(.*)""")
_LEVEL = r"""\s*+(?>'(?:\\.|[^'])*+'|"(?:\\.|[^"])*+"|[^\s,{}]++)\s*+"""
LEVELS = re.compile(rf"\{{{_LEVEL}(?:,{_LEVEL})*+\}}")


def read_parquet(path: Path) -> pd.DataFrame:
    import pyarrow.parquet

    with pyarrow.parquet.ParquetFile(path) as file:
        check_shape(file.metadata.num_rows, file.metadata.num_columns)
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        check_bytes(sum(group.total_byte_size for group in groups), 8 * MAX_CELLS, "Unpacked, the file")
        table = file.read()
    table.validate(full=True)
    return table.to_pandas()


def _declaration(attribute: re.Match[str]) -> str:
    """In a form that the library handles: it knows no dates, truncates the values of "integer" columns,
    and takes exponential time over a malformed list of levels."""
    name, kind = attribute[1], attribute[2].strip()
    if kind.lower().startswith(("integer", "real", "numeric")):
        kind = "numeric"
    elif not LEVELS.fullmatch(kind):
        kind = "string"
    return f"@attribute {name} {kind}"


def read_arff(text: str) -> pd.DataFrame:
    import arff

    check_shape(text.count("\n"), len(re.findall("(?i)@attribute", text)))
    text = re.sub(r"(?im)^(@relation)\t", r"\1 ", ATTRIBUTE.sub(_declaration, text))
    content = arff.loads(text)
    return pd.DataFrame(content["data"], columns=[name for name, _ in content["attributes"]]).infer_objects()
