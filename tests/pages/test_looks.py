import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.maps.lattice import lattice_of
from core.project.classes import Classes
from pages.figures.colouring import by_class, by_unit
from pages.figures.looks import Looks, Marking, twins_of


def looks_of(places, codes):
    colouring = by_class(Classes(np.array(codes), ("a", "b", "c")), "")
    return Looks(Marking(colouring, np.zeros(len(codes), np.int8), None), twins_of(np.array(places)), np.arange(0))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 4), st.integers(-1, 2)), min_size=1, max_size=40))
def test_the_markers_on_a_spot_count_all_of_its_rows_of_each_class(rows):
    places, codes = np.transpose(rows)
    count = looks_of(places, codes).count
    for place, code in set(rows):
        alike = (places == place) & (codes == code)
        assert count[alike].max() == count[alike].sum() == alike.sum()


def test_a_heap_is_large_and_mostly_in_its_majoritys_colour():
    looks = looks_of([0] * 601 + [1], [0] * 600 + [1, 1])
    majority, minority, alone = (looks.size[row] for row in (0, 600, 601))
    assert majority > 3 * alone and minority**2 < 0.1 * majority**2


@pytest.mark.parametrize("topology", ["rectangular", "hexagonal", "ring"])
@pytest.mark.parametrize("shape", [(9, 9), (4, 18), (1, 10), (2, 8)])
def test_no_unit_has_the_colour_of_a_neighbour(shape, topology):
    lattice = lattice_of(shape, topology)
    one, other = by_unit(np.arange(lattice.n_units), lattice).codes[lattice.neighbours.T]
    assert (one != other).all()


def test_the_commonest_of_many_classes_share_their_colours_with_none():
    codes = np.repeat(np.arange(22), np.random.default_rng(0).permutation(22) + 1)
    colours = [style.colour for style in by_class(Classes(codes, tuple(map(str, range(22)))), "").styles]
    assert all(colours.count(colours[code]) == 1 for code in np.argsort(-np.bincount(codes))[:10])
