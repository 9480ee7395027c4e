/* JSON-RPC 2.0 messages. The builders return framed bytes, ready to be written. */
#ifndef SL_PROTOCOL_RPC_H
#define SL_PROTOCOL_RPC_H

#include "protocol/json.h"

/* A request or notification. NULL for a type means that there is nothing to carry. */
typedef struct sl_method {
    const char *name;
    const sl_type *params;
    const sl_type *result;
} sl_method;

typedef enum sl_message_kind {
    SL_MESSAGE_REQUEST,
    SL_MESSAGE_NOTIFICATION,
    SL_MESSAGE_RESPONSE,
} sl_message_kind;

typedef struct sl_message {
    sl_message_kind kind;
    const cJSON *whole;
    const cJSON *id;
    const char *method;
    const cJSON *params;
    const cJSON *result;
    const cJSON *error;
} sl_message;

/* On failure `message->id` is still set if the body had one, for the answer. */
bool sl_message_parse(sl_arena *arena, sl_bytes body, sl_message *message, sl_error *error);

/* Whether the message calls this method. */
bool sl_message_calls(const sl_message *message, const sl_method *method);

/* Whether the message answers the request with this id. */
bool sl_message_answers(const sl_message *message, uint32_t id);

/* Whether the message is an error that answers no request, as a server's last words are. If so,
 * fills `error` with it. */
bool sl_message_is_refusal(const sl_message *message, sl_error *error);

bool sl_message_params(sl_arena *arena, const sl_message *message, const sl_method *method,
                       void *params, sl_error *error);

/* Decodes a response's result, or fails with the error that it carries. */
bool sl_message_result(sl_arena *arena, const sl_message *message, const sl_method *method,
                       void *result, sl_error *error);

sl_bytes sl_rpc_request(sl_arena *arena, uint32_t id, const sl_method *method, const void *params);
sl_bytes sl_rpc_notification(sl_arena *arena, const sl_method *method, const void *params);
sl_bytes sl_rpc_result(sl_arena *arena, const cJSON *id, const sl_method *method,
                       const void *result);

/* `id` is NULL when the request's could not be read. */
sl_bytes sl_rpc_error(sl_arena *arena, const cJSON *id, const sl_error *error);

/* The answer to a message that sl_message_parse has failed on, with the error that it gave. */
sl_bytes sl_rpc_rejection(sl_arena *arena, const sl_message *message, const sl_error *error);

#endif
