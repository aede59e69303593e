"""What a file may ask for. Each is far above real use, and is checked before the work is done."""

MIB = 2**20

LARGEST_DESCRIPTION = 16 * MIB
"""Bytes in a .toml, .pex or .plist file."""

LARGEST_ASSET = 128 * MIB
"""Bytes in an image, a mesh or an array that a description names."""

LARGEST_EMBEDDED_TEXTURE = 32 * MIB
"""Bytes, once it is decompressed."""

MOST_TEXTURE_BYTES = 512 * MIB
"""Of decoded pixels, over all the images of one load."""

DEEPEST_NESTING = 64
"""Of tables, arrays and XML elements, and of names that use other names."""

DEEPEST_INCLUSION = 8
"""Of files that name other files."""

MOST_VALUES = 10_000_000
"""In one value, with its names spelt out. A table is 100, and 16 bytes of text or array are 1."""

MOST_XML_ELEMENTS = 100_000
MOST_IMPORTED_PARTICLES = 1_000_000
MOST_PROBLEMS = 200
