"""Between storms nothing disturbs anything, so all must work, and give exactly what is expected."""

from harness import children_of, wait_until
from wire import Wire

from .apps import MOST_EDITS, SIZE, DrawApp, edited
from .world import descriptors_of

# The standard three, the listener, inotify, and libuv's: epoll, an event, a spare, and two pipes.
SERVER_DESCRIPTORS = 12


def await_connection(world, app):
    """Gives the app's fragment shader as it is listed, and learns its ID."""
    def listed():
        return [shader for shader in world.call("shaders")["shaders"]
                if app.pid in shader["pids"] and shader["stage"] == "fragment"]

    shader, = wait_until(listed, f"{app} to connect")
    app.id = shader["id"]
    return shader


def ask(world, app, method, **params):
    """Of one app by name, which is waited for however busy the machine is."""
    return world.call(method, app=str(app.pid), id=app.id, **params)


def await_watch(world):
    """`run --watch` needs a moment to find a new server, and a listing waits for its scan."""
    wait_until(lambda: "anon_inode:inotify" in descriptors_of(world.server()), "the watch")
    world.call("shaders")


def check_edits(world, app, random):
    first, second = random.sample(range(1, MOST_EDITS + 1), 2)
    app.save(edited(app.text, first), rename=True)
    ask(world, app, "swap", file=str(app.file), wait=True)
    app.expect(first)
    if app.watched:
        app.save(edited(app.text, second))
        app.await_edit(second)
    ask(world, app, "revert", wait=True)
    app.expect(0)


def check_counts(world, app):
    counted, = ask(world, app, "profile", frames=2, untimed=True)["shaders"]
    assert counted["invocations"] == 2 * SIZE * SIZE, counted
    frame = world.call("frame", app=str(app.pid), timed_frames=2)
    assert [shader["invocations"] for shader in frame["shaders"]
            if shader["stage"] == "fragment"] == [SIZE * SIZE], frame


def check_figures(world, app):
    with Wire(world.address) as wire:
        wire.greet()
        wire.request("monitor", app=str(app.pid))
        wait_until(lambda: wire.receive()["params"]["figures"]["fps"], f"the figures of {app}")


def check_kept_edit(world, app, random):
    """Whichever server runs now knows of the edit, and of its source. Then it gets the next."""
    assert await_connection(world, app)["swapped"] == bool(app.edits[-1])
    if app.edits[-1]:
        assert ask(world, app, "source")["text"] == edited(app.text, app.edits[-1])
    app.expect(app.edits[-1])
    app.edits.append(random.choice(
        [edit for edit in range(1, MOST_EDITS + 1) if edit != app.edits[-1]]))
    file = world.write(f"kept-{len(app.edits)}.frag", edited(app.text, app.edits[-1]))
    ask(world, app, "swap", file=str(file), wait=True)
    app.expect(app.edits[-1])
    app.check_history()
    app.check_descriptors()


def check_server_descriptors(world, apps):
    server = world.server()
    companions = len(world.orphans()) - 1
    assert companions <= len(apps)

    def excess():
        explained = SERVER_DESCRIPTORS + len(apps) + companions + len(children_of(server))
        return len(descriptors_of(server)) > explained

    wait_until(lambda: not excess(), f"the server to close some of {descriptors_of(server)}")


def calm(world, apps, kept, random):
    world.must("shaders")  # starts a server, if the last one is gone
    world.expect_orphans(lambda pid, command: pid == world.server() or " run " in command)
    await_watch(world)
    for app in apps:
        await_connection(world, app)
        check_edits(world, app, random)
        if isinstance(app, DrawApp):
            check_counts(world, app)
        if app.hud:
            check_figures(world, app)
        app.expect(0)
        app.check_history()
        app.check_descriptors()
    check_kept_edit(world, kept, random)
    check_server_descriptors(world, [*apps, kept])
    world.check_reports()
