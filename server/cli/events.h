/* What happens on saves, in words. */
#ifndef SL_SERVER_CLI_EVENTS_H
#define SL_SERVER_CLI_EVENTS_H

#include "protocol/requests.h"
#include "report/terminal.h"

/* Start it zeroed. */
typedef struct sl_event_history {
    uint64_t last_error; /* a hash, so that a fault in a shared file is shown once */
    double last_error_at;
    uint64_t broken_file; /* a hash of the path whose last save did not compile */
} sl_event_history;

/* On standard error, with paths as seen from `directory`. */
void sl_show_event(sl_event_history *history, sl_arena *arena, const char *directory,
                   const sl_event *event);

/* That of an SL_EVENT_ERROR or SL_EVENT_REFUSED. */
void sl_event_error(const sl_event *event, sl_error *error);

/* One line: "swapped a.frag into 9f3c... in vkcube: 1 pipeline, 31 ms". */
void sl_describe_swap(sl_page *page, const char *directory, const sl_swapped *swapped,
                      bool reverted);

#endif
