"""Draws outlines and handles over the viewport, and finds the one that is under the pointer."""

from collections.abc import Sequence

import numpy as np
from imgui_bundle import imgui

from tuftfx.components.base.outlines import Segments, padded
from tuftfx.editing import outline
from tuftfx.editing.document import SceneDocument
from tuftfx.editing.handles import Handle, Marker, Point
from tuftfx.editing.toml_edits import starts_with
from tuftfx.editor import theme
from tuftfx.editor.viewport_camera import Vector2, ViewportCamera
from tuftfx.formats.problems import Place
from tuftfx.world.world import World

_REACH = 10  # points from a handle within which the pointer takes it
_MAX_SEGMENTS = 3000  # of one outline: each is a call from Python
_AXIS_COLORS = ("#ff6b6b", "#7ddc6a", "#6c9bff")


def draw_segments(view: ViewportCamera, segments: Segments, color: int) -> None:
    ends = view.to_screen(segments)
    low, high = ends.min(axis=1), ends.max(axis=1)
    shows = (high >= view.area.topleft).all(axis=1) & (low <= view.area.bottomright).all(axis=1)
    add_line = imgui.get_window_draw_list().add_line
    for tail, head in ends[shows][:_MAX_SEGMENTS].tolist():
        add_line(tail, head, color)


def draw_markers(
    view: ViewportCamera, markers: Sequence[Marker], selection: Place, opacity: float
) -> None:
    """Each component's outline, and a ring where each one that is not selected is."""
    canvas = imgui.get_window_draw_list()
    for marker in markers:
        is_selected = starts_with(marker.path, selection)
        color = theme.packed(theme.HANDLE if is_selected else theme.DIM, 0.2 + 0.6 * opacity)
        if len(marker.segments):
            draw_segments(view, marker.segments, color)
        if np.isfinite(at := view.to_screen(marker.point)).all():
            canvas.add_circle(at.tolist(), 4, theme.packed(theme.DIM, opacity), thickness=1.5)


def draw_handle(view: ViewportCamera, handle: Handle, is_lit: bool, opacity: float) -> None:
    ends = view.to_screen(np.array([handle.point, handle.point]))
    if handle.anchor is not None:
        ends[1] = view.to_screen(handle.anchor)
    if not np.isfinite(ends).all():
        return
    canvas, at, anchor = imgui.get_window_draw_list(), Vector2(*ends[0]), Vector2(*ends[1])
    name = theme.ACCENT if handle.kind in ("aim", "spread") else theme.HANDLE
    if handle.kind == "axis" and handle.axis is not None:
        name = _AXIS_COLORS[int(handle.axis.argmax())]
    color = theme.packed("#ffffff" if is_lit else name, opacity)
    shadow = theme.packed("#000000", 0.6 * opacity)
    if at != anchor:
        faintness = 0.4 if handle.kind in ("spread", "rotation") and not is_lit else 0.9
        canvas.add_line((*anchor,), (*at,), theme.packed(name, faintness * opacity), 1.5)
    for fill, grown in ((shadow, 1.5), (color, 0)):
        if handle.kind in ("aim", "axis"):
            way = (at - anchor or Vector2(1, 0)).normalize() * (8 + 1.5 * grown)
            first, second, third = (at + way.rotate(angle) for angle in (0, 135, -135))
            canvas.add_triangle_filled((*first,), (*second,), (*third,), fill)
        elif handle.kind == "size":
            half = Vector2(4 + grown)
            canvas.add_rect_filled((*(at - half),), (*(at + half),), fill, 1)
        elif handle.kind == "spread":
            canvas.add_circle_filled((*at,), 4 + grown, fill)
        else:
            radius = 8 if handle.kind == "position" else 4.5
            canvas.add_circle((*at,), radius, fill, thickness=2 + 2 * grown)


def handle_at(view: ViewportCamera, handles: Sequence[Handle], pointer: Vector2) -> Handle | None:
    index = _nearest(_distances(view, np.array([each.point for each in handles]), pointer))
    return None if index is None else handles[index]


def dragged_point(view: ViewportCamera, handle: Handle, moved: Vector2) -> Point:
    """Where a handle is in the world once the pointer has moved some points since taking it."""
    start = Vector2(*view.to_screen(handle.point))
    if handle.axis is None:
        return view.to_world(start + moved, handle.point)
    step = handle.axis * view.pixel_at(handle.point)
    along = Vector2(*view.to_screen(handle.point + step)) - start
    return handle.point + step * moved.dot(along) / max(along.length_squared(), 0.05)


def marker_at(view: ViewportCamera, markers: Sequence[Marker], pointer: Vector2) -> Place | None:
    """The component whose ring, or else whose outline, is under the pointer."""
    index = _nearest(_distances(view, np.array([each.point for each in markers]), pointer))
    if index is None:
        index = _nearest(np.array([_to_outline(view, each.segments, pointer) for each in markers]))
    return None if index is None else markers[index].path


def source_of_particle_at(
    view: ViewportCamera, document: SceneDocument, world: World, pointer: Vector2
) -> Place | None:
    """The item of the outline whose effect has the particle that is nearest under the pointer."""
    paths, gaps = [], []
    for item in (each for top in outline.outline_of(document) for each in top.walk()):
        effect = outline.effect_path(document, item.path)
        if effect and len(particles := world.particles(document.get(effect))):
            points = padded(particles.position)
            radii = particles.size / 2 / view.pixel_at(points[0])
            distances = np.nan_to_num(_distances(view, points, pointer), nan=np.inf)
            if (is_under := distances < np.maximum(radii, _REACH)).any():
                paths.append(item.path)
                gaps.append(distances[is_under].min())
    return paths[int(np.argmin(gaps))] if paths else None


def _distances(view: ViewportCamera, points: Point, pointer: Vector2) -> Point:
    offsets = view.to_screen(points.reshape(-1, 3)) - np.array(pointer)
    return np.asarray(np.linalg.norm(offsets, axis=1))


def _to_outline(view: ViewportCamera, segments: Segments, pointer: Vector2) -> float:
    tails, heads = (view.to_screen(segments) - np.array(pointer)).swapaxes(0, 1)
    along = heads - tails
    shares = (-(tails * along).sum(axis=1) / np.maximum((along**2).sum(axis=1), 1e-9)).clip(0, 1)
    distances = np.linalg.norm(tails + along * shares[:, None], axis=1)
    return float(np.nan_to_num(distances, nan=np.inf).min(initial=np.inf))


def _nearest(distances: Point) -> int | None:
    within = np.flatnonzero(distances <= _REACH)
    return int(within[distances[within].argmin()]) if len(within) else None
