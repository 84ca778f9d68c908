"""Opens seeded mutations of a project file under a memory cap, and prints how many opened and were refused."""

import hashlib
import io
import json
import random
import resource
import sys
import zipfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from core.errors import InputError
from core.project.archive import open_project
from core.project.project import Project
from core.project.results import annotated_table
from core.project.user_folder import UserFolder

ODD_VALUES = [None, -1, 0, 10**18, 1e308, "", "x", "0" * 32, [], {}, [10**9, 10**9], True]


def mutate_json(text, rng):
    document = json.loads(text)
    node = document
    while True:
        key = rng.choice(list(node) if isinstance(node, dict) else range(len(node)))
        if not (isinstance(node[key], dict | list) and node[key]) or rng.random() < 0.15:
            node[key] = rng.choice(ODD_VALUES)
            return json.dumps(document)
        node = node[key]


def mutate_bytes(content, rng):
    content = bytearray(content[: rng.randrange(len(content))] if rng.random() < 0.2 else content)
    for _ in range(rng.randint(1, 6) if content else 0):
        content[rng.randrange(len(content))] = rng.randrange(256)
    return bytes(content)


def mutate_part(content, rng):
    table = pq.read_table(pa.BufferReader(content))
    if "outline" not in table.column_names or rng.random() < 0.3:
        return mutate_bytes(content, rng)
    changed = io.BytesIO()
    pq.write_table(table.set_column(0, "outline", [[mutate_json(table["outline"][0].as_py(), rng)]]), changed)
    return changed.getvalue()


def mutated(original, rng):
    kind = rng.choice(["zip", "state", "part", "part"])
    if kind == "zip":
        return mutate_bytes(original, rng)
    with zipfile.ZipFile(io.BytesIO(original)) as source:
        members = {name: source.read(name) for name in source.namelist()}
    state = members.pop("project.json").decode()
    if kind == "state":
        state = mutate_json(state, rng)
    else:  # renamed after its new content, so that the checksum does not catch it
        old = rng.choice(sorted(members))
        content = mutate_part(members.pop(old), rng)
        name = hashlib.sha256(content).hexdigest()[:32]
        members[f"{name}.parquet"], state = content, state.replace(old.removesuffix(".parquet"), name)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as target:
        for name, content in {"project.json": state, **members}.items():
            target.writestr(name, content)
    return packed.getvalue()


def main(original, folder):
    resource.setrlimit(resource.RLIMIT_DATA, (4 * 2**30, 4 * 2**30))
    user_folder, counts = UserFolder(folder, 10**9), [0, 0]
    for seed in range(400):
        (folder / "mutant").write_bytes(mutated(original, random.Random(seed)))
        try:
            project = Project(open_project(user_folder, folder / "mutant"))
            state = project.state
            annotated_table(project, project.run(state.projection.setting), project.run(state.map.setting))
            user_folder.delete(project.files)
            counts[0] += 1
        except InputError:
            counts[1] += 1
    print(*counts)


if __name__ == "__main__":
    main(Path(sys.argv[1]).read_bytes(), Path(sys.argv[2]))
