"""Which identity to use on the trigonometric functions and their inverses."""

from fractions import Fraction
from math import gcd, lcm

from derive.kernel import rules
from derive.kernel.terms import Term, subterms, term
from derive.language import pi, sqrt
from derive.matching import heads
from derive.proof.citing import at
from derive.tactics.special.reading import ArgumentReader, Rewrites

_SINES = {Fraction(0): term(0), Fraction(1, 6): term(1) / 2, Fraction(1, 4): sqrt(2) / 2, Fraction(1, 3): sqrt(3) / 2}
_SINES[Fraction(1, 2)] = term(1)  # by the multiple of π
_TANGENTS = {Fraction(0): term(0), Fraction(1, 6): 1 / sqrt(3), Fraction(1, 4): term(1), Fraction(1, 3): sqrt(3)}
_MOST_MULTIPLES = 12


def circular(read: ArgumentReader, t: Term) -> Rewrites:
    """A sine or a cosine, towards those of single positive angles."""
    (x,), is_sine = t.args, t.op == "sin"
    of_sum = rules.sin_of_sum if is_sine else rules.cos_of_sum
    turns = rules.sin_of_turns if is_sine else rules.cos_of_turns
    (c, angle), *others = summands = read.summands(x)
    if others:
        for c, angle in sorted(summands, key=lambda summand: pi not in subterms(summand.monomial)):
            if read.compared or (angle is pi and c.denominator <= 2) or angle.op in ("asin", "atan"):
                yield at(of_sum, x=c * angle, y=read.plain(x - c * angle))
    elif c == 0 or pi in subterms(angle):
        yield at(turns, n=read.plain(x / pi))
    if others:
        return
    if c < 0:
        yield at(rules.sin_odd if is_sine else rules.cos_even, x=read.plain(-x))
    elif angle is pi:
        if c in _SINES:
            yield rules.sin_values if is_sine else at(rules.cos_as_sin, x=x)
        elif c > Fraction(1, 2):
            yield at(of_sum, x=round(c) * pi, y=(c - round(c)) * pi)
    elif c == 1 and angle.op == "asin":
        yield at(rules.sin_of_asin if is_sine else rules.cos_of_asin, x=angle.args[0])
    elif c == 1 and angle.op == "atan":
        yield at(rules.sin_of_atan if is_sine else rules.cos_of_atan, x=angle.args[0])
    elif 1 < c / (unit := _unit(read, c, angle)) <= _MOST_MULTIPLES:
        yield at(of_sum, x=unit * angle, y=(c - unit) * angle)


def _unit(read: ArgumentReader, c: Fraction, angle: Term) -> Fraction:
    """The largest multiple of an angle of which all its multiples in the statement are whole multiples."""
    multiples = [c, *[Fraction(1)] * (angle.op in ("asin", "atan"))]
    for (x,) in read.beside("sin") + read.beside("cos") if read.compared else ():
        multiples += [abs(d) for d, other in read.summands(x) if other is angle]
    return Fraction(gcd(*(m.numerator for m in multiples)), lcm(*(m.denominator for m in multiples)))


def inverse(read: ArgumentReader, t: Term) -> Rewrites:
    (x,), is_sine = t.args, t.op == "asin"
    undone = rules.asin_of_sin if is_sine else rules.atan_of_tan
    if read.turns(t):
        yield at(rules.asin_odd if is_sine else rules.atan_odd, x=read.plain(-x))
    for c, known in (_SINES if is_sine else _TANGENTS).items() if not read.scope.facts.resolved(x).free else ():
        if read.same([x], [known]):
            yield at(undone, x=c * pi)
    for part in subterms(x) if not heads(x).isdisjoint(("sin", "cos")) else ():
        if part.op == "sin" and not part.loose:
            yield at(undone, x=part.args[0])
        elif part.op == "cos" and not part.loose:
            yield at(undone, x=pi / 2 - part.args[0])
            yield at(undone, x=part.args[0] - pi / 2)
    if not is_sine and any(read.same([x * y], [1]) for (y,) in read.before(t)):
        yield at(rules.atan_reciprocal, x=read.plain(1 / x))
    if is_sine and read.compared and read.beside("atan"):
        yield at(rules.asin_as_atan, x=x)
