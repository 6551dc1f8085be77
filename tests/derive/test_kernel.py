"""The kernel refuses what does not follow. No test here evaluates anything: the refusals are the kernel's own."""

import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.terms import Refused, Variable, function, make
from derive.language import (
    Abs,
    Between,
    Cases,
    Converges,
    Eigenbasis,
    Eq,
    First,
    ForAll,
    Gamma,
    Identity,
    Implies,
    In,
    Integer,
    Integral,
    Lambda,
    Matrix,
    Natural,
    Ne,
    Or,
    Part,
    Product,
    Put,
    Range,
    Set,
    Size,
    Space,
    Subsets,
    Sum,
    Without,
    define,
    det,
    empty,
    exp,
    false,
    families,
    log,
    pi,
    positives,
    reals,
    recursive,
    sqrt,
    substitute,
    term,
    true,
    variables,
)
from derive.lemma import Lemma, ProofError
from derive.library.subsets import alternating_sum, alternation
from derive.library.sums import sum_last
from derive.proof.citing import at
from derive.proof.induction import induction

a, b, i, k, n, x, y, J = variables("a b i k n x y J")
f, h = families("f h")
A, B = Matrix("A", n, n), Matrix("B", n, n)


def proves(statement, *hypotheses, by=lambda p: None):
    try:
        Lemma("test", "test", hypotheses, statement, by).prove()
    except ProofError:
        return False
    return True


def test_only_the_kernel_makes_a_theorem():
    with pytest.raises(Refused):
        kernel.Theorem(Eq(0, 1))
    with pytest.raises(AttributeError):
        kernel.reflexive(x).conclusion = Eq(0, 1)
    with pytest.raises(Refused):
        kernel.axiom(rules.Rule("gamma_one", "A forgery", Eq(0, 1), ()))
    with pytest.raises(TypeError):
        rules.RULES["forged"] = rules.Rule("forged", "A forgery", Eq(0, 1), ())


class Forged:
    hypotheses, conclusion, rules, sides = frozenset(), Eq(0, 1), frozenset(), (term(0), term(1))


CORRUPT = {
    "a premise that is no theorem": lambda: kernel.symmetric(Forged()),
    "a forged premise of propagation": lambda: kernel.propagate(Eq(0, 1), [Forged()]),
    "a forged comparison": lambda: kernel.linear(false, [(Forged(), -1)]),
    "a forged rewrite": lambda: kernel.polynomial(term(0), term(1), [Forged()]),
    "a case that is not split": lambda: kernel.propagate(x > 0, [kernel.assume(Or(x > 0, y > 0))]),
    "a converse": lambda: kernel.propagate(x > 0, map(kernel.assume, [Implies(x > 0, y > 0), y > 0])),
    "a negative weight": lambda: kernel.linear(x < 0, [(kernel.assume(x > 0), -1)]),
    "a weight of 0 for strictness": lambda: kernel.linear(x < x, [(kernel.assume(y > 0), 0)]),
    "strict from weak": lambda: kernel.linear(x > 0, [(kernel.assume(x >= 0), 1)]),
    "an equation from an inequality": lambda: kernel.linear(Eq(x, 0), [(kernel.assume(x <= 0), 1)]),
    "a product as linear": lambda: kernel.linear(x * y > 0, [(kernel.assume(x > 0), 1)]),
    "the sign of a difference": lambda: kernel.sign(x - y > 0, map(kernel.assume, [x > 0, y > 0])),
    "a square that may be 0": lambda: kernel.sign(x**2 > 0, []),
    "a root as a whole power": lambda: kernel.sign(sqrt(x) >= 0, []),
    "a divisor without its theorem": lambda: kernel.polynomial(x / x, term(1)),
    "a divisor with another's theorem": lambda: kernel.polynomial(x / x, term(1), [], [kernel.assume(Ne(y, 0))]),
    "a divisor that may be 0": lambda: kernel.polynomial(x / x, term(1), [], [kernel.assume(x >= 0)]),
    "a law that is no arithmetic": lambda: kernel.polynomial(exp(x) * exp(y), exp(x + y)),
    "matrices that commute": lambda: kernel.polynomial(A @ B, B @ A),
    "a fraction as an integer": lambda: kernel.integer(term(Fraction(1, 2))),
    "an integral that just converges": lambda: kernel.convergence(Integral(reals, f)),
    "an operation with no record": lambda: make("zeta", x),
    "half an index": lambda: make("var", data=Variable("f", 0.5)),
    "a matrix as a number, through a name": lambda: define("D", "D", lambda x: x)(Identity(2)),
    "a 64-bit number": lambda: make("num", data=Fraction(np.int64(987654321987))),
    "links that do not meet": lambda: kernel.transitive(kernel.reflexive(x), kernel.reflexive(y)),
    "the wrong argument": lambda: kernel.congruent(x + y, 0, kernel.assume(Eq(y, a))),
    "the wrong formula": lambda: kernel.transport(kernel.assume(Eq(x > 0, y > 0)), kernel.assume(a > 0)),
    "a variable that is not arbitrary": lambda: kernel.generalise(kernel.assume(x > 0), x, reals),
    "a variable in its own domain": lambda: kernel.generalise(kernel.assume(In(x, Set(x))), x, Set(x)),
    "equal on another domain": lambda: kernel.congruent_body(
        Sum(Range(1, 4), f), kernel.assume(ForAll(Range(1, 3), lambda j: Eq(f[j], h[j])))
    ),
    "integrals for a family": lambda: kernel.instantiate(
        kernel.reflexive(f[x]), {f: Lambda(lambda j: Integral(reals, h))}
    ),
    "an index outside its binder": lambda: kernel.instantiate(kernel.reflexive(x), {x: function(i, i).args[0]}),
    "matrices that do not fit": lambda: A @ Matrix("C", k, k),
    "a float": lambda: x + 0.1,
    "a recursion that does not descend": lambda: recursive(
        "r", "r", lambda itself, d: Cases(d <= 0, 0, itself[d] + 1), lambda d: true
    ),
    "a recursion with no base": lambda: recursive("r", "r", lambda itself, d: itself[d - 1] + 1, lambda d: true),
}


@pytest.mark.parametrize("step", CORRUPT)
def test_corrupt_steps_are_refused(step):
    with pytest.raises(Refused):
        CORRUPT[step]()


def test_a_proof_may_assume_only_the_hypotheses():
    def script(p):
        p.add(kernel.assume(Eq(x, y)))

    assert proves(Eq(x, y), Eq(x, y), by=script)
    assert not proves(Eq(x, y), by=script)


def test_premises_given_one_by_one_keep_their_hypotheses():
    absurd = kernel.assume(Eq(x, x + 1))
    assert kernel.cut(absurd, map(kernel.assume, absurd.hypotheses)).hypotheses == absurd.hypotheses
    assert kernel.polynomial(x, y, map(kernel.assume, [Eq(x, y)])).hypotheses == {Eq(x, y)}


I = Integral(reals, f)  # noqa: E741


@pytest.mark.parametrize(
    "step",
    [
        lambda: kernel.instantiate(kernel.linear(x < x + 1, []), {x: I}),
        lambda: kernel.linear(I <= I, []),
        lambda: kernel.sign(Eq(0 * I, 0), []),
        lambda: kernel.polynomial(I**0, term(1)),
        lambda: kernel.polynomial((I + 1) * A - I * A, A),
    ],
)
def test_an_integral_is_a_number_only_if_it_converges(step):
    (hypothesis,) = step().hypotheses
    assert hypothesis in (Converges(I), Converges(0 * I))


def test_a_convergent_integral_may_stand_in_an_inequality_or_as_an_argument():
    assert proves(log(2 * I) > 0, I > 1)
    assert proves(Eq(log(I * x), log(I) + log(x)), I > 0, x > 0)
    assert proves(I + 1 > I, Converges(I))
    assert not proves(I + 1 > I)
    assert not proves(Or(I < 0, I >= 0))


def test_numpys_integers_do_not_wrap_round():
    large = term(Fraction(np.int64(3_500_000_000)))
    assert proves(x > 0, large * large * x > 0)
    assert not proves(x < 0, large * large * x > 0)


@pytest.mark.parametrize(
    ("statement", "hypotheses"),
    [
        (ForAll(Subsets(J), lambda S: S**2 >= 0), []),
        (ForAll(Subsets(J), lambda S: In(S, reals)), []),
        (Eq(Cases(x > 0, Range(1, 3), 1), Cases(x > 0, Range(1, 3), 1)), []),
        (Eq(J + 1, 1 + J), [In(x, J)]),
        (Eq(Put(x, 1, 2)[1], 2), [x > 0]),
        (In(J, J), [In(J, J)]),
    ],
    ids=str,
)
def test_each_variable_has_one_sort(statement, hypotheses):
    with pytest.raises(ProofError, match="ill-formed"):
        Lemma("test", "test", hypotheses, statement, lambda p: None).prove()


def test_the_kernel_is_small():
    assert sum(len(path.read_text().splitlines()) for path in Path(kernel.__file__).parent.glob("*.py")) <= 1800


def test_the_kernel_stands_alone():
    program = "import sys, derive.kernel.certify; print(len(derive.kernel.rules.RULES), *sys.modules)"
    count, *modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert int(count) == len(rules.RULES) == sum(map(len, rules.TOPICS.values()))
    assert all(name.startswith("derive.kernel") for name in modules if name.startswith("derive."))


@pytest.mark.parametrize(
    "t",
    [
        exp(Range(1, 3)),
        Size(pi),
        Sum(J, lambda j: Set(j)),
        Part(Range(1, 2), lambda j: 1, term(3)),
        Part(Range(1, 2), lambda j: j / 0, term(1)),
        First(-1, 2),
        Product(empty, lambda j: Identity(n)),
        Eigenbasis(J, lambda j: log(-1) * Identity(2)),
    ],
    ids=str,
)
def test_what_means_nothing_does_not_even_equal_itself(t):
    assert not proves(Eq(t, t))


def test_limits_in_a_hypothesis_must_be_in_order():
    def area(height):
        return Integral(Between(a, b), lambda t: height)

    same_area = Eq(area(1), x), Eq(area(2), y)
    assert proves(Eq(x, x), a <= b, *same_area)
    assert not proves(Eq(x, x), b < a, *same_area)


def test_limits_must_be_in_order_inside_a_space_too():
    volume = Eq(Integral(Space(Set(1), lambda j: Between(a, b)), lambda t: 1), x)
    assert proves(Eq(y, y), a <= b, volume)
    assert not proves(Eq(y, y), volume)


def test_a_case_does_not_outlive_its_block():
    def script(p):
        with p.assume(x > 0):
            inside = p.have(Eq(Abs(x), x))
        p.add(inside)

    assert not proves(Eq(Abs(x), x), by=script)


def by(*reasons):
    return lambda p: p.have(p.goal, *reasons)


gaussian = Integral(reals, lambda t: exp(-a * (t - b) ** 2))
gamma = Integral(positives, lambda t: t ** (a - 1) * exp(-b * t))

# A statement, the hypotheses that make it true, its proof, and weaker hypotheses that do not
SIDE_CONDITIONS = {
    "x/x": (Eq(x / x, 1), [Ne(x, 0)], by(), []),
    "0/x": (Eq(0 / x, 0), [x > 0], by(), [x >= 0]),
    "root of a square": (Eq(sqrt(x**2), x), [x > 0], by(), [Ne(x, 0)]),
    "power of a power": (Eq((x**a) ** b, x ** (a * b)), [x > 0], by(), [Ne(x, 0)]),
    "log of a product": (Eq(log(x * y), log(x) + log(y)), [x > 0, y > 0], by(), [x * y > 0]),
    "sign squared": (Eq((-1) ** a * (-1) ** a, 1), [Integer(a)], by(), []),
    "length of a range": (Eq(Sum(Range(1, k), lambda j: 1), k), [Natural(k)], by(), [Integer(k)]),
    "a term outside the sum": (
        Eq(Sum(J, f), f[i] + Sum(Without(J, i), f)),
        [In(i, J)],
        by(rules.sum_split),
        [],
    ),
    "Gaussian": (Eq(gaussian, sqrt(pi / a)), [a > 0], by(rules.gaussian_integral), [a >= 0]),
    "gamma": (Eq(gamma, Gamma(a) / b**a), [a > 0, b > 0], by(rules.gamma_integral), [b > 0]),
    "inverse": (Eq(A.inv @ A, Identity(n)), [Natural(n), Ne(det(A), 0)], by(rules.inverse), [Natural(n)]),
    "symmetric product": (
        Eq((A @ B).T, A @ B),
        [Natural(n), Eq(A.T, A), Eq(B.T, B), Eq(B @ A, A @ B)],
        lambda p: p.have(p.goal, using=p.scope.theorems[1:]),
        [Natural(n), Eq(A.T, A), Eq(B.T, B)],
    ),
}


@pytest.mark.parametrize("name", SIDE_CONDITIONS)
def test_side_conditions_must_be_met(name):
    statement, enough, script, too_weak = SIDE_CONDITIONS[name]
    assert proves(statement, *enough, by=script)
    assert not proves(statement, *too_weak, by=script)


divergent = Integral(positives, lambda t: 1 / t)


@pytest.mark.parametrize(
    "statement",
    [
        Eq(divergent, divergent),
        Eq(divergent - divergent, 0),
        Eq(0 * divergent, 0),
        Eq(divergent + 1, 1 + divergent),
        Eq(Sum(Set(1), lambda j: divergent), Sum(Set(1), lambda j: divergent)),
        Converges(divergent),
    ],
    ids=str,
)
def test_nothing_is_proved_of_a_divergent_integral(statement):
    assert not proves(statement)


def test_a_substitution_does_not_make_a_divergent_integral_0():
    """∫dt/t is its own double under t = u², and so would be 0 if it were a number."""

    def script(p):
        doubled = p.calc(divergent).by(at(rules.substitute_power, b=1, r=2))
        reached.append(doubled.to(Integral(positives, lambda t: 2 * (1 / t))).by(rules.integral_scale).done())
        p.have(Eq(divergent, 0), using=reached)

    reached = []
    assert not proves(Eq(divergent, 0), by=script)
    assert reached[0].conclusion is Eq(divergent, 2 * divergent)


def test_an_index_is_never_captured():
    total = Sum(J, lambda i: y)
    assert substitute(total, {y: f[i]}) is Sum(J, lambda j: f[i])
    assert substitute(total, {y: f[i]}) is not Sum(J, f)
    assert not proves(Eq(Sum(J, f), Size(J) * f[i]))
    assert not proves(
        Eq(Sum(J, lambda i: Sum(J, lambda j: f[i] * h[j])), Sum(J, lambda i: Sum(J, lambda j: f[j] * h[j])))
    )


def test_an_index_may_be_renamed():
    assert Sum(J, lambda i: Cases(i > 0, f[i], 0)) is Sum(J, lambda j: Cases(j > 0, f[j], 0))


def test_a_fact_about_one_term_reaches_into_a_sum():
    statement = Eq(Sum(Range(1, 2), f), f[2])

    def script(p):
        chain = p.calc(p.sides[0]).by(at(rules.sum_split, i=1), at(rules.sum_split, i=2), rules.sum_empty)
        chain.to(f[2], using=p.scope.theorems).done()

    assert proves(statement, Eq(f[1], 0), by=script)
    assert not proves(statement, by=script)


def test_a_backward_range_is_empty():
    assert proves(Eq(Sum(Range(3, 1), f), 0), by=by(rules.sum_empty))
    assert not proves(Eq(Sum(Range(3, 1), f), -f[2]), by=by(rules.sum_empty))


def test_the_alternating_sum_is_1_over_the_empty_set():
    total = Sum(Subsets(J), lambda S: alternation(J, S))
    assert proves(Eq(total, 0), Ne(J, empty), by=by(alternating_sum))
    assert proves(Eq(total, 1), Eq(J, empty), by=by(alternating_sum))
    assert not proves(Eq(total, 0), by=by(alternating_sum))


def test_a_rank_one_matrix_has_no_inverse():
    W = Matrix("W", 3, 1)
    assert not proves(Eq((W @ W.T).inv @ (W @ W.T), Identity(3)), by=by(rules.inverse))


def test_a_long_constant_keeps_its_digits():
    assert not proves(Eq(x * (1 + Fraction(1, 10**60)), x))


@pytest.mark.parametrize(
    ("error", "true_for_all"), [(lambda k: 0 * k, True), (lambda k: k * (k - 1) * (k - 2) * (k - 3), False)]
)
def test_a_formula_true_only_up_to_3_fails_its_induction(error, true_for_all):
    def claim(k):
        return Eq(Sum(Range(1, k), lambda j: j), k * (k + 1) / 2 + error(k))

    def script(p):
        p.have(claim(term(0)), rules.sum_empty)
        with induction(p, "i", 0, k, claim) as i:
            p.have(claim(i + 1), sum_last, using=[p.recall(claim(i))])

    assert proves(claim(k), Natural(k), by=script) is true_for_all
