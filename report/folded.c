#include "report/export.h"

#include "base/utf8.h"
#include "report/naming.h"

#include <math.h>
#include <string.h>

typedef struct folding {
    sl_text *out;
    const sl_shader_profile *shader;
    sl_strings stack; /* the shader, then a frame for each call */
} folding;

/* A semicolon would part a frame, and a line end the stack. */
static const char *frame_of(sl_arena *arena, const char *name) {
    char *frame = sl_string_copy(arena, sl_utf8_printable(arena, name));
    for (char *at = frame; (at = strpbrk(at, ";\n\t")); at++) {
        *at = *at == ';' ? ',' : ' ';
    }
    return frame;
}

/* Most tools take only whole numbers. */
static void add_stack(const folding *state, const char *leaf, double percent) {
    sl_arena *arena = state->out->arena;
    double cycles = round(state->shader->cost * percent / 100);
    if (cycles > 0) {
        sl_text_format(state->out, "%s;%s %.0f\n", sl_strings_join(arena, state->stack, ";"),
                       frame_of(arena, leaf), cycles);
    }
}

/* What a call costs beyond its own lines and its listed callees. */
static double find_unlisted(const sl_shader_profile *shader, const sl_call_profile *call) {
    const sl_call_profile *end = shader->calls.items + shader->calls.count;
    double rest = call->percent_inclusive - call->percent;
    for (const sl_call_profile *next = call + 1; next < end && next->depth > call->depth; next++) {
        rest -= next->depth == call->depth + 1 ? next->percent_inclusive : 0;
    }
    return rest > 1e-9 ? rest : 0;
}

static void add_call(folding *state, const sl_call_profile *call) {
    sl_arena *arena = state->out->arena;
    const char *name = *call->function ? call->function : "(no name)";
    if (call->line) {
        name = sl_format(arena, "%s (%s)", name, sl_place_text(arena, call->file, call->line));
    }
    state->stack.count = 1 + call->depth;
    SL_PUSH(arena, &state->stack, frame_of(arena, name));
    SL_EACH (line, call->lines) {
        add_stack(state, sl_place_text(arena, line->file, line->line), line->percent);
    }
    add_stack(state, "(cheaper calls)", find_unlisted(state->shader, call));
}

const char *sl_export_folded(sl_arena *arena, const sl_profile *profile) {
    sl_text out = {.arena = arena};
    SL_EACH (shader, profile->shaders) {
        const char *variant = sl_variant_text(arena, shader->variant);
        folding state = {.out = &out, .shader = shader};
        SL_PUSH(arena, &state.stack,
                frame_of(arena, sl_format(arena, "%s%s%s", shader->key, *variant ? " with " : "",
                                          variant)));
        SL_EACH (call, shader->calls) {
            add_call(&state, call);
        }
        for (size_t i = 0; !shader->calls.count && i < shader->lines.count; i++) {
            const sl_line_profile *line = &shader->lines.items[i];
            add_stack(&state, sl_place_text(arena, line->file, line->line), line->percent);
        }
    }
    return sl_text_string(&out);
}
