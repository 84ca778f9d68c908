import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from core.project.memory import derived, fingerprint


def test_a_result_is_remembered_by_every_input_and_only_a_few_are_kept(files):
    calls = []

    @derived(keep=2)
    def total(files, values, factor=1):
        calls.append(factor)
        return values.sum() * factor

    values = np.arange(5000)
    changed = values.copy()
    changed[2500] = 0  # where an array's repr would not show it
    assert [total(files, values), total(files, values.copy()), total(files, changed)] == [12497500, 12497500, 12495000]
    assert len(calls) == 2
    total(files, values)
    total(files, values, factor=3)
    total(files, values)
    assert len(calls) == 3
    total(files, changed)
    assert len(calls) == 4


@settings(derandomize=True, max_examples=100)
@given(st.lists(st.integers(0, 2), max_size=4), st.lists(st.integers(0, 2), max_size=4))
def test_fingerprints_are_equal_just_when_the_inputs_are(one, other):
    shared = np.array(one, int)
    assert (fingerprint(shared, shared) == fingerprint(np.array(other, int), np.array(other[::-1], int)[::-1])) == (
        one == other
    )
