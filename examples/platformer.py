"""A platformer on Surfaces, with a tile map, rain and grass: python platformer.py

Run with the arrow keys, jump with Space, and gather the wisps.
`python platformer.py PICTURE.png` plays by itself for a few seconds, and saves the last frame.
"""

import math
import random
import sys

import pygame

import tuftfx as fx

LEVEL = [
    "",
    "",
    "",
    "",
    "",
    "                                                      *",
    "                                                *",
    "                    *",
    "######                            *         #######                     *",
    "#######          #####                       #####",
    "##                ###              ######      ##                   ########",
    "##           ###                    ####                           #########",
    "##  f   @   #####        #######     ##                 ####################",
    "######################   #######           ##########   ####################",
    "######################    #####           ############   ###################",
    "#####################      ####           ############    ##################",
    "#####################      ###            ############    ##################",
]
TILE, VIEW = 32, pygame.Rect(0, 0, 960, 544)
WIDTH = TILE * max(map(len, LEVEL))
RUN, JUMP, GRAVITY, GRACE = 250, 640, 1700, 0.1  # GRACE: seconds that a jump may be late or early
LEFT, RIGHT = {pygame.K_LEFT, pygame.K_a}, {pygame.K_RIGHT, pygame.K_d}
UP = {pygame.K_SPACE, pygame.K_UP, pygame.K_w}


def tiles_of(kind):
    """The rectangle of each tile that has this character in the level."""
    return [
        pygame.Rect(column * TILE, row * TILE, TILE, TILE)
        for row, line in enumerate(LEVEL)
        for column, tile in enumerate(line)
        if tile == kind
    ]


WALLS = tiles_of("#")


def is_solid(point):
    return pygame.Rect(point, (1, 1)).collidelist(WALLS) >= 0


TURF = [wall for wall in WALLS if not is_solid((wall.centerx, wall.top - 1))]


class Player(pygame.sprite.Sprite):
    """The character: an ordinary pygame sprite, which knows nothing of tuftfx."""

    def __init__(self, *groups):
        super().__init__(*groups)
        self.rect, self.facing, self.squash = pygame.Rect(0, 0, 24, 30), 1, 0.0
        self.safe_place = tiles_of("@")[0].midbottom
        self.respawn()

    def respawn(self):
        self.rect.midbottom = self.safe_place
        self.position, self.velocity = pygame.Vector2(self.rect.topleft), pygame.Vector2()
        self.since_ground, self.since_press = 0.0, math.inf

    def update(self, seconds, keys):
        """Run, jump and fall for one frame. Returns the speed at which it landed, or 0."""
        heading = bool(keys & RIGHT) - bool(keys & LEFT)
        self.facing = heading or self.facing
        self.velocity.x += (heading * RUN - self.velocity.x) * min(14 * seconds, 1)
        self.velocity.y += GRAVITY * seconds * (1 if keys & UP or self.velocity.y > 0 else 2)
        if max(self.since_ground, self.since_press) < GRACE:
            self.velocity.y, self.since_ground, self.since_press = -JUMP, GRACE, GRACE
            self.squash = -0.25
        self.since_ground += seconds
        self.since_press += seconds
        self.squash *= 0.0005**seconds
        self.slide(0, seconds)
        self.position.x = min(max(self.position.x, 0), WIDTH - self.rect.width)
        if (impact := self.slide(1, seconds)) > 0:
            self.since_ground = 0
            if all(is_solid((self.rect.centerx + x, self.rect.bottom)) for x in (-TILE, TILE)):
                self.safe_place = self.rect.midbottom
        return impact

    def slide(self, axis, seconds):
        """Move along one axis. Returns the speed at which a wall stopped it."""
        speed = self.velocity[axis]
        self.position[axis] += max(-TILE / 2, min(speed * seconds, TILE / 2))
        self.rect[axis] = (math.ceil if speed > 0 else math.floor)(self.position[axis])
        if (hit := self.rect.collidelist(WALLS)) < 0:
            return 0
        wall = WALLS[hit]
        self.rect[axis] = wall[axis] + (-self.rect.size[axis] if speed > 0 else TILE)
        self.position[axis], self.velocity[axis] = self.rect[axis], 0
        return speed

    def draw(self, screen, scroll):
        body = pygame.Rect(0, 0, 27 * (1 + self.squash), 33 * (1 - self.squash))
        body.midbottom = (self.rect.centerx - scroll[0], self.rect.bottom)
        for color, part in ("#e09a1e", body), ("#ffc93c", body.inflate(-4, -4).move(1, -2)):
            pygame.draw.rect(screen, color, part, 0, 4, 13, 13)
        face = pygame.Rect(0, body.top + 6, 17, 13)
        face.centerx = body.centerx + 3 * self.facing
        pygame.draw.rect(screen, "#231d33", face, border_radius=6)
        for side in (-5, 2):
            screen.fill("white", (face.centerx + side + self.facing, face.top + 4, 3, 5))


def sky_image():
    colors = pygame.Surface((1, 5), depth=32)
    for y, color in enumerate(("#141a33", "#2f3d66", "#8a7292", "#f0a888", "#f0a888")):
        colors.set_at((0, y), color)
    return pygame.transform.smoothscale(colors, VIEW.size)


def hills_image(color, level, tree_size):
    """One layer of the parallax background, with its skyline at about the y `level`."""
    hills, rng = pygame.Surface((WIDTH, VIEW.height), depth=32), random.Random(level)
    hills.set_colorkey("black")
    for x in range(WIDTH):
        y = level + 38 * math.sin(x / 170 + level) + 16 * math.sin(x / 61)
        hills.fill(color, (x, y, 1, VIEW.height))
        if rng.random() < 0.035:
            size = tree_size * rng.uniform(0.6, 1.2)
            for tier in range(4):
                base, half = y + 4 - tier * size * 0.7, size * (0.75 - 0.14 * tier)
                corners = [(x - half, base), (x + half, base), (x, base - 1.4 * size)]
                pygame.draw.polygon(hills, color, corners)
    return hills


def ground_image():
    ground, rng = pygame.Surface((WIDTH, VIEW.height), depth=32), random.Random(1)
    ground.set_colorkey("black")
    for wall in WALLS:
        left, right = (not is_solid((wall.centerx + x, wall.centery)) for x in (-TILE, TILE))
        hangs = wall.bottom < VIEW.bottom and not is_solid(wall.midbottom)
        rounding = (0, 0, 14 * (hangs and left), 14 * (hangs and right))
        pygame.draw.rect(ground, "#241c2e", wall, 0, 0, *rounding)
        for _ in range(2):
            stone = (wall.x + rng.randrange(4, 20), wall.y + rng.randrange(4, 22), 9, 5)
            pygame.draw.ellipse(ground, rng.choice(("#2f2539", "#1d1626", "#372b42")), stone)
    for wall in TURF:
        for x in range(wall.left, wall.right, 4):
            ground.fill("#1f4a3c", (x, wall.top, 4, rng.randint(5, 13)))
    for hearth in tiles_of("f"):
        for lean in (-1, 1):
            middle, half = pygame.Vector2(hearth.centerx, hearth.bottom - 5), (20, 4 * lean)
            pygame.draw.line(ground, "#5c3526", middle - half, middle + half, 7)
    return ground


def grass_roots():
    """Points along the top of the ground, clear of the fires."""
    rng, hearths = random.Random(2), [hearth.inflate(24, 2) for hearth in tiles_of("f")]
    roots = [(rng.uniform(t.left, t.right), t.top + 2) for t in TURF for _ in range(22)]
    return [(x, y) for x, y in roots if not any(h.collidepoint(x, y - 4) for h in hearths)]


def dust():
    return fx.presets.dust(scale=0.55, color="#9fb4cfb0")


class Game:
    """The level, the player, and the tuftfx world that adds rain, grass, fire and wisps."""

    def __init__(self):
        self.sprites, self.keys, self.scroll = pygame.sprite.Group(), set(), pygame.Vector2()
        self.player, self.font = Player(self.sprites), pygame.font.Font(None, 30)
        self.sky, self.ground = sky_image(), ground_image()
        self.hills = {0.2: hills_image("#615c82", 350, 13), 0.45: hills_image("#383c60", 430, 26)}

        world = self.world = fx.World(seed=1)
        world.add(fx.TileDeflector({(wall.y // TILE, wall.x // TILE) for wall in WALLS}, size=TILE))
        world.add(fx.Transform(toward=(-1, 0)), fx.GlobalWind(25, gusts=1, gust_length=400))
        self.camera = VIEW.copy()
        world.add(fx.presets.rain(view=self.camera))
        grass = fx.GrassPatch(
            grass_roots(), height=(10, 27), width=(2.5, 4), lean=(-14, 14), curl=(-45, 45),
            color=fx.between("#3f9a62", "#a5d977"), root_color="#1f4a3c", deflectors=(),
            layer="behind", front_layer="default",
        )  # fmt: skip
        self.grass = world.add(grass)
        for hearth in tiles_of("f"):
            world.add(fx.Transform(hearth.move(0, -3).center), fx.presets.fire(scale=0.75))
        self.wisps = {
            world.add(fx.Transform(tile.center), fx.presets.magic(scale=0.6, color="#38d8ff")): tile
            for tile in tiles_of("*")
        }
        # The player parts the grass, and the rain splashes on its hood.
        self.hero = world.add(fx.Follow(self.player), fx.Pusher(16), fx.SphereDeflector(16))
        world.prewarm(1)

    def handle(self, event):
        if event.type == pygame.KEYDOWN:
            self.keys.add(event.key)
            if event.key in UP:
                self.player.since_press = 0
        elif event.type == pygame.KEYUP:
            self.keys.discard(event.key)

    def update(self, seconds):
        world, player = self.world, self.player
        if (impact := player.update(seconds, self.keys)) > 300:
            player.squash = min(impact / 2200, 0.35)
            world.add(fx.Transform(player.rect.midbottom), dust())
        if player.rect.top > VIEW.bottom + 200:
            player.respawn()
            world.teleport(self.hero)
        for wisp, tile in list(self.wisps.items()):
            if tile.inflate(24, 24).colliderect(player.rect):
                world.remove(wisp)
                del self.wisps[wisp]
                reward = fx.presets.sparks(color="#38d8ff") if self.wisps else fx.presets.confetti()
                world.add(fx.Transform(tile.center), reward)
        ahead = player.rect.centerx + 60 * player.facing
        wanted = min(max(ahead - VIEW.centerx, 0), WIDTH - VIEW.width)
        self.scroll.x += (wanted - self.scroll.x) * min(4 * seconds, 1)
        self.camera.x = round(self.scroll.x)
        world.update(seconds)

    def draw(self, screen):
        scroll = self.camera.topleft
        screen.blit(self.sky, (0, 0))
        for nearness, hills in self.hills.items():
            screen.blit(hills, (-scroll[0] * nearness, 0))
        self.world.draw(screen, camera=scroll, layer="behind")
        screen.blit(self.ground, (-scroll[0], 0))
        self.player.draw(screen, scroll)
        self.world.draw(screen, camera=scroll, layer="default")
        status = f"Wisps to find: {len(self.wisps)}" if self.wisps else "You found them all!"
        screen.blit(self.font.render(status, True, "#dfe8ff"), (20, 16))

    def steer(self):
        """Press the keys that a player would: run right, and jump at walls and edges."""
        feet = self.player.rect
        blocked = is_solid((feet.right + 44, feet.centery))
        at_edge = not is_solid((feet.left + 6, feet.bottom))
        self.keys = {pygame.K_RIGHT, pygame.K_SPACE}
        if self.player.since_ground < GRACE and (blocked or at_edge):
            self.player.since_press = 0


def main(picture=None):
    pygame.display.init()
    pygame.font.init()
    pygame.display.set_caption("Wisps in the rain")
    screen, clock, game = pygame.display.set_mode(VIEW.size), pygame.time.Clock(), Game()
    while not (picture and game.world.time > 4):
        for event in pygame.event.get():
            if event.type == pygame.QUIT or getattr(event, "key", None) == pygame.K_ESCAPE:
                return
            game.handle(event)
        if picture:
            game.steer()
        game.update(1 / 60 if picture else min(clock.tick(60) / 1000, 1 / 30))
        game.draw(screen)
        pygame.display.flip()
    pygame.image.save(screen, picture)


if __name__ == "__main__":
    main(*sys.argv[1:2])
