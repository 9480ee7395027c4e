/* The report of one frame, as text, as a page and as a trace; and reading one back. */
#ifndef SL_REPORT_FRAME_FRAME_H
#define SL_REPORT_FRAME_FRAME_H

#include "protocol/frame.h"
#include "report/terminal.h"

/* Without `everything`, its length has a bound whatever the frame's size. */
void sl_report_frame(sl_page *page, const sl_frame *frame, bool everything);

/* One page that needs no other file and no network. */
const char *sl_export_frame_html(sl_arena *arena, const sl_frame *frame);

/* The timeline in Chrome's trace event format. */
const char *sl_export_frame_trace(sl_arena *arena, const sl_frame *frame);

/* Whether a document from sl_saved_parse claims to be a frame. */
bool sl_saved_is_frame(const cJSON *json);

/* All of the above can show a frame that passes, whoever wrote it. `name` is for the message. */
bool sl_saved_frame(sl_arena *arena, const char *name, const cJSON *json, sl_frame *frame,
                    sl_error *error);

#endif
