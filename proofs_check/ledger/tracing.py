"""Running a formula of `numeric` on terms, which gives the expression that its numbers go through, at any size."""

from __future__ import annotations

import operator
from collections.abc import Callable
from dataclasses import dataclass

from derive.language import Abs, Gamma, Indexed, Lambda, Like, Product, Sum, Term, exp, log, pi, sqrt, term
from numeric.operations import Operations


def _pointwise(function: Callable[..., Term]) -> Callable[..., Symbolic]:
    def apply(*arguments: Symbolic | Like) -> Symbolic:
        values = [_symbolic(argument) for argument in arguments]
        domains = {value.indices for value in values} - {None}
        if len(domains) > 1:
            raise ValueError("a formula combines vectors over different indices")
        return Symbolic(next(iter(domains), None), Lambda(lambda j: function(*(value.element[j] for value in values))))

    return apply


def _operators(function: Callable[[Term, Term], Term]) -> tuple[Callable[..., Symbolic], Callable[..., Symbolic]]:
    return _pointwise(function), _pointwise(lambda right, left: function(left, right))


@dataclass(frozen=True, eq=False)
class Symbolic:
    """A vector over `indices`, or a number if there are none."""

    indices: Term | None
    element: Term

    __add__, __radd__ = _operators(operator.add)
    __sub__, __rsub__ = _operators(operator.sub)
    __mul__, __rmul__ = _operators(operator.mul)
    __truediv__, __rtruediv__ = _operators(operator.truediv)
    __pow__, __rpow__ = _operators(operator.pow)
    __neg__ = _pointwise(operator.neg)


def _symbolic(value: Symbolic | Like) -> Symbolic:
    return value if isinstance(value, Symbolic) else Symbolic(None, Lambda(lambda j: term(value)))


def _reducing(Over: Callable[[Term, Term], Term]) -> Callable[[Symbolic], Symbolic]:
    def reduce(value: Symbolic) -> Symbolic:
        if value.indices is None:
            raise ValueError("a formula reduces a number as if it were a vector")
        return _symbolic(Over(value.indices, value.element))

    return reduce


_OPERATIONS = Operations(
    log=_pointwise(log),
    log1p=_pointwise(lambda x: log(1 + x)),
    exp=_pointwise(exp),
    expm1=_pointwise(lambda x: exp(x) - 1),
    sqrt=_pointwise(sqrt),
    loggamma=_pointwise(lambda x: log(Gamma(x))),
    compute_pi=lambda: _symbolic(pi),
    abs=_pointwise(Abs),
    sum=_reducing(Sum),
    prod=_reducing(Product),
)


def vector(indices: Term, element: Indexed) -> Symbolic:
    return Symbolic(indices, Lambda(element))


def run(formula: Callable[..., Symbolic], *arguments: Symbolic | Like) -> Term:
    """The number that `formula` returns for these terms and vectors."""
    result = formula(_OPERATIONS, *map(_symbolic, arguments))
    if result.indices is not None:
        raise ValueError(f"{formula.__name__} returns a vector")
    return result.element[0]
