"""What a file may ask for. Each is far above real use, and is checked before the work is done."""

MIB = 2**20

LARGEST_DESCRIPTION = 16 * MIB
"""Bytes in a .toml, .pex or .plist file."""

LARGEST_ASSET = 128 * MIB
"""Bytes in an image, a mesh or an array that a description names."""

LARGEST_EMBEDDED_TEXTURE = 32 * MIB
"""Bytes, once it is decompressed."""

MAX_TEXTURE_BYTES = 512 * MIB
"""Of decoded pixels, over all the images of one load."""

MAX_NESTING = 64
"""Of tables, arrays and XML elements, and of names that use other names."""

DEEPEST_INCLUSION = 8
"""Of files that name other files."""

MAX_VALUES = 10_000_000
"""In one value, with its names spelt out. A table is 100, and 16 bytes of text or array are 1."""

MAX_KEYS = 500_000
"""Keys and tables in a TOML file. Two bytes of a dotted key cost the parser nearly a kilobyte."""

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

LONGEST_XML_NAME = 200
MAX_IMPORTED_PARTICLES = 1_000_000
MAX_PROBLEMS = 200
