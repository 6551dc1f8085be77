"""The model, its prior, and the matrices that the paper defines."""

from derive.language import *

J, o, n = variables("J o n")
g, p_, blocks = families("g p X")
K = With(J, o)
Γ = NonemptySubsets(J)
I = Identity(n)  # noqa: E741
y = Matrix("y", n, 1)
nu = n - p_[o]


def block(j: Term) -> Term:
    return Matrix(blocks[j], n, p_[j])


def gram(j: Term) -> Term:
    return block(j).T @ block(j)


def total(indices: Term) -> Term:
    return Sum(indices, g)


# Projections: (14) and (15)
P = define("P", "P_{#1}", lambda j: block(j) @ gram(j).inv @ block(j).T)
N = I - P(o)
P_of = define("P", "P_{#1}", lambda gamma: Product(gamma, lambda j: P(j)))
A = define("A", "A_{#1}", lambda gamma: P_of(gamma) @ Product(Minus(K, gamma), lambda j: I - P(j)))
dimension = define("p", "p_{#1}", lambda gamma: rank(A(gamma)))
inflation = I + Sum(J, lambda j: g[j] * (N @ P(j)))

# The stacked design and the prior's precision: (8) and (11)
_p0, width = p_[o], Sum(J, p_)
X_star = named("X*", "X^{*}", BlockRow(J, block))
X = named("X", "X", Beside(block(o), X_star))
M_1 = named("M_1", "M_{1}", BlockDiagonal(J, lambda j: gram(j) / g[j]))
M = named("M", "M", Blocks(Zero(_p0, _p0), Zero(_p0, width), Zero(width, _p0), M_1))
precision = X.T @ X + M
R = named("R", "R", I - X @ precision.inv @ X.T)


def form(x: Term, matrix: Term | None = None) -> Term:
    """The number x′Ax, or x′x."""
    return trace(x.T @ x if matrix is None else x.T @ matrix @ x)


# The marginal likelihood, under π(β₀, σ²) = 1/σ²
def coefficients(beta: Term) -> Term:
    return Matrix(beta, _p0 + width, 1)


def part(beta: Term, j: Term) -> Term:
    """βⱼ."""
    return Part(J, p_, j) @ Second(_p0, width) @ coefficients(beta)


likelihood = define(
    "f",
    r"f(y \mid #1, #2)",
    lambda beta, sigma2: (2 * pi * sigma2) ** -(n / 2) * exp(-form(y - X @ coefficients(beta)) / (2 * sigma2)),
)
g_prior = define(
    "pi",
    r"\pi_{#1}(#2 \mid #3)",
    lambda j, beta, sigma2: (
        sqrt(det(gram(j)))
        / (2 * pi * g[j] * sigma2) ** (p_[j] / 2)
        * exp(-form(part(beta, j), gram(j)) / (2 * g[j] * sigma2))
    ),
)


def over_coefficients(sigma2: Term) -> Term:
    return Integral(
        Vectors(_p0 + width),
        lambda beta: likelihood(beta, sigma2) * Product(J, lambda j: g_prior(j, beta, sigma2)) / sigma2,
    )


marginal = named("m(y|g)", r"m(y \mid g)", Integral(positives, over_coefficients))


def commute(i: Term, j: Term) -> Term:
    return Eq(P(i) @ P(j), P(j) @ P(i))


# Hypotheses
apart = Not(In(o, J))
positive = ForAll(J, lambda j: g[j] > 0)
full_rank = ForAll(K, lambda j: PositiveDefinite(gram(j)))
DESIGN = (apart, Natural(n), ForAll(K, lambda j: Natural(p_[j])), full_rank)
MODEL = (*DESIGN, positive)
blocks_commute = ForAll(J, lambda i: ForAll(J, lambda j: commute(i, j)))
base_commutes = ForAll(J, lambda j: commute(o, j))
COMMUTING = (blocks_commute, base_commutes)  # (13)
COMMUTING_MODEL = (*MODEL, *COMMUTING)
unexplained = form(y, N) > 0  # y lies outside the span of X₀
