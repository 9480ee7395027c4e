/* How work reaches a queue. */
#include "usages/scenario.h"

enum {
    IN_FLIGHT = 3,
};

static VkSemaphore create_semaphore(const scene *s, const void *chain) {
    const VkSemaphoreCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO,
                                        .pNext = chain};
    VkSemaphore semaphore;
    KIT_CREATE(s->gpu, Semaphore, &info, &semaphore);
    return semaphore;
}

static VkSubmitInfo batch_of(const VkCommandBuffer *commands) {
    return (VkSubmitInfo){
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .commandBufferCount = 1,
        .pCommandBuffers = commands,
    };
}

static void wait_for(VkSubmitInfo *batch, const VkSemaphore *semaphore) {
    static const VkPipelineStageFlags everything = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    batch->waitSemaphoreCount = 1;
    batch->pWaitSemaphores = semaphore;
    batch->pWaitDstStageMask = &everything;
}

/* A frame as two buffers: the first draws, the second only copies the picture. */
static void record_halves(const scene *s, VkCommandBuffer halves[2]) {
    halves[0] = scene_begin(s);
    scene_draw(halves[0], scene_pipeline(s));
    vkCmdEndRenderPass(halves[0]);
    kit_end(halves[0]);
    halves[1] = kit_record(s->gpu, 0);
    kit_target_read(&s->target, halves[1]);
    kit_end(halves[1]);
}

/* Two batches in one call, joined by a semaphore. */
static void submit2(scene *s) {
    const VkPhysicalDeviceVulkan13Features features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
        .synchronization2 = VK_TRUE,
    };
    scene_open(s, &(kit_needs){.version = VK_API_VERSION_1_3, .chain = &features});
    VkCommandBuffer halves[2];
    record_halves(s, halves);
    const VkSemaphoreSubmitInfo drawn = {
        .sType = VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO,
        .semaphore = create_semaphore(s, NULL),
        .stageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
    };
    VkCommandBufferSubmitInfo buffers[2];
    VkSubmitInfo2 batches[2];
    for (uint32_t i = 0; i < 2; i++) {
        buffers[i] = (VkCommandBufferSubmitInfo){
            .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO,
            .commandBuffer = halves[i],
        };
        batches[i] = (VkSubmitInfo2){
            .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
            .waitSemaphoreInfoCount = i,
            .pWaitSemaphoreInfos = &drawn,
            .commandBufferInfoCount = 1,
            .pCommandBufferInfos = &buffers[i],
            .signalSemaphoreInfoCount = 1 - i,
            .pSignalSemaphoreInfos = &drawn,
        };
    }
    while (kit_next_frame(s->loop)) {
        KIT_CHECK(vkQueueSubmit2(s->gpu->queues[0], 2, batches, s->gpu->fence));
        kit_wait(s->gpu, s->gpu->fence);
        scene_show(s);
    }
}

/* Three submissions, of which only the first is a frame: a draw, a copy, and a bare fence. */
static void submit_halves(scene *s, VkQueue drawing, VkQueue copying) {
    VkCommandBuffer halves[2];
    record_halves(s, halves);
    VkSemaphore drawn = create_semaphore(s, NULL);
    VkSubmitInfo draw = batch_of(&halves[0]), copy = batch_of(&halves[1]);
    draw.signalSemaphoreCount = 1;
    draw.pSignalSemaphores = &drawn;
    wait_for(&copy, &drawn);
    while (kit_next_frame(s->loop)) {
        KIT_CHECK(vkQueueSubmit(drawing, 1, &draw, VK_NULL_HANDLE));
        KIT_CHECK(vkQueueSubmit(copying, 1, &copy, VK_NULL_HANDLE));
        KIT_CHECK(vkQueueSubmit(copying, 0, NULL, s->gpu->fence));
        kit_wait(s->gpu, s->gpu->fence);
        scene_show(s);
    }
}

static void idle_submissions(scene *s) {
    scene_open(s, &(kit_needs){0});
    submit_halves(s, s->gpu->queues[0], s->gpu->queues[0]);
}

static void two_queues(scene *s) {
    scene_open(s, &(kit_needs){.queues = 2});
    submit_halves(s, s->gpu->queues[1], s->gpu->queues[0]);
}

static void record_dispatch(const scene *s, VkCommandBuffer commands, VkPipeline pipeline) {
    kit_begin(commands, 0);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    scene_bind(s, commands, VK_PIPELINE_BIND_POINT_COMPUTE);
    kit_barrier(commands, kit_compute_write, kit_compute_write);
    vkCmdDispatch(commands, SCENE_GROUPS, 1, 1);
    kit_barrier(commands, kit_compute_write, kit_host_read);
    kit_end(commands);
}

/* Two families of queues run one pipeline at once, and the later submission is waited for first.
 * Only the compute queue's words are shown. */
static void async_compute(scene *s) {
    scene_open(s, &(kit_needs){.other_family = 1});
    scene other = *s;
    other.inputs = kit_inputs_create(s->gpu, s->inputs.storage.size);
    const VkCommandPoolCreateInfo of_compute = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                                .queueFamilyIndex = 1};
    VkCommandPool pool;
    KIT_CREATE(s->gpu, CommandPool, &of_compute, &pool);
    const VkFenceCreateInfo unsignalled = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkFence fence;
    KIT_CREATE(s->gpu, Fence, &unsignalled, &fence);

    VkComputePipelineCreateInfo info = scene_describe_compute(s);
    VkPipeline pipeline = kit_compute_create(s->gpu, &info);
    VkCommandBuffer early = kit_commands(s->gpu, pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    VkCommandBuffer late = kit_commands(s->gpu, s->gpu->pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    record_dispatch(s, early, pipeline);
    record_dispatch(&other, late, pipeline);
    const VkSubmitInfo batch = batch_of(&early);
    while (kit_next_frame(s->loop)) {
        KIT_CHECK(vkQueueSubmit(s->gpu->other_queue, 1, &batch, fence));
        kit_submit(s->gpu, 1, &late);
        kit_wait(s->gpu, fence);
        scene_show(s);
    }
}

static VkCommandBuffer record_simultaneous(const scene *s) {
    VkCommandBuffer commands = kit_record(s->gpu, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
    scene_begin_pass(s, commands);
    scene_draw(commands, scene_pipeline(s));
    scene_end(s, commands);
    return commands;
}

/* Each turn of the loop submits one buffer three times, and only then waits. */
static void in_flight(scene *s) {
    scene_open(s, &(kit_needs){0});
    VkCommandBuffer commands = record_simultaneous(s);
    const VkSubmitInfo batch = batch_of(&commands);
    while (kit_next_frame(s->loop)) {
        for (uint32_t i = 0; i < IN_FLIGHT; i++) {
            KIT_CHECK(vkQueueSubmit(s->gpu->queues[0], 1, &batch, VK_NULL_HANDLE));
        }
        KIT_CHECK(vkQueueWaitIdle(s->gpu->queues[0]));
        scene_show(s);
    }
}

/* The same, but none of the three can start until the host signals, after the last is submitted.
 * Whoever waits for one of them inside vkQueueSubmit waits for ever. */
static void wait_before_signal(scene *s) {
    const VkPhysicalDeviceVulkan12Features features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
        .timelineSemaphore = VK_TRUE,
    };
    scene_open(s, &(kit_needs){.version = VK_API_VERSION_1_2, .chain = &features});
    const VkSemaphoreTypeCreateInfo timeline = {
        .sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
        .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE,
    };
    VkSemaphoreSignalInfo gate = {
        .sType = VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO,
        .semaphore = create_semaphore(s, &timeline),
    };
    const VkTimelineSemaphoreSubmitInfo values = {
        .sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
        .waitSemaphoreValueCount = 1,
        .pWaitSemaphoreValues = &gate.value,
    };
    VkCommandBuffer commands = record_simultaneous(s);
    VkSubmitInfo batch = batch_of(&commands);
    batch.pNext = &values;
    wait_for(&batch, &gate.semaphore);
    while (kit_next_frame(s->loop)) {
        gate.value++;
        for (uint32_t i = 1; i <= IN_FLIGHT; i++) {
            KIT_CHECK(vkQueueSubmit(s->gpu->queues[0], 1, &batch,
                                    i == IN_FLIGHT ? s->gpu->fence : VK_NULL_HANDLE));
        }
        KIT_CHECK(vkSignalSemaphore(s->gpu->device, &gate));
        kit_wait(s->gpu, s->gpu->fence);
        scene_show(s);
    }
}

const scenario submission_scenarios[] = {
    {"submit2", submit2},
    {"idle-submissions", idle_submissions},
    {"two-queues", two_queues},
    {"async-compute", async_compute},
    {"in-flight", in_flight},
    {"wait-before-signal", wait_before_signal},
    {0},
};
