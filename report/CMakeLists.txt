sl_embed(sl_page_style page/page.css)
sl_embed(sl_page_script page/elements.js page/table.js page/highlight.js page/source.js
                        page/flame.js page/half.js page/shader.js page/main.js)

sl_part(report
    SOURCES canvas.c csv.c diff.c diff_lines.c diff_text.c difference.c driver_text.c findings.c
            folded.c half_text.c heat.c heat_text.c html.c inspect_rows.c inspect_text.c listing.c
            live_text.c models_text.c naming.c numbers.c profile_text.c saved.c shaders_text.c
            sl_page_script.c sl_page_style.c terminal.c times_text.c
    USES sl_base sl_protocol PkgConfig::png m)
