"""Reading Parquet, which packs repeated values so well that a small file can hold more than memory does."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from core.tables.limits import MAX_CELLS, MAX_UNPACKED_BYTES, check_bytes, check_shape
from core.tables.typed_files import Typed

SUBJECT = "Unpacked, the file"


def read_parquet(path: Path) -> Typed:
    """A column of vectors of one length gives a column for each of their places."""
    check_size(path)
    with pq.ParquetFile(path) as file:
        table = file.read()
    table.validate(full=True)
    for j in reversed(range(table.num_columns)):
        name, places = table.field(j).name, _places(table.column(j))
        check_shape(table.num_rows, table.num_columns + len(places) - 1)
        if places:
            table = table.remove_column(j)
        for k, place in enumerate(places):
            table = table.add_column(j + k, f"{name} {k + 1}", place)
    frame: pd.DataFrame = table.to_pandas()
    return Typed(frame)


def _places(column: pa.ChunkedArray) -> list[pa.ChunkedArray]:
    kind = column.type
    if not (pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind)):
        return []
    lengths = pc.list_value_length(column).drop_null().unique().to_pylist()
    if len(lengths) != 1 or not (pa.types.is_floating(kind.value_type) or pa.types.is_integer(kind.value_type)):
        return []
    check_shape(len(column), lengths[0])
    return [pc.list_element(column, k) for k in range(lengths[0])]


def check_size(path: Path, most_text_bytes: int = MAX_UNPACKED_BYTES) -> None:
    facts = pq.read_metadata(path)
    check_shape(facts.num_rows, facts.num_columns)
    groups = [facts.row_group(k) for k in range(facts.num_row_groups)]
    check_bytes(sum(group.total_byte_size for group in groups), 8 * MAX_CELLS, SUBJECT)
    size = text_size = 0
    for j in range(facts.num_columns):
        column, chunks = facts.schema.column(j), [group.column(j) for group in groups]
        n_values = sum(chunk.num_values for chunk in chunks)
        size += n_values * max(8, column.length)
        check_bytes(size, 8 * MAX_CELLS, SUBJECT)
        if column.physical_type == "BYTE_ARRAY" and chunks:
            longest = max(1, *(chunk.total_uncompressed_size for chunk in chunks))
            # Texts that share their beginnings cannot be kept as a dictionary, so those are read a few at a time.
            shared = any("DELTA_BYTE_ARRAY" in chunk.encodings for chunk in chunks)
            with pq.ParquetFile(path, metadata=facts, read_dictionary=[] if shared else [column.path]) as file:
                for batch in file.iter_batches(max(1, 10**8 // longest) if shared else 2**20, columns=[column.path]):
                    text_size += sum(map(_text_bytes, batch.columns))
                    check_bytes(text_size, most_text_bytes, SUBJECT)


def _text_bytes(array: pa.Array) -> int:
    if isinstance(array, pa.DictionaryArray):
        return pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0
    if isinstance(array, pa.StructArray):
        return sum(map(_text_bytes, array.flatten()))
    return _text_bytes(array.values) if pa.types.is_nested(array.type) else array.nbytes
