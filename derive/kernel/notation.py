"""Names for the kernel's operations, so that a formula reads as it does on paper.

A binder takes a Python function, whose parameter names the index: `Sum(Range(1, k), lambda j: x[j])`.
"""

from collections.abc import Callable
from fractions import Fraction
from itertools import pairwise
from typing import TypeAlias

from derive.kernel.definitions import Definition
from derive.kernel.terms import Kind, Like, Term, Variable, fresh, function, make, term

Indexed: TypeAlias = Callable[[Term], Like] | Term


def operation(op: str) -> Callable[..., Term]:
    return lambda *args: make(op, *map(term, args))


def variable(name: str, arity: int = 0, sort: Kind = "value", *, partial: bool = False) -> Term:
    return make("var", data=Variable(name, arity, sort, None, partial))


def variables(names: str) -> list[Term]:
    """Numbers or finite sets: `a, b = variables("a b")`."""
    return [variable(name) for name in names.split()]


def families(names: str) -> list[Term]:
    """Numbers that take an index: `g, n = families("g n")`, then `g[j]`."""
    return [variable(name, 1) for name in names.split()]


def _indices(rule: Callable[..., object]) -> list[Term]:
    code = rule.__code__
    return [fresh(name) for name in code.co_varnames[: code.co_argcount - len(rule.__defaults__ or ())]]


def Lambda(rule: Callable[..., Like] | Term) -> Term:
    """A family, from a Python function of its indices."""
    if isinstance(rule, Term):
        return Lambda(lambda j: rule[j])
    indices = _indices(rule)
    body = term(rule(*indices))
    for index in reversed(indices):
        body = function(index, body)
    return body


def define(name: str, latex: str, body: Callable[..., Term]) -> Definition:
    """Name an expression: `total = define("total", "g_{#1}", lambda S: Sum(S, g))`, then `total(S)`."""
    indices = _indices(body)
    return Definition(name, latex, tuple(indices), body(*indices))


def named(name: str, latex: str, body: Term) -> Term:
    """Name an expression that takes no index."""
    return Definition(name, latex, (), body)()


def recursive(name: str, latex: str, body: Callable[..., Term], requires: Callable[..., Term]) -> Definition:
    """Define by recursion on the first index. `body` takes the family being defined, then the indices."""
    indices = _indices(requires)
    itself = fresh(name, len(indices))
    return Definition(name, latex, tuple(indices), body(itself, *indices), itself, requires(*indices))


# Numbers
pi, EulerGamma, half = make("pi"), make("euler"), term(Fraction(1, 2))
exp, log, Abs, Gamma, Cases = map(operation, ["exp", "log", "abs", "gamma", "cases"])
sin, cos, asin, atan, polygamma, erf = map(operation, ["sin", "cos", "asin", "atan", "polygamma", "erf"])
lowergamma, betainc, hyp1f1, hyp2f1, besselk = map(operation, ["lowergamma", "betainc", "hyp1f1", "hyp2f1", "besselk"])


def sqrt(x: Like) -> Term:
    return term(x) ** half


def Indicator(condition: Term) -> Term:
    return Cases(condition, 1, 0)


def Sum(indices: Term, summand: Indexed) -> Term:
    rule = Lambda(summand)
    return make("msum" if rule.sort == "matrix" else "sum", indices, rule)


def Product(indices: Term, factor: Indexed) -> Term:
    rule = Lambda(factor)
    return make("mprod" if rule.sort == "matrix" else "prod", indices, rule)


# Formulas
And, Or, Not, Implies, In, Subset = map(operation, ["and", "or", "not", "implies", "member", "subset"])
Integer, PositiveDefinite, Converges = map(operation, ["integer", "posdef", "converges"])
true, false = And(), Or()


def Eq(*sides: Like) -> Term:
    """An equation, or a chain of them. Between formulas it is "if and only if"."""
    if len(sides) == 2:
        return make("eq", term(sides[0]), term(sides[1]))
    return And(*(Eq(a, b) for a, b in pairwise(sides)))


def Ne(a: Like, b: Like) -> Term:
    return Not(Eq(a, b))


def Natural(n: Like) -> Term:
    return And(Integer(n), term(n) >= 0)


def ForAll(domain: Term, condition: Indexed) -> Term:
    return make("forall", domain, Lambda(condition))


def Exists(domain: Term, condition: Indexed) -> Term:
    rule = Lambda(condition)
    return Not(make("forall", domain, make("lambda", Not(rule.args[0]))))


# Finite sets. Range(a, b) is the integers from a to b, and is empty if b < a.
Range, Set, Union, Meet, Minus = map(operation, ["range", "set", "union", "meet", "minus"])
Subsets, Orderings, Put = map(operation, ["subsets", "orderings", "put"])
empty = Set()


def Where(indices: Term, condition: Indexed) -> Term:
    return make("filter", indices, Lambda(condition))


def Size(indices: Term) -> Term:
    return Sum(indices, lambda j: 1)


def Without(indices: Term, element: Like) -> Term:
    return Minus(indices, Set(element))


def With(indices: Term, element: Like) -> Term:
    return Union(indices, Set(element))


def NonemptySubsets(indices: Term) -> Term:
    return Without(Subsets(indices), empty)


# Regions of integration. Intervals are open.
Above, Below, Between, Vectors = map(operation, ["above", "below", "between", "vectors"])
From = operation("from")  # the integers from a upward, each of measure 1
reals, positives = make("line"), Above(0)


def Space(indices: Term, coordinate: Indexed = lambda j: reals) -> Term:
    """The points x with x[j] in `coordinate(j)` for each index j."""
    return make("space", indices, Lambda(coordinate))


def Integral(region: Term, integrand: Indexed) -> Term:
    return make("integral", region, Lambda(integrand))


def Series(summand: Indexed) -> Term:
    """f(0) + f(1) + …, which converges absolutely or not at all."""
    return Integral(From(0), summand)


# Limits and derivatives
Toward, FromAbove, FromBelow = map(operation, ["toward", "from_above", "from_below"])
upward, downward = make("upward"), make("downward")  # to ∞ and to −∞


def Limit(approach: Term, value: Indexed) -> Term:
    return make("limit", approach, Lambda(value))


def Eventually(approach: Term, condition: Indexed) -> Term:
    """The condition holds at every point that is far enough along the approach."""
    return make("eventually", approach, Lambda(condition))


def Derivative(point: Like, value: Indexed) -> Term:
    return make("derivative", term(point), Lambda(value))


# Matrices
Identity, Zero, det, trace, rank = map(operation, ["identity", "zero", "det", "trace", "rank"])
First, Second = map(operation, ["first", "second"])  # (I 0) and (0 I), for blocks of the two sizes given


def Matrix(value: str | Term, rows: Like, columns: Like) -> Term:
    """A matrix variable: `Matrix("A", n, p)`, or `Matrix(X[j], n, p[j])` for a member of a family."""
    return make("matrix", variable(value) if isinstance(value, str) else value, term(rows), term(columns))


def Entries(rows: Like, columns: Like, entry: Callable[[Term, Term], Like]) -> Term:
    return make("entries", term(rows), term(columns), Lambda(entry))


def Diagonal(basis: Term, eigenvalue: Indexed) -> Term:
    """Q diag(eigenvalues) Q′, where Q is `basis`."""
    return make("diagonal", Range(1, basis.shape[0]), Lambda(eigenvalue), basis)


def Eigenbasis(indices: Term, projection: Indexed) -> Term:
    """An orthogonal matrix whose columns are eigenvectors of each of some commuting projections."""
    return make("eigenbasis", indices, Lambda(projection))


def Eigenspace(indices: Term, projection: Indexed, column: Term) -> Term:
    """The indices of the projections that keep this column of their `Eigenbasis`."""
    return make("eigenspace", indices, Lambda(projection), column)


def Kronecker(indices: Term, factor: Indexed) -> Term:
    return make("kron", indices, Lambda(factor))


def Part(indices: Term, size: Indexed, index: Term) -> Term:
    """(0 … I … 0), which picks one block out of a stacked vector."""
    return make("part", indices, Lambda(size), index)
