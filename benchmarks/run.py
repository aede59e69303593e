"""Prints each benchmark beside its baselines: python benchmarks/run.py [ROW ...]"""

import argparse

import backends
import deflectors
import fill_rate
import first_use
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
        fountain.curved_fountain,
        fountain.million,
        fountain.small_fountain,
        small_game.small_game,
        small_game.rollback,
        sprites.sprites,
        sprites.turned_sprites,
        sprites.gl_sprites,
        fill_rate.large_sprites,
        fill_rate.spinning_sprites,
        fill_rate.stretched_sprites,
        fill_rate.growing_sprites,
        fill_rate.colored_sprites,
        fill_rate.transparent_target,
        fill_rate.points,
        fill_rate.lines,
        fill_rate.preset_frames,
        fill_rate.tall_grass,
        deflectors.mesh_deflector,
        deflectors.many_deflectors,
        grass.meadow,
        grass.pixel_meadow,
        grass.long_level,
        interactors.interactors,
        first_use.first_frame,
        first_use.new_image,
        smoothness.slowest_frames,
        smoothness.allocation,
        growth.growth,
        start.start,
        backends.backends,
        backends.backends_mixed,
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
