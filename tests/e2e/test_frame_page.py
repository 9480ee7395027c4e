"""A frame's page, in Chromium."""

import json

import pytest
from selenium.webdriver import ActionChains
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin
from selenium.webdriver.common.keys import Keys

from frames import DEAREST_LABEL, forget_figures, make_frame, rename, shader_id
from harness import wait_until

FIRST_STATE_ROW, STATE_ROW_HEIGHT = 72, 22  # pixels


@pytest.fixture
def show(user, open_page):
    return lambda frame: open_page("report", user.write("frame.json", json.dumps(frame)))


def rows(page, chapter="passes", only=""):
    """The cells of the rows that exist, without the marks that open them."""
    return page.driver.execute_script(
        "return [...document.querySelectorAll(arguments[0])].map(row =>"
        " [...row.cells].map(cell => cell.textContent.replace(/^[▸▾]/, '')))",
        f"#{chapter} tbody tr[aria-rowindex]{only}")


def names(page, chapter="passes", only=""):
    return [cells[0] for cells in rows(page, chapter, only)]


def press_button(page, chapter, text):
    page.driver.execute_script(
        "[...document.querySelectorAll(arguments[0])]"
        ".find(button => button.textContent === arguments[1]).click()", f"#{chapter} button", text)


def focus(page, selector):
    page.driver.execute_script("document.querySelector(arguments[0]).focus()", selector)
    return page.focus


def painted(page):
    page.driver.execute_async_script(
        "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")


def shown_range(page):
    return [float(end) for end in page.all("#state canvas")[0].get_attribute("data-range").split()]


def cell_pixels(page, draw, row, count, across):
    """The colours that are painted down a cell of the chart, at a fraction of its width."""
    data = page.driver.execute_script(
        "const canvas = document.querySelector('#state canvas');"
        "const pen = new OffscreenCanvas(1, arguments[2]).getContext('2d');"
        "pen.drawImage(canvas, -Math.floor(canvas.width * arguments[0]), -arguments[1]);"
        "return [...pen.getImageData(0, 0, 1, arguments[2]).data]",
        (draw + across) / count, FIRST_STATE_ROW + row * STATE_ROW_HEIGHT, STATE_ROW_HEIGHT)
    return [tuple(data[i:i + 3]) for i in range(0, len(data), 4) if data[i + 3] == 255]


def test_the_page_has_the_frames_figures(show):
    frame = make_frame()
    page = show(frame)
    assert page.texts(".verdict .figure")[0].startswith("The GPU limits the frame")
    assert page.texts(".verdict .gauge") == ["17.0 ms", "4.50 ms", "16.0 ms"]
    assert page.texts(".lead .name") == ["1 geometry", f"24 {DEAREST_LABEL}", "terrain.frag"]
    assert page.texts(".lead b")[:2] == ["9.00 ms", "~4.50 ms"]

    table = {cells[0]: cells[1:] for cells in rows(page)}
    assert list(table)[:4] == ["1 geometry", "terrain", "rocks", "2 lighting"]
    rocks = [draw for draw in frame["passes"][1]["draws"] if draw["pipeline"] == "rocks"]
    assert table["rocks"][:11] == [
        f"~{sum(draw['modelled_ms'] for draw in rocks):.2f} ms", f"{len(rocks)}",
        *(f"{sum(draw[count] for draw in rocks):,}"
          for count in ("vertices", "vertices_shaded", "fragments")),
        "20", "4", "2", "50", "10", "5"]
    assert table["3 exposure"][:5] == ["1.00 ms", "1", "", "", "4,096 invocations"]
    assert rows(page, "resources")[0][:3] == ["shadow map", "64 MiB", "image"]

    painted(page)
    lines = [line.get_attribute("data-passes") for line in page.all(".graph g")]
    assert lines == ["0 2", "1 2", "2 3"]
    assert page.texts(".graph li:nth-child(3) .reads .name") == ["shadow map", "albedo", "depth"]

    focus(page, "#timeline canvas")
    page.press(Keys.DOWN, Keys.DOWN, Keys.HOME, Keys.RIGHT)
    assert page.texts("#timeline .tip > *")[:2] == ["1 geometry", "9.00 ms, measured, from 5.5 ms"]
    page.press(Keys.DOWN, Keys.ENTER)
    assert page.texts("#timeline .tip div")[0].startswith("~4.50 ms")
    assert names(page, only="[aria-selected=true]") == [f"draw 24 {DEAREST_LABEL}"]


def test_what_could_not_be_had_is_never_zero(show):
    page = show(forget_figures(make_frame()))
    assert page.texts(".verdict .gauge") == ["?"] * 3 and page.all("#timeline") == []
    table = {cells[0]: cells[1:] for cells in rows(page)}
    assert all(cells[0].startswith("~") and cells[0].endswith("%") for cells in table.values())
    assert table["terrain"][3] == "?" and table["terrain"][4].endswith("+?")
    assert table["casters"][4] == "0"  # measured: it has no fragment shader
    assert table["sun"][8:11] == ["?"] * 3
    assert rows(page, "shaders")[-1][1:8] == ["?", "1", "?", "?", "?", "?", "?"]
    assert "sun.frag" not in page.texts("#shaders a")


def test_the_keyboard_leads_from_a_draw_to_its_lines_and_back(show):
    page = show(make_frame(300))
    press_button(page, "passes", "Draws")
    table = focus(page, "#passes table")
    page.press(Keys.END)
    place = "return [scrollY, document.querySelector('#passes .long').scrollTop]"
    before = page.driver.execute_script(place)
    (last,) = names(page, only=".cursor")
    assert "rocks" in last and min(before) > 0

    page.press(Keys.ENTER)
    wait_until(lambda: page.texts(".lines h2"), "the shader")
    assert shader_id(2) in page.texts(".lines h2")[0] and page.texts(".source code")
    assert not table.is_displayed()
    page.press(Keys.TAB, Keys.ENTER)
    wait_until(table.is_displayed, "the frame")
    assert page.focus == table and page.driver.execute_script(place) == before

    page.press(Keys.TAB, Keys.TAB, Keys.ENTER)  # past the headings, to the row's first link
    wait_until(lambda: shader_id(0) in "".join(page.texts(".lines h2")), "the vertex shader")
    page.driver.back()
    wait_until(table.is_displayed, "the frame")
    assert names(page, only=".cursor") == [last]


def test_the_table_sorts_filters_and_opens(show):
    frame = make_frame()
    page = show(frame)
    focus(page, "#passes table")
    page.press(Keys.TAB, Keys.LEFT, Keys.ENTER)  # "in order"
    assert names(page, only="[aria-level='1']") == [
        "0 shadows", "1 geometry", "2 lighting", "3 exposure"]
    focus(page, "#passes table")
    page.press(Keys.DOWN, Keys.RIGHT)
    assert names(page)[2:5] == ["draw 0 mesh 0", "draw 1", "draw 2"]
    page.press(Keys.DOWN, Keys.LEFT, Keys.LEFT, Keys.LEFT, Keys.LEFT)
    assert names(page)[:2] == ["0 shadows", "1 geometry"]

    focus(page, "#passes input").send_keys("MOUNT terrain.f")
    assert [cells[:3] for cells in rows(page)] == [
        ["1 geometry", "~4.50 ms", "1"], ["terrain", "~4.50 ms", "1"]]  # no longer measured

    page.focus.send_keys(Keys.CONTROL, "a", Keys.NULL, "rock")
    press_button(page, "passes", "Draws")
    press_button(page, "passes", "fragments")
    assert [cells[5] for cells in rows(page)] == [f"{count:,}" for count in sorted(
        (draw["fragments"] for draw in frame["passes"][1]["draws"] if draw["pipeline"] == "rocks"),
        reverse=True)]

    page.driver.execute_script("document.querySelector('.lead button').click()")
    assert names(page, only="[aria-selected=true]") == ["1 geometry"]  # which the filter hid


def test_the_chart_tells_marks_by_shape_and_values_by_colour(show):
    page = show(make_frame())
    painted(page)
    pipeline, viewport, constants = 0, 2, 3

    def outline(draw, row):
        return [len(cell_pixels(page, draw, row, 42, across)) for across in (0.15, 0.5)]

    switched, reused, written = outline(9, pipeline), outline(3, pipeline), outline(3, constants)
    assert switched[0] == switched[1] > 3 * reused[0] and reused[0] == reused[1] > 0
    assert written[0] == reused[0] and written[1] > 3 * reused[0]
    terrain, rocks, again = (cell_pixels(page, draw, pipeline, 42, 0.5) for draw in (8, 9, 10))
    assert terrain == again != rocks
    first, second = (set(cell_pixels(page, draw, viewport, 42, 0.5)) for draw in (0, 5))
    assert len(first) == 1 and second > first  # and the sign for the same value

    canvas = focus(page, "#state canvas")
    page.press(Keys.END, Keys.LEFT, Keys.DOWN, Keys.DOWN)
    assert page.texts("#state .tip > *")[:3] == [
        "draw 40 mesh 0, in pass 2 lighting", "viewport: written, but the value is the same",
        "1920x1080"]
    width, height = canvas.rect["width"], canvas.rect["height"]
    ActionChains(page.driver, duration=0).move_to_element_with_offset(
        canvas, int(width * (9.5 / 42 - 0.5)), int(FIRST_STATE_ROW + 10 - height / 2)
    ).click().perform()
    assert page.texts("#state .tip div")[:2] == ["pipeline: switched", "rocks"]
    assert names(page, only="[aria-selected=true]") == ["draw 9"]


def test_an_insight_selects_its_draws(show):
    page = show(make_frame())
    painted(page)
    before = [cell_pixels(page, draw, 0, 42, 0.5) for draw in (10, 11)]
    press_button(page, "insights", "Select 8 draws")
    press_button(page, "state", "Fit")
    painted(page)
    assert cell_pixels(page, 10, 0, 42, 0.5) == before[0]
    assert not set(cell_pixels(page, 11, 0, 42, 0.5)) & set(before[1])
    assert page.texts(".labels .chosen") == ["viewport"]
    assert sorted(int(name.split()[1]) for name in names(page, only="[aria-level='3']")) == list(
        range(5, 42, 5))

    press_button(page, "insights", "Select 2 passes")
    assert names(page, only="[aria-level='1']") == ["2 lighting", "3 exposure"]
    page.press(Keys.ESCAPE)
    assert len(names(page, only="[aria-level='1']")) == 4
    assert page.all("[aria-selected=true], #insights [aria-pressed=true]") == []


def test_a_large_frame_keeps_the_page_small(show):
    frame = make_frame(5000)
    frame["resources"] *= 500
    frame["insights"] += [frame["insights"][-1]] * 500
    frame["passes"] += [{"name": "clear", "kind": "render"}] * 500
    page = show(frame)

    def size():
        painted(page)
        return page.driver.execute_script("return document.querySelectorAll('*').length")

    sizes = [size()]
    press_button(page, "passes", "Draws")
    press_button(page, "passes", "in order")
    page.driver.execute_script(
        "const table = document.querySelector('#passes .long'); table.scrollIntoView();"
        "table.scrollTop = table.scrollHeight")
    sizes.append(size())
    assert names(page)[-1].startswith("dispatch 4999")
    box, last = page.all("#passes .long")[0].rect, page.all("#passes tbody tr")[-1].rect
    assert 0 <= box["y"] + box["height"] - last["y"] - last["height"] < last["height"]

    canvas = focus(page, "#state canvas")
    page.press("+")
    assert shown_range(page) == [1250, 3750]
    quarter = int(canvas.rect["width"] / 4)
    ActionChains(page.driver, duration=0).drag_and_drop_by_offset(canvas, -quarter, 0).perform()
    assert shown_range(page) == pytest.approx([1875, 4375], abs=5)
    ActionChains(page.driver, duration=0).key_down(Keys.CONTROL).scroll_from_origin(
        ScrollOrigin.from_element(canvas), 0, -120).key_up(Keys.CONTROL).perform()
    wait_until(lambda: shown_range(page)[0] > 2000, "the zoom")
    assert sum(shown_range(page)) / 2 == pytest.approx(3125, abs=10)
    press_button(page, "insights", "Select 3,998 draws")
    assert max(*sizes, size()) < 2500


def test_names_stay_text_and_inside_a_narrow_window(show, chromium):
    markup = "</script><img src=x onerror=alert(1)><!-- 影"
    chromium.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
        "width": 380, "height": 700, "deviceScaleFactor": 1, "mobile": False})
    try:
        page = show(rename(make_frame(), f"{markup}\x1b\u202e\n" + "x" * 3000))
        press_button(page, "insights", "Select 8 draws")
        focus(page, "#state canvas").send_keys(Keys.RIGHT)
        painted(page)
        assert page.all("img") == [] and len(page.all("script")) == 3
        for text in (names(page)[0], page.texts(".chip .name")[0], page.texts("#state .tip")[0]):
            assert f"{markup}\ufffd\ufffd xx" in text and len(text) < 1000
        assert chromium.execute_script(
            "return document.documentElement.scrollWidth <= innerWidth")
    finally:
        chromium.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})


def test_a_frame_without_anything_is_shown(show):
    page = show({"format": 1, "passes": [], "insights": []})
    assert page.texts(".menu .link") == ["Insights"]
