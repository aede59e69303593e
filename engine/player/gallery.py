"""The gallery: a grid of cards, each drawn by one demo. The selected one keeps playing."""

import math
from time import perf_counter

import pygame

from tuftfx.capture.scene_renderer import SceneRenderer
from tuftfx.catalogue import demo_names, description_of, find_demo
from tuftfx.player import text
from tuftfx.player.overlay import title_of
from tuftfx.player.window import FRAME_RATE, PlayerWindow, fitted
from tuftfx.scene import Scene

EDITOR = "the editor"
"""What `Gallery.pick` returns for that, in place of a demo's name."""

_HEADER, _FOOTER, _GAP, _CAPTION = 76, 58, 16, 26
_ASPECT = Scene.size[0] / Scene.size[1]
_WARM_UP_SECONDS = 0.04  # of each frame, until every card has warmed up
_MOVES = {
    pygame.K_LEFT: (-1, 0),
    pygame.K_RIGHT: (1, 0),
    pygame.K_UP: (0, -1),
    pygame.K_DOWN: (0, 1),
}
_CONTROLS = {"Click or Enter": "play", "Arrows": "choose", "E": "effect editor", "Esc": "quit"}


class _Card:
    """One demo in the gallery. It is warmed up once it has played up to its `picture_time`."""

    def __init__(self, name: str) -> None:
        self.name, self.title = name, name.capitalize()
        self._renderer: SceneRenderer | None = None
        self.picture: pygame.Surface | None = None
        self._thumbnail: pygame.Surface | None = None
        self._time, self.is_warm = 0.0, False

    def advance(self) -> None:
        """Play one frame. Until the demo has warmed up, its first picture stands in."""
        if self._renderer is None:
            self._renderer = SceneRenderer(find_demo(self.name)(), "surface")
            self.title = title_of(self._renderer.scene)
        scene = self._renderer.scene
        scene.update(1 / FRAME_RATE)
        self._time += 1 / FRAME_RATE
        self.is_warm = self._time >= scene.picture_time
        if self.is_warm or self.picture is None:
            self.picture, self._thumbnail = self._renderer.picture(), None

    def draw(self, page: pygame.Surface, area: pygame.Rect, is_selected: bool) -> None:
        edge, width = (text.ACCENT, 3) if is_selected else (text.RAISED, 1)
        pygame.draw.rect(page, edge, area.inflate(2 * width, 2 * width), border_radius=width + 1)
        page.fill(text.PANEL, area)
        if self.picture:
            fit = fitted(self.picture.get_size(), area)
            if self._thumbnail is None or self._thumbnail.get_size() != fit.size:
                self._thumbnail = pygame.transform.smoothscale(self.picture, fit.size)
            page.blit(self._thumbnail, fit)
        color = text.ACCENT if is_selected else text.BRIGHT
        text.draw(page, [(self.title, color)], area.left + 1, area.bottom + 16, text.LARGE)


class Gallery:
    """The screen on which a demo is picked. The demos load and warm up while it is shown.

    Attributes:
        notice: An error to show, until another demo is selected.
    """

    def __init__(self) -> None:
        self._cards = [_Card(name) for name in demo_names()]
        self._cards[0].advance()  # a cold compile would leave an open window not answering
        self._selected = 0
        self._areas: list[pygame.Rect] = []
        self._editor_button, self.notice = pygame.Rect(0, 0, 150, 32), ""

    def pick(self, window: PlayerWindow) -> str | None:
        """Show the gallery until a demo is picked, and return its name, or None to quit."""
        pygame.display.set_caption("tuftfx")
        while True:
            for event in pygame.event.get():
                key = event.key if event.type == pygame.KEYDOWN else None
                if event.type == pygame.QUIT or key == pygame.K_ESCAPE:
                    return None
                is_click = event.type == pygame.MOUSEBUTTONUP and event.button == 1
                if key == pygame.K_e or (is_click and self._editor_button.collidepoint(event.pos)):
                    return EDITOR
                selected = self._selected
                if self._handle(event, key):
                    return self._cards[self._selected].name
                self.notice = self.notice if selected == self._selected else ""
            self._cards[self._selected].advance()
            self.warm_up(_WARM_UP_SECONDS)
            window.begin_frame()
            window.canvas.blit(self.page(window.canvas.size))
            window.end_frame()

    def _handle(self, event: pygame.event.Event, key: int | None) -> bool:
        """Move the selection with the pointer or the arrows, and say whether it was confirmed."""
        if key in _MOVES:
            self._move(*_MOVES[key])
        elif event.type in (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN):
            for index, area in enumerate(self._areas):
                if area.union(area.move(0, _CAPTION)).collidepoint(event.pos):
                    self._selected = index
                    return event.type == pygame.MOUSEBUTTONDOWN and event.button == 1
        return key in (pygame.K_RETURN, pygame.K_KP_ENTER, pygame.K_SPACE)

    def _move(self, across: int, down: int) -> None:
        """Select the next card or the one before, or the nearest in the row above or below."""
        self._selected = min(max(self._selected + across, 0), len(self._cards) - 1)
        if down and self._areas:
            area = self._areas[self._selected]
            y = area.y + down * (area.height + _CAPTION + _GAP)
            distances = [(abs(each.y - y), abs(each.x - area.x)) for each in self._areas]
            self._selected = distances.index(min(distances))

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
        """Draw the whole gallery at a size in pixels."""
        page, (width, height) = pygame.Surface(size, depth=32), size
        page.fill(text.BAR)
        self._lay_out(pygame.Rect(_GAP, _HEADER, width - 2 * _GAP, height - _HEADER - _FOOTER))
        for index, (card, area) in enumerate(zip(self._cards, self._areas, strict=True)):
            card.draw(page, area, index == self._selected)
        left, name = self._areas[0].left, [("tuft", text.BRIGHT), ("fx", text.ACCENT)]
        text.draw(page, name, left, 42, text.HUGE)
        tagline = [("Particles, springs and grass for Python games", text.DIM)]
        text.draw(page, tagline, left + text.width_of(name, text.HUGE) + 18, 47, text.LARGE)
        about = description_of(self._cards[self._selected].name)
        if self.notice:
            text.draw(page, [(self.notice, text.ALARM)], left, height - 44)
        else:
            text.draw(page, [(about, text.BRIGHT)], left, height - 44, text.LARGE)
        button, label = self._editor_button, [("Effect editor", text.BAR)]
        button.midright = width - left, 44
        pygame.draw.rect(page, text.ACCENT, button, border_radius=6)
        indent = (button.width - text.width_of(label, text.LARGE)) // 2
        text.draw(page, label, button.left + indent, button.centery, text.LARGE)
        text.draw(page, text.hints(_CONTROLS.items(), text.MUTED), left, height - 18, text.SMALL)
        return page

    def _lay_out(self, bounds: pygame.Rect) -> None:
        """Take the number of columns that makes the cards largest. A short last row is centred."""
        count = len(self._cards)

        def card_width(columns: int) -> float:
            max_height = bounds.height / math.ceil(count / columns) - _GAP - _CAPTION
            return min(bounds.width / columns - _GAP, max_height * _ASPECT)

        columns = max(range(1, count + 1), key=card_width)
        width = max(card_width(columns), 8)
        card = pygame.Rect(0, 0, width, width / _ASPECT)
        across, down = card.width + _GAP, card.height + _CAPTION + _GAP
        left = bounds.centerx - (columns * across - _GAP) // 2
        top = bounds.centery - (math.ceil(count / columns) * down - _GAP) // 2
        self._areas = []
        for index in range(count):
            row, column = divmod(index, columns)
            indent = max((row + 1) * columns - count, 0) * across // 2
            self._areas.append(card.move(left + indent + column * across, top + row * down))
