"""How a frame's views keep up as the frame grows tenfold, on made-up frames.

The page runs in Chromium without a GPU. A step's time is that of its script, layout and painting
commands, without the wait for the screen's next frame.
"""

import json
import statistics
import sys
import tempfile
from pathlib import Path

from bench import ROOT, SHADELINE, execute, options, timed

sys.path.append(str(ROOT / "tests/e2e"))
from browser import Page, start_chromium  # noqa: E402
from frames import make_frame  # noqa: E402

# The page paints in callbacks of requestAnimationFrame, which are run here at once.
STEP = """
const [script, count, done] = arguments;
const action = new Function("turn", "one", script);
const one = (selector) => document.querySelector(selector);
const [waiting, later] = [[], requestAnimationFrame];
(async () => {
  const times = [];
  window.requestAnimationFrame = (callback) => waiting.push(callback);
  for (let turn = 0; turn < count; turn++) {
    await new Promise((resolve) => later(() => setTimeout(resolve)));
    const start = performance.now();
    action(turn, one);
    for (const callback of waiting.splice(0)) callback();
    document.body.getBoundingClientRect();
    times.push(performance.now() - start);
  }
  window.requestAnimationFrame = later;
  done(times);
})();
"""

ZOOM = "one('#%s canvas').dispatchEvent(new KeyboardEvent('keydown', {key: turn %% 2 ? '-' : '+'}))"
STEPS = {
    "zoom the state chart": ZOOM % "state",
    "zoom the timeline": ZOOM % "timeline",
    "list all draws": "one('#passes .controls :last-child').click()",
    "scroll them": "const table = one('#passes .long');"
                   "table.scrollTop = table.scrollHeight * (turn * 0.37 % 1);"
                   "table.dispatchEvent(new Event('scroll'))",
    "sort them": "one('#passes th[title^=Issued] button').click()",
    "select an insight": "document.querySelectorAll('#insights button')[turn % 2].click()",
    "filter its draws": "const field = one('#passes input');"
                        "field.value = turn % 2 ? 'rock' : 'mesh';"
                        "field.dispatchEvent(new Event('input'))",
}


def measure(browser, folder, draws, repeats):
    saved, page = folder / "frame.json", folder / f"{draws}.html"
    saved.write_text(json.dumps(make_frame(draws)))
    figures = {}
    outputs = {"text": [], "trace": ["--trace", folder / "trace.json"], "page": ["--html", page]}
    for name, more in outputs.items():
        figures[f"read the JSON, write the {name} (ms)"] = 1000 * min(
            timed(execute, SHADELINE, "report", saved, *more)[0] for _ in range(2))
    figures["the page's size (kB)"] = page.stat().st_size / 1000
    loads = []
    for _ in range(3):
        browser.get("about:blank")
        Page(browser, page)
        loads.append(browser.execute_async_script(
            "requestAnimationFrame(() => setTimeout(() => arguments[0](performance.now())))"))
    figures["load, until painted (ms)"] = statistics.median(loads)
    for name, script in STEPS.items():
        figures[f"{name} (ms)"] = statistics.median(
            browser.execute_async_script(STEP, script, repeats))
    figures["elements"] = browser.execute_script("return document.querySelectorAll('*').length")
    return figures


def main():
    arguments = options(__doc__, draws=(5000, "in the smaller frame"),
                        repeats=(9, "of each step, of which the median counts"))
    sizes = [arguments.draws, 10 * arguments.draws]
    with tempfile.TemporaryDirectory(prefix="sl-bench-") as folder, \
            start_chromium(Path(folder) / "chromium") as browser:
        small, large = (measure(browser, Path(folder), size, arguments.repeats) for size in sizes)
    print(f"{'draws':40}{sizes[0]:10,}{sizes[1]:10,}{'ratio':>8}")
    for name in small:
        print(f"{name:40}{small[name]:10.1f}{large[name]:10.1f}{large[name] / small[name]:8.1f}")


if __name__ == "__main__":
    main()
