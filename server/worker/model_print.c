/* Writing a model's file. */
#include "server/worker/model_file.h"

static void add_source(cJSON *figure, const char *source, bool estimate) {
    cJSON_AddStringToObject(figure, "source", source);
    if (estimate) {
        cJSON_AddTrueToObject(figure, "estimate");
    }
}

const char *sl_model_print(sl_arena *arena, const sl_model_sheet *sheet) {
    cJSON *json = sl_json_adopt(arena, cJSON_CreateObject());
    cJSON_AddNumberToObject(json, "format", SL_MODEL_FORMAT);
    cJSON_AddStringToObject(json, "name", sheet->name);
    cJSON_AddItemToObject(json, "description",
                          sl_json_encode(&sl_string_type, &sheet->description));
    cJSON_AddItemToObject(json, "device", sl_json_encode(&sl_device_identity_type, sheet->device));
    cJSON_AddNumberToObject(json, "cycles_per_second", sheet->cycles_per_second);
    cJSON_AddBoolToObject(json, "runs_untaken_code", sheet->runs_untaken_code);
    cJSON *mediump = cJSON_AddObjectToObject(json, "mediump");
    cJSON_AddBoolToObject(mediump, "half", sheet->mediump.half);
    add_source(mediump, sheet->mediump.source, sheet->mediump.estimate);
    cJSON *operations = cJSON_AddObjectToObject(json, "operations");
    SL_EACH (price, sheet->prices) {
        cJSON *entry = cJSON_AddObjectToObject(operations, price->operation);
        cJSON_AddNumberToObject(entry, "cycles", SL_MIN(price->cycles, SL_MODEL_CYCLE_LIMIT));
        if (!price->estimate) {
            cJSON_AddNumberToObject(entry, "spread", price->spread);
        }
        cJSON_AddStringToObject(entry, "unit", price->unit);
        add_source(entry, price->source, price->estimate);
    }
    return sl_format(arena, "%s\n", sl_json_print(arena, json, true));
}
