"""The mechanical changes that make a mutant of a statement."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import islice
from random import Random
from typing import NamedTuple, TypeAlias

from derive.kernel.definitions import unfolded
from derive.kernel.operations import BINDERS, FUNCTIONS
from derive.kernel.terms import Refused, Term, fresh, function, make, rebuild
from derive.language import In, Not

_NUMBERS = frozenset({"num", "pi", "euler", "add", "mul", "pow", "sum", "prod", "integral", "limit", "derivative"})
_NUMBERS |= {"det", "trace", "rank", *FUNCTIONS}
_OPAQUE = frozenset({"matrix", "identity", "zero", "first", "second", "part", "apply", "at", "range", "call", "set"})
_OPAQUE |= {"vectors"}
_MOST_SITES, _LONGEST_QUOTE = 400, 60


class Site(NamedTuple):
    """A part of a statement, and the statement with another part in its place."""

    part: Term
    put: Callable[[Term], Term]
    summand: bool = False  # it is a side of an equation, or a term of a sum
    parent: Term | None = None
    context: tuple[Term, ...] = ()  # what holds there: each index is in its domain, and each case applies


class Mutation(NamedTuple):
    """A statement in which one part was changed."""

    kind: str
    statement: Term
    words: str
    old: Term
    new: Term
    context: tuple[Term, ...]


Changes: TypeAlias = Iterator[tuple[Term, str]]  # what may stand for a part, with words in which {} is that part


def _scaled(factor: int | Fraction, words: str) -> Callable[[Site], Changes]:
    return lambda site: iter([(factor * site.part, words)] if site.summand else [])


def _exponent(site: Site) -> Changes:
    if site.part.op == "pow" and not (site.part.args[0].op == site.part.args[1].op == "num"):
        base, exponent = site.part.args
        yield base ** (exponent + Fraction(1, 2)), "1/2 is added to the exponent of {}"


def _bound(site: Site) -> Changes:
    t = site.part
    if t.op in ("range", "above", "between"):
        yield rebuild(t, [t.args[0] + 1, *t.args[1:]]), f"{{}} starts 1 later in {quoted(site.parent)}"
    if t.op in ("range", "below", "between"):
        yield rebuild(t, [*t.args[:-1], t.args[-1] - 1]), f"{{}} ends 1 sooner in {quoted(site.parent)}"


def _dropped_factor(site: Site) -> Changes:
    t = site.part
    for place, factor in enumerate(t.args if t.op in ("mul", "mmul", "scale") else ()):
        rest = [*t.args[:place], *t.args[place + 1 :]]
        kept = rest[0] if len(rest) == 1 else make("mul", *rest)
        if kept.shape == t.shape and factor.op != "identity" and not (factor.op == "num" and abs(factor.data) == 1):
            yield kept, f"the factor {quoted(factor)} is dropped from {{}}"


def _swapped(site: Site) -> Changes:
    t = site.part
    if t.op == "mmul" and t.args[0] is not t.args[1] and t.args[0].shape == t.args[1].shape == t.shape:
        yield t.args[1] @ t.args[0], "the two matrices of {} are swapped"


KINDS: dict[str, Callable[[Site], Changes]] = {
    "sign": _scaled(-1, "the sign of {} is changed"),
    "factor of 2": _scaled(2, "{} is doubled"),
    "factor of 1 + 1e-20": _scaled(1 + Fraction(1, 10**20), "{} is multiplied by 1 + 1e-20"),
    "exponent": _exponent,
    "bound": _bound,
    "dropped factor": _dropped_factor,
    "swapped matrices": _swapped,
}


def mutations(statement: Term, kind: str, random: Random) -> Iterator[Mutation]:
    """Each change of one kind: first those outside the definitions."""
    seen = {statement}
    for depth in (0, 1, 3):
        places = sites(statement, depth)
        random.shuffle(places)
        for site in places:
            changes = list(KINDS[kind](site))
            for part, words in random.sample(changes, len(changes)):
                with suppress(Refused):  # a size that no longer fits
                    if (changed := site.put(part)) not in seen:
                        seen.add(changed)
                        said = words.replace("{}", quoted(site.part), 1)
                        yield Mutation(kind, changed, said, site.part, part, site.context)


def sites(statement: Term, depth: int) -> list[Site]:
    """The parts of a statement, outermost first, through `depth` levels of definitions."""
    return list(islice(_sites(Site(statement, lambda t: t), depth), _MOST_SITES))


def _sites(site: Site, depth: int, integrated: bool = False) -> Iterator[Site]:
    t, put, context = site.part, site.put, site.context
    yield site
    if t.op == "lambda":
        index = fresh("j")
        if site.parent is not None and site.parent.op in BINDERS:
            context += (In(index, site.parent.args[0]),)
        yield from _sites(Site(t[index], lambda body: put(function(index, body)), context=context), depth, integrated)
    elif t.op == "call" and depth and t.data.itself is None:
        yield from _sites(Site(unfolded(t), put, context=context), depth - 1, integrated)
    elif t.op not in _OPAQUE:
        sums = t.op in ("add", "madd") or (t.op == "eq" and _is_arithmetic(t))
        for place, part in enumerate(t.args):
            if _is_left_alone(t, place, integrated):
                continue

            def within(new: Term, place: int = place) -> Term:
                return put(rebuild(t, [*t.args[:place], new, *t.args[place + 1 :]]))

            case = (t.args[0] if place == 1 else Not(t.args[0]),) if t.op in ("cases", "implies") else ()
            inner = Site(part, within, sums and not _is_zero(part), t, context + case)
            yield from _sites(inner, depth, integrated or t.op == "integral")


def _is_left_alone(t: Term, place: int, integrated: bool) -> bool:
    if t.op in ("cases", "implies", "forall", "eventually", "diagonal"):
        return place == 0  # a narrower claim is no mistake
    if t.op == "integral" and t.args[0].op != "space":  # with another limit, a nested integral cannot be enclosed
        return place == 0 and (integrated or t.args[1].partial)
    return t.op == "entries" and place < 2


def _is_arithmetic(equation: Term) -> bool:
    """Whether a factor on one side makes sense, and changes anything."""
    sides = [_plain(side) for side in equation.args]
    return any(side.shape or side.op in _NUMBERS for side in sides) and not any(map(_is_zero, sides))


def _plain(t: Term) -> Term:
    return _plain(t.data.body if t.op == "call" else t.args[2]) if t.op in ("call", "cases") else t


def _is_zero(t: Term) -> bool:
    return t.op == "zero" or (t.op == "num" and not t.data)


def quoted(t: Term | None) -> str:
    text = str(t)
    return text if len(text) <= _LONGEST_QUOTE else text[: _LONGEST_QUOTE - 1] + "…"
