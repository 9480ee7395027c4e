/* Readers of options' values. Each fills the given place, whose type is beside it, or fails with
 * SL_ERROR_USAGE. */
#ifndef SL_SERVER_CLI_USAGE_OPTION_VALUES_H
#define SL_SERVER_CLI_USAGE_OPTION_VALUES_H

#include "server/cli/usage/options.h"

typedef bool sl_option_reader(const sl_given *given, sl_error *error);

sl_option_reader sl_read_flag;         /* bool */
sl_option_reader sl_read_text;         /* const char *, not empty */
sl_option_reader sl_read_png;          /* const char *, the name of a PNG file to write */
sl_option_reader sl_read_map_file;     /* const char *, likewise, or of a PFM file */
sl_option_reader sl_read_list;         /* sl_strings, one more each time */
sl_option_reader sl_read_assignment;   /* sl_strings, of NAME=VALUE */
sl_option_reader sl_read_whole;        /* uint32_t, from 0 */
sl_option_reader sl_read_count;        /* uint32_t, from 1 */
sl_option_reader sl_read_index;        /* const uint32_t * */
sl_option_reader sl_read_pixel;        /* sl_numbers, two */
sl_option_reader sl_read_invocation;   /* sl_numbers, three */
sl_option_reader sl_read_time;         /* double, in seconds */
sl_option_reader sl_read_duration;     /* double, in seconds above 0 */
sl_option_reader sl_read_fraction;     /* double, above 0 */
sl_option_reader sl_read_percentage;   /* const double * */
sl_option_reader sl_read_stage;        /* sl_stage */
sl_option_reader sl_read_language;     /* sl_language, one of the option's choices */
sl_option_reader sl_read_tool;         /* sl_tool */
sl_option_reader sl_read_metric;       /* sl_metric */
sl_option_reader sl_read_size;         /* sl_player_settings */
sl_option_reader sl_read_loop_limit;   /* sl_edit_options */
sl_option_reader sl_read_timed_frames; /* sl_profile_request */
sl_option_reader sl_read_map_line;     /* sl_map_request */
sl_option_reader sl_read_line_ranges;  /* sl_line_ranges, more each time */

#endif
