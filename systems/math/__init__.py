"""General mathematics for kernels and shaders to call. Nothing here knows about particles.

`vectors` is the base, `pose` adds rigid transforms with a scale, and `random` hashes keys into
random numbers, on which `noise` builds. `ramps` evaluates curves, and `sort` is a radix sort.
"""
