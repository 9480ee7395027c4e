# The fuzzers need clang and "fuzzer-no-link" among SHADELINE_SANITIZE. Other builds only compile
# them, for the warnings and the linter.
file(GLOB method_headers ${PROJECT_SOURCE_DIR}/protocol/*.h ${PROJECT_SOURCE_DIR}/server/worker/*.h)
add_custom_command(OUTPUT methods.c
    COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/kit/generate_methods.py methods.c
            ${method_headers}
    DEPENDS kit/generate_methods.py ${method_headers})

add_library(fuzz_kit STATIC kit/fuzz.c kit/mutate_json.c kit/mutate_spirv.c methods.c)
target_link_libraries(fuzz_kit PUBLIC sl_server sl_lsp)
target_compile_definitions(fuzz_kit PUBLIC SL_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
add_library(fuzz_sandbox OBJECT kit/sandbox.c)
target_link_libraries(fuzz_sandbox PUBLIC fuzz_kit)

set(fuzzers lsp message project saved spirv)
if(NOT SHADELINE_SANITIZE MATCHES "fuzzer")
    list(TRANSFORM fuzzers APPEND .c)
    add_library(fuzzers OBJECT ${fuzzers} message_app.c message_layer.c seed_frames.c seeds.c)
    target_link_libraries(fuzzers PRIVATE fuzz_kit PkgConfig::cmocka)
    return()
endif()

# What the mutators and the checks do is no coverage, and is faster without its counters.
target_compile_options(fuzz_kit PRIVATE -fno-sanitize=fuzzer-no-link)

# One shader as other tools leave it: optimised, and with each kind of line information.
set(varied ${CMAKE_CURRENT_SOURCE_DIR}/seeds/varied.frag)
foreach(option -Os -g0 -gVS)
    add_custom_command(OUTPUT varied${option}.spv DEPENDS ${varied}
        COMMAND ${GLSLANG_VALIDATOR} --quiet -V ${option} ${varied} -o varied${option}.spv)
    list(APPEND seed_files ${CMAKE_CURRENT_BINARY_DIR}/varied${option}.spv)
endforeach()
file(GLOB sources CONFIGURE_DEPENDS seeds/* found/* ../cases/*.* ../apps/shaders/*.* ${PROJECT_SOURCE_DIR}/examples/*.frag
     ${PROJECT_SOURCE_DIR}/examples/*.comp ${PROJECT_SOURCE_DIR}/instrument/cost/models/*.json)
list(APPEND seed_files ${sources})

add_executable(make_seeds seed_frames.c seeds.c)
target_link_libraries(make_seeds PRIVATE fuzz_kit frame_script)
add_custom_command(OUTPUT seeds/made DEPENDS make_seeds ${seed_files}
    COMMAND ${CMAKE_COMMAND} -E rm -rf seeds
    COMMAND make_seeds seeds ${seed_files}
    COMMAND ${CMAKE_COMMAND} -E touch seeds/made)
add_custom_target(fuzzers DEPENDS seeds/made)
add_dependencies(unit_tests fuzzers)

# sl_fuzzer(NAME RUNS [function...])
#
# Builds fuzz_NAME, and registers a pass of that many runs from a fixed seed. Calls of the functions,
# and of those in kit/sandbox.c, go to their stand-ins.
function(sl_fuzzer name runs)
    add_executable(fuzz_${name} ${name}.c)
    target_link_libraries(fuzz_${name} PRIVATE fuzz_sandbox)
    set(replaced sl_file_read sl_file_write sl_directory_create sl_process_start sl_spawn
                 sl_player_spawn chdir connect mkdtemp ${ARGN})
    list(TRANSFORM replaced PREPEND LINKER:--wrap=)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer ${replaced})
    add_dependencies(fuzzers fuzz_${name})
    add_test(NAME fuzz_${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run --build ${PROJECT_BINARY_DIR}
                                       --runs ${runs} ${name})
    set_tests_properties(fuzz_${name} PROPERTIES TIMEOUT 600)
endfunction()

sl_fuzzer(lsp 250 sl_client_connect sl_clock_now sl_links_poll pthread_detach)
sl_fuzzer(message 2000)
sl_fuzzer(project 1500 sl_file_exists)
sl_fuzzer(saved 500)
sl_fuzzer(spirv 200)

# The layer's JSON has the names of cJSON, so to stand beside it they get a prefix.
file(GLOB layer_json CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/layer/json/*.c)
add_library(fuzz_layer_json OBJECT ${layer_json})
target_link_libraries(fuzz_layer_json PRIVATE sl_protocol)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${layer_json})
foreach(source ${layer_json})
    file(READ ${source} text)
    string(REGEX MATCHALL "cJSON_[A-Za-z]+\\(" names "${text}")
    list(TRANSFORM names REPLACE "(.*)\\(" "\\1=layer_\\1")
    target_compile_definitions(fuzz_layer_json PRIVATE ${names})
endforeach()
target_sources(fuzz_message PRIVATE message_app.c message_layer.c)
target_link_libraries(fuzz_message PRIVATE fuzz_layer_json)
