/* A shell's command line, as far as it has been typed. Quotes are taken away, and nothing is
 * expanded or run. */
#ifndef SL_SERVER_CLI_USAGE_TYPED_LINE_H
#define SL_SERVER_CLI_USAGE_TYPED_LINE_H

#include "base/text.h"

/* The last word is the one being typed, which is "" after a space. */
sl_strings sl_typed_words(sl_arena *arena, const char *line);

#endif
