#include "tests/fuzz/seed_frames.h"

#include "tests/unit/frame/script.h"

static void one_draw(script *s) {
    script_play(s, "A0 .");
}

static void wasteful_draws(script *s) {
    script_bind(s, VERTICES, 1);
    script_bind(s, VIEWPORT, 0);
    script_bind(s, PUSHED, 0);
    script_bind(s, SET_1, 2);
    script_play(s, "A0 aaaaaaaa A0 . B1 . A0 . B1 . A0 | .");
    s->capture.bindings.items[0].changed = SL_ANSWER_NO;
    SL_PUSH(s->arena, &s->capture.writes,
            (sl_captured_write){2, SL_WRITE_UPDATE, 0, SL_NO_ROW, SL_ANSWER_YES, SL_NO_ROW,
                                .size = 16});
    SL_PUSH(s->arena, &s->capture.writes,
            (sl_captured_write){9, SL_WRITE_DESCRIPTORS, SL_NO_ROW, 3, SL_ANSWER_YES, SL_NO_ROW,
                                .size = 1});
}

static void chained_passes(script *s) {
    script_access(s, SL_ACCESS_CLEAR, 0, SL_ACCESS_WRITES | SL_ACCESS_WHOLE);
    script_pass(s, "shadows");
    script_attach(s, 0, SL_LOAD_KEEP, SL_STORE_KEEP)->role = SL_ATTACHMENT_DEPTH;
    script_attach(s, 2, SL_LOAD_CLEAR, SL_STORE_KEEP);
    script_play(s, "A0 ..");
    for (int i = 0; i < 2; i++) {
        script_pass(s, "main");
        script_attach(s, 1, i ? SL_LOAD_KEEP : SL_LOAD_CLEAR, SL_STORE_KEEP);
        script_access(s, SL_ACCESS_SAMPLE, 0, SL_ACCESS_READS);
        script_play(s, "B1 .");
    }
    script_access(s, SL_ACCESS_PRESENT, 1, SL_ACCESS_READS);
}

static void dispatch_and_draw(script *s) {
    s->capture.shaders.items[1].stage = SL_STAGE_COMPUTE;
    SL_PUSH(s->arena, &s->capture.pipelines.items[1].stages.items[1].constants, {.id = 1});
    script_pass(s, "simulate")->kind = SL_WORK_DISPATCH;
    s->flags = SL_DRAW_DISPATCH;
    script_play(s, "A0 .");
    sl_captured_access *access = script_access(s, SL_ACCESS_STORAGE, SL_NO_ROW, SL_ACCESS_WRITES);
    access->buffer = 0;
    script_pass(s, "main");
    s->flags = SCRIPT_SOLID & ~SL_DRAW_CULLS;
    script_play(s, "B1 ..");
    script_access(s, SL_ACCESS_STORAGE, SL_NO_ROW, SL_ACCESS_READS)->buffer = 0;
}

static sl_metered_frame time_frame(const script *s, bool has_passes) {
    sl_metered_frame frame = {.begin_ms = 100,
                              .times = {10, 2, 7, true, 7, 1, .drained = true, .presented = true},
                              .has_passes = has_passes};
    SL_PUSH(s->arena, &frame.spans, {SL_SPAN_WAIT, "vkWaitForFences", 7, "main", 102, 109});
    SL_PUSH(s->arena, &frame.batches, {"queue 1", 101, 108});
    for (size_t i = 0; has_passes && i < s->capture.passes.count; i++) {
        const sl_captured_pass *recorded = &s->capture.passes.items[i];
        sl_metered_pass pass = {recorded->name, "queue 1", 101 + (double)i, 102 + (double)i,
                                .draws = recorded->draws.count};
        SL_PUSH(s->arena, &pass.shaders, {"v", recorded->draws.count});
        SL_PUSH(s->arena, &frame.passes, pass);
    }
    return frame;
}

sl_frame_evidence seed_frame(sl_arena *arena, size_t number) {
    static void (*const scenes[SEED_FRAME_COUNT])(script *) = {one_draw, wasteful_draws,
                                                               chained_passes, dispatch_and_draw};
    script *s = script_begin((void **)&arena);
    scenes[number](s);
    /* A fuzzer is better off with small inputs. */
    s->capture.shaders.count = s->capture.images.count = s->capture.buffers.count = 3;
    s->capture.pipelines.count = 2;
    s->capture.device = "device";
    SL_EACH (image, s->capture.images) {
        image->format = "R8_UNORM";
        image->width = image->height = image->levels = image->layers = image->samples = 1;
    }
    SL_EACH (draw, s->capture.draws) {
        draw->fragments = draw->invocations = draw->primitives = 5000;
    }
    sl_metered *metered = SL_NEW(arena, sl_metered);
    for (int i = 0; i < 3; i++) {
        SL_PUSH(arena, &metered->frames, time_frame(s, i == 0));
    }
    return (sl_frame_evidence){.app = "app", .capture = &s->capture, .metered = metered};
}
