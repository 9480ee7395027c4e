/* Live figures about apps, for subscribers and for the HUD. */
#ifndef SL_PROTOCOL_MONITOR_H
#define SL_PROTOCOL_MONITOR_H

#include "protocol/meter.h"

enum {
    SL_MONITORED_SHADER_LIMIT = 16,
};

typedef enum sl_app_state {
    SL_APP_DRAWING,
    SL_APP_IDLE,  /* it has ended no frame lately, or does not answer */
    SL_APP_BUSY,  /* with a profile or an edit, to which the figures give way */
    SL_APP_ENDED, /* nothing follows */
} sl_app_state;

/* An estimate: each pass's measured share of the GPU's time is split among its shaders by modelled
 * cost. */
typedef struct sl_shader_estimate {
    const char *id;
    const char *name; /* its file, or else the app's name for it, or else the start of its ID */
    sl_stage stage;
    double estimated_ms; /* in a frame */
} sl_shader_estimate;
typedef SL_ARRAY(sl_shader_estimate) sl_shader_estimates;

typedef struct sl_figures {
    const char *app;
    uint32_t pid;
    sl_app_state state;
    double fps; /* over the last second or so, with every frame counted */

    const sl_frame_times *times; /* medians of the latest samples; NULL while there are none */
    double age;                  /* of the latest, in seconds */
    sl_limit limit;

    sl_shader_estimates shaders; /* the costliest first */
    const char *model;           /* that they were split by, or NULL */
    const char *note;            /* why something is missing, or NULL */
} sl_figures;

typedef struct sl_monitor_request {
    const char *app; /* a pid or a name, also of one that is yet to start; NULL for all */
} sl_monitor_request;

/* sl_monitor_request -> monitor/update, until it is cancelled. */
extern const sl_method sl_method_monitor;

typedef struct sl_monitor_update {
    const cJSON *id; /* of the request */
    sl_figures figures;
} sl_monitor_update;

/* To the client, a notification: sl_monitor_update, four times a second for each app. */
extern const sl_method sl_method_monitor_update;

/* From the app, a notification without parameters: it has a HUD, and wants app/figures. */
extern const sl_method sl_method_app_hud;

/* To the app, a notification: sl_figures. */
extern const sl_method sl_method_app_figures;

#endif
