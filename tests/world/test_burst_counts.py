"""How the parts of a composite share a burst's count."""

from hypothesis import given, settings
from hypothesis import strategies as st
from support import FOREVER

import tuftfx as fx
from tuftfx.world.burst_counts import shares


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.integers(0, 500), min_size=1, max_size=6), *[st.integers(0, 999)] * 2)
def test_shares_add_up_to_a_count_stay_within_a_range_and_leave_no_part_out(own, count, more):
    parts = [fx.Emitter(FOREVER, fx.Bursts((0, each))) for each in own]
    exact = [low for low, _ in shares((count, count), parts, None)]
    assert sum(exact) == count
    assert min(exact) >= (count >= len(parts))
    fewest, most = zip(*shares((count, count + more), parts, None), strict=True)
    assert count <= sum(fewest) <= sum(most) <= count + more
    assert all(low <= high for low, high in zip(fewest, most, strict=True))
