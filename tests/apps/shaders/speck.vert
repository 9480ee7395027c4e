#version 450
layout(location = 0) in vec2 position;
layout(location = 0) out vec2 uv;
layout(push_constant) uniform Push { float shift; };

void main() {
    uv = position;
    gl_Position = vec4(position + shift, 0.5, 1.0);
}
