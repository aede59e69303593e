"""What the editor calls each preset's child effects, which have no names of their own."""

CHILD_NAMES = {
    "confetti": ("", ""),
    "debris": ("puff crumb", "puff crumb"),
    "dust": ("grit", "grit"),
    "explosion": (
        "ring smoke sparks glow tail fireball core",
        "smoke sparks tail fireball core flash",
    ),
    "fire": ("glow ember", "ember"),
    "hit": ("ring streak star core", "streak tail"),
    "leaves": ("fallen", "fallen"),
    "magic": ("star", "mote star"),
    "muzzle_flash": ("wisp spark flame core", "wisp spark prong other_prong rim flame core"),
    "pickup": ("ring mote star flash core", "mote star"),
    "portal": ("mote", "mote star"),
    "rain": ("splash", "splash"),
    "smoke": ("", ""),
    "snow": ("", ""),
    "sparks": ("glow tail", "tail"),
    "splash": ("jet foam spray", "water shine foam landing"),
    "trail": ("glitter", "glitter core"),
}
"""For the soft form and then the crisp one, in the order of the editor's outline."""
