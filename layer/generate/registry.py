"""The part of vk.xml that vulkan_core.h declares."""

import re
from dataclasses import dataclass
from xml.etree.ElementTree import Element, parse


@dataclass(frozen=True)
class Variable:
    """A struct's member or a command's parameter."""

    name: str
    type: str
    declaration: str
    length: str | None  # of what it points to: a C expression over its siblings
    stride: str | None

    @property
    def indirections(self) -> int:
        return self.declaration.count("*")

    @property
    def extent(self) -> str | None:
        """N, if it is declared as name[N]."""
        found = re.search(r"\[(\w+)\]", self.declaration)
        return found.group(1) if found else None


@dataclass(frozen=True)
class Struct:
    name: str
    members: list[Variable]
    structure_type: str | None
    extends: list[str]
    is_union: bool


@dataclass(frozen=True)
class Command:
    name: str  # without "vk"
    original: str  # the command that it is an alias of, or its own name
    result: str
    parameters: list[Variable]
    tasks: list[str]  # of a vkCmd function: action, state, synchronization, indirection


def for_vulkan(element: Element, attribute: str = "api") -> bool:
    """Newer registries also describe Vulkan SC."""
    return "vulkan" in element.get(attribute, "vulkan").split(",")


def read_variables(parent: Element, tag: str) -> list[Variable]:
    variables = []
    for element in filter(for_vulkan, parent.findall(tag)):
        words = [element.text or ""]
        for child in element:
            words += ["" if child.tag == "comment" else child.text or "", child.tail or ""]
        variables.append(Variable(
            element.findtext("name", ""), element.findtext("type", ""),
            " ".join("".join(words).split()), element.get("altlen") or element.get("len"),
            element.get("stride")))
    return variables


class Registry:
    def __init__(self, path: str) -> None:
        self.root = parse(path).getroot()
        self.aliases: dict[str, str] = {}
        self.foreign_types: set[str] = set()  # the video codecs', from other headers
        self.structs: dict[str, Struct] = {}
        self.commands: list[Command] = []
        declared = self._declared_names()
        self._values = declared | {value.get("name", "")
                                   for value in self.root.findall("enums/enum")}
        self._read_types(declared)
        self._read_commands(declared)

    def struct(self, name: str) -> Struct | None:
        return self.structs.get(self.aliases.get(name, name))

    def declares_value(self, name: str) -> bool:
        return name in self._values

    def extensions_of(self, name: str) -> list[Struct]:
        return [struct for struct in self.structs.values() if name in struct.extends]

    def _declared_names(self) -> set[str]:
        providers = list(filter(for_vulkan, self.root.findall("feature")))
        providers += [extension for extension in self.root.findall("extensions/extension")
                      if for_vulkan(extension, "supported") and not extension.get("platform")]
        return {item.get("name", "") for provider in providers
                for block in filter(for_vulkan, provider.findall("require")) for item in block}

    def _read_types(self, declared: set[str]) -> None:
        for element in filter(for_vulkan, self.root.findall("types/type")):
            name = element.get("name", "")
            if alias := element.get("alias"):
                self.aliases[name] = alias
            elif name.startswith("StdVideo"):
                self.foreign_types.add(name)
            elif element.get("category") in ("struct", "union") and name in declared:
                tagged = element.find("member[@values]")
                self.structs[name] = Struct(
                    name, read_variables(element, "member"),
                    None if tagged is None else tagged.get("values"),
                    element.get("structextends", "").split(","), element.get("category") == "union")

    def _read_commands(self, declared: set[str]) -> None:
        elements = {element.get("name") or element.findtext("proto/name", ""): element
                    for element in filter(for_vulkan, self.root.findall("commands/command"))}
        for name, element in elements.items():
            original = name
            while alias := element.get("alias"):
                original, element = alias, elements[alias]
            if name in declared:
                self.commands.append(Command(
                    name[2:], original[2:], element.findtext("proto/type", ""),
                    read_variables(element, "param"), element.get("tasks", "action").split(",")))
