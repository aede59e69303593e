"""The start screen: live pictures of the presets, recent files, and work that can be recovered."""

import inspect
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from imgui_bundle import imgui, imgui_ctx

from tuftfx.catalogue import presets
from tuftfx.components.composite import EmitterOrComposite
from tuftfx.editing.document import SceneDocument
from tuftfx.editing.recovery import Recovery, recoverable
from tuftfx.editing.starters import new_emitter
from tuftfx.editor import theme, widgets
from tuftfx.editor.file_commands import FileCommands, time_of
from tuftfx.editor.preset_picture import PresetPicture
from tuftfx.editor.textures import SurfaceTexture

_SIDEBAR, _MIN_CARD, _GAP, _CAPTION, _ASPECT = 250, 138, 12, 26, 4 / 3
_PICTURE_SECONDS = 0.012  # of each frame, so that a slow machine still follows the pointer
_PADDED = imgui.ChildFlags_.always_use_window_padding


@dataclass
class _Card:
    """One way to start. `make` takes `dims` and `crisp`, and `preset` is None for a blank one."""

    label: str
    about: str
    make: Callable[..., EmitterOrComposite]
    preset: str | None = None
    picture: PresetPicture | None = None
    texture: SurfaceTexture = field(default_factory=SurfaceTexture)
    drawn_at: float = 0


class StartScreen:
    """What the editor shows while it has no document."""

    def __init__(self, commands: FileCommands) -> None:
        self._commands, self._recoveries = commands, recoverable()
        self._crisp, self._dims = False, 2
        self._time = 1.0  # above the `drawn_at` of a card that has never been drawn
        self._cards = [
            _Card("Blank: steady", "One plain emitter, which runs on.", new_emitter),
            _Card(
                "Blank: burst",
                "One plain emitter, which fires once.",
                partial(new_emitter, bursts=True),
            ),
        ]
        for name, make in presets().items():
            about = (inspect.getdoc(make) or "").partition("\n\n")[0].replace("\n", " ")
            self._cards.append(_Card(name.replace("_", " ").capitalize(), about, make, name))

    def draw(self, seconds: float) -> None:
        self._time += seconds
        with imgui_ctx.push_style_var(imgui.StyleVar_.window_padding, imgui.ImVec2(20, 16)):
            imgui.begin_child("sidebar", (_SIDEBAR, 0), _PADDED)
        self._draw_sidebar()
        imgui.end_child()
        imgui.same_line(spacing=0)
        with imgui_ctx.push_style_var(imgui.StyleVar_.window_padding, imgui.ImVec2(8, 16)):
            imgui.begin_child("presets", (0, 0), _PADDED)
        self._draw_choices()
        with imgui_ctx.begin_child("cards"):
            self._draw_cards()
        imgui.end_child()

    def close(self) -> None:
        self._close_pictures()
        for card in self._cards:
            card.texture.close()

    def _close_pictures(self) -> None:
        for card in self._cards:
            if card.picture:
                card.picture.close()
            card.picture = None

    def _draw_sidebar(self) -> None:
        widgets.heading("tuft", 38)
        imgui.same_line(spacing=0)
        widgets.heading("fx", 38, theme.ACCENT)
        imgui.text_disabled("Effect editor")
        imgui.dummy((1, 12))
        if imgui.button(f"{theme.icon('folder-open')}  Open a file...", (-1, 34)):
            self._commands.ask_to_open()
        widgets.wrapped_text("Or drop one on this window.", theme.DIM)
        if self._recoveries:
            imgui.dummy((1, 8))
            widgets.heading("Unsaved work", color=theme.ACCENT)
        for recovery in self._recoveries:
            with imgui_ctx.push_id(recovery.name):
                widgets.wrapped_text(f"{theme.literal(recovery.title)}, {time_of(recovery)}")
                if imgui.button("Recover"):
                    self._commands.recover(recovery)
                imgui.same_line()
                if imgui.button("Discard..."):
                    self._commands.questions.ask(
                        "Discard this work?",
                        f"The unsaved changes to {recovery.title} will be lost.",
                        {"Keep": None, "Discard": partial(self._discard, recovery)},
                    )
        if recent := self._commands.preferences.recent:
            imgui.dummy((1, 8))
            widgets.heading("Recent")
        for index, path in enumerate(recent):
            if imgui.selectable(f"{theme.literal(path.name)}##{index}", False)[0]:
                self._commands.open(path)
            widgets.tooltip(str(path))

    def _discard(self, recovery: Recovery) -> None:
        recovery.discard()
        self._recoveries.remove(recovery)

    def _draw_choices(self) -> None:
        widgets.heading("Start a new effect", 22)
        widgets.align_right(200)
        for label, crisp in (("Soft", False), ("Pixel art", True)):
            if widgets.toggle_button(label, crisp == self._crisp) and crisp != self._crisp:
                self._crisp = crisp
                self._close_pictures()
            imgui.same_line(spacing=2)
        imgui.same_line(spacing=14)
        for dims in (2, 3):
            if widgets.toggle_button(f"{dims}D", dims == self._dims):
                self._dims = dims
            imgui.same_line(spacing=2)
        imgui.new_line()
        imgui.dummy((1, 4))

    def _draw_cards(self) -> None:
        room = imgui.get_window_width() - imgui.get_style().scrollbar_size - 4
        columns = min(max(int((room + _GAP) // (_MIN_CARD + _GAP)), 1), 5)
        width = max((room + _GAP) // columns - _GAP, 8)
        height, canvas, visible = width // _ASPECT, imgui.get_window_draw_list(), []
        for index, card in enumerate(self._cards):
            if index % columns:
                imgui.same_line(spacing=_GAP)
            if imgui.invisible_button(card.label, (width, height + _CAPTION)):
                self._start(card)
            if not imgui.is_item_visible():
                continue
            visible.append(card)
            is_hovered, (x, y) = imgui.is_item_hovered(), imgui.get_item_rect_min()
            widgets.tooltip(card.about)
            corner = x + width, y + height
            if card.drawn_at:
                white = theme.packed("#ffffff")
                canvas.add_image_rounded(card.texture.ref, (x, y), corner, (0, 0), (1, 1), white, 6)
            edge = theme.packed(theme.ACCENT if is_hovered else theme.RAISED)
            canvas.add_rect((x, y), corner, edge, 6, 1 + is_hovered)
            color = theme.packed(theme.ACCENT if is_hovered else theme.BRIGHT)
            canvas.add_text((x + 2, y + height + 5), color, card.label)
        self._play(visible, width * imgui.get_io().display_framebuffer_scale.x)

    def _play(self, cards: list[_Card], width: float) -> None:
        """Make one new picture, and draw as many as there is time for, starting with the oldest."""
        if new := next((card for card in cards if card.picture is None), None):
            emitter = new.make(dims=2, crisp=self._crisp)
            new.picture, new.drawn_at = PresetPicture(emitter, _ASPECT, self._crisp), 0
        deadline = time.perf_counter() + _PICTURE_SECONDS
        for card in sorted(cards, key=lambda card: card.drawn_at):
            if card.picture is None:
                continue
            card.picture.update(self._time - (card.drawn_at or self._time))
            card.texture.upload(card.picture.picture(width), crisp=self._crisp)
            card.drawn_at = self._time
            if time.perf_counter() > deadline:
                break

    def _start(self, card: _Card) -> None:
        start = card.preset or card.make(dims=self._dims, crisp=self._crisp)
        self._commands.start_with(SceneDocument.new(start, self._dims, crisp=self._crisp))
