"""The rules that expand a function at an end of its domain, filed by function."""

from dataclasses import dataclass

from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.notation import variable
from derive.kernel.terms import Term, fresh, term
from derive.kernel.theorem import Theorem
from derive.order import order
from derive.proposers.proofs import axiom, cut
from derive.tactics.nearby.neighbourhood import Neighbourhood

_x = fresh("x")
_ENDS: dict[Term, tuple[Term | None, int]] = {  # a rule's argument: its finite limit, and the side that it lies on
    _x: (None, 1),
    _x + variable("a"): (None, 1),
    -_x: (None, -1),
    1 / _x: (term(0), 1),
    1 - 1 / _x: (term(1), -1),
    -1 + 1 / _x: (term(-1), 1),
}


@dataclass(frozen=True)
class DomainEnd:
    rule: rules.Rule
    parameters: tuple[Term, ...]
    point: Term | None  # None for ±∞
    side: int

    def distance(self, u: Term) -> Term:
        """What is positive if u lies on the side of this edge."""
        gap = u - self.point if self.point is not None and self.point.data else u
        return gap if self.side > 0 else -gap

    def large(self, u: Term) -> Term:
        """The rule's variable, which tends to ∞, when its function is taken at u."""
        return self.distance(u) if self.point is None else 1 / self.distance(u)

    def fitted(self, near: Neighbourhood, t: Term) -> Theorem | None:
        """The rule at the parameters of `t`, if they meet its hypotheses."""
        pairs = list(zip(self.parameters, t.args, strict=False))
        if any(own.op != "var" and own is not given for own, given in pairs):
            return None
        theorem, proofs = kernel.instantiate(axiom(self.rule), [pair for pair in pairs if pair[0].op == "var"]), []
        for hypothesis in sorted(theorem.hypotheses, key=order):
            if (proof := near.prover.glance(near.outer, hypothesis)) is None:
                return None
            proofs.append(proof)
        return cut(theorem, proofs)


def _edges() -> dict[str, list[DomainEnd]]:
    edges: dict[str, list[DomainEnd]] = {}
    for rule in rules.limits.EXPANSIONS:
        function = rule.statement.args[0].args[1][_x].args[0].args[0]
        *parameters, argument = function.args[0].args if function.op == "log" else function.args
        edges.setdefault(function.op, []).append(DomainEnd(rule, tuple(parameters), *_ENDS[argument]))
    return edges


EDGES = _edges()
