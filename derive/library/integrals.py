"""The standard integrals and changes of variable that `derive.tactics.integrals` cites."""

from derive.kernel import rules
from derive.language import *
from derive.lemma import lemma
from derive.proof import Proof
from derive.proof.citing import at

a, b, c, r, s, t = variables("a b c r s t")
(f,) = families("f")


@lemma(
    Eq(Integral(positives, lambda x: x ** (r * s - 1) * exp(-b * x**r)), Gamma(s) / (Abs(r) * b**s)),
    s > 0,
    b > 0,
    Ne(r, 0),
)
def generalised_gamma(p: Proof) -> None:
    """The gamma integral in a power of x."""
    chain = p.calc(p.sides[0]).by(at(rules.substitute_power, b=1, r=1 / r))
    chain.to(Integral(positives, lambda u: 1 / Abs(r) * (u ** (s - 1) * exp(-b * u))))
    chain.by(rules.integral_scale, rules.gamma_integral).done()


@lemma(
    Eq(
        Integral(positives, lambda x: x ** (r * s - 1) * (c + b * x**r) ** -(s + t)),
        Gamma(s) * Gamma(t) / (Gamma(s + t) * Abs(r) * b**s * c**t),
    ),
    s > 0,
    t > 0,
    b > 0,
    c > 0,
    Ne(r, 0),
)
def generalised_beta(p: Proof) -> None:
    """The beta integral in a power of x."""
    chain = p.calc(p.sides[0]).by(at(rules.substitute_power, b=(c / b) ** (1 / r), r=1 / r))
    chain.to(Integral(positives, lambda u: 1 / (Abs(r) * b**s * c**t) * (u ** (s - 1) * (1 + u) ** -(s + t))))
    chain.by(rules.integral_scale, rules.beta_integral).done()


@lemma(Eq(Integral(reals, f), s), Eq(Integral(positives, lambda u: f[log(u)] / u), s))
def substitute_log(p: Proof) -> None:
    """The substitution x = log u on the line."""
    changed = Integral(positives, lambda u: f[log(u)] / u)
    same = p.calc(changed).by(rules.substitute_exp).to(p.sides[0]).done()
    p.calc(p.sides[0]).to(changed, same).by(p.recall(Eq(changed, s))).done()


@lemma(Eq(Integral(Between(a, b), f), s), Eq(Integral(Between(a, b), lambda u: f[a + b - u]), s), a <= b)
def interval_reflected(p: Proof) -> None:
    """The substitution x = a + b − u between a and b."""
    changed = Integral(Between(a, b), lambda u: f[a + b - u])
    value, stretched = p.recall(Eq(changed, s)), p.calc(changed).by(rules.substitute_between).done()
    chain = p.calc(p.sides[0]).by(rules.substitute_between).by(at(rules.substitute_power, b=1, r=-1))
    chain.to(changed, stretched).by(value).done()


@lemma(log(a) <= log(b), a > 0, a <= b)
def log_increases(p: Proof) -> None:
    """The logarithm increases."""
    p.have(Eq(b / a - 1, (b - a) / a))
    p.have(log(b / a) >= 0)
    p.have(Eq(log(b / a), log(b) - log(a)))


@lemma(Eq(Integral(Between(a, b), f), s - t), a <= b, Eq(Integral(Above(a), f), s), Eq(Integral(Above(b), f), t))
def difference_of_tails(p: Proof) -> None:
    """An integral over an interval is the difference of two tails."""
    inside, beyond = p.sides[0], Integral(Above(b), f)
    tail = p.recall(Eq(beyond, t))
    whole = (
        p.calc(inside + t)
        .to(inside + beyond, tail)
        .to(Integral(Above(a), f), at(rules.integral_split, a=a, b=b))
        .done()
    )
    p.calc(inside).to(inside + t - t).by(whole).by(p.recall(Eq(Integral(Above(a), f), s))).done()
