/* Trying a shader in half precision: the request, and what `shadeline half --json` writes. */
#ifndef SL_PROTOCOL_HALF_H
#define SL_PROTOCOL_HALF_H

#include "protocol/requests.h"

#define SL_DEFAULT_MAX_ERROR (1.0 / 255)

typedef struct sl_line_range {
    const char *file; /* a path, or the end of one; NULL for the shader's main file */
    uint32_t first;   /* from 1 */
    uint32_t last;
} sl_line_range;
typedef SL_ARRAY(sl_line_range) sl_line_ranges;

/* The target is `launch`, or else `id`, or else `file`. */
typedef struct sl_half_request {
    const char *launch; /* a unique word: the client starts the app when half/launch tells it to */
    bool player;        /* what it starts is the player, for `file` */
    const char *id;     /* any unique prefix; with `launch` or `file`, it picks among the shaders */
    const char *file;
    const char *app;
    sl_source_options options;    /* for `file` */
    sl_unsaved_files unsaved;     /* likewise */
    const sl_edit_options *guard; /* for the loops, in the player's runs after the first; or NULL */

    /* What goes to half: the ranges and functions, or without any the whole shader. */
    sl_line_ranges lines;
    sl_strings functions;
    bool search;      /* only those of these lines that save most within `max_error` */
    bool coordinates; /* also what feeds a texture coordinate, a position, the depth or an index */
    double max_error; /* 0 for SL_DEFAULT_MAX_ERROR */

    uint32_t frames; /* of each run; 0 for one */
    uint32_t skip_frames;
    const char *model;
    double timeout; /* for each run */

    bool patch;            /* give a patch of the source, and measure that */
    bool emit;             /* give the module */
    bool image;            /* give the difference image */
    bool profile;          /* give the profile of the count that the job begins with */
    bool keep;             /* leave the module in the app, until `revert` */
    bool untimed;          /* measure no GPU time */
    uint32_t timed_frames; /* in each precision; 0 for a default */
} sl_half_request;

/* A component's error is the difference of the two precisions' outputs, divided by the 32-bit
 * value's size where that is above 1. A pixel is an invocation, in any stage. */
typedef struct sl_damage {
    double max;
    double mean;
    const double *psnr; /* in decibels, against a peak of 1; NULL if nothing differs */
    uint64_t pixels;
    uint64_t over_budget; /* pixels with a component that is off by more than `max_error` */
    double over_budget_percent;
    uint64_t non_finite; /* components that turned Inf or NaN; they are in no other figure */
    uint64_t changed_discards;
} sl_damage;

/* Stands for infinity, which JSON lacks. No 32-bit float is as large. */
#define SL_LARGEST_VALUE 1e39

/* Of the values that leave a line, in 32 bits. */
typedef struct sl_value_range {
    double min;
    double max;
    double smallest; /* magnitude above 0 */
} sl_value_range;

/* The names are part of the protocol: add, never rename. */
typedef enum sl_half_verdict {
    SL_VERDICT_UNTRIED, /* not asked for, or the search did not get to it */
    SL_VERDICT_SAFE,
    SL_VERDICT_OVERFLOW,
    SL_VERDICT_UNDERFLOW,
    SL_VERDICT_CANCELLATION,
    SL_VERDICT_COORDINATE,
    SL_VERDICT_POSITION,
    SL_VERDICT_DEPTH,
    SL_VERDICT_BRANCH,
    SL_VERDICT_OVER_BUDGET, /* measured, with no other cause in sight */
    SL_VERDICT_NEVER_RAN,
    SL_VERDICT_ALREADY_HALF,
} sl_half_verdict;

/* A line with float arithmetic. */
typedef struct sl_judged_line {
    const char *file; /* one of `files` */
    uint32_t line;
    const char *function; /* NULL if the module names none */
    bool selected;        /* the request names it, or the whole shader */
    bool half;            /* it is rewritten */
    bool held;            /* some of it stays 32-bit, which `coordinates` would change */
    bool safe;            /* it was in a run that stayed within the budget, rewritten or not */
    sl_half_verdict verdict;
    const char *reason; /* the verdict, for people */
    const sl_value_range *range;
} sl_judged_line;

/* Modelled cycles over the measured frames, conversions included. */
typedef struct sl_half_gain {
    const char *model;
    double cost_before;
    double cost_after;
    double percent;       /* saved; below 0 for a loss */
    double safe_percent;  /* after a search: if all the safe lines that fit the budget were half */
    bool honours_mediump; /* if not, its drivers ignore a patch, and only the module gains */
} sl_half_gain;

/* The search's result on frames that it was not chosen on. */
typedef struct sl_half_check {
    uint32_t frames;
    bool passed;
    sl_damage error;
} sl_half_check;

/* Puts `text` in place of `length` characters. Columns count UTF-16 units from 1, as editors do,
 * without any byte-order mark. All edits of a patch refer to the text before the first. */
typedef struct sl_source_edit {
    const char *file; /* absolute */
    uint32_t line;
    uint32_t column;
    uint32_t length;
    const char *text;
} sl_source_edit;

typedef struct sl_half_patch {
    /* A unified diff, for `patch -p1` in `directory`. It is bytes, since it keeps the encoding of
     * the files. Empty without edits, and for a file that `patch` cannot take; `refusal` says why.
     */
    sl_bytes diff;
    const char *directory;
    const char *refusal;
    SL_ARRAY(sl_source_edit) edits; /* by file, line and column */
    uint32_t declarations;

    /* The figures of the rewritten lines, which a qualifier on declarations only approaches. */
    double lines_cost;
    sl_damage lines_error;
} sl_half_patch;

typedef struct sl_difference_image {
    sl_bytes png;
    uint32_t width; /* of the picture in it, above the scale */
    uint32_t height;
} sl_difference_image;

/* With a patch, the costs, error, check, time, module and image are those of the patched source. */
typedef struct sl_half {
    uint32_t format;
    const char *id;
    sl_stage stage;
    sl_provenance source;
    bool swapped; /* the shader is an edit, in place of the app's own */
    sl_origin origin;
    const char *app;
    const char *device;
    bool emulated; /* the device has no 16-bit floats, so their rounding was imitated */
    uint32_t frames;

    const char *model;
    uint64_t invocations; /* that the costs are of */
    double cost_before;
    double cost_after;
    SL_ARRAY(sl_half_gain) gains; /* under every model, the chosen one first */

    double max_error;
    bool within_budget; /* and nothing turned Inf or NaN, and no discard changed */
    sl_damage error;

    bool searched;
    uint32_t trials; /* runs that compared the two precisions, checks included */
    const sl_half_check *check;

    const sl_pass_time
        *pass_time;      /* in half, with that of the app's shader as `before`; or else: */
    const char *untimed; /* why there is none */

    SL_ARRAY(sl_judged_line) lines;  /* by file, in the order of `files`, then by line */
    SL_ARRAY(sl_profile_file) files; /* the main file first */

    const sl_half_patch *patch;
    const sl_shader *shader; /* the module, with real 16-bit floats whatever the device */
    const sl_difference_image *image;
    const sl_profile *profile;
    bool kept;
    const char *unkept; /* why not, if that was asked for */

    sl_strings measured; /* the names of the members that come from runs */
    sl_strings modelled; /* and of those that rest on a model */
    sl_strings notes;
} sl_half;

/* sl_half_request -> sl_half */
extern const sl_method sl_method_half;

typedef struct sl_half_launch {
    const char *launch; /* for SHADELINE_LAUNCH */

    /* The rest is for a headless player: what to load, and how its settings change. */
    const sl_shader *shader;
    bool shadertoy;
    uint32_t frames;
    bool repeat;
    double delay;    /* added to the time of the first frame */
    double step;     /* seconds between frames; 0 for the usual */
    uint32_t shrink; /* pixels taken off the width and height, which moves every sample */
} sl_half_launch;

/* To the client, a notification: sl_half_launch. Start the app or the player now, with the layer's
 * variables, in place of the last one. It comes for each run of the player, and for each that finds
 * the app gone. */
extern const sl_method sl_method_half_launch;

/* From the client, a notification: sl_half_launch, with only `launch`. That one has exited. */
extern const sl_method sl_method_half_ended;

extern const char *const sl_verdict_names[];
extern const sl_type sl_half_patch_type, sl_difference_image_type, sl_half_type;

#endif
