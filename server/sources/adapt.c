/* Building a source to stand in for a shader, with the options that the shader calls for. */
#include "server/sources/binding.h"

#include "base/file.h"
#include "compiler/compile.h"

sl_source *sl_source_adapt(sl_library *library, sl_source *source, const sl_build *build,
                           const sl_known_shader *known) {
    sl_recipe recipe = source->recipe;
    sl_source_options *options = &recipe.options;
    sl_error_code failure = build->failure ? sl_error_from_name(build->failure) : SL_ERROR_NONE;
    bool undecided =
        failure == SL_ERROR_USAGE || failure == SL_ERROR_AMBIGUOUS || failure == SL_ERROR_NOT_FOUND;
    sl_language language = options->lang ? options->lang : sl_language_from_path(recipe.file);
    bool for_dxc = language == SL_LANGUAGE_HLSL || build->language == SL_LANGUAGE_HLSL;
    for_dxc = for_dxc && known->description.tool == SL_TOOL_DXC && !options->compiler &&
              !recipe.command.count && !source->scope.confined && sl_program_is_installed("dxc");
    if (!undecided && !for_dxc) {
        return source;
    }
    options->compiler = for_dxc ? SL_TOOL_DXC : options->compiler;
    options->stage = options->stage ? options->stage : known->stage;
    if (!options->entry &&
        (for_dxc || (failure != SL_ERROR_USAGE && language != SL_LANGUAGE_GLSL))) {
        options->entry = known->entry;
    }
    return sl_library_add(library, &recipe, &source->scope);
}

bool sl_source_compile_for(sl_library *library, sl_arena *arena, sl_source **source,
                           const sl_known_shader *known, const sl_build **build, sl_error *error) {
    return sl_source_draft_for(library, arena, source, (sl_unsaved_files){0}, known, build, error);
}

bool sl_source_draft_for(sl_library *library, sl_arena *arena, sl_source **source,
                         sl_unsaved_files unsaved, const sl_known_shader *known,
                         const sl_build **build, sl_error *error) {
    for (;;) {
        *build = NULL;
        bool compiled = sl_library_draft(library, arena, *source, unsaved, build, error);
        sl_source *adapted = *build ? sl_source_adapt(library, *source, *build, known) : *source;
        if (adapted == *source) {
            return compiled;
        }
        *source = adapted;
    }
}
