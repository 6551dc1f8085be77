"""The stacked design: R and |X′X + M| in terms of n × n matrices, by (25) to (27). No projections need commute."""

from derive.kernel import rules
from derive.kernel.rules.blocks import BLOCKS
from derive.kernel.theorem import Theorem
from derive.language import *
from derive.lemma import derivation, lemma
from derive.library.matrices import (
    definite_gram,
    definite_identity,
    definite_inverse,
    definite_plus_square,
    det_lower_triangular,
    sylvester,
)
from derive.minsun.model import (
    DESIGN,
    M_1,
    MODEL,
    I,
    J,
    M,
    N,
    P,
    R,
    X,
    X_star,
    block,
    form,
    g,
    gram,
    n,
    nu,
    o,
    p_,
    precision,
    unexplained,
    width,
    y,
)
from derive.minsun.projections import projects, room_beside_the_base
from derive.proof import Proof
from derive.proof.citing import at, backwards
from derive.proof.equations import Equations

_p0, _X0 = p_[o], block(o)
_sizes = {"n": _p0, "p": width}


def _shear(corner: Term) -> Term:
    return Blocks(Identity(_p0), Zero(_p0, width), corner, Identity(width))


def _two_blocks(first: Term, second: Term) -> Term:
    return Blocks(first, Zero(_p0, width), Zero(width, _p0), second)


_regression = X_star.T @ _X0 @ gram(o).inv
D = named("D", "D", _shear(-_regression))  # (25)
X_tilde = named("Xtilde", r"\tilde{X}", N @ X_star)
O = named("O", "O", X_tilde @ M_1.inv @ X_tilde.T)  # noqa: E741
reduced = X_tilde.T @ X_tilde + M_1
sheared = D @ (X.T @ X) @ D.T + D @ M @ D.T
fitted = X_tilde @ reduced.inv @ X_tilde.T


def inverse_of(p: Proof, matrix: Term) -> Theorem:
    return p.use(definite_inverse, A=matrix, n=matrix.shape[0])


def _block_precision(j: Term) -> Term:
    return gram(j) / g[j]


def _each_block(p: Proof) -> Theorem:
    with p.fix("j", J) as j:
        p.use(definite_gram, Z=block(j), q=p_[j], c=g[j])
    each = p.result
    p.use(rules.block_diagonal_definite, f=_block_precision, size=p_)
    return each


@lemma(And(PositiveDefinite(M_1), PositiveDefinite(reduced), PositiveDefinite(I + O)), *MODEL)
def reduced_definite(p: Proof) -> None:
    """The matrices that are inverted are positive definite."""
    _each_block(p)
    p.have(PositiveDefinite(M_1), M_1)
    widened = p.use(definite_plus_square, A=M_1, Z=X_tilde.T, n=width, q=n)
    p.have(PositiveDefinite(reduced), p.have(Eq(reduced, widened.conclusion.args[0])))
    p.use(rules.definite, A=M_1, n=width)
    p.use(definite_identity)
    p.use(rules.definite_sum, A=I, Z=X_tilde, B=M_1.inv, p=width)
    p.have(PositiveDefinite(I + O), O)


def _block_algebra(p: Proof) -> list[Equations]:
    return [p.use(rules.two_blocks, **_sizes), inverse_of(p, gram(o)), X, M, D, X_tilde, P(o)]


@lemma(Eq(sheared, _two_blocks(gram(o), reduced)), *MODEL)
def shear_separates(p: Proof) -> None:
    """D makes X′X + M block diagonal."""
    p.have(Eq(*p.sides), BLOCKS, using=_block_algebra(p))


@lemma(Eq(det(D), 1), *DESIGN)
def shear_keeps_volume(p: Proof) -> None:
    """The determinant of D is 1."""
    p.have(Eq(det(D), 1), D, det_lower_triangular, rules.det_identity)


@lemma(And(PositiveDefinite(sheared), PositiveDefinite(precision)), *MODEL)
def precision_definite(p: Proof) -> None:
    """X′X + M is positive definite, even if X lacks full rank."""
    p.use(reduced_definite)
    p.use(rules.definite_blocks, A=gram(o), D=reduced, **_sizes)
    p.have(PositiveDefinite(sheared), shear_separates)
    back = _shear(_regression).T
    chain = p.calc(det(back.T @ back)).to(det(_shear(_regression) @ back)).by(rules.det_product, rules.det_transpose)
    chain.by(det_lower_triangular, rules.det_identity).to(1).done()
    undone = p.use(rules.definite_congruent, A=sheared, Z=back, n=_p0 + width, p=_p0 + width).conclusion.args[0]
    p.have(
        PositiveDefinite(precision),
        p.have(Eq(precision, undone), BLOCKS, using=[p.use(rules.two_blocks, **_sizes), inverse_of(p, gram(o)), D]),
    )


_separate_inverse = _two_blocks(gram(o).inv, reduced.inv)


@lemma(Eq(sheared.inv, _separate_inverse), *MODEL)
def sheared_inverse(p: Proof) -> None:
    """The inverse of the block diagonal matrix."""
    p.use(precision_definite)
    p.use(reduced_definite)
    algebra = [p.use(rules.two_blocks, **_sizes), inverse_of(p, gram(o)), inverse_of(p, reduced)]
    p.have(Eq(sheared @ _separate_inverse, Identity(_p0 + width)), shear_separates, BLOCKS, using=algebra)
    p.use(rules.inverse_unique, A=sheared, B=_separate_inverse, n=_p0 + width)


@lemma(Eq(R, I - X @ D.T @ sheared.inv @ D @ X.T, N - fitted), *MODEL)
def residual_reduced(p: Proof) -> None:
    """R, with the base block taken out."""
    p.use(precision_definite)
    p.use(reduced_definite)
    p.use(shear_keeps_volume)
    size = _p0 + width
    undo, guess = p.use(rules.inverse, A=D, n=size), D.T @ sheared.inv @ D
    chain = p.calc(precision @ guess).to(D.inv @ (sheared @ sheared.inv) @ D, using=[undo])
    chain.by(rules.inverse).to(Identity(size), using=[undo]).done()
    inverse = p.use(rules.inverse_unique, A=precision, B=guess, n=size)
    left, middle, right = p.sides
    p.calc(left).by(R, inverse).to(middle).done()
    p.calc(middle).by(sheared_inverse, BLOCKS).to(right, using=_block_algebra(p)).done()


@lemma(Eq(fitted, O - O @ (I + O).inv @ O, I - (I + O).inv), *MODEL)
def fitted_by_woodbury(p: Proof) -> None:
    """Woodbury's identity turns the inverse into one of size n."""
    p.use(reduced_definite)
    p.have(Eq((I + O) @ (I - fitted), I), using=[O, inverse_of(p, M_1), inverse_of(p, reduced)])
    inverse = p.use(rules.inverse_unique, A=I + O, B=I - fitted)
    left, middle, right = p.sides
    p.have(Eq(middle, right), using=[inverse_of(p, I + O)])
    p.calc(left).to(right, inverse).by(backwards(p.recall(Eq(middle, right)))).done()


_weighted = Sum(J, lambda j: g[j] * P(j))


@lemma(Eq(I + O, I + N @ X_star @ M_1.inv @ X_star.T @ N, I + N @ _weighted @ N), *MODEL)
def prior_covariance(p: Proof) -> None:
    """I + O in terms of the projections."""
    p.use(reduced_definite)
    left, middle, right = p.sides
    p.have(Eq(left, middle), using=[O, X_tilde, p.use(projects, j=o)])
    each = _each_block(p)
    chain = p.calc(X_star @ M_1.inv @ X_star.T).by(X_star, M_1).by(rules.block_diagonal_definite)
    spread = chain.by(rules.block_product).by(each).to(_weighted, P).done()
    p.have(Eq(middle, right), using=[spread])


@lemma(Eq(det(precision), det(sheared), det(gram(o)) * det(reduced)), *MODEL)
def determinant_reduced(p: Proof) -> None:
    """|X′X + M|, with the base block taken out."""
    left, middle, _ = p.sides
    chain = p.calc(middle).to(det(D @ precision @ D.T)).by(rules.det_product, rules.det_product, rules.det_transpose)
    p.calc(left).by(backwards(chain.by(shear_keeps_volume).to(left).done())).done()
    p.calc(middle).by(shear_separates, rules.det_triangular).done()


@derivation(*MODEL)
def determinant_by_sylvester(p: Proof) -> None:
    """|X′X + M| by a determinant of size n."""
    p.use(reduced_definite)
    factored = p.have(
        Eq(reduced, M_1 @ (Identity(width) + (M_1.inv @ X_tilde.T) @ X_tilde)), using=[inverse_of(p, M_1)]
    )
    chain = p.calc(det(precision)).by(at(determinant_reduced)[0], at(determinant_reduced)[1])
    chain.by(factored, at(rules.det_product, A=M_1), sylvester)
    chain.to(det(gram(o)) * det(M_1) * det(I + X_tilde @ (M_1.inv @ X_tilde.T))).to(
        det(gram(o)) * det(M_1) * det(I + O), O
    ).done()


@derivation(*MODEL)
def prior_determinant(p: Proof) -> None:
    """The determinant of M₁."""
    chain = p.calc(det(M_1)).by(M_1, rules.block_diagonal_det, rules.det_scale)
    chain.to(Product(J, lambda j: det(gram(j))) * Product(J, lambda j: g[j] ** -p_[j])).done()


@lemma(And(form(y, R) > 0, nu > 0), *MODEL, unexplained)
def residual_positive(p: Proof) -> None:
    """y′Ry and ν are positive, if y lies outside the span of X₀."""
    p.use(room_beside_the_base)
    p.use(precision_definite)
    p.use(reduced_definite)
    p.use(rules.definite, A=I + O)
    off, base = N @ y, p.use(projects, j=o)
    square = p.have(Eq(off.T @ off, y.T @ N @ y), using=[base])
    p.calc(det(off.T @ off)).by(square, rules.one_by_one).done()
    p.use(rules.definite_congruent, A=(I + O).inv, Z=off, p=1)
    woodbury = p.have(Eq((I + O).inv, I - fitted), at(fitted_by_woodbury)[0], at(fitted_by_woodbury)[1])
    chain = p.calc(y.T @ R @ y).by(at(residual_reduced)[0], at(residual_reduced)[1])
    same = chain.to(off.T @ (I + O).inv @ off, using=[woodbury, X_tilde, base]).done()
    p.have(form(y, R) > 0, same, backwards(rules.one_by_one))
