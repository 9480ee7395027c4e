/* Pieces of text for a terminal, or for a file that is read like one. */
#ifndef SL_REPORT_TERMINAL_H
#define SL_REPORT_TERMINAL_H

#include "report/numbers.h"

typedef struct sl_style {
    bool colour;
    bool unicode;
    size_t width; /* in columns; 0 for lines of any length */
} sl_style;

typedef enum sl_ink {
    SL_INK_PLAIN,
    SL_INK_BOLD,
    SL_INK_DIM,
    SL_INK_RED,
    SL_INK_YELLOW,
    SL_INK_GREEN,
    SL_INK_CYAN,
} sl_ink;

/* Start with `sl_page page = {.text.arena = arena, .style = style}`. */
typedef struct sl_page {
    sl_text text;
    sl_style style;
} sl_page;

/* Control characters in what is printed, which may come from anywhere, are made harmless. */
void sl_page_print(sl_page *page, sl_ink ink, const char *format, ...) SL_PRINTF(3);

/* Ends the line, without trailing spaces. */
void sl_page_end_line(sl_page *page);

/* A line of source that starts in column `used`: tabs expanded, and cut at the page's edge. */
void sl_page_source(sl_page *page, sl_ink ink, const char *line, size_t used);

/* Text in exactly this many columns: padded, or cut with a mark. Tabs and newlines are spaces. */
void sl_page_fitted(sl_page *page, sl_ink ink, const char *text, size_t columns);

/* Goes on from column `used` with a space before each word, breaks between words to lines that are
 * indented by `margin`, and ends the last. */
void sl_page_wrapped(sl_page *page, const char *text, size_t used, size_t margin);

/* The line between the numbers and the source. */
const char *sl_page_rule(const sl_page *page);

/* A bar of exactly `columns`, filled by a share from 0 to 1. */
void sl_page_bar(sl_page *page, sl_ink ink, double share, size_t columns);

/* "note: ..." lines. */
void sl_page_notes(sl_page *page, const char *indent, sl_strings notes);

/* The ink for a share of a cost, in percent. */
sl_ink sl_heat(double percent);

/* How wide a terminal shows it, which for most scripts is not its length in bytes. */
size_t sl_columns(const char *text);
size_t sl_character_columns(uint32_t character);

#endif
