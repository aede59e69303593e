"""What each shape is to the simulation: where particles are born on it, and grass is rooted.

A shape has one `@register_shape`, in `formulas.py` if it is sampled by a formula, or in
`piecewise.py` if it is a list of segments, cells, triangles or points.
"""

from tuftfx.systems.shapes import formulas, piecewise  # noqa: F401 (they register the shapes)
