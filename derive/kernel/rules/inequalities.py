"""Inequalities: tangent lines, the mean value theorem, and those of Cauchy and Schwarz, Jensen and Gibbs."""

from collections.abc import Callable

from derive.kernel.notation import *
from derive.kernel.rules.rule import Rule, rule
from derive.kernel.rules.variables import J, U, a, b, c, e, f, h, i, r, w, x, y
from derive.kernel.terms import Term, function, term

log_tangent = rule("log_tangent", "log lies below its tangent at 1", log(x) < x - 1, x > 0, Ne(x, 1))
log_tangent_weakly = rule("log_tangent_weakly", "log never lies above its tangent at 1", log(x) <= x - 1, x > 0)
log_keeps_order = rule(
    "log_keeps_order", "log increases", And(Eq(x < y, log(x) < log(y)), Eq(x <= y, log(x) <= log(y))), x > 0, y > 0
)


def _mean_value(name: str, region: Term, start: Term, end: Term, *hypotheses: Term) -> list[Rule]:
    ends = Eq(Limit(start, f), c), Eq(Limit(end, f), e)
    return [
        rule(
            f"{verb}_{name}",
            f"A function whose derivative is {words}, from one end of an interval to the other",
            less(c, e),
            ForAll(region, function(x, less(term(0), Derivative(x, f)))),
            *ends,
            *hypotheses,
        )
        for verb, words, less in (("rises", "positive", Term.__lt__), ("never_falls", "not negative", Term.__le__))
    ]


rises_between, never_falls_between = _mean_value("between", Between(a, b), FromAbove(a), FromBelow(b), a < b)
rises_above, never_falls_above = _mean_value("above", Above(a), FromAbove(a), upward)
rises_below, never_falls_below = _mean_value("below", Below(b), downward, FromBelow(b))
continuous_from_above, continuous_from_below = (
    rule(
        f"continuous_{side.op}",
        "What has a derivative is continuous",
        Eq(Limit(side, f), f[x]),
        Eq(Derivative(x, f), a),
    )
    for side in (FromAbove(x), FromBelow(x))
)

(u,) = families("u")
mean_positive = rule(
    "mean_positive",
    "A weighted sum of positive numbers",
    Sum(J, lambda j: w[j] * u[j]) > 0,
    ForAll(J, lambda j: And(w[j] >= 0, u[j] > 0)),
    Sum(J, w) > 0,
)
term_at_most_sum = rule(
    "term_at_most_sum",
    "A term of a sum with no negative term",
    f[i] <= Sum(J, f),
    In(i, J),
    ForAll(J, lambda j: f[j] >= 0),
)


def _of_totals(kind: str, Over: Callable[..., Term], domain: Term) -> list[Rule]:
    def inequality(name: str, words: str, statement: Term, totals: list[Term], *hypotheses: Term) -> Rule:
        converge = [Converges(total) for total in totals if total.partial]
        return rule(f"{name}_{kind}", f"{words}, for {kind}s", statement, *hypotheses, *converge)

    F, H, C = Over(domain, f), Over(domain, h), Over(domain, u)
    mass, moment = Over(domain, w), Over(domain, lambda j: w[j] * u[j])
    weights, positive = (ForAll(domain, lambda j: w[j] >= 0), mass > 0), ForAll(domain, lambda j: u[j] > 0)

    def jensen(name: str, words: str, convex: Callable[[Term], Term], *hypotheses: Term) -> Rule:
        total = Over(domain, lambda j: w[j] * convex(u[j]))
        statement = mass * convex(moment / mass) <= total
        return inequality(
            f"jensen_{name}",
            f"Jensen's inequality for {words}",
            statement,
            [mass, moment, total],
            *weights,
            *hypotheses,
        )

    return [
        inequality(
            "cauchy_schwarz",
            "The Cauchy–Schwarz inequality",
            C**2 <= F * H,
            [F, H, C],
            ForAll(domain, lambda j: And(f[j] >= 0, h[j] >= 0, u[j] ** 2 <= f[j] * h[j])),
        ),
        jensen("log", "−log", lambda x: -log(x), positive),
        jensen("exp", "exp", exp),
        jensen("power", "a convex power", lambda x: x**r, positive, Or(r >= 1, r <= 0)),
        jensen("root", "a concave power", lambda x: -(x**r), positive, r >= 0, r <= 1),
    ]


cauchy_schwarz_sum, jensen_log_sum, jensen_exp_sum, jensen_power_sum, jensen_root_sum = _of_totals("sum", Sum, J)
cauchy_schwarz_integral, jensen_log_integral, jensen_exp_integral, jensen_power_integral, jensen_root_integral = (
    _of_totals("integral", Integral, U)
)
