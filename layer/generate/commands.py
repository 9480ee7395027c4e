"""Writes, for each vkCmd function, a hook that keeps the call and a function that repeats it."""

from dataclasses import replace

from registry import Command, Registry, Struct, Variable
from schemas import Schemas

# These name what the layer replaces, and are in layer/commands/binding.c.
WRITTEN_BY_HAND = {"CmdBindPipeline", "CmdBindShadersEXT", "CmdExecuteCommands"}

RUNS_SHADERS = ("CmdDraw", "CmdDispatch", "CmdTraceRays", "CmdExecuteGeneratedCommands")

# By how a command's name starts. The roles are those of layer/commands/recording.h.
ROLES = {
    "DRAW": ("CmdDraw",),
    "DISPATCH": ("CmdDispatch",),
    "TRACE": ("CmdTraceRays",),
    "BEGIN_FEEDBACK": ("CmdBeginTransformFeedback",),
    "BEGIN_RENDER_PASS": ("CmdBeginRenderPass",),
    "BEGIN_RENDERING": ("CmdBeginRendering",),
    "END_PASS": ("CmdEndRenderPass", "CmdEndRendering"),
    "BEGIN_LABEL": ("CmdBeginDebugUtilsLabel",),
    "BEGIN_MARKER": ("CmdDebugMarkerBegin",),
    "END_LABEL": ("CmdEndDebugUtilsLabel", "CmdDebugMarkerEnd"),
}


def role_of(command: Command) -> str:
    usual = "STATE" if command.tasks == ["state"] else "OTHER"
    return next((role for role, starts in ROLES.items() if command.name.startswith(starts)), usual)


def as_member(parameter: Variable) -> Variable:
    """A parameter that is declared as an array is a pointer."""
    if not parameter.extent:
        return parameter
    return replace(parameter, declaration=f"const {parameter.type} *{parameter.name}",
                   length=parameter.extent)


def kept_commands(registry: Registry) -> list[Command]:
    return [command for command in registry.commands
            if command.name.startswith("Cmd") and command.name not in WRITTEN_BY_HAND]


def arguments_of(command: Command) -> Struct:
    members = [as_member(parameter) for parameter in command.parameters[1:]]
    return Struct(f"sl_{command.original}", members, None, [], False)


def write_command_header(registry: Registry) -> list[str]:
    """For vkCmdDraw, the ID SL_CmdDraw and the struct sl_CmdDraw. An alias has its original's."""
    commands = kept_commands(registry)
    originals = {command.original: arguments_of(command) for command in commands}
    aliases = [command for command in commands if command.name != command.original]
    fields = {name: " ".join(f"{member.declaration};" for member in struct.members)
              for name, struct in originals.items()}
    return ["#pragma once", "#include <vulkan/vulkan_core.h>", "typedef enum sl_command_id {",
            "    SL_WRITTEN_BY_HAND,", *(f"    SL_{name}," for name in originals),
            "    SL_COMMAND_IDS,",
            *(f"    SL_{alias.name} = SL_{alias.original}," for alias in aliases),
            "} sl_command_id;",
            *(f"typedef struct {{ {fields[name] or 'char none;'} }} sl_{name};" for name in fields),
            *(f"typedef sl_{alias.original} sl_{alias.name};" for alias in aliases)]


def write_command(command: Command, schema: str | None) -> str:
    names = [parameter.name for parameter in command.parameters]
    arguments = f"sl_{command.original}"
    kept = "".join(f", kept->{name}" for name in names[1:])
    signature = ", ".join(parameter.declaration for parameter in command.parameters)
    follow = f"sl_recording_follow(recording, &{schema}, kept);" if schema else ""
    return f"""
static void repeat_{command.name}(sl_replay *replay, const void *arguments) {{
    const {arguments} *kept = arguments;
    (void)kept;
    replay->calls->{command.name}(replay->target{kept});
}}
static const sl_command_type type_{command.name} = {{
    repeat_{command.name}, SL_COMMAND_{role_of(command)}, SL_{command.name}, "vk{command.name}"}};
static VKAPI_ATTR {command.result} VKAPI_CALL hook_{command.name}({signature}) {{
    sl_recording *recording = sl_recording_find({names[0]});
    {"recording->runs_shaders = true;" if command.name.startswith(RUNS_SHADERS) else ""}
    if (!recording->refusal) {{
        {arguments} *kept = sl_recording_add(recording, &type_{command.name}, sizeof *kept);
        *kept = ({arguments}){{{", ".join(names[1:]) or "0"}}};
        {follow}
    }}
    {"" if command.result == "void" else "return "}recording->calls->{command.name}(
        {", ".join(names)});
}}"""


def write_commands(registry: Registry, schemas: Schemas) -> list[str]:
    commands = kept_commands(registry)
    described = {command.original: schemas.describe(arguments_of(command)) for command in commands}
    return [*(write_command(command, described[command.original]) for command in commands),
            "const sl_hook sl_command_hooks[] = {",
            *(f"    SL_HOOK({command.name}, hook_{command.name})," for command in commands),
            "    {0},", "};"]
