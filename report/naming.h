/* How every report refers to a profile's shaders and finds their text. */
#ifndef SL_REPORT_NAMING_H
#define SL_REPORT_NAMING_H

#include "protocol/profile.h"

/* "FOAM=1, STEPS=64"; "" for NULL. */
const char *sl_variant_text(sl_arena *arena, const cJSON *variant);

/* "water.frag:12", or "(no line)". */
const char *sl_place_text(sl_arena *arena, const char *file, uint32_t line);

/* The file that a user knows the shader by; NULL for one that was decompiled from an app. */
const char *sl_main_file(const sl_shader_profile *shader);

/* One of a shader's totals, as an amount for each invocation. */
const char *sl_each_text(sl_arena *arena, const sl_shader_profile *shader, double total);

/* Of all the profile's shaders, in cycles. */
double sl_total_cost(const sl_profile *profile);

/* What follows "modelled for". */
const char *sl_model_text(const char *model);

/* The lines of a file's text, which may be NULL. */
sl_strings sl_text_lines(sl_arena *arena, const char *text);

/* For each of the shader's `lines`, its text without indentation; NULL where that is not known. */
const char **sl_line_texts(sl_arena *arena, const sl_shader_profile *shader);

#endif
