/* What the user is told beside a result. An app repeats its faults in every frame, so each note is
 * kept once, and only so many. */
#ifndef SL_LAYER_SUPPORT_NOTES_H
#define SL_LAYER_SUPPORT_NOTES_H

#include "base/text.h"

/* Whether it has been added. */
bool sl_notes_add(sl_arena *arena, sl_strings *notes, size_t limit, const char *format,
                  va_list arguments);

#endif
