"""Usage: main.py VK_XML FOLDER. Writes what the layer needs to know about Vulkan."""

import sys
from pathlib import Path

from capture import write_capture
from commands import write_command_header, write_commands
from features import write_features
from registry import Registry
from schemas import Schemas

COPIED_STRUCTS = ("VkCommandBufferBeginInfo", "VkComputePipelineCreateInfo", "VkDeviceCreateInfo",
                  "VkGraphicsPipelineCreateInfo", "VkPresentInfoKHR", "VkShaderCreateInfoEXT")


def write_calls(registry: Registry) -> list[str]:
    calls = [f"    X({command.name}) \\" for command in registry.commands
             if command.parameters[0].type in ("VkDevice", "VkQueue", "VkCommandBuffer")]
    return ["#define SL_DEVICE_CALLS(X) \\", *calls, ""]


def write_tables(registry: Registry) -> list[str]:
    schemas = Schemas(registry)
    for name in COPIED_STRUCTS:
        if struct := registry.struct(name):
            schemas.describe(struct, exported=True)
    commands = write_commands(registry, schemas)
    headers = ("capture/tables", "commands/recording", "features", "support/hash")
    return [*(f'#include "layer/{header}.h"' for header in headers), *schemas.lines,
            *schemas.lookup_function(), *commands, *write_features(registry),
            *write_capture(registry)]


def main() -> None:
    registry = Registry(sys.argv[1])
    folder = Path(sys.argv[2])
    folder.mkdir(parents=True, exist_ok=True)
    for name, lines in (("commands.h", write_command_header(registry)),
                        ("device_calls.h", write_calls(registry)),
                        ("vulkan_tables.c", write_tables(registry))):
        (folder / name).write_text("\n".join(["/* Generated from vk.xml. */", *lines, ""]))


if __name__ == "__main__":
    main()
