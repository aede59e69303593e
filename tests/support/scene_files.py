"""Small scenes with known answers, which the player's and the command line's tests share."""

import numpy as np
import pygame

import tuftfx as fx
from support import pixels_of
from tuftfx.capture.scene_renderer import SceneRenderer

# A half-clear red square, 10 wide, crosses at 60 pixels a second. An additive blue one stands.
DOTS = """
tuftfx = 1
size = [100, 60]
sky = "#204020"
picture_time = 0.5

[entities.red]
Transform = [10, 20]
Emitter.generators.Bursts = [[0, 1]]
Emitter.effect = { life = 9, speed = 60, size = 10, color = "#ff0000a0", look.Sprite = "square" }

[entities.blue]
Transform = [20, 40]
Emitter.generators.Bursts = [[0, 1]]
Emitter.effect = { life = 9, size = 10, color = "#000080", look = { use = "light" } }

[shared]
light = { Sprite = "square", blend = "add" }
"""

# Ten drops a second fall 60 pixels from the tap, at 60 a second, and die on the floor.
TAP = """
tuftfx = 1
size = [100, 100]
sky = "black"
status = "score 7"

[effects.drop]
life = 5
velocity = [0, 60]
size = 6
contact = "die"
message = "wet"

[effects.still]
life = 5

[entities.tap]
Transform = [50, 20]
Emitter = { effect = "drop", generators = { Rate = 10 } }

[entities.floor]
Transform = [0, 80.5]
InfinitePlaneDeflector = {}

[entities.full]
Emitter = { effect = "still", generators = { Rate = 2 }, capacity = 0 }

[entities.net]
SpringPoints = [[10, 10], [20, 10]]

[entities.lawn]
GrassPatch = { roots = [[70, 70], [80, 70], [90, 70]], height = 8, lean = [0, -30, 15] }
"""


class Sandwich(fx.Scene):
    """Blits a green image between a red layer and a blue one."""

    size, upscale, sky = (8, 4), 3, ("black", "black")

    def __init__(self):
        self.world = fx.World()
        for layer, color, x in (("under", "red", 2), ("over", "blue", 6)):
            effect = fx.Effect(size=4, color=color, layer=layer, look=fx.Sprite("square"))
            self.world.burst(effect, 1, at=(x, 2))

    def draw(self, canvas):
        image = pygame.Surface((4, 2))
        image.fill("green", (0, 0, 4, 1))
        image.set_colorkey("black")
        canvas.draw(self.world, layer="under")
        canvas.blit(image, (2, 1))
        canvas.draw(self.world, layer="over")


def check_the_sandwich(renderer):
    with SceneRenderer(Sandwich(), renderer) as scene_renderer:
        picture = pixels_of(scene_renderer.picture())
    rows = ["rrrrbbbb", "rrggbbbb", "rrrrbbbb", "rrrrbbbb"]
    canvas = 255 * np.eye(3)[[["rgb".index(letter) for letter in row] for row in rows]]
    np.testing.assert_array_equal(picture, canvas.repeat(3, axis=0).repeat(3, axis=1))
