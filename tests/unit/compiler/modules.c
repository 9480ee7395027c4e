/* Prebuilt modules, and validation. */
#include "tests/unit/compiler/support.h"

#include "compiler/generator.h"
#include "compiler/validate.h"

static const char two_entries[] = "OpCapability Shader\n"
                                  "OpMemoryModel Logical GLSL450\n"
                                  "OpEntryPoint Vertex %v \"shape\"\n"
                                  "OpEntryPoint Fragment %f \"paint\"\n"
                                  "OpExecutionMode %f OriginUpperLeft\n"
                                  "OpSource Unknown 77777\n"
                                  "%void = OpTypeVoid\n"
                                  "%type = OpTypeFunction %void\n"
                                  "%v = OpFunction %void None %type\n"
                                  "%1 = OpLabel\nOpReturn\nOpFunctionEnd\n"
                                  "%f = OpFunction %void None %type\n"
                                  "%2 = OpLabel\nOpReturn\nOpFunctionEnd\n";

static test_file module_file(const char *path, sl_spirv spirv) {
    return (test_file){path, spirv.words, spirv.count * sizeof(uint32_t)};
}

static uint32_t *copy_words(sl_arena *arena, sl_spirv spirv) {
    return sl_arena_copy(arena, spirv.words, spirv.count * sizeof(uint32_t));
}

static void a_module_is_found_by_content_in_either_byte_order(void **state) {
    sl_spirv spirv = compiled_text(*state, "a.comp", "void main() {}").spirv;
    uint32_t *swapped = copy_words(*state, spirv);
    for (size_t i = 0; i < spirv.count; i++) {
        swapped[i] = __builtin_bswap32(swapped[i]);
    }
    const test_file files[] = {module_file("a.frag", spirv),
                               module_file("a.bin", (sl_spirv){swapped, spirv.count})};
    for (size_t i = 0; i < SL_COUNT(files); i++) {
        sl_compilation result = compiled(*state, FILES(files[i]), NO_OPTIONS);
        assert_int_equal(result.language, SL_LANGUAGE_SPIRV);
        assert_int_equal(result.shader.stage, SL_STAGE_COMPUTE);
        assert_string_equal(result.shader.entry, "main");
        assert_same_module(result.shader.spirv, spirv);
    }
}

static void options_choose_among_entry_points(void **state) {
    const test_file *files = FILES(module_file("a.spv", assembled(*state, two_entries)));
    assert_contains(refused(*state, files, NO_OPTIONS, SL_ERROR_AMBIGUOUS),
                    "shape (vertex), paint (fragment)");
    assert_contains(refused(*state, files, OPTIONS(.entry = "main"), SL_ERROR_NOT_FOUND),
                    "shape (vertex), paint (fragment)");
    assert_string_equal(compiled(*state, files, OPTIONS(.stage = SL_STAGE_FRAGMENT)).shader.entry,
                        "paint");
    assert_int_equal(compiled(*state, files, OPTIONS(.entry = "shape")).shader.stage,
                     SL_STAGE_VERTEX);
}

static void broken_modules_are_refused(void **state) {
    sl_spirv spirv = assembled(*state, two_entries);
    for (size_t size = 1; size < spirv.count * sizeof(uint32_t); size++) {
        const char *message =
            refused(*state, FILES({"a.spv", spirv.words, size}), NO_OPTIONS, SL_ERROR_SPIRV);
        assert_true(sl_starts_with(message, "a.spv: "));
        assert_lacks(message, "\n");
    }
    refused(*state, FILES(TEXT("a.spv", "")), NO_OPTIONS, SL_ERROR_SPIRV);
    refused(*state, FILES(TEXT("a.spv", "void main() {}")), NO_OPTIONS, SL_ERROR_SPIRV);

    /* Only the generator, the reserved word, three names and a version can be anything. */
    size_t accepted = 0;
    for (size_t i = 0; i < spirv.count; i++) {
        uint32_t *words = copy_words(*state, spirv);
        words[i] = 0xFFFFFFF0;
        sl_error error = {0};
        accepted += sl_validate((sl_spirv){words, spirv.count}, NULL, &error);
        assert_true(error.code == SL_ERROR_NONE || error.code == SL_ERROR_SPIRV);
    }
    assert_in_range(accepted, 1, 6);
}

static void slang_modules_are_tolerated(void **state) {
    sl_spirv plain = assembled(*state, two_entries);
    uint32_t *words = copy_words(*state, plain);
    for (size_t i = 1; i < plain.count; i++) {
        words[i - 1] = words[i] == 77777 ? 11 : words[i - 1];
    }
    sl_spirv slang = {words, plain.count};
    sl_error error;
    assert_succeeds(sl_validate(slang, NULL, &error), error);
    assert_same_module(sl_spirv_portable(*state, slang), plain);
    assert_int_equal(sl_spirv_generator(slang), SL_GENERATOR_SLANG);
    assert_int_equal(sl_spirv_generator(plain), SL_GENERATOR_OTHER);
    assert_int_equal(sl_spirv_generator(compiled_text(*state, "a.comp", "void main() {}").spirv),
                     SL_GENERATOR_GLSLANG);
    words[2] = 14 << 16;
    assert_int_equal(sl_spirv_generator(slang), SL_GENERATOR_DXC);
}

static void a_fault_in_debug_information_alone_is_tolerated(void **state) {
    const char *format = "OpCapability Shader\n"
                         "OpExtension \"SPV_KHR_non_semantic_info\"\n"
                         "%%debug = OpExtInstImport \"NonSemantic.Shader.DebugInfo.100\"\n"
                         "OpMemoryModel Logical GLSL450\n"
                         "OpEntryPoint GLCompute %%main \"main\"\n"
                         "OpExecutionMode %%main LocalSize 1 1 1\n"
                         "%%void = OpTypeVoid\n"
                         "%%signature = OpTypeFunction %%void\n"
                         "%%float = OpTypeFloat 32\n"
                         "%%one = OpConstant %%float 1\n"
                         "%%source = OpExtInst %%void %%debug DebugSource %%one\n"
                         "%%main = OpFunction %%void None %%signature\n"
                         "%%start = OpLabel\n"
                         "%%sum = %s %%float %%one %%one\n"
                         "OpReturn\n"
                         "OpFunctionEnd\n";
    sl_error error;
    sl_spirv sound = assembled(*state, sl_format(*state, format, "OpFAdd"));
    assert_succeeds(sl_validate(sound, NULL, &error), error);
    sl_spirv broken = assembled(*state, sl_format(*state, format, "OpIAdd"));
    assert_fails(sl_validate(broken, NULL, &error), error, SL_ERROR_SPIRV);
    assert_contains(error.message, "IAdd");
}

static void discard_needs_no_feature_with_any_glslang(void **state) {
    sl_compilation result = compiled(*state, FILES(TEXT("a.frag", "void main() { discard; }")),
                                     OPTIONS(.spirv_version = 0x10600));
    assert_contains(disassembled(*state, result.shader.spirv), "OpTerminateInvocation");
    assert_true(result.discards);
}

static void layouts_need_their_features(void **state) {
    const char *format = "#extension GL_EXT_scalar_block_layout : require\n"
                         "layout(binding = 0, %s) uniform U { %s; };\nvoid main() { a[0]; }\n";
    sl_spirv scalar =
        compiled_text(*state, "a.comp", sl_format(*state, format, "scalar", "vec3 a[2]")).spirv;
    sl_spirv standard =
        compiled_text(*state, "a.comp", sl_format(*state, format, "std430", "float a[2]")).spirv;
    sl_validate_options options = {0};
    sl_error error;
    assert_fails(sl_validate(standard, &options, &error), error, SL_ERROR_SPIRV);
    options.uniform_buffer_standard_layout = true;
    assert_succeeds(sl_validate(standard, &options, &error), error);
    assert_fails(sl_validate(scalar, &options, &error), error, SL_ERROR_SPIRV);
    options.scalar_block_layout = true;
    assert_succeeds(sl_validate(scalar, &options, &error), error);
}

int run_module_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_module_is_found_by_content_in_either_byte_order),
        TEST(options_choose_among_entry_points),
        TEST(broken_modules_are_refused),
        TEST(slang_modules_are_tolerated),
        TEST(a_fault_in_debug_information_alone_is_tolerated),
        TEST(discard_needs_no_feature_with_any_glslang),
        TEST(layouts_need_their_features),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
