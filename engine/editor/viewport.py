"""The viewport: its toolbar, and what the pointer does in it."""

import contextlib
import statistics
from collections import deque

import numpy as np
import pygame
from imgui_bundle import imgui

from tuftfx.components.emitter import Emitter, Playable
from tuftfx.editing import handles
from tuftfx.editing.document import EditError
from tuftfx.editing.durations import needs_motion
from tuftfx.editing.handles import Handle, Marker, Point
from tuftfx.editor import theme, viewport_handles, widgets
from tuftfx.editor.file_dialog import FileDialog
from tuftfx.editor.open_document import OpenDocument
from tuftfx.editor.viewport_camera import OrbitCamera, PanCamera, Vector2, ViewportCamera
from tuftfx.editor.viewport_picture import BACKGROUNDS, SCREENSHOT, TIMED_FRAMES, ViewportPicture
from tuftfx.formats.images import IMAGE_SUFFIXES
from tuftfx.formats.problems import Place

_ZOOM_PER_CLICK = 2**0.25
_MAX_PIXEL_SCALE = 12
_MAX_FRAME_SECONDS = 1 / 15  # a heavy scene slows down, and leaves time for the pointer
_ANY_BUTTON = (
    imgui.ButtonFlags_.mouse_button_left
    | imgui.ButtonFlags_.mouse_button_right
    | imgui.ButtonFlags_.mouse_button_middle
)


class Viewport:
    """Shows the preview, with handles on what is selected.

    Attributes:
        takes_dropped_image: The background's menu is open, so a dropped image is a screenshot.
    """

    def __init__(self, opened: OpenDocument, files: FileDialog) -> None:
        self._opened, self._files = opened, files
        self.picture, self.shows_handles, self.takes_dropped_image = ViewportPicture(), True, False
        self.view: ViewportCamera = PanCamera(opened.timeline.scene, pygame.FRect(0, 0, 1, 1))
        self._framing: object = None
        self._markers: list[Marker] = []
        self._revision, self._needs_motion = -1, False
        self._taken: Handle | None = None
        self._dragged_to: Point | None = None
        self._frames_played, self._step_seconds = 0, deque[float](maxlen=TIMED_FRAMES)

    def play(self, seconds: float) -> None:
        """Let a frame pass."""
        opened, timeline = self._opened, self._opened.timeline
        if opened.is_dragging_about and self._dragged_to is not None:
            position = tuple(self._dragged_to[: opened.document.dims].tolist())
            timeline.drag_emitter(self._emitting_entity(), position)
        else:
            self._dragged_to = None
            timeline.stop_dragging()
        if timeline.is_playing and seconds:
            timeline.update(min(seconds, _MAX_FRAME_SECONDS))
            self._frames_played += 1
            if cost := sum(timeline.scene.world.stats.times.values()):
                self._step_seconds.append(cost)

    def draw(self) -> None:
        """Fill the current window."""
        self._draw_toolbar()
        corner, room = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail()
        area = pygame.FRect(corner.x, corner.y, max(room.x, 2), max(room.y, 2))
        self._follow_document(area)
        imgui.invisible_button("viewport", area.size, _ANY_BUTTON)
        is_editing = self.shows_handles and not self._opened.is_dragging_about
        hovered = self._use_pointer(is_editing)
        timeline, canvas = self._opened.timeline, imgui.get_window_draw_list()
        canvas.push_clip_rect(area.topleft, area.bottomright, True)
        scene = timeline.scene
        self.picture.show(scene, self.view, (timeline.time, self._frames_played))
        if is_editing:
            self._draw_guides()
            self._draw_handles(hovered)
        self._draw_captions(area)
        canvas.pop_clip_rect()

    def handles(self) -> list[Handle]:
        opened = self._opened
        return handles.handles_of(opened.document, opened.selection, self.view.pixel_at)

    def fit(self) -> None:
        self.view.fit()

    def show_actual_size(self) -> None:
        """Give each of the game's pixels as many of the screen's as the pixel scale says."""
        if isinstance(self.view, PanCamera):
            self.view.zoom = self.picture.pixel_scale / imgui.get_io().display_framebuffer_scale.x

    def toggle_handles(self) -> None:
        self.shows_handles = not self.shows_handles

    def toggle_dragging_about(self) -> None:
        self._opened.is_dragging_about = not self._opened.is_dragging_about
        self._opened.timeline.is_playing |= self._opened.is_dragging_about

    def close(self) -> None:
        self.picture.close()

    def _follow_document(self, area: pygame.FRect) -> None:
        """Find the outlines again after an edit, and a new view if the scene's has changed."""
        document, self.view.area = self._opened.document, area
        if self._revision == document.revision:
            return
        self._revision, self._markers = document.revision, handles.markers_of(document)
        components = (document.get(marker.path) for marker in self._markers)
        emitters = [each for each in components if isinstance(each, Emitter)]
        self._needs_motion = bool(emitters) and all(map(needs_motion, emitters))
        scene = self._opened.timeline.scene
        framing = document.dims, scene.size, scene.upscale, repr(document.get(("camera",)))
        if framing != self._framing:
            self._framing, self.picture.pixel_scale = framing, scene.upscale
            self.view = (OrbitCamera if document.dims == 3 else PanCamera)(scene, area)
            if isinstance(self.view, PanCamera):
                self.view.fit()
                is_whole_scene = len(scene.entities) > 1 or "camera" in document.data
                if not is_whole_scene or self.view.zoom > scene.upscale:
                    self.view.zoom = scene.upscale

    def _emitting_entity(self) -> str | None:
        """The selected entity, if it emits."""
        path = self._opened.selection[:2]
        held = self._opened.document.get(path) if path[0] == "entities" else {}
        return str(path[1]) if any(isinstance(each, Playable) for each in held.values()) else None

    def _use_pointer(self, is_editing: bool) -> Handle | None:
        """Act on the pointer over the last item, and return the handle that it is on."""
        io, view, opened = imgui.get_io(), self.view, self._opened
        pointer, moved = Vector2(*io.mouse_pos), Vector2(*io.mouse_delta)
        hovered = None
        if imgui.is_item_hovered():
            hovered = viewport_handles.handle_at(
                view, self.handles() if is_editing else [], pointer
            )
            if io.mouse_wheel and not self._taken:
                view.zoom_by(_ZOOM_PER_CLICK**io.mouse_wheel, pointer)
        if imgui.is_item_activated():
            moved = Vector2()
            if imgui.is_mouse_down(0) and is_editing:
                self._taken = hovered or self._pick_marker(pointer)
        if not imgui.is_item_active():
            is_click = imgui.is_item_deactivated() and imgui.is_mouse_released(0)
            if is_click and not (self._taken or opened.is_dragging_about or _has_dragged()):
                self._pick_particle(pointer)
            self._taken = None
        elif self._taken:
            if _has_dragged():
                self._drag(self._taken, Vector2(*imgui.get_mouse_drag_delta()))
        elif not imgui.is_mouse_down(0) or io.key_shift:
            is_orbit = imgui.is_mouse_down(1) and not io.key_shift
            (view.turn if is_orbit else view.pan)(moved)
        elif opened.is_dragging_about:
            near = np.array(view.target) if isinstance(view, OrbitCamera) else np.zeros(3)
            self._dragged_to = view.to_world(pointer, near)
        else:
            view.turn(moved)
        return self._taken or hovered

    def _pick_marker(self, pointer: Vector2) -> Handle | None:
        """Select what is under the pointer, and return the handle that moves it."""
        path = viewport_handles.marker_at(self.view, self._markers, pointer)
        if path is None:
            return None
        self._select(path)
        return self.handles()[0]

    def _pick_particle(self, pointer: Vector2) -> None:
        document, world = self._opened.document, self._opened.timeline.scene.world
        if path := viewport_handles.source_of_particle_at(self.view, document, world, pointer):
            self._select(path)

    def _select(self, path: Place) -> None:
        """An entity stands for its only component, as it shows the Transform too."""
        entity = self._opened.item_at(path[:-1]) if len(path) == 3 else None
        self._opened.selection = entity.path if entity and len(entity.children) == 1 else path

    def _drag(self, handle: Handle, moved: Vector2) -> None:
        point = viewport_handles.dragged_point(self.view, handle, moved)
        with contextlib.suppress(EditError):  # it stops at the last value that its field takes
            handles.drag(self._opened.document, handle, point, snaps=imgui.get_io().key_shift)

    def _draw_guides(self) -> None:
        """The edge of the scene's canvas or, in 3D, the ground."""
        view, color = self.view, theme.packed(theme.DIM, 0.25)
        if isinstance(view, OrbitCamera):
            grid = handles.ground_grid(np.array(view.target), view.back.length())
            viewport_handles.draw_segments(view, grid, color)
        else:
            low, high = view.on_screen(Vector2()), view.on_screen(view.canvas_size)
            imgui.get_window_draw_list().add_rect((*low,), (*high,), color)

    def _draw_handles(self, hovered: Handle | None) -> None:
        # They fade while the pointer is elsewhere, so that the effect itself can be judged.
        opacity = 1 if imgui.is_item_hovered() or self._taken else 0.3
        viewport_handles.draw_markers(self.view, self._markers, self._opened.selection, opacity)
        for handle in reversed(self.handles()):
            is_lit = hovered is not None and _are_twins(handle, hovered)
            viewport_handles.draw_handle(self.view, handle, is_lit, opacity)
        if hovered:
            imgui.set_mouse_cursor(imgui.MouseCursor_.hand)
            document = self._opened.document
            value = document.get(hovered.path) if document.has(hovered.path) else None
            name = str(hovered.path[-1]).replace("_", " ").capitalize()
            imgui.set_tooltip(f"{name}  {_spelt(value)}".strip())

    def _draw_captions(self, area: pygame.FRect) -> None:
        opened = self._opened
        alive = opened.timeline.scene.world.stats.alive
        times = self._step_seconds, self.picture.draw_seconds
        step, draw = (1000 * statistics.median(each or [0]) for each in times)
        costs = f"step {step:.2f} ms   draw {draw:.2f} ms"
        _caption(f"{alive:,} particle{'s' * (alive != 1)}   {costs}", area.bottomleft, (0, 1))
        if opened.is_dragging_about:
            _caption("Drag to move it as a game would. The file is not changed.", area.midtop)
        elif self._needs_motion:
            _caption("This shows as it moves, so try Drag about.", area.midtop)

    def _draw_toolbar(self) -> None:
        is_about = self._opened.is_dragging_about
        tools = (
            ("arrow-pointer", "Edit", False, "Select, and drag handles. Shift snaps angles."),
            ("hand", "Drag about", True, "Move the emitter as a game would (G)"),
        )
        for symbol, label, mode, about in tools:
            is_on = is_about == mode
            if widgets.toggle_button(f"{theme.icon(symbol)}  {label}", is_on) and not is_on:
                self.toggle_dragging_about()
            widgets.tooltip(about)
            imgui.same_line(spacing=2)
        imgui.same_line()
        if widgets.icon_button("vector-square", "Show handles (H)", is_on=self.shows_handles):
            self.toggle_handles()
        is_flat = isinstance(self.view, PanCamera)
        widgets.align_right(140 + 58 * is_flat)
        if isinstance(self.view, PanCamera):
            zoom = self.view.zoom * imgui.get_io().display_framebuffer_scale.x
            if imgui.button(f"{zoom:.0%}###Actual size", (52, 0)):
                self.show_actual_size()
            widgets.tooltip("Show it at its size in the game (1)")
            imgui.same_line()
        if widgets.icon_button("expand", "Show the whole scene (F)"):
            self.fit()
        imgui.same_line()
        if imgui.button(f"{theme.icon('image')}  Background", (109, 0)):
            imgui.open_popup("backgrounds")
        self.takes_dropped_image = widgets.begin_dropdown("backgrounds", pivot=1)
        if self.takes_dropped_image:
            self._draw_background_menu()
            imgui.end_popup()

    def _draw_background_menu(self) -> None:
        picture = self.picture
        for name in (*BACKGROUNDS, *[SCREENSHOT] * bool(picture.screenshot)):
            if imgui.radio_button(name, picture.background == name):
                picture.background = name
        if imgui.button("Open a screenshot of the game...", (230, 0)):
            imgui.close_current_popup()
            self._files.ask_to_open("Open a screenshot", IMAGE_SUFFIXES, picture.load_screenshot)
        widgets.tooltip("Or drop one while this menu is open")
        imgui.separator_text("Pixel-art scale")
        imgui.set_next_item_width(230)
        flags = imgui.SliderFlags_.always_clamp
        has_changed, picture.pixel_scale = imgui.slider_int(
            "##pixel scale", picture.pixel_scale, 1, _MAX_PIXEL_SCALE, "%dx", flags
        )
        widgets.tooltip("How many times the game enlarges its picture")
        if has_changed:
            self.show_actual_size()


def _has_dragged() -> bool:
    """Whether the pointer has moved too far for a click, since its left button went down."""
    return bool(imgui.get_io().mouse_drag_max_distance_sqr[0] > 9)


def _are_twins(first: Handle, second: Handle) -> bool:
    """Whether two handles are one, at two moments of a drag."""
    is_alike = (first.kind, first.path) == (second.kind, second.path)
    if first.axis is None or second.axis is None:
        return is_alike
    return is_alike and np.allclose(first.axis, second.axis)


def _spelt(value: object) -> str:
    numbers = value if isinstance(value, tuple) else (value,)
    return ", ".join(f"{each:g}" for each in numbers if isinstance(each, float))


def _caption(text: str, at: tuple[float, float], pivot: tuple[float, float] = (0.5, 0)) -> None:
    """A line over the picture, which reads on any background. `pivot` is its point that is `at`."""
    size = Vector2(*imgui.calc_text_size(text))
    corner = round(at + Vector2(14, 11) - (size + Vector2(28, 22)).elementwise() * Vector2(pivot))
    low, high = corner - (7, 4), corner + size + Vector2(7, 4)
    shade = theme.packed(theme.BACKGROUND, 0.8)
    imgui.get_window_draw_list().add_rect_filled((*low,), (*high,), shade, 4)
    imgui.set_cursor_screen_pos((*corner,))
    imgui.text_colored(theme.rgba(theme.MUTED), text)
