"""Past each of the server's limits comes a refusal that names it, and the others are unharmed.

The server runs under caps on memory and processor time, and so dies if it does too much. It fits
its limits to the cap on memory, in the shares that docs/limits.md states.
"""

import contextlib
import json

import pytest

from harness import SHADELINE, wait_until
from scenes import Scene, flat, flat_scene
from wire import Wire

MIB = 1 << 20


class Server:
    def __init__(self, user, stack):
        self.user = user
        self.stack = stack

    def start(self, memory, files=1024):
        self.process = self.user.spawn("prlimit", f"--data={memory * MIB}", "--cpu=20",
                                       f"--nofile={files}", SHADELINE, "serve")
        self.process.wait_for("listening")
        self.bystander = self.client()

    def stranger(self):
        return self.stack.enter_context(Wire(self.user.env["SHADELINE_SERVER"]))

    def client(self, **hello):
        wire = self.stranger()
        wire.greet(directory=str(self.user.folder), **hello)
        return wire


@pytest.fixture
def server(user):
    """To be started by the test. At the end, a client from before the abuse must be served."""
    with contextlib.ExitStack() as stack:
        capped = Server(user, stack)
        yield capped
        assert "result" in capped.bystander.call("models"), capped.process.output()


def refusal(message):
    assert message["error"]["data"]["kind"] == "limit", message
    return message["error"]["message"]


def open_for_good(wire, count):
    """Profiles that wait for an app that never starts. Gives the errors of those refused."""
    for _ in range(count):
        wire.request("profile", launch="never", timeout=9999)
    wire.notifications.clear()
    wire.call("no such method")
    return [refusal(message) for message in wire.notifications if "error" in message]


def test_a_message_that_is_too_large_is_refused_by_its_header(server, user):
    server.start(memory=256)
    for wire, size, limit in ((server.stranger(), 65537, 65536),
                              (server.client(), 8 * MIB + 1, 8 * MIB)):
        wire.socket.sendall(b"Content-Length: %d\r\n\r\n" % size)
        assert f"limit of {limit} bytes" in refusal(wire.receive())
        assert wire.receive() is None
    body = json.dumps({"jsonrpc": "2.0", "id": 9, "method": "models"}).encode()
    server.bystander.send_bytes(body.ljust(8 * MIB))
    assert "result" in server.bystander.answer(9)


def test_the_connection_after_the_last_is_told_so(server, user):
    server.start(memory=256)
    clients = [server.client() for _ in range(255)]
    assert "limit of 256 connections" in user.run("shaders", status=1).stderr
    clients[0].close()
    wait_until(lambda: user.run("shaders", status=None).returncode == 0, "the free place")


def test_few_descriptors_mean_few_connections_and_silent_ones_give_way(server, user):
    server.start(memory=256, files=80)
    silent = [server.stranger() for _ in range(200)]
    assert "limit of 8 connections" in refusal(silent[0].receive())
    assert "result" in server.client().call("compile", file=str(user.write("a.frag", flat(1))))
    for _ in range(6):
        server.client()
    assert "limit of 8 connections" in refusal(server.stranger().call("initialize", protocol=1))


def test_open_requests_are_limited_for_one_and_for_all(server):
    server.start(memory=8192)
    assert open_for_good(server.client(), 257) == [
        "a connection may have 256 requests open at once"]
    for _ in range(3):
        assert not open_for_good(server.client(), 256)
    refused = open_for_good(server.client(), 256)
    assert len(refused) == 256 - 4 and "limit of 1024 requests" in refused[0]


def test_a_client_that_does_not_read_is_dropped(server):
    server.start(memory=256)
    for name in ("x" * 60000, "x"):
        deaf = server.client()
        with pytest.raises(ConnectionError):
            for _ in range(100 * MIB // (len(name) + 1000)):
                deaf.send(id=name, method="no such method")
    assert server.process.output().count("more than 16 MiB unread") == 2


def test_the_peer_that_holds_most_memory_is_dropped(server):
    server.start(memory=256)
    hoarders = [server.client() for _ in range(11)]
    for wire, size in zip(hoarders, [7 * MIB] + [6 * MIB] * 10):
        wire.socket.sendall(b"Content-Length: %d\r\n\r\n%s" % (8 * MIB, b" " * size))
    assert "more than 64 MiB of messages" in refusal(hoarders[0].receive())
    hoarders[-1].socket.sendall(b'{"jsonrpc": "2.0", "id": 9, "method": "models"}'.ljust(2 * MIB))
    assert "result" in hoarders[-1].answer(9)


def test_what_open_requests_and_watches_hold_counts_too(server):
    server.start(memory=256)
    for method, params in (("profile", {"launch": "never", "timeout": 9999}), ("watch", {})):
        wire = server.client()
        with pytest.raises(ConnectionError):
            for _ in range(32):
                wire.request(method, options={"define": ["x" * 2 * MIB]}, **params)
        while "error" not in (message := wire.receive()):
            pass
        assert "more than 64 MiB of messages" in refusal(message)


def test_watches_are_limited_and_rescans_do_not_pile_up(server, user):
    server.start(memory=1024)
    user.write("a.frag", flat(1))
    wire = server.client()
    for _ in range(20):
        assert "result" in wire.call("watch", directory=".")
    for _ in range(1004):
        assert "result" in wire.call("watch")
    assert "1024 watches" in refusal(wire.call("watch"))
    for _ in range(5000):
        wire.send(method="watch/rescan")
    wire.call("no such method")


def test_a_full_library_refuses_new_sources_and_serves_the_old(server, user):
    server.start(memory=256)
    user.write("a.frag", flat(1))
    wire = server.client()
    assert "result" in wire.call("compile", file="a.frag")
    for number in range(100):
        answer = wire.call("compile", file="a.frag",
                           options={"lang": "spirv", "define": [f"A={number}".ljust(MIB, "0")]})
        if answer["error"]["data"]["kind"] == "limit":
            break
    assert "limit of 16 MiB" in refusal(answer) and number > 4
    assert "result" in wire.call("compile", file="a.frag")


def test_modules_are_let_go_and_made_again(server, user):
    server.start(memory=256)
    wire = server.client()
    for number in range(6):  # a module holds its source's text, so these pass the 8 MiB
        user.write(f"{number}.frag", flat(number, before=f"// {'x' * 1000}\n" * 2000))
    modules = [wire.call("compile", file=f"{number % 6}.frag")["result"]["shader"]["spirv"]
               for number in range(7)]
    assert len(modules[0]) > 2 * MIB and modules[6] == modules[0]


def test_apps_that_do_not_answer_hide_no_other(server, user):
    server.start(memory=1024)
    for number in range(20):
        server.client(role="app", name=f"mute{number}")
    scene = flat_scene(user)
    listing = wait_until(lambda: server.bystander.call("shaders").get("result"), "the live app")
    assert [app["pid"] for app in listing["apps"]] == [scene.app.popen.pid]
    assert len(listing["notes"]) == 20


def test_an_app_with_more_shaders_than_open_requests_is_counted_whole(server, user, quick_driver):
    server.start(memory=8192)
    Scene(user, "--size", "2x2", "--pipelines", "260", "--draws", "260", "--distinct")
    user.shaders()
    profile = server.client().call("profile", untimed=True, timeout=9999)["result"]
    assert len(profile["shaders"]) == 261, profile["notes"]
