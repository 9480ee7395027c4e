/* What the commands share: their options, and their way to the server. */
#ifndef SL_SERVER_CLI_CLI_H
#define SL_SERVER_CLI_CLI_H

#include "protocol/client/client.h"
#include "protocol/diff.h"
#include "protocol/half.h"
#include "protocol/inspect.h"
#include "protocol/player.h"
#include "protocol/requests.h"
#include "server/layout.h"

enum {
    SL_EXIT_FAILED = 1,
    SL_EXIT_USAGE = 2,
    SL_EXIT_OVER_BUDGET = 3,
};

/* The options that a command takes. */
typedef enum sl_option_set {
    SL_TAKES_JSON = 1 << 0,
    SL_TAKES_APP = 1 << 1, /* --app and --timeout */
    SL_TAKES_SOURCE = 1 << 2,
    SL_TAKES_PLAYER = 1 << 3,
    SL_TAKES_EDIT = 1 << 4,
    SL_TAKES_WAIT = 1 << 5,
    SL_TAKES_COMMAND = 1 << 6, /* -- APP ARGS */
    SL_TAKES_EXPORTS = 1 << 7,
    SL_FOR_ANALYZE = 1 << 8,
    SL_FOR_BIND = 1 << 9,
    SL_FOR_CALIBRATE = 1 << 10,
    SL_FOR_DIFF = 1 << 11,
    SL_FOR_ENV = 1 << 12,
    SL_FOR_HALF = 1 << 13,
    SL_FOR_INSPECT = 1 << 14,
    SL_FOR_LSP = 1 << 15,
    SL_FOR_PLAY = 1 << 16,
    SL_FOR_PROFILE = 1 << 17,
    SL_FOR_REPORT = 1 << 18,
    SL_FOR_RUN = 1 << 19,
    SL_FOR_SERVE = 1 << 20,
    SL_FOR_SOURCE = 1 << 21,
    SL_FOR_FRAME = 1 << 22,
} sl_option_set;

typedef struct sl_half_arguments {
    sl_half_request request; /* as far as only half's own options fill it */
    const char *emit;
    const char *patch;
    const char *image;
} sl_half_arguments;

typedef struct sl_arguments {
    sl_strings words;   /* that are not options */
    sl_strings command; /* APP ARGS */
    bool help;          /* has been shown, and nothing else is to be done */
    bool json;
    sl_shader_request shader;
    sl_profile_request profile;
    sl_half_arguments half;
    const char *chosen_shader; /* by --shader */
    sl_inspect_point point;
    sl_player_settings player;
    const char *player_option; /* the name of one that was given, or NULL */
    sl_strings watch;
    const char *html; /* where each export goes, or NULL */
    const char *csv;
    const char *folded;
    const char *trace;
    const char *heat_map;
    const char *overdraw;
    sl_map_request maps;
    const char *half_file;
    const char *saved_shader;
    sl_metric metric;
    const double *fail_above;
    bool in_player;
    bool all;
    bool driver_stats;
    bool machine_code;
    bool live;
    bool plain;
    bool hud;
    bool until_idle;
    bool stdio;
} sl_arguments;

typedef struct sl_cli {
    sl_arena *arena;
    sl_layout layout;
    const char *directory;
    sl_arguments arguments;
    sl_address address; /* set by sl_cli_connect */
    sl_client client;
    bool connected;
    int status; /* to exit with, if the command succeeds */
} sl_cli;

typedef struct sl_command {
    const char *name;
    const char *usage;
    const char *summary;
    const char *details; /* ends with an example */
    unsigned options;    /* of sl_option_set */
    size_t fewest_words;
    size_t most_words;
    bool (*run)(sl_cli *cli, sl_error *error);
} sl_command;

typedef struct sl_commands {
    const sl_command *const *items;
    size_t count;
} sl_commands;

extern const sl_command sl_command_allow, sl_command_analyze, sl_command_bind, sl_command_calibrate,
    sl_command_diff, sl_command_doctor, sl_command_env, sl_command_frame, sl_command_half,
    sl_command_inspect, sl_command_lsp, sl_command_models, sl_command_play, sl_command_profile,
    sl_command_report, sl_command_revert, sl_command_run, sl_command_serve, sl_command_shaders,
    sl_command_source, sl_command_swap, sl_command_watch;

/* `argv[0]` is the command's name. The error has no message where getopt has printed its own. */
bool sl_arguments_parse(sl_arena *arena, const sl_command *command, int argc, char **argv,
                        sl_arguments *arguments, sl_error *error);

/* Connects, and starts a server if there is none. */
bool sl_cli_connect(sl_cli *cli, sl_error *error);

/* Drops a connection that is dead, so that the next request makes a new one. */
void sl_cli_disconnect(sl_cli *cli);

/* Connects if need be, and makes one request, showing its progress. */
bool sl_cli_call(sl_cli *cli, const sl_method *method, const void *params, void *result,
                 sl_error *error);

/* Whether a word can be the start of a shader's ID, and is no file. */
bool sl_cli_is_id(const char *word);

/* The request of a command whose words are ID, or ID FILE. */
bool sl_cli_shader_request(const sl_cli *cli, sl_shader_request *request, sl_error *error);

#endif
