"""Shows PyInstaller where the package is, even in an editable install."""

from pathlib import Path
from typing import Any

from PyInstaller.config import CONF

from tuftfx.shipping import freezing


def pre_find_module_path(api: Any) -> None:
    api.search_dirs = [str(freezing.search_folder(Path(CONF["workpath"], "tuftfx-source")))]
