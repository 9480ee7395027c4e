/* An invocation counts in private variables, with code that has no branches, so the shader's blocks
 * stay as they are. Outside loops a count is 0 or 1, and many share a variable.
 *
 * One lane counts an execution for its subgroup. Either a ballot finds that lane on the spot, or
 * each lane notes what it ran, and they are asked at a later meeting: see executions.c. */
#include "instrument/passes/counters.h"

#include "instrument/passes/flush.h"

/* Fields of one width that are given out in turn. */
typedef struct packer {
    uint32_t variable;
    uint32_t used; /* bits */
} packer;

/* What each lane keeps for a counter until the meeting. */
typedef struct note {
    sl_field field;
    uint32_t counter;
} note;

typedef struct meeting {
    packer bits;
    SL_ARRAY(note) marks; /* of counters of any lane: bits, in the order they were given out */
    SL_ARRAY(note) runs;  /* of counters of the longest lane: words */
} meeting;

typedef struct injector {
    sl_counting counting;
    sl_builder *builder;
    const sl_plan *plan;
    packer bytes;
    meeting *meetings; /* by segment */

    /* Ids, with subgroup operations. */
    uint32_t mask_type;
    uint32_t mask_test_type;
    uint32_t lanes_below; /* the built-in */
} injector;

static sl_field take_field(sl_builder *builder, packer *fields, uint32_t bits) {
    if (!fields->variable || fields->used == SL_FIELD_WORD) {
        *fields = (packer){.variable = sl_private_variable(builder, builder->uint_type)};
    }
    fields->used += bits;
    return (sl_field){fields->variable, fields->used - bits, bits, SpvOpGroupNonUniformIAdd};
}

static sl_field take_word(sl_builder *builder) {
    return take_field(builder, &(packer){0}, SL_FIELD_WORD);
}

/* For the default's block, tests that no case leads elsewhere; else that one leads to the block. */
static uint32_t switches_to(sl_builder *builder, const sl_instruction *branch, uint32_t label) {
    uint32_t selector = branch->operands[0];
    const sl_instruction *type = sl_type_of(builder->module, selector);
    uint32_t words = sl_operand(type, 0) == 64 ? 2 : 1;
    bool is_default = branch->operands[1] == label;
    uint32_t any = sl_null_constant(builder, builder->bool_type);
    for (uint32_t at = 2; at + words < branch->count; at += words + 1) {
        if ((branch->operands[at + words] == label) != is_default) {
            uint32_t value = sl_declare(builder, SL_SECTION_GLOBALS, SpvOpConstant, type->result,
                                        branch->operands + at, words);
            uint32_t equal = SL_EMIT(builder, SpvOpIEqual, builder->bool_type, selector, value);
            any = SL_EMIT(builder, SpvOpLogicalOr, builder->bool_type, any, equal);
        }
    }
    return is_default ? SL_EMIT(builder, SpvOpLogicalNot, builder->bool_type, any) : any;
}

static uint32_t branches_to(sl_builder *builder, const sl_instruction *branch, uint32_t label) {
    if (branch->opcode == SpvOpSwitch) {
        return switches_to(builder, branch, label);
    }
    uint32_t condition = branch->operands[0];
    return branch->operands[1] == label
               ? condition
               : SL_EMIT(builder, SpvOpLogicalNot, builder->bool_type, condition);
}

static sl_field count_lanes(injector *inject, const sl_counter *counter) {
    sl_builder *builder = inject->builder;
    const sl_segment *segments = inject->plan->flow->segments.items;
    const sl_segment *segment = &segments[counter->segment];
    sl_field field =
        segment->loop ? take_word(builder) : take_field(builder, &inject->bytes, SL_FIELD_BYTE);
    uint32_t amount = sl_uint_constant(builder, 1u << field.shift);
    if (counter->towards) {
        uint32_t taken = branches_to(builder, segment->last, segments[counter->towards].label);
        amount = SL_EMIT(builder, SpvOpSelect, builder->uint_type, taken, amount, builder->zero);
    }
    sl_emit_increase(builder, field.variable, amount);
    return field;
}

static uint32_t is_counted(injector *inject) {
    uint32_t flag = inject->counting.counted;
    return flag ? sl_emit_load(inject->builder, flag) : sl_true_constant(inject->builder);
}

/* `value` in the first active lane that is no helper, and 0 in the others. What a helper gets does
 * not matter. */
static uint32_t in_first_lane(injector *inject, uint32_t value) {
    sl_builder *builder = inject->builder;
    uint32_t masks = inject->mask_type;
    uint32_t ballot = SL_EMIT(builder, SpvOpGroupNonUniformBallot, masks,
                              inject->counting.subgroup_scope, is_counted(inject));
    uint32_t below = sl_emit_load(builder, inject->lanes_below);
    uint32_t earlier = SL_EMIT(builder, SpvOpBitwiseAnd, masks, ballot, below);
    uint32_t none = SL_EMIT(builder, SpvOpIEqual, inject->mask_test_type, earlier,
                            sl_null_constant(builder, masks));
    uint32_t first = SL_EMIT(builder, SpvOpAll, builder->bool_type, none);
    return SL_EMIT(builder, SpvOpSelect, builder->uint_type, first, value, builder->zero);
}

static sl_field count_by_ballot(injector *inject) {
    sl_builder *builder = inject->builder;
    sl_field field = take_word(builder);
    sl_emit_increase(builder, field.variable, in_first_lane(inject, builder->one));
    return field;
}

/* A meeting outside loops is held once, so its notes can become the counters themselves. */
static sl_field count_until_meeting(injector *inject, const sl_counter *counter, uint32_t index) {
    sl_builder *builder = inject->builder;
    meeting *later = &inject->meetings[counter->meeting];
    sl_field field;
    if (counter->kind == SL_COUNTER_ANY) {
        field = take_field(builder, &later->bits, SL_FIELD_BIT);
        field.reduction = SpvOpGroupNonUniformBitwiseOr;
        SL_PUSH(builder->module->arena, &later->marks, (note){field, index});
    } else {
        field = take_word(builder);
        field.reduction = SpvOpGroupNonUniformUMax;
        SL_PUSH(builder->module->arena, &later->runs, (note){field, index});
    }
    sl_emit_increase(builder, field.variable, sl_uint_constant(builder, 1u << field.shift));
    return inject->plan->flow->segments.items[counter->meeting].loop ? take_word(builder) : field;
}

/* Hands the subgroup's notes to its first lane. `*collected` carries them from one field of a
 * variable to the next. */
static void collect(injector *inject, const note *noted, bool in_loop, uint32_t *collected) {
    sl_builder *builder = inject->builder;
    sl_field field = noted->field;
    if (field.shift == 0) {
        uint32_t own = sl_emit_load(builder, field.variable);
        uint32_t counted = is_counted(inject);
        own = SL_EMIT(builder, SpvOpSelect, builder->uint_type, counted, own, builder->zero);
        *collected = in_first_lane(inject, SL_EMIT(builder, field.reduction, builder->uint_type,
                                                   inject->counting.subgroup_scope,
                                                   SpvGroupOperationReduce, own));
        SL_EMIT(builder, SpvOpStore, 0, field.variable, in_loop ? builder->zero : *collected);
    }
    if (in_loop) {
        sl_emit_increase(builder, inject->counting.fields[noted->counter].variable,
                         sl_emit_bits(builder, *collected, field.shift, field.bits));
    }
}

/* At an exit, the flush does as much. */
static void hold_meeting(injector *inject, uint32_t number) {
    const sl_flow *flow = inject->plan->flow;
    const sl_segment *segment = &flow->segments.items[number];
    sl_numbers next = flow->successors[number];
    if (!segment->loop && next.count == 1 && next.items[0] == SL_EXIT) {
        return;
    }
    inject->builder->position = sl_segment_end(segment);
    uint32_t collected = 0;
    SL_EACH (mark, inject->meetings[number].marks) {
        collect(inject, mark, segment->loop, &collected);
    }
    SL_EACH (run, inject->meetings[number].runs) {
        collect(inject, run, segment->loop, &collected);
    }
}

static void count(injector *inject) {
    const sl_plan *plan = inject->plan;
    for (uint32_t index = 0; index < plan->counters.count; index++) {
        const sl_counter *counter = &plan->counters.items[index];
        inject->builder->position = sl_segment_end(&plan->flow->segments.items[counter->segment]);
        inject->counting.fields[index] =
            counter->kind == SL_COUNTER_LANES    ? count_lanes(inject, counter)
            : counter->kind == SL_COUNTER_BALLOT ? count_by_ballot(inject)
                                                 : count_until_meeting(inject, counter, index);
    }
    for (uint32_t segment = SL_ENTRY; segment < plan->flow->segments.count; segment++) {
        hold_meeting(inject, segment);
    }
}

/* The built-in is read once, before any demote, so it need not be volatile. It had better not be:
 * lavapipe 22.3 crashes on that. */
uint32_t sl_note_helpers(sl_builder *builder, const sl_flow *flow) {
    uint32_t input = sl_built_in_variable(builder, SpvBuiltInHelperInvocation, builder->bool_type);
    uint32_t flag = sl_private_variable(builder, builder->bool_type);
    builder->position = flow->segments.items[SL_ENTRY].last;
    uint32_t helper = sl_emit_load(builder, input);
    uint32_t counted = SL_EMIT(builder, SpvOpLogicalNot, builder->bool_type, helper);
    SL_EMIT(builder, SpvOpStore, 0, flag, counted);
    return flag;
}

bool sl_knows_of_subgroups(const sl_module *module) {
    enum {
        /* Newer than the oldest supported headers. */
        COOPERATIVE_MATRIX = 6022,
        QUAD_CONTROL = 5087,
    };
    SL_EACH_INSTRUCTION(each, module, SL_SECTION_CAPABILITIES) {
        uint32_t capability = each->operands[0];
        if ((capability >= SpvCapabilityGroupNonUniform &&
             capability <= SpvCapabilityGroupNonUniformQuad) ||
            capability == SpvCapabilityGroups || capability == SpvCapabilitySubgroupBallotKHR ||
            capability == SpvCapabilitySubgroupVoteKHR ||
            capability == SpvCapabilityGroupNonUniformPartitionedNV ||
            capability == SpvCapabilityGroupNonUniformRotateKHR ||
            capability == SpvCapabilityCooperativeMatrixNV || capability == COOPERATIVE_MATRIX ||
            capability == QUAD_CONTROL) {
            return true;
        }
    }
    return false;
}

static void enable_subgroups(injector *inject) {
    sl_builder *builder = inject->builder;
    builder->module->version = SL_MAX(builder->module->version, SL_SPIRV_VERSION(1, 3));
    sl_require_capability(builder, SpvCapabilityGroupNonUniform);
    sl_require_capability(builder, SpvCapabilityGroupNonUniformArithmetic);
    sl_require_capability(builder, SpvCapabilityGroupNonUniformBallot);
    inject->counting.subgroup_scope = sl_uint_constant(builder, SpvScopeSubgroup);
    inject->mask_type = SL_TYPE(builder, SpvOpTypeVector, builder->uint_type, 4);
    inject->mask_test_type = SL_TYPE(builder, SpvOpTypeVector, builder->bool_type, 4);
    inject->lanes_below =
        sl_built_in_variable(builder, SpvBuiltInSubgroupLtMask, inject->mask_type);
}

uint32_t sl_counters_inject(const sl_plan *plan, bool int64_atomics) {
    sl_module *module = plan->flow->module;
    sl_builder builder = sl_builder_create(module);
    injector inject = {
        .counting = {.plan = plan,
                     .fields = SL_NEW_ARRAY(module->arena, sl_field, plan->counters.count)},
        .builder = &builder,
        .plan = plan,
        .meetings = SL_NEW_ARRAY(module->arena, meeting, plan->flow->segments.count),
    };
    if (plan->executions_of) {
        enable_subgroups(&inject);
    }
    if (module->stage == SL_STAGE_FRAGMENT) {
        inject.counting.counted = sl_note_helpers(&builder, plan->flow);
    }
    count(&inject);
    sl_totals totals = sl_totals_declare(&builder, int64_atomics);
    sl_flush_at_exits(&builder, &inject.counting, &totals);
    return totals.constant_id;
}
