#include "server/cli/cli.h"

#include "report/inspect_text.h"
#include "server/cli/children/player_link.h"
#include "server/cli/output.h"
#include "server/cli/profile_session.h"
#include "server/cli/target.h"

#include <string.h>

enum {
    ID_LENGTH = sizeof(sl_shader_id) - 1,
};

static bool inspect_in_player(sl_cli *cli, const char *file, sl_inspect_request *request,
                              const sl_aimed_call *call, sl_error *error) {
    const sl_inspect_point *point = &request->point;
    sl_compiled compiled;
    if (!sl_player_compile(cli, cli->arena, file, false, &compiled, error)) {
        return false;
    }
    const sl_player_settings *player = &cli->arguments.player;
    uint32_t width = player->width ? player->width : SL_PLAYER_DEFAULT_SIZE;
    uint32_t height = player->height ? player->height : SL_PLAYER_DEFAULT_SIZE;
    request->flipped_height = compiled.shadertoy ? height : 0;
    if (!sl_call_in_player(cli, file, &compiled, call, error)) {
        return false;
    }
    if (point->pixel.count && (point->pixel.items[0] >= width || point->pixel.items[1] >= height)) {
        SL_PUSH(cli->arena, call->notes,
                "that pixel lies outside the picture; --size sets its size");
    } else if (compiled.shadertoy) {
        SL_PUSH(cli->arena, call->notes,
                "--pixel counts rows from the top, and a Shadertoy shader from the bottom");
    }
    return true;
}

typedef struct attempt {
    sl_cli *cli;
    const char *file;
    sl_inspect_request *request;
    const sl_aimed_call *call;
} attempt;

static bool inspect_file(void *context, bool in_player, sl_error *error) {
    const attempt *state = context;
    state->request->target.file = in_player ? NULL : state->file;
    return in_player
               ? inspect_in_player(state->cli, state->file, state->request, state->call, error)
               : sl_call_running(state->cli, state->call, error);
}

static bool inspect_target(attempt *state, sl_error *error) {
    sl_cli *cli = state->cli;
    if (state->file) {
        return sl_target_try_file(cli, inspect_file, state, state->call->notes, error);
    }
    if (!(cli->arguments.command.count ? sl_call_app : sl_call_running)(cli, state->call, error)) {
        return false;
    }
    sl_target_note_idle_source_options(cli, state->call->notes);
    return true;
}

static bool check_options(const sl_arguments *arguments, sl_error *error) {
    const char *shader = arguments->chosen_shader;
    if (!sl_inspect_point_stage(&arguments->point)) {
        return SL_FAIL(error, SL_ERROR_USAGE,
                       arguments->point.instance && !arguments->point.vertex
                           ? "--instance goes with --vertex"
                           : "inspect takes one of --pixel X,Y, --vertex N and --invocation X,Y,Z");
    }
    if (shader && !arguments->command.count) {
        return SL_FAIL(error, SL_ERROR_USAGE,
                       "--shader goes with -- APP; else the ID is the target");
    }
    return !shader || (strlen(shader) == ID_LENGTH && sl_cli_is_id(shader)) ||
           SL_FAIL(error, SL_ERROR_USAGE,
                   "--shader takes a whole ID of %d digits, since the app is not running yet",
                   ID_LENGTH);
}

static bool run(sl_cli *cli, sl_error *error) {
    sl_arguments *arguments = &cli->arguments;
    const char *file;
    if (!sl_target_read(arguments, "inspect", &file, error) || !check_options(arguments, error)) {
        return false;
    }
    sl_inspect_request request = {.target = arguments->profile, .point = arguments->point};
    request.target.untimed = true;
    request.target.id = arguments->command.count ? arguments->chosen_shader : request.target.id;
    sl_inspection inspection;
    sl_aimed_call call = {&sl_method_inspect, &request, &request.target, &inspection,
                          &inspection.notes};
    if (!inspect_target(&(attempt){cli, file, &request, &call}, error)) {
        return false;
    }
    if (arguments->json) {
        sl_show_json(cli->arena, &sl_inspection_type, &inspection);
        return true;
    }
    sl_page page = sl_page_for(cli->arena, stdout);
    sl_report_inspection(&page, &inspection, arguments->all);
    sl_show_page(&page, stdout);
    return true;
}

const sl_command sl_command_inspect = {
    .name = "inspect",
    .usage = "ID --pixel X,Y\nFILE --pixel X,Y\n--pixel X,Y -- APP [ARG...]",
    .summary = "Show the values that each line computed for one pixel",
    .details =
        "An ID is a shader of a running app, or the start of one. A FILE stands for the shaders "
        "that it is bound to, or runs in the player if no app is connected. An APP is started, "
        "and all its shaders of that stage are watched for one frame. Everything is numbered from "
        "0.\n\n"
        "Examples:\n"
        "  shadeline inspect examples/water.frag --pixel 200,300\n"
        "  shadeline inspect 9f3c --vertex 12 --draw 3\n"
        "  shadeline inspect examples/blur.comp --invocation 40,8,0 --all\n"
        "  shadeline inspect --pixel 250,250 -- vkcube",
    .options = SL_FOR_INSPECT | SL_TAKES_JSON | SL_TAKES_APP | SL_TAKES_SOURCE | SL_TAKES_PLAYER |
               SL_TAKES_COMMAND,
    .most_words = 1,
    .run = run,
};
