/* What follows from the passes' attachments: needless loads and stores, merging, dependencies. */
#include "tests/unit/frame/script.h"

static sl_captured_attachment *render(script *s, uint32_t image, sl_load load, sl_store store) {
    script_pass(s, "pass");
    script_play(s, "A.");
    return script_attach(s, image, load, store);
}

static sl_captured_attachment *draw_afresh(script *s, uint32_t image) {
    return render(s, image, SL_LOAD_CLEAR, SL_STORE_KEEP);
}

static void present(script *s, uint32_t image) {
    script_access(s, SL_ACCESS_PRESENT, image, 0);
}

static sl_captured_access *sample(script *s, uint32_t image) {
    return script_access(s, SL_ACCESS_SAMPLE, image, SL_ACCESS_READS);
}

/* Image 0 is stored and left, and image 1 is shown. */
static script *leaving_an_image(void **state) {
    script *s = script_begin(state);
    draw_afresh(s, 0);
    draw_afresh(s, 1);
    present(s, 1);
    return s;
}

static void a_store_is_needless_only_if_no_frame_can_read_it(void **state) {
    script *s = leaving_an_image(state);
    sl_captured_image *image = &s->capture.images.items[0];
    assert_insights(s, "needless-load-store p0");
    bool *doubts[] = {&image->carried, &image->exposed, &image->swapchain, &s->capture.has_gaps};
    for (size_t i = 0; i < SL_COUNT(doubts); i++) {
        *doubts[i] = true;
        assert_insights(s, "");
        *doubts[i] = false;
    }
    s->capture.watched = 2;
    assert_insights(s, "");
}

static void an_image_that_is_drawn_for_the_first_time_may_be_read_later(void **state) {
    script *s = leaving_an_image(state);
    s->capture.images.items[0].filled = SL_ANSWER_NO;
    assert_insights(s, "");
    s->capture.images.items[0].usage = VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
    assert_insights(s, "needless-load-store p0");
}

static void an_image_that_is_read_before_it_is_drawn_is_history(void **state) {
    script *s = script_begin(state);
    draw_afresh(s, 1);
    sample(s, 0);
    draw_afresh(s, 0);
    present(s, 1);
    assert_insights(s, "");
}

static void a_frame_that_shows_nothing_keeps_its_result(void **state) {
    script *s = script_begin(state);
    s->capture.presents = false;
    draw_afresh(s, 0);
    assert_insights(s, "");
    draw_afresh(s, 1);
    assert_insights(s, "needless-load-store p0");
    s->capture.images.items[0].usage |= VK_IMAGE_USAGE_TRANSFER_SRC_BIT;
    assert_insights(s, "needless-load-store p1");
}

static void layers_and_parts_are_told_apart(void **state) {
    script *s = script_begin(state);
    draw_afresh(s, 0);
    sl_captured_attachment *second = draw_afresh(s, 0);
    draw_afresh(s, 1);
    sample(s, 0)->target.layers = 2;
    present(s, 1);
    assert_insights(s, "needless-load-store p0");
    second->whole = false;
    assert_insights(s, "");
    second->whole = true;
    second->target.layer = 1;
    assert_insights(s, "");
}

static void a_load_is_needless_only_if_nothing_is_there(void **state) {
    script *s = script_begin(state);
    sl_captured_attachment *loaded = render(s, 0, SL_LOAD_KEEP, SL_STORE_KEEP);
    present(s, 0);
    assert_insights(s, "");
    s->capture.images.items[0].filled = SL_ANSWER_UNKNOWN;
    assert_insights(s, "");
    loaded->from_undefined = true;
    assert_insights(s, "needless-load-store p0");

    s = script_begin(state);
    script_access(s, SL_ACCESS_DISCARD, 0, 0);
    script_access(s, SL_ACCESS_COPY, 0, SL_ACCESS_WRITES);
    render(s, 0, SL_LOAD_KEEP, SL_STORE_KEEP);
    present(s, 0);
    assert_insights(s, "");
    s->capture.accesses.items[1].target.level = 1;
    assert_insights(s, "needless-load-store p0");
}

static void what_was_not_stored_cannot_be_loaded_or_merged(void **state) {
    script *s = script_begin(state);
    render(s, 0, SL_LOAD_CLEAR, SL_STORE_DONT_CARE);
    render(s, 0, SL_LOAD_KEEP, SL_STORE_KEEP);
    present(s, 0);
    assert_insights(s, "needless-load-store p1");
}

static script *split_pass(void **state, void (*in_first)(script *), void (*in_second)(script *)) {
    script *s = script_begin(state);
    draw_afresh(s, 0);
    in_first(s);
    render(s, 0, SL_LOAD_KEEP, SL_STORE_KEEP);
    in_second(s);
    present(s, 0);
    return s;
}

static void nothing(script *s) {
    (void)s;
}

static void copy_target(script *s) {
    script_access(s, SL_ACCESS_COPY, 0, SL_ACCESS_READS);
}

static void sample_target(script *s) {
    sample(s, 0);
}

static void sample_other(script *s) {
    sample(s, 5);
}

static void write_other(script *s) {
    script_access(s, SL_ACCESS_STORAGE, 5, SL_ACCESS_WRITES);
}

static void submit_apart(script *s) {
    s->capture.passes.items[1].submission = 1;
}

static void passes_merge_unless_something_needs_the_seam(void **state) {
    assert_insights(split_pass(state, nothing, nothing), "mergeable-passes p0-1");
    assert_insights(split_pass(state, sample_other, sample_other), "mergeable-passes p0-1");
    assert_insights(split_pass(state, copy_target, nothing), "");
    assert_insights(split_pass(state, nothing, sample_target), "");
    assert_insights(split_pass(state, write_other, sample_other), "");
    assert_insights(split_pass(state, sample_other, write_other), "");
    assert_insights(split_pass(state, nothing, submit_apart), "");
}

static void a_pass_that_only_clears_belongs_to_the_one_that_loads(void **state) {
    for (uint32_t sampled = 0; sampled < 2; sampled++) {
        script *s = script_begin(state);
        script_pass(s, "clear");
        script_attach(s, 0, SL_LOAD_CLEAR, SL_STORE_KEEP);
        draw_afresh(s, 1);
        sample(s, sampled ? 0 : 5);
        render(s, 0, SL_LOAD_KEEP, SL_STORE_KEEP);
        sample(s, 1);
        present(s, 0);
        assert_insights(s, sampled ? "" : "mergeable-passes p0,2");
    }
}

static const char *dependencies(script *s) {
    sl_frame frame = script_report(s);
    sl_text text = {.arena = s->arena};
    SL_EACH (edge, frame.dependencies) {
        sl_text_format(&text, "%u>%u %s %s; ", edge->from, edge->to, edge->name, edge->use);
    }
    return sl_text_string(&text);
}

static void a_read_depends_on_the_last_writer_of_each_part(void **state) {
    script *s = script_begin(state);
    draw_afresh(s, 0);
    render(s, 0, SL_LOAD_KEEP, SL_STORE_KEEP);
    draw_afresh(s, 1);
    draw_afresh(s, 1)->target.layer = 1;
    draw_afresh(s, 2);
    sample(s, 0);
    sample(s, 1)->target.layers = 2;
    assert_string_equal(dependencies(s),
                        "0>1 i0 loaded; 1>4 i0 sampled; 2>4 i1 sampled; 3>4 i1 sampled; ");
}

static void a_dependency_passes_through_a_blit(void **state) {
    script *s = script_begin(state);
    draw_afresh(s, 0);
    script_access(s, SL_ACCESS_BLIT, 0, SL_ACCESS_READS);
    script_access(s, SL_ACCESS_BLIT, 1, SL_ACCESS_WRITES | SL_ACCESS_WHOLE);
    draw_afresh(s, 2);
    sample(s, 1);
    assert_string_equal(dependencies(s), "0>1 i1 sampled; ");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_store_is_needless_only_if_no_frame_can_read_it),
        TEST(an_image_that_is_drawn_for_the_first_time_may_be_read_later),
        TEST(an_image_that_is_read_before_it_is_drawn_is_history),
        TEST(a_frame_that_shows_nothing_keeps_its_result),
        TEST(layers_and_parts_are_told_apart),
        TEST(a_load_is_needless_only_if_nothing_is_there),
        TEST(what_was_not_stored_cannot_be_loaded_or_merged),
        TEST(passes_merge_unless_something_needs_the_seam),
        TEST(a_pass_that_only_clears_belongs_to_the_one_that_loads),
        TEST(a_read_depends_on_the_last_writer_of_each_part),
        TEST(a_dependency_passes_through_a_blit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
