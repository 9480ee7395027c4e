#include "layer/timing/series.h"

#include <math.h>
#include <string.h>

enum {
    PASS_NAME_LIMIT = 64, /* for each shader: labels may hold the frame's number */
};

/* Of the frame that is open. */
typedef struct sum {
    bool ran;
    double milliseconds;
    uint32_t draws;
    uint32_t shader_draws;
} sum;

typedef struct named_series {
    sl_timed_pass times;
    sum open;
} named_series;

struct sl_series {
    struct sl_series_key {
        char shader[20];
        uint32_t gpu;
    } key;
    sl_timed_shader times; /* but for the passes */
    SL_ARRAY(named_series) passes;
    sum open;
    bool warm[SL_SIDE_BEFORE + 1];
    UT_hash_handle hh;
};

sl_series *sl_series_for(sl_series_table *table, const sl_gpu *gpu, const sl_known_shader *shader) {
    struct sl_series_key key = {.gpu = gpu->description.id};
    memcpy(key.shader, shader->id.text, sizeof shader->id.text);
    sl_series *series = NULL;
    HASH_FIND(hh, table->series, &key, sizeof key, series);
    if (series) {
        return series;
    }
    const sl_edit *edit = shader->edit;
    series = SL_NEW(table->arena, sl_series);
    series->key = key;
    series->times = (sl_timed_shader){.id = series->key.shader,
                                      .device = sl_string_copy(table->arena, gpu->description.name),
                                      .edit = edit ? edit->number : 0,
                                      .guarded = edit && edit->swap.replacement.guard.size};
    HASH_ADD(hh, table->series, key, sizeof key, series);
    return series;
}

static named_series *named(sl_arena *arena, sl_series *series, const char *name) {
    SL_EACH (pass, series->passes) {
        if (sl_string_equal(pass->times.name, name)) {
            return pass;
        }
    }
    if (series->passes.count == PASS_NAME_LIMIT) {
        return NULL;
    }
    named_series *added = SL_APPEND(arena, &series->passes);
    added->times.name = sl_string_copy(arena, name);
    return added;
}

static void add_to(sum *open, const sl_contribution *contribution, double milliseconds) {
    open->ran = true;
    open->milliseconds += milliseconds;
    open->draws += contribution->draws;
    open->shader_draws += contribution->shader_draws;
}

void sl_series_add(sl_series_table *table, const sl_contribution *contribution,
                   double milliseconds) {
    sl_series *series = contribution->series;
    if (contribution->obstacle || isnan(milliseconds)) {
        series->times.obstacle =
            contribution->obstacle ? contribution->obstacle : "the device's timestamps run back";
        add_to(&series->open, contribution, NAN);
        return;
    }
    add_to(&series->open, contribution, milliseconds);
    named_series *pass = named(table->arena, series, contribution->pass);
    if (pass) {
        add_to(&pass->open, contribution, milliseconds);
    }
}

static bool close_series(sl_series_table *table, sl_series *series, sl_side side) {
    sl_timed_shader *times = &series->times;
    sl_milliseconds *frames = side == SL_SIDE_AFTER ? &times->frames : &times->frames_before;
    bool timed = !isnan(series->open.milliseconds);
    bool kept = timed && series->warm[side] && frames->count < table->frame_limit;
    series->warm[side] |= timed;
    if (kept) {
        SL_PUSH(table->arena, frames, series->open.milliseconds);
    }
    series->open = (sum){0};
    SL_EACH (pass, series->passes) {
        if (kept && side == SL_SIDE_AFTER && pass->open.ran) {
            SL_PUSH(table->arena, &pass->times.frames, pass->open.milliseconds);
            pass->times.draws = pass->open.draws;
            pass->times.shader_draws = pass->open.shader_draws;
        }
        pass->open = (sum){0};
    }
    size_t count = table->has_two_sides ? SL_MIN(times->frames.count, times->frames_before.count)
                                        : times->frames.count;
    table->frames = SL_MAX(table->frames, (uint32_t)count);
    return timed;
}

bool sl_series_close_frame(sl_series_table *table, const sl_gpu *gpu, sl_side side) {
    bool timed = false;
    for (sl_series *series = table->series; series; series = series->hh.next) {
        if (series->open.ran && series->key.gpu == gpu->description.id) {
            timed |= close_series(table, series, side);
        }
    }
    return timed;
}

void sl_series_report(sl_arena *arena, const sl_series_table *table, sl_app_times *report) {
    report->frames = table->frames;
    for (const sl_series *series = table->series; series; series = series->hh.next) {
        sl_timed_shader times = series->times;
        SL_EACH (pass, series->passes) {
            if (pass->times.frames.count) {
                SL_PUSH(arena, &times.passes, pass->times);
            }
        }
        SL_PUSH(arena, &report->shaders, times);
    }
}

void sl_series_clear(sl_series_table *table) {
    HASH_CLEAR(hh, table->series);
}
