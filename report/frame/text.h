/* What the sections of a frame's text share. In all of them "~" marks a figure that is modelled,
 * and "?" one that could not be had. */
#ifndef SL_REPORT_FRAME_TEXT_H
#define SL_REPORT_FRAME_TEXT_H

#include "report/frame/frame.h"

enum {
    SL_FRAME_TIME_COLUMNS = 10,
    SL_FRAME_NAME_COLUMNS = 48, /* at most */
};

typedef struct sl_frame_text {
    sl_page *page;
    sl_arena *arena;
    const sl_frame *frame;
    bool everything;
    bool timed;   /* some pass is, so things weigh their milliseconds, and not their cycles */
    double total; /* the weight of all passes */
} sl_frame_text;

/* Anything that is ranked, by its place in its list. */
typedef struct sl_ranked {
    size_t index;
    double weight;
    double cost; /* decides between equal weights */
} sl_ranked;
typedef SL_ARRAY(sl_ranked) sl_ranking;

sl_ranked sl_frame_weigh(const sl_frame_text *text, size_t index, double milliseconds, double cost);

/* For qsort: the heaviest first, and equals in their own order. */
int sl_ranked_compare(const void *first, const void *second);

sl_ranking sl_frame_rank_passes(const sl_frame_text *text);
sl_ranking sl_frame_rank_shaders(const sl_frame_text *text);

/* How many of `count` rows to list, where a short report has room for `room`. To say that one is
 * left out would take a row too. */
static inline size_t sl_frame_listed(const sl_frame_text *text, size_t count, size_t room) {
    return text->everything || count <= room + 1 ? count : room;
}

/* How wide to make a column of names, beside others that take `used`. */
size_t sl_frame_name_room(const sl_frame_text *text, size_t longest, size_t used);

/* A user's text on one line, in at most this many columns. */
const char *sl_frame_cut(const sl_frame_text *text, const char *name, size_t columns);

/* "3 shadows": names need not be unique. */
const char *sl_frame_pass_name(const sl_frame_text *text, size_t index);

/* "draw 12 rocks" */
const char *sl_frame_draw_name(const sl_frame_text *text, const sl_frame_pass *pass,
                               const sl_frame_draw *draw);

/* Its file, or else its stage and the start of its ID. */
const char *sl_frame_shader_name(const sl_frame_text *text, const sl_frame_shader *shader);

/* "shadeline profile 9f3c1a2b" */
const char *sl_frame_shader_command(const sl_frame_text *text, const sl_frame_shader *shader);

const char *sl_frame_measured_time(const sl_frame_text *text, const double *milliseconds);
const char *sl_frame_modelled_time(const sl_frame_text *text, bool is_known, double milliseconds);

/* Of the whole frame. It is modelled in any case if no pass is timed. */
const char *sl_frame_share(const sl_frame_text *text, double weight, bool is_modelled);

/* "~12.0% vertex, ~88.0% fragment"; "" without any work. */
const char *sl_frame_work(const sl_frame_text *text, sl_work_shares work);

/* Aligned to the right of its columns. */
void sl_frame_cell(const sl_frame_text *text, sl_ink ink, const char *cell, size_t columns);

/* Starts a section, whose title stands over its first column. */
void sl_frame_title(const sl_frame_text *text, const char *title, size_t columns);

/* As sl_page_wrapped, for words among which are a user's names. */
void sl_frame_go_on(const sl_frame_text *text, const char *words, size_t used, size_t margin);

/* The same from the start of a line. */
void sl_frame_paragraph(const sl_frame_text *text, size_t margin, const char *words);

/* Says what a short report leaves out. */
void sl_frame_more(const sl_frame_text *text, size_t margin, const char *format, ...) SL_PRINTF(3);

/* The sections, in their order. */
void sl_frame_print_summary(const sl_frame_text *text);
void sl_frame_print_passes(const sl_frame_text *text);
void sl_frame_print_shaders(const sl_frame_text *text);
void sl_frame_print_dependencies(const sl_frame_text *text);
void sl_frame_print_resources(const sl_frame_text *text);
void sl_frame_print_state(const sl_frame_text *text);
void sl_frame_print_insights(const sl_frame_text *text);

#endif
