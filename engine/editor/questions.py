"""A dialog that asks a question, or reports an error."""

from collections import deque
from collections.abc import Callable, Mapping

from imgui_bundle import imgui

from tuftfx.editor import theme, widgets

Answers = Mapping[str, Callable[[], object] | None]
"""What each button does. Enter presses the first, and Escape closes the dialog."""

_MAX_LINES = 12


def message_of(error: Exception) -> str:
    """What to tell the user, with no error number, and no backslashes doubled in a path."""
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return str(error)


class Questions:
    """Shows one question at a time, in the order that they were asked."""

    def __init__(self) -> None:
        self._asked: deque[tuple[str, str, Answers]] = deque()

    @property
    def is_open(self) -> bool:
        return bool(self._asked)

    def ask(self, title: str, text: str, answers: Answers) -> None:
        self._asked.append((title, text, answers))

    def report(self, title: str, error: Exception) -> None:
        self.ask(title, message_of(error), {"OK": None})

    def draw(self) -> None:
        if not self._asked:
            return
        title, text, answers = self._asked[0]
        if not widgets.centered_modal(f"{title}###question", (480, 0)):
            return
        imgui.dummy((1, 2))
        for line in text.splitlines()[:_MAX_LINES]:
            widgets.wrapped_text(theme.literal(line))
        imgui.dummy((1, 4))
        imgui.new_line()
        widths = [max(imgui.calc_text_size(label).x + 24, 90) for label in answers]
        widgets.align_right(sum(widths) + imgui.get_style().item_spacing.x * (len(widths) - 1))
        # A key that is down as it opens was meant for whatever led to the question.
        takes_keys, chosen = not imgui.is_window_appearing(), None
        for index, (label, width) in enumerate(zip(answers, widths, strict=True)):
            if imgui.button(label, (width, 0)) if index else widgets.main_button(label, width):
                chosen = label
            imgui.same_line()
        if takes_keys and imgui.is_key_pressed(imgui.Key.enter, False):
            chosen = next(iter(answers))
        if chosen or (takes_keys and imgui.is_key_pressed(imgui.Key.escape, False)):
            self._asked.popleft()
            imgui.close_current_popup()
        imgui.end_popup()
        if action := answers.get(chosen or ""):
            action()
