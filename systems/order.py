"""The order of a step."""

from tuftfx.systems.deflectors.system import Deflectors
from tuftfx.systems.emission.system import Emission
from tuftfx.systems.events import Events
from tuftfx.systems.grass.system import Grass
from tuftfx.systems.interactors.system import Interactors
from tuftfx.systems.lifetime import Lifetime
from tuftfx.systems.motion import Motion
from tuftfx.systems.simulation import System
from tuftfx.systems.springs import Springs
from tuftfx.systems.transforms import Transforms

STEP: tuple[type[System], ...] = (
    Transforms,
    Lifetime,
    Emission,
    Interactors,
    Motion,
    Deflectors,
    Springs,
    Grass,
    Events,
)
