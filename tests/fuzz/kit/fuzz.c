#include "tests/fuzz/kit/fuzz.h"

#include <stdio.h>
#include <stdlib.h>

void fail_check(const char *format, ...) {
    sl_text text = {.arena = sl_arena_create()};
    va_list arguments;
    va_start(arguments, format);
    sl_text_format_list(&text, format, arguments);
    va_end(arguments);
    printf("check failed: %s\n", sl_text_string(&text)); /* standard error may be closed */
    fflush(stdout);
    abort();
}

bool check_outcome(bool done, const sl_error *error) {
    CHECK(done || (error->code && error->code != SL_ERROR_INTERNAL && error->message[0]),
          "an error of kind %s: %s", sl_error_name(error->code), error->message);
    return done;
}

/* Knuth's linear congruential generator, whose high bits are the good ones. */
uint32_t choose(uint64_t *state, size_t end) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((*state >> 32) * end >> 32);
}

const cJSON *member(const cJSON *object, const char *name) {
    return cJSON_GetObjectItemCaseSensitive(object, name);
}
