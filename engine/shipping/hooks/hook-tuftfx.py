"""PyInstaller's hook: a frozen game gets the native module if there is one, and else numba."""

import importlib.util
import logging
from typing import Any

from tuftfx.shipping import freezing
from tuftfx.systems.kernels.compiler import requirement

_log = logging.getLogger("PyInstaller.tuftfx")
_native_module = freezing.native_module()

datas = freezing.data_files()
hiddenimports = freezing.modules_found_by_name()
module_collection_mode = "pyz+py"  # the GPU back end reads equations from their source

if _native_module:
    binaries = [(str(_native_module), freezing.NATIVE_FOLDER)]
    excludedimports = ["llvmlite", "numba"]


def hook(api: Any) -> None:
    if not _native_module:
        _log.warning(
            "tuftfx: there is no up-to-date native module, so this game carries numba, and "
            "compiles when it first starts. Run `tuftfx compile` first to avoid both."
        )
    elif freezing.compiles_at_run_time(api.module_graph.get_code_using("tuftfx").values()):
        if importlib.util.find_spec("numba"):
            _log.warning(
                "tuftfx: this game has a Formula, which compiles as it runs, so numba stays"
            )
            api.add_imports("numba")
        else:
            _log.warning(
                "tuftfx: this game's Formula needs numba. Run `%s`, and freeze it again.",
                requirement.install_command(),
            )
    else:
        _log.info("tuftfx: freezing with the native module, and without numba")
