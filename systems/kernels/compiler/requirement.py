"""The versions of numba that the compiler works with. It uses numba's internals, so it has a limit.

pyproject.toml asks for the same, but a game with a wheel of tuftfx can have any numba, or none.
"""

import sys

OLDEST, FIRST_UNTESTED = (0, 62), (0, 69)
FIRST_WITHOUT_INTEL_MACS = (0, 63)


def install_command() -> str:
    """A command that installs a numba that will do. It does not name tuftfx, which no index has."""
    import platform

    is_intel_mac = (sys.platform, platform.machine()) == ("darwin", "x86_64")
    limit = FIRST_WITHOUT_INTEL_MACS if is_intel_mac else FIRST_UNTESTED
    return 'pip install "numba>={}.{},<{}.{}"'.format(*OLDEST, *limit)


def check_numba() -> None:
    """Import numba, and raise RuntimeError if it is too old or too new."""
    import numba

    if not OLDEST <= numba.version_info.short < FIRST_UNTESTED:
        raise RuntimeError(
            f"tuftfx cannot compile with numba {numba.__version__}. Run `{install_command()}`."
        )
