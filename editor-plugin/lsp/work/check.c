#include "editor-plugin/lsp/work/check.h"

#include "editor-plugin/lsp/documents.h"
#include "editor-plugin/lsp/work/backend.h"
#include "editor-plugin/lsp/work/units.h"

#include <string.h>

static bool mentions_any(const char *text, const char *const *phrases) {
    while (*phrases && !strstr(text, *phrases)) {
        phrases++;
    }
    return *phrases;
}

static bool any_line_mentions(sl_strings lines, const char *const *phrases) {
    SL_EACH (line, lines) {
        if (mentions_any(*line, phrases)) {
            return true;
        }
    }
    return false;
}

/* For a file that has never compiled. Editors send every GLSL and HLSL file, and those for OpenGL,
 * WebGL and engines with dialects of their own would be all errors. */
static bool seems_ours(const sl_unit *unit, sl_arena *arena, const sl_checked *checked) {
    static const char *const of_vulkan[] = {
        "push_constant", "constant_id", "gl_VertexIndex", "gl_InstanceIndex", "subpassInput",
        "(set",          ", set",       "[[vk::",         "mainImage",        NULL};
    static const char *const of_ours[] = {"#version 45", "#version 46", "SV_", NULL};
    static const char *const of_others[] = {"Vulkan",   "SPIR-V",       "layout(binding",
                                            "'gl_Frag", "'gl_VertexID", "Packages/",
                                            ".cginc",   "/Engine/",     NULL};
    sl_error_code failure = sl_error_from_name(checked->failure);
    if (failure != SL_ERROR_COMPILE) {
        return failure == SL_ERROR_PROJECT || failure == SL_ERROR_DENIED ||
               failure == SL_ERROR_INTERNAL || failure == SL_ERROR_LIMIT;
    }
    sl_strings lines = sl_lines_at(unit->lsp, arena, unit->file);
    return checked->claimed || any_line_mentions(lines, of_vulkan) ||
           (any_line_mentions(lines, of_ours) && !mentions_any(checked->message, of_others));
}

static bool ask_check(sl_unit *unit, sl_check_result *result, bool settle, bool of_disk,
                      sl_error *error) {
    sl_lsp *lsp = unit->lsp;
    sl_check_request request = {.file = unit->file, .settle = settle};
    request.unsaved = of_disk ? request.unsaved : sl_documents_unsaved(lsp, result->arena);
    if (sl_backend_ask(lsp, result->arena, &sl_method_check, &request, &result->checked, error)) {
        /* The views rely on a failure having a message, which the protocol does not require. */
        sl_checked *checked = &result->checked;
        checked->message = checked->message ? checked->message : checked->failure;
        return true;
    }
    result->checked = (sl_checked){.failure = sl_error_name(error->code),
                                   .message = sl_string_copy(result->arena, error->message)};
    return error->code != SL_ERROR_CANCELLED && error->code != SL_ERROR_CONNECTION;
}

/* A file that does not compile at first sight may be a header, which takes an index to tell, or a
 * shader whose saved text is sound. */
static bool get_to_know(sl_unit *unit, sl_check_result *result, sl_error *error) {
    sl_check_result on_disk = {.arena = result->arena};
    if (!sl_backend_index_around(unit->lsp, unit->file, error) ||
        !ask_check(unit, &on_disk, true, true, error)) {
        return false;
    }
    unit->has_compiled = !on_disk.checked.failure;
    result->checked.readers = on_disk.checked.readers;
    return true;
}

bool sl_unit_check(sl_unit *unit, sl_error *error) {
    sl_arena *arena = sl_arena_create();
    sl_check_result *result = SL_NEW(arena, sl_check_result);
    result->arena = arena;
    const sl_checked *checked = &result->checked;
    bool done = ask_check(unit, result, false, false, error);
    bool awaits_save = done && sl_error_from_name(checked->failure) == SL_ERROR_UNSAVED;
    if (awaits_save && !unit->check) {
        done = ask_check(unit, result, false, true, error);
    }
    /* To ask again about a file that has run into a limit would take as long again. */
    if (done && checked->failure && !unit->check &&
        sl_error_from_name(checked->failure) != SL_ERROR_LIMIT) {
        done = get_to_know(unit, result, error);
    }
    if (done) {
        unit->check_due = false;
        unit->awaits_save = awaits_save;
        unit->lsp->changed = true;
    }
    if (!done || (awaits_save && unit->check)) {
        sl_arena_destroy(arena);
        return done;
    }
    /* Unsaved text from before the editor was started is an edit like any other. */
    if (!unit->check && checked->drafted && unit->lsp->settings.swap == SL_SWAP_ON_TYPE) {
        unit->swap_due = unit->follows = true;
    }
    unit->has_compiled = unit->has_compiled || !checked->failure;
    unit->seems_ours = unit->has_compiled || seems_ours(unit, arena, checked);
    SL_UNIT_KEEP(unit, check, result);
    sl_lsp_stir();
    return true;
}
