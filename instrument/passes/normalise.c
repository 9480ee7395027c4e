/* Copying functions gives every call site blocks of its own to count, as inlining would. But it
 * rewrites no control flow and moves no value, so the driver is handed the same computation, and
 * the blocks are the ones that the source has. The new entry point gives every return of the old
 * one a single place to meet. */
#include "instrument/passes/normalise.h"

#include "instrument/ir/builder.h"

typedef struct call {
    sl_instruction *instruction;
    uint32_t depth;
} call;

typedef struct copier {
    sl_module *module;
    size_t original_ids;
    uint32_t *copy_of; /* by original id, within the function being copied; else 0 */
    SL_ARRAY(call) calls;
    size_t size; /* instructions so far, with long ones weighing more */
} copier;

static uint32_t translate(const copier *copying, uint32_t id) {
    return id < copying->original_ids && copying->copy_of[id] ? copying->copy_of[id] : id;
}

static void copy_decorations(copier *copying, const sl_instruction *original, uint32_t target) {
    sl_module *module = copying->module;
    size_t words = 0;
    for (const sl_instruction *each = original->decoration; each; each = each->decoration) {
        sl_instruction copy = *each;
        copy.operands = sl_arena_copy(module->arena, each->operands, (size_t)each->count * 4);
        copy.operands[0] = target;
        sl_insert(module, &module->sections[SL_SECTION_ANNOTATIONS], &copy);
        words += each->count;
    }
    copying->size += words / 4;
}

static void copy_instruction(copier *copying, const sl_instruction *original, uint32_t depth) {
    sl_module *module = copying->module;
    sl_instruction renamed = *original;
    renamed.result = translate(copying, original->result);
    sl_instruction *copy = sl_insert(module, &module->sections[SL_SECTION_FUNCTIONS], &renamed);
    bool is_call = copy->opcode == SpvOpFunctionCall;
    for (uint32_t index = is_call; index < copy->count; index++) {
        if (sl_operand_is_id(module, original, index)) {
            copy->operands[index] = translate(copying, copy->operands[index]);
        }
    }
    copy_decorations(copying, original, copy->result);
    if (is_call) {
        SL_PUSH(module->arena, &copying->calls, (call){copy, depth + 1});
    }
    copying->size += 1 + copy->count / 16;
}

static uint32_t copy_function(copier *copying, const sl_instruction *function, uint32_t depth) {
    const sl_instruction *end = function;
    for (; end->opcode != SpvOpFunctionEnd; end = end->next) {
        copying->copy_of[end->result] = end->result ? sl_new_id(copying->module) : 0;
    }
    for (const sl_instruction *each = function; each != end; each = each->next) {
        copy_instruction(copying, each, depth);
    }
    copy_instruction(copying, end, depth);

    uint32_t copy = copying->copy_of[function->result];
    for (const sl_instruction *each = function; each != end; each = each->next) {
        copying->copy_of[each->result] = 0;
    }
    return copy;
}

static bool copy_call_tree(copier *copying, sl_error *error) {
    for (size_t index = 0; index < copying->calls.count; index++) {
        call next = copying->calls.items[index];
        uint32_t *callee = &next.instruction->operands[0];
        const sl_instruction *function = sl_definition(copying->module, *callee);
        if (function->opcode != SpvOpFunction || *callee >= copying->original_ids) {
            return SL_FAIL(error, SL_ERROR_SPIRV, "the module calls something that is no function");
        }
        if (next.depth > SL_CALL_DEPTH_LIMIT) {
            return SL_FAIL(error, SL_ERROR_LIMIT,
                           "the shader's calls are recursive, or nest more than %d deep",
                           SL_CALL_DEPTH_LIMIT);
        }
        *callee = copy_function(copying, function, next.depth);
        if (copying->size > SL_INSTRUCTION_LIMIT) {
            return SL_FAIL(error, SL_ERROR_LIMIT,
                           "with its calls expanded, the shader has more than %d instructions",
                           SL_INSTRUCTION_LIMIT);
        }
    }
    return true;
}

static void keep_one_entry_point(sl_module *module, uint32_t new_function) {
    uint32_t *function = &module->entry->operands[1];
    SL_EACH_INSTRUCTION(each, module, SL_SECTION_ENTRY_POINTS) {
        if (each != module->entry) {
            sl_remove(module, each);
        }
    }
    SL_EACH_INSTRUCTION(each, module, SL_SECTION_MODES) {
        if (each->operands[0] == *function) {
            each->operands[0] = new_function;
        } else {
            sl_remove(module, each);
        }
    }
    *function = new_function;
}

bool sl_normalise(sl_module *module, sl_error *error) {
    if (module->unknown_opcode) {
        return SL_FAIL(error, SL_ERROR_UNSUPPORTED,
                       "the shader uses SPIR-V opcode %u, which is newer than the SPIR-V headers "
                       "that Shadeline was built with",
                       module->unknown_opcode);
    }
    copier copying = {.module = module, .original_ids = module->definitions.count};
    copying.copy_of = SL_NEW_ARRAY(module->arena, uint32_t, copying.original_ids);

    sl_builder builder = sl_builder_create(module);
    sl_instruction *wrapper = sl_definition(module, sl_begin_function(&builder, NULL, 0));
    uint32_t main_call =
        SL_EMIT(&builder, SpvOpFunctionCall, builder.void_type, module->entry->operands[1]);
    sl_end_function(&builder);
    wrapper->injected = false;
    keep_one_entry_point(module, wrapper->result);

    SL_PUSH(module->arena, &copying.calls, (call){sl_definition(module, main_call), 0});
    if (!copy_call_tree(&copying, error)) {
        return false;
    }
    while (module->sections[SL_SECTION_FUNCTIONS].next != wrapper) {
        sl_remove(module, module->sections[SL_SECTION_FUNCTIONS].next);
    }
    return true;
}
