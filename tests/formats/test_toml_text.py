"""Saved TOML holds exactly its data, and is laid out for reading."""

import subprocess
import sys
import tomllib

from hypothesis import example, given
from hypothesis import strategies as st
from support import ROOT

from tuftfx.formats.scene_toml.toml_text import dumps

values = st.recursive(
    st.floats() | st.integers(-(2**63), 2**63 - 1) | st.booleans() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=30,
)


def exact(value):
    """Equal only if types and the sign of zero are too."""
    if isinstance(value, dict):
        return {key: exact(each) for key, each in value.items()}
    return list(map(exact, value)) if isinstance(value, list) else repr(value)


@given(st.dictionaries(st.text(), values, max_size=4))
@example({"a": [-0.0, 5e-324, 1e22, 0.1 + 0.2, 1.0], "b": r"C:\users\new\x.png"})
@example({"\x1b\x7f\0.": {"": {'"\n': {"{}": {"a": "\x1b\t\r" * 40, "b": [[], {}], "c": True}}}}})
def test_any_data_comes_back_exactly(data):
    assert exact(tomllib.loads(dumps(data))) == exact(data)


LAID_OUT = f"""\
tuftfx = 1

[world]
seed = 3

[entities."a b"]
Gravity = {{ force = 1, off = {{}} }}
TileDeflector.cells = [
  "#.",
  ".#",
]
TileDeflector.size = 8
SpringPoints.points = [
  {"[10, 20], " * 9}[1, 22],
  [1, 2],
]
Transform = [{"1, " * 28}10]

[[step]]
at = 1

[[step]]
at = 2
"""


def test_the_layout():
    assert dumps(tomllib.loads(LAID_OUT)) == LAID_OUT


def test_loading_does_not_import_the_writer():
    code = "import sys, tuftfx.cli, tuftfx as fx; fx.load_effect(sys.argv[1])\n"
    code += "assert 'tomlkit' not in sys.modules"
    subprocess.run([sys.executable, "-c", code, ROOT / "examples/flame.pex"], check=True)
