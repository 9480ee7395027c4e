"""Every way of using shaders in tests/apps/usages is profiled, recorded, swapped and reverted.

The expected numbers follow from the scenarios' sources: see tests/apps/usages/scene.h.
"""

import json
import re
from dataclasses import dataclass, field
from itertools import groupby
from typing import Callable

import pytest

from harness import BUILD, ROOT, validation_ids

USAGE_APP = BUILD / "tests/apps/usage_app"
SHADERS = ROOT / "tests/apps/shaders"
UNSUPPORTED = 77

PIXELS = 37 * 23
LEFT = 10 * 23  # the first ten columns
RIGHT = PIXELS - LEFT
EDIT = 7
STAGES = {"vert": "vertex", "tesc": "tessellation-control", "tese": "tessellation-evaluation",
          "geom": "geometry", "frag": "fragment", "comp": "compute", "task": "task",
          "mesh": "mesh"}

# Debian 12's validation layer, where it is the one at fault. Such a scenario runs without it.
READS_GARBAGE = "it follows the ignored pointer itself, and crashes"
LACKS_COMMAND = "it does not unwrap the handles of a command that is newer than it"


def line(*areas, words=(0, 0, 0, 0)):
    """What usage_app prints for areas of (pixels, red, green, blue, alpha)."""
    colors = " ".join(f"{count}*{r},{g},{b},{a}" for count, r, g, b, a in areas)
    return f"picture {colors} words {' '.join(map(str, words))}"


def drawn(edit, draws=1, pushed=None, boost=0):
    """The whole picture after that many draws of scene.frag."""
    return PIXELS, 5 * draws, pushed or 3 * draws, 2 * draws, (1 + edit) * draws + boost


def dispatched(edit, invocations):
    return 5 * invocations, 3 * invocations, 2 * invocations, (1 + edit) * invocations


@dataclass
class Usage:
    name: str
    # What the app prints, given the value of EDIT in any one of `edits`.
    shows: Callable[[int], str] = lambda edit: line(drawn(edit))
    # Invocations in a frame, by stage: one number for each shader and variant, smallest first.
    counts: dict = field(default_factory=lambda: {"vertex": [3], "fragment": [PIXELS]})
    edits: tuple = ("scene.frag",)
    submissions: int = 1  # that are frames, in each turn of the app's loop
    devices: int = 1
    issued: int = 0  # vertices in a frame, if not as many as are shaded
    rays: int = 0
    newer: bool = False  # needs the newer lavapipe
    optional: bool = False  # even that, or the headers, may lack what it needs
    discrete: bool = False  # needs the pretended GPU
    not_validated: str = ""
    unknown_structs: tuple = ()  # the validation layer's complaints about those newer than it


def draws(name, count, pushed=None, **options):
    return Usage(name, lambda edit: line(drawn(edit, count, pushed)),
                 {"vertex": [3 * count], "fragment": [PIXELS * count]}, **options)


def dispatches(name, count, **options):
    return Usage(name, lambda edit: line((PIXELS, 0, 0, 0, 0), words=dispatched(edit, count)),
                 {"compute": [count]}, ("scene.comp",), **options)


def queried(picture, samples):
    return f"{picture}; samples {samples} vertices 3 compute 0 time passes"


BOTH = ("scene.frag", "scene.vert")
ONE_UNSEEN_DRAW = {"vertex": [6], "fragment": [PIXELS]}
MESH = {"task": [1], "mesh": [3], "fragment": [PIXELS]}
NEWER_FEATURES = ("VUID-VkDeviceCreateInfo-pNext-pNext",)

USAGES = [
    Usage("graphics", edits=BOTH),
    dispatches("compute", 3 * 8),
    Usage("graphics-and-compute", lambda edit: line(drawn(0), words=dispatched(edit, 24)),
          {"vertex": [3], "fragment": [PIXELS], "compute": [24]}, ("scene.comp",)),
    Usage("tessellation", edits=("scene.tesc", "scene.tese", "scene.vert"),
          counts={"vertex": [3], "tessellation-control": [3], "tessellation-evaluation": [3],
                  "fragment": [PIXELS]}),
    Usage("geometry", counts={"vertex": [3], "geometry": [1], "fragment": [PIXELS]},
          edits=("scene.geom",)),
    Usage("variants", lambda edit: line(drawn(edit, 3, boost=10 + 20 + 20)),
          {"vertex": [9], "fragment": [PIXELS, 2 * PIXELS]}),
    Usage("spare-constants", lambda edit: line(drawn(edit, boost=10))),
    dispatches("workgroup-size", 3 * 5),

    draws("derivatives", 2),
    Usage("creation-feedback", lambda edit: f"{line(drawn(edit))}; feedback 1"),
    Usage("early-destruction", lambda edit: line((PIXELS, 5, 3, 3, 1 + edit))),
    Usage("later-pipelines"),
    Usage("pipeline-churn"),

    draws("libraries", 2, edits=BOTH),
    Usage("destroyed-libraries"),
    Usage("optimised-libraries"),
    Usage("nested-libraries"),
    Usage("partial-library", edits=BOTH),
    Usage("inline-modules"),

    Usage("every-set", lambda edit: line((PIXELS, 1 + 3 + 5 + 7, 3, 2 + 4 + 6 + 8, 1 + edit)),
          edits=("sets.frag",)),
    Usage("extra-sets", lambda edit: line((PIXELS, 5 + 16, 3 + 3, 2 + 20, 2 + edit)),
          {"vertex": [6], "fragment": [PIXELS, PIXELS]}),
    Usage("push-descriptors"),
    Usage("push-template"),
    Usage("brief-mappings", discrete=True),

    Usage("imageless-framebuffer"),
    Usage("dynamic-rendering"),
    draws("suspended-rendering", 3),
    Usage("multiview", counts={"vertex": [2 * 3 + 3], "fragment": [PIXELS]}, issued=3 + 3),
    Usage("labelled-passes", lambda edit: line(drawn(edit), words=dispatched(0, 24)),
          {"vertex": [15 * 3], "fragment": [15 * PIXELS], "compute": [24]}),
    Usage("hidden-geometry", counts={"vertex": [4 * 3], "fragment": [PIXELS]}),
    Usage("discard-and-depth", lambda edit: line((LEFT, 5, 3, 2, 1), (RIGHT, 0, 3, 0, 1 + edit)),
          {"vertex": [6], "fragment": [LEFT, PIXELS]}, ("holes.frag",)),
    Usage("tiny-triangles", lambda edit: line((PIXELS, 2, 3, 0, 1 + edit)),
          {"vertex": [3 * PIXELS], "fragment": [PIXELS]}, ("slope.frag",)),
    Usage("queries", lambda edit: queried(line(drawn(edit)), PIXELS)),
    Usage("queries-and-discard",
          lambda edit: queried(line((LEFT, 0, 0, 0, 0), (RIGHT, 0, 3, 0, 1 + edit)), RIGHT),
          edits=("holes.frag",)),

    *(draws(name, 4, pushed=1 + 2 + 3 + 4)
      for name in ("secondaries", "reused-secondaries", "dynamic-secondaries", "threads")),
    Usage("inherited-queries", lambda edit: f"{line(drawn(edit, 4, 1 + 2 + 3 + 4))}; vertices 12",
          {"vertex": [12], "fragment": [4 * PIXELS]}, discrete=True),
    Usage("one-time-buffers"),
    Usage("pool-resets"),
    Usage("indirect-draw", lambda edit: line((LEFT, 0, 0, 0, 255), (RIGHT, 5, 3, 2, 1 + edit)),
          edits=("attribute.vert",)),
    draws("multi-draw", 2),

    Usage("submit2"),
    Usage("idle-submissions"),
    Usage("two-queues", discrete=True),
    dispatches("async-compute", 3 * 8, submissions=2, discrete=True),
    Usage("in-flight", submissions=3),
    Usage("wait-before-signal", submissions=3),

    Usage("two-devices", devices=2),
    Usage("two-instances", devices=2),
    Usage("second-start"),
    Usage("read-only-features"),
    Usage("read-only-extension-features"),
    Usage("every-feature"),

    Usage("garbage-in-unused-states"),
    Usage("garbage-in-viewports"),
    Usage("garbage-in-descriptors"),
    Usage("garbage-in-pushed-writes"),
    Usage("garbage-without-attachments", counts=ONE_UNSEEN_DRAW, edits=("scene.vert",)),
    Usage("garbage-under-discard", counts=ONE_UNSEEN_DRAW, edits=("scene.vert",),
          not_validated=READS_GARBAGE),
    Usage("garbage-in-vertex-input", not_validated=READS_GARBAGE),
    Usage("garbage-in-blending", not_validated=READS_GARBAGE),
    Usage("garbage-outside-subsets", edits=BOTH, not_validated=READS_GARBAGE),
    Usage("garbage-with-mesh", counts=MESH, newer=True, not_validated=READS_GARBAGE),

    Usage("newer-features", newer=True, unknown_structs=NEWER_FEATURES),
    draws("newer-command", 1, pushed=9, newer=True, not_validated=LACKS_COMMAND),
    Usage("descriptor-buffer", newer=True),
    Usage("mesh", counts=MESH, edits=("scene.frag", "scene.mesh", "scene.task"), newer=True),
    Usage("ray-tracing", lambda edit: line(drawn(edit), words=(4 * 3, 0, 0, 0)), newer=True,
          rays=4 * 3),
    Usage("shader-objects", edits=BOTH, newer=True, optional=True, not_validated=LACKS_COMMAND),
]

# A layer built with older headers cannot copy these. They have tests of their own.
TOO_NEW = "newer than Shadeline's Vulkan headers"
BEYOND_THE_HEADERS = [
    Usage("newer-pipeline-struct", newer=True,
          unknown_structs=(*NEWER_FEATURES, "VUID-VkGraphicsPipelineCreateInfo-pNext-pNext")),
    draws("newer-command-once", 1, pushed=9, newer=True, not_validated=LACKS_COMMAND),
]

BY_NAME = {usage.name: usage for usage in USAGES + BEYOND_THE_HEADERS}


class Scenario:
    """A usage in the hands of a user. It first runs alone, which shows that the app is sound."""

    def __init__(self, request, user, usage):
        self.user, self.usage = user, usage
        self.app = None
        if usage.newer:
            request.getfixturevalue("newer_lavapipe")
        if not usage.not_validated:
            user.validate()
        if usage.discrete:
            user.pretend_discrete()
        alone = user.execute(USAGE_APP, usage.name, "--frames", 2, status=None)
        if alone.returncode == UNSUPPORTED and usage.optional:
            pytest.skip(alone.stderr.strip())
        assert alone.returncode == 0, alone.stdout + alone.stderr
        # The old lavapipe overcounts this statistic, so the driver's own figure is the reference.
        _, word, count = alone.stdout.partition(" fragments ")
        self.statistic = word + count.strip()
        self.check_output(alone.stdout + alone.stderr, [0])

    def shows(self, edit):
        return self.usage.shows(edit) + self.statistic

    def check_output(self, output, edits):
        """Each device has shown the pictures of these edits in turn, and no frame was different."""
        assert validation_ids(output) <= set(self.usage.unknown_structs), output
        frames = [text.split(" | ") for text in output.splitlines() if text.startswith("picture")]
        shown = [[picture for picture, _ in groupby(device)] for device in zip(*frames)]
        assert shown == [[self.shows(edit) for edit in edits]] * self.usage.devices, output

    def counts(self, frames):
        return {stage: [count * frames * self.usage.devices for count in counts]
                for stage, counts in self.usage.counts.items()}

    def start(self):
        self.app = self.user.start("run", "--", USAGE_APP, self.usage.name, "--frames", 0)
        self.app.wait_for("picture")

    def picture(self):
        """What the app draws from now on."""
        pongs = self.app.output().count("pong")
        self.app.send("ping")
        self.app.wait_for("pong", pongs + 1)
        last = [text for text in self.app.output().splitlines() if text.startswith("picture")][-1]
        picture, = set(last.split(" | "))
        return picture

    def stop(self):
        self.app.send("quit")
        assert self.app.wait() == 0, self.app.output()
        return self.app.output()

    def shader(self, source):
        """The ID of the shader that was built from this source."""
        ids = [shader["id"] for shader in self.user.shaders(stage_of(source))]
        if len(ids) > 1:
            # Where there are two, one is scene.frag, and only that has a texture.
            textured = source == "scene.frag"
            ids = [each for each in ids
                   if ("sampler2D" in self.user.run("source", each).stdout) == textured]
        only, = ids
        return only

    def edited(self, source):
        text = (SHADERS / source).read_text()
        assert text.count("EDIT = 0u") == 1
        return self.user.write(source, text.replace("EDIT = 0u", f"EDIT = {EDIT}u"))


def stage_of(source):
    return STAGES[source.split(".")[1]]


def invocations(profile):
    counts = {}
    for shader in sorted(profile["shaders"], key=lambda shader: shader["invocations"]):
        counts.setdefault(shader["stage"], []).append(shader["invocations"])
    return counts


def check_whole_run(scenario, turns=3):
    done = scenario.user.run("profile", "--json", "--", USAGE_APP, scenario.usage.name,
                             "--frames", turns)
    scenario.check_output(done.stderr, [0])
    profile = json.loads(done.stdout)
    frames = turns * scenario.usage.submissions
    assert invocations(profile) == scenario.counts(frames)
    assert profile["frames"] == frames


def check_frame(scenario, frame):
    """No scenario's draw has indices, so it shades the vertices that it issues, once a view."""
    usage = scenario.usage
    if usage.name == "newer-command" and not headers_have_maintenance6(scenario.user):
        assert frame["passes"] == [] and any(TOO_NEW in note for note in frame["notes"])
        return
    draws = [draw for each in frame["passes"] for draw in each["draws"]]
    counts = {stage: sum(counts) for stage, counts in usage.counts.items()}
    assert sum(draw["vertices"] for draw in draws) == (usage.issued or counts.get("vertex", 0))
    launched = sum(draw.get("invocations", 0) for draw in draws)
    assert launched == counts.get("compute", 0) + usage.rays
    assert invocations(frame["profile"]) == usage.counts


def check_recording(scenario):
    done = scenario.user.run("frame", "--json", "--", USAGE_APP, scenario.usage.name,
                             "--frames", 20)
    scenario.check_output(done.stderr, [0])
    check_frame(scenario, json.loads(done.stdout))


def check_running_profile(scenario, source, shader):
    profile = scenario.user.json("profile", shader, "--frames", 3, "--timed-frames", 3)
    assert profile["frames"] == 3
    for each in profile["shaders"]:
        if scenario.usage.name == "newer-command" and not headers_have_maintenance6(scenario.user):
            assert TOO_NEW in each["untimed"]
        else:
            assert each["pass_time"]["frames"] == 3 and each["pass_time"]["min_ms"] > 0
    stage = stage_of(source)
    expected = scenario.counts(3)[stage]
    if len(scenario.user.shaders(stage)) > 1:
        expected = expected[-1:]  # the table edits the one that runs most
    assert invocations(profile) == {stage: expected}


def check_live_editing(scenario):
    scenario.start()
    scenario.user.shaders()
    check_frame(scenario, scenario.user.json("frame", "--frames", 1))
    for source in scenario.usage.edits:
        shader = scenario.shader(source)
        check_running_profile(scenario, source, shader)
        scenario.user.run("swap", shader, scenario.edited(source), "--wait")
        assert scenario.picture() == scenario.shows(EDIT)
        scenario.user.run("revert", shader, "--wait")
        assert scenario.picture() == scenario.shows(0)
    scenario.check_output(scenario.stop(), [0] + [EDIT, 0] * len(scenario.usage.edits))


def test_every_scenario_is_tested(user):
    assert sorted(user.execute(USAGE_APP).stdout.split()) == sorted(BY_NAME)


def test_validation_is_below_the_layer(user):
    """Otherwise it would see only the app's own calls, and the tests here would prove little."""
    user.validate()
    user.env["VK_LOADER_DEBUG"] = "layer"
    log = user.run("run", "--", USAGE_APP, "graphics").stderr
    chain = log.split("vkCreateDevice layer callstack")[1].split("<Device>")[0].lower()
    assert chain.index("shadeline") < chain.index("vk_layer_khronos_validation")


@pytest.mark.parametrize("usage", USAGES, ids=lambda usage: usage.name)
def test_usage(request, user, usage):
    scenario = Scenario(request, user, usage)
    check_whole_run(scenario)
    check_recording(scenario)
    check_live_editing(scenario)


@pytest.mark.parametrize("name", ["hidden-geometry", "discard-and-depth", "queries",
                                  "queries-and-discard"])
def test_depth_tests_where_stores_make_them_late(request, user, newer_lavapipe, name):
    """Only the newer lavapipe, like a GPU, stops testing early for a shader with stores."""
    check_whole_run(Scenario(request, user, BY_NAME[name]))


@pytest.mark.parametrize("name", ["in-flight", "wait-before-signal"])
def test_thousands_of_overlapping_submissions_are_each_counted_once(request, user, name):
    """Long enough for the layer's own thread to meet the app's at every point of its loop."""
    check_whole_run(Scenario(request, user, BY_NAME[name]), turns=1000)


def test_an_edit_holds_for_later_pipelines_and_can_be_profiled(request, user):
    scenario = Scenario(request, user, BY_NAME["later-pipelines"])
    scenario.start()
    shader = scenario.shader("scene.frag")
    user.run("swap", shader, scenario.edited("scene.frag"), "--wait")
    scenario.app.send("more")
    assert scenario.picture() == line(drawn(EDIT, 2))
    assert invocations(user.json("profile", shader)) == {"fragment": [2 * PIXELS]}
    assert scenario.picture() == line(drawn(EDIT, 2))
    listed, = user.shaders("fragment")
    assert (listed["swapped"], listed["pipelines"]) == (True, 2)

    user.run("revert", shader, "--wait")
    assert scenario.picture() == line(drawn(0, 2))
    output = scenario.stop()
    assert line((PIXELS, 10, 6, 4, 2 + EDIT)) not in output, "one of two pipelines had the edit"
    assert not validation_ids(output), output


def test_ray_tracing_shaders_are_listed_as_unsupported(request, user):
    scenario = Scenario(request, user, BY_NAME["ray-tracing"])
    scenario.start()
    user.shaders("fragment")
    rays, = [shader for shader in user.shaders() if shader.get("unsupported")]
    assert rays["stage"] == "ray-tracing"
    refusal = user.run("swap", rays["id"], BUILD / "tests/apps/shaders/scene.rgen.spv", status=1)
    assert "ray tracing" in refusal.stderr
    scenario.check_output(scenario.stop(), [0])


def headers_have_maintenance6(user):
    return int(user.execute(USAGE_APP, "--headers").stdout) >= 274


def test_doctor_says_what_to_do_about_a_driver_that_is_newer_than_the_headers(request, user):
    def is_told_if_needed():
        driver = int(re.search(r"apiVersion.*\d\.\d\.(\d+)",
                               user.execute("vulkaninfo", "--summary").stdout)[1])
        is_newer = driver > int(user.execute(USAGE_APP, "--headers").stdout)
        return ("SHADELINE_VULKAN_PREFIX" in user.run("doctor").stdout) == is_newer

    assert is_told_if_needed()
    request.getfixturevalue("newer_lavapipe")
    assert is_told_if_needed()


def test_a_pipeline_that_cannot_be_copied_passes_through_and_the_user_is_told(request, user):
    scenario = Scenario(request, user, BY_NAME["newer-pipeline-struct"])
    if headers_have_maintenance6(user):
        check_live_editing(scenario)
        return
    scenario.start()
    listed, = user.shaders("fragment")
    assert TOO_NEW in listed["unsupported"]
    assert TOO_NEW in user.run("swap", listed["id"], scenario.edited("scene.frag"), status=1).stderr
    assert TOO_NEW in user.run("profile", listed["id"], status=1).stderr
    assert scenario.picture() == scenario.shows(0)
    scenario.check_output(scenario.stop(), [0])


def test_a_buffer_that_cannot_be_replayed_runs_as_it_is_and_the_user_is_told(request, user):
    scenario = Scenario(request, user, BY_NAME["newer-command-once"])
    check_whole_run(scenario)  # counting from the start needs no replay
    if headers_have_maintenance6(user):
        check_live_editing(scenario)
        return
    scenario.start()
    shader = scenario.shader("scene.frag")
    assert TOO_NEW in user.run("profile", shader, status=1).stderr
    note, = user.json("swap", shader, scenario.edited("scene.frag"))["notes"]
    assert TOO_NEW in note
    assert scenario.picture() == scenario.shows(0)
    scenario.check_output(scenario.stop(), [0])
