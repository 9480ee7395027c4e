/* Measured GPU time, as terminal text. */
#ifndef SL_REPORT_TIMES_TEXT_H
#define SL_REPORT_TIMES_TEXT_H

#include "protocol/profile.h"
#include "report/terminal.h"

/* With about three digits, and a unit that suits it: "12.3 ms", "45 us". */
const char *sl_time_text(const sl_page *page, double milliseconds);

/* "12.3 ms (12.1 to 12.6 in 30 frames)" */
const char *sl_duration_text(const sl_page *page, sl_duration time);

/* "12.0% less time, beyond the noise of 4.0%" */
const char *sl_time_change_text(const sl_page *page, const sl_time_change *change,
                                sl_duration after);
sl_ink sl_time_change_ink(const sl_time_change *change);

/* What holds for all the shaders: the pass, what the times are, or why there are none. */
void sl_times_heading(sl_page *page, const sl_profile *profile);

void sl_times_print(sl_page *page, const sl_profile *profile, const sl_shader_profile *shader,
                    bool everything);

#endif
