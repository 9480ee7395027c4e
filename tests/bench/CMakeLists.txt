set(feeder ${CMAKE_CURRENT_BINARY_DIR}/feeder.vert.spv)
add_custom_command(OUTPUT ${feeder} DEPENDS feeder.vert
    COMMAND ${GLSLANG_VALIDATOR} --quiet -V ${CMAKE_CURRENT_SOURCE_DIR}/feeder.vert -o ${feeder})
add_executable(machine_code machine_code.c ${feeder})
target_compile_definitions(machine_code PRIVATE FEEDER_PATH="${feeder}")
target_link_libraries(machine_code PRIVATE app_kit sl_measure)

add_executable(passes passes.c)
target_compile_definitions(passes PRIVATE
    MODEL_PATH="${PROJECT_SOURCE_DIR}/instrument/cost/models/rdna2.json")
target_link_libraries(passes PRIVATE sl_measure)

add_executable(take_input take_input.c)
target_compile_definitions(take_input PRIVATE
    MODEL_PATH="${PROJECT_SOURCE_DIR}/instrument/cost/models/rdna2.json")
target_link_libraries(take_input PRIVATE sl_server sl_lsp)
