/* Replaces the numbered names in glslang's module with one OpString and one OpSource per file. */
#include "compiler/source/unit.h"

#include "compiler/writer.h"

#include <string.h>

/* What fits into one instruction beside its other operands. */
enum {
    TEXT_PIECE_SIZE = 4 * (0xFFFF - 8),
};

typedef struct annotator {
    const sl_unit *unit;
    sl_spirv spirv;
    sl_writer out;
    uint32_t first_id;  /* plus a file's number gives its new OpString */
    uint32_t *file_ids; /* by the id of an OpString of glslang's: the new one, or 0 */
} annotator;

static void write_text(sl_writer *out, sl_op source, uint32_t file_id, const char *text) {
    size_t start = sl_write_begin(out, SpvOpSource);
    sl_write_words(out, (uint32_t[]){source.words[1], source.words[2], file_id}, 3);
    for (size_t left = strlen(text);;) {
        size_t size = SL_MIN(left, TEXT_PIECE_SIZE);
        while ((text[size] & 0xC0) == 0x80) {
            size--; /* each piece is whole UTF-8 */
        }
        sl_write_string(out, text, size);
        sl_write_end(out, start);
        text += size;
        left -= size;
        if (!left) {
            return;
        }
        start = sl_write_begin(out, SpvOpSourceContinued);
    }
}

static void write_file(annotator *self, sl_op source, size_t number, const char *path,
                       const char *text) {
    uint32_t id = self->first_id + (uint32_t)number;
    size_t start = sl_write_begin(&self->out, SpvOpString);
    sl_write_words(&self->out, &id, 1);
    sl_write_string(&self->out, path, strlen(path));
    sl_write_end(&self->out, start);
    write_text(&self->out, source, id, text);
}

static void write_files(annotator *self, sl_op source) {
    const sl_unit *unit = self->unit;
    for (size_t i = 0; i < unit->files.count; i++) {
        const sl_unit_file *file = &unit->files.items[i];
        write_file(self, source, SL_UNIT_MAIN + i, file->path, file->text);
    }
    if (unit->wrapper_head) {
        write_file(self, source, SL_UNIT_WRAPPER, SL_SHADERTOY_FILE,
                   sl_format(unit->arena, "%s%s", unit->wrapper_head, unit->wrapper_tail));
    }
}

/* Whether the instruction tells of the files as glslang saw them. Notes the ids of their names. */
static bool is_replaced(annotator *self, sl_op op) {
    size_t number;
    if (op.code != SpvOpString || !sl_unit_parse_name(self->unit, sl_op_string(op, 2), &number)) {
        return op.code == SpvOpSource || op.code == SpvOpSourceContinued ||
               op.code == SpvOpModuleProcessed;
    }
    self->file_ids[op.words[1]] = number < SL_UNIT_WRAPPER ? 0 : self->first_id + (uint32_t)number;
    return true;
}

/* glslang gives a function's own line no file. That of its last statement is the right one: the
 * first ones of main may be initialisers from anywhere. */
static uint32_t file_of_function(const annotator *self, sl_op op) {
    uint32_t file = 0;
    for (; op.count && op.code != SpvOpFunctionEnd; op = sl_op_next(self->spirv, op)) {
        if (op.code == SpvOpLine && self->file_ids[op.words[1]]) {
            file = self->file_ids[op.words[1]];
        }
    }
    return file;
}

static void write_line(annotator *self, sl_op line) {
    uint32_t file = self->file_ids[line.words[1]];
    if (!file && sl_op_next(self->spirv, line).code == SpvOpFunction) {
        file = file_of_function(self, line);
    }
    if (file) {
        SL_WRITE(&self->out, SpvOpLine, file, line.words[2], line.words[3]);
    }
}

sl_spirv sl_unit_annotate(const sl_unit *unit, sl_spirv spirv) {
    annotator self = {
        .unit = unit,
        .spirv = spirv,
        .out = sl_write_header(unit->arena, spirv),
        .first_id = spirv.words[SL_HEADER_BOUND],
        .file_ids = SL_NEW_ARRAY(unit->arena, uint32_t, spirv.words[SL_HEADER_BOUND]),
    };
    self.out.words.items[SL_HEADER_BOUND] += (uint32_t)(SL_UNIT_MAIN + unit->files.count);
    bool has_files = false;
    SL_EACH_OP (op, spirv) {
        if (op.code == SpvOpSource && !has_files) {
            write_files(&self, op);
            has_files = true;
        } else if (op.code == SpvOpLine) {
            write_line(&self, op);
        } else if (!is_replaced(&self, op)) {
            sl_write_words(&self.out, op.words, op.count);
        }
    }
    return sl_written(&self.out);
}
