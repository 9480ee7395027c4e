/* Segments are numbered function by function, callers first. So one walk meets every call after its
 * parent, and is done with one copy of a function before it enters the next. */
#include "instrument/ir/call_tree.h"

#include <stdlib.h>

enum {
    INLINING_DEPTH_LIMIT = 128,
};

typedef struct site_state {
    uint32_t caller; /* of the copy of its function in which it was last met */
    uint32_t call;   /* that it stands for there */
} site_state;

static uint64_t key_of(uint32_t caller, uint32_t site) {
    return (uint64_t)caller << 32 | site;
}

static int compare_keys(const void *left, const void *right) {
    const sl_inlined_call *a = left;
    const sl_inlined_call *b = right;
    return (a->key > b->key) - (a->key < b->key);
}

static const char *routine_name(const sl_module *module, uint32_t routine) {
    return routine ? module->routines.items[routine - 1].name : "";
}

const char *sl_call_name(const sl_call_tree *tree, uint32_t call) {
    return routine_name(tree->flow->module, tree->calls.items[call].routine);
}

/* HLSL compilers wrap the entry point in a function of the same name, and we wrap that again. */
static uint32_t add_call(sl_call_tree *tree, sl_call call) {
    const sl_module *module = tree->flow->module;
    const char *name = routine_name(module, call.routine);
    if (call.segment == SL_ENTRY ||
        (call.parent == 0 && *name && sl_string_equal(name, sl_call_name(tree, 0)))) {
        tree->calls.items[0].routine = call.routine;
        return 0;
    }
    SL_PUSH(module->arena, &tree->calls, call);
    return (uint32_t)tree->calls.count - 1;
}

/* An inlined call runs as often as the first of its code. Those past the limit on nesting are
 * taken for part of the function around them. */
static uint32_t enter_site(sl_call_tree *tree, site_state *sites, uint32_t site, uint32_t segment,
                           int depth) {
    const sl_module *module = tree->flow->module;
    uint32_t caller = tree->flow->segments.items[segment].caller;
    if (!site || depth == INLINING_DEPTH_LIMIT) {
        return tree->made_by[caller];
    }
    if (sites[site].caller != caller) {
        sl_place place = module->sites.items[site - 1];
        uint32_t parent = enter_site(tree, sites, place.site, segment, depth + 1);
        uint32_t call = add_call(
            tree, (sl_call){parent, module->site_routines.items[site - 1], place, segment});
        sites[site] = (site_state){caller, call};
        SL_PUSH(module->arena, &tree->inlined, (sl_inlined_call){key_of(caller, site), call});
    }
    return sites[site].call;
}

sl_call_tree sl_call_tree_build(const sl_flow *flow) {
    const sl_module *module = flow->module;
    sl_call_tree tree = {.flow = flow,
                         .made_by = SL_NEW_ARRAY(module->arena, uint32_t, flow->segments.count)};
    site_state *sites = SL_NEW_ARRAY(module->arena, site_state, module->sites.count + 1);
    SL_PUSH(module->arena, &tree.calls, (sl_call){.segment = SL_ENTRY});
    for (uint32_t number = SL_ENTRY; number < flow->segments.count; number++) {
        const sl_segment *segment = &flow->segments.items[number];
        uint32_t within = 0;
        SL_EACH_IN_SEGMENT(each, segment) {
            within = enter_site(&tree, sites, each->place.site, number, 0);
        }
        const sl_instruction *last = segment->last;
        if (last->opcode == SpvOpFunctionCall) {
            uint32_t routine = sl_definition(module, last->operands[0])->routine;
            tree.made_by[number] = add_call(&tree, (sl_call){within, routine, last->place, number});
        }
    }
    SL_SORT(tree.inlined, compare_keys);
    return tree;
}

uint32_t sl_call_at(const sl_call_tree *tree, uint32_t segment, sl_place place) {
    uint32_t caller = tree->flow->segments.items[segment].caller;
    sl_inlined_call wanted = {.key = key_of(caller, place.site)};
    const sl_inlined_call *found = place.site && tree->inlined.items
                                       ? bsearch(&wanted, tree->inlined.items, tree->inlined.count,
                                                 sizeof wanted, compare_keys)
                                       : NULL;
    return found ? found->call : tree->made_by[caller];
}
