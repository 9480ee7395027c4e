#include "editor-plugin/lsp/documents.h"

#include "base/file.h"
#include "base/path.h"
#include "editor-plugin/lsp/editor.h"
#include "editor-plugin/lsp/json.h"
#include "editor-plugin/lsp/text/buffer.h"
#include "editor-plugin/lsp/text/uri.h"
#include "editor-plugin/lsp/work/units.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <utlist.h>

/* Twice what a source may be. Unsaved text travels with every request, which must stay possible. */
enum {
    DOCUMENT_SIZE_LIMIT = 16 << 20,
};

sl_document *sl_document_at(const sl_lsp *lsp, const char *path) {
    sl_document *document;
    DL_FOREACH (lsp->documents, document) {
        if (sl_string_equal(document->path, path)) {
            break;
        }
    }
    return document;
}

sl_document *sl_document_named(const sl_lsp *lsp, const char *uri) {
    sl_document *document;
    DL_FOREACH (lsp->documents, document) {
        if (sl_string_equal(document->uri, uri)) {
            return document;
        }
    }
    return NULL;
}

sl_document *sl_document_asked(const sl_lsp *lsp, const cJSON *params, sl_error *error) {
    const char *uri = sl_get_string(params, "uri");
    sl_document *document = sl_document_named(lsp, uri);
    if (!document) {
        sl_error_set(error, SL_ERROR_PARAMETERS, uri ? "%s is not open" : "uri is missing", uri);
    }
    return document;
}

const char *sl_document_uri(const sl_lsp *lsp, sl_arena *arena, const char *path) {
    const sl_document *document = sl_document_at(lsp, path);
    return document ? sl_string_copy(arena, document->uri) : sl_uri_from_path(arena, path);
}

sl_unsaved_files sl_documents_unsaved(const sl_lsp *lsp, sl_arena *arena) {
    sl_unsaved_files unsaved = {0};
    const sl_document *document;
    DL_FOREACH (lsp->documents, document) {
        if (document->edited) {
            SL_PUSH(arena, &unsaved, {document->path, document->text});
        }
    }
    return unsaved;
}

sl_strings sl_lines_on_disk(sl_arena *arena, const char *path) {
    sl_bytes contents;
    sl_error ignored;
    return sl_file_read(arena, path, &contents, &ignored)
               ? sl_lines_split(arena, (const char *)contents.data)
               : (sl_strings){0};
}

sl_strings sl_lines_at(const sl_lsp *lsp, sl_arena *arena, const char *path) {
    const sl_document *document = sl_document_at(lsp, path);
    return document ? document->lines : sl_lines_on_disk(arena, path);
}

static void compare_with_disk(sl_document *document) {
    sl_arena *arena = sl_arena_create();
    sl_strings on_disk = sl_lines_on_disk(arena, document->path);
    document->edited = !on_disk.count || !sl_lines_equal(document->lines, on_disk);
    sl_arena_destroy(arena);
}

void sl_documents_compare(sl_lsp *lsp) {
    sl_document *document;
    DL_FOREACH (lsp->documents, document) {
        if (!document->edited) {
            compare_with_disk(document);
        }
    }
}

static void set_text(sl_document *document, const char *text, const cJSON *params) {
    sl_arena *arena = sl_arena_create();
    document->text = sl_string_copy(arena, text);
    document->lines = sl_lines_split(arena, text);
    sl_arena_destroy(document->text_arena);
    document->text_arena = arena;
    double version = cJSON_GetNumberValue(sl_get(params, "textDocument.version"));
    document->version = isnan(version) ? document->version : version;
}

static sl_document *document_of(const sl_lsp *lsp, const cJSON *params) {
    return sl_document_named(lsp, sl_get_string(params, "textDocument.uri"));
}

void sl_document_destroy(sl_lsp *lsp, sl_document *document) {
    DL_DELETE(lsp->documents, document);
    free(document->sent_costs);
    sl_arena_destroy(document->text_arena);
    sl_arena_destroy(document->arena);
}

/* One file may be open under two names, through a link. The buffer that was used last counts. */
static void put_first(sl_lsp *lsp, sl_document *document) {
    DL_DELETE(lsp->documents, document);
    DL_PREPEND(lsp->documents, document);
}

static bool check_size(sl_lsp *lsp, sl_arena *arena, const char *path, size_t size) {
    if (size > DOCUMENT_SIZE_LIMIT) {
        sl_editor_show(
            lsp, SL_TONE_WARNING,
            sl_format(
                arena,
                "%s is larger than the limit of %d MiB, and is left alone until it is opened again",
                sl_path_name(path), DOCUMENT_SIZE_LIMIT >> 20));
    }
    return size <= DOCUMENT_SIZE_LIMIT;
}

void sl_did_open(sl_lsp *lsp, sl_arena *arena, const cJSON *params) {
    const char *uri = sl_get_string(params, "textDocument.uri");
    const char *text = sl_get_string(params, "textDocument.text");
    const char *path = sl_uri_to_path(arena, uri);
    if (!path || !text) {
        return;
    }
    sl_did_close(lsp, arena, params);
    if (!check_size(lsp, arena, path, strlen(text))) {
        return;
    }
    sl_arena *own = sl_arena_create();
    sl_document *document = SL_NEW(own, sl_document);
    *document = (sl_document){
        .arena = own, .uri = sl_string_copy(own, uri), .path = sl_path_resolve(own, path)};
    set_text(document, text, params);
    compare_with_disk(document);
    DL_PREPEND(lsp->documents, document);
    sl_units_react(lsp, document, SL_DOCUMENT_OPENED);
}

static void apply_change(sl_buffer *buffer, const cJSON *change) {
    const char *inserted = sl_get_string(change, "text");
    sl_range range;
    if (inserted && sl_get_range(change, "range", &range)) {
        sl_buffer_replace(buffer, range, inserted);
    } else if (inserted) {
        *buffer = sl_buffer_create(buffer->arena, inserted);
    }
}

void sl_did_change(sl_lsp *lsp, sl_arena *arena, const cJSON *params) {
    sl_document *document = document_of(lsp, params);
    if (!document) {
        return;
    }
    sl_buffer buffer = sl_buffer_create(arena, document->text);
    const cJSON *change;
    cJSON_ArrayForEach(change, sl_get(params, "contentChanges")) {
        apply_change(&buffer, change);
    }
    if (!check_size(lsp, arena, document->path, sl_buffer_size(&buffer))) {
        sl_did_close(lsp, arena, params);
        return;
    }
    set_text(document, sl_buffer_text(&buffer), params);
    document->edited = true;
    put_first(lsp, document);
    sl_units_react(lsp, document, SL_DOCUMENT_EDITED);
}

void sl_did_save(sl_lsp *lsp, sl_arena *arena, const cJSON *params) {
    (void)arena;
    sl_document *document = document_of(lsp, params);
    if (document) {
        /* A keystroke may have come between the save and the word of it. */
        compare_with_disk(document);
        sl_units_react(lsp, document, SL_DOCUMENT_SAVED);
    }
}

void sl_did_close(sl_lsp *lsp, sl_arena *arena, const cJSON *params) {
    (void)arena;
    sl_document *document = document_of(lsp, params);
    if (document) {
        sl_units_react(lsp, document, SL_DOCUMENT_CLOSED);
        sl_document_destroy(lsp, document);
    }
}
