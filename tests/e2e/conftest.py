import contextlib
import os
import signal
import socket
import struct
import subprocess
import tempfile
from pathlib import Path

import pytest

from browser import Page, start_chromium
from harness import User, own_environment


def end_servers(folder):
    """A server that a command started would otherwise linger into the next tests."""
    for path in folder.rglob("*"):
        with socket.socket(socket.AF_UNIX) as probe:
            if path.is_socket() and probe.connect_ex(str(path)) == 0:
                credentials = probe.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
                with contextlib.suppress(ProcessLookupError):
                    os.kill(struct.unpack("3i", credentials)[0], signal.SIGKILL)


@pytest.fixture
def user(tmp_path):
    """Someone with no display, whose server nobody else talks to."""
    # A socket's path must be short, which pytest's folders are not.
    with tempfile.TemporaryDirectory(prefix="sl-") as sockets:
        (tmp_path / "work").mkdir()
        someone = User(tmp_path / "work", own_environment(sockets, tmp_path / "config"))
        yield someone
        for process in someone.processes:
            process.kill()
        end_servers(Path(sockets))


@pytest.fixture
def quick_driver(user):
    """Spares lavapipe LLVM's optimiser, for tests that spend their time on its compiling. Those
    of counts, pictures and the passes keep it, since it is part of what they test."""
    user.env["GALLIVM_PERF"] = "nopt"


@pytest.fixture
def display(user):
    """Gives the user an X server of their own."""
    server = subprocess.Popen(
        ["Xvfb", "-displayfd", "1", "-screen", "0", "800x800x24", "-nolisten", "tcp", "-noreset"],
        stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
    user.env["DISPLAY"] = f":{server.stdout.readline().strip()}"
    yield user.env["DISPLAY"]
    server.terminate()
    server.communicate()


@pytest.fixture
def newer_lavapipe(user):
    """Puts the user on a current lavapipe, from the conda environment in SHADELINE_TEST_EXTRAS."""
    extras = os.environ.get("SHADELINE_TEST_EXTRAS")
    if not extras:
        pytest.skip("needs a newer lavapipe: see SHADELINE_TEST_EXTRAS in docs/testing.md")
    user.env["VK_ICD_FILENAMES"] = str(next(Path(extras).glob("share/vulkan/icd.d/lvp_icd*.json")))


@pytest.fixture(scope="session")
def chromium(tmp_path_factory):
    with start_chromium(tmp_path_factory.mktemp("chromium")) as browser:
        yield browser


@pytest.fixture
def open_page(user, chromium):
    """Runs a command with --html. Any script error, or attempt to load a file, fails the test."""
    def run(*arguments):
        user.run(*arguments[:1], "--html", "page.html", *arguments[1:])
        return Page(chromium, user.folder / "page.html")

    yield run
    assert chromium.get_log("browser") == []
