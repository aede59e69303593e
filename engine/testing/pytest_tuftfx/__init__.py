"""The pytest plugin: it collects `test_*.toml`, and gives fixtures for scene tests in Python.

pytest loads this in every project of the environment. So it installs as a package of its own,
`pytest_tuftfx`, and imports tuftfx only when a test needs it.
"""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from tuftfx.scene import Scene
    from tuftfx.testing import SceneTest
    from tuftfx.world.world import World

# Other tools' TOML files can be called test_*.toml too, so the head of ours must match this.
_MARK = re.compile(rb"(?ims)^[^\w\n]*tuftfx[^\w\n]*=|^[^\w\n]*scene\s*=.*^[ \t]*\[\[\s*step\s*\]\]")
_HEAD_BYTES = 65536


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("tuftfx").addoption(
        "--tuftfx-update",
        action="store_true",
        help="write each reference picture or digest that is missing or differs",
    )


def _is_scene_test(path: Path, *, was_named: bool) -> bool:
    """Whether a file is ours. One that `was_named` on the command line can have any name."""
    if path.suffix.lower() != ".toml" or not (was_named or path.name.lower().startswith("test_")):
        return False
    with path.open("rb") as file:
        return bool(_MARK.search(file.read(_HEAD_BYTES).replace(b"\0", b"")))  # it may be UTF-16


# pytest 7 renamed its paths, and each version refuses a hook with an argument that it lacks.
if hasattr(pytest, "version_tuple"):

    def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.File | None:
        is_ours = _is_scene_test(file_path, was_named=parent.session.isinitpath(file_path))
        return SceneTestFile.from_parent(parent, path=file_path) if is_ours else None

    def _file_of(node: Any) -> Path:
        return Path(node.path)

else:

    def pytest_collect_file(path: Any, parent: Any) -> pytest.File | None:  # type: ignore[misc]
        is_ours = _is_scene_test(Path(path), was_named=parent.session.isinitpath(path))
        return SceneTestFile.from_parent(parent, fspath=path) if is_ours else None

    def _file_of(node: Any) -> Path:
        return Path(node.fspath)


class SceneTestFile(pytest.File):
    """A TOML file that pytest has collected. It holds one test."""

    def collect(self) -> Iterator[pytest.Item]:
        yield SceneTestItem.from_parent(self, name=_file_of(self).stem)


class SceneTestItem(pytest.Item):
    """The test of a `SceneTestFile`. It fails with every problem, each with its line."""

    def runtest(self) -> None:
        from tuftfx.testing.script import run_script

        result = run_script(_file_of(self), update=self.config.getoption("tuftfx_update"))
        if result.problems:
            pytest.fail("\n".join(map(str, result.problems)), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return _file_of(self), 0, _file_of(self).name


@pytest.fixture
def scene_test(request: pytest.FixtureRequest) -> Iterator[Callable[..., SceneTest]]:
    """Starts a `SceneTest` of a Scene, a World, a demo's name, or a path from the test's folder."""
    from tuftfx.formats.load import scene_beside
    from tuftfx.testing import SceneTest

    with contextlib.ExitStack() as loaded:

        def start(scene: Scene | World | str | os.PathLike[str]) -> SceneTest:
            if isinstance(scene, str | os.PathLike):
                scene = scene_beside(_file_of(request.node), scene)
                loaded.enter_context(scene.world)
            return SceneTest(scene, _file_of(request.node), **_options(request))

        yield start


@pytest.fixture
def expect_picture(request: pytest.FixtureRequest) -> Callable[..., None]:
    """`expect_picture(surface, name)` compares any Surface, as `SceneTest.expect_picture` does."""
    from tuftfx.testing.references import References

    return References(_file_of(request.node), **_options(request)).expect_picture


def _options(request: pytest.FixtureRequest) -> dict[str, Any]:
    case = request.node.nodeid.partition("::")[2]
    return {"update": request.config.getoption("tuftfx_update"), "case": case}
