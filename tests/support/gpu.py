"""Helpers for tests of the GL back end, which make Mesa as unforgiving as the specification."""

import os
import re
import shutil
import subprocess

import numpy as np
import pytest

from support import unavailable

RUNS_ALL = bool(os.environ.get("TUFTFX_ALL_ON_GL"))

LEAST_LIMITS = {"max_buffer_bytes": 2**24, "max_groups": 2**16 - 1, "max_texels": 2**16}
"""What OpenGL 4.3 promises."""

_LEAST_UNIFORM_WORDS = 512
_GARBAGE = 0x7FF7A5C3  # a NaN of either width, and a wild index
_FAULTS = 7  # the last binding that every driver has
_INDEXED = re.compile(
    r"(?P<array>(?:buffer|local)_\d+)\[|\((?P<texture>tables), |\((?P<image>image_\d+), "
)
_LENGTHS = {"array": "{}.length()", "texture": "textureSize({})", "image": "imageSize({})"}
_WITHIN = """
int fault = 0;
int within(int line, int length, int place) {
    fault = max(fault, line * int(uint(place) >= uint(length)));
    return place;
}
"""
_MAIN = f"""
layout(std430, binding = {_FAULTS}) buffer Faults {{ int faulty_line; }};
void main() {{
    unchecked_main();
    if (fault != 0) faulty_line = fault;
}}
"""
_validated = set()
_lines = [""]


@pytest.fixture(scope="module")
def strict_device(gl, tmp_path_factory):
    """New buffers hold garbage, and every shader that is made must pass glslangValidator.

    With TUFTFX_ALL_ON_GL, shaders also check each index, since Mesa lets a bad one pass.
    """
    from OpenGL import GL

    from tuftfx.compute.device import device as module
    from tuftfx.compute.device.buffers import Buffer

    try:
        device = module.Device.current()
    except RuntimeError as error:
        unavailable(str(error))
    make, link, stage = Buffer.__init__, module.link, GL.GL_COMPUTE_SHADER

    def make_dirty(buffer, device, words):
        make(buffer, device, words)
        buffer.fill(0, words, _GARBAGE)

    faults = device.call(Buffer, device, 1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Buffer, "__init__", make_dirty)
        if RUNS_ALL:
            patch.setattr(module, "link", lambda each: link({stage: checked(each[stage])}))
        GL.glBindBufferBase(GL.GL_SHADER_STORAGE_BUFFER, _FAULTS, faults.name)
        yield device, faults
        GL.glBindBufferBase(GL.GL_SHADER_STORAGE_BUFFER, _FAULTS, 0)
    if sources := device._compiled.keys() - _validated:
        _validated.update(sources)
        validate(sources, tmp_path_factory.mktemp("shaders"))


@pytest.fixture
def device(strict_device):
    from tuftfx.render.opengl.api import GL

    device, faults = strict_device
    device.call(faults.fill, 0, 1, 0)
    yield device
    assert not device.call(GL.glGetError)
    if RUNS_ALL:
        line = device.call(faults.read, 0, np.zeros(1, np.int32))[0]
        assert not line, f"a shader went out of bounds: {_lines[line]}"


def checked(source):
    """The shader, with every index into a buffer, a table or a local array passed to `within`."""
    lines = source.replace("void main()", "void unchecked_main()").splitlines()
    for nth, line in enumerate(lines):
        if "uint buffer_" in line or line.startswith("uint local_"):
            continue
        for found in reversed(list(_INDEXED.finditer(line))):
            text, start = lines[nth], found.end()
            end = start + _end_of_index(text[start:])
            length = _LENGTHS[found.lastgroup].format(found[found.lastgroup])
            index = f"within({len(_lines)}, {length}, {text[start:end]})"
            lines[nth] = text[:start] + index + text[end:]
            _lines.append(line)
    return "\n".join([lines[0], _WITHIN, *lines[1:], _MAIN])


def _end_of_index(text):
    depth = 0
    for place, letter in enumerate(text):
        depth += (letter in "([") - (letter in ")]")
        if depth < 0 or (depth == 0 and letter == ","):
            return place
    raise ValueError(text)


def validate(sources, folder, suffix="comp"):
    """Khronos's reference compiler forgives nothing that the specification does not."""
    if shutil.which("glslangValidator") is None:
        unavailable("there is no glslangValidator")
    paths = [folder / f"{nth}.{suffix}" for nth in range(len(sources))]
    for path, source in zip(paths, sources, strict=True):
        path.write_text(source)
        for vectors in re.findall(r"uniform ivec4 given\[(\d+)", source):
            assert 4 * int(vectors) <= _LEAST_UNIFORM_WORDS
    result = subprocess.run(
        ["glslangValidator", *paths], capture_output=True, text=True, check=False
    )
    assert paths
    assert result.returncode == 0, result.stdout
