#include "protocol/client/client.h"

#include "base/clock.h"
#include "base/path.h"
#include "protocol/client/start.h"

#include <errno.h>
#include <unistd.h>

enum {
    PATIENCE = 10, /* seconds, for what a live server does at once */
    ATTEMPTS = 3,  /* an idle server may leave just as we arrive */
};

static bool send_message(sl_client *client, const sl_method *method, const void *params,
                         bool answered, sl_error *error) {
    sl_arena *arena = sl_arena_create();
    sl_bytes frame = answered ? sl_rpc_request(arena, ++client->channel.last_id, method, params)
                              : sl_rpc_notification(arena, method, params);
    bool sent = sl_channel_send(&client->channel, frame, sl_clock_now() + PATIENCE, error);
    /* A server that has hung up in the middle of the message may have said why. */
    sl_message last;
    sl_error ignored;
    while (!sent && sl_channel_receive(&client->channel, arena, 0, &last, &ignored) &&
           !sl_message_is_refusal(&last, error)) {
    }
    sl_arena_destroy(arena);
    return sent;
}

bool sl_client_request(sl_client *client, const sl_method *method, const void *params,
                       sl_error *error) {
    return send_message(client, method, params, true, error);
}

bool sl_client_notify(sl_client *client, const sl_method *method, const void *params,
                      sl_error *error) {
    return send_message(client, method, params, false, error);
}

bool sl_client_call(sl_client *client, sl_arena *arena, const sl_method *method, const void *params,
                    void *result, double deadline, sl_error *error) {
    if (!sl_client_request(client, method, params, error)) {
        return false;
    }
    uint32_t id = client->channel.last_id;
    sl_message message;
    while (sl_channel_receive(&client->channel, arena, deadline, &message, error)) {
        if (sl_message_answers(&message, id)) {
            return sl_message_result(arena, &message, method, result, error);
        }
        if (sl_message_is_refusal(&message, error)) {
            return false;
        }
        if (message.kind == SL_MESSAGE_NOTIFICATION && client->notified) {
            client->notified(client->context, arena, &message);
        }
    }
    return SL_FAIL(error, error->code, "no answer to \"%s\": %s", method->name, error->message);
}

static bool shake_hands(sl_arena *arena, const sl_address *address, sl_client *client,
                        sl_error *error) {
    double deadline = sl_clock_now() + PATIENCE;
    client->channel = (sl_channel){.socket = sl_address_connect(address, deadline, error)};
    if (client->channel.socket < 0) {
        return false;
    }
    sl_hello hello = {
        .protocol = SL_PROTOCOL_VERSION,
        .role = SL_ROLE_CLIENT,
        .name = program_invocation_short_name,
        .pid = (uint32_t)getpid(),
        .token = address->token,
        .directory = sl_path_resolve(arena, "."),
    };
    if (sl_client_call(client, arena, &sl_method_initialize, &hello, &client->welcome, deadline,
                       error)) {
        return true;
    }
    sl_channel_close(&client->channel);
    return SL_FAIL(error, error->code, "the server at %s: %s", address->text, error->message);
}

static void close_channel(void *channel) {
    sl_channel_close(channel);
}

bool sl_client_connect(sl_arena *arena, const sl_address *address, const char *program,
                       sl_client *client, sl_error *error) {
    sl_error ignored;
    sl_address door;
    sl_error start_error = {0};
    for (int attempt = 0; !shake_hands(arena, address, client, error); attempt++) {
        if (!program || error->code != SL_ERROR_CONNECTION ||
            !sl_address_side_door(arena, address, &door, &ignored)) {
            return false;
        }
        if (attempt == ATTEMPTS) {
            *error = start_error.code ? start_error : *error;
            return false;
        }
        /* A start that fails because another command's server won the race is no failure. */
        sl_server_start(program, address, sl_clock_now() + PATIENCE, &start_error);
    }
    sl_arena_defer(arena, close_channel, &client->channel);
    return true;
}
