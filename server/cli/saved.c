#include "server/cli/saved.h"

#include "compiler/compile.h"
#include "report/frame/frame.h"
#include "report/saved.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SAVED_SIZE_LIMIT = 256 << 20, /* that of the message in which a profile comes */
};

/* Unlike the server, a command may wait for a pipe, as in `diff <(git show main:costs.json) -`. */
static bool read_stream(sl_arena *arena, const char *path, sl_bytes *bytes, sl_error *error) {
    FILE *stream = sl_string_equal(path, "-") ? stdin : fopen(path, "rbe");
    unsigned char *data = sl_allocate(SAVED_SIZE_LIMIT + 2, 1); /* untouched pages cost nothing */
    sl_arena_defer(arena, free, data);
    *bytes = (sl_bytes){data, stream ? fread(data, 1, SAVED_SIZE_LIMIT + 1, stream) : 0};
    bool done = (stream && !ferror(stream)) ||
                SL_FAIL(error, SL_ERROR_FILE, "cannot read %s: %s", path, strerror(errno));
    if (stream && stream != stdin) {
        fclose(stream);
    }
    return done && (bytes->size <= SAVED_SIZE_LIMIT ||
                    SL_FAIL(error, SL_ERROR_LIMIT, "%s is larger than %d MiB", path,
                            SAVED_SIZE_LIMIT >> 20));
}

static const char *name_of(const char *path) {
    return sl_string_equal(path, "-") ? "standard input" : path;
}

/* A redirection in PowerShell adds a byte-order mark, and writes UTF-16. */
static const cJSON *read_document(sl_arena *arena, const char *path, const char *kind,
                                  sl_error *error) {
    sl_bytes bytes;
    if (!read_stream(arena, path, &bytes, error)) {
        return NULL;
    }
    const char *text = (const char *)bytes.data;
    bool is_plain = text[0] == '{' && text[1];
    if (!is_plain && !sl_source_decode(arena, name_of(path), bytes, &text, error)) {
        return NULL;
    }
    return sl_saved_parse(arena, name_of(path), kind, text, error);
}

bool sl_cli_read_saved(sl_cli *cli, const char *path, sl_saved *saved, sl_error *error) {
    *saved = (sl_saved){.json = read_document(cli->arena, path, "a profile", error)};
    if (!saved->json) {
        return false;
    }
    if (sl_saved_is_frame(saved->json)) {
        sl_frame *frame = SL_NEW(cli->arena, sl_frame);
        bool is_sound = sl_saved_frame(cli->arena, name_of(path), saved->json, frame, error);
        saved->frame = frame;
        saved->profile = frame->profile;
        return is_sound;
    }
    sl_profile *profile = SL_NEW(cli->arena, sl_profile);
    saved->profile = profile;
    return sl_saved_profile(cli->arena, name_of(path), saved->json, profile, error);
}

bool sl_cli_saved_profile(const char *path, const sl_saved *saved, sl_profile *profile,
                          sl_error *error) {
    if (!saved->profile) {
        return SL_FAIL(error, SL_ERROR_NOT_FOUND, "%s is a frame whose shaders were not counted",
                       name_of(path));
    }
    *profile = *saved->profile;
    return true;
}

bool sl_cli_read_profile(sl_cli *cli, const char *path, sl_profile *profile, sl_error *error) {
    sl_saved saved;
    return sl_cli_read_saved(cli, path, &saved, error) &&
           sl_cli_saved_profile(path, &saved, profile, error);
}

bool sl_cli_read_half(sl_cli *cli, const char *path, sl_half *half, sl_error *error) {
    const cJSON *document = read_document(cli->arena, path, "a result of `half`", error);
    if (document && !cJSON_HasObjectItem(document, "cost_after")) {
        return SL_FAIL(error, SL_ERROR_FILE, "%s is not what `half --json` writes", name_of(path));
    }
    return document &&
           (sl_json_decode(cli->arena, &sl_half_type, document, half, error) ||
            SL_FAIL(error, SL_ERROR_FILE, "%s is damaged: %s", name_of(path), error->message));
}
