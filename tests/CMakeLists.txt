add_custom_target(unit_tests)

foreach(folder unit/base unit/protocol unit/compiler unit/instrument unit/report unit/layer
               unit/frame unit/lsp unit/player unit/server apps bench fuzz)
    add_subdirectory(${folder})
endforeach()

add_executable(monitor_example ${PROJECT_SOURCE_DIR}/examples/monitor.c)
target_link_libraries(monitor_example PRIVATE PkgConfig::cjson)
