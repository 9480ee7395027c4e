#include "layer/commands/replay.h"

#include <string.h>
#include <utlist.h>

struct sl_replay_progress {
    sl_arena *owner;
    sl_version *const *next_versions;
    sl_insertions insertions; /* those still to come */
    sl_moment next_moment;
    bool failed;
};

static void gather(sl_arena *arena, const sl_recording *recording, sl_workload *workload) {
    if (!workload->refusal) {
        workload->refusal = recording ? recording->refusal : "a secondary that has been freed";
    }
    if (!recording) {
        return;
    }
    SL_EACH (binding, recording->bindings) {
        SL_PUSH(arena, &workload->bindings, *binding);
    }
    SL_EACH (secondary, recording->secondaries) {
        gather(arena, sl_recording_find(*secondary), workload);
    }
}

sl_workload sl_workload_gather(sl_arena *arena, sl_recording *primary) {
    sl_workload workload = {.recording = primary};
    gather(arena, primary, &workload);
    return workload;
}

static void insert_at(sl_replay *replay, sl_moment moment) {
    sl_insertions *rest = &replay->progress->insertions;
    for (; rest->count && rest->items->moment == moment; rest->items++, rest->count--) {
        rest->items->record(replay, rest->items->arguments);
    }
}

/* It meets the bindings in the order in which `gather` did. */
static VkCommandBuffer record(const sl_recording *source, struct sl_replay_progress *progress) {
    sl_replay replay = {
        .calls = source->calls,
        .target =
            sl_gpu_command_buffer(progress->owner, source->gpu, source->family, source->level),
        .source = source,
        .versions = progress->next_versions,
        .progress = progress,
    };
    progress->next_versions += source->bindings.count;
    if (!replay.target ||
        replay.calls->BeginCommandBuffer(replay.target, source->begin) != VK_SUCCESS) {
        progress->failed = true;
        return NULL;
    }
    for (const sl_command *command = source->commands; command && !progress->failed;
         command = command->next) {
        sl_moment before = progress->next_moment;
        progress->next_moment += 2;
        insert_at(&replay, before);
        command->type->repeat(&replay, command->arguments);
        insert_at(&replay, before + 1);
    }
    progress->failed =
        progress->failed || replay.calls->EndCommandBuffer(replay.target) != VK_SUCCESS;
    return replay.target;
}

/* Even one that has not changed is copied: executing the app's own from a second primary would
 * invalidate the first. */
void sl_replay_secondaries(sl_replay *replay, const VkCommandBuffer *secondaries, uint32_t count) {
    struct sl_replay_progress *progress = replay->progress;
    VkCommandBuffer *copies = SL_NEW_ARRAY(progress->owner, VkCommandBuffer, count);
    for (uint32_t i = 0; i < count && !progress->failed; i++) {
        copies[i] = record(sl_recording_find(secondaries[i]), progress);
    }
    if (!progress->failed) {
        replay->calls->CmdExecuteCommands(replay->target, count, copies);
    }
}

static bool runs(const sl_copy_of_commands *copy, sl_versions versions) {
    return copy && copy->versions.count == versions.count &&
           memcmp(copy->versions.items, versions.items, versions.count * sizeof *versions.items) ==
               0;
}

sl_copy_of_commands *sl_replay_copy(const sl_workload *workload, sl_versions versions) {
    sl_recording *recording = workload->recording;
    if (runs(recording->copy, versions)) {
        return recording->copy;
    }
    sl_replay_drop(recording);
    sl_copy_of_commands *copy = SL_SHARED_NEW(sl_copy_of_commands);
    sl_arena *arena = copy->shared.arena;
    SL_EACH (version, versions) {
        SL_PUSH(arena, &copy->versions, sl_hold(arena, *version));
    }
    struct sl_replay_progress progress = {.owner = arena, .next_versions = versions.items};
    copy->handle = record(recording, &progress);
    if (progress.failed) {
        sl_release(copy);
        return NULL;
    }
    recording->copy = copy;
    DL_APPEND2(recording->gpu->replayed, recording, prev_replayed, next_replayed);
    return copy;
}

static int compare_moments(const void *a, const void *b) {
    sl_moment first = ((const sl_insertion *)a)->moment;
    sl_moment second = ((const sl_insertion *)b)->moment;
    return (first > second) - (first < second);
}

VkCommandBuffer sl_replay_once(sl_arena *owner, const sl_workload *workload, sl_versions versions) {
    SL_EACH (version, versions) {
        sl_hold(owner, *version);
    }
    SL_EACH (binding, workload->inserted) {
        sl_hold(owner, binding->version);
    }
    SL_SORT(workload->insertions, compare_moments);
    struct sl_replay_progress progress = {
        .owner = owner, .next_versions = versions.items, .insertions = workload->insertions};
    VkCommandBuffer handle = record(workload->recording, &progress);
    return progress.failed ? NULL : handle;
}

void sl_replay_drop(sl_recording *recording) {
    if (recording->copy) {
        DL_DELETE2(recording->gpu->replayed, recording, prev_replayed, next_replayed);
        /* Last, since the app's thread frees the recording once it sees no copy. */
        sl_release(atomic_exchange(&recording->copy, NULL));
    }
}
