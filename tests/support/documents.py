"""A scene file that spells its values in every way that the editor must keep."""

import difflib
import shutil

from PIL import Image

from support import ROOT

AWKWARD = """\
# A torch.   Keep these   spaces
tuftfx = 1
sky = "#101010"

[effects.ember]  # the hot one
life = [0.50, 1_0e-1]
size = 0x10  # sixteen
color = { Gradient = ['white', "gold", [255, 0, 0, 0]] }
look = { use = "glow" }
on_death = { effect = "ash", count = 2 }

[[step]]
set.torch.Emitter.enabled = false
burst = { effect = "ember", count = 3 }

[effects]
ash.life = 0.2
ash.look.Sprite = "art/dot.png"
cinder = { use = "ember", scaled = 0.5, drag = 1 }

[shared]
glow = {Sprite="soft",blend="add"}
hand = { Transform = [40, 50] }

# The torch
[entities.torch]
  Transform = { use = "hand" }
  Emitter.effect = "ember"  # by name
  Gravity = 1e2
  Emitter.generators = [
    { Rate = 30 },  # steady
    # and now and then
    { Bursts = [[0, 5], { time = 0.5, count = 2 }] }
  ]

[entities."a b"]
Transform = { position = [10, 10], toward = [0, -1] }
Emitter = { preset = "smoke", scale = 0.5 }

[[entities.blast.Composite.emitters]]
name = "art/dot.png"
effect = { speed = 80, look = { Sprite = "art/dot.png" } }
generators.Bursts = [[0, 12]]

[[step]]
expect.count = { effect = "ash", min = 1 }
remove = "torch"

# second part
[[entities.blast.Composite.emitters]]
effect = "cinder"
generators = { Rate = 5 }

[entities.flame]
Emitter = { file = "flame.pex", scaled = 2 }
SphereDeflector = 5"""


def write_awkward(folder, newline="\n", encoding="utf-8"):
    (folder / "art").mkdir(exist_ok=True)
    Image.new("RGB", (2, 2), "red").save(folder / "art" / "dot.png")
    shutil.copy(ROOT / "examples" / "flame.pex", folder)
    (folder / "scene.toml").write_bytes(AWKWARD.replace("\n", newline).encode(encoding))
    return folder / "scene.toml"


def changed_lines(before, after):
    """The lines that went, and those that came."""
    lines = list(difflib.ndiff(before.splitlines(), after.splitlines()))
    return tuple([line[2:] for line in lines if line[0] == sign] for sign in "-+")
