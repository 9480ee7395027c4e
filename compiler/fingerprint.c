/* The canonical hash of an entry point.
 *
 * Each declaration is hashed from its operands and decorations, so equal types and constants are
 * one whatever their ids. What has an identity beyond that (a variable, a function, a result in a
 * function) is numbered in the order in which a walk from the entry point meets it.
 *
 * Three things that glslang has worded differently over time are hashed by what they mean: a store
 * through a swizzle, a storage buffer, and the workgroup size. */
#include "compiler/fingerprint.h"

#include "compiler/parse.h"

#include <xxhash.h>

typedef struct id_state {
    sl_op definition;
    size_t position;      /* of the definition in the code */
    uint64_t decorations; /* a sum, so that their order does not count */
    uint64_t hash;        /* of a declaration */
    uint32_t number;      /* from 1, once the walk has met it */
    uint32_t uses;
    bool is_value;        /* nothing but its hash: a type, constant, access chain or extract */
    bool is_buffer_block; /* a BufferBlock, or an array of or pointer to one */
    bool is_debug_set;
} id_state;

typedef struct hasher {
    sl_arena *arena;
    sl_parsed_ops code; /* without debug information */
    id_state *ids;
    uint32_t bound;
    uint32_t numbers;
    sl_numbers functions;   /* in the order met */
    sl_numbers forward;     /* pointer types used before their declaration */
    uint32_t size_constant; /* decorated WorkgroupSize, or 0 */
} hasher;

static uint64_t mix(uint64_t hash, uint64_t value) {
    return XXH3_64bits_withSeed(&value, sizeof(value), hash);
}

static bool is_debug(hasher *self, sl_op op) {
    switch (op.code) {
    case SpvOpExtInstImport:
        self->ids[op.words[1]].is_debug_set =
            sl_starts_with(sl_op_string(op, 2), "NonSemantic.Shader.Debug") ||
            sl_starts_with(sl_op_string(op, 2), "OpenCL.DebugInfo");
        return false;
    case SpvOpExtInst:
        return self->ids[op.words[3]].is_debug_set;
    case SpvOpDecorateString:
    case SpvOpMemberDecorateString:
    case SpvOpLine:
    case SpvOpNoLine:
    case SpvOpName:
    case SpvOpMemberName:
    case SpvOpNop:
        return true;
    default:
        return false;
    }
}

static void take_code(hasher *self, sl_parsed_ops ops) {
    SL_EACH (item, ops) {
        if (is_debug(self, item->op)) {
            continue;
        }
        if (item->result) {
            self->ids[item->result].definition = item->op;
            self->ids[item->result].position = self->code.count;
        }
        SL_PUSH(self->arena, &self->code, *item);
        for (uint32_t i = 1; item->op.code != SpvOpDecorate && i < item->op.count; i++) {
            self->ids[sl_parsed_uses(item, i) ? item->op.words[i] : 0].uses++;
        }
    }
}

static sl_op definition(const hasher *self, uint32_t id) {
    return id < self->bound ? self->ids[id].definition : (sl_op){0};
}

static uint64_t refer(hasher *self, uint32_t id) {
    id_state *state = &self->ids[id];
    if (state->is_value) {
        return state->hash;
    }
    if (!state->number) {
        state->number = ++self->numbers;
        if (definition(self, id).code == SpvOpFunction) {
            SL_PUSH(self->arena, &self->functions, id);
        }
    }
    return mix(state->hash, state->number);
}

/* An index or a size: a plain constant is its number, whatever its type. */
static uint64_t refer_to_number(hasher *self, uint32_t id) {
    sl_op op = definition(self, id);
    return op.code == SpvOpConstant && op.count == 4 ? op.words[3] : refer(self, id);
}

/* The operands from a word on, but for the instruction's own result. */
static uint64_t hash_operands(hasher *self, const sl_parsed_op *item, uint32_t first) {
    uint64_t hash = mix(item->op.code, item->op.count);
    for (uint32_t i = first; i < item->op.count; i++) {
        uint32_t word = item->op.words[i];
        if (!item->is_id[i] || word != item->result) {
            hash = mix(hash, item->is_id[i] ? refer(self, word) : word);
        }
    }
    return mix(hash, self->ids[item->result].decorations);
}

/* Whether a decoration only promises something, or is hashed in another way. */
static bool set_aside(hasher *self, sl_op op) {
    uint32_t kind = op.words[2];
    bool is_size = kind == SpvDecorationBuiltIn && op.words[3] == SpvBuiltInWorkgroupSize;
    self->size_constant = is_size ? op.words[1] : self->size_constant;
    self->ids[op.words[1]].is_buffer_block |= kind == SpvDecorationBufferBlock;
    return is_size || kind == SpvDecorationBlock || kind == SpvDecorationBufferBlock ||
           kind == SpvDecorationNonWritable || kind == SpvDecorationNonReadable ||
           kind == SpvDecorationRestrict;
}

static void decorate(hasher *self, const sl_parsed_op *item) {
    sl_op op = item->op;
    if (op.code == SpvOpDecorate && set_aside(self, op)) {
        return;
    }
    if (op.code == SpvOpDecorate || op.code == SpvOpMemberDecorate || op.code == SpvOpDecorateId) {
        self->ids[op.words[1]].decorations += hash_operands(self, item, 2);
    }
    uint32_t step = op.code == SpvOpGroupMemberDecorate ? 2 : 1;
    for (uint32_t i = 2; (op.code == SpvOpGroupDecorate || step == 2) && i < op.count; i += step) {
        uint64_t group = self->ids[op.words[1]].decorations;
        self->ids[op.words[i]].decorations += step == 2 ? mix(group, sl_op_word(op, i + 1)) : group;
    }
}

static void hash_declaration(hasher *self, const sl_parsed_op *item) {
    sl_op op = item->op;
    id_state *state = &self->ids[item->result];
    if (op.code == SpvOpTypeArray || op.code == SpvOpTypeRuntimeArray) {
        state->is_buffer_block = self->ids[op.words[2]].is_buffer_block;
    }
    if (op.code == SpvOpTypePointer) {
        bool is_buffer =
            op.words[2] == SpvStorageClassUniform && self->ids[op.words[3]].is_buffer_block;
        state->hash = mix(hash_operands(self, item, 3),
                          is_buffer ? SpvStorageClassStorageBuffer : op.words[2]);
    } else if (op.code == SpvOpVariable) {
        state->hash = mix(hash_operands(self, item, 4), refer(self, op.words[1]));
    } else {
        state->hash = hash_operands(self, item, 1);
    }
    state->is_value = op.code != SpvOpVariable;
}

static void hash_declarations(hasher *self) {
    SL_EACH (item, self->code) {
        if (item->op.code == SpvOpFunction) {
            return;
        }
        decorate(self, item);
        if (item->op.code == SpvOpTypeForwardPointer) {
            SL_PUSH(self->arena, &self->forward, item->op.words[1]);
        } else if (item->result) {
            hash_declaration(self, item);
        }
    }
}

/* An access chain or an extract has no effect and no place: it is its base and its indices. */
static void hash_selection(hasher *self, const sl_parsed_op *item) {
    sl_op op = item->op;
    id_state *state = &self->ids[item->result];
    state->hash = refer(self, op.words[3]);
    for (uint32_t i = 4; i < op.count; i++) {
        uint64_t index = item->is_id[i] ? refer_to_number(self, op.words[i]) : op.words[i];
        state->hash = mix(state->hash, index);
    }
    /* Selecting from a value rounds nothing, so the precision of an extract says nothing. */
    state->hash += op.code == SpvOpAccessChain ? state->decorations : 0;
    state->is_value = true;
}

static uint64_t hash_store(uint64_t hash, uint64_t pointer, uint64_t value) {
    return mix(mix(mix(hash, SpvOpStore), pointer), value);
}

/* glslang stores `v.xy = w` component by component. Its older versions loaded v,
 * shuffled w in and stored the whole, which is what this finds at an index. */
static bool is_swizzled_store(const hasher *self, size_t index) {
    const sl_parsed_op *items = &self->code.items[index];
    if (index + 2 >= self->code.count || items[0].op.code != SpvOpLoad ||
        items[1].op.code != SpvOpVectorShuffle || items[2].op.code != SpvOpStore) {
        return false;
    }
    sl_op load = items[0].op;
    sl_op shuffle = items[1].op;
    sl_op store = items[2].op;
    uint32_t size = shuffle.count - 5;
    bool keeps_places = true;
    for (uint32_t i = 0; i < size; i++) {
        uint32_t source = shuffle.words[5 + i];
        keeps_places &= source == i || (source >= size && source < 2 * size);
    }
    return keeps_places && load.count == 4 && store.count == 3 && store.words[1] == load.words[3] &&
           shuffle.words[3] == load.words[2] && store.words[2] == shuffle.words[2] &&
           self->ids[load.words[2]].uses == 1 && self->ids[shuffle.words[2]].uses == 1;
}

static uint64_t hash_swizzled_store(hasher *self, uint64_t hash, const sl_parsed_op *items) {
    sl_op shuffle = items[1].op;
    uint32_t size = shuffle.count - 5;
    for (uint32_t from = 0; from < size; from++) {
        for (uint32_t to = 0; to < size; to++) {
            if (shuffle.words[5 + to] == size + from) {
                uint64_t pointer = mix(refer(self, items[0].op.words[3]), to);
                hash = hash_store(hash, pointer, mix(refer(self, shuffle.words[4]), from));
            }
        }
    }
    return hash;
}

static uint64_t hash_function(hasher *self, uint32_t id) {
    uint64_t hash = 0;
    for (size_t i = self->ids[id].position; i < self->code.count; i++) {
        const sl_parsed_op *item = &self->code.items[i];
        sl_op op = item->op;
        if (op.code == SpvOpFunctionEnd) {
            break;
        }
        /* An OpPhi may have met a result already, and numbered it. */
        bool is_selection = op.code == SpvOpAccessChain || op.code == SpvOpCompositeExtract;
        if (is_selection && !self->ids[item->result].number) {
            hash_selection(self, item);
        } else if (is_swizzled_store(self, i)) {
            hash = hash_swizzled_store(self, hash, item);
            i += 2;
        } else if (op.code == SpvOpStore && op.count == 3) {
            uint64_t pointer = refer(self, op.words[1]);
            hash = hash_store(hash, pointer, refer(self, op.words[2]));
        } else {
            hash = mix(hash, item->result ? refer(self, item->result) : 0);
            hash = mix(hash, hash_operands(self, item, 1));
        }
    }
    return hash;
}

/* A constant that is decorated WorkgroupSize overrides the mode. Both have it from word 3 on. */
static uint64_t hash_workgroup_size(hasher *self, sl_op mode) {
    sl_op size = self->size_constant ? definition(self, self->size_constant) : mode;
    uint64_t hash = SpvExecutionModeLocalSize;
    for (uint32_t i = 3; i < size.count; i++) {
        bool is_literal = size.code == SpvOpExecutionMode || size.words[i] >= self->bound;
        hash = mix(hash, is_literal ? size.words[i] : refer_to_number(self, size.words[i]));
    }
    return hash;
}

/* The memory model, the execution modes, and the inputs and outputs, also those that go unused. */
static uint64_t hash_surroundings(hasher *self, sl_op entry) {
    uint32_t variables = sl_first_variable(entry);
    uint64_t sum = 0;
    SL_EACH (item, self->code) {
        sl_op op = item->op;
        bool is_mode = op.code == SpvOpExecutionMode || op.code == SpvOpExecutionModeId;
        if (op.code == SpvOpMemoryModel || (is_mode && op.words[1] == entry.words[2])) {
            bool is_size = is_mode && (op.words[2] == SpvExecutionModeLocalSize ||
                                       op.words[2] == SpvExecutionModeLocalSizeId);
            sum += is_size ? hash_workgroup_size(self, op) : hash_operands(self, item, 2);
        } else if (op.code == SpvOpVariable &&
                   (op.words[3] == SpvStorageClassInput || op.words[3] == SpvStorageClassOutput) &&
                   sl_op_holds(entry, variables, item->result)) {
            sum += self->ids[item->result].hash;
        }
    }
    return sum;
}

static uint64_t hash_entry(hasher *self, sl_op entry) {
    hash_declarations(self);
    uint64_t hash = mix(entry.words[1], refer(self, entry.words[2]));
    for (size_t i = 0; i < self->functions.count; i++) {
        hash = mix(hash, hash_function(self, self->functions.items[i]));
    }
    SL_EACH (pointer, self->forward) {
        hash = mix(hash, self->ids[*pointer].hash);
    }
    return mix(hash, hash_surroundings(self, entry));
}

bool sl_fingerprint(const sl_shader *shader, uint64_t *fingerprint, sl_error *error) {
    sl_op entry;
    if (!sl_binary_entry(shader, &entry, error)) {
        return false;
    }
    hasher self = {.arena = sl_arena_create(), .bound = shader->spirv.words[SL_HEADER_BOUND]};
    self.ids = SL_NEW_ARRAY(self.arena, id_state, self.bound + 1);
    sl_parsed_ops ops;
    bool parsed = sl_parse(self.arena, shader->spirv, &ops, error);
    if (parsed) {
        take_code(&self, ops);
        *fingerprint = hash_entry(&self, entry);
    }
    sl_arena_destroy(self.arena);
    return parsed;
}
