/* Measured GPU time. It belongs to the passes and dispatches that use a shader, with all else that
 * they draw, and never to the shader alone: a GPU cannot time less than a pass. */
#ifndef SL_PROTOCOL_TIMES_H
#define SL_PROTOCOL_TIMES_H

#include "protocol/common.h"

enum {
    SL_TIMED_FRAME_LIMIT = 10000,
    SL_FEWEST_FRAMES_TO_COMPARE = 5, /* with fewer, the spread itself is unknown */
};

/* Milliseconds in one frame, over several frames. */
typedef struct sl_duration {
    double median_ms;
    double low_ms; /* the quartiles: half of the frames lie between them */
    double high_ms;
    double min_ms;
    uint32_t frames;
} sl_duration;

typedef struct sl_time_change {
    sl_duration time; /* from which it has changed */
    bool edited;      /* that was an earlier edit, and not the app's own shader */
    bool interleaved; /* the two took turns, so both saw the same scene and clocks */
    double percent;   /* of the earlier median; below 0 is faster */
    double noise_percent;
    bool within_noise;
} sl_time_change;

/* The passes of one name in a frame, added up. */
typedef struct sl_named_time {
    const char *name;
    sl_duration time;
    uint32_t draws;        /* draw or dispatch commands, in the last frame */
    uint32_t shader_draws; /* those of them that use the shader */
} sl_named_time;

typedef struct sl_pass_time {
    sl_duration time; /* of all the passes together */
    const char *device;
    bool guarded;                   /* an edit ran with its loop guard, which takes time too */
    SL_ARRAY(sl_named_time) passes; /* the longest first */
    const sl_time_change *before;   /* since the version before this one, or NULL */
    const sl_time_change *original; /* since the app's own, where `before` is an edit */
} sl_pass_time;

typedef struct sl_shader_time {
    const char *id;
    const sl_pass_time *pass_time; /* or else: */
    const char *untimed;           /* why there is none */
} sl_shader_time;
typedef SL_ARRAY(sl_shader_time) sl_shader_times;

typedef SL_ARRAY(double) sl_milliseconds;

/* Sorts the frames' times, of which there is at least one. */
sl_duration sl_duration_of(sl_milliseconds frames);

sl_time_change sl_time_compare(sl_duration before, sl_duration after, bool interleaved);

extern const sl_type sl_pass_time_type, sl_shader_time_type;

#endif
