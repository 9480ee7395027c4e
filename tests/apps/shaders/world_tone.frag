#version 450
layout(location = 0) out vec4 colour;
layout(set = 1, binding = 0) uniform sampler2D radiance;

void main() {
    vec3 linear = texelFetch(radiance, ivec2(gl_FragCoord.xy), 0).rgb;
    colour = vec4(pow(linear / (linear + 0.5), vec3(1.0 / 2.2)), 1.0);
}
