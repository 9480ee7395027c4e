#include "server/cli/cli.h"

#include "report/text.h"
#include "server/calibrate/calibrate.h"
#include "server/cli/children/player_link.h"
#include "server/cli/output.h"

static const double default_patience = 25;

typedef struct stopwatch {
    sl_arena *arena;
    sl_player_link *player;
} stopwatch;

static bool call(void *context, const sl_method *method, const void *params, void *result,
                 sl_error *error) {
    const stopwatch *watch = context;
    return sl_player_call(watch->player, watch->arena, method, params, result, error);
}

static bool measure(sl_cli *cli, const sl_model_store *store, sl_model_sheet *sheet,
                    sl_error *error) {
    stopwatch watch = {cli->arena, sl_player_start(cli, error)};
    sl_rig rig = {call, sl_show_progress, &watch, cli->arguments.player.device};
    double patience = cli->arguments.shader.timeout;
    return watch.player && sl_calibrate(cli->arena, rig, store,
                                        patience ? patience : default_patience, sheet, error);
}

/* The folder comes first, so that nobody waits for a result that cannot be kept. */
static bool run(sl_cli *cli, sl_error *error) {
    sl_model_store store = sl_model_store_find(cli->arena);
    sl_model_sheet measured;
    sl_model_sheet sheet;
    if (!sl_model_store_prepare(cli->arena, &store, error) ||
        !measure(cli, &store, &measured, error) ||
        !sl_model_store_save(cli->arena, &store, &measured, &sheet, error)) {
        return false;
    }
    if (cli->arguments.json) {
        sl_show_json(cli->arena, &sl_models_type,
                     &(sl_models){.format = SL_DOCUMENT_FORMAT, .models = {&sheet, 1, 0}});
        return true;
    }
    sl_page page = sl_page_for(cli->arena, stdout);
    sl_report_model(&page, &sheet);
    sl_page_print(&page, SL_INK_PLAIN, "\nPass --model " SL_DEVICE_MODEL " to price with it.\n");
    sl_show_page(&page, stdout);
    return true;
}

const sl_command sl_command_calibrate = {
    .name = "calibrate",
    .summary = "Measure a model of this machine's GPU, for --model device",
    .details =
        "It times small shaders for a few seconds. Close whatever else keeps the GPU busy.\n\n"
        "Example:\n"
        "  shadeline calibrate\n"
        "  shadeline profile --model device water.frag",
    .options = SL_TAKES_JSON | SL_FOR_CALIBRATE,
    .run = run,
};
