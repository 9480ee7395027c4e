#version 450
layout(location = 0) in vec3 normal;
layout(location = 1) in vec3 place;
layout(location = 0) out vec4 colour;
layout(set = 0, binding = 0) uniform Sun { vec4 light; };
layout(set = 2, binding = 0) uniform Material { vec4 albedo; };

void main() {
    vec3 mirrored = reflect(normalize(place + vec3(0.0, 0.0, 2.0)), normalize(normal));
    float glint = pow(max(dot(mirrored, vec3(-0.4, -0.5, -0.77)), 0.0), 12.0);
    colour = vec4(albedo.rgb * 0.5 + light.rgb * glint, albedo.a);
}
