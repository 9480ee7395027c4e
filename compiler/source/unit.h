/* One compilation from source, shared by the files of this folder.
 *
 * glslang never sees a path, which may hold anything: it knows each file by a numbered name, and
 * the paths go back into its messages and its module afterwards. Nor does it see the user's text,
 * but a copy with the same lines, mended where glslang is stricter than other compilers. */
#ifndef SL_COMPILER_SOURCE_UNIT_H
#define SL_COMPILER_SOURCE_UNIT_H

#include "base/index.h"
#include "compiler/compile.h"
#include "compiler/source/glslang.h"
#include "compiler/source/tokens.h"

#define SL_UNIT_FILE_PREFIX "shadeline-file-"

/* What the numbered names stand for. The user's files follow, in the order of `files`. */
enum {
    SL_UNIT_VERSION, /* the #version line, moved to the front */
    SL_UNIT_PRELUDE, /* defines */
    SL_UNIT_WRAPPER, /* the code around a Shadertoy shader */
    SL_UNIT_MAIN,
};

typedef struct sl_unit_file {
    const char *path;
    const char *text;
    char *mended;     /* for glslang */
    sl_tokens tokens; /* of `mended`, which edits in place leave valid */
    bool once;        /* it has #pragma once */
    bool entered;     /* in this run of glslang */
} sl_unit_file;

typedef struct sl_unit {
    sl_arena *arena;
    const sl_compile_request *request;
    sl_compilation *result; /* its language, stage and entry point steer the build */
    SL_ARRAY(sl_unit_file) files;
    sl_string_index paths;   /* of those */
    sl_string_index missing; /* as in the result */

    const char *version; /* "450", "310 es"; NULL for HLSL */
    uint32_t version_line;
    sl_text prelude;
    const char *wrapper_head; /* NULL without a wrapper */
    const char *wrapper_tail;
    bool relaxed;

    /* Of the current run of glslang. */
    size_t open_files[SL_INCLUDE_DEPTH_LIMIT + 1];
    size_t size;
    sl_error include_error;
} sl_unit;

/* files.c */

/* Adds a file to the unit and to its result. */
bool sl_unit_add(sl_unit *unit, const char *path, sl_bytes contents, sl_error *error);

/* The job for one run of glslang over the unit as it is now. */
sl_glslang_job sl_unit_start(sl_unit *unit, uint32_t spirv_version);

/* Reads a numbered name, and gives what follows it; NULL if the text starts with none. */
const char *sl_unit_parse_name(const sl_unit *unit, const char *text, size_t *number);

/* mend.c */

/* Fills in the members that follow from the text. */
void sl_unit_mend(sl_arena *arena, sl_unit_file *file);

/* Overwrites tokens of a file with spaces. */
void sl_unit_blank(sl_unit_file *file, size_t first, size_t end);

/* diagnose.c */

/* Replaces the result's diagnostics with those of a log. */
void sl_unit_diagnose(sl_unit *unit, const char *log);

/* The first error among the diagnostics, or NULL. */
const sl_diagnostic *sl_unit_first_error(const sl_unit *unit);

/* Whether an error's message holds one of the phrases, which end with NULL. */
bool sl_unit_complains(const sl_unit *unit, const char *const *phrases);

/* Fills in the error from the diagnostics, and returns false. */
bool sl_unit_fail(sl_unit *unit, sl_error *error);

/* The same after adding an error of Shadeline's own, about the main file as a whole. */
bool sl_unit_refuse(sl_unit *unit, const char *message, sl_error *error);

/* build.c */

/* The tokens that are left after preprocessing. */
bool sl_unit_preprocess(sl_unit *unit, sl_tokens *tokens, sl_error *error);

/* Compiles the unit as it is now into the result's module. It may be changed and built again. */
bool sl_unit_build(sl_unit *unit, sl_error *error);

/* annotate.c: the module with the true paths and texts in its debug information. */
sl_spirv sl_unit_annotate(const sl_unit *unit, sl_spirv spirv);

/* The languages. Each takes a unit with its main file, and with the stage if that is known. */
bool sl_glsl_compile(sl_unit *unit, sl_error *error);
bool sl_hlsl_compile(sl_unit *unit, sl_error *error);

/* push_constants.c, for HLSL: mend each file, check the preprocessed unit, unwrap the module. */
char *sl_push_constants_mend(sl_arena *arena, const char *text, sl_tokens tokens);
bool sl_push_constants_check(sl_unit *unit, sl_tokens tokens, sl_error *error);
sl_spirv sl_push_constants_unwrap(sl_arena *arena, sl_spirv spirv);

/* legalise.c: makes glslang's module of an HLSL unit legal for Vulkan, and validates it. */
bool sl_hlsl_legalise(sl_arena *arena, sl_stage stage, sl_spirv *spirv, sl_error *error);

/* shadertoy_passes.c */

/* Refuses an export or a pass of a shader with several, as far as the main file's text shows. */
bool sl_shadertoy_check(sl_unit *unit, sl_error *error);

/* The same, as far as the preprocessed unit shows. */
bool sl_shadertoy_check_passes(sl_unit *unit, sl_tokens tokens, sl_definitions definitions,
                               sl_error *error);

/* shadertoy.c: `tokens` and `definitions` are those of the preprocessed unit, which has no main. */
bool sl_shadertoy_compile(sl_unit *unit, sl_tokens tokens, sl_definitions definitions,
                          sl_error *error);

#endif
