/* What a capture knows from vk.xml. generate/capture.py writes the definitions. */
#ifndef SL_LAYER_CAPTURE_TABLES_H
#define SL_LAYER_CAPTURE_TABLES_H

#include "generated/commands.h"

typedef struct sl_format_facts {
    const char *name; /* without "VK_FORMAT_" */
    uint32_t block_size;
    uint32_t block_texels;
    VkImageAspectFlags aspects;
} sl_format_facts;

sl_format_facts sl_format_describe(VkFormat format);

/* A command that sets one piece of dynamic state to plain values. */
typedef struct sl_setting {
    VkDynamicState state;
    uint64_t (*hash)(const void *arguments); /* NULL for any other command */
} sl_setting;

extern const sl_setting sl_settings[SL_COMMAND_IDS];

#endif
