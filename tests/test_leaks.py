"""No particle leaves a closed room. `benchmarks/soak_leaks.py` runs the same for much longer."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rooms import ROOMS, Storm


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


@pytest.mark.parametrize(("seed", "shake", "bounce"), [(19, 25, 0), (129, 3, 0.8)])
def test_particles_far_along_a_shaking_corridor_stay_in_it(seed, shake, bounce):
    options = {"place": -20000, "angle": 90, "stretch": 7, "shake": shake, "bounce": bounce}
    storm = Storm("tiles", 3, seed=seed, count=2000, friction=0.3 * (bounce == 0), **options)
    assert not any(storm.step() for _ in range(250))


def test_the_storm_would_find_a_leak():
    storm = Storm("box", 2, seed=0, count=300)
    storm.world.remove(1)
    assert storm.step() > 100
