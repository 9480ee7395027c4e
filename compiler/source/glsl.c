/* GLSL: by Vulkan's rules, or else, if it was written for OpenGL, by relaxed ones. */
#include "compiler/source/unit.h"

#include <stdlib.h>
#include <string.h>

static const char *const opengl_complaints[] = {
    "non-opaque uniforms outside a block",
    "SPIR-V requires location",
    "layout(binding=X)",
    "'gl_FragColor'",
    "'gl_VertexID'",
    "'gl_InstanceID'",
    "'attribute'",
    "'varying'",
    "'location qualifier on",
    NULL,
};

/* Moves #version to the front, where ES wants it even before comments. */
static void take_version(sl_unit *unit) {
    sl_unit_file *file = &unit->files.items[0];
    unit->version = "450";
    for (size_t i = 0; i < file->tokens.count; i++) {
        if (sl_token_is_directive(file->tokens, i, "version")) {
            size_t end = sl_directive_end(file->tokens, i);
            sl_strings words = {0};
            for (size_t word = i + 2; word < end; word++) {
                SL_PUSH(unit->arena, &words, sl_token_text(unit->arena, file->tokens, word));
            }
            unit->version = sl_strings_join(unit->arena, words, " ");
            unit->version_line = file->tokens.items[i].line;
            sl_unit_blank(file, i, end);
            return;
        }
    }
}

/* glslang makes no SPIR-V of these versions or profiles. */
static const char *usable_version(const char *version) {
    long number = strtol(version, NULL, 10);
    if (sl_string_equal(version, "300 es")) {
        return "310 es";
    }
    bool is_old = number >= 100 && number <= 130 && number % 10 == 0;
    return is_old || sl_ends_with(version, " compatibility") ? "450" : version;
}

static sl_stage guess_stage(sl_tokens tokens) {
    static const struct {
        const char *words;
        sl_stage stage;
    } signs[] = {
        {"SetMeshOutputsEXT", SL_STAGE_MESH},
        {"EmitMeshTasksEXT", SL_STAGE_TASK},
        {"local_size_x local_size_x_id gl_GlobalInvocationID", SL_STAGE_COMPUTE},
        {"EmitVertex", SL_STAGE_GEOMETRY},
        {"gl_TessCoord", SL_STAGE_TESSELLATION_EVALUATION},
        {"gl_TessLevelOuter", SL_STAGE_TESSELLATION_CONTROL},
        {"gl_Position", SL_STAGE_VERTEX},
        {"gl_FragCoord gl_FragColor gl_FragDepth discard out", SL_STAGE_FRAGMENT},
    };
    for (size_t i = 0; i < SL_COUNT(signs); i++) {
        if (sl_tokens_have(tokens, signs[i].words)) {
            return signs[i].stage;
        }
    }
    return SL_STAGE_UNKNOWN;
}

/* Gives what GLSL 1.20 and WebGL 1 had its later name. A macro cannot be called gl_anything. */
static void define_old_names(sl_unit *unit) {
    bool is_fragment = unit->result->shader.stage == SL_STAGE_FRAGMENT;
    sl_text_format(&unit->prelude, "#define attribute in\n#define varying %s\n",
                   is_fragment ? "in" : "out");
    sl_text_append(&unit->prelude, "#define texture2D texture\n#define textureCube texture\n"
                                   "#define texture2DLod textureLod\n");
    bool writes_colour = false;
    SL_EACH (file, unit->files) {
        for (size_t i = 0; is_fragment && i < file->tokens.count; i++) {
            if (sl_token_is(file->tokens, i, "gl_FragColor")) {
                file->mended[file->tokens.items[i].start - file->mended] = 's';
                writes_colour = true;
            }
        }
    }
    if (writes_colour) {
        sl_text_append(&unit->prelude, "layout(location = 0) out highp vec4 sl_FragColor;\n");
    }
}

static bool build_as_opengl(sl_unit *unit, sl_error *error) {
    sl_diagnostic note = *sl_unit_first_error(unit);
    note.warning = true;
    note.message = sl_format(
        unit->arena, "compiled as OpenGL GLSL, with locations and bindings made up, because of: %s",
        note.message);
    unit->relaxed = true;
    if (!sl_ends_with(unit->version, " es") && strtol(unit->version, NULL, 10) < 450) {
        unit->version = "450";
    }
    if (sl_tokens_have(unit->files.items[0].tokens, "gl_FragColor attribute varying")) {
        define_old_names(unit);
    }
    bool built = sl_unit_build(unit, error);
    SL_PUSH(unit->arena, &unit->result->diagnostics, note);
    return built;
}

static bool build(sl_unit *unit, sl_error *error) {
    sl_error failure;
    if (sl_unit_build(unit, &failure)) {
        return true;
    }
    if (sl_unit_complains(unit, opengl_complaints)) {
        return build_as_opengl(unit, error);
    }
    *error = failure;
    return false;
}

bool sl_glsl_compile(sl_unit *unit, sl_error *error) {
    sl_shader *shader = &unit->result->shader;
    if (!sl_shadertoy_check(unit, error)) {
        return false;
    }
    take_version(unit);
    unit->version = usable_version(unit->version);

    if (unit->request->options.discard_demotes) {
        sl_text_append(&unit->prelude, "#extension GL_EXT_demote_to_helper_invocation : require\n"
                                       "#define discard demote\n");
    }

    /* The usual file needs no preprocessing to tell what it is. */
    sl_tokens tokens = unit->files.items[0].tokens;
    sl_definitions definitions = sl_tokens_definitions(unit->arena, tokens);
    if (!shader->stage || !sl_definitions_count(tokens, definitions, "main") ||
        sl_tokens_have(tokens, "mainImage")) {
        if (!sl_unit_preprocess(unit, &tokens, error)) {
            return false;
        }
        definitions = sl_tokens_definitions(unit->arena, tokens);
    }
    if (!sl_definitions_count(tokens, definitions, "main")) {
        if (sl_tokens_have(tokens, "mainImage mainSound mainCubemap")) {
            return sl_shadertoy_compile(unit, tokens, definitions, error);
        }
        if (sl_definitions_count(tokens, definitions, shader->entry)) {
            sl_text_format(&unit->prelude, "#define %s main\n", shader->entry);
        } else if (!sl_tokens_have(tokens, "main")) {
            return sl_unit_refuse(unit, "there is no main or mainImage function", error);
        }
    }
    shader->stage = shader->stage ? shader->stage : guess_stage(tokens);
    if (!shader->stage) {
        return SL_FAIL(error, SL_ERROR_USAGE,
                       "cannot tell which stage %s is for: give --stage, or name it like "
                       "*.frag, *.vert or *.comp",
                       unit->request->path);
    }
    return build(unit, error);
}
