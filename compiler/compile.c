/* Tells what kind of file a request names, and hands it to that language. */
#include "compiler/compile.h"

#include "base/path.h"
#include "compiler/binary.h"
#include "compiler/prebuilt.h"
#include "compiler/source/unit.h"

#include <string.h>

static const char identifier_characters[] =
    "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

/* A name like a.frag does not tell GLSL from HLSL. */
static sl_language find_language(const sl_compile_request *request, sl_tokens tokens) {
    sl_language named = sl_language_from_path(request->path);
    if (request->options.language || (named && named != SL_LANGUAGE_GLSL)) {
        return request->options.language ? request->options.language : named;
    }
    for (size_t i = 0; i < tokens.count; i++) {
        if (sl_token_is_directive(tokens, i, "version")) {
            return SL_LANGUAGE_GLSL;
        }
    }
    size_t hlsl = sl_tokens_count(
        tokens, 0, tokens.count, "SV_* cbuffer numthreads register Texture2D float2 float3 float4");
    size_t glsl = sl_tokens_count(tokens, 0, tokens.count, "gl_* layout vec2 vec3 vec4");
    bool is_hlsl = hlsl > glsl || strcasestr(sl_path_name(request->path), ".hlsl");
    return is_hlsl ? SL_LANGUAGE_HLSL : SL_LANGUAGE_GLSL;
}

/* The option, or else #pragma shader_stage, or else the file's name. */
static bool find_stage(sl_unit *unit, sl_error *error) {
    sl_tokens tokens = unit->files.items[0].tokens;
    sl_stage *stage = &unit->result->shader.stage;
    *stage = unit->request->options.stage;
    for (size_t i = 0; !*stage && i < tokens.count; i++) {
        if (sl_token_is_directive(tokens, i, "pragma") &&
            sl_token_is(tokens, i + 2, "shader_stage")) {
            const char *name = sl_token_text(unit->arena, tokens, i + 4);
            *stage = sl_stage_from_name(name);
            if (!*stage) {
                SL_PUSH(unit->arena, &unit->result->diagnostics,
                        {unit->files.items[0].path, tokens.items[i].line, false,
                         sl_format(unit->arena, "'%s' is not a shader stage", name)});
                return sl_unit_fail(unit, error);
            }
        }
    }
    *stage = *stage ? *stage : sl_stage_from_path(unit->request->path);
    return *stage != SL_STAGE_RAY_TRACING ||
           SL_FAIL(error, SL_ERROR_UNSUPPORTED, "%s: ray tracing shaders are not supported",
                   unit->request->path);
}

static bool add_defines(sl_unit *unit, sl_error *error) {
    SL_EACH (define, unit->request->options.defines) {
        const char *text = *define;
        size_t name = strspn(text, identifier_characters);
        size_t head = strcspn(text, "=");
        if (!name || strspn(text, "0123456789") || (name < head && text[name] != '(') ||
            strpbrk(text, "\r\n")) {
            return SL_FAIL(error, SL_ERROR_USAGE, "the define '%s' is not NAME or NAME=VALUE",
                           text);
        }
        /* The last of several values holds, and the space keeps a backslash from joining lines. */
        sl_text_format(&unit->prelude, "#undef %.*s\n#define %.*s %s \n", (int)name, text,
                       (int)head, text, text[head] ? text + head + 1 : "1");
    }
    return true;
}

static bool compile_source(sl_unit *unit, sl_bytes contents, sl_error *error) {
    const sl_compile_request *request = unit->request;
    sl_compilation *result = unit->result;
    if (!sl_unit_add(unit, sl_string_copy(unit->arena, request->path), contents, error)) {
        return false;
    }
    sl_tokens tokens = unit->files.items[0].tokens;
    result->language = find_language(request, tokens);
    if (result->language == SL_LANGUAGE_SLANG || result->language == SL_LANGUAGE_MSL) {
        return SL_FAIL(error, SL_ERROR_UNSUPPORTED,
                       "%s: only GLSL and HLSL can be compiled here; give its SPIR-V instead",
                       request->path);
    }
    if (!tokens.count) {
        return sl_unit_refuse(unit, "the file holds no code", error);
    }
    const char *entry = request->options.entry;
    result->shader.entry = entry ? sl_string_copy(unit->arena, entry) : "main";
    if (!add_defines(unit, error) || !find_stage(unit, error)) {
        return false;
    }
    return result->language == SL_LANGUAGE_HLSL ? sl_hlsl_compile(unit, error)
                                                : sl_glsl_compile(unit, error);
}

bool sl_compile(sl_arena *arena, const sl_compile_request *request, sl_compilation *result,
                sl_error *error) {
    *result = (sl_compilation){0};
    const sl_compile_options *options = &request->options;
    uint32_t version = options->spirv_version;
    if (version &&
        (version < SL_SPIRV_VERSION(1, 0) || version > SL_SPIRV_VERSION(1, 6) || version & 0xFF)) {
        return SL_FAIL(error, SL_ERROR_USAGE, "cannot compile to SPIR-V %u.%u", version >> 16,
                       version >> 8 & 0xFF);
    }
    sl_bytes contents;
    if (!request->read(request->context, arena, request->path, &contents, error)) {
        SL_PUSH(arena, &result->missing, sl_string_copy(arena, request->path));
        return false;
    }
    sl_language named =
        options->language ? options->language : sl_language_from_path(request->path);
    if (sl_is_module(contents) || named == SL_LANGUAGE_SPIRV) {
        return sl_prebuilt_load(arena, request, contents, result, error);
    }
    sl_unit unit = {.arena = arena, .request = request, .result = result, .prelude.arena = arena};
    return compile_source(&unit, contents, error);
}

/* glslang keeps one set of tables per version, for all stages together. */
bool sl_compiler_warm(void) {
    static const char *const sources[] = {"#version 450\nvoid main() {}\n",
                                          "#version 460\nvoid main() {}\n"};
    static size_t done;
    if (done < SL_COUNT(sources)) {
        sl_glslang_job job = {
            .strings = &(sl_glslang_string){"warm", sources[done++]},
            .string_count = 1,
            .stage = SL_STAGE_FRAGMENT,
            .entry = "main",
            .spirv_version = SL_SPIRV_VERSION(1, 0),
        };
        sl_arena *arena = sl_arena_create();
        sl_spirv spirv;
        const char *log;
        sl_glslang_compile(arena, &job, &spirv, &log);
        sl_arena_destroy(arena);
    }
    return done < SL_COUNT(sources);
}
