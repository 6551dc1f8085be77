"""Mixtures over a variance: the inverse gamma, Cauchy and Student kernels, and when a mixture converges."""

from derive.distributions import Normal
from derive.kernel import rules
from derive.kernel.theorem import Theorem
from derive.language import *
from derive.lemma import lemma
from derive.library.elementary import exp_increases
from derive.library.independence import integral_multiple
from derive.proof import Chain, Proof, Reason
from derive.proof.citing import at

InverseGamma = define(
    "InvGamma",
    r"\operatorname{IG}\left(#1 \mid #2, #3\right)",
    lambda x, a, b: b**a / Gamma(a) * x ** (-a - 1) * exp(-b / x),
)
Cauchy = define(
    "Cauchy",
    r"\operatorname{Cauchy}\left(#1 \mid #2, #3\right)",
    lambda x, m, s: 1 / (pi * s * (1 + ((x - m) / s) ** 2)),
)
VarianceRatio = define(
    "BetaPrime", r"\operatorname{Beta}'\left(#1\right)", lambda omega: 1 / (pi * sqrt(omega) * (1 + omega))
)

a, b, c, m, n, q, s, v, x = variables("a b c m n q s v x")
f, h, w = families("f h w")


@lemma(Eq(Integral(positives, lambda v: InverseGamma(v, a, b)), 1), a > 0, b > 0)
def inverse_gamma_mass(p: Proof) -> None:
    """The inverse gamma density integrates to 1."""
    chain = p.calc(p.sides[0]).by(at(rules.substitute_power, b=1, r=-1))
    chain.to(Integral(positives, lambda u: b**a / Gamma(a) * (u ** (a - 1) * exp(-b * u))), InverseGamma)
    chain.by(rules.integral_scale, rules.gamma_integral).done()


def beta_kernel(first: Like, second: Like) -> Term:
    """The integral that is B(`first`, `second`) where it converges."""
    return substitute(rules.beta_integral.statement.args[0], {a: term(first), b: term(second)})


@lemma(Eq(Integral(positives, lambda omega: VarianceRatio(omega)), 1))
def variance_ratio_mass(p: Proof) -> None:
    """The density 1/(π√ω(1+ω)) integrates to 1."""
    kernel = beta_kernel(half, half).args[1]
    chain = p.calc(p.sides[0]).to(Integral(positives, lambda omega: 1 / pi * kernel[omega]), VarianceRatio)
    chain.by(rules.integral_scale, rules.beta_integral)
    chain.to(1, using=[p.use(rules.gamma_half), p.use(rules.gamma_one)]).done()


_student = Integral(reals, lambda x: (1 + (x - m) ** 2 / s) ** -q)


def _student_as_beta(p: Proof) -> Chain:
    """Student's integral is a beta integral, whether or not it converges."""
    kernel = beta_kernel(half, q - half).args[1]
    side = Integral(positives, lambda u: sqrt(s) / 2 * kernel[u])
    chain = p.calc(_student).by(at(rules.substitute_affine, a=m, b=1)).by(rules.integral_halves)
    chain.by(at(rules.substitute_power, b=sqrt(s), r=half)).to(side + side).by(rules.integral_scale)
    return chain.to(sqrt(s) * beta_kernel(half, q - half))


@lemma(Eq(_student, Gamma(q - half) * Gamma(half) / Gamma(q) * sqrt(s)), s > 0, q > half)
def student_integral(p: Proof) -> None:
    """Student's integral."""
    _student_as_beta(p).by(rules.beta_integral).done()


@lemma(Not(Converges(_student)), s > 0, q <= half)
def student_diverges(p: Proof) -> None:
    """Student's integral diverges for small exponents."""
    beta, as_beta = beta_kernel(half, q - half), _student_as_beta(p).done()
    p.have(Eq(beta, _student / sqrt(s)), as_beta)
    with p.assume(Converges(_student)):
        p.have(Converges(beta))
    p.use(rules.beta_diverges, a=half, b=q - half)


@lemma(Eq(Integral(reals, lambda x: Cauchy(x, m, s)), 1), s > 0)
def cauchy_mass(p: Proof) -> None:
    """The Cauchy density integrates to 1."""
    student = p.use(student_integral, q=1, s=s**2)
    kernel = student.sides[0].args[1]
    chain = p.calc(p.sides[0]).to(Integral(reals, lambda x: 1 / (pi * s) * kernel[x]), Cauchy)
    chain.by(rules.integral_scale, student).to(1, using=[p.use(rules.gamma_half), p.use(rules.gamma_one)]).done()


@lemma(
    Eq(
        c * Cauchy(x, m, sqrt(n * v)),
        Integral(positives, lambda g: c * (InverseGamma(g, half, n / 2) * Normal(x, m, g * v))),
    ),
    Ne(c, 0),
    n > 0,
    v > 0,
)
def cauchy_as_mixture(p: Proof) -> None:
    """A Cauchy density is a mixture of normal ones."""
    left, right = p.sides
    rate = (n + (x - m) ** 2 / v) / 2
    kernel = Integral(positives, lambda g: left * InverseGamma(g, 1, rate))
    chain = p.calc(left).to(kernel, rules.integral_scale, inverse_gamma_mass)
    chain.to(right, Cauchy, InverseGamma, Normal, rules.gamma_half, rules.gamma_one).done()


@lemma(
    Converges(Integral(positives, f)),
    Eq(Integral(positives, w), a),
    c > 0,
    ForAll(positives, lambda x: And(w[x] >= 0, h[x] >= 0)),
    ForAll(positives, lambda x: Eq(f[x], c * w[x] * exp(-h[x]))),
)
def bounded_mean(p: Proof) -> None:
    """A bounded function has a mean."""
    p.use(integral_multiple, U=positives, f=w)
    with p.fix("x", positives) as x:
        p.use(exp_increases, x=-h[x])
        p.have(exp(-h[x]) <= 1)
        shortfall = c * w[x] * (1 - exp(-h[x]))
        p.have(Eq(c * w[x] - c * w[x] * exp(-h[x]), shortfall))
        p.have(And(f[x] >= 0, f[x] <= c * w[x]))
    p.use(rules.dominated, U=positives, h=lambda x: c * w[x], a=c * a)


def show_convergence(p: Proof, mixture: Term, mass: Theorem, bound: Term, decay: Term, *reasons: Reason) -> Theorem:
    """Show that `mixture` converges: its integrand is the density of `mass`, times `bound` exp(−`decay`)."""
    integrand, density = mixture.args[1], mass.sides[0].args[1]
    form = p.have(ForAll(positives, lambda x: Eq(integrand[x], bound * density[x] * exp(-decay[x]))), *reasons)
    converges = p.use(bounded_mean, f=integrand, w=density, a=mass.sides[1], c=bound, h=decay)
    p.forget(form)
    return converges
