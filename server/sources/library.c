/* The sources and their indexes. builds.c has the rest of library.h. */
#include "server/sources/library.h"

#include "base/path.h"
#include "compiler/compile.h"

#include <string.h>

typedef struct sl_shelf {
    sl_listings listings;
    UT_hash_handle hh;
} sl_shelf;

static void clear(void *data) {
    sl_library *library = data;
    for (sl_source *source = library->sources; source; source = source->hh.next) {
        sl_arena_destroy(source->latest.arena);
        sl_arena_destroy(source->saved.arena);
    }
    HASH_CLEAR(hh, library->sources);
    for (size_t index = 0; index < SL_INDEX_COUNT; index++) {
        HASH_CLEAR(hh, library->shelves[index]);
    }
}

sl_library *sl_library_create(sl_arena *arena, sl_pool *pool) {
    sl_library *library = SL_NEW(arena, sl_library);
    *library = (sl_library){.arena = arena, .pool = pool};
    sl_arena_defer(arena, clear, library);
    return library;
}

static sl_shelf *find_shelf(const sl_library *library, sl_index index, const char *key) {
    sl_shelf *shelf;
    HASH_FIND_STR(library->shelves[index], key, shelf);
    return shelf;
}

sl_listings sl_library_look_up(const sl_library *library, sl_index index, const char *key) {
    const sl_shelf *shelf = key ? find_shelf(library, index, key) : NULL;
    return shelf ? shelf->listings : (sl_listings){0};
}

static void enter(sl_library *library, sl_index index, const char *key, sl_listing listing) {
    sl_shelf *shelf = find_shelf(library, index, key);
    if (!shelf) {
        shelf = SL_NEW(library->arena, sl_shelf);
        key = sl_string_copy(library->arena, key);
        HASH_ADD_KEYPTR(hh, library->shelves[index], key, strlen(key), shelf);
    }
    SL_EACH (other, shelf->listings) {
        if (other->source == listing.source) {
            return;
        }
    }
    SL_PUSH(library->arena, &shelf->listings, listing);
}

static sl_source *create_source(sl_library *library, const sl_recipe *recipe, const char *key) {
    sl_source *source = SL_NEW(library->arena, sl_source);
    sl_json_clone(library->arena, &sl_recipe_type, recipe, &source->recipe);
    key = sl_string_copy(library->arena, key);
    HASH_ADD_KEYPTR(hh, library->sources, key, strlen(key), source);

    const char *file = source->recipe.file;
    const char *dot = strrchr(sl_path_name(file), '.');
    enter(library, SL_INDEX_FILE, file, (sl_listing){source, 0});
    enter(library, SL_INDEX_INPUT, file, (sl_listing){source, 0});
    if (dot) {
        const char *stem = sl_string_slice(library->arena, file, (size_t)(dot - file));
        enter(library, SL_INDEX_STEM, stem, (sl_listing){source, 0});
    }
    return source;
}

static const char *source_key(sl_arena *arena, const sl_recipe *recipe, const sl_scope *scope) {
    return sl_format(arena, "%d %s %s", scope->confined,
                     sl_strings_join(arena, scope->folders, "\n"), sl_recipe_key(arena, recipe));
}

static sl_source *find_source(const sl_library *library, const char *key) {
    sl_source *source;
    HASH_FIND_STR(library->sources, key, source);
    return source;
}

sl_source *sl_library_add(sl_library *library, const sl_recipe *recipe, const sl_scope *scope) {
    sl_arena *scratch = sl_arena_create();
    const char *key = source_key(scratch, recipe, scope);
    sl_source *source = find_source(library, key);
    if (!source) {
        source = create_source(library, recipe, key);
        sl_json_clone(library->arena, &sl_scope_type, scope, &source->scope);
    }
    source->recipe.loop_limit = recipe->loop_limit;
    source->retired = false;
    source->successor = NULL;
    sl_arena_destroy(scratch);
    return source;
}

bool sl_library_has_room(const sl_library *library, sl_error *error) {
    size_t limit = library->pool->limits->library;
    return sl_arena_size(library->arena) + library->record_bytes < limit ||
           SL_FAIL(error, SL_ERROR_LIMIT,
                   "the server's records of sources and shaders have reached their limit of %zu "
                   "MiB; end it, and the next command starts a new one while the apps run on",
                   limit >> 20);
}

sl_source *sl_library_admit(sl_library *library, const sl_recipe *recipe, const sl_scope *scope,
                            sl_error *error) {
    sl_arena *scratch = sl_arena_create();
    bool admitted = sl_library_has_room(library, error) ||
                    find_source(library, source_key(scratch, recipe, scope));
    sl_arena_destroy(scratch);
    return admitted ? sl_library_add(library, recipe, scope) : NULL;
}

void sl_library_enter_build(sl_library *library, sl_source *source, const sl_build *build) {
    bool edited =
        source->watched ? !sl_string_equal(source->seen_digest, build->digest) : source->latecomer;
    sl_listing listing = {source, edited ? ++library->clock : 0};
    SL_EACH (path, build->inputs) {
        enter(library, SL_INDEX_INPUT, *path, listing);
    }
    SL_EACH (fingerprint, build->fingerprints) {
        enter(library, SL_INDEX_FINGERPRINT, *fingerprint, listing);
    }
    if (build->id && sl_language_from_path(source->recipe.file) == SL_LANGUAGE_SPIRV) {
        enter(library, SL_INDEX_ID, build->id, listing);
    }
}
