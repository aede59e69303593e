"""The forces demo: a sandbox in which interactors and deflectors are placed with the mouse."""

import functools
import math
from collections.abc import Callable

import pygame

import tuftfx as fx
from tuftfx.scenes.scenery.events import pressed_key
from tuftfx.scenes.scenery.text import draw_text, text_image

WIDTH, HEIGHT = fx.Scene.size
PALETTE_WIDTH, PALETTE_TOP, ROW_HEIGHT = 132, 40, 28
PICK_RADIUS = 60
STAR = [
    (r * math.sin(n * math.pi / 5), -r * math.cos(n * math.pi / 5))
    for n, r in enumerate([56, 25] * 5)
]
STAIRS = ["#     ", "##   #", "### ##"]

TOOLS: dict[str, Callable[[], object]] = {
    "gravity": lambda: fx.Gravity(110),
    "atmosphere": lambda: fx.Atmosphere(0.6),
    "global wind": lambda: fx.GlobalWind(50, gusts=1, gust_length=300),
    "local wind": lambda: fx.LocalWind(700, radius=40, decay=0.008),
    "magnet": lambda: fx.Magnet(0.035, radius=70),
    "vortex": lambda: fx.Vortex(700, radius=55),
    "turbulence": lambda: fx.Turbulence(110, size=90),
    "disruption box": lambda: fx.DisruptionBox(45, size=110),
    "mutation box": lambda: fx.MutationBox(9, size=(70, 130), to_size=3, to_color="#ff5a24b0"),
    "tunnel": lambda: fx.Tunnel(
        420, radius=14, length=130, absorption_radius=80, attraction_direction=25
    ),
    "kill zone": lambda: fx.KillZone(70),
    "plane": lambda: fx.PlaneDeflector(170, friction=0.01),
    "infinite plane": lambda: fx.InfinitePlaneDeflector(friction=0.01),
    "sphere": lambda: fx.SphereDeflector(46),
    "cylinder": lambda: fx.CylinderDeflector(26),
    "box": lambda: fx.BoxDeflector((100, 60), friction=0.02),
    "mesh": lambda: fx.MeshDeflector(STAR),
    "tile map": lambda: fx.TileDeflector(STAIRS, size=24, offset=(-72, -36), friction=0.05),
}

TOOL_COLORS = {
    name: "#6ef078" if type(make()).__name__.endswith("Deflector") else "#46c8ff"
    for name, make in TOOLS.items()
}
STREAM = fx.Effect(
    life=(5.5, 7), speed=(130, 150), spread=1.5, size=(2, 3.2), bounce=0.45,
    color=fx.Gradient({0: "#9ff0ff00", 0.02: "#60d8ffc0", 0.5: "#4d7dffd0", 0.9: "#a45cffc0",
                       1: "#a45cff00"}),
    look=fx.OrientedSprite(blend="add", stretch=2.2),
)  # fmt: skip


class Forces(fx.Scene):
    """A stream to shape with every interactor and deflector."""

    picture_time = 7.5
    debug = True
    controls = {  # noqa: RUF012
        "Click": "pick a tool, or place it",
        "Drag": "move",
        "Wheel": "turn",
        "Right click": "delete",
        "C": "clear",
    }

    def __init__(self) -> None:
        self.world = fx.World(seed=2)
        emitter = fx.Emitter(STREAM, fx.Rate(1500), shape=fx.LineShape(110))
        stream = self.world.add(fx.Transform((PALETTE_WIDTH + 8, 150)), emitter)
        bounds = pygame.Rect(PALETTE_WIDTH, -300, WIDTH + 200, HEIGHT + 340)
        self.world.add(fx.KillZone(bounds, outside=True))
        self.placed: dict[int, str] = {}
        self.tool = "magnet"
        # The entity that is being dragged, and its offset from the pointer.
        self.held: tuple[int, pygame.Vector2] | None = None
        self.pointer = pygame.Vector2()
        self.place("gravity", (200, 400))
        self.place("sphere", (300, 205))
        self.place("mutation box", (480, 190))
        self.place("vortex", (600, 350))
        self.place("plane", (705, 455), rotation=-24)
        self.place("tile map", (345, 545))
        self.entities = {"stream": stream} | {tool: entity for entity, tool in self.placed.items()}

    def place(self, tool: str, at: tuple[float, float], rotation: float = 0) -> int:
        entity = self.world.add(fx.Transform(at, rotation=rotation), TOOLS[tool]())
        self.placed[entity] = tool
        return entity

    def offset_to(self, entity: int) -> pygame.Vector2:
        return pygame.Vector2(*self.world.get(entity, fx.Transform).position) - self.pointer

    def under_pointer(self) -> int | None:
        """The placed entity nearest to the pointer, if one is within `PICK_RADIUS` pixels."""
        distances = ((self.offset_to(entity).length(), entity) for entity in self.placed)
        distance, entity = min(distances, default=(0, None))
        return entity if distance < PICK_RADIUS else None

    def handle(self, event: pygame.event.Event) -> None:
        self.pointer.update(getattr(event, "pos", self.pointer))
        target = self.under_pointer()
        pressed = event.button if event.type == pygame.MOUSEBUTTONDOWN else None
        if pressed == pygame.BUTTON_LEFT:
            self.click(target)
        elif event.type == pygame.MOUSEBUTTONUP and event.button == pygame.BUTTON_LEFT:
            self.held = None
        elif event.type == pygame.MOUSEMOTION and self.held:
            self.world.get(self.held[0], fx.Transform).position = self.pointer + self.held[1]
        elif event.type == pygame.MOUSEWHEEL and target:
            self.world.get(target, fx.Transform).rotation += 7.5 * event.y
        elif pressed == pygame.BUTTON_RIGHT and target:
            self.delete([target])
        elif pressed_key(event) == pygame.K_c:
            self.delete(list(self.placed))

    def click(self, target: int | None) -> None:
        """Choose a tool from the palette, or start to drag `target`, or else a new entity."""
        if self.pointer.x >= PALETTE_WIDTH:
            entity = target or self.place(self.tool, (self.pointer.x, self.pointer.y))
            self.held = (entity, self.offset_to(entity))
        elif 0 <= (row := int(self.pointer.y - PALETTE_TOP) // ROW_HEIGHT) < len(TOOLS):
            self.tool = list(TOOLS)[row]

    def delete(self, entities: list[int]) -> None:
        self.held = None
        for entity in entities:
            self.world.remove(entity)
            del self.placed[entity]

    def update(self, seconds: float) -> None:
        target = self.under_pointer()
        self.status = f"on the {self.placed[target]}" if target else f"click to place: {self.tool}"
        self.world.update(seconds)

    def draw(self, canvas: fx.Canvas) -> None:
        super().draw(canvas)
        target = self.under_pointer()
        for entity, tool in self.placed.items():
            x, y = self.world.get(entity, fx.Transform).position
            image = handle_image(tool, "white" if entity == target else TOOL_COLORS[tool])
            canvas.blit(image, image.get_rect(center=(x, y)).topleft)
        canvas.blit(palette_image(self.tool))

    def draw_backdrop(self, surface: pygame.Surface) -> None:
        for x in range(PALETTE_WIDTH + 24, WIDTH, 24):
            for y in range(12, HEIGHT, 24):
                surface.fill("#141a30", (x, y, 2, 2), pygame.BLEND_RGB_ADD)


@functools.cache
def handle_image(text: str, color: str) -> pygame.Surface:
    """The label that a placed tool is dragged by."""
    label = text_image(text, 17, color)
    image = pygame.Surface(label.get_rect().inflate(12, 7).size, pygame.SRCALPHA)
    pygame.draw.rect(image, "#171c2ee8", image.get_rect(), border_radius=9)
    image.blit(label, (6, 4))
    return image


@functools.lru_cache(1)
def palette_image(chosen: str) -> pygame.Surface:
    image = pygame.Surface((PALETTE_WIDTH + 1, HEIGHT))
    image.fill("#0b0d16")
    draw_text(image, "Tools", (PALETTE_WIDTH / 2, PALETTE_TOP / 2), 22, "#8690b0")
    for row, (name, color) in enumerate(TOOL_COLORS.items()):
        button = pygame.Rect(6, PALETTE_TOP + row * ROW_HEIGHT, PALETTE_WIDTH - 12, ROW_HEIGHT - 4)
        pygame.draw.rect(image, color if name == chosen else "#171c2e", button, border_radius=5)
        draw_text(image, name, button.center, 19, "#0b0d16" if name == chosen else color)
    return image
