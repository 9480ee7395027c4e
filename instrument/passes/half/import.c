/* The guest's interface is matched first: a variable stands for one of the host's if the two, their
 * types and all their decorations are alike but for precision. Other types that SPIR-V allows only
 * once are looked up, and everything else is copied. */
#include "instrument/passes/half/import.h"

#include "instrument/ir/source_write.h"
#include "instrument/passes/half/emit.h"
#include "instrument/passes/half/forms.h"

#include <string.h>

enum {
    MATCH_DEPTH_LIMIT = 256,
};

typedef struct importer {
    sl_module *host;
    const sl_module *guest;
    sl_builder builder;

    /* By the guest's id. */
    uint32_t *map;
    bool *matched; /* it stands for something of the host's own */
    bool *used;    /* by its code */

    sl_numbers trail; /* what the match under way has assumed */
} importer;

/* The grammar's table does not know the ids inside a constant's operation or an access's options.
 */
static bool is_id(const sl_module *module, const sl_instruction *instruction, uint32_t index) {
    if (instruction->opcode == SpvOpSpecConstantOp && index > 0) {
        sl_instruction operation = {.opcode = instruction->operands[0]};
        return operation.opcode != SpvOpSwitch && sl_operand_is_id(module, &operation, index - 1);
    }
    uint32_t options = instruction->opcode == SpvOpLoad ? 1 : 2;
    if ((instruction->opcode == SpvOpLoad || instruction->opcode == SpvOpStore) &&
        index > options) {
        return index > options + 1 ||
               !(instruction->operands[options] & SpvMemoryAccessAlignedMask);
    }
    return sl_operand_is_id(module, instruction, index);
}

static bool is_about_precision(const sl_instruction *decoration) {
    uint32_t kind = sl_operand(decoration, decoration->opcode == SpvOpMemberDecorate ? 2 : 1);
    return kind == SpvDecorationRelaxedPrecision && decoration->opcode != SpvOpMemberDecorateString;
}

static bool has_decorations_of(const sl_instruction *target, const sl_instruction *other) {
    for (const sl_instruction *each = other->decoration; each; each = each->decoration) {
        const sl_instruction *own = target->decoration;
        while (own && (own->opcode != each->opcode || own->count != each->count ||
                       memcmp(own->operands + 1, each->operands + 1,
                              (each->count - 1) * sizeof(uint32_t)) != 0)) {
            own = own->decoration;
        }
        if (!own && !is_about_precision(each)) {
            return false;
        }
    }
    return true;
}

/* A type may refer to itself through a pointer, so a pair is assumed alike while it is compared. */
static bool match(importer *import, uint32_t guest_id, uint32_t host_id, int depth) {
    const sl_instruction *guest = sl_definition(import->guest, guest_id);
    const sl_instruction *host = sl_definition(import->host, host_id);
    if (!guest->result || import->map[guest_id]) {
        return import->map[guest->result] == host_id;
    }
    if (guest->opcode != host->opcode || guest->count != host->count || depth == 0 ||
        !has_decorations_of(guest, host) || !has_decorations_of(host, guest)) {
        return false;
    }
    import->map[guest_id] = host_id;
    SL_PUSH(import->host->arena, &import->trail, guest_id);
    bool alike = match(import, guest->type, host->type, depth - 1);
    for (uint32_t index = 0; alike && index < guest->count; index++) {
        alike = is_id(import->guest, guest, index)
                    ? match(import, guest->operands[index], host->operands[index], depth - 1)
                    : guest->operands[index] == host->operands[index];
    }
    return alike;
}

static bool find_match(importer *import, const sl_instruction *guest) {
    SL_EACH_INSTRUCTION(each, import->host, SL_SECTION_GLOBALS) {
        import->trail.count = 0;
        bool alike =
            !each->injected && match(import, guest->result, each->result, MATCH_DEPTH_LIMIT);
        SL_EACH (id, import->trail) {
            import->map[*id] = alike ? import->map[*id] : 0;
            import->matched[*id] = alike;
        }
        if (alike) {
            return true;
        }
    }
    return false;
}

static bool is_interface(const sl_instruction *global) {
    return global->opcode == SpvOpVariable && global->operands[0] != SpvStorageClassPrivate &&
           global->operands[0] != SpvStorageClassWorkgroup;
}

static bool match_interface(importer *import, sl_error *error) {
    const sl_module *guest = import->guest;
    SL_EACH_INSTRUCTION(each, guest, SL_SECTION_GLOBALS) {
        bool wanted = is_interface(each)
                          ? import->used[each->result]
                          : sl_decoration(guest, each->result, SpvDecorationSpecId) ||
                                sl_decoration(guest, each->result, SpvDecorationBuiltIn);
        if (wanted && !each->injected && !find_match(import, each) && is_interface(each)) {
            const char *name = sl_original_names(guest)[each->result];
            return SL_FAIL(error, SL_ERROR_MISMATCH,
                           "the two shaders cannot be compared: they do not declare %s alike",
                           name && *name ? name : "an input, an output or a resource");
        }
    }
    return true;
}

static uint32_t translate(importer *import, uint32_t id) {
    id = sl_definition(import->guest, id)->result;
    if (id && !import->map[id]) {
        import->map[id] = sl_new_id(import->host);
    }
    return import->map[id];
}

static uint32_t *translate_operands(importer *import, const sl_instruction *instruction) {
    uint32_t *operands = SL_NEW_ARRAY(import->host->arena, uint32_t, instruction->count);
    for (uint32_t index = 0; index < instruction->count; index++) {
        uint32_t word = instruction->operands[index];
        operands[index] = is_id(import->guest, instruction, index) ? translate(import, word) : word;
    }
    return operands;
}

static void copy(importer *import, sl_section section, const sl_instruction *instruction) {
    sl_instruction added = {.opcode = instruction->opcode,
                            .count = instruction->count,
                            .operands = translate_operands(import, instruction),
                            .injected = true};
    added.type = translate(import, instruction->type);
    added.result = translate(import, instruction->result);
    sl_insert(import->host, &import->host->sections[section], &added);
    for (const sl_instruction *each = instruction->result ? instruction->decoration : NULL; each;
         each = each->decoration) {
        copy(import, SL_SECTION_ANNOTATIONS, each);
    }
}

static bool is_unique_type(const importer *import, const sl_instruction *global) {
    bool has_stride = global->opcode == SpvOpTypePointer && global->decoration;
    return global->result && !global->type && !has_stride && !import->map[global->result] &&
           global->opcode != SpvOpTypeStruct && global->opcode != SpvOpTypeArray &&
           global->opcode != SpvOpTypeRuntimeArray;
}

static void copy_globals(importer *import) {
    SL_EACH_INSTRUCTION(each, import->guest, SL_SECTION_GLOBALS) {
        uint32_t subject = each->opcode == SpvOpTypeForwardPointer
                               ? sl_definition(import->guest, each->operands[0])->result
                               : each->result;
        if (import->matched[subject] || is_interface(each)) {
            continue;
        }
        if (is_unique_type(import, each)) {
            import->map[subject] = sl_type_id(&import->builder, each->opcode,
                                              translate_operands(import, each), each->count);
        } else {
            copy(import, SL_SECTION_GLOBALS, each);
        }
    }
}

static void copy_requirements(importer *import) {
    const sl_module *guest = import->guest;
    SL_EACH_INSTRUCTION(each, guest, SL_SECTION_CAPABILITIES) {
        sl_require_capability(&import->builder, each->operands[0]);
    }
    SL_EACH_INSTRUCTION(each, guest, SL_SECTION_EXTENSIONS) {
        sl_require_extension(&import->builder, sl_operand_string(guest, each, 0, NULL));
    }
    SL_EACH_INSTRUCTION(each, guest, SL_SECTION_IMPORTS) {
        import->map[each->result] =
            sl_require_import(&import->builder, sl_operand_string(guest, each, 0, NULL));
    }
    import->host->version = SL_MAX(import->host->version, guest->version);
}

static void extend_interface(importer *import) {
    sl_instruction *own = import->host->entry;
    const sl_instruction *other = import->guest->entry;
    uint32_t first;
    uint32_t index;
    sl_operand_string(import->host, own, 2, &first);
    sl_operand_string(import->guest, other, 2, &index);
    for (; index < other->count; index++) {
        uint32_t variable =
            import->map[sl_definition(import->guest, other->operands[index])->result];
        uint32_t at = first;
        while (at < own->count && own->operands[at] != variable) {
            at++;
        }
        if (variable && at >= own->count) {
            sl_append_operand(import->host, own, variable);
        }
    }
}

/* SPIR-V 1.4 changed how buffers and an entry point's interface are declared. */
static bool check_dialects(const sl_module *host, const sl_module *guest, sl_error *error) {
    uint32_t change = SL_SPIRV_VERSION(1, 4);
    return (host->stage == guest->stage && (host->version < change) == (guest->version < change) &&
            host->sections[SL_SECTION_MEMORY_MODEL].next->operands[1] ==
                guest->sections[SL_SECTION_MEMORY_MODEL].next->operands[1]) ||
           SL_FAIL(error, SL_ERROR_MISMATCH,
                   "the two shaders cannot be compared: they differ in stage, SPIR-V version or "
                   "memory model");
}

const uint32_t *sl_module_import(sl_module *host, const sl_module *guest, sl_error *error) {
    size_t ids = guest->definitions.count;
    importer import = {.host = host,
                       .guest = guest,
                       .builder = sl_builder_create(host),
                       .map = SL_NEW_ARRAY(host->arena, uint32_t, ids),
                       .matched = SL_NEW_ARRAY(host->arena, bool, ids),
                       .used = sl_find_used_ids(guest)};
    if (!check_dialects(host, guest, error) || !match_interface(&import, error)) {
        return NULL;
    }
    copy_requirements(&import);
    copy_globals(&import);
    SL_EACH_INSTRUCTION(each, guest, SL_SECTION_FUNCTIONS) {
        copy(&import, SL_SECTION_FUNCTIONS, each);
    }
    extend_interface(&import);
    return import.map;
}
