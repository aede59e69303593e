"""The work of `World.preload`: fills the process's caches with what a first use would make.

It touches no world, so no picture and no simulation can depend on whether it was called.
"""

from collections.abc import Iterator, Sequence
from os import PathLike
from typing import Any

import numpy as np
import pygame

from tuftfx.components.base.data import Data
from tuftfx.components.base.errors import abridged
from tuftfx.components.base.introspection import check_dims, field_values
from tuftfx.components.effect import Effect, attribute_values
from tuftfx.components.emitter import stamps_needed
from tuftfx.components.formula import Formula
from tuftfx.components.grass import GrassPatch
from tuftfx.components.interactors import MutationBox
from tuftfx.components.looks import Look, Sprite
from tuftfx.components.texture import Texture
from tuftfx.render.blade_atlas import bake_poses
from tuftfx.render.geometry.blade_styles import is_posed, strip_image
from tuftfx.render.geometry.look_table import sprite_images
from tuftfx.render.geometry.looks import LOOKS
from tuftfx.systems.interactors.custom import compile_formula
from tuftfx.systems.storage.rules import rules_for
from tuftfx.world.validation import is_mistake


def preload(given: Sequence[object], dims: int) -> None:
    """Prepare effects, looks and components, and all that is in them, for a world of `dims`."""
    for each in given:
        if isinstance(each, Data):
            check_dims(each, dims)
        elif isinstance(each, pygame.Surface | np.ndarray | PathLike | Texture):
            raise TypeError("preload: give an image in the look or the effect that will draw it")
        elif is_mistake(each) or isinstance(each, Iterator):
            wanted = "an effect, a look or a component, such as fx.presets.fire()"
            raise TypeError(abridged(f"preload: each argument must be {wanted}, not {each!r}"))
    for part in parts_of(given):
        _prepare(part, dims)


def parts_of(given: Sequence[object]) -> Iterator[Data]:
    """Each effect, look, component or other value that is given, or is inside one of those."""
    waiting, seen = list(given), set()
    while waiting:
        part = waiting.pop()
        if isinstance(part, tuple):
            waiting.extend(part)
        elif isinstance(part, Data) and id(part) not in seen:  # effects can share inner ones
            seen.add(id(part))
            waiting += field_values(part).values()
            yield part


def _prepare(part: Any, dims: int) -> None:
    match part:
        case Effect() if not stamps_needed(part):  # or else its rules depend on its emitter's shape
            hash(part)  # which it keeps
            rules_for(attribute_values(part), (), dims)
        case Look():
            _prepare_look(part)
        case MutationBox() if part.to_texture is not None:
            for crisp in (False, True):
                _prepare_look(Sprite(part.to_texture, crisp=crisp))
        case GrassPatch():
            _prepare_blades(part, dims)
        case Formula():
            kind: type = type(part)
            compile_formula(kind)


def _prepare_look(look: Look) -> None:
    frames, crisp = LOOKS.find(look)[1].frames(look), getattr(look, "crisp", False)
    for image in sprite_images(frames, crisp) if isinstance(frames, Sprite) else ():
        image.make_likely_levels(crisp=crisp)


def _prepare_blades(patch: Any, dims: int) -> None:
    for texture in patch.textures:
        if is_posed(patch, dims):
            bake_poses(texture, patch.pivot)
        else:
            strip_image(texture, patch.crisp).make_likely_levels(crisp=patch.crisp)
