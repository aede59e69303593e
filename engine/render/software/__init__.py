"""The software renderer: it rasterises batches onto a pygame Surface.

`renderer.py` finds the Surface's pixels, its `target`, and calls the one kernel, in `raster.py`.
That draws each primitive as one of the `quads`, whose clear corners `trimming` finds, from the
`sprite_cache`, as one of the `tapers` or as one of the `triangles`. They queue their pixels as
`fragments`, for `sampling` and then `blending`.
"""
