add_library(frame_script OBJECT script.c)
target_link_libraries(frame_script PUBLIC sl_frame PkgConfig::cmocka)

sl_unit_test(frame_figures USES frame_script)
sl_unit_test(frame_draw_insights USES frame_script)
sl_unit_test(frame_pass_insights USES frame_script)
