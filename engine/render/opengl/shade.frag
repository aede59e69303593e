// Shades quads and triangles. It samples as render/software/sampling.py does, from the same atlas.

in vec4 local;
in vec4 tint;
flat in uvec3 sampling;

uniform samplerBuffer texels;

layout(location = 0) out vec4 pixel;

// A segment of a tapered blade, as in render/software/tapers.py.
vec4 taper(uint flags) {
    float t = 0.5 + 0.5 * local.x / local.z, axis_distance = abs(local.y);
    float radius = local.w / 65535.0 * mix(float(sampling.z & 0xFFFFu), float(sampling.z >> 16), t);
    float covered = (flags & HARD_EDGED) != 0u
        ? float(axis_distance < max(radius, 0.5))
        : min(min(radius + 0.5 - axis_distance, 2.0 * radius), 1.0);
    if (covered <= 0.0 || t < 0.0 || t > 1.0) discard;
    return mix(tint, unpack_color(sampling.x), t) * covered;
}

void main() {
    uint flags = flags_of(sampling);
    if (!ONLY_MASKS && (flags & TAPERED) != 0u) {
        pixel = taper(flags);
        return;
    }
    vec2 inside = local.zw - abs(local.xy);
    vec2 edges = (flags & HARD_EDGED) != 0u ? vec2(greaterThan(inside, vec2(0.0)))
                                            : clamp(inside + 0.5, 0.0, 1.0);
    float covered = edges.x * edges.y;
    if (covered <= 0.0) discard;

    vec2 size = vec2(sampling.z & 0xFFFFu, sampling.z >> 16);
    vec2 position = (local.xy / local.zw + 1.0) * 0.5 * size;
    position = (flags & CRISP) != 0u ? floor(position + 1.0 / 512.0) : position - 0.5;
    position = clamp(position, vec2(0.0), size - 1.0);
    vec2 weight = fract(position);
    int pitch = int(sampling.y & 0xFFFFu);
    int first = int(sampling.x) + int(position.y) * pitch + int(position.x);

    vec4 texel = texelFetch(texels, first);
    if (ONLY_MASKS || (flags & MASK) != 0u) {
        vec2 rows = mix(texel.xz, texel.yw, weight.x);
        texel = vec4(mix(rows.x, rows.y, weight.y));
    } else {
        vec4 upper = mix(texel, texelFetch(texels, first + 1), weight.x);
        int below = first + pitch;
        vec4 lower = mix(texelFetch(texels, below), texelFetch(texels, below + 1), weight.x);
        texel = mix(upper, lower, weight.y);
    }
    pixel = texel * covered * tint;
}
