#include "server/loop/task.h"

#include "base/fiber.h"

#include <stdlib.h>
#include <utlist.h>

enum {
    CREW_SIZE = 8, /* enough to keep every worker busy */
};

struct sl_task {
    sl_fiber *fiber;
    uv_timer_t alarm; /* the only thing that resumes a waiting task */
    bool cancelled;
    const void *origin;
    sl_task *prev, *next;
};

typedef struct sl_waiter {
    sl_task *task;
    bool woken;
    struct sl_waiter *prev, *next;
} sl_waiter;

static sl_task *tasks;
static sl_task *running;

static void free_task(uv_handle_t *alarm) {
    free(alarm->data);
}

static void resume(sl_task *task) {
    sl_task *outer = running;
    running = task;
    bool ended = sl_fiber_resume(task->fiber);
    running = outer;
    if (ended) {
        DL_DELETE(tasks, task);
        uv_close((uv_handle_t *)&task->alarm, free_task);
    }
}

static void on_alarm(uv_timer_t *alarm) {
    resume(alarm->data);
}

static void wake(sl_task *task) {
    uv_timer_start(&task->alarm, on_alarm, 0, 0);
}

static void suspend(double deadline) {
    int milliseconds = sl_clock_milliseconds_until(deadline);
    uv_update_time(running->alarm.loop);
    if (milliseconds >= 0) {
        uv_timer_start(&running->alarm, on_alarm, (uint64_t)milliseconds, 0);
    }
    sl_fiber_suspend(running->fiber);
}

void sl_task_start(uv_loop_t *loop, void (*run)(void *data), void *data) {
    sl_task *task = sl_allocate(1, sizeof *task);
    task->fiber = sl_fiber_create(run, data);
    task->origin = running ? running->origin : NULL;
    uv_timer_init(loop, &task->alarm);
    task->alarm.data = task;
    DL_APPEND(tasks, task);
    resume(task);
}

sl_task *sl_task_running(void) {
    return running;
}

const void *sl_task_origin(void) {
    return running->origin;
}

void sl_task_set_origin(const void *origin) {
    running->origin = origin;
}

void sl_task_cancel(sl_task *task) {
    if (task && !task->cancelled) {
        task->cancelled = true;
        wake(task);
    }
}

void sl_task_cancel_all(void) {
    sl_task *task;
    DL_FOREACH (tasks, task) {
        sl_task_cancel(task);
    }
}

bool sl_task_is_wanted(sl_error *error) {
    return !running->cancelled || SL_FAIL(error, SL_ERROR_CANCELLED, "the request was cancelled");
}

bool sl_task_sleep(double deadline, sl_error *error) {
    do {
        suspend(running->cancelled ? 0 : deadline);
    } while (!running->cancelled && sl_clock_now() < deadline);
    return sl_task_is_wanted(error);
}

/* Signals, locks and gates. */

void sl_signal_raise(sl_signal *signal) {
    sl_waiter *waiter;
    DL_FOREACH (signal->waiters, waiter) {
        waiter->woken = true;
        wake(waiter->task);
    }
}

bool sl_signal_wait_anyway(sl_signal *signal, double deadline) {
    if (sl_clock_now() >= deadline) {
        return false;
    }
    sl_waiter waiter = {.task = running};
    DL_APPEND(signal->waiters, &waiter);
    suspend(deadline);
    DL_DELETE(signal->waiters, &waiter);
    return waiter.woken || sl_clock_now() < deadline;
}

bool sl_signal_wait(sl_signal *signal, double deadline, sl_error *error) {
    if (!sl_task_is_wanted(error)) {
        return false;
    }
    if (!sl_signal_wait_anyway(signal, deadline)) {
        return SL_FAIL(error, SL_ERROR_TIMEOUT, "timed out");
    }
    return sl_task_is_wanted(error);
}

bool sl_lock_acquire(sl_lock *lock, double deadline, sl_error *error) {
    while (lock->held) {
        if (!sl_signal_wait(&lock->released, deadline, error)) {
            return false;
        }
    }
    lock->held = true;
    return true;
}

void sl_lock_release(sl_lock *lock) {
    lock->held = false;
    sl_signal_raise(&lock->released);
}

/* Whoever leaves hands its place to the first in line, so nobody can slip in between. */
void sl_gate_leave(sl_gate *gate) {
    sl_waiter *first = gate->line;
    if (!first) {
        gate->inside--;
        return;
    }
    DL_DELETE(gate->line, first);
    first->woken = true;
    wake(first->task);
}

bool sl_gate_enter(sl_gate *gate, size_t room, sl_error *error) {
    if (gate->inside < room) {
        gate->inside++;
        return true;
    }
    sl_waiter waiter = {.task = running};
    DL_APPEND(gate->line, &waiter);
    while (!waiter.woken && !running->cancelled) {
        suspend(SL_NEVER);
    }
    if (!waiter.woken) {
        DL_DELETE(gate->line, &waiter);
    } else if (running->cancelled) {
        sl_gate_leave(gate);
    }
    return sl_task_is_wanted(error);
}

/* Crews. */

typedef struct member {
    sl_task *task;
    struct member *prev, *next;
} member;

typedef struct crew {
    sl_step *step;
    void *context;
    size_t next;
    size_t count;
    member *members;
    sl_signal left;
} crew;

static size_t helpers;
static size_t most_helpers = SIZE_MAX;

void sl_task_limit_helpers(size_t most) {
    most_helpers = most;
}

static void work_in_crew(void *data) {
    crew *team = data;
    member self = {.task = running};
    DL_APPEND(team->members, &self);
    helpers++;
    while (team->next < team->count && !running->cancelled) {
        team->step(team->context, team->next++);
    }
    helpers--;
    DL_DELETE(team->members, &self);
    sl_signal_raise(&team->left);
}

static bool run_crew(crew *team, size_t size, sl_error *error) {
    for (size_t hired = 0; hired < size && team->next < team->count && !running->cancelled &&
                           (!hired || helpers < most_helpers);
         hired++) {
        sl_task_start(running->alarm.loop, work_in_crew, team);
    }
    while (team->members) {
        for (member *each = team->members; each && running->cancelled; each = each->next) {
            sl_task_cancel(each->task);
        }
        sl_signal_wait_anyway(&team->left, SL_NEVER);
    }
    return sl_task_is_wanted(error);
}

bool sl_task_for_each(size_t count, sl_step *step, void *context, sl_error *error) {
    return run_crew(&(crew){.step = step, .context = context, .count = count}, CREW_SIZE, error);
}

bool sl_task_for_all(size_t count, sl_step *step, void *context, sl_error *error) {
    return run_crew(&(crew){.step = step, .context = context, .count = count}, count, error);
}
