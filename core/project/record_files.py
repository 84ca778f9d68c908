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

from core.families import Run
from core.flaws import Flaw
from core.maps import MapRun
from core.projections import EmbeddedRun, LinearRun
from core.projections.landmarks import Landmarks
from core.projections.run import sample_note
from core.scaling import Scaling
from core.training_set import TrainingSet

Record = TypeVar("Record")
Fields = dict[str, Any]


def write_record(record: Any, path: Path) -> None:
    arrays: dict[str, pa.Array] = {}

    def outline(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, np.ndarray):
            name = f"array_{len(arrays)}"
            arrays[name] = pa.LargeListArray.from_arrays([0, value.size], value.ravel())
            return {"$array": name, "shape": value.shape}
        return {name: getattr(value, name) for name in _field_names(value.__class__)}

    text = json.dumps(record, default=outline)
    pq.write_table(pa.table({"outline": [text], **arrays}), path, use_dictionary=False)


@cache
def _field_names(kind: Any) -> list[str]:
    return [field.name for field in dataclasses.fields(kind)]


def read_record(kind: Callable[..., Record], path: Path) -> Record:
    return _validated(kind, _read_fields(path))


def read_run(path: Path, matrix: Callable[[], np.ndarray]) -> Run:
    """A stored run of any kind and format.

    `matrix` gives the prepared rows that it was trained on. Only an embedding of format 1 asks for them, since
    it did not store its landmarks.
    """
    fields = _read_fields(path)
    if "flaw" not in fields:
        fields = _from_format_1(fields, matrix)
    if "members" in fields:
        return _validated(MapRun, fields)
    return _validated(EmbeddedRun, fields) if "landmarks" in fields else _validated(LinearRun, fields)


def _from_format_1(old: Fields, matrix: Callable[[], np.ndarray]) -> Fields:
    """Format 1 had one record for all projections, and named a flaw only at the start of its warning."""
    fields = old | {"flaw": next((flaw for flaw in Flaw if old["warning"].startswith(flaw)), None)}
    if "members" in old:
        return fields
    scaling = _validated(Scaling, old["scaling"])
    if old["embedding"] is not None:
        X, rows = matrix(), old["embedded_rows"]
        training = TrainingSet(X, old["values"]["scale"])
        landmarks = Landmarks.of(training, scaling.standardise(X[rows]))
        return fields | {"landmarks": landmarks, "note": sample_note(training, len(rows))}
    if old["frames"] is None:
        return fields | {"learning": None}
    return fields | {"learning": old | {"frames": old["frames"] * scaling.spread, "steps": old["frame_steps"]}}


def _read_fields(path: Path) -> Fields:
    table = pq.read_table(path)

    def with_arrays(entry: Fields) -> Fields | np.ndarray:
        if "$array" not in entry or "shape" not in entry:
            return entry
        return table[entry["$array"]][0].values.to_numpy(zero_copy_only=True).reshape(entry["shape"]).copy()

    return json.loads(table["outline"][0].as_py(), object_hook=with_arrays)


def _validated(kind: Callable[..., Record], fields: Fields) -> Record:
    return _validator(kind).validate_python([fields])[0]


@cache
def _validator(kind: Any) -> TypeAdapter[Any]:
    # Pydantic takes a config for a dataclass only from a type around it.
    return TypeAdapter(list[kind], config=ConfigDict(arbitrary_types_allowed=True))
