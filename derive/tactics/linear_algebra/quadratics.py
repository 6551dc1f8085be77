"""Quadratic functions of a vector: their coefficients, and their signs, by completing the square."""

from collections.abc import Iterator
from contextlib import suppress

from derive.kernel import rules
from derive.kernel.polynomials import Ratio, flipped
from derive.kernel.terms import Refused, Term, term
from derive.language import Eq, Identity, Zero, trace
from derive.order import order
from derive.proof.closing import cite
from derive.proof.plain_forms import PlainForms
from derive.proof.scope import Scope
from derive.proposers.algebra import Algebra, with_algebra
from derive.proposers.matrices import Word, product, total
from derive.tactics.linear_algebra.definite import definite
from derive.tactics.linear_algebra.knowledge import parts_of, with_relations
from derive.tactics.linear_algebra.normal_forms import normalised
from derive.tactics.linear_algebra.relations import Relations, rank
from derive.tactics.linear_algebra.traces import letters
from derive.tactics.prover import Prover


def with_squares(prover: Prover, scope: Scope, t: Term) -> Scope:
    """The scope, with `t` as a sum of quadratic forms that are not negative, and a remainder."""
    rest, squares = t, list[Term]()
    vectors = [x for x in parts_of([t], "matrix") if x.shape[1] is term(1) and x.args[0].op == "var"]
    for x in sorted(vectors, key=order, reverse=True):
        with suppress(Refused):
            scope, square = _square_in(prover, scope, rest, x)
            squares.append(square)
            rest = _plain(prover, scope, rest - square)
    if not squares:
        return scope
    whole = sum(squares, rest)
    scope = scope.knowing(prover.prove(scope, Eq(t, whole)))
    shown = prover.glance(scope, whole > 0) or prover.glance(scope, whole >= 0)
    return scope.knowing(shown) if shown else scope


def _plain(prover: Prover, scope: Scope, t: Term) -> Term:
    normal = normalised(prover, scope, t)[1].sides[1]
    return with_algebra(scope.facts, lambda forms: PlainForms(forms)(forms.form(normal)))


def _square_in(prover: Prover, scope: Scope, t: Term, x: Term) -> tuple[Scope, Term]:
    """A form that holds all of x in t = c + b′x + k x′Bx. It is k z′Cz, where z = Bx + b/(2k), and BCB = B."""
    normal = normalised(prover, scope, t)[1].sides[1]
    _, b, curvature = with_algebra(scope.facts, lambda forms: coefficients(forms, forms.form(normal), x))
    k, B = with_relations(prover, scope, [curvature], lambda known: symmetric_part(known, curvature))
    scope = scope.knowing(prover.prove(scope, k > 0))
    for C in with_relations(prover, scope, [B], lambda known: list(_inverses(known, scope, B))):
        with suppress(Refused):
            inner = scope
            for inverse in parts_of([C], "inverse"):
                inner = inner.knowing(definite(prover, inner, inverse.args[0]))
            if _are_equal(prover, inner, B @ C @ (B @ x + b), B @ x + b):
                z = B @ x + b / (2 * k)
                form = cite(inner, rules.form_nonnegative, definite(prover, inner, C), A=C, Z=z, n=x.shape[0], p=1)
                return inner.knowing(form), k * trace(z.T @ C @ z)
    raise Refused(lambda: f"the square in {x} is not completed")


def _are_equal(prover: Prover, scope: Scope, a: Term, b: Term) -> bool:
    return with_relations(prover, scope, [a, b], lambda known: known.are_equal(a, b))


def symmetric_part(known: Relations, matrix: Term) -> tuple[Term, Term]:
    """(M + M′)/2, as a number times a matrix whose shortest word has the coefficient 1."""
    words, forms = known.words((matrix + matrix.T) / 2), known.forms
    if not words:
        raise Refused(lambda: f"{matrix} is skew")
    write, ordered, n = PlainForms(forms), sorted(words, key=rank), matrix.shape[0]
    k = words[ordered[0]]
    parts = [(write(words[word] * k**-1), product(word, n)) for word in ordered]
    return write(k), total([part if c is term(1) else c * part for c, part in parts], matrix.shape)


def _inverses(known: Relations, scope: Scope, B: Term) -> Iterator[Term]:
    """Guesses at a definite generalised inverse. For P − UM⁻¹U′, Woodbury's identity gives one."""
    n, words = B.shape[0], sorted(known.words(B), key=rank)
    yield from (Identity(n), B.inv)
    first = product(words[0], n)
    reverse = first if not words[0] else first.args[0] if first.op == "inverse" else first.inv
    yield reverse
    if len(words) == 2 and len(words[1]) % 2 and (K := words[1][len(words[1]) // 2]).op == "inverse":
        U = known.forms.written(known.words(reverse @ product(words[1][: len(words[1]) // 2], n)), Zero(n, K.shape[0]))
        core = K.args[0] - U.T @ first @ U
        if known.words(core):
            yield reverse + U @ symmetric_part(known, core)[1].inv @ U.T


def coefficients(forms: Algebra, ratio: Ratio, x: Term) -> tuple[Term, Term, Term]:
    """c, b and B, if the ratio is c + b′x + x′Bx."""
    laws, n, write = forms.laws, x.shape[0], PlainForms(forms)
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
