/* What can be said of a shader's lines without running it. */
#include "instrument/ir/call_tree.h"
#include "instrument/ir/source_write.h"
#include "instrument/passes/half/places.h"
#include "instrument/passes/half/shadow.h"
#include "instrument/passes/half/widths.h"
#include "server/worker/measure_half.h"
#include "server/worker/measure_plan.h"

/* Where variables are copied from one to the next, every line can feed all later ones. The search
 * only takes hints from this, and the nearest are enough. */
enum {
    MOST_FEEDS = 256,
};

typedef struct surveyor {
    const sl_web *web;
    const sl_module *module;
    sl_half_survey *survey;
    sl_places places;
    sl_call_tree tree;
    uint32_t *function_of; /* by routine, from 1 */

    /* By original id. */
    const char **names;
    uint32_t *variable_of; /* from 1 */
} surveyor;

static void add_once(sl_arena *arena, sl_numbers *numbers, uint32_t number) {
    SL_EACH (known, *numbers) {
        if (*known == number) {
            return;
        }
    }
    SL_PUSH(arena, numbers, number);
}

/* NULL for a place without arithmetic. */
static sl_half_line *line_at(const surveyor *state, sl_place place) {
    size_t index = sl_find_place(state->places, place);
    return index < state->places.count ? &state->survey->lines.items[index] : NULL;
}

static void note_arithmetic(surveyor *state, const sl_instruction *instruction, uint32_t call) {
    uint32_t width = sl_arithmetic_width(state->module, instruction);
    sl_half_line *line = width == 16 || width == 32 ? line_at(state, instruction->place) : NULL;
    if (!line) {
        return;
    }
    sl_half_uses uses = state->web->uses[instruction->result];
    line->function = sl_call_name(&state->tree, call);
    line->uses |= uses;
    line->native += width == 16;
    if (width == 32) {
        line->operations++;
        line->relaxed += sl_is_relaxed(state->module, instruction);
        line->free += !(uses & (SL_HALF_PINNED | SL_HALF_DELICATE));
        line->possible += !(uses & SL_HALF_PINNED);
    }
}

static void note_function(surveyor *state, sl_place place, uint32_t call) {
    uint32_t routine = state->tree.calls.items[call].routine;
    if (!routine || !place.line) {
        return;
    }
    sl_half_place named = sl_name_place(state->module, place);
    if (!state->function_of[routine]) {
        SL_PUSH(state->module->arena, &state->survey->functions,
                (sl_half_function){sl_call_name(&state->tree, call), named, place.line});
        state->function_of[routine] = (uint32_t)state->survey->functions.count;
    }
    sl_half_function *function = &state->survey->functions.items[state->function_of[routine] - 1];
    if (function->first.file == named.file) {
        function->first.line = SL_MIN(function->first.line, place.line);
        function->last_line = SL_MAX(function->last_line, place.line);
    }
}

/* glslang hands each argument over in a variable of this name. */
static bool is_users_name(const char *name) {
    return name && *name && !sl_string_equal(name, "param");
}

static void note_access(surveyor *state, const sl_instruction *access, uint32_t call) {
    const sl_module *module = state->module;
    uint32_t pointer = sl_web_operand(state->web, access, 0);
    const sl_instruction *base = sl_definition(module, pointer);
    base = sl_is_access_chain(base->opcode) ? sl_definition(module, base->operands[0]) : base;
    bool parameter = base->opcode == SpvOpFunctionParameter;
    bool writes = access->opcode == SpvOpStore;
    if (state->web->roles[state->web->roots[pointer]] != SL_WEB_CARRIER ||
        !is_users_name(state->names[base->original]) || !(writes || parameter)) {
        return;
    }
    uint32_t *number = &state->variable_of[base->original];
    if (!*number) {
        bool local = sl_segment_of(state->web->flow, base->result);
        SL_PUSH(module->arena, &state->survey->variables,
                (sl_half_variable){
                    .name = state->names[base->original],
                    .function = local ? sl_call_name(&state->tree, call) : NULL,
                    .parameter = parameter,
                    .relaxed = sl_decoration(module, base->result, SpvDecorationRelaxedPrecision),
                    .first = sl_name_place(module, access->place)});
        *number = (uint32_t)state->survey->variables.count;
    }
    sl_half_line *line = line_at(state, access->place);
    if (line && writes) {
        add_once(module->arena, &line->writes, *number - 1);
    }
}

static void note_instructions(surveyor *state) {
    const sl_flow *flow = state->web->flow;
    for (uint32_t segment = SL_ENTRY; segment < flow->segments.count; segment++) {
        SL_EACH_IN_SEGMENT(each, &flow->segments.items[segment]) {
            uint32_t call = sl_call_at(&state->tree, segment, each->place);
            note_arithmetic(state, each, call);
            note_function(state, each->place, call);
            if (each->opcode == SpvOpLoad || each->opcode == SpvOpStore) {
                note_access(state, each, call);
            }
        }
    }
}

/* Follows each line's results through carriers to the arithmetic that reads them. */
static void find_feeds(surveyor *state) {
    const sl_web *web = state->web;
    sl_arena *arena = state->module->arena;
    sl_numbers *readers = SL_NEW_ARRAY(arena, sl_numbers, web->flow->id_count);
    sl_numbers *results = SL_NEW_ARRAY(arena, sl_numbers, state->places.count);
    uint32_t *seen_by = SL_NEW_ARRAY(arena, uint32_t, web->flow->id_count);    /* a line, from 1 */
    uint32_t *fed_by = SL_NEW_ARRAY(arena, uint32_t, state->places.count + 1); /* likewise */
    SL_EACH (link, web->links) {
        SL_PUSH(arena, &readers[web->owners[link->value]], link->reader);
    }
    SL_EACH_INSTRUCTION(each, state->module, SL_SECTION_FUNCTIONS) {
        if (web->roles[each->result] == SL_WEB_ARITHMETIC) {
            SL_PUSH(arena, &results[sl_find_place(state->places, each->place)], each->result);
        }
    }
    for (uint32_t line = 0; line < state->places.count; line++) {
        sl_numbers *pending = &results[line];
        sl_numbers *feeds = &state->survey->lines.items[line].feeds;
        while (pending->count > 0 && feeds->count < MOST_FEEDS) {
            uint32_t id = pending->items[--pending->count];
            SL_EACH (reader, readers[id]) {
                size_t fed =
                    sl_find_place(state->places, sl_definition(state->module, *reader)->place);
                if (web->roles[*reader] == SL_WEB_ARITHMETIC && fed != line) {
                    if (fed_by[fed] != line + 1) {
                        fed_by[fed] = line + 1;
                        SL_PUSH(arena, feeds, (uint32_t)fed);
                    }
                } else if (web->roles[*reader] == SL_WEB_CARRIER && seen_by[*reader] != line + 1) {
                    seen_by[*reader] = line + 1;
                    SL_PUSH(arena, pending, *reader);
                }
            }
        }
    }
}

bool sl_half_survey_shader(sl_arena *arena, const sl_shader *shader, sl_half_survey *survey,
                           sl_error *error) {
    sl_flow *flow = sl_measure_flow(arena, shader, error);
    if (!flow) {
        return false;
    }
    const sl_module *module = flow->module;
    surveyor state = {.web = sl_web_build(flow),
                      .module = module,
                      .survey = survey,
                      .places = sl_arithmetic_places(module, true),
                      .tree = sl_call_tree_build(flow),
                      .function_of = SL_NEW_ARRAY(arena, uint32_t, module->routines.count + 1),
                      .names = sl_original_names(module),
                      .variable_of = SL_NEW_ARRAY(arena, uint32_t, flow->id_count)};
    *survey = (sl_half_survey){.files = module->files, .unmeasurable = sl_shadow_obstacle(flow)};
    SL_EACH (place, state.places) {
        SL_PUSH(arena, &survey->lines, (sl_half_line){.place = sl_name_place(module, *place)});
    }
    note_instructions(&state);
    find_feeds(&state);
    return true;
}
