#include "server/cli/live_view.h"

#include "report/live_text.h"
#include "report/text.h"
#include "server/cli/exports.h"
#include "server/cli/output.h"
#include "server/cli/screen.h"

static void redraw(const sl_viewer *viewer) {
    sl_arena *arena = sl_arena_create();
    const char *message = viewer->message.message;
    sl_page page = sl_page_for(arena, stdout);
    sl_report_live(
        &page,
        &(sl_live_view){
            .profile = viewer->profile,
            .message = *message ? sl_shorten_paths(arena, message, viewer->cli->directory) : NULL,
            .is_error = viewer->message.code,
            .selected = viewer->selected,
            .height = sl_screen_height(),
        });
    sl_screen_show(&page);
    sl_arena_destroy(arena);
}

/* A line for each document, so that a script can read them as they come. */
static void print_profile(const sl_viewer *viewer) {
    const sl_arguments *arguments = &viewer->cli->arguments;
    sl_arena *arena = sl_arena_create();
    sl_page page = sl_page_for(arena, stdout);
    if (arguments->json) {
        cJSON *json = sl_json_adopt(arena, sl_json_encode(&sl_profile_type, viewer->profile));
        sl_text_append(&page.text, sl_json_print(arena, json, false));
    } else {
        sl_report_profile(&page, viewer->profile, arguments->all);
    }
    if (!viewer->has_screen) {
        sl_page_end_line(&page);
    }
    sl_show_page(&page, stdout);
    sl_arena_destroy(arena);
}

void sl_viewer_open(sl_viewer *viewer) {
    sl_screen_catch_signals();
    viewer->has_screen = !viewer->cli->arguments.json && sl_screen_open();
    if (viewer->has_screen) {
        sl_viewer_tell(viewer, "starting");
    }
}

bool sl_viewer_close(sl_viewer *viewer, sl_error *error) {
    sl_screen_close();
    if (viewer->has_screen && viewer->profile) {
        print_profile(viewer);
    }
    bool exported = !viewer->profile || sl_cli_export(viewer->cli, viewer->profile, NULL, error);
    sl_arena_destroy(viewer->profile_arena);
    return exported;
}

/* The first row stays with whatever costs most; any other follows its shader. */
static size_t keep_selection(const sl_viewer *viewer, const sl_profile *next) {
    if (!viewer->selected) {
        return 0;
    }
    const sl_shader_profile *selected = &viewer->profile->shaders.items[viewer->selected];
    SL_EACH (shader, next->shaders) {
        if (sl_string_equal(shader->id, selected->id) &&
            cJSON_Compare(shader->variant, selected->variant, true)) {
            return (size_t)(shader - next->shaders.items);
        }
    }
    return 0;
}

void sl_viewer_show(sl_viewer *viewer, sl_arena *arena, const sl_profile *profile) {
    viewer->selected = keep_selection(viewer, profile);
    sl_arena_destroy(viewer->profile_arena);
    viewer->profile_arena = sl_arena_create();
    sl_arena_hold(viewer->profile_arena, arena);
    viewer->profile = profile;
    if (!viewer->message.code) {
        viewer->message = (sl_error){0};
    }
    (viewer->has_screen ? redraw : print_profile)(viewer);
}

void sl_viewer_tell(sl_viewer *viewer, const char *message) {
    sl_error_set(&viewer->message, SL_ERROR_NONE, "%s", message);
    if (viewer->has_screen) {
        redraw(viewer);
        return;
    }
    sl_arena *arena = sl_arena_create();
    sl_page page = sl_page_for(arena, stderr);
    sl_page_print(&page, SL_INK_PLAIN, "shadeline: %s\n",
                  sl_shorten_paths(arena, message, viewer->cli->directory));
    sl_show_page(&page, stderr);
    sl_arena_destroy(arena);
}

void sl_viewer_complain(sl_viewer *viewer, const sl_error *error) {
    viewer->message = *error;
    if (viewer->has_screen) {
        redraw(viewer);
        return;
    }
    sl_arena *arena = sl_arena_create();
    sl_show_error(arena, viewer->cli->directory, error);
    sl_arena_destroy(arena);
}

bool sl_viewer_attend(sl_viewer *viewer) {
    for (sl_screen_event event; (event = sl_screen_next_event());) {
        size_t count = viewer->profile ? viewer->profile->shaders.count : 0;
        if (event == SL_SCREEN_QUIT) {
            return false;
        }
        viewer->selected -= event == SL_SCREEN_UP && viewer->selected > 0;
        viewer->selected += event == SL_SCREEN_DOWN && viewer->selected + 1 < count;
        redraw(viewer);
    }
    return true;
}
