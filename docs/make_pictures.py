"""Renders every picture of the README and the manual again: `python docs/make_pictures.py`."""

import math
import os
import re
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

import pygame
from cookbook_stage import FRAME_RATE, RECIPES, Stage
from PIL import Image, ImageDraw, ImageFont, ImageOps
from pygame import Vector2

import tuftfx as fx
from tuftfx.capture.frames import as_image, frames_at, resized, still
from tuftfx.capture.outputs import save_picture
from tuftfx.editing.document import SceneDocument
from tuftfx.player.gallery import Gallery
from tuftfx.player.panel import Panel
from tuftfx.player.tuning import Tuning
from tuftfx.scenes.scenery.text import draw_text

DOCS = Path(__file__).parent
MAX_BYTES = 5_000_000  # for all the pictures together

# The animation's clips: a demo, the second at which the clip starts, and its length in seconds.
CLIPS = [
    ("adventure", 0.2, 4.5), ("adventure", 8.9, 2.1), ("campfire", 4, 1), ("meadow", 4, 1),
    ("fireworks", 3.5, 1), ("hair", 2, 1), ("fireflies", 5.6, 1),
]  # fmt: skip
FADE_FRAMES, FPS, SIZE = 2, 20, (640, 360)  # twice the adventure's size, so its pixels stay square
RECIPE_FPS, RECIPE_ZOOM = 30, 3

# Each preset's height in its cell, its age in the picture, and its options.
CELL = (160, 180)
WEATHER = {"width": 140, "height": 200, "amount": 1.8}
CRISP_WEATHER = {"width": 70, "height": 100, "amount": 2}
PRESETS = {
    "fire": (128, 2, {}),
    "smoke": (145, 3, {"scale": 0.85}),
    "explosion": (80, 0.24, {"scale": 0.65}),
    "sparks": (130, 0.3, {"scale": 0.85}),
    "magic": (90, 2, {}),
    "trail": (85, 1.6, {}),
    "rain": (-5, 1, WEATHER),
    "snow": (-5, 4, WEATHER),
    "leaves": (-5, 6, WEATHER),
    "dust": (150, 0.22, {}),
    "confetti": (150, 0.7, {"scale": 0.75}),
    "hit": (85, 0.06, {}),
    "muzzle_flash": (85, 0.02, {}),
    "splash": (154, 0.19, {}),
    "debris": (145, 0.23, {}),
    "pickup": (85, 0.15, {}),
    "portal": (85, 2, {}),
}
CRISP_ZOOM = 2


def fit_smoothly(frame: Image.Image) -> Image.Image:
    return ImageOps.fit(frame, SIZE, Image.Resampling.LANCZOS, centering=(0.5, 0.4))


def fit_pixel_art(frame: Image.Image) -> Image.Image:
    """With few enough colours, WebP keeps a frame of a mixed animation exact, at half the size."""
    few = frame.quantize(190, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    return few.convert("RGB").resize(SIZE, Image.Resampling.NEAREST)


def save_animation() -> None:
    first, *rest = animation()
    save_picture(
        first, DOCS / "demos.webp", "WEBP", save_all=True, append_images=rest,
        duration=1000 // FPS, quality=64, method=4, allow_mixed=True, kmax=1,
    )  # fmt: skip


def animation() -> list[Image.Image]:
    """The README's frames: a clip of each demo fades into the next, and the last into the first."""
    clips = []
    for name, start, seconds in CLIPS:
        times = [start + n / FPS for n in range(round(seconds * FPS) + FADE_FRAMES)]
        scene = fx.load_scene(name)
        fit = fit_pixel_art if scene.upscale > 1 else fit_smoothly
        clips.append([fit(frame) for frame in frames_at(scene, times, progress=True)])
    joined = []
    for clip, following in zip(clips, clips[1:] + clips[:1], strict=True):
        joined += clip[FADE_FRAMES:-FADE_FRAMES]
        for n in range(FADE_FRAMES):
            joined.append(
                Image.blend(clip[n - FADE_FRAMES], following[n], (n + 1) / (FADE_FRAMES + 1))
            )
    return joined


def save_recipes() -> None:
    """An animation of each recipe of the cookbook, with no loss."""
    (DOCS / "cookbook").mkdir(exist_ok=True)
    for name in RECIPES:
        stage, stride = Stage(name), FRAME_RATE // RECIPE_FPS
        pictures = [stage.picture() for frame in stage.play() if frame % stride == 0]
        first, *rest = (resized(as_image(picture), RECIPE_ZOOM) for picture in pictures)
        save_picture(
            first, DOCS / "cookbook" / f"{name}.webp", "WEBP", save_all=True, append_images=rest,
            duration=round(1000 / RECIPE_FPS), lossless=True, kmax=0,
        )  # fmt: skip


def gallery() -> Image.Image:
    """The player's gallery, once every demo has run to its picture time."""
    picker = Gallery()
    picker.warm_up(math.inf)
    return as_image(picker.page((960, 672)))


def tuning() -> Image.Image:
    """The campfire demo with the tuning panel open."""
    scene = fx.load_scene("campfire")
    picture, panel = still(scene), Panel(print)
    image = as_image(panel.image(Tuning(scene), pygame.Rect((0, 0), scene.size)))
    picture.paste(image, panel.area.topleft)
    return picture


def editor() -> Image.Image:
    """The editor, playing the shooter's explosion. It needs the `editor` extra, and OpenGL."""
    from tuftfx.editor.app import Editor
    from tuftfx.editor.gui import Gui
    from tuftfx.gl.canvas import hidden_canvas

    with tempfile.TemporaryDirectory() as state, patch.dict(os.environ, TUFTFX_STATE_DIR=state):
        gui = Gui(hidden_canvas((1280, 800)))
        app = Editor(SceneDocument.open(DOCS.parent / "examples" / "blast.toml"))
        gui.handle(pygame.event.Event(pygame.MOUSEMOTION, pos=(300, 120)))  # shows the handles
        for frame in range(16):
            with gui.frame(1 / 60):
                app.draw(1 / 60)
            if frame == 0:
                app.workspace.opened.selection = ("entities", "blast", "Composite", "emitters", 1)
                app.workspace.viewport.view.zoom = 2.5
        picture = as_image(gui.canvas.read())
        app.close()
        gui.close()
    return picture


def preset_world(name: str, crisp: bool) -> fx.World:
    """A world in which one preset has run to its age in the picture."""
    height, seconds, options = PRESETS[name]
    zoom = CRISP_ZOOM if crisp else 1
    if crisp:
        options = CRISP_WEATHER if options is WEATHER else {}
    middle = Vector2(CELL[0] / 2 - 20 * (name == "muzzle_flash"), height) / zoom
    world, transform = fx.World(seed=2), fx.Transform(middle)
    world.add(fx.Transform((0, 155 / zoom)), fx.InfinitePlaneDeflector(friction=0.3))
    world.add(transform, getattr(fx.presets, name)(crisp=crisp, **options))
    while world.time < seconds:
        if name == "trail":
            angle = 7 * world.time
            transform.position = middle + Vector2(55 * math.cos(angle), 50 * math.sin(angle)) / zoom
        world.step()
    return world


def presets(crisp: bool = False) -> Image.Image:
    """Every preset in a grid, on a dark background and again on a light one."""
    columns, (width, height) = 6, CELL
    rows = math.ceil(len(PRESETS) / columns)
    image = pygame.Surface((columns * width, 2 * rows * height), depth=32)
    for half, background in enumerate(("#10121a", "#f5f4ef")):
        image.fill(background, (0, half * rows * height, *image.get_size()))
        for index, name in enumerate(PRESETS):
            row, column = divmod(index, columns)
            indent = max((row + 1) * columns - len(PRESETS), 0) * width // 2
            cell = image.subsurface((indent + column * width, (half * rows + row) * height), CELL)
            canvas = pygame.transform.scale_by(cell, 1 / CRISP_ZOOM if crisp else 1)
            preset_world(name, crisp).draw(canvas)
            pygame.transform.scale(canvas, CELL, cell)
            draw_text(cell, name, (width // 2, height - 11), 19, "#868a9a")
    return as_image(image)


def speeds() -> Image.Image:
    """A bar for each row of performance.md that is some times faster than its baseline."""
    table = (DOCS / "performance.md").read_text("utf-8")
    rows = re.findall(r"^\| \*\*(.+?)\*\*.*\| ([\d.]+)x faster \|", table, re.MULTILINE)
    chart = Image.new("RGB", (1440, 90 + 52 * len(rows)), "#10121a")
    draw, font = ImageDraw.Draw(chart), ImageFont.load_default(26)
    draw.text((30, 22), "Times faster than the baseline, which is the line.", "#868a9a", font)
    left, unit = 360, 960 / max(float(ratio) for _, ratio in rows)
    for index, (name, ratio) in enumerate(rows):
        y, end = 100 + 52 * index, left + unit * float(ratio)
        draw.text((left - 20, y), name, "#e8e8ee", font, "rm")
        draw.rectangle((left, y - 16, end, y + 16), "#74bd4c")
        draw.text((end + 14, y), f"{ratio}x", "#e8e8ee", font, "lm")
    draw.line((left + unit, 74, left + unit, chart.height - 16), "#e8e8ee", 2)
    return chart


def main() -> None:
    save_animation()
    save_picture(gallery(), DOCS / "gallery.webp", "WEBP", quality=90)
    save_picture(tuning(), DOCS / "tuning.webp", "WEBP", quality=90)
    save_picture(editor(), DOCS / "editor.webp", "WEBP", quality=90)
    save_picture(presets(), DOCS / "presets.png", optimize=True)
    save_picture(presets(crisp=True), DOCS / "presets-crisp.png", optimize=True)
    save_picture(speeds(), DOCS / "performance.png", optimize=True)
    save_recipes()
    total = sum(path.stat().st_size for path in DOCS.rglob("*") if path.suffix in (".png", ".webp"))
    print(f"The pictures come to {total:,} bytes.")
    if total > MAX_BYTES:
        sys.exit(f"That is over {MAX_BYTES:,}.")


if __name__ == "__main__":
    main()
