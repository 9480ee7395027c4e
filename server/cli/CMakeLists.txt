add_executable(shadeline
    cli.c events.c exports.c half_session.c interrupt.c live_view.c main.c output.c profile_live.c
    profile_maps.c profile_session.c saved.c screen.c subscription.c target.c
    children/driver_stats.c children/launch.c children/launched.c children/marks.c
    children/player_link.c children/rehearsal.c
    commands/allow.c commands/analyze.c commands/bind.c commands/calibrate.c commands/diff.c
    commands/doctor.c commands/env.c commands/frame.c commands/half.c commands/inspect.c
    commands/lsp.c commands/models.c commands/play.c commands/profile.c commands/report.c
    commands/run.c commands/serve.c commands/shaders.c commands/source.c commands/swap.c
    commands/watch.c
    usage/arguments.c usage/complete.c usage/complete_values.c usage/manual.c usage/option_values.c
    usage/options.c usage/typed_line.c)
target_link_libraries(shadeline PRIVATE sl_server sl_report sl_lsp)
set_target_properties(shadeline PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${SL_BIN_DIR})
add_dependencies(shadeline shadeline_layer shadeline_player)
