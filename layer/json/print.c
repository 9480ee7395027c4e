#include "layer/json/nodes.h"

#include <locale.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static void print_string(FILE *out, const char *text) {
    fputc('"', out);
    while (*text) {
        const char *end = text;
        while ((unsigned char)*end >= ' ' && *end != '"' && *end != '\\') {
            end++;
        }
        fwrite(text, 1, (size_t)(end - text), out);
        if (*end) {
            fprintf(out, "\\u%04x", (unsigned)*end++);
        }
        text = end;
    }
    fputc('"', out);
}

static void print(FILE *out, const cJSON *json);

static void print_children(FILE *out, const cJSON *json) {
    bool is_object = cJSON_IsObject(json);
    fputc(is_object ? '{' : '[', out);
    for (const cJSON *child = json->child; child; child = child->next) {
        if (is_object) {
            print_string(out, child->string);
            fputc(':', out);
        }
        print(out, child);
        fputs(child->next ? "," : "", out);
    }
    fputc(is_object ? '}' : ']', out);
}

static void print(FILE *out, const cJSON *json) {
    if (cJSON_IsObject(json) || cJSON_IsArray(json)) {
        print_children(out, json);
    } else if (cJSON_IsString(json)) {
        print_string(out, json->valuestring);
    } else if (cJSON_IsNumber(json) && isfinite(json->valuedouble)) {
        fprintf(out, "%.17g", json->valuedouble);
    } else {
        fputs(!cJSON_IsBool(json) ? "null" : cJSON_IsTrue(json) ? "true" : "false", out);
    }
}

char *cJSON_PrintUnformatted(const cJSON *item) {
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out) {
        return NULL;
    }
    /* The app's locale may have a decimal comma. */
    locale_t of_app = uselocale(newlocale(LC_ALL_MASK, "C", NULL));
    print(out, item);
    freelocale(uselocale(of_app));
    bool failed = ferror(out);
    if (fclose(out) != 0 || failed) {
        free(text);
        return NULL;
    }
    return text;
}

/* No person reads what the layer prints. */
char *cJSON_Print(const cJSON *item) {
    return cJSON_PrintUnformatted(item);
}
