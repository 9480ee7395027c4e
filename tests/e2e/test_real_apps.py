"""Programs from Debian, unchanged, with the validation layer below Shadeline's."""

import json
import re
import shlex
import signal
from dataclasses import dataclass, field

import pytest

from harness import validation_ids, wait_until

# For apps that cannot count their frames. Unlike the clock's, this time is not others' to use up.
BRIEFLY = "prlimit --core=0 --cpu=3:60"
TIMED_OUT = -signal.SIGXCPU
ZINK = {"LIBGL_ALWAYS_SOFTWARE": "1", "MESA_LOADER_DRIVER_OVERRIDE": "zink",
        "GALLIUM_DRIVER": "zink"}
MPV = ("mpv --no-config --vo=gpu-next --gpu-api=vulkan --gpu-context=x11vk "
       "--vulkan-device={device} --quiet av://lavfi:testsrc2=size=320x180")


def ffmpeg(video_filter, input_options="", output_options=""):
    return (f"ffmpeg -nostdin -init_hw_device vulkan {input_options} "
            f"-f lavfi -i testsrc2=size=128x72:rate=10 {output_options} "
            f"-vf format=yuv420p,hwupload,{video_filter},hwdownload,format=yuv420p -f framemd5 -")


@dataclass
class App:
    name: str
    brief: str  # a command that ends by itself
    endless: str
    status: int = 0
    env: dict = field(default_factory=dict)
    # Errors that it raises by itself only in some runs, so that one run alone may not show them.
    racy_errors: tuple = ()


def filtering(name, video_filter):
    return App(name, ffmpeg(video_filter, output_options="-frames:v 10"),
               ffmpeg(video_filter, input_options="-re"))


VKCUBE = App("vkcube", "vkcube --c 30", "vkcube --width 128 --height 128")
FILTERS = [filtering("ffmpeg-gblur", "gblur_vulkan"),
           filtering("ffmpeg-libplacebo", "libplacebo=w=256:h=144")]
APPS = [
    VKCUBE,
    App("vkd3d-gears", f"{BRIEFLY} vkd3d-gears", "vkd3d-gears", TIMED_OUT),
    *FILTERS,
    App("mpv", f"{MPV} --untimed --frames=10", MPV,
        racy_errors=("VUID-vkDestroySemaphore-semaphore-01137",)),
    App("glxgears", f"{BRIEFLY} glxgears", "glxgears", TIMED_OUT, ZINK),
    App("glmark2", "glmark2 -s 128x128 -b shading:shading=phong:duration=0.2",
        "glmark2 -s 128x128 -b shading:shading=phong:duration=600", env=ZINK),
]


@pytest.fixture(autouse=True)
def desktop(user, display):
    user.validate()


def command(user, text):
    if "{device}" in text:
        summary = user.execute("vulkaninfo", "--summary").stdout
        text = text.format(device=shlex.quote(re.search(r"deviceName\s*= (.*)", summary)[1]))
    return shlex.split(text)


def run_alone(user, app):
    done = user.execute(*command(user, app.brief), status=app.status)
    return done.stdout + done.stderr


def profile_whole_run(user, app):
    """The profile, and the app's own output."""
    done = user.run("profile", "--json", "--", *command(user, app.brief))
    return json.loads(done.stdout), done.stderr


def check_lines(shader):
    assert shader["invocations"] > 0
    assert max(line["hits"] for line in shader["lines"]) >= shader["invocations"]
    assert sum(line["percent"] for line in shader["lines"]) == pytest.approx(100, abs=0.5)


def check_vkcube(shaders, frames):
    """A cube is twelve triangles, and vkcube's fragment shader samples one texture once."""
    vertex, fragment = shaders["vertex"], shaders["fragment"]
    assert vertex["invocations"] == 12 * 3 * frames
    assert fragment["mix"]["texture"] == fragment["invocations"]
    for shader in vertex, fragment:
        assert shader["source"] == "decompiled"
        check_lines(shader)


def test_vkcube_is_profiled_from_its_start(user):
    profile, output = profile_whole_run(user, VKCUBE)
    assert (profile["origin"], profile["frames"], len(profile["shaders"])) == ("app", 30, 2)
    check_vkcube({shader["stage"]: shader for shader in profile["shaders"]}, 30)
    assert not validation_ids(output), output

    report = user.run("profile", "--", *command(user, VKCUBE.brief)).stdout
    assert re.search(r"%.*\btexture\(", report), report
    assert re.search(r"%.*\bgl_Position = ", report), report


def test_vkcube_is_profiled_while_it_runs(user):
    app = user.start("run", "--", *command(user, VKCUBE.endless))
    shaders = {}
    for stage in "vertex", "fragment":
        listed, = user.shaders(stage)
        shaders[stage], = user.json("profile", listed["id"], "--frames", 5)["shaders"]
    check_vkcube(shaders, 5)
    assert app.running and not validation_ids(app.output()), app.output()


def checksums(output):
    return re.findall(r"^0,.* ([0-9a-f]{32})$", output, re.MULTILINE)


@pytest.mark.parametrize("app", FILTERS, ids=lambda app: app.name)
def test_counting_leaves_the_frames_of_ffmpeg_unchanged(user, app):
    expected = checksums(run_alone(user, app))
    profile, output = profile_whole_run(user, app)
    assert len(set(expected)) == 10
    assert checksums(output) == expected
    assert any(shader["invocations"] for shader in profile["shaders"])


@pytest.mark.parametrize("app", APPS, ids=lambda app: app.name)
def test_a_shader_is_profiled_swapped_and_reverted(user, app):
    user.env.update(app.env)
    profile, output = profile_whole_run(user, app)
    busiest = max(profile["shaders"], key=lambda shader: shader["invocations"])
    check_lines(busiest)
    shader = busiest["id"]

    def swapped():
        return [row["swapped"] for row in user.shaders() if row["id"] == shader]

    def profile_running():
        return max(user.json("profile", shader, "--frames", 2)["shaders"],
                   key=lambda variant: variant["invocations"])

    running = user.start("run", "--", *command(user, app.endless))
    wait_until(swapped, "the shader to be listed")
    check_lines(profile_running())
    suffix = {"vertex": "vert", "fragment": "frag", "compute": "comp"}[busiest["stage"]]
    source = user.write(f"decompiled.{suffix}", user.run("source", shader).stdout)
    user.run("swap", shader, source, "--wait")
    assert swapped() == [True]
    edited = profile_running()
    check_lines(edited)
    assert {line["file"] for line in edited["lines"]} - {""} == {source.name}
    user.run("revert", shader, "--wait")
    assert swapped() == [False]
    assert running.running, running.output()
    running.kill()

    output += running.output()
    raised = validation_ids(output) - set(app.racy_errors)
    assert not raised or raised <= validation_ids(run_alone(user, app)), output


def record(user, text):
    done = user.run("frame", "--json", "--skip-frames", 3, "--frames", 1, "--",
                    *command(user, text))
    return json.loads(done.stdout), done.stderr


def test_a_frame_of_vkcube_is_one_clean_draw(user):
    frame, output = record(user, VKCUBE.endless)
    (draw,), = [each["draws"] for each in frame["passes"]]
    assert (draw["vertices"], frame["insights"]) == (12 * 3, [])
    assert 0 < draw["fragments"] < 128 * 128 and not validation_ids(output), output


def test_a_frame_of_mpv_is_a_chain_of_quads_that_ends_on_the_screen(user):
    frame, _ = record(user, f"{MPV} --profile=gpu-hq --geometry=400x225")
    passes = frame["passes"]
    assert len(passes) > 1 and (passes[-1]["width"], passes[-1]["height"]) == (400, 225)
    for each in passes:
        draw, = each["draws"]
        assert (draw["vertices"], draw["fragments"]) == (4, each["width"] * each["height"])
    assert {edge["from"] for edge in frame["dependencies"]} == set(range(len(passes) - 1))


def test_a_frame_of_glmark2_has_its_one_mesh(user):
    user.env.update(ZINK)
    frame, _ = record(user, "glmark2 -s 128x128 -b texture:model=cube:duration=600")
    draw, = [draw for each in frame["passes"] for draw in each["draws"]]
    assert draw["vertices"] == 12 * 3
    assert frame["pipelines"][draw["pipeline_index"]]["per_fragment"]["texture"] == 1
