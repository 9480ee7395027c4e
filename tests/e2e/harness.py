"""Runs Shadeline and apps as a user would, against a server of the test's own."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SHADELINE_BUILD", ROOT / "build")).resolve()
SHADELINE = BUILD / "bin/shadeline"
EXAMPLES = ROOT / "examples"
CASES = ROOT / "tests/cases"

# Generous: a test never measures speed, and the machine may be busy.
PATIENCE = int(os.environ.get("SHADELINE_TEST_PATIENCE", 120))

FOREIGN_SETTINGS = ("VK_", "SHADELINE_", "DISPLAY", "WAYLAND_DISPLAY", "NO_COLOR", "COLUMNS")

# A shell ignores these for what it runs in the background, and nohup the last. The programs under
# test would inherit that, and outlive the signals that are meant to end them.
for number in signal.SIGINT, signal.SIGQUIT, signal.SIGHUP:
    if signal.getsignal(number) == signal.SIG_IGN:
        signal.signal(number, signal.SIG_DFL)


def driver():
    """Lavapipe, unless SHADELINE_TEST_DRIVER names the manifest of another driver."""
    return os.environ.get("SHADELINE_TEST_DRIVER") or str(
        next(Path("/usr/share/vulkan/icd.d").glob("lvp_icd*.json")))


def own_environment(sockets, config):
    """That of someone with no display, whose server nobody else talks to."""
    env = {name: value for name, value in os.environ.items()
           if not name.startswith(FOREIGN_SETTINGS)}
    return {**env, "SHADELINE_SERVER": f"{sockets}/server", "VK_ICD_FILENAMES": driver(),
            "XDG_RUNTIME_DIR": str(sockets), "XDG_CONFIG_HOME": str(config), "LC_ALL": "C.UTF-8"}


def wait_until(condition, what):
    """Polls until the condition gives something true, and returns that."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return value


def read_process(pid, name):
    """A file of /proc/PID, or nothing once the process has gone."""
    try:
        return Path(f"/proc/{pid}/{name}").read_text()
    except OSError:
        return ""


def children_of(pid):
    try:
        threads = os.listdir(f"/proc/{pid}/task")
    except OSError:
        return []
    return [int(child) for thread in threads
            for child in read_process(pid, f"task/{thread}/children").split()]


def is_alive(pid):
    return read_process(pid, "stat").rpartition(")")[2][:2] not in ("", " Z")


def validation_ids(text):
    """The names of the validation layer's errors and warnings in an app's output."""
    marks = ("Validation Error: [ ", "Validation Warning: [ ")
    return {part.split(" ", 1)[0] for mark in marks for part in text.split(mark)[1:]}


class Process:
    """A program in the background, in a process group of its own. Its output goes to a file."""

    def __init__(self, arguments, log, **options):
        self.log = log
        with open(log, "wb") as output:
            self.popen = subprocess.Popen(
                [str(argument) for argument in arguments], stdin=subprocess.PIPE, stdout=output,
                stderr=subprocess.STDOUT, start_new_session=True, **options)

    @property
    def running(self):
        return self.popen.poll() is None

    def output(self):
        return self.log.read_text(errors="replace")

    def wait_for(self, text, times=1):
        def printed():
            running = self.running
            found = self.output().count(text) >= times
            assert found or running, f"ended without printing {text!r}:\n{self.output()}"
            return found

        wait_until(printed, repr(text))

    def send(self, line):
        self.popen.stdin.write(f"{line}\n".encode())
        self.popen.stdin.flush()

    def wait(self):
        return self.popen.wait(PATIENCE)

    def kill(self):
        try:
            os.killpg(self.popen.pid, signal.SIGKILL)
        except ProcessLookupError:
            pass
        self.popen.wait()
        self.popen.stdin.close()


class User:
    """A working folder and an environment. Change `env` before starting anything."""

    def __init__(self, folder, env):
        self.folder = folder
        self.env = env
        self.processes = []

    def write(self, name, contents):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return path

    def execute(self, *arguments, status=0):
        """Runs any program to its end. `status=None` accepts whatever it exits with."""
        done = subprocess.run(
            [str(argument) for argument in arguments], cwd=self.folder, env=self.env,
            stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace",
            timeout=PATIENCE)
        assert status in (None, done.returncode), (
            f"{arguments} exited with {done.returncode}\n{done.stdout}\n{done.stderr}")
        return done

    def spawn(self, *arguments):
        """Starts any program. It is killed when the test ends."""
        log = self.folder.parent / f"process-{len(self.processes)}.log"
        self.processes.append(Process(arguments, log, cwd=self.folder, env=self.env))
        return self.processes[-1]

    def run(self, *arguments, status=0):
        return self.execute(SHADELINE, *arguments, status=status)

    def start(self, *arguments):
        return self.spawn(SHADELINE, *arguments)

    def json(self, command, *arguments):
        document = json.loads(self.run(command, "--json", *arguments).stdout)
        assert document["format"] == 1
        return document

    def shaders(self, stage=None):
        """The connected apps' shaders, or those of one stage, once there are any."""
        def listed():
            return [shader for shader in self.json("shaders")["shaders"]
                    if stage in (None, shader["stage"])]

        return wait_until(listed, "an app's shaders")

    def compile(self, name, text, *options):
        """Builds NAME.spv with glslangValidator, as an app's own build would."""
        self.write(name, text)
        self.execute("glslangValidator", "-V", *options, name, "-o", f"{name}.spv")
        return self.folder / f"{name}.spv"

    def validate(self):
        """Loads the validation layer, with synchronisation checks, below Shadeline's."""
        self.env["VK_INSTANCE_LAYERS"] = "VK_LAYER_KHRONOS_validation"
        self.env["VK_LAYER_ENABLES"] = "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT"

    def load_test_layer(self, name):
        """Loads tests/apps/libNAME_layer.so below the layers that are loaded so far."""
        layer = {"name": f"VK_LAYER_TEST_{name}", "type": "GLOBAL", "api_version": "1.3.0",
                 "implementation_version": "1", "description": "",
                 "library_path": str(BUILD / f"tests/apps/lib{name}_layer.so")}
        self.write(f"data/vulkan/explicit_layer.d/{name}.json",
                   json.dumps({"file_format_version": "1.2.0", "layer": layer}))
        above = self.env.get("VK_INSTANCE_LAYERS")
        # Some loaders order layers as they find them, and others as they are named.
        self.env.update(XDG_DATA_DIRS=f"/usr/local/share:/usr/share:{self.folder / 'data'}",
                        VK_INSTANCE_LAYERS=":".join(filter(None, [above, layer["name"]])))

    def pretend_discrete(self, *words):
        """Makes lavapipe a discrete GPU, with the traits that tests/apps/discrete lists. Call
        validate() first."""
        self.load_test_layer("discrete")
        self.env["DISCRETE"] = " ".join(words)
