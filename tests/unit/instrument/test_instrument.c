#include "tests/unit/instrument/measuring.h"

int main(void) {
    int failed = run_counter_tests() + run_dominance_tests() + run_guard_tests() +
                 run_half_tests() + run_input_tests() + run_line_tests() + run_mix_tests();
    return failed != 0;
}
