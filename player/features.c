#include "player/features.h"

#include "compiler/binary.h"

#include <string.h>

typedef struct chooser {
    sl_arena *arena;
    VkPhysicalDevice physical;
    sl_strings available;
    sl_features *features;
} chooser;

sl_strings sl_device_extensions(sl_arena *arena, VkPhysicalDevice physical) {
    uint32_t count = 0;
    vkEnumerateDeviceExtensionProperties(physical, NULL, &count, NULL);
    VkExtensionProperties *extensions = SL_NEW_ARRAY(arena, VkExtensionProperties, count);
    vkEnumerateDeviceExtensionProperties(physical, NULL, &count, extensions);
    sl_strings names = {0};
    for (uint32_t i = 0; i < count; i++) {
        SL_PUSH(arena, &names, extensions[i].extensionName);
    }
    return names;
}

static sl_core_support *query_core(sl_arena *arena, VkPhysicalDevice physical) {
    sl_core_support *core = SL_NEW(arena, sl_core_support);
    core->properties.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2;
    core->properties.pNext = &core->properties_1_1;
    core->properties_1_1.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES;
    core->properties_1_1.pNext = &core->properties_1_2;
    core->properties_1_2.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES;
    vkGetPhysicalDeviceProperties2(physical, &core->properties);

    core->features.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2;
    core->features.pNext = &core->features_1_1;
    core->features_1_1.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES;
    core->features_1_1.pNext = &core->features_1_2;
    core->features_1_2.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES;
    if (core->properties.properties.apiVersion >= VK_API_VERSION_1_3) {
        core->features_1_2.pNext = &core->features_1_3;
        core->features_1_3.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES;
    }
    vkGetPhysicalDeviceFeatures2(physical, &core->features);

    core->features_1_1.protectedMemory = VK_FALSE;
    core->features_1_2.bufferDeviceAddressCaptureReplay = VK_FALSE;
    core->features_1_2.bufferDeviceAddressMultiDevice = VK_FALSE;
    /* The memory model without device scope would outlaw the atomics of every ordinary shader. */
    if (!core->features_1_2.vulkanMemoryModelDeviceScope) {
        core->features_1_2.vulkanMemoryModel = VK_FALSE;
    }
    return core;
}

static VkBaseOutStructure *query_extension(const chooser *choice, const sl_enable *enable) {
    VkBaseOutStructure *structure = sl_arena_allocate(choice->arena, 1, enable->structure_size);
    structure->sType = enable->structure;
    VkPhysicalDeviceFeatures2 query = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                       .pNext = structure};
    vkGetPhysicalDeviceFeatures2(choice->physical, &query);
    return structure;
}

static void chain_once(VkBaseOutStructure *chain, VkBaseOutStructure *structure) {
    while (chain->sType != structure->sType && chain->pNext) {
        chain = chain->pNext;
    }
    if (chain->sType != structure->sType) {
        chain->pNext = structure;
    }
}

static bool try_enable(const chooser *choice, const sl_enable *enable) {
    sl_core_support *core = choice->features->core;
    sl_strings extensions = {0};
    if (enable->extensions) {
        extensions = sl_string_split(choice->arena, enable->extensions, ' ');
    }
    SL_EACH (extension, extensions) {
        if (!sl_strings_contain(choice->available, *extension)) {
            return false;
        }
    }
    VkBaseOutStructure *structure = enable->structure_size ? query_extension(choice, enable) : NULL;
    uint32_t bits;
    memcpy(&bits, (structure ? (char *)structure : (char *)core) + enable->offset, sizeof bits);
    if (SL_MIN(core->properties.properties.apiVersion, VK_API_VERSION_1_3) < enable->version ||
        (enable->mask && !(bits & enable->mask))) {
        return false;
    }
    SL_EACH (extension, extensions) {
        sl_strings_add(choice->arena, &choice->features->extensions, *extension);
    }
    if (structure) {
        chain_once((VkBaseOutStructure *)&core->features, structure);
    }
    return true;
}

static bool lacks(const chooser *choice, const char *what, const char *name, sl_error *error) {
    return SL_FAIL(error, SL_ERROR_UNSUPPORTED, "the shader needs %s%s, which %s does not offer",
                   what, name, choice->features->core->properties.properties.deviceName);
}

static bool need_capability(const chooser *choice, uint32_t capability, sl_error *error) {
    const char *name = NULL;
    for (const sl_enable *enable = sl_enables; enable->name; enable++) {
        if (enable->capability == capability) {
            if (try_enable(choice, enable)) {
                return true;
            }
            name = enable->name;
        }
    }
    if (!name) {
        return SL_FAIL(error, SL_ERROR_UNSUPPORTED,
                       "the shader needs SPIR-V capability %u, which the player does not know",
                       capability);
    }
    return lacks(choice, "the SPIR-V capability ", name, error);
}

static bool need_extension(const chooser *choice, const char *name, sl_error *error) {
    for (const sl_enable *enable = sl_enables; enable->name; enable++) {
        if (sl_string_equal(enable->name, name) && try_enable(choice, enable)) {
            return true;
        }
    }
    /* These only carry notes for tools, which drivers skip whether they list them or not. */
    return sl_starts_with(name, "SPV_GOOGLE_") || lacks(choice, "", name, error);
}

/* What a capability does not tell by itself. */
static bool need_implied(const chooser *choice, uint32_t capability, sl_stage stage,
                         sl_error *error) {
    VkShaderStageFlags subgroups = choice->features->core->properties_1_1.subgroupSupportedStages;
    if (capability >= SpvCapabilityGroupNonUniform &&
        capability <= SpvCapabilityGroupNonUniformQuad && stage == SL_STAGE_FRAGMENT &&
        !(subgroups & VK_SHADER_STAGE_FRAGMENT_BIT)) {
        return lacks(choice, "subgroup operations in the fragment stage", "", error);
    }
    /* It reads a residency map that only sparse images have. */
    if (capability == SpvCapabilitySparseResidency &&
        choice->features->core->properties_1_2.driverID == VK_DRIVER_ID_MESA_LLVMPIPE) {
        return SL_FAIL(error, SL_ERROR_UNSUPPORTED,
                       "the shader asks whether texels are resident, which crashes lavapipe on the "
                       "player's ordinary images");
    }
    /* The feeder holds the values of 16-bit inputs as constants. */
    return capability != SpvCapabilityStorageInputOutput16 ||
           (need_capability(choice, SpvCapabilityFloat16, error) &&
            need_capability(choice, SpvCapabilityInt16, error));
}

bool sl_features_choose(sl_arena *arena, VkPhysicalDevice physical, const sl_shader *shader,
                        const sl_reflection *reflection, sl_features *features, sl_error *error) {
    *features = (sl_features){.core = query_core(arena, physical)};
    chooser choice = {arena, physical, sl_device_extensions(arena, physical), features};
    if (shader->spirv.words[SL_HEADER_VERSION] > SL_SPIRV_VERSION(1, 5) &&
        features->core->properties.properties.apiVersion < VK_API_VERSION_1_3) {
        return lacks(&choice, "Vulkan 1.3", "", error);
    }
    SL_EACH (capability, reflection->capabilities) {
        if (!need_capability(&choice, *capability, error) ||
            !need_implied(&choice, *capability, shader->stage, error)) {
            return false;
        }
    }
    SL_EACH (extension, reflection->extensions) {
        if (!need_extension(&choice, *extension, error)) {
            return false;
        }
    }
    SL_EACH (descriptor, reflection->descriptors) {
        if (descriptor->used && descriptor->written && shader->stage == SL_STAGE_FRAGMENT &&
            !features->core->features.features.fragmentStoresAndAtomics) {
            return lacks(&choice, "stores in the fragment stage", "", error);
        }
    }
    return true;
}
