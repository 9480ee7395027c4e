"""Shaders for draw_app, and a way to follow what it draws."""

from harness import BUILD, wait_until

DRAW_APP = BUILD / "tests/apps/draw_app"
PACE_APP = BUILD / "tests/apps/pace_app"

# Keeps lavapipe busy for tens of milliseconds, even in a tiny picture.
HEAVY = """#version 450
layout(location = 0) out vec4 color;
void main() {
    color = gl_FragCoord;
    for (int i = 0; i < 4000; i++) color = sin(color.yzwx) + 0.5;
}
"""


def flat(red, green=0, blue=0, before="", body=""):
    """A fragment shader of one colour, given in bytes. `body` starts on line 6."""
    return f"""#version 450
layout(location = 0) out vec4 color;
{before}
void main() {{
    color = vec4(vec3({red}, {green}, {blue}) / 255.0, 1.0);
    {body}
}}
"""


class Scene:
    """A running draw_app. `launcher` is what stands before it on the command line."""

    def __init__(self, user, *options, launcher=("run", "--")):
        self.user = user
        arguments = (DRAW_APP, "--frames", "0", *options)
        self.app = user.start(*launcher, *arguments) if launcher else user.spawn(*arguments)
        self.app.wait_for("pixel")

    @property
    def fragment(self):
        return self.user.shaders("fragment")[0]["id"]

    def colours(self):
        """Every colour that it has shown, in order."""
        return [tuple(map(int, line.split()[1:4])) for line in self.app.output().splitlines()
                if line.startswith("pixel ") and len(line.split()) == 5]

    def wait_for(self, red, green=0, blue=0):
        def shown():
            assert self.app.running, self.app.output()
            return self.colours()[-1] == (red, green, blue)

        wait_until(shown, f"the colour {red} {green} {blue}")

    def colour(self):
        """The colour after two more frames."""
        pongs = self.app.output().count("pong")
        self.app.send("ping")
        self.app.wait_for("pong", pongs + 1)
        return self.colours()[-1]


def flat_scene(user, name="a.frag", launcher=("run", "--"), *options):
    """An app whose shader was built from NAME, which draws (10, 0, 0)."""
    module = user.compile(name, flat(10))
    return Scene(user, "--fragment", module.rename(user.folder.parent / "app.spv"), *options,
                 launcher=launcher)
