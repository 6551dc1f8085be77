"""Evaluating integrals: changes of variable lead to the Gaussian, gamma and beta integrals, and the kernel checks all.

>>> from derive.language import Integral, exp, positives, variables
>>> a, b = variables("a b")
>>> scope = Scope().given(a > 0).given(b > 0)
>>> evaluate(scope, Integral(positives, lambda v: v ** -(a + 1) * exp(-b / v))).sides[1]
Γ(a)/b^a
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.terms import Refused, Term, function, make, substitute, subterms
from derive.kernel.theorem import Theorem
from derive.language import Lambda, Ne, Not, positives, reals, term
from derive.lemma import Lemma
from derive.library.integrals import difference_of_tails, interval_reflected, log_increases, substitute_log
from derive.matching import heads
from derive.parts import factors_of, summands_in
from derive.proof.citing import Source, Value, at
from derive.proof.closing import cite
from derive.proof.rewriting import Conversion, Tactic, in_argument, innermost
from derive.proof.scope import Scope, chained
from derive.proof.simplify import gamma_reduce, simplified, simplify, tidied
from derive.tactics.integrands import Integrand, Standard, examine

__all__ = ["evaluate", "gamma_reduce", "integrated", "simplified"]

_INTERVALS = ("line", "above", "below", "between")


def evaluate(scope: Scope, integral: Term) -> Theorem:
    """`integral` = its value, for an integral over an interval with no other inside it. `Refused` says why not."""
    value = partial(_value, scope, may_take_logs=True)
    step = _written_out(integral)
    attempts = (lambda: _then(step, value), lambda: _then(_then(step, partial(_plainer, scope)), value))
    step = _first(scope, iter(attempts))
    return _then(step, lambda value: tidied(scope, value, integral))


def _innermost(scope: Scope, t: Term) -> Theorem | None:
    if not _is_over_interval(t):
        return None
    try:
        return _first(scope, iter([lambda: (_turned if t.args[1].partial else evaluate)(scope, t)]))
    except Refused:
        return None


def _is_over_interval(t: Term) -> bool:
    return t.op == "integral" and t.args[0].op in _INTERVALS


def _turned(scope: Scope, integral: Term) -> Theorem:
    """A double integral in the other order, once the inner variable is centred: x − y for x, given |x − y|."""
    inner = integral.args[1].args[0]
    if not _is_over_interval(inner) or inner.args[0].loose or inner.args[1].partial:
        raise Refused("only a double integral over a rectangle is turned")
    step = _inside(scope, integral, _centred)
    x, _ = scope.enter(integral.args[0])
    both = function(x, step.sides[1].args[1][x].args[1])
    step = chained(step, cite(scope, rules.tonelli, U=integral.args[0], V=inner.args[0], f=both))
    return _then(_then(step, lambda turned: _inside(scope, turned, evaluate)), partial(evaluate, scope))


def _inside(scope: Scope, integral: Term, convert: Conversion) -> Theorem:
    return in_argument(scope, integral, 1, convert) or kernel.reflexive(integral)


integrated = Tactic("Standard integrals", innermost(_innermost, lambda t: "integral" in heads(t)))


def _then(step: Theorem, convert: Callable[[Term], Theorem]) -> Theorem:
    return chained(step, convert(step.sides[1]))


def _first(scope: Scope, attempts: Iterator[Callable[[], Theorem]]) -> Theorem:
    """The first attempt that succeeds, or else the first refusal."""
    refusals, cited = [], len(scope.cited)
    for attempt in attempts:
        try:
            return attempt()
        except Refused as refusal:
            refusals.append(refusal)
            del scope.cited[cited:]
    raise refusals[0]


def _written_out(integral: Term) -> Theorem:
    """The integral, without the definitions that hide its variable."""
    calls = (t for t in subterms(integral) if t.op == "call" and t.loose and t.data.itself is None)
    names = frozenset(call.data for call in calls)
    return _then(kernel.unfold(integral, names), _written_out) if names else kernel.reflexive(integral)


def _plainer(scope: Scope, integral: Term) -> Theorem:
    """The integrand simplified, which can show the sign of a base such as 1 − x²."""
    step = _inside(scope, integral, simplify)
    if step.sides[1] is integral:
        raise Refused("the integrand is as simple as it gets")
    return step


def _through(scope: Scope, lemma: Lemma, solve: Callable[[Term], Theorem], **values: Value) -> Theorem:
    """Use a lemma whose first hypothesis is that another integral, which `solve` evaluates, is `s`."""
    other = solve(substitute(lemma.hypotheses[0].args[0], at(lemma, **values).chosen))
    return cite(scope, lemma, other, s=other.sides[1], **values)


def _value(scope: Scope, integral: Term, may_take_logs: bool = False) -> Theorem:
    return _first(scope, _routes(scope, integral, may_take_logs))


def _routes(scope: Scope, integral: Term, may_take_logs: bool) -> Iterator[Callable[[], Theorem]]:
    region, f = integral.args

    def through(source: Source, **values: Value) -> Callable[[], Theorem]:
        return lambda: _then(cite(scope, source, f=f, **values), partial(_value, scope))

    if (region is positives or region.op == "between") and (
        corner := examine(scope, integral, Integrand.corner)
    ) is not None:
        yield lambda: _split(scope, integral, corner)
    elif region is positives:
        yield lambda: _on_half_line(scope, integral)
    elif region.op == "line":
        yield lambda: _standard(scope, integral, examine(scope, integral, Integrand.gaussian))
        yield lambda: _by_halves(scope, integral)
    elif region.op == "above":
        yield through(rules.substitute_above, a=region.args[0])
    elif region.op == "below":
        yield through(rules.substitute_below, b=region.args[0])
    elif (growth := examine(scope, integral, Integrand.growth)) is not None:
        yield lambda: _then(_inside(scope, integral, simplify), lambda plain: _by_tails(scope, plain, growth))
    else:
        yield lambda: _stretched(scope, integral)
    yield lambda: _by_summands(scope, integral, may_take_logs)
    yield lambda: _term_by_term(scope, integral, may_take_logs)
    if may_take_logs:
        if region.op == "line":
            yield lambda: _through(scope, substitute_log, partial(_value, scope), f=f)
        elif region is positives:
            yield through(rules.substitute_exp)
            yield lambda: _in_shifted_logarithm(scope, integral)
        elif region.op == "above":
            yield through(rules.substitute_exp_above, a=region.args[0])
        elif region.op == "between" and region.args[0] is term(0):
            yield through(rules.substitute_exp_below, b=region.args[1])
        elif region.op == "between":
            yield lambda: _between_logarithms(scope, integral)


def _in_shifted_logarithm(scope: Scope, integral: Term) -> Theorem:
    """An integral over the half-line, in log(x + a)."""
    a = -examine(scope, integral, Integrand.centre)
    f = Lambda(lambda y: integral.args[1][y - a])
    value = _then(cite(scope, rules.substitute_exp_above, f=f, a=a), partial(_value, scope))
    shifted = chained(kernel.symmetric(cite(scope, rules.substitute_above, f=f, a=a)), value)
    return combination(scope, integral, [(term(1), shifted)])


def _between_logarithms(scope: Scope, integral: Term) -> Theorem:
    (a, b), f = integral.args[0].args, integral.args[1]
    ordered = scope.knowing(cite(scope, log_increases, a=a, b=b))
    return _then(cite(scope, rules.substitute_exp_between, f=f, a=a, b=b), partial(_value, ordered))


def _by_summands(scope: Scope, integral: Term, may_take_logs: bool) -> Theorem:
    """An integrand that is a sum: as it stands, or else by its exponentials."""
    region, f = integral.args
    x, _ = scope.enter(region)
    parts = summands_in(f[x], x)
    if len(parts) < 2:
        parts = examine(scope, integral, Integrand.summands)
    if len(parts) < 2:
        raise Refused("the integrand is not a sum")
    values = [_value(scope, make("integral", region, function(x, part)), may_take_logs) for part in parts]
    return combination(scope, integral, [(term(1), value) for value in values])


def _term_by_term(scope: Scope, integral: Term, may_take_logs: bool) -> Theorem:
    """An integrand that is a multiple of a sum over a symbolic range."""
    region, f = integral.args
    x, _ = scope.enter(region)
    factors = factors_of(f[x])
    total = next((factor for factor in factors if factor.op == "sum" and x in factor.args[1].free), None)
    if total is None:
        raise Refused("the integrand is not a sum")
    factors.remove(total)
    j, inner = scope.enter(total.args[0])
    each = function(x, make("mul", *factors, total.args[1][j]))
    value = _value(inner, make("integral", region, each), may_take_logs)
    values = {"U": region, "J": total.args[0], "f": function(j, each), "w": function(j, value.sides[1])}
    summed = cite(scope, rules.integral_of_sum, kernel.generalise(value, j, total.args[0]), **values)
    return combination(scope, integral, [(term(1), summed)])


def _on_half_line(scope: Scope, integral: Term) -> Theorem:
    return _standard(scope, integral, examine(scope, integral, Integrand.on_half_line))


def _standard(scope: Scope, integral: Term, parts: list[Standard]) -> Theorem:
    if not parts:  # the integrand is 0
        parts = [Standard(term(0), at(rules.gamma_integral, a=1, b=1))]
    return combination(scope, integral, [(part.coefficient, cite(scope, part.integral)) for part in parts])


def combination(scope: Scope, integral: Term, parts: Sequence[tuple[Term, Theorem]]) -> Theorem:
    """The value of an integral whose integrand is, by algebra, a linear combination of evaluated ones."""
    (c, total), *others = parts
    for e, other in others or [(term(0), total)]:
        (first, a), (second, b) = total.sides, other.sides
        values = {"U": integral.args[0], "c": c, "e": e, "f": first.args[1], "h": second.args[1], "a": a, "b": b}
        c, total = term(1), cite(scope, rules.integral_linear, total, other, **values)
    region, f = integral.args
    x, inner = scope.enter(region)
    alike = inner.algebra(f[x], total.sides[0].args[1][x])
    return chained(kernel.congruent_body(integral, kernel.generalise(alike, x, region)), total)


def _centred(scope: Scope, integral: Term) -> Theorem:
    """Move the centre of an integrand on the line to 0."""
    if integral.args[0] is not reals or (centre := examine(scope, integral, Integrand.centre)) is term(0):
        return kernel.reflexive(integral)
    return cite(scope, rules.substitute_affine, f=integral.args[1], a=centre, b=1)


def _by_halves(scope: Scope, integral: Term) -> Theorem:
    step = _then(_centred(scope, integral), lambda moved: cite(scope, rules.integral_halves, f=moved.args[1]))
    return _both(scope, step)


def _split(scope: Scope, integral: Term, corner: Term) -> Theorem:
    """Split the region where an absolute value has its corner."""
    region, f = integral.args
    if corner in region.args:
        raise Refused("the sign inside an absolute value is not known")
    if region is positives:
        return _both(scope, cite(scope, rules.integral_split, f=f, a=0, b=corner))
    return _both(scope, cite(scope, rules.interval_split, f=f, a=region.args[0], z=corner, b=region.args[1]))


def _both(scope: Scope, step: Theorem) -> Theorem:
    """Go on from a sum of two integrals to the sum of their values."""
    for side in (0, 1):
        halves = step.sides[1]
        step = chained(step, kernel.congruent(halves, side, _value(scope, halves.args[side])))
    return step


def _stretched(scope: Scope, integral: Term) -> Theorem:
    """Stretch an interval into the half-line, and simplify while it is still known where x lies."""
    a, b = integral.args[0].args
    step = cite(scope, rules.substitute_between, f=integral.args[1], a=a, b=b)
    u, inner = scope.enter(positives, "u")
    x = (a + b * u) / (1 + u)
    if scope.holds(a < b):
        gaps = (inner.algebra(x - a, (b - a) * u / (1 + u)), inner.algebra(b - x, (b - a) / (1 + u)))
        inner = inner.knowing(*(inner.knowing(gap).logic(gap.sides[0] > 0) for gap in gaps))
    plain = kernel.generalise(simplify(inner, step.sides[1].args[1][u]), u, positives)
    return _then(chained(step, kernel.congruent_body(step.sides[1], plain)), partial(_value, scope))


def _by_tails(scope: Scope, integral: Term, growth: Term) -> Theorem:
    """An interval's integral of an integrand with exp(`growth` x), from the side on which that decays."""
    (a, b), f = integral.args[0].args, integral.args[1]
    if scope.holds(growth < 0):
        tails = (cite(scope, rules.substitute_above, f=f, a=end) for end in (a, b))
        s, t = (_then(tail, partial(_on_half_line, scope)) for tail in tails)
        return cite(scope, difference_of_tails, s, t, f=f, a=a, b=b, s=s.sides[1], t=t.sides[1])
    if scope.holds(growth > 0):
        return _through(scope, interval_reflected, lambda t: _by_tails(scope, t, -growth), f=f, a=a, b=b)
    scope.logic(Ne(growth, 0))
    cases = {case: _by_tails(case, integral, growth) for case in map(scope.given, (growth < 0, Not(growth < 0)))}
    cases = {case: _then(step, partial(tidied, case)) for case, step in cases.items()}
    value = cases[scope.given(growth < 0)].sides[1]
    return scope.by_cases(growth < 0, lambda case: _then(cases[case], lambda found: case.algebra(found, value)))
