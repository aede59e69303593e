"""Damages a file of any format, and checks that each result loads or is refused in one line.

    @given(content=mutations(VALID))
    def test_whatever_is_changed(tmp_path, content):
        runs_or_is_refused(write(tmp_path / "effect.xyz", content))

The examples are the same in every run. Write any images that the file names beside it first.
"""

import re
import warnings

import numpy as np
import pygame
from hypothesis import strategies as st

import tuftfx as fx
from tuftfx.formats.problems import FileError

_NUMBER = re.compile(rb"(?<![\w.])-?\d+(\.\d+)?(?![\w.])")
_ODD_VALUES = "0 1 -1 2 0.5 -0.5 1e-30 1e9 -1e9 1e300 4611686018427387904 nan inf true null [] {}"
_somewhere = st.integers(0, 999).map(lambda thousandths: thousandths / 1000)


def _splice(data, fraction, cut, new):
    at = int(fraction * len(data))
    return data[:at] + new + data[at + cut :]


def _repeat_line(data, fraction, times):
    lines = data.splitlines(keepends=True) or [b""]
    lines[int(fraction * len(lines))] *= times
    return b"".join(lines)


def _replace_number(data, fraction, new):
    numbers = list(_NUMBER.finditer(data))
    if not numbers:
        return data
    start, end = numbers[int(fraction * len(numbers))].span()
    return data[:start] + new.encode() + data[end:]


_edits = st.one_of(
    st.tuples(st.just(_replace_number), _somewhere, st.sampled_from([*_ODD_VALUES.split(), ""])),
    st.tuples(st.just(_repeat_line), _somewhere, st.sampled_from([0, 2])),
    st.tuples(
        st.just(_splice),
        _somewhere,
        st.sampled_from([0, 1, 1, 3, 20, 10**6]),
        st.binary(max_size=3) | st.text("-.,e09\"'[]{}()<>&=:#\\\n", max_size=3).map(str.encode),
    ),
)


@st.composite
def mutations(draw, content):
    """The bytes of a file with up to three edits: to a number, to a line, or to any bytes."""
    data = content.encode() if isinstance(content, str) else content
    for edit, *arguments in draw(st.lists(_edits, min_size=1, max_size=3)):
        data = edit(data, *arguments)
    return data


def runs_or_is_refused(path, **options):
    """True if the file loads, steps and draws, and False if it is refused clearly. Else it fails.

    `options` are those of `load_scene`. A load may give one warning.
    """
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        try:
            scene = fx.load_scene(path, **options)
        except FileError as error:
            _check_lines([str(error), *map(str, error.problems)], path)
            return False
    assert len(caught) <= 1, [str(each.message) for each in caught]
    _check_lines([line for each in caught for line in str(each.message).split("\n")], path)
    with scene.world as world:
        world.step(2)
        surface = pygame.Surface((16, 16))
        world.draw(surface, camera=scene.camera)
        positions = world.particles().position
        assert np.isfinite(positions).all()
        if world.dims == 2 and len(positions):
            world.draw(surface, camera=positions[0] - 8)
    return True


def _check_lines(lines, path):
    for line in lines:
        assert line.isprintable(), line
        assert len(line) < 1300, line
        assert line.startswith(str(path.parent)), line
