#include "report/numbers.h"

#include <inttypes.h>
#include <math.h>

const char *sl_whole_text(sl_arena *arena, uint64_t number) {
    return number < 1000 ? sl_format(arena, "%" PRIu64, number)
                         : sl_format(arena, "%s,%03" PRIu64, sl_whole_text(arena, number / 1000),
                                     number % 1000);
}

const char *sl_amount_text(sl_arena *arena, double amount) {
    if (amount > 0 && amount < 0.01) {
        return "<0.01";
    }
    if (amount < 9999.5) {
        return sl_format(arena,
                         amount == floor(amount) || amount >= 99.95 ? "%.0f"
                         : amount >= 9.995                          ? "%.1f"
                                                                    : "%.2f",
                         amount);
    }
    const char *prefix = "kMGTPE";
    for (amount /= 1000; amount >= 999.5 && prefix[1]; prefix++) {
        amount /= 1000;
    }
    return sl_format(arena, "%.3g%c", amount, *prefix);
}

const char *sl_percent_text(sl_arena *arena, double percent) {
    return percent > 0 && percent < 0.05 ? "<0.1%" : sl_format(arena, "%.1f%%", percent);
}

const char *sl_count_text(sl_arena *arena, uint64_t count, const char *noun) {
    return sl_format(arena, "%s %s%s", sl_whole_text(arena, count), noun, count == 1 ? "" : "s");
}
