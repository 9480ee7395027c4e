# Ordinary Vulkan apps for the tests to run. They use nothing of Shadeline, not even base/.

# Built as a shipped app's are: without debug information.
set(shader_dir ${CMAKE_CURRENT_BINARY_DIR}/shaders)
file(MAKE_DIRECTORY ${shader_dir})
file(GLOB shader_sources CONFIGURE_DEPENDS shaders/*)
foreach(source ${shader_sources})
    get_filename_component(name ${source} NAME)
    set(environment vulkan1.0)
    if(name MATCHES "\\.(mesh|task|rgen)$")
        set(environment vulkan1.2)
    endif()
    add_custom_command(
        OUTPUT ${shader_dir}/${name}.spv DEPENDS ${source}
        COMMAND ${GLSLANG_VALIDATOR} --quiet --target-env ${environment} ${source}
                -o ${shader_dir}/${name}.spv)
    list(APPEND shader_modules ${shader_dir}/${name}.spv)
endforeach()
add_custom_target(app_shaders DEPENDS ${shader_modules})

add_library(app_kit STATIC kit/gpu.c kit/inputs.c kit/loop.c kit/memory.c kit/pipeline.c
                           kit/target.c)
target_include_directories(app_kit PUBLIC .)
target_compile_definitions(app_kit PUBLIC KIT_SHADER_DIR="${shader_dir}")
target_link_libraries(app_kit PUBLIC PkgConfig::vulkan)
add_dependencies(app_kit app_shaders)

add_executable(draw_app draw_app.c)
target_link_libraries(draw_app PRIVATE app_kit)

file(GLOB usage_sources CONFIGURE_DEPENDS usages/*.c)
add_executable(usage_app usage_app.c ${usage_sources})
target_link_libraries(usage_app PRIVATE app_kit Threads::Threads)

add_executable(life_app life_app.c usages/scene.c)
target_link_libraries(life_app PRIVATE app_kit)

add_executable(frame_app frame_app.c frame/meshes.c frame/passes.c frame/record.c frame/world.c)
target_link_libraries(frame_app PRIVATE app_kit m)

add_executable(pace_app pace_app.c usages/scene.c)
target_link_libraries(pace_app PRIVATE app_kit Threads::Threads)

add_executable(waste_app waste_app.c wastes/scenarios.c wastes/sketch.c)
target_link_libraries(waste_app PRIVATE app_kit)

add_executable(window_app window_app.c)
target_link_libraries(window_app PRIVATE app_kit PkgConfig::glfw)

add_library(pretend_layer MODULE pretend_layer.c)

file(GLOB discrete_sources CONFIGURE_DEPENDS discrete/*.c)
add_library(discrete_layer MODULE ${discrete_sources})
target_include_directories(discrete_layer PRIVATE .)
target_include_directories(discrete_layer SYSTEM PRIVATE ${app_vulkan_INCLUDE_DIRS})
