"""Checks pygame's installation before pygame is imported. Importing this module does it.

pygame and pygame-ce must not have overwritten each other. Both install the folder `pygame`, so the
later replaces some of the earlier's files, and uninstalling either takes the other's with it.

It also keeps pygame's banner out of the output of the `tuftfx` command.
"""

import importlib.util
import os
import sys
import warnings

_REMEDY = (
    "To mend it, run `pip uninstall -y pygame pygame-ce`, and then install the one that you want: "
    "`pip install pygame-ce` or `pip install pygame`. tuftfx works with either."
)


def _installed_in(folder: str) -> set[str]:
    """Which of the two pygames are in `folder`. importlib.metadata is too slow to import."""
    try:
        entries = os.listdir(folder)
    except OSError:
        return set()
    names = {entry.split("-")[0].lower() for entry in entries if entry.endswith("-info")}
    return names & {"pygame", "pygame_ce"}


def _check() -> None:
    spec = importlib.util.find_spec("pygame")
    if spec is None or spec.origin is None:  # a folder with no __init__.py has no origin
        raise ImportError(f"tuftfx needs pygame, which is missing or half uninstalled. {_REMEDY}")
    folder = os.path.dirname(os.path.dirname(spec.origin))
    if len(_installed_in(folder)) > 1:
        warnings.warn(
            f"pygame and pygame-ce are both installed in {folder}, and have overwritten each "
            f"other's files. {_REMEDY}",
            RuntimeWarning,
            stacklevel=1,
        )


def _is_our_command() -> bool:
    """Whether this process is the `tuftfx` command, which runs only after this is imported."""
    program = sys.argv[0] if sys.argv else ""
    if program == "-m":  # Python is still finding the module, whose name precedes the arguments
        module = sys.orig_argv[-len(sys.argv) :][0].removeprefix("-m")
        return module.partition(".")[0] == "tuftfx"
    return os.path.basename(program) in ("tuftfx", "tuftfx.exe", "tuftfx-script.py")


if not hasattr(sys, "frozen"):
    _check()
    if _is_our_command():
        os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
