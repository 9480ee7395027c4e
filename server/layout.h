/* Where the program's companions are. They lie relative to it, alike in a build and installed. */
#ifndef SL_SERVER_LAYOUT_H
#define SL_SERVER_LAYOUT_H

#include "base/text.h"

#define SL_LAYER_NAME "VK_LAYER_SHADELINE_profiler"

typedef struct sl_layout {
    const char *program;
    const char *player;
    const char *layer_folder; /* of its manifest */
    const char *layer_manifest;
    const char *layer_library;
    const char *model_folder;
    const char *config_folder; /* the user's, after XDG; NULL without a home */
} sl_layout;

sl_layout sl_layout_find(sl_arena *arena);

#endif
