"""Writes what a capture needs to know about formats, and about commands that set dynamic state."""

import re

from registry import Command, Registry, Variable

ASPECTS = {"D": "VK_IMAGE_ASPECT_DEPTH_BIT", "S": "VK_IMAGE_ASPECT_STENCIL_BIT"}


def write_formats(registry: Registry) -> list[str]:
    cases = []
    for element in registry.root.findall("formats/format"):
        name = element.get("name", "")
        if registry.declares_value(name):
            aspects = {ASPECTS.get(component.get("name", ""), "VK_IMAGE_ASPECT_COLOR_BIT")
                       for component in element.findall("component")}
            short_name = name.removeprefix("VK_FORMAT_")
            cases.append(f'    case {name}: return (sl_format_facts){{"{short_name}", '
                         f'{element.get("blockSize")}, {element.get("texelsPerBlock")}, '
                         f'{" | ".join(sorted(aspects))}}};')
    return ["sl_format_facts sl_format_describe(VkFormat format) {", "    switch (format) {",
            *cases,
            '    default: return (sl_format_facts){"UNKNOWN", 0, 1, VK_IMAGE_ASPECT_COLOR_BIT};',
            "    }", "}"]


def state_of(registry: Registry, command: Command) -> str | None:
    """vkCmdSetLineWidth sets VK_DYNAMIC_STATE_LINE_WIDTH."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", command.original[len("CmdSet"):]).upper()
    state = f"VK_DYNAMIC_STATE_{words}"
    is_state = command.original.startswith("CmdSet") and registry.declares_value(state)
    return state if is_state else None


def hash_parameter(registry: Registry, parameter: Variable) -> str | None:
    """None for one with pointers or padding in it."""
    inner = registry.struct(parameter.type)
    value = f"kept->{parameter.name}"
    if inner and any(member.indirections for member in inner.members):
        return None
    if not parameter.indirections and not parameter.extent:
        return f"hash = sl_hash(hash, &{value}, sizeof {value});"
    length = parameter.extent or f"kept->{parameter.length}"
    if not re.fullmatch(r"\d+|kept->\w+Count", length):
        return None
    return f"hash = {value} ? sl_hash(hash, {value}, {length} * sizeof *{value}) : hash;"


def write_settings(registry: Registry) -> list[str]:
    functions, rows = [], []
    for command in registry.commands:
        if command.name != command.original or not (state := state_of(registry, command)):
            continue
        steps = [hash_parameter(registry, parameter) for parameter in command.parameters[1:]]
        if all(steps):
            functions += [f"static uint64_t hash_{command.name}(const void *arguments) {{",
                          f"    const sl_{command.name} *kept = arguments;",
                          "    uint64_t hash = 0;", *(f"    {step}" for step in steps),
                          "    return hash;", "}"]
            rows.append(f"    [SL_{command.name}] = {{{state}, hash_{command.name}}},")
    return [*functions, "const sl_setting sl_settings[SL_COMMAND_IDS] = {", *rows, "};"]


def write_capture(registry: Registry) -> list[str]:
    return [*write_formats(registry), *write_settings(registry)]
