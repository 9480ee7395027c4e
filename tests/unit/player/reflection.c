#include "tests/unit/player/suites.h"

static const char *list_descriptors(sl_arena *arena, const sl_reflection *reflection) {
    sl_text text = {.arena = arena};
    SL_EACH (each, reflection->descriptors) {
        sl_text_format(&text, "%u.%u %s %s%s%s%s%s%s\n", each->set, each->binding,
                       sl_descriptor_type_name(arena, each), sl_descriptor_name(arena, each),
                       each->used ? "" : " unused", each->written ? " written" : "",
                       each->compared ? " compared" : "", each->measured ? " measured" : "",
                       each->samples_integers ? " integers" : "");
    }
    return sl_text_string(&text);
}

static const char *list_slots(sl_arena *arena, sl_varyings varyings) {
    sl_text text = {.arena = arena};
    SL_EACH (varying, varyings) {
        SL_EACH (slot, varying->slots) {
            sl_text_format(&text, "%u.%u %s %ux%u%s\n", slot->location, slot->component, slot->name,
                           slot->count, slot->bits,
                           slot->qualifiers & SL_QUALIFIER_FLAT ? " flat" : "");
        }
    }
    return sl_text_string(&text);
}

static void describes_every_kind_of_descriptor(void **state) {
    sl_reflection reflection = reflected(
        *state, "a.frag",
        "layout(set = 1, binding = 2) uniform isampler3D volume[6];\n"
        "layout(set = 1, binding = 0) uniform samplerCubeArray idle;\n"
        "layout(binding = 0) uniform Camera { vec4 eye; };\n"
        "layout(binding = 1) buffer Log { uint count; float items[]; } record;\n"
        "layout(binding = 2) uniform texture2D depths;\n"
        "layout(binding = 3) uniform sampler comparer;\n"
        "layout(binding = 4) uniform utexture2D labels;\n"
        "layout(binding = 5) uniform sampler picker;\n"
        "layout(binding = 6, r32ui) uniform uimage2D heads;\n"
        "layout(binding = 7, rgba8) uniform image2DArray layers;\n"
        "layout(binding = 8) uniform samplerBuffer table;\n"
        "layout(binding = 9, r32f) uniform imageBuffer sums;\n"
        "layout(binding = 10, input_attachment_index = 2) uniform subpassInputMS last;\n"
        "layout(location = 0) out vec4 o;\n"
        "float lit(texture2D t, sampler s) { return texture(sampler2DShadow(t, s), eye.xyz); }\n"
        "void main() {\n"
        "  o = vec4(texture(volume[1], vec3(0))) + lit(depths, comparer);\n"
        "  o += vec4(texture(usampler2D(labels, picker), vec2(0))) + record.items.length();\n"
        "  o += imageLoad(layers, ivec3(0)) + texelFetch(table, 0) + subpassLoad(last, 0);\n"
        "  imageAtomicAdd(heads, ivec2(0), 1u); imageStore(sums, 0, o);\n"
        "}\n");
    assert_string_equal(list_descriptors(*state, &reflection),
                        "0.0 uniform Camera Camera\n"
                        "0.1 buffer Log record measured\n"
                        "0.2 texture2D depths compared\n"
                        "0.3 samplerShadow comparer compared\n"
                        "0.4 utexture2D labels\n"
                        "0.5 sampler picker integers\n"
                        "0.6 uimage2D heads written\n"
                        "0.7 image2DArray layers\n"
                        "0.8 textureBuffer table\n"
                        "0.9 imageBuffer sums written\n"
                        "0.10 subpassInputMS last\n"
                        "1.0 samplerCubeArray idle unused\n"
                        "1.2 isampler3D[6] volume\n");
    assert_int_equal(reflection.descriptors.items[6].image.format, SpvImageFormatR32ui);
    assert_int_equal(reflection.descriptors.items[10].attachment, 2);
}

static void lays_out_blocks_by_the_std140_rules(void **state) {
    sl_reflection reflection = reflected(
        *state, "a.frag",
        "struct Light { vec3 place; float reach; vec2 cone; };\n"
        "layout(binding = 0) uniform B { float a; layout(row_major) mat2x3 m; float grid[2][3];\n"
        "                                Light lights[2]; };\n"
        "layout(push_constant) uniform P { float x; vec2 y; vec4 z; float w; } push;\n"
        "layout(location = 0) out vec4 o;\n"
        "void main() { o = push.z * push.y.x * a; }\n");
    const sl_data_type *block = reflection.descriptors.items[0].block;
    const struct {
        const char *type;
        uint32_t offset, size, stride;
    } expected[] = {{"float", 0, 4, 0},
                    {"mat2x3", 16, 40, 16},
                    {"float[2][3]", 64, 84, 48},
                    {"Light[2]", 160, 56, 32}};
    assert_int_equal(block->members.count, SL_COUNT(expected));
    for (size_t i = 0; i < SL_COUNT(expected); i++) {
        const sl_data_member *member = &block->members.items[i];
        assert_string_equal(sl_data_type_name(*state, member->type), expected[i].type);
        assert_int_equal(member->offset, expected[i].offset);
        assert_int_equal(member->type->size, expected[i].size);
        assert_int_equal(member->type->stride, expected[i].stride);
    }
    assert_true(block->members.items[1].type->row_major);
    assert_int_equal(reflection.push_constants.block->size, 36);
    assert_int_equal(reflection.push_constants.used_start, 8);
    assert_int_equal(reflection.push_constants.used_end, 32);
}

static void gives_each_input_its_slots(void **state) {
    sl_reflection reflection = reflected(
        *state, "a.frag",
        "layout(location = 9) in Data { flat ivec2 id; layout(location = 12) vec3 n[2]; } v;\n"
        "layout(location = 0) in vec2 uv;\n"
        "layout(location = 0, component = 2) in float fog;\n"
        "layout(location = 1) flat in dvec3 wide[2];\n"
        "layout(location = 5) in mat2 turn;\n"
        "layout(location = 0) out vec4 o;\n"
        "void main() { o = gl_FragCoord; gl_FragDepth = fog; }\n");
    assert_string_equal(list_slots(*state, reflection.inputs),
                        "0.0 uv 2x32\n0.2 fog 1x32\n1.0 wide[0] 3x64 flat\n3.0 wide[1] 3x64 flat\n"
                        "5.0 turn[0] 2x32\n6.0 turn[1] 2x32\n9.0 v.id 2x32 flat\n"
                        "12.0 v.n[0] 3x32\n13.0 v.n[1] 3x32\n");
    assert_false(reflection.inputs.items[0].used);
    assert_true(reflection.inputs.items[1].used);
    assert_int_equal(reflection.builtin_inputs.count, 1);
    assert_int_equal(reflection.builtin_inputs.items[0], SpvBuiltInFragCoord);
    assert_int_equal(reflection.builtin_outputs.count, 1);
    assert_int_equal(reflection.builtin_outputs.items[0], SpvBuiltInFragDepth);
}

static void leaves_out_the_array_over_vertices(void **state) {
    sl_reflection reflection = reflected(*state, "a.tesc",
                                         "layout(vertices = 3) out;\n"
                                         "layout(location = 0) in vec3 place[];\n"
                                         "layout(location = 0) out vec2 uv[];\n"
                                         "layout(location = 1) patch out float edge[2];\n"
                                         "void main() { edge[0] = place[0].x; }\n");
    assert_string_equal(list_slots(*state, reflection.inputs), "0.0 place 3x32\n");
    assert_string_equal(list_slots(*state, reflection.outputs),
                        "0.0 uv 2x32\n1.0 edge[0] 1x32\n2.0 edge[1] 1x32\n");
}

static void applies_specialisation_to_sizes(void **state) {
    sl_shader shader = compiled_text(*state, "a.comp",
                                     "#version 450\n"
                                     "layout(local_size_x_id = 1, local_size_y = 2) in;\n"
                                     "layout(constant_id = 7) const int N = 3;\n"
                                     "layout(binding = 0) uniform sampler2D maps[2 * N + 1];\n"
                                     "shared vec3 cache[gl_WorkGroupSize.x];\n"
                                     "void main() { cache[0] = texture(maps[0], vec2(0)).rgb; }\n");
    sl_constant values[] = {{1, {(const unsigned char[]){32, 0, 0, 0}, 4}},
                            {7, {(const unsigned char[]){5, 0, 0, 0}, 4}}};
    sl_reflection plain, special;
    sl_error error;
    assert_succeeds(sl_reflect(*state, shader, (sl_constants){0}, &plain, &error), error);
    assert_succeeds(sl_reflect(*state, shader, (sl_constants){values, 2, 2}, &special, &error),
                    error);
    assert_int_equal(plain.descriptors.items[0].count, 7);
    assert_int_equal(special.descriptors.items[0].count, 11);
    assert_memory_equal(plain.workgroup_size, ((uint32_t[]){1, 2, 1}), sizeof(uint32_t[3]));
    assert_memory_equal(special.workgroup_size, ((uint32_t[]){32, 2, 1}), sizeof(uint32_t[3]));
    assert_int_equal(special.shared_size, 32 * 12);
    SL_EACH (constant, special.specialisations) {
        assert_string_equal(constant->name, constant->id == 7 ? "N" : "");
        assert_int_equal(constant->value, constant->id == 7 ? 3 : 1);
    }
}

static void stops_at_a_reference_to_itself(void **state) {
    sl_reflection reflection =
        reflected(*state, "a.comp",
                  "#extension GL_EXT_buffer_reference : require\n"
                  "layout(buffer_reference) buffer Node;\n"
                  "layout(buffer_reference) buffer Node { Node next; float value; };\n"
                  "layout(binding = 0) buffer Root { Node first; };\n"
                  "void main() { first.value = 1.0; }\n");
    assert_false(reflection.descriptors.items[0].written);
    const sl_data_type *node =
        reflection.descriptors.items[0].block->members.items[0].type->element;
    assert_string_equal(node->name, "Node");
    assert_int_equal(node->members.items[0].type->kind, SL_DATA_ADDRESS);
    assert_null(node->members.items[0].type->element);
}

static void refuses_what_it_cannot_describe(void **state) {
    sl_shader shader = compiled_text(*state, "a.frag",
                                     "#version 450\n"
                                     "layout(constant_id = 0) const int N = 1;\n"
                                     "layout(binding = 0) buffer B { vec4 items[N]; };\n"
                                     "void main() { items[0] = vec4(1); }\n");
    sl_constant huge = {0, {(const unsigned char[]){0, 0, 0, 0x70}, 4}};
    sl_reflection reflection;
    sl_error error;
    assert_fails(sl_reflect(*state, shader, (sl_constants){&huge, 1, 1}, &reflection, &error),
                 error, SL_ERROR_LIMIT);
    shader.entry = "other";
    assert_fails(sl_reflect(*state, shader, (sl_constants){0}, &reflection, &error), error,
                 SL_ERROR_SPIRV);
    shader.entry = "main";
    for (shader.spirv.count--; shader.spirv.count; shader.spirv.count--) {
        assert_fails(sl_reflect(*state, shader, (sl_constants){0}, &reflection, &error), error,
                     SL_ERROR_SPIRV);
    }
}

static void reads_past_a_null_array_of_specialised_length(void **state) {
    sl_reflection reflection = reflected(*state, "a.comp",
                                         "#extension GL_EXT_null_initializer : require\n"
                                         "layout(constant_id = 0) const int N = 3;\n"
                                         "shared float sums[N] = {};\n"
                                         "void main() { sums[1]++; }\n");
    assert_int_equal(reflection.shared_size, 3 * 4);
}

int run_reflection_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST(describes_every_kind_of_descriptor),
        TEST(lays_out_blocks_by_the_std140_rules),
        TEST(gives_each_input_its_slots),
        TEST(leaves_out_the_array_over_vertices),
        TEST(applies_specialisation_to_sizes),
        TEST(stops_at_a_reference_to_itself),
        TEST(refuses_what_it_cannot_describe),
        TEST(reads_past_a_null_array_of_specialised_length),
    };
    return cmocka_run_group_tests_name("reflection", tests, NULL, NULL);
}
