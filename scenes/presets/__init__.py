"""Ready-made effects. Each returns an `Emitter`: `world.add(fx.Transform(at), fx.presets.fire())`.

All of them take these keywords:

- `scale` multiplies every length and speed. At 1 they suit a 640x360 picture, or metres in 3D.
- `color` is one colour, from which the preset makes its shades. Its alpha fades the whole.
- `layer` is what `World.draw` picks it by.
- `dims` is the world's.
- `crisp` gives the pixel-art form, for a 320x180 picture: whole pixels, and a few unmixed colours.
  Its pixels stay whole at any `scale`, and the alpha of `color` thins them out.

They have their own fall or rise, so a world's `Gravity` leaves them alone.
"""

from tuftfx.scenes.presets.action import debris, hit, muzzle_flash, pickup, portal, splash
from tuftfx.scenes.presets.combustion import explosion, fire, smoke, sparks
from tuftfx.scenes.presets.gameplay import confetti, dust, magic, trail
from tuftfx.scenes.presets.weather import leaves, rain, snow

__all__ = [
    "confetti",
    "debris",
    "dust",
    "explosion",
    "fire",
    "hit",
    "leaves",
    "magic",
    "muzzle_flash",
    "pickup",
    "portal",
    "rain",
    "smoke",
    "snow",
    "sparks",
    "splash",
    "trail",
]


def __dir__() -> list[str]:
    return __all__
