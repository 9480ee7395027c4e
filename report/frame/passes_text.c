/* The passes as a tree: each with its pipelines, and those with their dearest draws. The rows are
 * gathered first, since the longest name sets the width of all. */
#include "report/frame/text.h"

enum {
    LISTED_PASSES = 12,
    OPENED_PASSES = 4, /* those that show their pipelines */
    LISTED_PIPELINES = 3,
    LISTED_DRAWS = 2,
    BAR_COLUMNS = 6,
    SHARE_COLUMNS = 8,
    DRAWS_COLUMNS = 7,
    COUNT_COLUMNS = 10,
    FIGURE_COLUMNS = SL_FRAME_TIME_COLUMNS + SHARE_COLUMNS + DRAWS_COLUMNS + 3 * COUNT_COLUMNS,
    WIDTH_FOR_BARS = 96,
};

/* A count over draws, of which some may lack it. */
typedef struct tally {
    uint64_t sum;
    bool some_known;
    bool some_unknown;
} tally;

typedef struct counts {
    uint64_t draws;
    tally vertices;
    tally shaded;
    tally fragments;
    tally invocations;
} counts;

typedef struct row {
    size_t depth;
    const char *name;
    const char *remark; /* in place of a name and figures */
    bool computes;
    const char *time;
    double weight;
    counts counts;
} row;
typedef SL_ARRAY(row) rows;

static void add_to_tally(tally *total, const uint64_t *count) {
    total->sum += count ? *count : 0;
    total->some_known = total->some_known || count;
    total->some_unknown = total->some_unknown || !count;
}

static void count_draw(counts *total, const sl_frame_draw *draw) {
    total->draws++;
    add_to_tally(&total->vertices, draw->vertices);
    add_to_tally(&total->shaded, draw->vertices_shaded);
    add_to_tally(&total->fragments, draw->fragments);
    add_to_tally(&total->invocations, draw->invocations);
}

/* Gathering. */

static void add_remark(const sl_frame_text *text, rows *tree, size_t depth, const char *remark) {
    if (*remark) {
        SL_PUSH(text->arena, tree, (row){.depth = depth, .remark = remark});
    }
}

static row modelled_row(const sl_frame_text *text, const sl_frame_pass *pass, double milliseconds,
                        double cost) {
    return (row){.computes = pass->kind == SL_FRAME_PASS_COMPUTE,
                 .time = sl_frame_modelled_time(text, pass->gpu_ms && cost > 0, milliseconds),
                 .weight = cost > 0 ? sl_frame_weigh(text, 0, milliseconds, cost).weight : 0};
}

static const char *shader_remark(const sl_frame_text *text, const sl_frame_shader *shader) {
    sl_arena *arena = text->arena;
    const sl_operations *each = &shader->per_invocation;
    const char *name =
        sl_frame_cut(text, sl_frame_shader_name(text, shader), SL_FRAME_NAME_COLUMNS);
    return !shader->profile ? sl_format(arena, "%s: not counted", name)
           : !shader->invocations
               ? sl_format(arena, "%s: never ran", name)
               : sl_format(arena, "%s: ~%s ALU, ~%s EFU, ~%s tex each", name,
                           sl_amount_text(arena, each->alu), sl_amount_text(arena, each->efu),
                           sl_amount_text(arena, each->texture));
}

static void add_draws(const sl_frame_text *text, rows *tree, const sl_frame_pass *pass,
                      sl_ranking draws) {
    SL_SORT(draws, sl_ranked_compare);
    size_t listed = sl_frame_listed(text, draws.count, LISTED_DRAWS);
    for (size_t i = 0; i < listed; i++) {
        const sl_frame_draw *draw = &pass->draws.items[draws.items[i].index];
        row line = modelled_row(text, pass, draw->modelled_ms, draw->cost);
        line.depth = 2;
        line.name = sl_frame_draw_name(text, pass, draw);
        count_draw(&line.counts, draw);
        SL_PUSH(text->arena, tree, line);
    }
    if (listed < draws.count) {
        add_remark(text, tree, 2,
                   sl_format(text->arena, "and %s more",
                             sl_whole_text(text->arena, draws.count - listed)));
    }
}

static void add_pipeline(const sl_frame_text *text, rows *tree, const sl_frame_pass *pass,
                         const sl_pass_pipeline *part, sl_ranking draws) {
    row line = modelled_row(text, pass, part->modelled_ms, part->cost);
    line.depth = 1;
    line.name = part->pipeline;
    SL_EACH (draw, draws) {
        count_draw(&line.counts, &pass->draws.items[draw->index]);
    }
    if (draws.count == 1) {
        line.name =
            sl_format(text->arena, "%s, %s", line.name,
                      sl_frame_draw_name(text, pass, &pass->draws.items[draws.items->index]));
    }
    SL_PUSH(text->arena, tree, line);
    SL_EACH (shader, text->frame->pipelines.items[part->pipeline_index].shaders) {
        add_remark(text, tree, 2, shader_remark(text, &text->frame->shaders.items[*shader]));
    }
    if (draws.count > 1) {
        add_draws(text, tree, pass, draws);
    }
}

/* `by_pipeline` has a ranking for each of the frame's pipelines, which is empty between calls. */
static void add_pipelines(const sl_frame_text *text, rows *tree, const sl_frame_pass *pass,
                          sl_ranking *by_pipeline) {
    for (size_t i = 0; i < pass->draws.count; i++) {
        const sl_frame_draw *draw = &pass->draws.items[i];
        sl_ranking *draws = &by_pipeline[draw->pipeline_index];
        SL_PUSH(text->arena, draws, sl_frame_weigh(text, i, draw->modelled_ms, draw->cost));
    }
    size_t listed = sl_frame_listed(text, pass->pipelines.count, LISTED_PIPELINES);
    for (size_t i = 0; i < listed; i++) {
        const sl_pass_pipeline *part = &pass->pipelines.items[i];
        add_pipeline(text, tree, pass, part, by_pipeline[part->pipeline_index]);
        by_pipeline[part->pipeline_index] = (sl_ranking){0};
    }
    if (listed < pass->pipelines.count) {
        add_remark(text, tree, 1,
                   sl_format(text->arena, "and %s cheaper pipelines",
                             sl_whole_text(text->arena, pass->pipelines.count - listed)));
    }
    SL_EACH (draw, pass->draws) {
        by_pipeline[draw->pipeline_index] = (sl_ranking){0};
    }
}

static void add_pass(const sl_frame_text *text, rows *tree, sl_ranked ranked) {
    const sl_frame_pass *pass = &text->frame->passes.items[ranked.index];
    row line = {.name = sl_frame_pass_name(text, ranked.index),
                .computes = pass->kind == SL_FRAME_PASS_COMPUTE,
                .time = sl_frame_measured_time(text, pass->gpu_ms),
                .weight = ranked.weight};
    SL_EACH (draw, pass->draws) {
        count_draw(&line.counts, draw);
    }
    SL_PUSH(text->arena, tree, line);
}

static const char *pass_remark(const sl_frame_text *text, const sl_frame_pass *pass) {
    const char *work = sl_frame_work(text, pass->work);
    return pass->kind == SL_FRAME_PASS_COMPUTE ? ""
                                               : sl_format(text->arena, "%ux%u%s%s", pass->width,
                                                           pass->height, *work ? "; " : "", work);
}

static rows gather(const sl_frame_text *text) {
    sl_ranking ranking = sl_frame_rank_passes(text);
    size_t listed = sl_frame_listed(text, ranking.count, LISTED_PASSES);
    size_t opened = sl_frame_listed(text, ranking.count, OPENED_PASSES);
    sl_ranking *by_pipeline = SL_NEW_ARRAY(text->arena, sl_ranking, text->frame->pipelines.count);
    rows tree = {0};
    double rest = 0;
    for (size_t i = 0; i < ranking.count; i++) {
        const sl_frame_pass *pass = &text->frame->passes.items[ranking.items[i].index];
        if (i >= listed) {
            rest += ranking.items[i].weight;
            continue;
        }
        add_pass(text, &tree, ranking.items[i]);
        if (i < opened) {
            add_remark(text, &tree, 1, pass_remark(text, pass));
            add_pipelines(text, &tree, pass, by_pipeline);
        }
    }
    if (listed < ranking.count) {
        add_remark(text, &tree, 0,
                   sl_format(text->arena, "and %s cheaper passes%s%s",
                             sl_whole_text(text->arena, ranking.count - listed),
                             rest > 0 ? ", together " : "", sl_frame_share(text, rest, false)));
    }
    return tree;
}

/* Printing. */

/* Exact while it fits its column. */
static const char *tally_text(sl_arena *arena, tally count) {
    if (count.some_unknown && !count.some_known) {
        return "?";
    }
    const char *sum = count.sum < (count.some_unknown ? 1000000 : 10000000)
                          ? sl_whole_text(arena, count.sum)
                          : sl_amount_text(arena, (double)count.sum);
    return count.some_unknown ? sl_format(arena, "%s+?", sum) : sum;
}

static void print_counts(const sl_frame_text *text, const row *line) {
    sl_arena *arena = text->arena;
    const counts *all = &line->counts;
    sl_frame_cell(text, SL_INK_PLAIN, line->depth < 2 ? sl_whole_text(arena, all->draws) : "",
                  DRAWS_COLUMNS);
    if (line->computes) {
        sl_frame_cell(text, SL_INK_PLAIN,
                      sl_format(arena, "%s invocations", tally_text(arena, all->invocations)),
                      (size_t)3 * COUNT_COLUMNS);
        return;
    }
    sl_frame_cell(text, SL_INK_PLAIN, tally_text(arena, all->vertices), COUNT_COLUMNS);
    sl_frame_cell(text, SL_INK_PLAIN, tally_text(arena, all->shaded), COUNT_COLUMNS);
    sl_frame_cell(text, SL_INK_PLAIN, tally_text(arena, all->fragments), COUNT_COLUMNS);
}

static void print_row(const sl_frame_text *text, const row *line, size_t room, size_t bar) {
    static const sl_ink inks[] = {SL_INK_CYAN, SL_INK_PLAIN, SL_INK_PLAIN};
    size_t margin = 2 + 2 * line->depth;
    if (line->remark) {
        size_t width = room + FIGURE_COLUMNS + bar;
        sl_frame_more(text, margin, "%s", sl_frame_cut(text, line->remark, width - margin));
        return;
    }
    double share = line->weight > 0 ? line->weight / text->total : 0;
    sl_page_print(text->page, SL_INK_PLAIN, "%*s", (int)margin, "");
    sl_page_fitted(text->page, inks[line->depth], line->name, room - margin);
    sl_frame_cell(text, line->depth ? SL_INK_PLAIN : SL_INK_BOLD, line->time,
                  SL_FRAME_TIME_COLUMNS);
    sl_frame_cell(text, sl_heat(100 * share), sl_frame_share(text, line->weight, line->depth),
                  SHARE_COLUMNS);
    if (bar) {
        sl_page_print(text->page, SL_INK_PLAIN, " ");
        sl_page_bar(text->page, sl_heat(100 * share), share, bar - 1);
    }
    print_counts(text, line);
    sl_page_end_line(text->page);
}

void sl_frame_print_passes(const sl_frame_text *text) {
    rows tree = gather(text);
    if (!tree.count) {
        return;
    }
    size_t longest = 0;
    SL_EACH (line, tree) {
        longest = SL_MAX(longest, line->name ? 2 + 2 * line->depth + sl_columns(line->name) : 0);
    }
    size_t width = text->page->style.width;
    size_t bar = !width || width >= WIDTH_FOR_BARS ? 1 + BAR_COLUMNS : 0;
    size_t room = sl_frame_name_room(text, longest, FIGURE_COLUMNS + bar);
    sl_frame_title(text, "Passes", room);
    sl_page_print(text->page, SL_INK_DIM, "%*s%*s%*s%*s%*s%*s", SL_FRAME_TIME_COLUMNS, "GPU time",
                  SHARE_COLUMNS, "share", (int)bar + DRAWS_COLUMNS, "draws", COUNT_COLUMNS,
                  "vertices", COUNT_COLUMNS, "shaded", COUNT_COLUMNS, "fragments");
    sl_page_end_line(text->page);
    SL_EACH (line, tree) {
        print_row(text, line, room, bar);
    }
}
