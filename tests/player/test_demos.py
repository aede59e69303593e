"""What the demos' scene tests, in tests/scenes/, cannot see."""

import numpy as np
import pygame
import pytest
from support import ROOT, pixels_of

import tuftfx as fx
from tuftfx.catalogue import demo_names
from tuftfx.scenes import fireflies, fireworks, forces, fountain, galaxy
from tuftfx.scenes.scenery.geometry_3d import point_under_pixel


def key(code):
    return pygame.event.Event(pygame.KEYDOWN, key=code)


def mouse(kind, at, button=pygame.BUTTON_LEFT):
    return pygame.event.Event(kind, pos=at, button=button)


def run(demo, frames):
    for _ in range(frames):
        demo.update(1 / 60)
    surface = pygame.Surface(demo.size, depth=32)
    demo.world.draw(surface, camera=demo.camera, debug=demo.debug)
    return pixels_of(surface)


def test_every_demo_has_a_scene_test_that_pytest_collects(request):
    assert request.config.pluginmanager.has_plugin("tuftfx"), "install the project again"
    for name in demo_names():
        assert f'scene = "{name}"' in (ROOT / "tests" / "scenes" / f"test_{name}.toml").read_text()


def test_the_fountain_follows_the_mouse_and_has_five_modes():
    demo, looks = fountain.Fountain(), []
    demo.handle(mouse(pygame.MOUSEMOTION, (200, 300)))
    for code in range(pygame.K_1, pygame.K_6):
        demo.handle(key(code))
        demo.world.clear()
        assert run(demo, 30).any(axis=2).sum() > 1500
        looks.append(type(demo.jet.effect.look))
    assert looks == [fx.Point, fx.Line, fx.Sprite, fx.OrientedSprite, fx.RadialSprite]
    np.testing.assert_allclose(demo.world.particles().position[-1], (200, 300), atol=12)


@pytest.mark.parametrize("shell", range(1, len(fireworks.SHELLS) + 1))
def test_each_firework_bursts_where_it_was_clicked(shell):
    demo = fireworks.Fireworks()
    for event in (
        key(pygame.K_a),
        key(pygame.K_0 + shell),
        mouse(pygame.MOUSEBUTTONDOWN, (300, 200)),
    ):
        demo.handle(event)
    assert run(demo, 115)[100:300, 200:400].max(axis=2).mean() > 2
    np.testing.assert_allclose(demo.world.particles(fireworks.FLASH).position, [(300, 200)], atol=3)


def test_every_force_can_be_placed_dragged_and_deleted():
    demo, kinds = forces.Forces(), set()
    demo.handle(key(pygame.K_c))
    for row, make in enumerate(forces.TOOLS.values()):
        demo.handle(
            mouse(pygame.MOUSEBUTTONDOWN, (50, forces.PALETTE_TOP + row * forces.ROW_HEIGHT + 9))
        )
        demo.handle(mouse(pygame.MOUSEBUTTONDOWN, (400, 300)))
        demo.handle(mouse(pygame.MOUSEMOTION, (220, 160)))
        demo.handle(mouse(pygame.MOUSEBUTTONUP, (220, 160)))
        run(demo, 4)
        (entity,) = demo.placed
        kinds.add(type(demo.world.get(entity, type(make()))).__name__)
        assert demo.world.get(entity, fx.Transform).position == (220, 160)
        demo.handle(mouse(pygame.MOUSEBUTTONDOWN, (225, 165), pygame.BUTTON_RIGHT))
        assert entity not in demo.world
    modules = (
        "tuftfx.components.interactors",
        "tuftfx.components.deflectors",
        "tuftfx.components.tiles",
    )
    assert kinds | {"TileShape"} == {n for n in fx.__all__ if getattr(fx, n).__module__ in modules}


def test_the_game_can_be_won_and_lost(scene_test):
    test = scene_test("fireflies")
    game = test.scene
    test.click((100, 100))
    test.burst("fly", 20, at=(838, 280))
    test.wait(0.1)
    for pointer in ((100, 100), game.webs[0][0].position):  # only those that were led there cost
        test.pointer(pointer)
        test.wait(0.2)
        test.burst("fly", 9, at=game.webs[0][0].position)
        test.wait(0.05)
    test.expect_count(18, effect="snared")
    test.expect_status("night 1: 20 of 50, score 110")
    test.burst("fly", 35, at=(838, 280))
    test.wait(0.1)
    test.click()  # too soon to have read the result
    test.wait(0.8)
    test.expect_status(f"night 1: 50 of 50, score {(50 - 9) * 10 + 45 * 25}")
    test.click()
    game.time_left = 0.05
    test.wait(0.8)
    assert (game.state, len(game.webs), game.status) == ("lost", 3, "night 2: 0 of 60, score 1535")
    test.click()
    test.wait(0.1)
    test.expect_status("night 1: 0 of 50, score 0")


def test_the_game_ends_after_its_last_night(scene_test):
    test, endings = scene_test("fireflies"), []
    for goal in fireflies.GOALS:
        test.click((100, 100))
        test.burst("fly", goal, at=(838, 280))
        test.wait(0.8)
        endings.append(test.scene.messages()[0])
    assert endings == ["The jar is full"] * 4 + ["You win!"]


def test_a_crowded_sky_sheds_embers_and_no_stars():
    demo = fireworks.Fireworks()
    for event in (
        key(pygame.K_a),
        key(pygame.K_1),
        *[mouse(pygame.MOUSEBUTTONDOWN, (300, 400))] * 9,
    ):
        demo.handle(event)
    run(demo, 110)
    assert len(demo.world.particles(fireworks.STAR)) == 9 * 150
    assert (
        fireworks.MAX_EMBERS
        <= len(demo.world.particles(fireworks.EMBER))
        <= 2 * fireworks.MAX_EMBERS
    )


@pytest.mark.parametrize(("up", "level"), [((0, 1, 0), 0.7), ((0, 0, 1), 0)])
def test_what_is_pointed_at_is_drawn_under_the_pointer(up, level):
    camera, world = fx.Camera3D((3, 5, 8), up=up), fx.World(dims=3)
    point = point_under_pixel(camera, (200, 100), (150.5, 70.5), level)
    world.burst(fx.Effect(look=fx.Point()), 1, at=point)
    surface = pygame.Surface((200, 100), depth=32)
    world.draw(surface, camera=camera)
    assert (point @ up, surface.get_at((150, 70)).r) == (pytest.approx(level), 255)


@pytest.mark.parametrize(("name", "fewest"), [("meadow", 5500), ("campfire", 4000), ("hair", 1024)])
def test_the_demos_of_grass_are_not_thinned(name, fewest):
    demo = fx.load_scene(name)
    patches = [entity for key, entity in demo.entities.items() if key.endswith(("grass", "hair"))]
    assert sum(len(demo.world.grass(entity)) for entity in patches) >= fewest


def test_the_galaxy_grows_with_room_to_spare_and_starts_again_when_overloaded():
    demo = galaxy.Galaxy()
    demo.update(1 / 60)
    before = demo.world.stats.alive
    demo.resize(headroom=2)
    demo.world.prewarm(1)
    assert demo.world.stats.alive > 1.3 * before
    demo.resize(headroom=0.1)
    demo.update(1 / 60)
    assert demo.world.stats.alive == pytest.approx(galaxy.MIN_STARS, rel=0.12)
