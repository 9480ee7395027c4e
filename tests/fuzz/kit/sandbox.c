#include "tests/fuzz/kit/sandbox.h"

#include "protocol/client/player.h"
#include "tests/fuzz/kit/fuzz.h"

#include <errno.h>
#include <sys/socket.h>

__typeof__(sl_file_read) read_disk REALLY_IS(sl_file_read);
__typeof__(sl_file_read) read_memory STANDS_IN_FOR(sl_file_read);
__typeof__(sl_file_write) write_memory STANDS_IN_FOR(sl_file_write);
__typeof__(sl_directory_create) refuse_directory STANDS_IN_FOR(sl_directory_create);
__typeof__(sl_process_start) refuse_process STANDS_IN_FOR(sl_process_start);
__typeof__(sl_spawn) refuse_spawn STANDS_IN_FOR(sl_spawn);
__typeof__(sl_player_spawn) refuse_player STANDS_IN_FOR(sl_player_spawn);
int refuse_chdir(const char *path) STANDS_IN_FOR(chdir);
int refuse_connect(int socket, const void *address, socklen_t size) STANDS_IN_FOR(connect);
char *refuse_mkdtemp(const char *pattern) STANDS_IN_FOR(mkdtemp);

static struct {
    sl_arena *arena;
    const char *path;
    sl_bytes contents;
} held;

void sandbox_hold_file(const char *path, sl_bytes contents) {
    sl_arena *arena = sl_arena_create();
    held.path = sl_string_copy(arena, path);
    held.contents = (sl_bytes){sl_arena_copy(arena, contents.data, contents.size), contents.size};
    sl_arena_destroy(held.arena);
    held.arena = arena;
}

sl_bytes sandbox_fixture(const char *path) {
    static sl_arena *arena;
    arena = arena ? arena : sl_arena_create();
    sl_bytes contents;
    sl_error error;
    CHECK(read_disk(arena, sl_format(arena, "%s/%s", SL_SOURCE_DIR, path), &contents, &error), "%s",
          error.message);
    return contents;
}

bool read_memory(sl_arena *arena, const char *path, sl_bytes *contents, sl_error *error) {
    const char *copy = sl_string_slice(arena, (const char *)held.contents.data, held.contents.size);
    *contents = (sl_bytes){(const unsigned char *)copy, held.contents.size};
    return sl_string_equal(path, held.path) ||
           SL_FAIL(error, SL_ERROR_FILE, "cannot read %s: there is no such file", path);
}

bool write_memory(const char *path, sl_bytes contents, sl_error *error) {
    if (!sl_string_equal(path, held.path)) {
        return SL_FAIL(error, SL_ERROR_FILE, "a fuzzer does not write %s", path);
    }
    sandbox_hold_file(path, contents);
    return true;
}

bool refuse_directory(const char *path, sl_error *error) {
    return SL_FAIL(error, SL_ERROR_FILE, "a fuzzer does not create %s", path);
}

static int refuse_to_start(sl_error *error) {
    sl_error_set(error, SL_ERROR_SYSTEM, "a fuzzer starts no process");
    return -1;
}

/* NOLINTBEGIN(misc-unused-parameters,readability-non-const-parameter): they are the originals' */
#pragma GCC diagnostic ignored "-Wunused-parameter"

pid_t refuse_process(sl_arena *arena, const sl_process_plan *plan, sl_error *error) {
    return refuse_to_start(error);
}

pid_t refuse_spawn(sl_arena *arena, sl_strings command, int extra, sl_error *error) {
    return refuse_to_start(error);
}

int refuse_player(sl_arena *arena, const char *program, sl_variables variables, pid_t *pid,
                  sl_error *error) {
    return refuse_to_start(error);
}

int refuse_chdir(const char *path) {
    errno = EPERM;
    return -1;
}

int refuse_connect(int socket, const void *address, socklen_t size) {
    errno = EPERM;
    return -1;
}

char *refuse_mkdtemp(const char *pattern) {
    errno = EPERM;
    return NULL;
}
/* NOLINTEND(misc-unused-parameters,readability-non-const-parameter) */
