"""Theorem 2 for one design: the proved formula, with that design's strata put in."""

from functools import reduce

from derive.designs.design import Strata
from derive.kernel.terms import Term, fresh, make, rebuild, subterms
from derive.language import det, families, term, variable
from derive.minsun import model
from derive.minsun.closed_form import residual_by_strata, theorem_2
from derive.proof.scope import Scope
from derive.proof.simplify import plain_form
from derive.tactics.auto.steps import constant

THEOREMS = (theorem_2, residual_by_strata)
g, SS = families("g SS")
SSE = variable("SSE")


def marginal_likelihood(design: Strata) -> Term:
    """m(y|g), in g[j] for block j, SS[s] for stratum s, and SSE."""
    gamma = fresh("gamma")
    product = next(t for t in subterms(theorem_2.result) if t.op == "prod" and t.args[0] is model.Γ)
    factor, weighted = product.args[1][gamma], residual_by_strata.result.args[1][gamma]
    weight = weighted.args[0]  # that of A_γ in R
    assert weighted is weight * model.A(gamma)

    factors, squares = [], [SSE] * (design.residual_rank is not term(0))
    for s, stratum in enumerate(design.strata, 1):
        own = {model.total(gamma): reduce(Term.__add__, [g[j] for j in stratum.blocks])}
        factors.append(_put(factor, own | {model.dimension(gamma): stratum.rank}))
        squares.append(SS[s] * _put(weight, own))
    values = {
        product: make("mul", *factors),
        model.form(model.y, model.R): make("add", *squares),
        det(model.gram(model.o)): design.base_determinant,
        model.nu: plain_form(Scope(), design.n - design.base_rank),
    }
    return _put(theorem_2.result, values)


def _put(t: Term, values: dict[Term, Term]) -> Term:
    """`t`, with values for its largest parts that have one, and with arithmetic on numbers done."""
    if t in values or not t.args:
        return values.get(t, t)
    t = rebuild(t, [_put(a, values) for a in t.args])
    number = constant(t) if t.op == "mul" else None
    return t if number is None else term(number)
