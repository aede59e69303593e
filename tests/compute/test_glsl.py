"""The translator: GLSL gives what Python does, or the line that it cannot translate."""

import inspect
import math
from typing import NamedTuple

import numpy as np
import pytest
from support.gpu import device, strict_device  # noqa: F401

from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec, maximum, minimum
from tuftfx.systems.kernels.types import f32, f64, i64, u32
from tuftfx.systems.math.vectors import cross, dot, read_vec

ROW = np.dtype([("flag", "?"), ("v", [(a, "f4") for a in "xyz"]), ("small", "i2"), ("pad", "u1"),
                ("integer", "i4"), ("number", "f8")])  # fmt: skip
PRIMES = np.array([2, 3, 5, 7, 11], np.uint8)
FORMULAS = []


def formula(function):
    FORMULAS.append(equation(function))
    return function


class Pair(NamedTuple):
    low: float
    high: Vec


@formula
def division_rounds_down(row):
    return row.integer // 7 + 1000 * (row.integer % -5) + row.number % 1.5 + row.number // 2.0


@formula
def fields_can_lie_across_words(row):
    return (
        row.small + row.flag + dot(cross(read_vec(row.v), Vec(1.0, 2.0, 3.0)), Vec(0.5, 0.0, -1.0))
    )


@formula
def a_loop_swaps_and_widens(row):
    a, b = 0, 1
    for i in range(row.integer % 9, -1, -1):
        a, b = b, a + b * row.number
        if i == 5:
            continue
        if abs(b) > 50.0:
            break
        b += 1
    return a - b


@formula
def conditions_stop_early(row):
    i = row.integer % 9 - 2
    return PRIMES[i] if 0 <= i < len(PRIMES) and PRIMES[i] > 2 else -1


@formula
def a_return_leaves_nested_loops(row):
    count = 0
    while True:
        for step in (1, 2):
            count += step
            if count > row.integer % 20:
                return count


@formula
def tuples_meet(row):
    pair = Pair(0.0, Vec(0.0, 0.0, 0.0))
    if row.flag:
        pair = Pair(row.number, read_vec(row.v))
    elif row.number > 0.0:
        return max(row.number, 1, row.small)
    return pair.low + pair.high.y


@formula
def angles_are_float64(row):
    tiny = math.sin(row.number * 1e-7) / 1e-7 + math.acos(1.0 - abs(row.number) * 1e-4)
    return (
        tiny
        + math.atan2(row.number, row.small)
        + math.cos(row.number)
        + math.copysign(2.0, row.number)
    )


@formula
def powers_are_defined_everywhere(row):
    return (
        row.number**3
        + f64(0.0) ** abs(row.integer % 2)
        + abs(row.number) ** 0.3
        + math.exp(row.number)
    )


@formula
def a_nan_gives_way_to_a_limit(row):
    nothing = f32(row.pad) / f32(row.pad & row.integer)
    return (
        minimum(nothing, 3.0) + maximum(nothing, -1.0) + (not nothing > 0.0) + (row.integer >> 31)
    )


@equation
def tabulate(i, function, rows, results):
    results[i] = function(rows[i])


@pytest.mark.parametrize("function", FORMULAS, ids=lambda function: function.__name__)
def test_a_shader_gives_what_python_does(device, function):  # noqa: F811
    from tuftfx.compute.device.buffers import Buffer

    random, rows = np.random.default_rng(0), np.zeros(200, ROW)
    rows["flag"], rows["number"] = random.random(200) < 0.5, random.uniform(-4, 4, 200)
    rows["small"], rows["integer"] = random.integers(-300, 300, (2, 200))
    rows["v"]["x"], rows["v"]["y"], rows["v"]["z"] = random.normal(size=(3, 200))
    results = device.call(Buffer, device, 400)
    device.call(device.run, tabulate, 200, function, rows, results.as_array(np.float64))
    found = device.call(results.read, 0, np.zeros(200))
    with np.errstate(invalid="ignore"):
        expected = [function(row) for row in rows.view(np.recarray)]
    np.testing.assert_allclose(found, np.array(expected, float), rtol=1e-6, atol=2e-5)


@equation
def a_list(row):
    return [row.number][0]  # here


@equation
def a_numpy_call(row):
    half = row.number / 2
    return np.clip(half, 0, 1)  # here


@equation
def a_try(row):
    try:  # here
        return row.number
    except ValueError:
        return 0


@equation
def recursion(row):
    return recursion(row) if row.flag else 0  # here


@equation
def two_types(row):
    value = 1.0
    if row.flag:
        value = Vec(1.0, 0.0, 0.0)
    return value  # here


@equation
def a_write_to_a_table(row):
    row.integer = 1  # here


@equation
def a_wide_integer(row):
    return i64(u32(row.integer)) * row.integer >> 32  # here


@pytest.mark.parametrize(
    "function",
    [a_list, a_numpy_call, a_try, recursion, two_types, a_write_to_a_table, a_wide_integer],
    ids=lambda function: function.__name__,
)
def test_what_has_no_glsl_is_an_error_with_its_file_and_line(gl, function):
    from tuftfx.compute.device.calls import BufferArray, ShaderCall
    from tuftfx.compute.glsl import TranslationError

    lines, first = inspect.getsourcelines(function)
    line = first + next(i for i, text in enumerate(lines) if "# here" in text)
    with pytest.raises(TranslationError, match=rf"test_glsl\.py:{line}: .* cannot become GLSL"):
        ShaderCall(
            tabulate, (function, np.zeros(1, ROW), BufferArray(1, np.dtype("f8")))
        ).translated()


@pytest.mark.parametrize("count", [1, 64, 65, 70_000])
def test_the_sort_is_stable_and_leaves_out_the_unmarked(device, count):  # noqa: F811
    from tuftfx.compute.device.buffers import ScratchBuffers
    from tuftfx.compute.device.sort import NOWHERE, DeviceSort

    random = np.random.default_rng(count)
    minor = random.choice(random.integers(0, 2**32, 500), count).astype(np.uint32)
    major = random.integers(0, 20, count).astype(np.uint32)
    marks = (np.arange(count) % 3 != 1).astype(np.int32)

    def sort():
        sorter = DeviceSort(ScratchBuffers(device), count, [32, 5])
        for buffer, values in zip((*sorter.keys, sorter.marks), (minor, major, marks), strict=True):
            buffer.write(0, values)
        sorter.sort()
        places = sorter.places.read(0, np.zeros(count, np.int32))
        bounds = sorter.bounds(np.array([0, 7, 20], np.int32))
        return places, bounds.read(0, np.zeros(3, np.int32))

    places, bounds = device.call(sort)
    kept = marks > 0
    assert np.array_equal(places[kept], np.lexsort((minor[kept], major[kept])).argsort())
    assert (places[~kept] == NOWHERE).all()
    assert bounds.tolist() == [0, (major[kept] < 7).sum(), kept.sum()]
