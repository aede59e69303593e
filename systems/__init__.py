"""What a step does. `order.py` lists the nine systems, and `simulation.py` is what they share.

`storage/`, `math/` and `kernels/` are what the systems are built from.
"""
