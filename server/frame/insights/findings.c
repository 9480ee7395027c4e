/* Runs the rules, and words and ranks what they have found. */
#include "server/frame/insights/findings.h"

#include "report/numbers.h"

enum {
    LISTED_OF_A_KIND = 4, /* the rest are summed up in one more insight */
    NAMED_RANGES = 6,     /* of draws, in a message; `draws` has them all */
    NAMED_PASSES = 3,
};

/* What stalls the whole frame, then what costs the GPU bandwidth or shading, then what costs the
 * CPU draws, and last single commands. */
static const sl_insight_kind ranking[] = {
    SL_INSIGHT_CPU_WAITS,      SL_INSIGHT_NEEDLESS_LOAD_STORE, SL_INSIGHT_MERGEABLE_PASSES,
    SL_INSIGHT_NO_CULLING,     SL_INSIGHT_FLATLINER,           SL_INSIGHT_REPEATER,
    SL_INSIGHT_FLIP_FLOP,      SL_INSIGHT_SAME_VALUE_WRITE,    SL_INSIGHT_REDUNDANT_BIND,
    SL_INSIGHT_UNUSED_BINDING,
};

sl_finding *sl_finding_about(sl_search *search, sl_insight_kind kind, uint64_t subject) {
    uint32_t number = sl_number(&search->keys, sl_key_of_pair(kind, subject));
    if (number == search->findings.count) {
        sl_finding *finding = SL_NEW(search->scratch, sl_finding);
        *finding = (sl_finding){.kind = kind, .order = number};
        SL_PUSH(search->scratch, &search->findings, finding);
    }
    return search->findings.items[number];
}

static void add_place(sl_search *search, sl_numbers *places, uint32_t place) {
    if (!places->count || places->items[places->count - 1] != place) {
        SL_PUSH(search->scratch, places, place);
    }
}

void sl_finding_add_pass(sl_search *search, sl_finding *finding, size_t pass, uint64_t count) {
    uint32_t place = search->analysis->pass_places[pass];
    if (place != SL_NO_ROW) {
        add_place(search, &finding->passes, place);
        finding->count += count;
    }
}

void sl_finding_add_draw(sl_search *search, sl_finding *finding, size_t draw, uint64_t count) {
    if (!search->capture->draws.count) {
        return;
    }
    draw = SL_MIN(draw, search->capture->draws.count - 1);
    if (search->analysis->draw_places[draw] != SL_NO_ROW) {
        add_place(search, &finding->draws, search->analysis->draw_places[draw]);
        sl_finding_add_pass(search, finding, search->capture->draws.items[draw].pass, count);
    }
}

static int compare_numbers(const void *a, const void *b) {
    uint32_t first = *(const uint32_t *)a;
    uint32_t second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

static sl_numbers in_order(sl_arena *arena, sl_numbers numbers) {
    sl_numbers distinct = {0};
    SL_SORT(numbers, compare_numbers);
    SL_EACH (number, numbers) {
        if (number == numbers.items || *number != number[-1]) {
            SL_PUSH(arena, &distinct, *number);
        }
    }
    return distinct;
}

/* "draw 4", "draws 4-9, 12 and 1,030 more" */
static void name_draws(sl_text *text, sl_numbers draws) {
    sl_text_append(text, draws.count == 1 ? "draw" : "draws");
    size_t next = 0;
    for (size_t ranges = 0; next < draws.count && ranges < NAMED_RANGES; ranges++) {
        size_t first = next++;
        while (next < draws.count && draws.items[next] == draws.items[next - 1] + 1) {
            next++;
        }
        sl_text_format(text, "%s %u", ranges ? "," : "", draws.items[first]);
        if (next - first > 1) {
            sl_text_format(text, "-%u", draws.items[next - 1]);
        }
    }
    if (next < draws.count) {
        sl_text_format(text, " and %s more", sl_whole_text(text->arena, draws.count - next));
    }
}

static void name_passes(sl_text *text, const sl_frame *frame, sl_numbers passes) {
    sl_text_append(text, passes.count == 1 ? "pass" : "passes");
    for (size_t i = 0; i < SL_MIN(passes.count, NAMED_PASSES); i++) {
        const sl_frame_pass *pass = &frame->passes.items[passes.items[i]];
        sl_text_format(text, "%s %u", i ? "," : "", passes.items[i]);
        if (!pass->title) {
            sl_text_format(text, " \"%s\"", pass->name);
        }
    }
    if (passes.count > NAMED_PASSES) {
        sl_text_format(text, " and %s more",
                       sl_whole_text(text->arena, passes.count - NAMED_PASSES));
    }
}

static void publish(sl_analysis *analysis, const sl_finding *finding) {
    sl_arena *arena = analysis->arena;
    sl_insight insight = {.kind = sl_insight_kind_names[finding->kind],
                          .remedy = sl_string_copy(arena, finding->remedy),
                          .count = finding->count,
                          .draws = in_order(arena, finding->draws),
                          .passes = in_order(arena, finding->passes),
                          .row = finding->row};
    sl_text text = {.arena = arena};
    sl_text_format(&text, "%s: ", finding->what);
    if (insight.count > 1) {
        sl_text_format(&text, "%s times, ", sl_whole_text(arena, insight.count));
    }
    if (insight.draws.count) {
        sl_text_append(&text, insight.count > 1 ? "at " : "");
        name_draws(&text, insight.draws);
    }
    sl_text_append(&text, insight.draws.count ? " in " : insight.count > 1 ? "in " : "");
    name_passes(&text, analysis->frame, insight.passes);
    sl_text_append(&text, ".");
    insight.finding = sl_text_string(&text);
    insight.message = sl_format(arena, "%s %s", insight.finding, insight.remedy);
    SL_PUSH(arena, &analysis->frame->insights, insight);
}

static void absorb(sl_search *search, sl_finding *rest, const sl_finding *finding) {
    rest->remedy = rest->remedy ? rest->remedy : finding->remedy;
    rest->count += finding->count;
    SL_EACH (draw, finding->draws) {
        SL_PUSH(search->scratch, &rest->draws, *draw);
    }
    SL_EACH (pass, finding->passes) {
        SL_PUSH(search->scratch, &rest->passes, *pass);
    }
}

static void publish_kind(sl_search *search, sl_insight_kind kind) {
    size_t all = 0;
    SL_EACH (finding, search->findings) {
        all += (*finding)->kind == kind && (*finding)->count;
    }
    size_t alone = all > LISTED_OF_A_KIND + 1 ? LISTED_OF_A_KIND : all;
    size_t met = 0;
    sl_finding rest = {.kind = kind};
    SL_EACH (finding, search->findings) {
        if ((*finding)->kind != kind || !(*finding)->count) {
            continue;
        }
        if (met++ < alone) {
            publish(search->analysis, *finding);
        } else {
            absorb(search, &rest, *finding);
        }
    }
    if (rest.count) {
        rest.what = sl_format(search->scratch, "There are %s more cases of this kind",
                              sl_whole_text(search->scratch, all - alone));
        publish(search->analysis, &rest);
    }
}

static int compare_findings(const void *a, const void *b) {
    const sl_finding *first = *(sl_finding *const *)a;
    const sl_finding *second = *(sl_finding *const *)b;
    if (first->count != second->count) {
        return first->count < second->count ? 1 : -1;
    }
    return first->order < second->order ? -1 : 1;
}

void sl_analysis_add_insights(sl_analysis *analysis) {
    const sl_capture *capture = analysis->capture;
    sl_arena *scratch = analysis->scratch;
    sl_search search = {.analysis = analysis,
                        .capture = capture,
                        .scratch = scratch,
                        .keys.arena = scratch,
                        .unused_changes = SL_NEW_ARRAY(scratch, bool, capture->changes.count),
                        .claims = SL_NEW_ARRAY(scratch, sl_claim, capture->draws.count)};
    sl_find_unused_bindings(&search);
    sl_find_idle_commands(&search);
    sl_find_idle_writes(&search);
    sl_find_flip_flops(&search);
    sl_find_repeats(&search);
    sl_find_needless_loads_and_stores(&search);
    sl_find_mergeable_passes(&search);
    sl_find_two_sided_meshes(&search);
    sl_find_cpu_waits(&search);

    SL_SORT(search.findings, compare_findings);
    for (size_t i = 0; i < SL_COUNT(ranking); i++) {
        publish_kind(&search, ranking[i]);
    }
}
