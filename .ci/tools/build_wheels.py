"""Makes the wheel of each target: build_wheels.py SOURCE_WHEEL FOLDER. `.ci/wheels` runs it.

Each is the source wheel, which must be the installed tuftfx, with a native module added and with
numba moved to the extra `formula`.
"""

import email
import email.policy
import functools
import multiprocessing
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from email.message import Message
from pathlib import Path

from cross_link import link
from packaging.markers import Marker
from packaging.requirements import Requirement
from targets import TARGETS, WheelTarget

from tuftfx.shipping.library import write_objects
from tuftfx.systems.kernels import builds, layout, native
from tuftfx.systems.kernels.registry import KERNELS
from tuftfx.systems.kernels.threads import usable_cores


def build_wheel(source_wheel: Path, folder: Path, target: WheelTarget) -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        library = link(target, write_objects(target.code, scratch), scratch)
        _wheel_tool("unpack", source_wheel, "--dest", scratch / "unpacked")
        (root,) = (scratch / "unpacked").iterdir()
        package = root.joinpath(*native.__package__.split("."))
        (module := package / native.file_name(library, target.suffix)).write_bytes(library)
        module.chmod(0o755)
        (info,) = root.glob("*.dist-info")
        with _headers_of(info / "WHEEL") as headers:
            headers.replace_header("Root-Is-Purelib", "false")
            headers.replace_header("Tag", f"py3-none-{target.tag}")
        with _headers_of(info / "METADATA") as headers:
            requirements = headers.get_all("Requires-Dist", [])
            del headers["Requires-Dist"]
            for requirement in requirements:
                headers["Requires-Dist"] = _optional_if_numba(Requirement(requirement))
        _wheel_tool("pack", root, "--dest-dir", folder)
    print(f"built the wheel for {target.tag}", flush=True)


def _optional_if_numba(requirement: Requirement) -> str:
    if requirement.name == "numba":
        condition = f"({requirement.marker}) and " if requirement.marker else ""
        requirement.marker = Marker(f"{condition}extra == 'formula'")
    return str(requirement)


@contextmanager
def _headers_of(path: Path) -> Iterator[Message]:
    policy = email.policy.default.clone(utf8=True, max_line_length=0)
    message = email.message_from_bytes(path.read_bytes(), policy=policy)
    yield message
    path.write_bytes(message.as_bytes())


def _wheel_tool(*arguments: object) -> None:
    command = [sys.executable, "-m", "wheel", *map(str, arguments)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


if __name__ == "__main__":
    interface = layout.binary_interface()
    if interface["free threading"] or interface["debug build"] or interface["pointer size"] != 8:
        sys.exit("a wheel fits the kind of Python that built it, so use an ordinary 64-bit one")
    builds.builds_of(KERNELS)  # once, into the cache, where each target finds them
    with multiprocessing.get_context("spawn").Pool(min(usable_cores(), len(TARGETS))) as pool:
        pool.map(functools.partial(build_wheel, *map(Path, sys.argv[1:])), TARGETS, chunksize=1)
