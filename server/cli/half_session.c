#include "server/cli/half_session.h"

#include "base/clock.h"
#include "base/path.h"
#include "protocol/client/player.h"
#include "server/cli/children/launched.h"
#include "server/cli/interrupt.h"
#include "server/cli/output.h"

/* In seconds. */
static const double glance = 0.02;
static const double exit_patience = 1;

typedef struct session {
    sl_cli *cli;
    const sl_half_request *request;
    uint32_t launches;
    const char *launch; /* the last, until the server has been told of its end */
    sl_launched launched;
    sl_player_loaded loaded; /* by the first player */
    sl_error failure;        /* that the request was cancelled for */
} session;

static bool start_player(session *state, const sl_half_launch *launch, sl_error *error) {
    sl_cli *cli = state->cli;
    sl_player_load load = {*launch->shader, launch->shadertoy, sl_path_name(state->request->file),
                           cli->arguments.player};
    sl_half_launch_adjust(launch, &load.settings);
    sl_player_loaded later;
    state->launched.player = sl_player_start(cli, error);
    return state->launched.player &&
           sl_player_call(state->launched.player, cli->arena, &sl_method_player_load, &load,
                          state->launches > 1 ? &later : &state->loaded, error);
}

static bool start(session *state, const sl_message *message, sl_error *error) {
    sl_cli *cli = state->cli;
    sl_half_launch launch;
    if (!sl_message_params(cli->arena, message, &sl_method_half_launch, &launch, error)) {
        return false;
    }
    sl_launched_end(&state->launched, exit_patience);
    if (state->launched.status) {
        return SL_FAIL(error, SL_ERROR_NO_APP, "the app %s before the work was done",
                       sl_status_text(cli->arena, state->launched.status));
    }
    state->launched = (sl_launched){0};
    sl_launched_rename(cli, &state->launched, launch.launch);
    state->launch = sl_launched_name(&state->launched);
    state->launches++;
    return launch.shader ? start_player(state, &launch, error)
                         : sl_launched_start_app(cli, &state->launched, error);
}

static void cancel(session *state, uint32_t request, const sl_error *cause) {
    sl_cli *cli = state->cli;
    sl_error ignored;
    if (!state->failure.code) {
        state->failure = *cause;
        sl_cancel params = {sl_json_adopt(cli->arena, cJSON_CreateNumber(request))};
        sl_client_notify(&cli->client, &sl_method_cancel, &params, &ignored);
    }
}

static bool await_result(session *state, sl_half *half, sl_error *error) {
    sl_cli *cli = state->cli;
    uint32_t request = cli->client.channel.last_id;
    for (sl_arena *arena = sl_arena_create_in(cli->arena);; sl_arena_reset(arena)) {
        sl_message message;
        if (sl_is_interrupted()) {
            cancel(state, request, &(sl_error){SL_ERROR_CANCELLED, "interrupted"});
        }
        if (state->launch && sl_launched_has_ended(&state->launched, arena)) {
            sl_client_notify(&cli->client, &sl_method_half_ended,
                             &(sl_half_launch){.launch = state->launch}, error);
            state->launch = NULL;
        }
        if (!sl_channel_receive(&cli->client.channel, arena, sl_clock_now() + glance, &message,
                                error)) {
            if (error->code != SL_ERROR_TIMEOUT) {
                return SL_FAIL(error, error->code, "the server has gone: %s", error->message);
            }
        } else if (sl_message_answers(&message, request)) {
            return sl_message_result(cli->arena, &message, &sl_method_half, half, error);
        } else if (!sl_message_calls(&message, &sl_method_half_launch)) {
            sl_show_progress_message(arena, &message);
        } else if (!state->failure.code && !start(state, &message, error)) {
            cancel(state, request, error);
        }
    }
}

static void add_notes(const session *state, sl_half *half) {
    sl_arena *arena = state->cli->arena;
    if (!state->request->player) {
        if (state->launches > 1) {
            SL_PUSH(arena, &half->notes,
                    sl_format(arena, "the app ended before the work did, and was started %u times",
                              state->launches));
        }
        return;
    }
    SL_PUSH(arena, &half->notes,
            sl_player_inputs_note(arena, &state->cli->arguments.player, &state->loaded));
    bool varies = false;
    SL_EACH (input, state->loaded.inputs) {
        varies = varies || input->varies;
    }
    if (half->check && !varies) {
        SL_PUSH(
            arena, &half->notes,
            "no input of the shader changes with time, so the other frames differ only in their "
            "size, which moves each pixel a little; other uniforms and textures are unchecked");
    }
}

bool sl_half_session(sl_cli *cli, sl_half_request request, sl_half *half, sl_error *error) {
    if (!sl_cli_connect(cli, error)) {
        return false;
    }
    if (request.player || cli->arguments.command.count) {
        /* The server derives a name for each launch from this one. */
        request.launch = sl_launched_prepare(cli, &(sl_launched){0}, error);
        if (!request.launch) {
            return false;
        }
    }
    sl_interrupt_catch();

    session state = {.cli = cli, .request = &request};
    bool done = sl_client_request(&cli->client, &sl_method_half, &request, error) &&
                await_result(&state, half, error);
    if (!done && state.launched.player && error->code == SL_ERROR_NO_APP &&
        sl_player_has_finished(state.launched.player, cli->arena, sl_clock_now() + exit_patience)) {
        sl_player_outcome(state.launched.player, error);
    }
    if (!done || !half->kept) {
        sl_launched_end(&state.launched, sl_is_interrupted() ? 0 : 0.2);
    }
    if (done) {
        add_notes(&state, half);
    } else if (state.failure.code) {
        *error = state.failure;
    } else if (error->code == SL_ERROR_NO_APP && cli->arguments.command.count) {
        sl_launched_explain_silence(cli, &state.launched, error);
    }
    return done;
}
