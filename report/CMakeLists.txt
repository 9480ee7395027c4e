sl_embed(sl_page_style page/page.css)
sl_embed(sl_page_script page/elements.js page/document.js page/table.js page/highlight.js
                        page/source.js page/flame.js page/half.js page/shader.js)
sl_embed(sl_profile_script page/main.js)
sl_embed(sl_frame_style page/frame/frame.css)
sl_embed(sl_frame_script page/frame/model.js page/frame/figures.js page/frame/long_table.js
                         page/frame/strip.js page/frame/painting.js page/frame/summary.js
                         page/frame/timeline.js page/frame/insights.js page/frame/state_paint.js
                         page/frame/state.js page/frame/draw_rows.js page/frame/draw_columns.js
                         page/frame/draws.js page/frame/graph.js page/frame/lists.js
                         page/frame/main.js)

sl_part(report
    SOURCES canvas.c csv.c diff.c diff_lines.c diff_text.c difference.c driver_text.c findings.c
            folded.c half_text.c heat.c heat_text.c html.c inspect_rows.c inspect_text.c listing.c
            live_text.c models_text.c naming.c numbers.c profile_text.c saved.c shaders_text.c
            sl_page_script.c sl_page_style.c sl_profile_script.c terminal.c times_text.c
            frame/html.c frame/passes_text.c frame/saved.c frame/summary_text.c frame/tables_text.c
            frame/text.c frame/trace.c frame/waste_text.c sl_frame_script.c sl_frame_style.c
    USES sl_base sl_protocol PkgConfig::png m)
