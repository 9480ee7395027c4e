#include "server/cli/saved.h"

#include "base/file.h"
#include "base/path.h"
#include "compiler/compile.h"
#include "report/export.h"
#include "report/frame/frame.h"
#include "report/heat.h"
#include "report/saved.h"
#include "report/text.h"
#include "server/cli/output.h"
#include "server/cli/profile_maps.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum {
    SAVED_SIZE_LIMIT = 256 << 20, /* that of the message in which a profile comes */
};

/* Reading. */

/* Unlike the server, a command may wait for a pipe, as in `diff <(git show main:costs.json) -`. */
static bool read_stream(sl_arena *arena, const char *path, sl_text *text, sl_error *error) {
    FILE *stream = sl_string_equal(path, "-") ? stdin : fopen(path, "rbe");
    char block[1 << 16];
    *text = (sl_text){.arena = arena};
    for (size_t size; stream && text->length <= SAVED_SIZE_LIMIT &&
                      (size = fread(block, 1, sizeof block, stream));) {
        sl_text_append_bytes(text, block, size);
    }
    bool done = (stream && !ferror(stream)) ||
                SL_FAIL(error, SL_ERROR_FILE, "cannot read %s: %s", path, strerror(errno));
    if (stream && stream != stdin) {
        fclose(stream);
    }
    return done && (text->length <= SAVED_SIZE_LIMIT ||
                    SL_FAIL(error, SL_ERROR_LIMIT, "%s is larger than %d MiB", path,
                            SAVED_SIZE_LIMIT >> 20));
}

static const char *name_of(const char *path) {
    return sl_string_equal(path, "-") ? "standard input" : path;
}

/* A redirection in PowerShell adds a byte-order mark, and writes UTF-16. */
static const cJSON *read_document(sl_arena *arena, const char *path, const char *kind,
                                  sl_error *error) {
    sl_text bytes;
    if (!read_stream(arena, path, &bytes, error)) {
        return NULL;
    }
    const char *text = sl_text_string(&bytes);
    bool is_plain = text[0] == '{' && text[1];
    if (!is_plain &&
        !sl_source_decode(arena, name_of(path),
                          (sl_bytes){(const unsigned char *)text, bytes.length}, &text, error)) {
        return NULL;
    }
    return sl_saved_parse(arena, name_of(path), kind, text, error);
}

bool sl_cli_read_saved(sl_cli *cli, const char *path, sl_saved *saved, sl_error *error) {
    *saved = (sl_saved){.json = read_document(cli->arena, path, "a profile", error)};
    if (!saved->json) {
        return false;
    }
    if (sl_saved_is_frame(saved->json)) {
        sl_frame *frame = SL_NEW(cli->arena, sl_frame);
        bool is_sound = sl_saved_frame(cli->arena, name_of(path), saved->json, frame, error);
        saved->frame = frame;
        saved->profile = frame->profile;
        return is_sound;
    }
    sl_profile *profile = SL_NEW(cli->arena, sl_profile);
    saved->profile = profile;
    return sl_saved_profile(cli->arena, name_of(path), saved->json, profile, error);
}

bool sl_cli_saved_profile(const char *path, const sl_saved *saved, sl_profile *profile,
                          sl_error *error) {
    if (!saved->profile) {
        return SL_FAIL(error, SL_ERROR_NOT_FOUND, "%s is a frame whose shaders were not counted",
                       name_of(path));
    }
    *profile = *saved->profile;
    return true;
}

bool sl_cli_read_profile(sl_cli *cli, const char *path, sl_profile *profile, sl_error *error) {
    sl_saved saved;
    return sl_cli_read_saved(cli, path, &saved, error) &&
           sl_cli_saved_profile(path, &saved, profile, error);
}

bool sl_cli_read_half(sl_cli *cli, const char *path, sl_half *half, sl_error *error) {
    const cJSON *document = read_document(cli->arena, path, "a result of `half`", error);
    if (document && !cJSON_HasObjectItem(document, "cost_after")) {
        return SL_FAIL(error, SL_ERROR_FILE, "%s is not what `half --json` writes", name_of(path));
    }
    return document &&
           (sl_json_decode(cli->arena, &sl_half_type, document, half, error) ||
            SL_FAIL(error, SL_ERROR_FILE, "%s is damaged: %s", name_of(path), error->message));
}

/* Writing. */

static bool check_export(const sl_cli *cli, const char *path, sl_strings *taken, sl_error *error) {
    bool to_output = sl_string_equal(path, "-");
    const char *place = to_output ? path : sl_path_resolve(cli->arena, path);
    if (sl_strings_contain(*taken, place)) {
        return SL_FAIL(error, SL_ERROR_USAGE,
                       to_output ? "only one thing can go to %s, which is standard output"
                                 : "%s is named twice, and writing to it would destroy it",
                       path);
    }
    SL_PUSH(cli->arena, taken, place);
    if (to_output || access(path, W_OK) == 0) {
        return !sl_directory_exists(path) ||
               SL_FAIL(error, SL_ERROR_FILE, "cannot write %s: it is a folder", path);
    }
    return (errno == ENOENT && access(sl_path_directory(cli->arena, place), W_OK) == 0) ||
           SL_FAIL(error, SL_ERROR_FILE, "cannot write %s: %s", path, strerror(errno));
}

bool sl_cli_check_exports(const sl_cli *cli, sl_error *error) {
    const sl_arguments *arguments = &cli->arguments;
    sl_strings taken = {0};
    SL_EACH (word, arguments->words) {
        SL_PUSH(cli->arena, &taken, sl_path_resolve(cli->arena, *word));
    }
    if (arguments->half_file) {
        SL_PUSH(cli->arena, &taken, sl_path_resolve(cli->arena, arguments->half_file));
    }
    if (arguments->json) {
        SL_PUSH(cli->arena, &taken, "-");
    }
    const char *paths[] = {arguments->html,  arguments->csv,      arguments->folded,
                           arguments->trace, arguments->heat_map, arguments->overdraw};
    for (size_t i = 0; i < SL_COUNT(paths); i++) {
        if (paths[i] && sl_file_exists(paths[i]) && sl_stage_from_path(paths[i])) {
            return SL_FAIL(error, SL_ERROR_USAGE, "%s is a shader, which an export would destroy",
                           paths[i]);
        }
        if (paths[i] && !check_export(cli, paths[i], &taken, error)) {
            return false;
        }
    }
    return true;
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
