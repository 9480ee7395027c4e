# At install time. CMake makes a destination's folders under the installer's umask, which can lock
# every other user out. These are open to all; a folder that is there already stays as it is.

function(sl_make_folder path)
    if(NOT EXISTS "${path}")
        get_filename_component(parent "${path}" DIRECTORY)
        sl_make_folder("${parent}")
        file(MAKE_DIRECTORY "${path}")
        file(CHMOD "${path}" PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ
             GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
    endif()
endfunction()

function(sl_make_folders)
    foreach(folder ${ARGN})
        get_filename_component(path "${CMAKE_INSTALL_PREFIX}/${folder}" ABSOLUTE)
        get_filename_component(path "$ENV{DESTDIR}${path}" ABSOLUTE)
        sl_make_folder("${path}")
    endforeach()
endfunction()
