/* HLSL: finding the entry point and its stage. */
#include "compiler/source/unit.h"

#include "compiler/binary.h"

/* glslang takes a system value that it does not know for an ordinary input or output. */
static bool check_system_values(sl_unit *unit, sl_tokens tokens, sl_error *error) {
    for (size_t i = 0; i < tokens.count; i++) {
        if (sl_token_is(tokens, i, ":") &&
            sl_token_is(
                tokens, i + 1,
                "SV_ViewID* SV_ShadingRate* SV_Barycentrics* SV_CullPrimitive* SV_Start*")) {
            return sl_unit_refuse(unit,
                                  sl_format(unit->arena,
                                            "glslang does not know %s: build this shader with DXC",
                                            sl_token_text(unit->arena, tokens, i + 1)),
                                  error);
        }
    }
    return true;
}

/* A preprocessed unit, with its structs by name. */
typedef struct program {
    sl_arena *arena;
    sl_tokens tokens;
    sl_string_index struct_names;
    SL_ARRAY(size_t) structs; /* the token of each one's keyword */
} program;

static program index_structs(sl_arena *arena, sl_tokens tokens) {
    program self = {.arena = arena, .tokens = tokens};
    for (size_t i = 0; i < tokens.count; i++) {
        if (sl_token_is(tokens, i, "struct") &&
            sl_index_add(arena, &self.struct_names, sl_token_text(arena, tokens, i + 1))) {
            SL_PUSH(arena, &self.structs, i);
        }
    }
    return self;
}

/* Whether the struct that a token names has one of the semantics. */
static bool struct_has(const program *self, size_t type, const char *semantics) {
    sl_tokens tokens = self->tokens;
    size_t number;
    if (!self->structs.count ||
        !sl_index_find(&self->struct_names, sl_token_text(self->arena, tokens, type), &number)) {
        return false;
    }
    size_t first = self->structs.items[number];
    return first < type &&
           sl_tokens_count(tokens, first, sl_token_partner(tokens, first + 2), semantics) > 0;
}

/* Whether the function's result or one of its `out` parameters has one of the semantics. */
static bool gives(const program *self, sl_definition function, const char *semantics) {
    sl_tokens tokens = self->tokens;
    bool is_output = false;
    for (size_t i = function.name; i < function.close; i++) {
        is_output = sl_token_is(tokens, i, "out") || (is_output && !sl_token_is(tokens, i, ","));
        if (is_output && (sl_token_is(tokens, i, semantics) || struct_has(self, i, semantics))) {
            return true;
        }
    }
    return sl_tokens_count(tokens, function.close, function.body, semantics) ||
           struct_has(self, function.name - 1, semantics);
}

/* The stage that a function's attributes and semantics show it to be an entry point of, if any. */
static sl_stage stage_of(const program *self, sl_definition function) {
    static const struct {
        const char *words;
        sl_stage stage;
    } attributes[] = {
        {"outputcontrolpoints*", SL_STAGE_TESSELLATION_CONTROL},
        {"domain", SL_STAGE_TESSELLATION_EVALUATION},
        {"maxvertexcount*", SL_STAGE_GEOMETRY},
        {"outputtopology*", SL_STAGE_MESH},
        {"numthreads*", SL_STAGE_COMPUTE},
        {"earlydepthstencil* \"pixel\"", SL_STAGE_FRAGMENT},
    };
    for (size_t i = 0; i < SL_COUNT(attributes); i++) {
        if (sl_tokens_count(self->tokens, function.first, function.name, attributes[i].words)) {
            return attributes[i].stage;
        }
    }
    return gives(self, function, "SV_Target* SV_Depth*") ? SL_STAGE_FRAGMENT
           : gives(self, function, "SV_Position*")       ? SL_STAGE_VERTEX
                                                         : SL_STAGE_UNKNOWN;
}

/* Without a main, the entry point is the one function that looks like one and is never called. */
static bool find_entry(sl_unit *unit, sl_tokens tokens, sl_definitions functions, sl_error *error) {
    sl_arena *arena = unit->arena;
    sl_shader *shader = &unit->result->shader;
    program whole = index_structs(arena, tokens);
    sl_strings all = {0};
    size_t fitting = 0;
    sl_shader found = *shader;
    SL_EACH (function, functions) {
        const char *name = sl_token_text(arena, tokens, function->name);
        sl_stage stage = stage_of(&whole, *function);
        if (sl_string_equal(name, shader->entry)) {
            shader->stage = shader->stage ? shader->stage : stage;
            return true;
        }
        if (stage && !sl_tokens_count(tokens, function->body, tokens.count, name)) {
            SL_PUSH(arena, &all, sl_format(arena, "%s (%s)", name, sl_stage_names[stage]));
            if (!unit->request->options.entry && (!shader->stage || shader->stage == stage)) {
                found = (sl_shader){.entry = name, .stage = stage};
                fitting++;
            }
        }
    }
    const char *list = sl_strings_join(arena, all, ", ");
    if (fitting > 1) {
        return SL_FAIL(error, SL_ERROR_AMBIGUOUS,
                       "%s has several entry points; choose with --entry: %s", unit->request->path,
                       list);
    }
    if (fitting == 0) {
        return SL_FAIL(error, SL_ERROR_NOT_FOUND, "%s has no function '%s'; %s%s",
                       unit->request->path, shader->entry,
                       all.count ? "choose with --entry: " : "name its entry point with --entry",
                       list);
    }
    *shader = found;
    return true;
}

/* A syntax error can hide the entry point from find_entry, and is then the thing to report. */
static void prefer_syntax_error(sl_unit *unit, sl_error *error) {
    sl_glslang_job job = sl_unit_start(unit, SL_SPIRV_VERSION(1, 6));
    sl_spirv spirv;
    const char *log;
    sl_glslang_compile(unit->arena, &job, &spirv, &log);
    sl_unit_diagnose(unit, log);
    const sl_diagnostic *fault = sl_unit_first_error(unit);
    if (fault && fault->line) {
        sl_unit_fail(unit, error);
    } else {
        unit->result->diagnostics = (sl_diagnostics){0};
    }
}

bool sl_hlsl_compile(sl_unit *unit, sl_error *error) {
    sl_tokens tokens;
    sl_text_append(&unit->prelude, "#ifndef __spirv__\n#define __spirv__ 1\n#endif\n");
    if (!sl_unit_preprocess(unit, &tokens, error) ||
        !sl_push_constants_check(unit, tokens, error) ||
        !check_system_values(unit, tokens, error)) {
        return false;
    }
    if (!find_entry(unit, tokens, sl_tokens_definitions(unit->arena, tokens), error)) {
        if (error->code == SL_ERROR_NOT_FOUND) {
            prefer_syntax_error(unit, error);
        }
        return false;
    }
    if (!unit->result->shader.stage) {
        return SL_FAIL(error, SL_ERROR_USAGE,
                       "cannot tell which stage %s is for: give --stage, or name it like "
                       "*.ps.hlsl, *.vs.hlsl or *.cs.hlsl",
                       unit->request->path);
    }
    return sl_unit_build(unit, error);
}
