/* Following a recipe, with whichever compiler it calls for. */
#include "server/worker/work.h"

#include "base/clock.h"
#include "compiler/binary.h"
#include "compiler/fingerprint.h"
#include "compiler/validate.h"
#include "server/worker/external.h"
#include "server/worker/inputs.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <time.h>

const char *sl_worker_fingerprint(sl_arena *arena, const sl_shader *shader) {
    uint64_t fingerprint;
    sl_error ignored;
    return sl_fingerprint(shader, &fingerprint, &ignored)
               ? sl_format(arena, "%016" PRIx64, fingerprint)
               : NULL;
}

static bool is_unchanged(sl_arena *arena, const sl_build_request *request) {
    sl_inputs inputs = {.scope = &request->scope};
    SL_EACH (path, request->inputs) {
        sl_bytes contents;
        sl_error ignored;
        sl_inputs_read(&inputs, arena, *path, &contents, &ignored);
    }
    return sl_string_equal(request->digest, sl_inputs_digest(arena, &inputs));
}

static sl_compile_request request_for(const sl_recipe *recipe, uint32_t version,
                                      sl_inputs *inputs) {
    const sl_source_options *options = &recipe->options;
    return (sl_compile_request){
        .path = recipe->file,
        .options = {options->lang, options->stage, options->entry, options->include,
                    options->define, .spirv_version = version},
        .read = sl_inputs_read,
        .context = inputs,
    };
}

bool sl_worker_compile(sl_arena *arena, const sl_recipe *recipe, uint32_t version,
                       sl_inputs *inputs, sl_compilation *result, sl_error *error) {
    sl_compile_request request = request_for(recipe, version, inputs);
    return sl_compile(arena, &request, result, error);
}

static bool read_module(void *module, sl_arena *arena, const char *path, sl_bytes *contents,
                        sl_error *error) {
    (void)arena;
    (void)path;
    (void)error;
    *contents = *(const sl_bytes *)module;
    return true;
}

static bool compile_outside(sl_arena *arena, const sl_build_request *build, sl_inputs *inputs,
                            sl_compilation *result, sl_error *error) {
    const sl_recipe *recipe = &build->recipe;
    if (build->scope.confined) {
        return SL_FAIL(error, SL_ERROR_DENIED,
                       "%s needs a compiler that could read any file, which a peer on TCP may not "
                       "start; save it under `shadeline watch` instead",
                       recipe->file);
    }
    sl_inputs_follow(arena, inputs, recipe->file, sl_external_folders(arena, recipe));
    if (inputs->drafted) {
        return SL_FAIL(error, SL_ERROR_UNSAVED,
                       "an outside compiler builds this shader, and reads only saved files");
    }
    sl_bytes module;
    sl_diagnostics diagnostics = {0};
    sl_compile_request request = {
        .path = recipe->file,
        .options = {.language = SL_LANGUAGE_SPIRV, .stage = recipe->options.stage},
        .read = read_module,
        .context = &module,
    };
    bool done = sl_external_compile(arena, recipe, &module, &diagnostics, error);
    if (done && !sl_compile(arena, &request, result, error)) {
        /* Compilers may rename a lone entry point, so its name counts only among several. */
        request.options.entry = recipe->options.entry;
        done = sl_compile(arena, &request, result, error);
    }
    result->diagnostics = diagnostics;
    return done;
}

static void add_fingerprint(sl_arena *arena, const sl_shader *shader, sl_build *build) {
    const char *fingerprint = sl_worker_fingerprint(arena, shader);
    if (fingerprint) {
        sl_strings_add(arena, &build->fingerprints, fingerprint);
    }
}

/* For SPIR-V 1.6, glslang's releases also differ in what they make of `discard`. */
static void add_wordings(sl_arena *arena, sl_compile_request request, sl_build *build) {
    sl_compilation other;
    sl_error ignored;
    if (!sl_compile(arena, &request, &other, &ignored)) {
        return;
    }
    add_fingerprint(arena, &other.shader, build);
    request.options.discard_demotes = other.discards && other.language == SL_LANGUAGE_GLSL &&
                                      request.options.spirv_version >= SL_SPIRV_VERSION(1, 6);
    if (request.options.discard_demotes && sl_compile(arena, &request, &other, &ignored)) {
        add_fingerprint(arena, &other.shader, build);
    }
}

/* glslang words a source differently for each version of SPIR-V, so each gets its own try. */
static void add_fingerprints(sl_arena *arena, const sl_build_request *request, sl_inputs *inputs,
                             sl_build *build) {
    add_fingerprint(arena, build->shader, build);
    SL_EACH (version, request->versions) {
        if (build->language != SL_LANGUAGE_SPIRV &&
            *version > sl_spirv_version(build->shader->spirv)) {
            add_wordings(arena, request_for(&request->recipe, *version, inputs), build);
        }
    }
}

static bool has_changed_within(sl_strings paths, double seconds) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    SL_EACH (path, paths) {
        struct stat status;
        if (stat(*path, &status) == 0 &&
            (double)(now.tv_sec - status.st_ctim.tv_sec) +
                    1e-9 * (double)(now.tv_nsec - status.st_ctim.tv_nsec) <
                seconds) {
            return true;
        }
    }
    return false;
}

/* If a file has been saved since, it is not the text that did the harm, and no digest is to match.
 */
static void trace_lost_build(sl_arena *arena, const sl_build_request *request, sl_build *build) {
    sl_inputs inputs = {.scope = &request->scope};
    sl_inputs_follow(arena, &inputs, request->recipe.file,
                     sl_external_folders(arena, &request->recipe));
    build->inputs = sl_inputs_paths(arena, &inputs);
    build->digest = has_changed_within(build->inputs, request->lost_since)
                        ? "outdated"
                        : sl_inputs_digest(arena, &inputs);
}

bool sl_worker_build(sl_arena *arena, const void *params, void *result, sl_error *error) {
    const sl_build_request *request = params;
    sl_build *build = result;
    if (request->lost_since > 0) {
        trace_lost_build(arena, request, build);
        return true;
    }
    if (request->digest && is_unchanged(arena, request)) {
        build->unchanged = true;
        return true;
    }
    double began = sl_clock_now();
    sl_inputs inputs = {.scope = &request->scope, .unsaved = request->unsaved};
    sl_compilation *compiled = SL_NEW(arena, sl_compilation);
    if (sl_external_is_needed(&request->recipe)
            ? compile_outside(arena, request, &inputs, compiled, error)
            : sl_worker_compile(arena, &request->recipe, 0, &inputs, compiled, error)) {
        const sl_shader *shader = &compiled->shader;
        sl_shader_id id =
            sl_shader_id_make(sl_module_hash(shader->spirv), shader->entry, shader->stage);
        *build = (sl_build){.shader = shader,
                            .stage = shader->stage,
                            .language = compiled->language,
                            .shadertoy = compiled->shadertoy,
                            .id = sl_string_copy(arena, id.text),
                            .likeness = sl_likeness(arena, shader->spirv)};
        add_fingerprints(arena, request, &inputs, build);
        build->shader = request->with_module ? shader : NULL;
    } else {
        build->failure = sl_error_name(error->code);
        build->message = sl_string_copy(arena, error->message);
    }
    sl_bytes text = {0};
    sl_inputs_read(&inputs, arena, request->recipe.file, &text, error);
    build->blank = !text.size;
    build->drafted = inputs.drafted;
    build->diagnostics = compiled->diagnostics;
    build->inputs = sl_inputs_paths(arena, &inputs);
    build->digest = sl_inputs_digest(arena, &inputs);
    build->seconds = sl_clock_now() - began;
    return true;
}
