# Finds all that the build needs, and names everything that is missing in one message.
#
# CMAKE_PREFIX_PATH chooses other libraries than the system's, such as an SDK's or conda's.

# sl_need(FOUND WHAT PACKAGE): notes WHAT, with its Debian package, unless the variable FOUND is true.
macro(sl_need found what package)
    if(NOT ${found})
        string(APPEND missing "\n  ${what}")
        list(APPEND missing_packages ${package})
    endif()
endmacro()

# sl_need_module(NAME PACKAGE MODULE): makes the target PkgConfig::NAME.
macro(sl_need_module name package module)
    if(PKG_CONFIG_FOUND)
        pkg_check_modules(${name} QUIET IMPORTED_TARGET GLOBAL ${module})
        sl_need(${name}_FOUND ${module} ${package})
    endif()
endmacro()

set(missing "")
set(missing_packages "")

find_package(Threads REQUIRED)
find_package(PkgConfig QUIET)
sl_need(PKG_CONFIG_FOUND "pkg-config, without which most libraries cannot be looked for" pkg-config)
find_package(Python3 QUIET COMPONENTS Interpreter)
sl_need(Python3_Interpreter_FOUND "Python 3" python3)

sl_need_module(cjson libcjson-dev libcjson)
sl_need_module(glfw libglfw3-dev glfw3)
sl_need_module(jpeg libjpeg-dev libjpeg)
sl_need_module(png libpng-dev libpng)
sl_need_module(spirv_cross libspirv-cross-c-shared-dev spirv-cross-c-shared)
sl_need_module(spirv_tools spirv-tools SPIRV-Tools)
sl_need_module(uv libuv1-dev libuv)
sl_need_module(vulkan libvulkan-dev vulkan)
sl_need_module(xxhash libxxhash-dev libxxhash)

find_path(uthash_include_dir utlist.h)
sl_need(uthash_include_dir uthash uthash-dev)
find_path(spirv_headers_include_dir spirv/unified1/spirv.core.grammar.json)
sl_need(spirv_headers_include_dir SPIRV-Headers spirv-headers)
set(spirv_grammar ${spirv_headers_include_dir}/spirv/unified1/spirv.core.grammar.json)

# glslang's archives differ from one release to the next, and its pkg-config files leave one out, so
# those that exist are found one by one, in link order. They all come from one folder, or else a
# newer glslang would be completed with parts of the system's.
find_path(glslang_include_dir glslang/Public/ResourceLimits.h)
find_library(glslang_library glslang)
sl_need(glslang_include_dir "glslang's headers" glslang-dev)
sl_need(glslang_library "glslang's libraries" glslang-dev)
get_filename_component(glslang_folder "${glslang_library}" DIRECTORY)
set(glslang_libraries "")
foreach(name SPIRV glslang glslang-default-resource-limits MachineIndependent HLSL GenericCodeGen
             OGLCompiler OSDependent)
    find_library(glslang_${name}_library ${name} PATHS "${glslang_folder}" NO_DEFAULT_PATH)
    if(glslang_${name}_library)
        list(APPEND glslang_libraries ${glslang_${name}_library})
    endif()
endforeach()

# Tables are generated from vk.xml, so it and the headers must be of one version.
if(SHADELINE_VULKAN_PREFIX)
    get_filename_component(vulkan_prefix "${SHADELINE_VULKAN_PREFIX}" ABSOLUTE)
else()
    find_path(SL_VULKAN_HEADERS vulkan/vk_layer.h HINTS $ENV{VULKAN_SDK}/include)
    get_filename_component(vulkan_prefix "${SL_VULKAN_HEADERS}" DIRECTORY)
endif()
set(vulkan_registry ${vulkan_prefix}/share/vulkan/registry/vk.xml)
if(NOT EXISTS "${vulkan_registry}" OR NOT EXISTS "${vulkan_prefix}/include/vulkan/vk_layer.h")
    if(SHADELINE_VULKAN_PREFIX)
        message(FATAL_ERROR "SHADELINE_VULKAN_PREFIX must hold include/vulkan and "
                            "share/vulkan/registry/vk.xml, and ${vulkan_prefix} does not.")
    endif()
    sl_need(FALSE "Vulkan's headers, with vk.xml" libvulkan-dev)
endif()

# Unless they are asked for or declined, the tests are built if they can be.
if(PKG_CONFIG_FOUND)
    pkg_check_modules(cmocka QUIET IMPORTED_TARGET GLOBAL cmocka)
endif()
find_program(GLSLANG_VALIDATOR glslangValidator)
if(SHADELINE_TESTS STREQUAL "AUTO")
    set(SHADELINE_TESTS ON)
    if(NOT cmocka_FOUND OR NOT GLSLANG_VALIDATOR)
        set(SHADELINE_TESTS OFF)
        message(STATUS "The tests are left out: they need cmocka and glslangValidator")
    endif()
elseif(SHADELINE_TESTS)
    sl_need(cmocka_FOUND "cmocka, for the tests" libcmocka-dev)
    sl_need(GLSLANG_VALIDATOR "glslangValidator, for the tests" glslang-tools)
endif()

if(missing)
    list(REMOVE_DUPLICATES missing_packages)
    list(JOIN missing_packages " " missing_packages)
    message(FATAL_ERROR "These are missing:${missing}\n"
                        "On Debian:\n  apt install ${missing_packages}\n")
endif()

# Of Vulkan's prefix only these folders are seen, since its other headers, such as an SDK's glslang,
# need not be those of the libraries that were found. Another prefix gives another path, so that
# everything is compiled again.
string(MAKE_C_IDENTIFIER "vulkan${vulkan_prefix}" vulkan_include_dir)
set(vulkan_include_dir ${PROJECT_BINARY_DIR}/include/${vulkan_include_dir})
file(MAKE_DIRECTORY ${vulkan_include_dir})
foreach(folder vulkan vk_video)
    file(CREATE_LINK ${vulkan_prefix}/include/${folder} ${vulkan_include_dir}/${folder} SYMBOLIC)
endforeach()
include_directories(SYSTEM ${vulkan_include_dir} ${uthash_include_dir})

set_property(TARGET PkgConfig::spirv_tools APPEND PROPERTY INTERFACE_LINK_LIBRARIES stdc++)

# For compiler/spirv_tools.h.
find_file(spirv_tools_header spirv-tools/libspirv.h HINTS ${spirv_tools_INCLUDEDIR} REQUIRED)
file(STRINGS ${spirv_tools_header} exported_bound REGEX "^const uint32_t kDefaultMaxIdBound")
if(exported_bound)
    target_compile_definitions(PkgConfig::spirv_tools INTERFACE SL_SPIRV_TOOLS_EXPORTS_BOUND)
endif()

# xxHash is compiled in from its header, so the layer brings no second copy into an app.
add_library(sl_xxhash INTERFACE)
target_include_directories(sl_xxhash SYSTEM INTERFACE ${xxhash_INCLUDE_DIRS})
target_compile_definitions(sl_xxhash INTERFACE XXH_INLINE_ALL)
