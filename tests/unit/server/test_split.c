#include "server/jobs/monitor/split.h"
#include "tests/unit/unit.h"

static void a_pass_goes_to_its_shaders_by_what_they_cost_in_it(void **state) {
    sl_shader_cost listed[] = {{"shared", .cost = 40}, {"lit", .cost = 50}, {"lit", .cost = 40}};
    sl_shader_costs costs = {listed, SL_COUNT(listed), 0};
    sl_shader_costs_merge(&costs);

    sl_shader_draws shadows[] = {{"shared", 3}, {"new", 1}};
    sl_shader_draws scene[] = {{"shared", 1}, {"lit", 1}};
    sl_metered_pass passes[] = {{.end_ms = 4, .shaders = {shadows, 2, 0}},
                                {.begin_ms = 4, .end_ms = 24, .shaders = {scene, 2, 0}}};
    sl_metered_frame frame = {.passes = {passes, 2, 0}};
    assert_false(sl_shader_costs_cover(costs, &frame));

    sl_shader_estimates estimates = sl_split_passes(*state, costs, &frame);
    REQUIRE(estimates.count == 2, "%zu estimates", estimates.count);
    assert_string_equal(estimates.items[0].id, "lit");
    assert_true(estimates.items[0].estimated_ms == 18);    /* 90 of 100 */
    assert_true(estimates.items[1].estimated_ms == 3 + 2); /* 3 of 4 draws, and 10 of 100 */

    passes[1].untimed = "no timestamps";
    assert_int_equal(sl_split_passes(*state, costs, &frame).count, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(a_pass_goes_to_its_shaders_by_what_they_cost_in_it)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
