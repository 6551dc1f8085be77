"""What an asymptotic expansion shows: a limit, the end of an integral, or the remainder of a series."""

import math
from contextlib import suppress
from typing import NamedTuple

from flint import arb, arb_series

from proofs_check.evaluation.asymptotics import Asymptotic, ExpGroup
from proofs_check.evaluation.monomials import LOG, ONE, Monomial, Terms, Unbounded, times
from proofs_check.evaluation.scalars import (
    Constant,
    Divergent,
    Exact,
    Number,
    Unknown,
    as_ball,
    finite,
    is_zero,
    rank,
    tidy,
)


def _as_power(exponent: Terms, m: Monomial) -> tuple[Constant, Exact] | None:
    """The a and k of tᵃ Lᵏ, if exp(exponent) · m is that. The a may be a ball."""
    if m[2] or any(n != LOG for n, _ in exponent.items):
        return None
    return m[0] - sum(c for _, c in exponent.items), tidy(-m[1])


def _outgrows(f: Asymptotic, m: Monomial) -> bool:
    """Whether |f| certainly comes to be above a positive multiple of the monomial's reciprocal."""
    exponent, factor = f.leading()
    first, c = factor.items[0]
    return bool(c != 0) and f.growth(ExpGroup(exponent, Terms([(times(first, m), 1)]))) >= 0


def integral(f: Number, t: Asymptotic) -> arb:
    """An enclosure of ∫ f dt over the neighbourhood of `t`. Raises `Divergent` if it certainly does not converge."""
    near = t.near
    if rank(f) and not (type(f) is Asymptotic and f.near is near):
        raise Unknown("an expansion depends on a second variable")
    if type(f) is not Asymptotic:
        return as_ball(f) * (-near.depth).exp()
    try:
        return finite(arb(sum(c * _integral(f, e, m) for e, factor in f.groups for m, c in factor.items)))
    except Unbounded:
        if _outgrows(f, (1, -1, -1)):
            raise Divergent from None
        raise


def _integral(f: Asymptotic, exponent: Terms, m: Monomial) -> Constant:
    depth = f.near.depth
    if (found := _as_power(exponent, m)) is None:
        return f.near.exponential_range(exponent, m) * (-depth).exp()
    a, k = found
    if a > -1:
        rate = arb(a + 1)
        return (rate * depth).gamma_upper(k + 1) / rate ** (k + 1) if k else (-rate * depth).exp() / rate
    if a == -1 and k < -1:
        return depth ** (k + 1) / -(k + 1)
    raise Unbounded


def remainder(f: Number, first: int) -> Constant:
    """An enclosure of Σ f(1/n) over n ≥ `first`. Raises `Divergent` if it certainly does not converge absolutely."""
    if is_zero(f):
        return 0
    if rank(f) and not (type(f) is Asymptotic and f.near.discrete and f.near.depth.overlaps(arb(first).log())):
        raise Unknown("an expansion depends on a second variable")
    if type(f) is not Asymptotic:
        raise Divergent("a series diverges") if f != 0 else Unknown("a series may diverge")
    try:
        return finite(arb(sum(c * _remainder(f, e, m, first) for e, factor in f.groups for m, c in factor.items)))
    except Unbounded:
        if _outgrows(f, (-1, -1, -1)):
            raise Divergent("a series diverges") from None
        raise


def _remainder(f: Asymptotic, exponent: Terms, m: Monomial, first: int) -> Constant:
    a, k = _as_power(exponent, m) or (0, 0)
    if a > 1 and k == 0:
        return arb(a).zeta(arb(first))
    if a > 1 and type(k) is int and 0 < k < 9:  # a derivative of Hurwitz's zeta function
        return arb_series([a, 1], prec=k + 1).zeta(first)[k] * math.factorial(k) * (-1 if k % 2 else 1)
    if (a > 1 and a * f.near.depth > k) or (a == 1 and k < -1):  # the terms fall, so an integral bounds their sum
        return _integral(f, exponent, times(m, (-2, 0, 0))) + f.near.exponential_range(exponent, m)
    return arb(f.near.exponential_range(exponent, times(m, (-2, 0, 0)))) / (first - 1)


class Limit(NamedTuple):
    """Where coefficients that should cancel are only balls around 0, `value` is the limit if they are 0.

    If they are not, it is `otherwise` or there is none. Either field is `None` for no limit.
    """

    value: Number | None
    cancelled: bool = False
    otherwise: Number | None = None
    exists: bool = True  # if not, it is only known that the function comes to stay in the ball `value`


def limit(f: Number) -> Limit:
    if type(f) is not Asymptotic:
        return Limit(f)
    with suppress(Unknown):
        return _limit(f, f.groups)
    groups = [(group, _without_noise(group)) for group in f.groups]
    doubtful = [pair for pair in groups if pair[0] is not pair[1]]
    if not doubtful:
        raise Unknown("two terms may cancel")
    rest = _limit(f, [group for group, cleaned in groups if group is cleaned])
    (_, cleaned), *others = doubtful
    if others or rest.value is None or not rest.exists:
        raise Unknown("two terms may cancel")
    own = _limit(f, [cleaned] if cleaned.factor.items else [])
    return Limit(None if own.value is None else own.value + rest.value, True, rest.value, own.exists)


def _without_noise(group: ExpGroup) -> ExpGroup:
    """The group without the leading coefficients that may be 0. They must be constants, of monomials that grow."""

    def cleaned(terms: Terms) -> Terms:
        items = terms.items
        while len(items) > terms.rough and items[0][0] < ONE and not items[0][1] != 0:  # noqa: SIM202
            items = items[1:]
        return terms if items is terms.items else Terms(items, terms.rough)

    exponent, factor = group
    if not exponent.items:
        return group if (rest := cleaned(factor)) is factor else ExpGroup(exponent, rest)
    if (rest := cleaned(exponent)) is exponent:
        return group
    if rest.items or (exponent.items[-1][0] >= LOG and factor.items[0][0] != ONE):
        raise Unknown("two terms may cancel")  # a coefficient that is not 0 could then give any limit
    return ExpGroup(rest, factor)


def _limit(f: Asymptotic, groups: list[ExpGroup]) -> Limit:
    part = Asymptotic(f.near, groups)
    if part.is_bounded():
        if any(e.items and not part.growth(ExpGroup(e, factor)) for e, factor in groups):
            raise Unbounded
        varies = any(not e.items and factor.rough and factor.items[-1][0] == ONE for e, factor in groups)
        return Limit(part.tends(), exists=not varies)
    if not part.leading().factor.items[0][1] != 0:
        raise Unknown("two terms may cancel")
    return Limit(None)
