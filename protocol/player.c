#include "protocol/player.h"

/* clang-format off */
static SL_STRUCT(settings_type, sl_player_settings,
    SL_FIELD(sl_player_settings, headless),
    SL_FIELD(sl_player_settings, width),
    SL_FIELD(sl_player_settings, height),
    SL_FIELD(sl_player_settings, time),
    SL_FIELD(sl_player_settings, step),
    SL_FIELD(sl_player_settings, frames),
    SL_FIELD(sl_player_settings, repeat),
    SL_FIELD(sl_player_settings, repeat_rate),
    SL_FIELD(sl_player_settings, out),
    SL_FIELD(sl_player_settings, device),
    SL_LIST(sl_player_settings, textures),
    SL_LIST(sl_player_settings, sets));

SL_STRUCT(sl_player_load_type, sl_player_load,
    SL_REQUIRED_OF(sl_player_load, shader, &sl_shader_type),
    SL_FIELD(sl_player_load, shadertoy),
    SL_FIELD(sl_player_load, title),
    SL_FIELD_OF(sl_player_load, settings, &settings_type));

SL_STRUCT(sl_player_input_type, sl_player_input,
    SL_REQUIRED(sl_player_input, name),
    SL_REQUIRED(sl_player_input, type),
    SL_REQUIRED(sl_player_input, value),
    SL_FIELD(sl_player_input, set),
    SL_FIELD(sl_player_input, varies));

static SL_STRUCT(loaded_type, sl_player_loaded,
    SL_REQUIRED(sl_player_loaded, device),
    SL_LIST_OF(sl_player_loaded, inputs, &sl_player_input_type));

static SL_STRUCT(finished_type, sl_player_finished,
    SL_FIELD(sl_player_finished, kind),
    SL_FIELD(sl_player_finished, message),
    SL_FIELD(sl_player_finished, frames));

static SL_STRUCT(player_device_type, sl_player_device,
    SL_REQUIRED(sl_player_device, name),
    SL_REQUIRED(sl_player_device, driver),
    SL_REQUIRED(sl_player_device, version),
    SL_FIELD(sl_player_device, chosen),
    SL_FIELD(sl_player_device, software));

static SL_STRUCT(devices_type, sl_player_devices,
    SL_LIST_OF(sl_player_devices, devices, &player_device_type));

static SL_STRUCT(statistics_type, sl_player_statistics,
    SL_REQUIRED_OF(sl_player_statistics, shader, &sl_shader_type),
    SL_FIELD(sl_player_statistics, machine_code));
/* clang-format on */

const sl_method sl_method_player_load = {"player/load", &sl_player_load_type, &loaded_type};
const sl_method sl_method_player_finished = {"player/finished", &finished_type, NULL};
const sl_method sl_method_player_statistics = {"player/statistics", &statistics_type,
                                               &sl_driver_report_type};
const sl_method sl_method_player_devices = {"player/devices", NULL, &devices_type};
