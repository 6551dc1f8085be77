"""When an integral diverges, and what keeps a Kullback–Leibler divergence and Fisher's information positive."""

from derive.kernel.notation import *
from derive.kernel.rules.rule import rule
from derive.kernel.rules.variables import J, U, a, b, c, f, h, p, x

tails_converge = rule(
    "tails_converge",
    "A continuous function is integrable if its tails vanish faster than a power above 1",
    Converges(Integral(reals, f)),
    ForAll(reals, lambda x: Eq(Limit(Toward(x), f), f[x])),
    Eq(Limit(upward, lambda x: x**p * f[x]), 0),
    Eq(Limit(upward, lambda x: x**p * f[-x]), 0),
    p > 1,
)
tail_diverges = rule(
    "tail_diverges",
    "A function is not integrable if a tail stays above a multiple of 1/x",
    Not(Converges(Integral(reals, f))),
    Eventually(upward, lambda x: x * f[c * x] > 1),
    Ne(c, 0),
)
gibbs_term = rule("gibbs_term", "Gibbs's inequality for one term", log(a / b) * a >= a - b, a > 0, b > 0)
gibbs_sum = rule(
    "gibbs_sum",
    "Gibbs's inequality for a sum",
    c >= a - b,
    Eq(Sum(J, lambda j: log(f[j] / h[j]) * f[j]), c),
    Eq(Sum(J, f), a),
    Eq(Sum(J, h), b),
    ForAll(J, lambda j: And(f[j] > 0, h[j] > 0)),
)
gibbs_integral = rule(
    "gibbs_integral",
    "Gibbs's inequality for an integral",
    c >= a - b,
    Eq(Integral(U, lambda x: log(f[x] / h[x]) * f[x]), c),
    Eq(Integral(U, f), a),
    Eq(Integral(U, h), b),
    ForAll(U, lambda x: And(f[x] > 0, h[x] > 0)),
)
digamma_below_log = rule("digamma_below_log", "ψ lies below log", polygamma(0, x) < log(x), x > 0)
trigamma_above_reciprocal = rule("trigamma_above_reciprocal", "ψ′ lies above 1/x", polygamma(1, x) > 1 / x, x > 0)
