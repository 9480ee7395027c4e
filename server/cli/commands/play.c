#include "server/cli/cli.h"

#include "base/clock.h"
#include "base/path.h"
#include "server/cli/children/launch.h"
#include "server/cli/children/player_link.h"
#include "server/cli/children/rehearsal.h"
#include "server/cli/exports.h"
#include "server/cli/output.h"
#include "server/cli/subscription.h"

typedef struct playing {
    sl_cli *cli;
    const char *file;
    sl_player_link *player;
} playing;

/* What `play --json` prints. */
typedef struct played {
    uint32_t format;
    const char *device;
    const char *out;
    sl_player_inputs inputs;
} played;

/* clang-format off */
static SL_STRUCT(played_type, played,
    SL_FIELD(played, format),
    SL_FIELD(played, device),
    SL_FIELD(played, out),
    SL_LIST_OF(played, inputs, &sl_player_input_type));
/* clang-format on */

static bool load(const playing *state, sl_arena *arena, const sl_compiled *compiled,
                 sl_player_loaded *loaded, sl_error *error) {
    if (!sl_player_show(state->cli, state->player, arena, state->file, compiled, loaded, error)) {
        return false;
    }
    sl_error ignored; /* the shader plays all the same */
    sl_player_name_loops(state->cli, state->player, arena, state->file, compiled, &ignored);
    return true;
}

static bool compile_again(const playing *state, sl_arena *arena, sl_compiled *compiled,
                          sl_error *error) {
    if (sl_player_compile(state->cli, arena, state->file, true, compiled, error)) {
        return true;
    }
    if (error->code != SL_ERROR_CONNECTION) {
        return false;
    }
    sl_cli_disconnect(state->cli);
    return sl_player_compile(state->cli, arena, state->file, true, compiled, error);
}

static void reload(void *context) {
    const playing *state = context;
    sl_arena *arena = sl_arena_create();
    sl_compiled compiled;
    sl_player_loaded loaded;
    sl_error error;
    if (compile_again(state, arena, &compiled, &error) &&
        load(state, arena, &compiled, &loaded, &error)) {
        sl_page page = sl_page_for(arena, stderr);
        sl_page_print(&page, SL_INK_PLAIN, "shadeline: ");
        sl_page_print(&page, SL_INK_GREEN, "reloaded");
        sl_page_print(&page, SL_INK_PLAIN, " %s\n", state->file);
        sl_show_page(&page, stderr);
    } else if (!state->player->finished) {
        sl_show_error(arena, state->cli->directory, &error);
    }
    sl_arena_destroy(arena);
}

static void describe(const playing *state, const sl_player_loaded *loaded) {
    sl_cli *cli = state->cli;
    const char *out = cli->arguments.player.out;
    if (cli->arguments.json) {
        sl_show_json(cli->arena, &played_type,
                     &(played){SL_DOCUMENT_FORMAT, loaded->device, out, loaded->inputs});
        return;
    }
    sl_page page = sl_page_for(cli->arena, stderr);
    if (out) {
        sl_page_print(&page, SL_INK_PLAIN, "shadeline: wrote %s, drawn on %s\n", out,
                      loaded->device);
    } else {
        sl_page_print(
            &page, SL_INK_PLAIN,
            "shadeline: playing %s on %s\nSaving reloads it, space pauses, Escape closes.\n",
            state->file, loaded->device);
    }
    sl_show_page(&page, stderr);
}

static bool render(playing *state, sl_error *error) {
    sl_cli *cli = state->cli;
    sl_compiled compiled;
    sl_player_loaded loaded;
    /* The picture must be the shader's own, so its loops get a limit only on request. */
    if (!sl_player_compile(cli, cli->arena, state->file, cli->arguments.shader.edit.loop_limit,
                           &compiled, error) ||
        (!compiled.guarded && !sl_rehearse(cli, state->file, error))) {
        return false;
    }
    state->player = sl_player_start(cli, error);
    if (!state->player ||
        !sl_player_show(cli, state->player, cli->arena, state->file, &compiled, &loaded, error)) {
        return false;
    }
    while (!sl_player_has_finished(state->player, cli->arena, sl_clock_now() + 0.1)) {
        sl_show_progress("drawing");
    }
    if (!sl_player_outcome(state->player, error)) {
        return false;
    }
    describe(state, &loaded);
    return true;
}

static bool show_in_window(playing *state, sl_subscription *subscription, sl_error *error) {
    sl_cli *cli = state->cli;
    sl_compiled compiled;
    sl_player_loaded loaded;
    if (!sl_subscription_open(subscription, error) ||
        !sl_player_compile(cli, cli->arena, state->file, true, &compiled, error) ||
        !sl_layer_enable(cli, error)) {
        return false;
    }
    state->player = sl_player_start(cli, error);
    if (!state->player || !load(state, cli->arena, &compiled, &loaded, error)) {
        return false;
    }
    describe(state, &loaded);
    while (!sl_player_has_finished(state->player, cli->arena, 0)) {
        sl_subscription_wait(subscription, state->player->client.channel.socket, SL_NEVER);
    }
    return sl_player_outcome(state->player, error);
}

static bool run(sl_cli *cli, sl_error *error) {
    sl_player_settings *settings = &cli->arguments.player;
    settings->headless = settings->out;
    settings->frames = cli->arguments.profile.frames;
    playing state = {.cli = cli, .file = cli->arguments.words.items[0]};
    if (settings->headless) {
        return sl_cli_check_exports(cli, error) && render(&state, error);
    }
    sl_subscription subscription = {
        .cli = cli, .file = state.file, .saved = reload, .context = &state};
    bool done = show_in_window(&state, &subscription, error);
    sl_subscription_close(&subscription);
    return done;
}

const sl_command sl_command_play = {
    .name = "play",
    .usage = "FILE",
    .summary = "Run a fragment, compute or Shadertoy shader on its own",
    .details =
        "Inputs, uniforms and textures get useful defaults, which --json lists. In a window, "
        "saving the file reloads it.\n\n"
        "Examples:\n"
        "  shadeline play examples/raymarch.frag\n"
        "  shadeline play examples/water.frag --size 1280x720 --out water.png",
    .options = SL_FOR_PLAY | SL_TAKES_JSON | SL_TAKES_SOURCE | SL_TAKES_PLAYER,
    .fewest_words = 1,
    .most_words = 1,
    .run = run,
};
