#version 450
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;
layout(set = 0, binding = 0) uniform Tint { vec4 tint; };
layout(set = 0, binding = 2) uniform sampler2D earlier;

void main() {
    colour = tint * texture(earlier, uv);
}
