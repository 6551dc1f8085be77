"""Binomial coefficients. For an integer r, binomial(n, r) is n(n−1)…(n−r+1)/r! whatever n is, and 0 if r < 0."""

from derive.functions import binomial, binomial_as_gammas, binomial_as_product
from derive.kernel import rules
from derive.language import *
from derive.lemma import lemma
from derive.library.sums import product_last, sum_first, sum_last
from derive.proof import Proof
from derive.proof.citing import at
from derive.proof.induction import induction

n, r, x, y = variables("n r x y")
(f,) = families("f")


@lemma(Eq(binomial(n, r), binomial_as_product(n, r)), Natural(r))
def binomial_factors(p: Proof) -> None:
    """A binomial coefficient as a product."""
    p.have(Eq(*p.sides), binomial)


@lemma(Eq(binomial(n, r), 0), Integer(r), r < 0)
def binomial_below(p: Proof) -> None:
    """A binomial coefficient below its row."""
    p.have(Eq(*p.sides), binomial)


@lemma(Eq(binomial(n, 0), 1))
def binomial_zero(p: Proof) -> None:
    """Choosing nothing."""
    p.calc(p.sides[0]).by(binomial_factors, rules.product_empty).done()


@lemma(Eq(binomial(n, r + 1), binomial(n, r) * (n - r) / (r + 1)), Natural(r))
def binomial_next(p: Proof) -> None:
    """The next binomial coefficient in a row."""
    p.have(Eq(*p.sides), binomial_factors, at(product_last, b=r + 1))


@lemma(Eq(binomial(n + 1, r + 1), binomial(n, r) * (n + 1) / (r + 1)), Natural(r))
def binomial_absorb(p: Proof) -> None:
    """The absorption identity."""

    def claim(i: Term) -> Term:
        return Eq(binomial(n + 1, i + 1), binomial(n, i) * (n + 1) / (i + 1))

    p.have(claim(term(0)), binomial_next, binomial_zero)
    with induction(p, "i", 0, r, claim) as i:
        before = p.have(claim(i))
        p.have(claim(i + 1), at(binomial_next, n=n + 1, r=i + 1), before, binomial_next)
    p.use(p.result, i=r)


@lemma(Eq(binomial(n + 1, r + 1), binomial(n, r) + binomial(n, r + 1)), Natural(r))
def pascal(p: Proof) -> None:
    """Pascal's rule."""
    p.have(Eq(*p.sides), at(binomial_absorb, n=n), at(binomial_next, n=n, r=r))


@lemma(Eq(binomial(n, r), 0), Natural(n), Integer(r), r > n)
def binomial_beyond(p: Proof) -> None:
    """A binomial coefficient beyond its row."""
    p.have(Eq(binomial(n, n + 1), 0), at(binomial_next, n=n, r=n))
    with induction(p, "i", n + 1, r, lambda i: Eq(binomial(n, i), 0)) as i:
        p.have(Eq(binomial(n, i + 1), 0), binomial_next, p.have(Eq(binomial(n, i), 0)))
    p.use(p.result, i=r)


@lemma(Eq(binomial(n, r), 0), n > -1, Eq(n - r, -1))
def binomial_just_beyond(p: Proof) -> None:
    """One step beyond a row, whole or not."""
    goal = Eq(*p.sides)
    with p.assume(Integer(r)):
        p.have(Eq(n, r - 1))
        p.have(goal, binomial_beyond)
    with p.assume(Not(Integer(r))):
        p.have(goal, binomial)


@lemma(Eq(binomial(n, r), binomial_as_gammas(n, r)), n > -1, r > -1, n - r > -1)
def binomial_gammas(p: Proof) -> None:
    """A binomial coefficient through Γ."""

    def claim(i: Term) -> Term:
        return Eq(binomial(n, i), binomial_as_gammas(n, i))

    with p.assume(Integer(r)):
        p.have(Lambda(claim)[0], using=[p.use(binomial_zero), p.use(rules.gamma_one)])
        with induction(p, "i", 0, r, claim) as i:
            steps = [p.use(rules.gamma_step, x=n - i), p.use(rules.gamma_step, x=i + 1)]
            p.have(claim(i + 1), binomial_next, p.have(claim(i)), using=steps)
        p.use(p.result, i=r)
    with p.assume(Not(Integer(r))):
        p.have(claim(r), binomial)


@lemma(
    Eq(
        Sum(Range(0, n + 1), lambda j: binomial(n + 1, j) * f[j]),
        Sum(Range(0, n), lambda j: binomial(n, j) * (f[j] + f[j + 1])),
    ),
    Natural(n),
)
def binomial_row_step(p: Proof) -> None:
    """A sum along a row of Pascal's triangle, from the row above."""
    row = Range(0, n)
    tail = p.calc(Sum(row, lambda j: binomial(n, j + 1) * f[j + 1]))
    tail.to(Sum(Range(1, n + 1), lambda j: binomial(n, j) * f[j]), at(rules.sum_shift, a=1, c=1))
    tail.by(sum_last, at(binomial_beyond, r=n + 1))
    tail.to(Sum(row, lambda j: binomial(n, j) * f[j]) - f[0], at(sum_first, a=0), binomial_zero)
    chain = p.calc(p.sides[0]).by(sum_first, binomial_zero, at(rules.sum_shift, c=1), pascal)
    chain.to(p.sides[1], using=[tail.done()]).done()


def _weighted(n: Like, weight: Indexed) -> Term:
    rule = Lambda(weight)
    return Sum(Range(0, n), lambda j: rule[j] * binomial(n, j) * x**j * y ** (n - j))


@lemma(Eq(x ** (n + 1), x * x**n), Natural(n))
def power_next(p: Proof) -> None:
    """One more factor in a power."""
    p.have(Eq(*p.sides), rules.power_add)


@lemma(Eq(_weighted(n, lambda j: 1), (x + y) ** n), Natural(n))
def binomial_theorem(p: Proof) -> None:
    """The binomial theorem."""

    def claim(i: Term) -> Term:
        return Eq(_weighted(i, lambda j: 1), (x + y) ** i)

    p.have(claim(term(0)), sum_first, rules.sum_empty, binomial_zero)
    with induction(p, "i", 0, n, claim) as i:
        chain = p.calc(_weighted(i + 1, lambda j: 1))
        chain.through(binomial_row_step, n=i, f=lambda j: x**j * y ** (i + 1 - j))
        chain.to(Sum(Range(0, i), lambda j: binomial(i, j) * (x**j * y ** (i - j + 1) + x ** (j + 1) * y ** (i - j))))
        chain.to((x + y) * _weighted(i, lambda j: 1), power_next)
        chain.to((x + y) ** (i + 1), p.have(claim(i)), power_next).done()
    p.use(p.result, i=n)


@lemma(Eq(_weighted(n, lambda j: j * f[j]), n * x * _weighted(n - 1, lambda j: f[j + 1])), Natural(n))
def binomial_moment(p: Proof) -> None:
    """A factor j in a binomial sum."""
    chain = p.calc(p.sides[0]).by(sum_first, at(rules.sum_shift, c=1))
    chain.to(
        Sum(
            Range(0, n - 1), lambda j: (j + 1) * f[j + 1] * binomial(n - 1 + 1, j + 1) * x ** (j + 1) * y ** (n - 1 - j)
        )
    )
    chain.to(p.sides[1], at(binomial_absorb, n=n - 1), power_next).done()


a, b = variables("a b")


@lemma(Eq(Sum(Range(0, n), lambda k: binomial(a, k) * binomial(b, n - k)), binomial(a + b, n)), Natural(n))
def binomial_convolution(p: Proof) -> None:
    """Vandermonde's sum."""
    known = p.use(rules.vandermonde)
    p.calc(p.sides[0]).to(known.sides[0], binomial_factors).by(known).to(p.sides[1], binomial_factors).done()


@lemma(
    Eq(
        Sum(Range(0, n), lambda k: k * binomial(a, k) * f[k]),
        a * Sum(Range(0, n - 1), lambda k: binomial(a - 1, k) * f[k + 1]),
    ),
    Natural(n),
)
def binomial_absorbed(p: Proof) -> None:
    """A factor k in a sum along any part of a row."""
    chain = p.calc(p.sides[0]).by(sum_first, at(rules.sum_shift, c=1))
    chain.to(Sum(Range(0, n - 1), lambda k: (k + 1) * binomial(a - 1 + 1, k + 1) * f[k + 1]))
    chain.to(p.sides[1], at(binomial_absorb, n=a - 1)).done()
