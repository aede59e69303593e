"""Step 6: collides particles with deflectors. `kinds.py` registers each kind of deflector.

Nothing leaks because of one rule: a particle only ever moves along a segment, between float32
positions, that has been tested in float64 against every deflector and found clear.
"""
