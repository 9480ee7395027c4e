/* Telling a Shadertoy shader with several passes, which is refused by the name of the other. */
#include "compiler/source/unit.h"

#include "base/path.h"

#include <string.h>
#include <strings.h>

static bool refuse(const sl_unit *unit, const char *what, sl_error *error) {
    return SL_FAIL(error, SL_ERROR_UNSUPPORTED,
                   "%s: %s; only Shadertoy shaders with a single Image pass are supported",
                   unit->request->path, what);
}

/* The pass that a text names, as "Buffer A", "bufA" or "cube_a"; NULL if none. */
static const char *find_pass_name(sl_arena *arena, const char *text) {
    static const char *const kinds[] = {"Buffer", "Buf", "Cube"};
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    for (size_t i = 0; i < SL_COUNT(kinds); i++) {
        bool is_cube = *kinds[i] == 'C';
        for (const char *at = text; (at = strcasestr(at, kinds[i])); at++) {
            const char *letter = at + strlen(kinds[i]);
            letter += strspn(letter, " _-");
            if (strspn(letter, letters) == 1 && strchr(is_cube ? "Aa" : "ABCDabcd", *letter)) {
                return sl_format(arena, "%s %c", is_cube ? "Cube" : "Buffer", *letter & ~0x20);
            }
        }
    }
    return NULL;
}

static bool refuse_export(sl_unit *unit, sl_error *error) {
    const sl_unit_file *file = &unit->files.items[0];
    sl_strings passes = {0};
    for (size_t i = 0; i < file->tokens.count; i++) {
        if (sl_token_is(file->tokens, i, "\"name\" \"type\"")) {
            const char *value = sl_token_text(unit->arena, file->tokens, i + 2);
            const char *pass =
                strcasecmp(value, "\"sound\"") == 0 ? "Sound" : find_pass_name(unit->arena, value);
            if (pass) {
                sl_strings_add(unit->arena, &passes, pass);
            }
        }
    }
    if (!passes.count) {
        return SL_FAIL(error, SL_ERROR_UNSUPPORTED,
                       "%s is a Shadertoy export in JSON: save the code of its Image tab as a file",
                       file->path);
    }
    const char *names = sl_strings_join(unit->arena, passes, ", ");
    return refuse(unit, sl_format(unit->arena, "this export has the passes %s", names), error);
}

bool sl_shadertoy_check(sl_unit *unit, sl_error *error) {
    sl_unit_file *file = &unit->files.items[0];
    if (sl_token_is(file->tokens, 0, "{ [") && sl_tokens_have(file->tokens, "\"renderpass\"")) {
        return refuse_export(unit, error);
    }
    /* Editors' Shadertoy plug-ins connect channels with `#iChannel0 "file://bufferA.glsl"`. */
    for (size_t i = 0; i < file->tokens.count; i++) {
        if (sl_token_is_directive(file->tokens, i, "iChannel*")) {
            const char *input = sl_token_text(unit->arena, file->tokens, i + 2);
            if (sl_string_equal(input, "\"self\"") || sl_ends_with(input, ".glsl\"") ||
                sl_ends_with(input, ".frag\"")) {
                const char *channel = sl_token_text(unit->arena, file->tokens, i + 1);
                return refuse(unit,
                              sl_format(unit->arena, "%s reads the buffer pass %s", channel, input),
                              error);
            }
            sl_unit_blank(file, i, sl_directive_end(file->tokens, i));
        }
    }
    return true;
}

bool sl_shadertoy_check_passes(sl_unit *unit, sl_tokens tokens, sl_definitions definitions,
                               sl_error *error) {
    sl_arena *arena = unit->arena;
    if (sl_definitions_count(tokens, definitions, "mainSound")) {
        return refuse(unit, "mainSound is a Sound pass", error);
    }
    if (sl_definitions_count(tokens, definitions, "mainCubemap")) {
        return refuse(unit, "mainCubemap is a Cube A pass", error);
    }
    /* A name like cube_a.glsl more likely belongs to a picture of a cube. */
    const char *pass = find_pass_name(arena, sl_path_name(unit->request->path));
    if (pass && sl_starts_with(pass, "Buffer")) {
        return refuse(unit, sl_format(arena, "by its name this is the pass %s", pass), error);
    }
    pass = find_pass_name(arena, unit->files.items[0].text);
    if (sl_definitions_count(tokens, definitions, "mainImage") > 1) {
        return refuse(unit,
                      sl_format(arena, "it has a second mainImage, for %s",
                                pass ? pass : "another pass such as Buffer A"),
                      error);
    }
    return true;
}
