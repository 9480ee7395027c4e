#include "editor-plugin/lsp/loop/link.h"

#include "base/log.h"
#include "protocol/common.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <utlist.h>

enum {
    READ_SIZE = 64 << 10,
};

static sl_link *links;

void sl_link_open(sl_link *link, int input, int output) {
    *link = (sl_link){.received = link->received,
                      .owner = link->owner,
                      .open = true,
                      .input = input,
                      .output = output};
    LL_APPEND(links, link);
}

static void end_call(sl_link *link, sl_link_call *call) {
    LL_DELETE(link->calls, call);
    call->link = NULL;
    sl_lsp_stir();
}

void sl_link_close(sl_link *link) {
    if (!link->open) {
        return;
    }
    link->open = false;
    LL_DELETE(links, link);
    close(link->input);
    if (link->output != link->input) {
        close(link->output);
    }
    sl_framing_reader_free(&link->reader);
    free(link->queue);
    link->queue = NULL;
    while (link->calls) {
        sl_error_set(&link->calls->error, SL_ERROR_CONNECTION, "the connection was lost");
        end_call(link, link->calls);
    }
    sl_lsp_stir();
}

/* Sending. */

/* Standard output is shared with whoever started us, so it stays in blocking mode: a descriptor
 * that is ready takes PIPE_BUF bytes without blocking. */
static void flush(sl_link *link) {
    struct pollfd room = {.fd = link->output, .events = POLLOUT};
    while (link->written < link->queued && poll(&room, 1, 0) > 0) {
        ssize_t count = write(link->output, link->queue + link->written,
                              SL_MIN(link->queued - link->written, (size_t)PIPE_BUF));
        if (count < 0) {
            if (errno != EINTR && errno != EAGAIN) {
                sl_link_close(link);
            }
            return;
        }
        link->written += (size_t)count;
    }
    if (link->written == link->queued) {
        link->written = link->queued = 0;
    }
}

void sl_link_send(sl_link *link, sl_bytes frame) {
    if (link->open) {
        link->queue = sl_reallocate(link->queue, link->queued + frame.size, 1);
        memcpy(link->queue + link->queued, frame.data, frame.size);
        link->queued += frame.size;
        flush(link);
    }
}

void sl_link_notify(sl_link *link, const sl_method *method, const void *params) {
    sl_arena *arena = sl_arena_create();
    sl_link_send(link, sl_rpc_notification(arena, method, params));
    sl_arena_destroy(arena);
}

void sl_link_order(sl_link *link, const sl_method *method, const void *params) {
    sl_arena *arena = sl_arena_create();
    sl_link_send(link, sl_rpc_request(arena, ++link->last_id, method, params));
    sl_arena_destroy(arena);
}

void sl_link_drop(sl_link_call *call) {
    sl_link *link = call->link;
    if (link) {
        sl_error_set(&call->error, SL_ERROR_CANCELLED, "cancelled");
        end_call(link, call);
        cJSON *id = cJSON_CreateNumber(call->id);
        sl_link_notify(link, &sl_method_cancel, &(sl_cancel){id});
        cJSON_Delete(id);
    }
}

static void drop(void *call) {
    sl_link_drop(call);
}

sl_link_call *sl_link_begin(sl_link *link, sl_arena *arena, const sl_method *method,
                            const void *params, void *result) {
    sl_link_call *call = SL_NEW(arena, sl_link_call);
    if (!link->open) {
        sl_error_set(&call->error, SL_ERROR_CONNECTION, "the connection was lost");
        return call;
    }
    *call = (sl_link_call){
        .link = link, .arena = arena, .id = link->last_id + 1, .method = method, .result = result};
    LL_PREPEND(link->calls, call);
    sl_arena_defer(arena, drop, call);
    sl_link_order(link, method, params);
    return call;
}

bool sl_link_finish(sl_link_call *call, sl_error *error) {
    while (call->link) {
        if (!sl_lsp_wait(SL_NEVER, error)) {
            sl_link_drop(call);
            return false;
        }
    }
    /* An answer and the news that outdates it may have come together. */
    if (!sl_lsp_sleep(0, error)) {
        return false;
    }
    if (call->error.code) {
        *error = call->error;
    }
    return !call->error.code;
}

bool sl_link_ask(sl_link *link, sl_arena *arena, const sl_method *method, const void *params,
                 void *result, sl_error *error) {
    return sl_lsp_sleep(0, error) &&
           sl_link_finish(sl_link_begin(link, arena, method, params, result), error);
}

/* Receiving. */

static void take_answer(sl_link *link, const sl_message *message) {
    sl_link_call *call;
    LL_FOREACH (link->calls, call) {
        if (sl_message_answers(message, call->id)) {
            sl_message_result(call->arena, message, call->method, call->result, &call->error);
            end_call(link, call);
            return;
        }
    }
}

static void take_message(sl_link *link, sl_bytes body) {
    sl_arena *arena = sl_arena_create();
    sl_message message;
    sl_error error;
    if (!sl_message_parse(arena, body, &message, &error)) {
        sl_link_send(link, sl_rpc_rejection(arena, &message, &error));
    } else if (message.kind == SL_MESSAGE_RESPONSE) {
        take_answer(link, &message);
    } else {
        link->received(link->owner, arena, &message);
    }
    sl_arena_destroy(arena);
}

static void receive(sl_link *link) {
    unsigned char bytes[READ_SIZE];
    ssize_t count = read(link->input, bytes, sizeof bytes);
    if (count <= 0) {
        if (count == 0 || (errno != EINTR && errno != EAGAIN)) {
            sl_link_close(link);
        }
        return;
    }
    sl_framing_reader_feed(&link->reader, bytes, (size_t)count);
    for (sl_framing_status status = SL_FRAMING_READY; link->open && status == SL_FRAMING_READY;) {
        sl_bytes body;
        sl_error error;
        status = sl_framing_reader_next(&link->reader, &body, &error);
        if (status == SL_FRAMING_READY) {
            take_message(link, body);
        } else if (status == SL_FRAMING_BROKEN) {
            sl_log_warning("%s", error.message);
            sl_link_close(link);
        }
    }
}

/* Serving one link may close another, so one is served for each poll, and then goes last. */
void sl_links_poll(double deadline) {
    size_t count = 0;
    sl_link *link;
    LL_COUNT(links, link, count);
    struct pollfd(*waited)[2] = sl_allocate(count, sizeof *waited);
    size_t i = 0;
    LL_FOREACH (links, link) {
        waited[i][0] = (struct pollfd){.fd = link->input, .events = POLLIN};
        waited[i++][1] = (struct pollfd){.fd = link->queued ? link->output : -1, .events = POLLOUT};
    }
    poll(*waited, 2 * count, sl_clock_milliseconds_until(deadline));
    for (i = 0, link = links; link && !waited[i][0].revents && !waited[i][1].revents; i++) {
        link = link->next;
    }
    bool readable = link && waited[i][0].revents;
    free(waited);
    if (link) {
        LL_DELETE(links, link);
        LL_APPEND(links, link);
        (readable ? receive : flush)(link);
    }
}
