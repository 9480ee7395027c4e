#include "layer/pipelines/objects.h"

#include "layer/capture/descriptors.h"
#include "layer/capture/render_passes.h"
#include "layer/gpu.h"
#include "layer/support/hash.h"

#include <pthread.h>
#include <stdlib.h>

/* Only for adding and removing; finding takes no lock. */
static pthread_mutex_t twins_lock = PTHREAD_MUTEX_INITIALIZER;

void *sl_objects_add(sl_objects *objects, sl_object_kind kind, uint64_t handle, void *object) {
    pthread_mutex_lock(&twins_lock);
    void *first = SL_FIND(objects, kind, handle);
    if (first) {
        sl_map_insert(&objects->of_kind[SL_OBJECT_TWIN], (uintptr_t)first, sl_retain(first));
    } else {
        sl_map_insert(&objects->of_kind[kind], handle, object);
    }
    pthread_mutex_unlock(&twins_lock);
    if (first) {
        sl_release(object);
    }
    return first;
}

void *sl_objects_remove(sl_objects *objects, sl_object_kind kind, uint64_t handle) {
    pthread_mutex_lock(&twins_lock);
    void *object = SL_FIND(objects, kind, handle);
    if (!sl_map_remove(&objects->of_kind[SL_OBJECT_TWIN], (uintptr_t)object)) {
        sl_map_remove(&objects->of_kind[kind], handle);
    }
    pthread_mutex_unlock(&twins_lock);
    return object;
}

#define ADD(gpu, kind, object, destroy, handle)                                                    \
    add_object((gpu), (kind), (object), (PFN_vkVoidFunction)(destroy), (uint64_t)(handle))

static void add_object(sl_gpu *gpu, sl_object_kind kind, sl_shared *object,
                       PFN_vkVoidFunction destroy, uint64_t handle) {
    sl_gpu_own(object->arena, gpu, destroy, handle);
    sl_objects_add(&gpu->objects, kind, handle, object);
}

/* Defines the hook of a vkDestroy function, which gives up the app's reference. */
#define DESTROY_HOOK(function, call, type, kind)                                                   \
    static VKAPI_ATTR void VKAPI_CALL function(VkDevice device, type handle,                       \
                                               const VkAllocationCallbacks *allocator) {           \
        sl_gpu *gpu = sl_gpu_find(device);                                                         \
        void *object = sl_objects_remove(&gpu->objects, kind, (uint64_t)handle);                   \
        if (!object) {                                                                             \
            gpu->calls.call(device, handle, allocator);                                            \
        }                                                                                          \
        sl_release(object);                                                                        \
    }

/* Defines the hook of a vkCreate function. `describe` makes the layer's object from the info. */
#define CREATE_HOOK(function, call, destroy, info_type, type, kind, describe)                      \
    static VKAPI_ATTR VkResult VKAPI_CALL function(                                                \
        VkDevice device, const info_type *info, const VkAllocationCallbacks *allocator,            \
        type *handle) { /* NOLINT(bugprone-macro-parentheses): a type takes none */                \
        (void)allocator;                                                                           \
        sl_gpu *gpu = sl_gpu_find(device);                                                         \
        VkResult result = gpu->calls.call(device, info, NULL, handle);                             \
        if (result == VK_SUCCESS) {                                                                \
            ADD(gpu, kind, describe(&gpu->objects, info), gpu->calls.destroy, *handle);            \
        }                                                                                          \
        return result;                                                                             \
    }

static sl_shared *describe_conversion(sl_objects *objects,
                                      const VkSamplerYcbcrConversionCreateInfo *info) {
    (void)objects;
    (void)info;
    return SL_SHARED_NEW(sl_shared);
}

static sl_shared *describe_sampler(sl_objects *objects, const VkSamplerCreateInfo *info) {
    sl_shared *sampler = SL_SHARED_NEW(sl_shared);
    const VkSamplerYcbcrConversionInfo *ycbcr =
        sl_chain_find(info->pNext, VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_INFO);
    if (ycbcr) {
        sl_hold(sampler->arena, SL_FIND(objects, SL_OBJECT_CONVERSION, ycbcr->conversion));
    }
    return sampler;
}

static int compare_bindings(const void *a, const void *b) {
    uint32_t first = ((const sl_layout_binding *)a)->binding;
    uint32_t second = ((const sl_layout_binding *)b)->binding;
    return (first > second) - (first < second);
}

static sl_shared *describe_set_layout(sl_objects *objects,
                                      const VkDescriptorSetLayoutCreateInfo *info) {
    sl_layout *layout = SL_SHARED_NEW(sl_layout);
    sl_arena *arena = layout->shared.arena;
    for (uint32_t i = 0; i < info->bindingCount; i++) {
        const VkDescriptorSetLayoutBinding *binding = &info->pBindings[i];
        if (binding->descriptorCount == 0) {
            continue;
        }
        SL_PUSH(arena, &layout->bindings,
                {.binding = binding->binding,
                 .type = binding->descriptorType,
                 .count = binding->descriptorCount,
                 .stages = binding->stageFlags});
        bool immutable = (binding->descriptorType == VK_DESCRIPTOR_TYPE_SAMPLER ||
                          binding->descriptorType == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER) &&
                         binding->pImmutableSamplers;
        for (uint32_t j = 0; immutable && j < binding->descriptorCount; j++) {
            sl_hold(arena, SL_FIND(objects, SL_OBJECT_SAMPLER, binding->pImmutableSamplers[j]));
        }
    }
    SL_SORT(layout->bindings, compare_bindings);
    sl_layout_place_descriptors(layout, info);
    return &layout->shared;
}

sl_layout *sl_layout_create(sl_objects *objects, const VkDescriptorSetLayout *sets,
                            uint32_t set_count, const VkPushConstantRange *ranges,
                            uint32_t range_count) {
    sl_layout *layout = SL_SHARED_NEW(sl_layout);
    sl_arena *arena = layout->shared.arena;
    uint64_t pushed =
        sl_hash(0, range_count ? (const void *)ranges : "", range_count * sizeof *ranges);
    SL_PUSH(arena, &layout->compatibilities, pushed);
    for (uint32_t i = 0; i < set_count; i++) {
        sl_layout *set = sl_hold(arena, SL_FIND(objects, SL_OBJECT_SET_LAYOUT, sets[i]));
        SL_PUSH(arena, &layout->sets, set);
        for (size_t j = 0; set && j < set->bindings.count; j++) {
            sl_layout_binding binding = set->bindings.items[j];
            binding.set = i;
            SL_PUSH(arena, &layout->bindings, binding);
            layout->hash = sl_hash(layout->hash, &binding, sizeof binding);
        }
        SL_PUSH(arena, &layout->compatibilities,
                sl_hash(pushed, &layout->hash, sizeof layout->hash));
    }
    for (uint32_t i = 0; i < range_count; i++) {
        sl_push_range range = {ranges[i].offset, ranges[i].size, ranges[i].stageFlags};
        SL_PUSH(arena, &layout->push_ranges, range);
        layout->hash = sl_hash(layout->hash, &range, sizeof range);
    }
    return layout;
}

static sl_shared *describe_pipeline_layout(sl_objects *objects,
                                           const VkPipelineLayoutCreateInfo *info) {
    return &sl_layout_create(objects, info->pSetLayouts, info->setLayoutCount,
                             info->pPushConstantRanges, info->pushConstantRangeCount)
                ->shared;
}

static void add_read(sl_update_template *update, size_t start, size_t size) {
    sl_extent *last = update->reads.count ? &update->reads.items[update->reads.count - 1] : NULL;
    update->span.start = last ? SL_MIN(update->span.start, start) : start;
    update->span.end = SL_MAX(update->span.end, start + size);
    if (last && last->end == start) {
        last->end += size;
    } else {
        SL_PUSH(update->shared.arena, &update->reads, {start, start + size});
    }
}

static sl_shared *describe_template(sl_objects *objects,
                                    const VkDescriptorUpdateTemplateCreateInfo *info) {
    sl_update_template *update = SL_SHARED_NEW(sl_update_template);
    for (uint32_t i = 0; i < info->descriptorUpdateEntryCount; i++) {
        SL_PUSH(update->shared.arena, &update->entries, info->pDescriptorUpdateEntries[i]);
    }
    if (info->templateType == VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_DESCRIPTOR_SET) {
        return &update->shared; /* no command can name it */
    }
    update->point = info->pipelineBindPoint;
    sl_hold(update->shared.arena,
            SL_FIND(objects, SL_OBJECT_PIPELINE_LAYOUT, info->pipelineLayout));
    for (uint32_t i = 0; i < info->descriptorUpdateEntryCount; i++) {
        const VkDescriptorUpdateTemplateEntry *entry = &info->pDescriptorUpdateEntries[i];
        if (entry->descriptorType == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK) {
            add_read(update, entry->offset, entry->descriptorCount);
            continue;
        }
        for (uint32_t j = 0; j < entry->descriptorCount; j++) {
            add_read(update, entry->offset + j * entry->stride,
                     sl_descriptor_size(entry->descriptorType));
        }
    }
    return &update->shared;
}

/* The two generations of render pass differ in their types, and not in the members read here. */
#define DESCRIBE_RENDER_PASS(function, info_type, detail)                                          \
    static sl_shared *function(sl_objects *objects, const info_type *info) {                       \
        (void)objects;                                                                             \
        sl_render_pass *pass = SL_SHARED_NEW(sl_render_pass);                                      \
        for (uint32_t i = 0; i < info->subpassCount; i++) {                                        \
            __typeof__(info->pSubpasses) from = &info->pSubpasses[i];                              \
            sl_subpass *to = SL_APPEND(pass->shared.arena, &pass->subpasses);                      \
            for (uint32_t j = 0; j < from->colorAttachmentCount; j++) {                            \
                to->has_color |= from->pColorAttachments[j].attachment != VK_ATTACHMENT_UNUSED;    \
            }                                                                                      \
            to->has_depth_stencil =                                                                \
                from->pDepthStencilAttachment &&                                                   \
                from->pDepthStencilAttachment->attachment != VK_ATTACHMENT_UNUSED;                 \
        }                                                                                          \
        detail(pass, info);                                                                        \
        return &pass->shared;                                                                      \
    }

/* clang-format off */
DESCRIBE_RENDER_PASS(describe_render_pass, VkRenderPassCreateInfo, sl_render_pass_detail)
DESCRIBE_RENDER_PASS(describe_render_pass2, VkRenderPassCreateInfo2, sl_render_pass_detail2)

/* X(what follows vkCreate and vkDestroy, the extension's suffix, kind, describe) */
#define KEPT_OBJECTS(X)                                                                            \
    X(SamplerYcbcrConversion,      , SL_OBJECT_CONVERSION,      describe_conversion)               \
    X(SamplerYcbcrConversion,   KHR, SL_OBJECT_CONVERSION,      describe_conversion)               \
    X(Sampler,                     , SL_OBJECT_SAMPLER,         describe_sampler)                  \
    X(DescriptorSetLayout,         , SL_OBJECT_SET_LAYOUT,      describe_set_layout)               \
    X(PipelineLayout,              , SL_OBJECT_PIPELINE_LAYOUT, describe_pipeline_layout)          \
    X(DescriptorUpdateTemplate,    , SL_OBJECT_UPDATE_TEMPLATE, describe_template)                 \
    X(DescriptorUpdateTemplate, KHR, SL_OBJECT_UPDATE_TEMPLATE, describe_template)                 \
    X(RenderPass,                  , SL_OBJECT_RENDER_PASS,     describe_render_pass)

#define DEFINE_HOOKS(name, suffix, kind, describe)                                                 \
    CREATE_HOOK(create_##name##suffix, Create##name##suffix, Destroy##name##suffix,                \
                Vk##name##CreateInfo, Vk##name, kind, describe)                                    \
    DESTROY_HOOK(destroy_##name##suffix, Destroy##name##suffix, Vk##name, kind)

#define LIST_HOOKS(name, suffix, kind, describe)                                                   \
    SL_HOOK(Create##name##suffix, create_##name##suffix),                                          \
    SL_HOOK(Destroy##name##suffix, destroy_##name##suffix),

KEPT_OBJECTS(DEFINE_HOOKS)
CREATE_HOOK(create_render_pass2, CreateRenderPass2, DestroyRenderPass,
            VkRenderPassCreateInfo2, VkRenderPass, SL_OBJECT_RENDER_PASS, describe_render_pass2)
CREATE_HOOK(create_render_pass2_khr, CreateRenderPass2KHR, DestroyRenderPass,
            VkRenderPassCreateInfo2, VkRenderPass, SL_OBJECT_RENDER_PASS, describe_render_pass2)
/* clang-format on */

sl_code *sl_code_create(const void *words, size_t size) {
    sl_code *code = SL_SHARED_NEW(sl_code);
    code->spirv.words = sl_arena_copy(code->shared.arena, words, size);
    code->spirv.count = size / sizeof(uint32_t);
    code->hash = sl_module_hash(code->spirv);
    return code;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_module(VkDevice device,
                                                    const VkShaderModuleCreateInfo *info,
                                                    const VkAllocationCallbacks *allocator,
                                                    VkShaderModule *module) {
    sl_gpu *gpu = sl_gpu_find(device);
    VkResult result = gpu->calls.CreateShaderModule(device, info, allocator, module);
    if (result == VK_SUCCESS) {
        sl_objects_add(&gpu->objects, SL_OBJECT_MODULE, (uint64_t)*module,
                       sl_code_create(info->pCode, info->codeSize));
    }
    return result;
}

static VKAPI_ATTR void VKAPI_CALL destroy_module(VkDevice device, VkShaderModule module,
                                                 const VkAllocationCallbacks *allocator) {
    sl_gpu *gpu = sl_gpu_find(device);
    sl_release(sl_objects_remove(&gpu->objects, SL_OBJECT_MODULE, (uint64_t)module));
    gpu->calls.DestroyShaderModule(device, module, allocator);
}

const sl_hook sl_object_hooks[] = {
    SL_HOOK(CreateRenderPass2, create_render_pass2),
    SL_HOOK(CreateRenderPass2KHR, create_render_pass2_khr),
    SL_HOOK(CreateShaderModule, create_module),
    SL_HOOK(DestroyShaderModule, destroy_module),
    KEPT_OBJECTS(LIST_HOOKS){0},
};
