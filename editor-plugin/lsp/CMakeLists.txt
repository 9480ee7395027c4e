sl_part(lsp
    SOURCES documents.c editor.c json.c session.c settings.c
            commands/app.c commands/commands.c commands/half.c commands/pixel.c commands/shader.c
            loop/link.c loop/task.c
            text/buffer.c text/lines.c text/markup.c text/uri.c
            views/actions.c views/costs.c views/diagnostics.c views/hover.c views/lists.c
            views/margin.c views/pixel.c views/preview.c views/publish.c views/values.c
            views/view.c views/wording.c views/publish_diagnostics.c
            work/apps.c work/backend.c work/check.c work/decompiled.c work/half.c work/live.c
            work/measure.c work/pixels.c work/play.c work/player.c work/round.c work/snapshots.c
            work/units.c
    USES sl_base sl_protocol sl_report Threads::Threads)
