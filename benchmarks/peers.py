"""The fountain in other libraries, each at its quickest. `pip install -e ".[peers]"` adds them.

None draws. Each function returns contenders, and imports its library only when it is called.
"""

import importlib.util
import math
import random

from harness import Contender

DT, GRAVITY, DRAG = 1 / 60, 400, 0.5
LIFE, SPEED, SPREAD = (1, 2), (200, 400), 25


def births_per_step(alive):
    return round(alive / (sum(LIFE) / 2) * DT)


def particlefx(alive):
    """particlefx's two systems, on numpy and on numba."""
    from particlefx.core import particle_numba, particle_numpy

    def contender(name, system):
        births = births_per_step(alive)
        angles = tuple(math.radians(-90 + side * SPREAD) for side in (-1, 1))

        def step():
            system.emit_burst(0, 0, births, speed_range=SPEED, life_range=LIFE, angle_range=angles)
            system.update(DT)

        return Contender(name, step, lambda: system.particle_count)

    capacity, damping = round(alive * 1.1), 1 - DRAG * DT
    plain = particle_numpy.ParticleSystemNumpy(capacity)
    plain.add_force(particle_numpy.NumpyForceGravity(GRAVITY))
    plain.add_force(particle_numpy.NumpyForceDrag(damping))
    fused = particle_numba.NumbaParticleSystem(capacity, gravity=GRAVITY, drag=damping)
    return [contender("particlefx, numpy", plain), contender("particlefx, numba", fused)]


def panda3d(alive):
    """Panda3D's C++ particle system, which is always 3D."""
    from panda3d import core, physics

    factory, emitter = physics.PointParticleFactory(), physics.PointEmitter()
    factory.set_lifespan_base(sum(LIFE) / 2)
    factory.set_lifespan_spread((LIFE[1] - LIFE[0]) / 2)
    factory.set_terminal_velocity_base(1e6)
    emitter.set_emission_type(emitter.ET_RADIATE)
    emitter.set_amplitude(sum(SPEED) / 2)
    emitter.set_amplitude_spread((SPEED[1] - SPEED[0]) / 2)
    emitter.set_location((0, 0, 1e-3))

    scene, system = core.NodePath("scene"), physics.ParticleSystem()
    system.set_factory(factory)
    system.set_emitter(emitter)
    system.set_pool_size(round(alive * 1.1))
    system.set_birth_rate(DT)
    system.set_litter_size(births_per_step(alive))
    system.set_render_parent(scene)
    holder, forces = physics.PhysicalNode("fountain"), physics.ForceNode("forces")
    holder.add_physical(system)
    for force in (physics.LinearVectorForce(0, 0, -GRAVITY), physics.LinearFrictionForce(DRAG)):
        forces.add_force(force)
        system.add_linear_force(force)
    scene.attach_new_node(holder)
    scene.attach_new_node(forces)
    manager = physics.PhysicsManager()
    manager.attach_linear_integrator(physics.LinearEulerIntegrator())
    manager.attach_physical(system)

    def step(scene=scene):
        system.update(DT)
        manager.do_physics(DT)

    return [Contender("Panda3D", step, system.get_living_particles)]


def arcade(alive):
    """Arcade's emitter. It has a sprite for each particle, so large fountains leave it out."""
    if alive > 10_000:
        return []
    import pyglet

    pyglet.options.shadow_window = False
    from arcade import make_circle_texture, particles

    texture, damping, fallen = (
        make_circle_texture(4, (255, 255, 255)),
        1 - DRAG * DT,
        GRAVITY * DT * DT,
    )

    def pull(particle):
        particle.velocity = particle.change_x * damping, (particle.change_y - fallen) * damping

    def new(emitter):
        angle, speed = math.radians(random.uniform(-SPREAD, SPREAD)), random.uniform(*SPEED) * DT
        velocity = speed * math.sin(angle), speed * math.cos(angle)
        return particles.LifetimeParticle(
            texture, velocity, random.uniform(*LIFE), mutation_callback=pull
        )

    emitter = particles.Emitter((0, 0), particles.EmitInterval(DT / births_per_step(alive)), new)
    return [Contender("Arcade", emitter.update, emitter.get_count)]


def installed(alive):
    """The contenders of every peer that is installed."""
    found = [p for p in (particlefx, panda3d, arcade) if importlib.util.find_spec(p.__name__)]
    return [contender for peer in found for contender in peer(alive)]
