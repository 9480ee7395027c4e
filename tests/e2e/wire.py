"""The protocol, spoken from its documentation and with none of Shadeline's code."""

import json
import socket

from harness import PATIENCE


class Wire:
    def __init__(self, address):
        """`address` may also be a connection that has been accepted."""
        if isinstance(address, socket.socket):
            self.socket = address
        elif "/" in address:
            self.socket = socket.socket(socket.AF_UNIX)
            self.socket.connect(address)
        else:
            host, port = address.rsplit(":", 1)
            self.socket = socket.create_connection((host, int(port)))
        self.socket.settimeout(PATIENCE)
        self.input = self.socket.makefile("rb")
        self.last_id = 0
        self.notifications = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self.input.close()
        self.socket.close()

    def send_bytes(self, body):
        self.socket.sendall(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))

    def send(self, **message):
        self.send_bytes(json.dumps({"jsonrpc": "2.0", **message}).encode())

    def receive(self):
        """The next message, or None once the server has closed the connection."""
        try:
            header = self.input.readline()
        except ConnectionResetError:
            return None
        if not header:
            return None
        assert self.input.readline() == b"\r\n"
        size = int(header.removeprefix(b"Content-Length:"))
        body = self.input.read(size)
        return json.loads(body) if len(body) == size else None

    def request(self, method, **params):
        self.last_id += 1
        self.send(id=self.last_id, method=method, params=params)
        return self.last_id

    def answer(self, number):
        while message := self.receive():
            if message.get("id") == number and "method" not in message:
                return message
            self.notifications.append(message)
        raise ConnectionError(f"closed before answer {number}, after {self.notifications[-1:]}")

    def call(self, method, **params):
        return self.answer(self.request(method, **params))

    def greet(self, **hello):
        return self.call("initialize", protocol=1, **hello)["result"]


def serve(user):
    """Starts a server in the foreground."""
    server = user.start("serve")
    server.wait_for("listening")
    return server
