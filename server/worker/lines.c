/* What a module tells about its own source, and source for a module that tells nothing. */
#include "server/worker/work.h"

#include "base/path.h"
#include "compiler/binary.h"
#include "compiler/decompile.h"
#include "compiler/fingerprint.h"
#include "compiler/generator.h"
#include "compiler/validate.h"
#include "server/worker/inputs.h"

bool sl_worker_describe(sl_arena *arena, const void *params, void *result, sl_error *error) {
    static const sl_tool tools[] = {
        [SL_GENERATOR_OTHER] = SL_TOOL_AUTOMATIC,
        [SL_GENERATOR_GLSLANG] = SL_TOOL_GLSLANG,
        [SL_GENERATOR_DXC] = SL_TOOL_DXC,
        [SL_GENERATOR_SLANG] = SL_TOOL_SLANGC,
    };
    const sl_shader *shader = params;
    sl_description *description = result;
    *description = (sl_description){
        .fingerprint = sl_worker_fingerprint(arena, shader),
        .likeness = sl_likeness(arena, shader->spirv),
        .version = sl_spirv_version(shader->spirv),
        .tool = tools[sl_spirv_generator(shader->spirv)],
    };
    sl_line_information own;
    if (sl_measure_line_information(arena, shader, &own, error) && own.has_lines &&
        own.files.count) {
        description->file = own.files.items[0].path;
        description->has_text = own.files.items[0].text;
    }
    return true;
}

/* The text that the module holds is the truth; a file on disk counts if it agrees, or is all there
 * is. */
static sl_profile_file locate(sl_arena *arena, const sl_lines_request *request,
                              const sl_source_file *named, sl_strings *notes) {
    sl_profile_file file = {.file = named->path};
    sl_error ignored;
    if (named->text &&
        !sl_source_decode(arena, named->path, sl_string_bytes(named->text), &file.text, &ignored)) {
        file.text = named->text;
    }
    sl_inputs inputs = {.scope = &request->scope};
    SL_EACH (directory, request->directories) {
        const char *path = sl_path_join(arena, *directory, named->path);
        sl_bytes bytes;
        const char *text;
        if (!sl_inputs_read(&inputs, arena, path, &bytes, &ignored) ||
            !sl_source_decode(arena, path, bytes, &text, &ignored) ||
            (file.text && !sl_string_equal(file.text, text))) {
            continue;
        }
        if (!file.text) {
            SL_PUSH(arena, notes,
                    sl_format(arena,
                              "the module names %s without holding its text, so the text shown is "
                              "today's and may differ",
                              named->path));
        }
        return (sl_profile_file){named->path, sl_path_resolve(arena, path), text};
    }
    if (!file.text && named->path[0] != '<') {
        SL_PUSH(arena, notes,
                sl_format(
                    arena,
                    "the module names %s, which was not found; `shadeline bind` tells where it is",
                    named->path));
    }
    return file;
}

static void decompile(sl_arena *arena, const sl_lines_request *request, sl_lines *lines) {
    sl_rebuilt rebuilt;
    sl_error error;
    if (sl_rebuild(arena, &request->shader, request->name, &rebuilt, &error)) {
        lines->shader = rebuilt.shader;
        lines->decompiled = true;
        lines->fingerprint = sl_worker_fingerprint(arena, &rebuilt.shader);
        SL_PUSH(arena, &lines->files,
                (sl_profile_file){.file = request->name, .text = rebuilt.text});
    } else {
        SL_PUSH(arena, &lines->notes,
                sl_format(arena,
                          "only totals are known: the module has no line information, and %s",
                          error.message));
    }
}

bool sl_worker_lines(sl_arena *arena, const void *params, void *result, sl_error *error) {
    const sl_lines_request *request = params;
    sl_lines *lines = result;
    sl_line_information own;
    if (!sl_measure_line_information(arena, &request->shader, &own, error)) {
        return false;
    }
    lines->shader = request->shader;
    SL_EACH_OP (op, request->shader.spirv) {
        if (op.code == SpvOpDecorate && sl_op_word(op, 2) == SpvDecorationSpecId) {
            SL_PUSH(arena, &lines->constants, sl_op_word(op, 3));
        }
    }
    if (!own.has_lines) {
        decompile(arena, request, lines);
        return true;
    }
    SL_EACH (named, own.files) {
        SL_PUSH(arena, &lines->files, locate(arena, request, named, &lines->notes));
    }
    return true;
}

bool sl_worker_decompile(sl_arena *arena, const void *params, void *result, sl_error *error) {
    const sl_decompile_request *request = params;
    return sl_decompile(arena, &request->shader, request->lang, result, error);
}
