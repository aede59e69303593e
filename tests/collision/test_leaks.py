"""No particle leaves a closed room. `benchmarks/soak_leaks.py` runs the same for much longer."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.rooms import ROOMS, Storm


@pytest.mark.parametrize("name", ROOMS)
@settings(max_examples=20)
@given(
    seed=st.integers(0, 2**32),
    place=st.sampled_from([0, 0.1, 300, -20000]),
    angle=st.sampled_from([0, 45, 90]) | st.floats(0, 360),
    stretch=st.sampled_from([1, 0.2, 7, -1]),
    shake=st.sampled_from([0, 0, 3, 25]),
    bounce=st.sampled_from([0, 0.8, 1.5]),
    friction=st.sampled_from([0, 0.3, 1]),
)
def test_no_particle_leaves(name, dims, **options):
    storm = Storm(name, dims, count=300, **options)
    assert [storm.step() for _ in range(40)] == [0] * 40


@pytest.mark.parametrize(
    ("name", "dims", "options"),
    [
        ("tiles", 3, {"seed": 19, "place": -20000, "stretch": 7, "shake": 25, "friction": 0.3}),
        ("mesh", 2, {"seed": 176, "stretch": 7, "shake": 25}),
        ("box", 3, {"seed": 111, "stretch": -1, "bounce": 1.5, "friction": 0.3}),
    ],
    ids=["far along a corridor", "in a needle's point", "grazing a wall at a round number"],
)
def test_the_hardest_places(name, dims, options):
    storm = Storm(name, dims, **{"count": 2000, "angle": 90, "bounce": 0} | options)
    assert not any(storm.step() for _ in range(120))


def test_the_storm_would_find_a_leak():
    storm = Storm("box", 2, seed=0, count=300)
    storm.world.remove(1)
    assert storm.step() > 100
