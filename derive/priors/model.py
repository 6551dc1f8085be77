"""A typed model: the density of one observation, its parameters, and their reference prior."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from derive.kernel.terms import function, make
from derive.language import In, Integer, Not, Term, reals, substitute, variable
from derive.parsing import parse_assumptions, parse_expression
from derive.priors.closed_forms import scope_of
from derive.priors.supports import Support, read_support
from derive.proposers.facts import Facts
from derive.tactics.series import by_gammas


class Underivable(Exception):
    """The model is well formed, but what was asked for cannot be derived. The message says why."""


@dataclass(frozen=True)
class Model:
    density: Term
    x: Term
    support: Support
    reference: Term
    ranges: Mapping[Term, Term]  # of the tested parameter, then of each nuisance parameter
    nulls: Mapping[Term, Term]  # their values under the null
    assumptions: tuple[Term, ...]  # about the constants

    @property
    def parameter(self) -> Term:
        return next(iter(self.ranges))

    @property
    def null_density(self) -> Term:
        return substitute(self.density, self.nulls)

    @property
    def variables(self) -> frozenset[Term]:
        parts = (self.reference, self.support.domain, *self.nulls.values(), *self.hypotheses)
        return self.density.free.union(*(part.free for part in parts))

    def _within(self, values: Mapping[Term, Term]) -> tuple[Term, ...]:
        return tuple(In(values[p], region) for p, region in self.ranges.items() if region is not reals)

    @property
    def unknowns(self) -> tuple[Term, ...]:
        """That each parameter is in its range."""
        return self._within({p: p for p in self.ranges})

    @property
    def constants(self) -> tuple[Term, ...]:
        """The assumptions, and that each null value is in its range."""
        return self.assumptions + self._within(self.nulls)

    @property
    def hypotheses(self) -> tuple[Term, ...]:
        return self.constants + self.unknowns

    def over_data(self, body: Term) -> Term:
        return self.support.total(body, self.x)

    def over_parameters(self, body: Term) -> Term:
        for parameter, region in self.ranges.items():
            body = make("integral", region, function(parameter, body))
        return body


def ends_of(region: Term) -> tuple[Term | None, Term | None]:
    """The lower and upper end of an interval, with None for an infinite one."""
    return (
        region.args[0] if region.op in ("above", "between") else None,
        region.args[-1] if region.op in ("below", "between") else None,
    )


def read_model(
    density: str,
    support: str,
    reference: str,
    parameter: str = "theta",
    null: str | None = None,
    nuisance: Sequence[str] = (),
    assume: Sequence[str] = (),
    observation: str = "x",
) -> Model:
    """A parameter ranges over the whole line, unless `assume` bounds it."""
    f, prior, where = parse_expression(density), parse_expression(reference), read_support(support)
    if not where.domain.free.isdisjoint(map(parse_expression, (parameter, *nuisance))):
        raise Underivable("The support depends on a parameter, and such a model is not handled.")
    x = _name(observation, "the observation", f)
    parameters = [_name(parameter, "the parameter", f), *(_name(n, "the nuisance parameter", f) for n in nuisance)]
    if len({x, *parameters}) <= len(parameters):
        raise ValueError("the observation and each parameter need names of their own")
    taken = f.free | prior.free | where.domain.free
    nulls = {p: _null(p, null if p is parameters[0] else None, taken, {x, *parameters}) for p in parameters}
    taken = taken.union(*(value.free for value in nulls.values()))
    if f.partial or prior.partial or any(name.arity for name in taken):
        raise ValueError("the density and the reference prior are formulas in plain variables, without integrals")
    conditions = parse_assumptions(assume)
    for role, t in (("the reference prior", prior), ("the support", where.domain), *((str(c), c) for c in conditions)):
        if x in t.free:
            raise ValueError(f"{role} cannot depend on the observation {x}, whose values the support gives")
        if unknown := sorted(name.data.name for name in t.free - taken):
            raise ValueError(f"{unknown[0]}, in the assumption {t}, is not in the model")
    ranges = {p: _range(p, [c for c in conditions if p in c.free], parameters) for p in parameters}
    assumptions = [c for c in conditions if c.free.isdisjoint(parameters)]
    for p, region in ranges.items():
        if Facts().holds(Not(In(nulls[p], region))):
            raise ValueError(f"the null value {nulls[p]} is not in the range of {p}, which is {region}")
    if where.domain.op == "range":
        first, last = where.domain.args
        assumptions += [c for c in (Integer(last), last > first) if not Facts().assume(*assumptions).holds(c)]
    model = Model(f, x, where, prior, ranges, nulls, tuple(assumptions))
    return replace(model, density=by_gammas(scope_of(model.hypotheses + where.holding(x)), f).sides[1])


def _name(text: str, role: str, density: Term) -> Term:
    name = parse_expression(text)
    if name not in density.free:
        names = ", ".join(sorted(v.data.name for v in density.free)) or "none"
        raise ValueError(f"{role}, {text}, is not a variable of the density, which has: {names}")
    return name


def subscripted(name: Term, index: int, taken: frozenset[Term]) -> Term:
    """A new variable: θ₀ for θ."""
    new = variable(f"{name.data.name}{'' if '_' in name.data.name else '_'}{index}")
    if new in taken:
        raise ValueError(f"the name {new.data.name} is needed for a value of {name.data.name}; rename that constant")
    return new


def _null(parameter: Term, text: str | None, taken: frozenset[Term], varying: set[Term]) -> Term:
    value = subscripted(parameter, 0, taken) if text is None else parse_expression(text)
    if value.partial or not value.free.isdisjoint(varying):
        raise ValueError(f"the null value must be a constant, unlike {value}")
    return value


def _range(parameter: Term, conditions: list[Term], parameters: list[Term]) -> Term:
    ends: dict[int, Term] = {}  # the lower end stands on side 0 of its inequality
    for condition in conditions:
        side = int(condition.args[0] is parameter)
        is_bound = condition.op in ("lt", "le") and condition.args[1 - side] is parameter
        if not is_bound or side in ends or not condition.args[side].free.isdisjoint(parameters):
            name = parameter.data.name
            raise ValueError(
                f'cannot use {condition}: give {name} one interval, as in "{name} > 0" or "0 < {name} < 1"'
            )
        ends[side] = condition.args[side]
    kind = ("line", "above", "below", "between")[(0 in ends) + 2 * (1 in ends)]
    return make(kind, *(ends[side] for side in sorted(ends)))
