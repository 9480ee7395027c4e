/* The values that a placeholder such as FILE or ID can take, for completion. */
#ifndef SL_SERVER_CLI_USAGE_COMPLETE_VALUES_H
#define SL_SERVER_CLI_USAGE_COMPLETE_VALUES_H

#include "server/cli/cli.h"

typedef struct sl_completion {
    sl_cli *cli;
    const char *word;  /* as far as it is typed */
    size_t head;       /* the length of what precedes the value in it, such as "--model=" */
    sl_strings offers; /* whole words */
    bool has_files;
} sl_completion;

/* Adds a value, if it starts as the typed one does. */
void sl_offer(sl_completion *completion, const char *value);

/* A FILE that is a command's word, and no option's value, is a shader. No server is started. */
void sl_offer_for_placeholder(sl_completion *completion, const char *placeholder, bool is_word);

#endif
