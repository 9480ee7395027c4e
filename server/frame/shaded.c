#include "server/frame/shaded.h"

#include "report/numbers.h"

/* Helper lanes along the edges of large triangles stay below this. */
static const double noted_surplus = 1.1;

/* Statistics may count helper lanes, and lavapipe's count whole blocks of pixels. Counters do not,
 * and they speak for a draw that has its shader to itself. */
static void settle_fragments(sl_analysis *analysis, const sl_variant *shader, sl_frame_draw *row) {
    if (row->fragments && shader->row.draws == 1) {
        row->fragments = SL_KNOWN(analysis, uint64_t, shader->row.invocations);
        row->fragments_exact = true;
    }
}

/* All workgroups of a variant have one size. */
static void settle_invocations(sl_analysis *analysis, const sl_variant *shader, uint64_t groups,
                               sl_frame_draw *row) {
    uint64_t all = shader->row.invocations;
    if (row->invocations) {
        return;
    }
    if (shader->row.draws == 1) {
        row->invocations = SL_KNOWN(analysis, uint64_t, all);
    } else if (!shader->has_indirect && shader->groups && all % shader->groups == 0) {
        row->invocations = SL_KNOWN(analysis, uint64_t, all / shader->groups * groups);
    }
}

static void settle(sl_analysis *analysis, sl_variant_list stages, const sl_captured_draw *draw,
                   sl_frame_draw *row) {
    SL_EACH (stage, stages) {
        const sl_variant *shader = *stage;
        if (shader->row.profile && shader->row.stage == SL_STAGE_FRAGMENT) {
            settle_fragments(analysis, shader, row);
        } else if (shader->row.profile && shader->row.stage == SL_STAGE_COMPUTE) {
            settle_invocations(analysis, shader, draw->groups, row);
        }
    }
}

static const char *const reasons[] = {
    [SL_UNMEASURED_APP_QUERY] = "a statistics query of the app's own is active there",
    [SL_UNMEASURED_UNSUPPORTED] = "the device has no statistics for such work",
    [SL_UNMEASURED_FAILED] = "the driver gave no statistics",
};

static void note_missing(sl_analysis *analysis, const uint64_t counts[SL_COUNT(reasons)]) {
    for (size_t i = 0; i < SL_COUNT(reasons); i++) {
        if (reasons[i] && counts[i]) {
            SL_PUSH(analysis->arena, &analysis->frame->notes,
                    sl_format(analysis->arena,
                              "what was shaded is left out for %s, since %s; cost is shared out "
                              "there by what was issued",
                              sl_count_text(analysis->scratch, counts[i], "draw"), reasons[i]));
        }
    }
}

static void note_surplus_fragments(sl_analysis *analysis, sl_variant_list all) {
    double stated = 0;
    double counted = 0;
    SL_EACH (variant, all) {
        const sl_variant *shader = *variant;
        if (shader->row.stage == SL_STAGE_FRAGMENT && shader->row.profile &&
            shader->row.draws > 1 && !shader->issued) {
            stated += shader->measured;
            counted += (double)shader->row.invocations;
        }
    }
    /* No driver can have counted more than its counters hold. */
    if (stated > noted_surplus * counted && stated < 0x1p64) {
        SL_PUSH(analysis->arena, &analysis->frame->notes,
                sl_format(analysis->arena,
                          "where draws share a shader, their fragments are the driver's count: %s "
                          "in all, of which the shaders' counters saw %s",
                          sl_whole_text(analysis->scratch, (uint64_t)stated),
                          sl_whole_text(analysis->scratch, (uint64_t)counted)));
    }
}

void sl_settle_shaded_counts(sl_analysis *analysis, const sl_variants *variants) {
    const sl_capture *capture = analysis->capture;
    uint64_t missing[SL_COUNT(reasons)] = {0};
    for (size_t i = 0; i < capture->passes.count; i++) {
        sl_rows draws = capture->passes.items[i].draws;
        uint32_t place = analysis->pass_places[i];
        for (uint32_t j = 0; place != SL_NO_ROW && j < draws.count; j++) {
            const sl_captured_draw *draw = &capture->draws.items[draws.first + j];
            sl_frame_draw *row = &analysis->frame->passes.items[place].draws.items[j];
            settle(analysis, variants->stages[draw->pipeline], draw, row);
            missing[draw->measured] += !row->invocations;
        }
    }
    note_missing(analysis, missing);
    note_surplus_fragments(analysis, variants->all);
}
