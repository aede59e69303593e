"""Outlines and handles, with no window."""

import numpy as np
import pytest
from support import ROOT

from tuftfx.editing import handles
from tuftfx.editing.document import SceneDocument
from tuftfx.editing.preview import build_scene


@pytest.fixture(autouse=True)
def _own_state(tmp_path, monkeypatch):
    monkeypatch.setenv("TUFTFX_STATE_DIR", str(tmp_path))


def opened(tmp_path, dims, entity):
    (path := tmp_path / "scene.toml").write_text(
        f"tuftfx = 1\nworld = {{ dims = {dims} }}\n[entities.it]\n{entity}"
    )
    return SceneDocument.open(path)


def handles_of(document, path=("entities", "it")):
    return handles.handles_of(document, path, lambda _: 0.001)


SIZED = [
    (2, "Emitter = { effect = {}, offset = [3, 1], shape = { DiscShape = 5, inner_radius = 2 } }"),
    (2, "Emitter = { effect = {}, shape = { RectangleShape = [4, 6], center = [1, 2] } }"),
    (2, "Emitter = { effect = {}, shape = { LineShape = 4 } }"),
    (2, "MeshDeflector = { vertices = [[0, 0], [4, 1], [2, 5]] }"),
    (2, "PlaneDeflector = { size = 4 }"),
    (2, "Tunnel = { velocity = 1, radius = 2, length = 5, absorption_radius = 3 }"),
    (2, "KillZone = { size = 3 }"),
    (3, "Emitter = { effect = {}, shape = { CylinderShape = { radius = 2, length = 3 } } }"),
    (3, "BoxDeflector = { size = [2, 3, 4] }"),
    (3, "PlaneDeflector = { size = 4 }"),
    (3, "GrassPatch = { roots = { DiscShape = 2 }, density = 1, height = 1 }"),
]


@pytest.mark.parametrize(("dims", "component"), SIZED)
def test_a_size_handle_ends_where_it_is_dragged_in_any_frame(tmp_path, dims, component):
    position, scale = [7, -3, 2][:dims], [-2, 1.5, 1][:dims]
    frame = f"Transform = {{ position = {position}, rotation = 30, scale = {scale} }}"
    document = opened(tmp_path, dims, f"{frame}\n{component}")
    indices = [n for n, each in enumerate(handles_of(document)) if each.kind == "size"]
    assert indices
    for index in indices:
        handle = handles_of(document)[index]
        wanted = handle.point + 0.5 * (np.array((1, 1, 0)) if handle.axis is None else handle.axis)
        handles.drag(document, handle, wanted)
        np.testing.assert_allclose(handles_of(document)[index].point, wanted, atol=0.01)


@pytest.mark.parametrize("kind", ["aim", "rotation"])
def test_particles_fly_where_a_mirrored_emitter_is_aimed(tmp_path, dims, kind):
    scale = [-3, 1, -2][:dims]
    document = opened(
        tmp_path, dims,
        f"Transform = {{ position = {[5] * dims}, rotation = 70, scale = {scale} }}\n"
        "Emitter = { effect = { speed = 10 }, generators = { Bursts = [[0, 1]] } }",
    )  # fmt: skip
    handle = next(each for each in handles_of(document) if each.kind == kind)
    way = np.array((0.6, -0.8, 0))
    handles.drag(document, handle, handle.anchor + way)
    with build_scene(document).world as world:
        world.step(2)
        (velocity,) = world.particles().velocity
    np.testing.assert_allclose(velocity / np.linalg.norm(velocity), way[:dims], atol=0.02)


@pytest.mark.parametrize("roots", ["LineShape = 40", "RectangleShape = [40, 10]"])
def test_grass_grows_within_its_outline(tmp_path, dims, roots):
    document = opened(
        tmp_path, dims, f"GrassPatch = {{ roots = {{ {roots} }}, density = 2, height = 1 }}"
    )
    corners = handles.markers_of(document)[0].segments.reshape(-1, 3)[:, :dims]
    scene = build_scene(document)
    grown = scene.world.blades(scene.entities["it"])[:, 0]
    np.testing.assert_allclose(np.ptp(grown, axis=0), np.ptp(corners, axis=0), atol=2)


def test_moving_an_entity_gives_it_a_transform_in_one_step(tmp_path):
    document = opened(tmp_path, 2, "SphereDeflector = { radius = 4 }")
    handle = handles_of(document)[0]
    for x in (3, 8):
        handles.drag(document, handle, np.array((x, 2.0, 0)))
    assert document.get(("entities", "it", "Transform", "position")) == (8, 2)
    document.undo()
    assert not document.is_modified


@pytest.mark.parametrize(
    "path", sorted((ROOT / "tests/kept").glob("*/scene.toml")), ids=lambda path: path.parent.name
)
def test_every_kept_class_has_finite_handles(path):
    document = SceneDocument.open(path)
    for marker in handles.markers_of(document):
        points = [each.point for each in handles_of(document, marker.path)]
        assert np.isfinite([*points, marker.point]).all()
        assert points
