#include "server/frame/analysis.h"

#include <string.h>

uint32_t *sl_analysis_no_rows(const sl_analysis *analysis, size_t count) {
    uint32_t *rows = SL_NEW_ARRAY(analysis->scratch, uint32_t, count);
    memset(rows, 0xff, count * sizeof *rows);
    return rows;
}

static void add_notes(sl_analysis *analysis, sl_strings notes) {
    SL_EACH (note, notes) {
        sl_strings_add(analysis->arena, &analysis->frame->notes, *note);
    }
}

static sl_frame begin_report(const sl_frame_evidence *evidence) {
    static const char *measured[] = {"frame_ms",  "cpu_ms",          "wait_ms",     "gpu_ms",
                                     "start_ms",  "duration_ms",     "vertices",    "instances",
                                     "fragments", "vertices_shaded", "invocations", "bytes"};
    static const char *modelled[] = {"cost",       "percent",      "modelled_ms",   "work",
                                     "per_vertex", "per_fragment", "per_invocation"};
    return (sl_frame){
        .format = SL_DOCUMENT_FORMAT,
        .app = evidence->app,
        .device = evidence->capture->device,
        .model = evidence->profile ? evidence->profile->model : NULL,
        .measured = {measured, SL_COUNT(measured), 0},
        .modelled = {modelled, SL_COUNT(modelled), 0},
        .profile = evidence->profile,
    };
}

sl_frame sl_frame_compose(sl_arena *arena, const sl_frame_evidence *evidence) {
    const sl_capture *capture = evidence->capture;
    sl_frame frame = begin_report(evidence);
    sl_analysis analysis = {.arena = arena,
                            .scratch = sl_arena_create(),
                            .evidence = evidence,
                            .capture = capture,
                            .frame = &frame};
    sl_analysis_learn_pipelines(&analysis);
    add_notes(&analysis, evidence->notes);
    add_notes(&analysis, capture->notes);
    if (evidence->metered) {
        add_notes(&analysis, evidence->metered->notes);
    }

    sl_analysis_trace_images(&analysis);
    sl_analysis_list_resources(&analysis);
    sl_analysis_list_passes(&analysis);
    sl_analysis_add_times(&analysis);
    sl_analysis_add_costs(&analysis);
    sl_analysis_add_dependencies(&analysis);
    sl_analysis_add_chart(&analysis);
    sl_analysis_add_insights(&analysis);
    sl_arena_destroy(analysis.scratch);
    return frame;
}
