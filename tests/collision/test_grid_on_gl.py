"""Many deflectors on the GL back end, which is sent only what changes."""

import numpy as np
import pygame
import pytest
from support import FOREVER
from support.gpu import device, strict_device  # noqa: F401
from support.pictures import near

import tuftfx as fx

pytestmark = pytest.mark.usefixtures("device")
COUNT = 300


def landings(world):
    """What a particle that falls toward each box's first place hits, and where."""
    world.step(2)
    drop = FOREVER.replace(velocity=(0, 3000), contact="die")
    world.burst(drop, COUNT, shape=pygame.Rect(0, 0, 20 * COUNT, 1))
    world.step()
    hits = world.hits()
    world.clear()
    return hits.entity.tolist(), hits.position


def row_of_boxes(backend):
    world = fx.World(backend=backend)
    boxes = [world.add(fx.Transform((20 * nth, 30)), fx.BoxDeflector(16)) for nth in range(COUNT)]
    return world, boxes


def test_collision_agrees_with_the_cpus_as_a_level_changes():
    found = {}
    for backend in ("gl", "cpu"):
        world, boxes = row_of_boxes(backend)
        found[backend] = seen = [landings(world)]
        snapshot = world.snapshot()
        for box in boxes[:20]:
            world.teleport(box, np.add(world.get(box, fx.Transform).position, (1e6, 1e6)))
        world.add(fx.BoxDeflector(1e7))
        seen.append(landings(world))
        for box in boxes[100:]:
            world.remove(box)
        seen.append(landings(world))
        world.restore(snapshot)
        seen.append(landings(world))
    for (entities, positions), (cpus, cpu_positions) in zip(*found.values(), strict=True):
        assert entities == cpus
        assert len(entities) > 40
        near(positions, cpu_positions, 0.01)


def test_moving_one_deflector_uploads_a_small_part_of_the_level(monkeypatch):
    from tuftfx.compute.device.buffers import Buffer

    def counted(buffer, parts):
        sizes.extend(len(content) for _, content in parts)
        write_parts(buffer, parts)

    sizes, write_parts = [], Buffer.write_parts
    monkeypatch.setattr(Buffer, "write_parts", counted)
    world, boxes = row_of_boxes("gl")
    world.burst(FOREVER, 1)
    world.step(2)
    whole_level = sum(sizes)
    sizes.clear()
    world.get(boxes[0], fx.Transform).position = (0, 45)
    world.step()
    assert 0 < sum(sizes) < whole_level / 5
