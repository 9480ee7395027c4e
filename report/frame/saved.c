/* The views follow a frame's indices and scale its times without looking, so all are checked here.
 * Each check gives the name of the member at fault, or NULL. */
#include "report/frame/frame.h"

#include "report/saved.h"

#include <math.h>

#define LONGEST_MS 1e9 /* a trace's ticks stay exact far beyond this */

static bool is_time(double milliseconds) {
    return milliseconds >= 0 && milliseconds < LONGEST_MS;
}

static bool is_time_or_unknown(const double *milliseconds) {
    return !milliseconds || is_time(*milliseconds);
}

static bool are_below(sl_numbers numbers, size_t limit) {
    bool sound = true;
    SL_EACH (number, numbers) {
        sound = sound && *number < limit;
    }
    return sound;
}

static bool rise(sl_numbers numbers) {
    bool sound = true;
    for (size_t i = 1; i < numbers.count; i++) {
        sound = sound && numbers.items[i - 1] < numbers.items[i];
    }
    return sound;
}

static const char *pass_fault(const sl_frame *frame, const sl_frame_pass *pass, size_t first_draw) {
    const char *fault = is_time_or_unknown(pass->gpu_ms) ? NULL : "gpu_ms";
    SL_EACH (attachment, pass->attachments) {
        bool sound = !attachment->resource || *attachment->resource < frame->resources.count;
        fault = sound ? fault : "attachments";
    }
    SL_EACH (part, pass->pipelines) {
        bool sound = part->pipeline_index < frame->pipelines.count && is_time(part->modelled_ms);
        fault = sound ? fault : "pipelines";
    }
    SL_EACH (draw, pass->draws) {
        bool sound = draw->index == first_draw + (size_t)(draw - pass->draws.items) &&
                     draw->pipeline_index < frame->pipelines.count && is_time(draw->modelled_ms) &&
                     draw->cost >= 0;
        fault = sound ? fault : "draws";
    }
    return fault;
}

static const char *program_fault(const sl_frame *frame) {
    const char *fault = NULL;
    size_t profiles = frame->profile ? frame->profile->shaders.count : 0;
    SL_EACH (shader, frame->shaders) {
        fault = !shader->profile || *shader->profile < profiles ? fault : "shaders";
    }
    SL_EACH (pipeline, frame->pipelines) {
        fault = are_below(pipeline->shaders, frame->shaders.count) ? fault : "pipelines";
    }
    return fault;
}

static const char *order_fault(const sl_frame *frame) {
    bool has_sound_times = is_time_or_unknown(frame->frame_ms) &&
                           is_time_or_unknown(frame->cpu_ms) &&
                           is_time_or_unknown(frame->wait_ms) && is_time_or_unknown(frame->gpu_ms);
    const char *fault = has_sound_times ? NULL : "a time of the frame";
    SL_EACH (dependency, frame->dependencies) {
        bool sound = dependency->from < frame->passes.count && dependency->to < frame->passes.count;
        fault = sound ? fault : "dependencies";
    }
    SL_EACH (span, frame->timeline) {
        bool sound = is_time(fabs(span->start_ms)) && is_time(span->duration_ms) &&
                     (!span->pass || *span->pass < frame->passes.count);
        fault = sound ? fault : "timeline";
    }
    return fault;
}

static const char *state_fault(const sl_frame *frame, size_t draws) {
    const char *fault = NULL;
    SL_EACH (row, frame->state) {
        bool sound = row->values.count == row->draws.count &&
                     row->marks.count == row->draws.count &&
                     row->names.count == row->hashes.count && rise(row->draws) &&
                     are_below(row->draws, draws) && are_below(row->values, row->names.count + 1) &&
                     are_below(row->marks, SL_STATE_SWITCHED + 1);
        fault = sound ? fault : "state";
    }
    SL_EACH (insight, frame->insights) {
        bool sound =
            are_below(insight->draws, draws) && are_below(insight->passes, frame->passes.count);
        fault = sound ? fault : "insights";
    }
    return fault;
}

static const char *find_fault(sl_arena *arena, const sl_frame *frame) {
    size_t draws = 0;
    SL_EACH (pass, frame->passes) {
        const char *fault = pass_fault(frame, pass, draws);
        if (fault) {
            return sl_format(arena, "passes[%td].%s", pass - frame->passes.items, fault);
        }
        draws += pass->draws.count;
    }
    const char *fault = program_fault(frame);
    fault = fault ? fault : order_fault(frame);
    return fault ? fault : state_fault(frame, draws);
}

bool sl_saved_is_frame(const cJSON *json) {
    return cJSON_HasObjectItem(json, "passes") && cJSON_HasObjectItem(json, "insights");
}

bool sl_saved_frame(sl_arena *arena, const char *name, const cJSON *json, sl_frame *frame,
                    sl_error *error) {
    if (!sl_json_decode(arena, &sl_frame_type, json, frame, error)) {
        return SL_FAIL(error, SL_ERROR_FILE, "%s is damaged: %s", name, error->message);
    }
    if (frame->profile) {
        sl_profile *profile = SL_NEW(arena, sl_profile);
        if (!sl_saved_profile(arena, sl_format(arena, "the profile in %s", name),
                              cJSON_GetObjectItemCaseSensitive(json, "profile"), profile, error)) {
            return false;
        }
        frame->profile = profile;
    }
    const char *fault = find_fault(arena, frame);
    return !fault || SL_FAIL(error, SL_ERROR_FILE,
                             "%s is damaged: %s holds a number that cannot be", name, fault);
}
