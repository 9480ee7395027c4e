import base64
import json
import os
import re
import signal
import socket
import stat
from pathlib import Path

import pytest

from harness import ROOT, children_of, wait_until
from scenes import Scene, flat, flat_scene
from wire import Wire, serve


@pytest.fixture
def address(user):
    serve(user)
    return user.env["SHADELINE_SERVER"]


def test_nothing_is_served_before_the_handshake(address):
    with Wire(address) as wire:
        assert "initialize" in wire.call("shaders")["error"]["message"]
        assert wire.greet()["protocol"] == 1
        assert wire.call("shaders")["result"]["shaders"] == []


def test_another_version_is_refused_by_number(address):
    with Wire(address) as wire:
        error = wire.call("initialize", protocol=99)["error"]
        assert error["data"]["kind"] == "version"
        assert "protocol 1, not 99" in error["message"]
        assert wire.receive() is None


def test_faulty_messages_get_the_codes_of_json_rpc(address):
    with Wire(address) as wire:
        wire.greet()
        for body, code in ((b"{", -32700), (b"[]", -32600), (b'{"id": 1}', -32600), (b"", -32700),
                           (b"[" * 5000, -32700)):
            wire.send_bytes(body)
            assert wire.receive()["error"]["code"] == code
        assert wire.call("fly")["error"]["code"] == -32601
        error = wire.call("compile", file="a.frag", options={"define": ["A", 3]})["error"]
        assert error["code"] == -32602
        assert error["message"] == "compile: options.define[1] must be a string"
        wire.send(id="text", method="shaders", params={"from": "the future"})
        assert wire.answer("text")["result"]["format"] == 1


@pytest.mark.parametrize("garbage", [
    b"GET / HTTP/1.1\r\n\r\n", b"Content-Length: -1\r\n\r\n", b"x" * 5000,
    b"Content-Length: 99999999999999999999999\r\n\r\n"])
def test_a_broken_stream_ends_that_connection_alone(address, garbage):
    with Wire(address) as bystander, Wire(address) as wire:
        bystander.greet()
        wire.socket.sendall(garbage)
        assert "error" in wire.receive()
        assert wire.receive() is None
        assert "result" in bystander.call("shaders")


def test_a_message_may_arrive_in_single_bytes(address):
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize",
                       "params": {"protocol": 1, "name": "水"}}, ensure_ascii=False).encode()
    header = b"content-length: %d\r\nContent-Type: application/json\r\n\r\n" % len(body)
    with Wire(address) as wire:
        for byte in header + body:
            wire.socket.sendall(bytes([byte]))
        assert wire.receive()["result"]["protocol"] == 1


def test_the_documented_session_works(user, address):
    """Sends the requests of docs/protocol.md, and expects the keys of its answers."""
    scene = flat_scene(user, "water.frag")
    user.write("red.frag", flat(255))
    manual = (ROOT / "docs/protocol.md").read_text()
    exchanges = re.findall(r"^→ (\{.*?\})\n← (\{.*?\})\n(?=\n|```)", manual, re.M | re.S)
    assert len(exchanges) >= 6
    with Wire(address) as wire:
        for request, answer in exchanges:
            request = request.replace("/home/me/game", str(user.folder))
            wire.send_bytes(request.replace("9f3c", scene.fragment).encode())
            expected = json.loads(answer)
            actual = wire.answer(expected["id"])
            part = "result" if "result" in expected else "error"
            assert set(expected[part]) <= set(actual[part]), request


def test_several_apps_and_clients_work_at_once(user, address):
    shaders = [user.compile(f"{red}.frag", flat(red)) for red in (1, 2, 3)]
    scenes = [Scene(user, "--fragment", shader, "--size", f"{size}x5")
              for shader, size in zip(shaders, (3, 7, 11))]
    wait_until(lambda: len(user.shaders("fragment")) == 3, "three apps")
    ids = {shader["pids"][0]: shader["id"] for shader in user.shaders("fragment")}
    with Wire(address) as first, Wire(address) as second:
        asked = []
        for wire in (first, second):
            wire.greet()
            for scene, size in zip(scenes, (3, 7, 11)):
                number = wire.request("profile", id=ids[scene.app.popen.pid], frames=2)
                asked.append((wire, number, 2 * size * 5))
        for wire, number, expected in asked:
            early = [message for message in wire.notifications if message.get("id") == number]
            answer = early[0] if early else wire.answer(number)
            assert answer["result"]["shaders"][0]["invocations"] == expected


def test_a_cancelled_request_is_answered_and_frees_the_app(user, address):
    scene = flat_scene(user)
    with Wire(address) as wire:
        wire.greet()
        number = wire.request("profile", id=scene.fragment, frames=1000000)
        while "counted" not in wire.receive()["params"]["message"]:
            pass
        wire.send(method="$/cancelRequest", params={"id": number})
        assert wire.answer(number)["error"]["code"] == -32800
        assert wire.call("profile", id=scene.fragment)["result"]["frames"] == 1


def test_workers_stay_warm_and_are_replaced_when_they_die(user):
    server = serve(user)
    source = user.write("a.frag", flat(1))
    with Wire(user.env["SHADELINE_SERVER"]) as wire:
        wire.greet()
        module = wire.call("compile", file=str(source))["result"]["shader"]["spirv"]
        assert base64.b64decode(module)[:4] == bytes([3, 2, 0x23, 7])
        workers = children_of(server.popen.pid)
        user.write("a.frag", flat(2))
        assert wire.call("compile", file=str(source))["result"]["shader"]["spirv"] != module
        assert workers and children_of(server.popen.pid) == workers

        for worker in workers:
            os.kill(worker, signal.SIGSTOP)
        number = wire.request("compile", file=str(source))
        wire.call("shaders")
        for worker in workers:
            os.kill(worker, signal.SIGKILL)
        assert "crashed" in wire.answer(number)["error"]["message"]
        assert "result" in wire.call("compile", file=str(source))


def test_the_server_closes_its_loop_and_socket_when_told_to_stop(user):
    server = serve(user)
    scene = flat_scene(user, launcher=("run", "--watch", ".", "--"))
    with Wire(user.env["SHADELINE_SERVER"]) as wire:
        wire.greet()
        wire.request("profile", id=scene.fragment, frames=1000000)
        wire.receive()
        server.popen.terminate()
        assert server.wait() == 0, server.output()


def test_a_started_server_is_private_and_leaves_by_itself(user):
    del user.env["SHADELINE_SERVER"]
    path = Path(user.json("env")["variables"]["SHADELINE_SERVER"])
    assert not path.exists()
    user.run("shaders")
    assert stat.S_IMODE(path.parent.stat().st_mode) == 0o700
    wait_until(lambda: not path.exists(), "the server to leave")


def test_a_folder_that_others_can_enter_is_refused(user):
    del user.env["SHADELINE_SERVER"]
    Path(user.json("env")["variables"]["SHADELINE_SERVER"]).parent.chmod(0o777)
    assert "only you can enter" in user.run("shaders", status=1).stderr


def test_commands_that_start_together_share_one_server(user):
    commands = [user.start("doctor", "--json") for _ in range(4)]
    assert [command.wait() for command in commands] == [0] * 4
    assert len({re.search(r"pid (\d+)", command.output())[1] for command in commands}) == 1


def test_a_dead_servers_socket_is_replaced_and_a_file_is_not(user):
    address = user.env["SHADELINE_SERVER"]
    with socket.socket(socket.AF_UNIX) as dead:
        dead.bind(address)
    server = serve(user)
    assert "already running" in user.run("serve", status=1).stderr
    server.popen.terminate()
    server.wait()
    Path(address).write_text("precious")
    assert "not a socket" in user.run("shaders", status=1).stderr
    assert Path(address).read_text() == "precious"


def test_a_stop_that_overtakes_the_count_still_ends_it(user):
    """As when Ctrl-C comes while the sources are being found, or the app is busy."""
    server = serve(user)
    fragment = flat_scene(user).fragment
    endless = {"id": fragment, "frames": 10 ** 6}
    with Wire(user.env["SHADELINE_SERVER"]) as wire:
        wire.greet()
        for method, params in (("profile", endless), ("frame", {"skip_frames": 10 ** 6}),
                               ("inspect", {"target": endless, "point": {"pixel": [1, 1]}})):
            server.popen.send_signal(signal.SIGSTOP)  # so that it reads both at once
            number = wire.request(method, **params)
            wire.send(method="profile/stop")
            server.popen.send_signal(signal.SIGCONT)
            assert wire.answer(number)["error"]["code"] == -32800
        assert wire.call("profile", id=fragment, untimed=True)["result"]["frames"] == 1
