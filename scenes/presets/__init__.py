"""Ready-made effects. Each returns an `Emitter`: `world.add(fx.Transform(at), fx.presets.fire())`.

All of them take these keywords:

- `scale` multiplies every length and speed. At 1 they suit a 640x360 picture, or metres in 3D.
- `color` is one colour, from which the preset makes its shades. Its alpha fades the whole.
- `layer` is what `World.draw` picks it by.
- `dims` is the world's.

They have their own fall or rise, so a world's `Gravity` leaves them alone.
"""

from tuftfx.scenes.presets.combustion import explosion, fire, smoke, sparks
from tuftfx.scenes.presets.gameplay import confetti, dust, magic, trail
from tuftfx.scenes.presets.weather import leaves, rain, snow

__all__ = [
    "confetti",
    "dust",
    "explosion",
    "fire",
    "leaves",
    "magic",
    "rain",
    "smoke",
    "snow",
    "sparks",
    "trail",
]


def __dir__() -> list[str]:
    return __all__
