/* The commands' options. Each is one row in options.c, from which its parsing, --help, the man page
 * and completion all follow. */
#ifndef SL_SERVER_CLI_USAGE_OPTIONS_H
#define SL_SERVER_CLI_USAGE_OPTIONS_H

#include "server/cli/cli.h"

typedef struct sl_option sl_option;

/* An option as it stands on a command line. */
typedef struct sl_given {
    sl_arena *arena;
    const sl_option *option;
    const char *text; /* its value */
    void *place;      /* in the arguments, of the type that the option's reader names */
} sl_given;

struct sl_option {
    unsigned sets; /* of sl_option_set */
    const char *name;
    const char *placeholder; /* NULL if it takes no value. Completion goes by it. */
    bool (*read)(const sl_given *given, sl_error *error);
    size_t offset; /* of its place in sl_arguments */
    const char *help;
    char letter;                /* of its short form, or 0 */
    const char *const *choices; /* its usual values, ended by NULL; or NULL */
};
typedef SL_ARRAY(sl_option) sl_options;

/* Options that many commands share stand under a heading, after a command's own. */
typedef struct sl_option_group {
    unsigned set;
    const char *title;
    const char *remark; /* completes the title, in --help */
} sl_option_group;

extern const sl_option_group sl_option_groups[2];

/* Those in any of the sets, in the order that they are shown in. */
sl_options sl_options_in(sl_arena *arena, unsigned sets);

#endif
