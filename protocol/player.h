/* What a command and the player say to each other. The command starts the player with a connected
 * socket as SL_PLAYER_SOCKET; there is no handshake, since the two are installed together. The
 * player prints nothing, and exits when the socket closes. */
#ifndef SL_PROTOCOL_PLAYER_H
#define SL_PROTOCOL_PLAYER_H

#include "base/process.h"
#include "protocol/driver.h"

enum {
    SL_PLAYER_SOCKET = SL_EXTRA_DESCRIPTOR,
    SL_PLAYER_DEFAULT_SIZE = 512,
    SL_PLAYER_SIZE_LIMIT = 8192, /* of each side */
};

typedef struct sl_player_settings {
    bool headless;
    uint32_t width; /* 0 for SL_PLAYER_DEFAULT_SIZE */
    uint32_t height;
    double time;         /* of the first frame; headless, frame n has time + n * step */
    double step;         /* 0 for 1/60 */
    uint32_t frames;     /* 0 for one when headless, and in a window for no end */
    bool repeat;         /* headless: then draw the last of them again and again */
    double repeat_rate;  /* in frames a second at most; 0 for no limit */
    const char *out;     /* the PNG file for the last headless frame, or NULL */
    sl_strings textures; /* NAME=IMAGE */
    sl_strings sets;     /* NAME=VALUE */
    const char *device;  /* a part of its name, or NULL for the best */
} sl_player_settings;

typedef struct sl_player_load {
    sl_shader shader; /* valid SPIR-V, which the driver gets word for word */
    bool shadertoy;   /* the origin is at the bottom left, for the picture and for images */
    const char *title;
    sl_player_settings settings;
} sl_player_load;

/* A uniform, input, texture or other value that the player made up or was given. */
typedef struct sl_player_input {
    const char *name;
    const char *type;
    const char *value;
    bool set;    /* by the settings; otherwise it is a default */
    bool varies; /* with the time or the number of the frame */
} sl_player_input;
typedef SL_ARRAY(sl_player_input) sl_player_inputs;

typedef struct sl_player_loaded {
    const char *device;
    sl_player_inputs inputs;
} sl_player_loaded;

/* sl_player_load -> sl_player_loaded, answered once the shader is set up and before its first
 * frame. After a failure the player carries on as it was: waiting for a first shader, or showing
 * the last good one. A later load takes only `textures` and `sets` from its settings, and keeps the
 * window, the time and the mouse. */
extern const sl_method sl_method_player_load;

typedef struct sl_player_finished {
    const char *kind; /* as sl_error_name; NULL if all went well */
    const char *message;
    uint32_t frames; /* that were drawn */
} sl_player_finished;

/* From the player, a last notification: its frames are drawn and `out` is written, its window was
 * closed, or it cannot go on. Its Vulkan device and instance are gone by then. */
extern const sl_method sl_method_player_finished;

typedef struct sl_player_device {
    const char *name;
    const char *driver;  /* its name and version */
    const char *version; /* of Vulkan, as "1.3.230" */
    bool chosen;         /* the one that a headless player uses */
    bool software;       /* it runs on the CPU */
} sl_player_device;

typedef struct sl_player_devices {
    SL_ARRAY(sl_player_device) devices;
} sl_player_devices;

/* Nothing -> sl_player_devices, never empty: without a driver it fails with SL_ERROR_VULKAN. */
extern const sl_method sl_method_player_devices;

typedef struct sl_player_statistics {
    sl_shader shader; /* valid SPIR-V of a vertex, fragment or compute shader */
    bool machine_code;
} sl_player_statistics;

/* sl_player_statistics -> sl_driver_report. The shader is compiled and not run. Fails with
 * SL_ERROR_NOT_FOUND if no driver gives statistics. */
extern const sl_method sl_method_player_statistics;

extern const sl_type sl_player_input_type, sl_player_load_type;

#endif
