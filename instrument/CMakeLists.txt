add_custom_command(OUTPUT grammar.c
    COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/ir/generate_grammar.py
            ${spirv_grammar} grammar.c
    DEPENDS ir/generate_grammar.py ${spirv_grammar})

sl_part(instrument
    SOURCES grammar.c
            cost/algebra.c cost/fuse.c cost/graph.c cost/lines.c cost/lower.c
            cost/lower_arithmetic.c cost/lower_glsl.c cost/lower_image.c cost/lower_matrix.c
            cost/lower_memory.c cost/lower_values.c cost/model.c cost/optimise.c cost/slots.c
            cost/surcharges.c cost/unroll.c
            cost/advice/advice.c cost/advice/arithmetic.c cost/advice/divergence.c
            cost/advice/naming.c cost/advice/narrow.c cost/advice/repeats.c cost/advice/uniform.c
            ir/binary.c ir/builder.c ir/call_tree.c ir/debug_info.c ir/dominance.c ir/flow.c
            ir/module.c ir/number.c ir/source_files.c ir/source_map.c ir/source_write.c
            passes/counters.c passes/denormalise.c passes/divergence.c passes/early_tests.c
            passes/executions.c passes/flush.c passes/guard.c passes/heat.c passes/normalise.c
            passes/plan.c passes/probe.c passes/probe_names.c passes/probe_nests.c
            passes/probe_sites.c passes/scratch.c passes/totals.c
            passes/half/compare.c passes/half/cut.c passes/half/discards.c passes/half/emit.c
            passes/half/forms.c passes/half/forward.c passes/half/gauges.c passes/half/import.c
            passes/half/narrower.c passes/half/outputs.c passes/half/places.c
            passes/half/range_report.c passes/half/ranges.c passes/half/renewal.c
            passes/half/repeats.c passes/half/rewrite.c passes/half/shadow.c passes/half/stores.c
            passes/half/uses.c passes/half/web.c passes/half/widths.c
    USES sl_base m)
target_include_directories(sl_instrument SYSTEM PUBLIC ${spirv_headers_include_dir})

foreach(model adreno ampere apple-m1 mali-valhall rdna2)
    configure_file(cost/models/${model}.json ${SL_SHARE_DIR}/models/${model}.json COPYONLY)
endforeach()
