#include "server/cli/output.h"

#include "base/clock.h"
#include "base/path.h"

#include <langinfo.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

static bool progress_is_shown;

static bool is_terminal(FILE *stream) {
    return isatty(fileno(stream)) && !sl_string_equal(getenv("TERM"), "dumb");
}

sl_page sl_page_for(sl_arena *arena, FILE *stream) {
    const char *no_colour = getenv("NO_COLOR");
    struct winsize size = {0};
    ioctl(fileno(stream), TIOCGWINSZ, &size);
    return (sl_page){.text.arena = arena,
                     .style = {.colour = is_terminal(stream) && !(no_colour && *no_colour),
                               .unicode = sl_string_equal(nl_langinfo(CODESET), "UTF-8"),
                               .width = size.ws_col}};
}

void sl_show_page(const sl_page *page, FILE *stream) {
    if (progress_is_shown) {
        fputs("\r\033[K", stderr);
        progress_is_shown = false;
    }
    fputs(sl_text_string(&page->text), stream);
    fflush(stream);
}

void sl_show_json(sl_arena *arena, const sl_type *type, const void *document) {
    sl_page page = {.text.arena = arena};
    cJSON *json = sl_json_adopt(arena, sl_json_encode(type, document));
    sl_text_format(&page.text, "%s\n", sl_json_print(arena, json, true));
    sl_show_page(&page, stdout);
}

void sl_show_notes(sl_arena *arena, sl_strings notes) {
    sl_page page = sl_page_for(arena, stderr);
    sl_page_notes(&page, "shadeline: ", notes);
    sl_show_page(&page, stderr);
}

void sl_show_note(sl_arena *arena, const char *note) {
    sl_show_notes(arena, (sl_strings){&note, 1, 0});
}

void sl_show_diagnostics(sl_arena *arena, const char *directory, sl_diagnostics diagnostics) {
    sl_page page = sl_page_for(arena, stderr);
    SL_EACH (diagnostic, diagnostics) {
        sl_page_print(&page, SL_INK_BOLD, "%s%s:", sl_path_shorten(diagnostic->file, directory),
                      diagnostic->line ? sl_format(arena, ":%u", diagnostic->line) : "");
        sl_page_print(&page, diagnostic->warning ? SL_INK_YELLOW : SL_INK_RED,
                      " %s:", diagnostic->warning ? "warning" : "error");
        sl_page_print(&page, SL_INK_PLAIN, " %s\n", diagnostic->message);
    }
    sl_show_page(&page, stderr);
}

const char *sl_shorten_paths(sl_arena *arena, const char *message, const char *directory) {
    const char *prefix = sl_format(arena, "%s/", directory);
    sl_text text = {.arena = arena};
    for (const char *next = message; *next;) {
        if (sl_starts_with(next, prefix) && (next == message || strchr(" \n", next[-1]))) {
            next += strlen(prefix);
        } else {
            sl_text_append_bytes(&text, next++, 1);
        }
    }
    return sl_text_string(&text);
}

void sl_show_error(sl_arena *arena, const char *directory, const sl_error *error) {
    sl_page page = sl_page_for(arena, stderr);
    const char *message = sl_shorten_paths(arena, error->message, directory);
    bool has_place = error->code == SL_ERROR_COMPILE ||
                     (error->code == SL_ERROR_PROJECT && strstr(message, ": error: "));
    if (!has_place) {
        message = sl_format(arena, "shadeline: error: %s", message);
    }
    sl_strings lines = sl_string_split(arena, message, '\n');
    SL_EACH (line, lines) {
        static const char mark[] = " error:";
        const char *found = strstr(*line, mark);
        if (found) {
            sl_page_print(&page, SL_INK_BOLD, "%.*s", (int)(found - *line), *line);
            sl_page_print(&page, SL_INK_RED, mark);
        }
        sl_page_print(&page, SL_INK_PLAIN, "%s\n", found ? found + strlen(mark) : *line);
    }
    sl_show_page(&page, stderr);
}

void sl_show_progress(const char *message) {
    static double next;
    bool terminal = is_terminal(stderr);
    double now = sl_clock_now();
    if (next == 0) {
        next = now + (terminal ? 0.5 : 5);
    }
    if (now < next) {
        return;
    }
    next = now + (terminal ? 0.1 : 5);
    sl_page page = sl_page_for(sl_arena_create(), stderr);
    sl_page_source(&page, SL_INK_DIM, sl_format(page.text.arena, "shadeline: %s", message), 1);
    /* The cursor goes back to the start, so that an app's own output overwrites the line. */
    sl_text_append(&page.text, terminal ? "\r" : "\n");
    sl_show_page(&page, stderr);
    progress_is_shown = terminal;
    sl_arena_destroy(page.text.arena);
}

void sl_show_progress_message(sl_arena *arena, const sl_message *message) {
    sl_progress progress;
    sl_error ignored;
    if (sl_message_calls(message, &sl_method_progress) &&
        sl_message_params(arena, message, &sl_method_progress, &progress, &ignored)) {
        sl_show_progress(progress.message);
    }
}
