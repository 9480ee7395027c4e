#version 450
layout(location = 0) in vec3 position;
layout(location = 0) out vec3 normal;
layout(location = 1) out vec3 place;
layout(set = 0, binding = 1) readonly buffer Sway { vec4 offsets[]; };
layout(push_constant) uniform Placement { vec3 centre; float scale; };

void main() {
    normal = normalize(position);
    place = centre + offsets[gl_InstanceIndex].xyz + position * vec3(scale, scale, 0.05);
    gl_Position = vec4(place, 1.0);
}
