add_custom_command(
    OUTPUT tables.c
    COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/generate_tables.py ${spirv_grammar}
            ${vulkan_registry} tables.c
    DEPENDS generate_tables.py ${spirv_grammar} ${vulkan_registry})

sl_part(compiler
    SOURCES binary.c compile.c fields.c fingerprint.c generator.c interface.c likeness.c parse.c
            prebuilt.c validate.c writer.c
            decompile/decompile.c decompile/polish.c decompile/readable.c decompile/rebuild.c
            decompile/stand_in.c
            fit/fit.c fit/members.c fit/modes.c fit/resources.c fit/varyings.c
            ${CMAKE_CURRENT_BINARY_DIR}/tables.c
            patch/declare.c patch/diff.c patch/lower.c patch/needs.c patch/uses.c
            reflect/names.c reflect/reflect.c reflect/resources.c reflect/scan.c reflect/types.c
            reflect/varyings.c
            source/annotate.c source/build.c source/decode.c source/diagnose.c source/files.c
            source/glsl.c source/glslang.cpp source/hlsl.c source/legalise.c source/mend.c
            source/names.c source/push_constants.c source/shadertoy.c source/shadertoy_passes.c
            source/tokens.c
    USES sl_base sl_xxhash ${glslang_libraries} PkgConfig::spirv_tools PkgConfig::spirv_cross
         Threads::Threads m)
target_include_directories(sl_compiler SYSTEM PRIVATE ${glslang_include_dir}
                                                      ${spirv_headers_include_dir})

# The libraries have no type information for the classes that the shim derives from.
set_source_files_properties(source/glslang.cpp PROPERTIES COMPILE_OPTIONS -fno-rtti)
