#include "layer/pipelines/pipelines.h"

#include "layer/count/job.h"
#include "layer/names.h"
#include "layer/pipelines/shaders.h"
#include "layer/pipelines/versions.h"
#include "layer/process.h"

#include <utlist.h>

static sl_pipeline *start_pipeline(sl_gpu *gpu, sl_pipeline_kind kind, uint64_t handle) {
    sl_pipeline *pipeline = SL_SHARED_NEW(sl_pipeline);
    pipeline->gpu = gpu;
    pipeline->kind = kind;
    pipeline->handle = handle;
    pipeline->unsupported = gpu->unsupported;
    return pipeline;
}

static sl_copier copier_for(const sl_pipeline *pipeline) {
    return (sl_copier){.arena = pipeline->shared.arena, .objects = &pipeline->gpu->objects};
}

static void set_obstacle(sl_pipeline *pipeline, const char *obstacle) {
    if (obstacle && !pipeline->unsupported) {
        pipeline->unsupported = sl_format(pipeline->shared.arena,
                                          "its pipeline cannot be copied, because of %s", obstacle);
    }
}

static sl_pipeline_stage *add_shader(sl_pipeline *pipeline, sl_code *code, const char *entry,
                                     VkShaderStageFlagBits stage) {
    sl_lock();
    sl_known_shader *shader = sl_shader_learn(code, entry, sl_stage_from_bit(stage));
    sl_unlock();
    sl_pipeline_stage *added = SL_APPEND(pipeline->shared.arena, &pipeline->stages);
    added->shader = sl_hand_over(pipeline->shared.arena, shader);
    return added;
}

/* `constants` belong to the pipeline; `info` is the app's, and may hold the code inline. */
static void add_stage(sl_pipeline *pipeline, const VkPipelineShaderStageCreateInfo *info,
                      const VkSpecializationInfo *constants, VkPipelineLayout layout) {
    sl_objects *objects = &pipeline->gpu->objects;
    const VkShaderModuleCreateInfo *inline_code =
        sl_chain_find(info->pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    sl_code *code = !info->module && inline_code
                        ? sl_code_create(inline_code->pCode, inline_code->codeSize)
                        : sl_retain(SL_FIND(objects, SL_OBJECT_MODULE, info->module));
    if (code && sl_stage_from_bit(info->stage) != SL_STAGE_UNKNOWN) {
        sl_pipeline_stage *added = add_shader(pipeline, code, info->pName, info->stage);
        added->constants = constants;
        added->layout =
            sl_hold(pipeline->shared.arena, SL_FIND(objects, SL_OBJECT_PIPELINE_LAYOUT, layout));
        set_obstacle(pipeline, layout && !added->layout ? "a layout of unknown origin" : NULL);
    } else {
        set_obstacle(pipeline, "a stage whose code the app did not show");
    }
    sl_release(code);
}

static void find_libraries(sl_pipeline *pipeline, const void *chain) {
    const VkPipelineLibraryCreateInfoKHR *linked =
        sl_chain_find(chain, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
    for (uint32_t i = 0; linked && i < linked->libraryCount; i++) {
        sl_pipeline *library =
            SL_FIND(&pipeline->gpu->objects, SL_OBJECT_PIPELINE, linked->pLibraries[i]);
        if (!library) {
            set_obstacle(pipeline, "a library of unknown origin");
            continue;
        }
        SL_PUSH(pipeline->shared.arena, &pipeline->libraries,
                sl_hold(pipeline->shared.arena, library));
        pipeline->traits.discards_primitives |= library->traits.discards_primitives;
    }
}

static void inherit_from_libraries(sl_pipeline *pipeline) {
    SL_EACH (linked, pipeline->libraries) {
        const sl_pipeline *library = *linked;
        pipeline->traits.tests_depth_stencil |= library->traits.tests_depth_stencil;
        pipeline->traits.writes_depth_stencil |= library->traits.writes_depth_stencil;
        pipeline->traits.needs_late_writes |= library->traits.needs_late_writes;
        if (!pipeline->unsupported) {
            pipeline->unsupported = library->unsupported;
        }
        if (!pipeline->vertex_input) {
            pipeline->vertex_input = library->vertex_input;
        }
        SL_EACH (stage, library->stages) {
            SL_PUSH(
                pipeline->shared.arena, &pipeline->stages,
                {.shader = stage->shader, .constants = stage->constants, .layout = stage->layout});
        }
    }
}

static void describe_graphics(sl_pipeline *pipeline, const VkGraphicsPipelineCreateInfo *info) {
    find_libraries(pipeline, info->pNext);
    sl_copier copier = copier_for(pipeline);
    const VkGraphicsPipelineCreateInfo *copy =
        sl_copy_graphics_info(&copier, info, &pipeline->traits);
    set_obstacle(pipeline, copier.obstacle);
    uint64_t flags = sl_pipeline_flags(info->pNext, info->flags);
    pipeline->info = copy;
    pipeline->is_library = flags & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
    pipeline->vertex_input = copy->pVertexInputState;
    for (uint32_t i = 0; i < copy->stageCount; i++) {
        add_stage(pipeline, &info->pStages[i], copy->pStages[i].pSpecializationInfo, info->layout);
    }
    inherit_from_libraries(pipeline);
}

static void describe_compute(sl_pipeline *pipeline, const VkComputePipelineCreateInfo *info) {
    sl_copier copier = copier_for(pipeline);
    const VkComputePipelineCreateInfo *copy = sl_copy_compute_info(&copier, info);
    set_obstacle(pipeline, copier.obstacle);
    pipeline->info = copy;
    add_stage(pipeline, &info->stage, copy->stage.pSpecializationInfo, info->layout);
}

/* Locked. Returns the pipeline that stands for its handle, which may be an earlier, equal one. */
static sl_pipeline *enter(sl_pipeline *pipeline) {
    bool is_object = pipeline->kind == SL_PIPELINE_SHADER_OBJECT;
    sl_pipeline *twin =
        sl_objects_add(&pipeline->gpu->objects, is_object ? SL_OBJECT_SHADER : SL_OBJECT_PIPELINE,
                       pipeline->handle, pipeline);
    if (twin) {
        return twin;
    }
    DL_APPEND(pipeline->gpu->pipelines, pipeline);
    SL_EACH (stage, pipeline->stages) {
        stage->pipeline = pipeline;
        sl_shader_attach(stage);
    }
    return pipeline;
}

/* An edit that is in place is built here and now: the app expects creating a pipeline to take time,
 * and may use it only once. */
static void publish(sl_pipeline *pipeline) {
    sl_lock();
    pipeline = enter(pipeline);
    sl_unlock();
    if (sl_layer.edited) {
        sl_version_catch_up(pipeline);
    }
    if (sl_layer.counting) {
        sl_lock();
        sl_job_welcome(pipeline);
        sl_unlock();
    }
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, sl_process_watch_exit);
}

void sl_pipeline_withdraw(sl_pipeline *pipeline) {
    sl_job_forget(pipeline);
    sl_release(atomic_exchange(&pipeline->edited, NULL));
    SL_EACH (stage, pipeline->stages) {
        sl_shader_detach(stage);
    }
    DL_DELETE(pipeline->gpu->pipelines, pipeline);
    pipeline->withdrawn = true;
}

static void give_back(void *borrowed) {
    sl_gpu *gpu = ((sl_pipeline *)borrowed)->gpu;
    sl_release(borrowed);
    sl_lock();
    if (--gpu->borrowed == 0) {
        sl_announce();
    }
    sl_unlock();
}

void sl_pipeline_borrow(sl_arena *arena, sl_pipeline *pipeline) {
    pipeline->gpu->borrowed++;
    sl_arena_defer(arena, give_back, sl_retain(pipeline));
}

/* Returns whether the layer destroys the driver's object, now or later. */
static bool retire(sl_gpu *gpu, sl_object_kind kind, uint64_t handle) {
    sl_lock();
    sl_pipeline *pipeline = sl_objects_remove(&gpu->objects, kind, handle);
    if (pipeline && !SL_FIND(&gpu->objects, kind, handle)) {
        sl_pipeline_withdraw(pipeline);
    }
    sl_unlock();
    bool owned = pipeline && pipeline->kind != SL_PIPELINE_RAY_TRACING;
    sl_release(pipeline);
    return owned;
}

/* Some of a call's pipelines may exist though it failed. A layer that refuses the whole call leaves
 * the handles unset. */
static void track(sl_gpu *gpu, sl_pipeline_kind kind, const void *info, VkResult result,
                  VkPipeline handle) {
    if (result == VK_ERROR_VALIDATION_FAILED_EXT || !handle) {
        return;
    }
    sl_pipeline *pipeline = start_pipeline(gpu, kind, (uint64_t)handle);
    if (kind == SL_PIPELINE_COMPUTE) {
        describe_compute(pipeline, info);
    } else {
        describe_graphics(pipeline, info);
    }
    SL_OWN(pipeline->shared.arena, gpu, gpu->calls.DestroyPipeline, handle);
    publish(pipeline);
}

static VKAPI_ATTR VkResult VKAPI_CALL create_graphics(VkDevice device, VkPipelineCache cache,
                                                      uint32_t count,
                                                      const VkGraphicsPipelineCreateInfo *infos,
                                                      const VkAllocationCallbacks *allocator,
                                                      VkPipeline *handles) {
    (void)allocator;
    sl_gpu *gpu = sl_gpu_find(device);
    VkResult result =
        gpu->calls.CreateGraphicsPipelines(device, cache, count, infos, NULL, handles);
    for (uint32_t i = 0; i < count; i++) {
        track(gpu, SL_PIPELINE_GRAPHICS, &infos[i], result, handles[i]);
    }
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_compute(VkDevice device, VkPipelineCache cache,
                                                     uint32_t count,
                                                     const VkComputePipelineCreateInfo *infos,
                                                     const VkAllocationCallbacks *allocator,
                                                     VkPipeline *handles) {
    (void)allocator;
    sl_gpu *gpu = sl_gpu_find(device);
    VkResult result = gpu->calls.CreateComputePipelines(device, cache, count, infos, NULL, handles);
    for (uint32_t i = 0; i < count; i++) {
        track(gpu, SL_PIPELINE_COMPUTE, &infos[i], result, handles[i]);
    }
    return result;
}

static void list_ray_tracing(sl_gpu *gpu, VkPipeline handle,
                             const VkPipelineShaderStageCreateInfo *stages, uint32_t count) {
    sl_pipeline *pipeline = start_pipeline(gpu, SL_PIPELINE_RAY_TRACING, (uint64_t)handle);
    pipeline->unsupported = "ray tracing is not supported";
    for (uint32_t i = 0; i < count; i++) {
        add_stage(pipeline, &stages[i], NULL, VK_NULL_HANDLE);
    }
    publish(pipeline);
}

static VKAPI_ATTR VkResult VKAPI_CALL
create_ray_tracing(VkDevice device, VkDeferredOperationKHR deferred, VkPipelineCache cache,
                   uint32_t count, const VkRayTracingPipelineCreateInfoKHR *infos,
                   const VkAllocationCallbacks *allocator, VkPipeline *handles) {
    sl_gpu *gpu = sl_gpu_find(device);
    VkResult result = gpu->calls.CreateRayTracingPipelinesKHR(device, deferred, cache, count, infos,
                                                              allocator, handles);
    bool created = result == VK_SUCCESS || result == VK_OPERATION_NOT_DEFERRED_KHR;
    for (uint32_t i = 0; created && i < count; i++) {
        if (handles[i]) {
            list_ray_tracing(gpu, handles[i], infos[i].pStages, infos[i].stageCount);
        }
    }
    return result;
}

static VKAPI_ATTR void VKAPI_CALL destroy_pipeline(VkDevice device, VkPipeline handle,
                                                   const VkAllocationCallbacks *allocator) {
    sl_gpu *gpu = sl_gpu_find(device);
    if (!retire(gpu, SL_OBJECT_PIPELINE, (uint64_t)handle)) {
        gpu->calls.DestroyPipeline(device, handle, allocator);
    }
}

#ifdef VK_EXT_shader_object
static sl_pipeline_stage *add_object_stage(sl_pipeline *pipeline,
                                           const VkShaderCreateInfoEXT *info) {
    sl_copier copier = copier_for(pipeline);
    const VkShaderCreateInfoEXT *copy = sl_copy_shader_info(&copier, info);
    set_obstacle(pipeline, copier.obstacle);
    pipeline->info = pipeline->info ? pipeline->info : copy;

    sl_code *code = sl_code_create(info->pCode, info->codeSize);
    sl_pipeline_stage *added = add_shader(pipeline, code, info->pName, info->stage);
    sl_release(code);
    added->constants = copy->pSpecializationInfo;
    added->layout =
        sl_hand_over(pipeline->shared.arena,
                     sl_layout_create(copier.objects, info->pSetLayouts, info->setLayoutCount,
                                      info->pPushConstantRanges, info->pushConstantRangeCount));
    return added;
}

static void describe_object(sl_pipeline *pipeline, const VkShaderCreateInfoEXT *infos,
                            uint32_t count, uint32_t own) {
    pipeline->traits = (sl_traits){
        .tests_depth_stencil = true, .writes_depth_stencil = true, .needs_late_writes = true};
    add_object_stage(pipeline, &infos[own]);
    for (uint32_t i = 0; i < count; i++) {
        if (i != own && (infos[i].flags & infos[own].flags & VK_SHADER_CREATE_LINK_STAGE_BIT_EXT)) {
            add_object_stage(pipeline, &infos[i])->is_sibling = true;
        }
    }
}

static VKAPI_ATTR VkResult VKAPI_CALL create_objects(VkDevice device, uint32_t count,
                                                     const VkShaderCreateInfoEXT *infos,
                                                     const VkAllocationCallbacks *allocator,
                                                     VkShaderEXT *handles) {
    (void)allocator;
    sl_gpu *gpu = sl_gpu_find(device);
    VkResult result = gpu->calls.CreateShadersEXT(device, count, infos, NULL, handles);
    for (uint32_t i = 0; i < count && result == VK_SUCCESS; i++) {
        if (infos[i].codeType == VK_SHADER_CODE_TYPE_SPIRV_EXT) {
            sl_pipeline *object =
                start_pipeline(gpu, SL_PIPELINE_SHADER_OBJECT, (uint64_t)handles[i]);
            describe_object(object, infos, count, i);
            SL_OWN(object->shared.arena, gpu, gpu->calls.DestroyShaderEXT, handles[i]);
            publish(object);
        }
    }
    return result;
}

static VKAPI_ATTR void VKAPI_CALL destroy_object(VkDevice device, VkShaderEXT handle,
                                                 const VkAllocationCallbacks *allocator) {
    (void)allocator;
    sl_gpu *gpu = sl_gpu_find(device);
    if (!retire(gpu, SL_OBJECT_SHADER, (uint64_t)handle)) {
        gpu->calls.DestroyShaderEXT(device, handle, NULL);
    }
}
#endif

/* Locked. */
static void rename_object(sl_shared *object, const char **name, const char *wanted) {
    if (!sl_string_equal(*name, wanted)) {
        *name = wanted && *wanted ? sl_string_copy(object->arena, wanted) : NULL;
        sl_inventory_touch();
    }
}

static VKAPI_ATTR VkResult VKAPI_CALL set_name(VkDevice device,
                                               const VkDebugUtilsObjectNameInfoEXT *info) {
    sl_gpu *gpu = sl_gpu_find(device);
    sl_code *code = info->objectType == VK_OBJECT_TYPE_SHADER_MODULE
                        ? SL_FIND(&gpu->objects, SL_OBJECT_MODULE, info->objectHandle)
                        : NULL;
    sl_pipeline *pipeline = info->objectType == VK_OBJECT_TYPE_PIPELINE
                                ? SL_FIND(&gpu->objects, SL_OBJECT_PIPELINE, info->objectHandle)
                                : NULL;
    if (code || pipeline) {
        sl_lock();
        rename_object(code ? &code->shared : &pipeline->shared,
                      code ? &code->name : &pipeline->name, info->pObjectName);
        sl_unlock();
    }
    sl_name_set(gpu, info);
    return gpu->calls.SetDebugUtilsObjectNameEXT(device, info);
}

const sl_hook sl_pipeline_hooks[] = {
    SL_HOOK(CreateGraphicsPipelines, create_graphics),
    SL_HOOK(CreateComputePipelines, create_compute),
    SL_HOOK(CreateRayTracingPipelinesKHR, create_ray_tracing),
    SL_HOOK(DestroyPipeline, destroy_pipeline),
#ifdef VK_EXT_shader_object
    SL_HOOK(CreateShadersEXT, create_objects),
    SL_HOOK(DestroyShaderEXT, destroy_object),
#endif
    SL_HOOK(SetDebugUtilsObjectNameEXT, set_name),
    {0},
};
