import importlib.util

import pytest

# The environments of other platforms and versions lack the extra. `.ci/suite` requires it.
collect_ignore_glob = [] if importlib.util.find_spec("imgui_bundle") else ["test_*.py"]


@pytest.fixture(autouse=True)
def _own_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("TUFTFX_STATE_DIR", str(tmp_path / ".state"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def open_editor(gl):
    """Makes an `EditorDriver`, with its arguments. It closes the one that it made before."""
    from support.editor import EditorDriver

    drivers = []

    def make(*arguments, **options):
        while drivers:
            drivers.pop().close()
        drivers.append(EditorDriver(*arguments, **options))
        return drivers[0]

    yield make
    while drivers:
        drivers.pop().close()
