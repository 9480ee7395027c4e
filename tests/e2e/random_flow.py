"""Seeded random shaders of structured control flow, each with a twin that runs on the CPU.

A shader stirs one number, `state`, between branches, loops, switches, jumps and calls that are
decided by it. The twin runs all invocations in step, as one wide subgroup would, and notes which of
them ran each line each time. Hits follow from that, and lane use for any way of forming subgroups.
"""

import random
from collections import defaultdict

import numpy as np

HEAD = """#version 450
#extension GL_EXT_demote_to_helper_invocation : enable
layout(push_constant) uniform Pushed { vec4 numbers[8]; };
layout(binding = 1) buffer Storage { uint words[]; };
uint state;"""
# draw_app's numbers[i].z is 4 i + 3. Lavapipe 26 crashes on some loops that read a uniform buffer.
UNIFORMS = 8

# By stage: declarations, the invocation's number, and what shows its result.
STAGES = {
    "compute": ("layout(local_size_x_id = 0) in;", "gl_GlobalInvocationID.x",
                "words[gl_GlobalInvocationID.x] = state;"),
    "fragment": ("layout(location = 0) out vec4 color;",
                 "uint(gl_FragCoord.x) + 37u * uint(gl_FragCoord.y)",
                 "color = unpackUnorm4x8(state);"),
    "vertex": ("", "uint(gl_VertexIndex)",
               "words[gl_VertexIndex] = state; gl_PointSize = 1.0; gl_Position = vec4(1.0);"),
}


class Run:
    """The invocations' variables, and where those that have jumped are waiting."""

    def __init__(self, count):
        self.state = np.arange(count, dtype=np.uint32) * np.uint32(2654435761)
        self.nobody = np.zeros(count, bool)
        self.waiting = dict.fromkeys(["break", "continue", "return", "end"], self.nobody)
        self.counters = {}
        self.visits = defaultdict(list)

    def visit(self, line, lanes):
        if lanes.any():
            self.visits[line].append(lanes)

    def catch(self, jump, step, lanes):
        """Runs a step; gives the lanes that come to its end, and those that take this jump."""
        outer, self.waiting[jump] = self.waiting[jump], self.nobody
        lanes = step(self, lanes)
        jumped, self.waiting[jump] = self.waiting[jump], outer
        return lanes, jumped

    def alive(self, lanes):
        return lanes & ~self.waiting["end"]

    def results(self):
        return np.where(self.waiting["end"], 0, self.state)

    def hits(self, line):
        return sum(int(lanes.sum()) for lanes in self.visits[line])

    def lane_use(self, line, subgroups, size):
        """`subgroups` has a number for each invocation."""
        executions = sum(len(np.unique(subgroups[lanes])) for lanes in self.visits[line])
        return self.hits(line) / (executions * size) if executions else 1


class Program:
    """Each method writes lines, and returns their twin. A statement's twin takes the lanes that
    reach it and gives those that go on; a condition's gives those for which it holds."""

    def __init__(self, seed, stage, exit=None, depth=3):
        """`exit` is discard or demote, for a fragment shader that is to use it."""
        self.random = random.Random(seed)
        self.exits = [exit] if exit else []
        declarations, number, result = STAGES[stage]
        self.lines = [*HEAD.splitlines(), declarations]
        self.counted = []  # the lines whose hits the twin knows
        self.stirs = []  # those of one block each, whose lane use it knows too
        self.functions = []
        for level, length in (1, 1), (2, 1), (depth - 1, 2), (depth, 4):
            self.function(level, length)
        name, self.main = self.functions[-1]
        self.lines += ["void main() {", f"state = ({number}) * 2654435761u;", f"{name}(2u);"]
        self.last_line = self.add(result)
        self.text = "\n".join(self.lines) + "\n}\n"

    def run(self, count):
        run = Run(count)
        with np.errstate(over="ignore"):
            run.visit(self.last_line, self.main(run, ~run.nobody, 2)[0])
        return run

    def add(self, text):
        self.lines.append(text)
        self.counted.append(len(self.lines))
        return len(self.lines)

    def function(self, depth, length):
        """Its twin gives the lanes that come back, and those that return true."""
        name = f"function{len(self.functions)}"
        self.lines.append(f"bool {name}(uint turns) {{")
        body = self.block(depth, ["return", *self.exits], length)
        line = self.add("return state >= 1u << 31;")
        self.lines.append("}")

        def twin(run, lanes, turns):
            outer, run.counters = run.counters, {"turns": turns}
            lanes, early = run.catch("return", body, lanes)
            run.visit(line, lanes)
            run.counters = outer
            return lanes | early, lanes & (run.state >= 1 << 31)
        self.functions.append((name, twin))

    # Conditions.

    def divergent(self):
        shift, modulus = self.random.randrange(12, 24), self.random.randrange(2, 7)
        return (f"(state >> {shift}) % {modulus}u == 0u",
                lambda run, lanes: lanes & ((run.state >> shift) % modulus == 0))

    def uniform(self):
        index, modulus = self.random.randrange(UNIFORMS), self.random.choice([3, 5])
        return (f"(uint(numbers[{index}].z) + turns) % {modulus}u != 0u",
                lambda run, lanes: lanes & ((4 * index + 3 + run.counters["turns"]) % modulus != 0))

    def called(self):
        if not self.functions:
            return self.divergent()
        (name, twin), turns = self.random.choice(self.functions[:2]), self.random.randrange(3)
        return f"{name}({turns}u)", lambda run, lanes: twin(run, lanes, turns)[1]

    def short_circuit(self):
        left, first = self.random.choice([self.divergent, self.uniform])()
        right, second = self.condition()
        if self.random.random() < 0.5:
            return f"({left} && {right})", lambda run, lanes: second(run, first(run, lanes))

        def either(run, lanes):
            early = first(run, lanes)
            return early | second(run, lanes & ~early)
        return f"({left} || {right})", either

    def condition(self):
        kinds = [self.divergent] * 4 + [self.uniform, self.called, self.short_circuit] * 2
        return self.random.choice(kinds)()

    def test(self, form):
        """A line with a condition. The twin gives the lanes for which it holds, and the others."""
        text, holds = self.condition()
        line = self.add(form.replace("?", text))

        def twin(run, lanes):
            run.visit(line, lanes)
            taken = holds(run, lanes)
            return taken, run.alive(lanes & ~taken)
        return twin

    # Statements.

    def stir(self):
        step = self.random.randrange(1 << 32)
        line = self.add(f"state = state * 1664525u + {step}u;")
        self.stirs.append(line)

        def twin(run, lanes):
            run.visit(line, lanes)
            stirred = run.state * np.uint32(1664525) + np.uint32(step)
            run.state = np.where(lanes, stirred, run.state)
            return lanes
        return twin

    def block(self, depth, jumps, length=2):
        steps = [self.stir()]
        for _ in range(length if depth else 0):
            kinds = [self.jump, self.branch, self.branches, self.call]
            kinds += [self.counted_loop, self.while_loop, self.do_loop, self.switch] * (depth > 1)
            kinds += [self.jump] * 3 * ("continue" in jumps)
            steps.append(self.random.choice(kinds)(depth - 1, jumps))
            steps += [self.stir() for _ in range(self.random.random() < 0.8)]
        return sequence(steps)

    def leave(self, jump):
        line = self.add("return false;" if jump == "return" else f"{jump};")
        target = "end" if jump in self.exits else jump

        def twin(run, lanes):
            run.visit(line, lanes)
            run.waiting[target] = run.waiting[target] | lanes
            return run.nobody
        return twin

    def jump(self, _, jumps):
        test = self.test("if (?) {")
        steps = [self.stir() for _ in range(self.random.randrange(2))]
        jump = self.random.choice(jumps)
        if jump in self.exits:  # seldom, or few invocations would be left
            line = self.add("if ((state >> 9) % 8u == 0u)")
            steps.append(choice(lambda run, lanes: split(run, line, lanes, run.state >> 9 & 7 == 0),
                                self.leave(jump)))
        else:
            steps.append(self.leave(jump))
        self.lines.append("}")
        return choice(test, sequence(steps))

    def branch(self, depth, jumps):
        test, sides = self.test("if (?) {"), [self.block(depth, jumps)]
        if self.random.random() < 0.5:
            self.lines.append("} else {")
            sides.append(self.block(depth, jumps, 1))
        self.lines.append("}")
        return choice(test, *sides)

    def branches(self, _, jumps):
        return sequence([self.branch(0, jumps) for _ in range(self.random.choice([2, 4]))])

    def call(self, depth, jumps):
        if not self.functions:
            return self.stir()
        name, function = self.random.choice(self.functions[:2 + (depth > 1)])
        turns = self.random.randrange(3)
        line = self.add(f"{name}({turns}u);")

        def twin(run, lanes):
            run.visit(line, lanes)
            return function(run, lanes, turns)[0]
        return twin

    def turn(self, depth, jumps):
        body = self.block(depth, ["break", "continue"] * 2 + jumps)
        return lambda run, lanes: np.logical_or(*run.catch("continue", body, lanes))

    def counted_loop(self, depth, jumps):
        bound, value = self.random.choice([
            ("3u", lambda run: 3), ("turns", lambda run: run.counters["turns"]),
            ("state >> 30", lambda run: run.state >> 30)])
        i = f"i{len(self.lines)}"
        line = self.add(f"for (uint {i} = {bound}; {i} > 0u; {i}--) {{")
        turn = self.turn(depth, jumps)
        self.lines.append("}")

        def twin(run, lanes):
            turns, done = value(run), run.nobody
            for number in range(4):
                lanes, ended = split(run, line, lanes, turns > number)
                lanes, done = turn(run, lanes), done | ended
            return done
        return breakable(twin)

    def while_loop(self, depth, jumps):
        i = f"i{len(self.lines)}"
        self.lines.append(f"uint {i} = 0u;")
        test, turn = self.test(f"while (? && {i}++ < 3u) {{"), self.turn(depth, jumps)
        self.lines.append("}")

        def twin(run, lanes):
            done = run.nobody
            for _ in range(3):
                lanes, ended = test(run, lanes)
                lanes, done = turn(run, lanes), done | ended
            return done | np.logical_or(*test(run, lanes))
        return breakable(twin)

    def do_loop(self, depth, jumps):
        i = f"i{len(self.lines)}"
        self.lines += [f"uint {i} = 0u;", "do {"]
        turn, test = self.turn(depth, jumps), self.test(f"}} while (? && ++{i} < 3u);")

        def twin(run, lanes):
            done = run.nobody
            for _ in range(3):
                lanes, ended = test(run, turn(run, lanes))
                done = done | ended
            return done | lanes
        return breakable(twin)

    def switch(self, depth, jumps):
        text, select = self.random.choice([
            *[("state >> 29", lambda run: run.state >> 29)] * 3,
            ("turns + 1u", lambda run: run.nobody + run.counters["turns"] + 1)])
        line = self.add(f"switch ({text}) {{")
        labels = self.random.sample([*range(6), "default"], 5)
        cases = []
        for group in (labels[:2], labels[2:3], labels[3:]):
            self.lines += ["default:" if each == "default" else f"case {each}u:" for each in group]
            steps = [self.block(depth, ["break", *jumps], 1)]
            steps += [self.leave("break") for _ in range(self.random.randrange(2))]
            cases.append((group, sequence(steps)))
        self.lines.append("}")

        def twin(run, lanes):
            run.visit(line, lanes)
            value, falling = select(run), run.nobody
            unlisted = lanes & ~np.isin(value, [each for each in labels if each != "default"])
            for group, body in cases:
                for each in group:
                    falling = falling | (unlisted if each == "default" else lanes & (value == each))
                falling = body(run, falling)
            return falling if "default" in labels else falling | unlisted
        return breakable(twin)


def split(run, line, lanes, holds):
    run.visit(line, lanes)
    return lanes & holds, lanes & ~np.asarray(holds)


def sequence(steps):
    def twin(run, lanes):
        for step in steps:
            lanes = step(run, lanes) if lanes.any() else lanes
        return lanes
    return twin


def choice(test, then, otherwise=lambda run, lanes: lanes):
    def twin(run, lanes):
        taken, others = test(run, lanes)
        return then(run, taken) | otherwise(run, others)
    return twin


def breakable(step):
    return lambda run, lanes: np.logical_or(*run.catch("break", step, lanes))
