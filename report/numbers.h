/* Numbers as people read them. */
#ifndef SL_REPORT_NUMBERS_H
#define SL_REPORT_NUMBERS_H

#include "base/text.h"

/* "262,144" */
const char *sl_whole_text(sl_arena *arena, uint64_t number);

/* In at most five columns, with about three digits: "7", "0.25", "12.5", "4096", "123k". An amount
 * above zero never reads as 0. */
const char *sl_amount_text(sl_arena *arena, double amount);

/* "12.3%"; "<0.1%" for a share above zero that would read as none. */
const char *sl_percent_text(sl_arena *arena, double percent);

/* "1 frame", "1,200 frames" */
const char *sl_count_text(sl_arena *arena, uint64_t count, const char *noun);

#endif
