/* From a shader file to SPIR-V: GLSL, HLSL, a Shadertoy image shader, or a prebuilt module.
 *
 * Files are read through the caller's callback and nothing else is touched. Everything in a result
 * belongs to the arena. One thread compiles at a time. */
#ifndef SL_COMPILER_COMPILE_H
#define SL_COMPILER_COMPILE_H

#include "base/error.h"
#include "base/shader.h"

enum {
    SL_SOURCE_SIZE_LIMIT = 8 << 20, /* bytes of text, each inclusion of a file counted */
    SL_INCLUDE_DEPTH_LIMIT = 64,
};

/* The file that the code around a Shadertoy shader is attributed to. */
#define SL_SHADERTOY_FILE "<shadertoy>"

/* Zeroed options leave everything to the file's name and content. */
typedef struct sl_compile_options {
    sl_language language;
    sl_stage stage;
    const char *entry;
    sl_strings include_dirs; /* searched after the including file's own folder */
    sl_strings defines;      /* "NAME", which is 1, or "NAME=VALUE" */
    uint32_t spirv_version;  /* as in a module's header; 0 for the lowest that will do */

    /* GLSL's `discard` demotes the invocation and does not end it, as newer releases of glslang
     * have it for SPIR-V 1.6. Without this it ends it, with whichever release we are built. */
    bool discard_demotes;
} sl_compile_options;

/* Reads a whole file into the arena. For an included file SL_ERROR_FILE means "look elsewhere";
 * any other error, such as SL_ERROR_DENIED, ends the compilation with that error. */
typedef bool sl_file_reader(void *context, sl_arena *arena, const char *path, sl_bytes *contents,
                            sl_error *error);

typedef struct sl_compile_request {
    const char *path;
    sl_compile_options options;
    sl_file_reader *read;
    void *context; /* for `read` */

    /* The caller validates the module itself, so it is not refused here if that can be avoided. */
    bool unvalidated;
} sl_compile_request;

typedef struct sl_compilation {
    /* Valid and unoptimised. Built from source, it embeds the text of its files, and OpLine names
     * each by the path that it was read from. */
    sl_shader shader;
    sl_language language;
    sl_source_files files;      /* the main file, then what it includes; a module's text is NULL */
    sl_strings missing;         /* paths that were tried in vain: creating one changes the result */
    sl_diagnostics diagnostics; /* errors and warnings, in the compiler's order */

    /* The file has a mainImage and no main. Its uniforms are one block at set 0, binding 0, under
     * Shadertoy's names, and iChannel0-3 are at bindings 1-4. fragCoord is gl_FragCoord.xy, so the
     * picture is drawn upside down. */
    bool shadertoy;

    bool discards; /* the source has a `discard` that ends the invocation */
} sl_compilation;

/* On failure all of the result but `shader` is filled in as far as the compilation got.
 *   SL_ERROR_COMPILE      a fault in the source; the message is its `file:line: error: ...` lines
 *   SL_ERROR_SPIRV        a prebuilt module is broken
 *   SL_ERROR_USAGE        an option makes no sense, or nothing tells the stage
 *   SL_ERROR_NOT_FOUND    no entry point fits the options; SL_ERROR_AMBIGUOUS if several do
 *   SL_ERROR_UNSUPPORTED  Slang, Metal, or a Shadertoy shader with several passes
 *   SL_ERROR_ENCODING, SL_ERROR_LIMIT, or the reader's error */
bool sl_compile(sl_arena *arena, const sl_compile_request *request, sl_compilation *result,
                sl_error *error);

/* glslang builds tables of built-ins when it first meets a GLSL version, which costs far more than
 * a compilation. Each call builds those of one usual version and tells whether another is left, so
 * that a process can warm itself while idle and take requests in between. */
bool sl_compiler_warm(void);

/* The language that a file's name suggests, SL_LANGUAGE_SPIRV for a module, or SL_LANGUAGE_UNKNOWN
 * for a name that no shader has. For choosing files in a watched folder. */
sl_language sl_language_from_path(const char *path);

/* The stage that a file's name suggests ("a.frag", "a.ps.hlsl", "a_vs.glsl"), if any. */
sl_stage sl_stage_from_path(const char *path);

/* A file's bytes as the compiler sees them: UTF-8 with "\n" line ends and no byte-order mark, from
 * UTF-8, UTF-16 or Latin-1. `path` is for the message of SL_ERROR_ENCODING or SL_ERROR_LIMIT. */
bool sl_source_decode(sl_arena *arena, const char *path, sl_bytes contents, const char **text,
                      sl_error *error);

#endif
