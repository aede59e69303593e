"""The base of a game's own interactors."""

import inspect
from typing import Annotated, Any, dataclass_transform

from tuftfx.components.base import checks
from tuftfx.components.base.data import described
from tuftfx.components.interactors import Interactor

_CHECKS = {float: checks.number, int: checks.integer(-(2**31), 2**31 - 1), bool: checks.flag}


@dataclass_transform(eq_default=False)
class Formula(Interactor):
    """An interactor of your own, which is compiled like the built-in ones.

    Subclass it, declare fields as in a dataclass (`float`, `int` or `bool`), and write
    `velocity`. It is compiled when one is first added to a world, and then cached.
    """

    _in_files = False

    def __init_subclass__(cls) -> None:
        annotations = {}
        for name, declared in inspect.get_annotations(cls).items():
            ty = next((t for t in _CHECKS if declared in (t, t.__name__)), None)
            if ty is None:
                raise TypeError(
                    f"{cls.__name__}.{name}: a formula's field is a float, an int or a bool, not "
                    f"{declared!r}; the entity's Transform gives it a place and a direction"
                )
            if hasattr(Formula, name):
                raise TypeError(f"{cls.__name__}.{name}: that name is taken")
            annotations[name] = Annotated[ty, _CHECKS[ty]]
        cls.__annotations__ = annotations
        described(cls)

    def velocity(self, p: Any, site: Any, dt: float) -> Any:
        """A particle's new velocity after `dt` seconds, as an `fx.Vec`.

        `p` has the vectors `position`, `velocity` and `local` (its position in the entity's
        frame), and the numbers `age`, `life`, `weight`, `area` and `random` (from 0 to 1, and new
        in each step). `site` has the entity's `position` and `forward`, and the world's `time`.

        It can use arithmetic, branches, loops, `math`, `fx.Vec`, numbers, and functions of yours
        that do the same. A number from outside is read once, when it is compiled.
        """
        raise NotImplementedError
