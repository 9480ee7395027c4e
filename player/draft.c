#include "player/draft.h"

#include "compiler/binary.h"
#include "player/values.h"

enum {
    MAIN = 1, /* its id */
    MAIN_NAME = 0x6E69616D,
};

sl_draft sl_draft_begin(sl_arena *arena) {
    return (sl_draft){.arena = arena, .bound = MAIN + 1};
}

void sl_draft_append(sl_draft *module, sl_numbers *section, const uint32_t *words, size_t count) {
    for (size_t i = 0; i < count; i++) {
        SL_PUSH(module->arena, section, words[i]);
    }
}

void sl_draft_emit(sl_draft *module, sl_numbers *section, SpvOp code, const uint32_t *operands,
                   size_t count) {
    SL_PUSH(module->arena, section, (uint32_t)(count + 1) << 16 | code);
    sl_draft_append(module, section, operands, count);
}

uint32_t sl_draft_vector(sl_draft *module, sl_data_kind kind, uint32_t bits, uint32_t rows) {
    sl_data_type type = sl_vector_type(kind, bits, rows);
    return sl_draft_type(module, sl_arena_copy(module->arena, &type, sizeof type));
}

uint32_t sl_draft_constant(sl_draft *module, sl_data_kind kind, uint32_t bits, sl_number number) {
    uint32_t type = sl_draft_vector(module, kind, bits, 1), id = module->bound++;
    /* A narrow signed integer is sign-extended to its word. */
    uint64_t encoded = sl_number_encode(kind, kind == SL_DATA_INT ? 64 : bits, number);
    uint32_t operands[] = {type, id, (uint32_t)encoded, (uint32_t)(encoded >> 32)};
    sl_draft_emit(module, &module->declarations, SpvOpConstant, operands, bits == 64 ? 4 : 3);
    return id;
}

static void declare_scalar(sl_draft *module, const sl_data_type *type, uint32_t id) {
    bool is_float = type->kind == SL_DATA_FLOAT;
    if (type->bits == 64) {
        sl_draft_emit(module, &module->capabilities, SpvOpCapability,
                      SL_WORDS(is_float ? SpvCapabilityFloat64 : SpvCapabilityInt64));
    } else if (type->bits == 16) {
        sl_draft_emit(module, &module->capabilities, SpvOpCapability,
                      SL_WORDS(is_float ? SpvCapabilityFloat16 : SpvCapabilityInt16));
        sl_draft_emit(module, &module->capabilities, SpvOpCapability,
                      SL_WORDS(SpvCapabilityStorageInputOutput16));
    }
    if (is_float) {
        SL_DRAFT_DECLARE(module, SpvOpTypeFloat, id, type->bits);
    } else {
        SL_DRAFT_DECLARE(module, SpvOpTypeInt, id, type->bits, type->kind == SL_DATA_INT);
    }
}

static void declare_struct(sl_draft *module, const sl_data_type *type, uint32_t id) {
    sl_numbers operands = {0};
    SL_PUSH(module->arena, &operands, id);
    for (uint32_t i = 0; i < type->members.count; i++) {
        const sl_data_member *member = &type->members.items[i];
        SL_PUSH(module->arena, &operands, sl_draft_type(module, member->type));
        if (member->located) {
            SL_DRAFT_DECORATE(module, SpvOpMemberDecorate, id, i, SpvDecorationLocation,
                              member->location);
        }
        if (member->component) {
            SL_DRAFT_DECORATE(module, SpvOpMemberDecorate, id, i, SpvDecorationComponent,
                              member->component);
        }
    }
    if (type->block) {
        SL_DRAFT_DECORATE(module, SpvOpDecorate, id, SpvDecorationBlock);
    }
    sl_draft_emit(module, &module->declarations, SpvOpTypeStruct, operands.items, operands.count);
}

/* SPIR-V allows each scalar, vector and matrix type only once. */
static bool is_same_type(const sl_data_type *a, const sl_data_type *b) {
    return a == b || (a->kind <= SL_DATA_UINT && a->kind == b->kind && a->bits == b->bits &&
                      a->rows == b->rows && a->columns == b->columns);
}

uint32_t sl_draft_type(sl_draft *module, const sl_data_type *type) {
    SL_EACH (declared, module->types) {
        if (is_same_type(declared->type, type)) {
            return declared->id;
        }
    }
    uint32_t id = module->bound++;
    if (type->kind == SL_DATA_STRUCT) {
        declare_struct(module, type, id);
    } else if (type->kind == SL_DATA_ARRAY) {
        uint32_t length = sl_draft_constant(module, SL_DATA_UINT, 32, type->length);
        SL_DRAFT_DECLARE(module, SpvOpTypeArray, id, sl_draft_type(module, type->element), length);
    } else if (type->columns > 1) {
        SL_DRAFT_DECLARE(module, SpvOpTypeMatrix, id,
                         sl_draft_vector(module, type->kind, type->bits, type->rows),
                         type->columns);
    } else if (type->rows > 1) {
        SL_DRAFT_DECLARE(module, SpvOpTypeVector, id,
                         sl_draft_vector(module, type->kind, type->bits, 1), type->rows);
    } else {
        declare_scalar(module, type, id);
    }
    SL_PUSH(module->arena, &module->types, (sl_draft_known_type){type, id});
    return id;
}

uint32_t sl_draft_variable(sl_draft *module, uint32_t type, SpvStorageClass storage) {
    uint32_t pointer = module->bound++, variable = module->bound++;
    SL_DRAFT_DECLARE(module, SpvOpTypePointer, pointer, storage, type);
    SL_DRAFT_DECLARE(module, SpvOpVariable, pointer, variable, storage);
    SL_PUSH(module->arena, &module->interface, variable);
    return variable;
}

uint32_t sl_draft_compute(sl_draft *module, SpvOp code, uint32_t type, const uint32_t *operands,
                          size_t count) {
    uint32_t id = module->bound++;
    sl_draft_append(module, &module->code, SL_WORDS((uint32_t)(count + 3) << 16 | code, type, id));
    sl_draft_append(module, &module->code, operands, count);
    return id;
}

uint32_t sl_draft_varying(sl_draft *module, const sl_varying *varying, SpvStorageClass storage) {
    uint32_t variable = sl_draft_variable(module, sl_draft_type(module, varying->type), storage);
    bool members_located = varying->type->members.count;
    SL_EACH (member, varying->type->members) {
        members_located &= member->located;
    }
    if (!members_located) {
        SL_DRAFT_DECORATE(module, SpvOpDecorate, variable, SpvDecorationLocation,
                          varying->location);
    }
    if (varying->component) {
        SL_DRAFT_DECORATE(module, SpvOpDecorate, variable, SpvDecorationComponent,
                          varying->component);
    }
    return variable;
}

uint32_t sl_draft_position(sl_draft *module) {
    uint32_t vec4 = sl_draft_vector(module, SL_DATA_FLOAT, 32, 4);
    uint32_t variable = sl_draft_variable(module, vec4, SpvStorageClassOutput);
    SL_DRAFT_DECORATE(module, SpvOpDecorate, variable, SpvDecorationBuiltIn, SpvBuiltInPosition);
    return variable;
}

uint32_t sl_draft_vertex_index(sl_draft *module) {
    uint32_t integer = sl_draft_vector(module, SL_DATA_INT, 32, 1);
    uint32_t variable = sl_draft_variable(module, integer, SpvStorageClassInput);
    SL_DRAFT_DECORATE(module, SpvOpDecorate, variable, SpvDecorationBuiltIn, SpvBuiltInVertexIndex);
    return sl_draft_compute(module, SpvOpLoad, integer, &variable, 1);
}

sl_shader sl_draft_finish(sl_draft *module, sl_stage stage) {
    bool is_vertex = stage == SL_STAGE_VERTEX;
    uint32_t nothing = module->bound++, signature = module->bound++, start = module->bound++;
    SL_DRAFT_DECLARE(module, SpvOpTypeVoid, nothing);
    SL_DRAFT_DECLARE(module, SpvOpTypeFunction, signature, nothing);
    sl_numbers entry = {0};
    sl_draft_append(module, &entry,
                    SL_WORDS(is_vertex ? SpvExecutionModelVertex : SpvExecutionModelFragment, MAIN,
                             MAIN_NAME, 0));
    sl_draft_append(module, &entry, module->interface.items, module->interface.count);

    sl_numbers words = {0};
    sl_draft_append(module, &words,
                    SL_WORDS(SpvMagicNumber, SL_SPIRV_VERSION(1, 3), 0, module->bound, 0));
    sl_draft_emit(module, &words, SpvOpCapability, SL_WORDS(SpvCapabilityShader));
    sl_draft_append(module, &words, module->capabilities.items, module->capabilities.count);
    sl_draft_emit(module, &words, SpvOpMemoryModel,
                  SL_WORDS(SpvAddressingModelLogical, SpvMemoryModelGLSL450));
    sl_draft_emit(module, &words, SpvOpEntryPoint, entry.items, entry.count);
    if (!is_vertex) {
        sl_draft_emit(module, &words, SpvOpExecutionMode,
                      SL_WORDS(MAIN, SpvExecutionModeOriginUpperLeft));
    }
    sl_draft_append(module, &words, module->decorations.items, module->decorations.count);
    sl_draft_append(module, &words, module->declarations.items, module->declarations.count);
    sl_draft_emit(module, &words, SpvOpFunction, SL_WORDS(nothing, MAIN, 0, signature));
    sl_draft_emit(module, &words, SpvOpLabel, SL_WORDS(start));
    sl_draft_append(module, &words, module->code.items, module->code.count);
    sl_draft_emit(module, &words, SpvOpReturn, NULL, 0);
    sl_draft_emit(module, &words, SpvOpFunctionEnd, NULL, 0);
    return (sl_shader){{words.items, words.count}, "main", stage};
}
