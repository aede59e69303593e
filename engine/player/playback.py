"""A scene in play, with no window: pausing, resetting, reloading, tuning and recording."""

from collections.abc import Callable
from pathlib import Path

import pygame

from tuftfx.capture.outputs import unused_path
from tuftfx.player.recording import Recording
from tuftfx.player.reloading import Loader
from tuftfx.player.tuning import Tuning

SPEEDS = (1.0, 0.25, 0.05)
_WATCH_SECONDS = 0.2


class Playback:
    """`tell` shows a notice. `scene` is another object after each reset or reload."""

    def __init__(self, source: str, tell: Callable[[str], None]) -> None:
        self._loader, self._tell = Loader(source), tell
        self.scene = self._loader.load()
        self.name = Path(source).stem
        self.tuning = Tuning(self.scene)
        self.recording: Recording | None = None
        self.is_paused, self.speed = False, SPEEDS[0]
        self._unwatched, self._flips_debug = 0.0, False

    @property
    def problems(self) -> list[str]:
        """What is wrong with the files, while the last good scene runs on."""
        return self._loader.problems

    def handle(self, event: pygame.event.Event) -> None:
        (self.recording or self.scene).handle(event)

    def update(self, seconds: float) -> None:
        self._unwatched += seconds
        if self._unwatched >= _WATCH_SECONDS:
            self._unwatched = 0
            if self._loader.has_changed():
                self._reload()
        if not self.is_paused:
            (self.recording or self.scene).update(seconds * self.speed)

    def toggle_pause(self) -> None:
        self.is_paused = not self.is_paused

    def step(self) -> None:
        self.is_paused = True
        (self.recording or self.scene).update(self.scene.world.dt)

    def toggle_debug(self) -> None:
        """It outlasts a reset and a reload."""
        self._flips_debug = not self._flips_debug
        self.scene.debug = not self.scene.debug

    def change_speed(self) -> None:
        self.speed = SPEEDS[(SPEEDS.index(self.speed) + 1) % len(SPEEDS)]

    def reset(self) -> None:
        """Start again, with what has been tuned. A recording ends here."""
        self.stop_recording()
        if self._start_afresh():
            self.tuning.carry_over_to(self.scene)

    def toggle_recording(self) -> None:
        if self.recording:
            self.stop_recording()
        else:
            self.record(unused_path(f"test_{self.name.removeprefix('test_')}", ".toml"))

    def record(self, path: Path) -> None:
        """Start again, untuned, as the test will."""
        self._start_afresh(path)

    def stop_recording(self) -> None:
        """If the file cannot be written, this raises and the recording goes on."""
        if self.recording:
            self.recording.finish()
            self._tell(f"Wrote {self.recording.path}. Run it with `tuftfx test`.")
            self.recording = None
            self.tuning.carry_over_to(self.scene)

    def close(self) -> None:
        self.stop_recording()
        self.scene.world.close()

    def _reload(self) -> None:
        # A recording begins again, as what was played so far was another scene.
        if self._start_afresh(self.recording.path if self.recording else None):
            self.tuning = Tuning(self.scene)
            again = ", and began to record again" if self.recording else ""
            self._tell(f"Reloaded {self._loader.source}{again}")

    def _start_afresh(self, record: Path | None = None) -> bool:
        try:
            scene = self._loader.load()
        except ValueError as error:
            print(*self.problems or [str(error)], sep="\n", flush=True)
            return False
        self.scene.world.close()
        self.scene = scene
        self.recording = Recording(scene, self._loader.source, record) if record else None
        scene.debug ^= self._flips_debug  # after a recording has seen what its test will
        return True
