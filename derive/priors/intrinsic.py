"""The statements behind a model's intrinsic prior, given the parameters of the null."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import combinations, pairwise, product
from math import factorial

from derive.kernel import theorem as kernel
from derive.kernel.terms import Refused, fresh, subterms
from derive.language import Converges, Ne, Not, Term, log, substitute, term
from derive.lemma import Lemma
from derive.priors.closed_forms import one_integral, scope_of
from derive.priors.data import SupportEnd, edges_of, ranges_given
from derive.priors.definitions import intrinsic_prior_of
from derive.priors.model import SamplingModel, subscripted
from derive.priors.supports import ends_of, interval
from derive.priors.tails import converges, diverges, integral_of, known_throughout
from derive.proof import Proof
from derive.proof.simplify import plain_form
from derive.proposers.proofs import carried
from derive.tactics.auto.goals import Goals


@dataclass(frozen=True)
class TrainingSample:
    """So many independent observations from each sample. Where the support moves, they are in increasing order."""

    model: SamplingModel
    sizes: tuple[int, ...]

    @cached_property
    def groups(self) -> list[list[Term]]:
        taken = self.model.variables
        return [
            [sample.x] if size == 1 else [subscripted(sample.x, i + 1, taken) for i in range(size)]
            for sample, size in zip(self.model.samples, self.sizes, strict=True)
        ]

    @property
    def observations(self) -> list[Term]:
        return [x for group in self.groups for x in group]

    @cached_property
    def edges(self) -> list[SupportEnd]:
        return edges_of(self.model)

    @property
    def order(self) -> list[Term]:
        ordered = sorted({edge.sample for edge in self.edges})
        return [a < b for place in ordered for a, b in pairwise(self.groups[place])]

    def _joint(self, values: Mapping[Term, Term]) -> Term:
        pairs = zip(self.model.samples, self.groups, strict=True)
        return reduce(Term.__mul__, (substitute(s.density, {**values, s.x: x}) for s, group in pairs for x in group))

    @property
    def integrand(self) -> Term:
        """Its integral over `ranges` is the marginal: the sample's density under the reference prior."""
        return self._joint({}) * self.model.reference

    @property
    def ranges(self) -> dict[Term, Term]:
        return ranges_given(self.model, [(group[0], group[-1]) for group in self.groups])[0]

    @cached_property
    def hypotheses(self) -> tuple[Term, ...]:
        model, pairs = self.model, zip(self.model.samples, self.groups, strict=True)
        held = [h for sample, group in pairs for x in group for h in sample.support.fixed_part(model.ranges).holding(x)]
        possible = ranges_given(model, [(group[0], group[-1]) for group in self.groups])[1]
        return (*model.constants, *held, *self.order, *possible)

    @cached_property
    def almost_surely(self) -> tuple[Term, ...]:
        """That a continuous sample has no ties, and avoids the points x = c of the density's (x − c)² and |x − c|."""
        scope, found = scope_of(self.hypotheses), list[Term]()
        for sample, group in zip(self.model.samples, self.groups, strict=True):
            if sample.support.is_interval:
                parts, x = list(subterms(sample.density)), sample.x
                for scale in [x, log(x)] if log(x) in parts else [x]:
                    values = [substitute(scale, {x: each}) for each in group]
                    found += [
                        Ne(a, b) if scale is x else Ne(plain_form(scope, a - b), 0) for a, b in combinations(values, 2)
                    ]
                    for base in (part.args[0] for part in parts if part.op in ("pow", "abs")):
                        if plain_form(scope, base - scale).free.isdisjoint({x, *self.model.ranges}):
                            found += [Ne(substitute(base, {x: each}), 0) for each in group]
        return tuple(condition for condition in dict.fromkeys(found) if not scope.holds(condition))

    def priors(self, marginal: Term) -> Iterator[tuple[list[Term], Term]]:
        """The intrinsic prior, on each side of the null value of each parameter that ends a support.

        The null set on which the marginal's formula fails does not count.
        """
        model, scope = self.model, scope_of(self.hypotheses + self.almost_surely)
        bayes_factor = self._joint(model.nulls) * (
            1 / marginal if marginal.partial else plain_form(scope, 1 / marginal)
        )
        for above in product((True, False), repeat=len(self.edges)):
            case, narrower = [], {}
            for (p, _, side), is_above in zip(self.edges, above, strict=True):
                case.append(p >= model.nulls[p] if is_above else p < model.nulls[p])
                narrower[p] = p if is_above != bool(side) else model.nulls[p]

            def total(body: Term, narrower: Mapping[Term, Term] = narrower) -> Term:
                return self._total(body, narrower)

            yield case, intrinsic_prior_of(model.reference, bayes_factor, self._joint({}), total)

    def _total(self, body: Term, ends: Mapping[Term, Term]) -> Term:
        """Over the observations, where both hypotheses allow them."""
        for place in sorted(range(len(self.sizes)), key=self.sizes.__getitem__):  # a lone observation is easiest
            sample, group = self.model.samples[place], self.groups[place]
            if all(edge.sample != place for edge in self.edges):
                body = reduce(sample.support.total, group, body)
                continue
            low, high = ends_of(substitute(sample.support.domain, ends))
            for x, start in reversed(list(zip(group, [low, *group], strict=False))):
                body = integral_of(body, x, interval(start, high))
            body = factorial(len(group)) * body if group[1:] else body
        return body


def finiteness(integral: Term, hypotheses: Sequence[Term]) -> Lemma | None:
    """That an integral converges, and what it is once those inside it have closed forms, if they do."""
    prover = Goals()
    try:
        step = one_integral(prover, prover.with_signs(scope_of(hypotheses), integral), integral)
    except Refused:
        return None

    def script(p: Proof) -> None:
        (region, f), x, scope = step.sides[1].args, fresh("x"), p.scope
        _, facts = known_throughout(prover, scope, x, region, f[x])
        throughout = [p.add(kernel.generalise(known, x, region)) for known in facts]
        p.add(converges(prover, scope, step.sides[1], term(2), *throughout))
        p.add(step)
        p.scope = prover.prepared(p.scope, step.conclusion)

    return Lemma("finiteness", "A finite marginal", hypotheses, step.conclusion, script)


def divergence_of(integral: Term, hypotheses: Sequence[Term], poles: Sequence[Term]) -> Lemma:
    """That an integral diverges at an end, or beside one of these points. Those inside it must have closed forms."""
    statement = Not(Converges(integral))

    def script(p: Proof) -> None:
        prover = Goals()
        p.scope = prover.prepared(p.scope, statement)
        step = one_integral(prover, p.scope, integral)
        p.add(carried(diverges(prover, p.scope, step.sides[1], poles), kernel.symmetric(step)))

    return Lemma("divergence", "An infinite marginal", hypotheses, statement, script)
