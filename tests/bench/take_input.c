/* For growth.py: takes one input as Shadeline does, and prints the processor seconds and the KiB of
 * peak memory that this adds to the process.
 *
 *     take_input source|HLSL|module|project|profile|frame|message|editor FILE */
#include "base/file.h"
#include "base/path.h"
#include "compiler/fingerprint.h"
#include "editor-plugin/lsp/lsp.h"
#include "protocol/framing.h"
#include "report/diff.h"
#include "report/export.h"
#include "report/frame/frame.h"
#include "report/saved.h"
#include "report/text.h"
#include "server/sources/project.h"
#include "server/worker/inputs.h"
#include "server/worker/measure.h"
#include "server/worker/measure_half.h"
#include "server/worker/model_file.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static bool take_source(sl_arena *arena, const char *path, sl_error *error) {
    sl_inputs inputs = {.scope = &(sl_scope){0}};
    sl_compile_request request = {
        .path = path, .read = sl_inputs_read, .context = &inputs, .unvalidated = true};
    return sl_compile(arena, &request, &(sl_compilation){0}, error);
}

/* speed.py has the passes that end in the validator. */
static bool take_module(sl_arena *arena, const char *path, sl_error *error) {
    sl_bytes bytes;
    sl_model_sheet sheet;
    if (!sl_file_read(arena, path, &bytes, error) ||
        !sl_model_read(arena, MODEL_PATH, (sl_strings){0}, &sheet, error)) {
        return false;
    }
    sl_shader shader = {{(const uint32_t *)bytes.data, bytes.size / 4}, "main", SL_STAGE_FRAGMENT};
    sl_model model = sl_model_of_sheet(&sheet);
    return sl_fingerprint(&shader, &(uint64_t){0}, error) &&
           sl_measure_analyze(arena, &shader, &model, &(sl_shader_profile){0}, error) &&
           sl_half_survey_shader(arena, &shader, &(sl_half_survey){0}, error);
}

static bool take_project(sl_arena *arena, const char *path, sl_error *error) {
    const char *folder = sl_path_directory(arena, sl_path_resolve(arena, path));
    sl_project project;
    if (!sl_project_load(arena, folder, &project, error)) {
        return false;
    }
    SL_EACH (entry, project.entries) {
        sl_project_lists(&project, entry, sl_path_join(arena, folder, "shaders/sea/water.frag"));
    }
    return true;
}

static const cJSON *read_saved(sl_arena *arena, const char *path, sl_error *error) {
    sl_bytes text;
    return sl_file_read(arena, path, &text, error)
               ? sl_saved_parse(arena, path, "one", (const char *)text.data, error)
               : NULL;
}

static bool take_profile(sl_arena *arena, const char *path, sl_error *error) {
    sl_profile profile;
    sl_diff diff;
    const cJSON *json = read_saved(arena, path, error);
    if (!json || !sl_saved_profile(arena, path, json, &profile, error) ||
        !sl_diff_profiles(arena, &profile, &profile, SL_METRIC_FRAME, NULL, &diff, error)) {
        return false;
    }
    sl_page page = {.text.arena = arena};
    sl_report_profile(&page, &profile, true);
    sl_report_diff(&page, &diff, true);
    sl_export_csv(arena, &profile);
    sl_export_folded(arena, &profile);
    sl_export_html(arena, &profile, NULL);
    return true;
}

static bool take_frame(sl_arena *arena, const char *path, sl_error *error) {
    sl_frame frame;
    const cJSON *json = read_saved(arena, path, error);
    if (!json || !sl_saved_frame(arena, path, json, &frame, error)) {
        return false;
    }
    sl_report_frame(&(sl_page){.text.arena = arena}, &frame, true);
    sl_export_frame_trace(arena, &frame);
    sl_export_frame_html(arena, &frame);
    return true;
}

/* An answer to app/module, read in pieces as from a socket, and written again. */
static bool take_message(sl_arena *arena, const char *path, sl_error *error) {
    const size_t piece = 16384;
    sl_bytes stream;
    sl_bytes body = {0};
    sl_framing_reader reader = {0};
    if (!sl_file_read(arena, path, &stream, error)) {
        return false;
    }
    for (size_t at = 0; at < stream.size; at += piece) {
        sl_framing_reader_feed(&reader, stream.data + at, SL_MIN(piece, stream.size - at));
        sl_framing_reader_next(&reader, &body, error);
    }
    sl_message message;
    sl_app_module module;
    bool taken = sl_message_parse(arena, body, &message, error) &&
                 sl_message_result(arena, &message, &sl_method_app_module, &module, error) &&
                 sl_rpc_result(arena, message.id, &sl_method_app_module, &module).size;
    sl_framing_reader_free(&reader);
    return taken;
}

/* The file holds an editor's messages. There is no server at the address, and none is started. */
static bool take_editor(sl_arena *arena, const char *path, sl_error *error) {
    sl_lsp_options options = {.input = open(path, O_RDONLY | O_CLOEXEC),
                              .output = open("/dev/null", O_WRONLY | O_CLOEXEC)};
    options.address.text = sl_path_resolve(arena, "no-server");
    return sl_lsp_serve(&options) || SL_FAIL(error, SL_ERROR_PROTOCOL, "no shutdown came");
}

static long peak_kibibytes(void) {
    char status[4096] = "";
    FILE *stream = fopen("/proc/self/status", "re");
    if (stream) {
        status[fread(status, 1, sizeof status - 1, stream)] = '\0';
        fclose(stream);
    }
    const char *line = strstr(status, "VmHWM:");
    return line ? strtol(line + strlen("VmHWM:"), NULL, 10) : 0;
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        bool (*take)(sl_arena *arena, const char *path, sl_error *error);
    } kinds[] = {{"source", take_source},   {"HLSL", take_source},     {"module", take_module},
                 {"project", take_project}, {"profile", take_profile}, {"frame", take_frame},
                 {"message", take_message}, {"editor", take_editor}};
    sl_error error = {SL_ERROR_USAGE, "usage: take_input KIND FILE"};
    for (size_t i = 0; argc == 3 && i < SL_COUNT(kinds); i++) {
        if (sl_string_equal(kinds[i].name, argv[1])) {
            while (kinds[i].take == take_source && sl_compiler_warm()) {
            }
            long before = peak_kibibytes();
            clock_t start = clock();
            if (kinds[i].take(sl_arena_create(), argv[2], &error)) {
                printf("%f %ld\n", (double)(clock() - start) / CLOCKS_PER_SEC,
                       peak_kibibytes() - before);
                return 0;
            }
        }
    }
    fprintf(stderr, "%s\n", error.message);
    return 1;
}
