/* The commands that name a pipeline or another command buffer. An edit goes in right here; counters
 * do so only on a device whose command buffers cannot be replayed. */
#include "layer/commands/replay.h"
#include "layer/count/job.h"
#include "layer/pipelines/versions.h"

#include <stdlib.h>

static sl_version *choose_version(const sl_recording *recording, sl_pipeline *pipeline) {
    bool may_count = recording->gpu->counts_at_bind && sl_may_count();
    if (!pipeline || recording->is_protected || !(pipeline->edited || may_count)) {
        return NULL;
    }
    sl_lock();
    sl_version *counted = may_count ? sl_window_version_at_bind(pipeline) : NULL;
    sl_version *version = sl_retain(counted ? counted : pipeline->edited);
    sl_unlock();
    return version;
}

/* Returns the index of the handle's binding. */
static uint32_t bind(sl_recording *recording, sl_object_kind kind, uint64_t handle) {
    uint32_t *recent = &recording->recent_bindings[sl_handle_hash(handle, SL_RECENT_BINDING_BITS)];
    if (*recent < recording->bindings.count &&
        recording->bindings.items[*recent].handle == handle) {
        return *recent;
    }
    sl_arena *arena = recording->copier.arena;
    sl_pipeline *pipeline = sl_hold(arena, SL_FIND(&recording->gpu->objects, kind, handle));
    sl_version *version = sl_hand_over(arena, choose_version(recording, pipeline));
    *recent = (uint32_t)recording->bindings.count;
    SL_PUSH(arena, &recording->bindings, {handle, pipeline, version});

    /* The draw that follows may be one that the layer does not see. */
    recording->runs_shaders |= recording->gpu->has_unknown_commands;
    return *recent;
}

static uint64_t bound_handle(const sl_recording *recording, uint32_t binding) {
    const sl_binding *bound = &recording->bindings.items[binding];
    return bound->version ? bound->version->handle : bound->handle;
}

static uint64_t replayed_handle(const sl_replay *replay, uint32_t binding) {
    const sl_version *version = replay->versions[binding];
    return version ? version->handle : replay->source->bindings.items[binding].handle;
}

void sl_replay_bind(const sl_replay *replay, sl_slot slot, uint64_t handle) {
#ifdef VK_EXT_shader_object
    if (slot.stage) {
        replay->calls->CmdBindShadersEXT(replay->target, 1, &slot.stage,
                                         &(VkShaderEXT){(VkShaderEXT)handle});
        return;
    }
#endif
    replay->calls->CmdBindPipeline(replay->target, slot.point, (VkPipeline)handle);
}

static sl_binds *keep_binds(sl_recording *recording, const sl_command_type *type, uint32_t count) {
    sl_binds *kept = sl_recording_add(recording, type, sizeof *kept + count * sizeof *kept->items);
    kept->count = count;
    return kept;
}

static void repeat_bind_pipeline(sl_replay *replay, const void *arguments) {
    const sl_bind *kept = ((const sl_binds *)arguments)->items;
    sl_replay_bind(replay, kept->slot, replayed_handle(replay, kept->binding));
}

static VKAPI_ATTR void VKAPI_CALL bind_pipeline(VkCommandBuffer handle, VkPipelineBindPoint point,
                                                VkPipeline pipeline) {
    sl_recording *recording = sl_recording_find(handle);
    uint32_t binding = bind(recording, SL_OBJECT_PIPELINE, (uint64_t)pipeline);
    if (!recording->refusal) {
        static const sl_command_type type = {.repeat = repeat_bind_pipeline,
                                             .role = SL_COMMAND_BIND};
        keep_binds(recording, &type, 1)->items[0] = (sl_bind){{.point = point}, (int32_t)binding};
    }
    recording->calls->CmdBindPipeline(handle, point, (VkPipeline)bound_handle(recording, binding));
}

#ifdef VK_EXT_shader_object
enum {
    STAGE_LIMIT = 32, /* each is a different bit of a 32-bit mask */
};

static void repeat_bind_shaders(sl_replay *replay, const void *arguments) {
    const sl_binds *kept = arguments;
    VkShaderStageFlagBits stages[STAGE_LIMIT];
    VkShaderEXT shaders[STAGE_LIMIT];
    for (uint32_t i = 0; i < kept->count; i++) {
        int32_t binding = kept->items[i].binding;
        stages[i] = kept->items[i].slot.stage;
        shaders[i] = (VkShaderEXT)(binding == SL_UNBOUND ? 0 : replayed_handle(replay, binding));
    }
    replay->calls->CmdBindShadersEXT(replay->target, kept->count, stages, shaders);
}

static VKAPI_ATTR void VKAPI_CALL bind_shaders(VkCommandBuffer handle, uint32_t count,
                                               const VkShaderStageFlagBits *stages,
                                               const VkShaderEXT *shaders) {
    sl_recording *recording = sl_recording_find(handle);
    count = SL_MIN(count, STAGE_LIMIT);
    static const sl_command_type type = {.repeat = repeat_bind_shaders, .role = SL_COMMAND_BIND};
    sl_binds *kept = recording->refusal ? NULL : keep_binds(recording, &type, count);
    VkShaderEXT chosen[STAGE_LIMIT];
    for (uint32_t i = 0; i < count; i++) {
        int32_t binding = shaders && shaders[i]
                              ? (int32_t)bind(recording, SL_OBJECT_SHADER, (uint64_t)shaders[i])
                              : SL_UNBOUND;
        chosen[i] = (VkShaderEXT)(binding == SL_UNBOUND ? 0 : bound_handle(recording, binding));
        if (kept) {
            VkPipelineBindPoint point = stages[i] == VK_SHADER_STAGE_COMPUTE_BIT
                                            ? VK_PIPELINE_BIND_POINT_COMPUTE
                                            : VK_PIPELINE_BIND_POINT_GRAPHICS;
            kept->items[i] = (sl_bind){{point, stages[i]}, binding};
        }
    }
    recording->calls->CmdBindShadersEXT(handle, count, stages, chosen);
}
#endif

static void repeat_execute(sl_replay *replay, const void *arguments) {
    const sl_execution *kept = arguments;
    sl_replay_secondaries(replay, replay->source->secondaries.items + kept->first, kept->count);
}

static VKAPI_ATTR void VKAPI_CALL execute(VkCommandBuffer handle, uint32_t count,
                                          const VkCommandBuffer *secondaries) {
    sl_recording *recording = sl_recording_find(handle);
    if (!recording->refusal) {
        static const sl_command_type type = {.repeat = repeat_execute, .role = SL_COMMAND_EXECUTE};
        sl_execution *kept = sl_recording_add(recording, &type, sizeof *kept);
        *kept = (sl_execution){recording->secondaries.count, count};
    }
    for (uint32_t i = 0; i < count; i++) {
        SL_PUSH(recording->copier.arena, &recording->secondaries, secondaries[i]);
        recording->runs_shaders |= sl_recording_find(secondaries[i])->runs_shaders;
    }
    recording->calls->CmdExecuteCommands(handle, count, secondaries);
}

const sl_hook sl_binding_hooks[] = {
    SL_HOOK(CmdBindPipeline, bind_pipeline),
#ifdef VK_EXT_shader_object
    SL_HOOK(CmdBindShadersEXT, bind_shaders),
#endif
    SL_HOOK(CmdExecuteCommands, execute),
    {0},
};
