/* Looking through watched folders for sources, and compiling each once for its fingerprints. */
#ifndef SL_SERVER_SOURCES_SCAN_H
#define SL_SERVER_SOURCES_SCAN_H

#include "server/sources/watch.h"

/* Finds a new watch's root and files. They are compiled in the background. */
bool sl_scan_first(sl_watcher *watcher, sl_arena *arena, sl_watch *watch, const char *path,
                   sl_watching *watching, sl_error *error);

/* In the background: a file or folder that has appeared; all watched folders afresh. */
void sl_scan_newcomer(sl_watcher *watcher, const char *path);
void sl_scan_all(sl_watcher *watcher);

/* Waits until no scan is under way. Fails early if they have stalled. */
bool sl_scan_settle(sl_watcher *watcher, double deadline, sl_error *error);

#endif
