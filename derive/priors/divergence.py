"""The statements behind a model's divergence-based prior."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from derive.kernel import rules
from derive.kernel.terms import Refused, fresh, transform
from derive.language import (
    And,
    Converges,
    Implies,
    Not,
    Term,
    define,
    exp,
    log,
    named,
    positives,
    reals,
    substitute,
    term,
)
from derive.lemma import Lemma
from derive.library.mixtures import student_diverges
from derive.priors.closed_forms import scope_of
from derive.priors.definitions import damping, kullback_leibler_of, min_divergence_of
from derive.priors.model import Model
from derive.proof import Proof
from derive.tactics.integrals import integrated
from derive.tactics.simplify import plain_form

Min = define("min", r"\min\left(#1, #2\right)", lambda a, b: min_divergence_of(a, b) / 2)


def kullback_leibler_pair(model: Model) -> tuple[Term, Term]:
    """The divergence under the alternative, and that under the null."""
    f, null = model.density, model.null_density
    return kullback_leibler_of(f, null, model.over_data), kullback_leibler_of(null, f, model.over_data)


def unnormalised(model: Model, divergence: Term, q: Term) -> Term:
    """(1 + D)^−q times the reference prior."""
    factor = damping(divergence, q)
    return factor if model.reference is term(1) else factor * model.reference


def threshold(model: Model, divergence: Term, least: Term) -> Lemma:
    """That `least` is the infimum of the q ≥ 0 at which the normaliser is finite."""
    q = fresh("q")
    normaliser = model.over_parameters(unnormalised(model, divergence, q))
    above, below = Implies(q > least, Converges(normaliser)), Implies(q <= least, Not(Converges(normaliser)))

    def script(p: Proof) -> None:
        with p.assume(q > least):
            p.calc(normaliser).by(integrated).done()
            p.have(Converges(normaliser))
        if least is not term(0):
            theta, null = model.parameter, model.nulls[model.parameter]
            width = plain_form(p.scope.given(theta > null), (theta - null) ** 2 / divergence)
            with p.assume(q <= least):
                student = p.use(student_diverges, m=null, s=width, q=q).conclusion.args[0].args[0]
                p.calc(student).through(
                    rules.integral_scale, U=reals, c=1 / model.reference, f=normaliser.args[1]
                ).done()
                with p.assume(Converges(normaliser)):
                    p.have(Converges(student))
                p.have(Not(Converges(normaliser)))

    statement = above if least is term(0) else And(above, below)
    return Lemma("threshold", "Where the normaliser is finite", model.constants, statement, script)


def normaliser_name(model: Model) -> str:
    return "c_D" if any(v.data.name == "c" for v in model.variables) else "c"


def normalised(model: Model, divergence: Term, q: Term, normaliser: Term) -> Term:
    """The prior. A normaliser that is still an integral is named c, and 1 + D then stays whole."""
    if not normaliser.partial:
        return plain_form(scope_of(model.hypotheses), unnormalised(model, divergence, q) / normaliser)
    base, c = fresh("base"), fresh("c")
    shape = plain_form(scope_of((*model.hypotheses, base > 0, c > 0)), base**-q * model.reference / c)
    name = normaliser_name(model)
    return transform(shape, lambda t: {base: 1 + divergence, c: named(name, name, normaliser)}.get(t, t))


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
    def of(cls, model: Model, divergences: Sequence[Term]) -> Normaliser:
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


def standardised(model: Model, divergences: Sequence[Term]) -> Normaliser:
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


def _changes(model: Model) -> Iterator[tuple[Term, Term, dict[Term, Term]]]:
    """Changes of variable that keep the parameter's range: its old value, their slope, and what they make standard."""
    theta, scope = model.parameter, scope_of(model.constants)
    null, region = model.nulls[theta], model.ranges[theta]
    if null.op == "var" and region is positives:
        yield null * theta, null, {null: term(1)}
    if null.op == "var" and region is reals:
        for scale in sorted((v for v in model.variables - {null} if scope.holds(v > 0)), key=str):
            yield null + scale * theta, scale, {null: term(0), scale: term(1)}
        yield null + theta, term(1), {null: term(0)}
