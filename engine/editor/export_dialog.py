"""Exports a document: it asks for the options and a file, and renders on another thread."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path

from imgui_bundle import imgui

from tuftfx.capture.outputs import MAX_GIF_FPS
from tuftfx.editing import export
from tuftfx.editing.timeline import MAX_LENGTH
from tuftfx.editor import theme, widgets
from tuftfx.editor.file_dialog import FileDialog
from tuftfx.editor.open_document import OpenDocument
from tuftfx.editor.questions import Questions
from tuftfx.render.cameras import CameraLike


class ExportDialog:
    """The exports of one document. Nothing may edit it while `is_rendering`."""

    def __init__(self, opened: OpenDocument, files: FileDialog, questions: Questions) -> None:
        self._opened, self._files, self._questions = opened, files, questions
        self._is_asking = self._is_sheet = self._is_clear = False
        self._seconds, self._fps, self._columns, self._trims = 1.0, 30, 0, True
        self._camera: CameraLike | None = None
        self._job: Future[str] | None = None

    @property
    def is_rendering(self) -> bool:
        return self._job is not None

    @property
    def is_open(self) -> bool:
        return self._is_asking or self.is_rendering

    def copy_python(self) -> None:
        """Put the selected item on the clipboard or, if that is not one, the whole scene."""
        opened = self._opened
        item = opened.item_at(opened.selection)
        try:
            source = export.python_source(opened.document, item.path if item else None)
        except (OSError, ValueError) as error:
            self._questions.report("It was not copied", error)
        else:
            imgui.set_clipboard_text(source)
            opened.say(f"Copied {item.label if item else 'the scene'} as Python")

    def ask_for_python(self) -> None:
        opened = self._opened
        self._ask_for_file(
            [".py"], lambda path: opened.say(export.save_python(opened.document, path))
        )

    def ask_for_frames(self, camera: CameraLike | None, *, is_sheet: bool) -> None:
        """Ask how to render an animation or a sheet. No `camera` means the scene's own."""
        self._is_asking, self._is_sheet, self._camera = True, is_sheet, camera
        timeline = self._opened.timeline
        self._seconds = timeline.sheet_length if is_sheet else timeline.length

    def draw(self) -> None:
        if self._job:
            self._draw_progress(self._job)
        elif self._is_asking:
            title = "Export a sprite sheet" if self._is_sheet else "Export an animation"
            if widgets.centered_modal(title, (360, 0)):
                self._draw_options()
                if not self._is_asking:
                    imgui.close_current_popup()
                imgui.end_popup()

    def _draw_options(self) -> None:
        clamp = imgui.SliderFlags_.always_clamp
        imgui.push_item_width(150)
        self._seconds = imgui.drag_float(
            "Seconds", self._seconds, 0.02, 0.02, MAX_LENGTH, "%.2f", clamp
        )[1]
        most = int(MAX_GIF_FPS)
        self._fps = imgui.drag_int("Frames a second", self._fps, 0.2, 1, most, "%d", clamp)[1]
        if self._is_sheet:
            shown = "%d" if self._columns else "A square grid"
            self._columns = imgui.drag_int("Columns", self._columns, 0.1, 0, 256, shown, clamp)[1]
            self._trims = imgui.checkbox("Trim clear margins", self._trims)[1]
        else:
            self._is_clear = imgui.checkbox("Clear background", self._is_clear)[1]
        imgui.pop_item_width()
        imgui.dummy((1, 2))
        imgui.align_text_to_frame_padding()
        imgui.text_disabled(f"{max(round(self._seconds * self._fps), 1)} frames")
        widgets.align_right(186)
        if widgets.main_button("Export...", 90):
            self._is_asking = False
            self._ask_for_file([".png"] if self._is_sheet else [".gif", ".webp"], self._start)
        imgui.same_line()
        if imgui.button("Cancel", (90, 0)) or imgui.is_key_pressed(imgui.Key.escape):
            self._is_asking = False

    def _ask_for_file(self, suffixes: list[str], write: Callable[[Path], None]) -> None:
        suggested = self._opened.document.suggested_path.with_suffix(suffixes[0])
        self._files.ask_to_save("Export", suffixes, write, suggested)

    def _start(self, path: Path) -> None:
        if self._is_sheet:
            render = partial(export.save_sheet, columns=self._columns or None, trim=self._trims)
        else:
            background = "transparent" if self._is_clear else "scene"
            render = partial(export.save_animation, background=background)
        worker = ThreadPoolExecutor(1)
        self._job = worker.submit(
            render, self._opened.document, path,
            seconds=round(self._seconds, 2), fps=self._fps, camera=self._camera,
        )  # fmt: skip
        worker.shutdown(wait=False)

    def _draw_progress(self, job: Future[str]) -> None:
        if not widgets.centered_modal("Exporting", (360, 0)):
            return
        widgets.wrapped_text("Rendering the frames...", theme.MUTED)
        imgui.progress_bar(-imgui.get_time(), (-1, 8), "")
        if job.done():
            self._job = None
            imgui.close_current_popup()
            try:
                self._opened.say(job.result())
            except (OSError, ValueError) as error:
                self._questions.report("It was not exported", error)
        imgui.end_popup()
