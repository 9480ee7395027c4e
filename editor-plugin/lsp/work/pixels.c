#include "editor-plugin/lsp/work/pixels.h"

#include "editor-plugin/lsp/work/backend.h"
#include "editor-plugin/lsp/work/play.h"
#include "editor-plugin/lsp/work/round.h"
#include "editor-plugin/lsp/work/snapshots.h"
#include "editor-plugin/lsp/work/units.h"
#include "report/heat.h"

#include <utlist.h>

static bool is_any_at_work(const sl_lsp *lsp) {
    const sl_unit *unit;
    DL_FOREACH (lsp->units, unit) {
        if (unit->task && !unit->is_idle) {
            return true;
        }
    }
    return false;
}

/* More work for the GPU would get into the times that are being measured. */
static bool await_quiet(sl_unit *unit, sl_error *error) {
    while (sl_unit_settle(unit, error)) {
        if (!is_any_at_work(unit->lsp)) {
            return true;
        }
        if (!sl_lsp_wait(SL_NEVER, error)) {
            break;
        }
    }
    return false;
}

static bool has_pixels(const sl_unit *unit, sl_error *error) {
    if (unit->check->checked.failure && !unit->awaits_save) {
        return SL_FAIL(error, SL_ERROR_COMPILE, "the shader does not compile");
    }
    if (unit->failure.code || !unit->measurement) {
        return SL_FAIL(error, SL_ERROR_UNSUPPORTED, "the shader could not be measured: %s",
                       unit->failure.code ? unit->failure.message : "it is not shown");
    }
    if (unit->measurement->shader->stage != SL_STAGE_FRAGMENT) {
        return SL_FAIL(error, SL_ERROR_UNSUPPORTED, "only a fragment shader has pixels");
    }
    return unit->measurement->profile.origin != SL_ORIGIN_STATIC ||
           SL_FAIL(error, SL_ERROR_NO_APP, "the player cannot run the shader, so it takes its app");
}

/* The newest request is the one that the user is waiting for. */
static void take_over(sl_lsp_task **holder) {
    sl_lsp_cancel(*holder);
    *holder = sl_lsp_running();
}

static void let_go(sl_lsp_task **holder) {
    *holder = *holder == sl_lsp_running() ? NULL : *holder;
}

static sl_profile_request aim_at_app(const sl_unit *unit, sl_arena *arena, uint32_t pid) {
    return (sl_profile_request){.file = unit->file,
                                .app = sl_format(arena, "%u", pid),
                                .untimed = true,
                                .model = unit->lsp->settings.model};
}

/* The heat map. */

bool sl_heat_result_is_current(const sl_unit *unit) {
    return unit->heat && unit->measurement && unit->heat->edition == unit->measurement->edition &&
           unit->heat->pid == unit->measurement->pid;
}

static bool measure_heat(sl_unit *unit, sl_heat_result *result, sl_error *error) {
    sl_arena *arena = result->arena;
    sl_profile *profile = &result->profile;
    if (result->pid) {
        sl_profile_request request = aim_at_app(unit, arena, result->pid);
        request.maps = &(sl_map_request){.heat_map = true};
        if (!sl_backend_ask(unit->lsp, arena, &sl_method_profile, &request, profile, error)) {
            return false;
        }
    } else if (unit->measurement->shader->guard) {
        return SL_FAIL(error, SL_ERROR_LIMIT, "the loop guard stops a loop of the shader");
    } else if (!sl_play_for_heat(unit, arena, profile, error)) {
        return false;
    }
    result->map = sl_heat_main_map(profile, false);
    if (!result->map || !profile->shaders.count) {
        return SL_FAIL(error, SL_ERROR_UNSUPPORTED, "%s",
                       profile->unmapped ? profile->unmapped : "the shader drew nothing");
    }
    const sl_shader_profile *shader = profile->shaders.items;
    result->files = sl_snapshots_of_files(unit, arena, shader->files.items, shader->files.count);
    if (result->pid) {
        sl_snapshots_note_same_program(unit, arena, result->files);
    }
    return true;
}

bool sl_unit_map_heat(sl_unit *unit, sl_error *error) {
    if (!await_quiet(unit, error) || !has_pixels(unit, error)) {
        return false;
    }
    if (sl_heat_result_is_current(unit)) {
        return true;
    }
    sl_arena *arena = sl_arena_create();
    sl_heat_result *result = SL_NEW(arena, sl_heat_result);
    *result = (sl_heat_result){
        .arena = arena, .edition = unit->measurement->edition, .pid = unit->measurement->pid};
    take_over(&unit->heat_task);
    bool done = measure_heat(unit, result, error);
    let_go(&unit->heat_task);
    if (done) {
        SL_UNIT_KEEP(unit, heat, result);
    } else {
        sl_arena_destroy(arena);
    }
    return done;
}

/* One pixel. */

static bool inspect(sl_unit *unit, sl_pixel_result *result, sl_error *error) {
    sl_arena *arena = result->arena;
    sl_inspection *inspection = &result->inspection;
    uint32_t pixel[] = {result->x, result->y};
    sl_inspect_request request = {.point.pixel = {pixel, SL_COUNT(pixel), 0}};
    if (result->pid) {
        request.target = aim_at_app(unit, arena, result->pid);
    }
    if (!(result->pid
              ? sl_backend_ask(unit->lsp, arena, &sl_method_inspect, &request, inspection, error)
              : sl_play_for_values(unit, arena, &request, inspection, error))) {
        return false;
    }
    result->files = SL_NEW_ARRAY(arena, sl_snapshots, inspection->shaders.count);
    for (size_t i = 0; i < inspection->shaders.count; i++) {
        const sl_inspected_shader *shader = &inspection->shaders.items[i];
        result->files[i] =
            sl_snapshots_of_files(unit, arena, shader->files.items, shader->files.count);
        if (result->pid) {
            sl_snapshots_note_same_program(unit, arena, result->files[i]);
        }
    }
    /* As for the inspection's own `values`: the last, passing over discarded ones if it can. */
    const sl_inspected_invocation *fragments = inspection->invocations.items;
    for (size_t i = 0; i < inspection->invocations.count; i++) {
        if (!fragments[i].discarded || fragments[result->shown].discarded) {
            result->shown = i;
        }
    }
    return true;
}

bool sl_unit_inspect(sl_unit *unit, uint32_t x, uint32_t y, bool in_player, sl_error *error) {
    sl_arena *arena = sl_arena_create();
    sl_pixel_result *result = SL_NEW(arena, sl_pixel_result);
    *result = (sl_pixel_result){.arena = arena, .x = x, .y = y};
    take_over(&unit->pixel_task);
    bool done = await_quiet(unit, error) && has_pixels(unit, error);
    if (done) {
        result->pid = in_player ? 0 : unit->measurement->pid;
        done = inspect(unit, result, error) && sl_lsp_sleep(0, error);
    }
    let_go(&unit->pixel_task);
    if (done) {
        SL_UNIT_KEEP(unit, pixel, result);
        unit->values_changed = true;
    } else {
        sl_arena_destroy(arena);
    }
    return done;
}

void sl_unit_forget_pixel(sl_unit *unit) {
    sl_lsp_cancel(unit->pixel_task);
    SL_UNIT_KEEP(unit, pixel, NULL);
    unit->values_changed = true;
}
