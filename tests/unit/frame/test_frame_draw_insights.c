/* The insights about commands and draws: each waste, and what comes near it. */
#include "tests/unit/frame/script.h"

static script *played(void **state, const char *commands) {
    script *s = script_begin(state);
    script_play(s, commands);
    return s;
}

static void sequences_get_exactly_their_insights(void **state) {
    static const char *const cases[][2] = {
        {"A0 . . B . 1 .", ""},
        {"A . A . A .", "redundant-bind 1-2"},
        {"AA .", "redundant-bind 0"},
        {"A0 . 0 .", "redundant-bind 1"},
        {"AB .", "unused-binding 0"},
        {"A . 1", "unused-binding 0"},
        {"A01 . 0 .", "unused-binding 0"},

        {"A. B. A. B.", ""},
        {"A. B. A. B. A.", "flip-flop 0-4"},
        {"A... B.. A.. B.. A...", "flip-flop 2-9"},
        {"A0. B1. A0. B1. A0.", "flip-flop 0-4"},
        {"A0. 1. 0. 1. 0.", "flip-flop 0-4"},
        {"Aa Ba Aa Ba Aa Ba Aa Ba Aa Ba Aa Ba Aa Ba Aa Ba", "flip-flop 0-15"},
        {"A0a 1a 0a 1a 0a 1a 0a 1a", "flip-flop 0-7"},
        {"A. B. C. A. B. C. A.", ""},
        {"A. B. A.| B. A. B.", ""},
        {"A0. 1. B0. 1. C0. 1. D0. 1.", ""}, /* sorted by pipeline */
        {"A0. 1. B. 0. C. 1. D. 0. E. 1.", ""},

        {"A aaaaaaa", ""},
        {"A . aaaaaaaa .", "flatliner 1-8"},
        {"A 0a 1a 2a 3a 4a 5a 6a 7a", "flatliner 0-7"},
        {"A aaaa|aaaa", ""},
        {"A aaaa B aaaa", ""},
        {"A a. a. a. a. a. a. a. a", "flatliner 0,2,4,6,8,10,12,14"},

        {"A abc abc", ""},
        {"A abc abc abc", "repeater 0-8"},
        {"A ab ab ab ab", "repeater 0-7"},
        {"A aab aab aab aab aab", "repeater 0-14"},
        {"A abc . abc .. abc", "repeater 0-2,4-6,9-11"},
        {"AabBc AabBc AabBc AabBc", "repeater 0-11"},
        {"A abcdefghijklmnop abcdefghijklmnop abcdefghijklmnop", "repeater 0-47"},
        {"A abc|abc|abc", ""},
    };
    for (size_t i = 0; i < SL_COUNT(cases); i++) {
        const char *found = script_insights(played(state, cases[i][0]));
        REQUIRE(strcmp(found, cases[i][1]) == 0, "%s gives \"%s\"", cases[i][0], found);
    }
}

static void order_that_matters_is_left_alone(void **state) {
    static const uint32_t reasons[] = {SL_DRAW_BLENDS, SL_DRAW_TESTS_STENCIL, SL_DRAW_CONDITIONAL};
    for (size_t i = 0; i < SL_COUNT(reasons); i++) {
        script *s = script_begin(state);
        s->flags |= reasons[i];
        script_play(s, "A. B. A. B. A. abc abc abc");
        assert_insights(s, "");
    }
    script *s = played(state, "A. B. A. B. A.");
    s->capture.draws.items[1].flags &= ~SL_DRAW_WRITES_DEPTH;
    assert_insights(s, "");
}

static void sorting_without_depth_comes_with_a_caution(void **state) {
    script *s = script_begin(state);
    s->flags &= ~(SL_DRAW_TESTS_DEPTH | SL_DRAW_WRITES_DEPTH);
    script_play(s, "A. B. A. B. A.");
    assert_string_equal(script_report(s).insights.items[0].message,
                        "The pipeline switches back and forth between \"p0\" and \"p1\": 4 times, "
                        "at draws 0-4 in pass 0 \"main\". Sort these draws by it. No depth is kept "
                        "here, so draws that overlap must keep their order.");
}

static void draws_sorted_by_one_set_must_switch_the_other(void **state) {
    script *s = played(state, "A");
    for (uint32_t material = 0; material < 4; material++) {
        script_bind(s, SET_1, material);
        script_play(s, "0. 1.");
    }
    assert_insights(s, "");
}

static void a_set_for_each_draw_does_not_hide_an_alternation(void **state) {
    script *s = played(state, "A");
    for (uint32_t i = 0; i < 6; i++) {
        script_bind(s, SET_1, i);
        script_play(s, i % 2 ? "1." : "0.");
    }
    assert_insights(s, "flip-flop 0-5");
}

static void instances_share_viewport_and_textures(void **state) {
    script *viewports = played(state, "A");
    script *textures = played(state, "A");
    for (uint32_t i = 0; i < 8; i++) {
        script_bind(viewports, VIEWPORT, i);
        script_play(viewports, "a");
        uint32_t value = script_bind(textures, SET_0, i)->value;
        textures->capture.bindings.items[value] = (sl_captured_binding){
            .type = VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, .count = 1, .buffer = SL_NO_ROW, .image = i};
        script_play(textures, "a");
    }
    assert_insights(viewports, "");
    assert_insights(textures, "");
}

static void state_that_has_to_be_set_again_is_not_redundant(void **state) {
    script *s = played(state, "A0 .");
    script_pass(s, "next");
    script_play(s, "A0 .");
    sl_captured_change *ended = script_bind(s, SET_0, 0);
    ended->cause = SL_CAUSE_IMPLIED;
    ended->value = SL_NO_ROW;
    script_play(s, "0 .");
    assert_insights(s, "");
}

static void a_command_is_needed_if_one_of_its_sets_is(void **state) {
    script *s = played(state, "A");
    for (uint32_t i = 0; i < 3; i++) {
        script_bind(s, SET_0, 0);
        s->commands--;
        script_bind(s, SET_1, i / 2 + i % 2);
        script_play(s, ".");
    }
    assert_insights(s, "redundant-bind 2; redundant-bind 2"); /* one for each set */
}

static void dynamic_state_is_one_insight_that_names_its_worst_command(void **state) {
    static const char *const commands[] = {"vkCmdSetCullMode", "vkCmdSetDepthBias"};
    script *s = played(state, "A");
    for (uint32_t i = 0; i < SL_COUNT(commands); i++) {
        SL_PUSH(s->arena, &s->capture.texts, commands[i]);
        SL_PUSH(s->arena, &s->capture.slots, (sl_captured_slot){SL_SLOT_DYNAMIC, .index = 1 + i});
        for (uint32_t times = 0; times < 2 + i; times++) {
            script_bind(s, VIEWPORT + 1 + i, 0);
            script_play(s, ".");
        }
    }
    assert_insights(s, "redundant-bind 1,3-4");
    assert_contains(script_report(s).insights.items[0].message, "vkCmdSetDepthBias: 3 times");
}

static void a_set_that_nothing_reads_is_not_also_redundant(void **state) {
    script *s = played(state, "A 0. 0. 1. 0. 1. 0.");
    s->capture.shaders.items[1].bindings.count = 0;
    assert_insights(s, "unused-binding 0-5");
    s->capture.pipelines.items[0].known = false;
    assert_insights(s, "flip-flop 1-5; redundant-bind 1");
}

static void a_descriptor_is_unused_only_if_no_shader_reads_it(void **state) {
    script *s = played(state, "A0 . B .");
    sl_captured_value *set = &s->capture.values.items[script_value(s, SET_0, 0)];
    sl_captured_binding *binding = &s->capture.bindings.items[set->bindings.first];
    binding->binding = 3;
    assert_insights(s, "unused-binding 0");
    binding->count = 100;
    assert_insights(s, "");
    binding->count = 1;
    s->capture.shaders.items[2].bindings.items[0].binding = 3;
    assert_insights(s, "");
}

static void equal_buffers_are_no_waste_if_the_gpu_writes_one(void **state) {
    script *s = played(state, "A0 . 1 .");
    s->capture.values.items[script_value(s, SET_0, 1)].contents =
        s->capture.values.items[script_value(s, SET_0, 0)].contents;
    assert_insights(s, "same-value-write 1");
    script_access(s, SL_ACCESS_STORAGE, SL_NO_ROW, SL_ACCESS_WRITES)->buffer = 1;
    assert_insights(s, "");
}

static void a_write_is_idle_only_if_it_is_known_to_be(void **state) {
    static const struct {
        sl_write_kind kind;
        sl_answer same;
        uint32_t usage;
        bool idle;
    } cases[] = {
        {SL_WRITE_UPDATE, SL_ANSWER_YES, 0, true},
        {SL_WRITE_UPDATE, SL_ANSWER_UNKNOWN, 0, false},
        {SL_WRITE_FLUSH, SL_ANSWER_YES, 0, true},
        {SL_WRITE_FLUSH, SL_ANSWER_NO, 0, false},
        {SL_WRITE_FILL, SL_ANSWER_YES, 0, false},
        {SL_WRITE_UNMAP, SL_ANSWER_YES, VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT, true},
        {SL_WRITE_UNMAP, SL_ANSWER_YES, VK_BUFFER_USAGE_TRANSFER_DST_BIT, false},
    };
    for (size_t i = 0; i < SL_COUNT(cases); i++) {
        script *s = played(state, "A0 ..");
        s->capture.buffers.items[0].usage = cases[i].usage;
        SL_PUSH(s->arena, &s->capture.writes,
                (sl_captured_write){1, cases[i].kind, .same = cases[i].same, .source = SL_NO_ROW});
        assert_insights(s, cases[i].idle ? "same-value-write 1" : "");
    }
}

static void only_large_solid_meshes_need_culling(void **state) {
    script *s = played(state, "A");
    script_attach(s, 0, SL_LOAD_CLEAR, SL_STORE_DONT_CARE);
    sl_captured_draw *draw = script_draw(s, 0);
    sl_captured_shader *fragment = &s->capture.shaders.items[1];
    draw->primitives = 256;
    assert_insights(s, "");
    draw->flags &= ~SL_DRAW_CULLS;
    assert_insights(s, "no-culling 0");

    bool *reasons[] = {&fragment->discards, &fragment->faces};
    for (size_t i = 0; i < SL_COUNT(reasons); i++) {
        *reasons[i] = true;
        assert_insights(s, "");
        *reasons[i] = false;
    }
    draw->instances = 2;
    assert_insights(s, "");
    draw->instances = 1;
    s->capture.passes.items[0].attachments.items[0].role = SL_ATTACHMENT_DEPTH;
    assert_insights(s, "");
}

static void a_large_frame_gives_a_short_list_that_names_every_draw(void **state) {
    script *s = script_begin(state);
    for (uint32_t i = 0; i < 50000; i++) {
        script_bind(s, PIPELINE, i / 10 % SCRIPT_THINGS);
        script_draw(s, i / 10);
    }
    sl_frame frame = script_report(s);
    assert_int_equal(frame.insights.count, 6);
    size_t flat = 0;
    for (size_t i = 0; i < 5; i++) {
        assert_string_equal(frame.insights.items[i].kind, "flatliner");
        assert_true(strlen(frame.insights.items[i].message) < 300);
        flat += frame.insights.items[i].draws.count;
    }
    assert_int_equal(flat, 50000);
    assert_contains(frame.insights.items[4].message, "4 more cases");
    assert_int_equal(frame.insights.items[5].count, 45000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(sequences_get_exactly_their_insights),
        TEST(order_that_matters_is_left_alone),
        TEST(sorting_without_depth_comes_with_a_caution),
        TEST(draws_sorted_by_one_set_must_switch_the_other),
        TEST(a_set_for_each_draw_does_not_hide_an_alternation),
        TEST(instances_share_viewport_and_textures),
        TEST(state_that_has_to_be_set_again_is_not_redundant),
        TEST(a_command_is_needed_if_one_of_its_sets_is),
        TEST(dynamic_state_is_one_insight_that_names_its_worst_command),
        TEST(a_set_that_nothing_reads_is_not_also_redundant),
        TEST(a_descriptor_is_unused_only_if_no_shader_reads_it),
        TEST(equal_buffers_are_no_waste_if_the_gpu_writes_one),
        TEST(a_write_is_idle_only_if_it_is_known_to_be),
        TEST(only_large_solid_meshes_need_culling),
        TEST(a_large_frame_gives_a_short_list_that_names_every_draw),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
