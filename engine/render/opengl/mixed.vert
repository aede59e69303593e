// Follows quad.vert, for a draw in which some instances are triangles. Such a row has the place of
// the first of three VERTEX rows, and its fourth corner repeats its third.

uniform usamplerBuffer vertices;

const uint TRIANGLE = 64u;
const int VERTEX_WORDS = 10;

uvec3 three_words(int first) {
    return uvec3(
        texelFetch(vertices, first).x,
        texelFetch(vertices, first + 1).x,
        texelFetch(vertices, first + 2).x
    );
}

void main() {
    if ((flags_of(quad_sampling) & TRIANGLE) == 0u) {
        expand_quad();
        return;
    }
    int first = VERTEX_WORDS * (int(quad_sampling.x) + min(gl_VertexID, 2));
    vec3 position = uintBitsToFloat(three_words(first));
    local = place_on_strip(uintBitsToFloat(three_words(first + 3)));
    tint = unpack_color(texelFetch(vertices, first + 6).x);
    sampling = three_words(first + 7);
    gl_Position = clip_position(position.xy, position.z);
}
