#include "tests/unit/frame/script.h"

static const sl_captured_slot slots[] = {
    [PIPELINE] = {SL_SLOT_PIPELINE, SL_WORK_RENDER, 0},
    [SET_0] = {SL_SLOT_DESCRIPTOR_SET, SL_WORK_RENDER, 0},
    [SET_1] = {SL_SLOT_DESCRIPTOR_SET, SL_WORK_RENDER, 1},
    [VERTICES] = {SL_SLOT_VERTEX_BUFFER, SL_WORK_RENDER, 0},
    [PUSHED] = {SL_SLOT_PUSH_CONSTANTS, SL_WORK_RENDER, 0},
    [VIEWPORT] = {SL_SLOT_VIEWPORT, SL_WORK_RENDER, 0},
};

static void add_things(script *s, uint32_t n) {
    sl_arena *arena = s->arena;
    sl_captured_shader fragment = {.id = sl_format(arena, "f%u", n), .stage = SL_STAGE_FRAGMENT};
    SL_PUSH(arena, &fragment.bindings, (sl_used_binding){.set = 0, .reads = true});
    SL_PUSH(arena, &fragment.bindings, (sl_used_binding){.set = 1, .reads = true});
    SL_PUSH(arena, &s->capture.shaders, fragment);

    sl_captured_pipeline pipeline = {.name = sl_format(arena, "p%u", n), .known = true};
    SL_PUSH(arena, &pipeline.stages, (sl_captured_stage){.shader = 0});
    SL_PUSH(arena, &pipeline.stages, (sl_captured_stage){.shader = 1 + n});
    SL_PUSH(arena, &s->capture.pipelines, pipeline);

    SL_PUSH(arena, &s->capture.images,
            (sl_captured_image){.name = sl_format(arena, "i%u", n),
                                .usage = VK_IMAGE_USAGE_SAMPLED_BIT,
                                .filled = SL_ANSWER_YES});
    SL_PUSH(arena, &s->capture.buffers, (sl_captured_buffer){.name = sl_format(arena, "b%u", n)});
}

script *script_begin(void **state) {
    script *s = SL_NEW(*state, script);
    *s = (script){
        .arena = *state, .capture = {.watched = 4, .presents = true}, .flags = SCRIPT_SOLID};
    SL_PUSH(s->arena, &s->capture.texts, "vkCmdDraw");
    SL_PUSH(s->arena, &s->capture.shaders,
            (sl_captured_shader){.id = "v", .stage = SL_STAGE_VERTEX});
    for (uint32_t i = 0; i < SCRIPT_THINGS; i++) {
        add_things(s, i);
    }
    for (size_t i = 0; i < SL_COUNT(slots); i++) {
        SL_PUSH(s->arena, &s->capture.slots, slots[i]);
    }
    return s;
}

sl_captured_pass *script_pass(script *s, const char *name) {
    sl_captured_pass *pass = SL_APPEND(s->arena, &s->capture.passes);
    *pass = (sl_captured_pass){
        .name = name, .draws.first = (uint32_t)s->capture.draws.count, .subpasses = 1, .views = 1};
    return pass;
}

static sl_captured_pass *last_pass(script *s) {
    return s->capture.passes.count ? &s->capture.passes.items[s->capture.passes.count - 1]
                                   : script_pass(s, "main");
}

static sl_subresource whole_of(uint32_t image) {
    return (sl_subresource){image, VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};
}

sl_captured_attachment *script_attach(script *s, uint32_t image, sl_load load, sl_store store) {
    sl_captured_pass *pass = last_pass(s);
    sl_captured_attachment *added = SL_APPEND(s->arena, &pass->attachments);
    *added = (sl_captured_attachment){whole_of(image), .load = load, .store = store, .whole = true};
    pass->target = pass->target * 31 + image + 1;
    return added;
}

uint32_t script_value(script *s, uint32_t slot, uint32_t n) {
    sl_capture *capture = &s->capture;
    uint64_t identity = (uint64_t)(slot + 1) << 32 | n;
    SL_EACH (value, capture->values) {
        if (value->identity == identity) {
            return (uint32_t)(value - capture->values.items);
        }
    }
    bool is_set = slot == SET_0 || slot == SET_1;
    uint32_t number = (uint32_t)capture->values.count;
    SL_PUSH(s->arena, &capture->values,
            (sl_captured_value){.identity = identity,
                                .contents = identity,
                                .pipeline = slot == PIPELINE ? n : SL_NO_ROW,
                                .name = SL_NO_ROW,
                                .set = is_set ? number : SL_NO_ROW,
                                .bindings = {number, is_set || slot == VERTICES}});
    SL_PUSH(s->arena, &capture->bindings,
            (sl_captured_binding){.type = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
                                  .count = 1,
                                  .buffer = n % SCRIPT_THINGS,
                                  .image = SL_NO_ROW,
                                  .size = 16});
    return number;
}

sl_captured_change *script_bind(script *s, uint32_t slot, uint32_t n) {
    sl_captured_change *change = SL_APPEND(s->arena, &s->capture.changes);
    *change = (sl_captured_change){(uint32_t)s->capture.draws.count, slot, script_value(s, slot, n),
                                   s->commands++, SL_CAUSE_COMMAND};
    s->pipeline = slot == PIPELINE ? n : s->pipeline;
    return change;
}

sl_captured_draw *script_draw(script *s, uint32_t mesh) {
    last_pass(s)->draws.count++;
    sl_captured_draw *draw = SL_APPEND(s->arena, &s->capture.draws);
    *draw = (sl_captured_draw){.pass = (uint32_t)s->capture.passes.count - 1,
                               .pipeline = s->pipeline,
                               .label = SL_NO_ROW,
                               .flags = s->flags,
                               .parts = 1,
                               .instances = 1,
                               .vertex_bindings = 1,
                               .vertices = 3,
                               .geometry = (uint64_t)mesh + 1,
                               .primitives = 1,
                               .vertices_shaded = 3};
    s->flags &= ~SL_DRAW_AFTER_BARRIER;
    return draw;
}

void script_play(script *s, const char *commands) {
    for (const char *next = commands; *next; next++) {
        if (*next >= 'A' && *next <= 'Z') {
            script_bind(s, PIPELINE, *next - 'A');
        } else if (*next >= '0' && *next <= '9') {
            script_bind(s, SET_0, *next - '0');
        } else if (*next == '|') {
            s->flags |= SL_DRAW_AFTER_BARRIER;
        } else if (*next != ' ') {
            script_draw(s,
                        *next == '.' ? 1000 + (uint32_t)s->capture.draws.count : (uint32_t)*next);
        }
    }
}

sl_captured_access *script_access(script *s, sl_access_kind kind, uint32_t image, uint32_t flags) {
    uint32_t passes = (uint32_t)s->capture.passes.count;
    sl_captured_access *access = SL_APPEND(s->arena, &s->capture.accesses);
    *access = (sl_captured_access){.kind = kind,
                                   .flags = flags,
                                   .pass = kind <= SL_ACCESS_INPUT ? passes - 1 : SL_NO_ROW,
                                   .passes_before = passes,
                                   .draw = SL_NO_ROW,
                                   .buffer = SL_NO_ROW,
                                   .target = whole_of(image)};
    return access;
}

sl_frame script_report(script *s) {
    sl_packed_capture packed = sl_capture_pack(&s->capture);
    sl_capture *checked = SL_NEW(s->arena, sl_capture);
    sl_error error;
    assert_succeeds(sl_capture_unpack(s->arena, &packed, checked, &error), error);
    s->evidence.capture = checked;
    return sl_frame_compose(s->arena, &s->evidence);
}

static void add_ranges(sl_text *text, sl_numbers numbers) {
    for (size_t i = 0; i < numbers.count; i++) {
        bool follows = i && numbers.items[i] == numbers.items[i - 1] + 1;
        bool leads = i + 1 < numbers.count && numbers.items[i + 1] == numbers.items[i] + 1;
        if (!follows || !leads) {
            sl_text_format(text, "%s%u", follows ? "-" : i ? "," : "", numbers.items[i]);
        }
    }
}

const char *script_insights(script *s) {
    sl_frame frame = script_report(s);
    sl_text text = {.arena = s->arena};
    SL_EACH (insight, frame.insights) {
        sl_text_format(&text, "%s%s %s", text.length ? "; " : "", insight->kind,
                       insight->draws.count ? "" : "p");
        add_ranges(&text, insight->draws.count ? insight->draws : insight->passes);
    }
    return sl_text_string(&text);
}
