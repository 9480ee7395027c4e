/* A kernel's time for a turn is that of its own class of operations, plus that of the others in it
 * as far as they do not run alongside. The scalar graph counts the operations, so the prices are
 * those of operations as profiles count them. Each group of rounds is solved apart: the median is
 * the price, and the others give its spread. */
#include "server/calibrate/calibrate.h"

#include "base/clock.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    FEWEST_SWEEPS = 3, /* of one round for each group */
    SOLVING_PASSES = 8,
};

/* The trials of one class. */
typedef struct evidence {
    const sl_trial *plain;  /* NULL if it was not measured */
    const sl_trial *padded; /* NULL where the other operations are too few to matter */
    const char *obstacle;   /* why the device could not run it */
} evidence;

typedef struct calibration {
    sl_trials trials;
    sl_model_sheet base;
    evidence classes[SL_PRICE_CLASS_COUNT];
    const sl_trial *taken;
    const sl_trial *untaken;
} calibration;

static bool needs_padding(const sl_kernel *kernel, const sl_kernel_build *build) {
    double all = 0;
    for (sl_price_class each = 0; each < SL_PRICE_CLASS_COUNT; each++) {
        all += build->operations[each];
    }
    return build->operations[kernel->measures] < 0.9 * all;
}

static const sl_trial *add_trial(calibration *state, const sl_kernel *kernel, bool padded,
                                 float limit, sl_error *error) {
    sl_kernel_build build;
    return sl_kernel_compile(state->trials.arena, kernel, padded, &build, error)
               ? sl_trials_add(&state->trials, &build, limit, error)
               : NULL;
}

/* A device that is lost fails the trials that follow too, and with them the calibration. */
static bool add_class(calibration *state, const sl_kernel *kernel, sl_error *error) {
    evidence *class = &state->classes[kernel->measures];
    class->plain = add_trial(state, kernel, false, 0, error);
    if (!class->plain) {
        class->obstacle = sl_string_copy(state->trials.arena, error->message);
        bool refused = error->code == SL_ERROR_UNSUPPORTED || error->code == SL_ERROR_VULKAN;
        return refused && kernel->measures != SL_PRICE_FP32;
    }
    return !needs_padding(kernel, &class->plain->build) ||
           (class->padded = add_trial(state, kernel, true, 0, error));
}

/* The cores that shade a pixel also fetch its uniforms, and rasterise and write it. A GPU has other
 * hardware for these, which works alongside. */
static bool add_cpu_classes(calibration *state, sl_error *error) {
    sl_kernel_build empty;
    if (!add_class(state, &sl_uniform_kernel, error) ||
        !sl_kernel_compile(state->trials.arena, &sl_empty_kernel, false, &empty, error)) {
        return false;
    }
    state->classes[SL_PRICE_PIXEL].plain = sl_trials_add_whole(&state->trials, &empty, error);
    return state->classes[SL_PRICE_PIXEL].plain;
}

static bool add_trials(calibration *state, sl_error *error) {
    for (size_t i = 0; i < sl_kernel_count; i++) {
        state->trials.rig.progress(sl_format(state->trials.arena, "preparing %s (%zu of %zu)",
                                             sl_price_class_key(sl_kernels[i].measures), i + 1,
                                             sl_kernel_count));
        if (!add_class(state, &sl_kernels[i], error)) {
            return false;
        }
    }
    state->taken = add_trial(state, &sl_guarded_kernel, false, -1e30f, error);
    state->untaken = state->taken ? sl_trials_add_twin(&state->trials, state->taken) : NULL;
    return state->taken && (!state->trials.device.is_cpu || add_cpu_classes(state, error));
}

/* Solving. */

/* The seconds of a turn's operations other than those of one class. */
static double others_in(const sl_trial *trial, sl_price_class but, const double *seconds) {
    double sum = 0;
    for (sl_price_class each = 0; each < SL_PRICE_CLASS_COUNT; each++) {
        sum += each == but ? 0 : trial->build.operations[each] * seconds[each];
    }
    return sum;
}

static double solve_class(const evidence *class, sl_price_class which, size_t group,
                          const double *seconds) {
    double pace = sl_trial_pace(class->plain, group);
    double others = others_in(class->plain, which, seconds);
    if (class->padded) {
        double padding = others_in(class->padded, which, seconds) - others;
        double added = sl_trial_pace(class->padded, group) - pace;
        others *= padding > 0 ? fmin(fmax(added / padding, 0), 1) : 1;
    }
    return fmax(pace - others, 0) / class->plain->build.operations[which];
}

/* The measured class whose price is the best guess for one that was not, or the class itself. */
static sl_price_class proxy_for(const calibration *state, sl_price_class which) {
    sl_price_class proxy =
        which == SL_PRICE_LOGIC ? SL_PRICE_INTEGER : sl_price_class_general(which);
    return state->classes[proxy].plain ? proxy : which;
}

/* Kernels share the operations of their loop, so the prices are refined in turn until they settle.
 */
static void solve(const calibration *state, size_t group, double seconds[SL_PRICE_CLASS_COUNT]) {
    memset(seconds, 0, sizeof(double[SL_PRICE_CLASS_COUNT]));
    for (int pass = 0; pass < SOLVING_PASSES; pass++) {
        for (sl_price_class each = 0; each < SL_PRICE_CLASS_COUNT; each++) {
            const evidence *class = &state->classes[each];
            sl_price_class proxy = proxy_for(state, each);
            seconds[each] = class->plain ? solve_class(class, each, group, seconds)
                            : proxy != each
                                ? seconds[proxy]
                                : state->base.prices.items[each].cycles * seconds[SL_PRICE_FP32];
        }
    }
}

static double median(double values[SL_GROUP_COUNT]) {
    qsort(values, SL_GROUP_COUNT, sizeof *values, sl_compare_doubles);
    return values[SL_GROUP_COUNT / 2];
}

static double rounded(sl_arena *arena, double value) {
    return strtod(sl_format(arena, "%.3g", value), NULL);
}

static bool runs_untaken_code(const calibration *state) {
    double shares[SL_GROUP_COUNT];
    for (size_t group = 0; group < SL_GROUP_COUNT; group++) {
        double taken = sl_trial_pace(state->taken, group);
        shares[group] = taken > 0 ? sl_trial_pace(state->untaken, group) / taken : 0;
    }
    return median(shares) > 0.5;
}

/* The model. */

static const char *source_of(const calibration *state, sl_price_class which) {
    sl_arena *arena = state->trials.arena;
    const evidence *class = &state->classes[which];
    sl_price_class proxy = proxy_for(state, which);
    if (class->plain) {
        return which == SL_PRICE_FP32 ? "The unit of every model." : "Measured on the device.";
    }
    return sl_format(arena, "Not measured%s%s. Taken from %s.", class->obstacle ? ": " : "",
                     class->obstacle ? class->obstacle : "",
                     proxy != which ? sl_price_class_key(proxy) : state->base.name);
}

/* The units of a model that only stands in say nothing about this device. */
static const char *unit_of(const calibration *state, sl_price_class which) {
    SL_EACH (vendor, state->base.vendors) {
        if (*vendor == state->trials.device.device.vendor) {
            return state->base.prices.items[which].unit;
        }
    }
    return sl_price_class_unit(which);
}

static bool make_sheet(const calibration *state, sl_model_sheet *sheet, sl_error *error) {
    sl_arena *arena = state->trials.arena;
    const sl_stopwatch_added *device = &state->trials.device;
    double seconds[SL_GROUP_COUNT][SL_PRICE_CLASS_COUNT];
    double rates[SL_GROUP_COUNT];
    for (size_t group = 0; group < SL_GROUP_COUNT; group++) {
        solve(state, group, seconds[group]);
        rates[group] = 1 / seconds[group][SL_PRICE_FP32];
    }
    double rate = median(rates);
    *sheet = (sl_model_sheet){
        .name = SL_DEVICE_MODEL,
        .description = sl_format(arena, "%s, with %s", device->device.name, device->driver),
        .origin = SL_MODEL_CALIBRATED,
        .device = sl_arena_copy(arena, &device->device, sizeof device->device),
        .cycles_per_second = rounded(arena, rate),
        .runs_untaken_code = runs_untaken_code(state),
        .mediump = {state->base.mediump.half,
                    sl_format(arena, "Not measured. Taken from %s.", state->base.name), true},
    };
    for (sl_price_class each = 0; each < SL_PRICE_CLASS_COUNT; each++) {
        double cycles[SL_GROUP_COUNT];
        for (size_t group = 0; group < SL_GROUP_COUNT; group++) {
            double unit = seconds[group][SL_PRICE_FP32];
            cycles[group] = unit > 0 ? seconds[group][each] / unit : INFINITY;
        }
        bool measured = state->classes[each].plain;
        double price = rounded(arena, median(cycles));
        double spread = measured ? (cycles[SL_GROUP_COUNT - 2] - cycles[1]) / 2 : 0;
        if (!isfinite(price + spread)) {
            return SL_FAIL(error, SL_ERROR_VULKAN,
                           "the times of %s do not grow with its work; if something else is using "
                           "it, try again without that",
                           device->device.name);
        }
        SL_PUSH(arena, &sheet->prices,
                (sl_price){sl_price_class_key(each), price, unit_of(state, each),
                           source_of(state, each), !measured, rounded(arena, spread)});
    }
    return true;
}

bool sl_calibrate(sl_arena *arena, sl_rig rig, const sl_model_store *store, double patience,
                  sl_model_sheet *sheet, sl_error *error) {
    double deadline = sl_clock_now() + patience;
    calibration state = {0};
    if (!sl_trials_start(arena, rig, &state.trials, error) ||
        !sl_model_store_choose(arena, store, NULL, &state.trials.device.device, &state.base,
                               error) ||
        !add_trials(&state, error)) {
        return false;
    }
    for (int sweeps = 1; sl_trials_run(&state.trials, error); sweeps++) {
        bool made = make_sheet(&state, sheet, error);
        if (sl_clock_now() >= deadline ||
            (sweeps >= FEWEST_SWEEPS && made && !sl_model_is_noisy(sheet))) {
            return made;
        }
    }
    return false;
}
