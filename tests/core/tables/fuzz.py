"""Reads damaged copies of small tables under a cap on memory: python fuzz.py FOLDER SEED COUNT"""

import io
import random
import resource
import sys
import zipfile
from pathlib import Path

import pandas as pd

from core.errors import InputError
from core.tables import Preparation, ReadOptions, Recipe, read_table, write_xlsx

MEMORY = 3 * 2**30
FRAME = pd.DataFrame({"id": range(12), "x": [1.5, -2.25, None] * 4, "n": [1200, 7] * 6, "kind": list("aéc") * 4})
TEXT = FRAME.to_csv(index=False)
PIECES = [
    *(bytes([byte]) for byte in b",;\t| \n\r\"'#%.-()\0\xff\xe9"),
    *(b"\n\n", b"1e999", b"9" * 30, b"NA", b"1,234", b"1.234", b"sep=;\n", b"\xef\xbb\xbf", b"Total", b"inf"),
    *("٣".encode(), "²".encode(), b"-1e308", b"2024-01-01", b"," * 40),
]
OPTIONS = {
    "separator": [",", ";", "\t", " ", "ab", "é", "\\", "."],
    "decimal": [".", ",", "x"],
    "header_row": [0, 1, 2, 13, -1, 10**9],
    "encoding": ["utf-16", "cp1251", "hex", "nonsense", "idna", "a\0"],
    "missing_code": ["7", "", "a", "(", "1,5"],
    "sheet": ["Data", "Other"],
}


def samples(folder):
    write_xlsx({"Data": FRAME}, folder / "book")
    arff = "@relation r\n@attribute a real\n@attribute k {x,y}\n@data\n1.5,x\n?,y\n{0 2,1 y}\n"
    texts = [
        TEXT,
        "Title\n\n" + TEXT.replace(",", ";").replace(".", ",").replace("kind\n", "kind\n;m;s;\n"),
        FRAME.to_string(header=False),
        "400,410,420\n1,2,3\n3,1,2\n2,2,2\n",
        "1\n2\n",
        arff,
    ]
    return [*map(str.encode, texts), TEXT.encode("utf-16"), FRAME.to_parquet(), (folder / "book").read_bytes()]


def damaged(content, rng):
    if content.startswith(b"PK") and rng.random() < 0.8:  # damage a part, or only the checksum would be tested
        result = io.BytesIO()
        with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(result, "w") as new:
            chosen = rng.choice([name for name in old.namelist() if name.startswith("xl/")])
            for name in old.namelist():
                new.writestr(name, damaged(old.read(name), rng) if name == chosen else old.read(name))
        return result.getvalue()
    for _ in range(rng.choice([1, 1, 2, 5, 20])):
        at = rng.randrange(len(content) + 1)
        piece = rng.choice([rng.choice(PIECES), rng.choice(PIECES), rng.randbytes(1), content[at : at + 30], b""])
        content = content[:at] + piece + content[at + rng.choice([0, 0, 1, 1, 8, 200]) :]
    return content


def main(folder, seed, count):
    rng, originals, accepted = random.Random(seed), samples(folder), 0
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    for _ in range(count):
        (folder / "case").write_bytes(damaged(rng.choice(originals), rng))
        options = ReadOptions(**{k: rng.choice(values) for k, values in OPTIONS.items() if rng.random() < 0.08})
        try:
            frame = read_table(folder / "case", options).frame
            frame.to_parquet()
            Preparation.fit(frame, Recipe(tuple(frame), logged=tuple(frame))).transform(frame)
            accepted += 1
        except InputError as error:
            assert not isinstance(error.__cause__, MemoryError)
    print(accepted)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))
