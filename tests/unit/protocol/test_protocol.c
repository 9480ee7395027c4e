#include "tests/unit/unit.h"

#include "base/file.h"
#include "protocol/address.h"
#include "protocol/base64.h"
#include "protocol/channel.h"
#include "protocol/json_text.h"
#include "protocol/profile.h"

#include <sys/socket.h>
#include <unistd.h>

static void base64_gives_the_vectors_of_its_rfc(void **state) {
    static const char *const vectors[] = {"",         "Zg==",     "Zm8=",    "Zm9v",
                                          "Zm9vYg==", "Zm9vYmE=", "Zm9vYmFy"};
    sl_bytes bytes;
    for (size_t size = 0; size < SL_COUNT(vectors); size++) {
        char *text = sl_base64_encode((sl_bytes){(const unsigned char *)"foobar", size});
        sl_arena_defer(*state, free, text);
        assert_string_equal(text, vectors[size]);
        assert_true(sl_base64_decode(*state, vectors[size], &bytes));
        assert_int_equal(bytes.size, size);
        assert_memory_equal(bytes.data, "foobar", size);
    }
    static const char *const faults[] = {"Zg", "Z===", "Zm9v\n", "Zg==Zg==", "Zm-v"};
    for (size_t i = 0; i < SL_COUNT(faults); i++) {
        assert_false(sl_base64_decode(*state, faults[i], &bytes));
    }
}

static void frames_survive_any_split(void **state) {
    (void)state;
    static const char stream[] = "Content-Length: 2\r\n\r\n{}X: y\r\ncontent-length:3 \r\n\r\n[1]";
    for (size_t step = 1; step < sizeof stream; step++) {
        sl_framing_reader reader = {0};
        char bodies[16] = "";
        for (size_t start = 0; start < sizeof stream - 1; start += step) {
            sl_framing_reader_feed(&reader, stream + start,
                                   SL_MIN(step, sizeof stream - 1 - start));
            sl_bytes body;
            sl_error error;
            while (sl_framing_reader_next(&reader, &body, &error) == SL_FRAMING_READY) {
                memcpy(bodies + strlen(bodies), body.data, body.size);
            }
        }
        sl_framing_reader_free(&reader);
        assert_string_equal(bodies, "{}[1]");
    }
}

static void an_oversized_frame_is_refused_by_its_header(void **state) {
    (void)state;
    static const char header[] = "Content-Length: 268435457\r\n\r\n";
    sl_framing_reader reader = {0};
    sl_framing_reader_feed(&reader, header, strlen(header));
    sl_bytes body;
    sl_error error;
    assert_int_equal(sl_framing_reader_next(&reader, &body, &error), SL_FRAMING_BROKEN);
    assert_int_equal(error.code, SL_ERROR_LIMIT);
    sl_framing_reader_free(&reader);
}

static bool read_profile(sl_arena *arena, sl_bytes text, sl_profile *profile, sl_error *error) {
    const cJSON *json = sl_json_parse(arena, text, error);
    return json && sl_json_decode(arena, &sl_profile_type, json, profile, error);
}

/* Later versions may write more members, and must keep all these. */
static bool is_part_of(const cJSON *part, const cJSON *whole) {
    if (!part || !whole || !part->child) {
        return cJSON_Compare(part, whole, true);
    }
    int index = 0;
    for (const cJSON *item = part->child; item; item = item->next, index++) {
        if (!is_part_of(item, item->string ? cJSON_GetObjectItemCaseSensitive(whole, item->string)
                                           : cJSON_GetArrayItem(whole, index))) {
            return false;
        }
    }
    return true;
}

static void a_stored_format_1_profile_opens_whole(void **state) {
    sl_bytes stored;
    sl_profile profile;
    sl_error error;
    assert_succeeds(
        sl_file_read(*state, SL_SOURCE_DIR "/tests/cases/profile-format-1.json", &stored, &error),
        error);
    assert_succeeds(read_profile(*state, stored, &profile, &error), error);
    cJSON *again = sl_json_adopt(*state, sl_json_encode(&sl_profile_type, &profile));
    assert_true(is_part_of(sl_json_parse(*state, stored, &error), again));
}

static void counts_beyond_32_bits_stay_exact(void **state) {
    sl_mix mix = {.alu = 999999999999999, .efu = 4300800001};
    const char *text =
        sl_json_print(*state, sl_json_adopt(*state, sl_json_encode(&sl_mix_type, &mix)), false);
    assert_contains(text, "\"alu\":999999999999999,\"efu\":4300800001,");
}

static void a_fault_is_named_by_its_place(void **state) {
    static const char *const cases[][2] = {
        {"[]", "the value must be an object"},
        {"{\"format\": 1}", "model is missing"},
        {"{\"format\": -1}", "format must be a whole number from 0 to 4294967295"},
        {"{\"format\": 1, \"model\": \"m\", \"origin\": \"moon\"}",
         "origin must be one of app, player, static"},
        {"{\"format\": 1, \"model\": \"m\", \"shaders\": [{\"id\": \"a\", \"key\": \"k\", "
         "\"stage\": \"vertex\", \"mix\": {\"alu\": 0.5}}]}",
         "shaders[0].mix.alu must be a whole number, 0 or more"},
        {"{}\n\nx", "not valid JSON at line 3"},
    };
    for (size_t i = 0; i < SL_COUNT(cases); i++) {
        sl_profile profile;
        sl_error error;
        assert_false(read_profile(*state, sl_string_bytes(cases[i][0]), &profile, &error));
        assert_string_equal(error.message, cases[i][1]);
    }
}

/* Each number is that of its own line. The strings hold what only looks like structure. */
static void a_value_knows_its_line(void **state) {
    sl_bytes text = sl_string_bytes("{\"a:[\": [1, [], {}, \"\\\\\", \"\\\",]\",\n"
                                    " 2], \"b\"\n"
                                    ": {\"c\": [ ], \"d\":\n"
                                    "4}, \"e\": [[\n"
                                    "5]]}");
    sl_error error;
    const cJSON *json = sl_json_parse(*state, text, &error);
    assert_succeeds(json, error);
    const cJSON *numbers[] = {json->child->child, cJSON_GetArrayItem(json->child, 5),
                              json->child->next->child->next,
                              json->child->next->next->child->child};
    for (size_t i = 0; i < SL_COUNT(numbers); i++) {
        assert_int_equal(sl_json_line(text, json, numbers[i]), numbers[i]->valueint);
    }
}

static void values_nest_up_to_the_limit(void **state) {
    const char *text = "0";
    sl_error error;
    for (int depth = 0; depth < SL_JSON_DEPTH_LIMIT; depth++) {
        text = sl_format(*state, depth % 2 ? "[%s]" : "{\"[\":%s}", text);
    }
    assert_succeeds(sl_json_parse(*state, sl_string_bytes(text), &error), error);
    assert_fails(sl_json_parse(*state, sl_string_bytes(sl_format(*state, "[%s]", text)), &error),
                 error, SL_ERROR_LIMIT);
}

/* The values are those of the xxHash library's own XXH64, chained as the ID's definition says. */
static void shader_ids_never_change(void **state) {
    (void)state;
    static const uint32_t words[] = {0x07230203, 0x10000, 0, 1, 0};
    uint64_t hash = sl_module_hash((sl_spirv){words, SL_COUNT(words)});
    assert_string_equal(sl_shader_id_make(hash, "main", SL_STAGE_FRAGMENT).text,
                        "3a32a79cecec46c0");
    assert_string_equal(sl_shader_id_make(hash, "main", SL_STAGE_VERTEX).text, "b5ff60a64de843f1");
}

static void a_channel_times_out_and_notices_a_peer_that_has_gone(void **state) {
    int ends[2];
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    sl_channel near = {.socket = ends[0]};
    sl_channel far = {.socket = ends[1]};
    sl_message message;
    sl_error error = {SL_ERROR_MISMATCH, "no such binding"};
    sl_bytes answer = sl_rpc_error(*state, sl_json_adopt(*state, cJSON_CreateNumber(7)), &error);
    assert_fails(sl_channel_receive(&near, *state, 0, &message, &error), error, SL_ERROR_TIMEOUT);
    assert_succeeds(sl_channel_send(&far, answer, 0, &error), error);
    sl_channel_close(&far);
    assert_succeeds(sl_channel_receive(&near, *state, 0, &message, &error), error);
    assert_true(sl_message_answers(&message, 7));
    assert_fails(sl_message_result(*state, &message, &sl_method_cancel, NULL, &error), error,
                 SL_ERROR_MISMATCH);
    assert_fails(sl_channel_send(&near, answer, 0, &error), error, SL_ERROR_CONNECTION);
    sl_channel_close(&near);
}

static void addresses_are_paths_or_hosts_with_a_token(void **state) {
    sl_address address;
    sl_error error;
    unsetenv("SHADELINE_TOKEN");
    setenv("SHADELINE_SERVER", "/run/a:1", true);
    assert_succeeds(sl_address_from_environment(*state, &address, &error), error);
    assert_null(address.host);
    setenv("SHADELINE_SERVER", "[::1]:7300", true);
    assert_fails(sl_address_from_environment(*state, &address, &error), error, SL_ERROR_DENIED);
    setenv("SHADELINE_TOKEN", "secret", true);
    assert_succeeds(sl_address_from_environment(*state, &address, &error), error);
    assert_string_equal(address.host, "::1");
    assert_string_equal(address.port, "7300");
    setenv("SHADELINE_SERVER", "localhost:70000", true);
    assert_fails(sl_address_from_environment(*state, &address, &error), error, SL_ERROR_USAGE);
    setenv("SHADELINE_SERVER", sl_format(*state, "/%0200d", 0), true);
    assert_fails(sl_address_from_environment(*state, &address, &error), error, SL_ERROR_LIMIT);
}

static void the_largest_count_can_be_read_back(void **state) {
    uint64_t count = UINT64_MAX;
    sl_error error;
    cJSON *json = sl_json_adopt(*state, sl_json_encode(&sl_uint64_type, &count));
    json = sl_json_parse(*state, sl_string_bytes(sl_json_print(*state, json, false)), &error);
    assert_succeeds(sl_json_decode(*state, &sl_uint64_type, json, &count, &error), error);
    assert_int_equal(count, UINT64_MAX - 2047); /* doubles are 2048 apart there */
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(base64_gives_the_vectors_of_its_rfc),
        TEST(frames_survive_any_split),
        TEST(an_oversized_frame_is_refused_by_its_header),
        TEST(a_stored_format_1_profile_opens_whole),
        TEST(counts_beyond_32_bits_stay_exact),
        TEST(a_fault_is_named_by_its_place),
        TEST(a_value_knows_its_line),
        TEST(values_nest_up_to_the_limit),
        TEST(shader_ids_never_change),
        TEST(a_channel_times_out_and_notices_a_peer_that_has_gone),
        TEST(addresses_are_paths_or_hosts_with_a_token),
        TEST(the_largest_count_can_be_read_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
