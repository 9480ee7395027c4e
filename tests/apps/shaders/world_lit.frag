#version 450
layout(location = 0) in vec3 normal;
layout(location = 1) in vec3 place;
layout(location = 0) out vec4 colour;
layout(set = 0, binding = 0) uniform Sun { vec4 light; };
layout(set = 1, binding = 0) uniform sampler2D shadows;
layout(set = 2, binding = 0) uniform Material { vec4 albedo; };

void main() {
    float lit = 0.0;
    for (int i = 0; i < 4; i++) {
        vec2 tap = place.xy * 0.5 + 0.47 + 0.01 * vec2(i & 1, i >> 1);
        lit += 0.25 * step(place.z - 0.08, texture(shadows, tap).r);
    }
    float diffuse = max(dot(normalize(normal), vec3(-0.4, -0.5, -0.77)), 0.0);
    colour = vec4(albedo.rgb * light.rgb * (0.2 + lit * diffuse), albedo.a);
}
