#include "report/text.h"

#include <string.h>

static void print_row(sl_page *page, const sl_model_sheet *model, int name_width) {
    static const char *const origins[] = {
        [SL_MODEL_SHIPPED] = "shipped",
        [SL_MODEL_USER] = "yours",
        [SL_MODEL_CALIBRATED] = "measured",
    };
    sl_page_fitted(page, SL_INK_CYAN, model->name, (size_t)name_width);
    sl_page_print(page, SL_INK_PLAIN, "  %-8s  %3u of %zu  %s", origins[model->origin],
                  model->estimates, model->prices.count,
                  model->description ? model->description : "");
    SL_EACH (vendor, model->vendors) {
        sl_page_print(page, SL_INK_DIM, "%s0x%04x",
                      vendor == model->vendors.items ? "; the default for vendor " : ", ", *vendor);
    }
    sl_page_end_line(page);
}

void sl_report_models(sl_page *page, const sl_models *list) {
    int name_width = (int)strlen("model");
    SL_EACH (model, list->models) {
        name_width = SL_MAX(name_width, (int)sl_columns(model->name));
    }
    sl_page_print(page, SL_INK_DIM, "%-*s  %-8s  %9s  %s", name_width, "model", "origin",
                  "estimates", "for");
    sl_page_end_line(page);
    SL_EACH (model, list->models) {
        print_row(page, model, name_width);
    }
    SL_EACH (model, list->models) {
        sl_page_notes(page, "", model->notes);
    }
    sl_page_notes(page, "", list->notes);
}

/* Ends a figure's line with the number of its source, which is listed once. */
static void print_source(sl_page *page, sl_strings *sources, const char *source, bool estimate) {
    if (source) {
        sl_strings_add(page->text.arena, sources, source);
        size_t number = 0;
        while (!sl_string_equal(sources->items[number++], source)) {
        }
        sl_page_print(page, SL_INK_DIM, "  [%zu]", number);
    }
    sl_page_print(page, SL_INK_YELLOW, "%s", estimate ? " estimate" : "");
    sl_page_end_line(page);
}

static void print_prices(sl_page *page, const sl_model_sheet *model, sl_strings *sources) {
    sl_arena *arena = page->text.arena;
    int unit_width = (int)strlen("unit");
    int spread_width = 0;
    SL_EACH (price, model->prices) {
        unit_width = SL_MAX(unit_width, (int)sl_columns(price->unit));
        spread_width = price->spread > 0 ? (int)strlen(" +-10.00") : spread_width;
    }
    sl_page_print(page, SL_INK_DIM, "%-20s  %6s%*s  %-*s  %s", "operation", "cycles", spread_width,
                  "", unit_width, "unit", "source");
    sl_page_end_line(page);
    SL_EACH (price, model->prices) {
        const char *spread = sl_format(arena, " +-%.2f", price->spread);
        sl_page_print(page, SL_INK_PLAIN, "%-20s  %6s", price->operation,
                      sl_amount_text(arena, price->cycles));
        sl_page_print(page, SL_INK_DIM, "%-*s", spread_width, price->spread > 0 ? spread : "");
        sl_page_print(page, SL_INK_PLAIN, "  ");
        sl_page_fitted(page, SL_INK_PLAIN, price->unit, (size_t)unit_width);
        print_source(page, sources, price->source, price->estimate);
    }
}

void sl_report_model(sl_page *page, const sl_model_sheet *model) {
    sl_strings sources = {0};
    sl_page_print(page, SL_INK_BOLD, "%s", model->name);
    sl_page_print(page, SL_INK_PLAIN, "%s%s\n", model->description ? ": " : "",
                  model->description ? model->description : "");
    sl_page_print(page, SL_INK_DIM, "%s, hash %s\n", model->path, model->hash);
    sl_page_print(page, SL_INK_PLAIN,
                  "Cycles per lane at full throughput, where an fp32 multiply-add takes 1.\n\n");
    print_prices(page, model, &sources);
    sl_page_print(page, SL_INK_PLAIN, "\nmediump arithmetic runs in %d bits",
                  model->mediump.half ? 16 : 32);
    print_source(page, &sources, model->mediump.source, model->mediump.estimate);
    if (model->runs_untaken_code) {
        sl_page_print(page, SL_INK_PLAIN,
                      "both sides of a branch are paid for, even where no lane takes one\n");
    }
    if (model->cycles_per_second > 0) {
        sl_page_print(page, SL_INK_PLAIN, "%s billion cycles take it a second\n",
                      sl_amount_text(page->text.arena, model->cycles_per_second / 1e9));
    }
    for (size_t i = 0; i < sources.count; i++) {
        sl_page_print(page, SL_INK_DIM, "%s[%zu] %s\n", i ? "" : "\n", i + 1, sources.items[i]);
    }
    sl_page_notes(page, "", model->notes);
}
