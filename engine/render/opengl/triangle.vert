// Passes a VERTEX row on in the form that a quad's corner has, so one fragment shader serves both.

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 strip;  // along, across, half width
layout(location = 2) in vec4 color;
layout(location = 3) in uvec3 vertex_sampling;

out vec4 local;
out vec4 tint;
flat out uvec3 sampling;

void main() {
    local = place_on_strip(strip);
    tint = color;
    sampling = vertex_sampling;
    gl_Position = clip_position(position.xy, position.z);
}
