/* A rough signature of a module: the set of its names, constants and bindings, hashed. A large set
 * keeps its smallest hashes, which are a fair sample of it. */
#include "compiler/fingerprint.h"

#include "compiler/binary.h"

#include <string.h>
#include <xxhash.h>

static void add_name(sl_arena *arena, sl_numbers *hashes, const char *name) {
    /* glslang follows a function's name with its parameters, and DXC leads a block's with "type."
     */
    name += sl_starts_with(name, "type.") ? strlen("type.") : 0;
    name += *name == '@';
    size_t length = strcspn(name, "(");
    if (length) {
        SL_PUSH(arena, hashes, (uint32_t)XXH3_64bits(name, length));
    }
}

static void add_words(sl_arena *arena, sl_numbers *hashes, sl_op op, uint32_t first) {
    size_t size = (op.count - first) * sizeof(uint32_t);
    SL_PUSH(arena, hashes, (uint32_t)XXH3_64bits_withSeed(op.words + first, size, op.code));
}

sl_numbers sl_likeness(sl_arena *arena, sl_spirv spirv) {
    sl_numbers hashes = {0};
    sl_error error;
    if (!sl_binary_check(spirv, &error)) {
        return hashes;
    }
    SL_EACH_OP (op, spirv) {
        if (op.code == SpvOpName || op.code == SpvOpMemberName) {
            add_name(arena, &hashes, sl_op_string(op, op.code == SpvOpName ? 2 : 3));
        } else if (op.code == SpvOpConstant && op.count > 3) {
            add_words(arena, &hashes, op, 3);
        } else if (op.code == SpvOpDecorate && op.count > 3) {
            add_words(arena, &hashes, op, 2);
        }
    }
    SL_SORT(hashes, sl_compare_numbers);
    size_t kept = 0;
    for (size_t i = 0; i < hashes.count && kept < SL_LIKENESS_LIMIT; i++) {
        if (!kept || hashes.items[i] != hashes.items[kept - 1]) {
            hashes.items[kept++] = hashes.items[i];
        }
    }
    hashes.count = kept;
    return hashes;
}

/* The share of the union that is in both, over as much of the union as both samples cover. */
double sl_likeness_score(sl_numbers a, sl_numbers b) {
    size_t i = 0;
    size_t j = 0;
    size_t shared = 0;
    size_t seen = 0;
    for (; seen < SL_LIKENESS_LIMIT && (i < a.count || j < b.count); seen++) {
        bool from_a = j == b.count || (i < a.count && a.items[i] <= b.items[j]);
        bool from_b = i == a.count || (j < b.count && b.items[j] <= a.items[i]);
        shared += from_a && from_b;
        i += from_a;
        j += from_b;
    }
    return seen ? (double)shared / (double)seen : 0;
}
