/* Writes a capture by hand, command by command, as the layer would have recorded it. */
#ifndef SL_TESTS_FRAME_SCRIPT_H
#define SL_TESTS_FRAME_SCRIPT_H

#include "server/frame/frame.h"
#include "tests/unit/unit.h"

#include <vulkan/vulkan_core.h>

enum {
    SCRIPT_THINGS = 8, /* pipelines, images and buffers: so many of each */
    SCRIPT_SOLID = SL_DRAW_STATE_KNOWN | SL_DRAW_TRIANGLES | SL_DRAW_CULLS | SL_DRAW_TESTS_DEPTH |
                   SL_DRAW_WRITES_DEPTH,
};

enum {
    PIPELINE,
    SET_0,
    SET_1,
    VERTICES,
    PUSHED,
    VIEWPORT,
};

/* Pipeline n is "p<n>". It has shader 0, a vertex shader "v", and shader 1 + n, a fragment shader
 * "f<n>" that reads binding 0 of both sets. Image n is "i<n>", and buffer n "b<n>". */
typedef struct script {
    sl_arena *arena;
    sl_capture capture;
    sl_frame_evidence evidence;
    uint32_t pipeline, commands;
    uint32_t flags; /* of the draws that follow */
} script;

/* A frame that presents, after many like it. */
script *script_begin(void **state);

/* Begins a render pass, without attachments. */
sl_captured_pass *script_pass(script *s, const char *name);
sl_captured_attachment *script_attach(script *s, uint32_t image, sl_load load, sl_store store);

/* Value n of a slot is pipeline n, or holds buffer n % SCRIPT_THINGS with contents of its own. */
uint32_t script_value(script *s, uint32_t slot, uint32_t n);
sl_captured_change *script_bind(script *s, uint32_t slot, uint32_t n);

/* Three vertices of a mesh. */
sl_captured_draw *script_draw(script *s, uint32_t mesh);

/* Draws by letters: a capital binds the pipeline of that number, a digit binds that value to set 0,
 * a small letter draws that mesh, '.' draws a mesh like no other, and '|' is a barrier. */
void script_play(script *s, const char *commands);

/* Of a whole image; inside the last pass unless it is a transfer, a barrier or a present. */
sl_captured_access *script_access(script *s, sl_access_kind kind, uint32_t image, uint32_t flags);

/* Checks the capture as the server does, and composes its report. */
sl_frame script_report(script *s);

/* The insights, as "kind draws; kind passes": "flatliner 2-9; mergeable-passes p0-1". */
const char *script_insights(script *s);

#define assert_insights(s, expected) assert_string_equal(script_insights(s), expected)

#endif
