"""What a real GPU needs and lavapipe forgives. tests/apps/discrete says what is pretended."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest

from harness import validation_ids
from scenes import DRAW_APP, Scene
from test_frame_insights import FRAME_APP
from test_usages import (BY_NAME, PIXELS, USAGE_APP, Scenario, check_frame, check_recording,
                         check_whole_run, invocations)

PASS_MILLISECONDS = 10000 * 52e-6

pytestmark = pytest.mark.usefixtures("quick_driver")


def scenario_on(request, user, name, *traits):
    scenario = Scenario(request, user, replace(BY_NAME[name], discrete=True))
    user.env["DISCRETE"] = " ".join(traits)
    return scenario


def profile_launch(user, *app, options=()):
    """The profile, and what the app printed, in which the validation layer has found nothing."""
    done = user.run("profile", "--json", *options, "--", *app)
    assert not validation_ids(done.stderr), done.stderr
    return json.loads(done.stdout), done.stderr


def test_validation_sees_the_pretended_device(user):
    user.validate()
    user.pretend_discrete()
    user.env["VK_LOADER_DEBUG"] = "layer"
    log = user.run("run", "--", USAGE_APP, "graphics").stderr
    chain = log.split("vkCreateDevice layer callstack")[1].split("<Device>")[0]
    layers = ["VK_LAYER_SHADELINE_profiler", "VK_LAYER_KHRONOS_validation",
              "VK_LAYER_TEST_discrete"]
    assert sorted(layers, key=chain.index) == layers


@pytest.mark.parametrize("traits, in_system_memory", [
    ("", False), ("full-bar uncached", True), ("no-bar no-shaderBufferInt64Atomics", True),
    ("no-shaderInt64", False)])
def test_counts_and_times_with_any_memory(user, traits, in_system_memory):
    user.validate()
    user.pretend_discrete(traits)
    profile, _ = profile_launch(user, USAGE_APP, "graphics-and-compute", "--frames", 0x7fff,
                                options=("--frames", 2, "--timed-frames", 2))
    assert invocations(profile) == {"vertex": [6], "fragment": [2 * PIXELS], "compute": [48]}
    assert ["system memory" in note for note in profile["notes"]] == [True] * in_system_memory
    for shader in profile["shaders"]:
        assert shader["pass_time"]["median_ms"] == pytest.approx(PASS_MILLISECONDS)


def test_a_heat_map_that_is_larger_than_the_mappable_heap(user):
    user.validate()
    user.pretend_discrete()
    profile, _ = profile_launch(user, DRAW_APP, "--size", "1040x1024", "--frames", 1000,
                                options=("--frames", 1, "--timed-frames", 0, "--overdraw",
                                         "overdraw.png"))
    assert (user.folder / "overdraw.png").exists(), profile["notes"]


def test_a_queue_without_timestamps_is_named(request, user):
    scenario = scenario_on(request, user, "async-compute", "untimed-compute")
    scenario.start()
    shader, = user.json("profile", scenario.shader("scene.comp"), "--frames", 5,
                        "--timed-frames", 2)["shaders"]
    assert shader["invocations"] == 5 * 24
    # A frame is a submission here, and only those of the first queue have a time.
    assert shader["pass_time"]["median_ms"] == pytest.approx(PASS_MILLISECONDS)
    scenario.check_output(scenario.stop(), [0])


def test_queues_that_overtake_each_other_are_counted_once(request, user):
    check_whole_run(scenario_on(request, user, "async-compute"), turns=200)


def test_a_frame_is_the_same_with_any_memory(user):
    def frame():
        done = user.run("frame", "--json", "--skip-frames", 3, "--", FRAME_APP, "--frames", 40,
                        "--waste", "same-value-write")
        assert not validation_ids(done.stderr), done.stderr
        found = json.loads(done.stdout)
        return ([(each["kind"], each["draws"]) for each in found["insights"]],
                [(draw["command"], draw["vertices"], draw.get("vertices_shaded"), draw["cost"])
                 for each in found["passes"] for draw in each["draws"]])

    user.validate()
    on_lavapipe = frame()
    assert on_lavapipe[0] == [("same-value-write", [20])]
    user.pretend_discrete("no-bar uncached")
    assert frame() == on_lavapipe


def test_a_frame_on_a_queue_that_only_computes(request, user, newer_lavapipe):
    """Only this lavapipe has queries around dispatches."""
    check_recording(scenario_on(request, user, "async-compute"))


@pytest.mark.parametrize("trait, message", [
    ("no-bufferDeviceAddress", "bufferDeviceAddress"),
    ("broken-bufferDeviceAddress", "the driver refused"),
    ("no-fragmentStoresAndAtomics", "write no memory")])
def test_a_device_that_cannot_count_is_edited_all_the_same(request, user, trait, message):
    scenario = scenario_on(request, user, "graphics", trait)
    scenario.start()
    shader = scenario.shader("scene.frag")
    assert message in user.run("profile", shader, status=1).stderr
    user.run("swap", shader, scenario.edited("scene.frag"), "--wait")
    assert scenario.picture() == scenario.shows(7)
    scenario.check_output(scenario.stop(), [0, 7])


HALF_BRANCH = """#version 450
%s
layout(local_size_x = 64) in;
layout(binding = 1) buffer Storage { uint words[]; };
void main() {
    if (gl_LocalInvocationIndex %% 2u == 0u) {
        words[gl_LocalInvocationIndex] = %s;
    }
}
"""


def test_lanes_that_a_driver_only_claims_are_not_counted_as_idle(user):
    user.validate()
    user.pretend_discrete("padded")
    blind = user.compile("blind.comp", HALF_BRANCH % ("", "7u"), "-g")
    profile, _ = profile_launch(user, DRAW_APP, "--compute", blind)
    lines = {line["line"]: line["lane_use"] for line in profile["shaders"][0]["lines"]}
    assert (lines[6], lines[7]) == (1, 0.5)

    knowing = user.compile("knowing.comp", HALF_BRANCH % (
        "#extension GL_KHR_shader_subgroup_basic : require", "gl_SubgroupSize"),
        "-g", "--target-env", "vulkan1.1")
    _, output = profile_launch(user, DRAW_APP, "--vulkan", "1.1", "--compute", knowing)
    assert "words 32 0 32 0" in output


def test_equal_pipelines_with_one_handle(user):
    user.pretend_discrete("twins")
    app = user.start("run", "--", DRAW_APP, "--pipelines", 3, "--draws", 3, "--size", "37x23",
                     "--frames", 0)
    app.wait_for("pixel")
    shader, = user.shaders("fragment")
    assert shader["pipelines"] == 1
    assert invocations(user.json("profile", shader["id"])) == {"fragment": [3 * PIXELS]}
    app.send("quit")
    assert app.wait() == 0
    assert app.output().count("pipeline created") == app.output().count("pipeline destroyed")


def order_faults(user, successes, failures):
    user.write("order", f"{successes} {failures}").rename(user.env["DISCRETE_FAULTS"])


def test_every_allocation_of_the_layer_may_fail(request, user):
    """Whichever call it is, the app draws the same, and a count is right or has a note."""
    user.env["DISCRETE_FAULTS"] = str(user.folder / "faults")
    scenario = scenario_on(request, user, "secondaries")
    scenario.start()
    shader = scenario.shader("scene.frag")
    failed = []
    while True:
        order_faults(user, len(failed), 1)
        done = user.run("profile", "--json", shader, "--timed-frames", 1, status=None)
        faults = [line for line in scenario.app.output().splitlines() if line.endswith(" fails")]
        if len(faults) == len(failed):
            break
        failed = faults
        if done.returncode:
            assert re.search("uncounted|missing", done.stderr), failed[-1] + done.stderr
        elif invocations(profile := json.loads(done.stdout)) != {"fragment": [4 * PIXELS]}:
            assert profile["notes"], failed[-1]
    assert {line.split()[1] for line in failed} >= {
        "vkAllocateCommandBuffers", "vkAllocateMemory", "vkBeginCommandBuffer",
        "vkBindBufferMemory", "vkCreateBuffer", "vkCreateFence", "vkCreateGraphicsPipelines",
        "vkCreateQueryPool", "vkCreateShaderModule", "vkEndCommandBuffer", "vkMapMemory",
        "vkQueueSubmit"}

    order_faults(user, 0, 1000)
    assert "refused" in user.run("swap", shader, scenario.edited("scene.frag"), status=1).stderr
    order_faults(user, 0, 0)
    assert invocations(user.json("profile", shader)) == {"fragment": [4 * PIXELS]}
    scenario.check_output(scenario.stop(), [0])


def test_any_pool_or_command_buffer_for_a_frame_may_fail(request, user):
    """The pass is suspended, so its queries are reset in one command buffer and used in others."""
    user.env["DISCRETE_FAULTS"] = str(user.folder / "faults")
    user.env["DISCRETE_FAULTY"] = "CreateQueryPool EndCommandBuffer"
    scenario = scenario_on(request, user, "suspended-rendering")
    scenario.start()
    user.shaders()
    failures = 0
    while scenario.app.output().count(" fails\n") == failures:
        order_faults(user, failures, 1)
        done = user.run("frame", "--json", "--frames", 1, status=None)
        assert done.returncode in (0, 1) and scenario.app.running, done.stderr
        failures += 1
    assert "vkCreateQueryPool fails" in scenario.app.output()
    order_faults(user, 0, 0)
    check_frame(scenario, user.json("frame", "--frames", 1))
    scenario.check_output(scenario.stop(), [0])


@pytest.mark.parametrize("submission", [8, 9])
def test_a_lost_device_leaves_the_frames_before(user, submission):
    """The app's first submission is no frame, and then each is followed by one of the layer's."""
    user.pretend_discrete()
    user.env["DISCRETE_LOSS"] = str(submission)
    profile, output = profile_launch(user, USAGE_APP, "graphics", "--frames", 100)
    assert "returned -4" in output
    assert any("lost" in note for note in profile["notes"]), profile["notes"]
    assert 2 <= profile["frames"] <= 3
    assert invocations(profile)["fragment"] == [profile["frames"] * PIXELS]


def test_an_endless_loop_in_the_player_never_reaches_a_gpu(user, newer_lavapipe):
    """This lavapipe would run it for ever."""
    user.pretend_discrete()
    text = """#version 450
layout(location = 0) out vec4 color;
void main() {
    color = gl_FragCoord;
    while (color.x > 0.0) { color.x = %s; }
}
"""
    user.write("endless.frag", text % "abs(sin(color.x)) + 1.0")
    for command in (["profile"], ["play", "--out", "endless.png"], ["inspect", "--pixel", "1,1"],
                    ["half", "--all"]):
        done = user.run(*command, "endless.frag", "--size", "64x64", status=1)
        assert "endless.frag:5: this loop had not ended after 1048576" in done.stderr
    assert not (user.folder / "endless.png").exists()

    user.write("long.frag", text % "color.x - 1.0")
    assert "after 5 iterations" in user.run("profile", "long.frag", "--loop-limit", 5, "--size",
                                            "8x1", status=1).stderr
    shader, = user.json("profile", "long.frag", "--size", "8x1")["shaders"]
    hits = {line["line"]: line["hits"] for line in shader["lines"]}
    assert hits[5] == sum(x + 2 for x in range(8))
    assert not shader["pass_time"]["guarded"]
    user.run("play", "long.frag", "--size", "8x1", "--out", "long.png")
    assert (user.folder / "long.png").exists()


def test_half_on_a_device_without_it_is_emulated(user):
    user.validate()
    user.pretend_discrete("no-shaderFloat16")
    module = user.compile("thirds.frag", """#version 450
layout(location = 0) out vec4 color;
layout(binding = 0) uniform Uniforms { vec4 numbers; };
void main() { color = vec4(numbers.x * 0.3); }
""", "-g")
    scene = Scene(user, "--fragment", module, "--size", "4x4")
    half = user.json("half", scene.fragment, "--all", "--keep")
    assert half["error"]["max"] == pytest.approx(float(np.float16(0.3)) - 0.3, rel=1e-3)
    assert half["emulated"] and half["kept"] and "16-bit" in half["untimed"]
    assert scene.colour() == (77, 77, 77)
    assert not validation_ids(scene.app.output()), scene.app.output()
