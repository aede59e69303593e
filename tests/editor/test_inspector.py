"""Edits through the inspector with a mouse and a keyboard, and looks at the document."""

import pygame
import pytest
from imgui_bundle import imgui, implot

import tuftfx as fx
from tuftfx.components.variation import Choice
from tuftfx.editing.document import SceneDocument
from tuftfx.editor.workspace import Workspace

EMITTER = ("entities", "e", "Emitter")
EFFECT = (*EMITTER, "effect")
RIGHT = pygame.BUTTON_RIGHT


@pytest.fixture
def inspect(open_editor, tmp_path, monkeypatch):
    """Opens an emitter whose effect has these lines. Nothing is simulated or previewed."""
    monkeypatch.setattr(Workspace, "_draw_middle", lambda _: None)

    def make(effect="", more="", selection=EMITTER):
        file = tmp_path / "effect.toml"
        file.write_text(
            f"tuftfx = 1\n[effects.ember]\n{effect}\n[entities.e]\n"
            f'Emitter = {{ effect = "ember", generators = [{{ Rate = 50 }}] }}\n{more}\n'
        )
        ui = open_editor(SceneDocument.open(file), size=(1024, 900))
        ui.select(selection)
        return ui

    return make


def value(ui, *keys):
    return ui.document.get((*EFFECT, *keys))


def drag_by(ui, target, x, y=0):
    start = pygame.Vector2(ui.find(target).center if isinstance(target, str) else target)
    ui.drag(start, (start.x + x, start.y + y))


def enter(ui, target, text):
    ui.click(target)
    ui.type(text)


def steps_to_undo(document):
    count = 0
    while document.undo_label:
        document.undo()
        count += 1
    return count


def test_the_basic_fields_show_at_once_and_the_rest_unfold_or_are_found(inspect):
    ui = inspect("sway = 3")
    for label in ("Per second", "Life", "Speed", "Spread", "Size", "Colour", "Texture", "Sway"):
        ui.find(label)
    assert not any(map(ui.shows, ("Jitter", "Weight", "Crisp")))
    ui.click("Launch fields", "Emitter")
    assert (ui.shows("Jitter"), ui.shows("Per second")) == (True, False)
    ui.click("Launch fields", "more of look")
    assert (ui.shows("Jitter"), ui.shows("Crisp")) == (False, True)
    ui.wheel(-20)
    ui.click("Motion")
    ui.find("Tangential acceleration")  # the last of its group, so it has scrolled
    enter(ui, "Find a field", "gravity")
    assert (ui.shows("Weight"), ui.shows("Speed")) == (True, False)
    enter(ui, "Find a field", "playb")
    assert (ui.shows("Playback"), ui.shows("Blend")) == (True, False)
    enter(ui, "Find a field", "zzz")
    assert ui.shows("No field here matches")
    assert not ui.document.is_modified


def test_a_label_explains_its_field(inspect):
    ui = inspect()
    ui.move("Spread")
    ui.frames(3, seconds=0.5)
    assert ui.shows("Unit: degrees. From 0 to 180. Default: 0")


def test_a_number_is_typed_dragged_and_reset(inspect):
    ui = inspect("life = 2  # seconds")
    enter(ui, "life", "0.35")
    assert "life = 0.35  # seconds" in ui.document.text
    drag_by(ui, "life", 40)
    assert value(ui, "life") == 0.75
    drag_by(ui, "spread", 700)
    assert value(ui, "spread") == 180
    ui.click("menu of life", "Reset")
    assert value(ui, "life") == 1
    assert steps_to_undo(ui.document) == 4


def test_a_field_that_is_dragged_to_its_default_stays_in_view(inspect):
    ui = inspect("drag = 0.1")
    drag_by(ui, "drag", -60)
    assert value(ui, "drag") == 0
    ui.find("drag")


def test_a_bad_value_shows_its_error_and_changes_nothing(inspect):
    ui = inspect("life = 2")
    enter(ui, "life", "-1")
    (error,) = (label for label, _ in ui.drawn if "not -1" in label)
    assert ui.find("life").bottom <= ui.find(error[1:].strip()).top < ui.find("speed").top
    assert (ui.document.undo_label, value(ui, "life")) == (None, 2)
    enter(ui, "life", "3")
    assert not ui.shows("not -1")


def test_forms_are_switched_and_each_is_edited(inspect):
    ui = inspect("size = 10")
    ui.click("menu of size", "Range")
    enter(ui, "size.1", "20")
    assert value(ui, "size") == (10, 20)
    enter(ui, "size.0", "30")
    assert value(ui, "size") == (30, 30)
    ui.click("menu of size", "Choice", "add size")
    enter(ui, "size.options.2", "5")
    enter(ui, "size.weights.2", "3")
    ui.click("remove size.options.0")
    assert value(ui, "size") == Choice((30, 5), (1, 3))
    ui.click("menu of size", "Driven", "size.source", "speed")
    assert value(ui, "size") == fx.driven("speed", {0: 17.5, 300: 17.5})
    ui.click("Size", button=RIGHT)
    ui.click("Constant")
    assert value(ui, "size") == 17.5


def test_a_curves_keys_are_dragged_added_and_removed(inspect, monkeypatch):
    ui, points, drag_point = inspect("size = { Curve = [0, 10, 0] }"), {}, implot.drag_point

    def noting(index, time, value, *rest):
        points[index] = pygame.Vector2(*implot.plot_to_pixels(time, value))
        return drag_point(index, time, value, *rest)

    monkeypatch.setattr(implot, "drag_point", noting)
    ui.click("size")
    (left, bottom), right, top = points[0], points[2].x, points[1].y

    def at(time, size):
        return round(left + time * (right - left)), round(bottom + size / 10 * (top - bottom))

    ui.drag(points[1], at(0.25, 8))
    assert value(ui, "size") == fx.Curve({0: 0, 0.25: 8, 1: 0})
    assert steps_to_undo(ui.document) == 1
    ui.frames()
    ui.click(at(0.75, 9), count=2)
    assert value(ui, "size").keys[2] == (0.75, pytest.approx(9, abs=10 / (bottom - top)))
    ui.drag(points[2], at(0.1, -5))  # past a neighbour, and below the limit
    assert value(ui, "size").keys[2] == (0.5, 0)
    ui.click(points[2], button=RIGHT)
    ui.click("add size.keys", "size.ease", "smooth")
    enter(ui, "size.keys.1.1", "7")
    enter(ui, "size.scale", "2")
    assert value(ui, "size") == fx.Curve({0: 0, 0.25: 7, 0.5: 10, 1: 0}, ease="smooth", scale=2)


def test_the_curves_of_a_range_share_their_scale(inspect):
    ui = inspect("size = { between = [{ Curve = [1, 0] }, { Curve = [4, 2] }] }")
    ui.click("menu of size.scale", "Range")
    enter(ui, "size.scale.1", "3")
    curves = fx.Curve(1, 0, scale=(1, 3)), fx.Curve(4, 2, scale=(1, 3))
    assert value(ui, "size") == fx.between(*curves)


def test_a_gradients_stops_are_added_dragged_coloured_and_removed(inspect):
    ui = inspect('color = { Gradient = ["#000000", "#c8000000"] }')
    ui.click("color", "bar of color")
    assert value(ui, "color").keys[1] == (0.5, (100, 0, 0, 128))
    across = ui.find("stop 2 of color").x - ui.find("stop 0 of color").x
    drag_by(ui, "stop 1 of color", -0.3 * across)
    assert value(ui, "color").keys[1] == (0.2, (100, 0, 0, 128))
    assert not ui.shows("##picker")
    ui.click("stop 1 of color")
    picker = ui.find("picker")
    ui.drag(picker.move(60, 60).topleft, picker.move(-50, -50).topleft)
    assert value(ui, "color").keys[1] == (0.2, (255, 255, 255, 128))
    ui.click("Life")
    ui.click("stop 0 of color", button=RIGHT)
    assert [time for time, _ in value(ui, "color").keys] == [0.2, 1]
    assert steps_to_undo(ui.document) == 4


def test_looks_shapes_generators_and_bursts_are_switched_added_and_removed(inspect):
    ui = inspect('look = { Sprite = { blend = "add" } }')
    ui.click("look", "Ribbon", "shape", "Disc shape", "add generators", "Bursts", "add entries")
    ui.click("remove generators.0")
    enter(ui, "count", "7")
    assert value(ui, "look") == fx.Ribbon(blend="add")
    assert ui.document.get((*EMITTER, "shape")) == fx.DiscShape(40)
    (bursts,) = ui.document.get((*EMITTER, "generators"))
    assert bursts.entries == (fx.Burst(0, 40), fx.Burst(0.25, 7))


def test_flags_text_unset_fields_vectors_and_filters(inspect):
    ui = inspect(more='[entities.g]\nGravity = { force = 400, group = "a##b%s" }')
    ui.click("Rotation", "aligned", "Look fields")
    enter(ui, "layer", "3")
    assert (value(ui, "aligned"), value(ui, "layer")) == (True, 3)
    enter(ui, "Find a field", "accel")
    ui.click("acceleration")
    drag_by(ui, "acceleration.1", 30)
    assert value(ui, "acceleration") == (0, 30)
    enter(ui, "Find a field", "interactors")
    ui.click("interactors", 'group "a##b%s"', "Vortex")
    assert value(ui, "interactors") == ("a##b%s", fx.Vortex)
    ui.click("Clear the search", "Clear the search")
    ui.select(("entities", "g"))
    ui.click("menu of force", "One for each axis")
    enter(ui, "group", 'say "##"')
    gravity = ui.document.get(("entities", "g", "Gravity"))
    assert (gravity.force, gravity.group) == ((0, 400), 'say "##"')


def test_grass_is_replanted_and_given_a_force(inspect):
    patch = "[entities.g]\nGrassPatch = { roots = { LineShape = 90 }, height = 9, density = 0.1 }"
    ui = inspect(more=patch, selection=("entities", "g"))
    ui.click("roots", "Disc shape", "Motion", "force")
    enter(ui, "force.0", "5")
    grass = ui.document.get(("entities", "g", "GrassPatch"))
    assert (grass.roots, tuple(grass.force)) == (fx.DiscShape(40), (5, 0))


def test_a_field_that_needs_another_brings_it_along(inspect):
    ui = inspect()
    ui.click("Timing", "loop")
    emitter = ui.document.get(EMITTER)
    assert (emitter.loop, emitter.duration, steps_to_undo(ui.document)) == (True, 1, 1)


def test_a_seed_too_large_for_imgui_is_kept_exact(inspect):
    ui = inspect(more=f"[world]\nseed = {2**40 + 1}", selection=("world",))
    enter(ui, "seed", str(2**40 + 3))
    assert ui.document.get(("world", "seed")) == 2**40 + 3


def test_a_texture_is_picked_or_dropped_and_its_frames_and_pivot_show(inspect, tmp_path):
    sheet = pygame.Surface((64, 16))
    sheet.fill("#00ff00")
    pygame.image.save(sheet, tmp_path / "sheet ##1.png")
    ui = inspect()
    ui.click("texture", "star")
    assert value(ui, "look") == fx.Sprite("star")
    ui.drop(tmp_path / "sheet ##1.png")
    assert '"sheet ##1.png"' in ui.document.text
    ui.click("grid")
    enter(ui, "grid.0", "4")
    assert ui.shows("4 frames of 16 x 16 px")
    above_caption = ui.find("4 frames of 16 x 16 px").move(0, -20).topleft
    assert ui.screenshot().get_at(above_caption)[:3] == (0, 255, 0)
    ui.click("more of look")
    image = ui.find("image of pivot")
    ui.drag(image.center, image.move(0, 30).midbottom)
    assert value(ui, "look", "pivot") == (0.5, 1)


def test_an_open_picker_takes_a_drop_for_its_own_frame(inspect, tmp_path):
    pygame.image.save(pygame.Surface((4, 4)), tmp_path / "dot.png")
    ui = inspect('look = { Sprite = { texture = ["soft", "ring"] } }')
    ui.click("texture.0")
    ui.drop(tmp_path / "dot.png")
    assert '["dot.png", "ring"]' in ui.document.text
    assert not imgui.is_popup_open("", imgui.PopupFlags_.any_popup)


def test_a_drop_that_cannot_be_used_says_why(inspect, tmp_path):
    (tmp_path / "broken.png").write_text("not an image")
    ui = inspect()
    ui.drop(tmp_path / "broken.png")
    assert ui.shows("damaged")
    ui.select(("world",))
    ui.drop(tmp_path / "broken.png")
    assert ui.shows("Nothing here takes an image")
    assert not ui.document.is_modified


def test_a_list_of_frames_grows_and_shrinks(inspect):
    ui = inspect()
    ui.click("texture", "Add a frame", "add texture", "ring", "texture.0", "Remove")
    assert value(ui, "look") == fx.Sprite(["soft", "ring"])
    assert not imgui.is_popup_open("", imgui.PopupFlags_.any_popup)
