/* What the device says that it is. It has inheritedQueries, which lavapipe lacks only in name.
 *
 *   no-FEATURE       it lacks that one of those below
 *   broken-FEATURE   it offers the feature, and then fails to create a device with it
 *   padded           it gives its subgroups' size as 32: see shaders.c */
#include "discrete/discrete.h"

#include <stdio.h>

#define IN(type, structure_type, path, name)                                                       \
    { #name, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##structure_type, offsetof(type, path name) }
#define IN_CORE(name) IN(VkPhysicalDeviceFeatures2, FEATURES_2, features., name)
#define IN_1_2(name, type, structure_type)                                                         \
    IN(VkPhysicalDeviceVulkan12Features, VULKAN_1_2_FEATURES, , name),                             \
        IN(VkPhysicalDevice##type##Features, structure_type##_FEATURES, , name)

static const struct feature {
    const char *name;
    VkStructureType holder;
    size_t offset;
} features[] = {
    IN_CORE(fragmentStoresAndAtomics),
    IN_CORE(shaderInt64),
    IN_CORE(vertexPipelineStoresAndAtomics),
    IN_1_2(bufferDeviceAddress, BufferDeviceAddress, BUFFER_DEVICE_ADDRESS),
    IN_1_2(shaderBufferInt64Atomics, ShaderAtomicInt64, SHADER_ATOMIC_INT64),
    IN_1_2(shaderFloat16, ShaderFloat16Int8, SHADER_FLOAT16_INT8),
};

/* Where the chain has the feature, if DISCRETE has it with this prefix; else NULL. */
static VkBool32 *find(const void *chain, const struct feature *feature, const char *prefix) {
    char word[64];
    snprintf(word, sizeof word, "%s-%s", prefix, feature->name);
    const VkBaseInStructure *link = pretends(word) ? chain : NULL;
    while (link && link->sType != feature->holder) {
        link = link->pNext;
    }
    return link ? (VkBool32 *)((char *)link + feature->offset) : NULL;
}

bool asks_for_too_much(const VkDeviceCreateInfo *info) {
    VkPhysicalDeviceFeatures2 core = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                      .pNext = (void *)info->pNext};
    if (info->pEnabledFeatures) {
        core.features = *info->pEnabledFeatures;
    }
    const void *chain = info->pEnabledFeatures ? &core : info->pNext;
    for (uint32_t i = 0; i < COUNT(features); i++) {
        const VkBool32 *lacking = find(chain, &features[i], "no");
        const VkBool32 *broken = find(chain, &features[i], "broken");
        if ((lacking && *lacking) || (broken && *broken)) {
            return true;
        }
    }
    return false;
}

void spare_driver_features(VkDeviceCreateInfo *request, VkPhysicalDeviceFeatures *room) {
    VkPhysicalDeviceFeatures *core = NULL;
    if (request->pEnabledFeatures) {
        *room = *request->pEnabledFeatures;
        request->pEnabledFeatures = core = room;
    }
    for (const VkBaseInStructure *link = request->pNext; link; link = link->pNext) {
        if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2) {
            core = &((VkPhysicalDeviceFeatures2 *)link)->features;
        }
    }
    if (core && core->inheritedQueries) { /* an app's chain may be read-only */
        core->inheritedQueries = VK_FALSE;
    }
}

static void change_features(VkPhysicalDeviceFeatures2 *all) {
    all->features.inheritedQueries = VK_TRUE;
    for (uint32_t i = 0; i < COUNT(features); i++) {
        VkBool32 *lacking = find(all, &features[i], "no");
        if (lacking) {
            *lacking = VK_FALSE;
        }
    }
}

static void get_features2(VkPhysicalDevice physical, VkPhysicalDeviceFeatures2 *all) {
    NEXT_IN_INSTANCE(GetPhysicalDeviceFeatures2)(physical, all);
    change_features(all);
}

static void get_features(VkPhysicalDevice physical, VkPhysicalDeviceFeatures *core) {
    VkPhysicalDeviceFeatures2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
    NEXT_IN_INSTANCE(GetPhysicalDeviceFeatures)(physical, &all.features);
    change_features(&all);
    *core = all.features;
}

static void get_properties(VkPhysicalDevice physical, VkPhysicalDeviceProperties *properties) {
    NEXT_IN_INSTANCE(GetPhysicalDeviceProperties)(physical, properties);
    properties->deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
    properties->limits.nonCoherentAtomSize = 256;
    properties->limits.timestampPeriod = 52.0f;
    properties->limits.timestampComputeAndGraphics = !pretends("untimed-compute");
}

static void get_properties2(VkPhysicalDevice physical, VkPhysicalDeviceProperties2 *all) {
    NEXT_IN_INSTANCE(GetPhysicalDeviceProperties2)(physical, all);
    get_properties(physical, &all->properties);
    for (VkBaseOutStructure *link = all->pNext; link && pretends("padded"); link = link->pNext) {
        if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES) {
            ((VkPhysicalDeviceSubgroupProperties *)link)->subgroupSize = PADDED_SUBGROUP_SIZE;
        }
    }
}

const hook feature_hooks[] = {
    HOOK(GetPhysicalDeviceFeatures, get_features),
    HOOK(GetPhysicalDeviceFeatures2, get_features2),
    HOOK(GetPhysicalDeviceProperties, get_properties),
    HOOK(GetPhysicalDeviceProperties2, get_properties2),
    {0},
};
