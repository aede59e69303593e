"""What each shape is to the simulation: where particles are born on it, and grass is rooted.

A shape has one `@register_shape`, in `formulas.py` if it is sampled by a formula, or in
`piecewise.py` if it is a list of segments, cells, triangles or points.
"""

from tuftfx.systems.shapes import piecewise as piecewise  # importing it registers its shapes
from tuftfx.systems.shapes.elements import POINTS, Elements, element_at
from tuftfx.systems.shapes.formulas import POINT, sample_shape

__all__ = ["POINT", "POINTS", "Elements", "element_at", "sample_shape"]
