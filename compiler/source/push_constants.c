/* HLSL push constants as DXC lays them out.
 *
 * glslang ignores [[vk::push_constant]] on a plain variable, which silently ends up in the global
 * uniform block. It honours it on a ConstantBuffer, but with GLSL's offsets, and it does not know
 * [[vk::offset]]. Only a struct inside a cbuffer comes out right. So the text is mended to say
 * that, and the block around the struct is taken off again in the module. */
#include "compiler/source/unit.h"

#include "compiler/writer.h"

#define WRAPPER_NAME "shadeline_push_constants"

typedef struct mender {
    sl_tokens tokens;
    sl_text text;
    const char *rest; /* what is not yet copied */
} mender;

/* Puts words in the place of a token. */
static void replace(mender *self, size_t index, const char *words) {
    const sl_token *token = &self->tokens.items[index];
    sl_text_append_bytes(&self->text, self->rest, (size_t)(token->start - self->rest));
    sl_text_append(&self->text, words);
    self->rest = token->start + token->length;
}

/* Whether the tokens from the index are those of the pattern, in which "?" is any one, and all are
 * inside or outside the same directive. */
static bool matches(sl_tokens tokens, size_t index, const char *const *pattern) {
    for (size_t i = index; *pattern; i++, pattern++) {
        if (i >= tokens.count || tokens.items[i].directive != tokens.items[index].directive ||
            (**pattern != '?' && !sl_token_is(tokens, i, *pattern))) {
            return false;
        }
    }
    return true;
}

#define MATCHES(tokens, index, ...) matches((tokens), (index), (const char *[]){__VA_ARGS__, NULL})

static void mend_declaration(mender *self, size_t type) {
    sl_tokens tokens = self->tokens;
    sl_arena *arena = self->text.arena;
    bool is_buffer = MATCHES(tokens, type, "ConstantBuffer", "<", "?", ">", "?");
    size_t name = type + (is_buffer ? 4 : 1);
    for (size_t i = type; i < name; i++) {
        replace(self, i, "");
    }
    replace(self, name,
            sl_format(arena, "cbuffer " WRAPPER_NAME " { %s %s; }",
                      sl_token_text(arena, tokens, is_buffer ? type + 2 : type),
                      sl_token_text(arena, tokens, name)));
}

char *sl_push_constants_mend(sl_arena *arena, const char *text, sl_tokens tokens) {
    mender self = {tokens, {.arena = arena}, text};
    for (size_t i = 0; i < tokens.count; i++) {
        if (MATCHES(tokens, i, "push_constant", "]", "]", "?", "?") &&
            !sl_token_is(tokens, i + 3, "cbuffer struct const uniform [")) {
            mend_declaration(&self, i + 3);
            i += 3;
        } else if (MATCHES(tokens, i, "[", "[", "vk", ":", ":", "offset", "(")) {
            size_t close = sl_token_partner(tokens, i + 6);
            if (MATCHES(tokens, close, ")", "]", "]")) {
                for (size_t j = i; j < i + 6; j++) {
                    replace(&self, j, "");
                }
                replace(&self, i + 6, "layout(offset = ");
                replace(&self, close + 1, "");
                replace(&self, close + 2, " ");
                i = close + 2;
            }
        }
    }
    sl_text_append(&self.text, self.rest);
    return self.text.data;
}

bool sl_push_constants_check(sl_unit *unit, sl_tokens tokens, sl_error *error) {
    for (size_t i = 0; i < tokens.count; i++) {
        if (MATCHES(tokens, i, "push_constant", "]", "]") &&
            !sl_token_is(tokens, i + 3, "cbuffer")) {
            return sl_unit_refuse(unit,
                                  "glslang would misplace these push constants: declare them as "
                                  "[[vk::push_constant]] Type name;",
                                  error);
        }
    }
    return true;
}

typedef struct wrapper {
    uint32_t block;
    uint32_t inner; /* its one member; 0 if that cannot become a block itself */
    uint32_t pointer;
    uint32_t variable;
    const char *name; /* of the member */
} wrapper;

static wrapper find_wrapper(sl_spirv spirv) {
    wrapper found = {.name = ""};
    SL_EACH_OP (op, spirv) {
        uint32_t id = sl_op_word(op, 1);
        if (op.code == SpvOpName && sl_string_equal(sl_op_string(op, 2), WRAPPER_NAME)) {
            found.block = id;
        } else if (op.code == SpvOpMemberName && id == found.block) {
            found.name = sl_op_string(op, 3);
        } else if (op.code == SpvOpTypeStruct && id == found.block) {
            found.inner = op.words[2];
        } else if (op.code == SpvOpTypePointer && op.words[3] == found.block) {
            found.pointer = id;
        } else if (op.code == SpvOpVariable && id == found.pointer) {
            found.variable = op.words[2];
        }
    }
    bool is_struct = false;
    bool is_nested = false;
    SL_EACH_OP (op, spirv) {
        bool is_aggregate = op.code == SpvOpTypeStruct || op.code == SpvOpTypeArray ||
                            op.code == SpvOpTypeRuntimeArray;
        is_struct |= op.code == SpvOpTypeStruct && op.words[1] == found.inner;
        is_nested |= is_aggregate && op.words[1] != found.block && sl_op_holds(op, 2, found.inner);
    }
    found.inner = is_struct && !is_nested ? found.inner : 0;
    return found;
}

sl_spirv sl_push_constants_unwrap(sl_arena *arena, sl_spirv spirv) {
    wrapper found = find_wrapper(spirv);
    if (!found.inner) {
        return spirv;
    }
    sl_writer out = sl_write_header(arena, spirv);
    SL_EACH_OP (op, spirv) {
        uint32_t id = sl_op_word(op, 1);
        if (op.code == SpvOpName && id == found.variable) {
            sl_write_name(&out, op, found.name);
        } else if (op.code == SpvOpDecorate && id == found.block) {
            SL_WRITE(&out, SpvOpDecorate, found.inner, SpvDecorationBlock);
        } else if (op.code == SpvOpTypePointer && id == found.pointer) {
            SL_WRITE(&out, SpvOpTypePointer, id, op.words[2], found.inner);
        } else if (op.code == SpvOpAccessChain && op.words[3] == found.variable) {
            size_t start = sl_write_begin(&out, SpvOpAccessChain);
            sl_write_words(&out, op.words + 1, 3);
            sl_write_words(&out, op.words + 5, op.count - 5);
            sl_write_end(&out, start);
        } else {
            sl_write_words(&out, op.words, op.count);
        }
    }
    return sl_written(&out);
}
