/* The layer's side of an app's command buffer: which pipelines it binds and, so that it can be
 * recorded again with others, all of its commands.
 *
 * Vulkan lets only one thread at a time record a command buffer, and none while it is being
 * submitted, so nothing here needs the lock except `copy`. */
#ifndef SL_LAYER_COMMANDS_RECORDING_H
#define SL_LAYER_COMMANDS_RECORDING_H

#include "generated/commands.h"
#include "layer/pipelines/pipelines.h"

#include <stdalign.h>

typedef struct sl_command_pool sl_command_pool;
typedef struct sl_copy_of_commands sl_copy_of_commands;

/* A command buffer of the layer's, being recorded. */
typedef struct sl_replay {
    const sl_device_calls *calls;
    VkCommandBuffer target;
    const sl_recording *source;
    sl_version *const *versions; /* one for each of the source's bindings */
    struct sl_replay_progress *progress;
} sl_replay;

typedef void sl_repeat(sl_replay *replay, const void *arguments);

/* What a command means for the passes that it lies in. Where a type is given, the arguments start
 * with one. */
typedef enum sl_command_role {
    SL_COMMAND_OTHER,   /* it copies, clears, waits or the like */
    SL_COMMAND_STATE,   /* it only sets something for later commands */
    SL_COMMAND_BIND,    /* sl_binds */
    SL_COMMAND_EXECUTE, /* sl_execution */
    SL_COMMAND_DRAW,
    SL_COMMAND_DISPATCH,
    SL_COMMAND_TRACE,
    SL_COMMAND_BEGIN_FEEDBACK,    /* no pipeline can be bound until that ends */
    SL_COMMAND_BEGIN_RENDER_PASS, /* const VkRenderPassBeginInfo * */
    SL_COMMAND_BEGIN_RENDERING,   /* const VkRenderingInfo * */
    SL_COMMAND_END_PASS,
    SL_COMMAND_BEGIN_LABEL,  /* const VkDebugUtilsLabelEXT * */
    SL_COMMAND_BEGIN_MARKER, /* const VkDebugMarkerMarkerInfoEXT * */
    SL_COMMAND_END_LABEL,
} sl_command_role;

typedef struct sl_command_type {
    sl_repeat *repeat;
    sl_command_role role;
    sl_command_id id; /* which says what struct its arguments are */
    const char *name;
} sl_command_type;

typedef struct sl_command {
    struct sl_command *next;
    const sl_command_type *type;
    alignas(uint64_t) char arguments[];
} sl_command;

typedef struct sl_binding {
    uint64_t handle;       /* the app's */
    sl_pipeline *pipeline; /* NULL if it is of unknown origin */
    sl_version *version;   /* what the driver was given; NULL for the app's own */
} sl_binding;

enum {
    SL_RECENT_BINDING_BITS = 6,
    SL_UNBOUND = -1,
};

/* Where a pipeline or a shader object is bound. */
typedef struct sl_slot {
    VkPipelineBindPoint point;
    VkShaderStageFlagBits stage; /* of a shader object; 0 for a pipeline */
} sl_slot;

typedef struct sl_bind {
    sl_slot slot;
    int32_t binding; /* of the recording's, or SL_UNBOUND */
} sl_bind;

typedef struct sl_binds {
    uint32_t count;
    sl_bind items[];
} sl_binds;

typedef struct sl_execution {
    size_t first; /* of the recording's secondaries */
    uint32_t count;
} sl_execution;

struct sl_recording {
    /* What every command touches comes first. */
    const sl_device_calls *calls;
    const char *refusal; /* why its commands are not kept, to follow "because of"; or NULL */
    bool runs_shaders;
    char *room;
    size_t room_size;
    sl_command **last_link;

    sl_command *commands;
    const VkCommandBufferBeginInfo *begin;
    SL_ARRAY(sl_binding) bindings; /* most pipelines only once */
    SL_ARRAY(VkCommandBuffer) secondaries;
    uint32_t recent_bindings[1 << SL_RECENT_BINDING_BITS]; /* indices, by the handle's hash */
    sl_copier copier;                                      /* its arena owns all of the above */
    uint32_t submissions;                                  /* counted as far as 2, under the lock */

    sl_gpu *gpu;
    VkCommandBuffer handle;
    VkCommandBufferLevel level;
    uint32_t family;
    bool is_protected;
    sl_command_pool *pool;
    sl_recording *prev, *next; /* in its pool */

    _Atomic(sl_copy_of_commands *) copy; /* changed under the lock */
    sl_recording *prev_replayed, *next_replayed;
};

extern sl_map sl_recordings;

static inline sl_recording *sl_recording_find(VkCommandBuffer handle) {
    return sl_map_find(&sl_recordings, (uintptr_t)handle);
}

/* Appends a command, and returns the room for its arguments. */
void *sl_recording_add(sl_recording *recording, const sl_command_type *type, size_t size);

/* Copies what the arguments point to. */
void sl_recording_follow(sl_recording *recording, const sl_schema *schema, void *arguments);

/* Records a command that puts a pipeline or shader object, by its handle, into the slot. */
void sl_replay_bind(const sl_replay *replay, sl_slot slot, uint64_t handle);

/* Forgets the command buffers that the app has left behind on a device. */
void sl_recordings_clear(sl_gpu *gpu);

#endif
