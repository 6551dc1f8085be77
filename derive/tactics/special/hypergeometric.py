"""Which identity to use on ₁F₁ and ₂F₁: one that leads to a simpler function, or to another use in the statement."""

from derive.kernel import rules
from derive.kernel.terms import Term
from derive.language import half, sqrt
from derive.proof.citing import at
from derive.tactics.special.reading import ArgumentReader, Rewrites


def kummer(read: ArgumentReader, t: Term) -> Rewrites:
    a, c, z = t.args
    turned = at(rules.kummer_transformation, a=a, c=c, z=z)
    if 0 in (read.number(a), read.number(z)):
        yield at(rules.hyp1f1_trivial, a=a, c=c, z=z)
    if read.same([a], [c]):
        yield turned
    beside = [args for args in read.beside("hyp1f1") if read.compared and read.same([z], args[2:])]
    steps = [
        (up, down)
        for b, d, _ in beside
        if (up := read.whole(a - b)) is not None and (down := read.whole(c - d)) is not None
    ]
    if any(up > 1 and not down for up, down in steps):
        yield at(rules.hyp1f1_step, a=read.plain(a - 1), c=c, z=z)
    if any(down > 0 for _, down in steps) or ((read.whole(a) or 0) > 0 and (read.whole(c - a) or 0) > 0):
        yield at(rules.hyp1f1_contiguous, a=read.plain(a - 1), c=read.plain(c - 1), z=z)
    if read.whole(c - a) == 1:
        yield at(rules.hyp1f1_as_lowergamma, a=a, x=read.plain(-z))
    if read.number(a) == 1 and read.scope.holds(z >= 0) and read.scope.holds(c > 1):
        yield turned
    is_opposed = read.scope.holds(z < 0) and any(read.same([-z], args[2:]) for args in read.beside("hyp1f1"))
    if is_opposed or (not read.scope.holds(z > 0) and any(read.same([c - a, c, -z], args) for args in read.before(t))):
        yield turned


def gauss(read: ArgumentReader, t: Term) -> Rewrites:
    a, b, c, z = t.args
    if any(read.number(part) == 0 for part in (a, b, z)):
        yield at(rules.hyp2f1_trivial, a=a, b=b, c=c, z=z)
    for first, second in ((a, b), (b, a)):
        yield from _simpler(read, first, second, c, z)
    for *uppers, lower, w in read.before(t):
        for first, second in ((a, b), (b, a)) if read.same([c], [lower]) else ():
            if read.same([first, second, z], [*uppers[::-1], w]) and first is a and not read.same([a], [b]):
                yield at(rules.hyp2f1_symmetric, a=a, b=b, c=c, z=z)
            # The last of Pfaff's is w just when w = z/(z − 1).
            pfaff, euler = [first, c - second, z - w * (z - 1) + w], [c - first, c - second, z]
            for order in (uppers, uppers[::-1]):
                if read.same(pfaff, [*order, w]) or (read.same(euler, [*order, w]) and not read.same([c], [a + b])):
                    yield at(rules.pfaff_transformation, a=first, b=second, c=c, z=z)


def _simpler(read: ArgumentReader, a: Term, b: Term, c: Term, z: Term) -> Rewrites:
    holds, lowered = read.scope.holds, at(rules.hyp2f1_lowered, a=a, b=b, c=read.plain(c - 1), z=z)
    if read.same([b], [c]):
        yield at(rules.hyp2f1_binomial, a=a, c=c, z=z)
    if read.same([a, b, c], [1, 1, 2]):
        yield at(rules.hyp2f1_as_log, z=z)
    if read.same([a, b, c], [half, 1, 1 + half]):
        if holds(z < 0):
            yield at(rules.hyp2f1_as_atan, x=read.plain(sqrt(-z)))
        if holds(z > 0):
            yield at(rules.hyp2f1_as_atanh, x=read.plain(sqrt(z)))
    if (read.whole(a) or 0) > 0 and read.number(c) is not None and (read.whole(c - a) or read.whole(c - b) or 0) > 0:
        yield lowered
    if read.whole(c - a) == 1:
        if read.lowers(a, []) and (read.whole(b) or 0) > 0:
            yield lowered
        if (read.whole(a) or 0) > 1 and read.same([a], [b]):
            yield at(rules.pfaff_transformation, a=a, b=b, c=c, z=z)
        yield at(rules.hyp2f1_as_betainc, a=a, b=read.plain(1 - b), x=z)
        if holds(z < 0) and holds(a > 0) and holds(read.plain(b - a) > 0) and read.number(b) != 1:
            yield at(rules.pfaff_transformation, a=a, b=b, c=c, z=z)
