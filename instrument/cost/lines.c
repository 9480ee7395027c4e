/* Every operation is charged to its line twice: in the shader as a whole, and in the one call that
 * it belongs to. A call's cycles then go to the line that makes it. */
#include "instrument/cost/lines.h"

#include <stdlib.h>

/* That a segment has code of a line. */
typedef struct visit {
    sl_place place;
    uint32_t call;
    uint32_t segment;
} visit;

typedef struct occupancy {
    double lanes;
    double slots;
} occupancy;

typedef struct line_state {
    occupancy operations;
    occupancy blocks; /* those that give its hits, for a line without operations */
} line_state;

/* Some lines, while they are added up. */
typedef struct account {
    sl_line_costs *lines;
    SL_ARRAY(line_state) states;
} account;

typedef struct ledger {
    sl_arena *arena;
    const sl_counts *counts;
    sl_shader_cost *cost;
    SL_ARRAY(visit) visits;
    account whole;
    account *by_call;
} ledger;

static int compare_numbers(uint64_t a, uint64_t b) {
    return (a > b) - (a < b);
}

static int compare_lines(sl_place a, sl_place b) {
    return compare_numbers(a.line ? (uint64_t)a.file << 32 | a.line : UINT64_MAX,
                           b.line ? (uint64_t)b.file << 32 | b.line : UINT64_MAX);
}

/* Equal for the visits of one line in one call. */
static int compare_visits(const void *left, const void *right) {
    const visit *a = left;
    const visit *b = right;
    int by_line = compare_lines(a->place, b->place);
    return by_line ? by_line : compare_numbers(a->call, b->call);
}

static int compare_with_line(const void *place, const void *line) {
    return compare_lines(*(const sl_place *)place, ((const sl_line_cost *)line)->place);
}

/* Every place in a call has its line in that call's account, and in the whole one. */
static size_t find_line(const account *within, sl_place place) {
    const sl_line_cost *lines = within->lines->items;
    size_t count = within->lines->count;
    const sl_line_cost *found = bsearch(&place, lines, count, sizeof *lines, compare_with_line);
    return found ? (size_t)(found - lines) : count - 1;
}

static void add_visit(ledger *book, visit added) {
    const visit *last = book->visits.count ? &book->visits.items[book->visits.count - 1] : NULL;
    if (!last || last->segment != added.segment || compare_visits(last, &added) != 0) {
        SL_PUSH(book->arena, &book->visits, added);
    }
}

static void list_visits(ledger *book) {
    const sl_call_tree *tree = &book->cost->tree;
    for (uint32_t number = SL_ENTRY; number < tree->flow->segments.count; number++) {
        SL_EACH_IN_SEGMENT(each, &tree->flow->segments.items[number]) {
            add_visit(book, (visit){each->place, sl_call_at(tree, number, each->place), number});
        }
    }
    /* An inlined call has no instruction on its own line. Any call may have code without one. */
    SL_EACH (call, tree->calls) {
        add_visit(book, (visit){call->place, call->parent, call->segment});
        add_visit(book, (visit){.call = (uint32_t)(call - tree->calls.items), call->segment});
    }
    SL_SORT(book->visits, compare_visits);
}

static void add_hits(ledger *book, account *to, sl_place place, uint32_t segment) {
    sl_line_costs *lines = to->lines;
    if (!lines->count || compare_lines(lines->items[lines->count - 1].place, place) != 0) {
        sl_place plain = {place.line ? place.file : 0, place.line, 0};
        SL_PUSH(book->arena, lines, (sl_line_cost){.place = plain});
        SL_PUSH(book->arena, &to->states, (line_state){0});
    }
    uint64_t lanes = book->counts->lanes[segment];
    sl_line_cost *line = &lines->items[lines->count - 1];
    line_state *state = &to->states.items[lines->count - 1];
    line->hits = place.line ? line->hits + lanes : SL_MAX(line->hits, lanes);
    state->blocks.lanes += (double)lanes;
    state->blocks.slots += book->counts->slots[segment];
}

/* The start of a do-while loop does nothing, but glslang gives it the line of the test. */
static bool only_starts_turn(const sl_flow *flow, uint32_t number) {
    const sl_segment *segment = &flow->segments.items[number];
    return segment->loop == number && segment->first->next->opcode == SpvOpLoopMerge &&
           segment->last->opcode == SpvOpBranch;
}

static void count_hits(ledger *book) {
    const sl_flow *flow = book->cost->tree.flow;
    const visit *visits = book->visits.items;
    for (size_t start = 0, end = 0; start < book->visits.count; start = end) {
        uint32_t most = visits[start].segment;
        for (; end < book->visits.count && compare_visits(&visits[start], &visits[end]) == 0;
             end++) {
            uint32_t segment = visits[end].segment;
            uint64_t lanes = book->counts->lanes[segment];
            uint64_t best = book->counts->lanes[most];
            bool is_more = lanes > best || (lanes == best && segment < most);
            most = only_starts_turn(flow, most) || (is_more && !only_starts_turn(flow, segment))
                       ? segment
                       : most;
        }
        add_hits(book, &book->whole, visits[start].place, most);
        add_hits(book, &book->by_call[visits[start].call], visits[start].place, most);
    }
}

/* What was moved out of a loop is never charged more often than its own line ran. */
double sl_node_cycles(const sl_node *node, const sl_counts *counts, const sl_model *model) {
    const double *slots = counts->paid ? counts->paid : counts->slots;
    return node->live && node->price != SL_PRICE_FREE
               ? SL_MIN(slots[node->segment], slots[node->origin]) * model->cycles[node->price]
               : 0;
}

static void add_to_alu(sl_alu_mix *alu, sl_price_class price, uint64_t operations) {
    uint64_t *members[SL_PRICE_CLASS_COUNT] = {
        [SL_PRICE_FP32] = &alu->fp32,
        [SL_PRICE_FP16] = &alu->fp16,
        [SL_PRICE_FP64] = &alu->fp64,
        [SL_PRICE_INTEGER] = &alu->integer,
        [SL_PRICE_INTEGER_MULTIPLY] = &alu->integer,
        [SL_PRICE_CONVERSION] = &alu->conversion,
        [SL_PRICE_CROSS_LANE] = &alu->cross_lane,
    };
    uint64_t *member = members[sl_price_class_general(price)];
    member = members[price] ? members[price] : member;
    if (member) {
        *member += operations;
    }
}

static void charge_line(const ledger *book, account *to, const sl_node *node, double cycles) {
    size_t index = find_line(to, sl_node_place(node));
    sl_line_cost *line = &to->lines->items[index];
    uint64_t lanes = book->counts->lanes[node->segment];
    line->cycles += cycles;
    line->inclusive_cycles += cycles;
    sl_mix_add(&line->mix, node->price, lanes);
    add_to_alu(&line->alu, node->price, lanes);
    to->states.items[index].operations.lanes += (double)lanes;
    to->states.items[index].operations.slots += book->counts->slots[node->segment];
}

static void charge(ledger *book, const sl_node *node, double cycles) {
    sl_shader_cost *cost = book->cost;
    uint32_t call = sl_call_at(&cost->tree, node->origin, sl_node_place(node));
    uint64_t lanes = book->counts->lanes[node->segment];
    cost->cycles += cycles;
    cost->class_cycles[node->price] += cycles;
    cost->calls[call].cycles += cycles;
    sl_mix_add(&cost->mix, node->price, lanes);
    sl_mix_add(&cost->calls[call].mix, node->price, lanes);
    add_to_alu(&cost->alu, node->price, lanes);
    charge_line(book, &book->whole, node, cycles);
    charge_line(book, &book->by_call[call], node, cycles);
}

/* What a call costs on lines other than `place`, which is all of it unless a function is written
 * on the line that calls it. Such a line is charged once. */
static double cycles_elsewhere(const ledger *book, uint32_t call, sl_place place) {
    const account *own = &book->by_call[call];
    const sl_line_cost *line = &own->lines->items[find_line(own, place)];
    double there = compare_lines(line->place, place) == 0 ? line->inclusive_cycles : 0;
    return book->cost->calls[call].inclusive_cycles - there;
}

static void include_callees(ledger *book) {
    sl_shader_cost *cost = book->cost;
    for (uint32_t index = (uint32_t)cost->tree.calls.count; index-- > 0;) {
        const sl_call *call = &cost->tree.calls.items[index];
        double cycles = cost->calls[index].inclusive_cycles += cost->calls[index].cycles;
        if (index == 0) {
            break;
        }
        cost->calls[call->parent].inclusive_cycles += cycles;
        if (call->place.line) {
            account *parent = &book->by_call[call->parent];
            parent->lines->items[find_line(parent, call->place)].inclusive_cycles += cycles;
            cost->lines.items[find_line(&book->whole, call->place)].inclusive_cycles +=
                cycles_elsewhere(book, index, call->place);
        }
    }
}

/* Gives the number of operations. */
static double settle(account *done) {
    sl_line_costs *lines = done->lines;
    double operations = 0;
    SL_EACH (state, done->states) {
        size_t line = (size_t)(state - done->states.items);
        occupancy use = state->operations.slots > 0 ? state->operations : state->blocks;
        lines->items[line].lane_use = use.slots > 0 ? use.lanes / use.slots : 1;
        operations += state->operations.lanes;
    }
    if (lines->count > 1 && done->states.items &&
        done->states.items[lines->count - 1].operations.slots == 0 &&
        lines->items[lines->count - 1].cycles == 0) {
        lines->count--;
    }
    return operations;
}

sl_counts sl_count_once(const sl_graph *graph) {
    sl_arena *arena = graph->flow->module->arena;
    size_t count = graph->flow->segments.count;
    sl_counts counts = {.lanes = SL_NEW_ARRAY(arena, uint64_t, count),
                        .slots = SL_NEW_ARRAY(arena, double, count),
                        .assumed = true};
    for (size_t segment = 0; segment < count; segment++) {
        counts.lanes[segment] = graph->lowered[segment];
        counts.slots[segment] = graph->lowered[segment];
    }
    return counts;
}

bool sl_cost_by_line(const sl_graph *graph, const sl_counts *counts, const sl_model *model,
                     sl_shader_cost *cost, sl_error *error) {
    sl_arena *arena = graph->flow->module->arena;
    *cost = (sl_shader_cost){.tree = sl_call_tree_build(graph->flow)};
    size_t call_count = cost->tree.calls.count;
    cost->calls = SL_NEW_ARRAY(arena, sl_call_cost, call_count);
    ledger book = {.arena = arena,
                   .counts = counts,
                   .cost = cost,
                   .whole.lines = &cost->lines,
                   .by_call = SL_NEW_ARRAY(arena, account, call_count)};
    for (size_t call = 0; call < call_count; call++) {
        book.by_call[call].lines = &cost->calls[call].lines;
    }
    list_visits(&book);
    count_hits(&book);
    SL_EACH (node, graph->nodes) {
        bool charged = counts->lanes[node->origin] || counts->paid;
        if (node->live && node->price != SL_PRICE_FREE && charged) {
            charge(&book, node, sl_node_cycles(node, counts, model));
        }
    }
    include_callees(&book);
    for (size_t call = 0; call < call_count; call++) {
        settle(&book.by_call[call]);
    }
    return settle(&book.whole) < 0x1p63 ||
           SL_FAIL(error, SL_ERROR_LIMIT, "the shader ran more operations than can be counted");
}
