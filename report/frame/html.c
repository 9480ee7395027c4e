/* The frame's page, whose script is in report/page/frame. */
#include "report/frame/frame.h"

#include "report/html.h"

extern const char sl_frame_style[], sl_frame_script[];

/* 0 stands for the text of the draw before. */
static void add_text(sl_text *out, const char *text, const char *const *before) {
    if (before && sl_string_equal(text, *before)) {
        sl_text_append(out, "0,");
    } else {
        sl_text_format(out, "%s,",
                       text ? sl_html_json(out->arena, &sl_string_type, &text) : "null");
    }
}

static void add_count(sl_text *out, const uint64_t *count) {
    if (count) {
        sl_text_format(out, "%ju,", (uintmax_t)*count);
    } else {
        sl_text_append(out, "null,");
    }
}

/* As rows without keys, the draws are a fifth of the size. documents.d.ts names the columns. */
static const char *draws_json(sl_arena *arena, const sl_frame *frame) {
    sl_text out = {.arena = arena};
    const sl_frame_draw *before = NULL;
    sl_text_append(&out, "[");
    SL_EACH (pass, frame->passes) {
        SL_EACH (draw, pass->draws) {
            sl_text_format(&out, "%s[%td,%u,", before ? "," : "", pass - frame->passes.items,
                           draw->pipeline_index);
            add_text(&out, draw->command, before ? &before->command : NULL);
            add_text(&out, draw->label, before ? &before->label : NULL);
            add_count(&out, draw->vertices);
            add_count(&out, draw->instances);
            add_count(&out, draw->vertices_shaded);
            add_count(&out, draw->fragments);
            add_count(&out, draw->invocations);
            sl_text_format(&out, "%.5g,%.5g,%.4g,%.4g,%.4g]", draw->cost, draw->modelled_ms,
                           draw->work.vertex, draw->work.fragment, draw->work.compute);
            before = draw;
        }
    }
    sl_text_append(&out, "]");
    return sl_text_string(&out);
}

const char *sl_export_frame_html(sl_arena *arena, const sl_frame *frame) {
    sl_frame outline = *frame;
    outline.passes.items =
        sl_arena_copy(arena, frame->passes.items, frame->passes.count * sizeof(sl_frame_pass));
    SL_EACH (pass, outline.passes) {
        pass->draws.count = 0;
    }
    sl_text out = {.arena = arena};
    sl_html_begin(&out, sl_frame_style);
    sl_html_document(&out, "frame-document", sl_html_json(arena, &sl_frame_type, &outline));
    sl_html_document(&out, "draws-document", draws_json(arena, frame));
    sl_html_end(&out, sl_frame_script);
    return sl_text_string(&out);
}
