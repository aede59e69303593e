"""The adventure's colours. Each ramp runs from dark to light, and from violet toward yellow.

The distance is warm and dull, the ground is cool and dark, and only what moves is bright.
"""

INK = "#140f26"
SKY = ("#2a2152", "#3d2a66", "#573578", "#7a4384", "#a5548a", "#d06f88", "#ee9888", "#fbc79a")
STONE = (INK, "#1e1a38", "#2b2850", "#3c3c68", "#555a86", "#7c82a6", "#b0aec4")
GREEN = ("#17304a", "#1c5258", "#2a7c62", "#4fab62", "#9bd670")
AUTUMN = ("#43204e", "#7a2a52", "#b8404c", "#e8703f", "#ffad52")
TORCHLIT = ("#181330", "#211a3c", "#312146", "#4a2a4c", "#6c3850", "#984e50", "#c8744f")
WATER = ("#27458c", "#3a7cc4", "#6cc8ec", "#d8f8ff")

LETTERS = {
    "k": INK, "w": "#fffaf0", "h": "#f4e8d4", "H": "#b4a0c0", "s": "#ffc49a", "S": "#d98a78",
    "r": "#f0384c", "R": "#a01e4c", "b": "#46a8f0", "B": "#2c5cc0", "l": "#b87450", "L": "#70404c",
    "y": "#ffd84a", "Y": "#e08a2c", "c": "#8cf4f0", "C": "#2cb4c8", "p": "#ff8cc0", "P": "#e0449c",
    "m": "#942a84", "v": "#a884f0", "V": "#6c4cc0", "g": GREEN[3], "G": GREEN[2], "i": STONE[5],
    "I": STONE[3],
}  # fmt: skip
"""The colour of each letter in the sprites."""
