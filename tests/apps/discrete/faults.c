/* Calls that fail on a test's order.
 *
 * The order is a file, named by DISCRETE_FAULTS, which is removed when it is read. It holds two
 * numbers: how many calls that can run out of memory are still to succeed, and how many then fail.
 * It is for an app that has all that it needs, so that these calls are a layer's. A submission is
 * among them only if its fence is newer than the first order. Each failure is printed.
 * DISCRETE_FAULTY, if it is set, lists the only calls that count.
 *
 * With DISCRETE_LOSS=N the device is lost at the Nth submission. */
#include "discrete/discrete.h"

#include <stdio.h>
#include <unistd.h>

/* Stands for any function of up to six integers and pointers. */
#define ARGUMENTS uint64_t a, uint64_t b, uint64_t c, uint64_t d, uint64_t e, uint64_t f
typedef VkResult any_function(ARGUMENTS);

/* clang-format off */
#define ALLOCATING(X)                                                                              \
    X(AllocateCommandBuffers) X(AllocateDescriptorSets) X(AllocateMemory) X(BeginCommandBuffer)    \
    X(BindBufferMemory) X(BindImageMemory) X(CreateBuffer) X(CreateCommandPool)                    \
    X(CreateComputePipelines) X(CreateDescriptorPool) X(CreateDescriptorSetLayout)                 \
    X(CreateFramebuffer) X(CreateGraphicsPipelines) X(CreateImage) X(CreateImageView)              \
    X(CreatePipelineLayout) X(CreateQueryPool) X(CreateRenderPass) X(CreateSemaphore)              \
    X(CreateShaderModule) X(EndCommandBuffer) X(MapMemory)
#define WAITING(X) X(DeviceWaitIdle) X(GetFenceStatus) X(QueueWaitIdle) X(WaitForFences)
#define ALL(X) ALLOCATING(X) WAITING(X) X(CreateFence) X(QueueSubmit)
/* clang-format on */

#define DECLARE(name) static any_function *real_##name;
ALL(DECLARE)

static bool has_had_order;
static unsigned long successes, failures, submissions;

static void take_order(void) {
    const char *path = getenv("DISCRETE_FAULTS");
    FILE *file = path ? fopen(path, "r") : NULL;
    char text[64], *rest;
    if (file && fgets(text, sizeof text, file)) {
        successes = strtoul(text, &rest, 10);
        failures = strtoul(rest, NULL, 10);
        has_had_order = true;
        unlink(path);
    }
    if (file) {
        fclose(file);
    }
}

static bool fails(const char *name) {
    LOCKED;
    const char *faulty = getenv("DISCRETE_FAULTY");
    take_order();
    if (faulty && !strstr(faulty, name)) {
        return false;
    }
    if (successes || !failures) {
        successes -= successes > 0;
        return false;
    }
    failures--;
    fprintf(stderr, "discrete: vk%s fails\n", name);
    return true;
}

static bool is_lost(void) {
    LOCKED;
    const char *loss = getenv("DISCRETE_LOSS");
    return loss && submissions >= strtoul(loss, NULL, 10);
}

#define MAY_FAIL(name)                                                                             \
    static VkResult faulty_##name(ARGUMENTS) {                                                     \
        return fails(#name) ? VK_ERROR_OUT_OF_DEVICE_MEMORY : real_##name(a, b, c, d, e, f);       \
    }
ALLOCATING(MAY_FAIL)

/* A lost device has stopped, so the driver's work must have ended too. */
#define MAY_BE_LOST(name)                                                                          \
    static VkResult faulty_##name(ARGUMENTS) {                                                     \
        if (!is_lost()) {                                                                          \
            return real_##name(a, b, c, d, e, f);                                                  \
        }                                                                                          \
        wait_for_driver();                                                                         \
        return VK_ERROR_DEVICE_LOST;                                                               \
    }
WAITING(MAY_BE_LOST)

static VkResult faulty_CreateFence(VkDevice device, const VkFenceCreateInfo *info,
                                   const VkAllocationCallbacks *allocator, VkFence *fence) {
    LOCKED;
    if (fails("CreateFence")) {
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    }
    const VkResult result = NEXT(CreateFence)(device, info, allocator, fence);
    RECORD(*fence)->is_late = has_had_order;
    return result;
}

static VkResult faulty_QueueSubmit(ARGUMENTS) {
    LOCKED;
    const uint64_t fence = d;
    submissions++;
    return is_lost() ? VK_ERROR_DEVICE_LOST
           : fence && RECORD(fence)->is_late && fails("QueueSubmit")
               ? VK_ERROR_OUT_OF_DEVICE_MEMORY
               : real_QueueSubmit(a, b, c, d, e, f);
}

PFN_vkVoidFunction with_faults(const char *name, PFN_vkVoidFunction function) {
#define WRAP(each)                                                                                 \
    if (!strcmp(name, "vk" #each)) {                                                               \
        real_##each = (any_function *)function;                                                    \
        return (PFN_vkVoidFunction)faulty_##each;                                                  \
    }
    ALL(WRAP)
    return function;
}
