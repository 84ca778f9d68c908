import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

from core.errors import InputError
from core.maps.lattice import TOPOLOGIES, lattice_of

SHAPES = [(1, 2), (1, 3), (2, 2), (1, 7), (6, 1), (5, 2), (5, 5), (4, 4), (3, 8), (8, 3)]


def pairs_within(lattice, reach):
    return np.argwhere(np.triu(squareform(pdist(lattice.positions)) < reach, 1)).tolist()


@pytest.mark.parametrize("topology", TOPOLOGIES)
@pytest.mark.parametrize("shape", SHAPES)
def test_edges_and_neighbours_agree_with_the_positions(shape, topology):
    lattice = lattice_of(shape, topology)
    assert lattice.positions.shape == (shape[0] * shape[1], 2)
    assert pdist(lattice.positions).min() == pytest.approx(1)
    assert lattice.edges.tolist() == pairs_within(lattice, 1.001)
    assert lattice.neighbours.tolist() == pairs_within(lattice, 1.42 if topology == "rectangular" else 1.001)


@pytest.mark.parametrize(
    ("topology", "n_edges", "most_neighbours"),
    [("rectangular", 49, 8), ("hexagonal", 69, 6), ("chain", 29, 2), ("ring", 30, 2)],
)
def test_counts_on_five_by_six(topology, n_edges, most_neighbours):
    lattice = lattice_of((5, 6), topology)
    assert len(lattice.edges) == n_edges
    assert np.bincount(lattice.neighbours.ravel()).max() == most_neighbours


@pytest.mark.parametrize("topology", ["rectangular", "hexagonal"])
def test_cells_joined_by_an_edge_share_a_side(topology):
    lattice = lattice_of((4, 5), topology)
    for pair in lattice.edges:
        corners = (lattice.positions[pair, None] + lattice.cell).reshape(-1, 2)
        assert np.count_nonzero(pdist(corners) < 1e-9) == 2


@pytest.mark.parametrize("topology", TOPOLOGIES)
def test_a_lone_unit_has_no_edges(topology):
    lattice = lattice_of((1, 1), topology)
    assert lattice.edges.shape == (0, 2)
    assert lattice.positions.tolist() == [[0, 0]]


@pytest.mark.parametrize(
    ("shape", "topology"),
    [((0, 3), "ring"), (5, "ring"), ((2.5, 2), "ring"), ((2, 2, 2), "ring"), ((2, 2), "torus")],
)
def test_bad_lattices_are_refused(shape, topology):
    with pytest.raises(InputError):
        lattice_of(shape, topology)
