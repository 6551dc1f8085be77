"""The lemmas that the automatic prover cites for integrals and series."""

from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.notation import Series
from derive.kernel.rules.variables import a, b, f, h, s
from derive.language import *
from derive.lemma import lemma
from derive.library.sums import product_last
from derive.proof import Proof
from derive.proof.citing import at, backwards
from derive.proof.induction import induction
from derive.proof.scope import chained


@lemma(
    Eq(Integral(Between(0, 1), lambda x: x ** (a - 1) * (1 - x) ** (b - 1)), Gamma(a) * Gamma(b) / Gamma(a + b)),
    a > 0,
    b > 0,
)
def unit_beta(p: Proof) -> None:
    """The beta integral."""
    p.use(rules.betainc_integral, a=a, b=b, x=1)
    p.calc(p.sides[0]).by(p.result).by(rules.betainc_one).done()


def _up_to(k: Term) -> Term:
    return Product(Range(0, k - 1), h)


@lemma(Eq(Series(f), f[0] * s), Eq(Series(_up_to), s), ForAll(From(0), lambda k: Eq(f[k + 1], h[k] * f[k])))
def series_by_ratio(p: Proof) -> None:
    """A series is fixed by its first term and the ratios of its terms."""
    ratios = p.recall(ForAll(From(0), lambda k: Eq(f[k + 1], h[k] * f[k])))

    def claim(i: Term) -> Term:
        return Eq(f[i], f[0] * _up_to(i))

    p.have(claim(term(0)), rules.product_empty)
    with p.fix("k", From(0)) as k:
        with induction(p, "i", 0, k, claim) as i:
            known = [p.have(claim(i)), p.have(Eq(f[i + 1], h[i] * f[i]), ratios)]
            p.have(claim(i + 1), at(product_last, b=i + 1 - 1), using=known)
        p.use(p.result, i=k)
    terms = p.result
    scaled = p.use(rules.integral_multiple, U=From(0), c=f[0], f=_up_to, a=s)
    p.add(chained(kernel.congruent_body(p.sides[0], terms), scaled))


@lemma(Eq(Series(f), s - f[-1]), Eq(Series(lambda k: f[k - 1]), s))
def series_extended(p: Proof) -> None:
    """A series, from the one that starts a term earlier."""
    longer = Series(lambda k: f[k - 1])
    whole = p.calc(s).by(backwards(p.recall(Eq(longer, s)))).by(rules.series_first).to(f[-1] + Series(f)).done()
    p.calc(p.sides[0]).to(f[-1] + Series(f) - f[-1]).by(backwards(whole)).done()
