#include "server/cli/cli.h"

#include "base/file.h"
#include "base/path.h"
#include "compiler/compile.h"
#include "compiler/patch.h"
#include "report/half_text.h"
#include "server/cli/half_session.h"
#include "server/cli/output.h"
#include "server/cli/saved.h"

static bool read_request(const sl_cli *cli, sl_half_request *request, sl_error *error) {
    const sl_arguments *arguments = &cli->arguments;
    const sl_half_arguments *own = &arguments->half;
    *request = own->request;
    request->id = arguments->chosen_shader;
    request->app = arguments->shader.app;
    request->options = arguments->shader.options;
    request->timeout = arguments->shader.timeout;
    request->frames = arguments->profile.frames;
    request->skip_frames = arguments->profile.skip_frames;
    request->model = arguments->profile.model;
    request->untimed = arguments->profile.untimed;
    request->timed_frames = arguments->profile.timed_frames;
    request->patch = own->patch;
    request->emit = own->emit;
    request->image = own->image || arguments->html;
    request->profile = arguments->html;
    bool named = request->lines.count || request->functions.count;
    if (named == arguments->all && (named || !request->search)) {
        return SL_FAIL(error, SL_ERROR_USAGE,
                       "say what goes to half: --lines or --function, or --all, or --auto");
    }
    return !arguments->words.count != !arguments->command.count ||
           SL_FAIL(error, SL_ERROR_USAGE,
                   "half takes one target: a shader's ID, a FILE, or -- APP ARGS");
}

static bool is_source(const char *path) {
    sl_language language = sl_language_from_path(path);
    return language && language != SL_LANGUAGE_SPIRV && sl_file_exists(path);
}

/* Before the work, which may take minutes. */
static bool check_files(const sl_cli *cli, sl_error *error) {
    const sl_half_arguments *own = &cli->arguments.half;
    const char *target = cli->arguments.words.count ? cli->arguments.words.items[0] : NULL;
    const char *outputs[] = {own->emit, own->patch, own->image};
    const char *html = cli->arguments.html;
    sl_strings taken = {0};
    SL_PUSH(cli->arena, &taken, target ? sl_path_resolve(cli->arena, target) : "");
    SL_PUSH(cli->arena, &taken, html ? sl_path_resolve(cli->arena, html) : "");
    for (size_t i = 0; i < SL_COUNT(outputs); i++) {
        const char *path = outputs[i] ? sl_path_resolve(cli->arena, outputs[i]) : NULL;
        if (path && (sl_strings_contain(taken, path) || is_source(path))) {
            return SL_FAIL(error, SL_ERROR_USAGE,
                           "%s would be overwritten: it is a shader, or another output",
                           outputs[i]);
        }
        if (path && !sl_file_can_be_written(outputs[i], error)) {
            return false;
        }
        SL_PUSH(cli->arena, &taken, path ? path : "");
    }
    sl_bytes stored;
    sl_error ignored;
    return !own->patch || !target || sl_language_from_path(target) == SL_LANGUAGE_SPIRV ||
           !sl_file_read(cli->arena, target, &stored, &ignored) ||
           sl_diff_can_hold(target, stored, error);
}

static bool try_file(sl_cli *cli, sl_half_request request, sl_half *half, sl_error *error) {
    const sl_arguments *arguments = &cli->arguments;
    if (!arguments->in_player) {
        if (sl_half_session(cli, request, half, error)) {
            if (arguments->player_option) {
                SL_PUSH(cli->arena, &half->notes,
                        sl_format(cli->arena,
                                  "%s has no effect on an app; add --player to use the player",
                                  arguments->player_option));
            }
            return true;
        }
        if (error->code != SL_ERROR_NO_APP) {
            return false;
        }
    }
    request.player = true;
    return sl_half_session(cli, request, half, error);
}

static bool try_target(sl_cli *cli, sl_half_request request, sl_half *half, sl_error *error) {
    const sl_arguments *arguments = &cli->arguments;
    const char *target = arguments->words.count ? arguments->words.items[0] : NULL;
    if (target && !sl_cli_is_id(target)) {
        request.file = target;
        return sl_file_exists(target) || !sl_program_is_installed(target)
                   ? try_file(cli, request, half, error)
                   : SL_FAIL(error, SL_ERROR_FILE,
                             "there is no file %s; to start that program, put -- before it",
                             target);
    }
    const char *option = arguments->in_player ? "--player" : arguments->player_option;
    if (option) {
        return SL_FAIL(error, SL_ERROR_USAGE, "%s is for a FILE that runs in the player", option);
    }
    if (target && request.id && !sl_starts_with(target, request.id) &&
        !sl_starts_with(request.id, target)) {
        return SL_FAIL(error, SL_ERROR_USAGE, "the target and --shader name different shaders");
    }
    request.id = target ? target : request.id;
    return sl_half_session(cli, request, half, error);
}

static const char *patch_note(const sl_cli *cli, const sl_half_patch *patch, const char *path) {
    if (!patch->edits.count) {
        return sl_format(cli->arena, "%s is empty, since no declaration is lowered", path);
    }
    bool here = sl_string_equal(patch->directory, cli->directory);
    return sl_format(cli->arena, "wrote %s; apply it with `patch -p1`%s%s", path,
                     here ? "" : " in ", here ? "" : patch->directory);
}

static bool write_file(const sl_cli *cli, const char *path, sl_bytes bytes, const char *note,
                       sl_half *half, sl_error *error) {
    if (!sl_file_write(path, bytes, error)) {
        return false;
    }
    SL_PUSH(cli->arena, &half->notes, note ? note : sl_format(cli->arena, "wrote %s", path));
    return true;
}

/* Writes all that it can. The image stays in the report too, for `report --half`. */
static bool write_files(const sl_cli *cli, sl_half *half, sl_error *error) {
    const sl_half_arguments *own = &cli->arguments.half;
    bool done = true;
    if (half->shader) {
        sl_spirv spirv = half->shader->spirv;
        sl_bytes bytes = {(const unsigned char *)spirv.words, spirv.count * sizeof(uint32_t)};
        done &= write_file(cli, own->emit, bytes, NULL, half, error);
    }
    if (half->image && own->image) {
        done &= write_file(cli, own->image, half->image->png, NULL, half, error);
    }
    const sl_half_patch *patch = half->patch;
    if (patch) {
        done &= patch->refusal
                    ? SL_FAIL(error, SL_ERROR_FILE, "no patch was written: %s", patch->refusal)
                    : write_file(cli, own->patch, patch->diff, patch_note(cli, patch, own->patch),
                                 half, error);
    }
    half->shader = NULL;
    half->profile = NULL;
    return done;
}

static bool run(sl_cli *cli, sl_error *error) {
    sl_half_request request;
    sl_half half;
    if (!read_request(cli, &request, error) || !check_files(cli, error) ||
        !sl_cli_check_exports(cli, error) || !try_target(cli, request, &half, error)) {
        return false;
    }
    bool written = !half.profile || sl_cli_export(cli, half.profile, &half, error);
    written = write_files(cli, &half, error) && written;
    if (sl_cli_exports_to_output(cli)) {
        return written;
    }
    if (cli->arguments.json) {
        sl_show_json(cli->arena, &sl_half_type, &half);
    } else {
        sl_page page = sl_page_for(cli->arena, stdout);
        sl_report_half(&page, &half);
        sl_show_page(&page, stdout);
    }
    return written;
}

const sl_command sl_command_half = {
    .name = "half",
    .usage = "ID\nFILE\n-- APP [ARG...]",
    .summary = "Try a shader in half precision, and find the lines that can take it",
    .details =
        "Both precisions run in the same invocation, so the error is measured on identical inputs, "
        "also in an app that moves. An APP is started again if it ends before the work does.\n\n"
        "Examples:\n"
        "  shadeline half examples/water.frag --auto --model adreno --patch half.diff\n"
        "  shadeline half 9f3c --lines 40-52 --keep\n"
        "  shadeline half --all --image error.png -- vkcube",
    .options = SL_FOR_HALF | SL_TAKES_JSON | SL_TAKES_APP | SL_TAKES_SOURCE | SL_TAKES_PLAYER |
               SL_TAKES_COMMAND,
    .most_words = 1,
    .run = run,
};
