"""Where the loop guard ends each kind of loop, which line it blames, and what it adds to a profile.

With a limit of N, loops go round N times in all, and the next turn is the last of its loop.
"""

import re

import pytest

from harness import BUILD

LIMIT = 200
HEAD = """#version 450
layout(local_size_x = 16) in;
layout(binding = 1) buffer Storage { uint words[]; };
"""


class Edits:
    """A running compute shader whose first words the test can see."""

    def __init__(self, user):
        self.user = user
        original = user.compile("plain.comp", HEAD + "void main() { words[0] = 1u; }")
        self.app = user.start("run", "--", BUILD / "tests/apps/draw_app", "--compute", original,
                              "--frames", "0")
        (shader,) = user.shaders("compute")
        self.id = shader["id"]
        self.pings = 0

    def words(self):
        self.pings += 1
        self.app.send("ping")
        self.app.wait_for("pong", self.pings)
        return [int(word) for word in re.findall(r"words (.*)", self.app.output())[-1].split()]

    def swap(self, text, limit=LIMIT):
        """Gives the first four words, and the text of the line that the guard blames, if any."""
        self.user.write("edit.comp", HEAD + text)
        done = self.user.run("swap", "--wait", "--loop-limit", limit, self.id, "edit.comp")
        blamed = re.search(r"edit.comp:(\d+): warning: the loop guard", done.stderr)
        return self.words(), blamed and (HEAD + text).splitlines()[int(blamed[1]) - 1].strip()


def main(body, functions=""):
    return f"""{functions}
void main() {{
    uint n = 0u, m = 0u;
    {body}
    words[0] = n;
    words[1] = m;
}}
"""


def test_every_kind_of_loop_ends(user):
    edits = Edits(user)
    for loop in ("while (words[9] == 0u) { n++; }",
                 "do { n++; } while (words[9] == 0u);",
                 "for (;;) { n++; if (words[9] == 0u) continue; break; }",
                 "for (uint i = 0u; i != 1u; i += 2u) { switch (words[9]) { case 0u: n++; } }"):
        assert edits.swap(main(loop)) == ([LIMIT + 1, 0, 0, 0], loop)

    assert edits.swap(main(f"for (uint i = 0u; i < {LIMIT}u; i++) {{ n++; }}")) == (
        [LIMIT, 0, 0, 0], None)

    spin = "for (;;) { if (words[9] == 1u) return 5u; }"
    assert edits.swap(main("n = spin(); m = 7u;", f"uint spin() {{\n{spin}\n}}")) == (
        [0, 7, 0, 0], spin)


def test_the_endless_one_of_nested_loops_is_blamed(user):
    edits = Edits(user)
    endless = "while (words[9] == 0u) {"
    short = "for (uint i = 0u; i < 6u; i++) {"
    # Each turn of the outer loop spends 6 + 1, and 28 of them leave 4 for the inner loop.
    assert edits.swap(main(f"{endless}\nn++;\n{short}\nm++; }} }}")) == (
        [29, 28 * 6 + 5, 0, 0], endless)
    assert edits.swap(main(f"{short}\nn++;\n{endless}\nm++; }} }}")) == (
        [1, LIMIT + 1, 0, 0], endless)


def test_a_workgroup_leaves_a_loop_with_a_barrier_together(user):
    words, blamed = Edits(user).swap("""
void main() {
    uint turns = 0u;
    while (words[9] == 0u) {
        for (uint i = 0u; i < gl_LocalInvocationIndex; i++) { atomicAdd(words[8], 1u); }
        barrier();
        turns++;
    }
    atomicMax(words[0], turns);
    atomicMax(words[1], 1000u - turns);
}
""")
    assert words[:2] == [LIMIT + 1, 1000 - (LIMIT + 1)]
    assert blamed == "while (words[9] == 0u) {"


def test_a_loop_that_decides_on_a_barrier_is_not_cut_in_some_lanes_only(user):
    words, blamed = Edits(user).swap("""
void main() {
    while (words[9] < gl_LocalInvocationIndex) { }
    uint turns = 0u;
    while (turns < 5u) { turns++; }
    for (uint i = 0u; i < turns; i++) { barrier(); }
    atomicMax(words[0], turns);
    atomicMax(words[1], 1000u - turns);
}
""")
    assert words[:2] == [5, 1000 - 5]
    assert blamed == "while (words[9] < gl_LocalInvocationIndex) { }"


@pytest.mark.parametrize("bound, turns", [("100u", 100), ("1000u", LIMIT + 1)])
def test_a_loop_on_an_input_that_the_workgroup_shares_is_cut_alike(user, bound, turns):
    words, _ = Edits(user).swap(f"""
void main() {{
    for (uint i = 0u; i < 12u * gl_LocalInvocationIndex; i++) {{ atomicAdd(words[8], 1u); }}
    uint turns = 0u;
    while (turns < {bound} + gl_WorkGroupID.x) {{ turns++; }}
    for (uint i = 0u; i < turns; i++) {{ barrier(); }}
    atomicMax(words[0], turns);
    atomicMax(words[1], 1000u - turns);
}}
""")
    assert words[:2] == [turns, 1000 - turns]


def test_once_the_guard_has_tripped_long_loops_give_up_early(user):
    edits = Edits(user)
    short = "for (uint i = 0u; i < 200u + words[9]; i++) { m++; }"
    endless = "while (words[9] == 0u) { n++; }"

    def settled(text):
        """The words of a frame after the one that tripped."""
        _, blamed = edits.swap(text, limit=5000)
        assert blamed == endless
        user.json("profile", edits.id, "--frames", "2")
        return edits.words()[:2]

    assert settled(main(f"{short}\n{endless}")) == [256, 200]
    # Each subgroup would see the trip at a time of its own, and miss a barrier that the rest reach.
    assert settled(main(f"{short}\n{endless}\nbarrier();")) == [5001, 200]


def test_an_edit_is_profiled_with_its_guard_but_not_charged_for_it(user):
    edits = Edits(user)
    text = """
void main() {
    float x = float(gl_LocalInvocationIndex);
    while (x < 2.0 || x > 1.0) {
        x = sin(x);
    }
    words[gl_LocalInvocationIndex] = floatBitsToUint(x);
}
"""
    edits.swap(text)
    (shader,) = user.json("profile", edits.id, "--frames", "1")["shaders"]
    lines = {(HEAD + text).splitlines()[line["line"] - 1].strip(): line for line in shader["lines"]}
    turns = 16 * (LIMIT + 1)
    assert lines["x = sin(x);"]["hits"] == turns
    assert lines["words[gl_LocalInvocationIndex] = floatBitsToUint(x);"]["hits"] == 16
    # Two comparisons and their `||` in each turn; a conversion, an address and a store besides.
    assert shader["mix"] == {"alu": 2 * turns + 32, "efu": turns, "texture": 0, "memory": 16,
                             "control": 2 * turns}
    assert sum(line["percent"] for line in shader["lines"]) == pytest.approx(100, abs=0.1)
    (note,) = shader["notes"]
    assert "edit.comp:7 short" in note and "shortened loops" in note

    edits.swap(main("for (uint i = 0u; i < 9u + words[9]; i++) { n++; }"))
    (shader,) = user.json("profile", edits.id, "--frames", "1")["shaders"]
    assert not shader["notes"]

    edits.swap(main("while (true) { n++; }"))
    (shader,) = user.json("profile", edits.id, "--frames", "1")["shaders"]
    assert any("cost is too low" in note for note in shader["notes"])


def test_a_loop_that_trips_only_in_a_profile_is_noted(user):
    edits = Edits(user)
    user.write("bound.comp", HEAD + main("while (words[9] == 0u) { n++; }"))
    user.run("bind", edits.id, "bound.comp")
    (shader,) = user.json("profile", edits.id, "--frames", "1")["shaders"]
    assert any("bound.comp:7 short" in note for note in shader["notes"])
