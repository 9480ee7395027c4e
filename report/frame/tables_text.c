/* The frame's shaders, dependencies and resources. */
#include "report/frame/text.h"

enum {
    LISTED_SHADERS = 8,
    LISTED_DEPENDENCIES = 12,
    LISTED_RESOURCES = 8,
    RUNS_COLUMNS = 7,
    OPERATION_COLUMNS = 6,
    COMMAND_COLUMNS = 28,
    SIZE_COLUMNS = 11,
};

/* Shaders. */

static void print_shader(const sl_frame_text *text, sl_ranked ranked, size_t room) {
    const sl_frame_shader *shader = &text->frame->shaders.items[ranked.index];
    sl_arena *arena = text->arena;
    sl_page_print(text->page, SL_INK_PLAIN, "  ");
    sl_page_fitted(text->page, SL_INK_CYAN, sl_frame_shader_name(text, shader), room - 2);
    const char *share = shader->profile ? sl_frame_share(text, ranked.weight, true) : "?";
    sl_frame_cell(text, sl_heat(ranked.weight > 0 ? 100 * ranked.weight / text->total : 0),
                  *share || shader->cost == 0 ? share : "?", RUNS_COLUMNS + 1);
    sl_frame_cell(text, SL_INK_PLAIN,
                  shader->profile ? sl_amount_text(arena, (double)shader->invocations) : "?",
                  RUNS_COLUMNS);
    const sl_operations *each = &shader->per_invocation;
    const double amounts[] = {each->alu, each->efu, each->texture};
    for (size_t i = 0; i < SL_COUNT(amounts); i++) {
        const char *amount = !shader->profile       ? "?"
                             : !shader->invocations ? ""
                                                    : sl_amount_text(arena, amounts[i]);
        sl_frame_cell(text, SL_INK_PLAIN, amount, OPERATION_COLUMNS);
    }
    sl_page_print(text->page, SL_INK_PLAIN, "  %s", sl_frame_shader_command(text, shader));
    sl_page_end_line(text->page);
}

void sl_frame_print_shaders(const sl_frame_text *text) {
    sl_ranking ranking = sl_frame_rank_shaders(text);
    size_t listed = sl_frame_listed(text, ranking.count, LISTED_SHADERS);
    if (!listed) {
        return;
    }
    size_t longest = 0;
    for (size_t i = 0; i < listed; i++) {
        const sl_frame_shader *shader = &text->frame->shaders.items[ranking.items[i].index];
        longest = SL_MAX(longest, 2 + sl_columns(sl_frame_shader_name(text, shader)));
    }
    size_t room = sl_frame_name_room(
        text, longest, 1 + 2 * RUNS_COLUMNS + 3 * OPERATION_COLUMNS + COMMAND_COLUMNS);
    sl_frame_title(text, "Shaders", room);
    sl_page_print(text->page, SL_INK_DIM, "%*s%*s%*s%*s%*s  its lines, while it runs",
                  RUNS_COLUMNS + 1, "share", RUNS_COLUMNS, "runs", OPERATION_COLUMNS, "~ALU",
                  OPERATION_COLUMNS, "~EFU", OPERATION_COLUMNS, "~tex");
    sl_page_end_line(text->page);
    for (size_t i = 0; i < listed; i++) {
        print_shader(text, ranking.items[i], room);
    }
    if (listed < ranking.count) {
        sl_frame_more(text, 2, "and %s cheaper shaders",
                      sl_whole_text(text->arena, ranking.count - listed));
    }
}

/* Dependencies. */

/* All that one pass takes from another. */
typedef struct link {
    const char *passes;
    sl_strings images;
} link;

void sl_frame_print_dependencies(const sl_frame_text *text) {
    sl_arena *arena = text->arena;
    size_t name_room = sl_frame_name_room(text, SIZE_MAX, 32) / 2;
    SL_ARRAY(link) links = {0};
    SL_EACH (edge, text->frame->dependencies) {
        if (!links.count || edge->from != edge[-1].from || edge->to != edge[-1].to) {
            SL_APPEND(arena, &links)->passes =
                sl_format(arena, "%s %s %s",
                          sl_frame_cut(text, sl_frame_pass_name(text, edge->from), name_room),
                          text->page->style.unicode ? "→" : "->",
                          sl_frame_cut(text, sl_frame_pass_name(text, edge->to), name_room));
        }
        SL_PUSH(arena, &links.items[links.count - 1].images,
                sl_format(arena, "%s (%s)", sl_frame_cut(text, edge->name, SL_FRAME_NAME_COLUMNS),
                          edge->use));
    }
    size_t listed = sl_frame_listed(text, links.count, LISTED_DEPENDENCIES);
    if (!listed) {
        return;
    }
    size_t room = 0;
    for (size_t i = 0; i < listed; i++) {
        room = SL_MAX(room, sl_columns(links.items[i].passes));
    }
    sl_frame_title(text, "Dependencies", 0);
    sl_page_end_line(text->page);
    for (size_t i = 0; i < listed; i++) {
        sl_page_print(text->page, SL_INK_PLAIN, "  ");
        sl_page_fitted(text->page, SL_INK_CYAN, links.items[i].passes, room + 1);
        sl_frame_go_on(text, sl_strings_join(arena, links.items[i].images, ", "), room + 3,
                       room + 4);
    }
    if (listed < links.count) {
        sl_frame_more(text, 2, "and %s later ones", sl_whole_text(arena, links.count - listed));
    }
}

/* Resources. */

static const char *size_text(sl_arena *arena, uint64_t bytes) {
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    double size = (double)bytes;
    size_t unit = 0;
    for (; size >= 1024 && unit + 1 < SL_COUNT(units); unit++) {
        size /= 1024;
    }
    return bytes ? sl_format(arena, "%s %s", sl_amount_text(arena, size), units[unit]) : "?";
}

static const char *total_text(const sl_frame_text *text, sl_frame_resource_kind kind,
                              const char *noun) {
    uint64_t count = 0;
    uint64_t bytes = 0;
    SL_EACH (resource, text->frame->resources) {
        count += resource->kind == kind;
        bytes += resource->kind == kind ? resource->bytes : 0;
    }
    const char *things = sl_count_text(text->arena, count, noun);
    return count ? sl_format(text->arena, "%s in %s", size_text(text->arena, bytes), things)
                 : things;
}

void sl_frame_print_resources(const sl_frame_text *text) {
    enum {
        ABOUT_COLUMNS = 40
    };
    const sl_frame *frame = text->frame;
    size_t listed = sl_frame_listed(text, frame->resources.count, LISTED_RESOURCES);
    if (!listed) {
        return;
    }
    size_t longest = 0;
    for (size_t i = 0; i < listed; i++) {
        longest = SL_MAX(longest, 2 + sl_columns(frame->resources.items[i].name));
    }
    size_t room = sl_frame_name_room(text, longest, SIZE_COLUMNS + ABOUT_COLUMNS);
    sl_frame_title(text, "Resources", 0);
    sl_page_print(text->page, SL_INK_DIM, "  %s, %s",
                  total_text(text, SL_FRAME_RESOURCE_IMAGE, "image"),
                  total_text(text, SL_FRAME_RESOURCE_BUFFER, "buffer"));
    sl_page_end_line(text->page);
    for (size_t i = 0; i < listed; i++) {
        const sl_frame_resource *resource = &frame->resources.items[i];
        sl_page_print(text->page, SL_INK_PLAIN, "  ");
        sl_page_fitted(text->page, SL_INK_CYAN, resource->name, room - 2);
        sl_frame_cell(text, SL_INK_PLAIN, size_text(text->arena, resource->bytes), SIZE_COLUMNS);
        sl_page_print(text->page, SL_INK_PLAIN, " ");
        const char *about = sl_format(
            text->arena, "%s%s%s%s", resource->kind == SL_FRAME_RESOURCE_IMAGE ? "image" : "buffer",
            resource->description && *resource->description ? ": " : "",
            resource->description ? resource->description : "",
            resource->used ? "" : "; not seen in use");
        sl_frame_go_on(text, about, room + SIZE_COLUMNS + 1, room + SIZE_COLUMNS + 2);
    }
    if (listed < frame->resources.count) {
        sl_frame_more(text, 2, "and %s smaller ones",
                      sl_whole_text(text->arena, frame->resources.count - listed));
    }
}
