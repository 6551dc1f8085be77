"""The search for a proof of an equation: simplify both sides, then try algebra, sums, induction and cases in turn."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from derive.functions import binomial
from derive.kernel import theorem as kernel
from derive.kernel.polynomials import whole_exponent
from derive.kernel.terms import Refused, Term, function, make, subterms
from derive.kernel.theorem import Theorem
from derive.language import Eq, exp, term
from derive.library.elementary import same_exponential, same_square
from derive.matching import heads
from derive.proof.citing import at, parts
from derive.proof.closing import cite, show
from derive.proof.rewriting import Conversion, Rewriter, innermost, outermost, rewritten
from derive.proof.scope import Scope, chained, from_premises
from derive.proposers.algebra import Algebra
from derive.proposers.formulas import negation
from derive.tactics import special
from derive.tactics.abstraction import by_abstraction
from derive.tactics.auto import ranges, rows
from derive.tactics.auto.functions import evaluated, is_zero, questions, row_ends
from derive.tactics.auto.induction import inductions
from derive.tactics.auto.signs import absurdity, with_sign, with_signs
from derive.tactics.auto.steps import GivenUp, canonical, closed_parts, constant, in_algebra, keep_time
from derive.tactics.instances import first_success
from derive.tactics.integrals import gamma_reduce
from derive.tactics.prover import Prover
from derive.tactics.series import swapped

MOST_GOALS, _MOST_ROUNDS = 400, 6


@dataclass(frozen=True)
class _Allowed:
    """What may still be tried on the way down to a goal."""

    splits: int = 12
    inductions: int = 2
    rearranging: bool = True


_ANYTHING = _Allowed()
_Attempt = Callable[[], Theorem]


class Identities:
    def __init__(self, prover: Prover) -> None:
        self.prover, self.goals = prover, 0

    def equal(self, scope: Scope, a: Term, b: Term, allowed: _Allowed = _ANYTHING) -> Theorem:
        self.goals += 1
        if self.goals > MOST_GOALS:
            raise GivenUp("the search used up the steps allowed")
        keep_time()
        with suppress(Refused):
            return scope.algebra(a, b)
        if allowed is _ANYTHING and (inside := _sums_as_numbers(Eq(a, b))):
            with suppress(Refused):
                return by_abstraction(scope, Eq(a, b), inside, _by_algebra)
        if (absurd := absurdity(scope)) is not None:
            return from_premises(Eq(a, b), (absurd,))
        scope = _with_boundaries(scope)
        given = _equations(scope)
        scope, steps = _simplified(scope, [a, b, *(side for equation in given for side in equation.sides)])
        pairs = zip(given, steps[2::2], steps[3::2], strict=True)
        using = [chained(kernel.symmetric(left), equation, right) for equation, left, right in pairs]
        a, b = steps[0].sides[1], steps[1].sides[1]
        failure = None
        for attempt in self._attempts(scope, a, b, using, allowed):
            try:
                return chained(steps[0], attempt(), kernel.symmetric(steps[1]))
            except Refused as refusal:
                failure = failure or refusal
        assert failure is not None
        raise failure

    def _attempts(self, scope: Scope, a: Term, b: Term, using: list[Theorem], allowed: _Allowed) -> Iterator[_Attempt]:
        yield partial(scope.algebra, a, b)
        for equations in (using, using[::-1])[: min(len(using), 2)]:
            yield partial(scope.algebra, a, b, equations)
        if scope.holds(Eq(a, b)):
            yield partial(scope.logic, Eq(a, b))
        for equation in using:
            yield partial(_as_multiple, scope, a, b, equation)
        if special.applies(Eq(a, b)):
            yield partial(special.equal, self.prover, scope, a, b)
        if swaps := ranges.other_orders(scope, a - b):
            yield partial(scope.algebra, a, b, [*swaps, *using])
        has_ranges = bool(ranges.ranges_in([a, b]))
        if has_ranges and allowed.rearranging:
            yield from self._rearrangements(scope, a, b, replace(allowed, inductions=0, rearranging=False))
        question = next(questions(scope, [a, b]), None) if allowed.splits else None
        for answer in (question, negation(question)) if question is not None and "pow" in heads(question) else ():
            if known := self.prover.glance(scope, answer):
                yield partial(self.equal, scope.knowing(known), a, b, replace(allowed, splits=allowed.splits - 1))
                return
        if allowed.inductions and (has_ranges or question is None) and question not in row_ends([a, b]):
            fewer = replace(allowed, inductions=allowed.inductions - 1)
            yield from inductions(scope, Eq(a, b), partial(self._in_induction, fewer))
        if question is not None:
            fewer = replace(allowed, splits=allowed.splits - 1)
            yield lambda: scope.by_cases(question, lambda case: self.equal(case, a, b, fewer))
        else:
            yield from _through_a_function(scope, a, b)

    # Sums and products

    def _rearrangements(self, scope: Scope, a: Term, b: Term, allowed: _Allowed) -> Iterator[_Attempt]:
        def after(step: Theorem) -> Theorem:
            zero = chained(step, self.equal(scope, step.sides[1], term(0), allowed))
            return _from_difference(scope, a, b, zero)

        difference = a - b
        found = [t for t in closed_parts([difference], "sum", "prod") if ranges.is_ranged(t)]
        for domain in dict.fromkeys(t.args[0] for t in found if t.op == "sum"):
            yield lambda: after(self._merged(scope, difference, domain, allowed))  # noqa: B023
        if step := outermost(ranges.with_plain_subscripts)(scope, difference):
            yield partial(after, step)
        for t in found[:2] if len(found) > 1 else ():
            target = next(other.args[0] for other in found if other is not t)
            with suppress(Refused):
                for step in filter(None, [*ranges.reindexings(scope, t, target), swapped(scope, t)]):
                    yield partial(after, rewritten(scope, difference, step))

    def _merged(self, scope: Scope, t: Term, domain: Term, allowed: _Allowed) -> Theorem:
        """`t`, with its sums over `domain` made one, if that one's terms are all the same."""
        sums = [s for s in _outermost_sums(t) if canonical(scope, s.args[0]) is canonical(scope, domain)]
        zeros = dict.fromkeys(sums, term(0))
        rest, (j, inner) = _replaced(t, zeros), scope.enter(domain, "j")
        summand = make("add", *((_replaced(t, zeros | {s: term(1)}) - rest) * s.args[1][j] for s in sums))
        total = make("sum", domain, function(j, summand))
        merged = scope.algebra(t, total + rest)
        each = canonical(with_signs(inner, [summand]), summand)
        if j in each.free:
            each = -rest / (domain.args[1] - domain.args[0] + 1) if canonical(scope, rest) is not term(0) else term(0)
        same = self.equal(inner, summand, each, replace(allowed, rearranging=True))
        step = kernel.congruent_body(total, kernel.generalise(same, j, domain))
        return chained(merged, kernel.congruent(total + rest, 0, step))

    def _in_induction(self, allowed: _Allowed, scope: Scope, goal: Term) -> Theorem:
        """A case of an induction. In a step between special functions, both sides must change by the same amount."""
        (a, b), before = goal.args, scope.theorems[-1].conclusion if scope.theorems else goal
        if before.op == "eq" and before.args[0].op == a.op and not heads(before).isdisjoint(("betainc", "lowergamma")):
            with suppress(Refused):
                change = self.equal(scope, a - before.args[0], b - before.args[1], allowed)
                return scope.knowing(change).logic(goal)
        return self.equal(scope, a, b, allowed)

    def by_induction(self, scope: Scope, goal: Term) -> Theorem:
        """An inequality with a product over a range, whose last factor is taken apart at each step."""

        def prove(case: Scope, formula: Term) -> Theorem:
            case, (step, *_) = _simplified(case, [formula, case.theorems[-1].conclusion])
            for t in closed_parts([step.sides[1]], "range"):  # as the hypothesis writes it
                step = chained(step, rewritten(case, step.sides[1], case.algebra(t, canonical(case, t))))
            parts = [t for t in closed_parts([step.sides[1]], "sum", "prod", "apply") if not t.arity]
            proof = by_abstraction(case, step.sides[1], parts, self.prover.prove)
            return kernel.transport(kernel.symmetric(step), proof)

        return first_success(scope, inductions(scope, goal, prove))


def _with_boundaries(scope: Scope) -> Scope:
    """The scope, with the one value, if any, that the last case that was assumed leaves for a difference."""
    last = next((t.conclusion for t in reversed(scope.theorems) if t.step == "assume"), None)
    relation = last.args[0] if last is not None and last.op == "not" else last
    if relation is None or relation.op not in ("lt", "le"):
        return scope
    x, y = relation.args
    gap = x - y + (1 if relation is last else -1)  # 0 for neighbouring integers
    same = next((is_zero(scope, t) for t in (x - y, gap) if scope.holds(Eq(t, 0))), None)
    return scope if same is None or same in scope.facts.known else scope.knowing(scope.logic(same))


def _sums_as_numbers(t: Term, is_number: bool = False) -> list[Term]:
    """The largest sums that stand inside a root, a divisor, a function or another sum."""
    if t.op == "sum" and is_number and not t.loose:
        return [t]
    is_polynomial = t.op in ("eq", "add", "mul") or (whole_exponent(t) or 0) > 0
    return list({s: None for part in t.args for s in _sums_as_numbers(part, is_number or not is_polynomial)})


def _by_algebra(scope: Scope, goal: Term) -> Theorem:
    return with_signs(scope, [goal]).algebra(goal.args[0], goal.args[1])


def _equations(scope: Scope) -> list[Theorem]:
    """The assumed equations of numbers, except those that the facts have already used to replace a variable."""
    assumed = [t for t in scope.theorems if t.conclusion.op == "eq" and t.conclusion in t.hypotheses]
    numbers = [t for t in assumed if all(side.sort == "value" and not side.partial for side in t.sides)]
    return [t for t in numbers if len({scope.facts.resolved(side) for side in t.sides}) == 2]


def _simplified(scope: Scope, terms: Sequence[Term]) -> tuple[Scope, list[Theorem]]:
    """An equation from each term to a simpler one, and the scope with the signs that those need."""
    steps = [kernel.reflexive(t) for t in terms]
    universal = [t for t in scope.theorems if t.conclusion.op == "forall" and t.conclusion in t.hypotheses]
    members = [at(t) for t in universal if all(_gives_a_member(part.formula) for part in parts(t.conclusion))]

    def apply(convert: Conversion) -> None:
        for place, step in enumerate(steps):
            if (further := convert(scope, step.sides[1])) is not None:
                steps[place] = chained(step, further)

    if members:
        apply(outermost(Rewriter(members, show), ["apply"]))
    for _ in range(_MOST_ROUNDS):
        before = [step.sides[1] for step in steps]
        scope = with_signs(scope, before)
        apply(_everywhere(ranges.cut_at_turn, "sum"))
        apply(_everywhere(evaluated, "cases"))
        apply(_everywhere(ranges.binomial_sum, "sum"))
        apply(_everywhere(rows.row_sum, "sum"))
        apply(_everywhere(ranges.written_out, "sum", "prod"))
        apply(_everywhere(ranges.power_sum, "sum"))
        apply(_everywhere(ranges.trimmed_to(ranges.ranges_in([s.sides[1] for s in steps])), "sum", "prod"))
        apply(_outside_rows)
        if all(step.sides[1] is t for step, t in zip(steps, before, strict=True)):
            break
    return scope, _with_gammas_reduced(scope, steps)


def _gives_a_member(formula: Term) -> bool:
    """Whether the formula is x[j] = something without x."""
    if formula.op != "eq" or formula.args[0].op != "apply":
        return False
    return not any(x.arity for x in formula.args[0].free & formula.args[1].free)


def _everywhere(convert: Conversion, *ops: str) -> Conversion:
    def carefully(scope: Scope, t: Term) -> Theorem | None:
        with suppress(Refused):
            return convert(scope, t) if t.op in ops else None
        return None

    return innermost(carefully, lambda t: not heads(t).isdisjoint(ops))


def _outside_rows(scope: Scope, t: Term) -> Theorem | None:
    """Evaluate functions, but leave a sum along a row of binomial coefficients for the binomial theorem."""

    def descend(part: Term) -> bool:
        row = (
            part.op == "sum"
            and ranges.is_ranged(part)
            and any(
                s.data is binomial and constant(s.args[0] - part.args[0].args[1]) == 0 for s in subterms(part.args[1])
            )
        )
        return not row and not heads(part).isdisjoint(("abs", "pow", "cases", binomial))

    return innermost(evaluated, descend)(scope, t)


def _with_gammas_reduced(scope: Scope, steps: list[Theorem]) -> list[Theorem]:
    reduced = [gamma_reduce.convert(scope, s.sides[1]) if "gamma" in heads(s.sides[1]) else None for s in steps]
    return [step if further is None else chained(step, further) for step, further in zip(steps, reduced, strict=True)]


def _outermost_sums(t: Term) -> list[Term]:
    return [t] if t.op == "sum" else [s for a in t.args if t.op in ("add", "mul") for s in _outermost_sums(a)]


def _replaced(t: Term, values: dict[Term, Term]) -> Term:
    """`t`, with values for some of its outermost sums."""
    return make(t.op, *(_replaced(a, values) for a in t.args)) if t.op in ("add", "mul") else values.get(t, t)


def _from_difference(scope: Scope, a: Term, b: Term, zero: Theorem) -> Theorem:
    """a = b, from a theorem that something equal to a − b is 0."""
    split = zero.sides[0] + b
    return chained(scope.algebra(a, split), kernel.congruent(split, 0, zero), scope.algebra(term(0) + b, b))


def _as_multiple(scope: Scope, a: Term, b: Term, equation: Theorem) -> Theorem:
    """a = b, if a − b is a multiple of the difference of the equation's sides: x⁴ = 4 from x² = 2."""
    left, right = equation.sides

    def quotient(forms: Algebra) -> Term:
        whole, part = (forms.tidy(forms.form(scope.facts.resolved(t))) for t in (a - b, left - right))
        if not part or whole.top % part.top:
            raise Refused("not a multiple")
        return forms.laws.term(whole * part**-1)

    factor, gap = in_algebra(scope, quotient), left - right
    zero = chained(kernel.congruent(gap, 0, equation), scope.algebra(right - right, term(0)))
    product = chained(kernel.congruent(factor * gap, 1, zero), scope.algebra(factor * 0, term(0)))
    return _from_difference(with_signs(scope, [factor]), a, b, product)


def _through_a_function(scope: Scope, a: Term, b: Term) -> Iterator[_Attempt]:
    """Compare the exponentials of the sides, or their squares."""
    if "log" in heads(a - b):
        yield lambda: cite(scope.knowing(scope.algebra(exp(a), exp(b))), same_exponential, x=a, y=b)
    if "pow" in heads(a - b):
        yield lambda: cite(with_sign(with_sign(scope.knowing(scope.algebra(a**2, b**2)), a), b), same_square, x=a, y=b)
