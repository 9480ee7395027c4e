"""A library that crashes, never ends or takes all memory costs one request, and nothing else."""

import itertools
import json
import os
import signal
import subprocess

import pytest

from harness import children_of, is_alive, read_process, wait_until
from lsp_client import Editor
from scenes import flat, flat_scene
from wire import Wire, serve

NEST = 100000


def doubling(first, pattern, levels=60):
    return first + "".join(pattern.format(this=i + 1, last=i) for i in range(levels))


def assemble(user, name, declarations):
    text = f"""OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint Fragment %main "main"
        OpExecutionMode %main OriginUpperLeft
        %void = OpTypeVoid
        %signature = OpTypeFunction %void
        %t0 = OpTypeFloat 32
        %uint = OpTypeInt 32 0
        {declarations}
        %main = OpFunction %void None %signature
        %start = OpLabel
        OpReturn
        OpFunctionEnd"""
    subprocess.run(["spirv-as", "--target-env", "vulkan1.0", "-o", user.folder / name, "-"],
                   input=text.encode(), check=True)


# For glslang: its HLSL parser recurses, and its preprocessor expands whatever it is given.
DEEP = f"float4 main() : SV_Target {{ return {'(' * NEST}1{')' * NEST}; }}"
GREEDY = flat(1, before=doubling("#define A0 color.x\n", "#define A{this} (A{last} + A{last})\n"),
              body="color.x = A60;")
ENDLESS = flat(1, before=doubling("#define A0\n", "#define A{this} A{last} A{last}\n"), body="A60")

# For SPIRV-Tools: its optimiser inlines all of HLSL's calls, and its validator visits every member.
INLINED = doubling("float f0(float x) { return sin(x); }\n",
                   "float f{this}(float x) {{ return f{last}(x) + f{last}(x + 1); }}\n") + (
    "float4 main(float2 uv : TEXCOORD) : SV_Target { return f60(uv.x); }")
STRUCTS = doubling("", "%t{this} = OpTypeStruct %t{last} %t{last}\n") + (
    "%pointer = OpTypePointer Private %t60\n%variable = OpVariable %pointer Private")

# For SPIRV-Cross: it spells out a null constant, element by element.
ZEROS = """%many = OpConstant %uint 1000000000
    %array = OpTypeArray %t0 %many
    %zeros = OpConstantNull %array"""


@pytest.fixture
def wire(user):
    """Call it to connect."""
    wires = []

    def connect():
        wires.append(Wire(user.env["SHADELINE_SERVER"]))
        wires[-1].greet(directory=str(user.folder))
        return wires[-1]

    yield connect
    for each in wires:
        each.close()


def failure(answer):
    return answer["error"]["data"]["kind"], answer["error"]["message"]


def test_a_runaway_library_fails_one_request_and_the_edit_stays(user, wire):
    user.env["SHADELINE_WORKER_MEMORY"] = "100"
    server = serve(user)
    scene = flat_scene(user)
    fragment = scene.fragment
    client = wire()
    assert "result" in client.call("swap", id=fragment, file=str(user.write("b.frag", flat(20))))
    assemble(user, "zeros.spv", ZEROS)

    for method, file, subject, what in (
            ("swap", user.write("deep.ps.hlsl", DEEP), "deep.ps.hlsl", "ran out of stack"),
            ("swap", user.write("greedy.frag", GREEDY), "greedy.frag", "at 100 MiB of memory"),
            ("source", "zeros.spv", 'the "decompile" step', "at 100 MiB of memory")):
        target = {"id": fragment} if method == "swap" else {}
        kind, message = failure(client.call(method, file=str(file), **target))
        assert kind == "limit" and subject in message and what in message, message

    assert scene.colour() == (20, 0, 0) and server.running
    assert client.call("profile", id=fragment, untimed=True)["result"]["frames"] == 1


def test_an_endless_run_is_stopped_at_the_limit(user, wire):
    user.env["SHADELINE_WORKER_SECONDS"] = "1"
    serve(user)
    assemble(user, "structs.spv", STRUCTS)
    user.write("inlined.ps.hlsl", INLINED)
    user.write("endless.frag", ENDLESS)
    client = wire()
    waiting = {"structs.spv", "inlined.ps.hlsl", "endless.frag"}

    def all_stopped():
        """On a busy machine, an innocent step before the compilation may be stopped instead."""
        asked = {client.request("compile", file=file): file for file in waiting}
        for answer in [client.receive() for _ in asked]:
            kind, message = failure(answer)
            assert kind == "limit" and "stopped after 1 s" in message
            if f'{asked[answer["id"]]}: the "compile" step' in message:
                waiting.remove(asked[answer["id"]])
        return not waiting

    wait_until(all_stopped, "each compilation to be stopped")


def test_requests_that_wait_for_an_endless_run_do_not_repeat_it(user, wire):
    user.env["SHADELINE_WORKER_SECONDS"] = "2"
    serve(user)
    started = sleepy_project(user)
    client = wire()

    def one_run_answers_three():
        """On a busy machine, an innocent step may be stopped, or a request come after the run."""
        before = len(started())
        asked = [client.request("compile", file="slow0.frag") for _ in range(3)]
        stopped = ['"compile" step was stopped' in failure(client.receive())[1] for _ in asked]
        return all(stopped) and len(started()) == before + 1

    wait_until(one_run_answers_three, "three requests to share a run")


def test_a_command_or_an_editor_waits_for_one_endless_run(user):
    user.env["SHADELINE_WORKER_SECONDS"] = "2"
    started = sleepy_project(user)
    flat_scene(user)
    texts = map(flat, itertools.count(100))

    def takes_one_run(ask):
        user.write("slow0.frag", next(texts))
        before = len(started())
        return '"compile" step was stopped' in ask() and len(started()) == before + 1

    for ask in (lambda: user.run("profile", "slow0.frag", status=1).stderr,
                lambda: Editor(user, workspace=False).open("slow0.frag").errors()[0]["message"]):
        wait_until(lambda: takes_one_run(ask), "an answer after one run")


def test_the_folder_of_a_killed_compiler_is_cleared_away(user, wire):
    temporary = user.write("tmp/shadeline-scratch-is-not-ours/file", "").parents[1]
    user.env["TMPDIR"] = str(temporary)
    server = serve(user)
    started = sleepy_project(user, 3)
    client = wire()

    def start(number):
        before = set(temporary.iterdir())
        request = client.request("compile", file=f"slow{number}.frag")
        wait_until(lambda: len(started()) > number, "the compiler")
        folder, = set(temporary.iterdir()) - before
        return request, folder

    (killed, lost), (_, busy) = start(0), start(1)
    os.kill(next(pid for pid in children_of(server.popen.pid) if started()[0] in children_of(pid)),
            signal.SIGKILL)
    assert "crashed" in failure(client.answer(killed))[1] and lost.exists()
    last, folder = start(2)
    os.kill(started()[2], signal.SIGTERM)
    assert "wrote no module" in failure(client.answer(last))[1]
    assert {path.name for path in temporary.iterdir()} == {busy.name,
                                                           "shadeline-scratch-is-not-ours"}


def test_a_crash_is_named_by_its_signal(user, wire):
    server = serve(user)
    client = wire()
    sleeper = sleepy_project(user)
    number = client.request("compile", file="slow0.frag")
    compiler = wait_until(sleeper, "the compiler")[0]
    worker, = [pid for pid in children_of(server.popen.pid) if compiler in children_of(pid)]
    os.kill(worker, signal.SIGSEGV)
    kind, message = failure(client.answer(number))
    assert kind == "internal" and 'slow0.frag: the "compile" step crashed (Segm' in message
    wait_until(lambda: not is_alive(compiler), "the compiler to end with its worker")


def sleepy_project(user, files=1):
    """Files whose compiler never ends. Gives a function that lists the pids of those started."""
    for number in range(files):
        user.write(f"slow{number}.frag", flat(number))
    pids = user.write("pids", "")
    user.write("shadeline.json", json.dumps({"format": 1, "shaders": [{
        "files": "slow*.frag", "command": ["sh", "-c", "echo $$ >> pids; exec sleep 9999",
                                           "{output}"]}]}))
    user.run("allow")
    return lambda: [int(pid) for pid in pids.read_text().split()]


def test_others_are_served_while_many_requests_hang(user, wire):
    user.env["SHADELINE_WORKER_SECONDS"] = "9999"
    serve(user)
    started = sleepy_project(user, 80)
    share = min(max(len(os.sched_getaffinity(0)), 2), 8) + 2
    hanging = [wire(), wire()]
    for number in range(80):
        hanging[number % 2].request("compile", file=f"slow{number}.frag")
    wait_until(lambda: len(started()) >= 2 * share, "both clients' shares to be taken")
    assert "result" in wire().call("compile", file=str(user.write("a.frag", flat(1))))
    assert len(started()) == 2 * share

    for client in hanging:
        client.close()
    wait_until(lambda: not any(map(is_alive, started())), "the compilers to be ended")


def test_nothing_outlives_a_killed_server(user, wire):
    server = serve(user)
    started = sleepy_project(user, 2)
    client = wire()
    for file in ("slow0.frag", "slow1.frag", user.write("endless.frag", ENDLESS)):
        client.request("compile", file=str(file))
    wait_until(lambda: len(started()) == 2, "the compilers")
    wait_until(lambda: any(map(has_worked_long, children_of(server.popen.pid))), "glslang")
    workers = children_of(server.popen.pid)
    os.kill(next(pid for pid in workers if started()[0] in children_of(pid)), signal.SIGSTOP)
    server.popen.kill()
    wait_until(lambda: not any(map(is_alive, workers + started())), "all of them to end")


def has_worked_long(pid):
    """More processor time than it takes to start."""
    fields = read_process(pid, "stat").rpartition(")")[2].split()
    return fields and int(fields[11]) > 0.6 * os.sysconf("SC_CLK_TCK")


def test_the_next_save_ends_an_endless_compilation(user):
    user.env["SHADELINE_WORKER_SECONDS"] = "9999"
    server = serve(user)
    scene = flat_scene(user, "a.frag", ("run", "--watch", ".", "--"))
    wait_until(lambda: user.shaders("fragment")[0]["files"], "the binding")
    user.write("a.frag", ENDLESS)
    wait_until(lambda: any(map(has_worked_long, children_of(server.popen.pid))), "glslang")
    user.write("a.frag", flat(20))
    scene.wait_for(20)


def test_a_file_that_is_found_crashing_is_watched_and_shown_in_the_editor(user):
    user.write("deep.ps.hlsl", DEEP)
    watch = user.start("watch", ".")
    watch.wait_for("ran out of stack")
    shader = Editor(user).open("deep.ps.hlsl")
    assert "ran out of stack" in shader.errors()[0]["message"]
    shader.change([(0, len(DEEP), "float4 main() : SV_Target { return nosuch; }")])
    assert "nosuch" in shader.errors()[0]["message"]
    shader.save()
    watch.wait_for("nosuch")


def test_a_file_that_hangs_does_not_hold_up_a_search_for_bindings(user):
    user.env["SHADELINE_WORKER_SECONDS"] = "9999"
    started = sleepy_project(user)
    flat_scene(user)
    user.start("watch", ".")
    wait_until(started, "the compiler")
    listing = user.json("shaders", "--timeout", "9999")
    assert "still being compiled" in listing["notes"][0] and len(started()) == 1


def test_a_setting_that_makes_no_sense_is_named(user):
    user.env["SHADELINE_WORKER_MEMORY"] = "4G"
    assert 'SHADELINE_WORKER_MEMORY is "4G"' in user.run("shaders", status=1).stderr
