/* From apps' totals to the shaders of a profile. */
#include "server/jobs/count.h"

#include "server/jobs/models.h"

#include <endian.h>
#include <string.h>

/* One shader variant, summed over the devices and processes that ran the same counted module. */
typedef struct sum {
    const sl_counted *counted;
    sl_tally tally;
    sl_app *app;
    const char *key;
    bool priced;
    sl_shader_profile profile;
} sum;

typedef struct pricing {
    sl_count *count;
    SL_ARRAY(sum) sums;
    size_t finished;
} pricing;

static int compare_counted(const void *a, const void *b) {
    const sl_counted *first = a;
    const sl_counted *second = b;
    int order = strcmp(first->subject.known->id, second->subject.known->id);
    return order ? order
                 : (first->device.id > second->device.id) - (first->device.id < second->device.id);
}

static const sl_counted *find_counted(const sl_count_run *run, const sl_tally *tally) {
    sl_counted key = {.subject.known = &(sl_known_shader){.id = tally->id},
                      .device.id = tally->device};
    return run->shaders.items
               ? bsearch(&key, run->shaders.items, run->shaders.count, sizeof key, compare_counted)
               : NULL;
}

/* Apps often give every stage the values of all, and those that a module lacks make no variant. */
sl_tally sl_tally_narrow(sl_arena *arena, const sl_counted *counted, const sl_tally *tally) {
    sl_tally variant = {.id = tally->id};
    SL_EACH (constant, tally->constants) {
        SL_EACH (id, counted->subject.lines.constants) {
            if (*id == constant->id) {
                SL_PUSH(arena, &variant.constants, *constant);
            }
        }
    }
    return variant;
}

const char *sl_tally_variant(sl_arena *arena, const sl_counted *counted, const sl_tally *tally) {
    sl_tally variant = sl_tally_narrow(arena, counted, tally);
    return sl_json_print(arena, sl_json_adopt(arena, sl_json_encode(&sl_tally_type, &variant)),
                         false);
}

static const char *key_of(sl_arena *arena, const sl_counted *counted, const sl_tally *tally) {
    return sl_format(arena, "%s %jx %zu %s", sl_tally_variant(arena, counted, tally),
                     (uintmax_t)counted->module_hash, tally->counters.size, counted->device.name);
}

static int compare_sums(const void *a, const void *b) {
    return strcmp(((const sum *)a)->key, ((const sum *)b)->key);
}

static void add_totals(sl_arena *arena, sl_tally *total, const sl_tally *more) {
    uint64_t *sums = sl_arena_copy(arena, total->counters.data, total->counters.size);
    for (size_t i = 0; i < total->counters.size / sizeof *sums; i++) {
        uint64_t value;
        memcpy(&value, more->counters.data + i * sizeof value, sizeof value);
        sums[i] = htole64(le64toh(sums[i]) + le64toh(value));
    }
    total->counters.data = (const unsigned char *)sums;
    total->tripped_loop = total->tripped_loop ? total->tripped_loop : more->tripped_loop;
    total->width = SL_MAX(total->width, more->width);
    total->height = SL_MAX(total->height, more->height);
    total->hidden_counted = total->hidden_counted || more->hidden_counted;
}

static void gather(pricing *state) {
    sl_arena *arena = state->count->context.arena;
    SL_EACH (run, state->count->runs) {
        SL_SORT((*run)->shaders, compare_counted);
        SL_EACH (tally, (*run)->totals.tallies) {
            const sl_counted *counted = find_counted(*run, tally);
            if (counted) {
                SL_PUSH(arena, &state->sums,
                        (sum){.counted = counted,
                              .tally = *tally,
                              .app = (*run)->app,
                              .key = key_of(arena, counted, tally)});
            }
        }
    }
    SL_SORT(state->sums, compare_sums);
    size_t kept = 0;
    SL_EACH (next, state->sums) {
        if (kept && sl_string_equal(state->sums.items[kept - 1].key, next->key)) {
            add_totals(arena, &state->sums.items[kept - 1].tally, &next->tally);
        } else {
            state->sums.items[kept++] = *next;
        }
    }
    state->sums.count = kept;
}

static void price(void *data, size_t index) {
    pricing *state = data;
    sl_count *count = state->count;
    sl_context *context = &count->context;
    sum *item = &state->sums.items[index];
    const sl_subject *subject = &item->counted->subject;
    sl_measure_request request = {subject->lines.shader, item->counted->device, subject->loop_limit,
                                  &item->tally, &count->model};
    sl_error error;
    item->priced = sl_pool_run(&context->server->pool, context->arena, &sl_work_price, &request,
                               &item->profile, &error);
    if (item->priced) {
        sl_subject_label(context, context->arena, subject, &item->profile);
        const sl_driver_report *driver = item->tally.driver;
        item->profile.driver =
            sl_driver_report_copy(context->arena, driver && driver->programs.count ? driver : NULL);
    } else {
        sl_error_set(&count->failure, error.code, "shader %s cannot be priced: %s", item->tally.id,
                     error.message);
        sl_context_note(context, "%s", count->failure.message);
    }
    sl_request_progress(count->request, "priced %zu of %zu shaders", ++state->finished,
                        state->sums.count);
}

static int compare_costs(const void *a, const void *b) {
    const sl_shader_profile *first = &((const sum *)a)->profile;
    const sl_shader_profile *second = &((const sum *)b)->profile;
    return first->cost != second->cost ? (first->cost < second->cost ? 1 : -1) : compare_sums(a, b);
}

bool sl_count_price(sl_count *count, const char *model, sl_profile *profile, sl_error *error) {
    sl_arena *arena = count->context.arena;
    pricing state = {.count = count};
    gather(&state);
    const sl_device *device = state.sums.count ? &state.sums.items[0].counted->device : NULL;
    if (!sl_context_choose_model(&count->context, model, device, &count->model, error) ||
        !sl_task_for_each(state.sums.count, price, &state, error)) {
        return false;
    }
    profile->model = count->model.name;
    profile->model_hash = count->model.hash;
    profile->model_notes = count->model.notes;
    sl_strings devices = {0};
    SL_SORT(state.sums, compare_costs);
    bool any_ran = false;
    SL_EACH (item, state.sums) {
        any_ran = any_ran || (item->priced && item->profile.invocations);
    }
    SL_EACH (item, state.sums) {
        if (item->priced && (item->profile.invocations || !any_ran || count->order.shaders.count)) {
            SL_PUSH(arena, &profile->shaders, item->profile);
            SL_PUSH(arena, &count->priced, (sl_priced){item->counted, item->tally, item->app});
            profile->subgroup_size =
                devices.count ? profile->subgroup_size : item->counted->device.subgroup_size;
            sl_strings_add(arena, &devices, item->counted->device.name);
        }
    }
    profile->device = sl_strings_join(arena, devices, ", ");
    if (!profile->shaders.count && count->failure.code) {
        *error = count->failure;
        return false;
    }
    return true;
}
