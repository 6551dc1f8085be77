"""The statements behind a model's divergence-based prior."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import reduce

from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.terms import Refused, fresh, make, transform
from derive.kernel.theorem import Theorem
from derive.language import And, Converges, Not, Term, define, exp, log, named, positives, reals, substitute, term
from derive.lemma import Lemma
from derive.priors.closed_forms import closed_form, scope_of
from derive.priors.data import over
from derive.priors.definitions import damping, kullback_leibler_of, min_divergence_of, sum_divergence_of
from derive.priors.model import Sample, SamplingModel
from derive.priors.supports import ends_of
from derive.priors.tails import converges, diverges, known_throughout, with_polygamma_bounds
from derive.proof import Proof
from derive.proof.scope import Scope
from derive.proof.simplify import plain_form, simplify
from derive.proposers.proofs import carried, cut
from derive.tactics.auto.goals import Goals, written_out
from derive.tactics.nearby.steps import met

_LEAST_GAIN = 8  # the proof of convergence needs D to grow at least like this root of u, where the weight does not fall
Min = define("min", r"\min\left(#1, #2\right)", lambda a, b: min_divergence_of(a, b) / 2)


def compared(model: SamplingModel, under_null: bool) -> list[tuple[Term, Sample, Sample]]:
    """Each sample that the test bears on: its share of the data, its true density, and the other."""
    sizes = [term(1) if sample.size is None else sample.size for sample in model.samples]
    found = []
    for sample, size in zip(model.samples, sizes, strict=True):
        if (null := sample.at(model.null)) != sample:
            share = plain_form(scope_of(model.constants), size / make("add", *sizes))
            found.append((share, null, sample) if under_null else (share, sample, null))
    return found


def _kullback_leibler(true: Sample, other: Sample) -> Term:
    return kullback_leibler_of(true.density, other.density, true.total)


def kullback_leibler(model: SamplingModel, under_null: bool) -> Term:
    """The divergence of one observation, on average over the samples. The true support must lie within the other."""
    parts = ((share, _kullback_leibler(*pair)) for share, *pair in compared(model, under_null))
    return reduce(Term.__add__, (total if share is term(1) else share * total for share, total in parts))


def is_dominated(model: SamplingModel, under_null: bool, side: Sequence[Term]) -> bool:
    """Whether the true support lies within the other. Where it does not, the divergence is infinite."""
    scope, pairs = scope_of((*model.hypotheses, *side)), [pair for _, *pair in compared(model, under_null)]
    return all(
        true.support == other.support
        or all(map(scope_of((*scope.hypotheses, *true.support.holding(true.x))).holds, other.support.holding(true.x)))
        for true, other in pairs
    )


def overflows(model: SamplingModel, under_null: bool, side: Sequence[Term]) -> bool:
    """Whether the true support reaches beyond the other, wherever θ is not on this side."""
    scope = scope_of((*model.hypotheses, Not(And(*side))))
    return any(
        scope.holds((own < end, own > end)[is_upper])
        for _, true, other in compared(model, under_null)
        for is_upper, (own, end) in enumerate(zip(*(ends_of(s.support.domain) for s in (true, other)), strict=True))
        if own is not None and end is not None
    )


def _gibbs(prover: Goals, scope: Scope, true: Sample, other: Sample, value: Theorem) -> list[Theorem]:
    """What makes a divergence, whose closed form is `value`, at least 0."""
    totals = [closed_form(prover, scope, true.total(density)) for density in (true.density, other.density)]
    if true.support.domain.op == "set":
        points = ({true.x: point} for point in true.support.domain.args)
        pairs = [(substitute(true.density, point), substitute(other.density, point)) for point in points]
        return [value, *totals, *(met(prover, scope, rules.gibbs_term, a=a, b=b) for a, b in pairs)]
    (domain, f), h = totals[0].sides[0].args, totals[1].sides[0].args[1]
    rule = rules.gibbs_sum if value.sides[0].op == "sum" else rules.gibbs_integral
    c, a, b = (theorem.sides[1] for theorem in (value, *totals))
    return [met(prover, scope, rule, value, *totals, J=domain, U=domain, f=f, h=h, a=a, b=b, c=c)]


def _is_positive(prover: Goals, scope: Scope, model: SamplingModel, base: Term) -> Theorem:
    """That 1 + D > 0: at a glance, or else by Gibbs's inequality for each divergence in it."""
    if plain := prover.glance(scope, base > 0):
        return plain
    ways = []
    for under_null in (False, True):
        total = scope.logic(term(0) >= 0)
        for share, true, other in compared(model, under_null):
            value = closed_form(prover, scope, _kullback_leibler(true, other))
            at_least = scope.knowing(*_gibbs(prover, scope, true, other, value)).logic(value.sides[1] >= 0)
            total = _of_nonnegatives(lambda a, w, b: a + w * b >= 0, total, scope.logic(share >= 0), at_least)
        ways.append(total)
    for combined in (sum_divergence_of, min_divergence_of):
        positive = _of_nonnegatives(lambda a, b, combined=combined: 1 + combined(a, b) > 0, *ways)
        with suppress(Refused):
            return carried(positive, scope.algebra(positive.conclusion.args[1], base), 1)
    raise Refused(lambda: f"cannot show that {base} is positive")


def _of_nonnegatives(claim: Callable[..., Term], *premises: Theorem) -> Theorem:
    """What holds of any numbers that are at least 0, for those that the premises show to be."""
    names = [fresh("a") for _ in premises]
    scope, goal = scope_of([name >= 0 for name in names]), claim(*names)
    general = scope.by_cases(names[0] >= names[-1], lambda case: _in_case(case, goal))
    values = {name: premise.conclusion.args[1] for name, premise in zip(names, premises, strict=True)}
    return cut(kernel.instantiate(general, values), list(premises))


def _in_case(scope: Scope, goal: Term) -> Theorem:
    plain = simplify(scope, goal.args[1])
    return carried(scope.logic(make(goal.op, goal.args[0], plain.sides[1])), kernel.symmetric(plain), 1)


def unnormalised(model: SamplingModel, divergence: Term, q: Term) -> Term:
    """(1 + D)^−q times the reference prior."""
    factor = damping(divergence, q)
    return factor if model.reference is term(1) else factor * model.reference


def at_null(scope: Scope, model: SamplingModel, divergence: Term) -> Scope:
    """The scope, with the bounds on ψ at the null value that decide the sign of a divergence's tail."""
    return with_polygamma_bounds(scope, substitute(divergence, model.null))


def threshold(model: SamplingModel, divergence: Term, least: Term) -> Lemma:
    """That `least` is the infimum of the q ≥ 0 at which the normaliser is finite: it is so above, and not below."""
    ((theta, region),), epsilon = model.ranges.items(), fresh("epsilon")
    divergence = written_out(divergence).sides[1]
    above, below = (over(model.ranges, unnormalised(model, divergence, least + gap)) for gap in (epsilon, -epsilon))
    statement = Converges(above) if least is term(0) else And(Converges(above), Not(Converges(below)))

    def script(p: Proof) -> None:
        prover = Goals()
        p.scope = at_null(p.scope, model, divergence)
        inner, facts = known_throughout(prover, p.scope, theta, region, divergence, model.reference)
        facts.append(_is_positive(prover, inner, model, 1 + divergence))
        throughout = [p.add(kernel.generalise(known, theta, region)) for known in facts]
        p.add(converges(prover, p.scope, above, 1 + epsilon / _LEAST_GAIN, *throughout))
        if least is not term(0):
            p.add(diverges(prover, p.scope, below))
        p.scope = prover.prepared(p.scope, statement)
        p.have(statement)

    return Lemma("threshold", "Where the normaliser is finite", (*model.constants, epsilon > 0), statement, script)


def normaliser_name(model: SamplingModel) -> str:
    return "c_D" if any(v.data.name == "c" for v in model.variables) else "c"


def normalised(model: SamplingModel, divergence: Term, q: Term, normaliser: Term) -> Term:
    """The prior. A normaliser that is still an integral is named c, and 1 + D then stays whole."""
    base, c, name = fresh("base"), fresh("c"), normaliser_name(model)
    scope = scope_of((*model.hypotheses, base > 0, c > 0))
    shape = plain_form(scope, base**-q * model.reference / (c if normaliser.partial else normaliser))
    whole = transform(shape, lambda t: {base: 1 + divergence, c: named(name, name, normaliser)}.get(t, t))
    if normaliser.partial:
        return whole
    return min(
        plain_form(scope, unnormalised(model, divergence, q) / normaliser),
        whole,
        key=lambda t: str(t).count("(") + str(t).count("|"),
    )


@dataclass(frozen=True)
class Normaliser:
    """`factor` ∫ (1 + D)^−q `weight`, where D is the smallest of `divergences`, which all vanish at `centre`."""

    parameter: Term
    region: Term
    weight: Term
    centre: Term
    factor: Term
    divergences: tuple[Term, ...]

    @classmethod
    def of(cls, model: SamplingModel, divergences: Sequence[Term]) -> Normaliser:
        theta = model.parameter
        return cls(theta, model.ranges[theta], model.reference, model.nulls[theta], term(1), tuple(divergences))

    @property
    def constants(self) -> frozenset[Term]:
        """Those inside the integral."""
        return self.region.free.union(*(t.free for t in (self.weight, self.centre, *self.divergences))) - {
            self.parameter
        }

    def at(self, values: Mapping[Term, Term]) -> Normaliser:
        region, weight, centre, factor, *divergences = (
            substitute(t, values) for t in (self.region, self.weight, self.centre, self.factor, *self.divergences)
        )
        return Normaliser(self.parameter, region, weight, centre, factor, tuple(divergences))

    def in_exponential(self) -> Normaliser:
        """The same integral over the line, in exp(θ)."""
        theta = self.parameter
        moved, scope = self.at({theta: log(theta)}), scope_of([theta > 0])
        divergences = tuple(plain_form(scope, d) for d in moved.divergences)
        weight = plain_form(scope, moved.weight / theta)
        return Normaliser(theta, positives, weight, exp(self.centre), self.factor, divergences)


def standardised(model: SamplingModel, divergences: Sequence[Term]) -> Normaliser:
    """A normaliser, with the null value and a scale taken out by a change of variable, if they can be."""
    theta, scope = model.parameter, scope_of(model.hypotheses)
    own = Normaliser.of(model, divergences)
    for place, slope, units in _changes(model):
        moved, standard, factor = own.at({theta: place}), own.at(units), slope * substitute(own.weight, model.nulls)
        factor = plain_form(scope, factor / substitute(standard.weight, {theta: standard.centre}))
        with suppress(Refused):
            scope.algebra(slope * moved.weight, factor * standard.weight)
            for old, new in zip(moved.divergences, standard.divergences, strict=True):
                scope.algebra(old, new)
            return replace(standard, factor=factor)
    return own


def _changes(model: SamplingModel) -> Iterator[tuple[Term, Term, dict[Term, Term]]]:
    """Changes of variable that keep the parameter's range: its old value, their slope, and what they make standard."""
    theta, scope = model.parameter, scope_of(model.constants)
    null, region = model.nulls[theta], model.ranges[theta]
    if null.op == "var" and region is positives:
        yield null * theta, null, {null: term(1)}
    if null.op == "var" and region is reals:
        for scale in sorted(
            (v for v in model.variables - {null, *(sample.x for sample in model.samples)} if scope.holds(v > 0)),
            key=str,
        ):
            yield null + scale * theta, scale, {null: term(0), scale: term(1)}
        yield null + theta, term(1), {null: term(0)}
