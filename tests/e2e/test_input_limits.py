"""Input past a limit is refused by name, within a cap on memory and processor time.

The server and its workers inherit the caps from the command that starts them. Without its limit,
each of these inputs would take many times as much.
"""

import json
import os
import struct

from harness import CASES, SHADELINE
from lsp_client import Editor
from wire import Wire

CAPS = ("prlimit", f"--as={1 << 30}", "--cpu=30")
HEAD = "#version 450\nlayout(location = 0) in vec4 a;\nlayout(location = 0) out vec4 c;\n"


def refusal(user, *arguments):
    return user.execute(*CAPS, SHADELINE, *arguments, status=1).stderr


def refused_source(user, text, body=""):
    user.write("a.frag", f"{HEAD}{text}\nvoid main() {{ c = a; {body} }}\n")
    return refusal(user, "analyze", "a.frag")


def hollow_file(user, name, size):
    os.truncate(user.write(name, ""), size)
    return name


def test_sources_and_their_includes(user):
    assert "larger than the 8 MiB" in refused_source(user, " " * (8 << 20))
    assert "larger than 64 MiB" in refusal(user, "analyze", hollow_file(user, "b.frag", 1 << 40))

    for level in range(65):
        user.write(f"deep{level}.h", f'#include "deep{level + 1}.h"\n')
        user.write(f"wide{level}.h", f'#include "wide{level + 1}.h"\n' * 2 * (level < 60))
    assert "nested more than 64 deep" in refused_source(user, '#include "deep0.h"')
    assert "larger than 8 MiB" in refused_source(user, '#include "wide0.h"')
    user.write("self.h", '#include "self.h"\n' * 2)
    assert "self.h includes itself" in refused_source(user, '#include "self.h"')

    os.mkfifo(user.folder / "pipe.frag")
    for name in ("pipe.frag", "/dev/zero"):
        assert "not a regular file" in refusal(user, "analyze", name, "--stage", "fragment")
        assert "not a regular file" in refused_source(user, f'#include "{name}"')


def test_modules(user):
    def calls(depth, times):
        return "void f0() { c = sin(c); }\n" + "".join(
            f"void f{n + 1}() {{ {f'f{n}(); ' * times}}}\n" for n in range(depth))

    assert "more than 1048576 instructions" in refused_source(user, calls(60, 2), "f60();")
    assert "nest more than 128 deep" in refused_source(user, calls(129, 1), "f129();")
    assert "nest more than 64 deep" in refused_source(user, "", "while (c.x > 0) " * 65 + "c--;")

    module = bytearray(user.compile("b.frag", HEAD + "void main() { c = a; }").read_bytes())
    struct.pack_into("<I", module, 12, 0xffffffff)
    assert "limit of 4194303" in refusal(user, "analyze", user.write("bound.spv", bytes(module)))
    assert "larger than 64 MiB" in refusal(user, "analyze", hollow_file(user, "b.spv", 65 << 20))


def test_the_length_of_an_array_costs_nothing(user):
    user.write("a.frag", HEAD + """struct S { mat4 m[30000]; };
        void main() { S s[30000], t[30000]; s[int(a.x)].m[7][1] = a; t = s; c = t[9].m[7][1]; }""")
    report = json.loads(user.execute(*CAPS, SHADELINE, "analyze", "--json", "a.frag").stdout)
    assert report["shaders"][0]["cost"] > 0


def test_projects(user):
    def refused_project(shaders):
        user.write("shadeline.json", f'{{"format": 1,\n"shaders": {shaders}}}')
        return refused_source(user, "")

    message = refused_project("[" * 99999)
    assert "json:2: error: this is nested more than the limit of 256" in message
    braces = json.dumps([{"files": "{a,b}" * 60}])
    assert "shadeline.json:2: error: shaders[0].files" in (message := refused_project(braces))
    assert "limit of 256 KiB" in message


def test_saved_reports(user):
    def refused_profile(shaders):
        user.write("p.json", f'{{"format": 1, "model": "m", "shaders": [{shaders}]}}')
        return refusal(user, "report", "p.json")

    assert "limit of 256 levels" in refused_profile("[" * 99999)
    assert "limit of 16777216 values" in refused_profile("0," * (1 << 24) + "0")
    assert "limit of 1024 MiB" in refused_profile("{}," * 4_000_000 + "{}")
    assert "larger than 256 MiB" in refusal(user, "report", "/dev/zero")


def test_a_deep_variant_is_compared_at_once(user):
    profile = json.loads((CASES / "profile-format-1.json").read_text())
    profile["shaders"][0]["variant"] = json.loads('{"a":' * 200 + "1" + "}" * 200)
    user.write("p.json", json.dumps(profile))
    done = user.execute(*CAPS, SHADELINE, "diff", "--json", "p.json", "p.json")
    assert [shader["change"] for shader in json.loads(done.stdout)["shaders"]] == ["same"]


def test_a_message_nested_too_deeply_leaves_the_connection_usable(user):
    user.spawn(*CAPS, SHADELINE, "serve").wait_for("listening")
    with Wire(user.env["SHADELINE_SERVER"]) as peer:
        peer.greet()
        peer.send_bytes(b"[" * 1_000_000)
        error = peer.receive()["error"]
        assert error["data"]["kind"] == "limit" and "256 levels" in error["message"]
        assert peer.call("shaders")["result"]["shaders"] == []


def test_an_editors_document(user):
    editor = Editor(user)
    editor.open("huge.frag", text="/" * ((16 << 20) + 1))
    shown = editor.wait(lambda: editor.said("window/showMessage"), "a message")
    assert "huge.frag is larger than the limit of 16 MiB" in shown[0]["message"]
    editor.leave()
