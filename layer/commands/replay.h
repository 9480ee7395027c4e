/* Recording an app's command buffer again, with other versions of its pipelines, into one of the
 * layer's. The copy is submitted in its place, and is kept for as long as it stays right.
 * Everything here is locked. */
#ifndef SL_LAYER_COMMANDS_REPLAY_H
#define SL_LAYER_COMMANDS_REPLAY_H

#include "layer/commands/recording.h"

typedef SL_ARRAY(sl_version *) sl_versions;

/* A moment in a workload, whose commands are numbered in the order in which they run, secondaries'
 * included. Command n lies between the moments 2n and 2n + 1. */
typedef size_t sl_moment;

/* Commands of the layer's own, to go between the app's. */
typedef struct sl_insertion {
    sl_moment moment;
    sl_repeat *record;
    const void *arguments;
} sl_insertion;
typedef SL_ARRAY(sl_insertion) sl_insertions;

/* A primary command buffer together with its secondaries. */
typedef struct sl_workload {
    sl_recording *recording;
    SL_ARRAY(sl_binding) bindings; /* its own, then each secondary's in turn */
    const char *refusal;           /* of any of them */
    sl_insertions insertions;      /* for this submission */
    SL_ARRAY(sl_binding) inserted; /* what those bind */
} sl_workload;
typedef SL_ARRAY(sl_workload) sl_workloads;

struct sl_copy_of_commands {
    sl_shared shared;
    VkCommandBuffer handle;
    sl_versions versions;
};

sl_workload sl_workload_gather(sl_arena *arena, sl_recording *primary);

/* A copy that runs these versions, one for each binding, of a workload without a refusal. The
 * recording has the reference. NULL if the driver fails. */
sl_copy_of_commands *sl_replay_copy(const sl_workload *workload, sl_versions versions);

/* A copy with the workload's insertions, for one submission. The arena owns it and holds the
 * versions. NULL if the driver fails. */
VkCommandBuffer sl_replay_once(sl_arena *owner, const sl_workload *workload, sl_versions versions);

/* Lets go of the recording's copy, if it has one. */
void sl_replay_drop(sl_recording *recording);

/* Records vkCmdExecuteCommands, with copies of the app's secondaries. */
void sl_replay_secondaries(sl_replay *replay, const VkCommandBuffer *secondaries, uint32_t count);

#endif
