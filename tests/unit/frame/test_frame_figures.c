/* A frame's counts, costs, times and state chart, against figures worked out by hand. */
#include "tests/unit/frame/script.h"

#include "report/frame/frame.h"

#include <math.h>

#define assert_near(value, expected)                                                               \
    REQUIRE(fabs((value) - (expected)) < 1e-9, "%s is %g", #value, (double)(value))

static void add_profile(script *s, const char *id, uint64_t invocations, double cost) {
    sl_profile *profile = SL_NEW(s->arena, sl_profile);
    *profile = s->evidence.profile ? *s->evidence.profile : (sl_profile){.model = "m", .frames = 1};
    SL_PUSH(s->arena, &profile->shaders,
            (sl_shader_profile){
                .id = id, .invocations = invocations, .cost = cost, .mix.alu = 7 * invocations});
    s->evidence.profile = profile;
}

static sl_metered_frame *add_timed_frame(script *s) {
    sl_metered *metered = SL_NEW(s->arena, sl_metered);
    *metered = s->evidence.metered ? *s->evidence.metered : (sl_metered){.calibrated = true};
    s->evidence.metered = metered;
    sl_metered_frame *frame = SL_APPEND(s->arena, &metered->frames);
    *frame = (sl_metered_frame){
        .begin_ms = 100,
        .times = {.frame_ms = 10, .cpu_ms = 2, .gpu_ms = 9.5, .gpu_timed = true, .gpu_wait_ms = 8},
        .has_passes = true};
    return frame;
}

static void add_timed_pass(script *s, sl_metered_frame *frame, const char *name,
                           const char *fragment, double ms) {
    sl_metered_pass pass = {.name = name, .queue = "queue 1", .begin_ms = 101, .end_ms = 101 + ms};
    SL_PUSH(s->arena, &pass.shaders, (sl_shader_draws){"v", 1});
    SL_PUSH(s->arena, &pass.shaders, (sl_shader_draws){fragment, 1});
    SL_PUSH(s->arena, &frame->passes, pass);
}

/* The draws cost 10 + 100, 10 + 300 and 10 + 570 cycles. */
static script *three_draws(void **state) {
    script *s = script_begin(state);
    script_play(s, "A .. B .");
    s->capture.draws.items[0].fragments = 10;
    s->capture.draws.items[1].fragments = 30;
    s->capture.draws.items[2].fragments = 5;
    add_profile(s, "v", 9, 30);
    add_profile(s, "f0", 40, 400);
    add_profile(s, "f1", 5, 570);
    return s;
}

static void a_passes_time_is_split_by_modelled_cost(void **state) {
    script *s = three_draws(state);
    add_timed_pass(s, add_timed_frame(s), "main", "f0", 2);
    sl_frame frame = script_report(s);
    const sl_frame_pass *pass = &frame.passes.items[0];
    assert_near(*pass->gpu_ms, 2);
    assert_near(pass->draws.items[0].modelled_ms, 0.22);
    assert_near(pass->draws.items[1].modelled_ms, 0.62);
    assert_near(pass->draws.items[2].modelled_ms, 1.16);
    assert_near(pass->draws.items[0].work.vertex, 100.0 / 11);
    assert_near(pass->work.fragment, 97);
    assert_string_equal(pass->pipelines.items[0].pipeline, "p1");
    assert_near(pass->pipelines.items[1].percent, 42);

    assert_string_equal(frame.shaders.items[0].id, "f1");
    assert_int_equal(*frame.shaders.items[0].profile, 2);
    assert_near(frame.shaders.items[0].modelled_ms, 1.14);
    assert_near(frame.pipelines.items[0].per_fragment->alu, 7);
    assert_near(frame.pipelines.items[0].per_fragment->cycles, 10);
    assert_int_equal(frame.limit, SL_FRAME_LIMIT_GPU);
}

static void what_was_not_counted_is_absent_and_still_priced(void **state) {
    script *s = three_draws(state);
    s->capture.draws.items[1].measured = SL_UNMEASURED_APP_QUERY;
    s->capture.draws.items[1].fragments = s->capture.draws.items[1].vertices_shaded = 0;
    sl_frame frame = script_report(s);
    const sl_frame_draw *draw = &frame.passes.items[0].draws.items[1];
    assert_null(draw->fragments);
    assert_null(draw->vertices_shaded);
    assert_int_equal(*draw->vertices, 3);
    assert_near(draw->cost, 310);
    assert_contains(frame.notes.items[0], "left out for 1 draw, since a statistics query");
    assert_null(frame.passes.items[0].gpu_ms);
    assert_null(frame.frame_ms);
    assert_int_equal(frame.limit, SL_FRAME_LIMIT_UNKNOWN);
}

static void a_shaders_only_draw_has_its_exact_fragments(void **state) {
    script *s = three_draws(state);
    s->capture.draws.items[2].fragments = 16;
    sl_frame frame = script_report(s);
    const sl_frame_draw *draws = frame.passes.items[0].draws.items;
    assert_int_equal(*draws[2].fragments, 5);
    assert_true(draws[2].fragments_exact && !draws[1].fragments_exact);
    assert_int_equal(frame.notes.count, 0);

    s->capture.draws.items[1].fragments = 48;
    frame = script_report(s);
    assert_int_equal(*frame.passes.items[0].draws.items[1].fragments, 48);
    assert_contains(frame.notes.items[0], "58 in all, of which the shaders' counters saw 40");
}

static void dispatches_without_statistics_share_the_counted_invocations(void **state) {
    script *s = script_begin(state);
    script_play(s, "A ..");
    s->capture.shaders.items[1].stage = SL_STAGE_COMPUTE;
    sl_captured_draw *draws = s->capture.draws.items;
    for (size_t i = 0; i < 2; i++) {
        draws[i].flags = SL_DRAW_DISPATCH;
        draws[i].measured = SL_UNMEASURED_UNSUPPORTED;
        draws[i].groups = i ? 5 : 2;
    }
    add_profile(s, "f0", 448, 1000); /* 7 groups of 64 */
    sl_frame frame = script_report(s);
    assert_int_equal(*frame.passes.items[0].draws.items[0].invocations, 128);
    assert_int_equal(*frame.passes.items[0].draws.items[1].invocations, 320);
    assert_int_equal(frame.notes.count, 0);

    draws[1].flags |= SL_DRAW_INDIRECT;
    draws[1].groups = 0;
    frame = script_report(s);
    assert_null(frame.passes.items[0].draws.items[0].invocations);
    assert_contains(frame.notes.items[0], "left out for 2 draws");
}

static void what_the_app_has_not_named_is_told_apart(void **state) {
    script *s = script_begin(state);
    static const char *const names[] = {"render pass 1", "render pass 2 of 3", "dispatch 1"};
    script_pass(s, names[0]);
    script_attach(s, 3, SL_LOAD_CLEAR, SL_STORE_KEEP);
    script_play(s, "A .");
    script_pass(s, names[1]);
    script_pass(s, names[2]);
    script_play(s, "B .");
    s->capture.shaders.items[0].name = "vertex";
    s->capture.shaders.items[1].name = s->capture.shaders.items[2].name = "fragment";
    sl_frame frame = script_report(s);
    assert_string_equal(frame.passes.items[0].name, names[0]);
    assert_string_equal(frame.passes.items[0].title, "to i3");
    assert_null(frame.passes.items[1].title);
    assert_string_equal(frame.passes.items[2].title, "with p1");
    assert_string_equal(frame.shaders.items[0].name, "vertex");
    assert_string_equal(frame.shaders.items[1].name, "fragment f0");
    assert_string_equal(frame.shaders.items[2].name, "fragment f1");
}

static void each_pipeline_is_priced_by_its_own_variant(void **state) {
    static const unsigned char values[] = {1, 2};
    script *s = script_begin(state);
    script_play(s, "A . B .");
    for (size_t i = 0; i < 2; i++) {
        sl_captured_stage *stage = &s->capture.pipelines.items[i].stages.items[1];
        stage->shader = 1;
        SL_PUSH(s->arena, &stage->constants, (sl_constant){4, {&values[i], 1}});
        SL_PUSH(s->arena, &stage->constants, (sl_constant){9, {values, 1}}); /* another stage's */
    }
    for (size_t i = 0; i < 2; i++) {
        sl_constants own = {0};
        SL_PUSH(s->arena, &own, (sl_constant){4, {&values[1 - i], 1}});
        SL_PUSH(s->arena, &s->evidence.variants, own);
        add_profile(s, "f0", 1, i ? 20 : 500);
    }
    sl_frame frame = script_report(s);
    assert_near(frame.passes.items[0].draws.items[0].cost, 20);
    assert_near(frame.passes.items[0].draws.items[1].cost, 500);
    assert_null(frame.pipelines.items[0].per_vertex);
}

static void a_pass_takes_no_time_from_one_that_only_has_its_name(void **state) {
    script *s = three_draws(state);
    add_timed_pass(s, add_timed_frame(s), "main", "f7", 50);
    assert_null(script_report(s).passes.items[0].gpu_ms);
    static const double times[] = {9, 1, 3};
    for (size_t i = 0; i < SL_COUNT(times); i++) {
        add_timed_pass(s, add_timed_frame(s), "frame 12/main", "f1", times[i]);
    }
    sl_frame frame = script_report(s);
    const sl_frame_span *span = &frame.timeline.items[frame.timeline.count - 1];
    assert_near(*frame.passes.items[0].gpu_ms, 3);
    assert_near(span->start_ms, 1);
    assert_int_equal(*span->pass, 0);
}

/* Each change as "draw:value" and its mark. */
static const char *row_text(script *s, const char *name) {
    sl_frame frame = script_report(s);
    sl_text text = {.arena = s->arena};
    SL_EACH (row, frame.state) {
        for (size_t i = 0; strcmp(row->name, name) == 0 && i < row->draws.count; i++) {
            sl_text_format(&text, "%u:%u%c ", row->draws.items[i], row->values.items[i],
                           "rws"[row->marks.items[i]]);
        }
    }
    return sl_text_string(&text);
}

static void the_chart_shows_work_that_changes_nothing(void **state) {
    script *s = script_begin(state);
    script_play(s, "A0 .. A1 . B2 .. .");
    s->capture.values.items[script_value(s, SET_0, 2)].contents =
        s->capture.values.items[script_value(s, SET_0, 1)].contents;
    SL_PUSH(s->arena, &s->capture.writes,
            (sl_captured_write){5, SL_WRITE_UPDATE, .buffer = 2, .source = SL_NO_ROW, .size = 4});
    assert_string_equal(row_text(s, "pipeline"), "0:1s 2:1w 3:2s ");
    assert_string_equal(row_text(s, "set 0"), "0:1s 2:2s 3:2s 5:2w ");
    assert_string_equal(row_text(s, "render target"), "0:1s ");

    s->capture.writes.items[0].offset = 16; /* past what is bound */
    s->capture.draws.items[1].flags = SL_DRAW_DISPATCH;
    assert_string_equal(row_text(s, "set 0"), "0:1s 1:0r 2:2s 3:2s ");
}

static void a_report_of_one_pass_numbers_its_own_draws(void **state) {
    script *s = script_begin(state);
    script_play(s, "A0 . A .");
    s->capture.passes.items[0].left_out = true;
    script_pass(s, "wanted");
    script_play(s, "B . B .");
    sl_frame frame = script_report(s);
    assert_int_equal(frame.passes.count, 1);
    assert_int_equal(frame.pipelines.count, 1);
    assert_int_equal(frame.draw_count, 2);
    assert_insights(s, "redundant-bind 1");
    assert_string_equal(row_text(s, "pipeline"), "0:1s 1:1w ");
}

static void resources_are_listed_by_size(void **state) {
    script *s = script_begin(state);
    s->capture.buffers.items[3] =
        (sl_captured_buffer){.number = 4, .size = 900, .usage = VK_BUFFER_USAGE_INDEX_BUFFER_BIT};
    s->capture.images.items[5] = (sl_captured_image){
        "sky", .size = 800, .format = "R8_UNORM", .width = 10, .height = 10, .layers = 6};
    sl_frame frame = script_report(s);
    assert_string_equal(frame.resources.items[0].name, "buffer 4");
    assert_string_equal(frame.resources.items[0].description, "index");
    assert_string_equal(frame.resources.items[1].name, "sky");
    assert_string_equal(frame.resources.items[1].description, "10x10 R8_UNORM, 6 layers");
}

static uint32_t roll(uint32_t *seed, uint32_t sides) {
    *seed = *seed * 1664525 + 1013904223;
    return (*seed >> 16) % sides;
}

static void add_anything(script *s, uint32_t *seed) {
    uint32_t thing = roll(seed, 3);
    uint32_t choice = roll(seed, 40);
    if (choice == 0) {
        script_pass(s, thing ? "pass" : NULL)->left_out = roll(seed, 8) == 0;
    } else if (choice < 3) {
        script_attach(s, thing ? thing : SL_NO_ROW, roll(seed, 4), roll(seed, 3))->role =
            roll(seed, 5);
    } else if (choice == 3 && s->capture.passes.count) {
        script_access(s, roll(seed, SL_ACCESS_UNIFORM + 1), thing, roll(seed, 8));
    } else if (choice == 4) {
        SL_PUSH(s->arena, &s->capture.writes,
                (sl_captured_write){(uint32_t)s->capture.draws.count,
                                    1 + roll(seed, SL_WRITE_UNMAP), thing, .same = roll(seed, 3),
                                    .size = 4});
    } else if (choice < 16) {
        sl_captured_change *change = script_bind(s, roll(seed, VIEWPORT + 1), thing);
        change->cause = roll(seed, 4) ? SL_CAUSE_COMMAND : roll(seed, 3);
        change->value = roll(seed, 10) ? change->value : SL_NO_ROW;
    } else {
        sl_captured_draw *draw = script_draw(s, thing);
        draw->flags = roll(seed, 30) ? draw->flags : roll(seed, 1 << 16);
        draw->measured = roll(seed, 10) ? SL_MEASURED : roll(seed, SL_UNMEASURED_FAILED + 1);
        draw->fragments = roll(seed, 100);
    }
}

static void any_sound_capture_gives_a_report_that_can_be_read_back(void **state) {
    for (uint32_t round = 0; round < 100; round++) {
        script *s = script_begin(state);
        uint32_t seed = round;
        for (uint32_t i = 0; i < 3 * round; i++) {
            add_anything(s, &seed);
        }
        add_profile(s, "v", roll(&seed, 500), 1000);
        add_timed_pass(s, add_timed_frame(s), "main", "f0", 2);
        sl_frame frame = script_report(s);
        assert_near(frame.cost, frame.draw_count + frame.dispatch_count ? 1000 : 0);

        frame.profile = NULL; /* which has no lines here */
        SL_EACH (shader, frame.shaders) {
            shader->profile = NULL;
        }
        const cJSON *json = sl_json_adopt(s->arena, sl_json_encode(&sl_frame_type, &frame));
        sl_error error;
        assert_succeeds(sl_saved_frame(s->arena, "frame", json, &frame, &error), error);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_passes_time_is_split_by_modelled_cost),
        TEST(what_was_not_counted_is_absent_and_still_priced),
        TEST(a_shaders_only_draw_has_its_exact_fragments),
        TEST(dispatches_without_statistics_share_the_counted_invocations),
        TEST(what_the_app_has_not_named_is_told_apart),
        TEST(each_pipeline_is_priced_by_its_own_variant),
        TEST(a_pass_takes_no_time_from_one_that_only_has_its_name),
        TEST(the_chart_shows_work_that_changes_nothing),
        TEST(a_report_of_one_pass_numbers_its_own_draws),
        TEST(resources_are_listed_by_size),
        TEST(any_sound_capture_gives_a_report_that_can_be_read_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
