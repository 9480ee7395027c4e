"""Each waste that an app plants gets exactly its insight, and a clean frame gets none."""

import json

import pytest

from harness import BUILD, CASES, validation_ids

FRAME_APP = BUILD / "tests/apps/frame_app"
WASTE_APP = BUILD / "tests/apps/waste_app"

# Read off tests/apps/frame/record.c, with each waste planted alone: the draws or else the passes.
# The dispatch is draw 0, the shadow caster 1, the hill 2, the trees 3 to 5 and the pebbles 6.
PLANTED = {
    "redundant-bind": ("draws", [7]),
    "unused-binding": ("draws", [1]),
    "flip-flop": ("draws", list(range(7, 19))),
    "flatliner": ("draws", list(range(6, 22))),
    "repeater": ("draws", list(range(3, 21))),
    "same-value-write": ("draws", [20]),
    "needless-load-store": ("passes", [2]),
    "mergeable-passes": ("passes", [2, 3]),
    "no-culling": ("draws", [2]),
    "cpu-waits": ("passes", [0, 1, 2, 3]),
}

MINIMAL = {
    "redundant-bind": ["same-set", "twin-set", "same-viewport"],
    "unused-binding": ["unread-set", "unread-texture", "unread-vertices"],
    "flip-flop": ["alternating-sets", "alternating-pipelines"],
    "flatliner": ["one-triangle"],
    "repeater": ["recurring-group"],
    "same-value-write": ["same-update", "same-descriptors", "equal-buffer"],
    "needless-load-store": ["empty-load", "unread-image", "cleared-again"],
    "mergeable-passes": ["split-pass"],
    "no-culling": ["large-mesh"],
    "cpu-waits": ["idle-queue"],
}

pytestmark = pytest.mark.usefixtures("quick_driver")


def frame_of(user, *app):
    user.validate()
    done = user.run("frame", "--json", "--skip-frames", "3", "--", *app, "--frames", "100000")
    assert not validation_ids(done.stderr)
    return json.loads(done.stdout)


def kinds(frame):
    return sorted(insight["kind"] for insight in frame["insights"])


def test_a_clean_frame_gets_no_insight_and_its_own_counts(user):
    frame = frame_of(user, FRAME_APP)
    assert frame["insights"] == []
    assert [each["name"] for each in frame["passes"]] == [
        "Sway/sway", "Shadows", "Scene", "Tone map"]

    def ball(number):
        return (3 + number) * 8 * 6

    statues = [ball(number) for number in (*range(0, 12, 2), *range(1, 12, 2))]
    scene = [ball(17), 6 * ball(13), 6 * ball(14), 6 * ball(15), 16 * ball(12), *statues,
             ball(16), ball(17)]
    issued = [[draw["vertices"] for draw in each["draws"]] for each in frame["passes"]]
    assert issued == [[0], [16 * ball(12)], scene, [3]]
    assert [(edge["from"], edge["to"], edge["name"]) for edge in frame["dependencies"]] == [
        (0, 1, "instance offsets"), (0, 2, "instance offsets"), (1, 2, "shadow map"),
        (2, 3, "radiance")]

    for each in frame["passes"]:
        assert sum(draw["modelled_ms"] for draw in each["draws"]) == pytest.approx(each["gpu_ms"])
    assert frame["cost"] == pytest.approx(sum(each["cost"] for each in frame["profile"]["shaders"]))
    lit = next(each for each in frame["pipelines"] if each["name"] == "lit")
    assert lit["per_fragment"]["texture"] == 4


@pytest.mark.parametrize("kind", PLANTED)
def test_a_planted_waste_gets_its_insight_alone(user, kind):
    frame = frame_of(user, FRAME_APP, "--waste", kind)
    assert kinds(frame) == [kind]
    member, places = PLANTED[kind]
    assert frame["insights"][0][member] == places


def test_all_wastes_together_get_one_insight_each(user):
    assert kinds(frame_of(user, FRAME_APP, "--waste", "all")) == sorted(PLANTED)


def test_minimal_apps_get_their_waste_and_near_misses_get_nothing(user):
    expected = {name: [] for name in user.execute(WASTE_APP).stdout.split()}
    expected.update({name: [kind] for kind, names in MINIMAL.items() for name in names})
    assert {name: kinds(frame_of(user, WASTE_APP, name)) for name in expected} == expected


def test_a_stored_frame_of_format_1_opens_whole(user):
    path = CASES / "frame-format-1.json"
    stored = json.loads(path.read_text())
    assert kinds(stored) == sorted(PLANTED)

    def is_within(old, new):
        if isinstance(old, dict):
            return all(key in new and is_within(value, new[key]) for key, value in old.items())
        if isinstance(old, list):
            return len(old) == len(new) and all(map(is_within, old, new))
        return old == pytest.approx(new) if isinstance(old, float) else old == new

    assert is_within(stored, user.json("report", path))
    assert "Tone map" in user.run("report", path).stdout
