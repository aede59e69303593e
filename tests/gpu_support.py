"""Helpers for tests of the GL back end."""

import shutil
import subprocess

import pytest
from support import unavailable


@pytest.fixture
def device(gl):
    from tuftfx.gpu.device import Device

    try:
        return Device.current()
    except RuntimeError as error:
        unavailable(str(error))


def validate(sources, folder, suffix="comp"):
    """Khronos's reference compiler forgives nothing that the specification does not."""
    if shutil.which("glslangValidator") is None:
        unavailable("there is no glslangValidator")
    paths = [folder / f"{nth}.{suffix}" for nth in range(len(sources))]
    for path, source in zip(paths, sources, strict=True):
        path.write_text(source)
    result = subprocess.run(
        ["glslangValidator", *paths], capture_output=True, text=True, check=False
    )
    assert paths
    assert result.returncode == 0, result.stdout
