#include "server/cli/cli.h"

#include "base/file.h"
#include "compiler/compile.h"
#include "compiler/patch.h"
#include "report/half_text.h"
#include "server/cli/exports.h"
#include "server/cli/half_session.h"
#include "server/cli/output.h"
#include "server/cli/target.h"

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

/* Before the work, which may take minutes. */
static bool check_patch(const sl_cli *cli, const char *file, sl_error *error) {
    sl_bytes stored;
    sl_error ignored;
    return !cli->arguments.half.patch || !file ||
           sl_language_from_path(file) == SL_LANGUAGE_SPIRV ||
           !sl_file_read(cli->arena, file, &stored, &ignored) ||
           sl_diff_can_hold(file, stored, error);
}

typedef struct attempt {
    sl_cli *cli;
    sl_half_request request;
    sl_half *half;
} attempt;

static bool try_file(void *context, bool in_player, sl_error *error) {
    attempt *state = context;
    state->request.player = in_player;
    return sl_half_session(state->cli, state->request, state->half, error);
}

static bool try_target(sl_cli *cli, sl_half_request request, sl_half *half, sl_error *error) {
    if (request.file) {
        return sl_target_try_file(cli, try_file, &(attempt){cli, request, half}, &half->notes,
                                  error);
    }
    const char *id = cli->arguments.profile.id;
    if (id && request.id && !sl_starts_with(id, request.id) && !sl_starts_with(request.id, id)) {
        return SL_FAIL(error, SL_ERROR_USAGE, "the target and --shader name different shaders");
    }
    request.id = id ? id : request.id;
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
    if (!read_request(cli, &request, error) ||
        !sl_target_read(&cli->arguments, "half", &request.file, error) ||
        !sl_cli_check_exports(cli, error) || !check_patch(cli, request.file, error) ||
        !try_target(cli, request, &half, error)) {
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
