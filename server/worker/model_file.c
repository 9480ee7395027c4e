#include "server/worker/model_file.h"

#include "base/file.h"
#include "base/path.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

static const double loose_spread = 0.05;

typedef struct reader {
    sl_arena *arena;
    sl_strings folders;
    sl_strings visited; /* the file asked for, and its bases so far */
    bool placed;        /* the error already names the file that is at fault */
    sl_error *error;
} reader;

static const cJSON *member(const cJSON *object, const char *key) {
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

static const char *string_member(const cJSON *object, const char *key) {
    return cJSON_GetStringValue(member(object, key));
}

/* For figures that are only shown. */
static double amount_member(const cJSON *object, const char *key) {
    double value = cJSON_GetNumberValue(member(object, key));
    return isfinite(value) && value > 0 ? value : 0;
}

/* A figure's source is a key of "sources", or else speaks for itself. */
static const char *source_of(const cJSON *json, const cJSON *figure) {
    const char *source = string_member(figure, "source");
    const char *explained = source ? string_member(member(json, "sources"), source) : NULL;
    return explained ? explained : source;
}

static bool read_price(reader *state, const cJSON *json, const cJSON *entry, sl_price *price) {
    const cJSON *unit = member(entry, "unit");
    price->cycles = cJSON_GetNumberValue(member(entry, "cycles"));
    if (!(price->cycles >= 0 && price->cycles <= SL_MODEL_CYCLE_LIMIT)) {
        return SL_FAIL(state->error, SL_ERROR_PROJECT,
                       "operations.%s.cycles must be a number from 0 to %d%s", price->operation,
                       SL_MODEL_CYCLE_LIMIT,
                       entry ? "" : "; with \"extends\": \"rdna2\", missing prices are rdna2's");
    }
    if (unit && (!cJSON_IsString(unit) || !*unit->valuestring)) {
        return SL_FAIL(state->error, SL_ERROR_PROJECT,
                       "operations.%s.unit must be a name, such as \"sfu\"", price->operation);
    }
    price->unit = unit ? unit->valuestring : price->unit;
    price->source = source_of(json, entry);
    price->estimate = cJSON_IsTrue(member(entry, "estimate"));
    price->spread = amount_member(entry, "spread");
    return true;
}

static void note_unknown_operations(reader *state, const cJSON *operations, sl_model_sheet *sheet) {
    const cJSON *entry;
    cJSON_ArrayForEach(entry, operations) {
        bool known = false;
        SL_EACH (price, sheet->prices) {
            known = known || sl_string_equal(price->operation, entry->string);
        }
        if (!known) {
            SL_PUSH(state->arena, &sheet->notes,
                    sl_format(state->arena, "%s: \"%s\" is no class of operations, and is ignored",
                              sheet->path, entry->string));
        }
    }
}

/* The sheet has the classes before this one. */
static sl_price default_price(sl_arena *arena, const sl_model_sheet *sheet, sl_price_class which) {
    sl_price price = {.operation = sl_price_class_key(which),
                      .unit = sl_price_class_unit(which),
                      .source = "Taken to be free.",
                      .estimate = true};
    if (sl_price_class_general(which) != which) {
        const sl_price *general = &sheet->prices.items[sl_price_class_general(which)];
        price.cycles = general->cycles;
        price.unit = general->unit;
        price.source = sl_format(arena, "Priced as %s.", general->operation);
    }
    return price;
}

/* Where there is a base, the sheet has its prices already. */
static bool read_prices(reader *state, const cJSON *json, sl_model_sheet *sheet) {
    const cJSON *operations = member(json, "operations");
    if (operations && !cJSON_IsObject(operations)) {
        return SL_FAIL(state->error, SL_ERROR_PROJECT, "\"operations\" must be an object");
    }
    bool has_base = sheet->prices.count > 0;
    for (sl_price_class each = 0; each < SL_PRICE_CLASS_COUNT; each++) {
        sl_price_class general = sl_price_class_general(each);
        const char *key = sl_price_class_key(each);
        if (!has_base) {
            SL_PUSH(state->arena, &sheet->prices, default_price(state->arena, sheet, each));
        }
        const cJSON *entry = member(operations, key);
        bool required = !has_base && general == each && !sl_price_class_is_surcharge(each);
        if ((entry || required) && !read_price(state, json, entry, &sheet->prices.items[each])) {
            return false;
        }
    }
    note_unknown_operations(state, operations, sheet);
    return true;
}

/* JSON has no hexadecimal numbers, which is how vendor IDs are known. */
static bool read_vendor(const cJSON *json, uint32_t *vendor) {
    double value = cJSON_GetNumberValue(json);
    if (cJSON_IsString(json) && sl_starts_with(json->valuestring, "0x")) {
        char *end;
        value = (double)strtoull(json->valuestring, &end, 16);
        value = *end ? NAN : value;
    }
    bool valid = value >= 1 && value <= UINT32_MAX && value == floor(value);
    *vendor = valid ? (uint32_t)value : 0;
    return valid;
}

static bool read_vendors(reader *state, const cJSON *list, sl_numbers *vendors) {
    bool valid = !list || cJSON_IsArray(list);
    const cJSON *item;
    *vendors = (sl_numbers){0};
    cJSON_ArrayForEach(item, list) {
        uint32_t vendor;
        valid = read_vendor(item, &vendor) && valid;
        SL_PUSH(state->arena, vendors, vendor);
    }
    return valid ||
           SL_FAIL(state->error, SL_ERROR_PROJECT,
                   "\"vendors\" must be a list of Vulkan vendor IDs, such as [\"0x8086\"]");
}

static bool read_mediump(reader *state, const cJSON *json, sl_mediump *mediump) {
    const cJSON *entry = member(json, "mediump");
    if (!entry) {
        return true;
    }
    *mediump = (sl_mediump){cJSON_IsTrue(member(entry, "half")), source_of(json, entry),
                            cJSON_IsTrue(member(entry, "estimate"))};
    return cJSON_IsBool(member(entry, "half")) ||
           SL_FAIL(state->error, SL_ERROR_PROJECT, "mediump.half must be true or false");
}

/* Files that people write may have anything under this key, so only a calibration's counts. */
static const sl_device_identity *read_device(sl_arena *arena, const cJSON *json) {
    sl_device_identity *device = SL_NEW(arena, sl_device_identity);
    sl_error ignored;
    return sl_json_decode(arena, &sl_device_identity_type, json, device, &ignored) ? device : NULL;
}

static bool read_flag(reader *state, const cJSON *json, const char *key, bool *flag) {
    const cJSON *value = member(json, key);
    *flag = value ? cJSON_IsTrue(value) : *flag;
    return !value || cJSON_IsBool(value) ||
           SL_FAIL(state->error, SL_ERROR_PROJECT, "\"%s\" must be true or false", key);
}

static bool read_file(reader *state, const char *path, sl_model_sheet *sheet);

/* A file is never its own base, so a user's rdna2.json can extend the shipped one. */
static bool read_base(reader *state, const cJSON *extends, sl_model_sheet *sheet) {
    const char *name = cJSON_GetStringValue(extends);
    if (!name || strchr(name, '/') || sl_ends_with(name, ".json")) {
        return SL_FAIL(state->error, SL_ERROR_PROJECT,
                       "\"extends\" must be the name of a model, such as \"rdna2\"");
    }
    bool circular = false;
    SL_EACH (folder, state->folders) {
        const char *path = sl_format(state->arena, "%s/%s.json", *folder, name);
        if (sl_strings_contain(state->visited, sl_path_resolve(state->arena, path))) {
            circular = true;
        } else if (sl_file_exists(path)) {
            return read_file(state, path, sheet);
        }
    }
    return SL_FAIL(state->error, SL_ERROR_PROJECT, "it extends \"%s\", %s", name,
                   circular ? "which leads back to this file"
                            : "and there is no such model; `shadeline models` lists them");
}

static bool read_model(reader *state, const char *path, const cJSON *json, sl_model_sheet *sheet) {
    double format = cJSON_GetNumberValue(member(json, "format"));
    if (format != SL_MODEL_FORMAT) {
        return SL_FAIL(state->error, SL_ERROR_PROJECT, "a model needs \"format\": %d%s",
                       SL_MODEL_FORMAT,
                       format > SL_MODEL_FORMAT ? "; this needs a newer Shadeline" : "");
    }
    const cJSON *extends = member(json, "extends");
    if (!extends && !string_member(json, "name")) {
        return SL_FAIL(state->error, SL_ERROR_PROJECT, "a model needs a \"name\"");
    }
    if (extends && !read_base(state, extends, sheet)) {
        return false;
    }
    const char *description = string_member(json, "description");
    sheet->description = description ? description : string_member(json, "name");
    sheet->path = path;
    sheet->device = read_device(state->arena, member(json, "device"));
    sheet->cycles_per_second = amount_member(json, "cycles_per_second");
    return read_flag(state, json, "runs_untaken_code", &sheet->runs_untaken_code) &&
           read_vendors(state, member(json, "vendors"), &sheet->vendors) &&
           read_mediump(state, json, &sheet->mediump) && read_prices(state, json, sheet);
}

static bool read_file(reader *state, const char *path, sl_model_sheet *sheet) {
    sl_bytes text;
    SL_PUSH(state->arena, &state->visited, sl_path_resolve(state->arena, path));
    if (sl_file_read(state->arena, path, &text, state->error)) {
        const cJSON *json = sl_json_parse(state->arena, text, state->error);
        if (json && read_model(state, path, json, sheet)) {
            return true;
        }
        if (!state->placed) {
            sl_error_set(state->error, SL_ERROR_PROJECT, "%s: error: %s", path,
                         state->error->message);
        }
    }
    state->placed = true;
    return false;
}

/* Profiles keep this, so a class that is added later must not change it for a model that
 * leaves that class at its default. */
static const char *hash_of(sl_arena *arena, const sl_model_sheet *sheet) {
    sl_text text = {.arena = arena};
    for (sl_price_class each = 0; each < SL_PRICE_CLASS_COUNT; each++) {
        const sl_price *price = &sheet->prices.items[each];
        const sl_price *general = &sheet->prices.items[sl_price_class_general(each)];
        bool is_default = sl_price_class_is_surcharge(each)
                              ? price->cycles == 0
                              : price != general && price->cycles == general->cycles;
        if (!is_default) {
            sl_text_format(&text, "%s %.17g\n", price->operation, price->cycles);
        }
    }
    sl_text_append(&text, sheet->mediump.half ? "mediump\n" : "");
    sl_text_append(&text, sheet->runs_untaken_code ? "untaken\n" : "");
    return sl_format(arena, "%016" PRIx64, (uint64_t)XXH64(text.data, text.length, 0));
}

bool sl_model_read(sl_arena *arena, const char *path, sl_strings folders, sl_model_sheet *sheet,
                   sl_error *error) {
    *sheet = (sl_model_sheet){.origin = SL_MODEL_USER};
    if (!read_file(&(reader){.arena = arena, .folders = folders, .error = error}, path, sheet)) {
        return false;
    }
    const char *name = sl_path_name(path);
    size_t extension = sl_ends_with(name, ".json") ? strlen(".json") : 0;
    sheet->name = sl_string_slice(arena, name, strlen(name) - extension);
    sheet->hash = hash_of(arena, sheet);
    SL_EACH (price, sheet->prices) {
        sheet->estimates += price->estimate;
    }
    return true;
}

/* A few loose prices are to be expected, such as a small one that is a difference of large ones. */
bool sl_model_is_noisy(const sl_model_sheet *sheet) {
    size_t measured = 0;
    size_t loose = 0;
    SL_EACH (price, sheet->prices) {
        measured += !price->estimate;
        loose += price->spread > loose_spread * fmax(price->cycles, 1);
    }
    return 5 * loose > measured;
}

sl_model sl_model_of_sheet(const sl_model_sheet *sheet) {
    sl_model model = {.name = sheet->name,
                      .mediump_is_half = sheet->mediump.half,
                      .runs_untaken_code = sheet->runs_untaken_code};
    for (size_t each = 0; each < SL_MIN(sheet->prices.count, (size_t)SL_PRICE_CLASS_COUNT);
         each++) {
        model.cycles[each] = sheet->prices.items[each].cycles;
        model.units[each] = sheet->prices.items[each].unit;
    }
    return model;
}
