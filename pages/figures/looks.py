"""How each row is marked, wherever it lies: its style, its size, and its turn to be painted."""

from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np
import pandas as pd

from pages.figures.colouring import Colouring, Style, legend_entry
from pages.figures.layers import packed
from pages.figures.theme import ALERT, INK, SYMBOLS, Trace

PLAIN_SIZE = 8
"""Sizes are in eighths of a marker."""

MOST_HEAPS_LABELLED = 30
CROWD = 20_000
RUNS = 4096
RARE_SHARE = 0.02
SELECTED, UNSELECTED = 1.2, 0.17


class Mark(IntEnum):
    NONE = 0
    FAR_OUT = 1
    NEW = 2
    UNUSUAL = 3


MARK_STYLES = {
    Mark.FAR_OUT: Style("Far out", INK, "circle-open"),
    Mark.NEW: Style("New rows", INK, "diamond-open"),
    Mark.UNUSUAL: Style("Unusual", ALERT, "x"),
}


@dataclass(frozen=True)
class Marking:
    """For each row: its colour, any mark that replaces its class's shape, and whether it is selected.

    The last `n_new` rows are a second file's beside the table's own, and count under their marks alone.
    """

    colouring: Colouring
    marks: np.ndarray
    selected: np.ndarray | None
    n_new: int = 0

    def shown(self, hidden: list[str]) -> np.ndarray:
        unwanted = [mark for mark, style in MARK_STYLES.items() if style.name in hidden]
        return self.colouring.shown(hidden) & ~np.isin(self.marks, unwanted)

    def key(self, counted: bool) -> list[Trace]:
        key = self.colouring.key(counted, len(self.marks) - self.n_new)
        for mark, style in MARK_STYLES.items():
            if len(rows := np.flatnonzero(self.marks == mark)):
                indexes = np.flatnonzero(self.colouring.of(rows).counts())
                colours = {_colour(self.colouring, index, mark) for index in indexes.tolist()}
                shown = replace(style, colour=colours.pop() if len(colours) == 1 else INK)
                text = "Unusual new rows" if self.n_new and mark == Mark.UNUSUAL else ""
                key.append(legend_entry(shown, len(rows) if counted else None, text))
        return key


def twins_of(values: np.ndarray) -> np.ndarray:
    """A code that equal values share, and −1 for a value that is alone."""
    codes = pd.factorize(values, use_na_sentinel=False)[0]
    return np.where(np.bincount(codes)[codes] > 1, codes, -1).astype(np.int32)


class Looks:
    """Rows on one spot are a heap, drawn as one large marker with a smaller one inside for each further style.

    One row of each style stands for the others and has their `count`, which leaves them 0. The `first` rows are
    preferred for that.
    """

    def __init__(self, marking: Marking, twins: np.ndarray, first: np.ndarray) -> None:
        colouring = marking.colouring
        dimmed = np.zeros(len(twins), bool) if marking.selected is None else ~marking.selected
        combined = (colouring.indexes.astype(np.int16) * len(Mark) + marking.marks) * 2 + dimmed
        used = np.flatnonzero(np.bincount(combined))
        self.style = np.searchsorted(used, combined).astype(np.uint16)
        sizes = colouring.counts()
        rare = (sizes <= RARE_SHARE * len(twins)) & (colouring.span is None)
        classes, marks = np.divmod(used // 2, len(Mark))
        prominent = rare[classes] | (marks == Mark.FAR_OUT) | (marks == Mark.UNUSUAL)
        strengths = np.where(used % 2, UNSELECTED, 1.0 if marking.selected is None else SELECTED)
        self.styles = [
            _style(colouring, index, Mark(mark)) | {"strength": strength, "prominent": stands_out}
            for index, mark, strength, stands_out in zip(classes, marks, strengths, prominent.tolist(), strict=True)
        ]
        # Large classes go underneath, where they cannot bury small ones. A crowd, or the steps of a colour bar, mix.
        mixed = colouring.span or len(twins) > CROWD
        by_size = np.zeros_like(sizes) if mixed else np.argsort(np.argsort(-sizes, kind="stable"))
        self._turn = ((used % 2 == 0) << 13 | prominent << 7 | by_size[classes]).astype(np.int16)
        self.twins, self.count = twins, np.ones(len(twins), np.int32)
        self.size = np.full(len(twins), PLAIN_SIZE, np.uint8)
        self._heap_up(np.concatenate([first[twins[first] >= 0], np.flatnonzero(twins >= 0)]))

    def _heap_up(self, members: np.ndarray) -> None:
        members = pd.unique(members)
        kinds = self.twins[members].astype(np.int64) * len(self.styles) + self.style[members]
        _, firsts, counts = np.unique(kinds, return_index=True, return_counts=True)
        rising = np.argsort(counts, kind="stable")
        leaders, counts = members[firsts[rising]], counts[rising]
        by_heap = pd.Series(counts).groupby(self.twins[leaders])
        total, within = by_heap.transform("sum").to_numpy(), by_heap.cumsum().to_numpy()
        self.count[members] = 0
        self.count[leaders] = counts
        growth = np.minimum(1.1 + 0.25 * np.log2(total), 3.2)
        self.size[leaders] = np.round(PLAIN_SIZE * growth * np.sqrt(within / total)).clip(PLAIN_SIZE // 2)

    def of(self, rows: np.ndarray, counted: bool = True) -> dict[str, object]:
        """The looks of some of the rows, as the browser takes them. Heaps among a sample are not `counted`."""
        style, count, size, twins = (each[rows] for each in (self.style, self.count, self.size, self.twins))
        order = _shuffled(np.flatnonzero(count))
        turns = self._turn[style[order]] | (31 - size[order].astype(np.int16)) << 8
        leaders = np.flatnonzero((twins >= 0) & (count > 0) & counted)
        largest = pd.Series(count[leaders]).groupby(twins[leaders]).sum().nlargest(MOST_HEAPS_LABELLED).index
        return {
            "styles": self.styles,
            "order": packed(order[np.argsort(turns, kind="stable")], "i4"),
            "style": packed(style, "u2"),
            "count": packed(count, "i4"),
            "size": packed(size, "u1"),
            "heaps": [leaders[twins[leaders] == heap] for heap in largest],
        }


def _shuffled(rows: np.ndarray) -> np.ndarray:
    """A crowd's rows stay in short runs, which the browser reads from memory several times sooner."""
    run = 1 + len(rows) // RUNS
    return rows[
        np.argsort(
            np.random.default_rng(0).permutation(RUNS).astype(np.int16)[np.arange(len(rows)) // run], kind="stable"
        )
    ]


def _colour(colouring: Colouring, index: int, mark: Mark) -> str:
    """A marked row keeps its class's colour, if it has a class."""
    own = colouring.styles[index]
    return MARK_STYLES[mark].colour if mark and own is colouring.styles[-1] else own.colour


def _style(colouring: Colouring, index: int, mark: Mark) -> dict[str, object]:
    own = colouring.styles[index]
    marked = MARK_STYLES.get(mark)
    symbol = (marked or own).symbol
    return {
        "colour": _colour(colouring, index, mark),
        "symbol": symbol,
        "scale": SYMBOLS.get(symbol, 1) * (1.2 if marked else 1),
        "names": [own.name, marked.name] if marked else [own.name],
    }
