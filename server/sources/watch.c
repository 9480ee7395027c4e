#include "server/sources/watch.h"

#include "base/path.h"
#include "protocol/editor.h"
#include "server/sources/project.h"
#include "server/sources/reload.h"
#include "server/sources/scan.h"

#include <stdio.h>
#include <string.h>
#include <utlist.h>

enum {
    MOST_WATCHES =
        1024, /* on one connection; an editor has one for each file outside its folders */
    SCANS_PER_REQUEST = 4, /* of the server's limit; a scan has a stack, and outlasts its request */
};

typedef struct sl_watched_file {
    UT_hash_handle hh;
} sl_watched_file;

sl_watcher *sl_watcher_create(sl_server *server) {
    sl_watcher *watcher = SL_NEW(server->arena, sl_watcher);
    watcher->server = server;
    return watcher;
}

/* Coverage. */

static bool covers(const sl_watch *watch, const char *path) {
    const sl_watched_file *file;
    HASH_FIND_STR(watch->files, path, file);
    return file || (watch->root && sl_path_is_within(path, watch->root));
}

void sl_watch_cover(sl_watch *watch, const char *file) {
    if (!covers(watch, file)) {
        sl_watched_file *added = SL_NEW(watch->arena, sl_watched_file);
        HASH_ADD_KEYPTR(hh, watch->files, file, strlen(file), added);
    }
}

const sl_watch *sl_watcher_covering(const sl_watcher *watcher, const sl_source *source) {
    const sl_watch *found = NULL;
    const sl_watch *watch;
    DL_FOREACH (watcher->watches, watch) {
        if (covers(watch, source->recipe.file) && (!found || watch->swaps)) {
            found = watch;
        }
    }
    return found;
}

bool sl_watcher_swaps(const sl_watcher *watcher) {
    const sl_watch *watch;
    DL_SEARCH_SCALAR(watcher->watches, watch, swaps, true);
    return watch;
}

sl_scope sl_watcher_scope(const sl_watcher *watcher, sl_arena *arena, const sl_session *session) {
    sl_scope scope = {.confined = session->remote};
    const sl_watch *watch;
    DL_FOREACH (watcher->watches, watch) {
        if (scope.confined && watch->root && !watch->session->remote) {
            sl_strings_add(arena, &scope.folders, sl_string_copy(arena, watch->root));
        }
    }
    return scope;
}

void sl_watcher_announce(sl_watcher *watcher, const sl_source *source, sl_event event) {
    event.format = SL_DOCUMENT_FORMAT;
    const sl_peer *told = NULL;
    const sl_watch *watch;
    DL_FOREACH (watcher->watches, watch) {
        sl_peer *peer = watch->session->peer;
        bool concerned = !source || covers(watch, source->recipe.file);
        if (concerned && peer != told) {
            sl_peer_notify(peer, &sl_method_watch_event, &event);
            told = peer;
        }
    }
}

void sl_watcher_announce_error(sl_watcher *watcher, const sl_error *error) {
    if (error->code != SL_ERROR_CANCELLED) {
        sl_watcher_announce(watcher, NULL,
                            (sl_event){.kind = SL_EVENT_ERROR, .message = error->message});
    }
}

void sl_watcher_tell_editors(sl_watcher *watcher, const sl_method *news) {
    const sl_watch *watch;
    DL_FOREACH (watcher->watches, watch) {
        if (watch->wants_apps) {
            sl_peer_notify(watch->session->peer, news, NULL);
        }
    }
}

void sl_watcher_announce_app(sl_watcher *watcher, const sl_session *app) {
    if (!app->hello.player) {
        sl_watcher_tell_editors(watcher, &sl_method_apps_changed);
    }
}

void sl_watcher_track(sl_watcher *watcher, sl_source *source) {
    const sl_build *build = source->latest.build;
    if (!build || !sl_watcher_covering(watcher, source)) {
        return;
    }
    if (!source->watched) {
        source->watched = true;
        snprintf(source->seen_digest, sizeof source->seen_digest, "%s", build->digest);
    }
    sl_arena *arena = sl_arena_create();
    sl_error error;
    for (size_t i = 0; watcher->notifier && i < build->inputs.count; i++) {
        if (!sl_notifier_add(watcher->notifier, sl_path_directory(arena, build->inputs.items[i]),
                             &error)) {
            sl_watcher_announce_error(watcher, &error);
        }
    }
    sl_arena_destroy(arena);
}

/* Changes. */

static void on_change(void *owner, sl_change change, const char *path) {
    sl_watcher *watcher = owner;
    sl_library *library = watcher->server->library;
    if (change == SL_CHANGE_LOST ||
        (change == SL_CHANGE_WRITTEN && sl_string_equal(sl_path_name(path), SL_PROJECT_FILE))) {
        sl_scan_all(watcher);
        sl_watcher_tell_editors(watcher, &sl_method_project_changed);
        return;
    }
    sl_reload_readers(watcher, path, change == SL_CHANGE_WRITTEN);
    if (change != SL_CHANGE_WRITING && !sl_library_look_up(library, SL_INDEX_FILE, path).count) {
        sl_scan_newcomer(watcher, path);
    }
}

/* Beginning and ending. */

/* Once for all the watches that end together, since it goes through the whole library. */
static void uncover_sources(sl_watcher *watcher) {
    for (sl_source *source = watcher->server->library->sources; source; source = source->hh.next) {
        source->finder = source->finder && source->finder->ended ? NULL : source->finder;
        if (source->watched && !sl_watcher_covering(watcher, source)) {
            source->watched = false;
            source->saved_at = 0;
            sl_build_keep(&source->saved, (sl_kept_build){0});
        }
    }
}

/* Ends the session's watches: all of them, or only that one. */
static void end_watches(sl_watcher *watcher, const sl_session *session, const sl_watch *only) {
    sl_watch *ended = NULL;
    sl_watch *kept = NULL;
    sl_watch *watch, *next;
    DL_FOREACH_SAFE (watcher->watches, watch, next) {
        if (watch->session == session && (!only || watch == only)) {
            DL_APPEND(ended, watch);
            watch->ended = true;
        } else {
            DL_APPEND(kept, watch);
        }
    }
    watcher->watches = kept;
    if (ended) {
        uncover_sources(watcher);
    }
    DL_FOREACH_SAFE (ended, watch, next) {
        session->peer->kept_bytes -= watch->weight;
        HASH_CLEAR(hh, watch->files);
        sl_arena_destroy(watch->arena);
    }
    if (!watcher->watches && watcher->notifier) {
        sl_notifier_close(watcher->notifier);
        watcher->notifier = NULL;
    }
}

void sl_watcher_forget(sl_watcher *watcher, const sl_session *session) {
    end_watches(watcher, session, NULL);
}

static bool has_room(const sl_watcher *watcher, const sl_session *session, sl_error *error) {
    if (watcher->scans >= SCANS_PER_REQUEST * watcher->server->limits.requests) {
        return SL_FAIL(error, SL_ERROR_LIMIT, "%zu watches are still being looked through",
                       watcher->scans);
    }
    size_t count = 0;
    const sl_watch *watch;
    DL_FOREACH (watcher->watches, watch) {
        count += watch->session == session;
    }
    return count < MOST_WATCHES ||
           SL_FAIL(error, SL_ERROR_LIMIT, "a connection may have %d watches", MOST_WATCHES);
}

bool sl_watcher_add(sl_watcher *watcher, sl_arena *arena, sl_session *session,
                    const sl_watch_request *request, sl_watching *watching, sl_error *error) {
    const char *path = request->directory ? request->directory : request->file;
    if (!has_room(watcher, session, error)) {
        return false;
    }
    if (path && !watcher->notifier) {
        watcher->notifier = sl_notifier_open(&watcher->server->loop, on_change, watcher, error);
        if (!watcher->notifier) {
            return false;
        }
    }
    sl_arena *own = sl_arena_create();
    sl_arena_hold(own, session->peer->arena);
    sl_watch *watch = SL_NEW(own, sl_watch);
    *watch = (sl_watch){.arena = own,
                        .session = session,
                        .is_folder = request->directory,
                        .swaps = path && !request->passive && (request->directory || request->swap),
                        .wants_apps = request->apps,
                        .edit = request->edit};
    sl_json_clone(own, &sl_source_options_type, &request->options, &watch->options);
    DL_APPEND(watcher->watches, watch);
    watch->weight = sl_arena_size(own);
    session->peer->kept_bytes += watch->weight;
    sl_ledger_review(session->peer);
    sl_arena_hold(arena, own);
    if (!path || sl_scan_first(watcher, arena, watch, path, watching, error)) {
        return true;
    }
    end_watches(watcher, session, watch);
    return false;
}
