"""Integrands as graphs of operations on the variables of integration. All else in them is already a number."""

from __future__ import annotations

import itertools
from collections.abc import Mapping
from operator import attrgetter
from typing import Any, Literal, Protocol, TypeAlias, TypeGuard, final

from proofs_check.evaluation.functions import FUNCTIONS, NONNEGATIVE, POSITIVE, apply
from proofs_check.evaluation.scalars import (
    EXACT,
    Number,
    Varying,
    constant,
    exp,
    log,
    power,
    product,
    tidy,
    total,
)

Domain: TypeAlias = Literal["line", "positive", "unit"]  # the last is (0, 1)
_SERIALS = itertools.count()


class Unfinished(Protocol):
    """An integral or a series that waits for the values of outer variables."""

    def at(self, given: Mapping[Node, Number]) -> Number: ...


@final
class Node(Varying):
    """`op(*args)`, of which `left` is the first and `right` the last. `mask` has a bit for each of its variables."""

    __slots__ = ("args", "domain", "left", "mask", "op", "pending", "right", "serial", "sign")
    rank = 1

    def __init__(
        self,
        op: str,
        args: tuple[Number, ...],
        mask: int,
        sign: int,
        domain: Domain = "line",
        pending: Unfinished | None = None,
    ) -> None:
        self.op, self.args, self.mask, self.sign = op, args, mask, sign
        self.left, self.right = (args[0], args[-1]) if args else (0, 0)
        self.domain, self.pending = domain, pending  # of a "variable"; of an "integral"
        self.serial = next(_SERIALS)

    def __add__(self, other: Number) -> Number:
        if isinstance(other, EXACT):
            if not other:
                return self
        elif isinstance(other, Varying) and type(other) is not Node:
            return other + self
        a, b = self.sign, sign(other)
        both = 0 if a * b <= 0 else max(a, b) if a > 0 else min(a, b)
        return Node("add", (self, other), self.mask | mask(other), both)

    def __mul__(self, other: Number) -> Number:
        if isinstance(other, EXACT):
            if other == 1 or (not other and is_total(self)):  # 0 times what is undefined is undefined
                return self if other else 0
        elif isinstance(other, Varying) and type(other) is not Node:
            return other * self
        elif other is self:
            return self._power(2)
        both = self.sign * sign(other)
        return Node("mul", (self, other), self.mask | mask(other), both if both % 2 else both // 2)

    def compared(self) -> int:
        return self.sign // POSITIVE if abs(self.sign) == POSITIVE else super().compared()

    def apply(self, name: str, *arguments: Number) -> Number:
        if name == "pow":
            return self._power(arguments[1])
        if name in ("rate", "abs") and self.sign == POSITIVE:
            return self
        scaled = self.left if name == "exp" and self.op == "mul" and not mask(self.right) else None
        if is_node(scaled, "log") and sign(scaled.left) == POSITIVE:
            return power(scaled.left, self.right)
        if name == "log" and self.op == "exp":
            return self.left
        if name == "log" and self.op == "pow" and sign(self.left) == POSITIVE:
            return log(self.left) * self.right
        if name == "log" and (few := self._positive_factors(40)):
            return total([log(factor) for factor in few])
        bits = 0
        for argument in arguments:
            bits |= mask(argument)
        return Node(name, arguments, bits, FUNCTIONS[name].sign(*map(sign, arguments)))

    def _positive_factors(self, most: int) -> list[Number]:
        few = factors(self, most + 2) if self.op == "mul" else []
        return few if len(few) <= most and all(sign(factor) == POSITIVE for factor in few) else []

    def _power(self, exponent: Number) -> Number:
        if self.op == "pow" and sign(self.left) == POSITIVE:
            return power(self.left, self.right * exponent)
        if self.op == "exp":
            return exp(self.left * exponent)
        if few := self._positive_factors(6):
            return product([power(factor, exponent) for factor in few])
        odd = type(n := tidy(exponent)) is int and n % 2
        return Node("pow", (self, exponent), self.mask, self.sign if odd else abs(self.sign) or NONNEGATIVE)


def variable(domain: Domain, bit: int) -> Node:
    return Node("variable", (), 1 << bit, 0 if domain == "line" else POSITIVE, domain)


def is_node(x: object, op: str) -> TypeGuard[Node]:
    return type(x) is Node and x.op == op


def mask(x: Number) -> int:
    return x.mask if type(x) is Node else 0


def sign(x: Number) -> int:
    """The sign that `x` has wherever it is defined, as far as its form shows."""
    if type(x) is Node:
        return x.sign
    x = constant(x)
    return POSITIVE if x > 0 else -POSITIVE if x < 0 else 0


def schedule(root: Number | list[Node], bits: int) -> list[Node]:
    """The nodes under `root`, or a list of roots, that depend on these variables, each after its arguments."""
    found, pending = set[Node](), list[Number](root) if isinstance(root, list) else [root]
    while pending:
        node = pending.pop()
        if type(node) is Node and node.mask & bits and node not in found:
            found.add(node)
            pending += node.args
    return sorted(found, key=attrgetter("serial"))


def is_total(f: Number) -> bool:
    """Whether the form of a number shows that it is defined for all values of its variables."""
    return all(
        node.op in ("variable", "add", "mul", "exp", "abs", "step", "sin", "cos", "atan", "erf")
        or (node.op in ("pow", "log", "gamma") and sign(node.left) == POSITIVE)
        or (node.op == "pow" and type(node.right) is int and node.right > 0)
        for node in schedule(f, mask(f))
    )


def cost(steps: list[Node]) -> int:
    """The work of running these steps once, as a `Budget` counts it."""
    return 3 + sum(FUNCTIONS[step.op].cost if step.op in FUNCTIONS else 1 for step in steps)


def run(steps: list[Node], given: Mapping[Node, Number], **replaced: Any) -> Number:
    """The value of the last of `steps`, with values of any kind of number given for some nodes."""
    values = dict(given)
    for node in steps:
        if node in values:
            continue
        if node.pending:
            values[node] = node.pending.at(given)
            continue
        arguments = [values.get(a, a) if type(a) is Node else a for a in node.args]
        values[node] = replaced[node.op](*arguments) if node.op in replaced else apply(node.op, *arguments)
    return values[steps[-1]]


def substitute(root: Number, given: Mapping[Node, Number]) -> Number:
    steps = schedule(root, sum(node.mask for node in given if node.op == "variable"))
    return run(steps, given) if steps else root


def factors(root: Number, most: int = 1000, op: str = "mul") -> list[Number]:
    """The factors of `root`, or with "add" its terms."""
    found, pending = list[Number](), [root]
    while pending and len(found) < most:  # shared nodes could make the list exponentially long
        node = pending.pop()
        if type(node) is Node and node.op == op:
            pending += node.args
        else:
            found.append(node)
    return found + pending
