foreach(name create_info features hud map passes window)
    sl_unit_test(layer_${name} USES sl_layer_objects)
endforeach()
sl_unit_test(layer_json USES sl_layer_json ${CMAKE_DL_LIBS})
