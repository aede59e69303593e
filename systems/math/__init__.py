"""Vectors, poses, noise, ramps, random numbers and sorting, for kernels to call."""
