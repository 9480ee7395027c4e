/* From what the layer has recorded of one frame to the report of `shadeline frame`. */
#ifndef SL_SERVER_FRAME_FRAME_H
#define SL_SERVER_FRAME_FRAME_H

#include "protocol/capture.h"
#include "protocol/frame.h"
#include "protocol/meter.h"

typedef struct sl_frame_evidence {
    const char *app;
    const sl_capture *capture; /* as sl_capture_unpack has checked it */
    const sl_metered *metered; /* frames that ran without counters, or NULL */
    const sl_profile *profile; /* the frame's shaders, counted and priced; or NULL */

    /* For each of the profile's shaders, the values of the specialisation constants that it has,
     * which tell its variants apart. May be empty. */
    SL_ARRAY(sl_constants) variants;

    sl_strings notes; /* for the report */
} sl_frame_evidence;

/* A pure function, whose time and memory are in step with the frame. The report points into the
 * evidence and the arena. */
sl_frame sl_frame_compose(sl_arena *arena, const sl_frame_evidence *evidence);

#endif
