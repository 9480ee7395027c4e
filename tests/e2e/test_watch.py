"""Saving a file, in all the ways that editors and builds do."""

import json
import os
import shutil
import signal
import time

import numpy
import pytest
from PIL import ImageGrab

from harness import wait_until
from scenes import DRAW_APP, Scene, flat, flat_scene

WATCHING = ("run", "--watch", ".", "--")
INCLUDING = '#extension GL_GOOGLE_include_directive : require\n#include "%s"'


def bound(user, stage="fragment"):
    """Waits until the first shader of the stage has a source."""
    return wait_until(lambda: user.shaders(stage)[0]["files"], "a binding")


def watched_scene(user, name="a.frag"):
    scene = flat_scene(user, name, WATCHING)
    assert bound(user) == [str(user.folder / name)]
    return scene


def by_truncating(path, text):
    path.write_text(text)


def by_renaming(path, text):
    path.with_name("scratch~").write_text(text)
    path.with_name("scratch~").replace(path)


def with_a_backup(path, text):
    path.rename(path.with_name("backup~"))
    time.sleep(0.05)
    path.write_text(text)


def by_emptying_first(path, text):
    path.write_text("")
    time.sleep(0.05)
    path.write_text(text)


def slowly(path, text):
    """The first part is a valid shader of another colour, so that reading it would show."""
    with path.open("w") as file:
        file.write(flat(66) + " " * len(text))
        file.flush()
        time.sleep(0.4)
        file.seek(0)
        file.write(text)
        file.truncate()


def test_each_way_of_saving_reloads_once(user):
    scene = watched_scene(user, "dossier é/水 1.frag")
    ways = (by_truncating, by_renaming, with_a_backup, by_emptying_first, slowly)
    for red, save in enumerate(ways, 101):
        save(user.folder / "dossier é/水 1.frag", flat(red))
        scene.wait_for(red)
    scene.app.wait_for("swapped", len(ways))
    assert scene.colour() == (105, 0, 0)
    assert [colour[0] for colour in scene.colours()] == [10, 101, 102, 103, 104, 105]
    assert scene.app.output().count("swapped") == len(ways)
    assert "error" not in scene.app.output()


def test_a_compile_error_keeps_the_last_good_shader(user):
    scene = watched_scene(user)
    user.write("a.frag", flat(20))
    scene.wait_for(20)
    user.write("a.frag", flat(30, body="half typed"))
    scene.app.wait_for("a.frag:6: error:")
    user.write("a.frag", flat(40, before="layout(location = 3) in vec4 tint;",
                              body="color = tint;"))
    scene.app.wait_for("tint")
    assert scene.colour() == (20, 0, 0)
    user.write("a.frag", flat(10))
    scene.app.wait_for("reverted")
    assert scene.colour() == (10, 0, 0) and not user.shaders("fragment")[0]["swapped"]


def test_the_newest_of_many_saves_wins(user):
    scene = watched_scene(user)
    for red in range(20, 120):
        user.write("a.frag", flat(red))
    scene.wait_for(119)
    reds = [colour[0] for colour in scene.colours()]
    assert reds == sorted(reds) and scene.colour() == (119, 0, 0)


def test_included_files_are_watched_wherever_they_are(user):
    user.write("common/level.glsl", "const int level = 10;")
    text = flat("level", before=INCLUDING % "../common/level.glsl")
    scene = Scene(user, "--fragment", user.compile("shaders/a.frag", text),
                  launcher=("run", "--watch", "shaders", "--"))
    bound(user)
    user.write("common/level.glsl", "const int level = 50;")
    scene.wait_for(50)
    user.write("shaders/a.frag", flat("fresh", before=INCLUDING % "fresh.glsl"))
    scene.app.wait_for("fresh.glsl")
    user.write("shaders/fresh.glsl", "const int fresh = 60;")
    scene.wait_for(60)


def test_a_rebuilt_module_is_swapped_in_even_from_a_new_folder(user):
    (user.folder / "out").mkdir()
    module = user.compile("../a.frag", flat(10)).rename(user.folder / "out/a.spv")
    scene = Scene(user, "--fragment", module, launcher=("run", "--watch", "out", "--"))
    assert bound(user) == [str(module)]
    shutil.copy(user.compile("../a.frag", flat(20)), module)
    scene.wait_for(20)
    shutil.rmtree(module.parent)
    module.parent.mkdir()
    user.compile("../a.frag", flat(30)).rename(module)
    scene.wait_for(30)


def test_a_module_beside_a_file_binds_it_unverified(user):
    module = user.compile("a.frag", flat(10))
    user.write("a.frag", flat(11))
    user.write("unrelated.frag", flat(12))
    scene = Scene(user, "--fragment", module, launcher=WATCHING)
    assert bound(user) == [str(user.folder / "a.frag")]
    assert user.shaders("fragment")[0]["bindings"][0]["source"] == "unverified"
    user.write("unrelated.frag", flat(13))
    scene.app.wait_for("unrelated.frag was saved")
    assert scene.colour() == (10, 0, 0)
    user.write("a.frag", flat(14))
    scene.wait_for(14)


@pytest.mark.parametrize("version", ["vulkan1.1", "vulkan1.2", "vulkan1.3"])
def test_a_module_for_a_newer_vulkan_finds_its_source(user, version):
    text = flat(10, before="layout(binding = 1) readonly buffer Data { float x; };",
                body="if (x > 5.0) discard;")
    module = user.compile("a.frag", text, "--target-env", version).rename(user.folder.parent / "m")
    scene = Scene(user, "--fragment", module, "--vulkan", "1.3", "--features", launcher=WATCHING)
    bound(user)
    user.write("a.frag", text.replace("(10,", "(20,"))
    scene.wait_for(20)


def test_a_discard_that_a_newer_glslang_made_a_demotion_finds_its_source(user):
    text = flat(10, body="if (gl_FragCoord.x < 0.0) discard;")
    demoting = text.replace("discard", "demote").replace(
        "\n", "\n#extension GL_EXT_demote_to_helper_invocation : require\n", 1)
    module = user.compile("../app.frag", demoting, "--target-env", "vulkan1.3")
    user.write("a.frag", text)
    Scene(user, "--fragment", module, "--vulkan", "1.3", "--features", launcher=WATCHING)
    assert bound(user) == [str(user.folder / "a.frag")]


def test_passing_through_another_shaders_text_does_not_bind_to_it(user):
    other = Scene(user, "--fragment", user.compile("../other.frag", flat(50)))
    scene = flat_scene(user, "a.frag", WATCHING)
    wait_until(lambda: len(user.shaders("fragment")) == 2, "both apps")
    for red in (50, 60):
        user.write("a.frag", flat(red))
        scene.wait_for(red)
    assert other.colour() == (50, 0, 0)


def test_watch_serves_apps_that_come_later_and_reports_in_json(user):
    module = user.compile("a.frag", flat(10)).rename(user.folder.parent / "app.spv")
    watch = user.start("watch", ".", "--json")
    watch.wait_for("watching 1 shader file")
    user.write("a.frag", flat(20))
    watch.wait_for("unbound")
    user.env.update(user.json("env")["variables"])
    Scene(user, "--fragment", module, launcher=None).wait_for(20)
    watch.wait_for('"swapped"')
    event = json.loads(watch.output().splitlines()[-1])
    assert (event["kind"], event["app"], event["swap"]["pipelines"]) == ("swapped", "draw_app", 1)


def test_a_missing_folder_is_an_error_and_the_app_is_not_started(user):
    done = user.run("run", "--watch", "nowhere", "--", "echo", "started", status=1)
    assert "nowhere" in done.stderr and not done.stdout


def test_watching_goes_on_after_a_launcher_has_exited(user):
    module = user.compile("a.frag", flat(10))
    launcher = user.start(*WATCHING, "sh", "-c",
                          f"(sleep 0.3; sleep 600 | '{DRAW_APP}' --frames 0 --fragment {module}) &")
    assert launcher.wait() == 0
    bound(user)
    user.write("a.frag", flat(20))
    wait_until(lambda: "pixel 20 0 0" in launcher.output(), "the edit")
    wait_until(lambda: "swapped a.frag" in launcher.output(), "the report")


def test_watching_works_under_gdb(user):
    scene = flat_scene(user, "a.frag", (*WATCHING, "gdb", "-batch", "-nx", "-ex", "run", "--args"))
    bound(user)
    user.write("a.frag", flat(20))
    scene.wait_for(20)


def test_an_app_that_stood_still_catches_up(user):
    scene = watched_scene(user)
    os.kill(scene.app.popen.pid, signal.SIGSTOP)
    assert "debugger" in user.run("shaders", "--timeout", "0.3", status=1).stderr
    user.write("a.frag", flat(20))
    time.sleep(0.2)
    user.write("a.frag", flat(30))
    os.kill(scene.app.popen.pid, signal.SIGCONT)
    scene.wait_for(30)


def test_a_refused_edit_goes_in_once_its_partner_has(user):
    vertex = """#version 450
    void main() {
        gl_Position = vec4(vec2(gl_VertexIndex & 2, gl_VertexIndex << 1 & 2) * 2.0 - 1.0, 0, 1);
    }"""
    scene = flat_scene(user, "a.frag", WATCHING, "--vertex", user.compile("a.vert", vertex))
    bound(user)
    user.write("a.frag", flat("glow", before="layout(location = 0) in float glow;"))
    scene.app.wait_for("does not fit")
    user.write("a.vert", vertex.replace("void main() {",
                                        "layout(location = 0) out float glow;\n"
                                        "void main() { glow = 70.0;"))
    scene.wait_for(70)


def screen(display):
    return numpy.asarray(ImageGrab.grab(xdisplay=display).convert("RGB")).astype(int)


def share_of(picture, colour):
    return (abs(picture - colour).max(axis=2) <= 1).mean()


def test_vkcubes_cube_changes_colour_on_save(user, display):
    user.start(*WATCHING, "vkcube", "--width", "400", "--height", "400")
    fragment = user.shaders("fragment")[0]["id"]
    text = user.run("source", fragment).stdout
    user.write("cube.frag", text)
    bound(user)
    background = (51, 51, 51)
    wait_until(lambda: share_of(screen(display), background) > 0.05, "vkcube's window")
    assert share_of(screen(display), (255, 0, 255)) == 0

    user.write("cube.frag", text.rstrip().removesuffix("}") + "uFragColor = vec4(1, 0, 1, 1); }")
    wait_until(lambda: share_of(screen(display), (255, 0, 255)) > 0.03, "a magenta cube")
    assert share_of(screen(display), background) > 0.05
    user.run("revert", fragment, "--wait")
    wait_until(lambda: share_of(screen(display), (255, 0, 255)) == 0, "the cube's own colours")


def test_play_reloads_on_save_and_survives_bad_edits(user, display):
    def shows(*colour):
        wait_until(lambda: share_of(screen(display), colour) > 0.005, f"a window of {colour}")

    user.write("a.frag", flat(200, 10, 10))
    player = user.start("play", "a.frag", "--size", "64x64")
    shows(200, 10, 10)
    user.write("a.frag", flat(1, body="oops"))
    player.wait_for("a.frag:6: error:")
    shows(200, 10, 10)
    user.write("a.frag", flat(10, 200, 10, before="layout(binding = 3) uniform New { float x; };",
                              body="color.a = x;"))
    shows(10, 200, 10)
    user.write("a.frag", flat(10, 10, 200, body="while (gl_FragCoord.x > 0.0) color.a *= 0.5;"))
    shows(10, 10, 200)
    player.wait_for("a.frag:6: warning:")


def test_the_options_of_a_swap_hold_for_saves_until_a_revert(user):
    text = flat("RED", "green", before="#ifndef RED\n#define RED 10\n#endif\nconst int green = %d;")
    module = user.compile("a.frag", text % 0).rename(user.folder.parent / "m")
    scene = Scene(user, "--fragment", module, launcher=WATCHING)
    bound(user)
    user.run("swap", scene.fragment, "a.frag", "-DRED=99", "--wait")
    for green in range(1, 6):
        user.write("a.frag", text % green)
        scene.wait_for(99, green)
    assert [colour[0] for colour in scene.colours()] == [10] + [99] * 6
    user.run("revert", scene.fragment, "--wait")
    user.write("a.frag", text % 5)
    scene.wait_for(10, 5)


def test_a_watch_takes_up_a_binding_that_was_made_before_it(user):
    scene = flat_scene(user)
    user.write("b.frag", flat("RED"))
    user.run("bind", scene.fragment, "b.frag", "-DRED=10")
    user.start("watch", ".").wait_for("watching")
    user.write("b.frag", flat("RED", 5))
    scene.wait_for(10, 5)


def test_binding_brings_in_the_save_that_was_waiting(user):
    user.write("b.frag", flat(20))
    scene = watched_scene(user)
    user.write("b.frag", flat(30))
    scene.app.wait_for("b.frag was saved")
    user.run("bind", scene.fragment, "b.frag")
    scene.wait_for(30)


def test_a_copy_does_not_take_over_the_shader(user):
    scene = watched_scene(user)
    shutil.copy(user.folder / "a.frag", user.folder / "new.frag")
    assert bound(user) == [str(user.folder / "a.frag")]
    user.write("new.frag", flat(20))
    scene.app.wait_for("new.frag was saved")
    assert scene.colour() == (10, 0, 0)


def test_a_flood_of_new_files_loses_no_save(user):
    scene = watched_scene(user)
    for number in range(3000):
        user.write(f"{number}.o", "")
    user.write("late/b.frag", flat(20))
    user.write("a.frag", flat(30))
    scene.wait_for(30)
    Scene(user, "--fragment", user.compile("../b.frag", flat(20)))
    wait_until(lambda: [str(user.folder / "late/b.frag")]
               in [shader["files"] for shader in user.shaders("fragment")], "the late file")
