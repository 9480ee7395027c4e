/* From what the layer has recorded of one frame to the report of `shadeline frame`. */
#ifndef SL_SERVER_FRAME_FRAME_H
#define SL_SERVER_FRAME_FRAME_H

#include "protocol/frame.h"

/* The code that one of the capture's shaders ran with. */
typedef struct sl_frame_module {
    const char *id;
    sl_shader shader; /* which has passed validation */
} sl_frame_module;

typedef struct sl_frame_evidence {
    const char *app;
    const struct sl_capture *capture;
    const struct sl_meter_frames *timed; /* frames that ran without counters, or NULL */
    const sl_profile *profile;           /* the frame's shaders, counted and priced; or NULL */
    SL_ARRAY(sl_frame_module) modules;   /* a shader without one may use any descriptor */
    sl_strings notes;                    /* for the report */
} sl_frame_evidence;

/* A pure function, whose time and memory are in step with the frame. It reads SPIR-V, so it belongs
 * in a worker. The report points into the evidence and the arena. It fails if the capture refers to
 * something that it does not have. */
bool sl_frame_compose(sl_arena *arena, const sl_frame_evidence *evidence, sl_frame *frame,
                      sl_error *error);

#endif
