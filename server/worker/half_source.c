/* The source of a shader that is tried in half: compiling it, patched or not, and writing the
 * patch. */
#include "server/worker/half_work.h"

#include "base/path.h"

static bool compile(sl_arena *arena, const sl_half_source *source, sl_compilation *result,
                    sl_error *error) {
    sl_inputs inputs = {.scope = &source->scope};
    SL_EACH (file, source->files) {
        sl_inputs_add(arena, &inputs, sl_path_resolve(arena, file->path))->contents =
            sl_string_bytes(file->text ? file->text : "");
    }
    return sl_worker_compile(arena, &source->recipe, source->version, &inputs, result, error);
}

bool sl_worker_half_build(sl_arena *arena, const void *params, void *result, sl_error *error) {
    const sl_half_source *source = params;
    sl_half_built *built = result;
    sl_compilation compiled;
    if (!compile(arena, source, &compiled, error)) {
        return false;
    }
    *built = (sl_half_built){compiled.shader, compiled.shadertoy,
                             sl_worker_fingerprint(arena, &compiled.shader), *source};
    built->source.files = compiled.files;
    built->source.recipe.options.lang = compiled.language;
    built->source.recipe.options.entry = compiled.shader.entry;
    return true;
}

static sl_outline *outline_of(sl_arena *arena, const sl_half_source *source) {
    const sl_source_options *options = &source->recipe.options;
    return sl_outline_scan(arena, source->files, options->lang, options->entry);
}

bool sl_half_compile_patched(sl_arena *arena, const sl_half_source *source, sl_numbers declarations,
                             sl_shader *shader, sl_error *error) {
    uint32_t lowered;
    sl_text_edits edits = sl_outline_lower(outline_of(arena, source), declarations, &lowered);
    sl_half_source patched = *source;
    patched.files = (sl_source_files){0};
    for (uint32_t i = 0; i < source->files.count; i++) {
        sl_source_file file = source->files.items[i];
        SL_PUSH(arena, &patched.files, {file.path, sl_edits_apply(arena, file.text, edits, i)});
    }
    sl_compilation compiled;
    if (!compile(arena, &patched, &compiled, error)) {
        return SL_FAIL(
            error, SL_ERROR_UNSUPPORTED,
            "the source cannot be patched, since it would no longer compile; a macro may "
            "hide a declaration that has to change too:\n%s",
            error->message);
    }
    *shader = compiled.shader;
    return true;
}

bool sl_worker_half_needs(sl_arena *arena, const void *params, void *result, sl_error *error) {
    (void)error;
    const sl_half_work *work = params;
    sl_outline *outline = outline_of(arena, work->source);
    ((sl_half_needs *)result)->declarations =
        sl_outline_places(outline, sl_outline_needs(outline, &work->wish));
    return true;
}

/* `patch` takes no path through "..", so it may have to run above the client's folder, or beside.
 */
static const char *folder_of(sl_arena *arena, const sl_half_patch *patch, const char *directory) {
    bool inside = true;
    const char *shared = NULL;
    SL_EACH (edit, patch->edits) {
        inside = inside && sl_path_is_within(edit->file, directory);
        shared = shared ? shared : edit->file;
        while (sl_string_equal(shared, edit->file) || !sl_path_is_within(edit->file, shared)) {
            shared = sl_path_directory(arena, shared);
        }
    }
    return inside ? directory : shared;
}

static bool add_diff(sl_text *diff, const sl_half_source *source, sl_text_edits edits,
                     uint32_t index, const char *directory, sl_error *error) {
    sl_arena *arena = diff->arena;
    sl_source_file file = source->files.items[index];
    const char *name = sl_path_relative(arena, sl_path_resolve(arena, file.path), directory);
    sl_bytes stored;
    const char *text;
    return sl_inputs_read(&(sl_inputs){.scope = &source->scope}, arena, file.path, &stored,
                          error) &&
           sl_source_decode(arena, name, stored, &text, error) &&
           (sl_string_equal(text, file.text) ||
            SL_FAIL(error, SL_ERROR_FILE, "%s on disk is not the text that was measured", name)) &&
           sl_edits_diff(diff, name, stored, text, edits, index, error);
}

bool sl_worker_half_patch(sl_arena *arena, const void *params, void *result, sl_error *error) {
    const sl_half_work *work = params;
    const sl_half_source *source = work->source;
    sl_half_patch *patch = result;
    sl_text_edits edits = sl_outline_lower(
        outline_of(arena, source), work->variants.items[0].declarations, &patch->declarations);
    SL_EACH (edit, edits) {
        sl_source_file file = source->files.items[edit->file];
        sl_source_edit located = {sl_path_resolve(arena, file.path),
                                  .length = (uint32_t)edit->length, .text = edit->text};
        sl_text_locate(file.text, edit->offset, &located.line, &located.column);
        SL_PUSH(arena, &patch->edits, located);
    }
    patch->directory = folder_of(arena, patch, sl_path_resolve(arena, work->directory));

    sl_text diff = {.arena = arena};
    for (size_t i = 0; i < edits.count; i++) {
        uint32_t file = edits.items[i].file;
        if ((!i || file != edits.items[i - 1].file) &&
            !add_diff(&diff, source, edits, file, patch->directory, error)) {
            patch->refusal = sl_string_copy(arena, error->message);
            return true;
        }
    }
    patch->diff = (sl_bytes){(const unsigned char *)diff.data, diff.length};
    return true;
}
