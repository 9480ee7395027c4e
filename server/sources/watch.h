/* Clients' watches: which sources they cover, and the events that they are sent. */
#ifndef SL_SERVER_SOURCES_WATCH_H
#define SL_SERVER_SOURCES_WATCH_H

#include "server/server.h"
#include "server/sources/library.h"
#include "server/sources/notifier.h"

typedef struct sl_watch {
    sl_arena *arena; /* owns the watch, and keeps its session alive; hold it across a wait */
    size_t weight;   /* in the ledger */
    bool ended;
    sl_session *session;
    const char *root; /* the folder or file; NULL for a watch that only takes events */
    bool is_folder;
    bool swaps; /* its saves go into apps, as those of a folder do */
    bool wants_apps;
    sl_source_options options;
    sl_edit_options edit;
    struct sl_watched_file *files; /* also those that links lead to */
    struct sl_watch *prev, *next;
} sl_watch;

typedef struct sl_watcher {
    sl_server *server;
    sl_notifier *notifier; /* NULL while no path is watched */
    sl_watch *watches;
    struct sl_reload *reloads; /* that wait for a runner */
    size_t runners;
    size_t scans; /* under way */
    bool swamped; /* too much has appeared at once, so a full scan is to follow */
    sl_signal scanned;
    double progressed_at; /* when a scan last got further */
} sl_watcher;

sl_watcher *sl_watcher_create(sl_server *server);

/* Ends a session's watches. */
void sl_watcher_forget(sl_watcher *watcher, const sl_session *session);

/* Starts a watch. Its files are compiled in the background: see sl_scan_settle. */
bool sl_watcher_add(sl_watcher *watcher, sl_arena *arena, sl_session *session,
                    const sl_watch_request *request, sl_watching *watching, sl_error *error);

/* Adds a file that lies outside the watch's root. The path must last as long as the server. */
void sl_watch_cover(sl_watch *watch, const char *file);

/* A watch that covers the source's file, by preference one that swaps; NULL if there is none. */
const sl_watch *sl_watcher_covering(const sl_watcher *watcher, const sl_source *source);

/* Whether any watch swaps. */
bool sl_watcher_swaps(const sl_watcher *watcher);

/* From now on, if a watch covers it, notices changes to all that the source's latest build read. */
void sl_watcher_track(sl_watcher *watcher, sl_source *source);

/* What the session may have the server read. */
sl_scope sl_watcher_scope(const sl_watcher *watcher, sl_arena *arena, const sl_session *session);

/* To the watches that cover the source, or with NULL to all. */
void sl_watcher_announce(sl_watcher *watcher, const sl_source *source, sl_event event);
void sl_watcher_announce_error(sl_watcher *watcher, const sl_error *error);

/* A notification without parameters, to the watches that have asked for `apps`. */
void sl_watcher_tell_editors(sl_watcher *watcher, const sl_method *news);

/* Tells them that this app has come, gone or changed. */
void sl_watcher_announce_app(sl_watcher *watcher, const sl_session *app);

#endif
