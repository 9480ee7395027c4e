#include "server/cli/profile_session.h"

#include "base/clock.h"
#include "server/cli/children/launched.h"
#include "server/cli/interrupt.h"
#include "server/cli/output.h"

/* How often a launched program is looked at. */
static const double glance = 0.02;

typedef struct launch {
    sl_cli *cli;
    const sl_aimed_call *call;
    uint32_t request_id;
    sl_launched launched;
} launch;

/* Fails with the answer's error, should that come before the server is ready. */
static bool announce(launch *state, sl_error *error) {
    sl_cli *cli = state->cli;
    const sl_aimed_call *call = state->call;
    call->target->launch =
        sl_cli_connect(cli, error) ? sl_launched_prepare(cli, &state->launched, error) : NULL;
    if (!call->target->launch ||
        !sl_client_request(&cli->client, call->method, call->params, error)) {
        return false;
    }
    state->request_id = cli->client.channel.last_id;
    sl_message message;
    while (sl_channel_receive(&cli->client.channel, cli->arena, SL_NEVER, &message, error)) {
        if (sl_message_calls(&message, &sl_method_profile_ready)) {
            return true;
        }
        if (sl_message_answers(&message, state->request_id)) {
            return sl_message_result(cli->arena, &message, call->method, call->result, error);
        }
    }
    return false;
}

static bool await_result(launch *state, sl_error *error) {
    sl_cli *cli = state->cli;
    sl_interrupt_catch();

    sl_arena *arena = sl_arena_create_in(cli->arena);
    for (bool stopped = false;; sl_arena_reset(arena)) {
        sl_message message;
        if (!stopped && (sl_is_interrupted() || sl_launched_has_ended(&state->launched, arena))) {
            /* The server may be waiting for the next launch already. */
            bool names_launch = !sl_is_interrupted() && cli->arguments.maps.relaunch;
            sl_ready ended = {names_launch ? sl_launched_name(&state->launched) : NULL};
            stopped = sl_client_notify(&cli->client, &sl_method_profile_stop, &ended, error);
        }
        if (!sl_channel_receive(&cli->client.channel, arena, sl_clock_now() + glance, &message,
                                error)) {
            if (error->code != SL_ERROR_TIMEOUT) {
                return SL_FAIL(error, error->code, "the server has gone: %s", error->message);
            }
        } else if (sl_message_answers(&message, state->request_id)) {
            return sl_message_result(cli->arena, &message, state->call->method, state->call->result,
                                     error);
        } else {
            sl_show_progress_message(arena, &message);
            if (sl_message_calls(&message, &sl_method_profile_ready)) {
                stopped = false;
                if (!sl_is_interrupted() &&
                    !sl_launched_restart(cli, &state->launched, &message, error)) {
                    return false;
                }
            }
        }
    }
}

bool sl_call_running(sl_cli *cli, const sl_aimed_call *call, sl_error *error) {
    return sl_cli_connect(cli, error) &&
           sl_client_request(&cli->client, call->method, call->params, error) &&
           await_result(
               &(launch){.cli = cli, .call = call, .request_id = cli->client.channel.last_id},
               error);
}

bool sl_call_app(sl_cli *cli, const sl_aimed_call *call, sl_error *error) {
    launch state = {.cli = cli, .call = call};
    if (!announce(&state, error) || !sl_launched_start_app(cli, &state.launched, error)) {
        return false;
    }
    bool done = await_result(&state, error);
    sl_launched_end(&state.launched, sl_is_interrupted() ? 0 : 0.2);
    if (!done) {
        return error->code == SL_ERROR_NO_APP &&
               sl_launched_explain_silence(cli, &state.launched, error);
    }
    if (state.launched.status && !sl_is_interrupted()) {
        SL_PUSH(
            cli->arena, call->notes,
            sl_format(cli->arena, "the app %s", sl_status_text(cli->arena, state.launched.status)));
    }
    return true;
}

bool sl_call_in_player(sl_cli *cli, const char *file, const sl_compiled *compiled,
                       const sl_aimed_call *call, sl_error *error) {
    sl_profile_request *request = call->target;
    request->id = compiled->id;
    if (!request->file) {
        request->options = (sl_source_options){.define = compiled->define};
    }
    request->frames = SL_MAX(request->frames, 1);
    sl_player_settings *settings = &cli->arguments.player;
    settings->headless = true;
    settings->frames = request->skip_frames + request->frames;
    settings->repeat = !request->untimed;

    launch state = {.cli = cli, .call = call};
    state.launched.file = file;
    state.launched.compiled = compiled;
    sl_player_loaded loaded;
    if (!announce(&state, error)) {
        return false;
    }
    state.launched.player = sl_player_start(cli, error);
    if (!state.launched.player ||
        !sl_player_show(cli, state.launched.player, cli->arena, file, compiled, &loaded, error)) {
        return false;
    }
    bool done = await_result(&state, error);
    sl_player_dismiss(state.launched.player);
    if (!done) {
        sl_player_outcome(state.launched.player, error);
        return false;
    }
    SL_PUSH(cli->arena, call->notes, sl_player_inputs_note(cli->arena, settings, &loaded));
    return true;
}

static sl_aimed_call profile_call(sl_cli *cli, const sl_profile_request *request,
                                  sl_profile *profile) {
    sl_profile_request *own = sl_arena_copy(cli->arena, request, sizeof *request);
    return (sl_aimed_call){&sl_method_profile, own, own, profile, &profile->notes};
}

bool sl_profile_running(sl_cli *cli, const sl_profile_request *request, sl_profile *profile,
                        sl_error *error) {
    sl_aimed_call call = profile_call(cli, request, profile);
    return sl_call_running(cli, &call, error);
}

bool sl_profile_app(sl_cli *cli, sl_profile *profile, sl_error *error) {
    sl_aimed_call call = profile_call(cli, &cli->arguments.profile, profile);
    return sl_call_app(cli, &call, error);
}

bool sl_profile_in_player(sl_cli *cli, const char *file, sl_profile *profile, sl_error *error) {
    sl_aimed_call call = profile_call(cli, &cli->arguments.profile, profile);
    sl_compiled compiled;
    return sl_player_compile(cli, cli->arena, file, false, &compiled, error) &&
           sl_call_in_player(cli, file, &compiled, &call, error);
}
