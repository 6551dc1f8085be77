"""Simplifying: the kernel's normal form, written plainly, and checked by `algebra` like any other guess."""

from math import ceil, floor

from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.terms import Refused, Term, subterms
from derive.kernel.theorem import Theorem
from derive.language import Gamma, Ne, term
from derive.matching import heads
from derive.proof.citing import at
from derive.proof.closing import show
from derive.proof.plain_forms import PlainForms
from derive.proof.rewriting import Tactic, innermost, outermost
from derive.proof.scope import Scope, chained
from derive.proposers.algebra import Algebra, with_algebra
from derive.proposers.formulas import SETS
from derive.proposers.ratios import constant_of, fraction

_MOST_GAMMA_STEPS = 200


def simplify(scope: Scope, t: Term, *sources: Term) -> Theorem:
    """`t` = its plain form, for a number that holds no integral. Sums in `sources` are kept whole where they help.

    >>> from derive.language import exp, log, variables
    >>> a, x = variables("a x")
    >>> simplify(Scope().given(x > 0), x * exp(a * log(x))).sides[1]
    x^(a+1)
    """
    step = _bases_signed(scope, t) or kernel.reflexive(t)
    return chained(step, _written(scope, step.sides[1], *sources))


def _signed_base(scope: Scope, t: Term) -> Theorem | None:
    """Rewrite the base of a power, or the argument of a logarithm, if that shows it to be positive."""
    if t.op not in ("pow", "log") or scope.holds(Ne(t.args[0], 0)) or (t.op == "pow" and _is_natural(t.args[1])):
        return None
    step = _written(scope, t.args[0])
    return kernel.congruent(t, 0, step) if scope.holds(Ne(step.sides[1], 0)) else None


def _is_natural(t: Term) -> bool:
    return t.op == "num" and t.data >= 0 and t.data.denominator == 1


_bases_signed = innermost(_signed_base, lambda t: t.sort == "value" and not heads(t).isdisjoint({"pow", "log"}))


def _written(scope: Scope, t: Term, *sources: Term) -> Theorem:
    resolved = scope.facts.resolved(t)
    try:
        plain = with_algebra(scope.facts, lambda forms: PlainForms(forms, resolved, *sources)(forms.form(resolved)))
        return kernel.reflexive(t) if plain is t else scope.algebra(t, plain)
    except Refused:
        return kernel.reflexive(t)


def _number(scope: Scope, t: Term) -> Theorem | None:
    return simplify(scope, t) if t.sort == "value" and not t.partial and t.op not in SETS else None


simplified = Tactic("algebra", outermost(_number))


def plain_form(scope: Scope, t: Term) -> Term:
    """What `simplified` makes of a term."""
    step = simplified.convert(scope, t)
    return t if step is None else step.sides[1]


def _offset(forms: Algebra, t: Term) -> tuple[Term, int]:
    """A number as its remainder and a whole number: the remainder's constant is in [0, 1), or (0, 1] if it is all."""
    form = forms.tidy(forms.form(forms.facts.resolved(t)))
    constant = fraction((form.top // form.bottom)[(0,) * forms.laws.ring.nvars()])
    whole = floor(constant) if constant_of(form) is None else ceil(constant) - 1
    return forms.laws.term(form - forms.laws.number(whole)), whole


def _offset_in(scope: Scope, t: Term) -> tuple[Term, int]:
    return with_algebra(scope.facts, lambda forms: _offset(forms, t))


def _recurrence(scope: Scope, t: Term, steps: int) -> Theorem:
    """Γ(x) by Γ(x − `steps`), or as far towards it as the argument is known to stay positive."""
    (x,), direction = t.args, 1 if steps > 0 else -1
    equations, factor, reached = list[Theorem](), term(1), x
    for place in range(1, abs(steps) + 1) if abs(steps) <= _MOST_GAMMA_STEPS else ():
        following = simplify(scope, x - direction * place).sides[1]
        lower = following if steps > 0 else reached
        if not scope.holds(lower > 0):
            break
        step = at(rules.gamma_step, x=lower)
        equations.insert(0 if steps > 0 else place, step.instance(scope, step.chosen, show))  # the lowest first
        factor, reached = factor * lower**direction, following
    for rule in (rules.gamma_one, rules.gamma_half):
        if _offset_in(scope, reached) == (rule.statement.args[0].args[0], 0):
            return scope.algebra(t, factor * rule.statement.args[1], [at(rule).instance(scope, {}, show), *equations])
    return scope.algebra(t, factor * Gamma(reached), equations) if equations else kernel.reflexive(t)


def _reducing(scope: Scope, t: Term, targets: dict[Term, int]) -> Theorem | None:
    def convert(inner: Scope, part: Term) -> Theorem | None:
        if part.op != "gamma" or part.partial:
            return None
        remainder, whole = _offset_in(inner, part.args[0])
        try:
            return _recurrence(inner, part, whole - targets.get(remainder, 0))
        except Refused:
            return None

    return innermost(convert, lambda part: "gamma" in heads(part))(scope, t)


gamma_reduce = Tactic("The recurrence of Γ", lambda scope, t: _reducing(scope, t, {}))


def tidied(scope: Scope, t: Term, *sources: Term) -> Theorem:
    """`simplify`, once Γ is evaluated at integers and halves, and each Γ(x + n) is put by the lowest of its kind."""
    lowest: dict[Term, int] = {}
    for part in subterms(t):
        if part.op == "gamma" and not part.loose:
            remainder, whole = _offset_in(scope, part.args[0])
            if remainder.op != "num":
                lowest[remainder] = min(whole, lowest.get(remainder, whole))
    step = _reducing(scope, t, lowest) or kernel.reflexive(t)
    return chained(step, simplify(scope, step.sides[1], *sources))
