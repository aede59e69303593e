"""Refuses what backend="gl" cannot run. Each is refused by name, when it is added or assigned."""

from tuftfx.components.composite import Composite
from tuftfx.components.effect import Effect
from tuftfx.components.emitter import Emitter
from tuftfx.components.formula import Formula
from tuftfx.components.spawn import spawn
from tuftfx.components.springs import SpringPoints
from tuftfx.compute.simulation.particle_pass import ParticlePass
from tuftfx.render.geometry.looks import LOOKS
from tuftfx.systems.interactors.custom import compile_formula

_CPU_ONLY_FIELDS = ("attached", "on_birth", "on_death", "on_hit", "message")


def _refusal(name: str) -> ValueError:
    return ValueError(f'{name}: backend="gl" cannot run this, so use a World with backend="cpu"')


def validate_effect(effect: Effect) -> None:
    """Raise if an effect has a field or a look that only the CPU can run."""
    for name in _CPU_ONLY_FIELDS:
        if getattr(effect, name) not in (None, ()):
            raise _refusal(f"Effect.{name}")
    _, kind = LOOKS.find(effect.look)
    if kind.cpu_only:
        raise _refusal(kind.cpu_only)


def validate(particle_pass: ParticlePass, component: object) -> None:
    """Raise if a component has such an effect, or is a formula that cannot become GLSL."""
    if isinstance(component, Formula):
        kind: type = type(component)
        particle_pass.try_translating(compile_formula(kind))
    if isinstance(component, Emitter | spawn | SpringPoints) and component.effect is not None:
        validate_effect(component.effect)
    for part in component.emitters if isinstance(component, Composite) else ():
        validate_effect(part.effect)
