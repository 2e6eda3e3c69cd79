import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from robo_ml.algorithms.offline.splits import NO_PART, contiguous_parts, thinned

drives = st.lists(st.tuples(st.sampled_from([0.5, 0.5, 0.5, 4.0]), st.integers(0, 2)), min_size=1, max_size=200)


@given(drives, st.integers(2, 6))
def test_parts_are_unbroken_and_never_overlap(drive, count):
    stamps, strata = np.cumsum([step for step, _ in drive]), np.array([stratum for _, stratum in drive])
    parts = contiguous_parts(stamps, strata, count, 1.5)
    for stratum in set(strata):
        own = (strata == stratum) & (parts != NO_PART)
        steps = np.diff(parts[own])
        assert (steps >= 0).all()
        assert (np.diff(stamps[own])[steps > 0] >= 1.5).all()


def test_a_cut_moves_into_a_nearby_pause_and_loses_nothing():
    stamps = np.r_[0:9, 100:111] / 2
    assert contiguous_parts(stamps, np.zeros(20), 2, 1.5).tolist() == [0] * 9 + [1] * 11


@given(st.lists(st.integers(0, 3), max_size=200), st.integers(4, 100))
def test_thinning_fills_the_limit_and_keeps_every_stratum(strata, limit):
    kept = thinned(np.array(strata), limit)
    assert len(set(kept)) == len(kept) == min(limit, len(strata))
    assert {strata[place] for place in kept} == set(strata)
