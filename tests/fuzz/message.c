/* Framing, JSON-RPC, and the types of every method.
 *
 * A stream must give the same messages however it is cut into reads. Parameters and results that
 * can be read must come through the wire once more unchanged. */
#include "tests/fuzz/message.h"

#include "base/utf8.h"
#include "protocol/capture.h"
#include "protocol/framing.h"

#include <string.h>

typedef SL_ARRAY(sl_bytes) bodies;

/* The last is empty if the stream broke. */
static bodies read_stream(sl_arena *arena, sl_bytes stream, size_t read_size) {
    sl_framing_reader reader = {0};
    sl_framing_status status = SL_FRAMING_INCOMPLETE;
    bodies found = {0};
    for (size_t at = 0; at < stream.size && status != SL_FRAMING_BROKEN; at += read_size) {
        sl_framing_reader_feed(&reader, stream.data + at, SL_MIN(read_size, stream.size - at));
        sl_bytes body;
        sl_error error;
        while ((status = sl_framing_reader_next(&reader, &body, &error)) == SL_FRAMING_READY) {
            SL_PUSH(arena, &found, {sl_arena_copy(arena, body.data, body.size), body.size});
        }
        if (!check_outcome(status != SL_FRAMING_BROKEN, &error)) {
            SL_PUSH(arena, &found, {0});
        }
    }
    sl_framing_reader_free(&reader);
    return found;
}

static bool are_equal(sl_bytes a, sl_bytes b) {
    return a.size == b.size && (!a.size || memcmp(a.data, b.data, a.size) == 0);
}

/* Of a frame that we wrote. */
static sl_message read_back(sl_arena *arena, sl_bytes frame) {
    bodies found = read_stream(arena, frame, frame.size);
    sl_message message;
    sl_error error = {0};
    CHECK(found.count == 1 && sl_message_parse(arena, found.items[0], &message, &error),
          "cannot read %s: %s", frame.data, error.message);
    CHECK(sl_utf8_is_valid((const char *)frame.data), "%s is not UTF-8", frame.data);
    return message;
}

static void check_refusal(sl_arena *arena, const cJSON *id, const sl_error *error) {
    check_outcome(false, error);
    sl_message answer = read_back(arena, sl_rpc_error(arena, id, error));
    sl_error carried;
    CHECK(!sl_message_result(arena, &answer, all_methods[0], NULL, &carried) &&
              carried.code == error->code,
          "an error lost its kind: %s", error->message);
}

static void check_params(sl_arena *arena, const sl_message *message, const sl_method *method) {
    void *params = sl_arena_allocate(arena, 1, method->params->size);
    sl_error error;
    if (!sl_message_params(arena, message, method, params, &error)) {
        check_refusal(arena, message->id, &error);
        return;
    }
    sl_bytes sent = sl_rpc_request(arena, 1, method, params);
    sl_message again = read_back(arena, sent);
    CHECK(sl_message_params(arena, &again, method, params, &error), "%s", error.message);
    CHECK(are_equal(sent, sl_rpc_request(arena, 1, method, params)), "%s changed", sent.data);
}

static void check_result(sl_arena *arena, const sl_message *message, const sl_method *method) {
    void *result = sl_arena_allocate(arena, 1, method->result->size);
    sl_error error;
    if (sl_message_result(arena, message, method, result, &error)) {
        sl_bytes sent = sl_rpc_result(arena, message->id, method, result);
        sl_message again = read_back(arena, sent);
        CHECK(sl_message_result(arena, &again, method, result, &error), "%s", error.message);
        CHECK(are_equal(sent, sl_rpc_result(arena, message->id, method, result)), "%s changed",
              sent.data);
    }
}

/* A message here may have both parameters and a result, and its method tells their types. */
static void take(sl_arena *arena, sl_bytes body) {
    sl_message message;
    sl_error error;
    check_layer_json(body);
    if (!sl_message_parse(arena, body, &message, &error)) {
        check_refusal(arena, message.id, &error);
        return;
    }
    if (sl_message_calls(&message, &sl_method_app_captured)) {
        check_app_frame(arena, &message, body.size);
    }
    for (const sl_method *const *method = all_methods; *method; method++) {
        if (sl_message_calls(&message, *method) && (*method)->params) {
            check_params(arena, &message, *method);
        }
        if (sl_message_calls(&message, *method) && (*method)->result) {
            check_result(arena, &message, *method);
        }
    }
}

/* The input is one body, which a mutation can lengthen, or else a stream. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    sl_arena *arena = sl_arena_create();
    sl_bytes input = {data, size};
    if (size && data[0] == '{') {
        take(arena, input);
    } else {
        bodies whole = read_stream(arena, input, size);
        bodies cut = read_stream(arena, input, 1 + size % 37);
        CHECK(whole.count == cut.count, "%zu messages, or %zu", whole.count, cut.count);
        for (size_t i = 0; i < whole.count; i++) {
            CHECK(are_equal(whole.items[i], cut.items[i]), "message %zu differs", i);
            take(arena, whole.items[i]);
        }
    }
    sl_arena_destroy(arena);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    return mutate_json(data, size, capacity, seed);
}
