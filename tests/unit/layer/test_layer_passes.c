/* What lavapipe cannot show: clocks that wrap or tick slowly, queues without timestamps, and
 * commands in orders that its validation would object to. */
#include "layer/capture/resources.h"
#include "layer/commands/labels.h"
#include "layer/commands/pass_filter.h"
#include "layer/pipelines/shaders.h"
#include "layer/timing/stamps.h"
#include "layer/timing/timer.h"
#include "tests/unit/unit.h"

#include <math.h>

typedef struct bench {
    sl_arena *arena;
    sl_gpu gpu;
    sl_recording recording;
    sl_known_shader shader;
    sl_pipeline pipeline;
    sl_workload workload;
} bench;

static void clear_gpu(void *gpu) {
    sl_labels_forget(gpu);
    sl_resources_destroy(gpu);
}

/* A command buffer that can bind two pipelines, the first with a known shader. */
static bench *begin(sl_arena *arena) {
    bench *b = SL_NEW(arena, bench);
    b->arena = arena;
    b->gpu.description.name = "gpu";
    sl_resources_create(&b->gpu);
    sl_arena_defer(arena, clear_gpu, &b->gpu);
    b->recording = (sl_recording){.gpu = &b->gpu, .copier.arena = arena, .runs_shaders = true};
    b->recording.last_link = &b->recording.commands;
    SL_PUSH(arena, &b->pipeline.stages, {.shader = &b->shader});
    SL_PUSH(arena, &b->recording.bindings, {.handle = 1, .pipeline = &b->pipeline});
    SL_PUSH(arena, &b->recording.bindings, {.handle = 2});
    return b;
}

static void *add(bench *b, sl_command_role role, size_t size) {
    sl_command_type type = {.role = role};
    return sl_recording_add(&b->recording, sl_arena_copy(b->arena, &type, sizeof type), size);
}

static void bind(bench *b, VkPipelineBindPoint point, int32_t binding) {
    sl_binds *binds = add(b, SL_COMMAND_BIND, sizeof(sl_binds) + sizeof(sl_bind));
    binds->count = 1;
    binds->items[0] = (sl_bind){{.point = point}, binding};
}

static void begin_rendering(bench *b, VkRenderingFlags flags) {
    VkRenderingInfo info = {.flags = flags};
    *(void **)add(b, SL_COMMAND_BEGIN_RENDERING, sizeof(void *)) =
        sl_arena_copy(b->arena, &info, sizeof info);
}

static sl_workloads workloads_of(bench *b) {
    b->workload = sl_workload_gather(b->arena, &b->recording);
    return (sl_workloads){&b->workload, 1, 1};
}

static sl_passes find(bench *b) {
    return sl_passes_find(b->arena, &b->gpu, NULL, workloads_of(b));
}

static void dispatches_are_one_pass_until_something_comes_between(void **state) {
    bench *b = begin(*state);
    bind(b, VK_PIPELINE_BIND_POINT_COMPUTE, 0); /* command 0 */
    add(b, SL_COMMAND_DISPATCH, 0);
    add(b, SL_COMMAND_STATE, 0);
    add(b, SL_COMMAND_DISPATCH, 0); /* 3 */
    add(b, SL_COMMAND_OTHER, 0);
    add(b, SL_COMMAND_DISPATCH, 0);
    bind(b, VK_PIPELINE_BIND_POINT_COMPUTE, 1);
    add(b, SL_COMMAND_DISPATCH, 0);
    sl_passes passes = find(b);
    REQUIRE(passes.count == 3, "%zu passes", passes.count);
    assert_int_equal(passes.items[0]->draws, 2);
    assert_int_equal(passes.items[0]->begin.moment, 2 * 1);
    assert_int_equal(passes.items[0]->end.moment, 2 * 3 + 1);
    assert_true(passes.items[1]->uses.items[0].inherited);
    assert_false(passes.items[2]->uses.items[0].inherited);
    assert_string_equal(passes.items[2]->name, "dispatch 3");
    assert_string_equal(find(b).items[0]->name, "dispatch 4"); /* in the same frame */
}

static void a_pass_whose_start_or_end_is_unseen_has_no_end(void **state) {
    bench *b = begin(*state);
    begin_rendering(b, VK_RENDERING_RESUMING_BIT);
    add(b, SL_COMMAND_END_PASS, 0);
    add(b, SL_COMMAND_END_LABEL, 0); /* which nothing has begun */
    begin_rendering(b, VK_RENDERING_SUSPENDING_BIT);
    add(b, SL_COMMAND_END_PASS, 0);
    sl_passes passes = find(b);
    REQUIRE(passes.count == 2, "%zu passes", passes.count);
    assert_null(passes.items[0]->end.workload);
    assert_null(passes.items[1]->end.workload);
}

static void a_label_matches_whole_parts_of_a_name(void **state) {
    (void)state;
    assert_true(sl_pass_name_matches("Frame/Shadows/near", "Shadows"));
    assert_true(sl_pass_name_matches("Frame/Shadows/near", "Shadows/near"));
    assert_false(sl_pass_name_matches("Frame/Shadows/near", "Shadow"));
    assert_false(sl_pass_name_matches("Frame/Shadows/near", "Frame/near"));
    assert_false(sl_pass_name_matches("render pass 12", "render pass 1"));
}

static void ticks_are_masked_and_scaled(void **state) {
    (void)state;
    uint64_t ticks[] = {0xAB0FFFFFFF00, 0xCD0000000100, 500, 400};
    sl_stamps stamps = {.copy.host = ticks, .valid_bits = 36, .nanoseconds_per_tick = 62.5};
    assert_true(sl_stamps_milliseconds(&stamps, 0) == 0x200 * 62.5 / 1e6);
    stamps.valid_bits = 64;
    assert_true(isnan(sl_stamps_milliseconds(&stamps, 1)));
}

static VKAPI_ATTR VkResult VKAPI_CALL create_fence(VkDevice device, const VkFenceCreateInfo *info,
                                                   const VkAllocationCallbacks *allocator,
                                                   VkFence *fence) {
    (void)device, (void)info, (void)allocator, (void)fence;
    return VK_SUCCESS;
}

static VKAPI_ATTR void VKAPI_CALL destroy_fence(VkDevice device, VkFence fence,
                                                const VkAllocationCallbacks *allocator) {
    (void)device, (void)fence, (void)allocator;
}

static void a_queue_without_timestamps_gets_none_and_the_user_is_told(void **state) {
    bench *b = begin(*state);
    b->gpu.calls.CreateFence = create_fence;
    b->gpu.calls.DestroyFence = destroy_fence;
    SL_PUSH(b->arena, &b->gpu.timestamp_bits, 0);
    bind(b, VK_PIPELINE_BIND_POINT_COMPUTE, 0);
    add(b, SL_COMMAND_DISPATCH, 0);
    sl_error error;
    assert_succeeds(sl_timer_start(&(sl_app_time){.job = 1, .frames = 3}, &error), error);
    sl_app_times report = {0};
    while (!report.done) {
        REQUIRE(b->gpu.frames < 100, "it never gives up");
        sl_passes passes = find(b);
        sl_receipt *receipt =
            sl_timer_admit(b->arena, NULL, (sl_workloads){&b->workload, 1, 1}, passes);
        REQUIRE(receipt && !receipt->stamps && !b->workload.insertions.count, "it has timestamps");
        b->gpu.frames++;
        sl_timer_absorb(receipt);
        sl_arena_destroy(receipt->arena);
        sl_timer_settle(&b->gpu);
        sl_timer_advance(b->arena, &report);
    }
    REQUIRE(report.shaders.count == 1 && report.frames == 0, "%u frames", report.frames);
    assert_contains(report.shaders.items[0].obstacle, "no timestamps");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(dispatches_are_one_pass_until_something_comes_between),
        TEST(a_pass_whose_start_or_end_is_unseen_has_no_end),
        TEST(a_label_matches_whole_parts_of_a_name),
        TEST(ticks_are_masked_and_scaled),
        TEST(a_queue_without_timestamps_gets_none_and_the_user_is_told),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
