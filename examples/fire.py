"""Fire at the mouse, and sparks on a click, in a game's own loop: python fire.py [TEXTURE]"""

import sys

import pygame

import tuftfx as fx

flame = fx.Effect(
    life=(0.5, 1), speed=(50, 110), spread=9, size=fx.Curve(40, 48, 26, 4, scale=(0.7, 1.2)),
    color=fx.Gradient("#ffc06000", "#ff781e60", "#e8381060", "#90100000"), weight=-0.3,
    rotation=(0, 360), look=fx.Sprite(sys.argv[1] if sys.argv[1:] else "smoke", blend="add"),
)  # fmt: skip
sparks = fx.Effect(
    life=(0.5, 1.4), speed=(60, 380), size=4, end_size=1, bounce=0.4,
    color="#fff0b0", end_color="#ff400000", look=fx.OrientedSprite(blend="add"),
)  # fmt: skip

world = fx.World()
world.add(fx.Gravity(500))
world.add(fx.Transform((0, 440)), fx.InfinitePlaneDeflector(friction=0.3))
torch = fx.Transform((320, 380), toward=(0, -1))
world.add(torch, fx.Emitter(flame, fx.Rate(160), shape=fx.DiscShape(14)))

screen, clock = pygame.display.set_mode((640, 480)), pygame.time.Clock()
while True:
    for event in pygame.event.get():
        if event.type == pygame.QUIT:
            sys.exit()
        elif event.type == pygame.MOUSEMOTION:
            torch.position = event.pos
        elif event.type == pygame.MOUSEBUTTONDOWN:
            world.burst(sparks, 150, at=event.pos)
    world.update(clock.tick(60) / 1000)
    screen.fill("#0d0b14")
    screen.fill("#221c2e", (0, 440, 640, 40))
    world.draw(screen)
    pygame.display.flip()
