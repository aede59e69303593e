"""The presets' crisp forms, which are drawn for a 16-pixel character in a picture of 320x180.

Each function takes a preset's checked options, and returns its emitter.
"""

from tuftfx.scenes.presets.pixel_art.action import debris, hit, muzzle_flash, pickup, portal, splash
from tuftfx.scenes.presets.pixel_art.combustion import explosion, fire, smoke, sparks
from tuftfx.scenes.presets.pixel_art.gameplay import (
    confetti,
    dust,
    magic,
    multicolored_confetti,
    trail,
)

__all__ = [
    "confetti",
    "debris",
    "dust",
    "explosion",
    "fire",
    "hit",
    "magic",
    "multicolored_confetti",
    "muzzle_flash",
    "pickup",
    "portal",
    "smoke",
    "sparks",
    "splash",
    "trail",
]
