"""The layer as a guest in someone else's process."""

import pytest

from harness import BUILD

LAYER = BUILD / "lib/shadeline/libVkLayer_shadeline.so"
PIXELS = 37 * 23


def test_it_exports_only_the_loaders_entry_point(user):
    symbols = user.execute("nm", "--dynamic", "--defined-only", "--just-symbols", LAYER).stdout
    assert symbols.split() == ["vkNegotiateLoaderLayerInterfaceVersion"]


def test_it_brings_no_runtime_and_is_never_unloaded(user):
    section = user.execute("readelf", "--dynamic", LAYER).stdout
    needed = {line.split("[")[1].split(".so")[0] for line in section.splitlines()
              if "(NEEDED)" in line}
    assert {name for name in needed if not name.startswith("ld-")} - {
        "libm", "libasan", "libubsan"} == {"libc"}
    assert "NODELETE" in section


@pytest.mark.parametrize("life, frames", [
    ("exit", 3), ("fork", 2), ("child", 2), ("signal", 1), ("restart", 5)])
def test_every_frame_is_counted_whatever_the_process_does(user, life, frames):
    profile = user.json("profile", "--", BUILD / "tests/apps/life_app", life)
    counted = {"vertex": 0, "fragment": 0}
    for shader in profile["shaders"]:
        counted[shader["stage"]] += shader["invocations"]
    assert counted == {"vertex": 3 * frames, "fragment": PIXELS * frames}
    assert profile["notes"] == []
