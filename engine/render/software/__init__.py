"""The software renderer: it rasterises batches onto a pygame Surface.

`renderer.py` finds the Surface's pixels and calls the one kernel, in `raster.py`. That draws each
primitive as a general quad, from the `sprite_cache`, as one of the `tapers` or as one of the
`triangles`. They all sample and blend with `shading.py`.
"""
