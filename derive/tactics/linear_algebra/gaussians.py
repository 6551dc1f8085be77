"""Integrals over a vector of exp(a quadratic form), times a polynomial of degree 2 at most: complete the square."""

from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.polynomials import Ratio, flipped
from derive.kernel.terms import Refused, Term
from derive.kernel.theorem import Theorem
from derive.language import Eq, Matrix, PositiveDefinite, exp, trace
from derive.proposers.algebra import Algebra, with_algebra
from derive.proposers.matrices import Word, product, total
from derive.tactics.integrals import cite
from derive.tactics.linear_algebra.knowledge import with_relations
from derive.tactics.linear_algebra.traces import letters
from derive.tactics.prover import Prover
from derive.tactics.scope import Scope, chained
from derive.tactics.writing import Writer


def gaussian_integral(prover: Prover, scope: Scope, t: Term) -> Theorem:
    """An integral over `Vectors(n)` = its value."""
    region, (point, inner) = t.args[0], scope.enter(t.args[0], "x")
    body, x = t.args[1][point], Matrix(point, region.args[0], 1)
    inner = prover.with_signs(inner, body)
    (c, b, B), (level, slope, curvature) = with_algebra(inner.facts, lambda forms: _split(forms, body, x))
    A = with_relations(
        prover,
        scope,
        [curvature],
        lambda known: known.forms.written(known.words(-(curvature + curvature.T)), curvature),
    )
    scope = scope.knowing(prover.prove(scope, PositiveDefinite(A)))
    mean = A.inv @ slope
    height = exp(level + trace(slope.T @ mean) / 2)
    values = {"c": height * c, "b": height * b, "B": height * B, "y": mean, "A": A, "n": region.args[0]}
    standard = cite(scope, rules.gaussian_vector_moments, **values)
    point, inner = scope.enter(region, "x")
    same = prover.prove(inner, Eq(t.args[1][point], standard.sides[0].args[1][point]))
    return chained(kernel.congruent_body(t, kernel.generalise(same, point, region)), standard)


def _split(forms: Algebra, body: Term, x: Term) -> tuple[tuple[Term, Term, Term], tuple[Term, Term, Term]]:
    """The integrand as one quadratic times the exponential of another."""
    laws, form, (point,) = forms.laws, forms.tidy(forms.form(body)), x.args[:1]
    varying = [atom for atom in laws.within(form.top) if point in atom.free and atom in laws.exponents]
    if len(varying) != 1 or len(parts := laws.collect(form.top, varying)) != 1:
        raise Refused(lambda: f"{body} is not a Gaussian integrand")
    factor = parts[0][1] * laws.whole(form.bottom) ** -1
    return _quadratic(forms, factor, x), _quadratic(forms, laws.exponents[varying[0]], x)


def _quadratic(forms: Algebra, ratio: Ratio, x: Term) -> tuple[Term, Term, Term]:
    """c, b and B, if the ratio is c + b′x + x′Bx."""
    laws, n, write = forms.laws, x.shape[0], Writer(forms)
    varying = [atom for atom in laws.within(ratio.top) if x.args[0] in atom.free]
    if any(atom.op != "trace" for atom in varying) or x.args[0] in laws.term(laws.whole(ratio.bottom)).free:
        raise Refused(lambda: f"{laws.term(ratio)} is not quadratic in {x}")
    constant, linear, quadratic = laws.zero, [], []
    for powers, coefficient in laws.collect(ratio.top, varying):
        weight = coefficient * laws.whole(ratio.bottom) ** -1
        pieces = [piece for atom, power in powers.items() for piece in _around(letters(atom.args[0]), x) * power]
        if not pieces:
            constant = weight
        elif [degree for degree, _ in pieces] == [1]:
            linear.append(write(weight) * pieces[0][1])
        elif sum(degree for degree, _ in pieces) == 2:
            quadratic.append(write(weight) * (pieces[0][1] @ pieces[1][1].T if pieces[1:] else pieces[0][1]))
        else:
            raise Refused(lambda: f"{laws.term(ratio)} is not quadratic in {x}")
    return write(constant), total(linear, x.shape), total(quadratic, (n, n))


def _around(word: Word, x: Term) -> list[tuple[int, Term]]:
    """The trace of a word as a product of factors b′x, given as (1, b), and x′Bx, given as (2, B)."""
    if any(x.args[0] in letter.free and letter not in (x, x.T) for letter in word):
        raise Refused(lambda: f"{x} stands inside another matrix")
    start = word.index(x) + 1 if x in word else word.index(x.T)
    pieces, current = [], list[Term]()
    for letter in word[start:] + word[:start]:  # now 1 × 1, and so is each piece
        current.append(letter)
        if letter.shape[1] is x.shape[1] and (x in current or x.T in current):
            pieces.append(current)
            current = []
    if current:  # a constant 1 × 1 factor joins a piece that does not end in x
        last = pieces.pop()
        pieces.append(current + last if last[0] is not x.T else last + current)
    return [_piece(tuple(piece), x) for piece in pieces]


def _piece(word: Word, x: Term) -> tuple[int, Term]:
    n, ends = x.shape[0], (word[0] is x.T, word[-1] is x)
    inside = word[ends[0] : len(word) - ends[1]]
    if x in inside or x.T in inside:
        raise Refused(lambda: f"{x} stands inside a product")
    return sum(ends), product(inside if ends[0] else tuple(map(flipped, reversed(inside))), n)
