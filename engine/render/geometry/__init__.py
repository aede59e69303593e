"""Turns particles, blades and debug outlines into batches of quads and triangles.

A draw starts in `batch_builder.py`, which carries out the plan from `draw_plan.py`. `looks.py` says
what each look makes of a particle, out of the shapes in `primitives.py`. `batches.py` has the
format of the result, which both renderers read.
"""
