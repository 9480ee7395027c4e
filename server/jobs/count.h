/* Counting in apps: handing them counted modules, and collecting their totals. */
#ifndef SL_SERVER_JOBS_COUNT_H
#define SL_SERVER_JOBS_COUNT_H

#include "protocol/capture.h"
#include "server/jobs/meter.h"
#include "server/jobs/subject.h"
#include "server/jobs/timing.h"

/* A shader as it was handed to one device. */
typedef struct sl_counted {
    sl_arena *arena; /* which owns the rest */
    sl_subject subject;
    sl_device device;
    uint64_t module_hash; /* equal hashes mean that totals can be added up */
    const cJSON *memo;    /* of the edit that was in place, or NULL */
} sl_counted;

/* What a shader of a profile was priced from. */
typedef struct sl_priced {
    const sl_counted *counted;
    sl_tally tally;
    sl_app *app; /* one that ran it */
} sl_priced;

/* The count in one app. */
typedef struct sl_count_run {
    struct sl_count *count;
    sl_app *app;
    uint32_t job;
    SL_ARRAY(sl_counted) shaders;
    sl_arena *totals_arena;
    sl_app_counters totals; /* the latest */
    sl_timing *timing;      /* of the frames that follow, or NULL */
    sl_metering *metering;  /* of the frames around those that are captured, or NULL */
    sl_arena *capture_arena;
    const sl_packed_capture *capture; /* the best so far, or NULL */
} sl_count_run;

/* Answers an app's request for a module, with one whose totals the caller reads itself. */
typedef bool sl_module_maker(void *context, const sl_count_run *run, const sl_app_instrument *asked,
                             sl_arena *arena, sl_replacement *replacement, sl_error *error);

/* Fill in the first part and zero the rest. It lives in its context's arena. */
typedef struct sl_count {
    sl_context context;
    sl_request *request;
    const char *launch;
    const char *file;               /* that the user asked about, or NULL */
    const struct sl_edit *stand_in; /* for the one shader of the order, or NULL */
    sl_app_count order;
    double deadline; /* SL_NEVER to give up only for want of progress */

    /* Has frames timed after the counted ones, for the same shaders and pass; or NULL. */
    const sl_app_time *timing;

    const sl_app_meter *meter; /* has the frames metered that are not counted; or NULL */

    const sl_count_run *resumes; /* of an order that rests, in the same app; or NULL */
    bool yields;                 /* it ends early if anyone else claims the app */

    sl_module_maker *make; /* NULL for the shader with counters */
    void *make_context;
    const char *activity; /* shown as the progress, or NULL for the count's own */

    SL_ARRAY(sl_count_run *) runs;
    sl_error failure; /* the last reason why a shader could not be counted */
    size_t handed_out;
    size_t failed;
    size_t preparing;
    bool stopped;
    bool gave_way;
    double progressed_at;
    sl_signal stirred;
    SL_ARRAY(sl_priced) priced; /* by shader of the profile, after sl_count_price */
    sl_model_sheet model;       /* likewise */
    struct sl_count *prev, *next;
} sl_count;

/* Counts in the app, or with NULL in the apps of the launch, until the order is met, the client
 * says stop, or time runs out. Afterwards the apps run their own shaders again. It fails if there
 * is not a single frame to report. A request that a stop should end even before this has begun to
 * count marks itself as `preparing`. */
bool sl_count_run_to_end(sl_count *count, sl_app *app, sl_error *error);

/* Whether that failed because the app is ending or has ended. */
bool sl_count_lost_app(const sl_app *app, const sl_error *error);

/* Frees the tallies of a run that has ended, ahead of the count itself. */
void sl_count_drop_totals(sl_count_run *run);

/* Over all the apps, as their totals are. */
uint32_t sl_count_frames(const sl_count *count);

/* Whether a loop of a shader that it names ran into its limit. Nothing is timed then. */
bool sl_count_has_tripped(const sl_count *count);

/* What `timing` gave. Each of `wanted` has an entry, unless nothing was to be timed. */
sl_shader_times sl_count_times(const sl_count *count, sl_strings wanted);

/* Only the tally's ID, and its values for the constants that the shader has. */
sl_tally sl_tally_narrow(sl_arena *arena, const sl_counted *counted, const sl_tally *tally);

/* Equal for the tallies of one shader with the same values for the constants that it has. */
const char *sl_tally_variant(sl_arena *arena, const sl_counted *counted, const sl_tally *tally);

/* Turns the totals into the profile's shaders. `model` is as in the request. */
bool sl_count_price(sl_count *count, const char *model, sl_profile *profile, sl_error *error);

/* The rest is shared by count.c, count_reports.c and count_wording.c. */

void sl_count_note_progress(sl_count *count);

/* The run that has looked in vain for the pass, if none has found it. */
const sl_count_run *sl_count_failed_search(const sl_count *count);

void sl_count_tell_progress(const sl_count *count);

/* Fails, with the likeliest reason why there is no frame. */
bool sl_count_explain_nothing(sl_count *count, bool timed_out, sl_error *error);

#endif
