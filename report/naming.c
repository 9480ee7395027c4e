#include "report/naming.h"

#include "base/index.h"
#include "report/numbers.h"

#include <string.h>

const char *sl_variant_text(sl_arena *arena, const cJSON *variant) {
    sl_text text = {.arena = arena};
    for (const cJSON *item = variant ? variant->child : NULL; item; item = item->next) {
        const char *value =
            cJSON_IsString(item) ? item->valuestring : sl_json_print(arena, item, false);
        sl_text_format(&text, "%s%s=%s", text.length ? ", " : "", item->string, value);
    }
    return sl_text_string(&text);
}

const char *sl_place_text(sl_arena *arena, const char *file, uint32_t line) {
    return line ? sl_format(arena, "%s:%u", file, line) : "(no line)";
}

const char *sl_main_file(const sl_shader_profile *shader) {
    if (shader->module) {
        return shader->module;
    }
    return shader->files.count && shader->source != SL_PROVENANCE_DECOMPILED
               ? shader->files.items[0].file
               : NULL;
}

const char *sl_each_text(sl_arena *arena, const sl_shader_profile *shader, double total) {
    return sl_amount_text(arena, shader->invocations ? total / (double)shader->invocations : 0);
}

double sl_total_cost(const sl_profile *profile) {
    double total = 0;
    SL_EACH (shader, profile->shaders) {
        total += shader->cost;
    }
    return total;
}

const char *sl_model_text(const char *model) {
    return sl_string_equal(model, "device") ? "the calibrated device" : model;
}

sl_strings sl_text_lines(sl_arena *arena, const char *text) {
    sl_strings lines = text ? sl_string_split(arena, text, '\n') : (sl_strings){0};
    lines.count -= lines.count && !*lines.items[lines.count - 1];
    return lines;
}

const char **sl_line_texts(sl_arena *arena, const sl_shader_profile *shader) {
    const char **texts = SL_NEW_ARRAY(arena, const char *, shader->lines.count);
    sl_string_index names = {0};
    SL_ARRAY(sl_strings) files = {0};
    SL_EACH (file, shader->files) {
        if (sl_index_add(arena, &names, file->file)) {
            SL_PUSH(arena, &files, sl_text_lines(arena, file->text));
        }
    }
    SL_EACH (line, shader->lines) {
        size_t file;
        if (files.items && sl_index_find(&names, line->file, &file) && line->line &&
            line->line <= files.items[file].count) {
            const char *text = files.items[file].items[line->line - 1];
            texts[line - shader->lines.items] = text + strspn(text, " \t");
        }
    }
    return texts;
}
