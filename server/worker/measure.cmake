sl_part(measure
    SOURCES worker/inspect.c worker/inspect_log.c worker/inspect_value.c worker/measure.c
            worker/measure_half.c worker/measure_half_error.c worker/measure_half_price.c
            worker/measure_half_ranges.c worker/measure_half_survey.c worker/measure_price.c
            worker/measure_profile.c worker/model_file.c worker/model_print.c
    USES sl_instrument sl_compiler sl_protocol)
