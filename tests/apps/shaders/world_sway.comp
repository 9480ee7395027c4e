#version 450
// Where each instance stands, beside its mesh's own place.
layout(local_size_x = 16) in;
layout(set = 0, binding = 1) writeonly buffer Sway { vec4 offsets[]; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    offsets[i] = vec4(0.1 * float(i), 0.04 * sin(float(i)), 0.0, 0.0);
}
