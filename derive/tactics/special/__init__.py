"""Identities of the special functions. Each use is rewritten towards a simpler one, or towards its neighbours."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.notation import Eq, Not, cos, sin
from derive.kernel.terms import Refused, Term, subterms, term
from derive.kernel.theorem import Theorem
from derive.matching import heads
from derive.order import order
from derive.proof.citing import at
from derive.proof.rewriting import innermost
from derive.proof.scope import Scope, chained
from derive.proof.simplify import simplify
from derive.proposers.algebra import Algebra, with_algebra
from derive.proposers.definedness import Stuck
from derive.proposers.proofs import forced
from derive.tactics.instances import cited
from derive.tactics.prover import Prover
from derive.tactics.special import gammas, hypergeometric, trigonometry
from derive.tactics.special.reading import ArgumentReader, Rewrites

_REWRITES: dict[str, Callable[[ArgumentReader, Term], Rewrites]] = {
    "gamma": gammas.gamma,
    "polygamma": gammas.polygamma,
    "erf": gammas.erf,
    "lowergamma": gammas.lowergamma,
    "betainc": gammas.betainc,
    "besselk": gammas.besselk,
    "hyp1f1": hypergeometric.kummer,
    "hyp2f1": hypergeometric.gauss,
    "sin": trigonometry.circular,
    "cos": trigonometry.circular,
    "asin": trigonometry.inverse,
    "atan": trigonometry.inverse,
}
_RANGES = {
    "erf": rules.erf_range,
    "sin": rules.sin_range,
    "cos": rules.cos_range,
    "asin": rules.asin_range,
    "atan": rules.atan_range,
    "lowergamma": rules.lowergamma_range,
}
_MOST_REWRITES, _MOST_ROUNDS = 400, 4


def applies(t: Term) -> bool:
    return not heads(t).isdisjoint(_REWRITES)


def rewritten(prover: Prover, scope: Scope, t: Term) -> Theorem | None:
    """t = the same, with values for special functions and with their recurrences used."""
    return _Rewriting(prover, [t], compared=False).everywhere(scope, t)


def equal(prover: Prover, scope: Scope, a: Term, b: Term) -> Theorem:
    """a = b, once their special functions are in a common form."""
    step = kernel.reflexive(Eq(a, b))
    given = [known.conclusion for known in scope.theorems if known.step == "assume" and known.conclusion.op == "eq"]
    for _ in range(_MOST_ROUNDS):
        rewriting = _Rewriting(prover, [*given, step.sides[1]], compared=True)
        if (further := rewriting.everywhere(scope, step.sides[1])) is None:
            break
        step = chained(step, further)
        scope = prover.with_signs(scope, step.sides[1])
    else:
        raise Refused("the special functions find no common form")
    goal, proof = step.sides[1], None
    if {"sin", "cos"} & heads(goal):
        with suppress(Refused):
            proof = _by_pythagoras(prover, scope, *goal.args)
    if proof is None and goal is step.sides[0]:
        for zero in rewriting.questions[:1]:
            return scope.by_cases(zero, lambda case: equal(prover, case, a, b))
        raise Refused("no identity of a special function applies")
    return kernel.transport(kernel.symmetric(step), proof or prover.prove(scope, goal))


def with_bounds(prover: Prover, scope: Scope, *terms: Term) -> Scope:
    """The scope, with the range of each bounded function in the terms."""
    for part in dict.fromkeys(part for t in terms for part in subterms(t) if part.op in _RANGES):
        if not (part.loose or part.partial):
            with suppress(Refused):
                values = dict(zip("xa", part.args[::-1], strict=False))
                scope = scope.knowing(cited(prover, scope, _RANGES[part.op], **values))
    return scope


class _Rewriting:
    def __init__(self, prover: Prover, terms: Sequence[Term], compared: bool) -> None:
        self.prover, self.terms, self.compared = prover, terms, compared
        self._readers: dict[Scope, ArgumentReader] = {}
        self._done: dict[tuple[Scope, Term], Theorem | None] = {}
        self.questions: list[Term] = []  # each a variable that is 0, in the one case that an identity leaves out
        self.everywhere = innermost(self._convert, applies)

    def _convert(self, scope: Scope, t: Term) -> Theorem | None:
        if t.op not in _REWRITES or t.partial or len(self._done) > _MOST_REWRITES:
            return None
        if (scope, t) not in self._done:
            self.prover.keep_time()
            self._done[scope, t] = None  # also stops a circle of rewrites
            if step := self._step(scope, t):
                step = chained(step, simplify(self.prover.with_signs(scope, step.sides[1]), step.sides[1]))
                further = self.everywhere(scope, step.sides[1])
                self._done[scope, t] = chained(step, further) if further else step
        return self._done[scope, t]

    def _step(self, scope: Scope, t: Term) -> Theorem | None:
        if scope not in self._readers:
            self._readers[scope] = ArgumentReader(scope, self.terms, self.compared)
        with suppress(Refused):
            for source in _REWRITES[t.op](self._readers[scope], t):
                try:
                    known = cited(self.prover, scope, at(source))
                except Stuck as stuck:
                    self._ask(scope, stuck.missing)
                    continue
                for link in known.conclusion.args if known.conclusion.op == "and" else [known.conclusion]:
                    with suppress(Refused):
                        return chained(self._alike(scope, t, link.args[0]), forced(link, known))
        return None

    def _ask(self, scope: Scope, missing: Term) -> None:
        if missing.op == "lt" or (missing.op == "not" and missing.args[0].op == "eq"):
            for zero in (Eq(x, 0) for x in sorted(missing.free, key=order) if not x.arity):
                if not scope.holds(zero) and self.prover.glance(scope.given(Not(zero)), missing):
                    self.questions.append(zero)

    def _alike(self, scope: Scope, t: Term, other: Term) -> Theorem:
        """That two uses of one function are equal."""
        if t.op == "hyp2f1" and not self._readers[scope].same(t.args[:1], other.args[:1]):
            swapped = cited(self.prover, scope, rules.hyp2f1_symmetric, **dict(zip("abcz", t.args, strict=True)))
            return chained(swapped, scope.algebra(swapped.sides[1], other))
        if t.op in ("asin", "atan") and (inside := self.everywhere(scope, other.args[0])):
            plainer = kernel.congruent(other, 0, inside)
            return chained(self._by_algebra(scope, t, plainer.sides[1]), kernel.symmetric(plainer))
        return self._by_algebra(scope, t, other)

    def _by_algebra(self, scope: Scope, t: Term, other: Term) -> Theorem:
        return kernel.reflexive(t) if t is other else self.prover.with_signs(scope, t, other).algebra(t, other)


def _by_pythagoras(prover: Prover, scope: Scope, a: Term, b: Term) -> Theorem:
    """a = b, if a − b is a combination of terms sin² x + cos² x − 1."""

    def multiples(forms: Algebra) -> list[tuple[Term, Term]]:
        laws, gap, found = forms.laws, forms.tidy(forms.form(scope.facts.resolved(a - b))), []
        top = gap.top
        for x in dict.fromkeys(atom.args[0] for atom in laws.within(top) if atom.op in ("sin", "cos")):
            quotient, top = divmod(top, forms.form(sin(x) ** 2 + cos(x) ** 2 - 1).top)
            found.append((x, laws.term(laws.whole(quotient) * laws.whole(gap.bottom) ** -1)))
        if not top.is_zero():
            raise Refused("the sides differ by more than sin² + cos² − 1")
        return found

    step = kernel.reflexive(b)  # from b plus the multiples, to b
    for x, multiple in with_algebra(scope.facts, multiples):
        one = cited(prover, scope, rules.pythagoras, x=x)
        zero = kernel.linear(Eq(one.sides[0] - 1, 0), [(one, 1)])
        more = step.sides[0] + multiple * zero.sides[0]
        dropped = kernel.congruent(more, 1, kernel.congruent(more.args[1], 1, zero))
        step = chained(dropped, kernel.polynomial(step.sides[0] + multiple * term(0), step.sides[0]), step)
    return chained(prover.with_signs(scope, step.sides[0]).algebra(a, step.sides[0]), step)
