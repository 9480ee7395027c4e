/* Sending the diagnostics of the files for which they have changed. */
#include "editor-plugin/lsp/views/views.h"

#include "editor-plugin/lsp/documents.h"
#include "editor-plugin/lsp/json.h"
#include "editor-plugin/lsp/work/units.h"

#include <utlist.h>

/* The compiler's word on the newest text is a moment away, and an older one would be misplaced. */
static bool is_being_checked(const sl_lsp *lsp, const char *path) {
    for (const sl_unit *unit = lsp->units; unit; unit = unit->next) {
        if (unit->check_due && sl_unit_reads(unit, path) && sl_unit_is_in_view(unit)) {
            return true;
        }
    }
    return false;
}

static void forget(sl_lsp *lsp, sl_published *published) {
    DL_DELETE(lsp->published, published);
    sl_arena_destroy(published->arena);
}

void sl_diagnostics_forget(sl_lsp *lsp) {
    while (lsp->published) {
        forget(lsp, lsp->published);
    }
}

static sl_published *published_for(const sl_lsp *lsp, const char *path) {
    sl_published *published = lsp->published;
    while (published && !sl_string_equal(published->path, path)) {
        published = published->next;
    }
    return published;
}

static void send(sl_lsp *lsp, sl_arena *arena, const char *uri, const sl_document *document,
                 const cJSON *diagnostics) {
    cJSON *params = sl_new_object(arena);
    sl_put_string(params, "uri", uri);
    if (document) {
        cJSON_AddNumberToObject(params, "version", document->version);
    }
    cJSON_AddItemToObject(params, "diagnostics",
                          diagnostics ? cJSON_Duplicate(diagnostics, true) : cJSON_CreateArray());
    sl_editor_notify(lsp, "textDocument/publishDiagnostics", params);
}

static void publish(sl_lsp *lsp, sl_arena *arena, const sl_diagnosed_file *place) {
    const sl_document *document = sl_document_at(lsp, place->path);
    const char *uri = sl_document_uri(lsp, arena, place->path);
    const char *key = sl_format(arena, "%s %.0f %s", uri, document ? document->version : -1,
                                sl_json_print(arena, place->diagnostics, false));
    sl_published *last = published_for(lsp, place->path);
    bool is_kept = place->diagnostics->child || (document && sl_unit_behind(lsp, place->path));
    if (last ? sl_string_equal(last->key, key) : !is_kept) {
        return;
    }
    if (last && !sl_string_equal(last->uri, uri)) {
        send(lsp, arena, last->uri, NULL, NULL);
    }
    send(lsp, arena, uri, document, place->diagnostics);
    if (is_kept) {
        sl_arena *own = sl_arena_create();
        sl_published *published = SL_NEW(own, sl_published);
        *published = (sl_published){.arena = own,
                                    .path = sl_string_copy(own, place->path),
                                    .uri = sl_string_copy(own, uri),
                                    .key = sl_string_copy(own, key)};
        DL_APPEND(lsp->published, published);
    }
    if (last) {
        forget(lsp, last);
    }
}

void sl_publish_diagnostics(sl_lsp *lsp, sl_arena *arena) {
    sl_diagnosed_files files = sl_diagnose(lsp, arena);
    SL_EACH (place, files) {
        if (!is_being_checked(lsp, (*place)->path)) {
            publish(lsp, arena, *place);
        }
    }
}
