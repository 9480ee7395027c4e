"""Soaks the build in SHADELINE_BUILD: storms of random work and vandalism, each followed by a calm
in which everything must work exactly. The seed fixes what each actor does, but not their timing.
"""

import argparse
import shutil
import signal
import sys
import tempfile
import threading
import time
import traceback
from pathlib import Path
from random import Random

from harness import BUILD

from .actors import Commander, Saver, Scripter, Typist, Vandal
from .apps import DrawApp, HudApp, KeptApp, UsageApp
from .calm import await_connection, calm, check_kept_edit
from .world import World

CAST = (Commander, Commander, Saver, Scripter, Typist, Vandal)
LONGEST_STORM = 30


def storm(actors, seconds):
    end = time.monotonic() + seconds
    failures = []

    def perform(actor):
        try:
            while time.monotonic() < end and not failures:
                actor.step()
        except Exception as failure:
            failures.append(failure)

    threads = [threading.Thread(target=perform, args=(actor,), daemon=True) for actor in actors]
    for thread in threads:
        thread.start()
    while not failures and any(thread.is_alive() for thread in threads):
        time.sleep(0.05)
    if failures:
        raise failures[0]


def soak(world, seed, seconds):
    random = Random(seed)
    world.layer = world.json("env")["variables"]
    apps = [DrawApp(world, "watched", 10, watched=True), DrawApp(world, "plain", 20),
            UsageApp(world, "usage"), HudApp(world, "hud", 30)]
    kept = KeptApp(world, "kept", 40)
    for app in *apps, kept:
        assert app.start(random)
        await_connection(world, app)
        app.check_descriptors()
    check_kept_edit(world, kept, random)
    actors = [role(world, apps, kept, Random(f"{seed} {seat}")) for seat, role in enumerate(CAST)]
    for past in range(0, seconds, LONGEST_STORM):
        if past and random.random() < 0.5:  # only a process that ends well is checked for leaks
            world.end_server(world.server(), signal.SIGTERM)
        storm(actors, min(seconds - past, LONGEST_STORM))
        calm(world, apps, kept, random)
    for app in *apps, kept:
        app.quit()
    world.check_nothing_is_left()


def summarise(world, verbose):
    outcomes = ("done", "refused", "cut short")
    if verbose:
        print(f"{'':20}" + "".join(f"{outcome:>10}" for outcome in outcomes))
        for name in sorted({name for name, _ in world.tally}):
            print(f"{name:20}" + "".join(f"{world.tally[name, each]:10}" for each in outcomes))
        for message, count in world.refusals.most_common():
            print(f"{count:4} {message}")
    print(", ".join(f"{sum(n for (_, kind), n in world.tally.items() if kind == each)} {each}"
                    for each in outcomes))


def main():
    parser = argparse.ArgumentParser(prog="python3 -m tests.soak", description=__doc__)
    parser.add_argument("--seconds", type=int, default=30, help="of storm, in all (30)")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--verbose", action="store_true", help="list what was done and refused")
    options = parser.parse_args()
    print(f"Soaking {BUILD} for {options.seconds} s with seed {options.seed}", flush=True)
    world = World(Path(tempfile.mkdtemp(prefix="sl-soak-")))
    try:
        soak(world, options.seed, options.seconds)
    except Exception:
        traceback.print_exc()
        world.show_processes()
        world.show_reports()
        print(f"FAILED. The logs and the sanitizers' reports are in {world.top}")
        return 1
    finally:
        world.close()
        summarise(world, options.verbose)
    shutil.rmtree(world.top)
    return 0


sys.exit(main())
