#include "protocol/monitor.h"

static const char *const state_names[] = {"drawing", "idle", "busy", "ended", NULL};

/* clang-format off */
static SL_ENUM(state_type, sl_app_state, state_names);

static SL_STRUCT(shader_estimate_type, sl_shader_estimate,
    SL_REQUIRED(sl_shader_estimate, id),
    SL_REQUIRED(sl_shader_estimate, name),
    SL_FIELD_OF(sl_shader_estimate, stage, &sl_stage_type),
    SL_FIELD(sl_shader_estimate, estimated_ms));

static SL_STRUCT(figures_type, sl_figures,
    SL_FIELD(sl_figures, app),
    SL_FIELD(sl_figures, pid),
    SL_FIELD_OF(sl_figures, state, &state_type),
    SL_FIELD(sl_figures, fps),
    SL_POINTER_TO(sl_figures, times, &sl_frame_times_type),
    SL_FIELD(sl_figures, age),
    SL_FIELD_OF(sl_figures, limit, &sl_limit_type),
    SL_LIST_OF(sl_figures, shaders, &shader_estimate_type),
    SL_FIELD(sl_figures, model),
    SL_FIELD(sl_figures, note));

static SL_STRUCT(request_type, sl_monitor_request,
    SL_FIELD(sl_monitor_request, app));

static SL_STRUCT(update_type, sl_monitor_update,
    SL_FIELD(sl_monitor_update, id),
    SL_FIELD_OF(sl_monitor_update, figures, &figures_type));
/* clang-format on */

const sl_method sl_method_monitor = {"monitor", &request_type, NULL};
const sl_method sl_method_monitor_update = {"monitor/update", &update_type, NULL};
const sl_method sl_method_app_hud = {"app/hud", NULL, NULL};
const sl_method sl_method_app_figures = {"app/figures", &figures_type, NULL};
