#include "report/terminal.h"

#include "base/utf8.h"

#include <math.h>
#include <string.h>
#include <wchar.h>

enum {
    TAB_WIDTH = 4,
    LEAST_SOURCE_WIDTH = 24,
};

void sl_page_print(sl_page *page, sl_ink ink, const char *format, ...) {
    /* The terminal's own palette, which its user has made legible on their background. */
    static const char *const codes[] = {
        [SL_INK_BOLD] = "1",    [SL_INK_DIM] = "2",    [SL_INK_RED] = "1;31",
        [SL_INK_YELLOW] = "33", [SL_INK_GREEN] = "32", [SL_INK_CYAN] = "36",
    };
    sl_text raw = {.arena = page->text.arena};
    va_list arguments;
    va_start(arguments, format);
    sl_text_format_list(&raw, format, arguments);
    va_end(arguments);
    const char *safe = sl_utf8_printable(raw.arena, raw.data);
    if (page->style.colour && ink != SL_INK_PLAIN && safe[strspn(safe, " ")]) {
        sl_text_format(&page->text, "\033[%sm%s\033[0m", codes[ink], safe);
    } else {
        sl_text_append(&page->text, safe);
    }
}

void sl_page_end_line(sl_page *page) {
    sl_text *text = &page->text;
    while (text->length && text->data[text->length - 1] == ' ') {
        text->length--;
    }
    sl_text_append(text, "\n");
}

size_t sl_character_columns(uint32_t character) {
    int columns = wcwidth((wchar_t)character);
    return columns < 0 ? 1 : (size_t)columns;
}

size_t sl_columns(const char *text) {
    size_t columns = 0;
    while (*text) {
        columns += sl_character_columns(sl_utf8_next(&text));
    }
    return columns;
}

static const char *cut_mark(const sl_page *page) {
    return page->style.unicode ? "…" : ">";
}

const char *sl_page_rule(const sl_page *page) {
    return page->style.unicode ? "│" : "|";
}

void sl_page_source(sl_page *page, sl_ink ink, const char *line, size_t used) {
    size_t width = page->style.width;
    size_t room = !width                              ? SIZE_MAX
                  : width > used + LEAST_SOURCE_WIDTH ? width - used
                                                      : LEAST_SOURCE_WIDTH;
    sl_text shown = {.arena = page->text.arena};
    for (size_t column = 0; *line;) {
        const char *start = line;
        uint32_t character = sl_utf8_next(&line);
        size_t columns =
            character == '\t' ? TAB_WIDTH - column % TAB_WIDTH : sl_character_columns(character);
        column += columns;
        if (column > room || (column == room && *line)) {
            sl_text_append(&shown, cut_mark(page));
            break;
        }
        if (character == '\t') {
            sl_text_format(&shown, "%*s", (int)columns, "");
        } else {
            sl_text_append_bytes(&shown, start, (size_t)(line - start));
        }
    }
    sl_page_print(page, ink, "%s", sl_text_string(&shown));
}

void sl_page_fitted(sl_page *page, sl_ink ink, const char *text, size_t columns) {
    bool is_cut = columns && sl_columns(text) > columns;
    sl_text shown = {.arena = page->text.arena};
    size_t used = is_cut;
    while (*text) {
        const char *start = text;
        uint32_t character = sl_utf8_next(&text);
        if (used + sl_character_columns(character) > columns) {
            break;
        }
        used += sl_character_columns(character);
        bool is_blank = character == '\t' || character == '\n';
        sl_text_append_bytes(&shown, is_blank ? " " : start, (size_t)(text - start));
    }
    sl_page_print(page, ink, "%s%s", sl_text_string(&shown), is_cut ? cut_mark(page) : "");
    sl_page_print(page, SL_INK_PLAIN, "%*s", (int)(columns - used), "");
}

void sl_page_wrapped(sl_page *page, const char *text, size_t used, size_t margin) {
    while (*text) {
        size_t length = strcspn(text, " ");
        const char *word = sl_string_slice(page->text.arena, text, length);
        size_t columns = 1 + sl_columns(word);
        if (page->style.width && used + columns > page->style.width && used > margin) {
            sl_page_end_line(page);
            used = margin ? margin - 1 : 0;
            sl_page_print(page, SL_INK_PLAIN, "%*s%s", (int)margin, "", word);
        } else {
            sl_page_print(page, SL_INK_PLAIN, " %s", word);
        }
        used += columns;
        text += length + strspn(text + length, " ");
    }
    sl_page_end_line(page);
}

void sl_page_bar(sl_page *page, sl_ink ink, double share, size_t columns) {
    static const char *const eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
    size_t steps = page->style.unicode ? 8 : 1;
    size_t left = (size_t)lround(fmin(fmax(share, 0), 1) * (double)(columns * steps));
    sl_text bar = {.arena = page->text.arena};
    size_t drawn = 0;
    for (; left; drawn++) {
        size_t part = SL_MIN(left, steps);
        sl_text_append(&bar, page->style.unicode ? eighths[part] : "#");
        left -= part;
    }
    sl_page_print(page, ink, "%s", sl_text_string(&bar));
    sl_page_print(page, SL_INK_PLAIN, "%*s", (int)(columns - drawn), "");
}

void sl_page_notes(sl_page *page, const char *indent, sl_strings notes) {
    SL_EACH (note, notes) {
        sl_page_print(page, SL_INK_YELLOW, "%snote:", indent);
        sl_page_print(page, SL_INK_PLAIN, " %s\n", *note);
    }
}

sl_ink sl_heat(double percent) {
    return percent >= 10    ? SL_INK_RED
           : percent >= 3   ? SL_INK_YELLOW
           : percent >= 0.5 ? SL_INK_GREEN
                            : SL_INK_DIM;
}
