#version 330 core

// The flags of render/batches.py.
const uint MASK = 1u, CRISP = 2u, HARD_EDGED = 4u;

// A paint is (first texel, pitch | flags << 16, width | height << 16).
uint flags_of(uvec3 paint) { return paint.y >> 16; }
