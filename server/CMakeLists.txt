add_subdirectory(frame)
include(worker/measure.cmake)

sl_part(server
    SOURCES apps.c layout.c limits.c server.c session.c
            calibrate/calibrate.c calibrate/kernels.c calibrate/trials.c
            jobs/analyze.c jobs/budget.c jobs/check.c jobs/context.c jobs/count.c
            jobs/count_reports.c jobs/count_wording.c jobs/edit_fit.c jobs/edit_install.c jobs/draft.c
            jobs/edit.c jobs/follow.c jobs/heat.c jobs/heat_runs.c jobs/inspect.c jobs/list.c
            jobs/live.c jobs/models.c jobs/price.c jobs/profile.c jobs/source.c jobs/subject.c
            jobs/swap.c jobs/target.c jobs/timing.c jobs/timing_summary.c jobs/watch.c
            jobs/half/begin.c jobs/half/choose.c jobs/half/half.c jobs/half/install.c
            jobs/half/runs.c jobs/half/search.c jobs/half/select.c jobs/half/trim.c
            jobs/half/verdicts.c
            jobs/frame.c
            jobs/meter.c jobs/monitor/costs.c jobs/monitor/monitor.c jobs/monitor/samples.c
            jobs/monitor/split.c
            loop/ledger.c loop/listener.c loop/peer.c loop/peer_answering.c loop/peer_asking.c
            loop/task.c
            sources/adapt.c sources/binding.c sources/builds.c sources/glob.c
            sources/known_shader.c sources/library.c sources/notifier.c sources/project.c
            sources/project_save.c sources/recipe.c sources/reload.c sources/scan.c
            sources/trust.c sources/watch.c
            worker/build.c worker/external.c worker/external_log.c
            worker/find.c worker/fit.c worker/half_messages.c
            worker/half_source.c worker/half_work.c worker/heat_work.c worker/inputs.c
            worker/lines.c worker/main.c worker/messages.c worker/model_store.c
            worker/confine.c worker/frame_work.c worker/pool.c worker/process.c
    USES sl_frame sl_measure sl_compiler sl_protocol sl_report PkgConfig::uv)

add_subdirectory(cli)
