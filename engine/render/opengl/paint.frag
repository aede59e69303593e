// The same sampling as render/shading.py, from the same atlas.

in vec4 place;
in vec4 tint;
flat in uvec3 paint;

uniform samplerBuffer texels;

layout(location = 0) out vec4 pixel;

// The same as render/tapers.py.
vec4 taper(uint flags) {
    float share = 0.5 + 0.5 * place.x / place.z, apart = abs(place.y);
    float radius = place.w / 65535.0 * mix(float(paint.z & 0xFFFFu), float(paint.z >> 16), share);
    float covered = (flags & HARD_EDGED) != 0u ? float(apart < max(radius, 0.5))
                                               : min(min(radius + 0.5 - apart, 2.0 * radius), 1.0);
    if (covered <= 0.0 || share < 0.0 || share > 1.0) discard;
    vec4 head = vec4(uvec4(paint.x) >> uvec4(0u, 8u, 16u, 24u) & 255u) / 255.0;
    return mix(tint, head, share) * covered;
}

void main() {
    uint flags = flags_of(paint);
    if (!ONLY_MASKS && (flags & TAPERED) != 0u) {
        pixel = taper(flags);
        return;
    }
    vec2 inside = place.zw - abs(place.xy);
    vec2 edges = (flags & HARD_EDGED) != 0u ? vec2(greaterThan(inside, vec2(0.0)))
                                            : clamp(inside + 0.5, 0.0, 1.0);
    float covered = edges.x * edges.y;
    if (covered <= 0.0) discard;

    vec2 size = vec2(paint.z & 0xFFFFu, paint.z >> 16);
    vec2 at = (place.xy / place.zw + 1.0) * 0.5 * size;
    at = clamp((flags & CRISP) != 0u ? floor(at + 1.0 / 512.0) : at - 0.5, vec2(0.0), size - 1.0);
    vec2 share = fract(at);
    int pitch = int(paint.y & 0xFFFFu);
    int first = int(paint.x) + int(at.y) * pitch + int(at.x);

    vec4 texel = texelFetch(texels, first);
    if (ONLY_MASKS || (flags & MASK) != 0u) {
        vec2 rows = mix(texel.xz, texel.yw, share.x);
        texel = vec4(mix(rows.x, rows.y, share.y));
    } else {
        vec4 upper = mix(texel, texelFetch(texels, first + 1), share.x);
        vec4 lower = mix(texelFetch(texels, first + pitch), texelFetch(texels, first + pitch + 1), share.x);
        texel = mix(upper, lower, share.y);
    }
    pixel = texel * covered * tint;
}
