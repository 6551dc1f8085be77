"""The normal density N(x | m, v), with mean m and variance v: its moments, products and linear combinations."""

from derive.distributions import Normal
from derive.kernel import rules
from derive.language import *
from derive.lemma import lemma
from derive.library.independence import integral_multiple, space_of_nothing
from derive.proof import Proof
from derive.proof.citing import at
from derive.proof.induction import set_induction

a, b, c, m, n, s, v, z, J = variables("a b c m n s v z J")
weight, mean, variance, y = families("a b v y")


@lemma(Eq(Integral(reals, lambda x: Normal(x, m, v)), 1), v > 0)
def normal_mass(p: Proof) -> None:
    """The normal density integrates to 1."""
    chain = p.calc(p.sides[0]).to(
        Integral(reals, lambda x: 1 / sqrt(2 * pi * v) * exp(-(1 / (2 * v)) * (x - m) ** 2)), Normal
    )
    chain.by(rules.integral_scale, rules.gaussian_integral).done()


@lemma(Eq(Integral(positives, lambda u: c * (u * exp(-a * u**2))), c / (2 * a)), a > 0, Ne(c, 0))
def half_moment(p: Proof) -> None:
    """The first moment of half a Gaussian."""
    chain = p.calc(p.sides[0]).by(at(rules.substitute_power, b=1, r=half))
    chain.to(Integral(positives, lambda u: c / 2 * (u ** (term(1) - 1) * exp(-a * u))))
    chain.by(rules.integral_scale, rules.gamma_integral, rules.gamma_one).done()


def _by_halves(p: Proof, whole: Term, right: Term, left: Term, rate: Term, *reasons: Definition) -> None:
    """Integrate what is `right` u exp(−`rate` u²) at u > 0, and `left` times the same at −u."""

    def side(height: Term) -> Term:
        return Integral(positives, lambda u: height * (u * exp(-rate * u**2)))

    p.calc(whole).by(rules.integral_halves).to(side(right) + side(left), *reasons).by(half_moment).done()


@lemma(Eq(Integral(reals, lambda x: (x - m) * Normal(x, m, v)), 0), v > 0)
def normal_mean(p: Proof) -> None:
    """The mean of the normal density."""
    centred, height = Integral(reals, lambda u: u * Normal(u, 0, v)), 1 / sqrt(2 * pi * v)
    _by_halves(p, centred, height, -height, 1 / (2 * v), Normal)
    odd = p.result
    p.calc(p.sides[0]).by(at(rules.substitute_affine, a=m, b=1)).to(centred, Normal).by(odd).done()


@lemma(Eq(Integral(reals, lambda u: Abs(u) * Normal(u, 0, v)), sqrt(2 * v / pi)), v > 0)
def normal_absolute_mean(p: Proof) -> None:
    """The mean absolute deviation of the normal density."""
    height = 1 / sqrt(2 * pi * v)
    _by_halves(p, p.sides[0], height, height, 1 / (2 * v), Normal)


@lemma(
    Eq(
        Integral(reals, lambda x: log(Normal(x, a, s) / Normal(x, b, s)) * Normal(x, m, v)),
        (a - b) * (2 * m - a - b) / (2 * s),
    ),
    s > 0,
    v > 0,
)
def normal_log_ratio(p: Proof) -> None:
    """The expected log ratio of two normal densities with one variance."""
    left, right = p.sides
    p.use(normal_mass), p.use(normal_mean)
    chain = p.calc(left).to(
        Integral(reals, lambda x: (a - b) / s * ((x - m) * Normal(x, m, v)) + right * Normal(x, m, v)), Normal
    )
    chain.by(at(rules.integral_linear, a=0, b=1)).done()


@lemma(
    Eq(Integral(reals, lambda x: Normal(z, c + a * x, s) * Normal(x, b, v)), Normal(z, c + a * b, s + a**2 * v)),
    s > 0,
    v > 0,
)
def normal_convolution(p: Proof) -> None:
    """A normal density whose mean is linear in a normal variable."""
    left, right = p.sides
    gain = v / (s + a**2 * v)
    chain = p.calc(left).to(
        Integral(reals, lambda x: right * Normal(x, b + gain * a * (z - c - a * b), gain * s)), Normal
    )
    chain.by(rules.integral_scale, normal_mass).done()


@lemma(Eq(Integral(reals, lambda x: Normal(x, a, s) * Normal(x, b, v)), Normal(a, b, s + v)), s > 0, v > 0)
def normal_overlap(p: Proof) -> None:
    """The integral of a product of two normal densities."""
    chain = p.calc(p.sides[0]).to(Integral(reals, lambda x: Normal(a, 0 + 1 * x, s) * Normal(x, b, v)), Normal)
    chain.by(normal_convolution).done()


def _joint(indices: Term, shift: Term, x: Term) -> Term:
    return Normal(z, shift + Sum(indices, lambda j: weight[j] * x[j]), s) * Product(
        indices, lambda j: Normal(x[j], mean[j], variance[j])
    )


def _combination(indices: Term, shift: Term) -> Term:
    spread = s + Sum(indices, lambda j: weight[j] ** 2 * variance[j])
    return Eq(
        Integral(Space(indices), lambda x: _joint(indices, shift, x)),
        Normal(z, shift + Sum(indices, lambda j: weight[j] * mean[j]), spread),
    )


@lemma(_combination(J, c), s > 0, ForAll(J, lambda j: variance[j] > 0))
def normal_combination(p: Proof) -> None:
    """A normal density whose mean is a linear combination of independent normal variables."""
    with set_induction(p, "T", J, lambda T: ForAll(reals, lambda e: _combination(T, e))) as T, p.fix("e", reals) as e:
        left, right = _combination(T, e).args
        with p.assume(Eq(T, empty)):
            p.have(Eq(left, right), rules.sum_empty, rules.product_empty, space_of_nothing)
        with p.fix("i", T) as i:
            rest = Without(T, i)
            smaller = p.have(ForAll(reals, lambda e: _combination(rest, e)))
            _, centre, spread = _combination(rest, e).args[1].args
            apart = at(rules.sum_split, J=T, i=i)

            def own(t: Term) -> Term:
                return Normal(t, mean[i], variance[i])

            chain = p.calc(left).by(at(rules.tonelli_coordinate, i=i))
            chain.to(
                Integral(reals, lambda t: Integral(Space(rest), lambda x: own(t) * _joint(rest, e + weight[i] * t, x))),
                apart,
                at(rules.product_split, J=T, i=i),
                rules.put,
            )
            chain.by(rules.integral_scale, smaller)
            chain.to(Integral(reals, lambda t: Normal(z, centre + weight[i] * t, spread) * own(t)))
            chain.by(normal_convolution).to(right, apart).done()
        p.have(Eq(left, right))
    p.have(ForAll(reals, lambda e: _combination(J, e)))
    p.use(p.result, e=c)


_average = Sum(Range(1, n), y) / n
_squares = Sum(Range(1, n), lambda r: (y[r] - _average) ** 2)


@lemma(
    Eq(
        Product(Range(1, n), lambda r: Normal(y[r], m, v)),
        (2 * pi * v) ** (-(n - 1) / 2) / sqrt(n) * exp(-_squares / (2 * v)) * Normal(_average, m, v / n),
    ),
    Integer(n),
    n >= 1,
    v > 0,
)
def normal_sample(p: Proof) -> None:
    """A normal sample, by its mean and its sum of squares."""
    p.have(Eq(*p.sides), Normal)


@lemma(
    Eq(
        Integral(
            reals,
            lambda x_2: Integral(
                reals,
                lambda x_1: (
                    c
                    * (Abs(x_1 - x_2) * (Normal(x_1, a, s) * Normal(x_2, a, s) * Normal(x_1, b, v) * Normal(x_2, b, v)))
                ),
            ),
        ),
        c * sqrt(s * v) / (pi * (s + v)) * Normal(a, b, (s + v) / 2),
    ),
    c > 0,
    s > 0,
    v > 0,
)
def normal_pair_overlap(p: Proof) -> None:
    """The overlap of two normal models for a pair, weighted by the pair's distance."""

    def spread(u: Term) -> Term:
        return c * Abs(u) * Normal(u, 0, 2 * s) * Normal(u, 0, 2 * v)

    def centre(x: Term, u: Term) -> Term:
        return Normal(x, a - u / 2, s / 2) * Normal(x, b - u / 2, v / 2)

    with p.fix("x_2", reals) as x:
        chain = p.calc(p.sides[0].args[1][x]).by(at(rules.substitute_affine, a=x, b=1))
        chain.to(Integral(reals, lambda u: spread(u) * centre(x, u)), Normal).done()
    by_difference = p.result
    with p.fix("u", reals) as u:
        overlap = p.use(normal_overlap, a=a - u / 2, b=b - u / 2, s=s / 2, v=v / 2)
        p.use(integral_multiple, U=reals, c=spread(u), f=lambda x: centre(x, u), a=overlap.sides[1])
    by_centre = p.result
    height = c * Normal(a, b, (s + v) / 2) * Normal(0, 0, 2 * (s + v))
    chain = p.calc(p.sides[0]).by(by_difference).by(rules.tonelli).by(by_centre)
    chain.to(Integral(reals, lambda u: height * (Abs(u) * Normal(u, 0, 2 * s * v / (s + v)))), Normal)
    chain.by(rules.integral_scale, normal_absolute_mean).to(p.sides[1], Normal).done()
