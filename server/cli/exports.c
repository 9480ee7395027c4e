#include "server/cli/exports.h"

#include "base/file.h"
#include "base/path.h"
#include "compiler/compile.h"
#include "report/export.h"
#include "report/frame/frame.h"
#include "report/heat.h"
#include "report/text.h"
#include "server/cli/output.h"
#include "server/cli/profile_maps.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static bool is_shader(const char *path, bool modules_too) {
    sl_language language = sl_language_from_path(path);
    return sl_file_exists(path) &&
           (language == SL_LANGUAGE_SPIRV ? modules_too : language || sl_stage_from_path(path));
}

static bool check_file(const sl_cli *cli, const char *path, sl_strings *taken, sl_error *error) {
    if (is_shader(path, path != cli->arguments.half.emit)) {
        return SL_FAIL(error, SL_ERROR_USAGE, "%s is a shader, and would be overwritten", path);
    }
    const char *place = sl_path_resolve(cli->arena, path);
    if (sl_strings_contain(*taken, place)) {
        return SL_FAIL(error, SL_ERROR_USAGE,
                       "%s is named twice, and writing to it would destroy it", path);
    }
    SL_PUSH(cli->arena, taken, place);
    /* Replacing a file needs no right to write to it, but one that is read-only is meant to stay.
     */
    if (sl_file_exists(path) && access(path, W_OK) != 0) {
        return SL_FAIL(error, SL_ERROR_FILE, "cannot write %s: %s", path, strerror(errno));
    }
    return sl_file_can_be_written(path, error);
}

bool sl_cli_check_exports(const sl_cli *cli, sl_error *error) {
    const sl_arguments *arguments = &cli->arguments;
    sl_strings taken = {0};
    SL_EACH (word, arguments->words) {
        SL_PUSH(cli->arena, &taken, sl_path_resolve(cli->arena, *word));
    }
    SL_EACH (texture, arguments->player.textures) {
        SL_PUSH(cli->arena, &taken, sl_path_resolve(cli->arena, strchr(*texture, '=') + 1));
    }
    if (arguments->half_file) {
        SL_PUSH(cli->arena, &taken, sl_path_resolve(cli->arena, arguments->half_file));
    }
    const char *texts[] = {arguments->html, arguments->csv, arguments->folded, arguments->trace};
    const char *others[] = {arguments->heat_map,   arguments->overdraw,   arguments->half.emit,
                            arguments->half.patch, arguments->half.image, arguments->player.out};
    size_t to_output = arguments->json;
    bool fine = true;
    for (size_t i = 0; fine && i < SL_COUNT(texts); i++) {
        bool is_output = sl_string_equal(texts[i], "-");
        to_output += is_output;
        fine = !texts[i] || is_output || check_file(cli, texts[i], &taken, error);
    }
    for (size_t i = 0; fine && i < SL_COUNT(others); i++) {
        fine = !others[i] || check_file(cli, others[i], &taken, error);
    }
    return fine &&
           (to_output < 2 ||
            SL_FAIL(error, SL_ERROR_USAGE, "only one thing can go to -, which is standard output"));
}

bool sl_cli_exports_to_output(const sl_cli *cli) {
    const sl_arguments *arguments = &cli->arguments;
    return sl_string_equal(arguments->html, "-") || sl_string_equal(arguments->csv, "-") ||
           sl_string_equal(arguments->folded, "-") || sl_string_equal(arguments->trace, "-");
}

static bool write_export(const sl_cli *cli, const char *path, const char *text, sl_error *error) {
    if (!sl_string_equal(path, "-")) {
        return sl_file_write(path, sl_string_bytes(text), error);
    }
    sl_page page = {.text.arena = cli->arena};
    sl_text_append(&page.text, text);
    sl_show_page(&page, stdout);
    return true;
}

bool sl_cli_export(const sl_cli *cli, const sl_profile *profile, const sl_half *half,
                   sl_error *error) {
    const sl_arguments *arguments = &cli->arguments;
    sl_arena *arena = cli->arena;
    return (!arguments->html ||
            write_export(cli, arguments->html, sl_export_html(arena, profile, half), error)) &&
           (!arguments->csv ||
            write_export(cli, arguments->csv, sl_export_csv(arena, profile), error)) &&
           (!arguments->folded ||
            write_export(cli, arguments->folded, sl_export_folded(arena, profile), error)) &&
           sl_cli_write_maps(cli, profile, error);
}

bool sl_cli_present(const sl_cli *cli, const sl_profile *profile, sl_error *error) {
    if (cli->arguments.json) {
        sl_show_json(cli->arena, &sl_profile_type, profile);
    } else if (!sl_cli_exports_to_output(cli)) {
        sl_page page = sl_page_for(cli->arena, stdout);
        sl_report_profile(&page, profile, cli->arguments.all);
        sl_heat_summary(&page, profile);
        sl_show_page(&page, stdout);
    }
    return sl_cli_export(cli, profile, NULL, error);
}

bool sl_cli_export_frame(const sl_cli *cli, const sl_frame *frame, sl_error *error) {
    const sl_arguments *arguments = &cli->arguments;
    return (!arguments->html ||
            write_export(cli, arguments->html, sl_export_frame_html(cli->arena, frame), error)) &&
           (!arguments->trace ||
            write_export(cli, arguments->trace, sl_export_frame_trace(cli->arena, frame), error));
}

bool sl_cli_present_frame(const sl_cli *cli, const sl_frame *frame, sl_error *error) {
    if (cli->arguments.json) {
        sl_show_json(cli->arena, &sl_frame_type, frame);
    } else if (!sl_cli_exports_to_output(cli)) {
        sl_page page = sl_page_for(cli->arena, stdout);
        sl_report_frame(&page, frame, cli->arguments.all);
        sl_show_page(&page, stdout);
    }
    return sl_cli_export_frame(cli, frame, error);
}
