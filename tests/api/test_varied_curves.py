"""Picks among curves and driven values: what is refused, and how they are saved."""

import pytest

import tuftfx as fx
from tuftfx.editing.python_text import as_python

FADE, FIRE = fx.Curve(1, 0), fx.Gradient("white", "red")
BY_SPEED = fx.driven("speed", {0: 1, 100: 3})


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"life": fx.choice(1, FADE)}, "Effect.life: cannot be a Curve, which is for: .*size"),
        ({"size": FIRE}, "Effect.size: cannot be a Gradient, which is for: color$"),
        ({"size": fx.between(FADE, FIRE)}, "Effect.size: must be a number"),
        ({"size": fx.choice(FADE, (1, 2))}, "Effect.size: must be a number"),
        ({"size": fx.choice(FADE, fx.Curve(-1))}, "Effect.size: must be at least 0"),
        ({"size": fx.Curve(1, scale=(-1, 1))}, "Effect.size: its scale: must be at least 0"),
        ({"size": fx.between(FADE, fx.Curve({2: 1}))}, "Effect.size: times are shares"),
        (
            {"size": fx.choice(FADE, fx.Curve(1, scale=(1, 2)))},
            "scale that varies must be the same",
        ),
        ({"size": fx.choice([FADE] * 65)}, "Effect.size: can choose among at most 64 curves"),
        ({"color": fx.choice(FIRE), "end_color": "red"}, "Effect.end_color: a Gradient as the"),
        ({"opacity": 255}, "Effect.opacity: must be from 0 to 1"),
        ({"life_offset": (0, 2)}, "Effect.life_offset: must be from 0 to 1"),
        ({"life": fx.driven("time", (2, 1), 1)}, r"Effect.life: a range is \(low, high\)"),
        ({"life": fx.driven("time", fx.choice(1, 2), 1)}, "Effect.life: must be a number"),
        ({"life": fx.driven("tiem", 1, 2)}, "did you mean 'time'"),
        ({"size": fx.choice(fx.Curve(1, scale=fx.driven("heat")))}, "Effect.size: .* by 'heat'"),
        ({"life": BY_SPEED}, "Effect.life: it is set once, at birth"),
        ({"look": fx.Sprite(frame_time=BY_SPEED)}, "Sprite.frame_time: it is set once"),
        ({"size": BY_SPEED, "end_size": 0}, "Effect.end_size: the size follows the speed"),
        ({"size": fx.driven("speed")}, "Effect.size: to follow the speed"),
        ({"size": fx.driven("speed", (1, 2), 3)}, "Effect.size: to follow the speed"),
        ({"size": fx.driven("speed", fx.choice(1, 2))}, "Effect.size: to follow the speed"),
        ({"size": fx.driven("speed", {-1: 1, 1: 2})}, "Effect.size: to follow the speed"),
    ],
)
def test_a_bad_value_is_named_and_nothing_is_born(fields, message):
    world = fx.World()
    with pytest.raises((TypeError, ValueError), match=message):
        world.burst(fx.Effect(**fields), 1)
    assert world.stats.born == 0


@pytest.mark.parametrize(
    "fields",
    [
        {"size": fx.Curve(1, 2, 3, ease="step"), "opacity": fx.between(FADE, 0.5)},
        {"size": fx.Curve({0: 1, 0.5: 2, 1: 3}, ease="step"), "life_offset": (0, 1)},
        {"color": fx.choice(FIRE.replace(ease="smooth"), "blue", weights=(1, 2))},
        {"size": fx.Curve(1, 0, scale=BY_SPEED), "life": fx.driven("time", (1, 2), (3, 4))},
        {"life": fx.driven("time", {0.2: (1, 2), 0.3: fx.vary(3, 1)})},
        {"life": fx.driven("time", fx.Curve(1, 2, ease="in_sine"))},
        {"color": fx.driven("time", {0.5: fx.between("red", "blue")})},
        {"velocity": fx.driven("time", {0: (1, 2), 0.3: (3, 4)})},
    ],
)
def test_files_and_python_text_keep_them(fields, tmp_path):
    effect = fx.Effect(**fields)
    fx.save_effect(fx.Emitter(effect), tmp_path / "effect.toml")
    assert fx.load_effect(tmp_path / "effect.toml").effect == effect
    assert eval(as_python(effect), {"fx": fx}) == effect
