"""Compiles the GL back end's shaders with Mesa's AMD compiler, which needs no GPU.

It prints each one's compile time, registers and scratch memory, and exits with 1 if any misses its
target. On Debian it needs gcc, glslang-tools, libvulkan-dev and mesa-vulkan-drivers.
"""

import argparse
import fnmatch
import os
import re
import resource
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import backends

import tuftfx as fx
from tuftfx.catalogue import demo_names, find_demo, presets
from tuftfx.world.backends import by_default

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from support.shader_worlds import WORLDS, shaders_not_run

MAX_SECONDS, MAX_REGISTERS = 2, 128
FRAMES = 20
LANES = 64  # the driver gives scratch memory for so many invocations together
AMD_COMPILER = {
    "VK_ICD_FILENAMES": "/usr/share/vulkan/icd.d/radeon_icd.x86_64.json",
    "RADV_FORCE_FAMILY": "navi21",
    "MESA_SHADER_CACHE_DISABLE": "true",
}
TO_VULKAN = {  # which wants every uniform in a block, and a binding point for each resource
    r"#version 430 core": "#version 450",
    r"uniform (ivec4 given\[\d+\];)": r"layout(binding = 21) uniform Given { \1 };",
    r"binding = 0\) uniform usamplerBuffer": "binding = 20) uniform usamplerBuffer",
    r"(32ui, binding = )(\d)": r"\g<1>1\2",
}


def play_world(make, canvas):
    world = make()
    for _ in range(FRAMES):
        world.step()
        canvas.draw(world)


def play_demo(name, canvas):
    with by_default("gl"):
        scene = find_demo(name)()
    for _ in range(FRAMES):
        scene.update(1 / 20)
        scene.draw(canvas)


def world_with(preset):
    world = fx.World(backend="gl")
    world.add(fx.Transform(), preset())
    return world


SUBJECTS = {
    **{name: partial(play_world, make) for name, make in WORLDS.items()},
    **{f"preset-{n}": partial(play_world, partial(world_with, p)) for n, p in presets().items()},
    **{f"demo-{name}": partial(play_demo, name) for name in demo_names()},
}


class AmdCompiler:
    """Builds shader_stats.c in `folder`, and runs it for at most `limit` CPU-seconds a shader."""

    def __init__(self, folder, limit):
        self._program, self._limit = folder / "shader_stats", limit
        source = Path(__file__).with_name("shader_stats.c")
        subprocess.run(["gcc", source, "-lvulkan", "-o", self._program], check=True)

    def load(self, source, path):
        """Save a shader at `path`, and make it the one to compile."""
        for pattern, replacement in TO_VULKAN.items():
            source = re.sub(pattern, replacement, source)
        path.write_text(source)
        self._spirv = path.with_suffix(".spv")
        subprocess.run(["glslangValidator", "--quiet", "-V", path, "-o", self._spirv], check=True)

    def statistics(self):
        """The driver's figures by name, or None if it ran out of time."""
        printed = self._run()
        return printed and {k: float(v) for k, v in re.findall(r"(.+)=(.+)", printed)}

    def float64_instructions(self):
        return len(re.findall(r"^\s*v_\w*_f64", self._run("assembly") or "", re.MULTILINE))

    def _run(self, *options):
        done = subprocess.run(
            [self._program, self._spirv, *options], env=os.environ | AMD_COMPILER,
            capture_output=True, text=True, check=False,
            preexec_fn=partial(resource.setrlimit, resource.RLIMIT_CPU, (self._limit,) * 2),
        )  # fmt: skip
        if done.returncode > 0:
            sys.exit(done.stderr)
        return None if done.returncode else done.stdout


def report(name, compiler, counts_float64):
    """Print a row for the shader that is loaded, and say whether it meets the targets."""
    found = compiler.statistics()
    if not found:
        print(f"{name:44}stopped at the limit", flush=True)
        return False
    seconds, registers = found["Seconds"], found["VGPRs"]
    is_met = seconds <= MAX_SECONDS and registers <= MAX_REGISTERS and not found["Spilled VGPRs"]
    float64 = compiler.float64_instructions() if counts_float64 else ""
    figures = f"{seconds:8.2f}{registers:11.0f}{found['Instructions']:14.0f}"
    figures += f"{found['Scratch size'] / LANES:15.0f}{float64:9}"
    print(f"{name:44}{figures}{'' if is_met else '  MISSED'}", flush=True)
    return is_met


def main(patterns, limit, keep, counts_float64):
    canvas, verdicts = backends.open_window(), []
    columns = f"{'CPU s':>8}{'registers':>11}{'instructions':>14}{'scratch bytes':>15}"
    print(f"{'':44}{columns}" + "  float64" * counts_float64)
    with tempfile.TemporaryDirectory() as scratch, shaders_not_run() as shaders:
        compiler, folder = AmdCompiler(Path(scratch), limit), keep or Path(scratch)
        for subject, play in SUBJECTS.items():
            if any(fnmatch.fnmatch(subject, pattern) for pattern in patterns):
                known = len(shaders)
                play(canvas)
                for nth, (source, equation) in enumerate(list(shaders.items())[known:]):
                    compiler.load(source, folder / f"{subject}-{nth}-{equation}.comp")
                    verdicts.append(report(f"{subject}: {equation}", compiler, counts_float64))
    print(f"{sum(verdicts)} of {len(verdicts)} meet {MAX_SECONDS} s and {MAX_REGISTERS} registers")
    return not verdicts or not all(verdicts)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("patterns", nargs="*", default=["*"], help=f"such as 'grass*', among {', '.join(SUBJECTS)}")
    add("--limit", type=int, default=10, help="the CPU-seconds after which a compile is stopped")
    add("--keep", type=Path, metavar="FOLDER", help="an existing folder to leave the shaders in")
    add("--float64", action="store_true", dest="counts_float64", help="count those instructions")
    sys.exit(main(**vars(parser.parse_args())))
