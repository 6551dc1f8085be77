"""Elementary facts about |x|, exp, squares and ranges, which the automatic prover cites."""

from collections.abc import Callable

from derive.kernel import rules
from derive.language import *
from derive.lemma import Lemma, lemma
from derive.library.sums import product_first, product_last, sum_first, sum_last
from derive.proof import Proof
from derive.proof.citing import at
from derive.proof.induction import induction

a, b, c, x, y = variables("a b c x y")
(f,) = families("f")


@lemma(Eq(Abs(x), x), x >= 0)
def abs_above(p: Proof) -> None:
    """|x| from 0 up."""


@lemma(Eq(Abs(x), -x), x <= 0)
def abs_below(p: Proof) -> None:
    """|x| from 0 down."""


@lemma(And(x <= Abs(x), -x <= Abs(x)))
def abs_bounds(p: Proof) -> None:
    """|x| is at least x and −x."""
    for case, value in ((x >= 0, abs_above), (x < 0, abs_below)):
        with p.assume(case):
            p.use(value)
            p.have(And(x <= Abs(x), -x <= Abs(x)))


@lemma(And(Implies(x > 0, exp(x) > 1), Implies(x < 0, exp(x) < 1), Implies(Eq(x, 0), Eq(exp(x), 1))))
def exp_increases(p: Proof) -> None:
    """exp(x) − 1 has the sign of x."""
    with p.assume(Eq(x, 0)):
        p.have(Eq(exp(x), 1))
    p.have(Eq(log(exp(x)) - x, 0))


@lemma(Eq(x, y), Eq(exp(x), exp(y)))
def same_exponential(p: Proof) -> None:
    """Numbers with the same exponential."""
    p.calc(x).to(log(exp(x))).by(p.have(Eq(exp(x), exp(y)))).to(y).done()


@lemma(Eq(x, y), Eq(x**2, y**2), x > 0, y >= 0)
def same_square(p: Proof) -> None:
    """Positive numbers with the same square."""
    p.calc(x).to(y + (x**2 - y**2) / (x + y)).by(p.have(Eq(x**2, y**2))).to(y).done()


def _reversal(name: str, Over: Callable[..., Term], first: Lemma, last: Lemma, nothing: rules.Rule) -> Lemma:
    def claim(i: Term) -> Term:
        return Eq(Over(Range(a, i), f), Over(Range(c - i, c - a), lambda j: f[c - j]))

    def script(p: Proof) -> None:
        with p.assume(b < a):
            p.have(claim(b), nothing)
        with p.assume(b >= a):
            p.have(claim(a - 1), nothing)
            with induction(p, "i", a - 1, b, claim) as i:
                p.have(claim(i + 1), at(last, b=i + 1), at(first, a=c - (i + 1)), using=[p.have(claim(i))])
            p.use(p.result, i=b)

    return Lemma(f"{name}_reverse", f"A {name} in reverse order", [*map(Integer, (a, b, c))], claim(b), script)


sum_reverse = _reversal("sum", Sum, sum_first, sum_last, rules.sum_empty)
product_reverse = _reversal("product", Product, product_first, product_last, rules.product_empty)


@lemma(Eq(Sum(Range(a, b), lambda j: f[j + 1] - f[j]), f[b + 1] - f[a]), Integer(a), Integer(b), a <= b + 1)
def telescope(p: Proof) -> None:
    """A telescoping sum."""

    def claim(i: Term) -> Term:
        return Eq(Sum(Range(a, i), lambda j: f[j + 1] - f[j]), f[i + 1] - f[a])

    p.have(claim(a - 1), rules.sum_empty)
    with induction(p, "i", a - 1, b, claim) as i:
        p.have(claim(i + 1), at(sum_last, b=i + 1), using=[p.have(claim(i))])
    p.use(p.result, i=b)


@lemma(
    Eq(Sum(Range(a, b), f), Sum(Range(a, c), f) + Sum(Range(c + 1, b), f)),
    *map(Integer, (a, b, c)),
    a <= c + 1,
    c <= b,
)
def sum_cut(p: Proof) -> None:
    """A sum, cut after one of its terms."""

    def claim(i: Term) -> Term:
        return Eq(Sum(Range(a, i), f), Sum(Range(a, c), f) + Sum(Range(c + 1, i), f))

    p.have(claim(c), at(rules.sum_empty, J=Range(c + 1, c)))
    with induction(p, "i", c, b, claim) as i:
        p.have(claim(i + 1), at(sum_last, b=i + 1), using=[p.have(claim(i))])
    p.use(p.result, i=b)
