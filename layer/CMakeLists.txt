set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(GLOB generators CONFIGURE_DEPENDS generate/*.py)
add_custom_command(
    OUTPUT ${generated}/commands.h ${generated}/device_calls.h ${generated}/vulkan_tables.c
    COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/generate/main.py
            ${vulkan_registry} ${generated}
    DEPENDS ${generators} ${vulkan_registry}
    COMMENT "Generating the layer's tables from vk.xml")

add_library(sl_layer_objects OBJECT
    entry.c features.c gpu.c memory.c names.c process.c state.c swapchains.c
    capture/attachments.c capture/buffers.c capture/capture.c capture/descriptor_pools.c
    capture/descriptor_uses.c capture/descriptors.c capture/draws.c capture/footage.c
    capture/history.c capture/host_writes.c capture/images.c capture/mappings.c capture/programs.c
    capture/queries.c capture/reach.c capture/render_passes.c capture/resources.c capture/sets.c
    capture/slots.c capture/state.c capture/walk.c
    commands/binding.c commands/labels.c commands/pass_filter.c commands/passes.c
    commands/receipts.c commands/recording.c commands/replay.c commands/submit.c
    count/counted.c count/job.c count/narrow.c count/sizes.c count/window.c
    hud/font.c hud/hud.c hud/palette.c hud/panel.c hud/screens.c
    link/link.c link/session.c
    meter/batches.c meter/clock.c meter/frames.c meter/meter.c meter/stall.c meter/waits.c meter/work.c
    pipelines/builder.c pipelines/create_info.c pipelines/guards.c pipelines/objects.c
    pipelines/pipelines.c pipelines/shaders.c pipelines/statistics.c pipelines/swaps.c
    pipelines/versions.c
    support/copy.c support/hash.c support/map.c support/notes.c support/shared.c
    timing/series.c timing/stamps.c timing/timer.c
    ${generated}/commands.h ${generated}/device_calls.h ${generated}/vulkan_tables.c)
target_include_directories(sl_layer_objects SYSTEM PRIVATE ${spirv_headers_include_dir})
target_include_directories(sl_layer_objects SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(sl_layer_objects PUBLIC VK_NO_PROTOTYPES)
target_link_libraries(sl_layer_objects PUBLIC sl_protocol Threads::Threads ${CMAKE_DL_LIBS})

# These come before the system's cJSON, which the layer then does not need: see json/nodes.h.
add_library(sl_layer_json OBJECT json/nodes.c json/parse.c json/print.c)
target_link_libraries(sl_layer_json PUBLIC sl_protocol)

# Its threads outlive the instance, so the loader must never unload it.
add_library(shadeline_layer MODULE)
target_link_libraries(shadeline_layer PRIVATE sl_layer_objects sl_layer_json)
target_link_options(shadeline_layer PRIVATE LINKER:-z,nodelete LINKER:--as-needed
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
if(NOT SHADELINE_SANITIZE)
    target_link_options(shadeline_layer PRIVATE LINKER:--no-undefined)
endif()
set_target_properties(shadeline_layer PROPERTIES
    OUTPUT_NAME VkLayer_shadeline LIBRARY_OUTPUT_DIRECTORY ${SL_LIB_DIR}
    LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
configure_file(VkLayer_shadeline.json.in ${SL_SHARE_DIR}/layer/VkLayer_shadeline.json @ONLY)
