"""A saved frame as text and as a trace."""

import contextlib
import fcntl
import json
import os
import pty
import re
import struct
import subprocess
import termios
import unicodedata

import pytest

from frames import DEAREST_LABEL, forget_figures, make_frame, rename, shader_id
from harness import CASES, SHADELINE


def report(user, frame, *options, status=0):
    return user.run("report", user.write("frame.json", json.dumps(frame)), *options, status=status)


def on_terminal(user, frame, width):
    path = user.write("frame.json", json.dumps(frame))
    reader, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, width, 0, 0))
    output = b""
    with subprocess.Popen([SHADELINE, "report", path], stdout=terminal,
                          env=user.env | {"TERM": "xterm"}):
        os.close(terminal)
        with contextlib.suppress(OSError):  # that is how a terminal ends
            while block := os.read(reader, 65536):
                output += block
    os.close(reader)
    return output.decode().replace("\r\n", "\n")


def without_colour(text):
    return re.sub(r"\x1b\[[0-9;]*m", "", text)


def columns(line):
    return sum(1 + (unicodedata.east_asian_width(character) == "W") for character in line)


def row(text, start):
    """The words of the last line that starts so."""
    return [line.split() for line in text.splitlines() if line.strip().startswith(start)][-1]


def test_the_first_screen_has_the_limit_and_what_to_open(user):
    coloured = on_terminal(user, make_frame(), 80)
    lines = without_colour(coloured).splitlines()
    assert "\x1b[1mThe GPU limits the frame" in coloured
    assert max(map(columns, lines)) <= 80
    screen = "\n".join(lines[:23])
    assert row(screen, "CPU")[1:3] == ["4.50", "ms"] and row(screen, "GPU")[1:3] == ["16.0", "ms"]
    assert row(screen, "pass ") == ["pass", "1", "geometry", "9.00", "ms", "56.2%"]
    assert " ".join(row(screen, "draw  ")) == (
        f"draw 24 {DEAREST_LABEL} ~4.50 ms ~28.1% in pass 1 geometry")
    assert row(screen, "shader")[1] == "terrain.frag"
    assert row(screen, "shader")[-3:] == ["shadeline", "profile", shader_id(1)[:8]]


def test_every_section_has_the_frames_figures(user):
    frame = make_frame()
    text = report(user, frame).stdout
    assert "\x1b" not in text
    passes = text[text.index("\nPasses"):text.index("\nShaders")]
    rocks = [draw for draw in frame["passes"][1]["draws"] if draw["pipeline"] == "rocks"]
    assert row(passes, "rocks")[-4:] == [
        f"{len(rocks)}", *(f"{sum(draw[count] for draw in rocks):,}"
                           for count in ("vertices", "vertices_shaded", "fragments"))]
    assert row(passes, "rocks")[1].startswith("~") and row(passes, "0 shadows")[2] == "2.00"
    assert "rock.frag: ~50 ALU, ~10 EFU, ~5 tex each" in passes
    assert row(passes, "3 exposure")[-2:] == ["4,096", "invocations"]
    assert row(text, "rock.frag")[-6:-3] == ["50", "10", "5"]
    assert "1 geometry → 2 lighting  albedo (sampled), depth (sampled)" in text
    assert row(text, "shadow map")[2:4] == ["64", "MiB"]
    assert row(text, "viewport")[1:5] == ["1", "0", "9", "8"]  # set at every fifth of 42 draws
    assert "flip-flop: Two pipelines alternate.\n    remedy: Sort the draws by pipeline." in text


def test_what_could_not_be_had_is_never_zero(user):
    frame = forget_figures(make_frame())
    text = report(user, frame).stdout
    assert not re.search(r"\d [mµ]s", text)
    assert row(text, "GPU ") == ["GPU", "?"]
    known = sum(draw.get("fragments", 0) for draw in frame["passes"][1]["draws"])
    geometry = row(text[:text.index("\nShaders")], "1 geometry")
    assert geometry[2] == "?" and geometry[3].startswith("~")
    assert geometry[-2:] == ["?", f"{known:,}+?"]
    assert row(text, "sun.frag ")[1:6] == ["?"] * 5 and "sun.frag: not counted" in text


def test_a_large_frame_stays_short_and_says_what_it_leaves_out(user):
    frame = make_frame(2000)
    frame["resources"] *= 100
    frame["insights"] *= 100
    frame["passes"] += [{"name": "clear", "gpu_ms": 0.01}] * 100
    text = report(user, frame).stdout
    assert len(text.splitlines()) < 140
    for omission in ("and 398 more", "and 92 cheaper passes, together 5.4%", "and 592 smaller",
                     "and 388 lighter"):
        assert omission in text
    whole = user.run("report", "frame.json", "--all").stdout
    assert len(set(re.findall(r"(?:draw|dispatch) (\d+)", whole))) == 2000
    assert whole.count("remedy:") == 400


def test_names_cannot_move_the_cursor_or_the_columns(user):
    name = "影\x1b[2J\x9b\r\nforged\t" + "とても長い " * 2000
    lines = without_colour(on_terminal(user, rename(make_frame(), name), 100)).splitlines()
    assert not any(unicodedata.category(character) == "Cc" for character in "".join(lines))
    assert not any(line.startswith("forged") for line in lines)
    assert max(map(columns, lines)) <= 100 and len(lines) < 400
    table = [line for line in lines if re.search(r" [mµ]s +~?[\d.]+% [^s]*$", line)]
    assert len(table) > 8 and len(set(map(columns, table))) == 1


def test_a_saved_frame_opens_its_shaders_lines(user):
    text = report(user, make_frame(), "--shader", shader_id(2)[:4]).stdout
    assert shader_id(2) in text and shader_id(1) not in text and "wave.glsl" in text
    assert "no shader 9" in user.run("report", "frame.json", "--shader", "9", status=1).stderr
    assert user.run("report", "frame.json", "--csv", "-").stdout.count(shader_id(0)) > 1
    twins = make_frame()
    twins["profile"]["shaders"][0]["id"] = "2f" * 8
    assert "several IDs" in report(user, twins, "--shader", "2", status=1).stderr
    assert "frame --json" in user.run("report", CASES / "profile-format-1.json", "--trace", "-",
                                      status=1).stderr


@pytest.mark.parametrize("path, value, named", [
    (("passes", 1, "draws", 3, "pipeline_index"), 5, "passes[1].draws"),
    (("passes", 1, "draws", 3, "index"), 0, "passes[1].draws"),
    (("passes", 0, "pipelines", 0, "pipeline_index"), 5, "passes[0].pipelines"),
    (("passes", 2, "gpu_ms"), -1, "passes[2].gpu_ms"),
    (("pipelines", 0, "shaders", 0), 5, "pipelines"),
    (("shaders", 0, "profile"), 5, "shaders"),
    (("dependencies", 0, "to"), 4, "dependencies"),
    (("timeline", 4, "pass"), 4, "timeline"),
    (("timeline", 0, "start_ms"), 1e300, "timeline"),
    (("state", 1, "draws", 3), 42, "state"),
    (("state", 1, "values", 3), 5, "state"),
    (("state", 1, "marks"), [], "state"),
    (("insights", 0, "draws", 0), 42, "insights"),
    (("profile", "shaders", 0, "cost"), -1, "shaders[0].cost"),
])
def test_a_damaged_frame_is_refused_by_name(user, path, value, named):
    frame = place = make_frame()
    for step in path[:-1]:
        place = place[step]
    place[path[-1]] = value
    assert f"frame.json is damaged: {named} holds" in report(user, frame, status=1).stderr


def test_a_frame_without_anything_is_shown(user):
    frame = {"format": 1, "passes": [], "insights": []}
    assert "0 passes, 0 draws" in report(user, frame).stdout
    assert Trace(user, frame).slices == []


class Trace:
    """Read as Perfetto reads it: in whole nanoseconds, with start and length cut off apart."""

    def __init__(self, user, frame):
        self.events = json.loads(report(user, frame, "--trace", "-").stdout)["traceEvents"]
        self.threads = {event["tid"]: event["args"]["name"] for event in self.events
                        if event["name"] == "thread_name"}
        self.slices = [event | {"start": int(event["ts"] * 1000),
                                "end": int(event["ts"] * 1000) + int(event["dur"] * 1000)}
                       for event in self.events if event["ph"] == "X"]
        self.slices.sort(key=lambda event: (event["tid"], event["start"], -event["end"]))
        around = []
        for event in self.slices:
            around = [outer for outer in around
                      if outer["tid"] == event["tid"] and outer["end"] > event["start"]]
            assert event["start"] >= 0 and all(outer["end"] >= event["end"] for outer in around)
            event["parent"] = around[-1]["name"] if around else None
            around.append(event)

    def on(self, thread):
        return [event for event in self.slices if self.threads[event["tid"]] == thread]

    def flows(self):
        def innermost(end):
            return [event["name"] for event in self.slices if event["tid"] == end["tid"]
                    and event["start"] <= end["ts"] * 1000 < event["end"]][-1]

        starts, ends = ([event for event in self.events if event["ph"] == phase] for phase in "sf")
        for start, end in zip(starts, ends, strict=True):
            assert start["id"] == end["id"] and start["ts"] <= end["ts"] and end["bp"] == "e"
            yield innermost(start), innermost(end), start["name"]


FLOWS = [("shadows", "lighting", "shadow map (sampled)"),
         ("geometry", "lighting", "albedo (sampled)"), ("geometry", "lighting", "depth (sampled)"),
         ("lighting", "exposure", "lit (sampled)")]


def test_the_trace_keeps_measured_and_modelled_apart(user):
    frame = make_frame(500)
    trace = Trace(user, frame)
    assert [(event["name"], event["ts"], event["dur"]) for event in trace.on("GPU queue 0")] == [
        ("shadows", 3500, 2000), ("geometry", 5500, 9000), ("lighting", 14500, 4000),
        ("exposure", 18500, 1000)]
    assert [event["parent"] for event in trace.on("CPU thread 1")] == [None] + ["frame"] * 3
    modelled = trace.on("GPU queue 0, modelled")
    assert modelled == [event for event in trace.slices if event["args"]["time"] == "modelled"]
    assert all(event["name"].startswith("~") and event["cat"] == "modelled" for event in modelled)
    shown = [event for event in modelled if event["parent"]]
    draws = [draw for each in frame["passes"] for draw in each["draws"]]
    for event, draw in zip(shown, draws, strict=True):
        assert event["parent"] == f"~{draw['pipeline']}"
        assert event["dur"] == pytest.approx(1000 * draw["modelled_ms"], abs=0.13)
        assert event["args"].get("fragments") == draw.get("fragments")
    assert list(trace.flows()) == FLOWS


def test_passes_that_overlap_get_threads_of_their_own(user):
    frame = make_frame()
    times = [(-1 / 3, 4), (1 / 7, 2), (2.1, 3), (5.1, 1e-3)]  # within, across, and after
    for span, (start, duration) in zip(frame["timeline"][4:], times):
        span.update(start_ms=start, duration_ms=duration)
    trace = Trace(user, frame)
    passes = [event for event in trace.slices if event["cat"] == "pass"]
    assert len(passes) == 4 and all(event["parent"] is None for event in passes)
    assert [event["name"] for event in trace.on("GPU queue 0, overlap 1")] == ["geometry"]
    assert list(trace.flows()) == FLOWS


def test_names_in_a_trace_stay_text(user):
    name = '"},\\ \x1b\n影%s'
    trace = Trace(user, rename(make_frame(), name))
    assert {event["name"] for event in trace.slices if event["cat"] != "modelled"} == {name}
