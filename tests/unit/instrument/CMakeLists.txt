# One program, since linking glslang and building its tables take longer than all the tests.
sl_unit_test(instrument
    SOURCES ../compiler/support.c measuring.c counters.c dominance.c guard.c half.c input.c
            lines.c mix.c
    USES sl_measure)

# One shader with each kind of line information, as an app's own build would make it.
foreach(option -g0 -g -gVS)
    set(module ${CMAKE_CURRENT_BINARY_DIR}/included${option}.spv)
    add_custom_command(OUTPUT ${module}
        COMMAND ${GLSLANG_VALIDATOR} --quiet -V ${option} included.frag -o ${module}
        WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/tests/cases
        DEPENDS ${PROJECT_SOURCE_DIR}/tests/cases/included.frag)
    target_sources(test_instrument PRIVATE ${module})
endforeach()
target_compile_definitions(test_instrument PRIVATE PREBUILT_DIR="${CMAKE_CURRENT_BINARY_DIR}")

add_executable(run_counted run_counted.c)
target_link_libraries(run_counted PRIVATE app_kit sl_measure)

add_executable(run_half run_half.c half_runner.c)
target_link_libraries(run_half PRIVATE app_kit sl_measure)

add_executable(count_elsewhere count_elsewhere.c)
target_link_libraries(count_elsewhere PRIVATE sl_measure)
target_compile_definitions(count_elsewhere PRIVATE SL_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
