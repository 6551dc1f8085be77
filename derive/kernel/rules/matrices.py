"""Matrices: inverses, determinants, definiteness, blocks, Kronecker products and the spectral theorem."""

from collections.abc import Callable
from itertools import combinations, permutations

from derive.kernel.notation import *
from derive.kernel.rules.blocks import BlockDiagonal, BlockRow, Blocks
from derive.kernel.rules.rule import Rule, rule
from derive.kernel.rules.variables import (
    J,
    c,
    f,
    f2,
    h,
    h2,
    n,
    p,
    q,
    size,
    w,
)
from derive.kernel.terms import Term, make, term

A, B, Q, Z, _y = Matrix("A", n, n), Matrix("B", n, n), Matrix("Q", n, n), Matrix("Z", n, p), Matrix("y", n, 1)
one = Identity(n)

gaussian_vector_integral = rule(
    "gaussian_vector_integral",
    "The Gaussian integral in n dimensions",
    Eq(
        Integral(Vectors(n), lambda x: exp(-c * trace((Matrix(x, n, 1) - _y).T @ A @ (Matrix(x, n, 1) - _y)))),
        (pi / c) ** (n / 2) / sqrt(det(A)),
    ),
    Natural(n),
    c > 0,
    PositiveDefinite(A),
)
inverse = rule("inverse", "The inverse", And(Eq(A @ A.inv, one), Eq(A.inv @ A, one)), Ne(det(A), 0))
inverse_unique = rule("inverse_unique", "An inverse is checked by multiplying", Eq(A.inv, B), Eq(A @ B, one))
det_product = rule("det_product", "The determinant of a product", Eq(det(A @ B), det(A) * det(B)))
det_transpose = rule("det_transpose", "The determinant of a transpose", Eq(det(A.T), det(A)))
det_scale = rule("det_scale", "The determinant of a multiple", Eq(det(c * A), c**n * det(A)), Natural(n))
det_identity = rule("det_identity", "The determinant of I", Eq(det(one), 1))
trace_cyclic = rule(
    "trace_cyclic", "The trace of a product", Eq(trace(Z @ Matrix("W", p, n)), trace(Matrix("W", p, n) @ Z))
)
trace_of_sum = rule(
    "trace_of_sum",
    "The trace of a sum",
    Eq(trace(Sum(J, lambda j: Matrix(f[j], n, n))), Sum(J, lambda j: trace(Matrix(f[j], n, n)))),
)
one_by_one = rule("one_by_one", "A 1 × 1 matrix", Eq(det(Matrix("A", 1, 1)), trace(Matrix("A", 1, 1))))
full_rank = rule(
    "full_rank",
    "Z has full column rank just when Z′Z is invertible",
    Eq(Eq(rank(Z), p), Ne(det(Z.T @ Z), 0)),
    Natural(p),
)
full_row_rank = rule(
    "full_row_rank",
    "Z has full row rank just when ZZ′ is invertible",
    Eq(Eq(rank(Z), n), Ne(det(Z @ Z.T), 0)),
    Natural(n),
)
rank_of_projection = rule("rank_of_projection", "The rank of an idempotent matrix", Eq(rank(A), trace(A)), Eq(A @ A, A))

definite = rule(
    "definite",
    "A positive definite matrix is symmetric, with a positive determinant and a positive definite inverse",
    And(Eq(A.T, A), det(A) > 0, PositiveDefinite(A.inv)),
    PositiveDefinite(A),
)
definite_number = rule("definite_number", "A positive multiple of I", PositiveDefinite(c * one), c > 0)
definite_congruent = rule(
    "definite_congruent",
    "Z′AZ is positive definite if A is, and Z has full column rank",
    PositiveDefinite(Z.T @ A @ Z),
    PositiveDefinite(A),
    Ne(det(Z.T @ Z), 0),
)
definite_sum = rule(
    "definite_sum",
    "Adding a semidefinite matrix to a definite one",
    PositiveDefinite(A + Z @ Matrix("B", p, p) @ Z.T),
    PositiveDefinite(A),
    PositiveDefinite(Matrix("B", p, p)),
)

# Entries and blocks

entries_equal = rule(
    "entries_equal",
    "Matrices with the same entries",
    Eq(Entries(n, p, lambda r, s: f2[r][s]), Entries(n, p, lambda r, s: h2[r][s])),
    ForAll(Range(1, n), lambda r: ForAll(Range(1, p), lambda s: Eq(f2[r][s], h2[r][s]))),
)
_F = Entries(n, p, lambda r, s: f2[r][s])
entries_identity = rule(
    "entries_identity", "The entries of I", Eq(one, Entries(n, n, lambda r, s: Indicator(Eq(r, s))))
)
entries_transpose = rule(
    "entries_transpose", "The entries of a transpose", Eq(_F.T, Entries(p, n, lambda r, s: f2[s][r]))
)
entries_scale = rule("entries_scale", "The entries of a multiple", Eq(c * _F, Entries(n, p, lambda r, s: c * f2[r][s])))
entries_product = rule(
    "entries_product",
    "The entries of a product",
    Eq(
        _F @ Entries(p, q, lambda r, s: h2[r][s]),
        Entries(n, q, lambda r, s: Sum(Range(1, p), lambda t: f2[r][t] * h2[t][s])),
    ),
)
entries_trace = rule(
    "entries_trace",
    "The trace",
    Eq(trace(Entries(n, n, lambda r, s: f2[r][s])), Sum(Range(1, n), lambda r: f2[r][r])),
)
entries_zero = rule("entries_zero", "The entries of 0", Eq(Zero(n, p), Entries(n, p, lambda r, s: 0)))
entries_sum = rule(
    "entries_sum",
    "The entries of a sum",
    Eq(_F + Entries(n, p, lambda r, s: h2[r][s]), Entries(n, p, lambda r, s: f2[r][s] + h2[r][s])),
)


def unit_vector(size: Term, place: Term) -> Term:
    return Entries(size, 1, lambda r, s: Indicator(Eq(r, place)))


entries_of = rule(
    "entries_of",
    "Unit vectors pick out the entries of a matrix",
    Eq(Z, Entries(n, p, lambda r, s: trace(unit_vector(n, r).T @ Z @ unit_vector(p, s)))),
)


def leibniz(rows: list[list[Term]]) -> Term:
    """The determinant, as a signed sum over the permutations."""

    def summand(columns: tuple[int, ...]) -> Term:
        sign = (-1) ** sum(first > second for first, second in combinations(columns, 2))
        return make("mul", term(sign), *(row[s] for row, s in zip(rows, columns, strict=True)))

    return make("add", *map(summand, permutations(range(len(rows)))))


det_one, det_two, det_three = (
    rule(
        f"det_{name}",
        f"The determinant of a {k} × {k} matrix",
        Eq(
            det(Entries(k, k, lambda r, s: f2[r][s])),
            leibniz([[f2[r + 1][s + 1] for s in range(k)] for r in range(k)]),
        ),
    )
    for k, name in enumerate(("one", "two", "three"), 1)
)
definite_two = rule(
    "definite_two",
    "Sylvester's criterion for a 2 × 2 matrix",
    PositiveDefinite(Entries(2, 2, lambda r, s: f2[r][s])),
    Eq(f2[1][2], f2[2][1]),
    f2[1][1] > 0,
    f2[1][1] * f2[2][2] - f2[1][2] * f2[2][1] > 0,
)
_first, _second, _D = First(n, p), Second(n, p), Matrix("D", p, p)
two_blocks = rule(
    "two_blocks",
    "Two blocks make up the whole, and do not overlap",
    And(
        Eq(_first @ _first.T, one),
        Eq(_second @ _second.T, Identity(p)),
        Eq(_first @ _second.T, Zero(n, p)),
        Eq(_second @ _first.T, Zero(p, n)),
        Eq(_second.T @ _second, Identity(n + p) - _first.T @ _first),
    ),
    Natural(n),
    Natural(p),
)
det_triangular = rule(
    "det_triangular",
    "The determinant of a block triangular matrix",
    Eq(det(Blocks(A, Z, Zero(p, n), _D)), det(A) * det(_D)),
    Natural(n),
    Natural(p),
)
definite_blocks = rule(
    "definite_blocks",
    "Two positive definite blocks on the diagonal",
    PositiveDefinite(Blocks(A, Zero(n, p), Zero(p, n), _D)),
    Natural(n),
    Natural(p),
    PositiveDefinite(A),
    PositiveDefinite(_D),
)


def _block(j: Term) -> Term:
    return Matrix(f[j], size[j], size[j])


def _wide(family: Term, j: Term) -> Term:
    return Matrix(family[j], n, size[j])


_sizes, _diagonal = ForAll(J, lambda j: Natural(size[j])), BlockDiagonal(J, _block)
block_diagonal_det = rule(
    "block_diagonal_det",
    "The determinant of a block diagonal matrix",
    Eq(det(_diagonal), Product(J, lambda j: det(_block(j)))),
    _sizes,
)
block_diagonal_definite = rule(
    "block_diagonal_definite",
    "Positive definite blocks on the diagonal, and their inverse",
    And(PositiveDefinite(_diagonal), Eq(_diagonal.inv, BlockDiagonal(J, lambda j: _block(j).inv))),
    _sizes,
    ForAll(J, lambda j: PositiveDefinite(_block(j))),
)
block_product = rule(
    "block_product",
    "A block row, a block diagonal and a block column, multiplied",
    Eq(
        BlockRow(J, lambda j: _wide(h, j)) @ _diagonal @ BlockRow(J, lambda j: _wide(w, j)).T,
        Sum(J, lambda j: _wide(h, j) @ _block(j) @ _wide(w, j).T),
    ),
    _sizes,
)

rows, columns, inner = families("rows columns inner")
_left = Kronecker(J, lambda j: Matrix(f[j], rows[j], inner[j]))
_factors = ForAll(J, lambda j: And(Natural(rows[j]), Natural(inner[j])))
kronecker_product = rule(
    "kronecker_product",
    "Kronecker products multiply factor by factor",
    Eq(
        _left @ Kronecker(J, lambda j: Matrix(h[j], inner[j], columns[j])),
        Kronecker(J, lambda j: Matrix(f[j], rows[j], inner[j]) @ Matrix(h[j], inner[j], columns[j])),
    ),
    _factors,
    ForAll(J, lambda j: Natural(columns[j])),
)
kronecker_transpose = rule(
    "kronecker_transpose",
    "The transpose of a Kronecker product",
    Eq(_left.T, Kronecker(J, lambda j: Matrix(f[j], rows[j], inner[j]).T)),
    _factors,
)
kronecker_scale = rule(
    "kronecker_scale",
    "Numbers leave a Kronecker product",
    Eq(Kronecker(J, lambda j: w[j] * Matrix(f[j], rows[j], inner[j])), Product(J, w) * _left),
    _factors,
)
kronecker_identity = rule(
    "kronecker_identity",
    "A Kronecker product of identities",
    Eq(Kronecker(J, lambda j: Identity(size[j])), Identity(Product(J, size))),
    _sizes,
)

# The spectral theorem, and arithmetic in an orthogonal basis


def _P(j: Term) -> Term:
    return Matrix(variable("P", 1)[j], n, n)


_basis, _orthogonal, _columns = Eigenbasis(J, _P), Eq(Q.T @ Q, one), Range(1, n)
spectral_theorem = rule(
    "spectral_theorem",
    "Commuting symmetric idempotents are diagonal, with entries 0 and 1, in one orthogonal basis",
    And(
        Eq(_basis.T @ _basis, one),
        ForAll(_columns, lambda r: Subset(Eigenspace(J, _P, r), J)),
        ForAll(J, lambda j: Eq(_P(j), Diagonal(_basis, lambda r: Indicator(In(j, Eigenspace(J, _P, r)))))),
    ),
    ForAll(J, lambda j: And(Eq(_P(j).T, _P(j)), Eq(_P(j) @ _P(j), _P(j)))),
    ForAll(J, lambda i: ForAll(J, lambda j: Eq(_P(i) @ _P(j), _P(j) @ _P(i)))),
)
_f, _h = Diagonal(Q, f), Diagonal(Q, h)


def _eigenvalues(name: str, left: Term, right: Term | Callable[[Term], Term | int], *hypotheses: Term) -> Rule:
    statement = Eq(left, right if isinstance(right, Term) else Diagonal(Q, right))
    return rule(f"diagonal_{name}", f"In an orthogonal basis: {name}", statement, _orthogonal, *hypotheses)


diagonal_identity = _eigenvalues("identity", one, lambda r: 1)
diagonal_zero = _eigenvalues("zero", Zero(n, n), lambda r: 0)
diagonal_addition = _eigenvalues("addition", _f + _h, lambda r: f[r] + h[r])
diagonal_multiplication = _eigenvalues("multiplication", _f @ _h, lambda r: f[r] * h[r])
diagonal_multiple = _eigenvalues("multiple", c * _f, lambda r: c * f[r])
diagonal_transpose = _eigenvalues("transpose", _f.T, _f)
diagonal_sum = _eigenvalues("sum", Sum(J, lambda j: Diagonal(Q, f2[j])), lambda r: Sum(J, lambda j: f2[j][r]))
diagonal_product = _eigenvalues(
    "product", Product(J, lambda j: Diagonal(Q, f2[j])), lambda r: Product(J, lambda j: f2[j][r])
)
diagonal_determinant = _eigenvalues("determinant", det(_f), Product(_columns, f))
diagonal_trace = _eigenvalues("trace", trace(_f), Sum(_columns, f))
diagonal_rank = _eigenvalues("rank", rank(_f), Sum(_columns, lambda r: Indicator(Ne(f[r], 0))))
diagonal_equality = _eigenvalues("equality", Eq(_f, _h), ForAll(_columns, lambda r: Eq(f[r], h[r])))

# Traces, quadratic forms and their expectations

_u = Matrix("u", 1, 1)
trace_transpose = rule("trace_transpose", "The trace of a transpose", Eq(trace(A.T), trace(A)))
trace_one_by_one = rule("trace_one_by_one", "A 1 × 1 matrix is its trace", Eq(_u, trace(_u) * Identity(1)))
form_nonnegative = rule(
    "form_nonnegative", "A positive definite form is not negative", trace(Z.T @ A @ Z) >= 0, PositiveDefinite(A)
)
form_semidefinite = rule(
    "form_semidefinite",
    "A form that is not negative at any vector",
    trace(Z.T @ A @ Z) >= 0,
    ForAll(Vectors(n), lambda x: trace(Matrix(x, n, 1).T @ A @ Matrix(x, n, 1)) >= 0),
    Natural(n),
)
form_positive = rule(
    "form_positive",
    "A positive definite form is positive away from 0",
    trace(Z.T @ A @ Z) > 0,
    PositiveDefinite(A),
    trace(Z.T @ Z) > 0,
)
_W = Matrix("W", n, p)
cauchy_schwarz_form = rule(
    "cauchy_schwarz_form",
    "The Cauchy–Schwarz inequality, for a positive definite form",
    trace(Z.T @ _W) ** 2 <= trace(Z.T @ A @ Z) * trace(_W.T @ A.inv @ _W),
    PositiveDefinite(A),
)
log_det_tangent = rule(
    "log_det_tangent",
    "log det never lies above its tangent at B",
    log(det(A)) - log(det(B)) <= trace(B.inv @ A) - n,
    Natural(n),
    PositiveDefinite(A),
    PositiveDefinite(B),
)
definite_multiple = rule(
    "definite_multiple", "A positive multiple of a definite matrix", PositiveDefinite(c * A), PositiveDefinite(A), c > 0
)
definite_sum_weakly = rule(
    "definite_sum_weakly",
    "Adding a semidefinite multiple to a definite matrix",
    PositiveDefinite(A + c * (Z @ _D @ Z.T)),
    PositiveDefinite(A),
    PositiveDefinite(_D),
    c >= 0,
)


def _quadratic(x: Term) -> Term:
    return c + trace(Matrix("b", n, 1).T @ x) + trace(x.T @ B @ x)


gaussian_vector_moments = rule(
    "gaussian_vector_moments",
    "The first two moments of the Gaussian integral in n dimensions",
    Eq(
        Integral(
            Vectors(n),
            lambda x: (
                _quadratic(Matrix(x, n, 1)) * exp(-trace((Matrix(x, n, 1) - _y).T @ A @ (Matrix(x, n, 1) - _y)) / 2)
            ),
        ),
        (_quadratic(_y) + trace(B @ A.inv)) * (2 * pi) ** (n / 2) / sqrt(det(A)),
    ),
    Natural(n),
    PositiveDefinite(A),
)
