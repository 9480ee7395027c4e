"""Builds a clone as a stranger would, installs it both ways, removes it, and uses what is left.
Nothing outside a temporary folder is changed."""

import json
import os
import pwd
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from harness import ROOT

LAYER = "VK_LAYER_SHADELINE_profiler"


def call(*arguments, status=0, **options):
    done = subprocess.run([str(argument) for argument in arguments], text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options)
    assert done.returncode == status, done.stdout
    return done.stdout


def without_modules(folder, *names):
    """An environment in which pkg-config finds all but these."""
    folder.mkdir()
    for place in call("pkg-config", "--variable", "pc_path", "pkg-config").strip().split(":"):
        for module in Path(place).glob("*.pc"):
            if module.stem not in names and not (folder / module.name).exists():
                (folder / module.name).symlink_to(module)
    return {**os.environ, "PKG_CONFIG_LIBDIR": str(folder), "PKG_CONFIG_PATH": ""}


def clone_working_tree(top):
    """A repository of the test's own holds the tree as it stands, committed or not."""
    origin = top / "origin.git"
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    env.update(GIT_CONFIG_GLOBAL=os.devnull)
    git = ("git", "--git-dir", origin, "--work-tree", ROOT, "-c", "user.name=test", "-c",
           "user.email=test@localhost")
    call("git", "init", "--bare", origin, env=env)
    call(*git, "add", "--all", env=env, cwd=ROOT)
    call(*git, "commit", "--message", "The working tree", env=env, cwd=ROOT)
    call("git", "clone", origin.as_uri(), top / "a clone", env=env)
    return top / "a clone"


@pytest.fixture(scope="module")
def top():
    """Holds "moved prefix", "staged/usr", and shadeline.deb, unpacked in "unpacked"."""
    with tempfile.TemporaryDirectory(prefix="sl-install-") as name:
        top = Path(name)
        top.chmod(0o755)
        clone = clone_working_tree(top)
        env = {**without_modules(top / "modules", "cmocka"), "DEBFULLNAME": "", "DEBEMAIL": ""}
        strict = {"cwd": clone, "env": env, "umask": 0o077}
        assert "tests are left out" in call("cmake", "-S", ".", "-B", "build", **strict)
        call("cmake", "--build", "build", "--parallel", len(os.sched_getaffinity(0)), **strict)
        call("cmake", "--install", "build", "--prefix", top / "first prefix", **strict)
        call("env", f"DESTDIR={top}/staged", "cmake", "--install", "build", "--prefix", "/usr",
             **strict)
        call("cmake", "--build", "build", "--target", "package", **strict)
        [package] = (clone / "build").glob("*.deb")
        package.rename(top / "shadeline.deb")
        shutil.rmtree(clone)
        (top / "first prefix").rename(top / "moved prefix")
        call("dpkg-deb", "--extract", top / "shadeline.deb", top / "unpacked")
        call("chmod", "-R", "a-w", top / "moved prefix", top / "staged", top / "unpacked")
        yield top


@pytest.fixture
def stranger(user, display):
    """Runs a program without privileges or a home, in a folder that cannot be written to."""
    demote = ()
    if os.geteuid() == 0:
        nobody = pwd.getpwnam("nobody")
        os.chown(user.env["XDG_RUNTIME_DIR"], nobody.pw_uid, nobody.pw_gid)
        demote = ("setpriv", "--reuid", nobody.pw_uid, "--regid", nobody.pw_gid, "--clear-groups")
    for name in ("HOME", "XDG_CONFIG_HOME", "SHADELINE_SERVER"):
        user.env.pop(name, None)
    return lambda *arguments, **options: user.execute(*demote, "env", "-C", "/", *arguments,
                                                      **options)


def device_layers(log):
    stack = log[log.index("vkCreateDevice layer callstack"):]
    return re.findall(r"VK_LAYER_(?:SHADELINE|KHRONOS)_\w+", stack[:stack.index("<Device>")])


@pytest.mark.parametrize("prefix", ["moved prefix", "staged/usr", "unpacked/usr"])
def test_a_shader_and_vkcube_are_profiled(top, user, stranger, prefix):
    link = top / f"link to {prefix.replace('/', ' ')}"
    link.symlink_to(top / prefix / "bin/shadeline")
    user.env["XDG_DATA_DIRS"] = f"{top / prefix}/share:/usr/share"  # as the loader sees /usr
    water = top / prefix / "share/doc/shadeline/examples/water.frag"
    profile = json.loads(stranger(link, "profile", "--json", water, "--size", "16x8").stdout)
    [shader] = profile["shaders"]
    assert (profile["model"], shader["invocations"]) == ("rdna2", 16 * 8)

    profile = json.loads(stranger(link, "profile", "--json", "--", "vkcube", "--c", "3").stdout)
    counts = {shader["stage"]: shader["invocations"] for shader in profile["shaders"]}
    assert counts["vertex"] == 3 * 6 * 2 * 3 and counts["fragment"] > 0


def test_the_loader_knows_the_layer_and_loads_it_only_on_request(top, user, stranger):
    user.env.update(XDG_DATA_DIRS=f"{top}/unpacked/usr/share:/usr/share", VK_LOADER_DEBUG="layer")
    assert LAYER in stranger("vulkaninfo", "--summary").stdout
    assert device_layers(stranger("vkcube", "--c", "1").stderr) == []
    asked = stranger(f"VK_INSTANCE_LAYERS={LAYER}", "vkcube", "--c", "1")
    assert device_layers(asked.stderr) == [LAYER]


@pytest.mark.parametrize("prefix", ["moved prefix", "unpacked/usr"])
def test_a_command_runs_its_own_layer_once_beside_the_systems(top, user, stranger, prefix):
    user.validate()
    user.env.update(XDG_DATA_DIRS=f"{top}/unpacked/usr/share:/usr/share", VK_LOADER_DEBUG="layer")
    log = stranger(top / prefix / "bin/shadeline", "run", "--", "vkcube", "--c", "1").stderr
    assert device_layers(log) == [LAYER, "VK_LAYER_KHRONOS_validation"]

    # The loader may open either copy. Only the one at work looks up what a connection needs.
    user.env["LD_DEBUG"] = "bindings"
    log = stranger(top / prefix / "bin/shadeline", "profile", "--", "vkcube", "--c", "1").stderr
    at_work = re.findall(r"binding file ([^[\n]*shadeline\.so) \[0\] to \S+ \[0\]: normal symbol "
                         r"`connect'", log)
    assert {Path(library).resolve() for library in at_work} == {
        top / prefix / "lib/shadeline/libVkLayer_shadeline.so"}


def test_files_are_where_their_readers_look(top):
    usr = top / "unpacked/usr"
    plugin = "share/nvim/site/pack/shadeline/opt/shadeline"
    for name in ("share/man/man1/shadeline.1.gz", "share/bash-completion/completions/shadeline",
                 "share/doc/shadeline/README.md", "share/doc/shadeline/docs/install.md",
                 f"{plugin}/plugin/shadeline.lua", f"{plugin}/lua/shadeline/init.lua"):
        assert (usr / name).stat().st_size
        assert (top / "moved prefix" / name.removesuffix(".gz")).stat().st_size
    tags = (usr / plugin / "doc/tags").read_text().splitlines()
    assert ":Shadeline\tshadeline.txt\t/*:Shadeline*" in tags and tags == sorted(tags)
    for line in call("dpkg-deb", "--contents", top / "shadeline.deb").splitlines():
        assert re.match(r"([d-]rwxr-xr-x|-rw-r--r--) root/root ", line)


def test_the_package_depends_on_each_library_and_a_driver(top):
    depends = call("dpkg-deb", "--field", top / "shadeline.deb", "Depends")
    assert "mesa-vulkan-drivers | vulkan-icd" in depends
    usr = top / "unpacked/usr"
    linked = call("readelf", "--dynamic", usr / "bin/shadeline", *(usr / "lib/shadeline").iterdir())
    assert "PATH)" not in linked
    libraries = set(re.findall(r"\(NEEDED\).*\[(.*)\]", linked))
    assert "libvulkan.so.1" in libraries
    for library in libraries:
        owners = {line.split(":")[0] for line in call("dpkg", "-S", f"*/{library}").splitlines()}
        assert owners & set(re.findall(r"[\w.+-]+", depends)), library


def test_all_that_is_missing_is_named_at_once(tmp_path):
    env = without_modules(tmp_path / "modules", "libuv", "libcjson", "cmocka")
    said = call("cmake", "-S", ROOT, "-B", tmp_path / "build", "-DSHADELINE_TESTS=ON", env=env,
                status=1)
    assert "apt install libcjson-dev libuv1-dev libcmocka-dev\n" in said
