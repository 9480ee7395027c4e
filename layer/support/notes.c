#include "layer/support/notes.h"

#include <stdio.h>

bool sl_notes_add(sl_arena *arena, sl_strings *notes, size_t limit, const char *format,
                  va_list arguments) {
    char note[1024];
    vsnprintf(note, sizeof note, format, arguments);
    if (notes->count >= limit || sl_strings_contain(*notes, note)) {
        return false;
    }
    SL_PUSH(arena, notes, sl_string_copy(arena, note));
    return true;
}
