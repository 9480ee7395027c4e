"""The Neovim plugin, in a real Neovim."""

import os
import re
import shutil
import signal
from pathlib import Path

import pytest
from PIL import Image

from harness import EXAMPLES, SHADELINE, wait_until
from neovim_driver import PLUGIN, Neovim
from scenes import DRAW_APP, Scene, flat

pytestmark = pytest.mark.usefixtures("quick_driver")

WATER = (EXAMPLES / "water.frag").read_text()
CREST = "float crest = amplitude"
OUTPUT = "pixel = vec4(toneMap(colour), 1.0);"


def line_of(code):
    return WATER[:WATER.index(code)].count("\n") + 1


@pytest.fixture
def editor(user):
    extras = os.environ.get("SHADELINE_TEST_EDITORS")
    if not extras:
        pytest.skip("needs Neovim 0.10 or later: see SHADELINE_TEST_EDITORS in docs/testing.md")
    neovim = Neovim(user, Path(extras) / "bin/nvim")
    neovim.setup(path=str(SHADELINE))
    yield neovim
    print("\n".join(neovim.screen()), neovim.notes())  # shown if the test failed
    assert neovim.api.vvars["errmsg"] == ""


def water_scene(user, editor):
    """An app that draws the water, which is open. The app has one texture, at binding 2."""
    module = user.compile("water.frag", WATER.replace("binding = 1", "binding = 2"))
    scene = Scene(user, "--fragment", module.rename(user.folder.parent / "app.spv"))
    editor.edit("water.frag")
    editor.wait_for_bar("draw_app", "cycles")
    return scene


def test_the_water_has_the_players_percentages_in_its_margin(user, editor):
    editor.edit(user.write("water.frag", WATER))
    editor.wait_for_bar("player", "cycles")
    editor.percent(CREST)

    lines = user.json("profile", "--player", "water.frag")["shaders"][0]["lines"]
    source = WATER.splitlines()
    rows = editor.screen()[1:]
    dear = [line for line in lines if line["percent_inclusive"] >= 1]
    assert len(dear) > 20
    for line in dear:
        shown = float(re.search(r"([\d.]+)%", rows[line["line"] - 1])[1])
        assert shown == pytest.approx(line["percent_inclusive"], abs=0.051)
    assert len({row.index(text) for row, text in zip(rows, source) if text}) == 1, "aligned"
    assert re.search(r"ALU.*EFU", editor.row(CREST))
    wait_until(lambda: "%" in editor.row("vec3 swell(").partition("{")[2], "a function's cost")

    def colour(code):
        row = editor.screen().index(editor.row(code))
        return editor.api.call("screenattr", row + 1, editor.row(code).index("%") + 1)

    assert len({colour(CREST), colour("vec2 broad ="), colour("float toSun =")}) == 3

    editor.command("Shadeline hot")
    by_cost = sorted(lines, key=lambda line: -line["percent"])
    listed = [item["lnum"] for item in editor.api.call("getqflist")]
    assert listed[:5] == [line["line"] for line in by_cost[:5]]
    editor.command("cfirst | cclose")
    assert CREST in editor.api.current.line

    editor.command("Shadeline model apple-m1")
    editor.wait_for_bar("apple-m1")
    editor.command("Shadeline toggle")
    assert not any("%" in row for row in editor.screen()[:len(source)])
    editor.command("Shadeline toggle")
    percent = editor.percent(CREST)
    editor.setup(display="eol")
    assert re.fullmatch(rf" +{CREST}.*; +{percent}% █.* ALU.*", editor.row(CREST))


def test_the_app_and_the_numbers_follow_the_typing(user, editor):
    scene = water_scene(user, editor)
    before, colour = editor.percent(CREST), scene.colour()
    line = line_of(OUTPUT)

    editor.type(f"{line}Gccpixel = vec4(misspelt, 1.0);<Esc>")
    wait_until(lambda: [at for at, text in editor.errors() if "misspelt" in text] == [line],
               "an error on the line")
    assert scene.colour() == colour

    editor.type("ggo// a new line<Esc>")
    wait_until(lambda: editor.label(CREST) == f"~{before}", "a stale number, moved with its line")
    assert editor.label("misspelt") is None

    editor.type(f"{line + 1}Gccpixel = vec4(toneMap(colour).r, 0.2, 0.6, 1.0);<Esc>")
    scene.wait_for(colour[0], 51, 153)
    editor.percent(CREST, lambda percent: percent > before)  # green and blue now cost nothing
    wait_until(lambda: not editor.errors(), "the error to go")

    editor.command("Shadeline revert")
    scene.wait_for(*colour)
    assert OUTPUT in (user.folder / "water.frag").read_text(), "nothing was saved"


def test_half_is_applied_as_an_edit_that_undoes(user, editor):
    editor.setup(settings={"model": "adreno"})  # where half pays on these two lines
    scene = water_scene(user, editor)
    colour, text = scene.colour(), editor.text()
    first = line_of("vec3 exposed =")

    editor.command(f"{first},{first + 1}Shadeline findhalf")
    wait_until(lambda: "safe in half" in editor.row("vec3 exposed ="), "a suggestion")
    editor.command("Shadeline apply")
    wait_until(lambda: "mediump vec3 exposed" in editor.text(), "the patch")
    wait_until(lambda: user.shaders("fragment")[0]["swapped"], "the patch to reach the app")
    assert scene.colour() == pytest.approx(colour, abs=1)

    editor.type("u")
    assert editor.text() == text


def test_names_stay_text(user, editor):
    app = shutil.copy(DRAW_APP, user.folder / "%{6*7}$(id)")
    source = "a b%{1+1}#é.frag"
    user.compile(source, flat(10)).rename(user.folder / "app.spv")
    editor.edit(source)
    editor.command(f"Shadeline run {app} --frames 0 --fragment app.spv")
    editor.wait_for_bar("%{6*7}$(id)")
    wait_until(lambda: "pixel 10 0 0 255" in editor.screen(), "the app's output in the terminal")

    editor.command("Shadeline stop")
    editor.wait_for_bar("player")


def test_a_shader_without_source_opens_decompiled_and_is_live(user, editor):
    scene = Scene(user)
    editor.lua("""vim.ui.select = function(rows, options, choose)
        choose(vim.iter(rows):find(function(row)
            return options.format_item(row):find("fragment")
        end))
    end""")
    editor.command("Shadeline shaders")
    wait_until(lambda: "void main" in editor.text(), "the decompilation")
    editor.command(r"%substitute/vec4(.*)/vec4(1.0, 0.0, 0.2, 1.0)/")
    scene.wait_for(255, 0, 51)


def test_a_file_that_matches_no_shader_is_bound_by_choice(user, editor):
    scene = Scene(user, "--fragment", user.compile("../built.frag", flat(10)))
    editor.lua("vim.ui.select = function(rows, _, choose) choose(rows[1], 1) end")
    editor.lua("vim.fn.inputlist = function() return 1 end")  # what older versions ask with
    editor.edit(user.write("a.frag", flat(20)))
    editor.wait_for_bar("player")
    editor.command("Shadeline bind")
    editor.wait_for_note("a.frag is bound to shader")
    editor.command("Shadeline swap")
    scene.wait_for(20)
    editor.wait_for_bar("draw_app")
    editor.command("Shadeline")
    editor.wait_for_note("Shadeline: draw_app")


def test_the_preview_is_the_players_picture(user, editor):
    editor.lua("vim.ui.open = function(path) vim.g.opened = path end")
    editor.edit(user.write("a.frag", flat(10, 20, 30)))
    editor.command("Shadeline preview")
    picture = Image.open(wait_until(lambda: editor.api.vars.get("opened"), "a picture"))
    assert picture.getpixel((5, 5))[:3] == (10, 20, 30)


def test_a_pixels_values_stand_beside_its_lines(user, editor):
    editor.edit(user.write("a.frag", """#version 450
        layout(location = 0) out vec4 pixel;
        void main() {
            float sum = gl_FragCoord.x + 10.0 * gl_FragCoord.y;
            pixel = vec4(sum);
        }
    """))
    editor.command("Shadeline inspect 3,4")
    wait_until(lambda: editor.row("float sum").endswith("sum = 48.5"), "3.5 + 10 * 4.5")
    editor.command("Shadeline inspect clear")
    wait_until(lambda: "48.5" not in editor.row("float sum"), "the value to go")
    editor.command("Shadeline inspect 3")
    editor.wait_for_note("say which pixel")

    editor.lua("vim.ui.open = function(path) vim.g.opened = path end")
    editor.command("Shadeline preview heat")
    editor.wait_for_note("cycles at each pixel")
    assert Image.open(editor.api.vars["opened"]).width == 512


def test_a_language_server_that_is_killed_comes_back(user, editor):
    editor.edit(user.write("water.frag", WATER))
    before = editor.percent(CREST)
    client = editor.lua("return vim.lsp.get_clients()[1].id")
    (server,) = editor.api.api.get_proc_children(editor.process.popen.pid)
    os.kill(server, signal.SIGKILL)
    wait_until(lambda: editor.lua("return (vim.lsp.get_clients()[1] or {}).id")
               not in (client, None), "another server")
    assert editor.percent(CREST) == before


def test_the_missing_program_is_explained(user, editor):
    editor.setup(path="no-such-shadeline")
    editor.edit(user.write("water.frag", WATER))
    assert "scripts/demo" in editor.wait_for_note('not found as "no-such-shadeline"')
    editor.command("checkhealth shadeline")
    wait_until(lambda: re.search(r"ERROR.*no-such-shadeline", editor.text()), "the report")
    editor.command("bwipeout")

    editor.setup(path=str(SHADELINE))
    editor.percent(CREST)
    editor.command("checkhealth shadeline")
    wait_until(lambda: "every check passed" in editor.text(), "the report")
    assert "water.frag: " in editor.text() and "ERROR" not in editor.text()


def test_it_lives_beside_another_server_and_the_users_own_bar_and_column(user, editor):
    editor.command("set winbar=mine statuscolumn=%!repeat('+',v:lnum%2+1).'%='")
    editor.edit(user.write("water.frag", WATER))
    editor.lua("""vim.lsp.start({ name = "other", cmd = function()
        return {
            request = function(_, _, answer) answer(nil, { capabilities = {} }) return true, 1 end,
            notify = function() return true end,
            is_closing = function() return false end,
            terminate = function() end,
        }
    end })""")
    wait_until(lambda: re.match(r"\+\+ +[\d.]+% █", editor.row(CREST)), "both columns")
    assert editor.screen()[0] == "mine"
    assert editor.lua("return #vim.lsp.get_clients({ bufnr = 0 })") == 2

    editor.edit(user.write("notes.txt", "no shader"))
    assert editor.screen()[1] == "++no shader"


def test_the_margin_does_not_change_what_is_typed(user, editor):
    editor.edit(user.write("water.frag", WATER))
    editor.percent(CREST)
    editor.command("setlocal expandtab tabstop=8 softtabstop=8 textwidth=20 formatoptions=t")
    editor.type(f"{line_of('const vec3 SUN') - 1}Gi<Tab>// 45678 01<Esc>")
    assert " " * 8 + "// 45678 01\nconst" in editor.text()


def test_the_help_has_every_subcommand_and_option(user, editor):
    documents = shutil.copytree(PLUGIN / "doc", user.folder / "doc")
    editor.command(f"helptags {documents}")
    tags = {line.split("\t")[0] for line in (documents / "tags").read_text().splitlines()}
    subcommands = editor.api.call("getcompletion", "Shadeline ", "cmdline")
    options = editor.lua("return vim.tbl_keys(require('shadeline.config').options)")
    assert "findhalf" in subcommands
    assert {f":Shadeline-{name}" for name in subcommands} <= tags
    assert {f"shadeline-{name}" for name in options} <= tags

    editor.command("Shadeline hto")
    assert "hot" in editor.wait_for_note("no subcommand hto")
    with pytest.raises(Exception, match="there is no option dispaly"):
        editor.setup(dispaly="eol")
