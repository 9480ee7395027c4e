add_custom_target(unit_tests)

foreach(folder unit/base unit/protocol unit/compiler unit/instrument unit/report unit/layer
               unit/frame unit/lsp unit/player unit/server apps bench)
    add_subdirectory(${folder})
endforeach()
