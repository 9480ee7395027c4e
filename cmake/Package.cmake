# The .deb of `cmake --build build --target package`.

set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_NAME shadeline)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "line-by-line profiler and live editor for Vulkan shaders")
set(CPACK_PACKAGE_DESCRIPTION
"Shadeline shows what each line of a shader costs, swaps edits into the running
app, and finds the lines that can take half precision. It works on an
unmodified Vulkan app, through a layer, or on a single shader file.")
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_SOURCE_DIR}/cmake/FinishPackage.cmake)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)

# dpkg-shlibdeps finds what is linked. The Vulkan loader opens a driver at run time.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "mesa-vulkan-drivers | vulkan-icd")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, vulkan-tools")

# dpkg wants a maintainer. That is whoever makes the package, as Debian's own tools know them.
set(maintainer_name "$ENV{DEBFULLNAME}")
set(maintainer_email "$ENV{DEBEMAIL}")
execute_process(COMMAND id -un OUTPUT_VARIABLE login OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(NOT maintainer_name)
    set(maintainer_name ${login})
endif()
if(NOT maintainer_email)
    set(maintainer_email ${login}@localhost)
endif()
set(CPACK_PACKAGE_CONTACT "${maintainer_name} <${maintainer_email}>"
    CACHE STRING "The maintainer of the .deb")

include(CPack)
