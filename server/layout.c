#include "server/layout.h"

#include "base/path.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *find_config(sl_arena *arena) {
    const char *config = getenv("XDG_CONFIG_HOME");
    const char *home = getenv("HOME");
    if (config && config[0] == '/') {
        return sl_path_join(arena, config, "shadeline");
    }
    return home && home[0] == '/' ? sl_path_join(arena, home, ".config/shadeline") : NULL;
}

/* A server may outlive an upgrade. Its program's file is gone then, and the link says so. */
static const char *find_program(sl_arena *arena) {
    static const char link[] = "/proc/self/exe";
    static const char gone[] = " (deleted)";
    char target[PATH_MAX];
    ssize_t length = readlink(link, target, sizeof target);
    if (length <= 0) {
        return link;
    }
    const char *path = sl_string_slice(arena, target, (size_t)length);
    return sl_ends_with(path, gone) ? sl_string_slice(arena, path, (size_t)length - strlen(gone))
                                    : path;
}

sl_layout sl_layout_find(sl_arena *arena) {
    const char *program = find_program(arena);
    const char *root = sl_path_join(arena, program, "../..");
    return (sl_layout){
        .program = program,
        .player = sl_path_join(arena, root, "lib/shadeline/shadeline-player"),
        .layer_folder = sl_path_join(arena, root, "share/shadeline/layer"),
        .layer_manifest = sl_path_join(arena, root, "share/shadeline/layer/VkLayer_shadeline.json"),
        .layer_library = sl_path_join(arena, root, "lib/shadeline/libVkLayer_shadeline.so"),
        .model_folder = sl_path_join(arena, root, "share/shadeline/models"),
        .config_folder = find_config(arena),
    };
}
