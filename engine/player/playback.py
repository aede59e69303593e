"""A scene in play, with no window: pausing, resetting, reloading, tuning and recording."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import pygame

from tuftfx.capture.outputs import unused_path
from tuftfx.player.recording import Recording
from tuftfx.player.reloading import SceneLoader
from tuftfx.player.tuning import Tuning

SPEEDS = (1.0, 0.25, 0.05)
_POLL_SECONDS = 0.2


class Playback:
    """Runs a scene under the player's controls.

    `source` is a demo's name or a path, `options` are those of `load_scene`, and `notify` shows a
    notice. `scene` is another object after each reset or reload.
    """

    def __init__(self, source: str, notify: Callable[[str], None], **options: Any) -> None:
        self._loader, self._notify = SceneLoader(source, **options), notify
        self.scene = self._loader.load()
        self.name = Path(source).stem
        self.tuning = Tuning(self.scene, None if options else source)
        self.recording: Recording | None = None
        self.is_paused, self.speed = False, SPEEDS[0]
        self._since_poll, self._is_debug_toggled = 0.0, False

    @property
    def problems(self) -> list[str]:
        """What is wrong with the files, while the last good scene runs on."""
        return self._loader.problems

    def handle(self, event: pygame.event.Event) -> None:
        (self.recording or self.scene).handle(event)

    def update(self, seconds: float) -> None:
        """Let a frame of real time pass, and reload the scene if a file has changed."""
        self._since_poll += seconds
        if self._since_poll >= _POLL_SECONDS:
            self._since_poll = 0
            if self._loader.files.has_changed():
                self._reload()
        if not self.is_paused:
            (self.recording or self.scene).update(seconds * self.speed)

    def toggle_pause(self) -> None:
        self.is_paused = not self.is_paused

    def step(self) -> None:
        """Pause, and run one step."""
        self.is_paused = True
        (self.recording or self.scene).update(self.scene.world.dt)

    def toggle_debug(self) -> None:
        """Show or hide the debug overlay. The choice outlasts a reset and a reload."""
        self._is_debug_toggled = not self._is_debug_toggled
        self.scene.debug = not self.scene.debug

    def change_speed(self) -> None:
        self.speed = SPEEDS[(SPEEDS.index(self.speed) + 1) % len(SPEEDS)]

    def reset(self) -> None:
        """Start again, with what has been tuned. A recording ends here."""
        self.stop_recording()
        if self._restart():
            self.tuning.reapply_to(self.scene)

    def toggle_recording(self) -> None:
        if self.recording:
            self.stop_recording()
        else:
            self.record(unused_path(f"test_{self.name.removeprefix('test_')}", ".toml"))

    def record(self, path: Path) -> None:
        """Begin to record a test. The scene starts again, untuned, as it will in the test."""
        if self._loader.options:
            raise RuntimeError(
                "A test cannot keep --name, --texture or --y-up. Give them in a scene file instead."
            )
        self._restart(path)

    def stop_recording(self) -> None:
        """Write the test, if one is being recorded. If that raises, the recording goes on."""
        if self.recording:
            self.recording.finish()
            self._notify(f"Wrote {self.recording.path}. Run it with `tuftfx test`.")
            self.recording = None
            self.tuning.reapply_to(self.scene)

    def close(self) -> None:
        self.stop_recording()
        self.tuning.close()
        self.scene.world.close()

    def _reload(self) -> None:
        # A recording begins again, as what was played so far was another scene.
        if self._restart(self.recording.path if self.recording else None):
            if not self.recording:
                self.tuning.reapply_to(self.scene)
            again = ", and began to record again" if self.recording else ""
            self._notify(f"Reloaded {self._loader.source}{again}")

    def _restart(self, record: Path | None = None) -> bool:
        """Load the scene again, and say whether that worked. If not, the old one runs on."""
        try:
            scene = self._loader.load()
        except ValueError as error:
            print(*self.problems or [str(error)], sep="\n", flush=True)
            return False
        self.scene.world.close()
        self.scene = scene
        self.recording = Recording(scene, self._loader.source, record) if record else None
        scene.debug ^= self._is_debug_toggled  # after a recording has seen what its test will
        return True
