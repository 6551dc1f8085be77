"""Integrands as graphs of operations on the variables of integration. All else in them is already a number."""

import itertools
from collections.abc import Callable, Mapping
from operator import attrgetter
from typing import Any, Literal, TypeAlias

from proofs_check.evaluation.scalars import EXACT, FUNCTIONS, Value, Varying, is_whole, power, product

Domain: TypeAlias = Literal["line", "positive", "unit"]  # the last is (0, 1)

POSITIVE, NONNEGATIVE = 2, 1  # signs; their negatives are the opposite signs, and 0 is "not known"
_SERIALS = itertools.count()


class Node(Varying):
    """`op(left, right)`. `mask` has one bit for each variable that it depends on."""

    __slots__ = ("left", "mask", "op", "right", "serial", "sign")

    def __init__(self, op: str, left: Any, right: Any, mask: int, sign: int) -> None:
        self.op, self.left, self.right, self.mask, self.sign = op, left, right, mask, sign
        self.serial = next(_SERIALS)

    def __add__(self, other: Value) -> Value:
        if isinstance(other, EXACT):
            if not other:
                return self
        elif isinstance(other, Varying) and type(other) is not Node:
            return other + self
        a, b = self.sign, sign(other)
        both = 0 if a * b <= 0 else max(a, b) if a > 0 else min(a, b)
        return Node("add", self, other, self.mask | mask(other), both)

    def __mul__(self, other: Value) -> Value:
        if isinstance(other, EXACT):
            if not other or other == 1:
                return self if other else 0
        elif isinstance(other, Varying) and type(other) is not Node:
            return other * self
        elif other is self:
            return self.apply("power", 2)
        both = self.sign * sign(other)
        return Node("mul", self, other, self.mask | mask(other), both if both % 2 else both // 2)

    def apply(self, function: str, parameter: Value = None) -> Value:
        if function in ("rate", "absolute") and self.sign == POSITIVE:
            return self
        if function == "power" and self.op == "power" and sign(self.left) == POSITIVE:
            return power(self.left, self.right * parameter)
        few = factors(self, 8) if function == "power" and self.op == "mul" else []
        if 0 < len(few) <= 6 and all(sign(factor) == POSITIVE for factor in few):
            return product([power(factor, parameter) for factor in few])
        scaled = self.left if function == "exp" and self.op == "mul" and not mask(self.right) else None
        if scaled and scaled.op == "log" and scaled.left.sign == POSITIVE:
            return power(scaled.left, self.right)
        if function == "power" and is_whole(parameter) and parameter % 2:
            result = self.sign
        elif function in ("power", "absolute"):
            result = abs(self.sign) or NONNEGATIVE
        else:
            result = 0 if function == "log" or (function == "gamma" and self.sign != POSITIVE) else POSITIVE
        return Node(function, self, parameter, self.mask, result)


def variable(domain: Domain, bit: int) -> Node:
    """A variable, which keeps its domain in `left`."""
    return Node("variable", domain, None, 1 << bit, 0 if domain == "line" else POSITIVE)


def mask(x: Value) -> int:
    return x.mask if type(x) is Node else 0


def sign(x: Value) -> int:
    """The sign that `x` has wherever it is defined, as far as its form shows."""
    if type(x) is Node:
        return x.sign
    return POSITIVE if x > 0 else -POSITIVE if x < 0 else 0


def schedule(root: Value, bits: int) -> list[Node]:
    """The nodes under `root`, or a list of roots, that depend on these variables, each after its arguments."""
    found, pending = set(), list(root) if isinstance(root, list) else [root]
    while pending:
        node = pending.pop()
        if type(node) is Node and node.mask & bits and node not in found:
            found.add(node)
            pending += (node.left, node.right)
    return sorted(found, key=attrgetter("serial"))


def run(
    steps: list[Node], given: Mapping[Node, Value], functions: Mapping[str, Callable[..., Value]] = FUNCTIONS
) -> Value:
    """The value of the last of `steps`, with values of any kind of number given for some nodes."""
    values = dict(given)
    for node in steps:
        if node in values:
            continue
        left, right = node.left, node.right
        if node.op == "integral":  # one that had to wait for the outer variables
            values[node] = left.at(given)
        else:
            left = values.get(left, left) if type(left) is Node else left
            values[node] = functions[node.op](left, values.get(right, right) if type(right) is Node else right)
    return values[steps[-1]]


def substitute(root: Value, given: Mapping[Node, Value]) -> Value:
    steps = schedule(root, sum(node.mask for node in given if node.op == "variable"))
    return run(steps, given) if steps else root


def factors(root: Value, most: int = 1000, op: str = "mul") -> list[Value]:
    """The factors of `root`, or with "add" its terms."""
    found, pending = list[Value](), [root]
    while pending and len(found) < most:  # shared nodes could make the list exponentially long
        node = pending.pop()
        if type(node) is Node and node.op == op:
            pending += (node.left, node.right)
        else:
            found.append(node)
    return found + pending
