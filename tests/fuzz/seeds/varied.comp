#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_buffer_reference : require
// Barriers, atomics, subgroups, pointers, and numbers of every width.
layout(local_size_x_id = 0) in;
layout(buffer_reference) buffer Node { Node next; vec2 value; };
layout(push_constant) uniform Start { Node first; } start;
layout(binding = 0) buffer Data { uint count; float values[]; } data;
layout(binding = 1, rgba8) uniform image2D image;
shared float tile[8];

void main() {
    uint i = gl_LocalInvocationIndex;
    tile[i & 7u] = data.values[i] * 0.5 + start.first.next.value.x;
    barrier();
    double wide = tile[1];
    float16_t narrow = float16_t(tile[2]) * 2.0hf;
    int64_t big = int64_t(i) << 33;
    do {
        wide = sqrt(wide) + narrow;
    } while (atomicAdd(data.count, 1u) < uint(big % 5l));
    data.values[i] = subgroupAdd(float(wide));
    imageStore(image, ivec2(i), unpackUnorm4x8(i) * tile[3]);
}
