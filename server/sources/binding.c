/* Finding a shader's sources. known_shader.c and adapt.c have the rest of binding.h. */
#include "server/sources/binding.h"

#include "compiler/compile.h"

#include <string.h>

bool sl_build_matches(const sl_build *build, const sl_known_shader *known) {
    return build && (sl_string_equal(build->id, known->id) ||
                     (known->description.fingerprint &&
                      sl_strings_contain(build->fingerprints, known->description.fingerprint)));
}

bool sl_source_is_module(const sl_source *source) {
    return sl_language_from_path(source->recipe.file) == SL_LANGUAGE_SPIRV;
}

static sl_source *current(sl_source *source) {
    while (source && source->successor) {
        source = source->successor;
    }
    return source;
}

static void add_binding(sl_arena *arena, sl_bindings *bindings, sl_source *source, sl_bond bond) {
    source = current(source);
    SL_EACH (binding, *bindings) {
        if (binding->source == source) {
            return;
        }
    }
    if (source) {
        SL_PUSH(arena, bindings, (sl_binding){.source = source, .bond = bond});
    }
}

static bool has_text(sl_bindings bindings) {
    SL_EACH (binding, bindings) {
        if (!sl_source_is_module(binding->source)) {
            return true;
        }
    }
    return false;
}

/* A file that is being edited may pass through the very text of some other shader, and a copy has
 * that of its original: neither must tie them together. So what a file came to hold under watch
 * binds a shader that came later, as a rebuilt app's does. An unwatched file counts for what it is
 * now. */
static bool is_sound(const sl_listing *listing, const sl_known_shader *known) {
    const sl_source *source = listing->source;
    return source->watched ? listing->since < known->seen_at
                           : sl_build_matches(source->latest.build, known);
}

static bool is_abandoned(const sl_source *source) {
    return source->retired && !source->successor;
}

static void add_sound(sl_arena *arena, sl_listings listings, const sl_known_shader *known,
                      bool abandoned, sl_bond bond, sl_bindings *bindings) {
    SL_EACH (listing, listings) {
        if (is_abandoned(listing->source) == abandoned && is_sound(listing, known)) {
            add_binding(arena, bindings, listing->source, bond);
        }
    }
}

/* A shader without a source may also take a watched file without a shader, and then keeps it. */
static void add_unclaimed(sl_arena *arena, sl_listings listings, sl_bond bond,
                          sl_bindings *bindings) {
    SL_EACH (listing, listings) {
        if (!has_text(*bindings) && listing->source->watched && !listing->source->in_use) {
            listing->since = 0;
            add_binding(arena, bindings, listing->source, bond);
        }
    }
}

static bool has_file(sl_bindings bindings, const char *file) {
    SL_EACH (binding, bindings) {
        if (sl_string_equal(binding->source->recipe.file, file)) {
            return true;
        }
    }
    return false;
}

static void add_neighbours(sl_arena *arena, sl_listings listings, const sl_known_shader *known,
                           sl_bindings *bindings) {
    SL_EACH (listing, listings) {
        sl_source *source = listing->source;
        const sl_build *build = source->latest.build;
        sl_stage stage =
            build && build->stage ? build->stage : sl_stage_from_path(source->recipe.file);
        if (!source->retired && !sl_source_is_module(source) &&
            !has_file(*bindings, source->recipe.file) && (!stage || stage == known->stage)) {
            add_binding(arena, bindings, source, SL_BOND_BESIDE);
        }
    }
}

static void add_automatic(sl_arena *arena, sl_library *library, const sl_known_shader *known,
                          sl_bindings *bindings) {
    sl_listings same =
        sl_library_look_up(library, SL_INDEX_FINGERPRINT, known->description.fingerprint);
    sl_listings modules = sl_library_look_up(library, SL_INDEX_ID, known->id);
    sl_listings decompiled = sl_library_look_up(library, SL_INDEX_FINGERPRINT, known->decompiled);
    add_sound(arena, same, known, false, SL_BOND_COMPILED, bindings);
    add_sound(arena, modules, known, false, SL_BOND_COMPILED, bindings);
    add_sound(arena, decompiled, known, false, SL_BOND_DECOMPILED, bindings);
    if (!bindings->count) {
        add_sound(arena, same, known, true, SL_BOND_COMPILED, bindings);
    }
    add_unclaimed(arena, same, SL_BOND_COMPILED, bindings);
    add_unclaimed(arena, decompiled, SL_BOND_DECOMPILED, bindings);
    /* A module beside a file may be stale, so it is only the last resort. */
    if (has_text(*bindings)) {
        return;
    }
    SL_EACH (module, modules) {
        if (is_sound(module, known)) {
            const char *file = module->source->recipe.file;
            const char *stem = sl_string_slice(arena, file, strlen(file) - strlen(".spv"));
            add_neighbours(arena, sl_library_look_up(library, SL_INDEX_FILE, stem), known,
                           bindings);
            add_neighbours(arena, sl_library_look_up(library, SL_INDEX_STEM, stem), known,
                           bindings);
        }
    }
}

sl_bindings sl_bindings_of(sl_arena *arena, sl_library *library, const sl_known_shader *known) {
    sl_bindings bindings = {0};
    if (known->named) {
        add_binding(arena, &bindings, known->named, SL_BOND_NAMED);
    } else {
        add_automatic(arena, library, known, &bindings);
    }
    add_binding(arena, &bindings, known->swapped, SL_BOND_SWAPPED);
    SL_EACH (binding, bindings) {
        const sl_source *chosen = current(known->swapped);
        const char *file = binding->source->recipe.file;
        sl_bindings earlier = {bindings.items, (size_t)(binding - bindings.items), 0};
        bool swapped = chosen && sl_string_equal(chosen->recipe.file, file);
        binding->shadowed = swapped ? binding->source != chosen : has_file(earlier, file);
        binding->source->in_use = binding->source->in_use || !binding->shadowed;
    }
    return bindings;
}

void sl_known_shader_choose(sl_library *library, sl_known_shader *known, sl_source *source,
                            bool named) {
    /* The file's other recipes are in use again as soon as some shader is found to need them. */
    sl_listings recipes = sl_library_look_up(library, SL_INDEX_FILE, source->recipe.file);
    SL_EACH (recipe, recipes) {
        recipe->source->in_use = recipe->source == source;
    }
    if (!named) {
        known->swapped = source;
        return;
    }
    known->named = source;
    if (known->swapped && sl_string_equal(known->swapped->recipe.file, source->recipe.file)) {
        known->swapped = NULL;
    }
}

void sl_known_shader_reverted(sl_library *library, sl_known_shader *known) {
    sl_arena *arena = sl_arena_create();
    sl_source *swapped = current(known->swapped);
    known->swapped = NULL;
    if (swapped && !has_file(sl_bindings_of(arena, library, known), swapped->recipe.file)) {
        known->swapped = swapped;
    } else if (swapped) {
        swapped->in_use = false;
    }
    sl_arena_destroy(arena);
}

bool sl_sources_from(sl_arena *arena, sl_library *library, const sl_found *found,
                     const sl_scope *scope, sl_sources *sources, sl_error *error) {
    *sources = (sl_sources){0};
    SL_EACH (item, found->recipes) {
        sl_source *source = sl_library_admit(library, &item->recipe, scope, error);
        if (!source) {
            continue;
        }
        SL_PUSH(arena, sources, source);
        SL_EACH (id, item->ids) {
            sl_known_shader *known = sl_known_shader_get(library, *id);
            known->named = known->named && !is_abandoned(known->named) ? known->named : source;
        }
    }
    return sources->count == found->recipes.count;
}
