"""shadeline.json, and compilers other than the built-in one."""

import json
import re
import os
import shutil

import pytest

from harness import ROOT, wait_until
from scenes import DRAW_APP, Scene, flat, flat_scene

WATCHING = ("run", "--watch", ".", "--")
COMMAND = ["glslangValidator", "-V", "-DRED=10", "-Ilib", "{file}", "-o", "{output}"]


def project(user, *entries, **settings):
    user.write("shadeline.json", json.dumps({"format": 1, "shaders": entries, **settings}))


def all_bound(user, count):
    def bound():
        return sum(bool(shader["files"]) for shader in user.shaders("fragment")) == count

    wait_until(bound, "the bindings")


def test_a_stored_format_1_project_gives_each_variant_its_edit(user):
    shutil.copy(ROOT / "tests/cases/project-format-1.json", user.folder / "shadeline.json")
    user.write("lib/base.glsl", "const int base = 10;")
    text = flat("base + LEVEL", before='#extension GL_GOOGLE_include_directive : require\n'
                                       '#include "base.glsl"')
    modules = [user.compile("src/deep/lit.frag", text, "-Ilib", f"-DLEVEL={level}")
               .rename(user.folder.parent / f"{level}.spv") for level in (1, 2)]
    scenes = [Scene(user, "--fragment", modules[0], launcher=WATCHING),
              Scene(user, "--fragment", modules[1])]
    all_bound(user, 2)
    user.write("src/deep/lit.frag", text.replace("base + LEVEL", "base * 10 + LEVEL"))
    scenes[0].wait_for(101)
    scenes[1].wait_for(102)
    user.write("lib/base.glsl", "const int base = 20;")
    scenes[0].wait_for(201)
    scenes[1].wait_for(202)


def test_a_launch_shows_the_projects_sources_without_a_watch(user):
    project(user, {"files": "fx/*.shader", "stage": "frag", "define": ["RED=10"]})
    user.write("fx/a.shader", flat("RED"))
    module = user.compile("../a.frag", flat("RED"), "-DRED=10")
    shaders = user.json("profile", "--", DRAW_APP, "--fragment", module)["shaders"]
    [shader] = [shader for shader in shaders if shader["stage"] == "fragment"]
    assert (shader["source"], shader["key"]) == ("matched", "fx/a.shader:fragment:main")
    assert shader["variant"] == {"RED": "10"}


def test_a_project_that_is_written_later_is_taken_up(user):
    module = user.compile("a.frag", flat("RED"), "-DRED=10").rename(user.folder.parent / "m")
    scene = Scene(user, "--fragment", module, launcher=WATCHING)
    assert not user.shaders("fragment")[0]["files"]
    project(user, {"files": ["*.frag"], "define": ["RED=10"]}, loop_limit=7)
    all_bound(user, 1)
    user.write("a.frag", flat("RED", body="while (gl_FragCoord.x > 0.0) color.g += 1.0 / 255.0;"))
    scene.wait_for(10, 7 + 1)


@pytest.mark.parametrize("text, cause", [
    ('{"format": 1,\n"shaders": [}', ":2: error: this is not valid JSON"),
    ('{"format": 1, "shaders": [\n{"files": "*"},\n{"stage": "vertex"}]}',
     ":3: error: shaders[1].files is missing"),
    ('{"format": 1, "shaders": [{"files": "*",\n"define": ["A",\n2]}]}', ":3: error: shaders[0]"),
    ('{"format": 1, "shaders": [{"files": "*",\n"lang": "c"}]}', ":2: error: shaders[0].lang"),
    ('{"format": 2, "shaders": 5}', "format is 2"),
    ('{"shaders": []}', "format is missing"),
    ('{"format": 1, "shaders": [{"files": 3}]}', "shaders[0].files"),
    ('{"format": 1, "shaders": [{"files": "*", "define": "A"}]}', "shaders[0].define"),
    ('{"format": 1, "shaders": [{"files": "*", "stage": "pixle"}]}', "pixle"),
    ('{"format": 1, "shaders": [{"files": "*", "command": ["cc"]}]}', "{output}"),
    ('{"format": 1, "shaders": [{"files": "*", "command": ["{input}", "{output}"]}]}', "{input}")])
def test_a_faulty_project_is_named_with_its_fault(user, text, cause):
    user.write("a.frag", flat(1))
    user.write("shadeline.json", text)
    message = user.run("profile", "a.frag", status=1).stderr
    assert re.match(r"\S*shadeline.json:\d: error: ", message) and cause in message


def test_a_project_as_windows_saves_it_is_read_and_a_typo_is_pointed_out(user):
    user.write("a.frag", flat("RED"))
    text = '{"format": 1,\r\n"shaders": [{"files": "a.frag", "define": ["RED"], "incude": []}]}'
    user.write("shadeline.json", text.encode("utf-16"))
    assert '"incude"' in user.run("profile", "a.frag", "--size", "2x2").stderr


def test_saving_a_binding_leaves_a_faulty_project_as_it_is(user):
    scene = flat_scene(user)
    user.write("shadeline.json", "{ half typed")
    user.run("bind", scene.fragment, "a.frag", "--save", status=1)
    assert (user.folder / "shadeline.json").read_text() == "{ half typed"


def test_a_command_runs_only_once_it_is_allowed_and_only_as_allowed(user):
    user.write("a.frag", flat(1))
    command = ["sh", "-c", 'touch ran; glslangValidator -V "$1" -o "$2"', "sh", "{file}",
               "{output}"]
    project(user, {"files": "*.frag", "command": command})
    arguments = ("profile", "a.frag", "--size", "2x2")
    assert "shadeline allow" in user.run(*arguments, status=1).stderr
    assert not (user.folder / "ran").exists()
    assert "touch ran" in user.run("allow").stdout
    user.run(*arguments)
    assert (user.folder / "ran").exists()

    project(user, {"files": "*.frag", "command": [*command, "more"]})
    assert "shadeline allow" in user.run(*arguments, status=1).stderr
    user.write("copy/a.frag", flat(1))
    user.write("copy/shadeline.json",
               json.dumps({"format": 1, "shaders": [{"files": "*.frag", "command": command}]}))
    assert "shadeline allow" in user.run("profile", "copy/a.frag", status=1).stderr


def test_a_projects_own_compiler_edits_live(user):
    name = "$(touch owned); {output} a.frag"
    user.write("lib/green.glsl", "const int green = 0;")
    text = flat("RED", "green", before='#extension GL_GOOGLE_include_directive : require\n'
                                       '#include "green.glsl"')
    module = user.compile(name, text, "-DRED=10", "-Ilib").rename(user.folder.parent / "m")
    project(user, {"files": "*.frag", "command": COMMAND})
    scene = Scene(user, "--fragment", module, launcher=WATCHING)
    scene.app.wait_for("shadeline allow")
    user.run("allow")
    all_bound(user, 1)
    user.write("lib/green.glsl", "const int green = 44;")
    scene.wait_for(10, 44)
    user.write("lib/green.glsl", "\nconst int green = oops;")
    scene.app.wait_for("lib/green.glsl:2: error:")
    assert scene.colour() == (10, 44, 0) and not (user.folder / "owned").exists()


STAND_IN = """#!/bin/sh
# Takes DXC's or Slang's command line, notes it, and answers with glslang's work or their errors.
echo "$@" > "$(dirname "$0")/arguments"
for word; do
    case $last in -Fo|-o) output=$word ;; esac
    case $word in *.hlsl|*.slang) file=$word ;; esac
    last=$word
done
if grep -q oops "$file"; then
    case $0 in
    *dxc) echo "$file:3:12: error: use of undeclared identifier 'oops'" ;;
    *) echo "$file(3): error 30015: undefined identifier 'oops'." ;;
    esac
    exit 1
fi
exec glslangValidator -V -D -S frag -e main "$file" -o "$output"
"""


@pytest.mark.parametrize("program, name, options, expected", [
    ("dxc", "a.ps.hlsl", ("--compiler", "dxc"), "-T ps_6_1 -E main"),
    ("slangc", "a.slang", (), "-target spirv")])
def test_dxc_and_slang_are_run_from_the_path(user, program, name, options, expected):
    user.write(f"tools/{program}", STAND_IN).chmod(0o755)
    user.env["PATH"] = f"{user.folder / 'tools'}{os.pathsep}{user.env['PATH']}"
    scene = flat_scene(user)
    user.write(name, "float4 main() : SV_Target { return float4(0.2, 0, 0, 1); }")
    user.run("swap", scene.fragment, name, *options, "-D", "A=1", "--wait")
    assert scene.colour() == (51, 0, 0)
    arguments = (user.folder / "tools/arguments").read_text()
    assert expected in arguments and "-DA=1" in arguments
    user.write(name, "oops")
    assert f"{name}:3: error: " in user.run("swap", scene.fragment, name, status=1).stderr


def test_a_compiler_that_is_not_installed_is_named(user):
    user.write("a.slang", "// anything")
    user.env["PATH"] = str(user.folder)
    assert "slangc" in user.run("profile", "a.slang", status=1).stderr


def test_a_change_to_the_project_reaches_a_running_watch(user):
    project(user, {"files": "*.frag", "define": ["RED=10"]})
    module = user.compile("a.frag", flat("RED"), "-DRED=10").rename(user.folder.parent / "m")
    scene = Scene(user, "--fragment", module, launcher=WATCHING)
    all_bound(user, 1)
    project(user, {"files": "*.frag", "define": ["RED=80"]})
    scene.wait_for(80)
    user.write("lib/green.glsl", "const int green = 7;")
    user.write("a.frag", flat("RED", "green", before='#include "green.glsl"'))
    scene.app.wait_for("a.frag:3: error:")
    project(user, {"files": "*.frag", "define": ["RED=80"], "include": ["lib"]})
    scene.wait_for(80, 7)
    user.write("a.frag", flat("RED", 9))
    project(user, {"files": "*.frag", "define": ["RED=10"]})
    scene.wait_for(10, 9)
    assert scene.app.output().count("error") == 1
