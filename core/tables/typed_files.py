"""Formats that state their columns' types: Parquet and ARFF."""

import re
from pathlib import Path

import pandas as pd

from core.tables.limits import MAX_CELLS, check_bytes, check_shape

ARFF_DATE = re.compile(r"""^(\s*@attribute\s+('[^']*'|"[^"]*"|\S+)\s+)date\b.*$""", re.IGNORECASE | re.MULTILINE)


def read_parquet(path: Path) -> pd.DataFrame:
    import pyarrow.parquet

    with pyarrow.parquet.ParquetFile(path) as file:
        check_shape(file.metadata.num_rows, file.metadata.num_columns)
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        check_bytes(sum(group.total_byte_size for group in groups), 8 * MAX_CELLS, "Unpacked, the file")
        table = file.read()
    table.validate(full=True)
    return table.to_pandas()


def read_arff(text: str) -> pd.DataFrame:
    import arff

    check_shape(text.count("\n"), len(re.findall("(?i)@attribute", text)))
    # The library knows no dates, and wants a space after each keyword.
    text = re.sub(r"(?im)^(@\w+)\t", r"\1 ", ARFF_DATE.sub(r"\1string", text))
    content = arff.loads(re.sub(r"(?im)^(@attribute\s.*\s)integer\b", r"\1numeric", text))
    return pd.DataFrame(content["data"], columns=[name for name, _ in content["attributes"]]).infer_objects()
