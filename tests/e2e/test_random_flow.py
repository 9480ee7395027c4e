"""Random control flow against its twin on the CPU: on a real driver, and with wider subgroups than
that has.

SHADELINE_TEST_SEEDS=FIRST-LAST runs those seeds in place of the usual few.
"""

import json
import os
import subprocess

import numpy as np
import pytest

from harness import BUILD
from random_flow import UNIFORMS, Program
from wide_machine import Machine

DRAW_APP = BUILD / "tests/apps/draw_app"
COUNT_ELSEWHERE = BUILD / "tests/unit/instrument/count_elsewhere"
WORKGROUP = 21  # leaves a subgroup of any size partly filled
INVOCATIONS = {"compute": 9 * WORKGROUP, "fragment": 37 * 23, "vertex": 333}
APP = (DRAW_APP, "--vulkan", "1.3", "--features", "--size", "37x23", "--groups", "9,1,1",
       "--constant", f"0={WORKGROUP}", "--words", 1024)

# A seed chooses from each list in turn. Their lengths have no common factor.
SHADERS = [("compute", None), ("fragment", "discard"), ("vertex", None), ("fragment", "demote"),
           ("fragment", None)]
BUILDS = [("-g",), ("-g", "--target-env", "vulkan1.3"), ("-gVS",)]
# Whether it is the newer lavapipe, and its lanes. With more than 8 either crashes by itself.
DRIVERS = [(False, 8), (True, 4), (False, 8), (True, 8), (False, 4), (True, 4), (True, 8)]
WIDE_SIZES = [128, 64, 32, 16, 128, 8, 4]


def seeds(usual):
    first, _, last = os.environ.get("SHADELINE_TEST_SEEDS", "").partition("-")
    return range(int(first), int(last or first) + 1) if first else usual


def results(user, stage, module, *launcher):
    """What the shader leaves for each invocation, or None if the app fails; and its output."""
    points = ("--points", "--vertices", INVOCATIONS[stage]) if stage == "vertex" else ()
    app = (*APP, f"--{stage}", module, *points,
           "--dump" if stage == "fragment" else "--dump-storage", "results")
    done = user.run(*launcher, *app, status=None) if launcher else user.execute(*app, status=None)
    if done.returncode:
        return None, done.stderr
    return np.fromfile(user.folder / "results", np.uint32)[:INVOCATIONS[stage]], done.stdout


def find_subgroups(user, stage):
    """Asks the driver which invocations run together, by the least number among them."""
    declaration, number, result = {
        "compute": ("layout(local_size_x_id = 0) in;", "gl_GlobalInvocationID.x",
                    "words[gl_GlobalInvocationID.x] = least"),
        "fragment": ("layout(location = 0) out vec4 color;",
                     "gl_HelperInvocation ? ~0u : "
                     "uint(gl_FragCoord.x) + 37u * uint(gl_FragCoord.y)",
                     "color = unpackUnorm4x8(least)")}[stage]
    module = user.compile(f"subgroups.{stage[:4]}", f"""#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(binding = 1) buffer Storage {{ uint words[]; }};
{declaration}
void main() {{
    uint least = subgroupMin({number}) | gl_SubgroupSize << 16;
    {result};
}}
""", "--target-env", "vulkan1.1")
    found, _ = results(user, stage, module)
    return found & 0xffff, int(found[0] >> 16)


def by_line(lines, member, wanted, default):
    found = {line["line"]: line[member] for line in lines}
    return {line: found.get(line, default) for line in wanted}


def check_counts(program, twin, left, lines):
    assert left.tolist() == twin.results().tolist()
    assert by_line(lines, "hits", program.counted, 0) == {
        line: twin.hits(line) for line in program.counted}


def check_lane_use(program, twin, lines, subgroups, size):
    assert by_line(lines, "lane_use", program.stirs, 1) == pytest.approx(
        {line: twin.lane_use(line, subgroups, size) for line in program.stirs}, abs=1e-9)


def skip_if_the_driver_is_wrong(user, stage, module, twin):
    """Lavapipe miscompiles a few shaders by itself, though none of the usual seeds."""
    if seeds(None) and not np.array_equal(results(user, stage, module)[0], twin.results()):
        pytest.skip("the driver gets this shader wrong without Shadeline")


@pytest.mark.parametrize("seed", seeds(range(7)))
def test_counts_are_exact_and_results_unchanged(request, user, seed):
    (stage, exit), (newer, lanes) = SHADERS[seed % len(SHADERS)], DRIVERS[seed % len(DRIVERS)]
    if newer:
        request.getfixturevalue("newer_lavapipe")
    # Lavapipe 26 caches code without regard to its width, which would crash every later app.
    user.env.update(LP_NATIVE_VECTOR_WIDTH=str(32 * lanes), MESA_SHADER_CACHE_DISABLE="true")
    program = Program(seed, stage, exit)
    twin = program.run(INVOCATIONS[stage])
    module = user.compile(f"random.{stage[:4]}", program.text, *BUILDS[seed % len(BUILDS)])

    # The server validates each module that it makes, and would leave an invalid one uncounted.
    left, printed = results(user, stage, module, "profile", "--json", "--")
    if not np.array_equal(left, twin.results()):
        skip_if_the_driver_is_wrong(user, stage, module, twin)
    assert left is not None, printed
    shader, = (shader for shader in json.loads(printed)["shaders"] if shader["stage"] == stage)
    assert shader["invocations"] == INVOCATIONS[stage]
    check_counts(program, twin, left, shader["lines"])
    if stage != "vertex":  # where lavapipe has no subgroups
        check_lane_use(program, twin, shader["lines"], *find_subgroups(user, stage))


def wide_inputs(stage, numbers, is_gap):
    """The built-ins of lanes that run these invocations. In the gaps, pixels are helpers."""
    if stage == "compute":
        ids = np.stack([numbers, 0 * numbers, 0 * numbers], axis=1).astype(np.uint32)
        return {"GlobalInvocationId": ids, "WorkgroupId": ids // WORKGROUP}, ~is_gap
    position = np.stack([numbers % 37, numbers // 37, 0 * numbers, 0 * numbers], axis=1)
    return ({"FragCoord": (position + 0.5).astype(np.float32), "HelperInvocation": is_gap},
            ~is_gap | (numbers % 2 == 0))


def run_wide(user, stage, module, atomics, size, seed):
    """What the invocations leave, the lines of the profile, and each invocation's subgroup. The
    first subgroup is full, the second has one invocation, and the rest have gaps at random."""
    count, chance = INVOCATIONS[stage], np.random.default_rng(seed)
    lanes = np.arange(count) + np.cumsum(chance.random(count) < 0.3 * (np.arange(count) > size))
    lanes[size:] += size - 1
    lanes[size + 1:] += 2 * size - lanes[size + 1]
    numbers = chance.integers(count, size=(lanes[-1] // size + 1) * size)
    numbers[lanes] = np.arange(count)
    inputs, active = wide_inputs(stage, numbers, ~np.isin(np.arange(len(numbers)), lanes))
    buffers = {"PushConstant": np.arange(1, 4 * UNIFORMS + 1, dtype=np.float32).reshape(-1, 4),
               "1": np.zeros(count, np.uint32)}
    counted = user.folder / "counted.spv"
    with subprocess.Popen([COUNT_ELSEWHERE, module, stage, str(atomics), counted],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as counter:
        totals = np.zeros(int(counter.stdout.readline()) * 8 // atomics, f"uint{atomics}")
        user.execute("spirv-val", "--target-env", "vulkan1.3", counted)
        machine = Machine(counted, size, inputs, buffers, totals)
        machine.run(active)
        printed, _ = counter.communicate(totals.tobytes())
    assert counter.returncode == 0
    lines = [dict(zip(("line", "hits", "lane_use"), map(float, row.split())))
             for row in printed.splitlines()]
    if stage == "compute":
        return buffers["1"], lines, lanes // size
    colours = np.rint(machine.output * 255).astype(np.uint8, order="C").view(np.uint32)[:, 0]
    return np.where(machine.helpers | machine.killed, 0, colours)[lanes], lines, lanes // size


@pytest.mark.parametrize("seed", seeds(range(7)))
def test_subgroups_of_every_size(user, seed):
    stage, exit = [each for each in SHADERS if each[0] != "vertex"][seed % 4]
    size, atomics = WIDE_SIZES[seed % len(WIDE_SIZES)], 32 if seed % 3 else 64
    program = Program(seed, stage, exit)
    twin = program.run(INVOCATIONS[stage])
    module = user.compile(f"random.{stage[:4]}", program.text, "-g")
    left, lines, subgroups = run_wide(user, stage, module, atomics, size, seed)
    check_counts(program, twin, left, lines)
    check_lane_use(program, twin, lines, subgroups, size)
