"""The weights of the contrasts that a user asks for: typed, the usual ones, a trend, or all pairs."""

import math
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import combinations
from typing import Any

import pandas as pd

from bayesproof.arguments import option
from bayesproof.contrasts.settings import decimal
from bayesproof.errors import BadInput
from bayesproof.files import Factor
from bayesproof.files.cells import NUMBER, listed, tidy

MAX_PAIRED_LEVELS = 30
TRENDS = ("linear", "quadratic", "cubic")

Weights = dict[int, Fraction]
"""By the code of a level. One that is absent has the weight 0."""


def by_code(factor: Factor, values: Mapping[Any, Any] | pd.Series, what: str) -> dict[int, Any]:
    found: dict[int, Any] = {}
    for label, value in values.items():
        code = factor.find(":".join(map(tidy, label)) if isinstance(label, tuple) else label)
        if code in found:
            raise BadInput(f"{what} names the level {factor.levels[code]!r} twice")
        found[code] = value
    return found


def plan(
    factor: Factor,
    typed: Mapping[int, Any] | None,
    pairs: bool,
    trend: str | None,
    order: str | Iterable[Any] | None,
    declared: pd.CategoricalDtype | None = None,
) -> dict[str, Weights]:
    """The contrasts by name. Only pairs have names. `declared` is the factor's type, if its levels have an order."""
    if (typed is not None) + bool(pairs) + (trend is not None) > 1:
        raise BadInput("give only one of weights, pairs and trend")
    if typed is not None:
        if order is not None:
            raise BadInput("weights go by name, so they take no order")
        weights = {code: _weight(value, factor.levels[code]) for code, value in typed.items()}
        if not any(weights.values()):
            raise BadInput("every weight is 0, so there is nothing to test")
        return {"": weights}

    codes = _ordered(factor, order, declared)
    if trend is not None:
        is_ordered = order is not None or bool(declared and declared.ordered)
        scores = _scores(factor, codes, use_values=order is None, is_ordered=is_ordered)
        return {"": dict(zip(codes, trend_weights(scores, trend), strict=True))}
    if pairs:
        if not 2 <= len(codes) <= MAX_PAIRED_LEVELS:
            raise BadInput(f"pairs need 2 to {MAX_PAIRED_LEVELS} levels, and {factor.name!r} has {len(codes):,}")
        names = factor.levels
        return {f"{names[a]} − {names[b]}": {a: Fraction(1), b: Fraction(-1)} for a, b in combinations(codes, 2)}
    if len(codes) > 2:
        raise BadInput(
            f"{factor.name!r} has {len(codes):,} levels ({listed(factor.levels, 6)}), so say what to compare: "
            "give weights, or ask for all pairs or a trend"
        )
    return {"": dict(zip(codes, (Fraction(1), Fraction(-1)), strict=False))}


def trend_weights(scores: Sequence[Fraction], trend: str) -> list[Fraction]:
    """The orthogonal polynomial of that degree at the scores, in the smallest whole numbers if those are small.

    >>> [int(weight) for weight in trend_weights(list(map(Fraction, range(4))), "quadratic")]
    [1, -1, -1, 1]
    """
    if trend not in TRENDS:
        raise BadInput(f"the trend must be one of {', '.join(TRENDS)}, not {trend!r}")
    if len(set(scores)) < (needed := TRENDS.index(trend) + 2):
        raise BadInput(f"a {trend} trend needs at least {needed} levels")
    basis: list[list[Fraction]] = []
    for degree in range(needed):
        column = [score**degree for score in scores]
        for lower in basis:
            share = sum(a * b for a, b in zip(column, lower, strict=True)) / sum((b * b for b in lower), Fraction())
            column = [a - share * b for a, b in zip(column, lower, strict=True)]
        basis.append(column)
    unit = Fraction(math.gcd(*(w.numerator for w in column)), math.lcm(*(w.denominator for w in column)))
    if max(map(abs, column)) > 10_000 * unit:
        unit = sum((weight for weight in column if weight > 0), Fraction())
    return [weight / unit for weight in column]


def _ordered(factor: Factor, order: str | Iterable[Any] | None, declared: pd.CategoricalDtype | None) -> list[int]:
    if order is None:
        ranks = {tidy(label): rank for rank, label in enumerate(declared.categories if declared else ())}
        return sorted(range(len(factor.levels)), key=lambda code: ranks.get(factor.levels[code], code))
    codes = list(map(factor.find, order.split(",") if isinstance(order, str) else order))
    if sorted(codes) != list(range(len(factor.levels))):
        raise BadInput(f"the order must name each level of {factor.name!r} once: {listed(factor.levels)}")
    return codes


def _scores(factor: Factor, codes: Sequence[int], use_values: bool, is_ordered: bool) -> list[Fraction]:
    """The levels' scores: their values if they are numbers, and otherwise evenly spaced."""
    if use_values and all(map(NUMBER.fullmatch, factor.levels)):
        return [decimal(factor.levels[code].replace(",", "."), "a level") for code in codes]
    if not is_ordered:
        raise BadInput(
            f"a trend needs the order of the levels {listed(factor.levels)}; give it with {option('--order', 'order=')}"
        )
    return list(map(Fraction, range(len(codes))))


def _weight(value: Any, level: str) -> Fraction:
    """The float 1/3 means a third, so that weights which should cancel an offset do."""
    weight = decimal(value, f"the weight of {level!r}")
    simple = weight.limit_denominator(100_000)
    return simple if isinstance(value, float) and float(simple) == value else weight
