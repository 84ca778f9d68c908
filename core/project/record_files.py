"""Plain records, such as a trained run, as one-row Parquet files: a JSON outline and a column per array."""

import dataclasses
import json
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import ConfigDict, TypeAdapter

Record = TypeVar("Record")


def write_record(record: Any, path: Path) -> None:
    arrays: dict[str, pa.Array] = {}

    def outline(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, np.ndarray):
            name = f"array_{len(arrays)}"
            arrays[name] = pa.LargeListArray.from_arrays([0, value.size], value.ravel())
            return {"$array": name, "shape": value.shape}
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}

    text = json.dumps(record, default=outline)
    pq.write_table(pa.table({"outline": [text], **arrays}), path, use_dictionary=False)


def read_record(kind: Callable[..., Record], path: Path) -> Record:
    table = pq.read_table(path)

    def with_arrays(entry: dict[str, Any]) -> Any:
        if "$array" not in entry or "shape" not in entry:
            return entry
        return table[entry["$array"]][0].values.to_numpy(zero_copy_only=True).reshape(entry["shape"]).copy()

    fields = json.loads(table["outline"][0].as_py(), object_hook=with_arrays)
    return _validator(kind).validate_python([fields])[0]


@cache
def _validator(kind: Any) -> TypeAdapter[Any]:
    # Pydantic takes a config for a dataclass only from a type around it.
    return TypeAdapter(list[kind], config=ConfigDict(arbitrary_types_allowed=True))
