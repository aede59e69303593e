#version 330 core

// The flags of render/batches.py.
const uint MASK = 1u, CRISP = 2u, HARD_EDGED = 4u, TAPERED = 16u;

// The renderer sets this for a world with only white textures and no grass.
const bool ONLY_MASKS = false;

// A paint is (first texel, pitch | flags << 16, width | height << 16).
uint flags_of(uvec3 paint) { return paint.y >> 16; }

uniform vec2 screen;
uniform float depth_sign;

vec4 clip_position(vec2 pixel, float depth) {
    vec2 flat_position = (pixel / screen * 2.0 - 1.0) * vec2(1.0, -1.0);
    return vec4(flat_position, clamp(depth, -1.0, 1.0) * depth_sign, 1.0);
}
