"""The outline, the viewport and the timeline, as a user works them."""

import numpy as np
import pygame
import pytest

import tuftfx as fx
from tuftfx.editing.document import SceneDocument
from tuftfx.editor import theme

ENTITY = ("entities", "effect")
PARTS = (*ENTITY, "Composite", "emitters")
POSITION = (*ENTITY, "Transform", "position")
CTRL = pygame.KMOD_LCTRL


def paused(open_editor, document=None, seconds=0.5, **options):
    ui = open_editor(document or SceneDocument.new(), **options)
    ui.timeline.is_playing = False
    ui.timeline.seek(seconds)
    ui.frames()
    return ui


def on_screen(ui, point):
    return pygame.Vector2(*ui.viewport.view.to_screen(np.array([*point, 0][:3], float)))


def handle(ui, kind, index=0):
    return on_screen(ui, [each for each in ui.viewport.handles() if each.kind == kind][index].point)


def still_dot(**fields):
    effect = fx.Effect(life=9, color="red", **{"size": 12, "look": fx.Sprite("square")} | fields)
    return fx.Emitter(effect, fx.Bursts((0, 1)))


def red_box(ui):
    """Where the viewport is red, in points."""
    picture = ui.screenshot()
    (box,) = pygame.mask.from_threshold(picture, "red", (40, 40, 40)).get_bounding_rects()
    return pygame.FRect([side / ui.gui.scale for side in box])


def test_the_outline_adds_renames_reorders_and_deletes(open_editor):
    ui = paused(open_editor)
    original, name = ui.document.text, "火 ##2 100%s"
    ui.click("Add", "Burst emitter")
    ui.click(ui.find("emitter", 0), count=2)
    ui.type(name)
    assert ui.shows(name)
    ui.key(pygame.K_d, CTRL)
    ui.drag(ui.find(f"{name}_2", 0), ui.find(name, 0))
    assert [part.name for part in ui.document.get(PARTS)][1:] == [f"{name}_2", name]
    ui.click("Move up")
    assert ui.document.get(PARTS)[0].name == f"{name}_2"
    ui.click(ui.find(name, 0), button=pygame.BUTTON_RIGHT)
    ui.click("Delete")
    assert len(ui.document.get(PARTS)) == 2
    for _ in range(6):
        ui.key(pygame.K_z, CTRL)
    assert ui.document.text == original
    ui.key(pygame.K_y, CTRL)
    assert len(ui.document.get(PARTS)) == 2


def test_keys_go_to_a_name_while_it_is_typed(open_editor):
    ui = paused(open_editor)
    ui.key(pygame.K_F2)
    ui.type("ab", enter=False)
    for key in (pygame.K_HOME, pygame.K_DELETE, pygame.K_m, pygame.K_SPACE, pygame.K_RETURN):
        ui.key(key)
    assert list(ui.document.get(("entities",))) == ["b"]
    assert not (ui.document.muted)
    assert not (ui.timeline.is_playing)
    ui.key(pygame.K_F2)
    ui.type(" ")
    assert ui.shows("a name cannot be empty")
    ui.click("Add")
    ui.key(pygame.K_ESCAPE)
    assert not ui.shows("Burst emitter")


def test_a_shortcut_keeps_its_modifier_when_it_is_let_go_within_a_frame(open_editor):
    ui = paused(open_editor)
    ui.send(pygame.KEYDOWN, key=pygame.K_LCTRL, mod=CTRL, scancode=0)
    ui.gui.handle(pygame.event.Event(pygame.KEYDOWN, key=pygame.K_d, mod=CTRL, scancode=0))
    ui.send(pygame.KEYUP, key=pygame.K_LCTRL, mod=0, scancode=0)
    assert len(ui.document.get(("entities",))) == 2


def test_mute_and_solo_change_only_the_preview(open_editor):
    ui = paused(open_editor, SceneDocument.new(fx.Composite(still_dot(), still_dot(), still_dot())))
    assert ui.shows("3 particles")
    ui.select((*PARTS, 1))
    ui.click("Mute")
    assert ui.shows("2 particles")
    ui.click("Mute", "Solo")
    assert ui.shows("1 particle ")
    assert not ui.document.is_modified


@pytest.mark.parametrize("scale", [1, 2])
def test_handles_stay_on_the_picture_through_a_pan_and_a_zoom(open_editor, scale):
    document = SceneDocument.new(still_dot())
    document.update(("camera",), {"scroll": (200, 130), "zoom": 1.5, "rotation": 90})
    ui = paused(open_editor, document, size=(1024 * scale, 640 * scale), scale=scale)
    ui.key(pygame.K_h)
    before, corner = red_box(ui), pygame.Vector2(ui.find("viewport").topleft)
    ui.drag(corner + pygame.Vector2(20), corner + pygame.Vector2(50, 40))
    ui.move(moved := pygame.Vector2(before.center) + pygame.Vector2(30, 20))
    ui.wheel(4)
    after = red_box(ui)
    assert after.width == pytest.approx(2 * before.width, abs=2.5)
    assert moved.distance_to(after.center) < 2 > handle(ui, "position").distance_to(after.center)


def test_a_drag_of_a_handle_is_one_step_to_undo(open_editor):
    ui = paused(open_editor)
    ui.drag(start := handle(ui, "position"), start + pygame.Vector2(40, -25))
    assert ui.document.get(POSITION) == (520, 275)
    ui.drag(handle(ui, "aim"), handle(ui, "position") + pygame.Vector2(0, -70))
    assert ui.document.get((*ENTITY, "Emitter", "direction")) == (0, -1)
    ui.drag(handle(ui, "spread"), handle(ui, "position") + pygame.Vector2(50, -50))
    assert ui.document.get((*ENTITY, "Emitter", "effect", "spread")) == 45
    ui.click(*["Undo (Ctrl+Z)"] * 3)
    assert not ui.document.is_modified


def test_a_click_picks_an_outline_or_a_particle(open_editor):
    document = SceneDocument.new(fx.Composite(still_dot(), still_dot(velocity=(0, -200))))
    ui = paused(open_editor, document)
    ui.click("Add", "Deflector", "Sphere deflector")
    opened = ui.editor.workspace.opened
    ui.click(on_screen(ui, (480, 200)))
    assert opened.selection == (*PARTS, 1)
    ui.click(on_screen(ui, (440, 450)))
    assert opened.selection == ("entities", "sphere_deflector")
    ui.drag(handle(ui, "size"), handle(ui, "size") + pygame.Vector2(9, -15))
    assert ui.document.get((*opened.selection, "SphereDeflector", "radius")) == 25


def test_in_3d_it_orbits_and_an_arrow_moves_along_its_axis(open_editor):
    ui = paused(open_editor, SceneDocument.new(still_dot(size=0.3), dims=3))
    corner, before = pygame.Vector2(ui.find("viewport").topleft), ui.viewport.view.camera()
    ui.drag(corner + pygame.Vector2(20), corner + pygame.Vector2(120, 50))
    after = ui.viewport.view.camera()
    assert after.position[0] < -3
    assert after.position[1] > before.position[1]
    tip = next(each.point for each in ui.viewport.handles() if each.kind == "axis")
    ui.drag(on_screen(ui, tip), on_screen(ui, tip + np.array((0.5, 0, 0))))
    assert ui.document.get(POSITION) == (pytest.approx(0.5, abs=0.05), 0, 0)
    where = handle(ui, "position")
    ui.key(pygame.K_h)
    assert where.distance_to(red_box(ui).center) < 2


def test_dragging_about_leaves_a_trail_and_changes_nothing(open_editor):
    ui = open_editor(SceneDocument.new(fx.Emitter(fx.Effect(life=9), fx.PerDistance(0.5))))
    assert ui.shows("try Drag about")
    ui.click("Drag about")
    ui.drag(on_screen(ui, (400, 300)), on_screen(ui, (500, 300)))
    assert len(ui.timeline.scene.world.particles()) == pytest.approx(50, abs=2)
    ui.click("Edit")
    assert not (ui.document.is_modified)
    assert not (ui.timeline.scene.world.stats.alive)


def test_a_screenshot_lines_up_with_the_pixels_of_the_game(open_editor, tmp_path):
    picture = pygame.Surface((960, 540))
    picture.fill("blue", (480, 270, 480, 270))
    pygame.image.save(picture, tmp_path / "game.png")
    dot = still_dot(size=4, look=fx.Sprite("square", crisp=True))
    ui = paused(open_editor, SceneDocument.new(dot, crisp=True))
    ui.click("Show handles (H)", "Background")
    ui.drop(tmp_path / "game.png")
    ui.click("Light")
    assert min(ui.screenshot().get_at(on_screen(ui, (140, 120)))) > 230
    ui.click("Screenshot", "Restart (R)", "Step forward (Period)")
    box, shown = red_box(ui), ui.screenshot()
    x, y = map(round, box.center)
    assert box.size == (12, 12)
    assert [shown.get_at((x + dx, y + 20)).b for dx in (-1, 0)] == [0, 255]


def test_the_timeline_scrubs_both_ways_and_steps(open_editor):
    ui = open_editor(SceneDocument.new())
    track = ui.find("timeline").inflate(-12, 0)
    ui.drag(track.move(100, 0).center, (track.left + track.width / 4, track.centery))
    assert (ui.timeline.time, ui.editor.is_moving) == (pytest.approx(1), False)
    digest = ui.timeline.scene.world.digest()
    ui.click("Step forward (Period)")
    assert ui.timeline.time == pytest.approx(61 / 60)
    ui.key(pygame.K_COMMA)
    assert ui.timeline.scene.world.digest() == digest
    ui.key(pygame.K_SPACE)
    assert ui.timeline.time > 1
    assert ui.editor.is_moving


def test_the_start_of_a_bar_is_dragged_to_delay_its_emitter(open_editor):
    ui = paused(open_editor, SceneDocument.new(fx.Composite(still_dot(), still_dot())))
    quarter, grip = (ui.find("timeline").width - 12) / 4, ui.find(f"delay of {(*PARTS, 1)}")
    expected = ui.timeline.length / 4
    ui.drag(grip, grip.move(quarter, 0))
    assert [part.delay for part in ui.document.get(PARTS)] == [0, pytest.approx(expected, abs=0.03)]
    assert ui.shows("1 particle ")


def test_an_installed_font_that_cannot_be_read_is_left_out(open_editor, monkeypatch, tmp_path):
    (broken := tmp_path / "broken.ttc").write_bytes(b"ttcf" + bytes(400))
    monkeypatch.setattr(theme, "_fallback_fonts", lambda: [str(broken)])
    assert open_editor(SceneDocument.new()).find("Add").width > 30


def test_a_tiny_window_and_an_empty_scene_are_drawn(open_editor):
    ui = paused(open_editor, size=(90, 40))
    ui.key(pygame.K_DELETE)
    assert ui.document.get(("entities",)) == {}
    ui.gui.canvas.size = (1024, 640)
    ui.frames(2)
    ui.click(ui.find("viewport"))
    assert ui.shows("There is nothing here yet")
