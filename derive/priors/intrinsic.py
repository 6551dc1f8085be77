"""The statements behind a model's intrinsic prior, given the parameters of the null."""

from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import combinations

from derive.kernel.terms import subterms
from derive.language import Ne, Term, substitute
from derive.priors.closed_forms import scope_of
from derive.priors.definitions import intrinsic_prior_of
from derive.priors.model import Model, subscripted
from derive.tactics.simplify import plain_form


@dataclass(frozen=True)
class TrainingSample:
    """`size` independent observations."""

    model: Model
    size: int

    @cached_property
    def observations(self) -> list[Term]:
        model = self.model
        return [model.x] if self.size == 1 else [subscripted(model.x, i + 1, model.variables) for i in range(self.size)]

    def _joint(self, density: Term) -> Term:
        return reduce(Term.__mul__, (substitute(density, {self.model.x: x}) for x in self.observations))

    def _total(self, body: Term) -> Term:
        return reduce(self.model.support.total, self.observations, body)

    @property
    def integrand(self) -> Term:
        return self._joint(self.model.density) * self.model.reference

    @property
    def marginal(self) -> Term:
        """The sample's density under the reference prior."""
        return self.model.over_parameters(self.integrand)

    @property
    def hypotheses(self) -> tuple[Term, ...]:
        return (*self.model.constants, *(h for x in self.observations for h in self.model.support.holding(x)))

    @cached_property
    def almost_surely(self) -> tuple[Term, ...]:
        """That a continuous sample has no ties, and avoids the points x = c of the density's (x − c)² and |x − c|."""
        model, scope = self.model, scope_of(self.hypotheses)
        if not model.support.is_interval:
            return ()
        found = [Ne(a, b) for a, b in combinations(self.observations, 2)]
        for base in (part.args[0] for part in subterms(model.density) if part.op in ("pow", "abs")):
            if plain_form(scope, base - model.x).free.isdisjoint({model.x, *model.ranges}):
                found += [Ne(substitute(base, {model.x: x}), 0) for x in self.observations]
        return tuple(condition for condition in dict.fromkeys(found) if not scope.holds(condition))

    def prior(self, marginal: Term) -> Term:
        """The intrinsic prior, from the marginal's closed form. The null set where that fails does not count."""
        model = self.model
        reciprocal = plain_form(scope_of(self.hypotheses + self.almost_surely), 1 / marginal)
        bayes_factor = self._joint(model.null_density) * reciprocal
        return intrinsic_prior_of(model.reference, bayes_factor, self._joint(model.density), self._total)
