/* What the user is told of a count that has no result yet, or never gets one. */
#include "server/jobs/count.h"

void sl_count_tell_progress(const sl_count *count) {
    uint32_t frames = sl_count_frames(count);
    if (count->activity) {
        sl_request_progress(count->request, "%s", count->activity);
    } else if (!count->runs.count) {
        sl_request_progress(count->request, "waiting for the app to use Vulkan");
    } else if (!frames && sl_count_failed_search(count)) {
        sl_request_progress(count->request, "waiting for a pass called \"%s\"", count->order.pass);
    } else if (!frames && (count->preparing || count->handed_out)) {
        sl_request_progress(count->request, "%zu %s counters; waiting for a frame",
                            count->handed_out,
                            count->handed_out == 1 ? "shader has" : "shaders have");
    } else if (!frames) {
        sl_request_progress(count->request, "waiting for a frame");
    } else if (count->order.capture) {
        sl_request_progress(count->request,
                            "recorded a frame; timing others, and waiting for a later one");
    } else if (count->order.frames) {
        sl_request_progress(count->request, "counted %u of %u frames", frames, count->order.frames);
    } else {
        sl_request_progress(count->request,
                            "counted %u frames; close the app or press Ctrl-C for the report",
                            frames);
    }
}

bool sl_count_explain_nothing(sl_count *count, bool timed_out, sl_error *error) {
    sl_arena *arena = count->context.arena;
    if (count->failure.code) {
        *error = count->failure;
        return false;
    }
    const sl_count_run *searcher = sl_count_failed_search(count);
    if (searcher) {
        return sl_pass_search_refuse(arena, searcher->app, count->order.pass,
                                     searcher->totals.search, error);
    }
    sl_error_code code = timed_out ? SL_ERROR_TIMEOUT : SL_ERROR_NO_APP;
    if (!count->runs.count) {
        return SL_FAIL(error, code,
                       timed_out
                           ? "the app did not use Vulkan in time; --timeout waits longer"
                           : "the app ended without using Vulkan, so there is nothing to measure");
    }
    const sl_count_run *run = count->runs.items[count->runs.count - 1];
    sl_stage stage = count->order.stage;
    const char *what = count->order.shaders.count ? "the shader"
                       : stage ? sl_format(arena, "a %s shader", sl_stage_names[stage])
                               : "any shader";
    const char *why = sl_strings_join(arena, run->totals.notes, "; ");
    return SL_FAIL(error, code,
                   timed_out ? "%s did not draw a frame with %s in time%s%s%s"
                             : "%s ended before it drew a frame with %s%s%s%s",
                   sl_app_title(arena, run->app), what,
                   count->order.skip_frames ? " after the skipped ones" : "", *why ? ": " : "",
                   why);
}
