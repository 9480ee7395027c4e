/* What the steps from a capture to a report share. Each step fills in its part of the report.
 *
 * An index is the capture's. A place is the report's, which differs where the user has asked for
 * one pass, and for what the report sorts. */
#ifndef SL_SERVER_FRAME_ANALYSIS_H
#define SL_SERVER_FRAME_ANALYSIS_H

#include "protocol/numbering.h"
#include "server/frame/frame.h"

/* What a pipeline's shaders do, taken together. */
typedef struct sl_pipeline_facts {
    const char *name;
    uint64_t sets; /* a bit for each descriptor set that they reach, or may */
    const sl_captured_shader *fragment;
} sl_pipeline_facts;

/* Something that happens to a part of an image. */
typedef struct sl_image_event {
    sl_subresource target;
    uint32_t pass; /* that it lies in, or SL_NO_ROW */
    bool reads;    /* what was there before; or it may */
    bool writes;
    bool ends; /* all that was there before is gone afterwards */

    const sl_captured_attachment *attachment; /* whose load or store this is; or else: */
    const sl_captured_access *access;
    bool is_store;
} sl_image_event;
typedef SL_ARRAY(sl_image_event) sl_image_history;

typedef struct sl_analysis {
    sl_arena *arena;   /* the report's */
    sl_arena *scratch; /* for all else */
    const sl_frame_evidence *evidence;
    const sl_capture *capture;
    sl_frame *frame;

    sl_pipeline_facts *pipelines;
    sl_image_history *histories; /* by image, each in the order of submission */

    /* By index; SL_NO_ROW for what the report leaves out. */
    uint32_t *pass_places, *draw_places, *pipeline_places, *buffer_places, *image_places;
} sl_analysis;

/* The steps, in their order. */
void sl_analysis_learn_pipelines(sl_analysis *analysis);
void sl_analysis_trace_images(sl_analysis *analysis);
void sl_analysis_list_resources(sl_analysis *analysis);
void sl_analysis_list_passes(sl_analysis *analysis);
void sl_analysis_add_times(sl_analysis *analysis);
void sl_analysis_add_costs(sl_analysis *analysis);
void sl_analysis_add_dependencies(sl_analysis *analysis);
void sl_analysis_add_chart(sl_analysis *analysis);
void sl_analysis_add_insights(sl_analysis *analysis);

/* `count` times SL_NO_ROW, in the scratch arena. */
uint32_t *sl_analysis_no_rows(const sl_analysis *analysis, size_t count);

/* A figure that is known, for a member of the report that may be absent. */
#define SL_KNOWN(analysis, type, value)                                                            \
    ((const type *)sl_arena_copy((analysis)->arena, &(type){value}, sizeof(type)))

/* A search through an image's history gives up after this many events, which keeps a frame of
 * thousands of passes over one image's layers linear. */
enum {
    SL_HISTORY_REACH = 256,
};

bool sl_subresources_overlap(sl_subresource a, sl_subresource b);
bool sl_subresource_covers(sl_subresource outer, sl_subresource inner);

const char *sl_image_name(const sl_analysis *analysis, uint32_t image);
const char *sl_buffer_name(const sl_analysis *analysis, uint32_t buffer);

#endif
