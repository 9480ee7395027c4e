#include "report/listing.h"

#include "base/index.h"
#include "report/naming.h"

#include <string.h>

enum {
    HOTTEST = 5,
    BAR_WIDTH = 8,
    CONTEXT = 2,                               /* lines that stay on either side of a warm one */
    SHORTEST_FOLD = 6,                         /* lines */
    SHORT_FILE = 30,                           /* lines: never folded */
    NUMBERS_WIDTH = 6 + 1 + BAR_WIDTH + 4 * 6, /* of what is always left of the line number */
    EXTRA_WIDTH = 7,
    LANES_WIDTH = 6,
    HEADING_ROWS = 2,
};

static const double warm_percent = 0.5;
static const double notable_lane_use = 0.9;

typedef struct listing {
    sl_page *page;
    sl_arena *arena;
    const sl_shader_profile *shader;
    double highest; /* percent, which fills a bar */
    bool has_calls;
    bool has_idle_lanes;
    int number_width;
} listing;

static bool calls(const sl_line_profile *line) {
    return line->percent_inclusive >= line->percent + 0.05;
}

static listing begin(sl_page *page, const sl_shader_profile *shader) {
    listing state = {page, page->text.arena, shader, .number_width = 4};
    SL_EACH (line, shader->lines) {
        state.highest = SL_MAX(state.highest, line->percent);
        state.has_calls = state.has_calls || calls(line);
        state.has_idle_lanes =
            state.has_idle_lanes || (line->percent > 0 && line->lane_use < notable_lane_use);
        state.number_width =
            SL_MAX(state.number_width, (int)strlen(sl_format(state.arena, "%u", line->line)));
    }
    return state;
}

static void print_share(const listing *state, double percent) {
    sl_page_print(state->page, sl_heat(percent), "%6s",
                  percent > 0 ? sl_percent_text(state->arena, percent) : "");
    sl_page_print(state->page, SL_INK_PLAIN, " ");
    sl_page_bar(state->page, sl_heat(percent), state->highest > 0 ? percent / state->highest : 0,
                BAR_WIDTH);
}

/* The hottest lines. */

static int compare_percents(const void *a, const void *b) {
    const sl_line_profile *first = *(const sl_line_profile *const *)a;
    const sl_line_profile *second = *(const sl_line_profile *const *)b;
    return first->percent != second->percent ? (first->percent < second->percent ? 1 : -1)
                                             : (first > second) - (first < second);
}

void sl_listing_hottest(sl_page *page, const sl_shader_profile *shader) {
    listing state = begin(page, shader);
    SL_ARRAY(const sl_line_profile *) ranked = {0};
    SL_EACH (line, shader->lines) {
        if (line->percent > 0) {
            SL_PUSH(state.arena, &ranked, line);
        }
    }
    SL_SORT(ranked, compare_percents);
    ranked.count = SL_MIN(ranked.count, (size_t)HOTTEST);
    const char **texts = sl_line_texts(state.arena, shader);
    size_t place_width = 0;
    SL_EACH (line, ranked) {
        place_width = SL_MAX(place_width,
                             sl_columns(sl_place_text(state.arena, (*line)->file, (*line)->line)));
    }
    if (ranked.count) {
        sl_page_print(page, SL_INK_PLAIN, "\n");
        sl_page_print(page, SL_INK_BOLD, "Hottest lines");
        sl_page_end_line(page);
    }
    SL_EACH (line, ranked) {
        print_share(&state, (*line)->percent);
        sl_page_print(page, SL_INK_PLAIN, " ");
        sl_page_fitted(page, SL_INK_CYAN, sl_place_text(state.arena, (*line)->file, (*line)->line),
                       place_width);
        sl_page_print(page, SL_INK_PLAIN, "  ");
        const char *text = texts[*line - shader->lines.items];
        sl_page_source(page, SL_INK_PLAIN, text ? text : "",
                       6 + 1 + BAR_WIDTH + 1 + place_width + 2);
        sl_page_end_line(page);
    }
}

/* The listing. */

static size_t numbers_width(const listing *state) {
    return NUMBERS_WIDTH + (state->has_calls ? EXTRA_WIDTH : 0) +
           (state->has_idle_lanes ? LANES_WIDTH : 0);
}

static void print_heading(const listing *state, const char *name) {
    sl_page *page = state->page;
    sl_page_print(page, SL_INK_PLAIN, "\n");
    sl_page_print(page, SL_INK_DIM, "%6s %*s%s%6s%s%6s%6s%6s %*s %s", "cost", BAR_WIDTH, "",
                  state->has_calls ? " +calls" : "", "hits", state->has_idle_lanes ? " lanes" : "",
                  "ALU", "EFU", "tex", state->number_width, "", sl_page_rule(page));
    sl_page_print(page, SL_INK_BOLD, " %s", name);
    sl_page_end_line(page);
}

static void print_per_invocation(const listing *state, sl_ink ink, uint64_t total, bool even_zero) {
    sl_page_print(state->page, ink, "%6s",
                  total || even_zero ? sl_each_text(state->arena, state->shader, (double)total)
                                     : "");
}

static void print_lane_use(const listing *state, const sl_line_profile *line) {
    const char *text =
        line->lane_use < 0.005 ? "<1%" : sl_format(state->arena, "%.0f%%", 100 * line->lane_use);
    sl_page_print(state->page, line->lane_use < 0.5 ? SL_INK_YELLOW : SL_INK_DIM, "%*s",
                  LANES_WIDTH, line->hits ? text : "");
}

static void print_margin(const listing *state, const char *number) {
    sl_page_print(state->page, SL_INK_DIM, " %*s %s", state->number_width, number,
                  sl_page_rule(state->page));
    sl_page_print(state->page, SL_INK_PLAIN, " ");
}

static void print_line(const listing *state, const sl_line_profile *line, size_t number,
                       const char *text) {
    sl_page *page = state->page;
    if (line) {
        print_share(state, line->percent);
        if (state->has_calls) {
            sl_page_print(page, SL_INK_CYAN, "%*s", EXTRA_WIDTH,
                          calls(line) ? sl_percent_text(state->arena, line->percent_inclusive)
                                      : "");
        }
        print_per_invocation(state, SL_INK_DIM, line->hits, line->line);
        if (state->has_idle_lanes) {
            print_lane_use(state, line);
        }
        print_per_invocation(state, SL_INK_PLAIN, line->mix.alu, false);
        print_per_invocation(state, SL_INK_PLAIN, line->mix.efu, false);
        print_per_invocation(state, SL_INK_PLAIN, line->mix.texture, false);
    } else {
        sl_page_print(page, SL_INK_PLAIN, "%*s", (int)numbers_width(state), "");
    }
    print_margin(state, number ? sl_format(state->arena, "%zu", number) : "");
    sl_ink ink = line && !line->hits ? SL_INK_DIM : SL_INK_PLAIN;
    sl_page_source(page, ink, text, numbers_width(state) + (size_t)state->number_width + 4);
    sl_page_end_line(page);
}

static void print_fold(const listing *state, const sl_line_profile *const *lines, size_t count) {
    double percent = 0;
    for (size_t i = 0; i < count; i++) {
        percent += lines[i] ? lines[i]->percent : 0;
    }
    sl_page *page = state->page;
    sl_page_print(page, SL_INK_DIM, "%6s%*s",
                  percent > 0 ? sl_percent_text(state->arena, percent) : "",
                  (int)numbers_width(state) - 6, "");
    print_margin(state, "");
    sl_page_print(page, SL_INK_DIM, "%s %zu lines", page->style.unicode ? "⋯" : "...", count);
    sl_page_end_line(page);
}

static bool *choose_shown(sl_arena *arena, const sl_line_profile *const *lines, size_t count,
                          bool unfolded) {
    bool *shown = SL_NEW_ARRAY(arena, bool, count);
    for (size_t i = 0; i < count; i++) {
        if (unfolded || count <= SHORT_FILE ||
            (lines[i] && lines[i]->percent_inclusive >= warm_percent)) {
            for (size_t near = i - SL_MIN(i, (size_t)CONTEXT); near < count && near <= i + CONTEXT;
                 near++) {
                shown[near] = true;
            }
        }
    }
    return shown;
}

typedef struct listed_file {
    sl_profile_file source;
    SL_ARRAY(const sl_line_profile *) lines;
} listed_file;
typedef SL_ARRAY(listed_file) listed_files;

static void print_text(const listing *state, const listed_file *file, sl_strings text,
                       bool unfolded) {
    const sl_line_profile **lines = SL_NEW_ARRAY(state->arena, const sl_line_profile *, text.count);
    SL_EACH (line, file->lines) {
        if ((*line)->line && (*line)->line <= text.count) {
            lines[(*line)->line - 1] = *line;
        }
    }
    const bool *shown = choose_shown(state->arena, lines, text.count, unfolded);
    for (size_t i = 0; i < text.count;) {
        size_t cold = 0;
        while (i + cold < text.count && !shown[i + cold]) {
            cold++;
        }
        if (cold >= SHORTEST_FOLD) {
            print_fold(state, lines + i, cold);
            i += cold;
        } else {
            print_line(state, lines[i], i + 1, text.items[i]);
            i++;
        }
    }
}

static void print_file(const listing *state, const listed_file *file, bool unfolded) {
    /* Text in angle brackets is a compiler's own, and of interest only if it costs something. */
    const char *name = file->source.file;
    bool made_up = !*name || *name == '<';
    bool wanted = false;
    SL_EACH (line, file->lines) {
        wanted = wanted || !made_up || (*line)->percent > 0;
    }
    if (!wanted) {
        return;
    }
    sl_strings text = sl_text_lines(state->arena, file->source.text);
    print_heading(state, *name ? name : "(no line)");
    print_text(state, file, text, unfolded);
    SL_EACH (line, file->lines) {
        if (!(*line)->line || (*line)->line > text.count) {
            print_line(state, *line, (*line)->line, "");
        }
    }
}

/* The shader's files with their lines, and last the lines that are in none. */
static listed_files list_files(sl_arena *arena, const sl_shader_profile *shader) {
    sl_string_index names = {0};
    listed_files files = {0};
    SL_EACH (file, shader->files) {
        if (sl_index_add(arena, &names, file->file)) {
            SL_PUSH(arena, &files, {.source = *file});
        }
    }
    if (sl_index_add(arena, &names, "")) {
        SL_PUSH(arena, &files, {.source.file = ""});
    }
    SL_EACH (line, shader->lines) {
        size_t number;
        if (sl_index_find(&names, line->file, &number)) {
            SL_PUSH(arena, &files.items[number].lines, line);
        }
    }
    return files;
}

void sl_listing_fit(sl_page *page, const sl_shader_profile *shader, size_t rows) {
    listing state = begin(page, shader);
    SL_ARRAY(const sl_line_profile *) ranked = {0};
    SL_EACH (line, shader->lines) {
        SL_PUSH(state.arena, &ranked, line);
    }
    SL_SORT(ranked, compare_percents);
    bool *shown = SL_NEW_ARRAY(state.arena, bool, shader->lines.count);
    sl_strings files = {0};
    SL_EACH (line, ranked) {
        size_t needed = sl_strings_contain(files, (*line)->file) ? 1 : 1 + HEADING_ROWS;
        if (needed > rows || (*line)->percent <= 0) {
            break;
        }
        rows -= needed;
        sl_strings_add(state.arena, &files, (*line)->file);
        shown[*line - shader->lines.items] = true;
    }
    const char **texts = sl_line_texts(state.arena, shader);
    const char *file = NULL;
    SL_EACH (line, shader->lines) {
        if (shown[line - shader->lines.items]) {
            if (!sl_string_equal(file, line->file)) {
                file = line->file;
                print_heading(&state, *file ? file : "(no line)");
            }
            const char *text = texts[line - shader->lines.items];
            print_line(&state, line, line->line, text ? text : "");
        }
    }
}

void sl_listing_print(sl_page *page, const sl_shader_profile *shader, bool unfolded) {
    listing state = begin(page, shader);
    listed_files files = list_files(state.arena, shader);
    SL_EACH (file, files) {
        print_file(&state, file, unfolded);
    }
}
