#include "server/sources/library.h"

#include "base/path.h"
#include "compiler/compile.h"

#include <string.h>

typedef struct sl_shelf {
    sl_listings listings;
    UT_hash_handle hh;
} sl_shelf;

void sl_build_keep(sl_kept_build *kept, sl_kept_build build) {
    sl_arena *holder = NULL;
    if (build.arena) {
        holder = sl_arena_create();
        sl_arena_hold(holder, build.arena);
    }
    sl_arena_destroy(kept->arena);
    *kept = (sl_kept_build){holder, build.build};
}

static void clear(void *data) {
    sl_library *library = data;
    for (sl_source *source = library->sources; source; source = source->hh.next) {
        sl_arena_destroy(source->latest.arena);
        sl_arena_destroy(source->saved.arena);
    }
    HASH_CLEAR(hh, library->sources);
    for (size_t index = 0; index < SL_INDEX_COUNT; index++) {
        HASH_CLEAR(hh, library->shelves[index]);
    }
}

sl_library *sl_library_create(sl_arena *arena, sl_pool *pool) {
    sl_library *library = SL_NEW(arena, sl_library);
    *library = (sl_library){.arena = arena, .pool = pool};
    sl_arena_defer(arena, clear, library);
    return library;
}

static sl_shelf *find_shelf(const sl_library *library, sl_index index, const char *key) {
    sl_shelf *shelf;
    HASH_FIND_STR(library->shelves[index], key, shelf);
    return shelf;
}

sl_listings sl_library_look_up(const sl_library *library, sl_index index, const char *key) {
    const sl_shelf *shelf = key ? find_shelf(library, index, key) : NULL;
    return shelf ? shelf->listings : (sl_listings){0};
}

static void enter(sl_library *library, sl_index index, const char *key, sl_listing listing) {
    sl_shelf *shelf = find_shelf(library, index, key);
    if (!shelf) {
        shelf = SL_NEW(library->arena, sl_shelf);
        key = sl_string_copy(library->arena, key);
        HASH_ADD_KEYPTR(hh, library->shelves[index], key, strlen(key), shelf);
    }
    SL_EACH (other, shelf->listings) {
        if (other->source == listing.source) {
            return;
        }
    }
    SL_PUSH(library->arena, &shelf->listings, listing);
}

static sl_source *create_source(sl_library *library, const sl_recipe *recipe, const char *key) {
    sl_source *source = SL_NEW(library->arena, sl_source);
    sl_json_clone(library->arena, &sl_recipe_type, recipe, &source->recipe);
    key = sl_string_copy(library->arena, key);
    HASH_ADD_KEYPTR(hh, library->sources, key, strlen(key), source);

    const char *file = source->recipe.file;
    const char *dot = strrchr(sl_path_name(file), '.');
    enter(library, SL_INDEX_FILE, file, (sl_listing){source, 0});
    enter(library, SL_INDEX_INPUT, file, (sl_listing){source, 0});
    if (dot) {
        const char *stem = sl_string_slice(library->arena, file, (size_t)(dot - file));
        enter(library, SL_INDEX_STEM, stem, (sl_listing){source, 0});
    }
    return source;
}

static const char *source_key(sl_arena *arena, const sl_recipe *recipe, const sl_scope *scope) {
    return sl_format(arena, "%d %s %s", scope->confined,
                     sl_strings_join(arena, scope->folders, "\n"), sl_recipe_key(arena, recipe));
}

static sl_source *find_source(const sl_library *library, const char *key) {
    sl_source *source;
    HASH_FIND_STR(library->sources, key, source);
    return source;
}

sl_source *sl_library_add(sl_library *library, const sl_recipe *recipe, const sl_scope *scope) {
    sl_arena *scratch = sl_arena_create();
    const char *key = source_key(scratch, recipe, scope);
    sl_source *source = find_source(library, key);
    if (!source) {
        source = create_source(library, recipe, key);
        sl_json_clone(library->arena, &sl_scope_type, scope, &source->scope);
    }
    source->recipe.loop_limit = recipe->loop_limit;
    source->retired = false;
    source->successor = NULL;
    sl_arena_destroy(scratch);
    return source;
}

bool sl_library_has_room(const sl_library *library, sl_error *error) {
    size_t limit = library->pool->limits->library;
    return sl_arena_size(library->arena) + library->record_bytes < limit ||
           SL_FAIL(error, SL_ERROR_LIMIT,
                   "the server's records of sources and shaders have reached their limit of %zu "
                   "MiB; end it, and the next command starts a new one while the apps run on",
                   limit >> 20);
}

sl_source *sl_library_admit(sl_library *library, const sl_recipe *recipe, const sl_scope *scope,
                            sl_error *error) {
    sl_arena *scratch = sl_arena_create();
    bool admitted = sl_library_has_room(library, error) ||
                    find_source(library, source_key(scratch, recipe, scope));
    sl_arena_destroy(scratch);
    return admitted ? sl_library_add(library, recipe, scope) : NULL;
}

static void enter_build(sl_library *library, sl_source *source, const sl_build *build) {
    bool edited =
        source->watched ? !sl_string_equal(source->seen_digest, build->digest) : source->latecomer;
    sl_listing listing = {source, edited ? ++library->clock : 0};
    SL_EACH (path, build->inputs) {
        enter(library, SL_INDEX_INPUT, *path, listing);
    }
    SL_EACH (fingerprint, build->fingerprints) {
        enter(library, SL_INDEX_FINGERPRINT, *fingerprint, listing);
    }
    if (build->id && sl_language_from_path(source->recipe.file) == SL_LANGUAGE_SPIRV) {
        enter(library, SL_INDEX_ID, build->id, listing);
    }
}

/* Keeping builds. */

static void set_latest(sl_library *library, sl_source *source, sl_kept_build kept) {
    const sl_shader *shader = kept.build->shader;
    library->module_bytes -= source->module_bytes;
    library->record_bytes -= source->record_bytes;
    source->module_bytes = shader ? shader->spirv.count * sizeof(uint32_t) : 0;
    source->record_bytes = sl_arena_size(kept.arena) - source->module_bytes;
    library->module_bytes += source->module_bytes;
    library->record_bytes += source->record_bytes;
    sl_build_keep(&source->latest, kept);
}

/* A build without its module still binds, and is made again when the module is needed. */
static void shed_modules(sl_library *library) {
    for (sl_source *source = library->sources; source; source = source->hh.next) {
        if (source->module_bytes && !source->building.held) {
            sl_build whole = *source->latest.build;
            whole.shader = NULL;
            sl_arena *arena = sl_arena_create();
            sl_build *rest = SL_NEW(arena, sl_build);
            sl_json_clone(arena, sl_work_build.result, &whole, rest);
            set_latest(library, source, (sl_kept_build){arena, rest});
            sl_arena_destroy(arena);
        }
    }
}

/* Building. */

/* A fault in the text holds until the text changes. So does a limit, unless the module is asked
 * for: an endless run is not repeated for every index. Any other may pass: a command gets allowed.
 */
static bool still_holds(const sl_library *library, const sl_source *source, bool with_module) {
    const sl_build *build = source->latest.build;
    if (build && build->failure) {
        sl_error_code failure = sl_error_from_name(build->failure);
        return (failure == SL_ERROR_COMPILE && !source->recipe.command.count) ||
               (failure == SL_ERROR_LIMIT && !with_module);
    }
    return build && (build->shader || !with_module) &&
           source->version_count == library->versions.count;
}

/* Turns the loss of a worker into a failed build, so that the save which mends it is noticed. */
static bool run_build(sl_library *library, sl_arena *arena, sl_build_request request,
                      sl_build *build, sl_error *error) {
    double began = sl_clock_now();
    if (sl_pool_run(library->pool, arena, &sl_work_build, &request, build, error)) {
        return true;
    }
    request.lost_since = sl_clock_now() - began;
    sl_error ignored;
    if ((error->code != SL_ERROR_LIMIT && error->code != SL_ERROR_INTERNAL) ||
        !sl_pool_run(library->pool, arena, &sl_work_build, &request, build, &ignored)) {
        return false;
    }
    build->failure = sl_error_name(error->code);
    build->message = sl_string_copy(arena, error->message);
    return true;
}

static bool rebuild(sl_library *library, sl_source *source, bool with_module, sl_error *error) {
    sl_build_request request = {.recipe = source->recipe,
                                .scope = source->scope,
                                .versions = library->versions,
                                .with_module = with_module};
    if (still_holds(library, source, with_module)) {
        request.digest = source->latest.build->digest;
        request.inputs = source->latest.build->inputs;
    }
    sl_arena *arena = sl_arena_create();
    sl_build *build = SL_NEW(arena, sl_build);
    bool done = run_build(library, arena, request, build, error);
    if (done && !build->unchanged) {
        source->version_count = request.versions.count;
        set_latest(library, source, (sl_kept_build){arena, build});
        enter_build(library, source, build);
    }
    sl_arena_destroy(arena);
    if (library->module_bytes > library->pool->limits->modules) {
        shed_modules(library);
    }
    return done;
}

bool sl_library_build(sl_library *library, sl_arena *arena, sl_source *source, bool with_module,
                      sl_kept_build *result, sl_error *error) {
    if (!sl_lock_acquire(&source->building, SL_NEVER, error)) {
        return false;
    }
    source->building_since = sl_clock_now();
    bool done = rebuild(library, source, with_module, error);
    sl_lock_release(&source->building);
    if (done) {
        sl_arena_hold(arena, source->latest.arena);
        *result = source->latest;
    }
    return done;
}

static bool has_compiled(const sl_build *build, sl_error *error) {
    return !build->failure ||
           SL_FAIL(error, sl_error_from_name(build->failure), "%s", build->message);
}

bool sl_library_compile(sl_library *library, sl_arena *arena, sl_source *source,
                        const sl_build **build, sl_error *error) {
    sl_kept_build kept;
    if (!sl_library_build(library, arena, source, true, &kept, error)) {
        return false;
    }
    *build = kept.build;
    return has_compiled(kept.build, error);
}

bool sl_library_draft(sl_library *library, sl_arena *arena, sl_source *source,
                      sl_unsaved_files unsaved, const sl_build **build, sl_error *error) {
    if (!unsaved.count) {
        return sl_library_compile(library, arena, source, build, error);
    }
    sl_build_request request = {.recipe = source->recipe,
                                .scope = source->scope,
                                .versions = library->versions,
                                .with_module = true,
                                .unsaved = unsaved};
    sl_build *draft = SL_NEW(arena, sl_build);
    if (!sl_pool_run(library->pool, arena, &sl_work_build, &request, draft, error)) {
        return false;
    }
    *build = draft;
    return has_compiled(draft, error);
}

typedef struct indexing {
    sl_library *library;
    sl_sources sources;
} indexing;

static void index_one(void *context, size_t index) {
    indexing *state = context;
    sl_source *source = state->sources.items[index];
    sl_error ignored; /* a file that cannot be built binds to nothing */
    while (source->building.held) {
        if (!sl_signal_wait(&source->building.released, source->building_since + SL_INDEX_PATIENCE,
                            &ignored)) {
            return;
        }
    }
    sl_arena *scratch = sl_arena_create();
    sl_kept_build unused;
    sl_library_build(state->library, scratch, source, false, &unused, &ignored);
    sl_arena_destroy(scratch);
}

bool sl_library_index(sl_library *library, sl_sources sources, sl_error *error) {
    return sl_task_for_each(sources.count, index_one, &(indexing){library, sources}, error);
}

bool sl_library_serve_versions(sl_library *library, sl_error *error) {
    size_t wanted = library->versions.count;
    if (library->versions_served == wanted) {
        return true;
    }
    sl_arena *scratch = sl_arena_create();
    sl_sources behind = {0};
    for (sl_source *source = library->sources; source; source = source->hh.next) {
        const sl_build *build = source->latest.build;
        if (source->version_count < wanted &&
            (!build || (!build->failure && build->language != SL_LANGUAGE_SPIRV))) {
            SL_PUSH(scratch, &behind, source);
        }
    }
    bool done = sl_library_index(library, behind, error);
    library->versions_served =
        done ? SL_MAX(wanted, library->versions_served) : library->versions_served;
    sl_arena_destroy(scratch);
    return done;
}
