"""The arrays that hold a simulation's state, in the form that kernels read.

Start with `pool` (the particles), `columns` (what each has) and `heap` (every other table).
"""
