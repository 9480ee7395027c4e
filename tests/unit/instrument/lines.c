/* From totals to a profile: places, hits, percentages and variants. */
#include "base/file.h"
#include "compiler/writer.h"
#include "tests/unit/instrument/measuring.h"

static sl_shader_profile priced(sl_arena *arena, sl_shader shader, sl_device device,
                                sl_tally tally) {
    sl_model model = test_model(arena);
    sl_shader_profile profile;
    sl_error error;
    assert_succeeds(sl_measure_price(arena, &shader, &device, 0, &tally, &model, &profile, &error),
                    error);
    double percent = 0;
    SL_EACH (line, profile.lines) {
        percent += line->percent;
    }
    assert_float_equal(percent, 100, 1e-4);
    return profile;
}

static const sl_line_profile *line_at(const sl_shader_profile *profile, const char *file,
                                      uint32_t number) {
    SL_EACH (line, profile->lines) {
        if (line->line == number && sl_ends_with(line->file, file)) {
            return line;
        }
    }
    REQUIRE(false, "the profile has no line %s:%u", file, number);
}

static const char *text_of(sl_arena *arena, const char *path) {
    sl_bytes bytes;
    sl_error error;
    assert_succeeds(sl_file_read(arena, path, &bytes, &error), error);
    return (const char *)bytes.data;
}

static void an_included_line_is_charged_to_its_file(void **state) {
    sl_arena *arena = *state;
    const char *main_text = text_of(arena, SL_SOURCE_DIR "/tests/cases/included.frag");
    const char *wave_text = text_of(arena, SL_SOURCE_DIR "/tests/cases/include/wave.glsl");
    const test_file *files =
        FILES(TEXT("included.frag", main_text), TEXT("include/wave.glsl", wave_text));
    sl_shader shaders[] = {compiled(arena, files, NO_OPTIONS).shader,
                           prebuilt(arena, "included-g.spv"), prebuilt(arena, "included-gVS.spv")};
    for (size_t index = 0; index < SL_COUNT(shaders); index++) {
        sl_shader_profile profile = priced(arena, shaders[index], plain_device(), TALLY(arena, 50));
        const sl_line_profile *wave = line_at(&profile, "include/wave.glsl", 2);
        const sl_line_profile *call = line_at(&profile, "included.frag", 7);
        assert_int_equal(wave->mix.efu, 50);
        assert_int_equal(wave->mix.alu, 100);
        assert_int_equal(call->mix.efu + call->mix.alu, 0);
        assert_int_equal(call->hits, 50);
        assert_float_equal(call->percent_inclusive, 100, 1e-4);
        assert_float_equal(wave->percent_inclusive, wave->percent, 1e-4);

        assert_int_equal(profile.files.count, 2);
        assert_string_equal(profile.files.items[0].file, "included.frag");
        assert_string_equal(profile.files.items[0].text, main_text);
        assert_string_equal(profile.files.items[1].text, wave_text);
    }
}

static void a_module_without_lines_has_the_same_totals(void **state) {
    sl_arena *arena = *state;
    sl_shader bare = prebuilt(arena, "included-g0.spv");
    sl_shader lined = prebuilt(arena, "included-g.spv");
    sl_line_information information;
    sl_error error;
    assert_succeeds(sl_measure_line_information(arena, &lined, &information, &error), error);
    assert_true(information.has_lines);
    assert_succeeds(sl_measure_line_information(arena, &bare, &information, &error), error);
    assert_false(information.has_lines);

    sl_shader_profile with = priced(arena, lined, plain_device(), TALLY(arena, 50));
    sl_shader_profile without = priced(arena, bare, plain_device(), TALLY(arena, 50));
    assert_true(with.cost == without.cost);
    assert_memory_equal(&with.mix, &without.mix, sizeof with.mix);
    assert_int_equal(without.lines.count, 1);
    assert_string_equal(line_at(&without, "", 0)->file, "");
    assert_int_equal(without.files.count, 0);
}

static void hits_are_summed_over_call_sites_and_do_not_reach_the_caller(void **state) {
    sl_shader shader = fragment(*state, "float wave(float x) {\n"
                                        "    for (int i = 0; i < int(b.x); i++)\n"
                                        "        x = sin(x);\n"
                                        "    return x;\n"
                                        "}\n"
                                        "void main() {\n"
                                        "    color.x = wave(a.x) + wave(a.y);\n"
                                        "}\n");
    sl_shader_cost cost = cost_of(*state, shader, (sl_constants){0});
    uint64_t hits[12] = {0};
    SL_EACH (line, cost.lines) {
        hits[line->place.line] = line->hits;
        if (line->place.line == 10) {
            assert_true(line->inclusive_cycles == cost.cycles);
        }
    }
    assert_int_equal(hits[6], 20);
    assert_int_equal(hits[7], 2);
    assert_int_equal(hits[10], 1);
}

/* Older releases of glslang leave that block so by themselves. */
static sl_spirv without_lines_in_last_block(sl_arena *arena, sl_spirv spirv) {
    const uint32_t *last_block = NULL;
    SL_EACH_OP (op, spirv) {
        last_block = op.code == SpvOpLabel ? op.words : last_block;
    }
    sl_writer writer = sl_write_header(arena, spirv);
    SL_EACH_OP (op, spirv) {
        if (op.code != SpvOpLine || op.words < last_block) {
            sl_write_words(&writer, op.words, op.count);
        }
    }
    return (sl_spirv){writer.words.items, writer.words.count};
}

static void a_block_without_a_line_continues_its_statement(void **state) {
    sl_shader shader =
        fragment(*state, "void main() {\n"
                         "    switch (int(b.x)) { case 0: color.x = sin(a.x); break;\n"
                         "    default: color.y = a.y; }\n"
                         "    color.z = sqrt(b.y > 0.0 ?\n"
                         "                   a.z * a.z :\n"
                         "                   a.w * a.w);\n"
                         "}\n");
    shader.spirv = without_lines_in_last_block(*state, shader.spirv);
    sl_shader_cost cost = cost_of(*state, shader, (sl_constants){0});
    assert_int_equal(cost.mix.efu, 2);
    SL_EACH (line, cost.lines) {
        assert_int_equal(line->mix.efu, line->place.line == 5 || line->place.line == 7);
    }
}

static void a_shared_value_is_charged_to_the_line_that_needs_it(void **state) {
    sl_shader shader = fragment(*state, "void main() {\n"
                                        "    float unused = sqrt(a.x);\n"
                                        "    color.x = sqrt(a.x);\n"
                                        "}\n");
    sl_shader_profile profile = priced(*state, shader, plain_device(), TALLY(*state, 1));
    assert_true(line_at(&profile, "test.frag", 5)->percent == 0);
    assert_int_equal(line_at(&profile, "test.frag", 5)->hits, 1);
    assert_int_equal(line_at(&profile, "test.frag", 6)->mix.efu, 1);
}

/* As DXC and Slang write it: the function on line 2 is inlined on lines 7 and 8. */
static const char inlined_module[] =
    "OpCapability Shader\n OpExtension \"SPV_KHR_non_semantic_info\"\n"
    "%debug = OpExtInstImport \"NonSemantic.Shader.DebugInfo.100\"\n"
    "OpMemoryModel Logical GLSL450\n OpEntryPoint Fragment %main \"main\" %in %out\n"
    "OpExecutionMode %main OriginUpperLeft\n"
    "%name = OpString \"a.hlsl\"\n %start = OpString \"one \"\n %rest = OpString \"two\"\n"
    "OpDecorate %in Location 0\n OpDecorate %out Location 0\n"
    "%void = OpTypeVoid\n %signature = OpTypeFunction %void\n %float = OpTypeFloat 32\n"
    "%uint = OpTypeInt 32 0\n %in_p = OpTypePointer Input %float\n"
    "%out_p = OpTypePointer Output %float\n %in = OpVariable %in_p Input\n"
    "%out = OpVariable %out_p Output\n %n2 = OpConstant %uint 2\n %n7 = OpConstant %uint 7\n"
    "%n8 = OpConstant %uint 8\n"
    "%source = OpExtInst %void %debug DebugSource %name %start\n"
    "%more = OpExtInst %void %debug DebugSourceContinued %rest\n"
    "%unit = OpExtInst %void %debug DebugCompilationUnit %n2 %n2 %source %n2\n"
    "%type = OpExtInst %void %debug DebugTypeFunction %n2 %void\n"
    "%f = OpExtInst %void %debug DebugFunction %name %type %source %n2 %n2 %unit %name %n2 %n2\n"
    "%first = OpExtInst %void %debug DebugInlinedAt %n7 %f\n"
    "%second = OpExtInst %void %debug DebugInlinedAt %n8 %f\n"
    "%main = OpFunction %void None %signature\n %entry = OpLabel\n"
    "%s1 = OpExtInst %void %debug DebugScope %f %first\n"
    "%l1 = OpExtInst %void %debug DebugLine %source %n2 %n2 %n2 %n2\n"
    "%x = OpLoad %float %in\n %y = OpFMul %float %x %x\n"
    "%s2 = OpExtInst %void %debug DebugScope %f %second\n"
    "%z = OpFMul %float %y %y\n OpStore %out %z\n OpReturn\n OpFunctionEnd\n";

static void calls_that_the_compiler_inlined_keep_their_sites(void **state) {
    sl_shader shader = {assembled(*state, inlined_module), "main", SL_STAGE_FRAGMENT};
    sl_shader_profile profile = priced(*state, shader, plain_device(), TALLY(*state, 5));
    assert_int_equal(line_at(&profile, "a.hlsl", 2)->hits, 10);
    assert_int_equal(line_at(&profile, "a.hlsl", 7)->hits, 5);
    /* Reading the input takes 2 cycles, each product 1, and the output 1. */
    assert_float_equal(line_at(&profile, "a.hlsl", 7)->percent_inclusive, 60, 1e-4);
    assert_float_equal(line_at(&profile, "a.hlsl", 8)->percent_inclusive, 40, 1e-4);
    assert_string_equal(profile.files.items[0].text, "one two");
}

static const char square[] = "void main() {\n    color.x = a.x * a.x;\n}\n";

static void idle_lanes_are_paid_for(void **state) {
    sl_shader shader = fragment(*state, square);
    sl_shader_profile per_lane = priced(*state, shader, plain_device(), TALLY(*state, 12));
    assert_true(per_lane.cost == 12 * (2 + 1 + 1));
    assert_true(per_lane.lines.items[0].lane_use == 1);
    assert_contains(per_lane.notes.items[0], "Divergence was not measured");

    /* Twelve lanes in three subgroups. */
    for (uint64_t size = 4; size <= 128; size *= 2) {
        sl_shader_profile profile =
            priced(*state, shader, capable_device(), TALLY(*state, 12, 3 * size));
        assert_true(profile.cost == 3.0 * (double)size * (2 + 1 + 1));
        assert_true(profile.lines.items[0].lane_use == 4 / (double)size);
        assert_int_equal(profile.mix.alu, 12);
        assert_int_equal(profile.notes.count, 0);
    }
}

static void refuse(sl_arena *arena, sl_shader shader, sl_device device, sl_tally tally) {
    sl_model model = test_model(arena);
    sl_shader_profile profile;
    sl_error error;
    assert_fails(sl_measure_price(arena, &shader, &device, 0, &tally, &model, &profile, &error),
                 error, SL_ERROR_PARAMETERS);
}

static void impossible_totals_are_refused(void **state) {
    sl_arena *arena = *state;
    sl_shader straight = fragment(arena, square);
    refuse(arena, straight, plain_device(), (sl_tally){0});
    refuse(arena, straight, plain_device(),
           (sl_tally){.counters = {(const unsigned char[8]){1}, 8}});
    refuse(arena, straight, plain_device(), TALLY(arena, UINT64_MAX));
    refuse(arena, straight, capable_device(), TALLY(arena, 12, 0));
    refuse(arena, straight, capable_device(), TALLY(arena, 12, 8));
    refuse(arena, straight, capable_device(), TALLY(arena, 2, UINT64_C(3) * 128));

    sl_shader branching = fragment(arena, "void main() { if (a.x > 0.0) { color = a; } }");
    priced(arena, branching, plain_device(), TALLY(arena, 10, 4));
    refuse(arena, branching, plain_device(), TALLY(arena, 10, 11));
}

static void a_variant_names_its_values(void **state) {
    sl_shader shader = fragment(*state, "layout(constant_id = 0) const bool ON = false;\n"
                                        "layout(constant_id = 1) const int SHIFT = 1;\n"
                                        "layout(constant_id = 2) const float GAIN = 1.0;\n"
                                        "layout(constant_id = 3) const uint UNSET = 1u;\n"
                                        "void main() { color = vec4(ON, SHIFT, GAIN, UNSET); }");
    const uint32_t words[] = {1, (uint32_t)-2, 0x3dcccccd /* 0.1f */, 77};
    sl_tally tally = TALLY(*state, 1);
    for (uint32_t id = 0; id < SL_COUNT(words); id++) {
        sl_constant given = {id == 3 ? 9 : id, {(const unsigned char *)&words[id], 4}};
        SL_PUSH(*state, &tally.constants, given);
    }
    sl_shader_profile profile = priced(*state, shader, plain_device(), tally);
    assert_string_equal(sl_json_print(*state, profile.variant, false),
                        "{\"ON\":true,\"SHIFT\":-2,\"GAIN\":0.1}");
}

int run_line_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST(an_included_line_is_charged_to_its_file),
        TEST(a_module_without_lines_has_the_same_totals),
        TEST(hits_are_summed_over_call_sites_and_do_not_reach_the_caller),
        TEST(a_block_without_a_line_continues_its_statement),
        TEST(a_shared_value_is_charged_to_the_line_that_needs_it),
        TEST(calls_that_the_compiler_inlined_keep_their_sites),
        TEST(idle_lanes_are_paid_for),
        TEST(impossible_totals_are_refused),
        TEST(a_variant_names_its_values),
    };
    return cmocka_run_group_tests_name("lines", tests, NULL, NULL);
}
