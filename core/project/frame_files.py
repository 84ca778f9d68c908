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


def write_frame(frame: pd.DataFrame, path: Path) -> None:
    if frame.shape[1] <= MOST_SEPARATE:
        frame.to_parquet(path, index=False, use_dictionary=list(frame.select_dtypes(exclude="number")))
        return
    types = frame.dtypes.to_numpy()
    listed = {name: np.flatnonzero(types == np.dtype(name)) for name in ("float64", "int64")}
    others = np.setdiff1d(np.arange(len(types)), np.concatenate(list(listed.values())))
    table = pa.Table.from_pandas(frame.iloc[:, others].set_axis(others.astype(str), axis=1), preserve_index=False)
    columns = dict(zip(table.column_names, table.columns, strict=True))
    for name, places in listed.items():
        if len(places):
            columns[name] = pa.FixedSizeListArray.from_arrays(frame.iloc[:, places].to_numpy().ravel(), len(places))
    layout = {"names": frame.columns.tolist(), "order": np.argsort(np.concatenate([others, *listed.values()])).tolist()}
    table = pa.table(columns, metadata={LAYOUT: json.dumps(layout)})
    pq.write_table(table, path, use_dictionary=False, write_statistics=False, compression="none", store_schema=True)


def frame_of(table: pa.Table) -> pd.DataFrame:
    """Uses up `table`."""
    if LAYOUT not in (table.schema.metadata or {}):
        return table.to_pandas(self_destruct=True, split_blocks=True)
    layout = json.loads(table.schema.metadata[LAYOUT])
    check_shape(len(table), len(layout["order"]))
    listed = [name for name in ("float64", "int64") if name in table.column_names]
    blocks = (table[name].combine_chunks().flatten().to_numpy().reshape(len(table), -1) for name in listed)
    parts = [table.drop_columns(listed).to_pandas(), *map(pd.DataFrame, blocks)]
    return pd.concat(parts, axis=1, ignore_index=True).iloc[:, layout["order"]].set_axis(layout["names"], axis=1)
