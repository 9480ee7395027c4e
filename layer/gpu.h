/* The layer's side of a VkDevice. */
#ifndef SL_LAYER_GPU_H
#define SL_LAYER_GPU_H

#include "layer/count/window.h"
#include "layer/memory.h"
#include "layer/pipelines/objects.h"

#include <vulkan/vk_layer.h>

typedef struct sl_guard sl_guard;
typedef struct sl_hud sl_hud;
typedef struct sl_open_labels sl_open_labels;
typedef struct sl_receipt sl_receipt;
typedef struct sl_resources sl_resources;

typedef enum sl_pass_kind {
    SL_PASS_RENDER,
    SL_PASS_DISPATCH,
    SL_PASS_TRACE,
    SL_PASS_KINDS,
} sl_pass_kind;

/* Frames take turns when a change is compared with what was there before. */
typedef enum sl_side {
    SL_SIDE_AFTER,
    SL_SIDE_BEFORE,
} sl_side;

/* Where the timer stands on one device. Frames go by the number that ended before them. */
typedef struct sl_timed_frames {
    uint64_t first_frame; /* that may be timed */
    uint32_t turns;       /* frames that have been */
    uint64_t next_turn;   /* the frame after the last of them */
    bool is_open;         /* a part of `open_frame` has come back */
    uint64_t open_frame;
    sl_side open_side;
} sl_timed_frames;

typedef struct sl_instance {
    VkInstance handle;
    uint32_t version;
    PFN_vkGetInstanceProcAddr next_address;
    sl_instance_calls calls;
} sl_instance;

struct sl_gpu {
    /* Fixed at creation. */
    sl_arena *arena;
    VkDevice handle;
    VkPhysicalDevice physical;
    PFN_vkGetPhysicalDeviceSurfaceCapabilitiesKHR query_surface;
    sl_device_calls calls;
    PFN_vkSetDeviceLoaderData set_loader_data;
    sl_device description;
    VkPhysicalDeviceMemoryProperties memory;
    sl_numbers families;       /* that the app has queues of */
    sl_numbers family_flags;   /* for every family: its VkQueueFlags */
    sl_numbers timestamp_bits; /* for every family; 0 if it cannot take and copy timestamps */
    double timestamp_period;   /* in nanoseconds */
    bool calibrates;           /* it has VK_EXT_calibrated_timestamps, for the monotonic clock */
    bool is_cpu;
    bool is_group;
    bool has_statistics_queries;
    bool can_query_dispatches;
    const char *unsupported; /* why all its pipelines pass through untouched, or NULL */

    /* Without the lock. */
    sl_objects objects;
    sl_resources *resources;
    sl_map command_pools;
    atomic_bool has_unknown_commands; /* a replay would drop them */
    atomic_bool counts_at_bind;       /* since some of its command buffers cannot be replayed */
    _Atomic(sl_open_labels *) labels; /* changed under the lock */

    /* Under the lock. */
    bool presents; /* it has had a swapchain */
    bool vsync;    /* the last of them, as in sl_frame_times */
    bool has_occlusion_queries;
    uint64_t frames; /* that have ended */
    double frame_ended_at;
    bool frame_has_work;
    uint32_t frame_passes[SL_PASS_KINDS]; /* so far, while they are followed */
    sl_window window;
    struct sl_history *history; /* while frames are watched or captured */
    sl_footage *footage;        /* of the frame under way, or NULL */
    sl_timed_frames timed;
    sl_pipeline *pipelines;
    sl_recording *replayed; /* the command buffers that have a copy */
    sl_receipt *receipts;   /* oldest first */
    uint64_t receipts_issued;
    uint64_t receipts_completed;
    sl_guard *guards;
    sl_hud *hud;              /* or NULL */
    VkCommandPool *own_pools; /* one for each of `families`, made when needed */
    sl_heap heaps[SL_HEAP_KINDS];
    uint32_t borrowed; /* pipelines that the builder is working on */
    sl_gpu *prev, *next;
};

/* The loader keeps the same pointer at the start of an instance and its physical devices, and
 * another at the start of a device, its queues and its command buffers. */
static inline uint64_t sl_dispatch_key(const void *dispatchable) {
    return *(const uintptr_t *)dispatchable;
}

/* Appends the number unless it is there. */
static inline void sl_numbers_add(sl_arena *arena, sl_numbers *numbers, uint32_t number) {
    SL_EACH (other, *numbers) {
        if (*other == number) {
            return;
        }
    }
    SL_PUSH(arena, numbers, number);
}

sl_gpu *sl_gpu_find(const void *dispatchable);

VkResult sl_gpu_create(const sl_instance *instance, VkPhysicalDevice physical,
                       const VkDeviceCreateInfo *info, const VkAllocationCallbacks *allocator,
                       VkDevice *device);

/* Has the arena destroy a driver's object, before anything that it already holds. `destroy` is any
 * of the vkDestroy functions, or vkFreeMemory. */
#define SL_OWN(arena, gpu, destroy, handle)                                                        \
    sl_gpu_own((arena), (gpu), (PFN_vkVoidFunction)(destroy), (uint64_t)(handle))
void sl_gpu_own(sl_arena *arena, sl_gpu *gpu, PFN_vkVoidFunction destroy, uint64_t handle);

/* Locked, as is every use of the result and the arena's end. NULL if the driver refuses. */
VkCommandBuffer sl_gpu_command_buffer(sl_arena *arena, sl_gpu *gpu, uint32_t family,
                                      VkCommandBufferLevel level);

/* The same for a primary buffer that is begun, for one submission. */
VkCommandBuffer sl_gpu_begin_commands(sl_arena *arena, sl_gpu *gpu, uint32_t family);

/* Whether its queues can draw or compute. */
bool sl_gpu_family_is_general(const sl_gpu *gpu, uint32_t family);

/* Locked. Lets go of the layer's command buffers and memory, as far as nothing is using them. */
void sl_gpu_trim(sl_gpu *gpu);

#endif
