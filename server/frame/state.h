/* The state that each draw finds, from the capture's changes. */
#ifndef SL_SERVER_FRAME_STATE_H
#define SL_SERVER_FRAME_STATE_H

#include "server/frame/analysis.h"

typedef struct sl_state {
    const sl_capture *capture;
    uint32_t *values; /* by slot */
    size_t next;      /* the first change that has not been made */
} sl_state;

sl_state sl_state_begin(const sl_analysis *analysis);

/* The next change that comes before the draw, or NULL. It is not made yet. */
const sl_captured_change *sl_state_pending(const sl_state *state, size_t draw);

/* Makes that change. */
void sl_state_step(sl_state *state);

/* Makes all the changes that come before the draw. */
void sl_state_advance(sl_state *state, size_t draw);

/* What the slot holds, or NULL. */
const sl_captured_value *sl_state_value(const sl_state *state, size_t slot);

/* The change after the last that the command of change `first` makes. */
size_t sl_command_end(const sl_capture *capture, size_t first);

sl_work_kind sl_draw_work(const sl_captured_draw *draw);

/* Whether it is state for that kind of work. */
bool sl_slot_applies(const sl_captured_slot *slot, const sl_captured_draw *draw);

/* Whether the draw makes use of it, or may. */
bool sl_slot_is_used(const sl_analysis *analysis, const sl_captured_slot *slot,
                     const sl_captured_draw *draw);

/* Whether it holds an object that is bound, and not a value that is set. */
bool sl_slot_binds(const sl_captured_slot *slot);

/* Its row in the state chart, such as "set 1". Bind points share their rows. */
const char *sl_slot_name(const sl_analysis *analysis, const sl_captured_slot *slot);

/* The same, to begin a sentence: "Descriptor set 1", "The pipeline". */
const char *sl_slot_subject(const sl_analysis *analysis, const sl_captured_slot *slot);

/* What a user knows the value by. */
const char *sl_value_name(const sl_analysis *analysis, const sl_captured_slot *slot,
                          const sl_captured_value *value);

/* Declares `binding` as a pointer to each of a value's bindings in turn. */
#define SL_EACH_BINDING(binding, capture, value)                                                   \
    for (const sl_captured_binding *(binding) = sl_value_binding(capture, value, NULL); (binding); \
         (binding) = sl_value_binding(capture, value, binding))

/* The one after `previous`, or with NULL the first; NULL after the last. */
const sl_captured_binding *sl_value_binding(const sl_capture *capture,
                                            const sl_captured_value *value,
                                            const sl_captured_binding *previous);

#endif
