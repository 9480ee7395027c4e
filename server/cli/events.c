#include "server/cli/events.h"

#include "base/clock.h"
#include "base/path.h"
#include "server/cli/output.h"

#include <string.h>
#include <xxhash.h>

void sl_describe_swap(sl_page *page, const char *directory, const sl_swapped *swapped,
                      bool reverted) {
    if (reverted && !swapped->apps.count) {
        sl_page_print(page, SL_INK_PLAIN, "%s has no edit to revert\n", swapped->id);
        return;
    }
    sl_page_print(page, SL_INK_GREEN, reverted ? "reverted" : "swapped");
    if (!reverted) {
        sl_page_print(page, SL_INK_PLAIN, " %s into", sl_path_shorten(swapped->file, directory));
    }
    sl_page_print(page, SL_INK_PLAIN, " %s in %s", swapped->id,
                  sl_strings_join(page->text.arena, swapped->apps, ", "));
    sl_page_print(page, SL_INK_DIM, " (%u pipeline%s%s)", swapped->pipelines,
                  swapped->pipelines == 1 ? "" : "s",
                  reverted
                      ? ""
                      : sl_format(page->text.arena, "; server %.0f ms, driver %.0f ms",
                                  1000 * swapped->server_seconds, 1000 * swapped->driver_seconds));
    sl_page_end_line(page);
}

static uint64_t hash_of(const char *text) {
    return text ? XXH64(text, strlen(text), 0) : 1;
}

static bool is_repeated(sl_event_history *history, const char *message) {
    uint64_t hash = hash_of(message);
    bool repeated = hash == history->last_error && sl_clock_now() < history->last_error_at + 0.3;
    history->last_error = hash;
    history->last_error_at = sl_clock_now();
    return repeated;
}

void sl_event_error(const sl_event *event, sl_error *error) {
    const char *message = event->message ? event->message : "";
    sl_error_set(error, strstr(message, ": error: ") ? SL_ERROR_COMPILE : SL_ERROR_MISMATCH, "%s",
                 message);
}

static void show_failure(sl_event_history *history, sl_arena *arena, const char *directory,
                         const sl_event *event) {
    sl_error error;
    sl_event_error(event, &error);
    history->broken_file = event->kind == SL_EVENT_ERROR ? hash_of(event->file) : 0;
    if (!is_repeated(history, error.message)) {
        sl_show_error(arena, directory, &error);
    }
}

void sl_show_event(sl_event_history *history, sl_arena *arena, const char *directory,
                   const sl_event *event) {
    sl_page page = sl_page_for(arena, stderr);
    switch (event->kind) {
    case SL_EVENT_ERROR:
    case SL_EVENT_REFUSED:
        show_failure(history, arena, directory, event);
        break;
    case SL_EVENT_SAVED:
        if (history->broken_file == hash_of(event->file)) {
            history->broken_file = 0;
            sl_page_print(&page, SL_INK_PLAIN, "shadeline: %s compiles again\n",
                          sl_path_shorten(event->file, directory));
        }
        /* fall through */
    case SL_EVENT_GUARD:
        sl_show_diagnostics(arena, directory, event->diagnostics);
        break;
    case SL_EVENT_NOTE:
        sl_show_note(arena, event->message);
        break;
    case SL_EVENT_UNBOUND:
        sl_page_print(
            &page, SL_INK_PLAIN,
            "shadeline: %s was saved, but is not known as the source of a running shader; "
            "`shadeline shaders` lists them, and `shadeline bind ID FILE` names its own\n",
            sl_path_shorten(event->file, directory));
        break;
    case SL_EVENT_SWAPPED:
    case SL_EVENT_REVERTED:
        sl_page_print(&page, SL_INK_PLAIN, "shadeline: ");
        sl_describe_swap(&page, directory, event->swap, event->kind == SL_EVENT_REVERTED);
        sl_page_notes(&page, "shadeline: ", event->swap->notes);
        break;
    }
    sl_show_page(&page, stderr);
}
