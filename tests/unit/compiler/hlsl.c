/* HLSL. The expected bindings, locations and offsets follow DXC's documented SPIR-V mapping. */
#include "tests/unit/compiler/support.h"

#include "compiler/validate.h"

#define PIXEL(value) "float4 main(float2 uv : TEXCOORD0) : SV_Target { return " value "; }\n"

static const char two_stages[] = "struct V { float4 p : SV_POSITION; float2 uv : TEXCOORD0; };\n"
                                 "V make(float4 p) { V v; v.p = p; v.uv = p.xy; return v; }\n"
                                 "V Vertices(float4 p : POSITION) { return make(p); }\n"
                                 "// float4 main() : SV_Target {}\n"
                                 "void Pixels(V v, out float4 c : SV_Target0) { c = v.p; }\n";

static void hlsl_is_told_by_name_or_content(void **state) {
    static const char *const paths[] = {"a.ps.hlsl", "a.hlsl", "a.frag", "a.txt"};
    for (size_t i = 0; i < SL_COUNT(paths); i++) {
        sl_compilation result =
            compiled(*state, FILES(TEXT(paths[i], "\n" PIXEL("sin(uv.x)"))), NO_OPTIONS);
        assert_int_equal(result.language, SL_LANGUAGE_HLSL);
        assert_int_equal(result.shader.stage, SL_STAGE_FRAGMENT);
        assert_string_equal(place_of(*state, result.shader.spirv, " Sin "),
                            sl_format(*state, "%s:2", paths[i]));
    }
}

static void the_entry_point_is_found_when_it_is_obvious(void **state) {
    const test_file *files = FILES(TEXT("a.hlsl", two_stages));
    assert_contains(refused(*state, files, NO_OPTIONS, SL_ERROR_AMBIGUOUS),
                    ": Vertices (vertex), Pixels (fragment)");
    assert_string_equal(compiled(*state, files, OPTIONS(.stage = SL_STAGE_VERTEX)).shader.entry,
                        "Vertices");
    assert_int_equal(compiled(*state, files, OPTIONS(.entry = "Pixels")).shader.stage,
                     SL_STAGE_FRAGMENT);
    assert_string_equal(compiled_text(*state, "a.ps.hlsl", two_stages).entry, "Pixels");
    assert_contains(refused(*state, files, OPTIONS(.entry = "Pixel"), SL_ERROR_NOT_FOUND),
                    "Pixels (fragment)");

    sl_shader kernel = compiled_text(*state, "a.hlsl", "[numthreads(8, 8, 1)] void Blur() {}");
    assert_string_equal(kernel.entry, "Blur");
    assert_int_equal(kernel.stage, SL_STAGE_COMPUTE);
}

static void registers_and_packing_are_those_of_dxc(void **state) {
    const char *listing = disassembled(
        *state,
        compiled_text(*state, "a.hlsl",
                      "cbuffer U : register(b2, space1) { float a; float3 b; float4x4 m; }\n"
                      "Texture2D t : register(t5); [[vk::binding(3, 2)]] SamplerState s;\n" PIXEL(
                          "mul(m, t.Sample(s, uv)) * a"))
            .spirv);
    assert_contains(listing, "OpDecorate %_ DescriptorSet 1\n");
    assert_contains(listing, "OpDecorate %_ Binding 2\n");
    assert_contains(listing, "OpDecorate %t DescriptorSet 0\n");
    assert_contains(listing, "OpDecorate %t Binding 5\n");
    assert_contains(listing, "OpDecorate %s DescriptorSet 2\n");
    assert_contains(listing, "OpDecorate %s Binding 3\n");
    assert_contains(listing, "OpMemberDecorate %U 1 Offset 4");
    assert_contains(listing, "OpMemberDecorate %U 2 RowMajor");
    assert_contains(listing, "OpDecorate %uv_1 Location 0");
}

static void push_constants_stay_push_constants(void **state) {
    static const char *const declarations[] = {
        "[[vk::push_constant]] cbuffer C { P pc; };",
        "[[vk::push_constant]] P pc;",
        "[[vk::push_constant]]\nP pc;",
        "[[ vk :: push_constant ]] P pc;",
        "[[vk::push_constant]] ConstantBuffer<P> pc;",

        "#define PUSH(T, name) [[vk::push_constant]] T name\nPUSH(P, pc);",
    };
    for (size_t i = 0; i < SL_COUNT(declarations); i++) {
        const char *text =
            sl_format(*state, "struct P { float a; float3 b; [[vk::offset(64)]] int c; };\n%s\n%s",
                      declarations[i], PIXEL("pc.b.xyzz * pc.a"));
        const char *listing = disassembled(*state, compiled_text(*state, "a.hlsl", text).spirv);
        assert_contains(listing, "OpTypePointer PushConstant");
        assert_contains(listing, "OpMemberDecorate %P 1 Offset 4");
        assert_contains(listing, "OpMemberDecorate %P 2 Offset 64");
        assert_contains(listing, i ? "OpDecorate %P Block" : "OpDecorate %C Block");
        assert_lacks(listing, "OpTypePointer Uniform");
    }
    const char *hidden =
        "struct P { float a; };\n#define PUSH [[vk::push_constant]]\nPUSH P pc;\n" PIXEL("pc.a");
    assert_contains(refused(*state, FILES(TEXT("a.hlsl", hidden)), NO_OPTIONS, SL_ERROR_COMPILE),
                    "[[vk::push_constant]] Type name");
}

static void only_what_needs_it_is_legalised(void **state) {
    sl_shader plain = compiled_text(*state, "a.hlsl",
                                    "float wave(float x) { return sin(x); }\n" PIXEL("wave(uv.x)"));
    assert_contains(disassembled(*state, plain.spirv), "OpFunctionCall %float %wave");

    sl_spirv legalised =
        compiled(*state,
                 FILES(TEXT("a.hlsl", "#include \"b.hlsli\"\nTexture2D t; SamplerState s;\n" PIXEL(
                                          "exp(look(t, s, uv))")),
                       TEXT("b.hlsli", "float4 look(Texture2D t, SamplerState s, float2 uv) {\n"
                                       "    return t.Sample(s, uv * SCALE);\n}\n")),
                 OPTIONS(.defines = STRINGS("SCALE=2")))
            .shader.spirv;
    assert_lacks(disassembled(*state, legalised), "OpVariable %_ptr_Function");
    assert_string_equal(place_of(*state, legalised, "OpImageSample"), "b.hlsli:2");
    assert_string_equal(place_of(*state, legalised, " Exp "), "a.hlsl:3");
}

static void unused_inputs_are_dropped(void **state) {
    sl_shader shader = compiled_text(*state, "a.hlsl",
                                     "struct V { float3 a : A; float2 b : B; };\n"
                                     "float4 main(V v) : SV_Target { return v.b.x; }\n");
    const char *listing = disassembled(*state, shader.spirv);
    assert_contains(listing, "\"main\" %v_b %_entryPointOutput\n");
    assert_contains(listing, "OpDecorate %v_b Location 1");
    sl_error error;
    assert_succeeds(sl_validate(shader.spirv, NULL, &error), error);
}

static void errors_have_their_lines(void **state) {
    assert_string_equal(
        refused(*state, FILES(TEXT("a.hlsl", "\n\n" PIXEL("nope"))), NO_OPTIONS, SL_ERROR_COMPILE),
        "a.hlsl:3: error: 'nope': unknown variable");
    assert_contains(refused(*state, FILES(TEXT("a.hlsl", "\nvoid f( {\n" PIXEL("1"))), NO_OPTIONS,
                            SL_ERROR_COMPILE),
                    "a.hlsl:2: error: expected");
    const char *views = "float4 main(uint view : SV_ViewID) : SV_Target { return view; }";
    assert_contains(refused(*state, FILES(TEXT("a.hlsl", views)), NO_OPTIONS, SL_ERROR_COMPILE),
                    "does not know SV_ViewID");
}

int run_hlsl_tests(void) {
    const struct CMUnitTest tests[] = {
        TEST(hlsl_is_told_by_name_or_content),
        TEST(the_entry_point_is_found_when_it_is_obvious),
        TEST(registers_and_packing_are_those_of_dxc),
        TEST(push_constants_stay_push_constants),
        TEST(only_what_needs_it_is_legalised),
        TEST(unused_inputs_are_dropped),
        TEST(errors_have_their_lines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
