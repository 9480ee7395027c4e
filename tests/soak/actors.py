"""What goes on at once during a storm. Each actor has a thread, and random numbers of its own."""

import contextlib
import signal
import time

from harness import children_of
from lsp_client import Editor, Failure
from wire import Wire

from .apps import MOST_EDITS, edited
from .world import CRASHES, LOST_SERVER, OWN_FAULT, send_signal

SMALL = ("--size", "8x8")
BRIEF = ("--timed-frames", "3")
ENDINGS = (signal.SIGKILL, signal.SIGINT, signal.SIGTERM)
ONLY_LOOKING = {"source", "profile", "inspect", "frame"}
ENDLESS_METHODS = {"profile/live", "monitor"}


class Actor:
    def __init__(self, world, apps, kept, random):
        self.world = world
        self.apps = apps
        self.kept = kept
        self.random = random
        self.deck = []

    def step(self):
        raise NotImplementedError

    def deal(self, choices):
        """Each of them once before any comes again, so that even a short storm is varied."""
        self.deck = self.deck or self.random.sample(list(choices), len(choices))
        return self.deck.pop()

    def pause(self, longest):
        time.sleep(self.random.uniform(0, longest))

    def new_text(self, app):
        """An edit, the original, or now and then a text that does not compile."""
        edit = self.random.choice((0, "nosuch", *self.random.sample(range(1, MOST_EDITS + 1), 6)))
        return edited(app.text, edit)

    def new_file(self, app):
        return self.world.write(f"edits/{self.random.getrandbits(64):x}.frag", self.new_text(app))


class Commander(Actor):
    """Runs one command after another, and cuts some short."""

    def commands(self, app):
        launched = self.kept if app.hud else app  # commands have no display
        launch = ("--", *launched.command(self.random), "--frames", "4")
        picture = self.world.top / f"{self.random.getrandbits(64):x}.png"
        return {
            "shaders": ("shaders",),
            "source": ("source", app.id),
            "bind": ("bind", app.id, app.file),
            "swap": ("swap", app.id, self.new_file(app)),
            "swap --wait": ("swap", app.id, self.new_file(app), "--wait"),
            "revert": ("revert", app.id),
            "profile": ("profile", app.id, "--frames", "2", *BRIEF),
            "profile --heat-map": ("profile", app.id, "--heat-map", picture, *BRIEF),
            "profile --player": ("profile", app.file, "--player", *SMALL, *BRIEF),
            "profile -- APP": ("profile", *launch),
            "analyze": ("analyze", app.file, self.new_file(app)),
            "half --keep": ("half", app.id, "--all", "--keep"),
            "half --auto": ("half", app.id, "--auto"),
            "half -- APP": ("half", "--shader", launched.id, "--all", *launch),
            "inspect": ("inspect", app.id, "--pixel", "1,2"),
            "inspect --player": ("inspect", app.file, "--player", *SMALL, "--pixel", "1,2"),
            "frame": ("frame", "--app", app.pid),
            "frame -- APP": ("frame", *launch),
            "play": ("play", app.file, *SMALL, "--out", picture),
        }

    def endless_commands(self, app):
        return {
            "profile --live": ("profile", app.id, "--live", "--json", *BRIEF),
            "profile --frames": ("profile", app.id, "--frames", "1000000"),
            "watch": ("watch", app.file.parent),
        }

    def step(self):
        app = self.random.choice(self.apps)
        name = self.deal({**self.commands(app), **self.endless_commands(app)})
        if name.split()[0] in ONLY_LOOKING and self.random.random() < 0.3:
            app = self.kept
        endless = self.endless_commands(app)
        server = self.world.server()
        process = self.world.start(*{**self.commands(app), **endless}[name])
        cut_short = name in endless or self.random.random() < 0.2
        if cut_short:
            self.pause(2 if name in endless else 0.6)
            if self.random.random() < 0.3:
                process.popen.send_signal(signal.SIGSTOP)
                self.pause(0.5)
                process.popen.send_signal(signal.SIGCONT)
            process.popen.send_signal(self.random.choice(ENDINGS))
        done = self.world.finish(process, cut_short)
        if not done and not cut_short and LOST_SERVER.search(process.output()):
            self.world.expect_other_server(server, process.output())
        self.world.tally[name, "cut short" if cut_short else "done" if done else "refused"] += 1


class Saver(Actor):
    def step(self):
        app = self.random.choice(self.apps)
        app.save(self.new_text(app), rename=self.random.random() < 0.5)
        self.world.tally["save", "done"] += 1
        self.pause(self.random.choice((0.01, 1.5)))


class Scripter(Actor):
    """Opens several requests at once, cancels some, and may hang up without a word."""

    def requests(self, app):
        return [
            ("shaders", {}), ("source", {"id": app.id}), ("models", {}), ("watch/rescan", {}),
            ("watch", {"directory": str(app.file.parent), "passive": True, "apps": True}),
            ("compile", {"file": str(app.file)}), ("revert", {"id": app.id, "wait": True}),
            ("swap", {"id": app.id, "file": str(self.new_file(app))}),
            ("profile", {"id": app.id, "untimed": True}), ("time", {"id": app.id, "frames": 3}),
            ("frame", {"app": str(app.pid)}), ("half", {"id": app.id, "search": True}),
            ("profile/live", {"id": app.id}), ("monitor", {}), ("monitor", {"app": str(app.pid)}),
        ]

    def converse(self, wire):
        wire.request("initialize", protocol=1)
        open_requests = set()
        for _ in range(self.random.randint(1, 4)):
            method, params = self.random.choice(self.requests(self.random.choice(self.apps)))
            open_requests.add(number := wire.request(method, **params))
            self.pause(2 if method in ENDLESS_METHODS else 0.2)
            if method in ENDLESS_METHODS or self.random.random() < 0.4:
                wire.send(method="$/cancelRequest", params={"id": number})
        if self.random.random() < 0.3:
            return "cut short"
        while open_requests and (message := wire.receive()):
            if error := message.get("error"):
                assert error["message"] and error["data"]["kind"], message
                assert not OWN_FAULT.search(error["message"]), message
            open_requests.discard("method" not in message and message["id"])
        return "refused" if open_requests else "done"

    def step(self):
        server = self.world.server()
        try:
            with Wire(self.world.address) as wire:
                outcome = self.converse(wire)
        except (ConnectionError, FileNotFoundError):
            outcome = "refused"
        if outcome == "refused":
            self.world.expect_other_server(server, "requests without an answer")
        self.world.tally["script", outcome] += 1
        self.pause(0.5)


class Typist(Actor):
    """One sitting in an editor."""

    def type(self, document, app):
        choice = self.random.random()
        if choice < 0.6:
            document.change([(0, len(document.text), self.new_text(app))])
        elif choice < 0.7:
            document.hints()
        else:
            name = self.random.choice(("swap", "revert", "findHalf", "inspectPixel", "clearPixel"))
            number = document.editor.begin("workspace/executeCommand", {
                "command": f"shadeline.{name}",
                "arguments": [{"uri": document.uri, "x": 1, "y": 2}]})
            if self.random.random() < 0.5:
                with contextlib.suppress(Failure):
                    document.editor.finish(number)
        self.pause(0.8)

    def step(self):
        app = self.random.choice(self.apps)
        with self.world.lock:
            editor = Editor(self.world, workspace=False)
        document = editor.open(app.file, app.text)
        for _ in range(self.random.randint(1, 8)):
            self.type(document, app)
        leaves = self.random.random() < 0.6
        if leaves:
            editor.leave()
        editor.kill()
        assert editor.popen.returncode not in CRASHES, editor.log.read_text()
        self.world.tally["editor", "done" if leaves else "cut short"] += 1


class Vandal(Actor):
    """Ends or stops one thing at a time, and sees that the others go on meanwhile."""

    @contextlib.contextmanager
    def stopped(self, pid):
        send_signal(pid, signal.SIGSTOP)
        try:
            self.pause(1)
            yield
        finally:
            send_signal(pid, signal.SIGCONT)

    def expect_an_answer(self, server, method, **params):
        """Unless that server has left by itself, having had nobody connected."""
        try:
            with Wire(self.world.address) as wire:
                wire.greet()
                assert wire.call(method, **params)
        except (ConnectionError, FileNotFoundError):
            self.world.expect_other_server(server, f"no answer to {method}")

    def restart(self, app):
        while not app.start(self.random):
            self.pause(0.2)

    def kill_app(self, app, _):
        assert app.process.running, f"{app} has died:\n{app.process.output()}"
        send_signal(app.pid, signal.SIGKILL)
        app.process.wait()
        app.check_history()
        self.restart(app)

    def quit_app(self, app, _):
        app.quit()
        self.restart(app)

    def stop_app(self, app, server):
        other = self.random.choice([each for each in self.apps if each is not app])
        with self.stopped(app.pid):
            self.expect_an_answer(server, "shaders", app=str(other.pid))
            other.draw()

    def add_pipelines(self, app, _):
        app.process.send("more")

    def kill_server(self, _, server):
        self.world.end_server(server, signal.SIGKILL)

    def end_server(self, _, server):
        self.world.end_server(server, signal.SIGTERM)

    def stop_server(self, _, server):
        with self.stopped(server):
            for app in *self.apps, self.kept:
                app.draw()

    def kill_worker(self, _, server):
        for worker in children_of(server)[:self.random.randint(1, 2)]:
            send_signal(worker, signal.SIGKILL)

    def stop_workers(self, _, server):
        with contextlib.ExitStack() as stack:
            for worker in children_of(server)[:2]:
                stack.enter_context(self.stopped(worker))
            self.expect_an_answer(server, "revert", id="nosuch")

    def step(self):
        self.pause(2)
        deed = self.deal((
            self.kill_app, self.quit_app, self.quit_app, self.stop_app, self.add_pipelines,
            self.kill_server, self.end_server, self.stop_server, self.kill_worker,
            self.stop_workers))
        app = self.random.choice(self.apps)
        if server := self.world.server():
            deed(app, server)
            self.world.tally[deed.__name__.replace("_", " "), "done"] += 1
        self.world.orphans()
