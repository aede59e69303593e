"""Particles, springs and grass for Python games.

Everything public is listed here, or in `tuftfx.presets`, `tuftfx.gl` and `tuftfx.testing`.
"""

import importlib
import sys
from typing import TYPE_CHECKING

from tuftfx import pygame_check as _  # noqa: F401  # it must look before pygame is imported
from tuftfx.components.composite import Composite
from tuftfx.components.curves import Curve, Gradient
from tuftfx.components.deflectors import (
    BoxDeflector,
    CylinderDeflector,
    InfinitePlaneDeflector,
    MeshDeflector,
    PlaneDeflector,
    SphereDeflector,
)
from tuftfx.components.effect import Child, Effect
from tuftfx.components.emitter import Emitter, ParticleSet
from tuftfx.components.follow import Follow
from tuftfx.components.formula import Formula
from tuftfx.components.generators import Burst, Bursts, EvenRing, Fill, PerDistance, Periodic, Rate
from tuftfx.components.grass import GrassPatch, Pusher
from tuftfx.components.image_shape import ImageShape
from tuftfx.components.interactors import (
    Atmosphere,
    DisruptionBox,
    GlobalWind,
    Gravity,
    KillZone,
    LocalWind,
    Magnet,
    MutationBox,
    Tunnel,
    Turbulence,
    Vortex,
)
from tuftfx.components.looks import (
    Line,
    Object,
    OrientedSprite,
    Point,
    RadialSprite,
    Ribbon,
    Sprite,
)
from tuftfx.components.mesh import Mesh
from tuftfx.components.shapes import (
    BoxShape,
    CircleShape,
    CurveShape,
    CylinderShape,
    DiscShape,
    LineShape,
    MaskShape,
    MeshShape,
    PointShape,
    PointsShape,
    RectangleShape,
    SphereShape,
)
from tuftfx.components.skin import Skin
from tuftfx.components.spawn import spawn
from tuftfx.components.springs import Attractor, SpringPoints
from tuftfx.components.tile_legend import Tile
from tuftfx.components.tiles import TileDeflector, TileShape
from tuftfx.components.transform import Transform
from tuftfx.components.variation import between, choice, driven, vary
from tuftfx.render.cameras import Camera2D, Camera3D, MatrixCamera
from tuftfx.scene import Canvas, Scene
from tuftfx.systems.kernels.primitives import Vec
from tuftfx.systems.simulation import Event
from tuftfx.world.adapters import WorldProcessor, WorldSprite
from tuftfx.world.grass_view import GrassView
from tuftfx.world.particle_edit import ParticleEdit
from tuftfx.world.queries import Hits, Particles, Stats
from tuftfx.world.snapshot import Snapshot
from tuftfx.world.validation import EntityError
from tuftfx.world.world import World

__all__ = [
    "Atmosphere",
    "Attractor",
    "BoxDeflector",
    "BoxShape",
    "Burst",
    "Bursts",
    "Camera2D",
    "Camera3D",
    "Canvas",
    "Child",
    "CircleShape",
    "Composite",
    "Curve",
    "CurveShape",
    "CylinderDeflector",
    "CylinderShape",
    "DiscShape",
    "DisruptionBox",
    "Effect",
    "Emitter",
    "EntityError",
    "EvenRing",
    "Event",
    "Fill",
    "Follow",
    "Formula",
    "GlobalWind",
    "Gradient",
    "GrassPatch",
    "GrassView",
    "Gravity",
    "Hits",
    "ImageShape",
    "InfinitePlaneDeflector",
    "KillZone",
    "Line",
    "LineShape",
    "LocalWind",
    "Magnet",
    "MaskShape",
    "MatrixCamera",
    "Mesh",
    "MeshDeflector",
    "MeshShape",
    "MutationBox",
    "Object",
    "OrientedSprite",
    "ParticleEdit",
    "ParticleSet",
    "Particles",
    "PerDistance",
    "Periodic",
    "PlaneDeflector",
    "Point",
    "PointShape",
    "PointsShape",
    "Pusher",
    "RadialSprite",
    "Rate",
    "RectangleShape",
    "Ribbon",
    "Scene",
    "Skin",
    "Snapshot",
    "SphereDeflector",
    "SphereShape",
    "SpringPoints",
    "Sprite",
    "Stats",
    "Tile",
    "TileDeflector",
    "TileShape",
    "Transform",
    "Tunnel",
    "Turbulence",
    "Vec",
    "Vortex",
    "World",
    "WorldProcessor",
    "WorldSprite",
    "between",
    "choice",
    "driven",
    "load_effect",
    "load_scene",
    "save_effect",
    "save_scene",
    "spawn",
    "vary",
]

# A pickle names the module of each class in it, and older ones name these.
sys.modules["tuftfx.admission"] = sys.modules[EntityError.__module__]
sys.modules["tuftfx.reading"] = sys.modules[Particles.__module__]

# Last, because presets are built on the names above.
from tuftfx.scenes import presets as presets  # noqa: E402

if TYPE_CHECKING:
    from tuftfx.formats.load import load_effect, load_scene
    from tuftfx.formats.save import save_effect, save_scene
else:

    def __getattr__(name: str) -> object:
        # Found on first use, because not every game reads files.
        if name in ("load_effect", "load_scene"):
            return getattr(importlib.import_module("tuftfx.formats.load"), name)
        if name in ("save_effect", "save_scene"):
            return getattr(importlib.import_module("tuftfx.formats.save"), name)
        if name == "__version__":
            return importlib.import_module("importlib.metadata").version("tuftfx")
        # A guess such as TileMap is nearer in its first word than in its spelling.
        alike = [known for known in __all__ if known[:4].lower() == name[:4].lower()]
        hint = f"; there is {', '.join(alike)}" if alike else ""
        raise AttributeError(f"module 'tuftfx' has no attribute {name!r}{hint}")

    def __dir__() -> list[str]:
        return [*__all__, "presets"]
