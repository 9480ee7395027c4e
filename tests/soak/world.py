"""The processes of one soak, and what they must never do."""

import contextlib
import ctypes
import json
import os
import re
import signal
import socket
import struct
import subprocess
import threading
from collections import Counter
from pathlib import Path

from harness import (BUILD, PATIENCE, Process, User, children_of, driver, own_environment,
                     read_process, wait_until)
from wire import Wire

PR_SET_CHILD_SUBREAPER = 36
CRASHES = {-signal.SIGSEGV, -signal.SIGABRT, -signal.SIGBUS, -signal.SIGILL, -signal.SIGFPE}
FINDING = re.compile(r"(ERROR|WARNING): \w+Sanitizer|runtime error:")
UNNAMED_FRAME = re.compile(r"<null> <null> \((\S+)\+(0x\w+)\)")

# A worker that the soak kills is reported as "crashed (Killed)". Any other end is its own doing.
OWN_FAULT = re.compile(r"step (crashed \((?!Killed)|ran out of|was stopped at)|left a task behind")
LOST_SERVER = re.compile(r"the connection was (closed|lost)")


def command_of(pid):
    return read_process(pid, "cmdline").replace("\0", " ").strip()


def descriptors_of(pid):
    links = []
    for path in Path(f"/proc/{pid}/fd").iterdir():
        with contextlib.suppress(OSError):
            links.append(os.readlink(path))
    return sorted(link for link in links if "/report." not in link)  # a sanitizer's own


def send_signal(pid, number):
    with contextlib.suppress(ProcessLookupError):
        os.kill(pid, number)


def name_frame(frame):
    """The function and line of a frame in one of our programs."""
    for folder in "bin", "lib/shadeline", "tests/apps":
        if (path := BUILD / folder / frame[1]).exists():
            return " ".join(subprocess.check_output(
                ["llvm-symbolizer", f"--obj={path}", frame[2]], text=True).split())
    return frame[0]


def lasting_driver(folder):
    """The manifest of a library that passes for the driver, and keeps it loaded to the end.

    The loader unloads a driver with the last instance. What the driver's own globals point to would
    then count as leaked, with no name on its stack to tell it from a leak of ours.
    """
    manifest = json.loads(Path(driver()).read_text())
    library = manifest["ICD"]["library_path"]
    library = Path(driver()).parent / library if "/" in library else f"-l:{library}"
    manifest["ICD"]["library_path"] = str(folder / "driver.so")
    subprocess.run(["cc", "-shared", "-o", folder / "driver.so", "-Wl,-z,nodelete,--no-as-needed",
                    library], check=True)
    (folder / "driver.json").write_text(json.dumps(manifest))
    return str(folder / "driver.json")


class World(User):
    """Orphans become children of this process, so that it learns how each server ends."""

    def __init__(self, top):
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)
        self.top = top
        self.address = str(top / "server")
        reports = f"log_path={top}/report"
        super().__init__(top / "work", {
            **own_environment(top, top / "config"), "VK_ICD_FILENAMES": lasting_driver(top),
            "MESA_SHADER_CACHE_DISABLE": "true", "GALLIVM_PERF": "nopt", "LP_NUM_THREADS": "1",
            "TMPDIR": str(top / "tmp"),
            "ASAN_OPTIONS": f"{reports}:detect_leaks=1",
            "UBSAN_OPTIONS": f"{reports}:print_stacktrace=1",
            # To match its suppression, each app would start a symboliser and keep it.
            "TSAN_OPTIONS": f"{reports}:atexit_sleep_ms=0:symbolize=0:"
                            f"suppressions={Path(__file__).parent}/threads.supp"})
        self.folder.mkdir()
        (top / "tmp").mkdir()
        self.lock = threading.RLock()  # around starting a child, and reaping orphans
        self.tally = Counter()
        self.refusals = Counter()
        self.screen = self.spawn("Xvfb", "-displayfd", "1", "-screen", "0", "320x240x24",
                                 "-nolisten", "tcp", "-noreset")
        self.display = ":" + wait_until(
            lambda: re.search(r"^(\d+)\n", self.screen.output(), re.M), "a display")[1]

    def spawn(self, *arguments, **variables):
        with self.lock:
            log = self.top / f"process-{len(self.processes)}.log"
            self.processes.append(
                Process(arguments, log, cwd=self.folder, env={**self.env, **variables}))
            return self.processes[-1]

    def finish(self, process, signalled=False):
        """Waits for a command, which may fail, but only by saying why. True if it did not."""
        status = process.wait()
        process.popen.stdin.close()
        output = process.output()
        what = f"{' '.join(process.popen.args)} ended with {status}:\n{output}"
        assert status not in CRASHES and not OWN_FAULT.search(output), what
        if status and not signalled:
            assert status == 1 and "error" in output, what
            last = [line for line in output.splitlines() if "error" in line][-1]
            self.refusals[re.sub(r"[0-9a-f]{16}|\d+", "N", last.replace(str(self.top), ""))] += 1
        return status == 0

    def must(self, *arguments):
        """Runs a command that has no reason to fail, and gives its JSON."""
        process = self.start(*arguments, "--json", "--timeout", PATIENCE)
        assert self.finish(process), f"{arguments} failed:\n{process.output()}"
        output = process.output()
        return json.JSONDecoder().raw_decode(output, output.index("{\n"))[0]

    def call(self, method, **params):
        """Likewise a request."""
        with Wire(self.address) as wire:
            wire.greet(directory=str(self.folder))
            answer = wire.call(method, timeout=PATIENCE, **params)
        assert "result" in answer, f"{method} {params}: {answer}"
        return answer["result"]

    def expect_other_server(self, server, symptom):
        """A client loses its server only when that one ends."""
        wait_until(lambda: not server or self.server() != server, f"a reason for {symptom}")

    def end_server(self, server, number):
        send_signal(server, number)
        wait_until(lambda: self.server() != server, "the server to stop listening")

    def server(self):
        """The pid of whichever server listens now, or None."""
        with socket.socket(socket.AF_UNIX) as probe:
            if probe.connect_ex(self.address):
                return None
            return struct.unpack("3i", probe.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED,
                                                        12))[0]

    def orphans(self):
        """Reaps those that have ended, none of them by a crash, and gives the rest."""
        with self.lock:
            own = {process.popen.pid for process in self.processes}
            living = []
            for pid in set(children_of(os.getpid())) - own:
                name = read_process(pid, "comm").strip()
                reaped, status = os.waitpid(pid, os.WNOHANG)
                if reaped:
                    status = os.waitstatus_to_exitcode(status)
                    assert status not in CRASHES, f"{name} (pid {pid}) ended with {status}"
                else:
                    living.append(pid)
            return living

    def expect_orphans(self, belongs):
        """Waits until only those are left that belong here, by their pid and command line."""
        def strays():
            return [command for pid in self.orphans()
                    if not belongs(pid, command := command_of(pid))]

        try:
            wait_until(lambda: not strays(), "processes to end")
        except AssertionError as error:
            raise AssertionError(f"{error}: {strays()}") from None

    def reports(self):
        return [path for path in sorted(self.top.glob("report.*"))
                if FINDING.search(path.read_text(errors="replace"))]

    def check_reports(self):
        assert not self.reports(), "a sanitizer has found something"

    def show_reports(self):
        for path in self.reports()[:3]:
            print(f"{path}:\n{UNNAMED_FRAME.sub(name_frame, path.read_text(errors='replace'))}")

    def check_nothing_is_left(self):
        """Once the apps have ended, the server leaves by itself."""
        self.expect_orphans(lambda *_: False)
        assert [each for each in self.processes if each.popen.poll() is None] == [self.screen]
        assert not Path(self.address).exists(), "the server's socket is left"
        assert not (files := list((self.top / "tmp").iterdir())), f"{files} are left"
        self.check_reports()

    def show_processes(self):
        family = children_of(os.getpid())
        for pid in family:
            family.extend(children_of(pid))
            print(pid, read_process(pid, "stat").rpartition(")")[2][1:2], command_of(pid))

    def close(self):
        for process in self.processes:
            if process is not self.screen and process.popen.poll() is None:
                process.kill()
        self.screen.popen.terminate()  # so that it removes its socket
        self.screen.wait()
        while orphans := children_of(os.getpid()):
            for pid in orphans:
                send_signal(pid, signal.SIGKILL)
                with contextlib.suppress(ChildProcessError):
                    os.waitpid(pid, 0)
