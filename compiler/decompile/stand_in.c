/* Each interface is written out as a list of facts. A rebuilt shader is accepted only if it needs
 * nothing that the original does not, and gives exactly what the original gives. */
#include "compiler/decompile/stand_in.h"

#include "compiler/fields.h"

#include <inttypes.h>

typedef struct facts {
    sl_arena *arena;
    sl_strings needs;
    sl_strings gives;
} facts;

#define NOTE(self, list, ...)                                                                      \
    sl_strings_add((self)->arena, &(self)->list, sl_format((self)->arena, __VA_ARGS__))

static bool note_block(facts *self, const char *owner, const sl_data_type *block, sl_error *error) {
    sl_flat_block fields;
    if (!sl_block_flatten(self->arena, block, &fields, error)) {
        return false;
    }
    SL_EACH (field, fields) {
        NOTE(self, needs, "%s in %s", sl_block_field_describe(self->arena, field), owner);
    }
    return true;
}

static bool note_resources(facts *self, const sl_reflection *reflection, sl_error *error) {
    SL_EACH (descriptor, reflection->descriptors) {
        if (!descriptor->used) {
            continue;
        }
        const char *place =
            sl_format(self->arena, "set %u, binding %u", descriptor->set, descriptor->binding);
        const sl_image_type *image = &descriptor->image;
        NOTE(self, needs, "%u descriptors of kind %u at %s", descriptor->count, descriptor->kind,
             place);
        NOTE(self, needs, "an image of type %u/%u/%u/%u/%u with format %u and index %u at %s",
             image->dimension, image->arrayed, image->multisampled, image->sampled, image->bits,
             image->format, descriptor->attachment, place);
        if (!note_block(self, place, descriptor->block, error)) {
            return false;
        }
    }
    const sl_push_constants *push = &reflection->push_constants;
    return !push->used || note_block(self, "the push constants", push->block, error);
}

static const char *describe_slot(sl_arena *arena, const sl_varying_slot *slot, uint32_t mask) {
    return sl_format(arena, "%s at location %u.%u with qualifiers %#x",
                     sl_slot_type_name(arena, slot), slot->location, slot->component,
                     slot->qualifiers & mask);
}

static void note_varyings(facts *self, const sl_interface *interface) {
    const sl_reflection *reflection = &interface->reflection;
    /* Only a fragment shader's inputs decide how a value is interpolated. */
    uint32_t ownership = SL_QUALIFIER_PATCH | SL_QUALIFIER_PER_PRIMITIVE;
    uint32_t mask = interface->shader.stage == SL_STAGE_FRAGMENT ? UINT32_MAX : ownership;
    SL_EACH (input, reflection->inputs) {
        SL_EACH (slot, input->slots) {
            if (input->used) {
                NOTE(self, needs, "an input %s", describe_slot(self->arena, slot, mask));
            }
            if (slot->qualifiers & mask & SL_QUALIFIER_SAMPLE) {
                NOTE(self, gives, "shading per sample");
            }
        }
    }
    SL_EACH (output, reflection->outputs) {
        SL_EACH (slot, output->slots) {
            if (output->used || interface->shader.stage != SL_STAGE_FRAGMENT) {
                NOTE(self, gives, "an output %s and index %u",
                     describe_slot(self->arena, slot, ownership), output->index);
            }
        }
    }
    SL_EACH (builtin, reflection->builtin_inputs) {
        if (*builtin == SpvBuiltInSampleId || *builtin == SpvBuiltInSamplePosition) {
            NOTE(self, gives, "shading per sample");
        }
        NOTE(self, needs, "the input %s", sl_enumerant_name(self->arena, sl_builtins, *builtin));
    }
    SL_EACH (builtin, reflection->builtin_outputs) {
        NOTE(self, gives, "the output %s", sl_enumerant_name(self->arena, sl_builtins, *builtin));
    }
    SL_EACH (name, interface->invariants) {
        NOTE(self, gives, "invariance of %s", *name);
    }
    SL_EACH (placement, interface->feedback) {
        NOTE(self, gives, "%s", *placement);
    }
}

static bool note_all(facts *self, const sl_interface *interface, sl_error *error) {
    const sl_reflection *reflection = &interface->reflection;
    const uint32_t *size = reflection->workgroup_size;
    NOTE(self, gives, "a workgroup size of %ux%ux%u", size[0], size[1], size[2]);
    NOTE(self, gives, "the %s memory model",
         interface->memory_model == SpvMemoryModelVulkan ? "Vulkan" : "GLSL");
    SL_EACH (constant, reflection->specialisations) {
        NOTE(self, gives, "specialisation constant %u with %u bits and default %#" PRIx64,
             constant->id, constant->type->bits, constant->value);
    }
    note_varyings(self, interface);
    return note_resources(self, reflection, error);
}

static bool check_subset(sl_strings part, sl_strings whole, const char *verb, sl_error *error) {
    SL_EACH (fact, part) {
        if (!sl_strings_contain(whole, *fact)) {
            return SL_FAIL(error, SL_ERROR_DECOMPILE, "it %s %s", verb, *fact);
        }
    }
    return true;
}

static bool check_demands(sl_arena *arena, const sl_interface *original,
                          const sl_interface *rebuilt, sl_error *error) {
    SL_EACH (capability, rebuilt->reflection.capabilities) {
        if (!sl_interface_has_capability(original, *capability)) {
            return SL_FAIL(error, SL_ERROR_DECOMPILE, "it adds the capability %s",
                           sl_enumerant_name(arena, sl_capabilities, *capability));
        }
    }
    const sl_push_constants *before = &original->reflection.push_constants;
    const sl_push_constants *after = &rebuilt->reflection.push_constants;
    if (after->used &&
        (after->used_start < before->used_start || after->used_end > before->used_end)) {
        return SL_FAIL(error, SL_ERROR_DECOMPILE, "it reads more of the push constants");
    }
    return check_subset(rebuilt->reflection.extensions, original->reflection.extensions,
                        "adds the extension", error);
}

bool sl_check_same_interface(sl_arena *arena, const sl_interface *original, const sl_shader *shader,
                             sl_error *error) {
    sl_interface rebuilt;
    facts before = {.arena = arena};
    facts after = {.arena = arena};
    return sl_interface_read(arena, shader, &rebuilt, error) &&
           check_demands(arena, original, &rebuilt, error) && note_all(&before, original, error) &&
           note_all(&after, &rebuilt, error) &&
           check_subset(after.needs, before.needs, "needs", error) &&
           check_subset(before.gives, after.gives, "loses", error) &&
           check_subset(after.gives, before.gives, "gains", error);
}

/* The word of an instruction that holds the memory semantics of an atomic operation, or 0. */
static uint32_t semantics_word(SpvOp code) {
    bool is_atomic = code >= SpvOpAtomicLoad && code <= SpvOpAtomicXor;
    return code == SpvOpAtomicStore ? 3 : is_atomic || code == SpvOpAtomicFAddEXT ? 5 : 0;
}

static bool is_coherent_access(sl_op op) {
    switch (op.code) {
    case SpvOpLoad:
    case SpvOpStore:
        return sl_op_word(op, op.code == SpvOpLoad ? 4 : 3) & SpvMemoryAccessNonPrivatePointerMask;
    case SpvOpImageRead:
    case SpvOpImageWrite:
        return sl_op_word(op, op.code == SpvOpImageRead ? 5 : 4) &
               SpvImageOperandsNonPrivateTexelMask;
    default:
        return false;
    }
}

/* SPIRV-Cross drops the ordering of atomic operations, and the coherence of single accesses.
 * glslang puts the latter back for shared variables, but not for buffers and images. */
bool sl_check_memory_order(sl_arena *arena, const sl_interface *original, sl_error *error) {
    const uint32_t ordering = SpvMemorySemanticsAcquireMask | SpvMemorySemanticsReleaseMask |
                              SpvMemorySemanticsAcquireReleaseMask |
                              SpvMemorySemanticsSequentiallyConsistentMask;
    bool shares_memory =
        sl_interface_has_capability(original, SpvCapabilityPhysicalStorageBufferAddresses);
    SL_EACH (descriptor, original->reflection.descriptors) {
        shares_memory |= descriptor->written;
    }
    sl_numbers ordered = {0};
    SL_EACH_OP (op, original->shader.spirv) {
        uint32_t semantics = semantics_word(op.code);
        if (op.code == SpvOpConstant && sl_op_word(op, 3) & ordering) {
            SL_PUSH(arena, &ordered, op.words[2]);
        } else if ((semantics && sl_numbers_contain(ordered, sl_op_word(op, semantics))) ||
                   (shares_memory && is_coherent_access(op))) {
            return SL_FAIL(error, SL_ERROR_DECOMPILE, "it loses the order of memory accesses");
        }
    }
    return true;
}
