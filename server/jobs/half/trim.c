/* Sets of items, and the descent by price. An item can cost more in conversions than it saves, and
 * so can a whole island of items of which none can leave alone, since that would add conversions.
 * Each round prices the set without each island and each item, and takes out those that pay, the
 * best first. */
#include "server/jobs/half/search.h"

#include <stdlib.h>

enum {
    ROUNDS = 4,
};

/* Costs that differ by less than this share are equal. */
static const double tolerance = 1e-9;

bool sl_set_has(sl_item_set set, uint32_t item) {
    return set.count && bsearch(&item, set.items, set.count, sizeof item, sl_compare_numbers);
}

sl_item_set sl_set_without(sl_arena *arena, sl_item_set set, sl_item_set removed) {
    sl_item_set rest = {0};
    SL_EACH (item, set) {
        if (!sl_set_has(removed, *item)) {
            SL_PUSH(arena, &rest, *item);
        }
    }
    return rest;
}

sl_item_set sl_set_union(sl_arena *arena, sl_item_set first, sl_item_set second) {
    sl_item_set both = sl_set_without(arena, first, second);
    SL_EACH (item, second) {
        SL_PUSH(arena, &both, *item);
    }
    SL_SORT(both, sl_compare_numbers);
    return both;
}

static uint32_t root_of(const uint32_t *parents, uint32_t item) {
    while (parents[item] != item) {
        item = parents[item];
    }
    return item;
}

static void add_islands(sl_arena *arena, const sl_search *search, sl_item_set set,
                        sl_item_sets *moves) {
    uint32_t *parents = SL_NEW_ARRAY(arena, uint32_t, search->items.count);
    SL_EACH (item, set) {
        parents[*item] = *item;
    }
    SL_EACH (item, set) {
        SL_EACH (reader, search->items.items[*item].feeds) {
            if (sl_set_has(set, *reader)) {
                parents[root_of(parents, *reader)] = root_of(parents, *item);
            }
        }
    }
    sl_item_set *islands = SL_NEW_ARRAY(arena, sl_item_set, search->items.count);
    SL_EACH (item, set) {
        SL_PUSH(arena, &islands[root_of(parents, *item)], *item);
    }
    SL_EACH (item, set) {
        if (islands[*item].count > 1) {
            SL_PUSH(arena, moves, islands[*item]);
        }
    }
}

static bool price_one(const sl_search *search, sl_item_set set, double *cost, sl_error *error) {
    return search->oracle.price(search->oracle.context, (sl_item_sets){&set, 1, 1}, cost, error);
}

static bool descend(sl_arena *arena, const sl_search *search, sl_item_set *set, double *cost,
                    sl_error *error) {
    sl_item_sets moves = {0};
    add_islands(arena, search, *set, &moves);
    SL_EACH (item, *set) {
        SL_PUSH(arena, &moves, {item, 1, 1});
    }
    sl_item_sets rests = {0};
    SL_EACH (move, moves) {
        SL_PUSH(arena, &rests, sl_set_without(arena, *set, *move));
    }
    double *costs = SL_NEW_ARRAY(arena, double, moves.count);
    if (!search->oracle.price(search->oracle.context, rests, costs, error)) {
        return false;
    }
    for (double start = *cost;;) {
        size_t best = 0;
        for (size_t i = 0; i < moves.count; i++) {
            best = costs[i] < costs[best] ? i : best;
        }
        if (!moves.items || costs[best] >= start * (1 - tolerance)) {
            return true;
        }
        /* An earlier move may have changed what this one is worth. */
        sl_item_set rest = sl_set_without(arena, *set, moves.items[best]);
        if (*cost < start && !price_one(search, rest, &costs[best], error)) {
            return false;
        }
        if (costs[best] < *cost) {
            *cost = costs[best];
            *set = rest;
        }
        costs[best] = start;
    }
}

bool sl_search_trim(sl_arena *arena, const sl_search *search, sl_item_set *set, sl_error *error) {
    double untouched;
    double cost;
    if (!set->count) {
        return true;
    }
    if (!price_one(search, (sl_item_set){0}, &untouched, error) ||
        !price_one(search, *set, &cost, error)) {
        return false;
    }
    for (size_t round = 0, before = 0; round < ROUNDS && set->count && set->count != before;
         round++) {
        before = set->count;
        if (!descend(arena, search, set, &cost, error)) {
            return false;
        }
    }
    if (cost >= untouched * (1 - tolerance)) {
        *set = (sl_item_set){0};
    }
    return true;
}
