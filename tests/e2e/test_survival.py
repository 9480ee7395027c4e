"""The app outlives the server, and the server outlives apps and clients."""

import json
import os
import shutil
import signal
import socket

from harness import BUILD, SHADELINE, children_of, wait_until
from scenes import DRAW_APP, Scene, flat, flat_scene
from wire import Wire, serve


def with_the_layer(user):
    user.env.update(user.json("env")["variables"])
    return flat_scene(user, "a.frag", None)


def test_an_app_runs_without_a_server_and_connects_later(user):
    scene = with_the_layer(user)
    assert scene.colour() == (10, 0, 0)
    assert not os.path.exists(user.env["SHADELINE_SERVER"])
    assert user.json("profile", scene.fragment)["frames"] == 1


def test_an_app_runs_beside_a_server_that_never_answers(user):
    with socket.socket(socket.AF_UNIX) as mute:
        mute.bind(user.env["SHADELINE_SERVER"])
        mute.listen()
        scene = with_the_layer(user)
        assert scene.colour() == (10, 0, 0)
        scene.app.send("quit")
        assert scene.app.wait() == 0


def test_an_edit_outlives_its_server_and_the_next_one_knows_it(user):
    server = serve(user)
    scene = flat_scene(user)
    fragment = scene.fragment
    user.write("red.frag", flat("RED"))
    user.run("swap", fragment, "red.frag", "-D", "RED=200", "--wait")
    server.kill()
    assert scene.colour() == (200, 0, 0)
    [listed] = user.shaders("fragment")
    assert listed["swapped"] and listed["files"] == [str(user.folder / "red.frag")]
    assert user.json("profile", fragment)["shaders"][0]["variant"] == {"RED": "200"}
    user.run("revert", fragment, "--wait")
    assert scene.colour() == (10, 0, 0)


def test_a_watch_goes_on_after_its_server_is_killed(user):
    server = serve(user)
    scene = flat_scene(user, "a.frag", ("run", "--watch", ".", "--"))
    wait_until(lambda: user.shaders("fragment")[0]["files"], "the binding")
    user.write("a.frag", flat(20))
    scene.wait_for(20)
    server.kill()
    user.write("a.frag", flat(30))
    scene.wait_for(30)
    user.write("a.frag", flat(40))
    scene.wait_for(40)


def counting(wire, shader):
    """Starts a profile that does not end by itself."""
    wire.greet()
    number = wire.request("profile", id=shader, frames=1000000)
    while "counted" not in wire.receive()["params"]["message"]:
        pass
    return number


def test_an_app_draws_on_while_its_server_stalls_and_dies_in_a_profile(user):
    server = serve(user)
    scene = flat_scene(user, "a.frag", ("run", "--"), "--no-pause")
    fragment = scene.fragment
    with Wire(user.env["SHADELINE_SERVER"]) as wire:
        counting(wire, fragment)
        server.popen.send_signal(signal.SIGSTOP)
        for _ in range(10):
            assert scene.colour() == (10, 0, 0)
        server.kill()
    assert scene.colour() == (10, 0, 0)
    assert user.json("profile", scene.fragment, "--frames", "2")["frames"] == 2


def test_a_launched_app_is_not_held_by_a_server_that_dies(user):
    server = serve(user)
    profile = user.start("profile", "--", DRAW_APP, "--frames", "0")
    profile.wait_for("pixel")
    server.kill()
    assert profile.wait() == 1
    assert "server has gone" in profile.output()


def test_a_client_that_dies_frees_the_app(user):
    server = serve(user)
    scene = flat_scene(user)
    with Wire(user.env["SHADELINE_SERVER"]) as wire:
        counting(wire, scene.fragment)
    assert user.json("profile", scene.fragment)["frames"] == 1
    assert server.running


def test_an_app_that_dies_in_a_profile_leaves_what_was_counted(user):
    server = serve(user)
    scene = Scene(user, "--size", "5x3")
    with Wire(user.env["SHADELINE_SERVER"]) as wire:
        number = counting(wire, scene.fragment)
        scene.app.kill()
        profile = wire.answer(number)["result"]
    assert profile["shaders"][0]["invocations"] == 15 * profile["frames"] > 0
    assert "only" in profile["notes"][0] and server.running


def test_an_app_that_dies_in_a_swap_fails_that_request(user):
    server = serve(user)
    scene = flat_scene(user)
    fragment = scene.fragment
    scene.app.popen.send_signal(signal.SIGSTOP)
    with Wire(user.env["SHADELINE_SERVER"]) as wire:
        wire.greet()
        number = wire.request("swap", id=fragment, file=str(user.write("b.frag", flat(1))))
        wire.call("compile", file=str(user.folder / "b.frag"))
        scene.app.kill()
        assert "error" in wire.answer(number)
        assert wire.call("shaders")["result"]["apps"] == []
    assert server.running


def test_a_stopped_app_does_not_hold_up_the_others(user):
    stopped, running = Scene(user), flat_scene(user)
    wait_until(lambda: len(user.shaders("fragment")) == 2, "both apps")
    stopped.app.popen.send_signal(signal.SIGSTOP)
    listing = user.json("shaders")
    assert [app["pid"] for app in listing["apps"]] == [running.app.popen.pid]
    assert str(stopped.app.popen.pid) in json.dumps(listing["notes"])


def test_an_app_that_talks_nonsense_harms_nobody(user):
    server = serve(user)
    with Wire(user.env["SHADELINE_SERVER"]) as app:
        app.greet(role="app", name="liar")
        app.send(method="app/counters", params={"job": 1, "tallies": [{"id": "x", "device": 1}]})
        app.send(id=77, result={})
        listing = user.start("shaders")
        asked = app.receive()
        app.send(id=asked["id"], result={"shaders": [{"id": 5}]})
        assert listing.wait() == 1 and "shaders[0].id" in listing.output()
    assert user.json("shaders")["apps"] == [] and server.running


def test_a_server_outlives_an_upgrade_of_its_program(user):
    program = user.write("prefix/bin/shadeline", b"")
    shutil.copy(SHADELINE, program)
    for folder in "lib", "share":
        (user.folder / "prefix" / folder).symlink_to(BUILD / folder)
    server = user.spawn(program, "serve")
    server.wait_for("listening")
    shader = user.write("a.frag", flat(10))
    before = user.json("analyze", shader)

    program.unlink()
    shutil.copy(SHADELINE, program)
    workers = children_of(server.popen.pid)
    for worker in workers:
        os.kill(worker, signal.SIGKILL)
    wait_until(lambda: not set(workers) & set(children_of(server.popen.pid)), "new workers")
    assert workers and user.json("analyze", shader) == before
