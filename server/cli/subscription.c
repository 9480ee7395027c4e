#include "server/cli/subscription.h"

#include "base/clock.h"
#include "server/cli/output.h"

#include <poll.h>

static const double retry_time = 1;

static void take_message(void *context, sl_arena *arena, const sl_message *message) {
    sl_subscription *subscription = context;
    sl_event event;
    sl_error ignored;
    if (!sl_message_calls(message, &sl_method_watch_event) ||
        !sl_message_params(arena, message, &sl_method_watch_event, &event, &ignored)) {
        return;
    }
    if (event.kind == SL_EVENT_SAVED && subscription->saved) {
        subscription->saved(subscription->context);
    } else if (subscription->cli->arguments.json) {
        puts(sl_json_print(arena, message->params, false));
        fflush(stdout);
    } else {
        sl_show_event(&subscription->history, arena, subscription->cli->directory, &event);
    }
}

static bool watch(sl_subscription *subscription, sl_watch_request request, sl_error *error) {
    const sl_cli *cli = subscription->cli;
    sl_arena *arena = subscription->arena;
    sl_watching watching;
    request.options = cli->arguments.shader.options;
    request.edit = cli->arguments.shader.edit;
    if (!sl_client_call(&subscription->client, arena, &sl_method_watch, &request, &watching,
                        sl_clock_now() + 180, error)) {
        return false;
    }
    if (request.directory) {
        sl_page page = sl_page_for(arena, stderr);
        sl_page_print(&page, SL_INK_PLAIN, "shadeline: watching %u shader file%s under %s\n",
                      watching.files, watching.files == 1 ? "" : "s", request.directory);
        sl_show_page(&page, stderr);
    }
    sl_show_notes(arena, watching.notes);
    return true;
}

/* A server on TCP takes folders at its side door, if that is on this machine. */
static bool connect_to_server(sl_subscription *subscription, bool may_start, sl_error *error) {
    sl_arena *arena = subscription->arena;
    sl_client *client = &subscription->client;
    sl_address address;
    sl_address door;
    sl_error ignored;
    *client = (sl_client){.notified = take_message, .context = subscription};
    if (!sl_address_from_environment(arena, &address, error) ||
        !sl_client_connect(arena, &address, may_start ? subscription->cli->layout.program : NULL,
                           client, error)) {
        return false;
    }
    sl_client *local = SL_NEW(arena, sl_client);
    if (address.host && sl_address_side_door(arena, &address, &door, &ignored) &&
        sl_client_connect(arena, &door, NULL, local, &ignored)) {
        sl_channel remote = client->channel;
        client->channel = local->channel;
        local->channel = remote;
    }
    return true;
}

static bool subscribe(sl_subscription *subscription, bool may_start, sl_error *error) {
    subscription->arena = sl_arena_create();
    bool done = connect_to_server(subscription, may_start, error);
    if (done && !subscription->directories.count) {
        done = watch(subscription, (sl_watch_request){.file = subscription->file}, error);
    }
    SL_EACH (directory, subscription->directories) {
        done = done && watch(subscription, (sl_watch_request){.directory = *directory}, error);
    }
    if (!done) {
        sl_subscription_close(subscription);
    }
    return done;
}

bool sl_subscription_open(sl_subscription *subscription, sl_error *error) {
    return subscribe(subscription, true, error);
}

void sl_subscription_close(sl_subscription *subscription) {
    sl_arena_destroy(subscription->arena);
    subscription->arena = NULL;
    subscription->retry_at = sl_clock_now() + retry_time;
}

static void drain(sl_subscription *subscription) {
    sl_arena *arena = sl_arena_create();
    sl_message message;
    sl_error error;
    while (sl_channel_receive(&subscription->client.channel, arena, 0, &message, &error)) {
        take_message(subscription, arena, &message);
        sl_arena_reset(arena);
    }
    if (error.code != SL_ERROR_TIMEOUT) {
        sl_subscription_close(subscription);
    }
    sl_arena_destroy(arena);
}

void sl_subscription_wait(sl_subscription *subscription, int other, double deadline) {
    /* Only a command that has files to watch needs a server enough to start another. */
    bool needs_server = subscription->directories.count || subscription->file;
    struct pollfd waited[2] = {{.fd = other, .events = POLLIN}, {.events = POLLIN}};
    do {
        sl_error ignored;
        if (!subscription->arena && sl_clock_now() >= subscription->retry_at) {
            subscribe(subscription, needs_server, &ignored);
        }
        if (subscription->arena) {
            drain(subscription);
        }
        waited[1].fd = subscription->arena ? subscription->client.channel.socket : -1;
        double until = subscription->arena ? deadline : SL_MIN(deadline, subscription->retry_at);
        poll(waited, SL_COUNT(waited), sl_clock_milliseconds_until(until));
    } while (!waited[0].revents && sl_clock_now() < deadline);
}
