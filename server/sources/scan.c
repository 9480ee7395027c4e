#include "server/sources/scan.h"

#include "base/path.h"
#include "server/jobs/jobs.h"
#include "server/sources/binding.h"
#include "server/sources/reload.h"

#include <utlist.h>

enum {
    MOST_SCANS = 16, /* at once; a checkout or a build brings new files by the thousand */
};

typedef struct scan {
    sl_arena *arena;
    sl_watcher *watcher;
    sl_watch *watch;
    const char *path;
    sl_found found;
    sl_sources sources;
} scan;

static scan *begin_scan(sl_watcher *watcher, sl_watch *watch, const char *path) {
    sl_arena *arena = sl_arena_create();
    sl_arena_hold(arena, watch->arena);
    scan *state = SL_NEW(arena, scan);
    *state = (scan){
        .arena = arena, .watcher = watcher, .watch = watch, .path = sl_string_copy(arena, path)};
    watcher->scans++;
    watcher->progressed_at = sl_clock_now();
    return state;
}

static void end_scan(scan *state) {
    sl_watcher *watcher = state->watcher;
    sl_arena_destroy(state->arena);
    if (--watcher->scans == 0 && watcher->swamped) {
        watcher->swamped = false;
        sl_scan_all(watcher);
    }
    sl_signal_raise(&watcher->scanned);
    sl_follow_stir_all(watcher->server);
}

static bool watch_folders(scan *state, sl_error *error) {
    sl_notifier *notifier = state->watcher->notifier;
    /* The folder above tells when a build removes the root and makes it anew. */
    bool done =
        sl_notifier_add(notifier, sl_path_directory(state->arena, state->found.path), error) &&
        (!state->found.project || sl_notifier_add(notifier, state->found.project, error));
    SL_EACH (folder, state->found.folders) {
        done = done && sl_notifier_add(notifier, *folder, error);
    }
    return done;
}

/* What this watch has found under the path so far is retired, until it is found again. */
static sl_sources retire_sources(const scan *state) {
    sl_sources retired = {0};
    for (sl_source *source = state->watcher->server->library->sources; source;
         source = source->hh.next) {
        if (source->finder == state->watch && !source->retired &&
            sl_path_is_within(source->recipe.file, state->found.path)) {
            source->retired = true;
            SL_PUSH(state->arena, &retired, source);
        }
        source->found_before = source->finder == state->watch && !source->successor;
    }
    return retired;
}

/* Where the project now builds a file in as many new ways as it dropped, each takes over from one,
 * and the change counts as a save. */
static void hand_over(const scan *state, const char *file) {
    sl_listings recipes = sl_library_look_up(state->watcher->server->library, SL_INDEX_FILE, file);
    sl_sources dropped = {0};
    sl_sources added = {0};
    SL_EACH (recipe, recipes) {
        sl_source *source = recipe->source;
        if (source->finder == state->watch && source->retired && source->found_before &&
            !source->successor) {
            SL_PUSH(state->arena, &dropped, source);
        } else if (source->finder == state->watch && !source->retired && !source->found_before) {
            SL_PUSH(state->arena, &added, source);
        }
    }
    for (size_t i = 0; dropped.count == added.count && i < dropped.count; i++) {
        if (dropped.items[i]->in_use) {
            dropped.items[i]->successor = added.items[i];
            added.items[i]->in_use = added.items[i]->owed = true;
        }
    }
}

static bool enter_sources(scan *state, const sl_scope *scope, bool first, sl_error *error) {
    sl_sources retired = state->found.folders.count ? retire_sources(state) : (sl_sources){0};
    bool whole = sl_sources_from(state->arena, state->watcher->server->library, &state->found,
                                 scope, &state->sources, error);
    SL_EACH (source, state->sources) {
        (*source)->finder = state->watch;
        (*source)->latecomer = !first;
        sl_watch_cover(state->watch, (*source)->recipe.file);
    }
    SL_EACH (source, retired) {
        if ((*source)->retired && !(*source)->successor) {
            hand_over(state, (*source)->recipe.file);
        }
    }
    return whole;
}

/* Sources that were bound with options of their own before the watch began. */
static void add_chosen(scan *state) {
    for (sl_source *source = state->watcher->server->library->sources; source;
         source = source->hh.next) {
        if (source->in_use && source->finder != state->watch &&
            sl_watcher_covering(state->watcher, source)) {
            SL_PUSH(state->arena, &state->sources, source);
        }
    }
}

static bool look_through(scan *state, sl_error *error) {
    sl_server *server = state->watcher->server;
    sl_watch *watch = state->watch;
    sl_find find = {.mode = watch->is_folder ? SL_FIND_FOLDER : SL_FIND_NAMED,
                    .path = state->path,
                    .directory = watch->session->hello.directory,
                    .options = watch->options,
                    .scope = sl_watcher_scope(state->watcher, state->arena, watch->session)};
    if (!sl_pool_run(&server->pool, state->arena, &sl_work_find, &find, &state->found, error)) {
        return false;
    }
    state->watcher->progressed_at = sl_clock_now();
    if (watch->ended) {
        return SL_FAIL(error, SL_ERROR_CANCELLED, "the watch has ended");
    }
    bool first = !watch->root;
    if (first && watch->is_folder && !state->found.folders.count) {
        return SL_FAIL(error, SL_ERROR_FILE, "cannot watch %s: %s", state->path,
                       state->found.recipes.count ? "it is a file; name its folder"
                                                  : "there is no such folder");
    }
    if (first) {
        watch->root = sl_string_copy(watch->arena, state->found.path);
    }
    return enter_sources(state, &find.scope, first, error) && watch_folders(state, error);
}

/* A folder may well hold files that do not compile, and only faults of that kind go unsaid.
 */
static bool is_worth_a_warning(const sl_build *build) {
    sl_error_code failure = build->failure ? sl_error_from_name(build->failure) : SL_ERROR_NONE;
    return failure == SL_ERROR_DENIED || failure == SL_ERROR_LIMIT || failure == SL_ERROR_INTERNAL;
}

static void index_source(void *context, size_t index) {
    scan *state = context;
    sl_source *source = state->sources.items[index];
    if (state->watch->ended) {
        return;
    }
    if (source->watched) {
        sl_reload_request(state->watcher, source, NULL); /* it may have changed unnoticed */
        return;
    }
    sl_arena *scratch = sl_arena_create();
    sl_kept_build kept;
    sl_error error;
    if (sl_library_build(state->watcher->server->library, scratch, source, false, &kept, &error)) {
        sl_watcher_track(state->watcher, source);
        if (is_worth_a_warning(kept.build)) {
            sl_watcher_announce(state->watcher, source,
                                (sl_event){.kind = SL_EVENT_ERROR, .message = kept.build->message});
        }
        /* A save between the build and the tracking would otherwise be missed. */
        sl_reload_request(state->watcher, source, NULL);
    }
    state->watcher->progressed_at = sl_clock_now();
    sl_arena_destroy(scratch);
}

static void index_scan(void *data) {
    scan *state = data;
    sl_error error;
    sl_task_for_each(state->sources.count, index_source, state, &error);
    end_scan(state);
}

static void run_scan(void *data) {
    scan *state = data;
    sl_error error;
    sl_task_set_origin(state->watch->session->peer);
    if (!look_through(state, &error)) {
        sl_watcher_announce_error(state->watcher, &error);
    }
    for (size_t i = 0;
         sl_string_equal(state->path, state->watch->root) && i < state->found.notes.count; i++) {
        sl_watcher_announce(
            state->watcher, NULL,
            (sl_event){.kind = SL_EVENT_NOTE, .message = state->found.notes.items[i]});
    }
    index_scan(state);
}

/* A scan of every watch, a few at a time, since there may be thousands. */
typedef struct sweep {
    sl_arena *arena;
    SL_ARRAY(scan *) scans;
    size_t begun;
} sweep;

static void sweep_one(void *context, size_t index) {
    sweep *all = context;
    all->begun++;
    run_scan(all->scans.items[index]);
}

static void run_sweep(void *data) {
    sweep *all = data;
    sl_error ignored;
    sl_task_for_each(all->scans.count, sweep_one, all, &ignored);
    for (size_t i = all->begun; i < all->scans.count; i++) {
        end_scan(all->scans.items[i]);
    }
    sl_arena_destroy(all->arena);
}

void sl_scan_all(sl_watcher *watcher) {
    if (watcher->scans >= MOST_SCANS) {
        watcher->swamped = true;
        return;
    }
    sl_arena *arena = sl_arena_create();
    sweep *all = SL_NEW(arena, sweep);
    all->arena = arena;
    sl_watch *watch;
    DL_FOREACH (watcher->watches, watch) {
        if (watch->root) {
            SL_PUSH(arena, &all->scans, begin_scan(watcher, watch, watch->root));
        }
    }
    sl_task_start(&watcher->server->loop, run_sweep, all);
}

bool sl_scan_settle(sl_watcher *watcher, double deadline, sl_error *error) {
    while (watcher->scans) {
        double stalled = watcher->progressed_at + SL_INDEX_PATIENCE;
        if (!sl_signal_wait(&watcher->scanned, SL_MIN(deadline, stalled), error) &&
            (error->code == SL_ERROR_CANCELLED ||
             sl_clock_now() >= SL_MIN(deadline, watcher->progressed_at + SL_INDEX_PATIENCE))) {
            return false;
        }
    }
    return true;
}

void sl_scan_newcomer(sl_watcher *watcher, const char *path) {
    sl_watch *watch;
    DL_FOREACH (watcher->watches, watch) {
        if (!watch->is_folder || !watch->root || !sl_path_is_within(path, watch->root) ||
            sl_path_name(path)[0] == '.') {
            continue;
        }
        watcher->swamped = watcher->swamped || watcher->scans >= MOST_SCANS;
        if (!watcher->swamped) {
            sl_task_start(&watcher->server->loop, run_scan, begin_scan(watcher, watch, path));
        }
    }
}

bool sl_scan_first(sl_watcher *watcher, sl_arena *arena, sl_watch *watch, const char *path,
                   sl_watching *watching, sl_error *error) {
    scan *state = begin_scan(watcher, watch, path);
    if (!look_through(state, error)) {
        end_scan(state);
        return false;
    }
    watching->notes = sl_strings_copy(arena, state->found.notes);
    for (size_t i = 0; i < state->sources.count; i++) {
        const char *file = state->sources.items[i]->recipe.file;
        watching->files += !i || !sl_string_equal(file, state->sources.items[i - 1]->recipe.file);
    }
    add_chosen(state);
    sl_task_start(&watcher->server->loop, index_scan, state);
    return true;
}
