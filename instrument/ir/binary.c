/* A module from and to its binary form. */
#include "instrument/ir/module.h"

enum {
    INSTRUCTION_WORD_LIMIT = 0xffff,
};

typedef struct reader {
    sl_module *module;
    bool in_function;

    /* They come before their targets, and can be attached only after them. */
    SL_ARRAY(sl_instruction) decorations;
} reader;

static sl_section section_of(const reader *reading, const sl_instruction *instruction) {
    switch (instruction->opcode) {
    case SpvOpCapability:
        return SL_SECTION_CAPABILITIES;
    case SpvOpExtension:
        return SL_SECTION_EXTENSIONS;
    case SpvOpExtInstImport:
        return SL_SECTION_IMPORTS;
    case SpvOpMemoryModel:
        return SL_SECTION_MEMORY_MODEL;
    case SpvOpEntryPoint:
        return SL_SECTION_ENTRY_POINTS;
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId:
        return SL_SECTION_MODES;
    case SpvOpString:
    case SpvOpSource:
    case SpvOpSourceContinued:
    case SpvOpSourceExtension:
        return SL_SECTION_SOURCES;
    case SpvOpName:
    case SpvOpMemberName:
    case SpvOpModuleProcessed:
        return SL_SECTION_NAMES;
    case SpvOpLine: /* the one before a function applies to it */
    case SpvOpNoLine:
    case SpvOpFunction:
        return SL_SECTION_FUNCTIONS;
    default:
        if (sl_family_of(instruction) == SL_FAMILY_ANNOTATION) {
            return SL_SECTION_ANNOTATIONS;
        }
        return reading->in_function ? SL_SECTION_FUNCTIONS : SL_SECTION_GLOBALS;
    }
}

/* An unknown instruction keeps all its words as operands. */
static bool decode(sl_module *module, const uint32_t *words, sl_instruction *instruction,
                   sl_error *error) {
    *instruction = (sl_instruction){.opcode = words[0] & SpvOpCodeMask,
                                    .count = (words[0] >> SpvWordCountShift) - 1,
                                    .operands = (uint32_t *)words + 1};
    const sl_grammar *grammar = sl_grammar_find(instruction->opcode);
    if (!grammar) {
        if (instruction->opcode != SL_OP_EXT_INST_WITH_FORWARD_REFS) {
            module->unknown_opcode = instruction->opcode;
        }
        return true;
    }
    uint32_t leading = grammar->has_type + grammar->has_result;
    if (instruction->count < leading + grammar->least_operands) {
        return SL_FAIL(error, SL_ERROR_SPIRV, "an %s lacks operands", grammar->name);
    }
    instruction->type = grammar->has_type ? words[1] : 0;
    instruction->result = grammar->has_result ? words[leading] : 0;
    instruction->original = instruction->result;
    instruction->operands += leading;
    instruction->count -= leading;

    uint32_t result = instruction->result;
    if (grammar->has_result &&
        (result == 0 || result >= module->definitions.count || module->definitions.items[result])) {
        return SL_FAIL(error, SL_ERROR_SPIRV, "id %u is out of bounds or defined twice", result);
    }
    return true;
}

static bool add(reader *reading, const sl_instruction *instruction, sl_error *error) {
    sl_module *module = reading->module;
    sl_section section = section_of(reading, instruction);
    if (instruction->opcode == SpvOpFunction || instruction->opcode == SpvOpFunctionEnd) {
        if (reading->in_function != (instruction->opcode == SpvOpFunctionEnd)) {
            return SL_FAIL(error, SL_ERROR_SPIRV, "OpFunction and OpFunctionEnd do not pair up");
        }
        reading->in_function = !reading->in_function;
    }
    if (section == SL_SECTION_ANNOTATIONS) {
        SL_PUSH(module->arena, &reading->decorations, *instruction);
    } else if (instruction->opcode != SpvOpNop) {
        sl_insert(module, &module->sections[section], instruction);
    }
    return true;
}

/* Gives each target of an OpGroupDecorate the group's decorations as its own. */
static bool expand_group(sl_module *module, const sl_instruction *use, size_t *budget) {
    const sl_instruction *first = sl_definition(module, use->operands[0])->decoration;
    for (uint32_t index = 1; index < use->count; index++) {
        for (const sl_instruction *each = first; each; each = each->decoration) {
            if (*budget < each->count) {
                return false;
            }
            *budget -= each->count;
            sl_instruction copy = *each;
            copy.operands = sl_arena_copy(module->arena, each->operands, (size_t)each->count * 4);
            copy.operands[0] = use->operands[index];
            sl_insert(module, &module->sections[SL_SECTION_ANNOTATIONS], &copy);
        }
    }
    return true;
}

static bool add_decorations(reader *reading, sl_error *error) {
    sl_module *module = reading->module;
    size_t budget = SL_ID_LIMIT;
    SL_EACH (each, reading->decorations) {
        if (each->result && module->definitions.items[each->result]) {
            return SL_FAIL(error, SL_ERROR_SPIRV, "id %u is defined twice", each->result);
        }
        if (each->opcode != SpvOpGroupDecorate) {
            sl_insert(module, &module->sections[SL_SECTION_ANNOTATIONS], each);
        } else if (!expand_group(module, each, &budget)) {
            return SL_FAIL(error, SL_ERROR_LIMIT, "the module's decoration groups are too large");
        }
        if (each->opcode == SpvOpDecorationGroup) {
            /* A group's decorations come right before it. */
            sl_instruction *group = sl_definition(module, each->result);
            for (sl_instruction *own = group->previous;
                 !own->result && sl_operand(own, 0) == group->result; own = own->previous) {
                own->decoration = group->decoration;
                group->decoration = own;
            }
        }
    }
    return true;
}

static bool read_instructions(sl_module *module, sl_spirv spirv, sl_error *error) {
    reader reading = {.module = module};
    for (size_t at = SL_HEADER_WORDS; at < spirv.count;) {
        size_t length = spirv.words[at] >> SpvWordCountShift;
        if (length == 0 || length > spirv.count - at) {
            return SL_FAIL(error, SL_ERROR_SPIRV, "the instruction at word %zu is cut short", at);
        }
        sl_instruction instruction;
        if (!decode(module, spirv.words + at, &instruction, error) ||
            !add(&reading, &instruction, error)) {
            return false;
        }
        at += length;
    }
    if (reading.in_function) {
        return SL_FAIL(error, SL_ERROR_SPIRV, "the module ends inside a function");
    }
    if (module->sections[SL_SECTION_MEMORY_MODEL].next->opcode != SpvOpMemoryModel) {
        return SL_FAIL(error, SL_ERROR_SPIRV, "the module has no memory model");
    }
    return add_decorations(&reading, error);
}

/* A shader that names no entry point or no stage takes the first that fits. */
static bool find_entry(sl_module *module, const sl_shader *shader, sl_error *error) {
    SL_EACH_INSTRUCTION(each, module, SL_SECTION_ENTRY_POINTS) {
        sl_stage stage = sl_stage_from_model(each->operands[0]);
        const char *name = sl_operand_string(module, each, 2, NULL);
        if ((shader->stage != SL_STAGE_UNKNOWN && shader->stage != stage) ||
            (shader->entry && !sl_string_equal(shader->entry, name))) {
            continue;
        }
        module->entry = each;
        module->stage = stage;
        return sl_definition(module, each->operands[1])->opcode == SpvOpFunction ||
               SL_FAIL(error, SL_ERROR_SPIRV, "the entry point %s is not a function", name);
    }
    return SL_FAIL(error, SL_ERROR_NOT_FOUND, "the module has no %s entry point %s",
                   sl_stage_names[shader->stage], shader->entry ? shader->entry : "at all");
}

static bool check_header(sl_spirv spirv, sl_error *error) {
    if (spirv.count < SL_HEADER_WORDS || spirv.words[0] != SpvMagicNumber) {
        return SL_FAIL(error, SL_ERROR_SPIRV, "this is not a SPIR-V module");
    }
    if (spirv.count > SL_MODULE_SIZE_LIMIT / sizeof(uint32_t)) {
        return SL_FAIL(error, SL_ERROR_LIMIT, "the module is larger than the limit of %d MiB",
                       SL_MODULE_SIZE_LIMIT >> 20);
    }
    uint32_t bound = spirv.words[SL_HEADER_BOUND];
    return (bound && bound <= SL_ID_LIMIT) ||
           SL_FAIL(error, SL_ERROR_SPIRV,
                   "the module's id bound, %u, is not from 1 to the limit of %d", bound,
                   SL_ID_LIMIT);
}

sl_module *sl_module_parse(sl_arena *arena, const sl_shader *shader, sl_error *error) {
    sl_spirv spirv = shader->spirv;
    if (!check_header(spirv, error)) {
        return NULL;
    }
    uint32_t bound = spirv.words[SL_HEADER_BOUND];
    sl_module *module = SL_NEW(arena, sl_module);
    module->arena = arena;
    module->version = spirv.words[SL_HEADER_VERSION];
    module->generator = spirv.words[SL_HEADER_GENERATOR];
    module->definitions.items = SL_NEW_ARRAY(arena, sl_instruction *, bound);
    module->definitions.count = module->definitions.capacity = bound;
    for (sl_instruction *head = module->sections; head < module->sections + SL_SECTION_COUNT;
         head++) {
        head->previous = head->next = head;
    }
    return read_instructions(module, spirv, error) && find_entry(module, shader, error) ? module
                                                                                        : NULL;
}

static bool has_lost_target(const sl_module *module, sl_section section,
                            const sl_instruction *instruction) {
    bool has_target = (section == SL_SECTION_NAMES || section == SL_SECTION_ANNOTATIONS) &&
                      instruction->count > 0 && sl_operand_is_id(module, instruction, 0);
    /* The result of an unknown instruction is never defined, but it is still there. */
    return has_target && !module->unknown_opcode &&
           !sl_definition(module, instruction->operands[0])->result;
}

bool sl_module_write(const sl_module *module, sl_spirv *spirv, sl_error *error) {
    sl_arena *arena = module->arena;
    if (module->definitions.count > SL_ID_LIMIT) {
        return SL_FAIL(error, SL_ERROR_LIMIT, "the shader needs more than %d ids", SL_ID_LIMIT);
    }
    sl_numbers words = {0};
    uint32_t header[SL_HEADER_WORDS] = {SpvMagicNumber, module->version, module->generator,
                                        (uint32_t)module->definitions.count};
    for (size_t index = 0; index < SL_HEADER_WORDS; index++) {
        SL_PUSH(arena, &words, header[index]);
    }
    for (sl_section section = 0; section < SL_SECTION_COUNT; section++) {
        SL_EACH_INSTRUCTION(each, module, section) {
            if (has_lost_target(module, section, each)) {
                continue;
            }
            uint32_t length = 1 + (each->type != 0) + (each->result != 0) + each->count;
            if (length > INSTRUCTION_WORD_LIMIT) {
                return SL_FAIL(error, SL_ERROR_LIMIT, "an instruction grows too long for SPIR-V");
            }
            SL_PUSH(arena, &words, length << SpvWordCountShift | each->opcode);
            if (each->type) {
                SL_PUSH(arena, &words, each->type);
            }
            if (each->result) {
                SL_PUSH(arena, &words, each->result);
            }
            for (uint32_t index = 0; index < each->count; index++) {
                SL_PUSH(arena, &words, each->operands[index]);
            }
        }
    }
    *spirv = (sl_spirv){words.items, words.count};
    return true;
}
