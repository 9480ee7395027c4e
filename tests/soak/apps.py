"""The apps of a soak. Each has a fragment shader whose constant EDIT shows in the picture."""

import re
import threading

from PIL import ImageGrab

from harness import BUILD, ROOT, SHADELINE, wait_until

from .world import descriptors_of

DRAW_APP = BUILD / "tests/apps/draw_app"
USAGE_APP = BUILD / "tests/apps/usage_app"
WINDOW_APP = BUILD / "tests/apps/window_app"
SIZE = 8
MOST_EDITS = 30

# Those that fill the picture with scene.frag.
SCENARIOS = """later-pipelines pipeline-churn libraries destroyed-libraries inline-modules
    push-template dynamic-rendering suspended-rendering labelled-passes queries secondaries
    reused-secondaries threads one-time-buffers pool-resets submit2 in-flight wait-before-signal
    two-devices two-instances second-start""".split()

SHADER = """#version 450
const uint EDIT = 0u;
layout(location = 0) out vec4 color;
void main() {
    float wave = 0.0;
    for (int i = 0; i < 2 + int(gl_FragCoord.x) % 4; i++) {
        wave += sin(gl_FragCoord.y * float(i));
    }
    color = vec4(RED, wave > 9.0 ? 1 : 0, 1u + EDIT, 1u + EDIT) / 255.0;
}
"""


def edited(text, edit):
    return re.sub(r"EDIT = \w+;", f"EDIT = {edit}u;", text)


def colours_in(process):
    found = re.findall(r"^(?:pixel |picture \d+\*)(\d+)[ ,](\d+)[ ,](\d+)[ ,](\d+)\b.*\n",
                       process.output(), re.M)
    return [tuple(map(int, colour)) for colour in found]


class App:
    """A place for an app, which is started again whenever it has been ended."""

    hud = False

    def __init__(self, world, name, text, watched=False):
        self.world = world
        self.text = text
        self.watched = watched
        self.file = world.write(f"{name}/shader.frag", text)
        self.module = world.compile(f"{name}.frag", text)
        self.id = self.process = self.descriptors = None
        self.saving = threading.Lock()

    def command(self, random):
        raise NotImplementedError

    def picture(self, edit):
        raise NotImplementedError

    def shown(self):
        return colours_in(self.process)[-1]

    @property
    def pid(self):
        return self.process.popen.pid

    def start(self, random):
        """False if `run --watch` gave up, as it may while servers are being killed."""
        command = (*self.command(random), "--frames", "0")
        if self.hud:
            process = self.world.spawn(SHADELINE, "run", "--hud", "--", *command,
                                       DISPLAY=self.world.display)
        elif self.watched:
            process = self.world.start("run", "--watch", self.file.parent, "--", *command)
        elif random.random() < 0.5:
            process = self.world.start("run", "--", *command)
        else:
            process = self.world.spawn(*command, **self.world.layer)
        process.send("ping")
        wait_until(lambda: "pong" in process.output() or not process.running, "a first frame")
        if not process.running:
            assert self.watched and not self.world.finish(process), process.output()
            return False
        self.process = process
        self.descriptors = None
        return True

    def save(self, text, rename=False):
        with self.saving:
            path = self.file.with_name(".new") if rename else self.file
            path.write_text(text)
            path.rename(self.file)

    def draw(self):
        """The picture after two more frames."""
        pongs = self.process.output().count("pong")
        assert self.process.running, f"{self} has died:\n{self.process.output()}"
        self.process.send("ping")
        self.process.wait_for("pong", pongs + 1)
        return self.shown()

    def expect(self, edit):
        assert (shown := self.draw()) == self.picture(edit), f"{self} shows {shown}, not {edit}"

    def await_edit(self, edit):
        wait_until(lambda: self.draw() == self.picture(edit), f"{self} to show edit {edit}")

    def check_history(self):
        """It has never shown anything but its original, or one of the edits."""
        possible = {self.picture(edit) for edit in range(MOST_EDITS + 1)}
        assert set(colours_in(self.process)) <= possible, f"{self}:\n{self.process.output()}"

    def check_descriptors(self):
        """The first call notes what it has open when it is connected and left alone."""
        self.descriptors = self.descriptors or descriptors_of(self.pid)
        wait_until(lambda: len(descriptors_of(self.pid)) <= len(self.descriptors),
                   f"{self} to have no more open than {self.descriptors}")

    def quit(self):
        self.process.send("quit")
        assert self.process.wait() == 0, f"{self}:\n{self.process.output()}"
        self.check_history()

    def __str__(self):
        return f"{' '.join(self.process.popen.args)} (pid {self.pid})"


class DrawApp(App):
    def __init__(self, world, name, red, watched=False):
        super().__init__(world, name, SHADER.replace("RED", str(red)), watched)
        self.red = red

    def command(self, random):
        return (DRAW_APP, "--fragment", self.module, "--size", f"{SIZE}x{SIZE}",
                "--record", random.choice(("once", "every-frame", "one-time")),
                "--pipelines", random.choice((1, 3)))

    def picture(self, edit):
        return self.red, 0, 1 + edit, 1 + edit


class KeptApp(DrawApp):
    """Is edited only in a calm, and never ended. So it must keep that edit through a storm."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.edits = [0]

    def check_history(self):
        assert colours_in(self.process) == list(map(self.picture, self.edits)), (
            f"{self} should have shown the edits {self.edits}:\n{self.process.output()}")


class UsageApp(App):
    def __init__(self, world, name):
        super().__init__(world, name, (ROOT / "tests/apps/shaders/scene.frag").read_text())

    def command(self, random):
        return USAGE_APP, random.choice(SCENARIOS)

    def picture(self, edit):
        *colour, alpha = colours_in(self.process)[0]
        return *colour, alpha * (1 + edit)


class HudApp(App):
    """Has a window with the HUD in it, which leaves the very corner free."""

    hud = True

    def __init__(self, world, name, red):
        super().__init__(world, name, SHADER.replace("RED", str(red)))
        self.red = red

    def command(self, random):
        return WINDOW_APP, "200x120", "--fragment", self.module

    def picture(self, edit):
        return self.red, 0, 1 + edit

    def shown(self):
        return ImageGrab.grab((1, 1, 2, 2), xdisplay=self.world.display).getpixel((0, 0))

    def expect(self, edit):
        self.await_edit(edit)  # the display has a pace of its own
