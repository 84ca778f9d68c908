"""However untidy its cells, an ordinary table keeps its names and every row."""

import csv
import io
import random

NAMES = [
    "id",
    "Time",
    "class",
    "h",
    "mass (g)",
    "T °C",
    "count",
    "d",
    "max",
    "x1",
    "x2",
    "% fat",
    "Site of trial",
    "year",
]
WORDS = ["Rome", "New York", "c", "d", "M", "F", "max", "none", "Oslo", "high dose", "A1", "yes", "m"]
COLUMNS = {
    "decimal": lambda rng, k: f"{rng.gauss(0, 50):.2f}",
    "whole": lambda rng, k: str(rng.randrange(9)),
    "counter": lambda rng, k: str(k + 1),
    "date": lambda rng, k: f"2024-{k % 12 + 1:02}-{k % 28 + 1:02}",
    "id": lambda rng, k: f"S{k}",
    "class": lambda rng, k: rng.choice(WORDS),
    "name": lambda rng, k: "".join(rng.choices("abcdefgh", k=6)).title(),
    "mixed": lambda rng, k: rng.choice(["2", "4", "more", "5more"]),
    "comment": lambda rng, k: rng.choice(["", "", "", "", "measured twice, as the lid was off", "ok?"]),
    "late": lambda rng, k: "" if k < 8 else f"{rng.random():.2f}",
    "changing": lambda rng, k: str(k * 7) if k < 9 else f"B{k}",
}


def untidy_table(seed):
    rng = random.Random(seed)
    kinds = ["decimal", *rng.choices(list(COLUMNS), k=rng.choice([1, 1, 2, 3, 5, 9]))]
    rng.shuffle(kinds)
    names, n_rows = rng.sample(NAMES, len(kinds)), rng.choice([12, 30, 120])
    gap, gap_share = rng.choice(["", "NA", "?", "-"]), rng.choice([0, 0.05, 0.25])
    text = io.StringIO()
    writer = csv.writer(text, delimiter=rng.choice(",;\t"), lineterminator="\n")
    text.write(rng.choice(["", "", "Trial of 3 May\n\n", "# by hand\n"]))
    writer.writerow(names)
    blank_share, stray = rng.choice([0, 0, 0.1]), rng.randrange(2 * n_rows)
    for k in range(n_rows):
        whole = [COLUMNS[kind](rng, k) for kind in kinds]
        cells = [gap if rng.random() < gap_share else cell for cell in whole]
        if k == stray and len(kinds) > 2:
            cells = [*whole]
            cells[kinds.index("decimal")] = "lost"
        writer.writerow(cells if sum(cell not in ("", gap) for cell in cells) > 1 else whole)
        text.write("\n" * (rng.random() < blank_share))
    return text.getvalue(), names, n_rows


def test_names_and_rows_are_kept(read):
    for seed in range(160):
        text, names, n_rows = untidy_table(seed)
        frame = read(text).frame
        assert (list(frame), len(frame)) == (names, n_rows), seed
