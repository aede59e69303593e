"""Plays the adventure with the same buttons as a player, until one takes over."""

from tuftfx.scenes.scenery.adventure import level
from tuftfx.scenes.scenery.adventure.controls import Controls
from tuftfx.scenes.scenery.adventure.enemies import Enemy, Keg
from tuftfx.scenes.scenery.adventure.hero import Hero

_SWORD_RANGE, _BOW_RANGE = 30, (55, 105)  # pixels


def steer(controls: Controls, hero: Hero, enemies: list[Enemy]) -> None:
    """Hold and press this frame's buttons: fight what is near, or else make for the portal."""
    offsets = [(enemy.center - hero.center, enemy) for enemy in enemies]
    close = [to for to, _ in offsets if abs(to.x) < _SWORD_RANGE and abs(to.y) < 19]
    in_line = [
        enemy for to, enemy in offsets if _BOW_RANGE[0] < to.x < _BOW_RANGE[1] and abs(to.y) < 7
    ]
    controls.held = {"jump"}
    if close:
        side = 1 if min(close, key=lambda to: abs(to.x)).x > 0 else -1
        if side != hero.facing:
            controls.held.add("right" if side > 0 else "left")
        controls.held.add("swing")
        return
    has_keg = any(isinstance(enemy, Keg) for enemy in in_line)
    if hero.facing > 0 and in_line and (has_keg or hero.since_shot > 1):
        controls.held.add("shoot")
        return
    is_followed = any(-_BOW_RANGE[0] < to.x < 0 and abs(to.y) < 19 for to, _ in offsets)
    goes_back = is_followed or hero.feet.x > level.places("P")[0].x
    controls.held.add("left" if goes_back else "right")
    hint = level.letter_at(hero.center)
    if hero.is_grounded and (hint == "J" or hero.is_blocked):
        controls.press("jump")
    elif hint == "D":
        controls.press("dash")
