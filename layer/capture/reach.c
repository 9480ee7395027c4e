/* One pass notes where each ID is defined and how it is decorated. Then the functions are followed
 * from the entry point, and a global variable is reached if one of their instructions takes it as a
 * pointer. */
#include "layer/capture/reach.h"

#include <spirv/unified1/spirv.h>
#include <string.h>

enum {
    HEADER_WORDS = 5,
    BOUND_WORD = 3,
    BOUND_LIMIT = 1 << 22, /* SPIR-V's own */
    LOCATION_LIMIT = 64,
    NESTING_LIMIT = 16,
};

typedef struct id_facts {
    uint32_t defined_at; /* the word at which its instruction starts, or 0 */
    uint32_t set, binding, location;
    uint32_t unwritable_members;
    bool has_binding, has_location, unreadable, unwritable, buffer_block, front_facing;
    bool reached;
} id_facts;

typedef struct scan {
    sl_arena *arena;
    sl_shader shader;
    id_facts *ids;
    uint32_t bound;
    sl_numbers functions; /* that are reached */
    sl_captured_shader *described;
} scan;

/* Of the instruction that starts at `at`; 0 past its end. */
static uint32_t length_at(const scan *state, size_t at) {
    sl_spirv spirv = state->shader.spirv;
    uint32_t length = at && at < spirv.count ? spirv.words[at] >> SpvWordCountShift : 0;
    return length <= spirv.count - at ? length : 0;
}

static uint32_t word_at(const scan *state, size_t at, uint32_t index) {
    return index < length_at(state, at) ? state->shader.spirv.words[at + index] : 0;
}

static SpvOp opcode_at(const scan *state, size_t at) {
    return word_at(state, at, 0) & SpvOpCodeMask;
}

/* ID 0 stands for any that is out of range. */
static id_facts *id_at(const scan *state, size_t at, uint32_t index) {
    uint32_t id = word_at(state, at, index);
    return &state->ids[id < state->bound ? id : 0];
}

static void decorate(id_facts *id, SpvDecoration decoration, uint32_t value) {
    id->set = decoration == SpvDecorationDescriptorSet ? value : id->set;
    id->binding = decoration == SpvDecorationBinding ? value : id->binding;
    id->location = decoration == SpvDecorationLocation ? value : id->location;
    id->has_binding |= decoration == SpvDecorationBinding;
    id->has_location |= decoration == SpvDecorationLocation;
    id->unreadable |= decoration == SpvDecorationNonReadable;
    id->unwritable |= decoration == SpvDecorationNonWritable;
    id->buffer_block |= decoration == SpvDecorationBufferBlock;
    id->front_facing |= decoration == SpvDecorationBuiltIn && value == SpvBuiltInFrontFacing;
}

static void reach(scan *state, id_facts *id) {
    if (!id->reached && opcode_at(state, id->defined_at) == SpvOpFunction) {
        SL_PUSH(state->arena, &state->functions, id->defined_at);
    }
    id->reached = true;
}

static bool is_the_entry(const scan *state, size_t at) {
    size_t room = length_at(state, at) > 3 ? (length_at(state, at) - 3) * sizeof(uint32_t) : 0;
    const char *entry = state->shader.entry;
    return strlen(entry) < room &&
           sl_stage_from_model(word_at(state, at, 1)) == state->shader.stage &&
           memcmp(state->shader.spirv.words + at + 3, entry, strlen(entry) + 1) == 0;
}

/* Returns the entry point's function. */
static id_facts *survey(const scan *state) {
    id_facts *entry = state->ids;
    for (uint32_t at = HEADER_WORDS; length_at(state, at); at += length_at(state, at)) {
        SpvOp opcode = opcode_at(state, at);
        if (opcode == SpvOpDecorate) {
            decorate(id_at(state, at, 1), word_at(state, at, 2), word_at(state, at, 3));
        } else if (opcode == SpvOpMemberDecorate) {
            id_at(state, at, 1)->unwritable_members +=
                word_at(state, at, 3) == SpvDecorationNonWritable;
        } else if (opcode >= SpvOpTypeVoid && opcode <= SpvOpTypePointer) {
            id_at(state, at, 1)->defined_at = at;
        } else if (opcode == SpvOpVariable || opcode == SpvOpFunction || opcode == SpvOpConstant ||
                   opcode == SpvOpSpecConstant) {
            id_at(state, at, 2)->defined_at = at;
        } else if (opcode == SpvOpEntryPoint && is_the_entry(state, at)) {
            entry = id_at(state, at, 2);
        } else if (opcode == SpvOpCapability) {
            state->described->addresses |=
                word_at(state, at, 1) == SpvCapabilityPhysicalStorageBufferAddresses;
        }
    }
    return entry;
}

/* How many of an instruction's first words can be a pointer or a function. Literals come after
 * those, and could pass for IDs. */
static uint32_t pointer_words(const scan *state, size_t at) {
    switch (opcode_at(state, at)) {
    case SpvOpStore:
    case SpvOpCopyMemory:
        return 3;
    case SpvOpLoad:
    case SpvOpArrayLength:
        return 4;
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpPtrAccessChain:
    case SpvOpImageTexelPointer:
    case SpvOpFunctionCall:
    case SpvOpCopyObject:
    case SpvOpSelect:
    case SpvOpPhi:
        return length_at(state, at);
    default:
        return 0;
    }
}

static void follow_function(scan *state, size_t at) {
    for (; length_at(state, at) && opcode_at(state, at) != SpvOpFunctionEnd;
         at += length_at(state, at)) {
        SpvOp opcode = opcode_at(state, at);
        state->described->discards |= opcode == SpvOpKill || opcode == SpvOpTerminateInvocation ||
                                      opcode == SpvOpDemoteToHelperInvocationEXT;
        for (uint32_t i = 1, end = pointer_words(state, at); i < end; i++) {
            reach(state, id_at(state, at, i));
        }
    }
}

static const id_facts *pointee_of(const scan *state, const id_facts *variable) {
    return id_at(state, id_at(state, variable->defined_at, 1)->defined_at, 3);
}

static bool is_array(const scan *state, const id_facts *type) {
    SpvOp opcode = opcode_at(state, type->defined_at);
    return opcode == SpvOpTypeArray || opcode == SpvOpTypeRuntimeArray;
}

static sl_used_binding describe_binding(const scan *state, const id_facts *variable) {
    const id_facts *type = pointee_of(state, variable);
    type = is_array(state, type) ? id_at(state, type->defined_at, 2) : type;
    uint32_t at = type->defined_at;
    bool is_storage = opcode_at(state, at) == SpvOpTypeImage
                          ? word_at(state, at, 7) == 2 && word_at(state, at, 3) != SpvDimSubpassData
                          : type->buffer_block || word_at(state, variable->defined_at, 3) ==
                                                      SpvStorageClassStorageBuffer;
    bool read_only = variable->unwritable || (type->unwritable_members &&
                                              type->unwritable_members + 2 >= length_at(state, at));
    return (sl_used_binding){variable->set, variable->binding, !variable->unreadable,
                             is_storage && !read_only};
}

/* Arrays and matrices take a location for each element. */
static uint64_t locations_of(const scan *state, const id_facts *variable) {
    uint64_t count = 1;
    const id_facts *type = pointee_of(state, variable);
    for (size_t depth = 0; depth < NESTING_LIMIT; depth++) {
        uint32_t at = type->defined_at;
        if (opcode_at(state, at) == SpvOpTypeMatrix) {
            count *= word_at(state, at, 3);
        } else if (opcode_at(state, at) == SpvOpTypeArray) {
            uint32_t length = id_at(state, at, 3)->defined_at;
            count *= opcode_at(state, length) == SpvOpConstant ? word_at(state, length, 3)
                                                               : LOCATION_LIMIT;
        } else {
            break;
        }
        count = SL_MIN(count, LOCATION_LIMIT);
        type = id_at(state, at, 2);
    }
    uint64_t run = count < LOCATION_LIMIT ? (1ull << count) - 1 : UINT64_MAX;
    return variable->location < LOCATION_LIMIT ? run << variable->location : 0;
}

uint64_t sl_reach_find(sl_arena *arena, sl_shader shader, sl_captured_shader *described) {
    scan state = {.arena = sl_arena_create(), .shader = shader, .described = described};
    uint32_t bound = shader.spirv.count > HEADER_WORDS ? shader.spirv.words[BOUND_WORD] : 0;
    state.bound = SL_MIN(bound, BOUND_LIMIT);
    state.ids = SL_NEW_ARRAY(state.arena, id_facts, state.bound + 1);
    reach(&state, survey(&state));
    for (size_t i = 0; i < state.functions.count; i++) {
        follow_function(&state, state.functions.items[i]);
    }
    uint64_t locations = 0;
    for (const id_facts *id = state.ids; id < state.ids + state.bound; id++) {
        if (!id->reached || opcode_at(&state, id->defined_at) != SpvOpVariable) {
            continue;
        }
        SpvStorageClass storage = word_at(&state, id->defined_at, 3);
        described->push_constants |= storage == SpvStorageClassPushConstant;
        described->faces |= id->front_facing;
        if (storage == SpvStorageClassInput && id->has_location) {
            locations |= locations_of(&state, id);
        } else if (id->has_binding) {
            SL_PUSH(arena, &described->bindings, describe_binding(&state, id));
        }
    }
    sl_arena_destroy(state.arena);
    return locations;
}
