"""Where an observation lies: an interval, a few numbers, or a run of integers."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce
from math import floor

from bayesproof.errors import BadInput
from derive.kernel.notation import Series
from derive.kernel.terms import function, make
from derive.language import In, Integer, Range, Set, Term, substitute, term
from derive.parsing import parse_expression, parse_interval
from derive.parsing.reader import INFINITIES

MOST_POINTS = 20
_FORMS = "(0, oo), {0, 1}, {0, ..., n} or {0, 1, ...}"
_NAMED = {"naturals": "{0, ...}", "reals": "(-oo, oo)"}


@dataclass(frozen=True)
class Support:
    domain: Term  # a region, a set, a range, or else the first of all the integers from there on

    def __str__(self) -> str:
        return str(self.domain) if self._is_whole else f"{{{self.domain}, {self.domain.data + 1}, …}}"

    @property
    def _is_whole(self) -> bool:
        return self.domain.op != "num"

    @property
    def is_interval(self) -> bool:
        return self.domain.sort == "region"

    def holding(self, x: Term) -> tuple[Term, ...]:
        """That `x` is in the support."""
        if not self._is_whole:
            return Integer(x), x >= self.domain
        if self.domain.op == "set":
            return x >= self.domain.args[0], x <= self.domain.args[-1], In(x, self.domain)
        return (In(x, self.domain),)

    def fixed_part(self, parameters: Iterable[Term]) -> Support:
        """The support, without the ends that depend on these parameters."""
        if not self.is_interval:
            return self
        names = set(parameters)
        return Support(
            interval(*(end if end is None or end.free.isdisjoint(names) else None for end in ends_of(self.domain)))
        )

    def total(self, body: Term, x: Term) -> Term:
        """The integral or sum of `body` over `x`."""
        if not self._is_whole:
            return Series(lambda k: substitute(body, {x: k + self.domain}))
        if self.domain.op == "set":
            return reduce(Term.__add__, (substitute(body, {x: point}) for point in self.domain.args))
        return make("integral" if self.is_interval else "sum", self.domain, function(x, body))


def ends_of(region: Term) -> tuple[Term | None, Term | None]:
    """The lower and upper end of an interval, with None for an infinite one."""
    return (
        region.args[0] if region.op in ("above", "between") else None,
        region.args[-1] if region.op in ("below", "between") else None,
    )


def interval(low: Term | None, high: Term | None) -> Term:
    kind = ("line", "above", "below", "between")[(low is not None) + 2 * (high is not None)]
    return make(kind, *(end for end in (low, high) if end is not None))


def read_support(text: str) -> Support:
    """
    >>> [str(read_support(text)) for text in ("[0, oo)", "{1, 0}", "{0, ..., n}", "naturals")]
    ['(0, ∞)', '{0, 1}', '{0, …, n}', '{0, 1, …}']
    """
    typed = _NAMED.get(text.strip().lower(), text.strip())
    if typed[:1] in ("(", "[") and typed[-1] in ")]":
        return Support(parse_interval(f"({typed[1:-1]})"))
    if typed[:1] + typed[-1:] != "{}" or not typed[1:-1].strip():
        raise BadInput(f"cannot read the support {text!r}: write it as {_FORMS}")
    head, dots, tail = (part.strip(", ") for part in typed[1:-1].replace("…", "...").partition("..."))
    points = [parse_expression(part) for part in head.split(",")[: MOST_POINTS + 1] if head]
    if not points or len(points) > MOST_POINTS or any(point.op != "num" for point in points):
        raise BadInput(f"the support {text!r} must list from 1 to {MOST_POINTS} numbers, as in {_FORMS}")
    if not dots:
        return Support(Set(*sorted(set(points), key=lambda point: point.data)))
    if any(point is not term(int(points[0].data) + place) for place, point in enumerate(points)):
        raise BadInput(f"the support {text!r} must run through consecutive integers")
    if not tail:
        return Support(points[0])
    first, last = points[0], parse_expression(tail)
    if any(x.data.name.lower() in INFINITIES for x in last.free):
        raise BadInput(f"{tail} would be a variable; write a support without an end as {{0, 1, ...}}")
    if last.op == "num" and 0 < last.data - first.data < MOST_POINTS:
        return Support(Set(*range(int(first.data), floor(last.data) + 1)))
    return Support(Range(first, last))
