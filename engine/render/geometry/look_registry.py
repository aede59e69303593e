"""Makes the look table's row type, and the dispatch of both back ends, from registered looks."""

from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from tuftfx.components.looks import Look, Sprite
from tuftfx.components.mesh import Mesh
from tuftfx.render.geometry.batches import STYLE, BatchWriter
from tuftfx.render.geometry.particle_inputs import (
    DrawnParticle,
    ParticleDrawInputs,
    aspect_of,
    frame_of,
)
from tuftfx.render.geometry.primitives import QuadStyle, ScreenRect, add_sprite
from tuftfx.render.view import ScreenPoint
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.types import Record, f32
from tuftfx.systems.math.ramps import SPAN
from tuftfx.systems.storage.appearance import state_of

LookEquation: TypeAlias = Callable[[BatchWriter, ParticleDrawInputs, DrawnParticle], ScreenRect]
LookParameters: TypeAlias = Mapping[str, tuple[DTypeLike, Callable[[Any], object]]]

NO_RECT = ScreenRect(ScreenPoint(*[f32(0)] * 4), *[f32(0)] * 5)
"""What a look's equation returns when there is no sprite to draw."""

_COMMON_FIELDS: dict[str, DTypeLike] = {
    "mode": "i4", "style": STYLE, "frames": SPAN, "playback": "i4", "is_textured": "?",
    "is_crisp": "?", "max_quads": "i4", "layer": "i4", "rank": "i4", "order": "i4",
    "group": "i4",
}  # fmt: skip


class LookKind(NamedTuple):
    """How one class of look fills its row of the look table, and where it can be drawn.

    Attributes:
        component: The class. A subclass that is not registered is drawn in the same way.
        frames: Gives what a particle's frame is chosen from: a `Sprite`, for its images and its
            playback, or some meshes. With none, the frame is plain white.
        parameters: More fields for the row, each as its dtype and a function of the look. Looks
            can share a field, and it is 0 for those that do not have it.
        crisp: Whether it always has hard edges. A look can also have a `crisp` field.
        max_quads: How many quads one particle can become. A shader has room for no more.
        cpu_only: Whether backend="gl" leaves it to the CPU, because a shader adds only quads.
        when: Chooses among several kinds for one class.
    """

    component: type[Look]
    frames: Callable[[Any], Sprite | Sequence[Mesh]] = lambda look: ()
    parameters: LookParameters = MappingProxyType({})
    crisp: bool = False
    max_quads: int = 1
    cpu_only: bool = False
    when: Callable[[Any], bool] = lambda look: True


class LookRegistry:
    """The looks that can be drawn. `kinds` has each with its mode: the index of its equation."""

    def __init__(self) -> None:
        self.kinds: list[tuple[int, LookKind]] = []
        self._equations: list[LookEquation] = []

    def register(self, *kinds: LookKind) -> Callable[[LookEquation], LookEquation]:
        """Decorate the equation that draws one particle of these kinds."""

        def decorate(function: LookEquation) -> LookEquation:
            self.kinds += [(len(self._equations), kind) for kind in kinds]
            self._equations.append(equation(function))
            return function

        return decorate

    def find(self, look: Look) -> tuple[int, LookKind]:
        """The mode and the kind of a look, by the nearest of its classes that is registered."""
        for base in type(look).__mro__:
            for mode, kind in self.kinds:
                if kind.component is base and kind.when(look):
                    return mode, kind
        raise TypeError(
            f"Effect.look: {type(look).__name__} cannot be drawn, because neither it nor a base "
            "of it is registered in tuftfx.render.geometry.looks"
        )

    def row_type(self) -> np.dtype[Any]:
        """The fields that every look has, and then the parameters of all the kinds."""
        own = ((name, of) for _, kind in self.kinds for name, (of, _) in kind.parameters.items())
        # numpy refuses a name that comes with two types.
        return np.dtype([*_COMMON_FIELDS.items(), *dict.fromkeys(own)], align=True)

    def dispatcher(self, *, on_gpu: bool) -> Callable[..., None]:
        """Make an equation that adds a particle of any look that the back end can run."""
        *modes, last = sorted({mode for mode, k in self.kinds if not (on_gpu and k.cpu_only)})
        run_look = self._equations[last]
        for mode in reversed(modes):
            run_look = _branch(mode, self._equations[mode], run_look)

        @equation
        def add_particle(
            writer: BatchWriter, inputs: ParticleDrawInputs, look: Record, row: int,
            step_fraction: float,
        ) -> None:  # fmt: skip
            state = state_of(inputs.states, row)
            frame = frame_of(inputs, look, row, state)
            aspect = aspect_of(inputs, row, state.life_fraction)
            p = DrawnParticle(row, look, state, frame, aspect, step_fraction)
            rect = run_look(writer, inputs, p)
            # Every call is inlined and `add_sprite` is large, so all the looks share this one.
            add_sprite(writer, QuadStyle(look.style, frame, state.color), rect)

        return add_particle


def _branch(mode: int, chosen: LookEquation, otherwise: LookEquation) -> LookEquation:
    """One link of an `if` chain. Compiled code can call a closure's equations, but not a list's."""

    @equation
    def branch(writer: BatchWriter, inputs: ParticleDrawInputs, p: DrawnParticle) -> ScreenRect:
        return chosen(writer, inputs, p) if p.look.mode == mode else otherwise(writer, inputs, p)

    return branch
