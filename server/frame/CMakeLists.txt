sl_part(frame
    SOURCES chart.c costs.c dependencies.c frame.c history.c passes.c pipelines.c
            resources.c shaded.c state.c times.c variants.c
            insights/attachments.c insights/culling.c insights/findings.c insights/idle.c
            insights/merging.c insights/order.c insights/repeats.c insights/unused.c
            insights/waits.c
    USES sl_protocol sl_report)
