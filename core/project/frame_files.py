"""A table as a Parquet file. Parquet is slow over each column, so many columns of one type are stored as one list."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from core.tables.frames import MOST_SEPARATE
from core.tables.limits import check_shape

LAYOUT = b"betascope.columns"
LISTED = ("float64", "int64")
BATCH_CELLS = 500_000


def write_frame(frame: pd.DataFrame, path: Path) -> None:
    if frame.shape[1] <= MOST_SEPARATE:
        frame.to_parquet(path, index=False, use_dictionary=list(frame.select_dtypes(exclude="number")))
        return
    types = frame.dtypes.to_numpy()
    listed = {name: np.flatnonzero(types == np.dtype(name)) for name in LISTED}
    others = np.setdiff1d(np.arange(len(types)), np.concatenate(list(listed.values())))
    table = pa.Table.from_pandas(frame.iloc[:, others].set_axis(others.astype(str), axis=1), preserve_index=False)
    columns = dict(zip(table.column_names, table.columns, strict=True))
    for name, places in listed.items():
        if len(places):
            columns[name] = pa.FixedSizeListArray.from_arrays(frame.iloc[:, places].to_numpy().ravel(), len(places))
    layout = {"names": frame.columns.tolist(), "order": np.argsort(np.concatenate([others, *listed.values()])).tolist()}
    table = pa.table(columns, metadata={LAYOUT: json.dumps(layout)})
    pq.write_table(table, path, use_dictionary=False, write_statistics=False, compression="none", store_schema=True)


def read_frame(file: pq.ParquetFile) -> pd.DataFrame:
    schema = file.schema_arrow
    if LAYOUT not in (schema.metadata or {}):
        return file.read().to_pandas(self_destruct=True, split_blocks=True)
    layout, listed = json.loads(schema.metadata[LAYOUT]), [name for name in LISTED if name in schema.names]
    check_shape(file.metadata.num_rows, len(layout["order"]))
    others = file.read([name for name in schema.names if name not in listed]).to_pandas()
    parts = [others, *(pd.DataFrame(_block(file, name), copy=False) for name in listed)]
    return pd.concat(parts, axis=1, ignore_index=True).iloc[:, layout["order"]].set_axis(layout["names"], axis=1)


def _block(file: pq.ParquetFile, name: str) -> np.ndarray:
    """A few rows at a time, since Arrow takes four times their size to read them."""
    shape = file.metadata.num_rows, file.schema_arrow.field(name).type.list_size
    check_shape(*shape)
    block, step = np.empty(shape, name), 1 + BATCH_CELLS // shape[1]
    batches = file.iter_batches(step, columns=[name], use_threads=False)
    for start, batch in zip(range(0, len(block), step), batches, strict=True):
        rows = block[start : start + step]
        rows[:] = batch[name].flatten().to_numpy().reshape(rows.shape)
    return block
