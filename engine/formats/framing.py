"""Chooses a camera, a moment and a sky that show an effect well, by running it once unseen."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tuftfx.components.composite import EmitterOrComposite, parts_of
from tuftfx.components.effect import Effect, inner_effects
from tuftfx.components.looks import Sprite, frame_layout, textures_of
from tuftfx.components.transform import Transform
from tuftfx.render.cameras import Camera2D
from tuftfx.world.world import World

# Close together at first, because a flash is over in a few steps. The last is at 10 s.
_SAMPLED_STEPS = sorted({round(600 ** (n / 49)) for n in range(50)})
_MAX_PARTICLE_STEPS = 20_000_000  # so that a huge effect still opens quickly
_FAINTEST = 8  # of 255: the least alpha that counts as visible
_STRAYS = 0.02  # the share of particles that may be out of view on each side
_FILL = 0.9  # the share of the picture that a shrunk effect fills
_TINY = 0.1  # an effect that fills less than this share is enlarged
_MAX_ZOOM = 100
_LEGIBLE_SIZE = 48  # pixels: smaller particles are shrunk only to show all of their source
_SOURCE_TIME = 0.2  # seconds: what shows this early is where particles come from
_STEADY_TIMES = (1, 5)  # seconds between which an endless effect's picture is taken
_DARK = 48  # of 255: an effect with no brighter channel is lost on black


class Framing(NamedTuple):
    """How to show an effect. `camera` is None if it is in view as it stands.

    `sky` is black, as in the editors: over anything else, some blends show each sprite's square.
    It is grey for an effect that would not show on black.
    """

    camera: Camera2D | None
    picture_time: float
    sky: str = "black"


class _Image(NamedTuple):
    """What a look multiplies a particle's size by, across and down, and its colour at most."""

    width: float = 1
    height: float = 1
    brightness: float = 1


class _Sample(NamedTuple):
    """The visible particles at one time. `fullness` grows with their area and their spread.

    `recent_corners` leaves out the older particles of a prewarm, which may be far from the source.
    """

    time: float
    corners: NDArray[np.float64]
    recent_corners: NDArray[np.float64]
    has_spread: bool
    median_size: float
    fullness: float
    brightest: float


def framing_of(emitter: EmitterOrComposite, place: Transform, size: tuple[int, int]) -> Framing:
    """The framing of a 2D emitter at `place`, for a picture of `size` pixels."""
    effects = _effects_in(emitter)
    samples, has_finished = _trial_run(emitter, place, _images_of(effects))
    if not samples:
        return Framing(None, _STEADY_TIMES[0])
    steady = [each for each in samples if _STEADY_TIMES[0] <= each.time <= _STEADY_TIMES[1]]
    candidates = samples if has_finished else steady or samples
    fullest = max(each.fullness for each in candidates)
    picture_time = next(each.time for each in candidates if each.fullness >= 0.9 * fullest)
    # Dim particles that add up can be bright together.
    can_add = any(each.look and each.look.blend not in ("alpha", "multiply") for each in effects)
    sky = "black" if can_add or max(each.brightest for each in samples) >= _DARK else "gray50"
    return Framing(_camera(samples, np.array(size)), picture_time, sky)


def _trial_run(
    emitter: EmitterOrComposite, place: Transform, images: dict[Effect, _Image]
) -> tuple[list[_Sample], bool]:
    """A sample for each time at which something shows, and whether the emitter finished."""
    samples: list[_Sample] = []
    done = work = 0
    with World(backend="cpu") as world:
        world.add(place, emitter)
        for step in _SAMPLED_STEPS:
            world.step(step - done)
            if any(event.kind == "finished" for event in world.events()):
                return samples, True
            if sample := _sample(world, images):
                samples.append(sample)
            done, work = step, work + (step - done) * world.stats.alive
            if work > _MAX_PARTICLE_STEPS:
                break
    return samples, False


def _effects_in(emitter: EmitterOrComposite) -> set[Effect]:
    """Those of its parts, and all that they set off."""
    found: set[Effect] = set()
    level = {part.effect for part in parts_of(emitter)}
    while level:
        found |= level
        level = {inner for each in level for inner in inner_effects(each)} - found
    return found


def _images_of(effects: set[Effect]) -> dict[Effect, _Image]:
    """For each effect whose particles' size and colour do not say how they are drawn."""
    images = {each: _image_of(each.look) for each in effects if isinstance(each.look, Sprite)}
    return {effect: image for effect, image in images.items() if image != _Image()}


def _image_of(look: Sprite) -> _Image:
    images, grid = [each.pixels for each in set(textures_of(look))], frame_layout(look)[1:]
    width, height = np.max([each.shape[1::-1] for each in images], axis=0) / grid
    brightest = max(each[each[..., 3] >= _FAINTEST, :3].max(initial=0) for each in images)
    unit = 1 if look.native_size else width
    return _Image(width / unit, height / unit, 0 if look.blend == "multiply" else brightest / 255)


def _sample(world: World, images: dict[Effect, _Image]) -> _Sample | None:
    particles = world.particles()
    shows = (particles.color[:, 3] >= _FAINTEST) & (particles.size > 0)
    if not shows.any():
        return None
    factors = np.ones((len(particles), len(_Image._fields)))
    for effect, image in images.items():
        factors[np.isin(particles.id, world.particles(effect).id)] = image
    across, down, brightness = factors[shows].T
    centers, widths = particles.position[shows].astype(float), particles.size[shows] * across
    # A sprite may be turned any way, so its longer side counts for both.
    sizes = np.maximum(widths, particles.size[shows] * down * np.abs(particles.aspect[shows]))
    corners = _corners(centers, sizes)
    is_recent = particles.age[shows] <= world.time + _SOURCE_TIME
    recent = _corners(centers[is_recent], sizes[is_recent]) if is_recent.any() else corners
    area = (widths * sizes * particles.color[shows, 3]).sum()
    fullness = math.sqrt(area) * math.hypot(*corners[1] - corners[0])
    has_spread = bool(np.ptp(centers, axis=0).any())
    brightest = (particles.color[shows, :3].max(axis=1) * brightness).max()
    median = float(np.median(widths))
    return _Sample(world.time, corners, recent, has_spread, median, fullness, brightest)


def _corners(centers: NDArray[np.float64], sizes: NDArray[np.float64]) -> NDArray[np.float64]:
    low = np.quantile(centers - sizes[:, None] / 2, _STRAYS, axis=0)
    return np.array([low, np.quantile(centers + sizes[:, None] / 2, 1 - _STRAYS, axis=0)])


def _camera(samples: list[_Sample], size: NDArray[np.int64]) -> Camera2D | None:
    """An effect keeps its own scale if it can, so that its frames can be used as sprites.

    Many effects send particles far off any screen. Those are not followed until all are specks.
    """
    whole, early = _box([each.corners for each in samples]), samples[0].time + _SOURCE_TIME
    source = _box([each.recent_corners for each in samples if each.time <= early])
    share, source_share = (float((np.ptp(box, axis=0) / size).max()) for box in (whole, source))
    if share > 1:
        legible = _LEGIBLE_SIZE / max(each.median_size for each in samples)
        zoom = max(_FILL / share, min(1, legible, 1 / max(source_share, 1)), 1 / _MAX_ZOOM)
    elif 0 < share < _TINY and any(each.has_spread for each in samples):
        zoom = min(math.floor(0.5 / share), _MAX_ZOOM)  # whole, for pixel art
    elif (whole >= 0).all() and (whole <= size).all():
        return None
    else:
        zoom = 1
    view = size / zoom
    slack = np.maximum(_FILL * view - np.ptp(source, axis=0), 0) / 2
    # The source stays in view, off centre as far as the effect is lopsided.
    shift = (whole - source).mean(axis=0) * view / np.maximum(np.ptp(whole, axis=0), view)
    middle = source.mean(axis=0) + shift.clip(-slack, slack)
    return Camera2D(np.round((middle - view / 2) * zoom) / zoom, zoom=zoom)


def _box(boxes: list[NDArray[np.float64]]) -> NDArray[np.float64]:
    """The lowest and the highest corner of all the boxes."""
    corners = np.concatenate(boxes)
    return np.array([corners.min(axis=0), corners.max(axis=0)])
