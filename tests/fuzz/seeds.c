/* Makes the fuzzers' first inputs from the project's own files and tables.
 *
 *     make_seeds FOLDER FILE...
 *
 * A shader gives a module and a profile. A JSON file is a script for the language server, a saved
 * report, a project or a model, by its name. Every method gives a message with all its members.
 * seed_frames.c has the frames. */
#include "tests/fuzz/kit/fuzz.h"

#include "base/file.h"
#include "base/path.h"
#include "compiler/compile.h"
#include "compiler/spirv_tools.h"
#include "protocol/half.h"
#include "server/worker/measure.h"
#include "server/worker/model_file.h"
#include "tests/fuzz/seed_frames.h"

enum {
    LARGEST_PROFILED = 2500, /* words; a fuzzer is better off with small inputs */
};

typedef struct maker {
    sl_arena *arena;
    const char *folder;
    size_t made;
} maker;

static sl_bytes read_whole(maker *self, const char *path) {
    sl_bytes contents;
    sl_error error;
    CHECK(sl_file_read(self->arena, path, &contents, &error), "%s", error.message);
    return contents;
}

static void write_seed(maker *self, const char *fuzzer, sl_bytes contents) {
    const char *folder = sl_path_join(self->arena, self->folder, fuzzer);
    sl_error error;
    CHECK(
        sl_directory_create(folder, &error) &&
            sl_file_write(sl_format(self->arena, "%s/%zu", folder, self->made++), contents, &error),
        "%s", error.message);
}

static void write_json(maker *self, const char *fuzzer, const cJSON *json) {
    write_seed(self, fuzzer, sl_string_bytes(sl_json_print(self->arena, json, false)));
}

static cJSON *example(const sl_type *type, int depth);

/* Gives a value, and all within it, every member that it lacks. A type may hold itself. */
static cJSON *complete(cJSON *json, const sl_type *type, int depth) {
    for (const sl_field *field = type->fields; field && field->name; field++) {
        if (!depth && field->shape != SL_SHAPE_REQUIRED) {
            continue;
        }
        int below = SL_MAX(depth - 1, 0);
        cJSON *own = cJSON_GetObjectItemCaseSensitive(json, field->name);
        if (field->shape != SL_SHAPE_LIST) {
            own ? (void)complete(own, field->type, below)
                : (void)cJSON_AddItemToObject(json, field->name, example(field->type, below));
            continue;
        }
        own = own ? own : cJSON_AddArrayToObject(json, field->name);
        cJSON_AddItemToArray(own, own->child ? NULL : example(field->type, below));
        complete(own->child, field->type, below);
    }
    return json;
}

static cJSON *example(const sl_type *type, int depth) {
    switch (type->kind) {
    case SL_TYPE_BOOL:
        return cJSON_CreateTrue();
    case SL_TYPE_STRING:
        return cJSON_CreateString("text");
    case SL_TYPE_BYTES:
    case SL_TYPE_SPIRV:
        return cJSON_CreateString("AACAPw=="); /* the float 1 */
    case SL_TYPE_JSON:
        return cJSON_Parse("{\"A\": \"1\"}");
    case SL_TYPE_ENUM:
        return cJSON_CreateString(type->names[0]);
    case SL_TYPE_STRUCT:
        return complete(cJSON_CreateObject(), type, depth);
    default:
        return cJSON_CreateNumber(1);
    }
}

static cJSON *call_of(maker *self, const sl_method *method) {
    cJSON *message = sl_json_adopt(self->arena, cJSON_Parse("{\"jsonrpc\":\"2.0\",\"id\":1}"));
    cJSON_AddStringToObject(message, "method", method->name);
    return message;
}

static void seed_messages(maker *self) {
    for (const sl_method *const *method = all_methods; *method; method++) {
        cJSON *message = call_of(self, *method);
        if ((*method)->params) {
            cJSON_AddItemToObject(message, "params", example((*method)->params, 5));
        }
        if ((*method)->result) {
            cJSON_AddItemToObject(message, "result", example((*method)->result, 5));
        }
        write_json(self, "message", message);
    }
    sl_error failure = {SL_ERROR_FILE, "cannot read it"};
    sl_bytes frame = sl_rpc_error(self->arena, NULL, &failure);
    const char *stream = sl_format(self->arena, "%sContent-Type: x\r\n%s", frame.data, frame.data);
    write_seed(self, "message", sl_string_bytes(stream));
}

/* As the app's message, and as the saved report that is made of that. */
static void seed_frames(maker *self, const sl_profile *profile) {
    for (size_t i = 0; i < SEED_FRAME_COUNT; i++) {
        sl_frame_evidence evidence = seed_frame(self->arena, i);
        sl_app_captured captured = {1, sl_capture_pack(evidence.capture)};
        cJSON *params = sl_json_encode(sl_method_app_captured.params, &captured);
        cJSON_AddItemToObject(params, "metered",
                              sl_json_encode(&sl_metered_type, evidence.metered));
        cJSON *message = call_of(self, &sl_method_app_captured);
        cJSON_AddItemToObject(message, "params", params);
        write_json(self, "message", message);

        evidence.profile = i % 2 ? profile : NULL;
        sl_frame frame = sl_frame_compose(self->arena, &evidence);
        write_json(self, "saved",
                   sl_json_adopt(self->arena, sl_json_encode(&sl_frame_type, &frame)));
    }
}

/* As it is, against itself, and with every optional part. */
static void seed_profile(maker *self, cJSON *json) {
    write_json(self, "saved", json);
    cJSON *pair = sl_json_adopt(self->arena, cJSON_Duplicate(json, true));
    cJSON_AddItemToObject(pair, "old", cJSON_Duplicate(json, true));
    write_json(self, "saved", pair);
    cJSON_AddItemToObject(complete(json, &sl_profile_type, 6), "half", example(&sl_half_type, 2));
    write_json(self, "saved", json);
}

static void analyze(maker *self, const sl_shader *shader, const char *path) {
    sl_model_sheet sheet;
    sl_shader_profile found;
    sl_error error;
    CHECK(sl_model_read(self->arena, SL_SOURCE_DIR "/instrument/cost/models/rdna2.json",
                        (sl_strings){0}, &sheet, &error),
          "%s", error.message);
    sl_model model = sl_model_of_sheet(&sheet);
    CHECK(sl_measure_analyze(self->arena, shader, &model, &found, &error), "%s", error.message);
    found.id = found.key = sl_path_name(path);
    sl_profile profile = {.format = 1, .model = "rdna2", .frames = 1, .shaders = {&found, 1, 0}};
    seed_profile(self, sl_json_adopt(self->arena, sl_json_encode(&sl_profile_type, &profile)));
}

static bool read_file(void *context, sl_arena *arena, const char *path, sl_bytes *contents,
                      sl_error *error) {
    (void)context;
    return sl_file_read(arena, path, contents, error);
}

/* What does not compile, such as a ray tracing shader, is left out. */
static void seed_shader(maker *self, const char *path) {
    sl_compilation built;
    sl_error error;
    if (sl_compile(self->arena, &(sl_compile_request){path, .read = read_file}, &built, &error)) {
        sl_spirv spirv = built.shader.spirv;
        write_seed(self, "spirv", (sl_bytes){(const unsigned char *)spirv.words, spirv.count * 4});
        if (spirv.count <= LARGEST_PROFILED && built.shader.stage == SL_STAGE_FRAGMENT) {
            analyze(self, &built.shader, path);
        }
    }
}

static void seed_assembly(maker *self, const char *path) {
    sl_bytes text = read_whole(self, path);
    spv_context context = spvContextCreate(SPV_ENV_VULKAN_1_1);
    spv_binary binary = NULL;
    spv_diagnostic fault = NULL;
    spvTextToBinary(context, (const char *)text.data, text.size, &binary, &fault);
    CHECK(binary, "%s: %s", path, fault->error);
    write_seed(self, "spirv",
               (sl_bytes){(const unsigned char *)binary->code, binary->wordCount * 4});
    spvBinaryDestroy(binary);
    spvContextDestroy(context);
}

static void seed_json(maker *self, const char *path) {
    const char *name = sl_path_name(path);
    sl_bytes text = read_whole(self, path);
    const char *fuzzer = sl_starts_with(name, "editor")    ? "lsp"
                         : sl_starts_with(name, "message") ? "message"
                         : sl_starts_with(name, "project") || sl_starts_with(name, "model") ||
                                 sl_ends_with(sl_path_directory(self->arena, path), "models")
                             ? "project"
                             : "saved";
    sl_error error;
    write_seed(self, fuzzer, text);
    if (sl_starts_with(name, "profile-format")) {
        cJSON *json = sl_json_parse(self->arena, text, &error);
        sl_profile profile;
        CHECK(sl_json_decode(self->arena, &sl_profile_type, json, &profile, &error), "%s",
              error.message);
        profile.shaders.items[0].id = "f1";
        seed_frames(self, &profile);
        seed_profile(self, json);
    }
}

int main(int argc, char **argv) {
    CHECK(argc > 1, "usage: make_seeds FOLDER FILE...");
    maker self = {.arena = sl_arena_create(), .folder = argv[1]};
    seed_messages(&self);
    for (int i = 2; i < argc; i++) {
        (sl_ends_with(argv[i], ".json")     ? seed_json
         : sl_ends_with(argv[i], ".spvasm") ? seed_assembly
                                            : seed_shader)(&self, argv[i]);
    }
    sl_arena_destroy(self.arena);
    return 0;
}
