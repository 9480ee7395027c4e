#include "layer/link/session.h"

#include "base/clock.h"
#include "layer/capture/capture.h"
#include "layer/commands/receipts.h"
#include "layer/count/job.h"
#include "layer/hud/hud.h"
#include "layer/meter/meter.h"
#include "layer/pipelines/guards.h"
#include "layer/pipelines/swaps.h"
#include "layer/pipelines/versions.h"
#include "layer/timing/timer.h"

#include <utlist.h>

/* In seconds. */
#define EAGER_POLL 0.004
#define DEVICE_POLL 0.05
#define ANNOUNCEMENT_INTERVAL 0.05

/* An app/drawn that waits for its answer. */
struct sl_draw_watch {
    sl_arena *arena;
    const cJSON *request;
    const char *shader;
    bool cancelled;
    sl_draw_watch *next;
};

static void post(sl_session *session, sl_bytes frame) {
    SL_PUSH(session->arena, &session->outbox, frame);
}

static void answer(sl_session *session, const cJSON *request, const sl_method *method,
                   const void *result, const sl_error *error) {
    post(session, error && error->code ? sl_rpc_error(session->arena, request, error)
                                       : sl_rpc_result(session->arena, request, method, result));
}

static const cJSON *keep_id(sl_arena *arena, const sl_message *message) {
    return sl_json_adopt(arena, cJSON_Duplicate(message->id, true));
}

/* A handler answers, now or later, unless it fails. */
typedef bool handler(sl_session *session, const sl_message *message, sl_error *error);

static bool list_shaders(sl_session *session, const sl_message *message, sl_error *error) {
    sl_lock();
    sl_inventory inventory = sl_inventory_take(session->arena);
    sl_unlock();
    session->change_announced = false;
    answer(session, message->id, &sl_method_app_shaders, &inventory, error);
    return true;
}

static bool describe_shader(sl_session *session, const sl_message *message, sl_error *error) {
    bool wants_uses = sl_message_calls(message, &sl_method_app_uses);
    const sl_method *method = wants_uses ? &sl_method_app_uses : &sl_method_app_module;
    sl_shader_reference reference;
    if (!sl_message_params(session->arena, message, method, &reference, error)) {
        return false;
    }
    union {
        sl_uses uses;
        sl_app_module module;
    } result;
    sl_lock();
    sl_known_shader *shader = sl_shader_find(reference.id, error);
    if (shader && wants_uses) {
        result.uses = sl_shader_uses(session->arena, shader);
    } else if (shader) {
        result.module = sl_shader_module(session->arena, shader);
    }
    sl_unlock();
    answer(session, message->id, method, &result, error);
    return true;
}

static void queue_swap(const sl_session *session, const sl_message *message, const char *shader,
                       sl_edit *edit) {
    sl_arena *arena = sl_arena_create();
    sl_swap *swap = SL_NEW(arena, sl_swap);
    swap->arena = arena;
    swap->shader = sl_string_copy(arena, shader);
    swap->edit = sl_hold(arena, edit);
    swap->connection = session->number;
    swap->request = keep_id(arena, message);
    sl_lock();
    DL_APPEND(sl_layer.waiting_swaps, swap);
    sl_announce();
    sl_unlock();
}

static bool swap_shader(sl_session *session, const sl_message *message, sl_error *error) {
    sl_edit *edit = sl_hand_over(session->arena, SL_SHARED_NEW(sl_edit));
    if (!sl_message_params(edit->shared.arena, message, &sl_method_app_swap, &edit->swap, error)) {
        return false;
    }
    if (edit->swap.replacement.spirv.count == 0 || edit->swap.replacement.counters.size) {
        return SL_FAIL(error, SL_ERROR_PARAMETERS, "an edit needs code, and can have no counters");
    }
    sl_edit_index_uses(edit);
    queue_swap(session, message, edit->swap.id, edit);
    return true;
}

static bool revert_shader(sl_session *session, const sl_message *message, sl_error *error) {
    sl_shader_reference reference;
    if (!sl_message_params(session->arena, message, &sl_method_app_revert, &reference, error)) {
        return false;
    }
    queue_swap(session, message, reference.id, NULL);
    return true;
}

static bool watch_drawing(sl_session *session, const sl_message *message, sl_error *error) {
    sl_shader_reference reference;
    if (!sl_message_params(session->arena, message, &sl_method_app_drawn, &reference, error)) {
        return false;
    }
    sl_arena *arena = sl_arena_create();
    sl_draw_watch *watch = SL_NEW(arena, sl_draw_watch);
    *watch = (sl_draw_watch){.arena = arena,
                             .request = keep_id(arena, message),
                             .shader = sl_string_copy(arena, reference.id)};
    LL_PREPEND(session->watches, watch);
    return true;
}

static bool start_counting(sl_session *session, const sl_message *message, sl_error *error) {
    sl_app_count order;
    if (!sl_message_params(session->arena, message, &sl_method_app_count, &order, error)) {
        return false;
    }
    sl_app_counters last;
    sl_lock();
    bool replaces = sl_job_cut_short(session->arena, &last);
    sl_job_start(&order, error);
    sl_unlock();
    if (replaces) {
        post(session, sl_rpc_notification(session->arena, &sl_method_app_counters, &last));
    }
    answer(session, message->id, &sl_method_app_count, NULL, error);
    return true;
}

static bool start_timing(sl_session *session, const sl_message *message, sl_error *error) {
    sl_app_time order;
    if (!sl_message_params(session->arena, message, &sl_method_app_time, &order, error)) {
        return false;
    }
    sl_lock();
    sl_timer_start(&order, error);
    sl_unlock();
    answer(session, message->id, &sl_method_app_time, NULL, error);
    return true;
}

static bool start_metering(sl_session *session, const sl_message *message, sl_error *error) {
    sl_app_meter order;
    if (!sl_message_params(session->arena, message, &sl_method_app_meter, &order, error)) {
        return false;
    }
    sl_lock();
    sl_meter_start(&order, error);
    sl_unlock();
    answer(session, message->id, &sl_method_app_meter, NULL, error);
    return true;
}

static bool tell_pace(sl_session *session, const sl_message *message, sl_error *error) {
    sl_pace pace = {0};
    sl_lock();
    for (const sl_gpu *gpu = sl_layer.gpus; gpu; gpu = gpu->next) {
        pace.frames += gpu->frames;
        pace.ended_at = SL_MAX(pace.ended_at, gpu->frame_ended_at);
    }
    sl_unlock();
    answer(session, message->id, &sl_method_app_pace, &pace, error);
    return true;
}

static void serve_request(sl_session *session, const sl_message *message) {
    static const struct {
        const sl_method *method;
        handler *handle;
    } handlers[] = {
        {&sl_method_app_shaders, list_shaders}, {&sl_method_app_module, describe_shader},
        {&sl_method_app_uses, describe_shader}, {&sl_method_app_swap, swap_shader},
        {&sl_method_app_revert, revert_shader}, {&sl_method_app_drawn, watch_drawing},
        {&sl_method_app_count, start_counting}, {&sl_method_app_time, start_timing},
        {&sl_method_app_pace, tell_pace},       {&sl_method_app_meter, start_metering},
    };
    handler *handle = NULL;
    for (size_t i = 0; i < SL_COUNT(handlers); i++) {
        handle = sl_message_calls(message, handlers[i].method) ? handlers[i].handle : handle;
    }
    sl_error error = {0};
    if (!handle) {
        sl_error_set(&error, SL_ERROR_METHOD, "the app's layer has no method %s", message->method);
    }
    if (!handle || !handle(session, message, &error)) {
        post(session, sl_rpc_error(session->arena, message->id, &error));
    }
}

static void show_figures(const sl_message *message) {
    sl_arena *arena = sl_arena_create();
    sl_figures *figures = SL_NEW(arena, sl_figures);
    sl_error ignored;
    bool understood = sl_message_params(arena, message, &sl_method_app_figures, figures, &ignored);
    sl_lock();
    sl_hud_show(arena, understood ? figures : NULL);
    sl_unlock();
}

static void take_notification(sl_session *session, const sl_message *message) {
    sl_error ignored;
    sl_cancel cancel;
    sl_job_reference stop;
    if (sl_message_calls(message, &sl_method_app_figures)) {
        show_figures(message);
    } else if (sl_message_calls(message, &sl_method_cancel) &&
               sl_message_params(session->arena, message, &sl_method_cancel, &cancel, &ignored)) {
        for (sl_draw_watch *watch = session->watches; watch; watch = watch->next) {
            watch->cancelled |= cJSON_Compare(watch->request, cancel.id, true);
        }
    } else if (sl_message_calls(message, &sl_method_app_stop) &&
               sl_message_params(session->arena, message, &sl_method_app_stop, &stop, &ignored)) {
        sl_lock();
        if (sl_layer.job && sl_layer.job->order.job == stop.job) {
            sl_job_stop();
        }
        sl_timer_stop(stop.job);
        sl_meter_stop(stop.job);
        sl_unlock();
    } else if (sl_message_calls(message, &sl_method_app_release) &&
               sl_message_params(session->arena, message, &sl_method_app_release, &stop,
                                 &ignored)) {
        sl_lock();
        sl_job_release(stop.job);
        sl_unlock();
    }
}

void sl_session_receive(sl_session *session, const sl_message *message) {
    if (message->kind == SL_MESSAGE_REQUEST) {
        serve_request(session, message);
    } else if (message->kind == SL_MESSAGE_NOTIFICATION) {
        take_notification(session, message);
    } else {
        sl_lock();
        sl_job_take_answer(message);
        sl_unlock();
    }
}

static void answer_swaps(sl_session *session) {
    sl_lock();
    sl_swap *swap = sl_layer.finished_swaps;
    sl_layer.finished_swaps = NULL;
    sl_unlock();
    while (swap) {
        sl_swap *next = swap->next;
        if (swap->connection == session->number) {
            answer(session, swap->request, &sl_method_app_swap, &swap->result, &swap->error);
        }
        sl_arena_destroy(swap->arena);
        swap = next;
    }
}

/* Locked. */
static bool is_over(const sl_draw_watch *watch, sl_error *error) {
    if (watch->cancelled) {
        sl_error_set(error, SL_ERROR_CANCELLED, "no frame has run shader %s yet", watch->shader);
        return true;
    }
    const sl_known_shader *shader = sl_shader_find(watch->shader, error);
    return !shader || sl_shader_is_drawn(shader);
}

/* Locked. */
static void answer_watches(sl_session *session) {
    for (sl_draw_watch **link = &session->watches; *link;) {
        sl_draw_watch *watch = *link;
        sl_error error = {0};
        if (is_over(watch, &error)) {
            answer(session, watch->request, &sl_method_app_drawn, NULL, &error);
            *link = watch->next;
            sl_arena_destroy(watch->arena);
        } else {
            link = &watch->next;
        }
    }
    sl_layer.watching_frames = session->watches != NULL;
}

/* Locked. An app that is loading changes its inventory all the time. Returns as sl_session_advance.
 */
static double announce_change(sl_session *session, double now) {
    if (!sl_layer.inventory_changed || session->change_announced) {
        return SL_NEVER;
    }
    if (now < session->next_announcement) {
        return session->next_announcement;
    }
    post(session, sl_rpc_notification(session->arena, &sl_method_app_changed, NULL));
    session->change_announced = true;
    session->next_announcement = now + ANNOUNCEMENT_INTERVAL;
    return SL_NEVER;
}

/* Locked. Returns whether there is anything to come back for. */
static bool poll_devices(sl_session *session) {
    bool busy = false;
    for (sl_gpu *gpu = sl_layer.gpus; gpu && !sl_layer.exiting; gpu = gpu->next) {
        sl_receipts_poll(gpu);
        sl_guard_trip trip;
        while (sl_guards_next_trip(session->arena, gpu, &trip)) {
            post(session, sl_rpc_notification(session->arena, &sl_method_app_guard, &trip));
        }
        busy |= gpu->receipts || gpu->guards;
    }
    return busy;
}

static void ask_for_probes(sl_session *session) {
    for (;;) {
        sl_lock();
        const sl_app_instrument *question =
            sl_job_next_question(session->arena, session->last_request + 1);
        sl_unlock();
        if (!question) {
            return;
        }
        post(session, sl_rpc_request(session->arena, ++session->last_request,
                                     &sl_method_app_instrument, question));
    }
}

/* Returns as sl_session_advance. */
static double report_metered(sl_session *session) {
    sl_app_metered report;
    sl_lock();
    bool reports = !sl_layer.exiting && sl_meter_advance(session->arena, &report);
    bool goes_on = sl_layer.meter && !sl_layer.exiting;
    double poll = sl_layer.metering ? DEVICE_POLL : EAGER_POLL;
    sl_unlock();
    if (reports) {
        post(session, sl_rpc_notification(session->arena, &sl_method_app_metered, &report));
    }
    return goes_on ? sl_clock_now() + poll : SL_NEVER;
}

double sl_session_advance(sl_session *session) {
    answer_swaps(session);
    if (sl_layer.has_hud && !session->hud_announced) {
        post(session, sl_rpc_notification(session->arena, &sl_method_app_hud, NULL));
        session->hud_announced = true;
    }
    sl_lock();
    double now = sl_clock_now();
    double next = announce_change(session, now);
    if (poll_devices(session)) {
        next = SL_MIN(next, now + (session->watches ? EAGER_POLL : DEVICE_POLL));
    }
    answer_watches(session); /* after any guard that the frame has tripped */
    sl_app_counters report;
    bool reports = !sl_layer.exiting && sl_job_advance(session->arena, &report);
    SL_ARRAY(sl_app_captured) frames = {0};
    for (sl_app_captured frame; sl_capture_take(session->arena, &frame);) {
        SL_PUSH(session->arena, &frames, frame);
    }
    sl_app_times times;
    bool reports_times = !sl_layer.exiting && sl_timer_advance(session->arena, &times);
    if ((sl_layer.counting || sl_layer.timing) && !sl_layer.exiting) {
        next = now + EAGER_POLL;
    }
    sl_unlock();
    SL_EACH (frame, frames) {
        post(session, sl_rpc_notification(session->arena, &sl_method_app_captured, frame));
    }
    if (reports) {
        post(session, sl_rpc_notification(session->arena, &sl_method_app_counters, &report));
    }
    if (reports_times) {
        post(session, sl_rpc_notification(session->arena, &sl_method_app_times, &times));
    }
    ask_for_probes(session);
    return fmin(next, report_metered(session));
}

void sl_session_end(sl_session *session) {
    while (session->watches) {
        sl_draw_watch *watch = session->watches;
        session->watches = watch->next;
        sl_arena_destroy(watch->arena);
    }
    sl_lock();
    sl_layer.watching_frames = false;
    sl_job_end();
    sl_timer_end();
    sl_meter_end();
    sl_hud_show(NULL, NULL);
    sl_unlock();
}
