/* Inspecting a pixel. */
#include "editor-plugin/lsp/commands/command.h"

#include "editor-plugin/lsp/json.h"
#include "editor-plugin/lsp/views/values.h"
#include "editor-plugin/lsp/work/pixels.h"

static bool read_index(const cJSON *json, uint32_t *index) {
    double number = cJSON_GetNumberValue(json);
    *index = number >= 0 && number <= INT32_MAX ? (uint32_t)number : 0;
    return *index == number;
}

static bool tell_pixel(sl_lsp_command *self, sl_error *error) {
    sl_view view;
    if (!sl_lsp_command_look(self, &view, error)) {
        return false;
    }
    self->result = view.pixel ? sl_pixel_json(&view) : NULL;
    self->outcome = view.pixel ? sl_word_pixel(&view) : NULL;
    return true;
}

bool sl_execute_inspect_pixel(sl_lsp_command *self, sl_error *error) {
    const sl_pixel_result *last = self->unit->pixel;
    const cJSON *column = sl_get(self->argument, "x"), *row = sl_get(self->argument, "y");
    bool in_player = sl_get_flag(self->argument, "player");
    uint32_t x, y;
    if (last && !column && !row) {
        x = last->x;
        y = last->y;
        in_player = in_player || !last->pid;
    } else if (!read_index(column, &x) || !read_index(row, &y)) {
        return SL_FAIL(error, SL_ERROR_PARAMETERS,
                       "x and y must be whole numbers, counted from 0 at the top left");
    }
    sl_editor_begin_work(self->lsp, self->arena,
                         sl_format(self->arena, "Inspecting pixel %u,%u", x, y));
    return sl_unit_inspect(self->unit, x, y, in_player, error) && tell_pixel(self, error);
}

bool sl_execute_show_fragment(sl_lsp_command *self, sl_error *error) {
    sl_unit *unit = self->unit;
    size_t count = unit->pixel ? unit->pixel->inspection.invocations.count : 0;
    uint32_t index;
    if (!count) {
        return SL_FAIL(error, SL_ERROR_USAGE, "inspect a pixel that the shader draws first");
    }
    if (!read_index(sl_get(self->argument, "index"), &index) || index >= count) {
        return SL_FAIL(error, SL_ERROR_PARAMETERS, "index must be from 0 to %zu", count - 1);
    }
    unit->pixel->shown = index;
    unit->values_changed = self->lsp->changed = true;
    return tell_pixel(self, error);
}

bool sl_execute_clear_pixel(sl_lsp_command *self, sl_error *error) {
    (void)error;
    sl_unit_forget_pixel(self->unit);
    return true;
}
