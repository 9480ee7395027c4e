#include "compiler/prebuilt.h"

#include "compiler/binary.h"
#include "compiler/validate.h"

#include <string.h>

static uint32_t first_word(sl_bytes contents) {
    uint32_t word = 0;
    if (contents.size >= sizeof(word)) {
        memcpy(&word, contents.data, sizeof(word));
    }
    return word;
}

bool sl_is_module(sl_bytes contents) {
    uint32_t magic = first_word(contents);
    return magic == SpvMagicNumber || __builtin_bswap32(magic) == SpvMagicNumber;
}

static bool read_words(sl_arena *arena, sl_bytes contents, sl_spirv *spirv, sl_error *error) {
    if (sl_is_module(contents) && contents.size % sizeof(uint32_t)) {
        return SL_FAIL(error, SL_ERROR_SPIRV, "invalid SPIR-V: %zu bytes are not whole words",
                       contents.size);
    }
    uint32_t *words = sl_arena_copy(arena, contents.data, contents.size);
    *spirv = (sl_spirv){words, contents.size / sizeof(uint32_t)};
    for (size_t i = 0; first_word(contents) != SpvMagicNumber && i < spirv->count; i++) {
        words[i] = __builtin_bswap32(words[i]);
    }
    return sl_binary_check(*spirv, error);
}

static bool choose_entry(sl_arena *arena, const sl_compile_request *request, sl_shader *shader,
                         sl_error *error) {
    const sl_compile_options *options = &request->options;
    sl_strings all = {0};
    size_t fitting = 0;
    SL_EACH_OP (op, shader->spirv) {
        if (op.code != SpvOpEntryPoint) {
            continue;
        }
        sl_stage stage = sl_stage_from_model(sl_op_word(op, 1));
        const char *name = sl_op_string(op, 3);
        SL_PUSH(arena, &all, sl_format(arena, "%s (%s)", name, sl_stage_names[stage]));
        if ((!options->stage || options->stage == stage) &&
            (!options->entry || sl_string_equal(options->entry, name))) {
            shader->entry = name;
            shader->stage = stage;
            fitting++;
        }
    }
    const char *list = all.count ? sl_strings_join(arena, all, ", ") : "none";
    if (fitting > 1) {
        return SL_FAIL(error, SL_ERROR_AMBIGUOUS,
                       "%s has several entry points; choose with --entry or --stage: %s",
                       request->path, list);
    }
    return fitting || SL_FAIL(error, SL_ERROR_NOT_FOUND, "%s has no such entry point; it has %s",
                              request->path, list);
}

bool sl_prebuilt_load(sl_arena *arena, const sl_compile_request *request, sl_bytes contents,
                      sl_compilation *result, sl_error *error) {
    result->language = SL_LANGUAGE_SPIRV;
    SL_PUSH(arena, &result->files, {.path = sl_string_copy(arena, request->path)});
    sl_spirv *spirv = &result->shader.spirv;
    if (!read_words(arena, contents, spirv, error) ||
        (!request->unvalidated && !sl_validate(*spirv, NULL, error))) {
        return SL_FAIL(error, SL_ERROR_SPIRV, "%s: %s", request->path, error->message);
    }
    return choose_entry(arena, request, &result->shader, error);
}
