"""Translates when a node's particles are born."""

import math

from tuftfx.components.curves import Curve
from tuftfx.components.emitter import MAX_PREWARM
from tuftfx.components.generators import Bursts, Generator, Periodic, Rate
from tuftfx.formats.curve_fitting import number_or_range, short_float
from tuftfx.formats.godot.launch import Fields
from tuftfx.formats.godot.particles import ParticleNode

_FRAME = 1 / 60
_INSTANT = 1e-3  # seconds: births within this are one burst
_VISIBLE_JITTER = 0.1  # seconds
_SMOOTH_FPS = 24  # with fewer steps a second, motion looks jerky


def schedule_of(particles: ParticleNode, delay: float) -> tuple[Generator, Fields]:
    """An emitter's generator and the fields of its timing. It starts after `delay` seconds.

    Godot gives birth to its `amount` once in each lifetime, evenly over the first part of it.
    Explosiveness shortens that part.
    """
    node, amount = particles.node, particles.amount
    _note_stepping(particles)
    cycle = max(particles.lifetime, _FRAME)  # no particle restarts twice in a frame
    span = cycle * (1 - node.number("explosiveness", within=(0, 1)))
    # A whole number of cycles can be skipped, once the first particles and their children are gone.
    prewarm = node.number("preprocess", within=(0, math.inf))
    prewarm = min(prewarm, 4 * cycle + prewarm % cycle, MAX_PREWARM)
    fields: Fields = {"prewarm": short_float(prewarm), "delay": delay}
    if node.flag("one_shot"):
        if span < _INSTANT:
            return Bursts((0, amount)), fields
        return Rate(amount / span), fields | {"duration": span}
    if span == cycle:
        return _stream(particles, cycle), fields
    if delay:
        node.note("emitting", "it starts at once, and not when its animation starts it")
    fields |= {"duration": cycle, "loop": True, "delay": 0}  # each loop would wait again
    if span < _INSTANT:
        return Bursts((0, amount)), fields
    return Rate(Curve({0: amount / span, span: 0}, ease="step")), fields


def _note_stepping(particles: ParticleNode) -> None:
    node = particles.node
    is_smoothed = particles.is_gpu and node.flag("interpolate", True)
    if 0 < node.number("fixed_fps") < _SMOOTH_FPS and not is_smoothed:
        node.note("fixed_fps", "it is left out, so particles move in every step of their world")
    if particles.is_gpu and node.number("interp_to_end"):
        node.note("interp_to_end", "it is left out, so particles keep their whole lives")


def _stream(particles: ParticleNode, cycle: float) -> Generator:
    # The CPU node restarts a particle as soon as it dies, so shorter lives leave as many alive.
    seconds = cycle if particles.is_gpu else max(particles.mean_life, _FRAME)
    interval = seconds / particles.amount
    # Randomness puts off each birth by up to this, which among quick births does not show.
    jitter = interval * particles.node.number("randomness", within=(0, 1))
    if jitter < _VISIBLE_JITTER:
        return Rate(particles.amount / seconds)
    reach = jitter / math.sqrt(2)  # the same variance as the gap between two such births
    return Periodic(number_or_range(interval - reach, interval + reach))
