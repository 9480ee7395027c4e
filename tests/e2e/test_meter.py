"""The layer's frame times. The test stands in for the server, to see every frame as it is sent."""

import socket

import pytest

from harness import BUILD, PATIENCE, validation_ids
from scenes import HEAVY, PACE_APP
from wire import Wire

ROUNDING = 1e-3  # milliseconds


def meter(user, *command, **order):
    """Launches the app under this order. Returns its frames, the last report and its output."""
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(user.env["SHADELINE_SERVER"])
        listener.listen()
        listener.settimeout(PATIENCE)
        variables = user.json("env")["variables"]
        app = user.spawn("env", "SHADELINE_LAUNCH=test",
                         *(f"{name}={value}" for name, value in variables.items()), *command)
        with Wire(listener.accept()[0]) as wire:
            wire.send(id=wire.receive()["id"], result={"protocol": 1, "counting": True})
            wire.request("app/meter", job=7, **order)
            reports = []
            while not (reports and reports[-1]["done"]):
                message = wire.receive()
                assert message, app.output()
                if message.get("method") == "app/metered":
                    reports.append(message["params"])
    assert app.wait() == 0, app.output()
    frames = [frame for report in reports for frame in report["metered"]["frames"]]
    return frames, reports[-1]["metered"], app.output()


def spans(frame, kind):
    return [span for span in frame["spans"] if span["kind"] == kind]


def length(spans):
    return sum(span["end_ms"] - span["begin_ms"] for span in spans)


def test_a_frames_parts_lie_in_order_on_one_clock(user):
    user.validate()
    frames, metered, output = meter(user, PACE_APP, "sleep", "--frames", 7, skip_frames=2,
                                    pass_frames=2, plain_frames=9)
    assert not validation_ids(output), output
    assert metered["calibrated"] and metered["notes"] == []
    assert [frame["number"] for frame in frames] == [2, 3, 4, 5, 6]
    assert [len(frame["passes"]) for frame in frames] == [1, 1, 0, 0, 0]
    for frame in frames:
        (submit,), (batch,) = spans(frame, "submit"), frame["batches"]
        wait = spans(frame, "wait")[0]
        moments = [frame["begin_ms"], submit["begin_ms"], batch["begin_ms"],
                   *(timed[end] for timed in frame["passes"] for end in ("begin_ms", "end_ms")),
                   batch["end_ms"], wait["end_ms"]]
        assert all(a <= b + 0.1 for a, b in zip(moments, moments[1:])), frame
        times = frame["times"]
        assert (wait["call"], wait["thread_name"]) == ("vkWaitForFences", "pace_app")
        assert times["gpu_ms"] == pytest.approx(length([batch]), abs=ROUNDING)
        assert times["gpu_wait_ms"] == pytest.approx(
            length(spans(frame, "wait") + spans(frame, "stall")), abs=ROUNDING)
        assert 10 <= times["cpu_ms"] <= times["frame_ms"] - times["gpu_wait_ms"] + ROUNDING
        assert times["drained"] and not times["presented"]
    for frame, following in zip(frames, frames[1:]):
        assert following["begin_ms"] - frame["begin_ms"] == pytest.approx(
            frame["times"]["frame_ms"])
    timed, = frames[0]["passes"]
    assert (timed["name"], timed["draws"]) == ("render pass 1", 1)
    assert [shader["draws"] for shader in timed["shaders"]] == [1, 1]


@pytest.mark.parametrize("way, call, drained", [
    ("queue", "vkQueueWaitIdle", True), ("device", "vkDeviceWaitIdle", True),
    ("timeline", "vkWaitSemaphores", True), ("ahead", "vkWaitSemaphores", False),
    ("helper", "vkWaitSemaphores", False)])
def test_draining_is_told_by_what_is_waited_for(user, quick_driver, way, call, drained):
    frames, _, _ = meter(user, PACE_APP, way, "--frames", 5, plain_frames=4)
    assert [frame["times"]["drained"] for frame in frames] == [drained] * 4
    for frame in frames:
        own = [span for span in spans(frame, "wait")
               if span["thread"] == spans(frame, "submit")[0]["thread"]]
        assert [span["call"] for span in own] == [call]
        assert frame["times"]["gpu_wait_ms"] == pytest.approx(length(own + spans(frame, "stall")),
                                                              abs=ROUNDING)


def test_sleeping_inside_a_submit_is_waiting(user):
    """Lavapipe holds a submission back until its semaphore's signal is on its way."""
    frames, _, _ = meter(user, PACE_APP, "chained", "--frames", 7, "--fragment",
                         user.compile("heavy.frag", HEAVY), skip_frames=1, plain_frames=5)
    stalled = [frame for frame in frames if spans(frame, "stall")]
    assert stalled and not any(spans(frame, "wait") for frame in frames)
    for frame in stalled:
        stall, = spans(frame, "stall")
        assert stall["call"] == "vkQueueSubmit"
        assert frame["times"]["gpu_wait_ms"] == pytest.approx(length([stall]), abs=ROUNDING)


def test_polling_is_waiting(user):
    frames, _, _ = meter(user, PACE_APP, "poll", "--frames", 4, "--fragment",
                         user.compile("heavy.frag", HEAVY), plain_frames=3)
    polled = [frame for frame in frames if spans(frame, "wait")]
    assert polled and all(frame["times"]["drained"] for frame in polled)
    assert {span["call"] for frame in polled for span in spans(frame, "wait")} == {
        "vkGetFenceStatus"}


@pytest.mark.parametrize("life, count", [("exit", 3), ("signal", 1)])
def test_the_last_frames_arrive_however_the_app_ends(user, quick_driver, life, count):
    frames, _, _ = meter(user, BUILD / "tests/apps/life_app", life, pass_frames=9)
    assert [len(frame["passes"]) for frame in frames] == [1] * count
    assert all(0 < frame["times"]["gpu_ms"] <= frame["times"]["frame_ms"] for frame in frames)


def test_a_presented_frame_ends_with_its_present(user, display):
    user.validate()
    frames, _, output = meter(user, "vkcube", "--c", 6, "--width", 64, "--height", 64,
                              pass_frames=2, plain_frames=3)
    assert not validation_ids(output), output
    assert len(frames) == 5
    for frame in frames[1:]:
        times, (present,) = frame["times"], spans(frame, "present")
        assert present["end_ms"] == pytest.approx(frame["begin_ms"] + times["frame_ms"])
        assert times["display_wait_ms"] == pytest.approx(
            length([present, *spans(frame, "acquire")]), abs=ROUNDING)
        assert times["presented"] and not times["drained"]  # vkcube has two frames in flight
