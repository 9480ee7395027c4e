/* flatliner and repeater: draws that could be instances of each other.
 *
 * Each draw gets a key for all that instances must share. Equal neighbours form a run, and a long
 * run is a flatliner. Groups are found as a compressor finds them: a pair of runs that was seen
 * before starts a match, which goes on for as long as it can. Each run is visited once. */
#include "server/frame/insights/findings.h"

#include <vulkan/vulkan_core.h>

enum {
    /* Fewer draws than this cost less than a buffer of instances is worth. */
    FEWEST_DRAWS = 8,
    /* Twice is a pair of things, and no pattern. */
    FEWEST_RECURRENCES = 3,
};

typedef struct run {
    uint64_t key; /* 0 if its draw cannot be an instance */
    sl_rows draws;
    uint32_t stretch; /* runs of one stretch can change places */
    bool is_copy;     /* of an earlier group */
} run;

typedef struct group {
    sl_rows runs;     /* where it first occurs */
    sl_numbers again; /* the first run of each later occurrence */
} group;

typedef struct repeats {
    sl_search *search;
    uint64_t *textures; /* by value: 0 until it is needed */
    SL_ARRAY(run) runs;
    sl_numbering kinds; /* a key in a stretch */
    sl_numbers counts;  /* by kind: its runs */
} repeats;

/* What a set has beside uniforms. An instance can fetch its own uniforms, but other textures or
 * storage buffers may well be another material or another mesh. */
static uint64_t textures_of(repeats *all, uint32_t index) {
    const sl_capture *capture = all->search->capture;
    const sl_captured_value *value = &capture->values.items[index];
    if (!all->textures[index]) {
        uint64_t key = value->opaque ? value->identity : 1;
        SL_EACH_BINDING (binding, capture, value) {
            if (binding->type != VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER &&
                binding->type != VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC) {
                key = sl_key_of_pair(key, (uint64_t)binding->image << 32 | binding->buffer);
                key = sl_key_of_pair(key, binding->count > 1 ? value->contents : binding->offset);
            }
        }
        all->textures[index] = key;
    }
    return all->textures[index];
}

static uint64_t key_of(repeats *all, const sl_state *state, const sl_captured_draw *draw) {
    const sl_capture *capture = all->search->capture;
    const uint32_t unfit = SL_DRAW_INDIRECT | SL_DRAW_MESH | SL_DRAW_DISPATCH | SL_DRAW_TRACE;
    if ((draw->flags & unfit) || !draw->geometry || !draw->vertices) {
        return 0;
    }
    uint64_t key = sl_key_of_pair(draw->geometry, draw->pipeline);
    for (size_t i = 0; i < capture->slots.count; i++) {
        const sl_captured_slot *slot = &capture->slots.items[i];
        if (state->values[i] == SL_NO_ROW || slot->kind == SL_SLOT_PUSH_CONSTANTS ||
            !sl_slot_is_used(all->search->analysis, slot, draw)) {
            continue;
        }
        if (slot->kind == SL_SLOT_DESCRIPTOR_SET) {
            key = sl_key_of_pair(key, textures_of(all, state->values[i]));
        } else if (!sl_slot_binds(slot)) {
            key = sl_key_of_pair(key, sl_state_value(state, i)->contents);
        }
    }
    return key;
}

static void find_runs(repeats *all) {
    sl_search *search = all->search;
    const sl_capture *capture = search->capture;
    sl_state state = sl_state_begin(search->analysis);
    uint32_t stretch = 0;
    for (uint32_t i = 0; i < capture->draws.count; i++) {
        sl_state_advance(&state, i);
        uint64_t key = search->claims[i] ? 0 : key_of(all, &state, &capture->draws.items[i]);
        run *last = all->runs.count ? &all->runs.items[all->runs.count - 1] : NULL;
        if (last && key && last->key == key && sl_draw_follows_on(capture, i)) {
            last->draws.count++;
            continue;
        }
        stretch += !sl_draw_can_swap(capture, i);
        SL_PUSH(search->scratch, &all->runs, (run){key, {i, 1}, stretch, false});
    }
}

static void claim(repeats *all, run *claimed, sl_finding *finding, sl_claim as, uint64_t count) {
    for (uint32_t i = 0; i < claimed->draws.count; i++) {
        all->search->claims[claimed->draws.first + i] = as;
        sl_finding_add_draw(all->search, finding, claimed->draws.first + i, i ? 0 : count);
    }
    claimed->key = 0;
}

static void report_flatliner(repeats *all, run *found, bool scattered) {
    sl_search *search = all->search;
    const sl_captured_draw *draw = &search->capture->draws.items[found->draws.first];
    sl_finding *finding =
        sl_finding_about(search, SL_INSIGHT_FLATLINER, sl_key_of_pair(draw->pipeline, scattered));
    if (!finding->what) {
        finding->what =
            sl_format(search->scratch, "The same geometry is drawn again and again with \"%s\"%s",
                      search->analysis->pipelines[draw->pipeline].name,
                      scattered ? ", between other draws" : "");
        finding->remedy = "Draw each mesh once with instances, and look up what differs by the "
                          "instance's index.";
        if (scattered) {
            finding->remedy = sl_reordering_remedy(search, finding->remedy, found->draws.first);
        }
    }
    claim(all, found, finding, SL_CLAIMED_IDENTICAL, found->draws.count);
}

static uint32_t kind_of(repeats *all, const run *of) {
    uint32_t kind = sl_number(&all->kinds, sl_key_of_pair(of->key, of->stretch));
    if (kind == all->counts.count) {
        SL_PUSH(all->search->scratch, &all->counts, 0);
    }
    return kind;
}

/* By kind: the draws that no finding has claimed. */
static void count_draws(repeats *all) {
    SL_EACH (count, all->counts) {
        *count = 0;
    }
    SL_EACH (next, all->runs) {
        uint32_t kind = kind_of(all, next);
        all->counts.items[kind] += next->key ? next->draws.count : 0;
    }
}

static uint64_t token_of(const run *of) {
    return sl_key_of_pair(of->key, (uint64_t)of->stretch << 32 | of->draws.count);
}

/* The original ends where a copy begins, so that three groups in a row are not one and a half. */
static uint32_t match_length(const repeats *all, uint32_t original, uint32_t copy) {
    const run *runs = all->runs.items;
    uint32_t length = 0;
    while (original + length < copy && copy + length < all->runs.count && runs[copy + length].key &&
           !runs[original + length].is_copy &&
           token_of(&runs[original + length]) == token_of(&runs[copy + length])) {
        length++;
    }
    return length;
}

static void report_group(repeats *all, group *found) {
    sl_search *search = all->search;
    run *first = &all->runs.items[found->runs.first];
    const run *last = first + found->runs.count - 1;
    uint32_t size = last->draws.first + last->draws.count - first->draws.first;
    uint64_t times = found->again.count + 1;
    /* Where its first draw mostly comes without the rest, the group is chance. */
    if (times < FEWEST_RECURRENCES || times * size < FEWEST_DRAWS || !first->key ||
        2 * times * first->draws.count <= all->counts.items[kind_of(all, first)]) {
        return;
    }
    sl_finding *finding = sl_finding_about(search, SL_INSIGHT_REPEATER, size);
    if (!finding->what) {
        finding->what = sl_format(search->scratch, "A group of %u draws recurs", size);
        finding->remedy = sl_reordering_remedy(
            search, "Draw each of its meshes once, with an instance for each time.",
            first->draws.first);
    }
    SL_PUSH(search->scratch, &found->again, found->runs.first);
    SL_EACH (start, found->again) {
        for (uint32_t i = 0; i < found->runs.count; i++) {
            claim(all, &all->runs.items[*start + i], finding, SL_CLAIMED_RECURRING, i == 0);
        }
    }
}

static void find_groups(repeats *all) {
    sl_arena *scratch = all->search->scratch;
    run *runs = all->runs.items;
    sl_numbering pairs = {.arena = scratch};
    uint32_t *originals = SL_NEW_ARRAY(scratch, uint32_t, all->runs.count); /* by pair */
    sl_numbering shapes = {.arena = scratch};
    group *groups = SL_NEW_ARRAY(scratch, group, all->runs.count / 2);
    for (uint32_t i = 0; i + 1 < all->runs.count;) {
        originals[pairs.count] = i;
        uint32_t first = originals[sl_number(
            &pairs, sl_key_of_pair(token_of(&runs[i]), token_of(&runs[i + 1])))];
        sl_rows original = {first, match_length(all, first, i)};
        if (original.count < 2) {
            i++;
            continue;
        }
        group *same = &groups[sl_number(&shapes, sl_key_of_pair(original.first, original.count))];
        same->runs = original;
        SL_PUSH(scratch, &same->again, i);
        for (uint32_t end = i + original.count; i < end; i++) {
            runs[i].is_copy = true;
        }
    }
    for (size_t i = 0; i < shapes.count; i++) {
        report_group(all, &groups[i]);
    }
}

void sl_find_repeats(sl_search *search) {
    repeats all = {.search = search,
                   .textures =
                       SL_NEW_ARRAY(search->scratch, uint64_t, search->capture->values.count),
                   .kinds.arena = search->scratch};
    find_runs(&all);
    /* Instances are drawn in their order, so neighbours can be joined even if they blend. */
    SL_EACH (next, all.runs) {
        if (next->draws.count >= FEWEST_DRAWS) {
            report_flatliner(&all, next, false);
        }
    }
    count_draws(&all);
    find_groups(&all);
    sl_report_alternations(search);
    SL_EACH (next, all.runs) {
        next->key = search->claims[next->draws.first] ? 0 : next->key;
    }
    count_draws(&all);
    SL_EACH (next, all.runs) {
        if (next->key && all.counts.items[kind_of(&all, next)] >= FEWEST_DRAWS) {
            report_flatliner(&all, next, true);
        }
    }
}
