"""Opens, saves and closes documents, and asks first wherever work could be lost."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from tuftfx.editing.document import OutsideEditError, SceneDocument
from tuftfx.editing.recovery import Recovery, recoverable
from tuftfx.editor.file_dialog import FileDialog
from tuftfx.editor.open_document import OpenDocument
from tuftfx.editor.preferences import Preferences
from tuftfx.editor.questions import Questions, message_of
from tuftfx.formats.importers import effect_suffixes

_Action = Callable[[], object]


def time_of(recovery: Recovery) -> str:
    return time.strftime("%d %b, %H:%M", time.localtime(recovery.time))


class FileCommands:
    """The commands of the File menu.

    `current` gives the document that is open, if any. `show` replaces it with another or, for
    None, with the start screen.
    """

    def __init__(
        self,
        current: Callable[[], OpenDocument | None],
        show: Callable[[SceneDocument | None], None],
    ) -> None:
        self._current, self._show = current, show
        self.files, self.questions, self.preferences = FileDialog(), Questions(), Preferences()

    def new(self) -> None:
        self.after_asking_to_save(partial(self._show, None))

    def ask_to_open(self) -> None:
        opened, recent = self._current(), self.preferences.recent
        near = opened.document.suggested_path if opened else next(iter(recent), None)
        self.files.ask_to_open("Open", effect_suffixes(), self.open, near and near.parent)

    def open(self, path: Path) -> None:
        self.after_asking_to_save(partial(self._open, path))

    def start_with(self, document: SceneDocument) -> None:
        """Show a document, and offer any work on its file that a crash left unsaved."""
        self._show(document)
        if document.path is None:
            return
        self.preferences.add_recent(document.path)
        for recovery in [each for each in recoverable() if each.path == str(document.path)][:1]:
            self.questions.ask(
                "Recover unsaved work?",
                f"There are changes to {document.title} from {time_of(recovery)} that were never "
                "saved, because the editor stopped.",
                {
                    "Recover": partial(self.recover, recovery),
                    "Discard them": recovery.discard,
                    "Not now": None,
                },
            )

    def recover(self, recovery: Recovery) -> None:
        try:
            self._show(SceneDocument.recover(recovery))
        except (OSError, ValueError) as error:
            self.questions.report("It cannot be recovered", error)

    def save(self, then: _Action | None = None, *, overwrite: bool = False) -> None:
        """Save, asking for whatever that needs. `then` is called once it is on disk."""
        if (opened := self._current()) is None:
            return
        if opened.document.path is None:
            self.save_as(then)
            return
        try:
            opened.document.save(overwrite=overwrite)
        except OutsideEditError:
            self.questions.ask(
                "Overwrite the other changes?",
                f"Another program has changed {opened.document.title} since it was opened here.",
                {
                    "Save as...": partial(self.save_as, then),
                    "Overwrite": partial(self.save, then, overwrite=True),
                    "Cancel": None,
                },
            )
        except (OSError, ValueError) as error:
            answers = {"Save as...": partial(self.save_as, then), "Cancel": None}
            self.questions.ask("It was not saved", message_of(error), answers)
        else:
            self._note_saved(opened, then)

    def save_as(self, then: _Action | None = None) -> None:
        if (opened := self._current()) is None:
            return

        def write(path: Path) -> None:
            opened.document.save_as(path)
            self._note_saved(opened, then)

        self.files.ask_to_save("Save as", [".toml"], write, opened.document.suggested_path)

    def after_asking_to_save(self, then: _Action) -> None:
        """Do something that closes the document, once any changes are saved or given up."""
        opened = self._current()
        if opened is None or not opened.document.is_modified:
            then()
            return
        self.questions.ask(
            "Save your changes?",
            f"{opened.document.title} has changes that are not saved.",
            {"Save": partial(self.save, then), "Don't save": then, "Cancel": None},
        )

    def _open(self, path: Path) -> None:
        try:
            document = SceneDocument.open(path)
        except (OSError, ValueError) as error:
            self.questions.report("It cannot be opened", error)
        else:
            if opened := self._current():
                opened.document.close()  # or work that was just given up would be offered again
            self.preferences.add_recent(path)
            self.start_with(document)

    def _note_saved(self, opened: OpenDocument, then: _Action | None) -> None:
        path = opened.document.suggested_path
        self.preferences.add_recent(path)
        opened.say(f"Saved {path}")
        if then:
            then()
