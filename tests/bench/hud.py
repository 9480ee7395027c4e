#!/usr/bin/env python3
"""An app's frame time with `run --hud`, against the app without the layer. The goal is 1.05.

window_app draws as fast as it can under Xvfb, and the two sides take turns. The frame time is the
mean over a whole run, so it has every sample, count and redrawn panel in it, and on lavapipe the
server's work too. The first seconds, in which the counters are built, are left out. Needs Xvfb.
"""

import contextlib
import os
import statistics
import subprocess
import time
from pathlib import Path

from bench import BUILD, ROOT, SHADELINE, flat_shader, execute, options, workplace
from counting import compile_shader

WINDOW_APP = BUILD / "tests/apps/window_app"
WARMING_UP = 2.5  # seconds


@contextlib.contextmanager
def display():
    with subprocess.Popen(["Xvfb", "-displayfd", "1", "-screen", "0", "1920x1080x24", "-nolisten",
                           "tcp", "-noreset"], stdout=subprocess.PIPE, text=True) as server:
        os.environ["DISPLAY"] = f":{server.stdout.readline().strip()}"
        try:
            yield
        finally:
            server.terminate()


def frame_time(launcher, module, size, seconds):
    command = [*launcher, WINDOW_APP, size, "--fragment", module, "--frames", "0", "--no-pause",
               "--trace"]
    with open("frames.txt", "w") as trace:
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=trace):
            time.sleep(WARMING_UP + seconds)
    ends = [end for end in map(float, Path("frames.txt").read_text().split()) if end > WARMING_UP]
    return 1000 * (ends[-1] - ends[0]) / (len(ends) - 1)


def measure(name, module, size, given):
    pairs = [[frame_time(launcher, module, size, given.seconds)
              for launcher in ((), (SHADELINE, "run", "--hud", "--"))] for _ in range(given.pairs)]
    alone, hud = map(min, zip(*pairs))
    ratios = sorted(second / first for first, second in pairs)
    print(f"{name + ', ' + size:36}{alone:8.2f}{hud:8.2f}{hud / alone:8.3f}"
          f"{statistics.median(ratios):8.3f}  {ratios[0]:.2f} to {ratios[-1]:.2f}", flush=True)


def main():
    given = options(__doc__, seconds=(10, "of each run"), pairs=(5, "of runs"),
                    first=(1, "row to measure"), last=(3, "row to measure"))
    print(f"{'frame, ms':36}{'alone':>8}{'HUD':>8}{'ratio':>8}{'median':>8}  of the pairs")
    with workplace(), display():
        compile_shader(ROOT / "examples/raymarch.frag", "example.spv")
        execute("glslangValidator", "-V", flat_shader(1), "-o", "flat.spv")
        rows = [("the example ray marcher", "example.spv", "400x320"),
                ("one colour", "flat.spv", "1920x1080"), ("one colour", "flat.spv", "400x320")]
        for row in rows[given.first - 1:given.last]:
            measure(*row, given)


if __name__ == "__main__":
    main()
