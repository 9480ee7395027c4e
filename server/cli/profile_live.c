/* profile --live: one subscription, whatever the target. An app is started for it, or a player,
 * which loads each save and then needs a new one, since its shader has another ID. */
#include "server/cli/profile_live.h"

#include "base/clock.h"
#include "server/cli/children/launched.h"
#include "server/cli/children/player_link.h"
#include "server/cli/events.h"
#include "server/cli/live_view.h"
#include "server/cli/output.h"
#include "server/cli/target.h"

/* How often the keyboard and a launched program are looked at. */
static const double glance = 0.03;

/* Nobody sees its frames, so the player need not keep the GPU busy. */
static const double player_rate = 60;

typedef struct session {
    sl_cli *cli;
    sl_viewer viewer;
    sl_profile_request request;
    uint32_t subscription; /* its request's id, or 0 */
    uint32_t updates;
    sl_launched launched;

    const char *file;       /* that the player has, or NULL */
    sl_arena *loaded_arena; /* of the version that it has */
    const char *inputs;     /* a note */
    bool saved;
    sl_duration time; /* of that version, and of the one before; without frames if unknown */
    sl_duration time_before;
} session;

static bool subscribe(session *state, sl_error *error) {
    sl_client *client = &state->cli->client;
    bool sent = sl_client_request(client, &sl_method_profile_live, &state->request, error);
    state->subscription = client->channel.last_id;
    return sent;
}

static bool unsubscribe(session *state, sl_arena *arena, sl_error *error) {
    sl_cancel cancel = {sl_json_adopt(arena, cJSON_CreateNumber(state->subscription))};
    state->subscription = 0;
    return sl_client_notify(&state->cli->client, &sl_method_cancel, &cancel, error);
}

/* What the server says. */

/* To the server each version is a shader of its own, which may run as an edit of itself. */
static void describe_player(session *state, sl_arena *arena, sl_profile *profile) {
    SL_PUSH(arena, &profile->notes, sl_string_copy(arena, state->inputs));
    SL_EACH (shader, profile->shaders) {
        shader->swapped = false;
        shader->source = SL_PROVENANCE_ORIGINAL;
        if (!shader->pass_time) {
            continue;
        }
        sl_pass_time *time = sl_arena_copy(arena, shader->pass_time, sizeof *time);
        sl_time_change change = sl_time_compare(state->time_before, time->time, false);
        change.edited = true;
        time->before = change.time.frames ? sl_arena_copy(arena, &change, sizeof change) : NULL;
        time->original = NULL;
        shader->pass_time = time;
        state->time = time->time;
    }
}

static void take_update(session *state, const sl_message *message) {
    sl_arena *arena = sl_arena_create();
    sl_profile_update update;
    sl_error error;
    if (!sl_message_params(arena, message, &sl_method_profile_update, &update, &error)) {
        sl_viewer_complain(&state->viewer, &error);
    } else if (cJSON_GetNumberValue(update.id) != state->subscription) {
        /* It was under way when the player loaded another version. */
    } else if (update.profile && update.profile->live) {
        sl_profile *profile = sl_arena_copy(arena, update.profile, sizeof *profile);
        sl_live_state *live = sl_arena_copy(arena, profile->live, sizeof *live);
        live->update = ++state->updates;
        profile->live = live;
        if (state->file) {
            describe_player(state, arena, profile);
        }
        sl_viewer_show(&state->viewer, arena, profile);
    } else if (update.message) {
        sl_viewer_tell(&state->viewer, update.message);
    }
    sl_arena_destroy(arena);
}

static void take_event(session *state, sl_arena *arena, const sl_event *event) {
    const sl_diagnostic *first = event->diagnostics.items;
    sl_error error;
    if (event->kind == SL_EVENT_ERROR || event->kind == SL_EVENT_REFUSED) {
        sl_event_error(event, &error);
        sl_viewer_complain(&state->viewer, &error);
    } else if (event->kind == SL_EVENT_GUARD && first) {
        sl_viewer_tell(&state->viewer,
                       sl_format(arena, "%s:%u: %s", first->file, first->line, first->message));
    } else if (event->kind == SL_EVENT_SAVED || event->kind == SL_EVENT_UNBOUND) {
        state->saved = state->file;
        sl_viewer_tell(&state->viewer, sl_format(arena, "%s was saved", event->file));
    }
}

static void take_notification(void *context, sl_arena *arena, const sl_message *message) {
    session *state = context;
    sl_error ignored;
    sl_event event;
    sl_progress progress;
    if (sl_message_calls(message, &sl_method_profile_update)) {
        take_update(state, message);
    } else if (sl_message_calls(message, &sl_method_watch_event) &&
               sl_message_params(arena, message, &sl_method_watch_event, &event, &ignored)) {
        take_event(state, arena, &event);
    } else if (!state->viewer.has_screen) {
        sl_show_progress_message(arena, message);
    } else if (sl_message_calls(message, &sl_method_progress) && !state->viewer.message.code &&
               sl_message_params(arena, message, &sl_method_progress, &progress, &ignored)) {
        sl_viewer_tell(&state->viewer, progress.message);
    }
}

/* The player. */

/* A save may hold an endless loop, so the player gets it guarded. */
static bool load(session *state, sl_arena *arena, sl_error *error) {
    sl_cli *cli = state->cli;
    sl_compiled compiled;
    sl_player_loaded loaded;
    if (!sl_player_compile(cli, arena, state->file, true, &compiled, error) ||
        !sl_player_show(cli, state->launched.player, arena, state->file, &compiled, &loaded,
                        error)) {
        return false;
    }
    if (state->subscription && !unsubscribe(state, arena, error)) {
        return false;
    }
    sl_arena_reset(state->loaded_arena);
    state->inputs = sl_player_inputs_note(state->loaded_arena, &cli->arguments.player, &loaded);
    state->request.id = sl_string_copy(state->loaded_arena, compiled.id);
    state->time_before = state->time.frames ? state->time : state->time_before;
    state->time = (sl_duration){0};
    return sl_player_await_shader(cli, state->launched.player, arena, compiled.id, error) &&
           sl_player_name_loops(cli, state->launched.player, arena, state->file, &compiled,
                                error) &&
           subscribe(state, error);
}

static bool start_player(session *state, const char *file, sl_error *error) {
    sl_cli *cli = state->cli;
    sl_player_settings *settings = &cli->arguments.player;
    settings->headless = settings->repeat = true;
    settings->repeat_rate = player_rate;
    if (!sl_layer_enable(cli, error)) {
        return false;
    }
    state->file = file;
    state->loaded_arena = sl_arena_create_in(cli->arena);
    state->launched.player = sl_player_start(cli, error);
    if (!state->launched.player) {
        return false;
    }
    state->request.app = sl_format(cli->arena, "%d", (int)state->launched.player->pid);
    return load(state, cli->arena, error);
}

/* Starting, and carrying on. */

/* The server finds the app by its mark whenever that connects, so it need not wait for us. */
static bool start_app(session *state, sl_error *error) {
    state->request.launch = sl_launched_prepare(state->cli, &state->launched, error);
    return state->request.launch && subscribe(state, error) &&
           sl_launched_start_app(state->cli, &state->launched, error);
}

static bool has_app(sl_cli *cli, bool *found, sl_error *error) {
    sl_shader_list list;
    if (!sl_client_call(&cli->client, cli->arena, &sl_method_shaders, &cli->arguments.shader, &list,
                        SL_NEVER, error)) {
        return false;
    }
    SL_EACH (app, list.apps) {
        *found = *found || !app->player || cli->arguments.shader.app;
    }
    return true;
}

static bool start(session *state, const char *file, sl_error *error) {
    sl_cli *cli = state->cli;
    sl_arguments *arguments = &cli->arguments;
    bool in_app = false;
    if (file && !arguments->in_player && !has_app(cli, &in_app, error)) {
        return false;
    }
    if (in_app && arguments->player_option) {
        return SL_FAIL(error, SL_ERROR_USAGE, "%s", sl_target_idle_player_option(cli));
    }
    sl_watch_request watch = {.file = file, .swap = in_app, .options = arguments->shader.options};
    if (!sl_client_call(&cli->client, cli->arena, &sl_method_watch, &watch, &(sl_watching){0},
                        SL_NEVER, error)) {
        return false;
    }
    if (file && !in_app) {
        return start_player(state, file, error);
    }
    state->request.file = file;
    return arguments->command.count ? start_app(state, error) : subscribe(state, error);
}

/* Returns whether to carry on. When not, the error says whether anything is wrong. */
static bool take_turn(session *state, sl_arena *arena, sl_error *error) {
    sl_cli *cli = state->cli;
    sl_message message;
    if (sl_launched_has_ended(&state->launched, arena)) {
        if (state->file) {
            sl_player_outcome(state->launched.player, error);
        } else if (!state->updates) {
            sl_error_set(error, SL_ERROR_NO_APP, "the app ended before a frame of it was counted");
            sl_launched_explain_silence(cli, &state->launched, error);
        }
        return false;
    }
    sl_error cause;
    if (state->saved) {
        state->saved = false;
        if (!load(state, arena, &cause)) {
            sl_viewer_complain(&state->viewer, &cause);
        }
    }
    if (!sl_channel_receive(&cli->client.channel, arena, sl_clock_now() + glance, &message,
                            &cause)) {
        return cause.code == SL_ERROR_TIMEOUT ||
               SL_FAIL(error, cause.code, "the server has gone: %s", cause.message);
    }
    if (!sl_message_answers(&message, state->subscription)) {
        take_notification(state, arena, &message);
        return true;
    }
    if (!sl_message_result(arena, &message, &sl_method_profile_live, NULL, &cause)) {
        *error = cause;
    }
    state->subscription = 0;
    return false;
}

bool sl_profile_live(sl_cli *cli, const char *file, sl_error *error) {
    session state = {.cli = cli, .viewer.cli = cli, .request = cli->arguments.profile};
    if (!sl_cli_connect(cli, error)) {
        return false;
    }
    cli->client.notified = take_notification;
    cli->client.context = &state;
    sl_viewer_open(&state.viewer);
    sl_arena *arena = sl_arena_create_in(cli->arena);
    bool started = start(&state, file, error);
    bool wanted = true;
    if (started) {
        *error = (sl_error){0};
        while ((wanted = sl_viewer_attend(&state.viewer)) && take_turn(&state, arena, error)) {
            sl_arena_reset(arena);
        }
    }
    sl_cli_disconnect(cli);
    /* Ctrl-C reaches the programs that we have started too. */
    wanted = wanted && sl_viewer_attend(&state.viewer);
    sl_launched_end(&state.launched, 0);
    if (!sl_viewer_close(&state.viewer, error)) {
        return false;
    }
    if (wanted && !error->code) {
        const char *how =
            state.launched.status ? sl_status_text(arena, state.launched.status) : "has ended";
        sl_show_note(arena, sl_format(arena, "the app %s", how));
    }
    return !wanted || !error->code;
}
