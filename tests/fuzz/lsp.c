/* The whole language server, between a scripted editor and a pretended Shadeline server.
 *
 * The input is a list of steps. One is a message from the editor, or else {"server": message}: a
 * notification, or with a result or an error, how its method is answered from then on. The loop's
 * poll is replaced, to take a step whenever all is quiet, and so is the clock.
 *
 * All that the editor is sent must be JSON-RPC in UTF-8. */
#include "editor-plugin/lsp/lsp.h"
#include "tests/fuzz/kit/fuzz.h"

#include "base/utf8.h"
#include "editor-plugin/lsp/loop/link.h"
#include "protocol/client/client.h"
#include "tests/fuzz/kit/sandbox.h"

#include <pthread.h>
#include <signal.h>
#include <sys/socket.h>

enum {
    TURNS_FOR_A_STEP = 64, /* some work, such as a live profile, is never done */
};

static const double step_seconds = 0.1;

__typeof__(sl_links_poll) really_poll REALLY_IS(sl_links_poll);
__typeof__(sl_links_poll) take_turn STANDS_IN_FOR(sl_links_poll);
__typeof__(sl_clock_now) tell_time STANDS_IN_FOR(sl_clock_now);
__typeof__(sl_client_connect) connect_to_pretence STANDS_IN_FOR(sl_client_connect);
int really_detach(pthread_t thread) REALLY_IS(pthread_detach);
int await_thread(pthread_t thread) STANDS_IN_FOR(pthread_detach);

static struct {
    sl_arena *arena;
    const cJSON *step;               /* the next */
    SL_ARRAY(const cJSON *) answers; /* the last for a method holds */
    sl_channel editor;
    sl_channel server;
    int server_end; /* for the language server, until it connects */
    double now;
    int quiet_turns;
    int turns;
} stage;

double tell_time(void) {
    return stage.now;
}

/* The language server connects on a thread, which is waited for so that runs repeat. */
int await_thread(pthread_t thread) {
    return stage.arena ? pthread_join(thread, NULL) : really_detach(thread);
}

bool connect_to_pretence(sl_arena *arena, const sl_address *address, const char *program,
                         sl_client *client, sl_error *error) {
    (void)arena;
    (void)address;
    (void)program;
    client->channel.socket = stage.server_end;
    stage.server_end = -1;
    return client->channel.socket >= 0 || SL_FAIL(error, SL_ERROR_CONNECTION, "it has gone");
}

static void send_json(sl_channel *channel, cJSON *message) {
    sl_error ignored;
    cJSON_AddStringToObject(sl_json_adopt(stage.arena, message), "jsonrpc", "2.0");
    sl_channel_send(channel,
                    sl_framing_wrap(stage.arena, sl_json_print(stage.arena, message, false)), 0,
                    &ignored);
}

static void answer(const sl_message *request) {
    const cJSON *found = NULL;
    SL_EACH (each, stage.answers) {
        found = sl_string_equal(cJSON_GetStringValue(member(*each, "method")), request->method)
                    ? *each
                    : found;
    }
    if (found) {
        cJSON *message = cJSON_Duplicate(found, true);
        cJSON_DeleteItemFromObject(message, "method");
        cJSON_AddItemToObject(message, "id", cJSON_Duplicate(request->id, false));
        send_json(&stage.server, message);
    }
}

static void check_text(const cJSON *json) {
    for (; json; json = json->next) {
        CHECK(!json->string || sl_utf8_is_valid(json->string), "a key is not UTF-8");
        CHECK(!cJSON_IsString(json) || sl_utf8_is_valid(json->valuestring), "%s is not UTF-8",
              json->valuestring);
        check_text(json->child);
    }
}

/* Whether the language server has sent anything. */
static bool listen_to(sl_channel *channel) {
    bool heard = false;
    sl_message message;
    sl_error error = {0};
    while (channel->socket >= 0 && sl_channel_receive(channel, stage.arena, 0, &message, &error)) {
        heard = true;
        if (channel == &stage.editor) {
            check_text(message.params);
            check_text(message.result);
        } else if (message.kind == SL_MESSAGE_REQUEST) {
            answer(&message);
        }
    }
    CHECK(!error.code || error.code == SL_ERROR_TIMEOUT || error.code == SL_ERROR_CONNECTION, "%s",
          error.message);
    return heard;
}

static void take_step(const cJSON *step) {
    const cJSON *of_server = member(step, "server");
    if (!of_server) {
        send_json(&stage.editor, cJSON_Duplicate(step, true));
    } else if (member(of_server, "result") || member(of_server, "error")) {
        SL_PUSH(stage.arena, &stage.answers, of_server);
    } else if (cJSON_IsObject(of_server)) {
        send_json(&stage.server, cJSON_Duplicate(of_server, true));
    } else {
        sl_channel_close(&stage.server);
    }
}

/* A poll serves one of the two links, so it takes two quiet turns to know that both are. */
void take_turn(double deadline) {
    (void)deadline;
    bool heard = listen_to(&stage.server);
    heard = listen_to(&stage.editor) || heard;
    stage.quiet_turns = heard ? 0 : stage.quiet_turns + 1;
    if (stage.quiet_turns > 2 || ++stage.turns > TURNS_FOR_A_STEP) {
        stage.quiet_turns = stage.turns = 0;
        stage.now += step_seconds;
        if (stage.step) {
            take_step(stage.step);
            stage.step = stage.step->next;
        } else {
            sl_channel_close(&stage.editor);
        }
    }
    really_poll(0);
}

/* Gives the other end. */
static int open_channel(sl_channel *channel) {
    int ends[2];
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0, "no socket pair");
    *channel = (sl_channel){.socket = ends[0]};
    return ends[1];
}

/* The answers that hold until the script gives others. */
static const cJSON *usual_answers(void) {
    static cJSON *answers;
    if (!answers) {
        answers = cJSON_Parse((const char *)sandbox_fixture("tests/fuzz/lsp_answers.json").data);
        cJSON *profile =
            cJSON_Parse((const char *)sandbox_fixture("tests/cases/profile-format-1.json").data);
        cJSON *each;
        cJSON_ArrayForEach(each, answers) {
            if (!member(each, "result")) {
                cJSON_AddItemToObject(each, "result", cJSON_Duplicate(profile, true));
            }
        }
        cJSON_Delete(profile);
        sandbox_hold_file("/home/me/game/included.frag",
                          sandbox_fixture("tests/cases/included.frag"));
    }
    return answers;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    signal(SIGPIPE, SIG_IGN); /* `shadeline lsp` outlives a peer that has gone, too */
    sl_arena *arena = sl_arena_create();
    sl_error error;
    const cJSON *script = sl_json_parse(arena, (sl_bytes){data, size}, &error);
    if (script) {
        stage = (__typeof__(stage)){.arena = arena, .step = script->child, .now = 1};
        for (const cJSON *each = usual_answers()->child; each; each = each->next) {
            SL_PUSH(arena, &stage.answers, each);
        }
        stage.server_end = open_channel(&stage.server);
        int editor_end = open_channel(&stage.editor);
        sl_lsp_serve(&(sl_lsp_options){.input = editor_end, .output = editor_end, .program = ""});
        sl_channel_close(&stage.editor);
        sl_channel_close(&stage.server);
        sl_channel_close(&(sl_channel){.socket = stage.server_end});
        stage.arena = NULL;
    }
    sl_arena_destroy(arena);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    return mutate_json(data, size, capacity, seed);
}
