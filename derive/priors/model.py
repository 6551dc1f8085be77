"""A typed model: the density of one observation from each sample, their parameters, and a reference prior."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce

from bayesproof.errors import BadInput
from derive.language import In, Integer, Not, Term, reals, substitute, term, variable
from derive.parsing import parse_assumptions, parse_expression
from derive.priors.closed_forms import scope_of
from derive.priors.supports import Support, interval, read_support
from derive.proof.simplify import plain_form
from derive.proposers.facts import Facts
from derive.tactics.series import by_gammas

MOST_SAMPLES = 4


class Underivable(Exception):
    """The model is well formed, but what was asked for cannot be derived. The message says why."""


@dataclass(frozen=True)
class Sample:
    """Independent observations with one density."""

    density: Term
    x: Term
    support: Support
    size: Term | None = None  # if it was given

    def total(self, body: Term) -> Term:
        return self.support.total(body, self.x)

    def at(self, values: Mapping[Term, Term]) -> Sample:
        support = Support(substitute(self.support.domain, values))
        return replace(self, density=substitute(self.density, values), support=support)


@dataclass(frozen=True)
class SamplingModel:
    samples: tuple[Sample, ...]
    reference: Term
    ranges: Mapping[Term, Term]  # of the tested parameter, then of each nuisance parameter
    nulls: Mapping[Term, Term]  # their values under the null
    assumptions: tuple[Term, ...]  # about the constants

    @property
    def parameter(self) -> Term:
        return next(iter(self.ranges))

    @property
    def null(self) -> dict[Term, Term]:
        """The null hypothesis: the value of the tested parameter."""
        return {self.parameter: self.nulls[self.parameter]}

    @property
    def variables(self) -> frozenset[Term]:
        data = (t for sample in self.samples for t in (sample.density, sample.x, sample.support.domain))
        return self.reference.free.union(*(part.free for part in (*data, *self.nulls.values(), *self.hypotheses)))

    @property
    def unknowns(self) -> tuple[Term, ...]:
        """That each parameter is in its range."""
        return within(self.ranges)

    @property
    def constants(self) -> tuple[Term, ...]:
        """The assumptions, and that each null value is in its range."""
        return self.assumptions + within({value: self.ranges[p] for p, value in self.nulls.items()})

    @property
    def hypotheses(self) -> tuple[Term, ...]:
        return self.constants + self.unknowns

    def proportional(self, t: Term, parameters: Iterable[Term]) -> Term:
        """`t`, without its positive factors that hold none of these parameters."""
        scope, names = scope_of(self.hypotheses), set(parameters)
        kept = varying_part(t, lambda part: part.free.isdisjoint(names) and scope.holds(part > 0))
        return plain_form(scope, kept)

    def given_nuisance(self) -> SamplingModel:
        """The model in which the nuisance parameters are known."""
        (theta, region), *others = self.ranges.items()
        return SamplingModel(
            self.samples, self.reference, {theta: region}, self.null, self.assumptions + within(dict(others))
        )


def within(ranges: Mapping[Term, Term]) -> tuple[Term, ...]:
    return tuple(In(value, region) for value, region in ranges.items() if region is not reals)


def varying_part(t: Term, is_needless: Callable[[Term], bool]) -> Term:
    """`t`, without its needless factors, which are positive. They may stand under a root."""
    if is_needless(t):
        return term(1)
    if t.op == "pow" and t.args[1].op == "num":
        return varying_part(t.args[0], is_needless) ** t.args[1]
    if t.op != "mul":
        return t
    kept = [part for factor in t.args if (part := varying_part(factor, is_needless)) is not term(1)]
    return reduce(Term.__mul__, kept or [term(1)])


def read_model(
    density: str | Sequence[str],
    support: str | Sequence[str],
    reference: str | None,
    parameter: str = "theta",
    null: str | None = None,
    nuisance: Sequence[str] = (),
    assume: Sequence[str] = (),
    observation: str | Sequence[str] = "x",
    size: str | Sequence[str] = (),
) -> SamplingModel:
    """A parameter ranges over the whole line, unless `assume` bounds it. A missing reference prior is 1 for now."""
    samples, prior = _samples(density, support, observation, size), parse_expression(reference or "1")
    data, supports = {sample.x for sample in samples}, [sample.support.domain for sample in samples]
    names = frozenset[Term]().union(*(t.free for t in (*(sample.density for sample in samples), *supports)))
    parameters = [
        _name(parameter, "the parameter", names),
        *(_name(n, "the nuisance parameter", names) for n in nuisance),
    ]
    if len({*data, *parameters}) < len(data) + len(parameters):
        raise BadInput("the observation and each parameter need names of their own")
    sizes = [sample.size for sample in samples if sample.size is not None]
    taken = names.union(prior.free, *(n.free for n in sizes))
    nulls = {p: _null(p, null if p is parameters[0] else None, taken, {*data, *parameters}) for p in parameters}
    taken = taken.union(*(value.free for value in nulls.values()))
    if any(sample.density.partial for sample in samples) or prior.partial or any(name.arity for name in taken):
        raise BadInput("the density and the reference prior are formulas in plain variables, without integrals")
    conditions = parse_assumptions(assume)
    roles = [
        ("the reference prior", prior),
        *(("the support", t) for t in supports),
        *((str(c), c) for c in conditions),
    ]
    for role, t in roles:
        for x in data & t.free:
            raise BadInput(f"{role} cannot depend on the observation {x}, whose values the support gives")
        if unknown := sorted(name.data.name for name in t.free - taken):
            raise BadInput(f"{unknown[0]}, in the assumption {t}, is not in the model")
    ranges = {p: _range(p, [c for c in conditions if p in c.free], parameters) for p in parameters}
    assumptions = [c for c in conditions if c.free.isdisjoint(parameters)]
    for p, region in ranges.items():
        if Facts().holds(Not(In(nulls[p], region))):
            raise BadInput(f"the null value {nulls[p]} is not in the range of {p}, which is {region}")
    counts = [c for t in supports if t.op == "range" for c in (Integer(t.args[1]), t.args[1] > t.args[0])]
    if any(not c.free.isdisjoint(parameters) for c in counts):
        raise Underivable("The last integer of the support is a parameter, and such a model is not handled.")
    for n in sizes:
        if not n.free.isdisjoint({*data, *parameters}) or Facts().holds(Not(Integer(n))) or Facts().holds(n < 1):
            raise BadInput(f"a sample's size is a positive whole number or a name of its own, unlike {n}")
        counts += [Integer(n), n >= 1]
    assumptions += [c for c in dict.fromkeys(counts) if not Facts().assume(*assumptions).holds(c)]
    model = SamplingModel(samples, prior, ranges, nulls, tuple(assumptions))
    return replace(model, samples=tuple(_with_gammas(sample, model.hypotheses) for sample in samples))


def _with_gammas(sample: Sample, hypotheses: tuple[Term, ...]) -> Sample:
    scope = scope_of(hypotheses + sample.support.holding(sample.x))
    return replace(sample, density=by_gammas(scope, sample.density).sides[1])


def _samples(*typed: str | Sequence[str]) -> tuple[Sample, ...]:
    """From the densities, and the supports, observations and sizes, each given once for all or once for each."""
    densities, supports, names, sizes = ([text] if isinstance(text, str) else list(text) for text in typed)
    count = len(densities)
    if not 0 < count <= MOST_SAMPLES:
        raise BadInput(f"a model needs from 1 to {MOST_SAMPLES} densities, one for each sample")
    for role, given in (("support", supports), ("observation's name", names), ("size", sizes or [""])):
        if len(given) not in (1, count):
            raise BadInput(f"give one {role}, or one for each density: there are {len(given)} for {count}")
    samples = []
    for place, text in enumerate(densities):
        f, where = parse_expression(text), read_support(supports[place % len(supports)])
        name = names[place % len(names)]
        bounded = parse_expression(name).op == "var" and where.is_interval and len(where.domain.args) == 2
        x = parse_expression(name) if bounded else _name(name, "the observation", f.free)  # a uniform density has no x
        samples.append(Sample(f, x, where, parse_expression(sizes[place % len(sizes)]) if sizes else None))
    observations = {sample.x for sample in samples}
    for sample in samples:
        for other in sample.density.free & observations - {sample.x}:
            raise BadInput(f"the samples are independent, so the density of {sample.x} cannot depend on {other}")
    if len(observations) == count:
        return tuple(samples)
    taken = frozenset[Term]().union(*(sample.density.free | sample.support.domain.free for sample in samples))
    own = [subscripted(sample.x, place, taken) for place, sample in enumerate(samples, 1)]
    return tuple(replace(s, density=substitute(s.density, {s.x: x}), x=x) for s, x in zip(samples, own, strict=True))


def _name(text: str, role: str, variables: frozenset[Term]) -> Term:
    name = parse_expression(text)
    if name not in variables:
        names = ", ".join(sorted(v.data.name for v in variables)) or "none"
        raise BadInput(f"{role}, {text}, is not a variable of the density, which has: {names}")
    return name


def subscripted(name: Term, index: int, taken: frozenset[Term]) -> Term:
    """A new variable: θ₀ for θ."""
    new = variable(f"{name.data.name}{'' if '_' in name.data.name else '_'}{index}")
    if new in taken:
        raise BadInput(f"the name {new.data.name} is needed for a value of {name.data.name}; rename that constant")
    return new


def _null(parameter: Term, text: str | None, taken: frozenset[Term], varying: set[Term]) -> Term:
    value = subscripted(parameter, 0, taken) if text is None else parse_expression(text)
    if value.partial or not value.free.isdisjoint(varying):
        raise BadInput(f"the null value must be a constant, unlike {value}")
    return value


def _range(parameter: Term, conditions: list[Term], parameters: list[Term]) -> Term:
    ends: dict[int, Term] = {}  # the lower end stands on side 0 of its inequality
    for condition in conditions:
        side = int(condition.args[0] is parameter)
        is_bound = condition.op in ("lt", "le") and condition.args[1 - side] is parameter
        if not is_bound or side in ends or not condition.args[side].free.isdisjoint(parameters):
            name = parameter.data.name
            raise BadInput(f'cannot use {condition}: give {name} one interval, as in "{name} > 0" or "0 < {name} < 1"')
        ends[side] = condition.args[side]
    return interval(ends.get(0), ends.get(1))
