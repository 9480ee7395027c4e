/* The inspected pixel as a whole: where it is from, and its fragments. */
#include "editor-plugin/lsp/views/values.h"

#include "editor-plugin/lsp/json.h"

const char *sl_word_fragment(const sl_view *view, size_t index) {
    const sl_inspection *inspection = &view->pixel->inspection;
    const sl_inspected_invocation *fragment = &inspection->invocations.items[index];
    sl_text text = {.arena = view->arena};
    sl_text_format(&text, "fragment %zu of %zu", index + 1, inspection->invocations.count);
    if (inspection->shaders.count > 1) {
        sl_text_format(&text, ", shader %.8s", fragment->shader);
    }
    if (fragment->depth) {
        sl_text_format(&text, ", depth %.9g", *fragment->depth);
    }
    if (fragment->front_facing) {
        sl_text_format(&text, ", %s-facing", *fragment->front_facing ? "front" : "back");
    }
    const struct {
        const char *name;
        const uint32_t *number;
    } facts[] = {{"primitive", fragment->primitive},
                 {"sample", fragment->sample},
                 {"layer", fragment->layer},
                 {"view", fragment->view}};
    for (size_t i = 0; i < SL_COUNT(facts); i++) {
        if (facts[i].number) {
            sl_text_format(&text, ", %s %u", facts[i].name, *facts[i].number);
        }
    }
    sl_text_append(&text, fragment->discarded ? ", discarded" : "");
    return sl_text_string(&text);
}

static void add_remarks(const sl_view *view, sl_text *text) {
    const sl_inspected_invocations fragments = view->pixel->inspection.invocations;
    const sl_inspected_invocation *fragment = &fragments.items[view->pixel->shown];
    if (fragments.count > 1) {
        sl_text_format(text, " · %s", sl_word_fragment(view, view->pixel->shown));
    } else if (fragment->discarded) {
        sl_text_append(text, " · discarded");
    }
    const sl_inspected_place *fault = fragment->first_non_finite;
    if (fault && !fault->line) {
        sl_text_format(text, " · the first NaN or Inf is in %s",
                       fault->name && *fault->name ? fault->name : "code without lines");
    } else if (fault && view->pixel_stale) {
        sl_text_append(text, " · it had a NaN or Inf"); /* on a line that may have moved */
    } else if (fault) {
        sl_text_format(text, " · the first NaN or Inf is at %s:%u", fault->file, fault->line);
    }
    if (fragment->cut) {
        sl_text_format(text, " · cut after %zu values", fragment->values.count);
    }
}

const char *sl_word_pixel(const sl_view *view) {
    const sl_pixel_result *pixel = view->pixel;
    const sl_inspection *inspection = &pixel->inspection;
    sl_text text = {.arena = view->arena};
    sl_text_format(&text, "Pixel %u,%u in %s%s", pixel->x, pixel->y,
                   pixel->pid ? inspection->app : "the player",
                   view->pixel_stale ? ", before the last edit" : "");
    if (inspection->invocations.count) {
        add_remarks(view, &text);
    } else if (!inspection->touched) {
        sl_text_append(&text, " · the shader never touched it");
    }
    if (inspection->omitted) {
        sl_text_format(&text, " · no room for %u more", inspection->omitted);
    }
    return sl_text_string(&text);
}

static void put_values(sl_arena *arena, cJSON *json, const char *name, sl_inspected_values values) {
    cJSON *list = cJSON_AddArrayToObject(json, name);
    SL_EACH (value, values) {
        const char *words = sl_word_value(arena, value);
        cJSON_AddItemToArray(list, sl_json_encode(&sl_string_type, &words));
    }
}

cJSON *sl_pixel_json(const sl_view *view) {
    const sl_pixel_result *pixel = view->pixel;
    const sl_inspection *inspection = &pixel->inspection;
    cJSON *json = sl_new_object(view->arena);
    cJSON_AddNumberToObject(json, "x", pixel->x);
    cJSON_AddNumberToObject(json, "y", pixel->y);
    sl_put_string(json, "origin", pixel->pid ? "app" : "player");
    sl_put_string(json, "summary", sl_word_pixel(view));
    cJSON_AddBoolToObject(json, "stale", view->pixel_stale);
    cJSON_AddBoolToObject(json, "touched", inspection->touched);
    cJSON *fragments = cJSON_AddArrayToObject(json, "fragments");
    for (size_t i = 0; i < inspection->invocations.count; i++) {
        cJSON *item = sl_put_item(fragments);
        sl_put_string(item, "label", sl_word_fragment(view, i));
        cJSON_AddBoolToObject(item, "shown", i == pixel->shown);
        put_values(view->arena, item, "inputs", inspection->invocations.items[i].inputs);
        put_values(view->arena, item, "outputs", inspection->invocations.items[i].outputs);
    }
    sl_put_strings(cJSON_AddArrayToObject(json, "notes"), inspection->notes);
    return json;
}
