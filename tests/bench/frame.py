#!/usr/bin/env python3
"""The time and memory of recording a frame, as it grows tenfold.

frame_app draws tiny triangles, each with push constants of its own. It runs one frame, alone and
under `shadeline frame --json`. Times are processor time, and memory is the peak resident set.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

from bench import BUILD, SHADELINE, family, options, workplace

FRAME_APP = BUILD / "tests/apps/frame_app"


def spent(pids):
    """Seconds, and the largest MiB, of processes that are still there."""
    fields = [Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in pids]
    peaks = [re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text()) for pid in pids]
    return (sum(int(each[11]) + int(each[12]) for each in fields) / os.sysconf("SC_CLK_TCK"),
            max(int(peak[1]) for peak in peaks) / 1024)


def run(*command):
    """The same for a command, with the processes that it waits for."""
    with open("output", "w") as output:
        process = subprocess.Popen([str(word) for word in command], stdin=subprocess.DEVNULL,
                                   stdout=output)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def measure(draws):
    app = (FRAME_APP, "--draws", draws, "--size", "8x8", "--frames", 1)
    with workplace() as server:
        rows = {"the app alone": run(*app),
                "the app and the command": run(SHADELINE, "frame", "--json", "--", *app),
                "the server and its workers": spent(family(server))}
        return rows, Path("output").stat().st_size / 2**20


def main():
    given = options(__doc__, draws=(5000, "in the smaller frame"), repeats=(3, "of each"))
    sizes = given.draws, 10 * given.draws
    runs = [[measure(size) for _ in range(given.repeats)] for size in sizes]
    print(f"{'draws':36}{sizes[0]:10,}{sizes[1]:10,}{'ratio':>8}")

    def show(name, small, large):
        print(f"{name:36}{small:10.2f}{large:10.2f}{large / small:8.1f}")

    for name in runs[0][0][0]:
        for column, unit in enumerate(["s", "MiB"]):
            show(f"{name} ({unit})",
                 *(min(rows[name][column] for rows, _ in each) for each in runs))
    show("the JSON (MiB)", *(each[0][1] for each in runs))


if __name__ == "__main__":
    main()
