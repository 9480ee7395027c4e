"""The manual agrees with itself and with the program."""

import json
import re

from harness import ROOT, SHADELINE

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
CODE_BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.S | re.M)


def prose(page):
    return CODE_BLOCK.sub("", page.read_text())


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    without_code = re.sub(r"`[^`]*`", "", prose(page))
    for link in re.findall(r"\]\((?!https?:)([^)]*)\)", without_code):
        name, _, anchor = link.partition("#")
        yield (page.parent / name).resolve() if name else page, anchor


def scripts(page):
    return [text for language, text in CODE_BLOCK.findall(page.read_text()) if language == "sh"]


def test_every_link_leads_somewhere():
    broken = [f"{page.name}: {target.name}#{anchor}"
              for page in PAGES for target, anchor in links(page)
              if not target.exists() or anchor and anchor not in anchors(target)]
    assert broken == []


def test_the_readme_leads_to_every_page():
    assert set(PAGES[1:]) - {target for target, _ in links(PAGES[0])} == set()


def test_every_command_line_has_only_options_that_exist(user):
    examples = {}
    for page in PAGES:
        for command, rest in re.findall(r"\bshadeline (\w+)([^\n#|&]*)", "".join(scripts(page))):
            own = rest.partition(" -- ")[0]
            examples.setdefault(command, set()).update(re.findall(r" (--[\w-]+)", own))
    assert "--watch" in examples["run"]
    for command, options in examples.items():
        assert options <= set(re.findall(r"--[\w-]+", user.run(command, "--help").stdout)), command


def test_the_recipe_for_ci_stops_a_dearer_shader(user):
    (recipe,) = [text for text in scripts(ROOT / "docs/reports.md") if "$BASE" in text]
    user.execute("git", "init", "--quiet")
    for tag, colour in ("base", "uv.x"), ("head", "sin(uv.x)"):
        user.write("shaders/a.frag", f"""#version 450
            layout(location = 0) in vec2 uv;
            layout(location = 0) out vec4 pixel;
            void main() {{ pixel = vec4({colour}); }}
        """)
        user.execute("git", "add", "shaders")
        user.execute("git", "-c", "user.name=test", "-c", "user.email=", "commit", "-qm", tag)
        user.execute("git", "tag", tag)
    user.env.update(BASE="base", HEAD="head", PATH=f"{SHADELINE.parent}:{user.env['PATH']}")
    assert "over budget" in user.execute("sh", "-ec", recipe, status=3).stdout
    assert json.loads((user.folder / "head.json").read_text())["model"] == "adreno"
    assert "sin(uv.x)" in (user.folder / "costs.html").read_text()
