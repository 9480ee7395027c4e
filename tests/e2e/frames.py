"""Made-up reports of a frame, of any size, for what shows them. No app is needed."""

import copy
import json
from pathlib import Path

PROFILE = Path(__file__).resolve().parents[1] / "cases/profile-format-1.json"
REUSED, WRITTEN, SWITCHED = range(3)

# name, GPU time, pipelines, attachments; the last pass has one dispatch and the one before one draw
PASSES = [("shadows", 2.0, [0], ["shadow map"]),
          ("geometry", 9.0, [1, 2], ["albedo", "depth"]),
          ("lighting", 4.0, [3], ["lit"]),
          ("exposure", 1.0, [4], [])]
PIPELINES = [("casters", [0]), ("terrain", [0, 1]), ("rocks", [0, 2]), ("sun", [0, 3]),
             ("histogram", [4])]
SHADERS = [("mesh.vert", "vertex", 40), ("terrain.frag", "fragment", 300),
           ("rock.frag", "fragment", 100), ("sun.frag", "fragment", 200),
           ("histogram.comp", "compute", 20)]
DEPENDENCIES = [(0, 2, "shadow map"), (1, 2, "albedo"), (1, 2, "depth"), (2, 3, "lit")]
RESOURCES = [("shadow map", "image", 64 << 20), ("lit", "image", 16 << 20),
             ("meshes", "buffer", 12 << 20), ("albedo", "image", 8 << 20),
             ("depth", "image", 8 << 20), ("constants", "buffer", 1536)]
DEAREST_LABEL = "the mountain"


def shader_id(index):
    return f"{index + 1:x}" * 16


def operations(shader):
    cycles = SHADERS[shader][2]
    return {"alu": cycles / 2, "efu": cycles / 10, "texture": cycles / 20, "cycles": cycles}


def shares(draws):
    cost = sum(draw["cost"] for draw in draws)
    return {kind: sum(draw["work"][kind] * draw["cost"] for draw in draws) / cost
            for kind in ("vertex", "fragment", "compute")}


def make_draw(index, pipeline, label):
    name, shaders = PIPELINES[pipeline]
    draw = {"index": index, "pipeline": name, "pipeline_index": pipeline, "label": label}
    if SHADERS[shaders[0]][1] == "compute":
        return draw | {"command": "vkCmdDispatch", "vertices": 0, "invocations": 4096,
                       "cost": 4096 * 20, "work": {"vertex": 0, "fragment": 0, "compute": 100}}
    vertices = 300 + 3 * (index * 37 % 101)
    fragments = 0 if len(shaders) == 1 else 1000 + index * 53 % 997
    vertex, fragment = vertices // 3 * 40, fragments * SHADERS[shaders[-1]][2]
    return draw | {"command": "vkCmdDrawIndexed", "vertices": vertices, "instances": 1,
                   "vertices_shaded": vertices // 3, "fragments": fragments,
                   "cost": vertex + fragment,
                   "work": {"vertex": 100 * vertex / (vertex + fragment),
                            "fragment": 100 * fragment / (vertex + fragment), "compute": 0}}


def make_pass(place, first, count):
    name, time, pipelines, attachments = PASSES[place]
    draws = [make_draw(first + i, pipelines[i % len(pipelines)], None if i % 4 else f"mesh {i}")
             for i in range(count)]
    if name == "geometry":  # one draw costs as much as all the others
        mountain = draws[count // 4 * 2]
        mountain["cost"] = sum(draw["cost"] for draw in draws if draw is not mountain)
        mountain["label"] = DEAREST_LABEL
    cost = sum(draw["cost"] for draw in draws)
    for draw in draws:
        draw["modelled_ms"] = time * draw["cost"] / cost
    parts = []
    for pipeline in pipelines:
        own = [draw["cost"] for draw in draws if draw["pipeline_index"] == pipeline]
        parts.append({"pipeline": PIPELINES[pipeline][0], "pipeline_index": pipeline,
                      "draws": len(own), "cost": sum(own), "percent": 100 * sum(own) / cost,
                      "modelled_ms": time * sum(own) / cost})
    return {"name": name, "kind": "render" if attachments else "compute", "gpu_ms": time,
            "width": 1920, "height": 1080, "cost": cost, "work": shares(draws), "draws": draws,
            "pipelines": parts,
            "attachments": [{"name": image, "role": "colour", "load": "clear", "store": "store"}
                            for image in attachments]}


def make_shader(index, draws):
    name, stage, _ = SHADERS[index]
    own = [draw for draw in draws if index in PIPELINES[draw["pipeline_index"]][1]]
    counter = {"vertex": "vertices_shaded", "fragment": "fragments", "compute": "invocations"}
    return {"id": shader_id(index), "name": name, "stage": stage, "profile": index,
            "invocations": sum(draw[counter[stage]] for draw in own), "draws": len(own),
            "per_invocation": operations(index),
            **{figure: sum(draw[figure] * draw["work"][stage] / 100 for draw in own)
               for figure in ("cost", "modelled_ms")}}


def make_pipeline(name, shaders):
    members = {"vertex": "per_vertex", "fragment": "per_fragment", "compute": "per_invocation"}
    return {"name": name, "shaders": list(shaders),
            **{members[SHADERS[shader][1]]: operations(shader) for shader in shaders}}


def make_row(name, changes):
    """`changes` are a draw, a description and a mark."""
    values = {description: None for _, description, _ in changes}
    values = {description: place + 1 for place, description in enumerate(values)}
    return {"name": name, "draws": [draw for draw, _, _ in changes],
            "values": [values[description] for _, description, _ in changes],
            "marks": [mark for _, _, mark in changes], "names": list(values),
            "hashes": [int.from_bytes(f"{name}{value}".encode(), "big") % 4294967291
                       for value in values]}


def make_state(passes, draws):
    rows = {
        "pipeline": [(draw["index"], draw["pipeline"], SWITCHED)
                     for before, draw in zip([{}, *draws], draws)
                     if before.get("pipeline") != draw["pipeline"]],
        "render target": [(each["draws"][0]["index"], each["name"], SWITCHED) for each in passes],
        "viewport": [(index, "1920x1080", WRITTEN) for index in range(0, len(draws), 5)],
        "push constants": [(index, f"64 bytes, {index}", WRITTEN) for index in range(len(draws))],
        **{f"set {slot}": [(index, f"material {index // (slot + 2) % 50}", SWITCHED)
                           for index in range(0, len(draws), slot + 2)] for slot in range(4)}}
    return [make_row(name, changes) for name, changes in rows.items()]


def make_timeline():
    def span(track, name, category, start, duration, **more):
        return {"track": track, "name": name, "category": category, "start_ms": start,
                "duration_ms": duration, **more}

    spans = [span("CPU thread 1", "frame", "frame", 0, 17),
             span("CPU thread 1", "vkQueueSubmit", "submit", 3, 1),
             span("CPU thread 1", "vkWaitForFences", "wait", 4, 12.5),
             span("CPU thread 1", "vkQueuePresentKHR", "present", 16.5, 0.5)]
    start = 3.5
    for place, (name, time, _, _) in enumerate(PASSES):
        spans.append(span("GPU queue 0", name, "pass", start, time, **{"pass": place}))
        start += time
    return spans


def make_insight(kind, finding, remedy, draws=(), passes=(), row=None):
    return {"kind": kind, "message": f"{finding} {remedy}", "finding": finding, "remedy": remedy,
            "draws": list(draws), "passes": list(passes), "row": row}


def make_profile():
    profile = json.loads(PROFILE.read_text())
    template = profile["shaders"][0]
    profile["shaders"] = [copy.deepcopy(template) | {"id": shader_id(index), "stage": stage}
                          for index, (_, stage, _) in enumerate(SHADERS)]
    return profile


def make_frame(count=42):
    """With `count` draws and dispatches, at least 12. A fifth of them cast shadows."""
    passes, first = [], 0
    for place, size in enumerate([count // 5, count - count // 5 - 2, 1, 1]):
        passes.append(make_pass(place, first, size))
        first += size
    draws = [draw for each in passes for draw in each["draws"]]
    return {
        "format": 1, "app": "valley", "device": "a made-up GPU", "model": "rdna2",
        "frame_ms": 17.0, "cpu_ms": 4.5, "wait_ms": 12.5, "gpu_ms": 16.0, "timed_frames": 9,
        "limit": "gpu", "verdict": "The GPU limits the frame: it is busy for 94% of it.",
        "draw_count": count - 1, "dispatch_count": 1, "work": shares(draws),
        "cost": sum(each["cost"] for each in passes), "passes": passes,
        "shaders": [make_shader(index, draws) for index in range(len(SHADERS))],
        "pipelines": [make_pipeline(*pipeline) for pipeline in PIPELINES],
        "resources": [{"name": name, "kind": kind, "bytes": size, "used": name != "meshes",
                       "description": "1920x1080 R8G8B8A8_UNORM" if kind == "image" else "uniform"}
                      for name, kind, size in RESOURCES],
        "dependencies": [{"from": source, "to": reader, "name": name, "use": "sampled"}
                         for source, reader, name in DEPENDENCIES],
        "timeline": make_timeline(), "state": make_state(passes, draws), "profile": make_profile(),
        "insights": [
            make_insight("flip-flop", "Two pipelines alternate.", "Sort the draws by pipeline.",
                         [draw["index"] for draw in passes[1]["draws"]], row="pipeline"),
            make_insight("redundant-bind", "The viewport is set again.", "Set it once.",
                         range(5, count, 5), row="viewport"),
            make_insight("mergeable-passes", "Two passes could be one.", "Join them.",
                         passes=[2, 3]),
            make_insight("cpu-waits", "The CPU waits for the GPU.", "Keep two frames in flight.")]}


def forget_figures(frame):
    """As on a device that can neither time nor count, and with one shader that was not counted."""
    for member in ("frame_ms", "cpu_ms", "wait_ms", "gpu_ms", "verdict"):
        del frame[member]
    frame.update(limit="unknown", timeline=[], timed_frames=0)
    for each in frame["passes"]:
        del each["gpu_ms"]
        for part in each["draws"] + each["pipelines"]:
            part["modelled_ms"] = 0
            part.pop("vertices_shaded", None)
    for shader in frame["shaders"]:
        shader["modelled_ms"] = 0
    del frame["passes"][1]["draws"][0]["fragments"]
    del frame["pipelines"][3]["per_fragment"]
    frame["shaders"][3] = {"id": shader_id(3), "name": "sun.frag", "stage": "fragment", "draws": 1}
    return frame


def rename(value, name, key=None):
    """Puts `name` in place of every text of the user's, outside the profile."""
    texts = ("app", "device", "model", "name", "names", "label", "pipeline", "description", "track",
             "verdict", "finding", "remedy", "message", "notes", "command", "use", "role", "row")
    if isinstance(value, dict):
        return {key: item if key == "profile" else rename(item, name, key)
                for key, item in value.items()}
    if isinstance(value, list):
        return [rename(item, name, key) for item in value]
    return name if isinstance(value, str) and key in texts else value
