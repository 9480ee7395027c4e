/* Dominator trees of random graphs, against the definition. */
#include "instrument/ir/dominance.h"
#include "tests/unit/instrument/measuring.h"

enum {
    NODES = 12,
};

static void reach(const sl_numbers *edges, uint32_t node, uint32_t avoided, bool *reached) {
    if (node != avoided && !reached[node]) {
        reached[node] = true;
        SL_EACH (next, edges[node]) {
            reach(edges, *next, avoided, reached);
        }
    }
}

static uint32_t roll(uint32_t *seed, uint32_t sides) {
    *seed = *seed * 1664525 + 1013904223;
    return (*seed >> 16) % sides;
}

/* Half of the edges go on to the next node, which makes the long chains of real shaders. */
static void a_node_dominates_what_cannot_be_reached_without_it(void **state) {
    for (uint32_t round = 0, seed = 1; round < 500; round++) {
        sl_numbers successors[NODES] = {0};
        sl_numbers predecessors[NODES] = {0};
        for (uint32_t edges = NODES + round % (3 * NODES); edges--;) {
            uint32_t from = roll(&seed, NODES);
            uint32_t to = roll(&seed, 2) ? (from + 1) % NODES : roll(&seed, NODES);
            SL_PUSH(*state, &successors[from], to);
            SL_PUSH(*state, &predecessors[to], from);
        }
        sl_dominance tree = sl_dominance_find(*state, NODES, 0, successors, predecessors);
        bool reached[NODES] = {0};
        reach(successors, 0, NODES, reached);
        for (uint32_t above = 0; above < NODES; above++) {
            bool without[NODES] = {0};
            reach(successors, 0, above, without);
            for (uint32_t below = 0; below < NODES; below++) {
                REQUIRE(sl_dominates(&tree, above, below) == (reached[below] && !without[below]),
                        "round %u, nodes %u and %u", round, above, below);
            }
        }
    }
}

int run_dominance_tests(void) {
    const struct CMUnitTest tests[] = {TEST(a_node_dominates_what_cannot_be_reached_without_it)};
    return cmocka_run_group_tests_name("dominance", tests, NULL, NULL);
}
