/* The verdict on frames that lavapipe cannot make: it has no display to wait for. */
#include "protocol/meter.h"
#include "tests/unit/unit.h"

static const char *limit(sl_frame_times times) {
    times.gpu_timed = times.gpu_ms > 0;
    return sl_limit_names[sl_limit_of(&times)];
}

#define assert_limit(expected, ...)                                                                \
    assert_string_equal(limit((sl_frame_times){__VA_ARGS__}), expected)

static void whoever_is_busy_limits_wherever_the_app_waits(void **state) {
    (void)state;
    assert_limit("gpu", .frame_ms = 30, .cpu_ms = 4, .gpu_ms = 29, .display_wait_ms = 26,
                 .vsync = true);
    assert_limit("gpu", .frame_ms = 30, .cpu_ms = 30,
                 .gpu_ms = 29); /* it waits on a lock of its own */
    assert_limit("cpu", .frame_ms = 30, .cpu_ms = 29, .gpu_ms = 20, .vsync = true);
    assert_limit("display", .frame_ms = 16.7, .cpu_ms = 8, .gpu_ms = 11, .gpu_wait_ms = 8,
                 .vsync = true);
    assert_limit("gpu", .frame_ms = 30, .cpu_ms = 2, .gpu_wait_ms = 28); /* without timestamps */
    assert_limit("unknown", .frame_ms = 0);
}

static void of_two_that_take_turns_the_longer_limits(void **state) {
    (void)state;
    assert_limit("gpu", .frame_ms = 30, .cpu_ms = 12, .gpu_ms = 17, .drained = true, .vsync = true);
    assert_limit("cpu", .frame_ms = 30, .cpu_ms = 17, .gpu_ms = 12, .drained = true);
    assert_limit("display", .frame_ms = 16.7, .cpu_ms = 5, .gpu_ms = 6, .drained = true,
                 .vsync = true);
    assert_limit("gpu", .frame_ms = 10, .cpu_ms = 1, .gpu_ms = 6, .display_wait_ms = 9);
    assert_limit("display", .frame_ms = 10, .cpu_ms = 1, .gpu_ms = 2, .display_wait_ms = 9);
}

static void the_typical_frame_is_one_that_was_left_alone(void **state) {
    (void)state;
    sl_metered_frame frames[] = {
        {.has_passes = true, .times = {.frame_ms = 90, .gpu_ms = 50, .gpu_timed = true}},
        {.has_passes = true,
         .times = {.frame_ms = 90, .gpu_ms = 70, .gpu_timed = true, .drained = true}},
        {.has_passes = true,
         .times = {.frame_ms = 90, .gpu_ms = 60, .gpu_timed = true, .drained = true}},
        {.times = {.frame_ms = 10, .gpu_ms = 7, .gpu_timed = true, .drained = true}},
        {.times = {.frame_ms = 500, .gpu_ms = 5, .gpu_timed = true, .drained = true}},
        {.times = {.frame_ms = 11, .gpu_ms = 6, .gpu_timed = true, .drained = true}},
    };
    sl_metered metered = {.frames = {frames, SL_COUNT(frames), 0}};
    sl_frame_times typical = sl_metered_typical(&metered);
    assert_true(typical.frame_ms == 11 && typical.gpu_ms == 6 && typical.drained);
    assert_ptr_equal(sl_metered_typical_passes(&metered), &frames[2]);
    frames[4].times.drained = false;
    assert_false(sl_metered_typical(&metered).drained);
    metered.frames.count = 2;
    typical = sl_metered_typical(&metered);
    assert_true(typical.frame_ms == 90 && !typical.drained); /* once is no habit */
}

static void a_frame_with_a_time_that_cannot_be_is_left_out(void **state) {
    sl_metered_frame frames[] = {
        {.number = 1, .times.cpu_ms = -1},
        {.number = 2, .times.frame_ms = 3600e3, .batches = {&(sl_queue_span){"q", -5, 5}, 1, 0}},
        {.number = 3, .times.gpu_wait_ms = 9e15},
        {.number = 4, .batches = {&(sl_queue_span){"q", -1e13, 5}, 1, 0}},
        {.number = 5, .passes = {&(sl_metered_pass){.end_ms = 1e13}, 1, 0}},
        {.number = 6, .spans = {&(sl_host_span){.end_ms = 1e13}, 1, 0}},
    };
    sl_metered metered = {.frames = {frames, SL_COUNT(frames), 0}};
    sl_metered_drop_impossible(*state, &metered);
    assert_int_equal(metered.frames.count, 1);
    assert_int_equal(metered.frames.items[0].number, 2);
    REQUIRE(metered.notes.count == 1, "%zu notes", metered.notes.count);
    assert_contains(metered.notes.items[0], "left out 5 of the timed frames");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(whoever_is_busy_limits_wherever_the_app_waits),
        TEST(of_two_that_take_turns_the_longer_limits),
        TEST(the_typical_frame_is_one_that_was_left_alone),
        TEST(a_frame_with_a_time_that_cannot_be_is_left_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
