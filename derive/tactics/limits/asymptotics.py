"""The expansion of any term as x → ∞, from those of its parts."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial, reduce
from typing import Self

from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.notation import (
    Abs,
    And,
    Eq,
    From,
    Gamma,
    Integer,
    Integral,
    Ne,
    Sum,
    Toward,
    exp,
    log,
    upward,
    variable,
)
from derive.kernel.operations import FUNCTIONS
from derive.kernel.terms import Refused, Term, fresh, function, make, rebuild, substitute, subterms, term, transform
from derive.kernel.theorem import Theorem
from derive.proposers.proofs import Deferred, carried, chained, cut
from derive.tactics.closing import equal
from derive.tactics.integrals import cite
from derive.tactics.limits.constants import ONE, ZERO, assumed_totals, with_known_values
from derive.tactics.limits.edges import EDGES
from derive.tactics.limits.expansions import Arithmetic, Expansion, Summand
from derive.tactics.limits.growth import CONSTANT, Growth, as_growth, as_scale
from derive.tactics.limits.taylor import Taylor, taylor
from derive.tactics.nearby.continuity import Continuity
from derive.tactics.nearby.neighbourhood import Neighbourhood
from derive.tactics.nearby.steps import applied, in_pairs, met, restored, shown
from derive.tactics.prover import Prover
from derive.tactics.scope import Scope

_LONGEST, _HIGHEST_DEGREE, _MOST_FACTORS = 9, 6, 4
_a, _v, _w = variable("a"), fresh("v"), fresh("w")
_EXP, _LOG, _POWER = (function(_v, t) for t in (exp(_v), log(1 + _v), (1 + _v) ** _a))
_ELEMENTARY: dict[tuple[Term, int], Taylor] = {}  # these assume nothing, so every proof shares them


class NearInfinity(Neighbourhood):
    """Here the eventual sign of a term is that of the leading term of its expansion."""

    def __init__(self, prover: Prover, scope: Scope, questions: list[Term]) -> None:
        super().__init__(prover, scope, upward, questions)
        self.asymptotics = Asymptotics(self)

    def within(self, outer: Scope) -> Self:
        inner = super().within(outer)
        inner.asymptotics = Asymptotics(inner)
        return inner

    def settle(self, t: Term) -> None:
        self.asymptotics.sign(t)

    def limit(self, family: Term) -> Theorem:
        same = self.evaluated(family[self.x])
        return self.through(same, self.asymptotics.value(same.sides[1]))

    def through(self, equation: Theorem, limit: Theorem) -> Theorem:
        """The limit of the left side of an equation, from that of the right."""
        return limit if equation.sides[1] is equation.sides[0] else chained(self.same_limit(equation), limit)


class Asymptotics(Arithmetic):
    def __init__(self, near: Neighbourhood) -> None:
        super().__init__(near)
        self._expansions: dict[tuple[Term, int], Expansion] = {}
        self._settled: dict[Term, Expansion] = {}  # those that no greater length would improve
        self._taylor: dict[tuple[Term, int], Taylor] = {}

    # Questions

    def _until(self, t: Term, length: int, enough: Callable[[Expansion], bool]) -> Expansion:
        for more in range(length, _LONGEST + 1):
            if (expansion := self.expand(t, more)).error is None or enough(expansion):
                return expansion
        raise Refused(lambda: f"too much cancels in {t}")

    def leading(self, t: Term, length: int = 1) -> Expansion:
        """An expansion that is 0, or starts with a term which is not."""
        expansion = self._until(t, length, lambda found: bool(found.known))
        if expansion.known and not self.constants.is_nonzero(expansion.known[0].coefficient):
            raise self.constants.ask(expansion.known[0].coefficient)
        return expansion

    def _is_bounded(self, expansion: Expansion) -> bool:
        return all(self.growths.known_trend(summand.growth) <= 0 for summand in expansion.summands[:1])

    def _decisive(self, t: Term, length: int = 1) -> Expansion:
        """An expansion in which nothing grows, or whose first term does."""
        expansion = self._until(t, length, lambda found: bool(found.known) or self._is_bounded(found))
        return expansion if self._is_bounded(expansion) else self.leading(t, length)

    def value(self, t: Term) -> Theorem:
        if not self._is_bounded(expansion := self._decisive(t)):
            raise Refused(lambda: f"{t} grows without bound")
        return self.limit(expansion)

    def sign(self, t: Term) -> int:
        """The eventual sign of `t`, which the neighbourhood then knows; 0 if it is only known not to vanish."""
        near, expansion = self.near, self.leading(t)
        if not expansion.summands:
            near.add(Eq(t, 0), lambda: near.eventually(expansion.equation()))
            raise Refused(lambda: f"{t} is eventually 0")
        (c, growth, _), (w, same) = expansion.summands[0], self._relative(expansion)
        sign = self.constants.sign(c) or 0
        fact, lead = (Ne(t, 0), t > 0, t < 0)[sign], c * self.growths.term(growth)

        def prove() -> Theorem:
            there = {1: lead * (1 + _w) > 0, -1: lead * (1 + _w) < 0, 0: Ne(lead * (1 + _w), 0)}[sign]
            known = kernel.instantiate(self.growths.scope.given(1 + _w > 0).logic(there), {_w: w.term})
            return near.eventually(carried(known, kernel.symmetric(same()), int(sign > 0)))

        near.add(fact, prove)
        if not sign:
            self.constants.ask(c)
        return sign

    def positive(self, t: Term) -> Theorem:
        if not self.near.scope.holds(t > 0) and self.near.x in t.free:
            self.sign(t)
        return shown(self.near.prover, self.near.scope, t > 0)

    # Expansions

    def expand(self, t: Term, length: int) -> Expansion:
        """Up to `length` terms, or fewer if some cancel."""
        if t in self._settled:
            return self._settled[t]
        if (t, length) not in self._expansions:
            self._expansions[t, length] = found = self._expand(t, length)
            if found.error is None:
                self._settled[t] = found
        return self._expansions[t, length]

    def _through(self, equation: Theorem, length: int) -> Expansion:
        return self.expand(equation.sides[1], length).of(equation.sides[0], lambda: equation)

    def _expand(self, t: Term, length: int) -> Expansion:
        x, args = self.near.x, t.args
        if x not in t.free and not t.partial:
            return self._constant(t)
        match t.op:
            case "var":
                return self.plain(Summand(ONE, as_growth(0)))
            case "add":
                return self.plus([self.expand(part, length) for part in args], length)
            case "mul" if len(args) != 2:
                return self._through(in_pairs(t), length)
            case "mul":
                return self.times([self.expand(part, length) for part in args], length)
            case "pow":
                return self._power(t, length)
            case "exp":
                return self._exp(t, length)
            case "log":
                return self._log(t, length)
            case "abs":
                return self._abs(t, length)
            case "cases" | "call":
                return self._cases(t, length)
            case "sum" | "prod" if x not in args[0].free:
                return self._finite(t, length)
            case "sum" if args[0].op == "range" and t is Sum(make("range", ONE, args[0].args[1]), lambda j: 1):
                return self._floor(t, length)
            case "sum" if args[0].op == "range" and x not in args[0].args[0].free | args[1].free:
                return self._partial_sum(t)
            case "trace" | "det":
                return self._of_matrices(t)
            case op if op in FUNCTIONS:
                return self._function(t, length)
        raise Refused(lambda: f"no expansion is known for {t}")

    def _constant(self, t: Term) -> Expansion:
        step = with_known_values(self.near.prover, self.near.outer, t)
        outer = self.near.outer
        using = assumed_totals(outer, step.sides[1])
        c = self.constants.factored(outer.facts.resolved(step.sides[1]), using)
        found = self.plain(*([] if c is ZERO else [Summand(c, CONSTANT)]))
        return found if c is t else found.of(t, lambda: chained(step, outer.algebra(step.sides[1], c, using)))

    def _abs(self, t: Term, length: int) -> Expansion:
        (u,) = t.args
        if not (expansion := self.leading(u)).summands:
            return self._through(kernel.congruent(t, 0, expansion.equation()), length)
        if not (sign := self.sign(u)):
            raise Refused(lambda: f"the sign of {u} is not known")
        rule = rules.abs_of_nonnegative if sign > 0 else rules.abs_of_nonpositive
        return self._through(met(self.near.prover, self.near.scope, rule, x=u), length)

    def _cases(self, t: Term, length: int) -> Expansion:
        if (step := self.near.decided(t)).sides[1] is t:
            self.near.questions += [t.args[0]] if t.op == "cases" and self.near.x not in t.args[0].free else []
            raise Refused(lambda: f"it is not known which case of {t} holds eventually")
        return self._through(step, length)

    # Powers, exp and log

    def _rest(self, expansion: Expansion, start: int, c: Term, growth: Growth) -> Expansion:
        """The summands from `start` on, over c · growth."""
        inverse = self.constants.factored(c**-1) if c is not ONE else c
        scaled = [
            Summand(self.constants.times(a, inverse), self.growths.over(each, growth), nulls)
            for a, each, nulls in expansion.summands[start:]
        ]
        return self.plain(*scaled)

    def _regrouped(self, expansion: Expansion, form: Term, rest: Expansion) -> Theorem:
        """The term of an expansion = `form`, with the term of `rest` for w."""
        left = self.written(expansion.summands, in_variables=True)
        right = substitute(form, {_w: self.written(rest.summands, in_variables=True)})
        return chained(expansion.equation(), self.identity(left, right, expansion.summands))

    def _relative(self, expansion: Expansion) -> tuple[Expansion, Deferred]:
        """w, which vanishes, and the proof that the term is its leading term times 1 + w, which is positive."""
        near, (c, growth, _) = self.near, expansion.summands[0]
        w = self._rest(expansion, 1, c, growth)

        def positive() -> Theorem:
            limit = self.growths.continuity(known={w.term: self.limit(w)}).limit(1 + w.term)
            f, a = function(near.x, 1 + w.term), limit.sides[1]
            return met(near.prover, near.outer, rules.eventually_positive, limit, F=upward, f=f, a=a)

        near.add(1 + w.term > 0, positive, quietly=True)
        return w, Deferred(lambda: self._regrouped(expansion, c * self.growths.term(growth) * (1 + _w), w))

    def _by_law(self, t: Term, inside: Theorem, w: Expansion, left: Term, right: Term) -> Theorem:
        """t = `right`, given that its first argument is `left`. Both are in terms of w."""
        law = self.growths.scope.given(1 + _w > 0) if t.op != "exp" else self.growths.scope
        identity = law.algebra(rebuild(t, [left, *t.args[1:]]), right)
        return chained(kernel.congruent(t, 0, inside), kernel.instantiate(identity, {_w: w.term}))

    def _power(self, t: Term, length: int) -> Expansion:
        near, (base, a) = self.near, t.args
        if near.x in a.free:
            return self._varying_power(t, length)
        if a.op == "num" and a.data.denominator == 1 and 0 <= a.data <= _MOST_FACTORS:
            product = reduce(Term.__mul__, [_w] * int(a.data) or [ONE])
            return self._through(kernel.instantiate(Scope().algebra(_w**a, product), {_w: base}), length)
        if not (expansion := self.leading(base, length)).summands:
            return self._through(kernel.congruent(t, 0, expansion.equation()), length)
        (c, growth, _), (w, same) = expansion.summands[0], self._relative(expansion)
        if not near.outer.holds(Integer(a)) and self.constants.sign(c) != 1:
            raise self.constants.ask(c)
        exponent = self.constants.factored(near.outer.facts.resolved(a))
        lead = self.plain(Summand(self.constants.factored(c**exponent), self.growths.power(growth, exponent)))
        result = self.times([lead, self._series(_POWER, w, length - 1, length, a)], length)
        left = c * self.growths.term(growth) * (1 + _w)
        return result.of(t, lambda: self._by_law(t, same(), w, left, lead.term * (1 + _w) ** a))

    def _varying_power(self, t: Term, length: int) -> Expansion:
        base, a = t.args
        if not (expansion := self.leading(base)).summands:
            zero = applied(rules.power_of_zero, self.positive(a), a=a)
            return self._through(chained(kernel.congruent(t, 0, expansion.equation()), zero), length)
        if self.constants.sign(expansion.summands[0].coefficient) is None:
            raise self.constants.ask(expansion.summands[0].coefficient)
        return self._through(applied(rules.power_as_exp, self.positive(base), x=base, a=a), length)

    def _exp(self, t: Term, length: int) -> Expansion:
        def is_enough(found: Expansion) -> bool:
            return self.growths.known_trend(found.summands[-1].growth) <= 0

        expansion = self._until(t.args[0], 1, is_enough)
        large = [summand for summand in expansion.known if self.growths.known_trend(summand.growth) >= 0]
        if length > 1 and expansion.error is not None:
            expansion = self._until(t.args[0], min(len(large) + length - 1, _LONGEST), is_enough)
        exponent = frozenset((as_scale(growth), c) for c, growth, _ in large if growth != CONSTANT)
        factor = self.constants.factored(exp(self.constant_term(expansion)))
        lead, w = self.plain(Summand(factor, Growth(exponent))), self.plain(*expansion.summands[len(large) :])
        result, left = self.times([lead, self._series(_EXP, w, length - 1, length)], length), self.written(large) + _w
        return result.of(t, lambda: self._by_law(t, self._regrouped(expansion, left, w), w, left, lead.term * exp(_w)))

    def _log(self, t: Term, length: int) -> Expansion:
        (u,) = t.args
        if u.op == "gamma" and (edge := self._at_edge(t, u.args[0], length)):
            return edge
        expansion = self.leading(u, length)
        if not expansion.summands:
            raise Refused(lambda: f"{u} is eventually 0")
        if expansion.summands[0][:2] == (ONE, CONSTANT):
            expansion = self.leading(u, min(length + 1, _LONGEST))
        (c, growth, _), (w, same) = expansion.summands[0], self._relative(expansion)
        if self.constants.sign(c) != 1:
            raise self.constants.ask(c)
        parts = [self.plain(Summand(a, as_growth(scale))) for scale, a in self.growths.scales(growth)]
        parts.append(self._constant(log(c)))
        degree = length - sum(len(part.summands) for part in parts)
        result = self.plus([*parts, self._series(_LOG, w, degree, length)], length)
        left, right = c * self.growths.term(growth) * (1 + _w), make("add", *(p.term for p in parts), log(1 + _w))
        return result.of(t, lambda: self._by_law(t, same(), w, left, right))

    def _series(self, f: Term, w: Expansion, degree: int, length: int, a: Term = _a) -> Expansion:
        """f(w) for a w that vanishes, by Taylor's theorem. The family f may have a parameter."""
        near, t = self.near, substitute(f, {_a: a})[w.term] if f is _POWER else f[w.term]
        if not w.summands:
            return self._constant(t)
        if degree < 1 or (not w.known and w.error == CONSTANT):
            return self._by_continuity(
                t, {w.term: Deferred(lambda: self.limit(w))}, substitute(f, {_a: a})[0] if f is _POWER else f[0]
            )
        key, elementary = (f, min(degree, _HIGHEST_DEGREE) if w.known else 1), f in (_EXP, _LOG, _POWER)
        found = _ELEMENTARY if elementary else self._taylor
        if key not in found:
            found[key] = taylor(near.prover, Scope() if elementary else near.outer, *key)
        series = found[key].at({_a: a}) if f is _POWER else found[key]
        remainder = series.continuous.sides[0].args[1]

        def vanishes() -> Theorem:
            values = {"F": upward, "f": function(near.x, w.term), "h": remainder, "a": ZERO}
            return chained(applied(rules.limit_composed, self.limit(w), series.continuous, **values), series.at_zero)

        *lower, last = series.coefficients
        result = self.plus([self._constant(last), self.small(remainder[w.term], vanishes)], length)
        for c in reversed(lower):
            result = self.plus([self._constant(c), self.times([w, result], length)], length)
        return result.of(t, lambda: kernel.instantiate(series.equation, {series.v: w.term}))

    def _by_continuity(self, t: Term, limits: dict[Term, Deferred], value: Term) -> Expansion:
        """`t` as its limit, and a function that vanishes."""

        def vanishes() -> Theorem:
            return self.growths.to_zero(t - value, known={part: limit() for part, limit in limits.items()})

        result = self.plus([self._constant(value), self.small(t - value, vanishes)], 1)
        return result.of(t, lambda: kernel.instantiate(_LESS_AND_PLUS, {_w: t, _v: value}))

    # Other functions

    def _function(self, t: Term, length: int) -> Expansion:
        near, (*parameters, u) = self.near, t.args
        if any(near.x in parameter.free for parameter in parameters):
            parts = {part: self._decisive(part) for part in t.args}
            if not all(map(self._is_bounded, parts.values())):
                raise Refused(lambda: f"no expansion is known for {t}")
            value = rebuild(t, [self.constant_term(parts[part]) for part in t.args])
            return self._by_continuity(t, {part: Deferred(partial(self.limit, e)) for part, e in parts.items()}, value)
        if edge := self._at_edge(t, u, length):
            return edge
        expansion = self._decisive(u, length)
        if not self._is_bounded(expansion):
            if t.op in ("sin", "cos"):
                return self._bounded(t, applied(rules.sin_bounded if t.op == "sin" else rules.cos_bounded, x=u))
            if t.op != "gamma":
                raise Refused(lambda: f"no expansion is known for {t}")
            self.positive(u)
            return self._through(near.scope.algebra(t, exp(log(t))), length)
        point = self.constant_term(expansion)
        if t.op == "gamma" and point is ZERO:
            near.learn(And(u > -1, u > 0))
            step = kernel.instantiate(_gamma_near_zero(near.scope.holds(u > 0)), {_w: u})
            return self._through(cut(step, [shown(near.prover, near.scope, h) for h in step.hypotheses]), length)
        w = self.plain(*expansion.summands[point is not ZERO :])
        f = function(_v, make(t.op, *parameters, point + _v))
        degree = length - bool(self._constant(f[0]).summands)
        result = self._series(f, w, degree, length)
        return result.of(t, lambda: kernel.congruent(t, len(parameters), self._regrouped(expansion, point + _w, w)))

    def _of_matrices(self, t: Term) -> Expansion:
        """By continuity, if x is in just one number that multiplies matrices."""
        near = self.near
        factors = {part.args[0] for part in subterms(t) if part.op == "scale" and near.x in part.args[0].free}
        general = transform(t, lambda part: _v if part in factors else part)
        if len(factors) != 1 or near.x in general.free or (c := factors.pop()).loose:
            raise Refused(lambda: f"no expansion is known for {t}")
        inner, h = self.value(c), function(_v, general)
        continuous = Continuity(near.prover, near.outer, Toward(inner.sides[1]), _v).differentiable(inner.sides[1], h)
        limit = applied(rules.limit_composed, inner, continuous, F=upward, f=function(near.x, c), h=h, a=inner.sides[1])
        limit = chained(limit, restored(near.outer, limit.sides[1]))
        return self._by_continuity(t, {t: Deferred(None, limit)}, limit.sides[1])

    def _at_edge(self, t: Term, u: Term, length: int) -> Expansion | None:
        """By a rule for the function where its argument u tends to an end of its domain."""
        near = self.near
        for edge in EDGES.get(t.op, ()):
            expansion = self._decisive(u)
            bounded = self._is_bounded(expansion)
            if bounded != (edge.point is not None) or (bounded and self.constant_term(expansion) is not edge.point):
                continue
            if (rule := edge.fitted(near, t)) is None:
                continue
            distance = edge.distance(u)
            if not self.leading(distance).summands:
                return self._through(kernel.congruent(t, len(t.args) - 1, self.leading(u).equation()), length)
            if self.sign(distance) == 1 and edge.rule is rules.stirling:
                large, shift = self._shifted(u)
                return self._by_edge(t, kernel.instantiate(rule, {_a: shift}), large, length)
            if self.sign(distance) == 1:
                return self._by_edge(t, rule, edge.large(u), length)
        return None

    def _shifted(self, u: Term) -> tuple[Term, Term]:
        """u as a single term and a constant, if it is one; else as itself and 0."""
        expansion = self.expand(u, 3)
        first, *others = expansion.summands
        if expansion.error is None and [summand.growth for summand in others] == [CONSTANT]:
            return self.written([first]), others[0].coefficient
        return u, ZERO

    def _by_edge(self, t: Term, rule: Theorem, large: Term, length: int) -> Expansion:
        near = self.near
        positive, quotient = self.positive(large), rule.sides[0].args[1][large]
        (value, (_, approximation)), error = (
            (quotient.args[0].args[0], quotient.args[0].args[1].args),
            quotient.args[1].args[0],
        )
        if quotient not in self._settled:
            reciprocal = self._decisive(1 / large)
            self._settled[quotient] = self.small(
                quotient, lambda: self.growths.composed(rule, large, self.limit(reciprocal), positive)
            )
        same = kernel.reflexive(t) if value is t else equal(near.scope, t, value)
        parts = {_w: value, _v: approximation, _a: error}
        split = cut(kernel.instantiate(_WITH_ERROR, parts), [shown(near.prover, near.scope, Ne(error, 0))])
        return self._through(chained(same, split), length)

    def _bounded(self, t: Term, bound: Theorem) -> Expansion:
        """What is at most 1 in size is small beside log log x, which is small beside everything else in use."""
        near, slow = self.near, as_growth(2)
        level = self.growths.term(slow)

        def vanishes() -> Theorem:
            small = self.growths.same_limit(1 / level, self.growths.vanishes(self.growths.over(CONSTANT, slow)))
            scaled = cut(
                kernel.instantiate(_scaled_bound(), {_w: t, _v: level}), [bound, self.growths.scope.logic(level > 0)]
            )
            f, h = function(near.x, t / level), function(near.x, 1 / level)
            return applied(rules.limit_squeezed, small, near.eventually(scaled), F=upward, f=f, h=h)

        def same() -> Theorem:
            return kernel.instantiate(self.growths.scope.algebra(_w, level * (_w / level)), {_w: t})

        return self.small(t / level, vanishes, slow).of(t, same)

    def _floor(self, t: Term, length: int) -> Expansion:
        """The number of integers from 1 to u is within 1 of u."""
        u = t.args[0].args[1]
        self.positive(u)
        gap = self._bounded(t - u, met(self.near.prover, self.near.scope, rules.count_near_end, x=u))
        result = self.plus([self.expand(u, length), gap], length)
        return result.of(t, lambda: kernel.instantiate(_LESS_AND_PLUS, {_w: t, _v: u}))

    # Finite sums and products

    def _finite(self, t: Term, length: int) -> Expansion:
        near, (domain, family) = self.near, t.args
        if t.op == "prod":
            positive = make("forall", domain, function(_v, family[_v] > 0))
            near.learn(positive)
            if near.scope.holds(positive):
                return self._through(met(near.prover, near.scope, rules.product_as_exp, J=domain, f=family), length)
        j, outer = near.outer.enter(domain, "near")
        inner = Asymptotics(near.within(outer))
        if t.op == "sum":
            expansion = inner.expand(family[j], length)
            if expansion.summands and all(j not in inner.growths.term(s.growth).free for s in expansion.summands):
                return self._sum(t, j, inner, expansion, length)
        each = inner.value(family[j])
        values = {"J": domain, "f": function(j, each.sides[0].args[1]), "w": function(j, each.sides[1])}
        rule = rules.limit_sum if t.op == "sum" else rules.limit_product
        limit = applied(rule, kernel.generalise(each, j, domain), F=upward, **values)
        return self._by_continuity(t, {t: Deferred(None, limit)}, limit.sides[1])

    def _partial_sum(self, t: Term) -> Expansion:
        near, (first, last), summand = self.near, t.args[0].args, t.args[1]
        series = near.prover.evaluated(near.outer, Integral(From(first), summand))
        if (total := series.sides[1]).partial:
            raise Refused(lambda: f"no value is found for {series.sides[0]}")
        positive, reciprocal = self.positive(last), self.value(1 / last)
        if reciprocal.sides[1] is not ZERO:
            raise Refused(lambda: f"{last} does not tend to ∞")
        sums = applied(rules.partial_sums, series, a=first, f=summand, b=total)
        return self._by_continuity(
            t, {t: Deferred(None, self.growths.composed(sums, last, reciprocal, positive))}, total
        )

    def _sum(self, t: Term, j: Term, inner: Asymptotics, expansion: Expansion, length: int) -> Expansion:
        """Term by term, when each summand has the same growths."""
        domain, last = t.args[0], expansion.summands[-1].growth
        error = expansion.error or self.growths.times(last, self.growths.power(as_growth(0), term(-length)))
        scale, polynomial, any_terms = self.growths.term(error), self.written(expansion.known), fresh("f", 1)

        def total(family: Term) -> Term:
            return make("sum", domain, function(j, (family[j] - polynomial) / scale))

        def vanishes() -> Theorem:
            gap = (_w - polynomial) / scale
            rest = [summand._replace(growth=CONSTANT) for summand in expansion.summands[len(expansion.known) :]]
            left = substitute(gap, {_w: self.written(expansion.summands, in_variables=True)})
            identity = inner.identity(left, self.written(rest, in_variables=True), rest)
            step = kernel.instantiate(
                kernel.replace(gap, [kernel.assume(Eq(_w, _v))]),
                dict(zip((_w, _v), expansion.equation().sides, strict=True)),
            )
            each = chained(
                inner.near.same_limit(chained(cut(step, [expansion.equation()]), identity)), inner.to_zero(rest)
            )
            values = {"J": domain, "f": function(j, each.sides[0].args[1]), "w": function(j, ZERO)}
            limit = applied(rules.limit_sum, kernel.generalise(each, j, domain), F=upward, **values)
            return chained(limit, applied(rules.sum_of_zeros, J=domain))

        parts = [
            self.times([self._constant(make("sum", domain, function(j, c))), self.plain(Summand(ONE, growth))], 1)
            for c, growth, _ in expansion.known
        ]
        result = self.plus([*parts, self.small(total(t.args[1]), vanishes, error)], length)

        def same() -> Theorem:
            right = make(
                "add", *(p.term for p in parts), total(any_terms) if scale is ONE else scale * total(any_terms)
            )
            return kernel.instantiate(self.growths.scope.algebra(Sum(domain, any_terms), right), {any_terms: t.args[1]})

        return result.of(t, same)


_LESS_AND_PLUS = kernel.polynomial(_w, _v + (_w - _v))
_WITH_ERROR = kernel.polynomial(_w, _v + _a * ((_w + -1 * _v) / _a), (), [kernel.assume(Ne(_a, 0))])


@cache
def _gamma_near_zero(above: bool) -> Theorem:
    """Γ(w) = Γ(w + 1)/w, on one side of 0."""
    scope = Scope().given(_w > 0) if above else Scope().given(_w < 0).given(_w > -1)
    if not above:
        gap = cite(scope.given(Integer(_w)), rules.integer_gap, a=-1, b=_w)
        scope = scope.knowing(denied(Integer(_w), kernel.linear(false, [(gap, 1), (kernel.assume(_w < 0), 1)])))
    step = cite(scope, rules.gamma_step if above else rules.gamma_step_between_poles, x=_w)
    return scope.algebra(Gamma(_w), Gamma(_w + 1) / _w, [step])


@cache
def _scaled_bound() -> Theorem:
    """|w/v| ≤ 1/v, if |w| ≤ 1 and v > 0."""
    scope = Scope().given(Abs(_w) <= 1).given(_v > 0)
    gap = (1 - Abs(_w)) / _v
    return scope.knowing(scope.logic(gap >= 0), scope.algebra(1 / _v - Abs(_w / _v), gap)).logic(Abs(_w / _v) <= 1 / _v)
