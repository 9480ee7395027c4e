"""Where structs keep their pointers, as the sl_schema tables that layer/support/copy.c walks."""

import re

from registry import Registry, Struct, Variable

# An app may destroy these while a pipeline or a recorded command still names them.
HELD_HANDLES = {
    "VkDescriptorUpdateTemplate": "SL_OBJECT_UPDATE_TEMPLATE",
    "VkPipelineLayout": "SL_OBJECT_PIPELINE_LAYOUT",
    "VkRenderPass": "SL_OBJECT_RENDER_PASS",
}

# Pointers that nothing follows.
OPAQUE_POINTERS = {"pCheckpointMarker", "hostAddress"}

# Arrays whose length vk.xml leaves out.
LENGTHS = {"pViewportDepths": "viewportDepthCount"}


class Schemas:
    """Collects definitions in `lines`, each after those that it refers to."""

    def __init__(self, registry: Registry) -> None:
        self.registry = registry
        self.lines: list[str] = []
        self.chained: dict[str, Struct] = {}
        self._symbols: dict[str, str | None] = {}

    def describe(self, struct: Struct, exported: bool = False) -> str | None:
        """The name of the struct's schema; None if copying its bytes is enough."""
        if struct.name not in self._symbols:
            rows = [row for member in struct.members if (row := self._member(struct, member))]
            self._symbols[struct.name] = self._define(struct, rows, exported) if rows else None
            for extension in self.registry.extensions_of(struct.name):
                self.chained[extension.name] = extension
                self.describe(extension)
        return self._symbols[struct.name]

    def lookup_function(self) -> list[str]:
        cases = [f"    case {struct.structure_type}: return &{self._symbols[name]};"
                 for name, struct in self.chained.items()]
        return ["const sl_schema *sl_schema_find(VkStructureType type) {", "    switch (type) {",
                *cases, "    default: return NULL;", "    }", "}"]

    def _define(self, struct: Struct, rows: list[str], exported: bool) -> str:
        symbol = f"sl_schema_{struct.name}"
        name = struct.name.replace("sl_", "vk")
        self.lines += [
            f"static const sl_schema_member members_{struct.name}[] = {{", *rows, "};",
            f"{'' if exported else 'static '}const sl_schema {symbol} = {{\"{name}\", "
            f"sizeof({struct.name}), {int(bool(struct.structure_type))}, {len(rows)}, "
            f"members_{struct.name}}};"]
        return symbol

    def _measure(self, struct: Struct, member: Variable, expression: str) -> str:
        """Defines a function that evaluates an expression over the struct's members."""
        siblings = "|".join(sibling.name for sibling in struct.members)
        body = re.sub(rf"(?<!>)\b({siblings})\b", rf"((const {struct.name} *)owner)->\1",
                      expression)
        symbol = f"measure_{struct.name}_{member.name}"
        self.lines.append(
            f"static uint64_t {symbol}(const void *owner) {{ (void)owner; return {body}; }}")
        return f".measure = {symbol}"

    def _member(self, struct: Struct, member: Variable) -> str | None:
        if member.name in OPAQUE_POINTERS:
            return None
        holds = self._pointer(struct, member) if member.indirections else self._value(member)
        offset = f"offsetof({struct.name}, {member.name})"
        return holds and f"    {{.offset = {offset}, .holds = SL_HOLDS_{holds}}},"

    def _value(self, member: Variable) -> str | None:
        if member.type in HELD_HANDLES:
            return f"HANDLE, .object = {HELD_HANDLES[member.type]}"
        if member.type == "VkPipeline":  # it would not be the one that a copy has bound
            return "UNKNOWN, .size = sizeof(VkPipeline)"
        inner = self.registry.struct(member.type)
        if inner and (self._is_tangled_union(inner) or member.extent and self.describe(inner)):
            return f"UNKNOWN, .size = sizeof({member.type})"
        schema = inner and not inner.is_union and self.describe(inner)
        return f"STRUCT, .schema = &{schema}" if schema else None

    def _is_tangled_union(self, struct: Struct) -> bool:
        """Whether it may hold a pointer, with nothing in the union to tell."""
        return struct.is_union and any(
            member.indirections or (inner := self.registry.struct(member.type))
            and any(nested.indirections for nested in inner.members)
            for member in struct.members if member.name not in OPAQUE_POINTERS)

    def _pointer(self, struct: Struct, member: Variable) -> str:
        if member.name == "pNext":
            return "CHAIN"
        if member.length == "null-terminated":
            return "STRING"
        if member.name == "pData" and any(
                sibling.name == "descriptorUpdateTemplate" for sibling in struct.members):
            handle = self._measure(struct, member, "(uint64_t)descriptorUpdateTemplate")
            return f"TEMPLATE_DATA, {handle}"
        inner = self.registry.struct(member.type)
        if (member.indirections > 1 or not member.declaration.startswith("const")
                or member.type in self.registry.foreign_types
                or member.type == "void" and not member.length
                or inner and self._is_tangled_union(inner)):
            return "UNKNOWN, .size = sizeof(void *)"
        return self._array(struct, member, self.describe(inner) if inner else None)

    def _array(self, struct: Struct, member: Variable, schema: str | None) -> str:
        size = "1" if member.type == "void" else f"sizeof({member.type})"
        count = LENGTHS.get(member.name, member.length or "1")
        if member.stride and schema:
            return "UNKNOWN, .size = sizeof(void *)"
        if member.stride:
            size, count = "1", f"{count} ? ({count} - 1ull) * {member.stride} + {size} : 0"
        items = f", .schema = &{schema}" if schema else ""
        return f"ARRAY, .size = {size}, {self._measure(struct, member, count)}{items}"
