#include "tests/unit/compiler/support.h"

#include "compiler/decompile.h"
#include "compiler/validate.h"

static const char textured[] = "layout(set = 1, binding = 3) uniform sampler2D map;\n"
                               "layout(location = 2) noperspective in vec2 uv;\n"
                               "layout(location = 0) out vec4 color;\n"
                               "void main() { color = sin(texture(map, uv)) * 0.04; }\n";

static sl_rebuilt rebuilt_from(sl_arena *arena, sl_shader shader) {
    sl_rebuilt rebuilt;
    sl_error error;
    assert_succeeds(sl_rebuild(arena, &shader, "9f3c.frag", &rebuilt, &error), error);
    assert_succeeds(sl_validate(rebuilt.shader.spirv, NULL, &error), error);
    assert_int_equal(sl_spirv_version(rebuilt.shader.spirv), sl_spirv_version(shader.spirv));
    return rebuilt;
}

static const char *rebuilt_listing(sl_arena *arena, const char *path, const char *text) {
    return disassembled(arena, rebuilt_from(arena, compiled_text(arena, path, text)).shader.spirv);
}

static const char *not_rebuilt(sl_arena *arena, sl_shader shader) {
    sl_rebuilt rebuilt;
    sl_error error;
    assert_succeeds(sl_validate(shader.spirv, NULL, &error), error);
    assert_fails(sl_rebuild(arena, &shader, "a.frag", &rebuilt, &error), error, SL_ERROR_DECOMPILE);
    return sl_string_copy(arena, error.message);
}

static void every_language_is_written(void **state) {
    static const char *const signs[] = {
        [SL_LANGUAGE_GLSL] = "layout(set = 1, binding = 3) uniform sampler2D map;",
        [SL_LANGUAGE_HLSL] = "register(t3, space1)",
        [SL_LANGUAGE_MSL] = "texture2d<float> map",
        [SL_LANGUAGE_SPIRV] = "OpDecorate %map Binding 3",
    };
    sl_shader shader = compiled_text(*state, "a.frag", textured);
    for (size_t language = 0; language < SL_COUNT(signs); language++) {
        const char *text;
        sl_error error;
        sl_shader cut = {{shader.spirv.words, 8}, "main", SL_STAGE_FRAGMENT};
        if (signs[language]) {
            assert_succeeds(sl_decompile(*state, &shader, language, &text, &error), error);
            assert_contains(text, signs[language]);
            assert_fails(sl_decompile(*state, &cut, language, &text, &error), error,
                         SL_ERROR_SPIRV);
        } else {
            assert_fails(sl_decompile(*state, &shader, language, &text, &error), error,
                         SL_ERROR_UNSUPPORTED);
        }
    }
}

static void a_rebuilt_shader_has_the_lines_of_its_text(void **state) {
    sl_shader shader =
        compiled(*state, FILES(TEXT("a.frag", textured)), OPTIONS(.spirv_version = 0x10500)).shader;
    sl_rebuilt rebuilt = rebuilt_from(*state, shader);
    sl_strings lines = sl_string_split(*state, rebuilt.text, '\n');
    size_t line = 0;
    while (line < lines.count && !strstr(lines.items[line], "sin(texture(map, uv)) * 0.04;")) {
        line++;
    }
    assert_string_equal(place_of(*state, rebuilt.shader.spirv, " Sin "),
                        sl_format(*state, "9f3c.frag:%zu", line + 1));
    const char *listing = disassembled(*state, rebuilt.shader.spirv);
    assert_contains(listing, "OpDecorate %uv Location 2");
    assert_contains(listing, "OpDecorate %uv NoPerspective");
}

static void the_second_entry_point_of_one_function_is_rebuilt(void **state) {
    sl_spirv spirv = assembled(*state, "OpCapability Shader\n"
                                       "OpMemoryModel Logical GLSL450\n"
                                       "OpEntryPoint GLCompute %main \"first\"\n"
                                       "OpEntryPoint GLCompute %main \"second\"\n"
                                       "OpExecutionMode %main LocalSize 5 1 1\n"
                                       "%void = OpTypeVoid\n%type = OpTypeFunction %void\n"
                                       "%main = OpFunction %void None %type\n"
                                       "%1 = OpLabel\nOpReturn\nOpFunctionEnd\n");
    sl_shader shader = {spirv, "second", SL_STAGE_COMPUTE};
    assert_contains(rebuilt_from(*state, shader).text, "local_size_x = 5");
}

static void a_specialised_workgroup_keeps_its_default(void **state) {
    const char *listing =
        rebuilt_listing(*state, "a.comp",
                        "layout(local_size_x = 32, local_size_x_id = 7, local_size_y = 2) in;\n"
                        "layout(binding = 0) buffer B { uint b[]; };\n"
                        "void main() { b[gl_LocalInvocationIndex] = gl_WorkGroupSize.x; }\n");
    assert_contains(listing, "SpecId 7");
    assert_contains(listing, "OpSpecConstant %uint 32");
    assert_contains(listing, "LocalSize 32 2 1");
}

static void invariance_feedback_and_memory_model_are_kept(void **state) {
    const char *listing = rebuilt_listing(
        *state, "a.vert",
        "#extension GL_KHR_memory_scope_semantics : require\n#pragma use_vulkan_memory_model\n"
        "invariant gl_Position;\n"
        "layout(location = 1, xfb_buffer = 1, xfb_offset = 16, xfb_stride = 48) out vec4 v;\n"
        "void main() { gl_Position = v = vec4(gl_VertexIndex); }\n");
    assert_contains(listing, " Invariant\n");
    assert_contains(listing, "OpDecorate %v XfbStride 48");
    assert_contains(listing, "OpMemoryModel Logical Vulkan");
}

/* DXC states the domain in the control shader, where GLSL has no words for it. */
static void modes_that_glsl_cannot_say_are_kept(void **state) {
    sl_spirv spirv = assembled(*state, "OpCapability Tessellation\n"
                                       "OpMemoryModel Logical GLSL450\n"
                                       "OpEntryPoint TessellationControl %main \"hull\"\n"
                                       "OpExecutionMode %main OutputVertices 4\n"
                                       "OpExecutionMode %main Quads\n"
                                       "%void = OpTypeVoid\n%type = OpTypeFunction %void\n"
                                       "%main = OpFunction %void None %type\n"
                                       "%1 = OpLabel\nOpReturn\nOpFunctionEnd\n");
    sl_rebuilt rebuilt =
        rebuilt_from(*state, (sl_shader){spirv, "hull", SL_STAGE_TESSELLATION_CONTROL});
    assert_string_equal(rebuilt.shader.entry, "main");
    assert_contains(disassembled(*state, rebuilt.shader.spirv), "OpExecutionMode %main Quads");
}

static void casts_around_every_operation_are_taken_out(void **state) {
    sl_text code = {.arena = *state};
    sl_text_append(&code, "%u0 = OpBitcast %uvec4 %x\n");
    for (int i = 0; i < 30; i++) {
        sl_text_format(&code,
                       "%%a%d = OpBitcast %%vec4 %%u%d\n%%b%d = OpBitcast %%vec4 %%halves\n"
                       "%%c%d = OpFMul %%vec4 %%a%d %%b%d\n%%u%d = OpBitcast %%uvec4 %%c%d\n",
                       i, i, i, i, i, i, i + 1, i);
    }
    sl_text_append(&code, "%y = OpBitcast %vec4 %u30\n%z = OpBitcast %vec4 %nans\n"
                          "%sum = OpFAdd %vec4 %y %z\nOpStore %out %sum");
    sl_rebuilt rebuilt = rebuilt_from(
        *state, assembled_fragment(*state, "",
                                   "%uvec4 = OpTypeVector %uint 4\n"
                                   "%half = OpConstant %uint 0x3F000000\n"
                                   "%nan = OpConstant %uint 0xFFFFFFFF\n"
                                   "%halves = OpConstantComposite %uvec4 %half %half %half %half\n"
                                   "%nans = OpConstantComposite %uvec4 %nan %nan %nan %nan",
                                   code.data));
    assert_lacks(rebuilt.text, "floatBitsToUint");
    assert_contains(rebuilt.text, "uintBitsToFloat(uvec4(4294967295u))");
    size_t products = 0;
    sl_strings lines = sl_string_split(*state, rebuilt.text, '\n');
    SL_EACH (line, lines) {
        size_t here = 0;
        for (const char *at = *line; (at = strstr(at, " * vec4(0.5)")); at++) {
            here++;
        }
        assert_in_range(here, 0, 10);
        products += here;
    }
    assert_int_equal(products, 30);
}

static void names_that_glsl_reserves_are_changed(void **state) {
    static const char *const names[] = {"sampler", "utexture2DMSArray", "subpassInput", "main",
                                        "gl_FragData[0]"};
    for (size_t i = 0; i < SL_COUNT(names); i++) {
        const char *head = sl_format(*state, "OpName %%out \"%s\"", names[i]);
        sl_rebuilt rebuilt =
            rebuilt_from(*state, assembled_fragment(*state, head, "", "OpStore %out %x"));
        assert_contains(rebuilt.text, i < 4 ? sl_format(*state, "out vec4 %s_;", names[i])
                                            : "out vec4 _gl_FragData_0_;");
    }
}

static void short_literals_have_the_same_bits(void **state) {
    const char *text = "layout(location = 0) out vec4 c; layout(location = 0) flat in double d;\n"
                       "void main() { c = vec4(3.14159274, 1e-30, 16777216., 1.00000012)"
                       " * float(d * 0.1000000000001lf); }\n";
    const char *before = disassembled(*state, compiled_text(*state, "a.frag", text).spirv);
    const char *after = rebuilt_listing(*state, "a.frag", text);
    size_t constants = 0;
    for (const char *at = before; (at = strstr(at, "= OpConstant ")); at++, constants++) {
        assert_contains(after, sl_string_slice(*state, at, strcspn(at, "\n") + 1));
    }
    assert_int_equal(constants, 5);
}

static void arithmetic_on_constants_is_left_to_the_driver(void **state) {
    sl_shader shader =
        assembled_fragment(*state, "", "%a = OpConstant %float 78.233\n%b = OpConstant %float 3.14",
                           "%v = OpCompositeConstruct %vec4 %a %b %a %b\n"
                           "%w = OpFSub %vec4 %v %v\n"
                           "%y = OpFMul %vec4 %w %v\nOpStore %out %y");
    const char *listing = disassembled(*state, rebuilt_from(*state, shader).shader.spirv);
    assert_contains(listing, "OpFSub");
    assert_contains(listing, "OpFMul");
}

static void what_would_change_is_refused(void **state) {
    const char *ordered = "#extension GL_KHR_memory_scope_semantics : require\n"
                          "layout(binding = 0) buffer B { uint b; };\n"
                          "void main() { atomicAdd(b, 1u, gl_ScopeDevice, "
                          "gl_StorageSemanticsBuffer, gl_SemanticsRelease); }\n";
    assert_contains(not_rebuilt(*state, compiled_text(*state, "a.comp", ordered)), "order");

    /* GLSL cannot make one member of a plain struct invariant. */
    sl_spirv spirv = assembled(*state, "OpCapability Shader\n"
                                       "OpMemoryModel Logical GLSL450\n"
                                       "OpEntryPoint Vertex %main \"main\" %out\n"
                                       "OpDecorate %out Location 3\n"
                                       "OpMemberDecorate %pair 1 Invariant\n"
                                       "%void = OpTypeVoid\n%type = OpTypeFunction %void\n"
                                       "%float = OpTypeFloat 32\n"
                                       "%pair = OpTypeStruct %float %float\n"
                                       "%pointer = OpTypePointer Output %pair\n"
                                       "%out = OpVariable %pointer Output\n"
                                       "%main = OpFunction %void None %type\n"
                                       "%1 = OpLabel\nOpReturn\nOpFunctionEnd\n");
    assert_contains(not_rebuilt(*state, (sl_shader){spirv, "main", SL_STAGE_VERTEX}),
                    "loses invariance");
}

int run_decompile_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST(every_language_is_written),
        TEST(a_rebuilt_shader_has_the_lines_of_its_text),
        TEST(the_second_entry_point_of_one_function_is_rebuilt),
        TEST(a_specialised_workgroup_keeps_its_default),
        TEST(invariance_feedback_and_memory_model_are_kept),
        TEST(modes_that_glsl_cannot_say_are_kept),
        TEST(casts_around_every_operation_are_taken_out),
        TEST(names_that_glsl_reserves_are_changed),
        TEST(short_literals_have_the_same_bits),
        TEST(arithmetic_on_constants_is_left_to_the_driver),
        TEST(what_would_change_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
