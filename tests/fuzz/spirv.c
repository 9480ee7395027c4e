/* The SPIR-V readers, and the passes behind them. The header's last word chooses the pass, the
 * device, and what the shader is pretended to have written. With 0 there, as in a seed, every pass
 * runs.
 *
 * Any module may be refused. A valid one must not be called malformed, and what is made of it must
 * be valid, which the passes check themselves and report as a fault of ours. */
#include "tests/fuzz/kit/fuzz.h"

#include "compiler/binary.h"
#include "compiler/fingerprint.h"
#include "compiler/fit.h"
#include "compiler/reflect.h"
#include "compiler/validate.h"
#include "instrument/ir/module.h"
#include "server/worker/heat_work.h"
#include "server/worker/inspect.h"
#include "server/worker/measure.h"
#include "server/worker/measure_half.h"
#include "server/worker/model_file.h"
#include "tests/fuzz/kit/sandbox.h"

typedef struct trial {
    sl_arena *arena;
    sl_shader shader;
    bool valid;
    sl_device device;
    uint32_t loop_limit;
    sl_model_sheet sheet;
    sl_model model;
    uint64_t random;
    sl_error error;
} trial;

static bool flip(trial *self) {
    return choose(&self->random, 2);
}

static bool went_well(const trial *self, bool done) {
    CHECK(done || !self->valid || self->error.code != SL_ERROR_SPIRV, "%s", self->error.message);
    return check_outcome(done, &self->error);
}

/* The shader's own stores can reach the memory of injected code, so it may hold anything. */
static sl_tally invent_tally(trial *self, const sl_replacement *made) {
    size_t count = made->counters.size / sizeof(uint32_t);
    uint32_t *words = SL_NEW_ARRAY(self->arena, uint32_t, count + 1);
    uint32_t way = choose(&self->random, 4);
    for (size_t i = 0; i < SL_MIN(count, 4096); i++) {
        words[i] = way == 0   ? choose(&self->random, UINT32_MAX)
                   : way == 1 ? choose(&self->random, 8)
                   : i % 2    ? 0
                              : 64U >> (way == 2 ? 0 : choose(&self->random, 8));
    }
    return (sl_tally){.id = "",
                      .counters = {(const unsigned char *)words, made->counters.size},
                      .tripped_loop = choose(&self->random, 3),
                      .width = 8,
                      .height = 8};
}

static bool count(trial *self, sl_tally *tally) {
    sl_replacement made = {0};
    bool done = went_well(self, sl_measure_instrument(self->arena, &self->shader, &self->device,
                                                      self->loop_limit, &made, &self->error));
    CHECK(!done || !self->valid || !made.early_spirv.count ||
              sl_validate(made.early_spirv, NULL, &self->error),
          "with early tests: %s", self->error.message);
    *tally = invent_tally(self, &made);
    return done;
}

static void try_profile(trial *self) {
    sl_tally tally;
    sl_shader_profile profile;
    if (count(self, &tally)) {
        went_well(self,
                  sl_measure_price(self->arena, &self->shader, &self->device, self->loop_limit,
                                   &tally, &self->model, &profile, &self->error));
    }
}

static void try_analysis(trial *self) {
    sl_shader_profile profile;
    sl_line_information lines;
    went_well(self, sl_measure_line_information(self->arena, &self->shader, &lines, &self->error));
    if (went_well(self, sl_measure_analyze(self->arena, &self->shader, &self->model, &profile,
                                           &self->error))) {
        double sum = 0;
        SL_EACH (line, profile.lines) {
            sum += line->percent;
        }
        CHECK(profile.cost == 0 || (sum > 99.9 && sum < 100.1), "the lines add up to %g%%", sum);
    }
}

static void try_guard(trial *self) {
    sl_replacement made;
    sl_guarded_loops loops;
    self->device.store_stages.count = flip(self);
    went_well(self, sl_measure_guard(self->arena, &self->shader, &self->device, 100, &made, &loops,
                                     &self->error));
}

static void try_heat(trial *self) {
    sl_tally tally;
    sl_heat_module made = {0};
    sl_heat_work work = {
        .measure = {self->shader, self->device, self->loop_limit, &tally, &self->sheet}};
    if (self->shader.stage == SL_STAGE_FRAGMENT && count(self, &tally)) {
        went_well(self, sl_worker_heat_module(self->arena, &work, &made, &self->error));
    }
}

static void try_probe(trial *self) {
    static const uint32_t instance = 1;
    sl_stage stage = self->shader.stage;
    sl_inspect_work work = {self->shader,
                            self->device,
                            self->loop_limit,
                            .point.instance = flip(self) ? &instance : NULL,
                            .primitive = flip(self),
                            .words = 1024,
                            .fewest_slots = 2};
    sl_replacement made;
    sl_inspect_reading reading = {0};
    if ((stage == SL_STAGE_VERTEX || stage == SL_STAGE_FRAGMENT || stage == SL_STAGE_COMPUTE) &&
        went_well(self, sl_worker_inspect_probe(self->arena, &work, &made, &self->error))) {
        sl_tally tally = invent_tally(self, &made);
        work.tally = &tally;
        went_well(self, sl_worker_inspect_read(self->arena, &work, &reading, &self->error));
    }
}

static bool choose_half(trial *self, sl_half_choice *choice) {
    sl_half_survey survey = {0};
    bool done =
        went_well(self, sl_half_survey_shader(self->arena, &self->shader, &survey, &self->error));
    *choice = (sl_half_choice){.all = flip(self), .coordinates = flip(self), .relaxed = flip(self)};
    SL_EACH (line, survey.lines) {
        if (flip(self)) {
            SL_PUSH(self->arena, &choice->lines, line->place);
        }
    }
    return done;
}

static void try_half(trial *self) {
    sl_half_choice choice;
    sl_half_rewritten half;
    if (!choose_half(self, &choice) ||
        !went_well(self, sl_half_rewrite(self->arena, &self->shader, &choice,
                                         flip(self) ? &self->device : NULL, &half, &self->error))) {
        return;
    }
    sl_half_trial both = {
        self->shader, half.shader, 0.01, self->loop_limit, .width = 8 * flip(self), .height = 8};
    sl_replacement made;
    sl_half_error found;
    if (went_well(self,
                  sl_half_instrument(self->arena, &both, &self->device, &made, &self->error))) {
        sl_tally tally = invent_tally(self, &made);
        went_well(self, sl_half_read_error(self->arena, &both, &tally, 1, &found, &self->error));
    }
}

static void try_half_price(trial *self) {
    sl_half_choice choice;
    sl_half_price price;
    sl_tally tally;
    if (choose_half(self, &choice) && count(self, &tally)) {
        sl_half_pricer *pricer = sl_half_pricer_create(self->arena, &self->shader, &self->device,
                                                       self->loop_limit, &tally, &self->error);
        went_well(self, pricer && sl_half_price_choice(self->arena, pricer, &choice, &self->model,
                                                       &price, &self->error));
    }
}

static void try_ranges(trial *self) {
    sl_replacement made;
    sl_half_ranges ranges;
    if (went_well(self, sl_half_instrument_ranges(self->arena, &self->shader, &self->device,
                                                  self->loop_limit, &made, &self->error))) {
        sl_tally tally = invent_tally(self, &made);
        went_well(self, sl_half_read_ranges(self->arena, &self->shader, &tally, 1, &ranges,
                                            &self->error));
    }
}

/* A module that is read and written again is the same program, and can take its own place. */
static void try_identity(trial *self) {
    sl_error *error = &self->error;
    sl_fit_request fit = {self->shader, self->shader,
                          .device.spirv_version = SL_SPIRV_VERSION(1, 6)};
    uint64_t before;
    uint64_t after;
    bool anywhere;
    sl_likeness(self->arena, self->shader.spirv);
    if (!went_well(self, sl_fingerprint(&self->shader, &before, error)) || !self->valid) {
        return;
    }
    sl_module *module = sl_module_parse(self->arena, &self->shader, error);
    if (went_well(self, module && sl_module_write(module, &fit.edit.spirv, error))) {
        CHECK(sl_validate(fit.edit.spirv, NULL, error) && sl_fingerprint(&fit.edit, &after, error),
              "written again: %s", error->message);
        CHECK(before == after, "the fingerprint has changed");
        CHECK(went_well(self, sl_fit(&fit, &anywhere, error)) || error->code == SL_ERROR_LIMIT,
              "it does not fit itself: %s", error->message);
    }
}

static void invent_device(trial *self) {
    static const char *float16[] = {"Float16"};
    sl_stage *stage = &self->shader.stage;
    self->device = (sl_device){.vulkan_version = 1 << 22 | (1 + choose(&self->random, 3)) << 12,
                               .spirv_version = SL_SPIRV_VERSION(1, 6),
                               .subgroup_size = 4 << choose(&self->random, 6),
                               .subgroup_stages = {stage, flip(self), 0},
                               .store_stages = {stage, 1, 0},
                               .shared_memory_size = 32768,
                               .int64_atomics = flip(self),
                               .memory_model_device_scope = true,
                               .scalar_block_layout = true,
                               .workgroup_scalar_block_layout = true,
                               .uniform_buffer_standard_layout = true,
                               .maintenance4 = true,
                               .capabilities = {float16, flip(self), 0}};
    self->loop_limit = 100 * flip(self);
}

static void invent_model(trial *self) {
    static sl_arena *arena;
    static sl_model_sheet sheet;
    if (!arena) {
        arena = sl_arena_create();
        sandbox_hold_file("model", sandbox_fixture("instrument/cost/models/rdna2.json"));
        CHECK(sl_model_read(arena, "model", (sl_strings){0}, &sheet, &self->error), "%s",
              self->error.message);
    }
    self->sheet = sheet;
    self->sheet.mediump.half = flip(self);
    self->sheet.runs_untaken_code = flip(self);
    self->model = sl_model_of_sheet(&self->sheet);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static void (*const passes[])(trial *) = {try_profile,    try_analysis, try_analysis, try_guard,
                                              try_heat,       try_probe,    try_half,     try_half,
                                              try_half_price, try_ranges,   try_identity};
    trial self = {.arena = sl_arena_create()};
    uint32_t *words = sl_arena_copy(self.arena, data, size & ~3UL);
    self.shader = (sl_shader){{words, size / sizeof *words}, "main", SL_STAGE_FRAGMENT};
    uint32_t recipe = 0;
    if (self.shader.spirv.count >= SL_HEADER_WORDS) {
        self.random = recipe = words[SL_HEADER_WORDS - 1];
        words[SL_HEADER_WORDS - 1] = 0;
    }
    SL_EACH_OP (op, self.shader.spirv) {
        if (op.code == SpvOpEntryPoint) {
            self.shader.stage = sl_stage_from_model(sl_op_word(op, 1));
            self.shader.entry = sl_op_string(op, 3);
        }
    }
    self.valid = sl_validate(self.shader.spirv, NULL, &self.error);
    for (size_t i = 0; i < (recipe ? 1 : SL_COUNT(passes)); i++) {
        invent_device(&self);
        invent_model(&self);
        passes[(recipe + i) % SL_COUNT(passes)](&self);
    }
    sl_arena_destroy(self.arena);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    return mutate_spirv(data, size, capacity, seed);
}
