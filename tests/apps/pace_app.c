/* Draws the usual scene, and waits for it in one of the ways that there are:
 * `pace_app WAY [--frames N] [--fragment FILE.spv]`.
 *
 *   fence, queue, device, timeline, poll   waits for each frame at once
 *   ahead    keeps two frames in flight
 *   helper   likewise, while another thread waits for each frame at once
 *   chained  never waits, but each submission needs a semaphore that the one before it signals
 *   sleep    as `fence`, then sleeps several times as long as that took, however busy the machine
 */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "usages/scene.h"

typedef struct app {
    scene s;
    kit_loop loop;
    const char *way;
    const char *fragment;
    VkCommandBuffer commands;
    VkSemaphore timeline; /* counts the frames that have completed */
    VkSemaphore links[2];
    uint64_t submitted;
} app;

static bool is(const app *a, const char *way) {
    return strcmp(a->way, way) == 0;
}

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void await_frame(const app *a, uint64_t number) {
    const VkSemaphoreWaitInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
                                      .semaphoreCount = 1,
                                      .pSemaphores = &a->timeline,
                                      .pValues = &number};
    KIT_CHECK(vkWaitSemaphores(a->s.gpu->device, &info, UINT64_MAX));
}

static void *help(void *data) {
    const app *a = data;
    for (uint64_t number = 1; number <= a->loop.frames; number++) {
        await_frame(a, number);
    }
    return NULL;
}

static void submit(app *a, VkFence fence) {
    const VkCommandBufferSubmitInfo commands = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, .commandBuffer = a->commands};
    const VkSemaphoreSubmitInfo signal = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO,
                                          .semaphore = a->timeline,
                                          .value = ++a->submitted,
                                          .stageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
    const VkSubmitInfo2 info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
                                .commandBufferInfoCount = 1,
                                .pCommandBufferInfos = &commands,
                                .signalSemaphoreInfoCount = 1,
                                .pSignalSemaphoreInfos = &signal};
    KIT_CHECK(vkQueueSubmit2(a->s.gpu->queues[0], 1, &info, fence));
}

static void submit_chained(app *a) {
    const VkPipelineStageFlags stages = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    const VkSubmitInfo info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                               .waitSemaphoreCount = a->submitted > 0,
                               .pWaitSemaphores = &a->links[a->submitted % 2],
                               .pWaitDstStageMask = &stages,
                               .commandBufferCount = 1,
                               .pCommandBuffers = &a->commands,
                               .signalSemaphoreCount = 1,
                               .pSignalSemaphores = &a->links[(a->submitted + 1) % 2]};
    KIT_CHECK(vkQueueSubmit(a->s.gpu->queues[0], 1, &info, VK_NULL_HANDLE));
    a->submitted++;
}

static void draw_frame(app *a) {
    const kit_gpu *gpu = a->s.gpu;
    const double began = seconds();
    if (is(a, "fence") || is(a, "sleep")) {
        kit_submit(gpu, 1, &a->commands);
    } else if (is(a, "chained")) {
        submit_chained(a);
    } else {
        submit(a, is(a, "poll") ? gpu->fence : VK_NULL_HANDLE);
    }
    if (is(a, "sleep")) {
        usleep((useconds_t)(10e3 + 4e6 * (seconds() - began)));
    } else if (is(a, "queue")) {
        KIT_CHECK(vkQueueWaitIdle(gpu->queues[0]));
    } else if (is(a, "device")) {
        KIT_CHECK(vkDeviceWaitIdle(gpu->device));
    } else if (is(a, "timeline")) {
        await_frame(a, a->submitted);
    } else if (is(a, "ahead") || is(a, "helper")) {
        await_frame(a, a->submitted - 1);
    } else if (is(a, "poll")) {
        while (vkGetFenceStatus(gpu->device, gpu->fence) == VK_NOT_READY) {
            usleep(100);
        }
        KIT_CHECK(vkResetFences(gpu->device, 1, &gpu->fence));
    }
}

static void prepare(app *a) {
    scene_open(&a->s, &(kit_needs){.version = VK_API_VERSION_1_3, .every_feature = true});
    const VkSemaphoreTypeCreateInfo type = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                            .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    const VkSemaphoreCreateInfo info = {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type, 0};
    KIT_CREATE(a->s.gpu, Semaphore, &info, &a->timeline);
    const VkSemaphoreCreateInfo binary = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
    KIT_CREATE(a->s.gpu, Semaphore, &binary, &a->links[0]);
    KIT_CREATE(a->s.gpu, Semaphore, &binary, &a->links[1]);
    VkPipeline pipeline = scene_pipeline_of(&a->s, KIT_SHADER("scene.vert"), a->fragment);
    a->commands = kit_record(a->s.gpu, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
    scene_begin_pass(&a->s, a->commands);
    scene_draw(a->commands, pipeline);
    vkCmdEndRenderPass(a->commands);
    kit_end(a->commands);
}

static error_t parse_option(int key, char *value, struct argp_state *state) {
    app *a = state->input;
    if (key == ARGP_KEY_INIT) {
        state->child_inputs[0] = &a->loop;
    } else if (key == 'f' || key == ARGP_KEY_ARG) {
        *(key == 'f' ? &a->fragment : &a->way) = value;
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

int main(int count, char **arguments) {
    static app a = {.way = "fence", .fragment = KIT_SHADER("scene.frag"), .s.loop = &a.loop};
    const struct argp parser = {
        .options = (const struct argp_option[]){{"fragment", 'f', "FILE", 0, "Its shader", 0}, {0}},
        .parser = parse_option,
        .args_doc = "WAY",
        .children = (const struct argp_child[]){{.argp = &kit_loop_options}, {0}}};
    argp_parse(&parser, count, arguments, 0, NULL, &a);
    prepare(&a);
    pthread_t helper;
    const bool helped = is(&a, "helper") && pthread_create(&helper, NULL, help, &a) == 0;
    while (kit_next_frame(&a.loop)) {
        draw_frame(&a);
        kit_show(&a.loop, "drawing");
    }
    if (helped) {
        pthread_join(helper, NULL);
    }
    scene_close(&a.s);
    return EXIT_SUCCESS;
}
