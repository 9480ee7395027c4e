/* The iterative algorithm of Cooper, Harvey and Kennedy, which settles in two rounds on structured
 * control flow. */
#include "instrument/ir/dominance.h"

sl_numbers sl_reverse_postorder(sl_arena *arena, size_t count, uint32_t root,
                                const sl_numbers *edges) {
    uint32_t *order = SL_NEW_ARRAY(arena, uint32_t, count);
    uint32_t *stack = SL_NEW_ARRAY(arena, uint32_t, count);
    size_t *followed = SL_NEW_ARRAY(arena, size_t, count);
    bool *seen = SL_NEW_ARRAY(arena, bool, count);
    size_t start = count;
    size_t depth = 0;
    stack[depth++] = root;
    seen[root] = true;
    while (depth > 0) {
        uint32_t node = stack[depth - 1];
        if (followed[node] == edges[node].count) {
            order[--start] = node;
            depth--;
            continue;
        }
        /* Last edge first, so that the order follows the source where it can. */
        uint32_t next = edges[node].items[edges[node].count - ++followed[node]];
        if (!seen[next]) {
            seen[next] = true;
            stack[depth++] = next;
        }
    }
    return (sl_numbers){order + start, count - start, count - start};
}

typedef struct search {
    sl_dominance *tree;
    const sl_numbers *predecessors;
    bool *placed;       /* by node: it has a parent so far */
    size_t *climbed_in; /* by node: the last step that has climbed through it */
    size_t step;        /* one for each node in each round */
} search;

/* What this step has climbed through lies under `a` already. A node with many predecessors along
 * one chain, as the exit has after early returns, so climbs that chain once. */
static uint32_t common_ancestor(search *self, uint32_t a, uint32_t b) {
    const sl_dominance *tree = self->tree;
    while (a != b && self->climbed_in[b] != self->step) {
        uint32_t *lower = tree->position[a] > tree->position[b] ? &a : &b;
        self->climbed_in[*lower] = self->step;
        *lower = tree->parent[*lower];
    }
    return a;
}

/* Returns whether any parent changed. */
static bool refine(search *self) {
    sl_dominance *tree = self->tree;
    bool changed = false;
    for (size_t index = 1; index < tree->order.count; index++) {
        uint32_t node = tree->order.items[index];
        uint32_t parent = node;
        self->step++;
        SL_EACH (from, self->predecessors[node]) {
            if (self->placed[*from] && *from != node) {
                parent = parent == node ? *from : common_ancestor(self, parent, *from);
            }
        }
        changed |= !self->placed[node] || tree->parent[node] != parent;
        tree->parent[node] = parent;
        self->placed[node] = true;
    }
    return changed;
}

/* A parent comes before its children in the order, so no walk of the tree is needed. */
static void number_subtrees(sl_arena *arena, sl_dominance *tree, size_t count) {
    const uint32_t *order = tree->order.items;
    for (size_t index = tree->order.count; index-- > 0;) {
        uint32_t node = order[index];
        tree->size[node]++;
        tree->size[tree->parent[node]] += index > 0 ? tree->size[node] : 0;
    }
    uint32_t *taken = SL_NEW_ARRAY(arena, uint32_t, count);
    for (size_t index = 1; index < tree->order.count; index++) {
        uint32_t node = order[index];
        uint32_t parent = tree->parent[node];
        tree->first[node] = tree->first[parent] + 1 + taken[parent];
        taken[parent] += tree->size[node];
    }
}

sl_dominance sl_dominance_find(sl_arena *arena, size_t count, uint32_t root,
                               const sl_numbers *successors, const sl_numbers *predecessors) {
    sl_dominance tree = {
        .order = sl_reverse_postorder(arena, count, root, successors),
        .position = SL_NEW_ARRAY(arena, uint32_t, count),
        .parent = SL_NEW_ARRAY(arena, uint32_t, count),
        .first = SL_NEW_ARRAY(arena, uint32_t, count),
        .size = SL_NEW_ARRAY(arena, uint32_t, count),
    };
    for (uint32_t index = 0; index < tree.order.count; index++) {
        tree.position[tree.order.items[index]] = index + 1;
    }
    search self = {&tree, predecessors, .placed = SL_NEW_ARRAY(arena, bool, count),
                   .climbed_in = SL_NEW_ARRAY(arena, size_t, count)};
    self.placed[root] = true;
    tree.parent[root] = root;
    while (refine(&self)) {
    }
    number_subtrees(arena, &tree, count);
    return tree;
}
