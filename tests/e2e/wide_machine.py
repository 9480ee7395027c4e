"""Runs SPIR-V with subgroups of any size, which lavapipe cannot. It knows the instructions of
random_flow.py's shaders and of their counters, and no others.

A value is an array with a row for each lane of every subgroup. Of the blocks at which lanes wait,
the first in structured order runs next, so lanes meet again where their paths join. As on a GPU,
helper lanes take part in subgroup operations, and only what they would write to memory is dropped.
"""

import re
import subprocess
from collections import namedtuple

import numpy as np

Instruction = namedtuple("Instruction", "result name operands")
Pointer = namedtuple("Pointer", "memory path")  # the path has an index for each axis and lane

ELEMENTWISE = {
    "IAdd": np.add, "ISub": np.subtract, "IMul": np.multiply, "UMod": np.remainder,
    "BitwiseAnd": np.bitwise_and, "BitwiseOr": np.bitwise_or, "ShiftRightLogical": np.right_shift,
    "IEqual": np.equal, "INotEqual": np.not_equal, "ULessThan": np.less, "UGreaterThan": np.greater,
    "UGreaterThanEqual": np.greater_equal, "LogicalAnd": np.logical_and,
    "LogicalOr": np.logical_or, "LogicalNot": np.logical_not, "Select": np.where,
    "All": lambda vector: vector.all(axis=1), "Bitcast": lambda value: value,
    "ConvertFToU": np.uint32, "UConvert": np.uint64}
REDUCTIONS = {"IAdd": np.add, "BitwiseOr": np.bitwise_or, "UMax": np.maximum}


def disassemble(path):
    text = subprocess.run(["spirv-dis", "--raw-id", "--no-header", path], check=True,
                          capture_output=True, text=True).stdout
    for line in re.sub(r'"[^"]*"', "", text).splitlines():
        result, _, rest = line.strip().rpartition(" = ")
        name, *operands = rest.split()
        yield Instruction(result, name.removeprefix("Op"), operands)


def in_structured_order(blocks):
    """Each after all that lead to it, but for loops: a module may have a default before the case
    that falls into it. A construct's end is visited first, and so comes last."""
    finished, seen = [], set()

    def visit(label):
        seen.add(label)
        for each in blocks[label]:
            if each.name.endswith(("Merge", "Branch", "BranchConditional", "Switch")):
                for target in each.operands:
                    if target in blocks and target not in seen:
                        visit(target)
        finished.append(label)

    visit(next(iter(blocks)))
    return {label: [each for each in blocks[label] if not each.name.endswith("Merge")]
            for label in reversed(finished)}


def to_mask(bits):
    """From rows of 128 booleans."""
    return np.packbits(bits, axis=1, bitorder="little").view(np.uint32)


def merge(lanes, new, old):
    return np.where(lanes, new.T, old.T).T


class Machine:
    def __init__(self, path, size, inputs, buffers, totals):
        """`inputs` has the built-ins' values by lane, and `buffers` arrays by binding or under
        "PushConstant". `totals` are the bytes to which any device address leads."""
        self.size, self.count = size, len(next(iter(inputs.values())))
        self.lane = np.arange(self.count) % size
        self.inputs = {**inputs, "SubgroupSize": self.everywhere(np.uint32(size)),
                       "SubgroupLtMask": to_mask(np.arange(128) < self.lane[:, None])}
        self.buffers, self.totals = buffers, totals
        self.helpers = inputs.get("HelperInvocation", np.zeros(self.count, bool)).copy()
        self.killed = np.zeros(self.count, bool)
        self.values, self.types, self.decorations, self.functions = {}, {}, {}, {}
        self.read(disassemble(path))

    def everywhere(self, value):
        return np.repeat(np.asarray(value)[None], self.count, axis=0)

    def zeros(self, type):
        name, operands = self.types[type]
        if name == "Vector":
            return np.stack([self.zeros(operands[0])] * int(operands[1]), axis=1)
        return np.zeros(self.count, {"Bool": bool, "Int": np.uint32, "Float": np.float32}[name])

    # The module.

    def read(self, instructions):
        for each in instructions:
            if each.name == "EntryPoint":
                self.entry = each.operands[1]
            elif each.name == "Decorate":
                self.decorations[each.operands[0], each.operands[1]] = each.operands[-1]
            elif each.name.startswith("Type"):
                self.types[each.result] = each.name.removeprefix("Type"), each.operands
            elif each.name == "Function":
                self.functions[each.result] = self.read_function(instructions)
            elif each.name == "Variable":
                self.values[each.result] = self.variable(each)
            elif "Constant" in each.name:
                self.values[each.result] = self.constant(each)

    @staticmethod
    def read_function(instructions):
        parameters, blocks = [], {}
        while (each := next(instructions)).name != "FunctionEnd":
            if each.name == "FunctionParameter":
                parameters.append(each.result)
            elif each.name == "Label":
                block = blocks[each.result] = []
            elif each.name not in ("Line", "NoLine"):
                block.append(each)
        return parameters, in_structured_order(blocks)

    def constant(self, each):
        type, *parts = each.operands
        if each.name.endswith("Composite"):
            return np.stack([self.values[part] for part in parts], axis=1)
        value = self.zeros(type)
        value[:] = float(parts[0]) if parts else each.name == "ConstantTrue"
        return value

    @staticmethod
    def shared(array):
        """As the only member of a block. It is a view, which tells it from a lane's own memory."""
        return Pointer(array[None], ())

    def variable(self, each):
        key = self.decorations.get((each.result, "Binding"), each.operands[1])
        if key in self.buffers:
            return self.shared(self.buffers[key])
        if built_in := self.decorations.get((each.result, "BuiltIn")):
            memory = self.inputs[built_in]
        else:
            memory = self.zeros(self.types[each.operands[0]][1][1])
            if len(each.operands) > 2:
                memory[:] = self.values[each.operands[2]]
        if each.operands[1] == "Output":
            self.output = memory
        return Pointer(memory, (np.arange(self.count),))

    # Control flow.

    def run(self, lanes):
        with np.errstate(over="ignore"):
            self.call(self.entry, [], lanes)

    def call(self, function, arguments, lanes):
        parameters, blocks = self.functions[function]
        self.values.update(zip(parameters, arguments))
        nobody = np.zeros(self.count, bool)
        waiting, returned = {next(iter(blocks)): lanes}, nobody
        came_from = np.zeros(self.count, int)
        while waiting:
            label = next(label for label in blocks if label in waiting)
            lanes = waiting.pop(label)
            *body, last = blocks[label]
            for each in body:
                self.execute(each, lanes, came_from)
                lanes = lanes & ~self.killed
            came_from[lanes] = int(label[1:])
            if last.name == "ReturnValue":
                returned = merge(lanes, self.values[last.operands[0]], returned)
            for target, takers in self.branch(last, lanes):
                if takers.any():
                    waiting[target] = waiting.get(target, nobody) | takers
        return returned

    def branch(self, last, lanes):
        if last.name == "Branch":
            yield last.operands[0], lanes
        elif last.name == "BranchConditional":
            holds = self.values[last.operands[0]]
            yield from zip(last.operands[1:], (lanes & holds, lanes & ~holds))
        elif last.name == "Switch":
            selector, default, *cases = last.operands
            for value, target in zip(cases[::2], cases[1::2]):
                matches = self.values[selector] == int(value)
                yield target, lanes & matches
                lanes = lanes & ~matches
            yield default, lanes
        elif last.name in ("Kill", "TerminateInvocation"):
            self.killed |= lanes
        else:
            assert last.name in ("Return", "ReturnValue") or not lanes.any(), last

    # Instructions.

    def execute(self, each, lanes, came_from):
        if each.name == "Variable":
            self.values[each.result] = self.variable(each)
        elif each.name == "Store":
            self.store(*(self.values[operand] for operand in each.operands[:2]), lanes)
        elif each.name.startswith("DemoteToHelperInvocation"):
            self.helpers |= lanes
        else:
            value = (self.phi(each, came_from) if each.name == "Phi" else
                     self.evaluate(each.name, *each.operands, lanes=lanes))
            old = self.values.get(each.result, value)
            self.values[each.result] = (value if isinstance(value, Pointer) else
                                        merge(lanes, value, old))

    def phi(self, each, came_from):
        type, *pairs = each.operands
        value = self.zeros(type)
        for source, label in zip(pairs[::2], pairs[1::2]):
            value = merge(came_from == int(label[1:]), self.values.get(source, value), value)
        return value

    def store(self, pointer, value, lanes):
        is_shared = pointer.memory.base is not None
        lanes = lanes & ~self.helpers if is_shared else lanes
        pointer.memory[tuple(index[lanes] for index in pointer.path)] = value[lanes]

    def evaluate(self, name, type, *operands, lanes):
        values = [self.values.get(operand, operand) for operand in operands]
        if name == "Bitcast" and self.types[type][0] == "Pointer":
            return self.shared(self.totals)
        if name == "AccessChain":
            path = (np.where(lanes, index, 0) for index in values[1:])
            return Pointer(values[0].memory, (*values[0].path, *path))
        if name == "Load":
            return values[0].memory[values[0].path]
        if name == "AtomicIAdd":
            return self.add_atomically(values[0], values[3], lanes & ~self.helpers)
        if name == "CompositeExtract":
            return values[0][:, int(operands[1])]
        if name == "FunctionCall":
            return self.call(operands[0], values[1:], lanes)
        if name == "ExtInst" and operands[1] == "UnpackUnorm4x8":
            return np.ascontiguousarray(values[2]).view(np.uint8).reshape(-1, 4) / np.float32(255)
        if name.startswith("GroupNonUniform"):
            return self.ask_subgroup(name.removeprefix("GroupNonUniform"), *values[1:], lanes=lanes)
        return ELEMENTWISE[name](*values)

    @staticmethod
    def add_atomically(pointer, amounts, lanes):
        before = np.zeros_like(amounts)
        for lane in np.flatnonzero(lanes):
            place = tuple(index[lane] for index in pointer.path)
            before[lane] = pointer.memory[place]
            pointer.memory[place] += amounts[lane]
        return before

    def ask_subgroup(self, name, *values, lanes):
        if name == "Ballot":
            votes = np.repeat((values[0] & lanes).reshape(-1, self.size), self.size, axis=0)
            return to_mask(np.pad(votes, ((0, 0), (0, 128 - self.size))))
        operation, value = values
        if name == "BallotBitCount":
            end = {"Reduce": self.size, "ExclusiveScan": self.lane[:, None]}[operation]
            bits = np.unpackbits(np.ascontiguousarray(value).view(np.uint8), 1, bitorder="little")
            return (bits & (np.arange(128) < end)).sum(axis=1, dtype=np.uint32)
        assert operation == "Reduce"
        by_subgroup = (value * lanes).reshape(-1, self.size)
        return np.repeat(REDUCTIONS[name].reduce(by_subgroup, axis=1, dtype=np.uint32), self.size)
