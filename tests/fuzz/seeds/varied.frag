#version 450
// Some of everything that a fragment shader's passes treat specially.
precision highp int;
precision highp float;
layout(constant_id = 0) const int turns = 3;
layout(binding = 0) uniform sampler2D image;
layout(binding = 1) uniform Scene { mat3 spin; vec4 lights[2]; } scene;
layout(location = 0) in vec4 a;
layout(location = 1) flat in ivec2 n;
layout(location = 0) out vec4 color;
struct Ray { float at[3]; mat2 m; bool hit; };

float pick(inout Ray ray, int i) {
    if (i > 2) return ray.m[i & 1][0];
    ray.hit = !ray.hit;
    return pow(ray.at[i], 2.0) / length(a.xy);
}

void main() {
    Ray ray = Ray(float[](a.x, a.y, a.z), inverse(mat2(a)), false);
    mediump vec3 sum = scene.spin * normalize(a.xyz);
    for (int i = 0; i < turns && a.w > 0.0; i++) {
        switch (i / n.x) {
        case 0: discard;
        case 1: ray.at[i] = pick(ray, i); continue;
        default: sum += sin(scene.lights[i % 2].xyz) * exp(a.x);
        }
        if (ray.hit) break;
    }
    for (int j = 0; j < 2; j++) sum.x += modf(sum.y, sum.z) * fwidth(a.y);
    color = texture(image, sum.xy) * pick(ray, 1) + vec4(mix(sum, a.zyx, 0.5), gl_FragCoord.x);
}
