#include "report/text.h"

#include "base/path.h"

#include <string.h>

static const char *files_text(sl_arena *arena, const sl_shader_entry *shader,
                              const char *directory) {
    sl_strings files = {0};
    SL_EACH (binding, shader->bindings) {
        bool doubtful = binding->source == SL_PROVENANCE_UNVERIFIED &&
                        !sl_string_equal(binding->file, shader->edit);
        SL_PUSH(arena, &files,
                sl_format(arena, "%s%s%s", sl_path_shorten(binding->file, directory),
                          doubtful ? " (unverified)" : "",
                          sl_string_equal(binding->file, shader->edit) ? " (swapped in)" : ""));
    }
    if (shader->edit && !sl_strings_contain(shader->files, shader->edit)) {
        SL_PUSH(arena, &files,
                sl_format(arena, "%s (swapped in)", sl_path_shorten(shader->edit, directory)));
    }
    return files.count ? sl_strings_join(arena, files, ", ") : "-";
}

static const char *apps_text(sl_arena *arena, const sl_shader_entry *shader) {
    sl_strings names = {0};
    SL_EACH (app, shader->apps) {
        sl_strings_add(arena, &names, *app);
    }
    return sl_strings_join(arena, names, ", ");
}

static void print_table(sl_page *page, const sl_shader_list *list, const char *directory) {
    sl_arena *arena = page->text.arena;
    int stage_width = (int)strlen("stage");
    int app_width = (int)strlen("app");
    SL_EACH (shader, list->shaders) {
        stage_width = SL_MAX(stage_width, (int)strlen(sl_stage_names[shader->stage]));
        app_width = SL_MAX(app_width, (int)sl_columns(apps_text(arena, shader)));
    }
    sl_page_print(page, SL_INK_PLAIN, "\n");
    sl_page_print(page, SL_INK_DIM, "%-16s  %-*s  %9s  %-*s  %s", "id", stage_width, "stage",
                  "pipelines", app_width, "app", "source");
    sl_page_end_line(page);
    SL_EACH (shader, list->shaders) {
        sl_page_print(page, SL_INK_CYAN, "%-16s", shader->id);
        sl_page_print(page, SL_INK_PLAIN, "  %-*s  %9u  ", stage_width,
                      sl_stage_names[shader->stage], shader->pipelines);
        sl_page_fitted(page, SL_INK_PLAIN, apps_text(arena, shader), (size_t)app_width + 2);
        sl_page_print(page, shader->swapped ? SL_INK_GREEN : SL_INK_PLAIN, "%s",
                      files_text(arena, shader, directory));
        if (shader->name) {
            sl_page_print(page, SL_INK_DIM, "  \"%s\"", shader->name);
        }
        if (shader->unsupported) {
            sl_page_print(page, SL_INK_YELLOW, "  passed through: %s", shader->unsupported);
        }
        sl_page_end_line(page);
        if (shader->guard) {
            sl_diagnostic guard = *shader->guard;
            guard.file = sl_path_shorten(guard.file, directory);
            sl_page_print(page, SL_INK_YELLOW, "  %s", sl_diagnostic_format(arena, &guard));
            sl_page_end_line(page);
        }
    }
}

void sl_report_shaders(sl_page *page, const sl_shader_list *list, const char *directory) {
    if (!list->apps.count) {
        sl_page_print(page, SL_INK_PLAIN,
                      "No app is connected. Start one with `shadeline run -- APP`.\n");
    }
    SL_EACH (app, list->apps) {
        sl_page_print(page, SL_INK_BOLD, "%s", app->name);
        sl_page_print(page, SL_INK_PLAIN, " (pid %u) %s%s\n", app->pid,
                      app->devices.count ? "on " : "has no device yet",
                      sl_strings_join(page->text.arena, app->devices, ", "));
    }
    if (list->shaders.count) {
        print_table(page, list, directory);
    } else if (list->apps.count) {
        sl_page_print(page, SL_INK_PLAIN, "No pipelines have been created yet.\n");
    }
    sl_page_notes(page, "", list->notes);
}
