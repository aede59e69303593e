layout(location = 0) in vec3 position;
layout(location = 1) in vec3 strip;  // along, across, half width
layout(location = 2) in vec4 color;
layout(location = 3) in uvec3 vertex_paint;

out vec4 place;
out vec4 tint;
flat out uvec3 paint;

void main() {
    const float ENDLESS = 1e6;  // a strip has edges at its sides only
    place = vec4(strip.x * ENDLESS, strip.y, ENDLESS, strip.z);
    tint = color;
    paint = vertex_paint;
    gl_Position = clip_position(position.xy, position.z);
}
