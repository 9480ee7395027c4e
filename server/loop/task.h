/* Tasks let a job be written as straight-line code while the loop never blocks. Each has a stack of
 * its own, and where it waits, the loop goes on. All run on the loop's thread, one at a time: other
 * tasks can change shared state only across a call that waits.
 *
 * Every wait fails with SL_ERROR_TIMEOUT at its deadline (see base/clock.h), and with
 * SL_ERROR_CANCELLED from the moment that its task is cancelled. */
#ifndef SL_SERVER_LOOP_TASK_H
#define SL_SERVER_LOOP_TASK_H

#include "base/clock.h"
#include "base/error.h"

#include <uv.h>

typedef struct sl_task sl_task;

/* Runs `run` at once, until it first waits. */
void sl_task_start(uv_loop_t *loop, void (*run)(void *data), void *data);

/* Valid until that task's function returns. */
sl_task *sl_task_running(void);

/* For whom the running task works, so that workers can be shared fairly. It is only ever compared.
 * A new task has that of the task that starts it, or else NULL. */
const void *sl_task_origin(void);
void sl_task_set_origin(const void *origin);

/* NULL is allowed. */
void sl_task_cancel(sl_task *task);
void sl_task_cancel_all(void);

/* False, with SL_ERROR_CANCELLED, if the running task has been cancelled. */
bool sl_task_is_wanted(sl_error *error);

/* Lets the loop turn at least once. False only if cancelled. */
bool sl_task_sleep(double deadline, sl_error *error);

/* Something that tasks wait for, as with a condition variable. Zeroed, it is ready for use. */
typedef struct sl_signal {
    struct sl_waiter *waiters;
} sl_signal;

/* Wakes all that wait, on a later turn of the loop. */
void sl_signal_raise(sl_signal *signal);

/* May return early, so wait in a loop around a condition. */
bool sl_signal_wait(sl_signal *signal, double deadline, sl_error *error);

/* As sl_signal_wait, but a cancelled task waits too. False at the deadline. */
bool sl_signal_wait_anyway(sl_signal *signal, double deadline);

/* Lets one task at a time do something that waits. Zeroed, it is open. */
typedef struct sl_lock {
    bool held;
    sl_signal released;
} sl_lock;

bool sl_lock_acquire(sl_lock *lock, double deadline, sl_error *error);
void sl_lock_release(sl_lock *lock);

/* Lets `room` tasks in at a time, strictly in the order in which they come. Zeroed, it is empty. */
typedef struct sl_gate {
    size_t inside;
    struct sl_waiter *line;
} sl_gate;

/* False only if cancelled. */
bool sl_gate_enter(sl_gate *gate, size_t room, sl_error *error);
void sl_gate_leave(sl_gate *gate);

typedef void sl_step(void *context, size_t index);

/* Calls `step` for each index below `count`, from a few tasks, and returns when all have ended.
 * A step keeps its own errors; this fails only if the caller is cancelled. */
bool sl_task_for_each(size_t count, sl_step *step, void *context, sl_error *error);

/* The same from a task for each index, for steps that must not wait for each other. */
bool sl_task_for_all(size_t count, sl_step *step, void *context, sl_error *error);

/* Bounds how many tasks those two start beyond one for each call, all calls together. */
void sl_task_limit_helpers(size_t most);

#endif
