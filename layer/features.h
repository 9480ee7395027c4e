/* What a device is asked for, and what it may then do.
 *
 * Everything is a "fact", under the name that vk.xml gives it: a version ("VK_VERSION_1_2"), an
 * extension, a feature ("shaderInt64") or a property. A feature has one name whichever of its
 * structs carries it. */
#ifndef SL_LAYER_FEATURES_H
#define SL_LAYER_FEATURES_H

#include "layer/calls.h"
#include "protocol/app.h"

/* One place where a fact can be found. Generated; the last has no name. */
typedef struct sl_flag {
    const char *name;
    VkStructureType holder;
    size_t offset;
    uint32_t mask;
} sl_flag;
extern const sl_flag sl_flags[];

/* Two facts that together allow something in SPIR-V. Generated; the last allows nothing. */
typedef struct sl_spirv_rule {
    const char *allows;
    const char *provider;
    const char *flag;
} sl_spirv_rule;
extern const sl_spirv_rule sl_capability_rules[], sl_extension_rules[];

/* What a physical device has. */
typedef struct sl_offer {
    VkPhysicalDeviceProperties properties;
    bool calibrates; /* it can read its clock together with the host's */
    VkPhysicalDeviceSubgroupProperties subgroups;
    uint32_t version; /* the lower of the instance's and its own */
    sl_strings extensions;
    sl_strings features; /* of those that the layer wants */
    sl_strings traits;   /* its versions and properties, which hold without being asked for */
} sl_offer;

sl_offer sl_offer_query(sl_arena *arena, const sl_instance_calls *calls, VkPhysicalDevice physical,
                        uint32_t instance_version);

/* Adds what Shadeline needs to `request`, a shallow copy of the app's, and changes nothing that the
 * app owns. Returns NULL, or what is missing; `request` is then of no use. */
const char *sl_features_request(sl_arena *arena, const sl_offer *offer,
                                VkDeviceCreateInfo *request);

bool sl_features_enabled(sl_arena *arena, const VkDeviceCreateInfo *request, const char *fact);

/* Why no pipeline of the device that `request` creates may be replaced, or NULL. */
const char *sl_features_obstacle(sl_arena *arena, const VkDeviceCreateInfo *request);

/* The device that `request` creates, but for its `id` and `missing`. */
sl_device sl_features_describe(sl_arena *arena, const sl_offer *offer,
                               const VkDeviceCreateInfo *request);

#endif
