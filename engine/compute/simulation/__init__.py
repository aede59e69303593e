"""Steps particles, spring points and blades on the GPU, with the CPU's own kernels."""
