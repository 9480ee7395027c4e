#include "server/sources/reload.h"

#include "server/jobs/jobs.h"
#include "server/sources/binding.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <utlist.h>

enum {
    RUNNERS = 32, /* tasks; a header that is saved may have any number of readers */
};

/* Some editors empty a file, close it, and only then write it. */
static const double emptied_patience = 0.25;

typedef struct sl_reload {
    sl_watcher *watcher;
    sl_source *source;
    bool overtaken; /* an input changed since this build began */
    bool own_file;  /* was saved, and not just something that it includes */
    double not_before;
    sl_signal stirred;
    sl_task *builder;              /* while a build is under way */
    struct sl_reload *prev, *next; /* while it waits for a runner */
} sl_reload;

static bool is_being_written(const sl_reload *reload) {
    const sl_notifier *notifier = reload->watcher->notifier;
    SL_EACH (path, reload->source->latest.build->inputs) {
        if (notifier && sl_notifier_is_writing(notifier, *path)) {
            return true;
        }
    }
    return false;
}

typedef struct attempt {
    sl_reload *reload;
    sl_arena *arena;
    sl_kept_build *kept;
    sl_error *error;
    bool built;
} attempt;

/* In a task of its own, which the next save cancels: this one's text may compile for ever. */
static void try_to_build(void *data, size_t index) {
    (void)index;
    attempt *state = data;
    sl_reload *reload = state->reload;
    const sl_watch *watch = sl_watcher_covering(reload->watcher, reload->source);
    sl_task_set_origin(watch ? watch->session->peer : NULL);
    reload->builder = sl_task_running();
    state->built =
        sl_library_build(reload->watcher->server->library, state->arena, reload->source,
                         reload->own_file || reload->source->in_use, state->kept, state->error);
    reload->builder = NULL;
}

/* A write that overlaps the build has queued its event by the time that the build returns. */
static bool build_whole(sl_reload *reload, sl_arena *arena, sl_kept_build *kept, sl_error *error) {
    attempt state = {reload, arena, kept, error, false};
    do {
        while (is_being_written(reload) || sl_clock_now() < reload->not_before) {
            if (!sl_signal_wait(&reload->stirred, sl_clock_now() + 0.05, error) &&
                error->code != SL_ERROR_TIMEOUT) {
                return false;
            }
        }
        reload->overtaken = false;
        if (!sl_task_for_each(1, try_to_build, &state, error)) {
            return false;
        }
        if (reload->watcher->notifier) {
            sl_notifier_drain(reload->watcher->notifier);
        }
    } while (reload->overtaken);
    return state.built;
}

static bool file_is_in_use(const sl_library *library, const char *file) {
    sl_listings listings = sl_library_look_up(library, SL_INDEX_FILE, file);
    SL_EACH (listing, listings) {
        if (listing->source->in_use) {
            return true;
        }
    }
    return false;
}

/* A file that is only ever included fails for want of a stage or an entry point, which is no news.
 */
static bool deserves_mention(const sl_reload *reload, const sl_build *build) {
    const sl_watch *watch = sl_watcher_covering(reload->watcher, reload->source);
    if (!watch || reload->source->in_use || !watch->swaps) {
        return watch;
    }
    sl_error_code failure = build->failure ? sl_error_from_name(build->failure) : SL_ERROR_NONE;
    return reload->own_file && !reload->source->retired && failure != SL_ERROR_USAGE &&
           failure != SL_ERROR_NOT_FOUND &&
           !file_is_in_use(reload->watcher->server->library, reload->source->recipe.file);
}

static void take_save(sl_reload *reload, sl_kept_build kept) {
    sl_watcher *watcher = reload->watcher;
    sl_source *source = reload->source;
    const sl_build *build = kept.build;
    snprintf(source->seen_digest, sizeof source->seen_digest, "%s", build->digest);
    source->owed = false;
    sl_watcher_track(watcher, source);
    if (!build->failure) {
        sl_build_keep(&source->saved, kept);
        source->saved_at = ++watcher->server->library->clock;
        sl_follow_stir_all(watcher->server);
    }
    if (!deserves_mention(reload, build)) {
        return;
    }
    bool unbound = !source->in_use && sl_watcher_covering(watcher, source)->swaps;
    if (!unbound || build->failure || !sl_source_is_module(source)) {
        sl_watcher_announce(watcher, source,
                            (sl_event){
                                .kind = build->failure ? SL_EVENT_ERROR
                                        : unbound      ? SL_EVENT_UNBOUND
                                                       : SL_EVENT_SAVED,
                                .file = source->recipe.file,
                                .message = build->message,
                                .diagnostics = build->diagnostics,
                            });
    }
}

/* Writing the same text again is a save too: the app may have been reverted or bound since. */
static bool is_save(const sl_reload *reload, const sl_build *build) {
    const sl_source *source = reload->source;
    const sl_watch *watch = sl_watcher_covering(reload->watcher, source);
    return watch && !build->blank && !source->successor &&
           (source->owed || !sl_string_equal(build->digest, source->seen_digest) ||
            (reload->own_file && watch->swaps && source->in_use));
}

static void run_reload(sl_reload *reload) {
    sl_source *source = reload->source;
    sl_arena *arena = sl_arena_create();
    sl_kept_build kept;
    sl_error error;
    if (!build_whole(reload, arena, &kept, &error)) {
        if (error.code != SL_ERROR_CANCELLED) {
            sl_watcher_announce(reload->watcher, source,
                                (sl_event){.kind = SL_EVENT_ERROR,
                                           .file = source->recipe.file,
                                           .message = error.message});
        }
    } else if (is_save(reload, kept.build)) {
        take_save(reload, kept);
    }
    source->reload = NULL;
    sl_arena_destroy(arena);
    free(reload);
}

static void run_queue(void *data) {
    sl_watcher *watcher = data;
    sl_error ignored;
    sl_task_sleep(0, &ignored); /* the events of one save are still being read */
    while (watcher->reloads) {
        sl_reload *reload = watcher->reloads;
        DL_DELETE(watcher->reloads, reload);
        run_reload(reload);
    }
    watcher->runners--;
}

static sl_reload *enqueue(sl_watcher *watcher, sl_source *source) {
    sl_reload *reload = sl_allocate(1, sizeof *reload);
    *reload = (sl_reload){.watcher = watcher, .source = source};
    if (source->in_use) { /* an app is waiting for it */
        DL_PREPEND(watcher->reloads, reload);
    } else {
        DL_APPEND(watcher->reloads, reload);
    }
    return reload;
}

void sl_reload_request(sl_watcher *watcher, sl_source *source, const char *cause) {
    if (!source->watched || source->successor) {
        return;
    }
    bool fresh = !source->reload;
    sl_reload *reload = source->reload = fresh ? enqueue(watcher, source) : source->reload;
    struct stat status;
    bool emptied = cause && stat(cause, &status) == 0 && status.st_size == 0;
    reload->not_before = emptied ? sl_clock_now() + emptied_patience : 0;
    reload->own_file = reload->own_file || sl_string_equal(cause, source->recipe.file);
    reload->overtaken = true;
    sl_signal_raise(&reload->stirred);
    sl_task_cancel(cause ? reload->builder : NULL);
    if (fresh && watcher->runners < RUNNERS) {
        watcher->runners++;
        sl_task_start(&watcher->server->loop, run_queue, watcher);
    }
}

void sl_reload_readers(sl_watcher *watcher, const char *path, bool written) {
    sl_listings readers = sl_library_look_up(watcher->server->library, SL_INDEX_INPUT, path);
    SL_EACH (reader, readers) {
        if (written) {
            sl_reload_request(watcher, reader->source, path);
        } else if (reader->source->reload) {
            reader->source->reload->overtaken = true;
        }
    }
}
