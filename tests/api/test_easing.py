"""Easings against their usual formulas, and what `evaluate` gives."""

import itertools
import math
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tuftfx as fx
from tuftfx.components.base.easing import EASINGS
from tuftfx.components.curves import key_rows

TIMES = np.linspace(0, 1, 1001)


def out_bounce(t):
    arcs = (1, 0, 0), (2, 1.5, 0.75), (2.5, 2.25, 0.9375), (3, 2.625, 0.984375)
    middle, low = next((middle, low) for end, middle, low in arcs if t < end / 2.75)
    return 7.5625 * (t - middle / 2.75) ** 2 + low


EASE_OUT = {
    "sine": lambda t: math.sin(t * math.pi / 2),
    "quad": lambda t: 1 - (1 - t) ** 2,
    "cubic": lambda t: 1 - (1 - t) ** 3,
    "quart": lambda t: 1 - (1 - t) ** 4,
    "quint": lambda t: 1 - (1 - t) ** 5,
    "expo": lambda t: 1 - 2 ** (-10 * t),
    "circ": lambda t: math.sqrt(1 - (t - 1) ** 2),
    "back": lambda t: 1 + 2.70158 * (t - 1) ** 3 + 1.70158 * (t - 1) ** 2,
    "elastic": lambda t: 2 ** (-10 * t) * math.sin((10 * t - 0.75) * math.tau / 3) + 1,
    "bounce": out_bounce,
}
SECOND_HALF = EASE_OUT | {
    "back": lambda t: 1 + 3.5949095 * (t - 1) ** 3 + 2.5949095 * (t - 1) ** 2,
    "elastic": lambda t: 2 ** (-10 * t) * math.sin((10 * t - 1.125) * math.tau / 4.5) + 1,
}


def exactly(ease, t):
    way, _, family = ease.rpartition("_")
    if way != "in_out":
        return EASE_OUT[family](t) if way == "out" else 1 - EASE_OUT[family](1 - t)
    return 0.5 + math.copysign(SECOND_HALF[family](abs(2 * t - 1)) / 2, t - 0.5)


@pytest.mark.parametrize("ease", [name for name in EASINGS if "_" in name])
def test_an_easing_is_within_its_tolerance_and_meets_each_key(ease):
    curve = fx.Curve({1: 10, 3: 110, 4: 60}, ease=ease)
    expected, (times, values) = (
        np.array([exactly(ease, t) for t in TIMES]),
        zip(*key_rows(curve), strict=True),
    )
    assert np.abs(np.interp(1 + 2 * TIMES, times, values) - (10 + 100 * expected)).max() <= 0.2
    assert np.abs(np.interp(3 + TIMES, times, values) - (110 - 50 * expected)).max() <= 0.1
    assert [curve.evaluate(t) for t in (-5, 1, 3, 4, 9)] == [10, 10, 110, 60, 60]
    assert len(times) < 200


def test_smooth_is_level_at_the_ends_and_has_no_corner_between():
    two, rising = fx.Curve(0, 1, ease="smooth"), fx.Curve(0, 1, 4, ease="smooth")
    assert max(abs(two.evaluate(t) - t * t * (3 - 2 * t)) for t in TIMES) <= 0.002
    slopes = [(rising.evaluate(0.5 + step) - 1) / step for step in (-1e-3, 1e-3)]
    assert slopes == pytest.approx([3, 3], abs=0.7)  # the harmonic mean of 2 and 6


KEYS = st.lists(st.tuples(st.floats(0, 1), st.floats(-1e18, 1e18)), min_size=1, max_size=6)


@given(KEYS.map(sorted), st.sampled_from(["smooth", "step", "in_circ", "in_out_expo"]))
def test_times_stay_in_order_and_these_easings_never_pass_a_key(keys, ease):
    times, values = np.transpose(key_rows(fx.Curve(keys, ease=ease)))
    assert (np.diff(times) >= 0).all()
    for (start, a), (end, b) in itertools.pairwise(keys):
        inside, slack = values[(start < times) & (times < end)], 1e-9 * max(abs(a), abs(b))
        assert ((min(a, b) - slack <= inside) & (inside <= max(a, b) + slack)).all()


def test_steps_hold_and_values_with_no_times_share_the_life():
    timed, even = fx.Curve({0: 1, 0.5: 2, 1: 3}, ease="step"), fx.Curve(1, 2, 3, 4, ease="step")
    assert [timed.evaluate(t) for t in (0, 0.499, 0.5, 0.999, 1)] == [1, 1, 2, 2, 3]
    assert [even.evaluate(t) for t in (0.24, 0.25, 0.5, 0.74, 0.75, 1)] == [1, 2, 3, 3, 4, 4]


def test_a_gradient_evaluates_to_a_colour_even_where_it_overshoots():
    assert fx.Gradient("black", "#ff000000", tint="blue").evaluate(0.2) == (51, 0, 0, 204)
    assert fx.Gradient("blue", "red", ease="out_back").evaluate(0.6) == (255, 0, 0, 255)


def test_a_curve_from_before_easings_is_linear():
    curve = fx.Curve(0, 8)
    del vars(curve)["ease"]
    assert pickle.loads(pickle.dumps(curve)).evaluate(0.25) == 2


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: fx.Curve(0, 1, ease="quad_out"), "Curve.ease: must be .*in_out_.*quad"),
        (lambda: fx.Gradient("red", ease=None), "Gradient.ease: must be a string"),
        (lambda: fx.Curve(*range(200), ease="smooth"), "Curve.ease: eases at most 128 keys"),
        (lambda: fx.Curve(0, 1).evaluate(math.nan), "Curve.evaluate time: must be a finite"),
    ],
)
def test_bad_easings_are_named(make, message):
    with pytest.raises((TypeError, ValueError), match=message):
        make()
