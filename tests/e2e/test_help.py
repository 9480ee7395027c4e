"""--help, the man page and bash's completion say the same, since they come from one table."""

import os
import pty
import re
import select
import shlex
import signal
import subprocess
from pathlib import Path

import pytest

from harness import BUILD, PATIENCE, ROOT, SHADELINE
from scenes import Scene


def commands(user):
    return re.findall(r"^  (?!shadeline )(\w+) ", user.run("--help").stdout, re.MULTILINE)


def options_in_help(user, command):
    return set(re.findall(r"^  (?:-\w,|   ) (--[\w-]+)", user.run(command, "--help").stdout,
                          re.MULTILINE))


def offers(user, line, replaced=None):
    replaced = line.split(" ")[-1] if replaced is None else replaced
    return set(user.run("complete", f"shadeline {line}", replaced).stdout.split("\0")[1:-1])


def test_each_command_and_option_is_in_the_man_page_and_is_completed(user):
    user.env["MANWIDTH"] = "400"
    page = user.execute("man", "--warnings", "-l", BUILD / "share/man/man1/shadeline.1")
    assert not page.stderr
    parts = re.split(r"^   (\w+).*\n", page.stdout, flags=re.MULTILINE)
    sections = dict(zip(parts[1::2], parts[2::2]))
    names = commands(user)
    assert {"profile", "half", "lsp", "calibrate"} < set(names)
    assert offers(user, "") == {*names, "help"}
    for command in names:
        text = sections[command]
        text += "".join(sections[group] for group in re.findall(r"(\w+) options apply", text))
        listed = set(re.findall(r"^ {7}(?:-\w, )?(--[\w-]+)", text, re.MULTILINE)) | {"--help"}
        assert listed == options_in_help(user, command) == offers(user, f"{command} --")
        examples = user.run(command, "--help").stdout.split("\nExample")[1].splitlines()[1:]
        assert examples and all(example.strip() in text for example in examples)


def test_the_examples_name_real_commands_and_options(user):
    """--help ends the reading of a line, but only after what precedes it has been accepted."""
    for command in commands(user):
        examples = user.run(command, "--help").stdout.split("\nExample")[1]
        calls = re.findall(r"shadeline (.*?)(?: -- | [|>&]|\)|$)", examples, re.MULTILINE)
        assert command in [call.split()[0] for call in calls]
        for call in calls:
            user.run(*shlex.split(call), "--help")


@pytest.mark.parametrize("line, expected", [
    ("pro", "profile"), ("help ha", "half"), ("--v", "--version"), ("half --sk", "--skip-frames"),
    ("source 9f --lang ", "glsl hlsl msl spirv"), ("play a --lang s", "slang spirv"),
    ("diff --metric ", "invocation frame"), ("play --compiler ", "glslang dxc slangc"),
    ("play --stage=fr", "--stage=fragment"), ("half --model a", "adreno ampere apple-m1"),
    ("models r", "rdna2"), ("profile --frames ", ""), ("profile --size 8x8 ", "a.frag inc"),
    ("profile n", "notes.txt"), ("report ", "p.json inc"), ("diff p.json ", "p.json inc"),
    ("analyze a.frag a.frag inc/", "inc/b.glsl"), ("watch ", "inc"), ("play -Ii", "-Iinc"),
    ("swap 9f ", "a.frag inc"), ("swap ", ""), ("play --texture sky=n", "sky=notes.txt"),
    ("doctor ", "--json --help"), ("fly ", "")])
def test_words_and_values_are_completed(user, line, expected):
    for name in ("a.frag", "notes.txt", "p.json", "inc/b.glsl", ".hidden.frag"):
        user.write(name, "")
    assert offers(user, line) == set(expected.split())
    assert not Path(user.env["SHADELINE_SERVER"]).exists()


def test_a_running_apps_shaders_are_completed(user):
    scene = Scene(user)
    ids = {shader["id"] for shader in user.shaders()}
    assert offers(user, "revert ") == ids and len(ids) == 2
    assert offers(user, f"profile {scene.fragment[:8]}") == {scene.fragment}
    assert offers(user, "shaders --app ") == {"draw_app", str(scene.app.popen.pid)}
    scene.app.popen.send_signal(signal.SIGSTOP)
    user.write("a.frag", "")
    assert "a.frag" in offers(user, "profile ")


class Bash:
    """An interactive bash, in which running `shadeline` only shows its arguments."""

    def __init__(self, user):
        start = user.write("../start.bash", f"""
            source /usr/share/bash-completion/bash_completion
            source {shlex.quote(str(ROOT / 'server/cli/usage/completion.bash'))}
            shadeline() {{
                if [[ $1 == complete ]]; then {shlex.quote(str(SHADELINE))} "$@"; return; fi
                printf '<%s>' "$@"; echo " ran"
            }}
            complete -W --cubes game
            PS1='ready> '""")
        self.terminal, inner = pty.openpty()
        self.process = subprocess.Popen(
            ["setsid", "--ctty", "bash", "--rcfile", start, "-i"], stdin=inner, stdout=inner,
            stderr=inner, cwd=user.folder, env={
                **user.env, "TERM": "dumb", "HOME": str(user.folder), "INPUTRC": os.devnull})
        os.close(inner)
        self.await_prompt()

    def await_prompt(self):
        shown = b""
        while not shown.endswith(b"ready> "):
            assert select.select([self.terminal], [], [], PATIENCE)[0], shown
            shown += os.read(self.terminal, 4096)
        return shown.decode()

    def arguments_after(self, keys):
        os.write(self.terminal, f"shadeline {keys}\n".encode())
        return re.findall("<(.*?)>", re.search("<.*> ran", self.await_prompt())[0])


def test_bash_takes_file_names_as_text(user):
    names = ["my shader.frag", "x$(touch owned).frag", "y`touch owned`;'\"*.frag", "z:é=1.frag"]
    for name in (*names, "sub dir/inner.frag", "report/a.txt"):
        user.write(name, "")
    bash = Bash(user)
    try:
        for name in names:
            assert bash.arguments_after(f"play {name[0]}\t") == ["play", name]
        for keys, expected in {
                "repo\t--hel\t": ["report", "--help"],
                "play my\\ s\t": ["play", names[0]],
                "play 'my s\t": ["play", names[0]],
                "play \"x\t": ["play", names[1]],
                "play 'x$(touch owned)\t": ["play", names[1]],
                "play z:\t": ["play", names[3]],
                "play su\t\t": ["play", "sub dir/inner.frag"],
                "play ~/my\t": ["play", str(user.folder / names[0])],
                "half --model=adr\t--html=my\t": ["half", "--model=adreno", f"--html={names[0]}"],
                "run -- ech\t": ["run", "--", "echo"],
                "profile --model=x -- game a=b --c\t": [
                    "profile", "--model=x", "--", "game", "a=b", "--cubes"]}.items():
            assert bash.arguments_after(keys) == expected
    finally:
        os.close(bash.terminal)
        bash.process.wait(PATIENCE)
    assert not (user.folder / "owned").exists()
