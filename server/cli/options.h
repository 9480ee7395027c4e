/* The commands' options. options.c lists them, option_values.c reads each, and arguments.c walks
 * the command line. */
#ifndef SL_SERVER_CLI_OPTIONS_H
#define SL_SERVER_CLI_OPTIONS_H

#include "server/cli/cli.h"

#include <argp.h>

enum {
    SL_KEY_INCLUDE = 'I',
    SL_KEY_DEFINE = 'D',
    SL_KEY_HELP = 'h',
    SL_KEY_JSON = 256,
    SL_KEY_APP,
    SL_KEY_TIMEOUT,
    SL_KEY_STAGE,
    SL_KEY_ENTRY,
    SL_KEY_LANG,
    SL_KEY_COMPILER,
    SL_KEY_LINES,
    SL_KEY_FUNCTION,
    SL_KEY_AUTO,
    SL_KEY_COORDINATES,
    SL_KEY_MAX_ERROR,
    SL_KEY_EMIT,
    SL_KEY_PATCH,
    SL_KEY_IMAGE,
    SL_KEY_KEEP,
    SL_KEY_SHADER,
    SL_KEY_PIXEL,
    SL_KEY_VERTEX,
    SL_KEY_INVOCATION,
    SL_KEY_INSTANCE,
    SL_KEY_DRAW,
    SL_KEY_SIZE,
    SL_KEY_TIME,
    SL_KEY_TEXTURE,
    SL_KEY_SET,
    SL_KEY_LOOP_LIMIT,
    SL_KEY_FORCE,
    SL_KEY_WAIT,
    SL_KEY_UNTIL_IDLE,
    SL_KEY_STDIO,
    SL_KEY_WATCH,
    SL_KEY_PLAIN,
    SL_KEY_OUT,
    SL_KEY_TO_LANG,
    SL_KEY_SAVE,
    SL_KEY_FRAMES,
    SL_KEY_SKIP_FRAMES,
    SL_KEY_PASS,
    SL_KEY_TIMED_FRAMES,
    SL_KEY_COMPARE,
    SL_KEY_LIVE,
    SL_KEY_MODEL,
    SL_KEY_DEVICE,
    SL_KEY_PLAYER,
    SL_KEY_ALL,
    SL_KEY_HTML,
    SL_KEY_CSV,
    SL_KEY_FOLDED,
    SL_KEY_TRACE,
    SL_KEY_HEAT_MAP,
    SL_KEY_OVERDRAW,
    SL_KEY_MAP_LINE,
    SL_KEY_MAP_VALUES,
    SL_KEY_HALF_FILE,
    SL_KEY_METRIC,
    SL_KEY_FAIL_ABOVE,
    SL_KEY_DRIVER_STATS,
    SL_KEY_MACHINE_CODE,
};

/* The `input` of argp's state. */
typedef struct sl_parsing {
    sl_arena *arena;
    const sl_command *command;
    sl_arguments *arguments;
} sl_parsing;

/* Those that a command takes, ended as argp wants. */
const struct argp_option *sl_options_of(sl_arena *arena, const sl_command *command);

/* Puts an option's value in the arguments. False if the key is no option's. */
bool sl_option_read(const struct argp_state *state, int key, const char *text);

/* Names the mistake, and exits with SL_EXIT_USAGE. */
_Noreturn void sl_refuse_usage(const struct argp_state *state, const char *format, ...)
    SL_PRINTF(2);

#endif
