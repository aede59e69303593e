"""What PyInstaller must put in a frozen game, and what it can leave out. `hooks/` calls this."""

import importlib
import pkgutil
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import CodeType
from typing import Any

from tuftfx.systems.kernels import native
from tuftfx.systems.kernels.fingerprint import Fingerprints
from tuftfx.systems.kernels.registry import KERNELS

NATIVE_FOLDER = native.__name__.rpartition(".")[0].replace(".", "/")
"""Where a frozen game looks for the native module."""

_FOLDERS = ("tuftfx", "tuftfx.components", "tuftfx.scenes", "tuftfx.systems")


def hook_folders() -> list[str]:
    """PyInstaller finds this through an entry point."""
    return [str(Path(__file__).with_name("hooks"))]


def native_module() -> Path | None:
    return native.find(KERNELS, Fingerprints(), whole=True)


def _folders() -> Iterator[tuple[Path, Path]]:
    """Each source folder, and where it belongs. In an editable install they lie apart."""
    for name in _FOLDERS:
        yield Path(importlib.import_module(name).__path__[0]), Path(*name.split("."))


def search_folder(scratch: Path) -> Path:
    """A folder with the package in it. PyInstaller cannot follow an editable install."""
    installed, _ = next(_folders())
    if installed.name == "tuftfx":
        return installed.parent
    shutil.rmtree(scratch, ignore_errors=True)
    for source, place in _folders():
        shutil.copytree(source, scratch / place, ignore=shutil.ignore_patterns("__pycache__"))
    return scratch


def data_files() -> list[tuple[str, str]]:
    """Shaders and the like, each with the folder that it goes in."""
    found = {
        (str(path), str(place / path.parent.relative_to(source)))
        for source, place in _folders()
        for path in source.rglob("*.*")
        if path.is_file() and path.suffix not in (".py", ".pyc")
    }
    return sorted(found)


def modules_found_by_name() -> list[str]:
    scenes = importlib.import_module("tuftfx.scenes")
    return [module.name for module in pkgutil.iter_modules(scenes.__path__, "tuftfx.scenes.")]


def compiles_at_run_time(programs: Iterable[Any]) -> bool:
    """Whether any of a game's code objects names `Formula`."""
    return any(
        "Formula" in code.co_names or compiles_at_run_time(code.co_consts)
        for code in programs
        if isinstance(code, CodeType)
    )
