import pytest
from hypothesis import given
from hypothesis import strategies as st

from robo_ml.messages.clock import Clock


def stamps(headers, lag=5000.0):
    """One topic at 10 Hz whose stamps run `lag` behind the receive time."""
    clock = Clock()
    track = clock.track()
    return [clock.stamp(track, h, 100 + lag + i / 10) for i, h in enumerate(headers)], clock.jumps, track.stood_in


@pytest.mark.parametrize("bad", [0.0, 100.05, 100.1])
def test_one_bad_stamp_is_replaced_on_the_sensors_clock_without_a_reset(bad):
    assert stamps([100, 100.1, bad, 100.3]) == (pytest.approx([100, 100.1, 100.2, 100.3]), 0, True)


def test_receive_time_stands_in_when_all_stamps_are_zero():
    assert stamps([0, 0, 0], lag=0) == (pytest.approx([100, 100.1, 100.2]), 0, True)


def test_a_loop_is_one_jump_for_all_topics():
    clock = Clock()
    scan, odom, taxels = clock.track(), clock.track(), clock.track()
    for received, header in enumerate([50, 51, 52, 10, 11], start=1000):
        told = [clock.stamp(odom, header, received), clock.stamp(taxels, None, received)]
        assert [*told, clock.stamp(scan, header, received)] == [header] * 3
    assert clock.jumps == 1


def test_delay_does_not_shift_topics_without_a_header():
    clock = Clock()
    clock.stamp(clock.track(), 99.9, 100.0)
    assert clock.stamp(clock.track(), None, 100.0) == 100.0


@given(st.lists(st.none() | st.floats(0, 20), max_size=40))
def test_stamps_go_back_only_with_a_jump(headers):
    clock = Clock()
    track, last = clock.track(), float("-inf")
    for step, header in enumerate(headers):
        jumps, stamp = clock.jumps, clock.stamp(track, header, step / 10)
        assert stamp >= last or clock.jumps > jumps
        last = stamp
