# What `cmake --install` puts where. The folders are fixed, since the program finds its companions
# by relative paths (server/layout.c); that is also why an installation can be moved.

set(neovim_folder share/nvim/site/pack/shadeline/opt/shadeline)

install(SCRIPT cmake/MakeFolders.cmake)
install(CODE "sl_make_folders(bin lib/shadeline share/shadeline/layer share/vulkan/explicit_layer.d
              share/man/man1 share/bash-completion/completions share/doc/shadeline ${neovim_folder})")

# Libraries from outside the system's folders must still be found afterwards.
set_target_properties(shadeline shadeline_player shadeline_layer PROPERTIES
    INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS shadeline DESTINATION bin)
install(TARGETS shadeline_player shadeline_layer DESTINATION lib/shadeline)
install(DIRECTORY instrument/cost/models DESTINATION share/shadeline FILES_MATCHING PATTERN *.json)

# The commands point the loader at the first folder, which holds no other layer. In the second it
# finds the layer by itself, for whoever asks for it by name. Both are as deep, so that the
# manifest's relative path to the library holds in each.
foreach(folder share/shadeline/layer share/vulkan/explicit_layer.d)
    install(FILES ${SL_SHARE_DIR}/layer/VkLayer_shadeline.json DESTINATION ${folder})
endforeach()

set(man_page ${PROJECT_BINARY_DIR}/share/man/man1/shadeline.1)
add_custom_command(OUTPUT ${man_page} VERBATIM
    COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:shadeline> -DVERSION=${PROJECT_VERSION}
            -DINPUT=${PROJECT_SOURCE_DIR}/docs/shadeline.1.in -DOUTPUT=${man_page}
            -P ${PROJECT_SOURCE_DIR}/cmake/ManPage.cmake
    DEPENDS shadeline docs/shadeline.1.in cmake/ManPage.cmake)
add_custom_target(man_page ALL DEPENDS ${man_page})
install(FILES ${man_page} DESTINATION share/man/man1)
install(FILES server/cli/usage/completion.bash DESTINATION share/bash-completion/completions
        RENAME shadeline)

# Laid out as in the checkout, so that the links and the paths in the commands' examples hold.
install(FILES README.md DESTINATION share/doc/shadeline)
install(DIRECTORY docs examples DESTINATION share/doc/shadeline
        PATTERN *.in EXCLUDE PATTERN CMakeLists.txt EXCLUDE)

# An optional package of Neovim's, which only `:packadd shadeline` loads. Its help's index is made
# here, since a user cannot write to it.
set(neovim_source ${PROJECT_SOURCE_DIR}/editor-plugin/neovim)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${neovim_source}/doc/shadeline.txt)
file(READ ${neovim_source}/doc/shadeline.txt help)
string(REGEX MATCHALL "\\*[^ \t\n*|]+\\*[ \t\n]" tags "${help}")
list(TRANSFORM tags REPLACE "\\*(.+)\\*." "\\1\tshadeline.txt\t/*\\1*\n")
list(SORT tags)
file(WRITE ${PROJECT_BINARY_DIR}/neovim/tags ${tags})
install(DIRECTORY ${neovim_source}/doc ${neovim_source}/lua ${neovim_source}/plugin
        DESTINATION ${neovim_folder} PATTERN tags EXCLUDE)
install(FILES ${PROJECT_BINARY_DIR}/neovim/tags DESTINATION ${neovim_folder}/doc)
