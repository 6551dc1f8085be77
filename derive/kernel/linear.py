"""Checking a Farkas certificate: a comparison follows from others if it is a weighted sum of them."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from types import MappingProxyType

from derive.kernel.terms import Refused, Term, memoised, term

ONE = term(1)


@memoised
def linear_form(t: Term) -> Mapping[Term, Fraction]:
    """The nonzero coefficient of each atom of `t`, with the constant under `ONE`."""
    form = {t: Fraction(1)}
    if t.op == "num":
        form = {ONE: t.data}
    elif t.op == "add":
        form = _total((linear_form(part), Fraction(1)) for part in t.args)
    elif t.op == "mul":
        constant, others = Fraction(1), []
        for factor in map(linear_form, t.args):
            if factor.keys() <= {ONE}:
                constant *= factor.get(ONE, 0)
            else:
                others.append(factor)
        if len(others) < 2:
            form = _total([(others[0] if others else linear_form(ONE), constant)])
    elif t.op == "pow" and t.args[1] is term(-1) and t.args[0].op == "num" and t.args[0].data:
        form = {ONE: 1 / t.args[0].data}
    return MappingProxyType({atom: coefficient for atom, coefficient in form.items() if coefficient})


def _total(forms: Iterable[tuple[Mapping[Term, Fraction], Fraction]]) -> dict[Term, Fraction]:
    total: dict[Term, Fraction] = {}
    for form, weight in forms:
        for atom, coefficient in form.items():
            share = coefficient if weight == 1 else weight * coefficient
            total[atom] = total[atom] + share if atom in total else share
    return total


def _gap(comparison: Term) -> Mapping[Term, Fraction]:
    """Its right side, less its left."""
    if comparison.op not in ("lt", "le", "eq") or comparison.args[0].sort != "value":
        raise Refused(f"{comparison} does not compare two numbers")
    return linear_form(comparison.args[1] - comparison.args[0])


def is_combination(goal: Term, weighted: tuple[tuple[Term, Fraction], ...]) -> bool:
    """Whether the comparison `goal` follows by adding the premises with these weights, and a constant."""
    rest = _total([(_gap(goal), Fraction(1)), *((_gap(premise), -weight) for premise, weight in weighted)])
    slack = rest.pop(ONE, 0)
    inequalities = [(premise, weight) for premise, weight in weighted if premise.op != "eq"]
    if any(rest.values()) or slack < 0 or any(weight <= 0 for _, weight in inequalities):
        return False
    if goal.op == "eq":
        return not slack and not inequalities
    return goal.op == "le" or slack > 0 or any(premise.op == "lt" for premise, _ in inequalities)
