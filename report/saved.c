#include "report/saved.h"

#include "base/index.h"

#include <math.h>
#include <string.h>

const cJSON *sl_saved_parse(sl_arena *arena, const char *name, const char *kind, const char *text,
                            sl_error *error) {
    const char *start = text + strspn(text, " \t\r\n");
    if (*start != '{') {
        sl_error_set(error, SL_ERROR_FILE, "%s is not %s: it is %s; --json writes one", name, kind,
                     *start ? "no JSON object" : "empty");
        return NULL;
    }
    const cJSON *json = sl_json_parse(arena, sl_string_bytes(text), error);
    if (!json) {
        bool is_whole = error->code == SL_ERROR_LIMIT;
        sl_error_set(error, is_whole ? SL_ERROR_LIMIT : SL_ERROR_FILE, "%s is %s%s", name,
                     is_whole ? "" : "damaged or cut short: it is ", error->message);
        return NULL;
    }
    double format = cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(json, "format"));
    if (format > SL_DOCUMENT_FORMAT) {
        sl_error_set(error, SL_ERROR_VERSION,
                     "%s has format %g and needs a newer Shadeline; this one, %s, reads format %d",
                     name, format, SL_VERSION, SL_DOCUMENT_FORMAT);
        return NULL;
    }
    if (format != SL_DOCUMENT_FORMAT) {
        sl_error_set(error, SL_ERROR_FILE, "%s is not %s: it lacks \"format\": %d", name, kind,
                     SL_DOCUMENT_FORMAT);
        return NULL;
    }
    return json;
}

static bool is_amount(double number) {
    return isfinite(number) && number >= 0;
}

/* Some rounding is allowed for. */
static bool is_percentage(double number) {
    return number >= 0 && number < 100.5;
}

static bool are_shares(double own, double inclusive) {
    return is_percentage(own) && is_percentage(inclusive);
}

/* The member that holds a number which no run can give, or NULL. */
static const char *find_fault(const sl_shader_profile *shader) {
    const char *fault = is_amount(shader->cost) ? NULL : "cost";
    SL_EACH (line, shader->lines) {
        bool sound = is_amount(line->cost) && are_shares(line->percent, line->percent_inclusive) &&
                     is_percentage(100 * line->lane_use);
        fault = sound ? fault : "lines";
    }
    SL_EACH (function, shader->functions) {
        fault = are_shares(function->percent, function->percent_inclusive) ? fault : "functions";
    }
    SL_EACH (call, shader->calls) {
        bool in_tree = call == shader->calls.items
                           ? call->depth == 0
                           : call->depth > 0 && call->depth <= call[-1].depth + 1;
        bool sound = in_tree && are_shares(call->percent, call->percent_inclusive);
        SL_EACH (line, call->lines) {
            sound = sound && are_shares(line->percent, line->percent_inclusive);
        }
        fault = sound ? fault : "calls";
    }
    return fault;
}

/* A profile need hold no more than the members that scripts rely on. */
static void fill_gaps(sl_arena *arena, sl_shader_profile *shader) {
    bool has_files = shader->files.count;
    sl_string_index listed = {0};
    SL_EACH (line, shader->lines) {
        line->cost = line->cost > 0 ? line->cost : shader->cost * line->percent / 100;
        if (!has_files && *line->file && sl_index_add(arena, &listed, line->file)) {
            SL_PUSH(arena, &shader->files, (sl_profile_file){.file = line->file});
        }
    }
    shader->variant = cJSON_IsObject(shader->variant) ? shader->variant : NULL;
}

bool sl_saved_profile(sl_arena *arena, const char *name, const cJSON *json, sl_profile *profile,
                      sl_error *error) {
    if (!cJSON_HasObjectItem(json, "model") || !cJSON_HasObjectItem(json, "shaders")) {
        return SL_FAIL(error, SL_ERROR_FILE,
                       "%s is not a profile: `profile --json` and `analyze --json` write those",
                       name);
    }
    if (!sl_json_decode(arena, &sl_profile_type, json, profile, error)) {
        return SL_FAIL(error, SL_ERROR_FILE, "%s is damaged: %s", name, error->message);
    }
    SL_EACH (shader, profile->shaders) {
        const char *fault = find_fault(shader);
        if (fault) {
            return SL_FAIL(error, SL_ERROR_FILE,
                           "%s is damaged: shaders[%td].%s holds a number that cannot be", name,
                           shader - profile->shaders.items, fault);
        }
        fill_gaps(arena, shader);
    }
    profile->app = profile->app ? profile->app : "an app";
    profile->device = profile->device ? profile->device : "an unnamed device";
    return true;
}
