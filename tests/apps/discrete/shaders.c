/* What a driver may do with modules and pipelines.
 *
 *   padded   SubgroupSize reads 32 although subgroups have fewer lanes, unless the pipeline lets
 *            their size vary. A GPU that runs some shaders 8 or 16 wide has no other choice.
 *   twins    pipelines with the same code and constants get the same handle. This needs to be
 *            without the validation layer, which makes handles unique. */
#include "discrete/discrete.h"

#include <stdio.h>

enum {
    MOST_STAGES = 8,

    HEADER_WORDS = 5,
    BOUND_WORD = 3,
    OP_CONSTANT = 4 << 16 | 43,
    OP_FUNCTION = 5 << 16 | 54,
    OP_LOAD = 4 << 16 | 61,
    OP_DECORATE = 4 << 16 | 71,
    OP_COPY_OBJECT = 4 << 16 | 83,
    DECORATION_BUILT_IN = 11,
    BUILT_IN_SUBGROUP_SIZE = 36,
};

static uint64_t mix(uint64_t hash, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) {
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3u;
    }
    return hash;
}

/* Writes the module with a constant for each load of SubgroupSize, and four words longer. False if
 * it has no such load. */
static bool pad(const uint32_t *words, size_t count, uint32_t *padded) {
    memcpy(padded, words, count * sizeof *words);
    const uint32_t constant = padded[BOUND_WORD]++;
    uint32_t variable = 0, type = 0;
    size_t functions = 0;
    for (size_t at = HEADER_WORDS; at < count; at += words[at] >> 16) {
        uint32_t *each = padded + at;
        if (each[0] == OP_DECORATE && each[2] == DECORATION_BUILT_IN &&
            each[3] == BUILT_IN_SUBGROUP_SIZE) {
            variable = each[1];
        } else if (each[0] == OP_FUNCTION && !functions) {
            functions = at;
        } else if (each[0] == OP_LOAD && each[3] == variable) {
            each[0] = OP_COPY_OBJECT;
            each[3] = constant;
            type = each[1];
        }
    }
    const uint32_t declaration[] = {OP_CONSTANT, type, constant, PADDED_SUBGROUP_SIZE};
    memmove(padded + functions + COUNT(declaration), padded + functions,
            (count - functions) * sizeof *words);
    memcpy(padded + functions, declaration, sizeof declaration);
    return type != 0;
}

static VkResult create_module(VkDevice device, const VkShaderModuleCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkShaderModule *module) {
    LOCKED;
    const VkResult result = NEXT(CreateShaderModule)(device, info, allocator, module);
    record *known = RECORD(*module);
    known->module.hash = mix(1, info->pCode, info->codeSize);
    known->module.padded = VK_NULL_HANDLE;
    VkShaderModuleCreateInfo other = *info;
    other.codeSize += 4 * sizeof(uint32_t);
    uint32_t *padded = malloc(other.codeSize);
    other.pCode = padded;
    if (pretends("padded") && pad(info->pCode, info->codeSize / sizeof(uint32_t), padded)) {
        NEXT(CreateShaderModule)(device, &other, NULL, &known->module.padded);
    }
    free(padded);
    return result;
}

static void destroy_module(VkDevice device, VkShaderModule module,
                           const VkAllocationCallbacks *allocator) {
    LOCKED;
    NEXT(DestroyShaderModule)(device, RECORD(module)->module.padded, NULL);
    forget((uint64_t)module);
    NEXT(DestroyShaderModule)(device, module, allocator);
}

/* Gives each stage the module that it is to run, and returns a hash of them all. */
static uint64_t choose_modules(VkPipelineShaderStageCreateInfo *stages, uint32_t count) {
    LOCKED;
    uint64_t hash = 1;
    for (VkPipelineShaderStageCreateInfo *stage = stages; stage < stages + count; stage++) {
        const record *known = RECORD(stage->module);
        const VkSpecializationInfo *constants = stage->pSpecializationInfo;
        hash = mix(hash, &known->module.hash, sizeof known->module.hash);
        hash = constants ? mix(hash, constants->pData, constants->dataSize) : hash;
        if (known->module.padded &&
            !(stage->flags & VK_PIPELINE_SHADER_STAGE_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT)) {
            stage->module = known->module.padded;
        }
    }
    return hash;
}

static void share_handle(VkDevice device, uint64_t hash, VkPipeline *pipeline) {
    LOCKED;
    if (!*pipeline || !pretends("twins")) {
        return;
    }
    record *first = RECORD(hash);
    if (first->twin) {
        NEXT(DestroyPipeline)(device, *pipeline, NULL);
        *pipeline = first->twin;
    } else {
        first->twin = *pipeline;
        RECORD(*pipeline)->pipeline.hash = hash;
        RECORD(*pipeline)->pipeline.creations = 0;
    }
    RECORD(*pipeline)->pipeline.creations++;
    fprintf(stderr, "discrete: pipeline created\n");
}

static VkResult create_graphics(VkDevice device, VkPipelineCache cache, uint32_t count,
                                const VkGraphicsPipelineCreateInfo *infos,
                                const VkAllocationCallbacks *allocator, VkPipeline *pipelines) {
    if (!pretends("padded") && !pretends("twins")) {
        return NEXT(CreateGraphicsPipelines)(device, cache, count, infos, allocator, pipelines);
    }
    VkResult result = VK_SUCCESS;
    for (uint32_t i = 0; i < count && result == VK_SUCCESS; i++) {
        VkGraphicsPipelineCreateInfo info = infos[i];
        VkPipelineShaderStageCreateInfo stages[MOST_STAGES];
        info.pStages = memcpy(stages, info.pStages, info.stageCount * sizeof *stages);
        const uint64_t hash = choose_modules(stages, info.stageCount);
        result = NEXT(CreateGraphicsPipelines)(device, cache, 1, &info, allocator, &pipelines[i]);
        share_handle(device, hash, &pipelines[i]);
    }
    return result;
}

static VkResult create_compute(VkDevice device, VkPipelineCache cache, uint32_t count,
                               const VkComputePipelineCreateInfo *infos,
                               const VkAllocationCallbacks *allocator, VkPipeline *pipelines) {
    VkResult result = VK_SUCCESS;
    for (uint32_t i = 0; i < count && result == VK_SUCCESS; i++) {
        VkComputePipelineCreateInfo info = infos[i];
        const uint64_t hash = choose_modules(&info.stage, 1);
        result = NEXT(CreateComputePipelines)(device, cache, 1, &info, allocator, &pipelines[i]);
        share_handle(device, hash, &pipelines[i]);
    }
    return result;
}

static void destroy_pipeline(VkDevice device, VkPipeline pipeline,
                             const VkAllocationCallbacks *allocator) {
    LOCKED;
    if (pipeline && pretends("twins")) {
        record *known = RECORD(pipeline);
        if (!known->pipeline.creations) {
            refuse("a pipeline is destroyed more often than it was created");
        }
        fprintf(stderr, "discrete: pipeline destroyed\n");
        if (--known->pipeline.creations) {
            return;
        }
        forget(known->pipeline.hash);
    }
    NEXT(DestroyPipeline)(device, pipeline, allocator);
}

const hook shader_hooks[] = {
    HOOK(CreateShaderModule, create_module),        HOOK(DestroyShaderModule, destroy_module),
    HOOK(CreateGraphicsPipelines, create_graphics), HOOK(CreateComputePipelines, create_compute),
    HOOK(DestroyPipeline, destroy_pipeline),        {0},
};
