"""Changes of variable that remove a singularity at t = 0, or move it to infinity.

Each part of a graph is written as tᵃ · exp(e) · g, with the first two factors drawn out of sums, powers and logarithms.
That is valid for t > 0. Where t is then exp(u) or sᵠ, no power or logarithm is taken of a ball around 0.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

from flint import arb, fmpq

from proofs_check.evaluation import graphs
from proofs_check.evaluation.functions import POSITIVE, apply
from proofs_check.evaluation.graphs import Node
from proofs_check.evaluation.scalars import EXACT, Exact, Number, exp, is_zero, log, power, tidy
from proofs_check.evaluation.tapes import Tape

_HIGHEST_ROOT = 12


class Factored(NamedTuple):
    a: Exact
    e: Number
    g: Number


def in_logarithm(f: Number, t: Node, u: Node) -> Number:
    """f dt/du, where t = exp(u)."""
    return _ChangeOfVariable(lambda a: exp(u * a), u, lambda e: Tape(e, [u])(arb(-6)) > 0).of(f, t, 1)


def in_root(f: Number, t: Node) -> Number | None:
    """f dt/ds, where t = sᵠ and q clears the denominators of all powers of t. `t` then stands for s."""
    plain = _ChangeOfVariable(lambda a: power(t, a), log(t), lambda _: False)
    unchanged = plain.of(f, t, 0)
    q = math.lcm(*(int(fmpq(a).q) for a in plain.powers))
    if q > _HIGHEST_ROOT or min(plain.powers) <= -1:
        return None
    if q == 1:
        return unchanged
    return _ChangeOfVariable(lambda a: power(t, a * q), q * log(t), lambda _: False).of(f, t, 1 - fmpq(1, q)) * q


class _ChangeOfVariable:
    """Rewrites a graph in a new variable. `grows` guesses an exponent's sign near 0; a wrong guess only costs time."""

    def __init__(self, power_of_t: Callable[[Exact], Number], log_t: Number, grows: Callable[[Number], bool]) -> None:
        self.power_of_t, self.log_t, self.grows = power_of_t, log_t, grows
        self.powers: dict[Exact, Number] = {0: 1}
        self.splits: dict[Node, Factored] = {}

    def of(self, f: Number, t: Node, extra: Exact) -> Number:
        """f · t^extra."""
        for node in graphs.schedule(f, t.mask):
            self.splits[node] = Factored(1, 0, 1) if node is t else self._step(node)
        a, e, g = self._split(f)
        return self._joined(a + extra, e, g)

    def _split(self, x: Number) -> Factored:
        return self.splits[x] if type(x) is Node else Factored(0, 0, x)

    def _joined(self, a: Exact, e: Number, g: Number) -> Number:
        if (a := tidy(a)) not in self.powers:
            self.powers[a] = self.power_of_t(a)
        return self.powers[a] * exp(e) * g

    def _step(self, node: Node) -> Factored:
        (a, e, g), (b, f, h) = self._split(node.left), self._split(node.right)
        match node.op:
            case "mul":
                return Factored(a + b, e + f, g * h)
            case "add":
                return self._exponential_less_one(node) or self._sum(Factored(a, e, g), Factored(b, f, h))
            case "pow" if isinstance(h, EXACT):
                return Factored(a * h, e * h, power(g, h))
            case "pow":
                return Factored(0, (self.log_t * a + e) * h, power(g, h))
            case "exp" if a < 0 or not is_zero(e):
                return Factored(0, self._joined(a, e, g), 1)
            case "gamma" if a < 0 and graphs.sign(node.left) == POSITIVE:
                return Factored(0, apply("loggamma", self._joined(a, e, g)), 1)
            case "log":
                return Factored(0, 0, self.log_t * a + e + log(g))
            case "abs" | "rate":
                return Factored(a, e, apply(node.op, g, *node.args[1:]))
        return Factored(0, 0, apply(node.op, *(self._joined(*self._split(argument)) for argument in node.args)))

    def _sum(self, x: Factored, y: Factored) -> Factored:
        if x.e is y.e or (is_zero(x.e) and is_zero(y.e)):
            a = min(x.a, y.a)
            return Factored(a, x.e, self._joined(x.a - a, 0, x.g) + self._joined(y.a - a, 0, y.g))
        x, y = (y, x) if self.grows(y.e - x.e) else (x, y)
        return Factored(x.a, x.e, x.g + self._joined(y.a - x.a, y.e - x.e, y.g))

    def _exponential_less_one(self, node: Node) -> Factored | None:
        """c · exp(v) − c as c · v · ₁F₁(1; 2; v), where v vanishes."""
        if type(node.left) is not Node or not isinstance(node.right, EXACT):
            return None
        inner, c = node.left.args if node.left.op == "mul" else (node.left, 1)
        if not (isinstance(c, EXACT) and c == -node.right and graphs.is_node(inner, "exp")):
            return None
        v = self._split(inner.left)
        return v._replace(g=c * v.g * apply("hyp1f1", 1, 2, self._joined(*v))) if v.a > 0 and is_zero(v.e) else None
