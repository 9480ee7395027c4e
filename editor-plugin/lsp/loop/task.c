#include "editor-plugin/lsp/loop/task.h"

#include "base/fiber.h"

#include <stdlib.h>
#include <utlist.h>

struct sl_lsp_task {
    sl_fiber *fiber;
    double deadline;
    bool woken;
    bool cancelled;
    struct sl_lsp_task *prev, *next;
};

static sl_lsp_task *tasks;
static sl_lsp_task *running;
static bool ending;

sl_lsp_task *sl_lsp_start(void (*run)(void *data), void *data) {
    sl_lsp_task *task = sl_allocate(1, sizeof *task);
    *task = (sl_lsp_task){.fiber = sl_fiber_create(run, data), .woken = true};
    DL_APPEND(tasks, task);
    return task;
}

sl_lsp_task *sl_lsp_running(void) {
    return running;
}

void sl_lsp_cancel(sl_lsp_task *task) {
    if (task) {
        task->cancelled = task->woken = true;
    }
}

bool sl_lsp_carry_on(void) {
    running->cancelled = false;
    return !ending;
}

static bool is_wanted(sl_error *error) {
    return (!running->cancelled && !ending) || SL_FAIL(error, SL_ERROR_CANCELLED, "cancelled");
}

bool sl_lsp_wait(double deadline, sl_error *error) {
    if (!is_wanted(error)) {
        return false;
    }
    if (sl_clock_now() >= deadline) {
        return SL_FAIL(error, SL_ERROR_TIMEOUT, "time ran out");
    }
    running->deadline = deadline;
    sl_fiber_suspend(running->fiber);
    return is_wanted(error);
}

bool sl_lsp_sleep(double deadline, sl_error *error) {
    sl_error cause;
    while (sl_lsp_wait(deadline, &cause)) {
    }
    return is_wanted(error);
}

void sl_lsp_stir(void) {
    sl_lsp_task *task;
    DL_FOREACH (tasks, task) {
        task->woken = true;
    }
}

static sl_lsp_task *find_due(void) {
    double now = sl_clock_now();
    sl_lsp_task *task;
    DL_FOREACH (tasks, task) {
        if (task->woken || task->deadline <= now) {
            break;
        }
    }
    return task;
}

double sl_lsp_run_tasks(void) {
    for (sl_lsp_task *task; (task = find_due());) {
        task->woken = false;
        running = task;
        if (sl_fiber_resume(task->fiber)) {
            DL_DELETE(tasks, task);
            free(task);
            sl_lsp_stir();
        }
        running = NULL;
    }
    double earliest = SL_NEVER;
    const sl_lsp_task *task;
    DL_FOREACH (tasks, task) {
        earliest = SL_MIN(earliest, task->deadline);
    }
    return earliest;
}

void sl_lsp_end_tasks(void) {
    ending = true;
    sl_lsp_stir();
    sl_lsp_run_tasks();
    ending = false;
}
