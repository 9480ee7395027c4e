#include "layer/commands/pass_filter.h"

#include <string.h>

enum {
    LISTED_PASS_LIMIT = 64,
};

bool sl_pass_name_matches(const char *name, const char *label) {
    size_t length = strlen(label);
    for (const char *part = name; part; part = strchr(part, '/'), part = part ? part + 1 : NULL) {
        if (strncmp(part, label, length) == 0 && (part[length] == '\0' || part[length] == '/')) {
            return true;
        }
    }
    return false;
}

bool sl_pass_filter_admits(sl_pass_filter *filter, const sl_gpu *gpu, const sl_pass *pass) {
    sl_pass_search *search = &filter->search;
    bool admitted = !filter->label || sl_pass_name_matches(pass->name, filter->label);
    search->found |= admitted;
    if (search->found) {
        return admitted;
    }
    search->frames += gpu->frames + 1 != filter->next_frame;
    filter->next_frame = gpu->frames + 1;
    if (search->passes.count < LISTED_PASS_LIMIT &&
        !sl_strings_contain(search->passes, pass->name)) {
        SL_PUSH(filter->arena, &search->passes, sl_string_copy(filter->arena, pass->name));
    }
    return false;
}

sl_pass_search sl_pass_filter_report(sl_arena *arena, const sl_pass_filter *filter) {
    sl_pass_search search = filter->search;
    search.passes = search.found ? (sl_strings){0} : sl_strings_copy(arena, search.passes);
    return search;
}
