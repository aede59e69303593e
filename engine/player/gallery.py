"""The picker: a card for each demo, drawn by the demo itself. The chosen one plays on."""

import math
from time import perf_counter

import pygame

from tuftfx.capture.view import View
from tuftfx.catalogue import demo_names, description_of, find_demo
from tuftfx.player import text
from tuftfx.player.overlay import title_of
from tuftfx.player.window import FRAMES_A_SECOND, Window, fitted
from tuftfx.scene import Scene

_HEADER, _FOOTER, _GAP, _CAPTION = 76, 58, 16, 26
_SHAPE = Scene.size[0] / Scene.size[1]
_WARMING_SECONDS = 0.04  # of each frame, until every card has warmed up
_MOVES = {
    pygame.K_LEFT: (-1, 0),
    pygame.K_RIGHT: (1, 0),
    pygame.K_UP: (0, -1),
    pygame.K_DOWN: (0, 1),
}
_CONTROLS = {"Click or Enter": "play", "Arrows": "choose", "Esc": "quit"}


class _Card:
    def __init__(self, name: str) -> None:
        self.name, self.title = name, name.capitalize()
        self._played: tuple[Scene, View] | None = None
        self.picture: pygame.Surface | None = None
        self._shown: pygame.Surface | None = None
        self._time, self.is_warm = 0.0, False

    def advance(self) -> None:
        """Play one frame. Until the demo has warmed up, its first picture stands in."""
        if self._played is None:
            scene = find_demo(self.name)()
            self._played, self.title = (scene, View(scene, "surface")), title_of(scene)
        scene, view = self._played
        scene.update(1 / FRAMES_A_SECOND)
        self._time += 1 / FRAMES_A_SECOND
        self.is_warm = self._time >= scene.picture_time
        if self.is_warm or self.picture is None:
            self.picture, self._shown = view.picture(), None

    def draw(self, page: pygame.Surface, area: pygame.Rect, is_chosen: bool) -> None:
        edge, width = (text.ACCENT, 3) if is_chosen else (text.RAISED, 1)
        pygame.draw.rect(page, edge, area.inflate(2 * width, 2 * width), border_radius=width + 1)
        page.fill(text.PANEL, area)
        if self.picture:
            place = fitted(self.picture.get_size(), area)
            if self._shown is None or self._shown.get_size() != place.size:
                self._shown = pygame.transform.smoothscale(self.picture, place.size)
            page.blit(self._shown, place)
        color = text.ACCENT if is_chosen else text.BRIGHT
        text.write(page, [(self.title, color)], area.left + 1, area.bottom + 16, text.LARGE)


class Gallery:
    def __init__(self) -> None:
        self._cards = [_Card(name) for name in demo_names()]
        self._cards[0].advance()  # a cold compile would leave an open window not answering
        self._chosen, self._columns = 0, 1
        self._areas: list[pygame.Rect] = []

    def pick(self, window: Window) -> str | None:
        """The name of the demo to play, or None to quit."""
        pygame.display.set_caption("tuftfx")
        while True:
            for event in pygame.event.get():
                key = event.key if event.type == pygame.KEYDOWN else None
                if event.type == pygame.QUIT or key == pygame.K_ESCAPE:
                    return None
                if self._choose(event, key):
                    return self._cards[self._chosen].name
            self._cards[self._chosen].advance()
            self.warm_up(_WARMING_SECONDS)
            window.begin_frame()
            window.canvas.blit(self.page(window.canvas.size))
            window.end_frame()

    def _choose(self, event: pygame.event.Event, key: int | None) -> bool:
        """Follow the pointer or the arrows, and say whether the choice is made."""
        if key in _MOVES:
            across, down = _MOVES[key]
            wanted = self._chosen + across + down * self._columns
            self._chosen = wanted if 0 <= wanted < len(self._cards) else self._chosen
        elif event.type in (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN):
            for place, area in enumerate(self._areas):
                if area.union(area.move(0, _CAPTION)).collidepoint(event.pos):
                    self._chosen = place
                    return event.type == pygame.MOUSEBUTTONDOWN and event.button == 1
        return key in (pygame.K_RETURN, pygame.K_KP_ENTER, pygame.K_SPACE)

    def warm_up(self, seconds: float) -> None:
        """Work for at most about this long on the cards that have not warmed up."""
        deadline = perf_counter() + seconds
        for card in self._cards:
            if card.picture is None and perf_counter() < deadline:
                card.advance()
        for card in self._cards:
            while not card.is_warm and perf_counter() < deadline:
                card.advance()

    def page(self, size: tuple[int, int]) -> pygame.Surface:
        page, (width, height) = pygame.Surface(size, depth=32), size
        page.fill(text.BAR)
        self._lay_out(pygame.Rect(_GAP, _HEADER, width - 2 * _GAP, height - _HEADER - _FOOTER))
        for place, (card, area) in enumerate(zip(self._cards, self._areas, strict=True)):
            card.draw(page, area, place == self._chosen)
        left, name = self._areas[0].left, [("tuft", text.BRIGHT), ("fx", text.ACCENT)]
        text.write(page, name, left, 42, text.HUGE)
        motto = [("Particles, springs and grass for Python games", text.DIM)]
        text.write(page, motto, left + text.width_of(name, text.HUGE) + 18, 47, text.LARGE)
        about = description_of(self._cards[self._chosen].name)
        text.write(page, [(about, text.BRIGHT)], left, height - 44, text.LARGE)
        text.write(page, text.hints(_CONTROLS, text.MUTED), left, height - 18, text.SMALL)
        return page

    def _lay_out(self, room: pygame.Rect) -> None:
        """Take the number of columns that makes the cards largest."""
        count = len(self._cards)

        def card_width(columns: int) -> float:
            tallest = room.height / math.ceil(count / columns) - _GAP - _CAPTION
            return min(room.width / columns - _GAP, tallest * _SHAPE)

        columns = self._columns = max(range(1, count + 1), key=card_width)
        card = pygame.Rect(0, 0, max(card_width(columns), 8), max(card_width(columns), 8) / _SHAPE)
        across, down = card.width + _GAP, card.height + _CAPTION + _GAP
        left = room.centerx - (columns * across - _GAP) // 2
        top = room.centery - (math.ceil(count / columns) * down - _GAP) // 2
        self._areas = [
            card.move(left + place % columns * across, top + place // columns * down)
            for place in range(count)
        ]
