#!/usr/bin/env python3
"""Processor time and peak memory for an input of some size, and for one of ten times that.

Each row grows an input in one way. The goal is ratios near 10; one near 100 shows work that grows
with the square. The fastest run of each counts.
"""

import argparse
import base64
import contextlib
import json
import sys
import tempfile
from pathlib import Path

from bench import BUILD, ROOT, execute

sys.path.append(str(ROOT / "tests/e2e"))
from frames import make_frame  # noqa: E402

TAKE_INPUT = BUILD / "tests/bench/take_input"
HEAD = """#version 450
#extension GL_GOOGLE_cpp_style_line_directive : enable
layout(location = 0) in vec4 a;
layout(location = 0) out vec4 c;
"""


def each(count, text):
    return "".join(text.format(n=n, last=n - 1) for n in range(1, count + 1))


def shader(body, before=""):
    return f"{HEAD}{before}void main() {{\nc = a;\n{body}}}\n"


def includes(count):
    for n in range(1, count + 1):
        Path(f"part{n}.glsl").write_text(f"#define PART{n}\n")
    return shader("", each(count, '#include "part{n}.glsl"\n'))


def profile(shaders=1, files=1, lines=1, variants=False, calls=0):
    def line(file, number):
        return {"file": f"f{file}.glsl", "line": number, "hits": 1, "cost": 1,
                "percent": 100 / files / lines}

    def one(number):
        return {
            "id": f"{number:016x}", "key": "k" if variants else f"k{number}", "stage": "fragment",
            "variant": {"N": number}, "invocations": 1, "cost": files * lines,
            "lines": [line(f, n) for f in range(files) for n in range(1, lines + 1)],
            "files": [{"file": f"f{f}.glsl", "text": each(lines, "c += sin(a * {n}.0);\n")}
                      for f in range(files)],
            "calls": [{"function": f"f{n}", "depth": min(n, 1), "lines": [line(0, 1)],
                       "file": "f0.glsl"} for n in range(calls)]}

    return json.dumps({"format": 1, "model": "rdna2", "frames": 1,
                       "shaders": [one(n) for n in range(shaders)]})


def project(entries):
    return json.dumps({"format": 1, "shaders": entries})


def framed(*messages):
    bodies = [json.dumps({"jsonrpc": "2.0", **message}) for message in messages]
    return "".join(f"Content-Length: {len(body)}\r\n\r\n{body}" for body in bodies)


def session(*messages):
    return framed({"id": 1, "method": "initialize"}, *messages, {"id": 2, "method": "shutdown"})


def opened(lines):
    return {"method": "textDocument/didOpen", "params": {"textDocument": {
        "uri": Path("a.frag").resolve().as_uri(), "text": each(lines, "c += sin(a * {n}.0);\n")}}}


def replace_all(lines):
    changes = [{"range": {"start": {"line": n, "character": 5}, "end": {"line": n, "character": 8}},
                "text": "cosh"} for n in reversed(range(lines))]
    return session(opened(lines), {"method": "textDocument/didChange", "params": {
        "textDocument": {"uri": Path("a.frag").resolve().as_uri()}, "contentChanges": changes}})


# The kind of input, what grows, the smaller size, and the input's text for a size.
ROWS = [
    ("source", "lines", 500, lambda n: shader(each(n, "c += sin(c * {n}.0);\n"))),
    ("source", "included files", 500, includes),
    ("source", "bytes of a comment", 200000, lambda n: shader("// " + "\u00a0" * (n // 2) + "\n")),
    ("source", "warnings", 1000, lambda n: shader("", each(n, "#extension GL_no_{n} : warn\n"))),
    ("HLSL", "functions", 300, lambda n: each(
        n, "struct S{n} {{ float4 v; }};\nS{n} f{n}(S{n} s) {{ s.v *= {n}; return s; }}\n") +
        "float4 main() : SV_Target { return 1; }\n"),
    ("module", "lines", 1000, lambda n: shader(each(n, "c += sin(c * {n}.0);\n"))),
    ("module", "branches", 500, lambda n: shader(each(n, "if (c.x > {n}.0) c = sin(c);\n"))),
    ("module", "early returns", 500, lambda n: shader(each(n, "if (c.x > {n}.0) return;\n"))),
    ("module", "cases", 500, lambda n: shader(
        "switch (int(a.x)) {\n" + each(n, "case {n}: c *= {n}.0; break;\n") + "}\n")),
    ("module", "loops", 200, lambda n: shader(
        each(n, "for (int i = 0; i < int(a.x); i++) c = sin(c * {n}.0);\n"))),
    ("module", "depth of branches", 90, lambda n: shader(
        each(n, "if (c.x > {n}.0) {{ c = sin(c);\n") + "}" * n)),
    ("module", "calls", 500, lambda n: shader(
        each(n, "c = f(c * {n}.0);\n"), "vec4 f(vec4 x) { return sin(x) * x; }\n")),
    ("module", "depth of calls", 12, lambda n: shader(
        f"f{n}();\n", "void f0() {}\n" + each(n, "void f{n}() {{ c = sin(c); f{last}(); }}\n"))),
    ("module", "variables", 500, lambda n: shader(
        "vec4 v0 = a;\n" + each(n, "vec4 v{n} = v{last}; if (a.x > {n}.0) v{n} *= a;\n") +
        f"c = v{n};\n")),
    ("module", "elements of an array", 5000, lambda n: shader(
        "c.x = table[int(a.x)];\n", f"const float table[] = {{{each(n, '{n}.0, ')}0.0}};\n")),
    ("module", "members of a struct", 500, lambda n: shader(
        "S s; s.m0 = a;\n" + each(n, "s.m{n} = sin(s.m{last});\n") + f"c = s.m{n};\n",
        "struct S { vec4 m0;" + each(n, " vec4 m{n};") + "};\n")),
    ("module", "depth of a type", 25, lambda n: shader(
        f"S{n} s; s{'.s' * n}.v = a; S{n} t = s; c = sin(t{'.s' * n}.v);\n",
        "struct S0 { vec4 v; };\n" + each(n, "struct S{n} {{ S{last} s; }};\n"))),
    ("module", "files", 1000, lambda n: shader(each(n, '#line 1 "f{n}.glsl"\nc = sin(c);\n'))),
    ("project", "entries", 2000, lambda n: project(
        [{"files": f"shaders/**/s{i}.{{frag,fs}}", "define": [f"N={i}"]} for i in range(n)])),
    ("project", "unknown keys", 10000, lambda n: project(
        [{"files": "*", **{f"key{i}": 1 for i in range(n)}}])),
    ("profile", "lines", 1000, lambda n: profile(lines=n)),
    ("profile", "files", 500, lambda n: profile(files=n)),
    ("profile", "shaders", 500, lambda n: profile(shaders=n)),
    ("profile", "variants", 500, lambda n: profile(shaders=n, variants=True)),
    ("profile", "calls", 1000, lambda n: profile(calls=n)),
    ("frame", "draws", 1000, lambda n: json.dumps(make_frame(n))),
    ("message", "bytes of a module", 200000, lambda n: framed(
        {"id": 1, "result": {"original": {
            "spirv": base64.b64encode(bytes(n)).decode(), "entry": "main", "stage": "fragment"}}})),
    ("editor", "lines of a document", 20000, lambda n: session(opened(n))),
    ("editor", "changes at once", 2000, replace_all),
    ("editor", "messages", 2000, lambda n: session(*[{"id": 3, "method": "workspace/symbol"}] * n)),
]


def measure(kind, text, runs):
    name = {"source": "a.frag", "HLSL": "a.hlsl", "module": "a.frag",
            "project": "shadeline.json"}.get(kind, "input")
    Path(name).write_text(text, encoding="utf-8")
    if kind == "module":
        execute("glslangValidator", "-V", "-g", name, "-o", name := "a.spv")
    return min(tuple(map(float, execute(TAKE_INPUT, kind, name).split())) for _ in range(runs))


def main():
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("words", nargs="*", help="only the rows that have one of these")
    parser.add_argument("--runs", type=int, default=3, metavar="N", help="of each input (3)")
    given = parser.parse_args()
    print(f"{'':32}{'size':>8}{'ms':>8}{'x 10':>8}{'ratio':>7}{'MiB':>8}{'x 10':>8}{'ratio':>7}")
    with tempfile.TemporaryDirectory(prefix="sl-bench-") as scratch, contextlib.chdir(scratch):
        for kind, what, size, generate in ROWS:
            title = f"{kind}: {what}"
            if not given.words or any(word in title for word in given.words):
                (time, memory), (time10, memory10) = (
                    measure(kind, generate(n), given.runs) for n in (size, 10 * size))
                print(f"{title:32}{size:8}{time * 1e3:8.1f}{time10 * 1e3:8.1f}{time10 / time:7.1f}"
                      f"{memory / 1024:8.1f}{memory10 / 1024:8.1f}{memory10 / max(memory, 1):7.1f}",
                      flush=True)


if __name__ == "__main__":
    main()
