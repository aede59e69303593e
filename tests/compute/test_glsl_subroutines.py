"""Equations give the same results as subroutines as they do when they are inlined."""

import numpy as np
import pytest
from support.gpu import device, strict_device  # noqa: F401

from tuftfx.compute.glsl import AS_SUBROUTINE, IN_FLOAT32
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec
from tuftfx.systems.kernels.types import f32, f64, u32

COUNT = 300  # so that invocations which run together take different ways
CALLERS = []


def caller(function):
    CALLERS.append(equation(function))
    return function


@equation
def digits(number, base):
    count = 0
    while number:
        number, count = number // base, count + 1
    return count


@equation
def every_type(n, wide):
    if n % 5 == 0:
        return False, u32(1), f32(0.5), Vec(wide, 0.0, 0.0), Vec(f32(1.0), 2.0, 3.0)
    return n > 99, u32(n), f32(n) / 4.0, Vec(wide, -wide, wide * n), Vec(f32(n), 0.0, 1.0)


@equation
def double_and_add(results, i, amount):
    results[i] = results[i] * 2.0 + amount


@equation
def between(n, wide):
    """It is on the way from one subroutine to another, so it becomes one."""
    if n % 2:
        return wide + digits(n, 3)
    return wide - digits(n, 2) * digits(n + 1, 7)


@caller
def calls_in_nested_loops(results, i, wide):
    total = wide
    for outer in range(i % 5):
        for inner in range(i % 7, outer, -1):
            if inner == 4:
                continue
            total += digits(i * inner, outer + 2) * wide
            if total > 9.5:
                break
        total -= digits(outer, 2)
    return total


@caller
def calls_in_both_arms_and_an_early_return(results, i, wide):
    kept = wide * i
    while True:
        if i % 3 == 0:
            kept += digits(i, 2)
        elif digits(i, 10) == 2:
            return kept
        else:
            kept *= digits(i + 9, 4)
        if i % 11 == 0:
            return -kept
        i += 1


@caller
def every_type_is_kept_across_a_call(results, i, wide):
    flag, unsigned, single, far, near = every_type(i, wide)
    other = every_type(i + 1, far.x)
    return flag + unsigned + single + far.y * far.z + near.x * near.z + other[3].z + other[0]


@caller
def calls_that_are_alike(results, i, wide):
    double_and_add(results, i, 1.0)
    double_and_add(results, i, 1.0)
    kept = wide * results[i]
    double_and_add(results, i, 1.0)
    return kept + results[i]


@caller
def calls_that_nest(results, i, wide):
    return between(i, wide) * digits(i, 5) + between(i // 2, -wide)


@equation
def tabulate(i, function, results, overrides):
    results[i] = 0.0
    results[i] = function(results, i, f64(1.0) + f64(i) / 2.0**40)  # which no float32 holds


def run(device, function, overrides):  # noqa: F811
    """The results, and the shader."""
    from tuftfx.compute.device.buffers import Buffer
    from tuftfx.compute.device.calls import Overrides, ShaderCall

    results = device.call(Buffer, device, 2 * COUNT)
    arguments = function, results.as_array(np.float64), Overrides(overrides)
    device.call(device.run, tabulate, COUNT, *arguments)
    source = ShaderCall(tabulate, arguments).translated()[0]
    return device.call(results.read, 0, np.zeros(COUNT)), source


@pytest.mark.parametrize("function", CALLERS, ids=lambda function: function.__name__)
@pytest.mark.parametrize("precision", [{}, {tabulate: IN_FLOAT32}], ids=["float64", "float32"])
def test_subroutines_give_what_python_does(device, function, precision, monkeypatch):  # noqa: F811
    monkeypatch.setattr(
        device, "_is_software", False
    )  # so that the shader is just as a GPU gets it
    chosen = dict.fromkeys((function, digits, every_type, double_and_add), AS_SUBROUTINE)
    found, source = run(device, function, chosen | precision)
    assert f"resume_{function.__name__}" in source
    assert ("double " in source) == (not precision)
    expected = np.zeros(COUNT)
    for i in range(COUNT):
        tabulate(i, function, expected, None)
    tolerance = 1e-6 if precision else 1e-15
    np.testing.assert_allclose(found, expected, rtol=tolerance, atol=tolerance)


def test_a_subroutine_is_compiled_once_for_all_its_calls(device):  # noqa: F811
    inlined, plain = run(device, calls_that_nest, {})
    found, source = run(
        device, calls_that_nest, dict.fromkeys((calls_that_nest, digits), AS_SUBROUTINE)
    )
    assert np.array_equal(found, inlined)
    loops = [text[text.index("uniform ivec4") :].count("while (true)") for text in (plain, source)]
    assert loops[0] > 3
    assert loops[1] == 1
