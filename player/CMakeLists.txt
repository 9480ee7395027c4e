add_custom_command(
    OUTPUT tables.c
    COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/generate_tables.py ${vulkan_registry}
            ${spirv_grammar} tables.c
    DEPENDS generate_tables.py ${vulkan_registry} ${spirv_grammar})

sl_part(player
    SOURCES buffers.c compute.c defaults.c descriptors.c features.c feeder.c format.c gpu.c
            graphics.c instance.c leaves.c memory.c overrides.c pattern.c picture.c picture_file.c
            player.c presenter.c program.c scene.c stopwatch.c textures.c values.c window.c
            bare.c draft.c partner.c statistics.c ${CMAKE_CURRENT_BINARY_DIR}/tables.c
    USES sl_base sl_compiler sl_protocol PkgConfig::vulkan PkgConfig::glfw PkgConfig::png
         PkgConfig::jpeg m)

add_executable(shadeline_player main.c)
target_link_libraries(shadeline_player PRIVATE sl_player Threads::Threads)
set_target_properties(shadeline_player PROPERTIES OUTPUT_NAME shadeline-player
                                                  RUNTIME_OUTPUT_DIRECTORY ${SL_LIB_DIR})
