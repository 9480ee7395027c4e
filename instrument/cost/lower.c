/* Walks the flow once, in reverse postorder, and builds SSA form as it goes. Variables, phis and
 * the results of calls all live in slots. Where paths meet their states are merged, and a loop
 * starts with a phi for every slot that it may write. A branch on a constant is followed one way
 * only, so what a specialisation constant turns off never enters the graph. */
#include "instrument/cost/lowering.h"

typedef struct loop_phi {
    uint32_t slot;
    uint32_t node;
} loop_phi;

typedef struct segment_state {
    sl_slots slots;  /* as it left them */
    uint32_t chosen; /* the only successor that its branch can take, or 0 */

    /* Of a loop. */
    sl_numbers written; /* variables, or 0 for memory */
    SL_ARRAY(loop_phi) phis;
} segment_state;

typedef struct walker {
    sl_lowering lowering;
    const sl_flow *flow;
    segment_state *states;
} walker;

static bool writes_memory(const sl_instruction *instruction) {
    return instruction->opcode == SpvOpImageWrite || instruction->opcode == SpvOpControlBarrier ||
           instruction->opcode == SpvOpMemoryBarrier;
}

static void lower_barrier(sl_lowering *lowering, const sl_instruction *instruction) {
    sl_add_write(lowering, SL_PRICE_BARRIER, sl_join_operands(lowering, instruction));
}

/* Whatever is left is one operation for each scalar of its result, or one effect. */
static void lower_other(sl_lowering *lowering, const sl_instruction *instruction,
                        sl_price_class price) {
    sl_graph *graph = lowering->graph;
    uint32_t operands = sl_join_operands(lowering, instruction);
    if (sl_definition(lowering->module, instruction->type)->opcode == SpvOpTypeVoid ||
        !instruction->result) {
        sl_add_effect(lowering, price, operands);
        return;
    }
    sl_value result = sl_new_result(lowering, instruction);
    for (uint32_t index = 0; index < result.count; index++) {
        sl_node node = {.price = price,
                        .type = sl_layout_of(lowering, instruction->type)->scalars[index],
                        .variation = SL_VARYING,
                        .operands = {operands},
                        .tag = {graph->nodes.count}}; /* it equals no other */
        result.nodes[index] = sl_graph_add(graph, node);
    }
}

static void lower_special(sl_lowering *lowering, const sl_instruction *instruction) {
    sl_graph *graph = lowering->graph;
    switch (instruction->opcode) {
    case SpvOpControlBarrier:
    case SpvOpMemoryBarrier:
    case SpvOpBeginInvocationInterlockEXT:
    case SpvOpEndInvocationInterlockEXT:
        lower_barrier(lowering, instruction);
        break;
    case SpvOpEmitVertex:
    case SpvOpEmitStreamVertex:
        sl_consume_outputs(lowering);
        lower_other(lowering, instruction, SL_PRICE_BRANCH);
        break;
    case SpvOpKill:
    case SpvOpTerminateInvocation:
    case SpvOpDemoteToHelperInvocation:
    case SpvOpEndPrimitive:
    case SpvOpEndStreamPrimitive:
    case SpvOpSetMeshOutputsEXT:
    case SpvOpEmitMeshTasksEXT:
    case SpvOpIsHelperInvocationEXT:
        lower_other(lowering, instruction, SL_PRICE_BRANCH);
        break;
    default:
        if (sl_family_of(instruction) == SL_FAMILY_SUBGROUP) {
            lower_other(lowering, instruction, SL_PRICE_CROSS_LANE);
            break;
        }
        const sl_grammar *grammar = sl_grammar_find(instruction->opcode);
        sl_strings_add(lowering->module->arena, &graph->unpriced, grammar->name);
        lower_other(lowering, instruction, SL_PRICE_INTEGER);
    }
}

static bool lower_value(sl_lowering *lowering, const sl_instruction *instruction) {
    return sl_lower_memory(lowering, instruction) || sl_lower_composite(lowering, instruction) ||
           sl_lower_arithmetic(lowering, instruction) || sl_lower_matrix(lowering, instruction) ||
           sl_lower_glsl(lowering, instruction) || sl_lower_image(lowering, instruction) ||
           sl_lower_constant(lowering, instruction);
}

static bool within_limit(const sl_lowering *lowering) {
    return lowering->graph->nodes.count + lowering->scalars <= SL_GRAPH_LIMIT;
}

static void lower_globals(sl_lowering *lowering) {
    SL_EACH_INSTRUCTION(each, lowering->module, SL_SECTION_GLOBALS) {
        if (!within_limit(lowering)) {
            return;
        }
        sl_instruction operation = *each;
        if (each->opcode == SpvOpSpecConstantOp) {
            operation.opcode = each->operands[0];
            operation.operands++;
            operation.count--;
        }
        const sl_grammar *grammar = sl_grammar_find(operation.opcode);
        if (!each->type) {
            sl_declare_type(lowering, each);
        } else if (grammar && grammar->has_result && operation.count >= grammar->least_operands) {
            lower_value(lowering, &operation);
        }
    }
}

static void write_slots(sl_lowering *lowering, const sl_instruction *holder, sl_value value) {
    uint32_t first = sl_slots_of(lowering, holder->result, holder->type);
    uint32_t count = sl_layout_of(lowering, holder->type)->count;
    lowering->scalars += count;
    for (uint32_t index = 0; index < count && within_limit(lowering); index++) {
        sl_slots_set(lowering->graph, &lowering->slots, first + index, sl_component(value, index));
    }
}

static void read_slots(sl_lowering *lowering, const sl_instruction *holder) {
    uint32_t first = sl_slots_of(lowering, holder->result, holder->type);
    sl_value result = sl_new_result(lowering, holder);
    for (uint32_t index = 0; index < result.count; index++) {
        result.nodes[index] = sl_slots_get(lowering->slots, first + index);
    }
}

/* The successor that a branch on this constant takes. */
static uint32_t target_of(const walker *walk, const sl_instruction *branch, sl_number value) {
    if (branch->opcode == SpvOpBranchConditional) {
        return sl_segment_of(walk->flow, branch->operands[value.bits ? 1 : 2]);
    }
    sl_scalar_type type = sl_scalar_type_of(sl_type_of(walk->flow->module, branch->operands[0]));
    uint32_t words = type.width == 64 ? 2 : 1;
    uint32_t label = branch->operands[1];
    for (uint32_t at = 2; at + words < branch->count; at += words + 1) {
        uint64_t bits = (uint64_t)branch->operands[at + 1] << 32 | branch->operands[at];
        if (sl_number_from_bits(type, bits).bits == value.bits) {
            label = branch->operands[at + words];
        }
    }
    return sl_segment_of(walk->flow, label);
}

static void lower_branch(walker *walk, const sl_instruction *branch) {
    sl_graph *graph = walk->lowering.graph;
    uint32_t condition = sl_component(sl_argument(&walk->lowering, branch, 0), 0);
    const sl_number *known = sl_graph_value(graph, condition);
    if (known) {
        walk->states[graph->segment].chosen = target_of(walk, branch, *known);
    } else if (walk->flow->successors[graph->segment].count > 1) {
        graph->branch_of[graph->segment] = sl_graph_add(graph, (sl_node){.operation = SL_OP_BRANCH,
                                                                         .price = SL_PRICE_BRANCH,
                                                                         .type = SL_BOOL,
                                                                         .operands = {condition}});
    }
}

/* `call` is the one that led to this function, or NULL in the entry point. */
static bool lower_control(walker *walk, const sl_instruction *instruction,
                          const sl_instruction *call, uint32_t *parameter) {
    sl_lowering *lowering = &walk->lowering;
    switch (instruction->opcode) {
    case SpvOpFunctionParameter:
        lowering->values[instruction->result] =
            sl_value_of(lowering, call ? sl_operand(call, ++*parameter) : 0);
        return true;
    case SpvOpPhi:
        read_slots(lowering, instruction);
        return true;
    case SpvOpBranchConditional:
    case SpvOpSwitch:
        lower_branch(walk, instruction);
        return true;
    case SpvOpReturn:
    case SpvOpReturnValue:
        if (!call) {
            sl_consume_outputs(lowering);
        } else if (instruction->opcode == SpvOpReturnValue) {
            write_slots(lowering, call, sl_argument(lowering, instruction, 0));
        }
        return true;
    case SpvOpFunction:
    case SpvOpFunctionCall:
    case SpvOpLabel:
    case SpvOpSelectionMerge:
    case SpvOpLoopMerge:
    case SpvOpBranch:
    case SpvOpUnreachable:
        return true;
    default:
        return false;
    }
}

static void open_loop_phis(walker *walk, uint32_t loop, uint32_t first, uint32_t type) {
    sl_lowering *lowering = &walk->lowering;
    sl_graph *graph = lowering->graph;
    const sl_layout *layout = sl_layout_of(lowering, type);
    for (uint32_t index = 0; index < layout->count && within_limit(lowering); index++) {
        sl_node phi = {.operation = SL_OP_PHI,
                       .price = SL_PRICE_FREE,
                       .type = layout->scalars[index],
                       .variation = SL_UNIFORM,
                       .operands = {sl_slots_get(lowering->slots, first + index)},
                       .tag = {loop}};
        loop_phi opened = {first + index, sl_graph_add(graph, phi)};
        sl_slots_set(graph, &lowering->slots, opened.slot, opened.node);
        SL_PUSH(lowering->module->arena, &walk->states[loop].phis, opened);
    }
}

/* A variable without slots yet belongs to a function that the loop calls, and starts afresh. */
static void open_loop(walker *walk, uint32_t loop) {
    sl_lowering *lowering = &walk->lowering;
    sl_numbers written = walk->states[loop].written;
    SL_SORT(written, sl_compare_numbers);
    SL_EACH (id, written) {
        if (id > written.items && id[-1] == *id) {
            continue;
        }
        if (*id == 0) {
            open_loop_phis(walk, loop, SL_MEMORY_SLOT, 0);
        } else if (lowering->first_slots[*id]) {
            open_loop_phis(walk, loop, lowering->first_slots[*id],
                           sl_operand(sl_type_of(lowering->module, *id), 1));
        }
    }
    const sl_instruction *label = walk->flow->segments.items[loop].first;
    for (const sl_instruction *phi = label->next; phi->opcode == SpvOpPhi; phi = phi->next) {
        open_loop_phis(walk, loop, sl_slots_of(lowering, phi->result, phi->type), phi->type);
    }
}

static bool can_take(const walker *walk, uint32_t from, uint32_t to) {
    const segment_state *state = &walk->states[from];
    return walk->lowering.graph->lowered[from] && (!state->chosen || state->chosen == to);
}

/* Hands each successor's phis their values, and closes the phis of a loop that it goes back to. */
static void leave(walker *walk, uint32_t number) {
    sl_lowering *lowering = &walk->lowering;
    const sl_segment *segments = walk->flow->segments.items;
    SL_EACH (to, walk->flow->successors[number]) {
        if (*to == SL_EXIT || segments[*to].first->opcode != SpvOpLabel ||
            !can_take(walk, number, *to)) {
            continue;
        }
        for (const sl_instruction *phi = segments[*to].first->next; phi->opcode == SpvOpPhi;
             phi = phi->next) {
            for (uint32_t index = 0; index + 1 < phi->count; index += 2) {
                if (phi->operands[index + 1] == segments[number].label) {
                    write_slots(lowering, phi, sl_argument(lowering, phi, index));
                }
            }
        }
        SL_EACH (phi, walk->states[*to].phis) {
            sl_node_at(lowering->graph, phi->node)->operands[1] =
                sl_slots_get(lowering->slots, phi->slot);
        }
    }
    walk->states[number].slots = lowering->slots;
}

/* Merges the states that reach a segment. False if none does. */
static bool enter(walker *walk, uint32_t number) {
    sl_lowering *lowering = &walk->lowering;
    const sl_segment *segment = &walk->flow->segments.items[number];
    lowering->graph->segment = number;
    lowering->graph->source = segment->first;
    bool entered = number == SL_ENTRY;
    SL_EACH (from, walk->flow->predecessors[number]) {
        if (can_take(walk, *from, number)) {
            sl_slots left = walk->states[*from].slots;
            lowering->slots =
                entered ? sl_slots_merge(lowering->graph, lowering->slots, left) : left;
            entered = true;
        }
    }
    if (entered && segment->loop == number) {
        open_loop(walk, number);
    }
    if (entered && number > SL_ENTRY && segment[-1].last->opcode == SpvOpFunctionCall) {
        read_slots(lowering, segment[-1].last);
    }
    return lowering->graph->lowered[number] = entered;
}

static void lower_segment(walker *walk, uint32_t number) {
    sl_lowering *lowering = &walk->lowering;
    const sl_segment *segment = &walk->flow->segments.items[number];
    const sl_instruction *call = walk->flow->segments.items[segment->caller].last;
    uint32_t parameter = 0;
    SL_EACH_IN_SEGMENT(each, segment) {
        lowering->graph->source = each;
        lowering->graph->exact =
            sl_decoration(lowering->module, each->result, SpvDecorationNoContraction) != NULL;
        if (within_limit(lowering) && !lower_control(walk, each, call, &parameter) &&
            !lower_value(lowering, each)) {
            lower_special(lowering, each);
        }
    }
}

static void note_write(walker *walk, uint32_t loop, uint32_t variable) {
    for (; loop; loop = walk->flow->segments.items[loop].outer_loop) {
        SL_PUSH(walk->flow->module->arena, &walk->states[loop].written, variable);
    }
}

static void find_writes_in_loops(walker *walk) {
    const sl_module *module = walk->flow->module;
    SL_EACH (segment, walk->flow->segments) {
        SL_EACH_IN_SEGMENT(each, segment) {
            uint32_t pointer = segment->loop ? sl_written_pointer(module, each) : 0;
            uint32_t variable = sl_origin_of(walk->flow, pointer);
            bool in_slots = walk->lowering.first_slots[variable] ||
                            sl_storage_of(module, pointer) == SpvStorageClassFunction;
            if (pointer || writes_memory(each)) {
                note_write(walk, segment->loop, in_slots ? variable : 0);
            }
        }
    }
}

bool sl_lower(sl_graph *graph, sl_constants constants) {
    const sl_flow *flow = graph->flow;
    sl_arena *arena = flow->module->arena;
    size_t ids = flow->module->definitions.count;
    walker walk = {
        .lowering = {.graph = graph,
                     .module = flow->module,
                     .constants = constants,
                     .layouts = SL_NEW_ARRAY(arena, sl_layout, ids),
                     .values = SL_NEW_ARRAY(arena, sl_value, ids),
                     .first_slots = SL_NEW_ARRAY(arena, uint32_t, ids),
                     .slot_count = SL_MEMORY_SLOT + 1},
        .flow = flow,
        .states = SL_NEW_ARRAY(arena, segment_state, flow->segments.count),
    };
    sl_node memory = {.price = SL_PRICE_FREE, .type = SL_INT32, .variation = SL_UNIFORM};
    sl_slots_set(graph, &walk.lowering.slots, SL_MEMORY_SLOT, sl_graph_add(graph, memory));
    lower_globals(&walk.lowering);
    find_writes_in_loops(&walk);
    SL_EACH (number, flow->dominators.order) {
        if (*number != SL_EXIT && within_limit(&walk.lowering) && enter(&walk, *number)) {
            lower_segment(&walk, *number);
            leave(&walk, *number);
        }
    }
    return within_limit(&walk.lowering);
}
