/* Shadertoy image shaders: a mainImage function, with the uniforms and the main around it. */
#include "compiler/source/unit.h"

#include "compiler/writer.h"

#include <string.h>

enum {
    CHANNELS = 4,
};

static const char uniform_block[] = "layout(set = 0, binding = 0, std140) uniform Shadertoy {\n"
                                    "    vec3 iResolution;\n"
                                    "    float iTime;\n"
                                    "    float iTimeDelta;\n"
                                    "    float iFrameRate;\n"
                                    "    int iFrame;\n"
                                    "    float iChannelTime[4];\n"
                                    "    vec3 iChannelResolution[4];\n"
                                    "    vec4 iMouse;\n"
                                    "    vec4 iDate;\n"
                                    "    float iSampleRate;\n"
                                    "};\n"
                                    "layout(location = 0) out vec4 shadertoy_output;\n";

static const char uniform_names[] =
    "iResolution iTime iTimeDelta iFrameRate iFrame iChannelTime iChannelResolution iMouse iDate "
    "iSampleRate iChannel0 iChannel1 iChannel2 iChannel3";

/* No swizzles or short names, which a shader's macros could replace. */
static const char main_function[] = "void main() {\n"
                                    "    vec4 shadertoy_colour = vec4(0.0);\n"
                                    "    mainImage(shadertoy_colour, vec2(gl_FragCoord));\n"
                                    "    shadertoy_output = vec4(vec3(shadertoy_colour), 1.0);\n"
                                    "}\n";

/* The last three are keywords that WebGL 2 leaves free. */
static const char macros[] = "#ifndef HW_PERFORMANCE\n#define HW_PERFORMANCE 1\n#endif\n"
                             "#define buffer buffer_\n"
                             "#define shared shared_\n"
                             "#define precise precise_\n";

/* Files written for offline viewers declare the uniforms themselves. */
static void blank_own_uniforms(sl_unit_file *file) {
    sl_tokens tokens = file->tokens;
    for (size_t i = 0; i < tokens.count; i++) {
        if (!sl_token_is(tokens, i, "uniform")) {
            continue;
        }
        size_t name = i + 2 + sl_token_is(tokens, i + 1, "highp mediump lowp");
        size_t end = name + (sl_token_is(tokens, name + 1, "[") ? 4 : 1);
        if (sl_token_is(tokens, name, uniform_names) && sl_token_is(tokens, end, ";")) {
            sl_unit_blank(file, i, end + 1);
        }
    }
}

/* Bit n of `cubes` makes channel n a cube map. */
static bool build_with(sl_unit *unit, unsigned cubes, sl_error *error) {
    sl_text head = {.arena = unit->arena};
    sl_text_append(&head, uniform_block);
    for (unsigned i = 0; i < CHANNELS; i++) {
        sl_text_format(&head, "layout(set = 0, binding = %u) uniform sampler%s iChannel%u;\n",
                       i + 1, cubes >> i & 1 ? "Cube" : "2D", i);
    }
    unit->wrapper_head = head.data;
    unit->wrapper_tail = main_function;
    return sl_unit_build(unit, error);
}

/* The channels named on the line of a call that has no overload for its arguments. */
static unsigned suspect_channels(const sl_unit *unit) {
    const sl_diagnostic *fault = sl_unit_first_error(unit);
    unsigned channels = 0;
    SL_EACH (file, unit->files) {
        bool is_there = file->path == fault->file && strstr(fault->message, "no matching overload");
        for (size_t i = 0; is_there && i < file->tokens.count; i++) {
            const sl_token *token = &file->tokens.items[i];
            if (token->line == fault->line &&
                sl_token_is(file->tokens, i, "iChannel0 iChannel1 iChannel2 iChannel3")) {
                channels |= 1u << (token->start[token->length - 1] - '0');
            }
        }
    }
    return channels;
}

/* The source does not say which channels are cube maps, but the type checker does: a channel is one
 * if that gets the compiler past the line on which it stopped. */
static bool build_with_any_channels(sl_unit *unit, unsigned cubes, sl_error *error) {
    sl_error failure;
    if (build_with(unit, cubes, &failure)) {
        return true;
    }
    sl_diagnostics diagnostics = unit->result->diagnostics;
    sl_diagnostic fault = *sl_unit_first_error(unit);
    unsigned suspects = suspect_channels(unit) & ~cubes;
    for (unsigned more = 1; more <= suspects; more++) {
        if (more & ~suspects) {
            continue;
        }
        sl_error ignored;
        if (build_with(unit, cubes | more, &ignored)) {
            return true;
        }
        const sl_diagnostic *next = sl_unit_first_error(unit);
        if (next->file != fault.file || next->line > fault.line) {
            return build_with_any_channels(unit, cubes | more, error);
        }
    }
    unit->result->diagnostics = diagnostics;
    *error = failure;
    return false;
}

static bool is_variable_storage(uint32_t storage) {
    return storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate;
}

/* WebGL starts every variable at zero, and many shaders count on it. */
static sl_spirv zero_variables(sl_arena *arena, sl_spirv spirv) {
    sl_writer out = sl_write_header(arena, spirv);
    uint32_t *zeros = SL_NEW_ARRAY(arena, uint32_t, spirv.words[SL_HEADER_BOUND]);
    SL_EACH_OP (op, spirv) {
        if (op.code == SpvOpVariable && op.count == 4 && is_variable_storage(op.words[3])) {
            SL_WRITE(&out, SpvOpVariable, op.words[1], op.words[2], op.words[3],
                     zeros[op.words[1]]);
            continue;
        }
        sl_write_words(&out, op.words, op.count);
        if (op.code == SpvOpTypePointer && is_variable_storage(op.words[2])) {
            zeros[op.words[1]] = out.words.items[SL_HEADER_BOUND]++;
            SL_WRITE(&out, SpvOpConstantNull, op.words[3], zeros[op.words[1]]);
        }
    }
    return sl_written(&out);
}

bool sl_shadertoy_compile(sl_unit *unit, sl_tokens tokens, sl_definitions definitions,
                          sl_error *error) {
    sl_compilation *result = unit->result;
    result->shadertoy = true;
    if (!sl_shadertoy_check_passes(unit, tokens, definitions, error)) {
        return false;
    }
    sl_stage wanted = unit->request->options.stage;
    if (wanted && wanted != SL_STAGE_FRAGMENT) {
        return SL_FAIL(error, SL_ERROR_USAGE, "%s is a Shadertoy shader, so its stage is fragment",
                       unit->request->path);
    }
    result->shader.stage = SL_STAGE_FRAGMENT;
    unit->version = "450";
    sl_text_append(&unit->prelude, macros);
    SL_EACH (file, unit->files) {
        blank_own_uniforms(file);
    }
    if (!build_with_any_channels(unit, 0, error)) {
        return false;
    }
    result->shader.spirv = zero_variables(unit->arena, result->shader.spirv);
    return true;
}
