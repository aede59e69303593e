// Expands one instance, a QUAD row, into the four corners of a triangle strip.

layout(location = 0) in vec2 center;
layout(location = 1) in vec4 axes;
layout(location = 2) in vec2 depth;  // at the centre, and its gain along the first axis
layout(location = 3) in vec4 color;
layout(location = 4) in uvec3 quad_sampling;

out vec4 local;  // pixels from the centre along each axis, then half the size on each
out vec4 tint;
flat out uvec3 sampling;

void main() {
    if (quad_sampling.z == 0u && axes == vec4(0.0)) {  // a compute shader left it empty
        gl_Position = vec4(2.0, 2.0, 2.0, 1.0);
        return;
    }
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0;
    vec2 half_size = vec2(length(axes.xy), length(axes.zw));
    mat2 to_screen = mat2(axes.xy, axes.zw);

    // Soft edges fade over a pixel. Rounding to a grid that every driver holds exactly keeps the
    // interpolated position exact, and a little more margin makes up for the rounding.
    vec2 offset = to_screen * (corner * (1.0 + 0.6 / half_size));
    vec2 pixel = floor((center + offset) * 16.0 + 0.5) / 16.0;
    if (max(half_size.x, half_size.y) > 16384.0) {
        pixel = (corner * 0.5 + 0.5) * screen;  // drivers clip so large a quad badly
    }

    local = vec4(inverse(to_screen) * (pixel - center) * half_size, half_size);
    tint = color;
    sampling = quad_sampling;
    gl_Position = clip_position(pixel, depth.x + depth.y * local.x / half_size.x);
}
