"""Limits on what a file may ask for, so that a damaged or hostile one is refused quickly.

Each is far above real use, and is checked before the work is done.
"""

MIB = 2**20

MAX_DESCRIPTION_BYTES = 16 * MIB
"""Of a scene file or an effect file."""

MAX_ASSET_BYTES = 128 * MIB
"""Of an image, a mesh or an array that such a file names."""

MAX_EMBEDDED_TEXTURE_BYTES = 32 * MIB
"""Once it is decompressed."""

MAX_TEXTURE_BYTES = 512 * MIB
"""Of decoded pixels, over all the images of one load."""

MAX_NESTING = 64
"""Of tables, arrays and XML elements, and of names that use other names."""

MAX_INCLUDE_DEPTH = 8
"""Of files that name other files."""

MAX_NAMED_FILES = 2_000
"""That are looked for on behalf of one Godot scene."""

MAX_VALUES = 10_000_000
"""In one value, with its names expanded. A table is 100, and 16 bytes of text or array are 1."""

MAX_KEYS = 500_000
"""Keys and tables in a TOML file, or values in a Godot scene and all that it names.

Two bytes of a dotted key cost the TOML parser nearly a kilobyte.
"""

MAX_MESH_WORDS = 5_000_000
"""On the vertex and face lines of a mesh file."""

MAX_BLADES = 8_000_000
"""Over all the patches of one file. One short line can ask for millions."""

MAX_SPRING_POINTS = 16_000_000
"""Over all the entities of one file, which can each use the same array."""

MAX_ARRAY_NUMBERS = 100_000_000
"""In all the arrays and tile grids of one file. Two far corners make a grid of millions."""

MAX_XML_ELEMENTS = 100_000
"""Attributes count too."""

MAX_PATH_PARTS = 8
"""Of the end of another machine's path, when an image is looked for beside its effect."""

MAX_PATH_LENGTH = 1024
MAX_XML_NAME_LENGTH = 200
MAX_IMPORTED_PARTICLES = 1_000_000
MAX_PROBLEMS = 200


class RunningTotal:
    """A sum over a whole load. `add` raises `ValueError` once it is past its limit."""

    def __init__(self, limit: int, unit: str) -> None:
        self._sum, self._limit, self._unit = 0, limit, unit

    def add(self, amount: int) -> None:
        self._sum += amount
        if self._sum > self._limit:
            raise ValueError(f"in all, it has over the limit of {self._limit:,} {self._unit}")


def array_total() -> RunningTotal:
    return RunningTotal(MAX_ARRAY_NUMBERS, "tile cells and numbers in arrays")
