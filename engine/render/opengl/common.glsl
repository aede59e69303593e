#version 330 core

// What comes before each of the renderer's shaders.

// The flags of render/geometry/batches.py.
const uint MASK = 1u, CRISP = 2u, HARD_EDGED = 4u, TAPERED = 16u;

// The renderer sets this for a world with only white textures and no grass.
const bool ONLY_MASKS = false;

// `sampling` is a mip level in the atlas, with the flags that say how to read it:
// (first texel, pitch | flags << 16, width | height << 16).
uint flags_of(uvec3 sampling) { return sampling.y >> 16; }

vec4 unpack_color(uint bytes) {
    return vec4(uvec4(bytes) >> uvec4(0u, 8u, 16u, 24u) & 255u) / 255.0;
}

// A vertex's along, across and half width, in the form of a quad's `local`.
vec4 place_on_strip(vec3 strip) {
    const float ENDLESS = 1e6;  // a strip has edges at its sides only
    return vec4(strip.x * ENDLESS, strip.y, ENDLESS, strip.z);
}

uniform vec2 screen;  // the viewport's size in pixels
uniform float depth_sign;

// From pixels, with y down, to clip space.
vec4 clip_position(vec2 pixel, float depth) {
    vec2 ndc = (pixel / screen * 2.0 - 1.0) * vec2(1.0, -1.0);
    return vec4(ndc, clamp(depth, -1.0, 1.0) * depth_sign, 1.0);
}
