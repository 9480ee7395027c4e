/* shadeline/costs: all that a plugin draws for one document. */
#include "editor-plugin/lsp/views/views.h"

#include "editor-plugin/lsp/documents.h"
#include "editor-plugin/lsp/json.h"
#include "editor-plugin/lsp/views/values.h"
#include "editor-plugin/lsp/views/wording.h"
#include "editor-plugin/lsp/work/measure.h"

static double hottest_share(const sl_shader_profile *shader) {
    double hottest = 0;
    SL_EACH (line, shader->lines) {
        hottest = SL_MAX(hottest, line->percent);
    }
    return hottest;
}

/* Against the dearest line's own cost, so that the calls in main do not make all else look cold. */
static double heat_of(const sl_line_profile *line, double hottest) {
    return hottest > 0 ? fmin(sqrt(line->percent_inclusive / hottest), 1) : 0;
}

static void put_line(const sl_view *view, const sl_line_profile *line, double hottest,
                     cJSON *json) {
    sl_put_amount(json, "percent", line->percent);
    sl_put_amount(json, "inclusive", line->percent_inclusive);
    sl_put_amount(json, "heat", heat_of(line, hottest));
    sl_put_amount(json, "hits", sl_view_per_invocation(view, line->hits));
    sl_put_amount(json, "alu", sl_view_per_invocation(view, line->mix.alu));
    sl_put_amount(json, "efu", sl_view_per_invocation(view, line->mix.efu));
    sl_put_amount(json, "texture", sl_view_per_invocation(view, line->mix.texture));
    sl_put_amount(json, "memory", sl_view_per_invocation(view, line->mix.memory));
    sl_put_amount(json, "laneUse", line->lane_use);
    cJSON_AddBoolToObject(json, "stale", view->stale);
    sl_put_string(json, "label", sl_word_share(view, line->percent_inclusive));
    sl_put_string(json, "mix", sl_word_work(view, line));
}

static void put_time(const sl_view *view, cJSON *json) {
    sl_time_change change;
    sl_put_amount(json, "ms", view->measurement->time->time.median_ms);
    if (sl_view_time_change(view, &change)) {
        sl_put_amount(json, "change", change.percent);
        cJSON_AddBoolToObject(json, "withinNoise", change.within_noise);
    }
}

static void put_measurement(const sl_view *view, cJSON *json, cJSON *lines, cJSON *notes) {
    const sl_measurement *measurement = view->measurement;
    const sl_profile *profile = &measurement->profile;
    const sl_shader_profile *shader = measurement->shader;
    cJSON_AddItemToObject(json, "origin", sl_json_encode(&sl_origin_type, &profile->origin));
    if (measurement->pid) {
        sl_put_string(json, "app", profile->app);
        sl_put_string(json, "id", shader->id);
        cJSON_AddBoolToObject(json, "swapped", shader->swapped);
    }
    sl_put_string(json, "model", profile->model);
    sl_put_string(json, "device", profile->device);
    cJSON_AddNumberToObject(json, "invocations", (double)shader->invocations);
    sl_put_amount(json, "cycles", sl_measurement_cycles(measurement));
    if (!isnan(sl_view_cycles_change(view))) {
        sl_put_amount(json, "cyclesChange", sl_view_cycles_change(view));
    }
    if (measurement->time) {
        put_time(view, cJSON_AddObjectToObject(json, "time"));
    }
    sl_put_string(json, "untimed", measurement->untimed);
    double hottest = hottest_share(shader);
    SL_EACH (line, shader->lines) {
        uint32_t place = sl_view_place(view, line);
        if (place != SL_NO_LINE) {
            cJSON *item = sl_put_item(lines);
            cJSON_AddNumberToObject(item, "line", place);
            put_line(view, line, hottest, item);
        }
    }
    sl_put_strings(notes, profile->model_notes);
    sl_put_strings(notes, profile->notes);
    sl_put_strings(notes, shader->notes);
}

cJSON *sl_half_json(const sl_view *view) {
    const sl_half *half = view->half;
    cJSON *json = sl_new_object(view->arena);
    sl_put_string(json, "summary", sl_word_half(view->arena, half));
    sl_put_amount(json, "saving", sl_half_saving(half));
    sl_put_amount(json, "maxError", half->error.max);
    cJSON_AddBoolToObject(json, "withinBudget", half->within_budget);
    cJSON_AddBoolToObject(json, "canApply", sl_view_can_patch(view));
    cJSON_AddBoolToObject(json, "stale", view->half_stale);
    cJSON *lines = cJSON_AddArrayToObject(json, "lines");
    SL_EACH (line, half->lines) {
        uint32_t place = sl_trail_follow(view->tried, line->file, line->line);
        if (place != SL_NO_LINE && line->selected) {
            cJSON *item = sl_put_item(lines);
            cJSON_AddNumberToObject(item, "line", place);
            cJSON_AddBoolToObject(item, "half", line->half);
            cJSON_AddBoolToObject(item, "safe", line->safe);
            sl_put_string(item, "verdict", sl_verdict_names[line->verdict]);
            sl_put_string(item, "reason", line->reason);
        }
    }
    sl_put_strings(cJSON_AddArrayToObject(json, "notes"), half->notes);
    return json;
}

cJSON *sl_costs_json(const sl_view *view) {
    static const char *const states[] = {"none", "measuring", "fresh", "stale", "failed"};
    cJSON *json = sl_new_object(view->arena);
    sl_put_string(json, "uri", view->document->uri);
    sl_put_string(json, "state", states[view->state]);
    sl_put_string(json, "message", view->message);
    cJSON_AddBoolToObject(json, "stale", view->stale);
    sl_put_string(json, "summary", sl_word_summary(view));
    cJSON *lines = cJSON_AddArrayToObject(json, "lines");
    cJSON *notes = cJSON_AddArrayToObject(json, "notes");
    cJSON *list = cJSON_AddArrayToObject(json, "candidates");
    sl_candidates candidates = sl_view_candidates(view);
    SL_EACH (candidate, candidates) {
        cJSON *item = sl_put_item(list);
        sl_put_string(item, "id", candidate->id);
        sl_put_string(item, "app", candidate->app);
        sl_put_amount(item, "likeness", candidate->likeness);
    }
    if (view->unit) {
        sl_put_string(json, "shader", sl_document_uri(view->lsp, view->arena, view->unit->file));
    }
    if (view->measurement) {
        put_measurement(view, json, lines, notes);
    }
    if (view->half) {
        cJSON_AddItemReferenceToObject(json, "half", sl_half_json(view));
    }
    if (view->pixel) {
        cJSON_AddItemReferenceToObject(json, "pixel", sl_pixel_json(view));
    }
    return json;
}

bool sl_answer_costs(sl_lsp_request *request, sl_error *error) {
    const sl_document *document = sl_document_asked(request->lsp, request->params, error);
    if (document) {
        sl_view view = sl_view_of(request->lsp, request->arena, document);
        request->result = sl_costs_json(&view);
        cJSON_AddNumberToObject(request->result, "version", document->version);
    }
    return document;
}
