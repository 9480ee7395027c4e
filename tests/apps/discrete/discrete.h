/* A layer that makes lavapipe as unforgiving as a discrete GPU. It serves one device, and belongs
 * below the validation layer, which then holds everyone to what is pretended here.
 *
 * Each file says what it always does, and which words of the variable DISCRETE add to that. Every
 * hook runs under one lock, except where it waits. */
#ifndef DISCRETE_H
#define DISCRETE_H

#include <stdbool.h>
#include <uthash.h>
#include <vulkan/vk_layer.h>

#define COUNT(array) ((uint32_t)(sizeof(array) / sizeof(*(array))))

enum {
    PADDED_SUBGROUP_SIZE = 32,
    TIMESTAMP_BITS = 36,
};

/* The function of the next layer down, for the device or for its instance. */
#define NEXT(name) ((PFN_vk##name)next_in_device("vk" #name))
#define NEXT_IN_INSTANCE(name) ((PFN_vk##name)next_in_instance("vk" #name))
PFN_vkVoidFunction next_in_device(const char *name);
PFN_vkVoidFunction next_in_instance(const char *name);

/* A hook stands in for its aliases too. A table ends with one that has no name. */
typedef struct hook {
    const char *name;
    PFN_vkVoidFunction function;
} hook;
#define HOOK(name, function)                                                                       \
    { "vk" #name, (PFN_vkVoidFunction)(1 ? (function) : (PFN_vk##name)0) }
extern const hook clock_hooks[], feature_hooks[], memory_hooks[], queue_hooks[], shader_hooks[],
    window_hooks[];

/* Whether DISCRETE has this word. */
bool pretends(const char *word);

/* Ends the app, for what the specification forbids. */
_Noreturn void refuse(const char *what);

/* Holds the lock until the end of the block. */
#define LOCKED __attribute__((cleanup(unlock), unused)) const bool locked = lock()
bool lock(void);
void unlock(const bool *unused);

/* What is known about one of the driver's objects. */
typedef struct record {
    uint64_t handle;
    union {
        struct allocation *memory;
        bool is_for_host; /* a command buffer's writes are followed by a barrier for the host */
        bool is_timestamps;
        VkPipeline twin; /* under the hash of its stages, in place of a handle */
        bool is_late;    /* a fence that was created after the first fault was ordered */
        struct {
            uint64_t hash;
            VkShaderModule padded;
        } module;
        struct {
            uint64_t hash;
            uint32_t creations;
        } pipeline;
    };
    UT_hash_handle hh;
} record;

/* Locked. It is zeroed when first asked for. */
#define RECORD(handle) record_of((uint64_t)(handle))
record *record_of(uint64_t handle);
void forget(uint64_t handle);

/* features.c */
bool asks_for_too_much(const VkDeviceCreateInfo *info);
void spare_driver_features(VkDeviceCreateInfo *request, VkPhysicalDeviceFeatures *room);

/* memory.c, locked: what a submission does first, and what a barrier for the host does. */
void take_host_writes(void);
void show_device_writes(void);
void mark_for_host(VkCommandBuffer commands, bool is_for_host);

/* queues.c */
void create_queues(VkDevice device);
void wait_for_driver(void);

/* faults.c. Gives `function` itself if calls of that name never fail. */
PFN_vkVoidFunction with_faults(const char *name, PFN_vkVoidFunction function);

#endif
