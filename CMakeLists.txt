cmake_minimum_required(VERSION 3.20)
project(Shadeline VERSION 0.1.0 LANGUAGES C CXX)

option(SHADELINE_WERROR "Treat compiler warnings as errors" OFF)
set(SHADELINE_TESTS AUTO CACHE STRING "Build the tests: ON, OFF, or AUTO for if they can be")
set(SHADELINE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
set(SHADELINE_VULKAN_PREFIX "" CACHE PATH
    "A folder with include/vulkan and share/vulkan/registry/vk.xml, such as an SDK's")

include(cmake/Settings.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Parts.cmake)

foreach(part base protocol compiler instrument report layer player editor-plugin/lsp server)
    add_subdirectory(${part})
endforeach()

include(cmake/Install.cmake)
include(cmake/Package.cmake)

if(SHADELINE_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
