"""A driver's statistics, from RADV without a GPU, against what pretend_layer.c reads from it when
draw_app runs without Shadeline."""

import json
import re
from pathlib import Path

import pytest

from harness import BUILD, EXAMPLES

DRAW_APP = BUILD / "tests/apps/draw_app"
STAGE_BITS = {"vertex": 0x1, "fragment": 0x10, "compute": 0x20}
RADV = next(Path("/usr/share/vulkan/icd.d").glob("radeon_icd*.json"), None)

# These do not depend on the descriptor layout or the format of the picture.
RESOURCES = ("VGPRs", "Spilled VGPRs", "Scratch size", "Subgroups per SIMD")

pytestmark = pytest.mark.skipif(not RADV, reason="needs Mesa's RADV")


def hungry(stage, vectors):
    """A shader that keeps this many vectors alive round a loop."""
    head, seed, result = {
        "vertex": ("layout(location = 0) out vec4 passed;", "float(gl_VertexIndex)",
                   "gl_Position = vec4(seed); passed"),
        "fragment": ("layout(location = 0) in vec2 uv; layout(location = 0) out vec4 color;",
                     "uv.x + uv.y", "color"),
        "compute": ("layout(local_size_x = 64) in; layout(binding = 1) buffer B { vec4 sums[]; };",
                    "float(gl_GlobalInvocationID.x)", "sums[gl_GlobalInvocationID.x]"),
    }[stage]
    names = [f"v{n}" for n in range(vectors)]
    start = "".join(f"vec4 {name} = seed * vec4(1.{n}1, 2.{n}1, 3.{n}1, 4.{n}1);\n"
                    for n, name in enumerate(names))
    turn = "".join(f"{name} = {name} * {names[n - 1]}.yzwx + 0.5;\n"
                   for n, name in enumerate(names))
    return (f"#version 450\n{head}\nvoid main() {{\nfloat seed = {seed};\n{start}"
            f"for (float i = 0.0; i < seed; i++) {{\n{turn}}}\n"
            f"{result} = {' + '.join(names)};\n}}\n")


def pretend(user):
    """Has the user's apps run on a Radeon that is not there."""
    user.load_test_layer("pretend")
    user.env.update(VK_ICD_FILENAMES=str(RADV), RADV_FORCE_FAMILY="navi21")


def read_by_layer(user, stage, *arguments):
    output = user.execute("env", "PRETEND_PRINT=1", DRAW_APP, "--vulkan", "1.1", *arguments).stdout
    rows = re.findall(r"^statistic\t(\d+)\t(.+)\t(\d+)$", output, re.MULTILINE)
    return {name: int(value) for bits, name, value in rows if int(bits) & STAGE_BITS[stage]}


def statistics(shader):
    program, = shader["driver"]["programs"]
    return {each["name"]: int(each.get("text", each["value"])) for each in program["statistics"]}


def reader(user):
    return user.compile("reader.frag", """#version 450
layout(location = 0) in vec4 passed;
layout(location = 0) out vec4 color;
void main() { color = passed; }
""")


@pytest.mark.parametrize("stage, vectors", [("vertex", 12), ("fragment", 20), ("compute", 80)])
def test_analyze_gives_what_an_apps_pipeline_has(user, stage, vectors):
    module = user.compile(f"hungry.{stage[:4]}", hungry(stage, vectors))
    shader, = user.json("analyze", "--driver-stats", module)["shaders"]
    assert shader["driver"]["absent"] and "radv" in shader["driver"]["driver"]
    assert "code" not in shader and "machine_code" not in shader["driver"]["programs"][0]

    pretend(user)
    partner = ("--fragment", reader(user)) if stage == "vertex" else ()
    expected = read_by_layer(user, stage, f"--{stage}", module, *partner)
    found = statistics(shader)
    assert [found[name] for name in RESOURCES] == [expected[name] for name in RESOURCES]
    assert found["VGPRs"] >= min(4 * vectors, 256)
    assert (found["Spilled VGPRs"] > 0) == (4 * vectors > 256)


@pytest.mark.parametrize("stage", ["fragment", "compute"])
def test_profile_gives_the_figures_of_the_shader_without_counters(user, stage):
    pretend(user)
    arguments = (f"--{stage}", user.compile(f"hungry.{stage[:4]}", hungry(stage, 9), "-g"))
    expected = read_by_layer(user, stage, *arguments)
    report = user.json("profile", "--", DRAW_APP, *arguments)
    shader, = (shader for shader in report["shaders"] if shader["stage"] == stage)
    found = statistics(shader)
    for figures in (found, expected):
        del figures["Driver pipeline hash"]
    assert found == expected
    assert shader["driver"]["device"] == report["device"] and not shader["driver"]["absent"]


def test_a_device_without_the_extension_adds_nothing(user):
    assert all("driver" not in shader for shader in user.json("profile", "--", DRAW_APP)["shaders"])


def test_machine_code_shows_16_bit_arithmetic_and_keeps_every_varying(user):
    user.write("half.frag", """#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
layout(location = 0) in vec2 a;
layout(location = 0, component = 2) in float b;
layout(location = 1) flat in uvec2 c;
layout(location = 0) out vec2 color;
void main() { color = vec2(f16vec2(a) * float16_t(b) + f16vec2(c)); }
""")
    user.write("mesh.vert", """#version 450
layout(location = 0) in mat2 turn;
layout(location = 2) in ivec3 cell;
layout(location = 0) out Block { vec2 place[2]; flat int id; } block;
void main() {
    block.place[0] = turn[0];
    block.place[1] = sin(turn[1]);
    block.id = cell.z;
    gl_Position = vec4(cell, 1.0);
}
""")
    user.validate()
    done = user.run("analyze", "--machine-code", "--json", "half.frag", "mesh.vert")
    assert "Validation" not in done.stdout + done.stderr
    code = {shader["stage"]: shader["driver"]["programs"][0]["machine_code"]
            for shader in json.loads(done.stdout)["shaders"]}
    assert re.search(r"v_(pk_)?(fma|fmac|mul)\w*_f16", code["fragment"])
    assert len(set(re.findall(r"attr\d\.[xyzw]", code["fragment"]))) == 5
    assert code["vertex"].count("v_sin_f32") == 2


def test_the_text_labels_the_figures_as_the_drivers(user):
    text = user.run("analyze", "--driver-stats", EXAMPLES / "water.frag").stdout
    assert re.search(r"driver's own figures, .* \(radv .*, compiling without that GPU\)", text)
    assert re.search(r"Fragment Shader in subgroups of 64: .*VGPRs \d+", text)
    assert "Branches" not in text and "s_endpgm" not in text
    text = user.run("analyze", "--machine-code", "--all", EXAMPLES / "water.frag").stdout
    assert "Branches" in text and "s_endpgm" in text


def test_a_stage_that_cannot_stand_alone_gets_a_note(user):
    shaders = BUILD / "tests/apps/shaders"
    report = user.json("analyze", "--driver-stats", shaders / "scene.geom.spv",
                       shaders / "scene.comp.spv")
    by_stage = {shader["stage"]: shader for shader in report["shaders"]}
    assert "driver" in by_stage["compute"] and "driver" not in by_stage["geometry"]
    assert any("profile it in its app" in note for note in by_stage["geometry"]["notes"])


def test_a_driver_that_aborts_costs_only_its_figures(user):
    user.env["RADV_FORCE_FAMILY"] = "nonesuch"
    done = user.run("analyze", "--driver-stats", EXAMPLES / "water.frag", status=1)
    assert "cycles" in done.stdout and "RADV_FORCE_FAMILY=nonesuch" in done.stderr


def test_without_a_driver_the_report_comes_with_an_error_that_names_the_cure(user):
    user.env.update(XDG_DATA_DIRS=str(user.folder), XDG_CONFIG_DIRS=str(user.folder))
    done = user.run("analyze", "--driver-stats", EXAMPLES / "water.frag", status=1)
    assert "cycles" in done.stdout
    assert "VK_KHR_pipeline_executable_properties" in done.stderr
    assert "mesa-vulkan-drivers" in done.stderr
