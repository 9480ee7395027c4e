/* Decompiles a shader and compiles it again, so that it has lines. GLSL cannot say every execution
 * mode, so the original's are carried over. */
#include "compiler/decompile.h"

#include "compiler/compile.h"
#include "compiler/decompile/stand_in.h"
#include "compiler/validate.h"
#include "compiler/writer.h"

#include <string.h>

static void write_modes(sl_writer *out, const sl_interface *original, uint32_t function) {
    SL_EACH (mode, original->modes) {
        if (mode->words[2] != SpvExecutionModeLocalSize) {
            sl_write_words(out, mode->words, mode->count);
            out->words.items[out->words.count - mode->count + 1] = function;
        }
    }
}

/* What glslang declares and the original does not is left out: if the code needs it, the validator
 * says so. The workgroup size stays glslang's, since it may name constants. */
static sl_spirv with_original_header(sl_arena *arena, const sl_interface *original,
                                     sl_spirv compiled) {
    sl_writer out = sl_write_header(arena, compiled);
    SL_EACH_OP (op, compiled) {
        if (op.code == SpvOpCapability && sl_interface_has_capability(original, op.words[1]) &&
            !sl_numbers_contain(original->reflection.capabilities, op.words[1])) {
            sl_write_words(&out, op.words, op.count);
        }
    }
    SL_EACH_OP (op, original->shader.spirv) {
        if (op.code == SpvOpCapability || op.code == SpvOpExtension) {
            sl_write_words(&out, op.words, op.count);
        }
    }
    SL_EACH_OP (op, compiled) {
        bool is_mode = op.code == SpvOpExecutionMode && op.words[2] != SpvExecutionModeLocalSize;
        if (!is_mode && op.code != SpvOpCapability && op.code != SpvOpExtension) {
            sl_write_words(&out, op.words, op.count);
        }
        if (op.code == SpvOpEntryPoint) {
            write_modes(&out, original, op.words[2]);
        }
    }
    return sl_written(&out);
}

static bool read_text(void *context, sl_arena *arena, const char *path, sl_bytes *contents,
                      sl_error *error) {
    (void)arena, (void)path, (void)error;
    *contents = (sl_bytes){context, strlen(context)};
    return true;
}

static bool recompile(sl_arena *arena, const sl_interface *original, const char *name,
                      sl_rebuilt *rebuilt, sl_error *error) {
    sl_compile_request request = {
        .path = name,
        .options = {.language = SL_LANGUAGE_GLSL,
                    .stage = original->shader.stage,
                    .spirv_version = sl_spirv_version(original->shader.spirv)},
        .read = read_text,
        .context = (void *)rebuilt->text,
        .unvalidated = true,
    };
    sl_compilation compilation;
    if (!sl_compile(arena, &request, &compilation, error)) {
        return false;
    }
    rebuilt->shader = compilation.shader;
    rebuilt->shader.spirv = with_original_header(arena, original, compilation.shader.spirv);

    /* Nothing says that the device has maintenance4, unless the original needs it too. */
    sl_validate_options options = {.scalar_block_layout = true};
    SL_EACH_OP (op, original->shader.spirv) {
        options.local_size_id |= op.code == SpvOpExecutionModeId;
    }
    return sl_validate(rebuilt->shader.spirv, &options, error);
}

bool sl_rebuild(sl_arena *arena, const sl_shader *original, const char *name, sl_rebuilt *rebuilt,
                sl_error *error) {
    *rebuilt = (sl_rebuilt){0};
    sl_interface interface;
    if (!sl_decompile(arena, original, SL_LANGUAGE_GLSL, &rebuilt->text, error)) {
        return false;
    }
    if (!sl_interface_read(arena, original, &interface, error) ||
        !sl_check_memory_order(arena, &interface, error) ||
        !recompile(arena, &interface, name, rebuilt, error) ||
        !sl_check_same_interface(arena, &interface, &rebuilt->shader, error)) {
        return SL_FAIL(error, SL_ERROR_DECOMPILE,
                       "the decompiled shader cannot stand in for the original: %s",
                       error->message);
    }
    return true;
}
