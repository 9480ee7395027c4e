"""Recording a frame: what the report holds, and that the app does not notice.

The expected values are read off tests/apps/frame/record.c. test_usages.py records every other way
of drawing, and test_real_apps.py real programs.
"""

import json

import pytest

from harness import BUILD, validation_ids
from scenes import DRAW_APP, flat

FRAME_APP = BUILD / "tests/apps/frame_app"
WASTE_APP = BUILD / "tests/apps/waste_app"
USAGE_APP = BUILD / "tests/apps/usage_app"
REUSED, WRITTEN, SWITCHED = range(3)
PIXELS = 96 * 96
LONG = ("--frames", 100000)  # the command ends the app


@pytest.fixture(autouse=True)
def validated(user, quick_driver):
    user.validate()


def record(user, *app, options=("--skip-frames", 3)):
    done = user.run("frame", "--json", *options, "--", *app)
    assert not validation_ids(done.stderr), done.stderr
    return json.loads(done.stdout)


def draws_of(frame):
    return [draw for each in frame["passes"] for draw in each["draws"]]


def changes(frame, name):
    """A row of the state chart, as {draw: (its mark, its value's hash)}."""
    row, = [row for row in frame["state"] if row["name"] == name]
    return {draw: (mark, row["hashes"][value - 1])
            for draw, mark, value in zip(row["draws"], row["marks"], row["values"]) if value}


@pytest.mark.parametrize("discrete", [False, True], ids=["lavapipe", "discrete"])
def test_the_recorded_frame_has_the_same_picture(user, discrete):
    if discrete:
        user.pretend_discrete()
    app = (FRAME_APP, "--waste", "all", "--frames", 4, "--out")
    user.execute(*app, "alone.rgba")
    frame = record(user, *app, "recorded.rgba")  # the last of the four
    assert frame["draw_count"] == 51
    alone = (user.folder / "alone.rgba").read_bytes()
    assert len(set(alone)) > 100 and (user.folder / "recorded.rgba").read_bytes() == alone


def test_a_frame_has_its_times_counts_and_resources(user):
    frame = record(user, FRAME_APP, *LONG)
    assert frame["limit"] in ("cpu", "gpu") and frame["timed_frames"] > 0
    assert all(each["gpu_ms"] > 0 for each in frame["passes"])
    assert sum(frame["work"].values()) == pytest.approx(100)

    sway, shadow, *_, tone_map = draws_of(frame)
    assert (sway["command"], sway["invocations"]) == ("vkCmdDispatch", 16)
    assert (shadow["instances"], shadow["fragments"]) == (16, 0)
    assert 0 < shadow["vertices_shaded"] <= shadow["vertices"]
    assert (tone_map["vertices_shaded"], tone_map["fragments"]) == (3, PIXELS)
    assert [draw["index"] for draw in draws_of(frame) if draw.get("label") == "Plants"] == [3, 4, 5]

    _, toning = frame["pipelines"][tone_map["pipeline_index"]]["shaders"]
    lines = frame["profile"]["shaders"][frame["shaders"][toning]["profile"]]["lines"]
    assert sum(line["mix"]["texture"] for line in lines) == PIXELS

    sizes = [each["bytes"] for each in frame["resources"]]
    assert sizes == sorted(sizes, reverse=True)
    by_name = {each["name"]: each["bytes"] for each in frame["resources"]}
    assert by_name["radiance"] >= 8 * PIXELS > by_name["picture"] >= 4 * PIXELS
    assert by_name["readback"] == 4 * PIXELS


def test_the_state_chart_follows_the_commands(user):
    frame = record(user, FRAME_APP, "--waste", "redundant-bind", "--waste", "same-value-write",
                   *LONG)
    pipelines = changes(frame, "pipeline")
    assert {draw: mark for draw, (mark, _) in pipelines.items()} == {
        **dict.fromkeys([0, 1, 2, 3, 13, 19, 21], SWITCHED), 7: WRITTEN}
    assert pipelines[7][1] == pipelines[3][1] != pipelines[13][1]
    pushed = changes(frame, "push constants")
    assert pushed[20] == pushed[19] and pushed[19][1] != pushed[18][1]
    assert pushed[1][1] == pushed[6][1]  # the pebbles, in both passes
    assert list(changes(frame, "index buffer")) == [1]


def test_a_switch_to_a_buffer_with_equal_bytes_keeps_its_colour(user):
    def marks_and_colours(scenario):
        cells = list(changes(record(user, WASTE_APP, scenario, *LONG), "set 0").values())
        return {mark for mark, _ in cells}, len({colour for _, colour in cells})

    assert marks_and_colours("equal-buffer") == ({SWITCHED}, 1)
    assert marks_and_colours("alternating-sets") == ({SWITCHED}, 2)


def test_a_draw_in_the_apps_own_statistics_query_is_left_uncounted(user):
    frame = record(user, USAGE_APP, "queries", *LONG)
    draw, = draws_of(frame)
    assert draw["vertices"] == 3 and draw["cost"] > 0
    assert "fragments" not in draw and "vertices_shaded" not in draw
    assert any("statistics query of the app's own" in note for note in frame["notes"])


def test_one_pass_can_be_recorded(user):
    frame = record(user, FRAME_APP, "--frames", 20, options=("--pass", "Tone map"))
    assert [each["name"] for each in frame["passes"]] == ["Tone map"]
    assert [draw["index"] for draw in draws_of(frame)] == [0]
    assert sorted(shader["invocations"] for shader in frame["shaders"]) == [3, PIXELS]
    refusal = user.run("frame", "--pass", "Fog", "--", FRAME_APP, "--frames", 20, status=1).stderr
    assert "Fog" in refusal and "Tone map" in refusal


def test_a_running_app_is_recorded_again_and_again(user):
    app = user.start("run", "--", FRAME_APP, "--frames", 0)
    user.shaders()
    first, second = (user.json("frame", "--frames", 1) for _ in range(2))
    assert first["draw_count"] == 21 and first["insights"] == []
    assert ([draw["fragments"] for draw in draws_of(first)]
            == [draw["fragments"] for draw in draws_of(second)])
    app.send("quit")
    assert app.wait() == 0 and not validation_ids(app.output()), app.output()


def test_an_app_of_one_frame_is_recorded_without_times(user):
    frame = record(user, FRAME_APP, "--frames", 1, options=())
    assert frame["draw_count"] == 21 and frame["limit"] == "unknown" and "frame_ms" not in frame


def test_fifty_thousand_draws_are_all_there(user):
    del user.env["VK_INSTANCE_LAYERS"]  # validating them takes minutes
    frame = record(user, FRAME_APP, "--draws", 50000, "--size", "8x8", "--frames", 1, options=())
    leaves = [draw for draw in draws_of(frame) if draw.get("label") == "Plants"][3:]
    assert (frame["draw_count"], len(leaves)) == (50000, 50000 - 21)
    assert {(draw["vertices"], draw["vertices_shaded"]) for draw in leaves} == {(3, 3)}


def test_what_the_app_has_not_named_goes_by_its_files_and_its_target(user):
    module = user.compile("sky.frag", flat(10), "-g")
    frame = record(user, DRAW_APP, "--fragment", module, *LONG)
    only, = frame["passes"]
    assert only["name"] == "render pass 1"
    assert only["title"] == f"to {only['attachments'][0]['name']}"
    assert "sky.frag)" in only["draws"][0]["pipeline"]
