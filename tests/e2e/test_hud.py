"""Live figures: by subscription, through the C example, and drawn over the app's picture."""

import re
import signal

import numpy
import pytest
from PIL import ImageGrab

from harness import BUILD, validation_ids, wait_until
from scenes import HEAVY, PACE_APP, flat
from wire import Wire, serve

WINDOW_APP = BUILD / "tests/apps/window_app"
CLEARED = (51, 102, 153)
PAPER, CPU_BLUE = (22, 24, 29), (98, 176, 255)


def figures_where(wire, condition):
    """The next update that meets the condition."""
    def next_update():
        message = wire.receive()
        assert message["method"] == "monitor/update", message
        figures = message["params"]["figures"]
        return figures if condition(figures) else None

    return wait_until(next_update, "such figures")


def subscribe(user, **params):
    wire = Wire(user.env["SHADELINE_SERVER"])
    wire.greet()
    wire.request("monitor", **params)
    return wire


def test_subscribers_follow_an_app_through_edits_and_profiles(user):
    serve(user)
    user.validate()
    module = user.compile("heavy.frag", HEAVY, "-g")
    with subscribe(user) as wire, subscribe(user, app="another") as other:
        example = user.spawn(BUILD / "tests/monitor_example", "pace_app")
        app = user.start("run", "--", PACE_APP, "fence", "--frames", 0, "--no-pause",
                         "--fragment", module)
        figures = figures_where(wire, lambda figures: figures["shaders"]
                                and figures["limit"] == "gpu")
        assert (figures["app"], figures["pid"]) == ("pace_app", app.popen.pid)
        assert figures["state"] == "drawing" and figures["fps"] > 0 and figures["model"] == "rdna2"
        heavy, vertex = figures["shaders"]
        assert (heavy["name"], heavy["stage"]) == ("heavy.frag", "fragment")
        assert 100 * vertex["estimated_ms"] < heavy["estimated_ms"] <= figures["times"]["gpu_ms"]
        example.wait_for("heavy.frag about")

        profiled, = user.json("profile", heavy["id"], "--frames", 2, "--timed-frames", 1)["shaders"]
        assert profiled["invocations"] == 2 * 37 * 23 and profiled["pass_time"]["frames"] == 1
        user.run("swap", heavy["id"], user.write("light.frag", flat(10)), "--wait")
        figures_where(wire, lambda figures: "light.frag" in (s["name"] for s in figures["shaders"]))

        app.send("quit")
        assert app.wait() == 0 and not validation_ids(app.output()), app.output()
        figures_where(wire, lambda figures: figures["state"] == "ended")
        example.wait_for("ended")
        assert re.search(r"pace_app \(\d+\): drawing, [\d.]+ fps, CPU [\d.]+ ms, GPU [\d.]+ ms",
                         example.output())
        other.send(method="$/cancelRequest", params={"id": other.last_id})
        assert other.answer(other.last_id)["error"]["code"] == -32800
        assert other.notifications == []


def test_an_app_that_sleeps_is_limited_by_the_cpu(user, quick_driver):
    serve(user)
    app = user.start("run", "--", PACE_APP, "sleep", "--frames", 0, "--no-pause")
    app.wait_for("drawing")
    with subscribe(user, app=str(app.popen.pid)) as wire:
        figures = figures_where(wire, lambda figures: "times" in figures)
        assert figures["limit"] == "cpu" and figures["times"]["drained"]
        assert figures["fps"] <= 100 and figures["times"]["cpu_ms"] >= 10
        app.popen.send_signal(signal.SIGSTOP)
        figures = figures_where(wire, lambda figures: figures["state"] == "idle")
        assert figures["fps"] == 0 and "times" not in figures


def window_picture(display, left, width, height):
    box = (left, 0, left + width, height)
    return numpy.asarray(ImageGrab.grab(box, xdisplay=display).convert("RGB"))


def has(picture, colour):
    return (picture == colour).all(axis=2).any()


def changed_box(picture):
    """The left, top, right and bottom of all that the app did not draw; None if there is none."""
    rows, columns = (picture != CLEARED).any(axis=2).nonzero()
    return (columns.min(), rows.min(), columns.max() + 1, rows.max() + 1) if rows.size else None


def test_the_panel_alone_changes_in_every_window_and_at_every_size(user, display):
    server = serve(user)
    user.validate()
    app = user.start("run", "--hud", "--", WINDOW_APP, "380x320", "100x60", "--frames", 0)

    def boxes(shrink):
        return [changed_box(window_picture(display, left, width // shrink, height // shrink))
                for left, width, height in ((0, 380, 320), (400, 100, 60))]

    def first():
        assert app.running, app.output()
        return window_picture(display, 0, 380, 320)

    wait_until(lambda: has(first(), CPU_BLUE), "the CPU's bar")
    assert has(first(), PAPER)
    whole, line = (8, 8, 240, 178), (4, 4, 76, 24)
    assert boxes(1) == [whole, line]

    app.send("more")
    wait_until(lambda: boxes(2) == [line, None], "smaller panels")
    app.wait_for("the HUD is not shown: the window is too small")
    app.send("more")
    wait_until(lambda: boxes(1) == [whole, line] and has(first(), CPU_BLUE), "the panels again")

    server.popen.send_signal(signal.SIGSTOP)  # nothing starts another in its place
    wait_until(lambda: not has(first(), CPU_BLUE), "the figures to go")
    assert boxes(1) == [whole, line]
    app.send("quit")
    assert app.wait() == 0 and not validation_ids(app.output()), app.output()


@pytest.mark.parametrize("traits, options, excuse", [
    ("", ["--imageless"], None),
    ("", ["--imageless", "--bind-images"], None),
    ("no-bar uncached", ["--present-family", 1], None),
    ("", ["--present-family", 2], "the queue that presents can neither draw nor compute"),
    ("no-copies", [], "nothing can be copied to the window's images"),
    ("broken-copies", [], "nothing can be copied to the window's images")])
def test_a_gpu_shows_the_panel_or_the_user_is_told(user, display, traits, options, excuse):
    user.validate()
    user.pretend_discrete(traits)
    app = user.start("run", "--hud", "--", WINDOW_APP, "380x320", *options, "--frames", 0)

    def shows(shrink, box):
        assert app.running, app.output()
        picture = window_picture(display, 0, 380 // shrink, 320 // shrink)
        return changed_box(picture) == (None if excuse else box)

    wait_until(lambda: shows(1, (8, 8, 240, 178)), "the first swapchain")
    app.send("more")
    app.send("ping")
    app.wait_for("pong")
    wait_until(lambda: shows(2, (4, 4, 76, 24)), "the second")
    app.send("quit")
    assert app.wait() == 0 and not validation_ids(app.output()), app.output()
    assert re.findall("the HUD is not shown: (.*)", app.output()) == [excuse] * bool(excuse)


def test_vkcube_stays_valid_with_a_hud(user, display):
    user.validate()
    done = user.run("run", "--hud", "--", "vkcube", "--c", 20, "--width", 300, "--height", 300)
    output = done.stdout + done.stderr
    assert not validation_ids(output) and "HUD" not in output, output


def test_nothing_is_drawn_unless_it_is_asked_for(user, display):
    assert user.json("env", "--hud")["variables"]["SHADELINE_HUD"] == "1"
    app = user.start("run", "--", WINDOW_APP, "380x320", "--frames", 0)
    app.send("ping")
    app.wait_for("pong")
    wait_until(lambda: not changed_box(window_picture(display, 0, 380, 320)), "a plain window")


def test_a_wait_that_the_panel_takes_over_from_the_present_is_still_a_wait(user, display):
    """Mesa blocks in whichever call first waits for the picture's semaphore."""
    user.start("run", "--hud", "--", "vkcube", "--width", 96, "--height", 96)
    fragment, = user.shaders("fragment")
    user.run("swap", fragment["id"], user.write("heavy.frag", HEAVY), "--wait")
    with subscribe(user) as wire:
        times = figures_where(wire, lambda figures: figures["limit"] == "gpu")["times"]
    assert times["display_wait_ms"] + times["gpu_wait_ms"] > times["layer_ms"]
