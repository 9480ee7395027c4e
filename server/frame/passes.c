/* The passes, their draws and the pipelines that those use, with all that is counted. */
#include "server/frame/analysis.h"

#include <string.h>

#define COUNT(analysis, value) SL_KNOWN(analysis, uint64_t, value)

static uint32_t place_pipeline(sl_analysis *analysis, uint32_t pipeline) {
    sl_frame *frame = analysis->frame;
    uint32_t *place = &analysis->pipeline_places[pipeline];
    if (*place == SL_NO_ROW) {
        *place = (uint32_t)frame->pipelines.count;
        SL_APPEND(analysis->arena, &frame->pipelines)->name = analysis->pipelines[pipeline].name;
    }
    frame->pipelines.items[*place].draws++;
    return *place;
}

/* A pass's name is its labels, with "/" between them. */
static bool is_part_of(const char *label, const char *name) {
    size_t length = strlen(label);
    for (const char *at = length ? strstr(name, label) : NULL; at; at = strstr(at + 1, label)) {
        if ((at == name || at[-1] == '/') && (!at[length] || at[length] == '/')) {
            return true;
        }
    }
    return false;
}

static void count_dispatch(sl_analysis *analysis, const sl_captured_draw *draw,
                           sl_frame_draw *row) {
    row->vertices = row->fragments = COUNT(analysis, 0);
    if (draw->flags & SL_DRAW_TRACE) {
        row->invocations = draw->flags & SL_DRAW_INDIRECT ? NULL : COUNT(analysis, draw->groups);
    } else if (draw->measured == SL_MEASURED) {
        row->invocations = COUNT(analysis, draw->invocations);
    }
    analysis->frame->dispatch_count++;
}

static void count_draw(sl_analysis *analysis, const sl_captured_draw *draw, sl_frame_draw *row) {
    bool measured = draw->measured == SL_MEASURED;
    bool indirect = draw->flags & SL_DRAW_INDIRECT;
    if (draw->flags & SL_DRAW_MESH) {
        row->vertices = COUNT(analysis, 0);
    } else {
        row->vertices = measured || !indirect ? COUNT(analysis, draw->vertices) : NULL;
        row->instances = indirect ? NULL : COUNT(analysis, draw->instances);
        row->vertices_shaded = measured ? COUNT(analysis, draw->vertices_shaded) : NULL;
    }
    /* A driver may count the stand-in that it runs where there is no fragment shader. */
    if (analysis->capture->pipelines.items[draw->pipeline].known &&
        !analysis->pipelines[draw->pipeline].fragment) {
        row->fragments = COUNT(analysis, 0);
    } else if (measured) {
        row->fragments = COUNT(analysis, draw->fragments);
    }
    analysis->frame->draw_count++;
}

static sl_frame_draw describe_draw(sl_analysis *analysis, uint32_t index, const char *pass_name) {
    const sl_capture *capture = analysis->capture;
    const sl_captured_draw *draw = &capture->draws.items[index];
    const char *label = draw->label == SL_NO_ROW ? NULL : capture->texts.items[draw->label];
    sl_frame_draw row = {
        .index = analysis->frame->draw_count + analysis->frame->dispatch_count,
        .command = capture->texts.items[draw->command],
        .label = label && !is_part_of(label, pass_name) ? label : NULL,
        .pipeline = analysis->pipelines[draw->pipeline].name,
        .pipeline_index = place_pipeline(analysis, draw->pipeline),
    };
    analysis->draw_places[index] = row.index;
    if (draw->flags & (SL_DRAW_DISPATCH | SL_DRAW_TRACE)) {
        count_dispatch(analysis, draw, &row);
    } else {
        count_draw(analysis, draw, &row);
    }
    return row;
}

static sl_frame_attachment describe_attachment(sl_analysis *analysis,
                                               const sl_captured_attachment *attachment) {
    uint32_t image = attachment->target.image;
    return (sl_frame_attachment){
        .name = sl_image_name(analysis, image),
        .resource =
            image == SL_NO_ROW ? NULL : SL_KNOWN(analysis, uint32_t, analysis->image_places[image]),
        .role = sl_attachment_role_names[attachment->role],
        .load = sl_load_names[attachment->load],
        .store = sl_store_names[attachment->store],
    };
}

/* As the layer names a pass that has no label. That number counts passes of one kind, and would be
 * confusing beside the pass's place in the frame. */
static bool is_made_up(const char *name) {
    static const char *const kinds[] = {"render pass ", "dispatch ", "ray trace "};
    for (size_t i = 0; i < SL_COUNT(kinds); i++) {
        if (sl_starts_with(name, kinds[i])) {
            const char *number = name + strlen(kinds[i]);
            return *number && !number[strspn(number, "0123456789")];
        }
    }
    return false;
}

static const char *title_of(sl_arena *arena, const sl_frame_pass *pass) {
    return pass->attachments.count ? sl_format(arena, "to %s", pass->attachments.items[0].name)
           : pass->draws.count     ? sl_format(arena, "with %s", pass->draws.items[0].pipeline)
                                   : "(empty)";
}

static sl_frame_pass describe_pass(sl_analysis *analysis, const sl_captured_pass *pass) {
    sl_arena *arena = analysis->arena;
    sl_frame_pass row = {
        .name =
            pass->name ? pass->name : sl_format(arena, "pass %zu", analysis->frame->passes.count),
        .kind = pass->kind == SL_WORK_RENDER ? SL_FRAME_PASS_RENDER : SL_FRAME_PASS_COMPUTE,
        .width = pass->width,
        .height = pass->height,
        .draws = {SL_NEW_ARRAY(arena, sl_frame_draw, pass->draws.count), pass->draws.count, 0},
    };
    SL_EACH (attachment, pass->attachments) {
        SL_PUSH(arena, &row.attachments, describe_attachment(analysis, attachment));
    }
    for (uint32_t i = 0; i < pass->draws.count; i++) {
        row.draws.items[i] = describe_draw(analysis, pass->draws.first + i, row.name);
    }
    row.title = !pass->name || is_made_up(pass->name) ? title_of(arena, &row) : NULL;
    return row;
}

void sl_analysis_list_passes(sl_analysis *analysis) {
    const sl_capture *capture = analysis->capture;
    analysis->pass_places = sl_analysis_no_rows(analysis, capture->passes.count);
    analysis->draw_places = sl_analysis_no_rows(analysis, capture->draws.count);
    analysis->pipeline_places = sl_analysis_no_rows(analysis, capture->pipelines.count);
    for (size_t i = 0; i < capture->passes.count; i++) {
        if (!capture->passes.items[i].left_out) {
            analysis->pass_places[i] = (uint32_t)analysis->frame->passes.count;
            SL_PUSH(analysis->arena, &analysis->frame->passes,
                    describe_pass(analysis, &capture->passes.items[i]));
        }
    }
}
