import json
import os
import pty
import re
import signal
import subprocess

import pytest

from harness import EXAMPLES, SHADELINE, validation_ids, wait_until
from scenes import DRAW_APP, Scene, flat_scene

LOOP = """#version 450
layout(location = 0) out vec4 color;
void main() {
    color = gl_FragCoord;
    for (int i = 0; i < int(gl_FragCoord.x); i++) {
        color = sin(color);
    }
}
"""


def hits(shader, line):
    return next(entry["hits"] for entry in shader["lines"] if entry["line"] == line)


def one_message(done):
    lines = [line for line in done.stderr.splitlines() if line.startswith("shadeline:")]
    assert len(lines) == 1 and not done.stdout, done
    return lines[0]


@pytest.mark.parametrize("arguments", [
    (), ("fly",), ("profile",), ("profile", "a", "b"), ("profile", "a.frag", "--", "vkcube"),
    ("profile", "a.frag", "--frames", "0"), ("profile", "a.frag", "--size", "12"),
    ("profile", "a.frag", "--timeout", "soon"), ("profile", "--size", "8x8", "--", "true"),
    ("play", "a.frag", "--set", "x"), ("swap", "9f"), ("run",), ("shaders", "--bogus"),
    ("source", "9f", "--lang", "cobol"), ("play", "a.frag", "--out", "a.frag"),
    ("run", "-DA", "--", "true"), ("swap", SHADELINE, "9f")])
def test_wrong_usage_is_status_2(user, arguments):
    done = user.run(*arguments, status=2)
    assert done.stderr and not done.stdout


def test_doctor_passes_and_names_a_missing_driver(user):
    assert [check["ok"] for check in user.json("doctor")["checks"]] == [True] * 4
    user.env["VK_ICD_FILENAMES"] = "/nonexistent.json"
    assert re.search(r"failed +driver", user.run("doctor", status=1).stdout)


def test_a_file_is_profiled_in_the_player(user):
    user.write("shaders/loop.frag", LOOP)
    profile = user.json("profile", "shaders/loop.frag", "--size", "7x3", "--frames", "2",
                        "--skip-frames", "3", "-D", "FOAM=2")
    assert (profile["origin"], profile["model"], profile["frames"]) == ("player", "rdna2", 2)
    assert "hits" in profile["measured"] and "cost" in profile["modelled"]
    [shader] = profile["shaders"]
    assert shader["key"] == "shaders/loop.frag:fragment:main"
    assert (shader["source"], shader["variant"]) == ("original", {"FOAM": "2"})
    assert {line["file"] for line in shader["lines"]} == {"loop.frag"}
    assert shader["invocations"] == 2 * 7 * 3
    assert hits(shader, 6) == 2 * 3 * sum(range(7))
    assert sum(line["percent"] for line in shader["lines"]) == pytest.approx(100)


def test_a_file_is_profiled_in_the_app_that_it_compiles_to(user):
    module = user.compile("loop.frag", LOOP).rename(user.folder.parent / "app.spv")
    Scene(user, "--fragment", module, "--size", "9x2")
    user.shaders()
    profile = user.json("profile", "loop.frag")
    [shader] = profile["shaders"]
    assert (profile["origin"], shader["source"]) == ("app", "matched")
    assert hits(shader, 6) == 2 * sum(range(9))
    assert user.run("source", shader["id"][:5]).stdout == LOOP


def test_made_up_inputs_never_stand_in_silently(user):
    scene = flat_scene(user)
    user.write("other.frag", LOOP)
    fragment = scene.fragment
    refusal = user.run("profile", "other.frag", status=1).stderr
    assert fragment in refusal and "--player" in refusal
    assert user.json("profile", "other.frag", "--player", "--size", "4x4")["origin"] == "player"


def test_a_shader_in_two_apps_needs_one_to_be_picked(user):
    small, _ = Scene(user, "--size", "3x3"), Scene(user, "--size", "5x5")
    wait_until(lambda: len(user.shaders("fragment")[0]["apps"]) == 2, "both apps")
    assert "--app" in user.run("profile", small.fragment, status=1).stderr
    profile = user.json("profile", small.fragment, "--app", small.app.popen.pid)
    assert profile["shaders"][0]["invocations"] == 9
    assert "draw_app" in user.run("shaders", "--app", "doom", status=1).stderr


def test_an_app_alone_stands_for_all_its_shaders(user):
    Scene(user)
    profile = user.json("profile", "--app", "draw_app", "--timed-frames", "0")
    assert {shader["id"] for shader in profile["shaders"]} == {
        shader["id"] for shader in user.shaders()}
    assert len(profile["shaders"]) == 2
    assert "draw_app" in user.run("profile", "--app", "game", status=1).stderr


def test_source_decompiles_to_each_language(user):
    fragment = Scene(user).fragment
    for language, mark in (("glsl", "#version 450"), ("hlsl", "SV_Target"), ("msl", "metal_stdlib"),
                           ("spirv", "OpEntryPoint Fragment")):
        assert mark in user.run("source", fragment, "--lang", language).stdout
    assert user.json("source", fragment)["source"] == "decompiled"


def test_a_launched_app_is_counted_from_its_first_frame_and_talks_on_stderr(user):
    done = user.run("profile", "--json", "--", DRAW_APP, "--frames", "7", "--size", "5x3")
    profile = json.loads(done.stdout)
    assert "pixel" in done.stderr and profile["frames"] == 7
    assert {shader["stage"]: shader["invocations"] for shader in profile["shaders"]} == {
        "vertex": 7 * 3, "fragment": 7 * 15}


def test_the_processes_of_a_launcher_are_added_up(user):
    app = f"'{DRAW_APP}' --frames 2 --size 5x3"
    profile = user.json("profile", "--", "sh", "-c", f"{app}; (sleep 0.3; {app}) &")
    assert profile["frames"] == 4
    assert sorted(shader["invocations"] for shader in profile["shaders"]) == [4 * 3, 4 * 15]


def test_an_endless_app_is_ended_after_its_frames(user):
    app = user.start("profile", "--json", "--frames", "4", "--skip-frames", "2", "--", "sh", "-c",
                     f"echo $$ > pid; exec '{DRAW_APP}' --frames 0 --size 5x3 > /dev/null")
    assert app.wait() == 0
    profile = json.loads(app.output())
    assert sorted(shader["invocations"] for shader in profile["shaders"]) == [4 * 3, 4 * 15]
    assert not os.path.exists(f"/proc/{int((user.folder / 'pid').read_text())}")


def test_ctrl_c_gives_the_report_so_far(user):
    app = user.start("profile", "--", DRAW_APP, "--frames", "0")
    app.wait_for("pixel")
    app.send("ping")
    app.wait_for("pong")
    app.popen.send_signal(signal.SIGINT)
    assert app.wait() == 0
    assert "Hottest lines" in app.output()


@pytest.mark.parametrize("arguments, cause", [
    (("--", "true"), "without using Vulkan"),
    (("--", "sh", "-c", "exit 7"), "status 7"),
    (("--timeout", "0.5", "--", "sleep", "600"), "did not use Vulkan in time"),
    (("--", "no-such-program"), "cannot run no-such-program"),
    (("missing.frag",), "missing.frag"),
    (("9f3c",), "no app is connected"),
    (("vkcube",), "profile -- vkcube"),
    ((EXAMPLES / "water.frag", "--model", "voodoo2"), "mali-valhall, rdna2")])
def test_what_cannot_be_profiled_gives_one_message(user, arguments, cause):
    assert cause in one_message(user.run("profile", *arguments, status=1))


@pytest.mark.parametrize("target", [(EXAMPLES / "water.frag",), ("--", DRAW_APP)])
def test_a_missing_driver_gives_one_message(user, target):
    user.env["VK_ICD_FILENAMES"] = "/nonexistent.json"
    assert "driver" in one_message(user.run("profile", *target, status=1))


def test_run_passes_on_output_input_status_and_signals(user):
    done = user.run("run", "--", "sh", "-c", "echo out; echo err >&2; exit 7", status=7)
    assert (done.stdout, done.stderr) == ("out\n", "err\n")
    app = user.start("run", "sh", "-c",
                     "trap 'exit 42' USR1; read x; echo got $x; while :; do sleep 0.05; done")
    app.send("this")
    app.wait_for("got this")
    app.popen.send_signal(signal.SIGUSR1)
    assert app.wait() == 42
    user.run("run", "--", "sh", "-c", "kill -SEGV $$", status=-signal.SIGSEGV)
    assert "cannot run" in user.run("run", "--", "no-such-program", status=1).stderr


def test_env_loads_the_layer_from_a_shell(user):
    user.env["VK_ADD_LAYER_PATH"] = "/it's $HOME; here"
    script = f"eval \"$('{SHADELINE}' env)\"; echo \"$VK_ADD_LAYER_PATH\"; exec \"$@\""
    scene = user.spawn("sh", "-c", script, "sh", DRAW_APP, "--frames", "0")
    scene.wait_for(":/it's $HOME; here\n")
    assert user.shaders("fragment")[0]["apps"] == ["draw_app"]


@pytest.mark.parametrize("example", ["water.frag", "raymarch.frag", "blur.comp"])
def test_counters_leave_the_examples_bit_for_bit(user, example):
    user.validate()
    play = (SHADELINE, "play", EXAMPLES / example, "--size", "201x119", "--out")
    plain = user.execute(*play, "plain.png")
    counted = user.run("profile", "--json", "--", *play, "counted.png")
    assert json.loads(counted.stdout)["shaders"][0]["invocations"] >= 201 * 119
    assert (user.folder / "plain.png").read_bytes() == (user.folder / "counted.png").read_bytes()
    assert not validation_ids(plain.stderr + counted.stderr)


def test_validation_sits_below_the_layer(user):
    """Otherwise it would see none of what the layer does, and its silence would prove nothing."""
    user.validate()
    user.env["VK_LOADER_DEBUG"] = "layer"
    log = user.run("run", "--", DRAW_APP).stderr
    stack = log[log.index("vkCreateDevice layer callstack"):]
    assert stack.index("VK_LAYER_SHADELINE_profiler") < stack.index("VK_LAYER_KHRONOS_validation")


def on_terminal(user, *arguments):
    reader, writer = pty.openpty()
    command = subprocess.Popen([SHADELINE, *arguments], stdout=writer, cwd=user.folder,
                               env={**user.env, "TERM": "xterm"})
    os.close(writer)
    output = b""
    try:
        while chunk := os.read(reader, 4096):
            output += chunk
    except OSError:
        pass
    os.close(reader)
    assert command.wait() == 0
    return output.decode()


def test_colour_is_for_terminals_and_source_stays_text(user):
    user.write("a.frag", LOOP.replace("sin(color);", "sin(color); // \033]0;owned\007"))
    arguments = ("profile", "a.frag", "--size", "8x8")
    piped = user.run(*arguments).stdout
    assert "\033" not in piped and "owned" in piped
    assert piped.index("each") < piped.index("Hottest lines") < piped.index("#version")
    assert re.search(r"\d+\.\d% █+ +3\.50 +\d+% +[\d.]* +14 +6 │ +color = sin", piped)
    coloured = on_terminal(user, *arguments)
    assert "\033[" in coloured and "\033]" not in coloured
    user.env["NO_COLOR"] = "1"
    assert "\033" not in on_terminal(user, *arguments)


def test_a_full_disk_is_a_failure(user):
    user.execute("sh", "-c", f"'{SHADELINE}' env > /dev/full", status=1)


def test_the_demos_profile_names_the_water_shader(user):
    report = user.run("profile", "--player", EXAMPLES / "water.frag").stdout
    assert "262,144 invocations" in report and re.search(r"water\.frag:\d+ ", report)


def test_a_named_module_is_counted_whatever_lies_beside_it(user):
    user.compile("a.frag", LOOP)
    user.write("a.frag", LOOP.replace("int(gl_FragCoord.x)", "1"))
    user.write("shadeline.json", '{"format": 1, "shaders": [{"files": "a.*"}]}')
    [shader] = user.json("profile", "a.frag.spv", "--size", "7x1")["shaders"]
    assert (shader["source"], shader["mix"]["efu"]) == ("decompiled", 4 * sum(range(7)))


def test_idle_lanes_are_named_beside_the_cycles(user):
    user.write("a.frag", LOOP.replace("int(gl_FragCoord.x)", "(gl_FragCoord.x < 1.0 ? 99 : 0)"))
    assert "go to idle lanes" in user.run("profile", "a.frag", "--size", "8x8").stdout
