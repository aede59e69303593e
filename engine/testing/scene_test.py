"""The expectations of a scene test."""

import contextlib
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from tuftfx.capture.canvases import RENDERERS
from tuftfx.capture.scene_renderer import SceneRenderer
from tuftfx.components.base import checks
from tuftfx.components.base.errors import named
from tuftfx.components.deflectors import Deflector
from tuftfx.components.effect import Effect
from tuftfx.formats.io.disk import PathLike
from tuftfx.scene import Scene
from tuftfx.testing.measures import Amount, Corners, QueryBox
from tuftfx.testing.references import References
from tuftfx.testing.timeline import Timeline, check_duration
from tuftfx.world.validation import EntityError
from tuftfx.world.world import World

_EVENT_KINDS = ("started", "stopped", "finished", "message")


class SceneTest(Timeline):
    """Plays a scene with no window. An expectation that is not met raises `AssertionError`.

    An amount is given as one number, or as `min`, `max` or both. `inside` is a `pygame.Rect`
    or two corners. Entities and effects are given as themselves, or by their names in the scene.

    Args:
        scene: A `Scene`, or a `World` to show in the default one.
        file: The test's own. Its references are in `references/STEM/` beside it.
        update: Write each reference that is missing or differs, in place of failing.
        case: A name that keeps this test's failed pictures apart from others of its file.
    """

    def __init__(
        self, scene: Scene | World, file: PathLike, *, update: bool = False, case: str = ""
    ) -> None:
        scene = Scene(scene) if isinstance(scene, World) else scene
        super().__init__(named("scene", checks.instance_of(Scene, "a Scene or a World"), scene))
        self._references = References(Path(file), update=update, case=case)

    def expect_count(
        self,
        exactly: int | None = None,
        *,
        min: int | None = None,
        max: int | None = None,
        effect: str | Effect | None = None,
        entity: str | int | None = None,
        inside: Corners | None = None,
    ) -> None:
        """Expect a number of live particles: of all, or of one effect.

        With an `entity`, it counts its spring points or its blades' tips.
        """
        amount, (points, what) = Amount(exactly, min, max), self._points(effect, entity)
        if inside is not None:
            box = QueryBox(inside, self.world.dims)
            points, what = points[box.contains(points)], f"{what} within {box}"
        amount.expect(len(points), what)

    def expect_born(
        self, exactly: int | None = None, *, min: int | None = None, max: int | None = None
    ) -> None:
        """Expect a number of births since the world was made."""
        Amount(exactly, min, max).expect(self.world.stats.born, "births")

    def expect_dropped(
        self, exactly: int | None = None, *, min: int | None = None, max: int | None = None
    ) -> None:
        """Expect a number of births that found no room."""
        Amount(exactly, min, max).expect(self.world.stats.dropped, "dropped births")

    def expect_bounds(
        self,
        inside: Corners,
        *,
        effect: str | Effect | None = None,
        entity: str | int | None = None,
    ) -> None:
        """All that `expect_count` would count lie inside a box, and there is at least one."""
        QueryBox(inside, self.world.dims).expect_all(*self._points(effect, entity))

    def expect_hits(
        self,
        exactly: int | None = None,
        *,
        min: int | None = None,
        max: int | None = None,
        entity: str | int | None = None,
        since: float = 0,
    ) -> None:
        """Expect a number of hits on one deflector or on all, `since` a time in the test."""
        amount, first = Amount(exactly, min, max), self._frame_at(since)
        number = None if entity is None else self._entity(entity)
        if number is not None and not any(number in hits for _, hits in self._hits):
            self.world.get(number, Deflector)  # or else "no hits" could never fail
        recent = (hits for frame, hits in self._hits if frame >= first)
        found = sum(hits.total() if number is None else hits[number] for hits in recent)
        amount.expect(found, "hits" if entity is None else f"hits on {entity!r}")

    def expect_events(
        self,
        exactly: int | None = None,
        *,
        min: int | None = None,
        max: int | None = None,
        kind: str | None = None,
        message: str | None = None,
        entity: str | int | None = None,
        since: float = 0,
    ) -> None:
        """Expect a number of events `since` a time: all, or of a kind, a message or an entity."""
        amount, first = Amount(exactly, min, max), self._frame_at(since)
        wanted = {
            "kind": named("kind", checks.optional(checks.one_of(*_EVENT_KINDS)), kind),
            "message": named("message", checks.optional(checks.text), message),
            "entity": None if entity is None else self._entity(entity),
        }
        found = sum(
            all(value in (None, getattr(event, field)) for field, value in wanted.items())
            for frame, event in self._events
            if frame >= first
        )
        what = f"{message or kind!r} events" if message or kind else "events"
        amount.expect(found, what if entity is None else f"{what} of {entity!r}")

    def expect_bend(
        self,
        entity: str | int,
        *,
        min: float | None = None,
        max: float | None = None,
        inside: Corners | None = None,
        average: bool = False,
    ) -> None:
        """Expect a bend: degrees between a blade's up and the line from its root to its tip.

        It is the greatest or the `average` in a patch, or of those that are rooted `inside` a box.
        """
        if min is None and max is None:
            raise ValueError("give `min`, `max` or both, in degrees")
        amount, number, what = Amount(None, min, max), self._entity(entity), repr(entity)
        segments = np.radians(self.world.grass(number).angles).cumsum(axis=1)
        bends = np.abs(np.angle(np.exp(1j * segments).sum(axis=1), deg=True))
        bends = bends[self._rooted_inside(number, inside)]
        if inside is not None:
            what += f" within {QueryBox(inside, self.world.dims)}"
        if not len(bends):
            raise AssertionError(f"there are no blades in {what}")
        is_average = named("average", checks.flag, average)
        found, measure = (bends.mean(), "average") if is_average else (bends.max(), "greatest")
        amount.expect(float(found), f"degrees of {measure} bend in {what}")

    def expect_status(self, text: str) -> None:
        """The scene's status line holds some text, such as a score."""
        if not named("text", checks.text, text):
            raise ValueError("text: an empty one could never fail")
        if text not in self.scene.status:
            raise AssertionError(f"expected {text!r} in the status, which is {self.scene.status!r}")

    def expect_picture(
        self,
        name: str,
        *,
        renderer: str = "surface",
        tolerance: int = 8,
        share: float = 0.01,
        scale: float = 1,
    ) -> None:
        """The scene looks like the reference of that name.

        Args:
            tolerance: Levels out of 255 by which a pixel's channels can be off.
            share: The fraction of the pixels that were drawn on that can be further off than that.
            scale: Shrinks the picture first, for a smaller and more forgiving reference.
        """
        named("renderer", checks.one_of(*RENDERERS), renderer)
        with SceneRenderer(self.scene, renderer) as scene_renderer:
            picture, backdrop = scene_renderer.picture(), scene_renderer.backdrop_picture()
        self._references.expect_picture(
            picture, name, tolerance=tolerance, share=share, scale=scale, backdrop=backdrop
        )

    def expect_digest(self, name: str) -> None:
        """The world has the very bits of the reference of that name. That holds on one platform."""
        self._references.expect_digest(self.world.digest(), name)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.world.close()

    def _points(
        self, effect: str | Effect | None, entity: str | int | None
    ) -> tuple[NDArray[np.float32], str]:
        if entity is None:
            particles = self.world.particles(None if effect is None else self._effect(effect))
            which = f" of {effect!r}" if isinstance(effect, str) else ""
            return particles.position, f"particles{which}"
        if effect is not None:
            raise ValueError("give an effect, for particles, or an entity, for points or blades")
        number = self._entity(entity)
        with contextlib.suppress(EntityError):
            return self.world.blades(number)[:, -1], f"tips of {entity!r}"
        return self.world.points(number), f"points of {entity!r}"

    def _frame_at(self, since: float) -> int:
        first = self._frames_in(named("since", check_duration, since))
        if first >= self._frame:
            raise ValueError(f"no time has passed since {since:g} s, so there is nothing to count")
        return first
