"""The rules: textbook facts, as data. Each holds for all values of its variables that meet its hypotheses.

None is a result of either paper. `docs/rules.md` prints them, and the tests evaluate each one directly.
"""

from collections.abc import Callable
from dataclasses import dataclass
from types import MappingProxyType

from derive.kernel.blocks import BlockDiagonal, BlockRow, Blocks
from derive.kernel.notation import (
    Abs,
    And,
    Cases,
    Converges,
    Diagonal,
    Eigenbasis,
    Eigenspace,
    Entries,
    Eq,
    First,
    ForAll,
    Gamma,
    Identity,
    Implies,
    In,
    Indicator,
    Integer,
    Integral,
    Kronecker,
    Matrix,
    Natural,
    Ne,
    Not,
    Orderings,
    PositiveDefinite,
    Product,
    Put,
    Range,
    Second,
    Size,
    Space,
    Subset,
    Subsets,
    Sum,
    Vectors,
    With,
    Without,
    Zero,
    det,
    empty,
    exp,
    families,
    half,
    pi,
    positives,
    rank,
    reals,
    sqrt,
    trace,
    variable,
    variables,
)
from derive.kernel.terms import Term


@dataclass(frozen=True, eq=False)
class Rule:
    name: str
    words: str
    statement: Term
    hypotheses: tuple[Term, ...]


_RULES: dict[str, Rule] = {}
RULES = MappingProxyType(_RULES)


def _rule(name: str, words: str, statement: Term, *hypotheses: Term) -> Rule:
    return _RULES.setdefault(name, Rule(name, words, statement, hypotheses))


a, b, c, e, i, n, p, q, r, s, v, x, J, K = variables("a b c e i n p q r s v x J K")
f, h, w, size = families("f h w size")
f2, h2, holds = variable("f", 2), variable("h", 2), variable("phi", 1, "truth")
U, V, regions = variable("U", 0, "region"), variable("V", 0, "region"), variable("U", 1, "region")

# Induction

induction = _rule(
    "induction",
    "Induction on an integer",
    ForAll(Range(a, b), holds),
    Integer(a),
    Implies(a <= b, holds[a]),
    ForAll(Range(a, b - 1), lambda i: Implies(holds[i], holds[i + 1])),
)
set_induction = _rule(
    "set_induction",
    "Induction on a finite set, from its subsets with one element fewer",
    ForAll(Subsets(J), holds),
    ForAll(Subsets(J), lambda S: Implies(ForAll(S, lambda j: holds[Without(S, j)]), holds[S])),
)

# Sums and products


def _finite_laws(name: str, Over: Callable[..., Term], join: Callable[[Term, Term], Term], unit: int) -> list[Rule]:
    return [
        _rule(f"{name}_empty", f"An empty {name}", Eq(Over(J, f), unit), Eq(J, empty)),
        _rule(
            f"{name}_split",
            f"One term apart from a {name}",
            Eq(Over(J, f), join(f[i], Over(Without(J, i), f))),
            In(i, J),
        ),
        _rule(
            f"{name}_extend",
            f"A {name} over a larger set",
            Eq(Over(J, f), Over(K, lambda j: Cases(In(j, J), f[j], unit))),
            Subset(J, K),
        ),
        _rule(
            f"{name}_shift",
            f"A {name} with its index shifted",
            Eq(Over(Range(a, b), f), Over(Range(a - c, b - c), lambda j: f[j + c])),
            Integer(c),
        ),
        _rule(
            f"{name}_swap",
            f"The order of a double {name}",
            Eq(Over(J, lambda j: Over(K, lambda k: f2[j][k])), Over(K, lambda k: Over(J, lambda j: f2[j][k]))),
        ),
    ]


sum_empty, sum_split, sum_extend, sum_shift, sum_swap = _finite_laws("sum", Sum, Term.__add__, 0)
product_empty, product_split, product_extend, product_shift, product_swap = _finite_laws(
    "product", Product, Term.__mul__, 1
)
product_of_indicators = _rule(
    "product_of_indicators",
    "A product of indicators is the indicator of all",
    Eq(Product(J, lambda j: Indicator(holds[j])), Indicator(ForAll(J, holds))),
)
subsets_split = _rule(
    "subsets_split",
    "A subset leaves an element out or holds it",
    Eq(Sum(Subsets(J), f), Sum(Subsets(Without(J, i)), lambda S: f[S] + f[With(S, i)])),
    In(i, J),
)
orderings_split = _rule(
    "orderings_split",
    "An ordering is an ordering of the rest, then a last element",
    Eq(Sum(Orderings(J), f), Sum(J, lambda j: Sum(Orderings(Without(J, j)), lambda s: f[Put(s, Size(J), j)]))),
    Ne(J, empty),
)
orderings_empty = _rule("orderings_empty", "The empty set has one ordering", Eq(Size(Orderings(empty)), 1))
ordering_lists = _rule(
    "ordering_lists",
    "An ordering lists each element once",
    Eq(Sum(Range(1, Size(J)), lambda i: f[s[i]]), Sum(J, f)),
    In(s, Orderings(J)),
)
put = _rule("put", "A point with one coordinate set", Eq(Put(x, i, v)[r], Cases(Eq(r, i), v, x[r])))

# Functions

power_add = _rule("power_add", "Natural exponents add", Eq(x ** (a + b), x**a * x**b), Natural(a), Natural(b))
power_of_zero = _rule("power_of_zero", "A positive power of 0", Eq(0**a, 0), a > 0)
gamma_step = _rule("gamma_step", "The recurrence of Γ", Eq(Gamma(x + 1), x * Gamma(x)), x > 0)
gamma_one = _rule("gamma_one", "Γ at 1", Eq(Gamma(1), 1))
gamma_half = _rule("gamma_half", "Γ at ½", Eq(Gamma(half), sqrt(pi)))

# Integrals. A variable is always a number, so a hypothesis "∫f = a" also says that the integral converges.

integral_scale = _rule(
    "integral_scale", "A nonzero constant factor", Eq(Integral(U, lambda x: c * f[x]), c * Integral(U, f)), Ne(c, 0)
)
integral_linear = _rule(
    "integral_linear",
    "Linearity of convergent integrals",
    Eq(Integral(U, lambda x: c * f[x] + e * h[x]), c * a + e * b),
    Eq(Integral(U, f), a),
    Eq(Integral(U, h), b),
)
integral_of_sum = _rule(
    "integral_of_sum",
    "A finite sum of convergent integrals",
    Eq(Integral(U, lambda x: Sum(J, lambda j: f2[j][x])), Sum(J, w)),
    ForAll(J, lambda j: Eq(Integral(U, f2[j]), w[j])),
)
integral_of_product = _rule(
    "integral_of_product",
    "Fubini's theorem, for one factor in each coordinate",
    Eq(Integral(Space(J, regions), lambda x: Product(J, lambda j: f2[j][x[j]])), Product(J, w)),
    ForAll(J, lambda j: Eq(Integral(regions[j], f2[j]), w[j])),
)
tonelli = _rule(
    "tonelli",
    "Tonelli's theorem: the order of integration",
    Eq(Integral(U, lambda x: Integral(V, f2[x])), Integral(V, lambda y: Integral(U, lambda x: f2[x][y]))),
    ForAll(U, lambda x: ForAll(V, lambda y: f2[x][y] >= 0)),
)
tonelli_coordinate = _rule(
    "tonelli_coordinate",
    "Tonelli's theorem: one coordinate apart",
    Eq(
        Integral(Space(J, regions), f),
        Integral(regions[i], lambda t: Integral(Space(Without(J, i), regions), lambda x: f[Put(x, i, t)])),
    ),
    In(i, J),
    ForAll(Space(J, regions), lambda x: f[x] >= 0),
)
dominated = _rule(
    "dominated",
    "An integral below a convergent one converges",
    Converges(Integral(U, f)),
    Eq(Integral(U, h), a),
    ForAll(U, lambda x: And(f[x] >= 0, f[x] <= h[x])),
)
substitute_affine = _rule(
    "substitute_affine",
    "The substitution x = a + bu on the line",
    Eq(Integral(reals, f), Integral(reals, lambda u: Abs(b) * f[a + b * u])),
    Ne(b, 0),
)
substitute_power = _rule(
    "substitute_power",
    "The substitution x = buʳ on the half-line",
    Eq(Integral(positives, f), Integral(positives, lambda u: b * Abs(r) * u ** (r - 1) * f[b * u**r])),
    b > 0,
    Ne(r, 0),
)
integral_halves = _rule(
    "integral_halves",
    "The line as two half-lines",
    Eq(Integral(reals, f), Integral(positives, f) + Integral(positives, lambda u: f[-u])),
)
gaussian_integral = _rule(
    "gaussian_integral",
    "The Gaussian integral",
    Eq(Integral(reals, lambda x: exp(-a * (x - b) ** 2)), sqrt(pi / a)),
    a > 0,
)
gamma_integral = _rule(
    "gamma_integral",
    "The gamma integral",
    Eq(Integral(positives, lambda x: x ** (a - 1) * exp(-b * x)), Gamma(a) / b**a),
    a > 0,
    b > 0,
)
beta_integral = _rule(
    "beta_integral",
    "The beta integral, on the half-line",
    Eq(Integral(positives, lambda x: x ** (a - 1) * (1 + x) ** -(a + b)), Gamma(a) * Gamma(b) / Gamma(a + b)),
    a > 0,
    b > 0,
)
beta_diverges = _rule(
    "beta_diverges",
    "Where the beta integral diverges",
    Not(Converges(beta_integral.statement.args[0])),
    b <= 0,
)

# Matrices

A, B, Q, Z, y = Matrix("A", n, n), Matrix("B", n, n), Matrix("Q", n, n), Matrix("Z", n, p), Matrix("y", n, 1)
one = Identity(n)

gaussian_vector_integral = _rule(
    "gaussian_vector_integral",
    "The Gaussian integral in n dimensions",
    Eq(
        Integral(Vectors(n), lambda x: exp(-c * trace((Matrix(x, n, 1) - y).T @ A @ (Matrix(x, n, 1) - y)))),
        (pi / c) ** (n / 2) / sqrt(det(A)),
    ),
    Natural(n),
    c > 0,
    PositiveDefinite(A),
)
inverse = _rule("inverse", "The inverse", And(Eq(A @ A.inv, one), Eq(A.inv @ A, one)), Ne(det(A), 0))
inverse_unique = _rule("inverse_unique", "An inverse is checked by multiplying", Eq(A.inv, B), Eq(A @ B, one))
det_product = _rule("det_product", "The determinant of a product", Eq(det(A @ B), det(A) * det(B)))
det_transpose = _rule("det_transpose", "The determinant of a transpose", Eq(det(A.T), det(A)))
det_scale = _rule("det_scale", "The determinant of a multiple", Eq(det(c * A), c**n * det(A)), Natural(n))
det_identity = _rule("det_identity", "The determinant of I", Eq(det(one), 1))
trace_cyclic = _rule(
    "trace_cyclic", "The trace of a product", Eq(trace(Z @ Matrix("W", p, n)), trace(Matrix("W", p, n) @ Z))
)
trace_of_sum = _rule(
    "trace_of_sum",
    "The trace of a sum",
    Eq(trace(Sum(J, lambda j: Matrix(f[j], n, n))), Sum(J, lambda j: trace(Matrix(f[j], n, n)))),
)
one_by_one = _rule("one_by_one", "A 1 × 1 matrix", Eq(det(Matrix("A", 1, 1)), trace(Matrix("A", 1, 1))))

definite = _rule(
    "definite",
    "A positive definite matrix is symmetric, with a positive determinant and a positive definite inverse",
    And(Eq(A.T, A), det(A) > 0, PositiveDefinite(A.inv)),
    PositiveDefinite(A),
)
definite_number = _rule("definite_number", "A positive multiple of I", PositiveDefinite(c * one), c > 0)
definite_congruent = _rule(
    "definite_congruent",
    "Z′AZ is positive definite if A is, and Z has full column rank",
    PositiveDefinite(Z.T @ A @ Z),
    PositiveDefinite(A),
    Ne(det(Z.T @ Z), 0),
)
definite_sum = _rule(
    "definite_sum",
    "Adding a semidefinite matrix to a definite one",
    PositiveDefinite(A + Z @ Matrix("B", p, p) @ Z.T),
    PositiveDefinite(A),
    PositiveDefinite(Matrix("B", p, p)),
)

# Entries and blocks

entries_equal = _rule(
    "entries_equal",
    "Matrices with the same entries",
    Eq(Entries(n, p, lambda r, s: f2[r][s]), Entries(n, p, lambda r, s: h2[r][s])),
    ForAll(Range(1, n), lambda r: ForAll(Range(1, p), lambda s: Eq(f2[r][s], h2[r][s]))),
)
_F = Entries(n, p, lambda r, s: f2[r][s])
entries_identity = _rule(
    "entries_identity", "The entries of I", Eq(one, Entries(n, n, lambda r, s: Indicator(Eq(r, s))))
)
entries_transpose = _rule(
    "entries_transpose", "The entries of a transpose", Eq(_F.T, Entries(p, n, lambda r, s: f2[s][r]))
)
entries_scale = _rule(
    "entries_scale", "The entries of a multiple", Eq(c * _F, Entries(n, p, lambda r, s: c * f2[r][s]))
)
entries_product = _rule(
    "entries_product",
    "The entries of a product",
    Eq(
        _F @ Entries(p, q, lambda r, s: h2[r][s]),
        Entries(n, q, lambda r, s: Sum(Range(1, p), lambda t: f2[r][t] * h2[t][s])),
    ),
)
entries_trace = _rule(
    "entries_trace",
    "The trace",
    Eq(trace(Entries(n, n, lambda r, s: f2[r][s])), Sum(Range(1, n), lambda r: f2[r][r])),
)
_first, _second, _D = First(n, p), Second(n, p), Matrix("D", p, p)
two_blocks = _rule(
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
det_triangular = _rule(
    "det_triangular",
    "The determinant of a block triangular matrix",
    Eq(det(Blocks(A, Z, Zero(p, n), _D)), det(A) * det(_D)),
    Natural(n),
    Natural(p),
)
definite_blocks = _rule(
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
block_diagonal_det = _rule(
    "block_diagonal_det",
    "The determinant of a block diagonal matrix",
    Eq(det(_diagonal), Product(J, lambda j: det(_block(j)))),
    _sizes,
)
block_diagonal_definite = _rule(
    "block_diagonal_definite",
    "Positive definite blocks on the diagonal, and their inverse",
    And(PositiveDefinite(_diagonal), Eq(_diagonal.inv, BlockDiagonal(J, lambda j: _block(j).inv))),
    _sizes,
    ForAll(J, lambda j: PositiveDefinite(_block(j))),
)
block_product = _rule(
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
kronecker_product = _rule(
    "kronecker_product",
    "Kronecker products multiply factor by factor",
    Eq(
        _left @ Kronecker(J, lambda j: Matrix(h[j], inner[j], columns[j])),
        Kronecker(J, lambda j: Matrix(f[j], rows[j], inner[j]) @ Matrix(h[j], inner[j], columns[j])),
    ),
    _factors,
    ForAll(J, lambda j: Natural(columns[j])),
)
kronecker_transpose = _rule(
    "kronecker_transpose",
    "The transpose of a Kronecker product",
    Eq(_left.T, Kronecker(J, lambda j: Matrix(f[j], rows[j], inner[j]).T)),
    _factors,
)
kronecker_scale = _rule(
    "kronecker_scale",
    "Numbers leave a Kronecker product",
    Eq(Kronecker(J, lambda j: w[j] * Matrix(f[j], rows[j], inner[j])), Product(J, w) * _left),
    _factors,
)
kronecker_identity = _rule(
    "kronecker_identity",
    "A Kronecker product of identities",
    Eq(Kronecker(J, lambda j: Identity(size[j])), Identity(Product(J, size))),
    _sizes,
)

# The spectral theorem, and arithmetic in an orthogonal basis


def _P(j: Term) -> Term:
    return Matrix(variable("P", 1)[j], n, n)


_basis, _orthogonal, _columns = Eigenbasis(J, _P), Eq(Q.T @ Q, one), Range(1, n)
spectral_theorem = _rule(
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
    return _rule(f"diagonal_{name}", f"In an orthogonal basis: {name}", statement, _orthogonal, *hypotheses)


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
