/* Lavapipe has one queue, so the arithmetic for several is tested here, on receipts that are given
 * the values which overlapping queues could have copied. */
#include "layer/commands/receipts.h"
#include "layer/count/job.h"
#include "tests/unit/unit.h"

#include <utlist.h>

typedef struct bench {
    sl_arena *arena;
    sl_job job;
    sl_gpu gpu;
    sl_counter_set set;
    sl_result result;
    uint64_t seen, base, total;
} bench;

static bench *open_window(sl_arena *arena, sl_app_count order) {
    bench *b = SL_NEW(arena, bench);
    b->arena = arena;
    b->job = (sl_job){.arena = arena, .order = order};
    sl_layer.job = &b->job;
    sl_window_open(&b->gpu);
    b->result.totals = &b->total;
    b->set = (sl_counter_set){
        .size = sizeof b->seen, .seen = &b->seen, .base = &b->base, .result = &b->result};
    b->gpu.window.sets = &b->set;
    return b;
}

/* A counted submission whose copy will show `value`, and may show work up to frame `horizon`. */
static void submit(bench *b, uint64_t value, uint32_t horizon) {
    sl_receipt *receipt = SL_NEW(b->arena, sl_receipt);
    *receipt = (sl_receipt){.gpu = &b->gpu, .frame = b->gpu.window.frames + 1, .horizon = horizon};
    SL_PUSH(b->arena, &receipt->samples,
            {&b->set, {.host = sl_arena_copy(b->arena, &value, sizeof value)}});
    DL_APPEND(b->gpu.receipts, receipt);
    b->gpu.window.ran = true;
}

static void complete_oldest(bench *b) {
    sl_receipt *receipt = b->gpu.receipts;
    REQUIRE(receipt, "nothing is in flight");
    DL_DELETE(b->gpu.receipts, receipt);
    sl_window_absorb(receipt);
    sl_window_settle(&b->gpu);
}

static void assert_result(const bench *b, uint32_t frames, uint64_t total) {
    assert_int_equal(b->gpu.window.settled, frames);
    assert_int_equal(b->total, total);
}

static void the_copy_that_ran_last_has_the_total(void **state) {
    bench *b = open_window(*state, (sl_app_count){.frames = 1});
    submit(b, 0x100000002, 1);
    submit(b, 0xFFFFFFFF, 1);
    sl_window_end_frame(&b->gpu);
    assert_true(b->gpu.window.closed);
    complete_oldest(b);
    assert_result(b, 0, 0);
    complete_oldest(b);
    assert_result(b, 1, 0x100000002);
}

static void a_frame_that_overlaps_the_next_waits_for_it(void **state) {
    bench *b = open_window(*state, (sl_app_count){0});
    submit(b, 130, 2);
    sl_window_end_frame(&b->gpu);
    submit(b, 200, 2);
    sl_window_end_frame(&b->gpu);
    submit(b, 300, 3);
    complete_oldest(b);
    assert_result(b, 0, 0);
    complete_oldest(b);
    assert_result(b, 2, 200);
    complete_oldest(b);
    assert_result(b, 2, 200);
    sl_window_close(&b->gpu);
    sl_window_settle(&b->gpu);
    assert_result(b, 3, 300);
}

static void a_spoiled_frame_takes_the_earlier_ones_with_it(void **state) {
    bench *b = open_window(*state, (sl_app_count){.frames = 2});
    submit(b, 100, 1);
    sl_window_end_frame(&b->gpu);
    submit(b, 140, 2);
    b->gpu.window.spoiled = true;
    sl_window_end_frame(&b->gpu);
    for (uint32_t frame = 1; frame <= 2; frame++) {
        assert_false(b->gpu.window.closed);
        submit(b, 140 + 100 * frame, frame);
        sl_window_end_frame(&b->gpu);
    }
    while (b->gpu.receipts) {
        complete_oldest(b);
    }
    assert_true(b->gpu.window.closed);
    assert_result(b, 2, 200);
}

static void a_maximum_outlasts_a_spoiled_frame(void **state) {
    bench *b = open_window(*state, (sl_app_count){.frames = 1});
    b->set.maxima_size = b->set.size;
    submit(b, 70, 1);
    b->gpu.window.spoiled = true;
    sl_window_end_frame(&b->gpu);
    submit(b, 70, 1);
    sl_window_end_frame(&b->gpu);
    complete_oldest(b);
    complete_oldest(b);
    assert_result(b, 1, 70);
}

static void frames_count_from_the_first_that_runs_a_shader(void **state) {
    bench *b = open_window(*state, (sl_app_count){.skip_frames = 2});
    for (int i = 0; i < 5; i++) {
        sl_window_end_frame(&b->gpu);
    }
    assert_int_equal(b->job.frames_skipped, 2);
    submit(b, 100, 1);
    sl_window_end_frame(&b->gpu);
    sl_window_end_frame(&b->gpu);
    complete_oldest(b);
    assert_result(b, 2, 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(the_copy_that_ran_last_has_the_total),
        TEST(a_frame_that_overlaps_the_next_waits_for_it),
        TEST(a_spoiled_frame_takes_the_earlier_ones_with_it),
        TEST(a_maximum_outlasts_a_spoiled_frame),
        TEST(frames_count_from_the_first_that_runs_a_shader),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
