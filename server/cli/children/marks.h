/* Keeping track of what a started program starts in turn. */
#ifndef SL_SERVER_CLI_CHILDREN_MARKS_H
#define SL_SERVER_CLI_CHILDREN_MARKS_H

#include "base/text.h"

/* Sets a variable to a value that no other launch has, and returns "NAME=VALUE". Every process that
 * descends from ours from now on carries that mark, also after its parent has exited. */
const char *sl_mark_descendants(sl_arena *arena, const char *name);

/* Sends a signal, or with 0 none, to the other processes that carry the mark, and counts them. */
size_t sl_signal_marked(const char *mark, int signal);

bool sl_marked_are_gone(const char *mark);

#endif
