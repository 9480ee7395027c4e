/* The times of the passes that use each shader, frame by frame. A frame's passes may come in
 * several submissions, so they are added up until the frame is closed. */
#ifndef SL_LAYER_TIMING_SERIES_H
#define SL_LAYER_TIMING_SERIES_H

#include "layer/pipelines/shaders.h"

typedef struct sl_series sl_series;

/* Start with a zeroed one that has an arena and a limit. */
typedef struct sl_series_table {
    sl_arena *arena;
    uint32_t frame_limit; /* for each series and side */
    bool has_two_sides;
    uint32_t frames; /* of the series with most, on its shorter side */
    sl_series *series;
} sl_series_table;

/* What one pass adds to the series of one of its shaders. */
typedef struct sl_contribution {
    sl_series *series;
    const char *pass;
    uint32_t draws;
    uint32_t shader_draws;
    uint32_t stamp;       /* which of its submission's timed passes it is */
    const char *obstacle; /* why it is not timed, or NULL; it lasts as long as the table */
} sl_contribution;

sl_series *sl_series_for(sl_series_table *table, const sl_gpu *gpu, const sl_known_shader *shader);

/* With an obstacle or a time of NAN, the frame is left out of that series. */
void sl_series_add(sl_series_table *table, const sl_contribution *contribution,
                   double milliseconds);

/* Closes the device's frame. The first of each series and side is left out too, since that is when
 * a driver finishes compiling. Returns whether anything in it could be timed. */
bool sl_series_close_frame(sl_series_table *table, const sl_gpu *gpu, sl_side side);

/* The report points into the table's arena, at what never changes again. */
void sl_series_report(sl_arena *arena, const sl_series_table *table, sl_app_times *report);

/* Before the arena goes. */
void sl_series_clear(sl_series_table *table);

#endif
