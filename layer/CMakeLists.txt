set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(GLOB generators CONFIGURE_DEPENDS generate/*.py)
add_custom_command(
    OUTPUT ${generated}/commands.h ${generated}/device_calls.h ${generated}/vulkan_tables.c
    COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/generate/main.py
            ${vulkan_registry} ${generated}
    DEPENDS ${generators} ${vulkan_registry}
    COMMENT "Generating the layer's tables from vk.xml")

add_library(sl_layer_objects OBJECT
    binding.c builder.c copy.c counted.c create_info.c entry.c features.c gpu.c guards.c hash.c
    job.c labels.c link.c map.c memory.c names.c narrow.c objects.c pass_filter.c passes.c
    pipelines.c process.c receipts.c recording.c replay.c series.c session.c shaders.c shared.c sizes.c
    stamps.c state.c statistics.c submit.c swaps.c timer.c versions.c window.c
    hud/font.c hud/hud.c hud/palette.c hud/panel.c hud/screens.c
    meter/batches.c meter/clock.c meter/frames.c meter/meter.c meter/waits.c meter/work.c
    ${generated}/commands.h ${generated}/device_calls.h ${generated}/vulkan_tables.c)
target_sources(sl_layer_objects PRIVATE
    capture/attachments.c capture/buffers.c capture/capture.c capture/descriptor_pools.c
    capture/descriptor_uses.c capture/descriptors.c capture/draws.c capture/footage.c
    capture/history.c capture/host_writes.c capture/images.c capture/mappings.c capture/programs.c
    capture/queries.c capture/reach.c capture/render_passes.c capture/resources.c capture/sets.c
    capture/slots.c capture/state.c capture/walk.c)
target_include_directories(sl_layer_objects SYSTEM PRIVATE ${spirv_headers_include_dir})
target_include_directories(sl_layer_objects SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(sl_layer_objects PUBLIC VK_NO_PROTOTYPES)
target_link_libraries(sl_layer_objects PUBLIC sl_protocol Threads::Threads)

# These come before the system's cJSON, which the layer then does not need: see json/nodes.h.
add_library(sl_layer_json OBJECT json/nodes.c json/parse.c json/print.c)
target_link_libraries(sl_layer_json PUBLIC sl_protocol)

# Its threads outlive the instance, so the loader must never unload it.
add_library(shadeline_layer MODULE)
target_link_libraries(shadeline_layer PRIVATE sl_layer_objects sl_layer_json)
target_link_options(shadeline_layer PRIVATE LINKER:-z,nodelete LINKER:--as-needed)
if(NOT SHADELINE_SANITIZE)
    target_link_options(shadeline_layer PRIVATE LINKER:--no-undefined)
endif()
set_target_properties(shadeline_layer PROPERTIES
    OUTPUT_NAME VkLayer_shadeline LIBRARY_OUTPUT_DIRECTORY ${SL_LIB_DIR})
configure_file(VkLayer_shadeline.json.in ${SL_SHARE_DIR}/layer/VkLayer_shadeline.json @ONLY)
