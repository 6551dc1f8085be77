"""Inverses and determinants: positive definite matrices, blocks, and the identities of Woodbury and Sylvester."""

from derive.kernel import rules
from derive.kernel.rules.blocks import BLOCKS
from derive.language import *
from derive.lemma import lemma
from derive.proof import Proof
from derive.proof.citing import at, backwards

c, n, q = variables("c n q")
A, B, Z, W = Matrix("A", n, n), Matrix("B", q, q), Matrix("Z", n, q), Matrix("W", q, n)
_one, _sizes = Identity(n), (Natural(n), Natural(q))


@lemma(And(Eq(A.T, A), Eq(A @ A.inv, _one), Eq(A.inv @ A, _one), Eq(A.inv.T, A.inv)), Natural(n), PositiveDefinite(A))
def definite_inverse(p: Proof) -> None:
    """A positive definite matrix has an inverse, and both are symmetric."""
    p.use(rules.definite)
    p.use(rules.definite, A=A.inv)
    p.use(rules.inverse)


@lemma(PositiveDefinite(_one), Natural(n))
def definite_identity(p: Proof) -> None:
    """I is positive definite."""
    p.use(rules.definite_number, c=1)
    p.have(PositiveDefinite(_one), p.have(Eq(_one, 1 * _one)))


@lemma(PositiveDefinite(Z @ Z.T + A), *_sizes, PositiveDefinite(A))
def definite_plus_square(p: Proof) -> None:
    """Adding ZZ′ keeps a matrix positive definite."""
    p.use(definite_identity, n=q)
    widened = p.use(rules.definite_sum, Z=Z, B=Identity(q), p=q)
    p.have(PositiveDefinite(Z @ Z.T + A), p.have(Eq(Z @ Z.T + A, widened.conclusion.args[0])))


_gram = Z.T @ Z


@lemma(And(PositiveDefinite(_gram / c), Eq((_gram / c).inv, c * _gram.inv)), *_sizes, PositiveDefinite(_gram), c > 0)
def definite_gram(p: Proof) -> None:
    """Z′Z over a positive number, and its inverse."""
    p.use(rules.definite_number, c=c**-1)
    scaled = p.use(rules.definite_congruent, A=_one / c, Z=Z, p=q)
    p.have(PositiveDefinite(_gram / c), p.have(Eq(_gram / c, scaled.conclusion.args[0])))
    inverse = p.use(rules.inverse, A=_gram, n=q)
    p.have(Eq((_gram / c) @ (c * _gram.inv), Identity(q)), using=[inverse])
    p.use(rules.inverse_unique, A=_gram / c, B=c * _gram.inv, n=q)


@lemma(Eq(det(A.inv), 1 / det(A)), Natural(n), Ne(det(A), 0))
def det_inverse(p: Proof) -> None:
    """The determinant of an inverse."""
    inverse = p.use(at(rules.inverse)[0])
    one = p.calc(det(A) * det(A.inv)).by(backwards(rules.det_product), inverse, rules.det_identity).done()
    p.calc(det(A.inv)).to(one.sides[0] / det(A)).by(one).done()


_lower = Blocks(A, Zero(n, q), W, B)


@lemma(Eq(det(_lower), det(A) * det(B)), *_sizes)
def det_lower_triangular(p: Proof) -> None:
    """The determinant of a lower block triangular matrix."""
    flipped = p.have(Eq(_lower.T, Blocks(A.T, W.T, Zero(q, n), B.T)), BLOCKS)
    p.calc(det(_lower)).by(backwards(rules.det_transpose)).by(flipped).by(
        rules.det_triangular, rules.det_transpose
    ).done()


@lemma(Eq(det(_one + Z @ W), det(Identity(q) + W @ Z)), *_sizes)
def sylvester(p: Proof) -> None:
    """Sylvester's determinant identity."""
    blocks, small = p.use(rules.two_blocks, p=q), Identity(q)
    lower = Blocks(_one, Zero(n, q), W, small)
    first, second = Blocks(_one + Z @ W, -Z, Zero(q, n), small), Blocks(_one, -Z, Zero(q, n), small + W @ Z)
    swapped = p.have(Eq(first @ lower, lower @ second), BLOCKS, using=[blocks])
    steps = rules.det_product, rules.det_triangular, det_lower_triangular, rules.det_identity
    chain = p.calc(p.sides[0]).to(det(first @ lower), *steps).by(swapped)
    chain.to(p.sides[1], *steps).done()


Phi, Delta, omega = Matrix("Phi", n, n), Matrix("Delta", q, q), Matrix("omega", n, q)
_capacitance = Delta.inv + omega.T @ Phi.inv @ omega
_updated, _invertible = Phi + omega @ Delta @ omega.T, (Ne(det(Phi), 0), Ne(det(Delta), 0))
capacitance_invertible = Ne(det(_capacitance), 0)


@lemma(Eq(det(_updated), det(Delta) * det(Phi) * det(_capacitance)), *_sizes, *_invertible)
def determinant_lemma(p: Proof) -> None:
    """The matrix determinant lemma."""
    inverses = [p.use(rules.inverse, A=Phi), p.use(rules.inverse, A=Delta, n=q)]
    factored = p.have(Eq(_updated, Phi @ (_one + (Phi.inv @ omega) @ (Delta @ omega.T))), using=inverses)
    turned = p.have(Eq(Identity(q) + (Delta @ omega.T) @ (Phi.inv @ omega), Delta @ _capacitance), using=inverses)
    p.calc(det(_updated)).by(factored, rules.det_product).by(sylvester).by(turned, rules.det_product).done()


_woodbury = Phi.inv - Phi.inv @ omega @ _capacitance.inv @ omega.T @ Phi.inv


@lemma(Eq(_updated.inv, _woodbury), *_sizes, *_invertible, capacitance_invertible)
def woodbury(p: Proof) -> None:
    """Woodbury's identity."""
    p.use(determinant_lemma)
    inverses = [p.use(rules.inverse, A=matrix, n=matrix.shape[0]) for matrix in (Phi, Delta, _capacitance)]
    p.have(Eq(_updated @ _woodbury, _one), using=inverses)
    p.use(rules.inverse_unique, A=_updated, B=_woodbury)


Q, (f,) = Matrix("Q", n, n), families("f")


@lemma(
    Eq(Diagonal(Q, f).inv, Diagonal(Q, lambda r: 1 / f[r])),
    Natural(n),
    Eq(Q.T @ Q, _one),
    ForAll(Range(1, n), lambda r: Ne(f[r], 0)),
)
def diagonal_inverse(p: Proof) -> None:
    """In an orthogonal basis: inverse."""
    matrix, inverse = Diagonal(Q, f), p.sides[1]
    p.have(Eq(matrix @ inverse, _one), rules.diagonal_multiplication, at(rules.diagonal_identity, Q=Q))
    p.have(Ne(det(matrix), 0), rules.diagonal_determinant)
    p.use(rules.inverse_unique, A=matrix, B=inverse)


_ones = Entries(n, 1, lambda r, s: 1)


@lemma(Eq(_ones.T @ _ones, n * Identity(1)), Natural(n))
def ones_squared(p: Proof) -> None:
    """A column of ones has the squared length n."""
    steps = rules.entries_transpose, rules.entries_product, rules.entries_trace
    length = p.calc(trace(p.sides[0])).by(*steps).to(n).done()
    p.calc(p.sides[0]).through(rules.trace_one_by_one, u=p.sides[0]).by(length).done()
