#include "server/cli/cli.h"

#include "server/cli/exports.h"
#include "server/cli/output.h"
#include "server/cli/saved.h"

static bool add_half(sl_cli *cli, const sl_profile *profile, sl_error *error) {
    const char *path = cli->arguments.half_file;
    sl_half half;
    if (!sl_cli_read_half(cli, path, &half, error)) {
        return false;
    }
    SL_EACH (shader, profile->shaders) {
        if (sl_string_equal(shader->id, half.id)) {
            return sl_cli_export(cli, profile, &half, error);
        }
    }
    return SL_FAIL(error, SL_ERROR_NOT_FOUND, "%s is about shader %s, which the profile lacks",
                   path, half.id);
}

/* Leaves the variants of one shader, without the maps that cover all. */
static bool narrow(sl_cli *cli, sl_profile *profile, const char *prefix, sl_error *error) {
    sl_profile whole = *profile;
    profile->shaders = (__typeof__(profile->shaders)){0};
    profile->heat_map = profile->overdraw = NULL;
    sl_strings ids = {0};
    SL_EACH (shader, whole.shaders) {
        if (sl_starts_with(shader->id, prefix)) {
            SL_PUSH(cli->arena, &profile->shaders, *shader);
            sl_strings_add(cli->arena, &ids, shader->id);
        }
    }
    if (ids.count > 1) {
        return SL_FAIL(error, SL_ERROR_AMBIGUOUS, "%s is the start of several IDs: %s", prefix,
                       sl_strings_join(cli->arena, ids, ", "));
    }
    return ids.count || SL_FAIL(error, SL_ERROR_NOT_FOUND, "%s has the lines of no shader %s",
                                cli->arguments.words.items[0], prefix);
}

static bool exports_lines(const sl_arguments *arguments) {
    return arguments->csv || arguments->folded || arguments->heat_map || arguments->overdraw;
}

static bool show_profile(sl_cli *cli, const sl_saved *saved, sl_error *error) {
    const sl_arguments *arguments = &cli->arguments;
    sl_profile profile;
    if (!sl_cli_saved_profile(arguments->words.items[0], saved, &profile, error) ||
        (arguments->saved_shader && !narrow(cli, &profile, arguments->saved_shader, error))) {
        return false;
    }
    if (arguments->json && arguments->saved_shader) {
        sl_show_json(cli->arena, &sl_profile_type, &profile);
    } else if (arguments->json) {
        /* As it was saved, with any members that a later release added. */
        sl_show_json(cli->arena, &sl_json_type, &saved->json);
    } else if (!arguments->html && !exports_lines(arguments)) {
        return sl_cli_present(cli, &profile, error);
    }
    return arguments->half_file ? add_half(cli, &profile, error)
                                : sl_cli_export(cli, &profile, NULL, error);
}

static bool show_frame(sl_cli *cli, const sl_saved *saved, sl_error *error) {
    const sl_arguments *arguments = &cli->arguments;
    if (arguments->json) {
        sl_show_json(cli->arena, &sl_json_type, &saved->json);
    } else if (!arguments->html && !arguments->trace) {
        return sl_cli_present_frame(cli, saved->frame, error);
    }
    return sl_cli_export_frame(cli, saved->frame, error);
}

static bool run(sl_cli *cli, sl_error *error) {
    const sl_arguments *arguments = &cli->arguments;
    bool wants_lines = arguments->saved_shader || arguments->half_file || exports_lines(arguments);
    if (arguments->half_file && !arguments->html) {
        return SL_FAIL(error, SL_ERROR_USAGE, "--half adds to the page of --html");
    }
    if (arguments->trace && wants_lines) {
        return SL_FAIL(error, SL_ERROR_USAGE,
                       "--trace is of a whole frame; ask for its shaders' lines apart");
    }
    sl_saved saved;
    if (!sl_cli_check_exports(cli, error) ||
        !sl_cli_read_saved(cli, arguments->words.items[0], &saved, error)) {
        return false;
    }
    if (arguments->trace && !saved.frame) {
        return SL_FAIL(error, SL_ERROR_FILE,
                       "%s is a profile, and --trace needs what `frame --json` writes",
                       arguments->words.items[0]);
    }
    return (saved.frame && !wants_lines ? show_frame : show_profile)(cli, &saved, error);
}

const sl_command sl_command_report = {
    .name = "report",
    .usage = "PROFILE.json|FRAME.json",
    .summary = "Show a saved profile or frame again, or export it",
    .details =
        "Needs no app and no device. `profile`, `analyze` and `frame` save one with --json. A file "
        "may be -, for standard input or output.\n\n"
        "Examples:\n"
        "  shadeline report water.json --html water.html\n"
        "  shadeline report frame.json --shader 9f3c\n"
        "  shadeline report water.json --folded - | flamegraph.pl > water.svg",
    .options = SL_FOR_REPORT | SL_TAKES_EXPORTS | SL_TAKES_JSON,
    .fewest_words = 1,
    .most_words = 1,
    .run = run,
};
