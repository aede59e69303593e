"""What PyInstaller must put in a frozen game, and what it can leave out. `hooks/` calls this."""

import importlib
import pkgutil
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import CodeType

from tuftfx.systems.kernels import native
from tuftfx.systems.kernels.registry import KERNELS

NATIVE_FOLDER = native.__name__.rpartition(".")[0].replace(".", "/")
"""Where a frozen game looks for the native module."""

_FOLDERS = ("tuftfx", "tuftfx.components", "tuftfx.scenes", "tuftfx.systems")


def hook_folders() -> list[str]:
    """Where our hooks are. PyInstaller finds this function through an entry point."""
    return [str(Path(__file__).with_name("hooks"))]


def native_module() -> Path | None:
    """The native module's path, if there is one that is up to date and holds every kernel."""
    module, _ = native.find()
    return module.path if module and all(map(module.address_of, KERNELS)) else None


def _folders() -> Iterator[tuple[Path, Path]]:
    """Each source folder, and where it belongs. In an editable install they lie apart."""
    for name in _FOLDERS:
        yield Path(importlib.import_module(name).__path__[0]), Path(*name.split("."))


def search_folder(scratch: Path) -> Path:
    """A folder in which PyInstaller can find the package.

    It cannot follow an editable install, so one of those is copied into `scratch`.
    """
    installed, _ = next(_folders())
    if installed.name == "tuftfx":
        return installed.parent
    shutil.rmtree(scratch, ignore_errors=True)
    for source, destination in _folders():
        shutil.copytree(source, scratch / destination, ignore=shutil.ignore_patterns("__pycache__"))
    return scratch


def data_files() -> list[tuple[str, str]]:
    """Shaders and the like, each with the folder that it goes in."""
    found = {
        (str(path), str(destination / path.parent.relative_to(source)))
        for source, destination in _folders()
        for path in source.rglob("*.*")
        if path.is_file() and path.suffix not in (".py", ".pyc") and not native.is_module(path)
    }
    return sorted(found)


def modules_found_by_name() -> list[str]:
    """The demo scenes, which no import statement names, so that PyInstaller would miss them."""
    scenes = importlib.import_module("tuftfx.scenes")
    return [module.name for module in pkgutil.iter_modules(scenes.__path__, "tuftfx.scenes.")]


def compiles_at_run_time(programs: Iterable[object]) -> bool:
    """Whether a game needs numba: whether any of its code objects names `Formula`."""
    return any(
        "Formula" in code.co_names or compiles_at_run_time(code.co_consts)
        for code in programs
        if isinstance(code, CodeType)
    )
