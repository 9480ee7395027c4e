#include "layer/pipelines/versions.h"

#include "base/log.h"
#include "layer/pipelines/guards.h"

#include <stdlib.h>

static int compare_keys(const void *a, const void *b) {
    uint64_t first = *(const uint64_t *)a;
    uint64_t second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

void sl_edit_index_uses(sl_edit *edit) {
    SL_EACH (key, edit->swap.uses) {
        SL_PUSH(edit->shared.arena, &edit->use_keys, strtoull(*key, NULL, 16));
    }
    SL_SORT(edit->use_keys, compare_keys);
}

bool sl_edit_fits(const sl_edit *edit, const sl_pipeline_stage *stage) {
    return edit->use_keys.count == 0 ||
           bsearch(&stage->use_key, edit->use_keys.items, edit->use_keys.count, sizeof(uint64_t),
                   compare_keys);
}

/* Early tests write depth and stencil, and count samples, before the shader can object. */
static bool may_test_early(sl_traits traits, const sl_replacement *replacement,
                           bool may_discard_early) {
    if (replacement->early_spirv.count == 0) {
        return false;
    }
    bool may_object = replacement->needs_late_writes || traits.needs_late_writes;
    return !may_object || (may_discard_early && !traits.writes_depth_stencil);
}

bool sl_version_choose(sl_version *plan, const sl_pipeline_stage *stage,
                       const sl_replacement *replacement, bool may_discard_early, sl_error *error) {
    const sl_pipeline *pipeline = stage->pipeline;
    sl_choice *choice = &plan->choices.items[stage - pipeline->stages.items];
    choice->replacement = replacement;
    choice->early = may_test_early(pipeline->traits, replacement, may_discard_early);
    if (replacement->guard.size == 0) {
        choice->guard = NULL;
        return true;
    }
    choice->guard = sl_guard_for(plan->shared.arena, pipeline->gpu, choice->edit, error);
    return choice->guard != NULL;
}

sl_version *sl_version_plan(const sl_pipeline *pipeline, const sl_proposal *proposal,
                            sl_error *error) {
    sl_version *plan = SL_SHARED_NEW(sl_version);
    SL_EACH (stage, pipeline->stages) {
        sl_choice *choice = SL_APPEND(plan->shared.arena, &plan->choices);
        bool proposed = proposal && proposal->shader == stage->shader;
        sl_edit *edit = proposed ? proposal->edit : stage->shader->edit;
        if (!edit || !sl_edit_fits(edit, stage)) {
            continue;
        }
        choice->edit = sl_hold(plan->shared.arena, edit);
        if (!sl_version_choose(plan, stage, &edit->swap.replacement, false, error)) {
            sl_release(plan);
            return NULL;
        }
    }
    return plan;
}

static bool replaces_any(const sl_choice *choices, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (choices[i].replacement) {
            return true;
        }
    }
    return false;
}

bool sl_version_is_empty(const sl_version *plan) {
    return !replaces_any(plan->choices.items, plan->choices.count);
}

/* What building a version works with. */
typedef struct build {
    sl_gpu *gpu;
    sl_arena *scratch; /* until it is built */
    sl_arena *owner;   /* of the pipelines */
    sl_error *error;
    VkPipelineCreateFlags flags;
} build;

static bool succeeded(const build *work, VkResult result) {
    return result == VK_SUCCESS ||
           SL_FAIL(work->error, SL_ERROR_VULKAN, "%s refused to create the pipeline (VkResult %d)",
                   work->gpu->description.name, result);
}

typedef struct constants {
    SL_ARRAY(VkSpecializationMapEntry) entries;
    sl_text data;
} constants;

static void set_constant(constants *all, uint32_t id, const void *value, size_t size) {
    while (all->data.length % sizeof(uint64_t)) {
        sl_text_append_bytes(&all->data, "", 1);
    }
    VkSpecializationMapEntry *entry = NULL;
    SL_EACH (other, all->entries) {
        entry = other->constantID == id ? other : entry;
    }
    entry = entry ? entry : SL_APPEND(all->data.arena, &all->entries);
    *entry = (VkSpecializationMapEntry){id, (uint32_t)all->data.length, size};
    sl_text_append_bytes(&all->data, value, size);
}

static void set_address(constants *all, sl_scratch scratch, VkDeviceAddress address) {
    uint32_t halves[] = {(uint32_t)address, (uint32_t)(address >> 32)};
    for (uint32_t i = 0; scratch.size && i < SL_COUNT(halves); i++) {
        set_constant(all, scratch.constant_id + i, &halves[i], sizeof halves[i]);
    }
}

static const VkSpecializationInfo *specialise(sl_arena *arena, const VkSpecializationInfo *own,
                                              const sl_choice *choice) {
    constants all = {.data = {.arena = arena}};
    for (uint32_t i = 0; own && i < own->mapEntryCount; i++) {
        VkSpecializationMapEntry entry = own->pMapEntries[i];
        set_constant(&all, entry.constantID, (const char *)own->pData + entry.offset, entry.size);
    }
    if (choice->guard) {
        set_address(&all, choice->replacement->guard, choice->guard->word.address);
    }
    if (choice->counters) {
        set_address(&all, choice->replacement->counters, choice->counters->block.address);
    }
    VkSpecializationInfo info = {(uint32_t)all.entries.count, all.entries.items, all.data.length,
                                 all.data.data};
    return all.entries.count ? sl_arena_copy(arena, &info, sizeof info) : NULL;
}

/* A stage's code and what goes with it. */
typedef struct program {
    sl_spirv spirv;
    const char *entry;
    const VkSpecializationInfo *constants;
} program;

static program program_of(const build *work, const sl_pipeline_stage *stage,
                          const sl_choice *choice) {
    const sl_replacement *replacement = choice->replacement;
    if (!replacement) {
        return (program){stage->shader->code->spirv, stage->shader->entry, stage->constants};
    }
    return (program){choice->early ? replacement->early_spirv : replacement->spirv,
                     replacement->entry, specialise(work->scratch, stage->constants, choice)};
}

/* Unless its size may vary, a subgroup must claim the device's usual one. A driver that would run
 * the app's shader narrower then runs it wider, or pads it with lanes that count as idle. */
static bool lets_subgroups_vary(const build *work, const sl_choice *choice, const void *chain,
                                bool requires_full) {
    return choice->replacement && choice->replacement->wants_true_subgroups &&
           work->gpu->description.subgroup_size_control && !requires_full &&
           !sl_chain_find(
               chain, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO);
}

static bool fill_stage(const build *work, const sl_pipeline_stage *stage, const sl_choice *choice,
                       VkPipelineShaderStageCreateInfo *info) {
    program chosen = program_of(work, stage, choice);
    info->pName = chosen.entry;
    info->pSpecializationInfo = chosen.constants;
    bool requires_full = info->flags & VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
    if (lets_subgroups_vary(work, choice, info->pNext, requires_full)) {
        info->flags |= VK_PIPELINE_SHADER_STAGE_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT;
    }
    VkShaderModuleCreateInfo module = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                       .codeSize = chosen.spirv.count * sizeof(uint32_t),
                                       .pCode = chosen.spirv.words};
    sl_gpu *gpu = work->gpu;
    if (!succeeded(work,
                   gpu->calls.CreateShaderModule(gpu->handle, &module, NULL, &info->module))) {
        return false;
    }
    SL_OWN(work->scratch, gpu, gpu->calls.DestroyShaderModule, info->module);
    return true;
}

static bool adopt(const build *work, VkResult result, VkPipeline created, uint64_t *handle) {
    if (!succeeded(work, result)) {
        return false;
    }
    SL_OWN(work->owner, work->gpu, work->gpu->calls.DestroyPipeline, created);
    *handle = (uint64_t)created;
    return true;
}

static bool build_compute(const build *work, const sl_pipeline *pipeline, const sl_choice *choice,
                          uint64_t *handle) {
    sl_copier copier = {.arena = work->scratch};
    VkComputePipelineCreateInfo info = *(VkComputePipelineCreateInfo *)sl_copy(
        &copier, &sl_schema_VkComputePipelineCreateInfo, pipeline->info);
    sl_pipeline_add_flags(info.pNext, &info.flags, work->flags);
    if (!fill_stage(work, pipeline->stages.items, choice, &info.stage)) {
        return false;
    }
    VkPipeline created = VK_NULL_HANDLE;
    VkResult result = work->gpu->calls.CreateComputePipelines(work->gpu->handle, VK_NULL_HANDLE, 1,
                                                              &info, NULL, &created);
    return adopt(work, result, created, handle);
}

/* A library with a replaced stage, or that needs more flags, is built again, for this pipeline
 * alone. */
static bool build_graphics(const build *work, const sl_pipeline *pipeline, const sl_choice *choices,
                           uint64_t *handle) {
    sl_copier copier = {.arena = work->scratch};
    VkGraphicsPipelineCreateInfo *info =
        sl_copy(&copier, &sl_schema_VkGraphicsPipelineCreateInfo, pipeline->info);
    sl_pipeline_add_flags(info->pNext, &info->flags, work->flags);
    for (uint32_t i = 0; i < info->stageCount; i++) {
        if (!fill_stage(work, &pipeline->stages.items[i], choices++,
                        (VkPipelineShaderStageCreateInfo *)&info->pStages[i])) {
            return false;
        }
    }
    const VkPipelineLibraryCreateInfoKHR *linked =
        sl_chain_find(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
    for (size_t i = 0; i < pipeline->libraries.count; i++) {
        const sl_pipeline *library = pipeline->libraries.items[i];
        uint64_t rebuilt = library->handle;
        if ((work->flags || replaces_any(choices, library->stages.count)) &&
            !build_graphics(work, library, choices, &rebuilt)) {
            return false;
        }
        ((VkPipeline *)linked->pLibraries)[i] = (VkPipeline)rebuilt;
        choices += library->stages.count;
    }
    VkPipeline created = VK_NULL_HANDLE;
    VkResult result = work->gpu->calls.CreateGraphicsPipelines(work->gpu->handle, VK_NULL_HANDLE, 1,
                                                               info, NULL, &created);
    return adopt(work, result, created, handle);
}

#ifdef VK_EXT_shader_object
static bool build_object(const build *work, const sl_pipeline *pipeline, const sl_choice *choice,
                         uint64_t *handle) {
    VkShaderCreateInfoEXT info = *(const VkShaderCreateInfoEXT *)pipeline->info;
    program chosen = program_of(work, pipeline->stages.items, choice);
    info.codeSize = chosen.spirv.count * sizeof(uint32_t);
    info.pCode = chosen.spirv.words;
    info.pName = chosen.entry;
    info.pSpecializationInfo = chosen.constants;
    bool requires_full = info.flags & VK_SHADER_CREATE_REQUIRE_FULL_SUBGROUPS_BIT_EXT;
    if (lets_subgroups_vary(work, choice, info.pNext, requires_full)) {
        info.flags |= VK_SHADER_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT_EXT;
    }
    sl_gpu *gpu = work->gpu;
    VkShaderEXT created = VK_NULL_HANDLE;
    if (!succeeded(work, gpu->calls.CreateShadersEXT(gpu->handle, 1, &info, NULL, &created))) {
        return false;
    }
    SL_OWN(work->owner, gpu, gpu->calls.DestroyShaderEXT, created);
    *handle = (uint64_t)created;
    return true;
}
#endif

static bool build_any(const build *work, const sl_pipeline *pipeline, sl_version *plan) {
    if (pipeline->unsupported) {
        return SL_FAIL(work->error, SL_ERROR_UNSUPPORTED, "%s", pipeline->unsupported);
    }
    switch (pipeline->kind) {
#ifdef VK_EXT_shader_object
    case SL_PIPELINE_SHADER_OBJECT:
        return build_object(work, pipeline, plan->choices.items, &plan->handle);
#endif
    case SL_PIPELINE_COMPUTE:
        return build_compute(work, pipeline, plan->choices.items, &plan->handle);
    default:
        return build_graphics(work, pipeline, plan->choices.items, &plan->handle);
    }
}

bool sl_version_build(sl_version *plan, const sl_pipeline *pipeline, sl_error *error) {
    build work = {pipeline->gpu, sl_arena_create(), plan->shared.arena, error, plan->flags};
    bool built = build_any(&work, pipeline, plan);
    sl_arena_destroy(work.scratch);
    return built;
}

/* Locked. `version` may be NULL, for the app's own pipeline. */
static bool has_current_edits(const sl_pipeline *pipeline, const sl_version *version) {
    for (size_t i = 0; i < pipeline->stages.count; i++) {
        const sl_pipeline_stage *stage = &pipeline->stages.items[i];
        const sl_edit *edit = stage->shader->edit;
        const sl_edit *wanted = edit && sl_edit_fits(edit, stage) ? edit : NULL;
        if (wanted != (version ? version->choices.items[i].edit : NULL)) {
            return false;
        }
    }
    return true;
}

void sl_version_catch_up(sl_pipeline *pipeline) {
    sl_error error = {0};
    sl_lock();
    /* A swap may be committed while the lock is let go, hence the loop. */
    while (!error.code && !pipeline->is_library && !pipeline->withdrawn &&
           !has_current_edits(pipeline, pipeline->edited)) {
        sl_version *version = sl_version_plan(pipeline, NULL, &error);
        sl_unlock();
        if (version &&
            (sl_version_is_empty(version) || !sl_version_build(version, pipeline, &error))) {
            sl_release(version);
            version = NULL;
        }
        sl_lock();
        if (!pipeline->withdrawn && (error.code || has_current_edits(pipeline, version))) {
            version = atomic_exchange(&pipeline->edited, version);
        }
        sl_release(version);
    }
    sl_unlock();
    static atomic_flag warned = ATOMIC_FLAG_INIT;
    if (error.code && !atomic_flag_test_and_set(&warned)) {
        sl_log_warning("a new pipeline keeps its own shaders in place of an edit: %s",
                       error.message);
    }
}
