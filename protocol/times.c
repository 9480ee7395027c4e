#include "protocol/times.h"

#include <math.h>

/* A GPU's clocks wander by this much even where every frame takes the same. */
static const double least_noise_percent = 1;

static double quantile(sl_milliseconds sorted, double share) {
    double place = share * (double)(sorted.count - 1);
    double below = sorted.items[(size_t)floor(place)];
    return below + (place - floor(place)) * (sorted.items[(size_t)ceil(place)] - below);
}

sl_duration sl_duration_of(sl_milliseconds frames) {
    SL_SORT(frames, sl_compare_doubles);
    return (sl_duration){.median_ms = quantile(frames, 0.5),
                         .low_ms = quantile(frames, 0.25),
                         .high_ms = quantile(frames, 0.75),
                         .min_ms = frames.items[0],
                         .frames = (uint32_t)frames.count};
}

/* Two runs drift apart in ways that more frames do not average out, so the noise is the sum of
 * their spreads. Frames that take turns drift together, and there it falls as they add up. */
sl_time_change sl_time_compare(sl_duration before, sl_duration after, bool interleaved) {
    uint32_t frames = SL_MIN(before.frames, after.frames);
    bool judged = frames >= SL_FEWEST_FRAMES_TO_COMPARE && before.median_ms > 0;
    double noise = (before.high_ms - before.low_ms) + (after.high_ms - after.low_ms);
    if (judged && interleaved) {
        noise *= sqrt((double)SL_FEWEST_FRAMES_TO_COMPARE / frames);
    }
    double to_percent = before.median_ms > 0 ? 100 / before.median_ms : 0;
    sl_time_change change = {.time = before,
                             .interleaved = interleaved,
                             .percent = (after.median_ms - before.median_ms) * to_percent,
                             .noise_percent = fmax(noise * to_percent, least_noise_percent)};
    change.within_noise = !judged || fabs(change.percent) <= change.noise_percent;
    return change;
}

/* clang-format off */
/* In JSON, a duration's members stand among those of its owner. */
#define TIME_FIELD(owner, member)                                                                  \
    {#member, offsetof(owner, time.member), SL_TYPE_OF(((owner *)0)->time.member), SL_SHAPE_VALUE}
#define TIME_FIELDS(owner)                                                                         \
    TIME_FIELD(owner, median_ms), TIME_FIELD(owner, low_ms), TIME_FIELD(owner, high_ms),           \
    TIME_FIELD(owner, min_ms), TIME_FIELD(owner, frames)

static SL_STRUCT(time_change_type, sl_time_change,
    TIME_FIELDS(sl_time_change),
    SL_FIELD(sl_time_change, edited),
    SL_FIELD(sl_time_change, interleaved),
    SL_FIELD(sl_time_change, percent),
    SL_FIELD(sl_time_change, noise_percent),
    SL_FIELD(sl_time_change, within_noise));

static SL_STRUCT(named_time_type, sl_named_time,
    SL_REQUIRED(sl_named_time, name),
    TIME_FIELDS(sl_named_time),
    SL_FIELD(sl_named_time, draws),
    SL_FIELD(sl_named_time, shader_draws));

SL_STRUCT(sl_pass_time_type, sl_pass_time,
    TIME_FIELDS(sl_pass_time),
    SL_FIELD(sl_pass_time, device),
    SL_FIELD(sl_pass_time, guarded),
    SL_LIST_OF(sl_pass_time, passes, &named_time_type),
    SL_POINTER_TO(sl_pass_time, before, &time_change_type),
    SL_POINTER_TO(sl_pass_time, original, &time_change_type));

SL_STRUCT(sl_shader_time_type, sl_shader_time,
    SL_REQUIRED(sl_shader_time, id),
    SL_POINTER_TO(sl_shader_time, pass_time, &sl_pass_time_type),
    SL_FIELD(sl_shader_time, untimed));
/* clang-format on */
