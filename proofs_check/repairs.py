"""Small repairs of a refuted statement: a sign, a factor, an exponent or a limit. One is offered only if proved."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from derive.kernel.terms import Refused, Term, make, rebuild, term
from derive.language import Between, pi, positives, reals, sqrt
from derive.lemma import Lemma, ProofError
from derive.tactics.auto import auto
from proofs_check.mutations import KINDS, Changes, Site, quoted, sites
from proofs_check.search import QUICK, Witness, search
from proofs_check.time_limit import OutOfTime, run_within

_GLANCE = replace(QUICK, shrinking=0)
_MOST_CANDIDATES, _PROOF_SHARE = 400, 0.3
_HALF = Fraction(1, 2)
_CONSTANTS = {1: term(1), 3.141592653589793: pi, 1.7724538509055159: sqrt(pi), 2.5066282746310002: sqrt(2 * pi)}
_CONSTANTS |= {2**0.5: sqrt(2)}


class Repair(NamedTuple):
    words: str  # what is changed
    statement: Term


def repair(lemma: Lemma, witness: Witness, seconds: float) -> Repair | None:
    """The first small change after which the statement is proved, by the lemma's own script or by the prover."""
    with suppress(OutOfTime):
        return run_within(seconds, lambda: _first_proved(lemma, witness, _PROOF_SHARE * seconds))
    return None


def _first_proved(lemma: Lemma, witness: Witness, seconds: float) -> Repair | None:
    for candidate, _ in zip(_candidates(lemma.statement, witness), range(_MOST_CANDIDATES), strict=False):
        found = search(candidate.statement, lemma.hypotheses, effort=_GLANCE)
        if found.witness or found.suspect or found.nonsense:
            continue
        for script in dict.fromkeys(filter(None, (lemma.script, auto))):
            with suppress(ProofError, OutOfTime, LookupError, ValueError):  # a script may expect its own statement
                run_within(seconds, Lemma(lemma.name, "", lemma.hypotheses, candidate.statement, script).prove)
                return candidate
    return None


def _candidates(statement: Term, witness: Witness) -> Iterator[Repair]:
    """The right side first, since a result is more often misprinted than a question."""
    if statement.op in ("lt", "le"):  # almost any change would make an inequality true, and mean nothing
        yield from [Repair("equality is allowed", make("le", *statement.args))] * (statement.op == "lt")
        yield Repair("the inequality is reversed", rebuild(statement, list(statement.args[::-1])))
        return
    seen = {statement}
    for depth in (0, 1):
        for site in reversed(sites(statement, depth)):
            for part, words in (change for kind in _KINDS for change in kind(site)):
                with suppress(Refused):  # a size that no longer fits
                    if (changed := site.put(part)) not in seen and not _is_trivial(changed):
                        seen.add(changed)
                        yield Repair(words.replace("{}", quoted(site.part), 1), changed)
        if not depth and statement.op == "eq" and (factor := _ratio(witness)) is not None:
            left, right = statement.args
            yield Repair(f"the right side is multiplied by {factor}", rebuild(statement, [left, factor * right]))


def _is_trivial(statement: Term) -> bool:
    return statement.op == "eq" and statement.args[0] is statement.args[1]


def _ratio(witness: Witness) -> Term | None:
    """That of the sides at the witness, if it looks like a simple constant."""
    with suppress(TypeError, ValueError, ArithmeticError):
        ratio = float(Fraction(witness.left or "") / Fraction(witness.right or ""))
        for value, constant in _CONSTANTS.items():
            for power in (1, -1):
                simple = Fraction(ratio / value**power).limit_denominator(12)
                if simple and abs(simple * value**power / ratio - 1) < 1e-4:
                    factor = constant if power == 1 else 1 / constant
                    return term(simple) if value == 1 else factor if simple == 1 else simple * factor
    return None


def _negated(t: Term) -> Term:
    if t.op == "mul" and t.args[0].op == "num":
        rest = t.args[1:] if t.args[0].data == -1 else (-t.args[0], *t.args[1:])
        return rest[0] if len(rest) == 1 else make("mul", *rest)
    return -t


def _becomes(*parts: Term, within: Term | None = None) -> Changes:
    place = "" if within is None else f" in {quoted(within)}"
    return ((part, f"{{}} becomes {quoted(part)}{place}") for part in parts)


def _is_argument(site: Site) -> bool:
    """Of exp, or the exponent of a power."""
    return site.parent is not None and site.parent.op in ("exp", "pow") and site.parent.args[-1] is site.part


def _sign(site: Site) -> Changes:
    if site.summand or _is_argument(site):
        yield _negated(site.part), "the sign of {} is changed"


def _factor(site: Site) -> Changes:
    t = site.part
    if (site.summand or _is_argument(site)) and t.op != "num":
        yield from ((2 * t, "{} is doubled"), (t / 2, "{} is halved"))
    if t.op == "pow" and t.args[1] is term(_HALF):
        yield from _becomes(t.args[0])
    elif site.parent is not None and site.parent.op == "mul" and t.op in ("var", "apply", "pi", "add"):
        yield from _becomes(t**2, sqrt(t), t**-1)


def _number(site: Site) -> Changes:
    t = site.part
    if t.op == "num" and not (t.data == -1 and site.parent is not None and site.parent.op == "mul"):
        values = (
            t.data + 1,
            t.data - 1,
            2 * t.data,
            t.data / 2,
            *([t.data + _HALF, t.data - _HALF] * _is_argument(site)),
        )
        yield from _becomes(*map(term, values), within=site.parent)


def _dropped_term(site: Site) -> Changes:
    terms = site.part.args if site.part.op == "add" else ()
    for place, dropped in enumerate(terms):
        rest = [*terms[:place], *terms[place + 1 :]]
        yield rest[0] if len(rest) == 1 else make("add", *rest), f"{quoted(dropped)} is dropped from {{}}"


def _shift(site: Site) -> Changes:
    """Of an exponent, an argument of Γ, or the limit of a sum."""
    t, parent = site.part, site.parent
    if parent is not None and t.op != "num" and (parent.op == "gamma" or (parent.op == "pow" and _is_argument(site))):
        yield from _becomes(t + 1, t - 1, t + _HALF, t - _HALF, within=parent)
    for place in range(len(t.args)) if t.op in ("range", "from") else ():
        ends = (
            t.args[place] + step if t.args[place].op != "num" else term(t.args[place].data + step) for step in (1, -1)
        )
        yield from _becomes(*(rebuild(t, [*t.args[:place], end, *t.args[place + 1 :]]) for end in ends))


def _region(site: Site) -> Changes:
    if site.part.op in ("line", "above", "below", "between"):
        yield from _becomes(reals, positives, Between(0, 1))


_KINDS: tuple[Callable[[Site], Changes], ...] = (
    _sign,
    _number,
    _factor,
    _shift,
    _region,
    _dropped_term,
    KINDS["dropped factor"],
    KINDS["swapped matrices"],
)
