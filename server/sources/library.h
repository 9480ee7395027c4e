/* Every source that the server has met, with its latest build, indexed so that a shader finds its
 * files and a saved file finds the sources that read it. Sources last as long as the server. */
#ifndef SL_SERVER_SOURCES_LIBRARY_H
#define SL_SERVER_SOURCES_LIBRARY_H

#include "server/worker/pool.h"

#include <uthash.h>

enum {
    /* Seconds that a request waits for a file which another is building, and which it needs only to
     * find bindings: that build may never end. */
    SL_INDEX_PATIENCE = 10,
};

/* A build and the arena that owns it, which is to be held by whoever uses it across a wait. */
typedef struct sl_kept_build {
    sl_arena *arena;
    const sl_build *build;
} sl_kept_build;

/* One recipe. A file that is built with several sets of defines is several sources. */
typedef struct sl_source {
    sl_recipe recipe;
    sl_scope scope;
    sl_kept_build latest;
    size_t module_bytes; /* its part in the library's two sums */
    size_t record_bytes;
    size_t version_count; /* of the library's versions, that its fingerprints cover */
    sl_lock building;
    double building_since;
    double built_at;             /* when `latest` was */
    bool in_use;                 /* a shader has been bound to it */
    bool retired;                /* the project no longer has this recipe */
    struct sl_source *successor; /* the recipe that it has instead, or NULL */

    /* Kept by the watcher. */
    const struct sl_watch *finder; /* the watch that last found it in a folder */
    bool watched;
    bool found_before; /* by that watch, before the scan that is being entered */
    bool latecomer;    /* it appeared after the watch had begun */
    bool owed;         /* its next build counts as a save, changed or not */
    char seen_digest[17];
    sl_kept_build saved; /* the last save that compiled */
    uint64_t saved_at;   /* on the library's clock; 0 if there has been none */
    struct sl_reload *reload;

    UT_hash_handle hh;
} sl_source;

typedef SL_ARRAY(sl_source *) sl_sources;

typedef enum sl_index {
    SL_INDEX_FILE,
    SL_INDEX_STEM,        /* the file without its last extension */
    SL_INDEX_INPUT,       /* a path that some build of it read or looked for */
    SL_INDEX_FINGERPRINT, /* of any build of it so far */
    SL_INDEX_ID,          /* likewise, if the file is a module */
    SL_INDEX_COUNT,
} sl_index;

typedef struct sl_listing {
    sl_source *source;
    uint64_t since; /* 0, unless it comes from a file that was saved or created under watch */
} sl_listing;
typedef SL_ARRAY(sl_listing) sl_listings;

typedef struct sl_library {
    sl_arena *arena;
    sl_pool *pool;
    size_t module_bytes; /* in the latest builds */
    size_t record_bytes; /* that the rest of those take */
    sl_source *sources;
    struct sl_shelf *shelves[SL_INDEX_COUNT];
    sl_numbers versions;    /* of SPIR-V, that apps' shaders have */
    size_t versions_served; /* how many of them every source has been built for */
    uint64_t clock;         /* orders saves, edits and the arrival of shaders */
    struct sl_known_shader *shaders;
} sl_library;

sl_library *sl_library_create(sl_arena *arena, sl_pool *pool);

/* The source with this recipe, which is entered, unbuilt, if it is new. */
sl_source *sl_library_add(sl_library *library, const sl_recipe *recipe, const sl_scope *scope);

/* Whether the library may take in a source or shader that is new to it. */
bool sl_library_has_room(const sl_library *library, sl_error *error);

/* As sl_library_add, but NULL if the source is new and there is no room. */
sl_source *sl_library_admit(sl_library *library, const sl_recipe *recipe, const sl_scope *scope,
                            sl_error *error);

/* Lists the source under the inputs, fingerprints and ID of a new build of it. */
void sl_library_enter_build(sl_library *library, sl_source *source, const sl_build *build);

/* Valid until the next wait or addition. */
sl_listings sl_library_look_up(const sl_library *library, sl_index index, const char *key);

/* Builds the source unless its inputs are unchanged. A fault in it is part of the build, even one
 * that takes the worker down. The arena keeps the result alive. */
bool sl_library_build(sl_library *library, sl_arena *arena, sl_source *source, bool with_module,
                      sl_kept_build *result, sl_error *error);

/* As sl_library_build with the module, but a fault in the source is an error too. */
bool sl_library_compile(sl_library *library, sl_arena *arena, sl_source *source,
                        const sl_build **build, sl_error *error);

/* As sl_library_compile, with an editor's texts in place of their files. The library, which knows
 * only what is on disk, is left as it is. `*build` is set also for a fault in the source. */
bool sl_library_draft(sl_library *library, sl_arena *arena, sl_source *source,
                      sl_unsaved_files unsaved, const sl_build **build, sl_error *error);

/* Builds them all, side by side, for their fingerprints. Fails only if cancelled. */
bool sl_library_index(sl_library *library, sl_sources sources, sl_error *error);

/* Has all sources fingerprinted for each version that has been added. Fails only if cancelled. */
bool sl_library_serve_versions(sl_library *library, sl_error *error);

/* Replaces a build that is kept, or with a zeroed one drops it. */
void sl_build_keep(sl_kept_build *kept, sl_kept_build build);

#endif
