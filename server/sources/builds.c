/* Building the library's sources, and keeping the results. */
#include "server/sources/library.h"

/* In seconds. One command may ask for a file several times in a row. */
static const double retry_time = 5;

/* Keeping builds. */

void sl_build_keep(sl_kept_build *kept, sl_kept_build build) {
    sl_arena *holder = NULL;
    if (build.arena) {
        holder = sl_arena_create();
        sl_arena_hold(holder, build.arena);
    }
    sl_arena_destroy(kept->arena);
    *kept = (sl_kept_build){holder, build.build};
}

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
 * for a while later: an endless run is not repeated for every index, nor for each request that has
 * waited for it. Any other may pass: a command gets allowed. */
static bool still_holds(const sl_library *library, const sl_source *source, bool with_module,
                        double asked_at) {
    const sl_build *build = source->latest.build;
    if (build && build->failure) {
        sl_error_code failure = sl_error_from_name(build->failure);
        return (failure == SL_ERROR_COMPILE && !source->recipe.command.count) ||
               (failure == SL_ERROR_LIMIT &&
                (!with_module || asked_at < source->built_at + retry_time));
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

static bool rebuild(sl_library *library, sl_source *source, bool with_module, double asked_at,
                    sl_error *error) {
    sl_build_request request = {.recipe = source->recipe,
                                .scope = source->scope,
                                .versions = library->versions,
                                .with_module = with_module};
    if (still_holds(library, source, with_module, asked_at)) {
        request.digest = source->latest.build->digest;
        request.inputs = source->latest.build->inputs;
    }
    sl_arena *arena = sl_arena_create();
    sl_build *build = SL_NEW(arena, sl_build);
    bool done = run_build(library, arena, request, build, error);
    if (done && !build->unchanged) {
        source->version_count = request.versions.count;
        source->built_at = sl_clock_now();
        set_latest(library, source, (sl_kept_build){arena, build});
        sl_library_enter_build(library, source, build);
    }
    sl_arena_destroy(arena);
    if (library->module_bytes > library->pool->limits->modules) {
        shed_modules(library);
    }
    return done;
}

bool sl_library_build(sl_library *library, sl_arena *arena, sl_source *source, bool with_module,
                      sl_kept_build *result, sl_error *error) {
    double asked_at = sl_clock_now();
    if (!sl_lock_acquire(&source->building, SL_NEVER, error)) {
        return false;
    }
    source->building_since = sl_clock_now();
    bool done = rebuild(library, source, with_module, asked_at, error);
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
