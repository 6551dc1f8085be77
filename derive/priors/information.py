"""Fisher's information in one observation, and Jeffreys's prior."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce

from bayesproof.errors import BadInput
from derive.functions import floor
from derive.kernel.definitions import unfolded
from derive.kernel.terms import Term, fresh, function, make, subterms, term
from derive.language import Integer, derivative_by, log
from derive.order import order
from derive.parsing import TypedIdentity, parse_expression, parse_quantity
from derive.parsing.declarations import Declarations
from derive.parsing.identities import declare, read_under
from derive.parsing.probability import law
from derive.parsing.syntax import syntax
from derive.priors.supports import read_support
from derive.proof import Proof

MOST_PARAMETERS = 5


def _may_have_kink(t: Term, parameters: set[Term]) -> bool:
    if parameters.isdisjoint(t.free):
        return False
    if t.op == "call":
        return t.data.itself is not None or _may_have_kink(unfolded(t), parameters)
    is_root = t.op == "pow" and t.args[0].op == "pow"  # as in √(x²)
    return t.op in ("abs", "cases", "size") or is_root or any(_may_have_kink(part, parameters) for part in t.args)


@dataclass(frozen=True)
class Density:
    density: Term
    x: Term
    total: Callable[[Term], Term]  # the integral or sum over x

    def information(self, a: Term, b: Term) -> Term:
        """The expected product of two scores."""
        one, other = (derivative_by(log(self.density), parameter) for parameter in (a, b))
        return self.total((one**2 if a is b else one * other) * self.density)

    def curvature(self, a: Term, b: Term) -> Term:
        """Minus the expected second derivative of the log density, which in a regular model is the same."""
        if _may_have_kink(self.density, {a, b}):
            return self.information(a, b)  # a kink adds to the information, and the second derivative misses it
        return -self.total(derivative_by(derivative_by(log(self.density), a), b) * self.density)


@dataclass(frozen=True)
class Likelihood(Density):
    """The density of an observation x, with its unknown parameters."""

    support: Term
    parameters: tuple[Term, ...]
    typed: TypedIdentity
    is_named: bool  # it is a named distribution on its own support, so its total is known to be 1


def read_family(
    density: str, support: str | None, parameters: Sequence[str], assume: Sequence[str], observation: str = "x"
) -> Likelihood:
    """A density on a support, or without one a named distribution. By default, each real variable is a parameter."""
    x = parse_expression(observation)
    if x.op != "var":
        raise BadInput(f"the observation needs a name, not {observation}")
    if support is None:
        typed = _named(density, assume)
        mass = typed.statement
        x = fresh(x.data.name) if x in mass.free else x
        f, domain = mass.args[1][x].args[-1], mass.args[0]

        def total(body: Term) -> Term:
            return make(mass.op, domain, function(x, body))
    else:
        typed, where = parse_quantity(density, assume), read_support(support)
        f, domain = typed.statement, where.domain
        if x not in f.free:
            raise BadInput(f"the observation, {x}, is not a variable of the density")
        if any(x in hypothesis.free for hypothesis in typed.hypotheses):
            raise BadInput(f"an assumption cannot depend on the observation {x}, whose values the support gives")

        def total(body: Term) -> Term:
            return where.total(body, x)

    chosen = _parameters(f, x, domain, parameters, typed.hypotheses)
    return Likelihood(f, x, total, domain, chosen, typed, support is None)


def _named(text: str, assume: Sequence[str]) -> TypedIdentity:
    declared = Declarations()
    assumed = declare(assume, declared)
    return read_under(syntax(text), assumed, declared, lambda reader, node: law(reader, node).expectation(lambda x: x))


def _parameters(f: Term, x: Term, domain: Term, names: Sequence[str], given: Sequence[Term]) -> tuple[Term, ...]:
    known, variables = Proof(given).scope, [v for v in _in_order(f) if v is not x and not v.arity]
    counts = domain.free if domain.op == "range" else frozenset()
    chosen = [parse_expression(name) for name in names]
    for parameter in chosen:
        if parameter not in variables:
            listed = ", ".join(v.data.name for v in variables) or "none"
            raise BadInput(f"the parameter {parameter} is not a variable of the density, which has: {listed}")
        if known.holds(Integer(parameter)):
            raise BadInput(f"the parameter {parameter} is an integer, so it has no score")
    chosen = chosen or [v for v in variables if v not in counts and not known.holds(Integer(v))]
    if not 0 < len(set(chosen)) <= MOST_PARAMETERS:
        raise BadInput(f"a model needs from 1 to {MOST_PARAMETERS} parameters, and this has {len(set(chosen))}")
    return tuple(dict.fromkeys(chosen))


def interior(formula: Term, parameters: Sequence[Term], holds: bool = True) -> Term:
    """An assumption, with its bounds on the parameters made strict. One that ties a parameter is refused."""
    tied, args = [parameter for parameter in parameters if parameter in formula.free], formula.args
    match formula.op if tied else None:
        case "lt" | "le" | "eq" if any(_steps_with(part, parameters) for part in subterms(formula)):
            raise BadInput(f"the parameter {tied[0]} must vary freely, so {formula} cannot hold a step or a case")
        case "and" | "or" | "not" | "implies":
            denied = [place == 0 and formula.op in ("not", "implies") for place in range(len(args))]
            parts = (interior(part, parameters, holds != turns) for part, turns in zip(args, denied, strict=True))
            return make(formula.op, *parts)
        case "forall":
            j = fresh("j")
            return make("forall", args[0], function(j, interior(args[1][j], parameters, holds)))
        case "lt" | "le":
            return make("lt" if holds else "le", *args)
        case "eq" if holds:
            raise BadInput(f"the parameter {tied[0]} must vary freely, so write {formula} into the density instead")
        case "integer" if holds:
            raise BadInput(f"the parameter {tied[0]} must vary freely, which {formula} does not allow")
    return formula


def _steps_with(t: Term, parameters: Sequence[Term]) -> bool:
    """Whether `t` may jump as a parameter moves, so that even a strict bound on it can hold on a curve alone."""
    if t.op == "call" and t.data.itself is None and t.data is not floor:
        return any(_steps_with(part, parameters) for part in subterms(unfolded(t)))
    return (t.op == "cases" or t.data is floor) and not t.args[0].free.isdisjoint(parameters)


def _in_order(f: Term) -> list[Term]:
    """The variables of a density: those of a named one in the order of its arguments, and else by name."""
    parts = f.args if f.op == "call" else [f]
    return list(dict.fromkeys(v for part in parts for v in sorted(part.free, key=order)))


def determinant(entries: Mapping[tuple[Term, Term], Term], rows: Sequence[Term], columns: Sequence[Term]) -> Term:
    """Laplace's expansion along the first row."""
    if not rows:
        return term(1)
    minors = (
        (-1) ** place
        * entries[rows[0], column]
        * determinant(entries, rows[1:], [c for c in columns if c is not column])
        for place, column in enumerate(columns)
        if entries[rows[0], column] is not term(0)
    )
    return reduce(Term.__add__, minors, term(0))
