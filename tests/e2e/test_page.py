"""The page of --html, in Chromium."""

import pytest
from selenium.webdriver.common.keys import Keys

from harness import BUILD, CASES, EXAMPLES, wait_until

pytestmark = pytest.mark.usefixtures("quick_driver")


def test_the_page_has_the_profile_and_its_source(user, open_page):
    profile = user.run("profile", "--json", EXAMPLES / "water.frag", "--size", "64x64").stdout
    page = open_page("report", user.write("a.json", profile))
    (shader,) = user.json("report", "a.json")["shaders"]
    assert page.texts(".source code") == (EXAMPLES / "water.frag").read_text().splitlines()
    costs = page.texts(".source tbody td:first-child")
    for line in shader["lines"]:
        assert float(costs[line["line"] - 1].strip("<%") or 0) == pytest.approx(
            line["percent"], abs=0.1)
    assert "float" in page.texts(".source .type") and "for" in page.texts(".source .keyword")
    assert page.texts(".prose") == [advice["message"] for advice in shader["advice"]] != []
    assert page.texts(".tile .tag") == ["measured", "modelled", "measured"]

    root, *frames = page.all(".flame .call")
    water = next(call for call in shader["calls"] if call["function"] == "water")
    assert frames[0].text == "water"
    assert 100 * frames[0].rect["width"] / root.rect["width"] == pytest.approx(
        water["percent_inclusive"], abs=0.3)


def test_the_keyboard_sorts_zooms_and_finds_a_line(open_page):
    page = open_page("analyze", EXAMPLES / "water.frag")
    page.tab_to("main")
    page.press(Keys.DOWN, Keys.ENTER)
    assert page.focus.text == "water" and page.texts(".flame .above") == ["main"]
    assert page.focus.rect["width"] == page.all(".flame")[0].rect["width"]
    page.press(Keys.UP, Keys.ENTER)
    assert page.texts(".flame .above") == []

    page.tab_to("function")
    page.press(Keys.ENTER)
    names = page.texts("[aria-label=Functions] td:last-child")
    assert names == sorted(names, key=str.lower) and names[0] == "caustics"
    page.press(Keys.ENTER)
    assert page.texts("[aria-label=Functions] td:last-child")[0] == "water"

    page.press(Keys.TAB, Keys.ENTER)
    assert "vec3 water(" in page.focus.text or "distanceToWater(eye" in page.focus.text
    assert 0 < page.driver.execute_script(
        "return document.activeElement.getBoundingClientRect().top") < 900


def test_both_themes_follow_the_system_and_the_switch(open_page, chromium):
    def is_dark():
        colour = page.all("body")[0].value_of_css_property("background-color")
        return int(colour[colour.index("(") + 1:colour.index(",")]) < 128

    page = open_page("report", CASES / "profile-format-1.json")
    assert page.texts(".source th.text") == ["included.frag", "include/wave.glsl"]
    for scheme in ("dark", "light"):
        chromium.execute_cdp_cmd("Emulation.setEmulatedMedia", {
            "features": [{"name": "prefers-color-scheme", "value": scheme}]})
        wait_until(lambda: is_dark() == (scheme == "dark"), f"the {scheme} theme")
    page.press(Keys.TAB, Keys.SPACE)
    assert is_dark()


def test_source_and_names_stay_text(user, open_page):
    markup = "</script><script>document.title='taken'</script><!-- <img src=x onerror=alert(1)>"
    text = ("#version 450\nlayout(location = 0) out vec4 color;\n"
            f"void main() {{ color = sin(gl_FragCoord); }} // {markup} &amp; \u2028 漢字\n")
    name = "<img src=x onerror=alert(1)>&.frag"
    user.write(name, text)
    page = open_page("analyze", name, EXAMPLES / "blur.comp", f"-DNOTE={markup}")
    link = next(link for link in page.all("nav a") if name in link.text)
    link.send_keys(Keys.ENTER)
    wait_until(lambda: page.texts("h2")[0].startswith(f"{name} with NOTE={markup}"), "the shader")
    assert page.texts(".source code") == text.split("\n")[:-1]
    assert page.all("img") == [] and len(page.all("script")) == 2


def test_half_writes_its_verdicts_and_its_picture_on_the_page(open_page):
    page = open_page("half", CASES / "half_overflow.frag", "--all", "--size", "16x16",
                     "--timed-frames", "0")
    assert any("overflow: reaches" in cell for cell in page.texts("td"))
    assert any("Not within the budget" in text for text in page.texts(".tiles"))
    (picture,) = page.all('img[alt^="The difference"]')
    assert picture.get_property("naturalWidth") == 512


def test_the_page_has_the_heat_maps_of_the_frame_and_of_a_shader(user, open_page):
    saved = user.run("profile", "--json", "--heat-map", "a.png", "--overdraw", "b.png",
                     "--timed-frames", "0", "--", BUILD / "tests/apps/usage_app",
                     "discard-and-depth", "--frames", "1")
    page = open_page("report", user.write("saved.json", saved.stdout))
    pictures = page.all('img[alt*="per pixel"]')
    assert [picture.get_property("naturalWidth") for picture in pictures] == [512] * 4
