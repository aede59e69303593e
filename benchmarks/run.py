"""Prints each benchmark beside its baselines: python benchmarks/run.py [ROW ...]"""

import argparse

import backends
import deflectors
import fountain
import grass
import growth
import harness
import interactors
import small_game
import smoothness
import sprites
import start

ROWS = {
    row.__name__.replace("_", "-"): row
    for row in (
        fountain.fountain,
        fountain.million,
        fountain.small_fountain,
        small_game.small_game,
        sprites.sprites,
        sprites.turned_sprites,
        sprites.gl_sprites,
        deflectors.mesh_deflector,
        deflectors.many_deflectors,
        grass.meadow,
        grass.pixel_meadow,
        interactors.interactors,
        smoothness.slowest_frames,
        smoothness.allocation,
        smoothness.rollback,
        growth.growth,
        start.start,
        backends.backends,
        backends.backends_10m,
        backends.backends_drawn,
    )
}
ON_REQUEST = {"backends-10m", "backends-drawn"}  # they take many minutes on software GL

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of {', '.join(ROWS)}")
    names = parser.parse_args().rows or [name for name in ROWS if name not in ON_REQUEST]
    if unknown := set(names) - set(ROWS):
        parser.error(f"there is no row {unknown.pop()!r}")
    harness.describe_machine()
    for name in names:
        ROWS[name]()
