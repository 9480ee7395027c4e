#include "layer/features.h"

#include "layer/meter/clock.h"
#include "layer/support/copy.h"

#include <string.h>
#include <sys/uio.h>
#include <unistd.h>
#include <vulkan/vk_layer.h>

#define FEATURES_2 VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2
#define ADDRESS_FEATURES VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES
#define ATOMIC_FEATURES VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_INT64_FEATURES
#define HALF_FEATURES VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES
#define STATISTICS_FEATURES                                                                        \
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR
#define SIZE_FEATURES VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES
#define MODEL_FEATURES VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_MEMORY_MODEL_FEATURES

enum {
    LARGEST_STRUCT = 2048, /* several times the largest that extends VkDeviceCreateInfo */
};

static void add_flags(sl_arena *arena, sl_strings *facts, const void *chain) {
    for (const sl_flag *flag = sl_flags; flag->name; flag++) {
        const char *holder = sl_chain_find(chain, flag->holder);
        if (holder && (*(const uint32_t *)(holder + flag->offset) & flag->mask)) {
            SL_PUSH(arena, facts, flag->name);
        }
    }
}

static sl_strings query_extensions(sl_arena *arena, const sl_instance_calls *calls,
                                   VkPhysicalDevice physical) {
    uint32_t count = 0;
    calls->EnumerateDeviceExtensionProperties(physical, NULL, &count, NULL);
    VkExtensionProperties *found = SL_NEW_ARRAY(arena, VkExtensionProperties, count);
    calls->EnumerateDeviceExtensionProperties(physical, NULL, &count, found);
    sl_strings names = {0};
    for (uint32_t i = 0; i < count; i++) {
        SL_PUSH(arena, &names, found[i].extensionName);
    }
    return names;
}

/* Puts a zeroed struct at the front of a chain. */
static void *prepend(sl_arena *arena, const void **chain, VkStructureType type, size_t size) {
    VkBaseInStructure *added = sl_arena_allocate(arena, 1, size);
    *added = (VkBaseInStructure){type, *chain};
    *chain = added;
    return added;
}

static void *prepend_features(sl_arena *arena, const void **chain, VkStructureType type) {
    return prepend(arena, chain, type, sl_schema_find(type)->size);
}

/* For an extension that became part of Vulkan 1.2. */
static bool offers(const sl_offer *offer, const char *extension) {
    return offer->version >= VK_API_VERSION_1_2 || sl_strings_contain(offer->extensions, extension);
}

static void query_features(sl_arena *arena, const sl_instance_calls *calls,
                           VkPhysicalDevice physical, sl_offer *offer) {
    const void *chain = NULL;
    if (offers(offer, VK_KHR_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME)) {
        prepend_features(arena, &chain, ADDRESS_FEATURES);
    }
    if (offers(offer, VK_KHR_SHADER_ATOMIC_INT64_EXTENSION_NAME)) {
        prepend_features(arena, &chain, ATOMIC_FEATURES);
    }
    if (offers(offer, VK_KHR_SHADER_FLOAT16_INT8_EXTENSION_NAME)) {
        prepend_features(arena, &chain, HALF_FEATURES);
    }
    if (offers(offer, VK_KHR_VULKAN_MEMORY_MODEL_EXTENSION_NAME)) {
        prepend_features(arena, &chain, MODEL_FEATURES);
    }
    if (offer->version >= VK_API_VERSION_1_3 ||
        sl_strings_contain(offer->extensions, VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME)) {
        prepend_features(arena, &chain, SIZE_FEATURES);
    }
    if (sl_strings_contain(offer->extensions,
                           VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME)) {
        prepend_features(arena, &chain, STATISTICS_FEATURES);
    }
    calls->GetPhysicalDeviceFeatures2(physical, prepend_features(arena, &chain, FEATURES_2));
    add_flags(arena, &offer->features, chain);
}

static void query_properties(sl_arena *arena, const sl_instance_calls *calls,
                             VkPhysicalDevice physical, sl_offer *offer) {
    VkPhysicalDeviceFloatControlsProperties floats = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES};
    VkPhysicalDeviceSubgroupProperties subgroups = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES,
        .pNext = offers(offer, VK_KHR_SHADER_FLOAT_CONTROLS_EXTENSION_NAME) ? &floats : NULL};
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                       .pNext = &subgroups};
    calls->GetPhysicalDeviceProperties2(physical, &all);
    add_flags(arena, &offer->traits, &all);
    offer->subgroups = subgroups;
    offer->subgroups.pNext = NULL;
}

sl_offer sl_offer_query(sl_arena *arena, const sl_instance_calls *calls, VkPhysicalDevice physical,
                        uint32_t instance_version) {
    sl_offer offer = {.extensions = query_extensions(arena, calls, physical)};
    calls->GetPhysicalDeviceProperties(physical, &offer.properties);
    uint32_t minor = VK_API_VERSION_MINOR(SL_MIN(instance_version, offer.properties.apiVersion));
    offer.version = VK_MAKE_API_VERSION(0, 1, minor, 0);
    for (uint32_t i = 0; i <= minor; i++) {
        SL_PUSH(arena, &offer.traits, sl_format(arena, "VK_VERSION_1_%u", i));
    }
    if (offer.version >= VK_API_VERSION_1_1) {
        query_features(arena, calls, physical, &offer);
        query_properties(arena, calls, physical, &offer);
        offer.calibrates =
            sl_strings_contain(offer.extensions, VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME) &&
            sl_clock_can_calibrate(calls, physical);
    }
    return offer;
}

static sl_strings requested_facts(sl_arena *arena, const VkDeviceCreateInfo *request) {
    sl_strings facts = {0};
    for (uint32_t i = 0; i < request->enabledExtensionCount; i++) {
        SL_PUSH(arena, &facts, request->ppEnabledExtensionNames[i]);
    }
    add_flags(arena, &facts, request->pNext);
    if (request->pEnabledFeatures) {
        add_flags(arena, &facts,
                  &(VkPhysicalDeviceFeatures2){FEATURES_2, NULL, *request->pEnabledFeatures});
    }
    return facts;
}

bool sl_features_enabled(sl_arena *arena, const VkDeviceCreateInfo *request, const char *fact) {
    return sl_strings_contain(requested_facts(arena, request), fact);
}

/* A struct of unknown size is copied with whatever follows it. The kernel does the reading, and
 * stops at a page that is not there. */
static void *copy_unknown_struct(sl_arena *arena, const void *original) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t near = SL_MIN(page - (uintptr_t)original % page, LARGEST_STRUCT);
    struct iovec from[] = {{(void *)original, near},
                           {(char *)original + near, LARGEST_STRUCT - near}};
    struct iovec to = {sl_arena_allocate(arena, 1, LARGEST_STRUCT), LARGEST_STRUCT};
    return process_vm_readv(getpid(), &to, 1, from, 2, 0) >= (ssize_t)near ? to.iov_base : NULL;
}

static void *copy_struct(sl_arena *arena, const VkBaseInStructure *original) {
    if (original->sType == VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO) {
        return sl_arena_copy(arena, original, sizeof(VkLayerDeviceCreateInfo));
    }
    const sl_schema *schema = sl_schema_find(original->sType);
    return schema ? sl_arena_copy(arena, original, schema->size)
                  : copy_unknown_struct(arena, original);
}

/* Copies the chain as far as the struct of this type, which is in it, and returns that copy. */
static char *make_writable(sl_arena *arena, const void **chain, VkStructureType type) {
    VkBaseInStructure *copy = copy_struct(arena, *chain);
    if (copy) {
        *chain = copy;
    }
    while (copy && copy->sType != type) {
        VkBaseInStructure *next = copy_struct(arena, copy->pNext);
        copy->pNext = next ? next : copy->pNext;
        copy = next;
    }
    return (char *)copy;
}

/* Where the request already has room for the feature; failing that, its place in `usual`. */
static const sl_flag *find_flag(const VkDeviceCreateInfo *request, const char *name,
                                VkStructureType usual) {
    const sl_flag *found = NULL;
    for (const sl_flag *flag = sl_flags; flag->name; flag++) {
        if (strcmp(flag->name, name) != 0) {
            continue;
        }
        if (flag->holder == usual && !found) {
            found = flag;
        } else if ((flag->holder == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES ||
                    flag->holder == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES) &&
                   sl_chain_find(request->pNext, flag->holder)) {
            return flag;
        }
    }
    return found;
}

static bool enable(sl_arena *arena, const sl_offer *offer, VkDeviceCreateInfo *request,
                   const char *name, VkStructureType usual) {
    if (!sl_strings_contain(offer->features, name)) {
        return false;
    }
    const sl_flag *flag = find_flag(request, name, usual);
    char *holder = sl_chain_find(request->pNext, flag->holder)
                       ? make_writable(arena, &request->pNext, flag->holder)
                       : prepend_features(arena, &request->pNext, flag->holder);
    if (holder) {
        *(VkBool32 *)(holder + flag->offset) = VK_TRUE;
    }
    return holder != NULL;
}

static void add_extension(sl_arena *arena, VkDeviceCreateInfo *request, const char *name) {
    sl_strings names = {0};
    for (uint32_t i = 0; i < request->enabledExtensionCount; i++) {
        SL_PUSH(arena, &names, request->ppEnabledExtensionNames[i]);
    }
    sl_strings_add(arena, &names, name);
    request->ppEnabledExtensionNames = names.items;
    request->enabledExtensionCount = (uint32_t)names.count;
}

/* For an extension that became part of Vulkan 1.2. */
static void enable_extension(sl_arena *arena, const sl_offer *offer, VkDeviceCreateInfo *request,
                             const char *name) {
    if (offer->version < VK_API_VERSION_1_2) {
        add_extension(arena, request, name);
    }
}

/* So that the features of Vulkan 1.0 are found in the chain like any others. */
static void move_features_to_chain(sl_arena *arena, VkDeviceCreateInfo *request) {
    if (request->pEnabledFeatures && !sl_chain_find(request->pNext, FEATURES_2)) {
        VkPhysicalDeviceFeatures2 *added = prepend_features(arena, &request->pNext, FEATURES_2);
        added->features = *request->pEnabledFeatures;
        request->pEnabledFeatures = NULL;
    }
}

const char *sl_features_request(sl_arena *arena, const sl_offer *offer,
                                VkDeviceCreateInfo *request) {
    sl_strings asked = requested_facts(arena, request);
    if (offer->version < VK_API_VERSION_1_1) {
        return "Vulkan 1.1";
    }
    if (sl_strings_contain(asked, VK_EXT_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME)) {
        return "VK_KHR_buffer_device_address, which the app's VK_EXT_buffer_device_address "
               "rules out";
    }
    move_features_to_chain(arena, request);
    if (!enable(arena, offer, request, "bufferDeviceAddress", ADDRESS_FEATURES)) {
        return "bufferDeviceAddress";
    }
    enable_extension(arena, offer, request, VK_KHR_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME);
    enable(arena, offer, request, "vertexPipelineStoresAndAtomics", FEATURES_2);
    enable(arena, offer, request, "fragmentStoresAndAtomics", FEATURES_2);
    enable(arena, offer, request, "pipelineStatisticsQuery", FEATURES_2);
    if (enable(arena, offer, request, "shaderInt64", FEATURES_2) &&
        enable(arena, offer, request, "shaderBufferInt64Atomics", ATOMIC_FEATURES)) {
        enable_extension(arena, offer, request, VK_KHR_SHADER_ATOMIC_INT64_EXTENSION_NAME);
    }
    if (enable(arena, offer, request, "shaderFloat16", HALF_FEATURES)) {
        enable_extension(arena, offer, request, VK_KHR_SHADER_FLOAT16_INT8_EXTENSION_NAME);
    }
    if (enable(arena, offer, request, "subgroupSizeControl", SIZE_FEATURES) &&
        offer->version < VK_API_VERSION_1_3) {
        add_extension(arena, request, VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME);
    }
    if (enable(arena, offer, request, "pipelineExecutableInfo", STATISTICS_FEATURES)) {
        add_extension(arena, request, VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME);
    }
    if (offer->calibrates) {
        add_extension(arena, request, VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME);
    }
    if (sl_strings_contain(asked, "vulkanMemoryModel")) {
        enable(arena, offer, request, "vulkanMemoryModelDeviceScope", MODEL_FEATURES);
    }
    return NULL;
}

static sl_strings allowed_by(sl_arena *arena, const sl_spirv_rule *rules, sl_strings facts) {
    sl_strings allowed = {0};
    for (const sl_spirv_rule *rule = rules; rule->allows; rule++) {
        if (sl_strings_contain(facts, rule->provider) && sl_strings_contain(facts, rule->flag)) {
            sl_strings_add(arena, &allowed, rule->allows);
        }
    }
    return allowed;
}

static uint32_t newest_spirv(uint32_t version, sl_strings facts) {
    static const uint32_t by_vulkan_minor[] = {0x10000, 0x10300, 0x10500, 0x10600};
    uint32_t newest = by_vulkan_minor[SL_MIN(VK_API_VERSION_MINOR(version), 3)];
    bool extended = sl_strings_contain(facts, VK_KHR_SPIRV_1_4_EXTENSION_NAME);
    return extended ? SL_MAX(newest, 0x10400) : newest;
}

static void describe_stages(sl_arena *arena, const sl_offer *offer, sl_strings facts,
                            sl_device *device) {
    const VkSubgroupFeatureFlags needed = VK_SUBGROUP_FEATURE_BASIC_BIT |
                                          VK_SUBGROUP_FEATURE_BALLOT_BIT |
                                          VK_SUBGROUP_FEATURE_ARITHMETIC_BIT;
    bool has_operations = (offer->subgroups.supportedOperations & needed) == needed;
    for (sl_stage stage = SL_STAGE_VERTEX; stage <= SL_STAGE_COMPUTE; stage++) {
        if (has_operations && (offer->subgroups.supportedStages & sl_stage_bit(stage))) {
            SL_PUSH(arena, &device->subgroup_stages, stage);
        }
        const char *feature = stage == SL_STAGE_FRAGMENT ? "fragmentStoresAndAtomics"
                                                         : "vertexPipelineStoresAndAtomics";
        if (stage == SL_STAGE_COMPUTE || sl_strings_contain(facts, feature)) {
            SL_PUSH(arena, &device->store_stages, stage);
        }
    }
}

sl_device sl_features_describe(sl_arena *arena, const sl_offer *offer,
                               const VkDeviceCreateInfo *request) {
    sl_strings facts = requested_facts(arena, request);
    SL_EACH (trait, offer->traits) {
        SL_PUSH(arena, &facts, *trait);
    }
    sl_device device = {
        .name = sl_string_copy(arena, offer->properties.deviceName),
        .vendor = offer->properties.vendorID,
        .driver_version = offer->properties.driverVersion,
        .vulkan_version = offer->version,
        .spirv_version = newest_spirv(offer->version, facts),
        .subgroup_size = offer->subgroups.subgroupSize,
        .subgroup_size_control = sl_strings_contain(facts, "subgroupSizeControl"),
        .shared_memory_size = offer->properties.limits.maxComputeSharedMemorySize,
        .int64_atomics = sl_strings_contain(facts, "shaderInt64") &&
                         sl_strings_contain(facts, "shaderBufferInt64Atomics"),
        .statistics = sl_strings_contain(facts, "pipelineExecutableInfo"),
        .memory_model_device_scope = sl_strings_contain(facts, "vulkanMemoryModelDeviceScope"),
        .scalar_block_layout = sl_strings_contain(facts, "scalarBlockLayout"),
        .workgroup_scalar_block_layout =
            sl_strings_contain(facts, "workgroupMemoryExplicitLayoutScalarBlockLayout"),
        .uniform_buffer_standard_layout = sl_strings_contain(facts, "uniformBufferStandardLayout"),
        .maintenance4 = sl_strings_contain(facts, "maintenance4"),
        .capabilities = allowed_by(arena, sl_capability_rules, facts),
        .extensions = allowed_by(arena, sl_extension_rules, facts),
    };
    describe_stages(arena, offer, facts, &device);
    return device;
}

/* Generated commands name the app's pipeline, and would be run with another one bound. Which
 * pipelines they will name is not known until it is too late. */
const char *sl_features_obstacle(sl_arena *arena, const VkDeviceCreateInfo *request) {
    for (uint32_t i = 0; i < request->enabledExtensionCount; i++) {
        const char *name = request->ppEnabledExtensionNames[i];
        if (strstr(name, "_device_generated_commands")) {
            return sl_format(arena, "its device enables %s", name);
        }
    }
    return NULL;
}
