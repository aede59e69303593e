"""The adventure's characters, props and digits. Each faces right. The images are shared."""

import functools

import numpy as np
import pygame

from tuftfx.scenes.scenery.adventure.palette import INK, LETTERS
from tuftfx.scenes.scenery.text_images import image_from_text


def _frames(text: str) -> tuple[str, ...]:
    """The drawings that stand side by side in a text."""
    rows = (line.split() for line in text.strip().splitlines())
    return tuple(" ".join(frame) for frame in zip(*rows, strict=True))


_HEAD = """
    ...h.hhh....
    ..hhwwhhhh..
    .Hhhhhhhhhh.
    HHHhhhhshh..
    .HHHskssks..
    ..HSskssks..
    ...SSsssss..
    ..RRrrrrr...
"""
_STILL, _FORWARD, _BACK, _REACHING = _frames("""
    ..BRbbbbB...  ..BRbbbb....  ...RBbbb....  ..BRbbbbbbss
    ..BbbbbbB...  .sBBbbbbBs..  ...BBbbss...  ..sBbbbb....
    ..sLllylLs..  ...Lllyl....  ...Lllyl....  ...Lllyl....
    ...BBbbbB...  ...BBbbb....  ..BBBbbb....  ..BBBbbbB...
""")
_STANDING, *_RUNNING, _RISING, _FALLING = _frames("""
    ...HH..hh...  ..HH...hh...  ....Hhh.....  ..hh...HH...  ....hHH.....  ...HH.hhh...  ..HH...hh...
    ...LL..ll...  .LL.....ll..  ..LLLll.....  .ll.....LL..  ..lllLL.....  ..LL...ll...  ..LL....ll..
    ...LLL.lll..  .L......lll.  .....lll....  .l......LLL.  .....LLL....  ..L.........  ...L....ll..
""")
# Each pose's torso and legs, and how far its head is moved.
_POSES = {
    "stand": (_STILL, _STANDING, (0, 0)), "breathe": (_STILL, _STANDING, (0, 1)),
    "run0": (_FORWARD, _RUNNING[0], (1, 1)), "run1": (_STILL, _RUNNING[1], (1, 0)),
    "run2": (_BACK, _RUNNING[2], (1, 1)), "run3": (_STILL, _RUNNING[3], (1, 0)),
    "rise": (_BACK, _RISING, (0, 0)), "fall": (_FORWARD, _FALLING, (0, 0)),
    "dash": (_FORWARD, _RUNNING[0], (3, 2)),
}  # fmt: skip
_SWORD_TIPS = {"high": (6, -12), "level": (12, 0), "low": (10, 5)}
_CROSSBOW = ".l.. ..l. ..l. LLyy ..l. ..l. .l.."

SLIME = _frames("""
    ................  ................  ......pppp......
    ................  ................  ....ppwwpppP....
    .....pppppp.....  ................  ...ppwwpppppP...
    ...ppwwpppppP...  ................  ...pwppppppPP...
    ..ppwwpppppppP..  ....pppppppp....  ..Ppppwkppwkp...
    ..pwpppppppppP..  ..ppwwwpppppPP..  ..PpppkkppkkPP..
    .Ppppppwkppwkpp.  .ppwpppppppppPP.  ..PpppkkppkkPP..
    .Ppppppkkppkkpp.  Pppppppkkppkkppp  ..PPppppmmpPPP..
    .PPppppkkppkkpP.  PPpppppppppppppP  ..mPPPppmmPPPm..
    .mPPPppppmmppPP.  mPPPPpppmmmmpPPP  ...mPPPPPPPPm...
    .mmPPPPPPPPPPPm.  mmmPPPPPPPPPPPmm  ....mmPPPPmm....
    ..mmmmmmmmmmmm..  .mmmmmmmmmmmmmm.  ......mmmm......
""")
SKELETON = _frames("""
    ....iiiii.......  ................
    ...Iiiwiii....w.  ....iiiii.....w.
    ..IIiiiiiii...w.  ...Iiiwiii....w.
    ...Hhwwwww....w.  ..IIiiiiiii...w.
    ...Hhkkwkk....w.  ...Hhkkwkk....w.
    ...Hhkrwkr....w.  ...Hhkrwkr....w.
    ....Hhwkww....w.  ....Hhwkww....w.
    .....hkhkh....w.  .....hwhwh....w.
    ...RRrrrr....yyy  ...RRrrrr....yyy
    ..hRhwwwhh..hhl.  ..hRhwwwhh..hhl.
    ..h.kkhkk.hh..l.  .h..kkhkk.hh..l.
    ..h.Hhwwh.......  .h..Hhwwh.......
    ..w...h.........  .w....h.........
    ....RrrrR.......  ....RrrrR.......
    ....HR.rh.......  ....RHhrR.......
    ...H....h.......  .....Hh.........
    ...H....h.......  ....H.h.........
    ...HH...hww.....  ....HHhww.......
""")
BAT = _frames("""
    vv.............vv  .................  .................
    Vvvv..v...v..vvvV  ......v...v......  ......v...v......
    VVVvv.vvvvv.vvVVV  ......vvvvv......  ......vvvvv......
    .VVVVvvyvyvvVVVV.  ..vvvvvyvyvvvvv..  .....vvyvyvv.....
    .V.VVVvvvvvVVV.V.  vvVVVVvvvvvVVVVvv  ...vvVvvvvvVvv...
    ....V.VwVwV.V....  VVVVVVVwVwVVVVVVV  ..vVVVVwVwVVVVv..
    .......VVV.......  V..V...VVV...V..V  ..VVVV.VVV.VVVV..
    .................  .................  ..VV.........VV..
    .................  .................  ...V.........V...
""")
KEG = _frames("""
    ..LllllllL..
    .IiiwwiiiiI.
    .RrrrrrrrRR.
    RrprrrryrrRR
    RrprrryyrrRR
    RrrryyyYrrRR
    RrrryywyYrRR
    RrrrYwwyYrRR
    RRrrrYYYrRRR
    .RRrrrrrRRR.
    .IiiiiiiiII.
    ..LLLLLLLL..
""")
GEM = _frames("""
    ..ccc..  ..ccc..  ..cww..
    .cwccC.  .ccwcC.  .cccwC.
    cwcccCC  ccwwcCC  ccccwwC
    CCcCCBB  CwwCCBB  CCcCwBB
    .CcCBB.  .wcCBB.  .CcwBB.
    ..CCB..  ..CCB..  ..CCB..
    ...C...  ...C...  ...C...
""")
COIN = _frames("""
    .yy.  .yy.  .w..  .yy.
    ywyY  .wY.  .y..  .yY.
    yyyY  .yY.  .y..  .yY.
    .YY.  .YY.  .Y..  .YY.
""")
HEART, LOST_HEART = _frames("""
    .rr.rr.  .II.II.
    rwrrrrR  IIIIIII
    rrrrrrR  IIIIIII
    .rrrrR.  .IIIII.
    ..rrR..  ..III..
    ...R...  ...I...
""")
FLOWERS = _frames("""
    .w.  ...  .y.
    wyw  .p.  .Y.
    .w.  pwp  .y.
    .G.  .p.  .G.
    .Gg  .G.  gG.
    .G.  gG.  .G.
    .G.  .G.  .Gg
    .G.  .G.  .G.
    .G.  .G.  .G.
""")
MUSHROOM, CRYSTAL = _frames("""
    .........  ....w....
    .........  ...cwC...
    .........  ...ccC...
    ..ppp....  ...ccC..c
    .pwppP...  c..ccB.cC
    pppPwPP..  cC.cCB.cB
    .mmHmm.p.  cCBcCBcCB
    ...h..pwP  .CBCCBCB.
    ...h...H.  .CBCBBCB.
""")
ARROW = "rr........c.. .rrhhhhhhhcww rr........c.."
TORCH = "iiwii IiiiI .IlI. ..l.. ..l.. .IiI. ..L.. ..L.."
_DIGITS = _frames("""
    www  .w.  www  www  w.w  www  www  www  www  www
    w.w  ww.  ..w  ..w  w.w  w..  w..  ..w  w.w  w.w
    w.w  .w.  www  .ww  www  www  www  ..w  www  www
    w.w  .w.  w..  ..w  ..w  ..w  w.w  .w.  w.w  ..w
    www  www  www  www  ..w  www  www  .w.  www  www
""")


@functools.cache
def plain(drawing: str) -> pygame.Surface:
    return image_from_text(drawing, LETTERS)


@functools.cache
def outlined(drawing: str) -> pygame.Surface:
    return _with_outline(plain(drawing))


@functools.cache
def facing(image: pygame.Surface, side: int) -> pygame.Surface:
    """One of these images, turned to the left if `side` is -1."""
    return pygame.transform.flip(image, side < 0, False)


def silhouette(image: pygame.Surface, color: str) -> pygame.Surface:
    shape = pygame.Surface(image.get_size(), pygame.SRCALPHA)
    shape.fill(color)
    pygame.surfarray.pixels_alpha(shape)[:] = pygame.surfarray.array_alpha(image)
    return shape


def _with_outline(image: pygame.Surface) -> pygame.Surface:
    result = pygame.Surface(image.get_rect().inflate(2, 2).size, pygame.SRCALPHA)
    shadow = silhouette(image, INK)
    result.blits([(shadow, at) for at in ((0, 1), (2, 1), (1, 0), (1, 2))])
    result.blit(image, (1, 1))
    return result


@functools.cache
def hero(pose: str, arms: str = "free") -> pygame.Surface:
    """The hero, in the middle of an image that has room for his sword.

    `arms` is "free", "shoot", or where the sword points: "high", "level" or "low".
    """
    torso, legs, (lean, nod) = _POSES[pose]
    image, hand = pygame.Surface((40, 27), pygame.SRCALPHA), pygame.Vector2(25, 14)
    if arms in ("free", "shoot"):
        pygame.draw.line(image, LETTERS["i"], (16, 15), (11, 18))  # the scabbard
    image.blit(plain(legs), (14, 18))
    image.blit(plain(torso if arms == "free" else _REACHING), (14, 14))
    image.blit(plain(_HEAD), (14 + lean, 6 + nod))
    if arms == "shoot":
        image.blit(plain(_CROSSBOW), hand + pygame.Vector2(1, -3))
    elif arms in _SWORD_TIPS:
        tip = hand + _SWORD_TIPS[arms]
        pygame.draw.line(
            image, LETTERS["c"], hand + pygame.Vector2(1, 1), tip + pygame.Vector2(0, 1)
        )
        pygame.draw.line(
            image, LETTERS["w"], hand + pygame.Vector2(1, 0), tip + pygame.Vector2(1, 0)
        )
        pygame.draw.line(
            image, LETTERS["y"], hand + pygame.Vector2(1, -1), hand + pygame.Vector2(1, 2)
        )
    return _with_outline(image)


@functools.lru_cache(256)
def number(value: int, color: str = "white", zoom: int = 1) -> pygame.Surface:
    image = pygame.Surface((4 * len(str(value)) - 1, 5), pygame.SRCALPHA)
    for place, digit in enumerate(str(value)):
        image.blit(plain(_DIGITS[int(digit)]), (4 * place, 0))
    return _with_outline(pygame.transform.scale_by(silhouette(image, color), zoom))


@functools.cache
def slash() -> tuple[pygame.Surface, ...]:
    """The frames of the arc that a sword leaves on its way down: it sweeps round, and thins."""
    x, y = np.mgrid[-25:25, -15:15] + 0.5
    angle, frames = np.degrees(np.arctan2(y / 15, x / 25)), []
    for start, end, width in ((-120, 0, 7), (-100, 80, 11), (-50, 105, 7), (20, 115, 3)):
        thickness = width * np.sin(np.pi * ((angle - start) / (end - start)).clip(0, 1) ** 1.5)
        depth = 25 * (1 - np.hypot(x / 25, y / 15))
        image = pygame.Surface(x.shape, pygame.SRCALPHA)
        is_core = (depth < 0.6 * thickness)[..., None]
        pygame.surfarray.pixels3d(image)[:] = np.where(is_core, (255, 250, 240), (140, 244, 240))
        pygame.surfarray.pixels_alpha(image)[:] = 255 * ((depth > 0) & (depth < thickness))
        frames.append(image)
    return tuple(frames)
