"""Single sets of rows that seem to stand apart. Nothing here is evidence."""

from collections.abc import Iterator

import numpy as np
from scipy.cluster.hierarchy import leaves_list, linkage, to_tree
from scipy.spatial.distance import cdist, pdist, squareform

from core.groups.partitions import centres_of, compact

FEWEST_ISOLATED = 4
SAME = 0.9
SMALL_ROWS, SMALL_SHARE = 15, 0.05
RADII = 2.0
SPACINGS = 0.6


def isolated_sets(points: np.ndarray, count: int) -> Iterator[np.ndarray]:
    """Masks of the `count` sets whose distance to all other rows is greatest beside the steps within them."""
    tree = linkage(points, "single")
    n_rows, children = len(points), tree[:, :2].astype(int)
    sizes = np.r_[np.ones(n_rows), tree[:, 3]].astype(int)
    outer, first, steps = np.zeros(len(sizes)), np.zeros(len(sizes), int), np.zeros(len(sizes))
    outer[children] = tree[:, 2:3]
    for node, (left, right) in enumerate(children):
        steps[n_rows + node] = steps[left] + steps[right] + tree[node, 2]
    for node, (left, right) in reversed(list(enumerate(children))):
        first[left], first[right] = first[n_rows + node], first[n_rows + node] + sizes[left]
    # Of a chain of sets that grow by a stray row at a time, only one that then meets another set is of interest.
    sibling = np.zeros(len(sizes), int)
    sibling[children] = sizes[children[:, ::-1]]
    usable = np.flatnonzero((sizes >= FEWEST_ISOLATED) & (sibling >= sizes))
    isolation = np.log((outer[usable] + 1e-12) / (steps[usable] / (sizes[usable] - 1) + 1e-12))
    order = leaves_list(tree)
    for node in usable[np.argsort(-isolation * np.log(sizes[usable]), kind="stable")[:count]]:
        inside = np.zeros(n_rows, bool)
        inside[order[first[node] : first[node] + sizes[node]]] = True
        yield inside


def distinct_sets(points: np.ndarray, reach: float, most_rows: int) -> Iterator[np.ndarray]:
    """The positions of small sets that hang together, and lie further than `reach` from every other row."""
    distances = pdist(points)
    nodes, distances = [to_tree(linkage(distances, "ward"))], squareform(distances)
    np.fill_diagonal(distances, np.inf)
    nearest = distances.min(axis=1)
    while nodes:
        node = nodes.pop()
        if node.count < FEWEST_ISOLATED:
            continue
        if node.count <= most_rows:
            rows = np.array(node.pre_order())
            outside = np.delete(distances[rows], rows, axis=1).min(axis=1)
            across = distances[np.ix_(rows, rows)][np.triu_indices(len(rows), 1)]
            if outside.min() > reach and np.all(nearest[rows] < outside) and np.median(across) < np.median(outside):
                yield rows
                continue
        nodes += [node.left, node.right]


def sharpest_cuts(lines: np.ndarray, count: int) -> Iterator[np.ndarray]:
    """Masks of the rows above the cut, for the `count` columns of `lines` that one cut parts best."""
    ordered = np.sort(lines - lines.mean(axis=0), axis=0)
    below = np.arange(1, len(lines))[:, None]
    explained = np.cumsum(ordered[:-1], axis=0) ** 2 / (below * (len(lines) - below)) / (ordered.var(axis=0) + 1e-30)
    for column in np.argsort(-explained.max(axis=0), kind="stable")[:count]:
        yield lines[:, column] > np.sort(lines[:, column])[explained[:, column].argmax()]


def different(cuts: list[np.ndarray]) -> list[np.ndarray]:
    """The smaller side of each cut, but for those that nearly repeat an earlier one."""
    kept: list[np.ndarray] = []
    for cut in cuts:
        cut = cut if cut.mean() <= 0.5 else ~cut
        if cut.any() and all(np.sum(cut & other) < SAME * np.sum(cut | other) for other in kept):
            kept.append(cut)
    return kept


def with_distinct_sets(points: np.ndarray, codes: np.ndarray, most_rows: int | None = None) -> np.ndarray:
    """Small, distinct sets get codes of their own, though they have too few rows for any score to notice them."""
    codes, most_rows = codes.copy(), most_rows or min(max(SMALL_ROWS, int(SMALL_SHARE * len(codes))), len(codes) // 4)
    for rows in distinct_sets(points, distinct_reach(points, codes), most_rows):
        if len(rows) < SAME * np.sum(codes == np.bincount(codes[rows]).argmax()):
            codes[rows] = codes.max() + 1
    return compact(codes)


def distinct_reach(points: np.ndarray, codes: np.ndarray) -> float:
    """A distance that is large beside both the groups' radius and their spacing."""
    centres = centres_of(points, codes)
    spacings = np.sort(cdist(centres, centres))[codes, min(1, codes.max())]
    return float(
        max(RADII * np.median(np.linalg.norm(points - centres[codes], axis=1)), SPACINGS * np.median(spacings))
    )
