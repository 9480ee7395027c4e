/* Structured control flow gives a loop one block that branches back, and lets that block leave for
 * the loop's merge block instead. The guard makes it do so when the budget is spent, so `continue`
 * cannot skip the test, and the shader goes on to write its outputs.
 *
 * A whole workgroup must leave a loop with a barrier together, and any other loop that decides on a
 * barrier. So in a shader with barriers each loop has a budget of its own: one that all invocations
 * run alike is then cut alike, whatever they have spent elsewhere.
 *
 * A screenful of invocations that each spend the whole budget can still outlast a driver's timeout.
 * So a long loop looks at the reported word now and then, and gives up once it is set. It goes by
 * its own turns, so that lanes which run it together also look, and leave, together. Subgroups do
 * not, which rules this out where a workgroup must agree.
 *
 * An endless loop around a short one mostly runs out inside the short one. So the loop at fault is
 * the one, of those that are cut short, that had gone round most often since it was entered. */
#include "instrument/passes/guard.h"

#include "instrument/passes/scratch.h"

enum {
    LOOK_INTERVAL = 256, /* turns of one loop; a power of two */
};

typedef struct guard_injector {
    sl_flow *flow;
    sl_guard *guard;
    sl_builder builder;
    sl_scratch_array word; /* if the guard reports */

    /* Ids of a constant, and of private variables. */
    uint32_t limit;
    uint32_t spent; /* of the budget that all loops share; 0 if each has its own */
    uint32_t most_turns;
    uint32_t culprit;
    uint32_t seen; /* the word, in a turn that looks at it; else 0 */

    uint32_t look_function; /* void (turn), which sets `seen`; 0 where loops do not give up */
} guard_injector;

static bool has_workgroup_barrier(const sl_module *module) {
    SL_EACH_INSTRUCTION(each, module, SL_SECTION_FUNCTIONS) {
        if (each->opcode == SpvOpControlBarrier &&
            sl_operand(sl_definition(module, each->operands[0]), 0) != SpvScopeSubgroup) {
            return true;
        }
    }
    return false;
}

/* The segment that branches back to a loop's start, or 0. Code that is not reached may be once an
 * endless loop before it ends; it has no dominators, but a back edge still goes up the page. */
static uint32_t find_latch(const sl_flow *flow, uint32_t loop) {
    uint32_t latch = 0;
    SL_EACH (from, flow->predecessors[loop]) {
        if (sl_dominates(&flow->dominators, loop, *from)) {
            return *from;
        }
        latch = !sl_is_reached(flow, *from) && *from >= loop ? *from : latch;
    }
    return latch;
}

/* The line of the loop's own statement, where the compiler gave it one. */
static sl_place place_of_loop(const sl_flow *flow, uint32_t loop, uint32_t latch) {
    const sl_segment *segments = flow->segments.items;
    sl_place place = segments[sl_block_end(flow, loop)].last->place;
    for (uint32_t segment = loop; !place.line && segment <= latch; segment++) {
        SL_EACH_IN_SEGMENT(each, &segments[segment]) {
            place = place.line ? place : each->place;
        }
    }
    return place;
}

/* The copies of one loop share a number. */
static uint32_t number_loop(sl_arena *arena, sl_guard *guard, sl_place place) {
    uint32_t number = 1;
    SL_EACH (known, guard->loops) {
        if (known->file == place.file && known->line == place.line) {
            return number;
        }
        number++;
    }
    SL_PUSH(arena, &guard->loops, place);
    return number;
}

static void store_if(sl_builder *builder, uint32_t condition, uint32_t variable, uint32_t value) {
    uint32_t old = sl_emit_load(builder, variable);
    uint32_t chosen = SL_EMIT(builder, SpvOpSelect, builder->uint_type, condition, value, old);
    SL_EMIT(builder, SpvOpStore, 0, variable, chosen);
}

/* Emits the blame for a loop that is cut short where `cut` holds. */
static void blame(guard_injector *inject, uint32_t loop, uint32_t number, uint32_t cut) {
    sl_builder *builder = &inject->builder;
    const sl_flow *flow = inject->flow;
    uint32_t counter = sl_private_variable(builder, builder->uint_type);
    uint32_t turns = sl_emit_increase(builder, counter, builder->one);
    uint32_t most = sl_emit_load(builder, inject->most_turns);
    uint32_t more = SL_EMIT(builder, SpvOpUGreaterThan, builder->bool_type, turns, most);
    uint32_t guilty = SL_EMIT(builder, SpvOpLogicalAnd, builder->bool_type, cut, more);
    store_if(builder, guilty, inject->most_turns, turns);
    store_if(builder, guilty, inject->culprit, sl_uint_constant(builder, number));

    if (sl_is_reached(flow, loop)) {
        builder->position = sl_segment_end(&flow->segments.items[flow->dominators.parent[loop]]);
        SL_EMIT(builder, SpvOpStore, 0, counter, builder->zero);
    }
}

static void define_look(guard_injector *inject) {
    sl_builder *builder = &inject->builder;
    inject->seen = sl_private_variable(builder, builder->uint_type);
    uint32_t turn;
    inject->look_function = sl_begin_function(builder, &turn, 1);
    SL_EMIT(builder, SpvOpStore, 0, inject->seen, builder->zero);
    uint32_t mask = sl_uint_constant(builder, LOOK_INTERVAL - 1);
    uint32_t phase = SL_EMIT(builder, SpvOpBitwiseAnd, builder->uint_type, turn, mask);
    uint32_t due = SL_EMIT(builder, SpvOpIEqual, builder->bool_type, phase, builder->zero);
    uint32_t branch = sl_begin_if(builder, due);
    uint32_t word = sl_scratch_peek(builder, &inject->word, builder->zero);
    SL_EMIT(builder, SpvOpStore, 0, inject->seen, word);
    sl_end_if(builder, branch);
    sl_end_function(builder);
}

/* Whether a loop may go on, as an id. Its turns add up over all the times that it is entered, and
 * stand still once it has given up, so that it then does so again at once. */
static uint32_t sees_no_trip(guard_injector *inject) {
    sl_builder *builder = &inject->builder;
    uint32_t turns = sl_private_variable(builder, builder->uint_type);
    uint32_t before = sl_emit_load(builder, turns);
    uint32_t turn = SL_EMIT(builder, SpvOpIAdd, builder->uint_type, before, builder->one);
    SL_EMIT(builder, SpvOpFunctionCall, builder->void_type, inject->look_function, turn);
    uint32_t seen = sl_emit_load(builder, inject->seen);
    uint32_t clear = SL_EMIT(builder, SpvOpIEqual, builder->bool_type, seen, builder->zero);
    store_if(builder, clear, turns, turn);
    return clear;
}

/* A new way into a block brings the values of its first one; repair_uses makes them available. */
static void extend_phis(sl_builder *builder, uint32_t label, uint32_t predecessor) {
    sl_module *module = builder->module;
    const sl_instruction *block = sl_definition(module, label);
    for (sl_instruction *phi = block->next; block->opcode == SpvOpLabel && phi->opcode == SpvOpPhi;
         phi = phi->next) {
        uint32_t value = phi->count ? phi->operands[0] : sl_null_constant(builder, phi->type);
        sl_append_operand(module, phi, value);
        sl_append_operand(module, phi, predecessor);
    }
}

/* Whether the unguarded loop would go round again, as an id; 0 if the latch has no valid form. */
static uint32_t would_repeat(sl_builder *builder, const sl_segment *latch, uint32_t header,
                             uint32_t merge) {
    const sl_instruction *branch = latch->last;
    bool conditional = branch->opcode == SpvOpBranchConditional;
    if (branch->opcode == SpvOpBranch ||
        (conditional && branch->operands[1] == branch->operands[2])) {
        extend_phis(builder, merge, latch->label);
        return sl_declare(builder, SL_SECTION_GLOBALS, SpvOpConstantTrue, builder->bool_type, NULL,
                          0);
    }
    if (conditional && branch->operands[1] == header && branch->operands[2] == merge) {
        return branch->operands[0];
    }
    if (conditional && branch->operands[1] == merge) {
        return SL_EMIT(builder, SpvOpLogicalNot, builder->bool_type, branch->operands[0]);
    }
    return 0;
}

static void rewrite(sl_module *module, sl_instruction *instruction, SpvOp opcode,
                    const uint32_t *operands, size_t count) {
    instruction->opcode = opcode;
    instruction->operands = sl_arena_copy(module->arena, operands, count * sizeof *operands);
    instruction->count = (uint32_t)count;
}

static bool guard_loop(guard_injector *inject, uint32_t loop, uint32_t latch, sl_error *error) {
    sl_builder *builder = &inject->builder;
    const sl_flow *flow = inject->flow;
    const sl_segment *end = &flow->segments.items[latch];
    uint32_t header = flow->segments.items[loop].label;
    uint32_t merge = sl_loop_merge(flow, loop)->operands[0];
    uint32_t number =
        number_loop(flow->module->arena, inject->guard, place_of_loop(flow, loop, latch));

    builder->position = sl_segment_end(end);
    uint32_t repeats = would_repeat(builder, end, header, merge);
    if (!repeats) {
        return SL_FAIL(error, SL_ERROR_SPIRV, "a loop of the shader is not structured");
    }
    uint32_t step = sl_emit_one_if(builder, repeats);
    uint32_t budget =
        inject->spent ? inject->spent : sl_private_variable(builder, builder->uint_type);
    uint32_t spent = sl_emit_increase(builder, budget, step);
    uint32_t over = SL_EMIT(builder, SpvOpUGreaterThan, builder->bool_type, spent, inject->limit);
    uint32_t cut = SL_EMIT(builder, SpvOpLogicalAnd, builder->bool_type, repeats, over);
    uint32_t goes_on = SL_EMIT(builder, SpvOpLogicalNotEqual, builder->bool_type, repeats, cut);
    if (inject->look_function) {
        uint32_t clear = sees_no_trip(inject);
        goes_on = SL_EMIT(builder, SpvOpLogicalAnd, builder->bool_type, goes_on, clear);
    }
    rewrite(flow->module, end->last, SpvOpBranchConditional, SL_OPERANDS(goes_on, header, merge));
    if (inject->guard->reports) {
        blame(inject, loop, number, cut);
    }
    return true;
}

/* What follows a loop without an exit is an OpUnreachable, which can now be reached. */
static void return_from_dead_ends(sl_builder *builder, const sl_flow *flow) {
    sl_module *module = flow->module;
    for (uint32_t number = SL_ENTRY; number < flow->segments.count; number++) {
        const sl_segment *segment = &flow->segments.items[number];
        if (segment->last->opcode != SpvOpUnreachable || sl_is_reached(flow, number)) {
            continue;
        }
        uint32_t type = flow->segments.items[segment->caller].last->type;
        if (sl_definition(module, type)->opcode == SpvOpTypeVoid) {
            rewrite(module, segment->last, SpvOpReturn, NULL, 0);
        } else {
            uint32_t value = sl_null_constant(builder, type);
            rewrite(module, segment->last, SpvOpReturnValue, SL_OPERANDS(value));
        }
    }
}

/* The private variable that holds a value from its definition on. */
static uint32_t spill(sl_builder *builder, uint32_t *variables, uint32_t id) {
    if (!variables[id]) {
        const sl_instruction *definition = sl_definition(builder->module, id);
        variables[id] = sl_private_variable(builder, definition->type);
        builder->position = definition->next;
        while (builder->position->opcode == SpvOpPhi) {
            builder->position = builder->position->next;
        }
        SL_EMIT(builder, SpvOpStore, 0, variables[id], id);
    }
    return variables[id];
}

static void repair_operand(sl_builder *builder, const sl_flow *flow, uint32_t *variables,
                           uint32_t segment, sl_instruction *user, uint32_t index) {
    uint32_t id = user->operands[index];
    const sl_instruction *definition = sl_definition(flow->module, id);
    uint32_t defined_in = sl_segment_of(flow, id);
    if (user->opcode == SpvOpPhi) {
        segment = sl_block_end(flow, sl_segment_of(flow, sl_operand(user, index + 1)));
    }
    if (!defined_in || !definition->type || definition->opcode == SpvOpFunction ||
        segment == SL_EXIT || !sl_is_reached(flow, segment) ||
        sl_dominates(&flow->dominators, defined_in, segment)) {
        return;
    }
    uint32_t variable = spill(builder, variables, id);
    const sl_segment *place = &flow->segments.items[segment];
    builder->position =
        user->opcode == SpvOpPhi || user == place->last ? sl_segment_end(place) : user;
    user->operands[index] = sl_emit_load(builder, variable);
}

/* The new exits can bypass the definition of a value that is used after its loop. */
static void repair_uses(sl_builder *builder, const sl_flow *flow) {
    uint32_t *variables = SL_NEW_ARRAY(flow->module->arena, uint32_t, flow->id_count);
    SL_EACH (segment, flow->dominators.order) {
        SL_EACH_IN_SEGMENT(each, &flow->segments.items[*segment]) {
            for (uint32_t index = 0; index < each->count; index++) {
                if (sl_operand_is_id(flow->module, each, index)) {
                    repair_operand(builder, flow, variables, *segment, each, index);
                }
            }
        }
    }
}

/* The store waits for the invocation's end, when the loop at fault is known. */
static void report_at_exits(guard_injector *inject) {
    sl_builder *builder = &inject->builder;
    uint32_t function = sl_begin_function(builder, NULL, 0);
    uint32_t culprit = sl_emit_load(builder, inject->culprit);
    uint32_t any = SL_EMIT(builder, SpvOpINotEqual, builder->bool_type, culprit, builder->zero);
    uint32_t branch = sl_begin_if(builder, any);
    sl_scratch_atomic(builder, &inject->word, SpvOpAtomicExchange, builder->zero, culprit);
    sl_end_if(builder, branch);
    sl_end_function(builder);

    SL_EACH (exit, inject->flow->predecessors[SL_EXIT]) {
        builder->position = inject->flow->segments.items[*exit].last;
        SL_EMIT(builder, SpvOpFunctionCall, builder->void_type, function);
    }
}

static guard_injector create_injector(sl_flow *flow, uint32_t limit, sl_guard *guard) {
    guard_injector inject = {.flow = flow, .guard = guard};
    sl_builder *builder = &inject.builder;
    *builder = sl_builder_create(flow->module);
    /* Loops that are cut short still spend, and must not make the count wrap. */
    inject.limit = sl_uint_constant(builder, SL_MIN(limit, INT32_MAX));
    bool has_barrier = has_workgroup_barrier(flow->module);
    inject.spent = has_barrier ? 0 : sl_private_variable(builder, builder->uint_type);
    inject.most_turns = sl_private_variable(builder, builder->uint_type);
    inject.culprit = sl_private_variable(builder, builder->uint_type);
    if (!guard->reports) {
        return inject;
    }
    inject.word = sl_scratch_declare(builder, builder->uint_type);
    guard->constant_id = inject.word.constant_id;
    sl_stage stage = flow->module->stage;
    bool must_agree = has_barrier || stage == SL_STAGE_TASK || stage == SL_STAGE_MESH;
    if (limit > LOOK_INTERVAL && !must_agree) {
        define_look(&inject);
    }
    return inject;
}

/* The segments that can run once every loop ends and every call returns. The validator lets the
 * rest have any shape, so a new branch there could make the module invalid. */
static sl_numbers live_segments(const sl_flow *flow) {
    sl_arena *arena = flow->module->arena;
    sl_numbers *edges = SL_NEW_ARRAY(arena, sl_numbers, flow->segments.count);
    for (uint32_t from = SL_ENTRY; from < flow->segments.count; from++) {
        SL_EACH (to, flow->successors[from]) {
            SL_PUSH(arena, &edges[from], *to);
        }
        const sl_instruction *merge = sl_loop_merge(flow, from);
        if (merge) {
            SL_PUSH(arena, &edges[from], sl_segment_of(flow, merge->operands[0]));
        }
        if (flow->segments.items[from].last->opcode == SpvOpFunctionCall) {
            SL_PUSH(arena, &edges[from], from + 1);
        }
    }
    return sl_reverse_postorder(arena, flow->segments.count, SL_ENTRY, edges);
}

/* The first segments of those that can run and repeat, in the module's order. */
static sl_numbers loops_to_guard(const sl_flow *flow) {
    sl_numbers live = live_segments(flow);
    sl_numbers loops = {0};
    SL_EACH (segment, live) {
        if (sl_loop_merge(flow, *segment) && find_latch(flow, *segment)) {
            SL_PUSH(flow->module->arena, &loops, *segment);
        }
    }
    SL_SORT(loops, sl_compare_numbers);
    return loops;
}

sl_flow *sl_guard_inject(sl_flow *flow, uint32_t limit, bool report, sl_guard *guard,
                         sl_error *error) {
    *guard = (sl_guard){0};
    sl_numbers loops = loops_to_guard(flow);
    if (!loops.count) {
        return flow;
    }
    guard->reports = report;
    guard_injector inject = create_injector(flow, limit, guard);
    SL_EACH (loop, loops) {
        if (!guard_loop(&inject, *loop, find_latch(flow, *loop), error)) {
            return NULL;
        }
    }
    return_from_dead_ends(&inject.builder, flow);
    if (report) {
        report_at_exits(&inject);
    }

    sl_flow *changed = sl_flow_build(flow->module, error);
    if (!changed) {
        return NULL;
    }
    repair_uses(&inject.builder, changed);
    return sl_flow_build(flow->module, error);
}
