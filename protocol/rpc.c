#include "protocol/rpc.h"

#include "base/utf8.h"
#include "protocol/framing.h"

/* JSON-RPC's own codes, and LSP's for a cancelled and a failed request. */
enum {
    PARSE_ERROR = -32700,
    INVALID_REQUEST = -32600,
    METHOD_NOT_FOUND = -32601,
    INVALID_PARAMS = -32602,
    INTERNAL_ERROR = -32603,
    REQUEST_CANCELLED = -32800,
    REQUEST_FAILED = -32803,
};

static const cJSON *member(const cJSON *object, const char *name) {
    return cJSON_GetObjectItemCaseSensitive(object, name);
}

bool sl_message_parse(sl_arena *arena, sl_bytes body, sl_message *message, sl_error *error) {
    *message = (sl_message){0};
    const cJSON *json = sl_json_parse(arena, body, error);
    if (!json) {
        return SL_FAIL(error, error->code == SL_ERROR_LIMIT ? SL_ERROR_LIMIT : SL_ERROR_ENCODING,
                       "a message is %s", error->message);
    }
    const cJSON *id = member(json, "id");
    *message = (sl_message){
        .whole = json,
        .id = cJSON_IsNumber(id) || cJSON_IsString(id) ? id : NULL,
        .method = cJSON_GetStringValue(member(json, "method")),
        .params = member(json, "params"),
        .result = member(json, "result"),
        .error = member(json, "error"),
    };
    if (!sl_string_equal(cJSON_GetStringValue(member(json, "jsonrpc")), "2.0")) {
        return SL_FAIL(error, SL_ERROR_PROTOCOL,
                       "a message must be one object with \"jsonrpc\": \"2.0\"");
    }
    if (message->method) {
        message->kind = id ? SL_MESSAGE_REQUEST : SL_MESSAGE_NOTIFICATION;
        return !id || message->id ||
               SL_FAIL(error, SL_ERROR_PROTOCOL, "a request's id must be a number or a string");
    }
    message->kind = SL_MESSAGE_RESPONSE;
    return message->result || message->error ||
           SL_FAIL(error, SL_ERROR_PROTOCOL, "a message needs a method, a result or an error");
}

bool sl_message_calls(const sl_message *message, const sl_method *method) {
    return sl_string_equal(message->method, method->name);
}

bool sl_message_answers(const sl_message *message, uint32_t id) {
    return message->kind == SL_MESSAGE_RESPONSE && cJSON_GetNumberValue(message->id) == id;
}

static void read_error(const sl_message *message, sl_error *error) {
    const char *kind = cJSON_GetStringValue(member(member(message->error, "data"), "kind"));
    const char *text = cJSON_GetStringValue(member(message->error, "message"));
    sl_error_set(error, sl_error_from_name(kind), "%s", text ? text : "the request failed");
}

bool sl_message_is_refusal(const sl_message *message, sl_error *error) {
    bool refusal = message->kind == SL_MESSAGE_RESPONSE && !message->id && message->error;
    if (refusal) {
        read_error(message, error);
    }
    return refusal;
}

bool sl_message_params(sl_arena *arena, const sl_message *message, const sl_method *method,
                       void *params, sl_error *error) {
    return !method->params ||
           sl_json_decode(arena, method->params, message->params, params, error) ||
           SL_FAIL(error, error->code, "%s: %s", method->name, error->message);
}

bool sl_message_result(sl_arena *arena, const sl_message *message, const sl_method *method,
                       void *result, sl_error *error) {
    if (message->error) {
        read_error(message, error);
        return false;
    }
    return !method->result ||
           sl_json_decode(arena, method->result, message->result, result, error) ||
           SL_FAIL(error, SL_ERROR_PROTOCOL, "in the answer to %s, %s", method->name,
                   error->message);
}

static cJSON *envelope(cJSON *id) {
    cJSON *message = cJSON_CreateObject();
    cJSON_AddStringToObject(message, "jsonrpc", "2.0");
    if (id) {
        cJSON_AddItemToObject(message, "id", id);
    }
    return message;
}

/* An id, like all that is only passed through, may hold any bytes. */
static sl_bytes seal(sl_arena *arena, cJSON *message) {
    char *body = cJSON_PrintUnformatted(message);
    sl_bytes frame = sl_framing_wrap(arena, body ? sl_utf8_repair(arena, body) : "null");
    cJSON_free(body);
    cJSON_Delete(message);
    return frame;
}

static sl_bytes call(sl_arena *arena, cJSON *id, const sl_method *method, const void *params) {
    cJSON *message = envelope(id);
    cJSON_AddStringToObject(message, "method", method->name);
    if (method->params) {
        cJSON_AddItemToObject(message, "params", sl_json_encode(method->params, params));
    }
    return seal(arena, message);
}

sl_bytes sl_rpc_request(sl_arena *arena, uint32_t id, const sl_method *method, const void *params) {
    return call(arena, cJSON_CreateNumber(id), method, params);
}

sl_bytes sl_rpc_notification(sl_arena *arena, const sl_method *method, const void *params) {
    return call(arena, NULL, method, params);
}

sl_bytes sl_rpc_result(sl_arena *arena, const cJSON *id, const sl_method *method,
                       const void *result) {
    cJSON *message = envelope(cJSON_Duplicate(id, false));
    cJSON_AddItemToObject(message, "result",
                          method->result ? sl_json_encode(method->result, result)
                                         : cJSON_CreateObject());
    return seal(arena, message);
}

static int rpc_code(sl_error_code code) {
    switch (code) {
    case SL_ERROR_PROTOCOL:
        return INVALID_REQUEST;
    case SL_ERROR_METHOD:
        return METHOD_NOT_FOUND;
    case SL_ERROR_PARAMETERS:
        return INVALID_PARAMS;
    case SL_ERROR_INTERNAL:
        return INTERNAL_ERROR;
    case SL_ERROR_CANCELLED:
        return REQUEST_CANCELLED;
    default:
        return REQUEST_FAILED;
    }
}

static sl_bytes error_frame(sl_arena *arena, const cJSON *id, int code, const sl_error *error) {
    cJSON *message = envelope(id ? cJSON_Duplicate(id, false) : cJSON_CreateNull());
    cJSON *body = cJSON_AddObjectToObject(message, "error");
    const char *text = error->message;
    cJSON_AddNumberToObject(body, "code", code);
    cJSON_AddItemToObject(body, "message", sl_json_encode(&sl_string_type, &text));
    cJSON_AddStringToObject(cJSON_AddObjectToObject(body, "data"), "kind",
                            sl_error_name(error->code));
    return seal(arena, message);
}

sl_bytes sl_rpc_error(sl_arena *arena, const cJSON *id, const sl_error *error) {
    return error_frame(arena, id, rpc_code(error->code), error);
}

sl_bytes sl_rpc_rejection(sl_arena *arena, const sl_message *message, const sl_error *error) {
    return error_frame(arena, message->id, message->whole ? rpc_code(error->code) : PARSE_ERROR,
                       error);
}
