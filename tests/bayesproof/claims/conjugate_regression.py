"""The marginal likelihood of a conjugate regression, proved by hand."""

from derive.language import *
from derive.kernel import rules
from derive.lemma import Lemma, derivation, lemma
from derive.tactics.auto import auto
from derive.tactics.citing import at, backwards
from derive.tactics.integrals import integrated, gamma_reduce, simplified
from derive.library.matrices import *

n, q, a, b, v = variables("n q a b v")
X, y, L, m = Matrix("X", n, q), Matrix("y", n, 1), Matrix("L", q, q), Matrix("m", q, 1)
Ln = L + X.T @ X
mn = Ln.inv @ (L @ m + X.T @ y)
H = (Natural(n), Natural(q), PositiveDefinite(L))
Q = lambda be: trace((y - X @ be).T @ (y - X @ be)) + trace((be - m).T @ L @ (be - m))
rest = trace(y.T @ y + m.T @ L @ m - mn.T @ Ln @ mn)
be = Matrix("beta", q, 1)


A, h = Matrix("A", q, q), Matrix("h", q, 1)


@lemma(Eq((be - A.inv @ h).T @ A @ (be - A.inv @ h) - (A.inv @ h).T @ A @ (A.inv @ h), be.T @ A @ be - h.T @ be - be.T @ h), Natural(q), PositiveDefinite(A))
def generic(p):
    """Completing the square, for one matrix."""
    p.have(Eq(*p.sides), using=[p.use(definite_inverse, A=A, n=q)])


@lemma(PositiveDefinite(Ln), *H)
def Ln_definite(p):
    """The posterior precision is definite."""
    p.use(definite_plus_square, Z=X.T, A=L, n=q, q=n)
    p.have(PositiveDefinite(Ln), p.have(Eq(Ln, X.T @ X.T.T + L)))


@lemma(Eq(Q(be), trace((be - mn).T @ Ln @ (be - mn)) + rest), *H)
def square(p):
    """Completing the square."""
    p.use(Ln_definite)
    i2 = p.use(definite_inverse, A=L, n=q)
    e = p.use(generic, A=Ln, h=L @ m + X.T @ y)
    inner = (be - mn).T @ Ln @ (be - mn) - mn.T @ Ln @ mn
    sym = p.have(Eq(L.T, L))
    hh = p.have(Eq((L @ m + X.T @ y).T, m.T @ L + y.T @ X), using=[sym])
    p.calc(p.sides[1]).to(trace(inner) + trace(y.T @ y + m.T @ L @ m)).by(e).by(hh).to(p.sides[0]).done()


@lemma(b + rest / 2 > 0, *H, b > 0)
def rate_positive(p):
    """b_n > 0. There is no rule x'Ax >= 0, so go through a 1 x 1 determinant."""
    p.use(Ln_definite)
    p.use(rules.definite, A=Ln, n=q)
    r, d = (y - X @ mn).T, (mn - m).T
    M0 = 2 * b * Identity(1)
    p.use(rules.definite_number, c=2 * b, n=1)
    p.use(definite_identity, n=n)
    p.use(rules.definite_sum, A=M0, Z=r, B=Identity(n), n=1, p=n)
    M1 = M0 + r @ Identity(n) @ r.T
    p.use(rules.definite_sum, A=M1, Z=d, B=L, n=1, p=q)
    M2 = M1 + d @ L @ d.T
    p.use(rules.definite, A=M2, n=1)
    e = p.calc(det(M2)).by(rules.one_by_one).to(2 * b + Q(mn)).by(at(square, beta=mn)).to(2 * b + rest).done()
    p.have(2 * b + rest > 0, backwards(e))


joint = lambda be, v: (2 * pi * v) ** (-(n + q) / 2) * sqrt(det(L)) * exp(-Q(be) / (2 * v)) * b**a / Gamma(a) * v ** (-a - 1) * exp(-b / v)
marginal = Integral(positives, lambda v: Integral(Vectors(q), lambda z: joint(Matrix(z, q, 1), v)))
closed = (2 * pi) ** (-n / 2) * sqrt(det(L) / det(Ln)) * b**a / Gamma(a) * Gamma(a + n / 2) * (b + rest / 2) ** (-a - n / 2)


@lemma(Eq(marginal, closed), *H, a > 0, b > 0)
def nig(p):
    """Conjugate regression marginal."""
    p.use(Ln_definite)
    p.use(rules.definite, A=L, n=q)
    p.use(rules.definite, A=Ln, n=q)
    p.use(rate_positive)
    k = lambda v: (2 * pi * v) ** (-(n + q) / 2) * sqrt(det(L)) * exp(-rest / (2 * v)) * b**a / Gamma(a) * v ** (-a - 1) * exp(-b / v)
    gauss = lambda z, v: exp(-(1 / (2 * v)) * trace((Matrix(z, q, 1) - mn).T @ Ln @ (Matrix(z, q, 1) - mn)))
    chain = p.calc(marginal).by(square)
    chain.to(Integral(positives, lambda v: Integral(Vectors(q), lambda z: k(v) * gauss(z, v))))
    chain.by(rules.integral_scale, rules.gaussian_vector_integral).by(integrated).to(closed).done()
