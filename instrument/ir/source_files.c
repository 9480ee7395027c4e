#include "instrument/ir/source_files.h"

#include <string.h>

uint32_t sl_files_add(sl_file_reading *files, const char *path) {
    sl_module *module = files->module;
    size_t index = module->files.count;
    if (!sl_index_find(&files->paths, path, &index)) {
        sl_index_add(module->arena, &files->paths, path);
        SL_PUSH(module->arena, &module->files, (sl_source_file){.path = path});
        SL_PUSH(module->arena, &files->texts, (sl_text){.arena = module->arena});
        files->continued = 0;
    }
    return (uint32_t)index + 1;
}

void sl_files_begin_text(sl_file_reading *files, uint32_t file, const char *text) {
    files->continued = file && files->texts.items[file - 1].length == 0 ? file : 0;
    sl_files_continue_text(files, text);
}

void sl_files_continue_text(sl_file_reading *files, const char *text) {
    if (files->continued) {
        sl_text_append(&files->texts.items[files->continued - 1], text);
    }
}

/* Drops glslang's record of its options, a byte-order mark and carriage returns. */
static const char *clean_text(sl_text *text) {
    static const char preamble_end[] = "\n#line 1\n";
    if (text->length == 0) {
        return NULL;
    }
    char *start = text->data;
    char *end = sl_starts_with(start, "// OpModuleProcessed") ? strstr(start, preamble_end) : NULL;
    start = end ? end + strlen(preamble_end) : start;
    start += sl_starts_with(start, "\xef\xbb\xbf") ? 3 : 0;
    char *to = start;
    for (const char *from = start; *from; from++) {
        if (from[0] != '\r' || from[1] != '\n') {
            *to++ = *from;
        }
    }
    *to = '\0';
    return *start ? start : NULL;
}

static void exchange_with_first(sl_place *place, uint32_t file) {
    if (place->line && (place->file == 0 || place->file == file)) {
        place->file = file - place->file;
    }
}

static void make_first(sl_module *module, uint32_t file) {
    sl_source_file first = module->files.items[0];
    module->files.items[0] = module->files.items[file];
    module->files.items[file] = first;
    SL_EACH_INSTRUCTION(each, module, SL_SECTION_FUNCTIONS) {
        exchange_with_first(&each->place, file);
    }
    SL_EACH (site, module->sites) {
        exchange_with_first(site, file);
    }
    SL_EACH (routine, module->routines) {
        exchange_with_first(&routine->place, file);
    }
}

void sl_files_finish(sl_file_reading *files, uint32_t main_file) {
    for (size_t index = 0; index < files->texts.count; index++) {
        files->module->files.items[index].text = clean_text(&files->texts.items[index]);
    }
    if (main_file > 1) {
        make_first(files->module, main_file - 1);
    }
}
