"""What the GPU does not run. Each is refused by name, when it is added or assigned."""

from typing import Any

from tuftfx.components import looks
from tuftfx.components.effect import Effect
from tuftfx.components.emitter import Emitter
from tuftfx.components.formula import Formula
from tuftfx.components.mesh import Mesh
from tuftfx.components.spawn import spawn
from tuftfx.components.springs import SpringPoints
from tuftfx.compute.simulation.particle_pass import ParticlePass
from tuftfx.systems.interactors.custom import compiled

_CPU_ONLY_FIELDS = ("attached", "on_birth", "on_death", "on_hit", "message")


def refusal(name: str) -> ValueError:
    return ValueError(f'{name}: backend="gl" cannot run this, so use a World with backend="cpu"')


def validate_effect(effect: Effect) -> None:
    for name in _CPU_ONLY_FIELDS:
        if getattr(effect, name) not in (None, ()):
            raise refusal(f"Effect.{name}")
    look = effect.look
    if isinstance(look, looks.Ribbon):
        raise refusal("Ribbon")
    if isinstance(look, looks.Object) and isinstance(look.members[0], Mesh):
        raise refusal("Object of meshes")


def validate(flight: ParticlePass, component: Any) -> None:
    if isinstance(component, Formula):
        kind: type = type(component)
        flight.try_translating(compiled(kind))
    if isinstance(component, Emitter | spawn | SpringPoints) and component.effect is not None:
        validate_effect(component.effect)
