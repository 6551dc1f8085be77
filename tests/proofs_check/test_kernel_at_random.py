"""Whatever the kernel accepts of random expressions is confirmed by evaluation."""

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from random import Random

import pytest

from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.certify import obligations
from derive.kernel.terms import Refused, fresh, function, make, rebuild, subterms
from derive.language import (
    Abs,
    And,
    Cases,
    Eq,
    ForAll,
    Identity,
    Implies,
    In,
    Integer,
    Matrix,
    Meet,
    Minus,
    Natural,
    Ne,
    Not,
    Or,
    Product,
    Range,
    Set,
    Size,
    Subset,
    Subsets,
    Sum,
    Union,
    Where,
    empty,
    exp,
    families,
    half,
    log,
    term,
    trace,
    variables,
)
from derive.proof import Proof
from derive.proposers.algebra import algebra, with_algebra
from derive.proposers.definedness import established
from derive.proposers.facts import Facts
from derive.proposers.tableau import logic
from proofs_check.search import THOROUGH, search

EFFORT = replace(THOROUGH, plans=THOROUGH.plans[:37], steps=25_000, steps_per_point=5_000, shrinking=2_000)
x, y, z, k, m, S, T = variables("x y z k m S T")
(g,) = families("g")
A, B = Matrix("A", 2, 2), Matrix("B", 2, 2)
ASSUMPTIONS = (
    *(x > 0, x >= 0, x < 0, Ne(x, 0), y > 0, y <= 0, Ne(y, 0), x < y, z > 1, x * y > 0, Eq(x + y, 1), Eq(z, x * x)),
    *(Integer(k), Integer(k), Natural(k), Integer(m), Natural(m), k >= 1, k <= m, k < m + 1, In(k, S), In(m, T)),
    *(Subset(S, T), Ne(S, empty), Subset(S, Range(1, k)), Not(In(m, S))),
    *(ForAll(S, lambda j: g[j] > 0), ForAll(Range(1, k), lambda j: g[j] > 0), ForAll(T, lambda j: Ne(g[j], 0))),
)


class Terms(Random):
    """Random terms. `indices` are the bound variables in scope."""

    def one_of(self, *makers):
        return self.choice(makers)()

    def index(self, indices):
        return self.choice([k, m, k + 1, m - 1, term(0), term(1), term(2), *indices, *indices])

    def bound(self, binder, depth, indices, body):
        j = fresh("j")
        return binder(self.set(depth - 1, indices), function(j, body(depth - 1, (*indices, j))))

    def number(self, depth, indices=()):
        if depth <= 0:
            return self.choice([x, x, y, z, term(-1), term(2), half, self.index(indices), g[self.index(indices)]])

        def part():
            return self.number(depth - self.randint(1, 2), indices)

        return self.one_of(
            lambda: part() + part(),
            lambda: part() - part(),
            lambda: part() * part(),
            lambda: part() * part(),
            lambda: part() / part(),
            lambda: part() ** self.choice([2, 3, -1, -2, 0, half, Fraction(-3, 2), k, 2 * m, k * m, y, y + 1]),
            lambda: self.choice([-1, 2, x, 0]) ** part(),
            lambda: self.choice([exp, log, Abs])(part()),
            lambda: Cases(self.formula(0, indices), part(), part()),
            lambda: self.bound(self.choice([Sum, Product]), depth, indices, self.number),
            lambda: self.bound(self.choice([Sum, Product]), depth, indices, self.number),
        )

    def set(self, depth, indices=()):
        if depth <= 0 or self.random() < 0.5:
            return self.choice([S, T, Range(1, k), Range(self.index(indices), self.index(indices)), Set(k), empty])
        if self.random() < 0.25:
            return self.bound(Where, depth, indices, lambda _, inner: self.formula(0, inner))
        return self.choice([Union, Meet, Minus])(self.set(depth - 1, indices), self.set(depth - 1, indices))

    def formula(self, depth, indices=()):
        def part():
            return self.formula(depth - 1, indices)

        def number():
            return self.one_of(lambda: self.index(indices), lambda: self.number(self.randint(0, 2), indices))

        if depth <= 0:
            return self.one_of(
                lambda: make(self.choice(["lt", "le", "eq"]), number(), self.choice([number(), term(0)])),
                lambda: make(self.choice(["lt", "le"]), term(0), number()),
                lambda: make(self.choice(["lt", "le", "eq"]), self.index(indices), self.index(indices)),
                lambda: In(self.index(indices), self.set(1, indices)),
                lambda: self.choice([Subset, Eq, Ne])(self.set(1, indices), self.set(1, indices)),
                lambda: In(self.set(1, indices), Subsets(self.set(1, indices))),
                lambda: Integer(number()),
            )
        return self.one_of(
            lambda: self.choice([And, Or, Or, Implies, Eq])(part(), part()),
            lambda: Not(part()),
            lambda: self.bound(ForAll, depth, indices, self.formula),
            part,
        )

    def matrix(self, depth, indices=()):
        if depth <= 0:
            return self.choice([A, B, Identity(2), Matrix(families("C")[0][self.index(indices)], 2, 2)])

        def part():
            return self.matrix(depth - 1, indices)

        return self.one_of(
            lambda: part() + part(),
            lambda: part() @ part(),
            lambda: part() @ part(),
            lambda: part().T,
            lambda: self.number(1, indices) * part(),
            lambda: self.bound(Sum, depth, indices, self.matrix),
        )

    def hypotheses(self):
        return self.sample(ASSUMPTIONS, self.randint(0, 6))

    def tempting(self, t):
        """`t` with one part rewritten by a law that has side conditions, or that is false."""
        if t.op == "lambda":
            j = fresh("j")
            return function(j, self.tempting(t[j]))
        places = [i for i, a in enumerate(t.args) if a.args and a.sort != "truth" and t.op not in ("matrix", "apply")]
        if (options := tempting_forms(t)) and (not places or self.random() < 0.6):
            return self.choice(options)
        place = self.choice(places) if places else None
        return rebuild(t, [self.tempting(a) if i == place else a for i, a in enumerate(t.args)])


def tempting_forms(t):
    a, b = (*t.args, None, None)[:2]
    inner = a.op if t.args else ""
    match t.op, inner:
        case "pow", "pow":
            return [a.args[0] ** (a.args[1] * b), Abs(a.args[0]) ** (a.args[1] * b)]
        case "pow", "mul":
            return [a.args[0] ** b * a.args[1] ** b]
        case "pow", _:
            return [exp(b * log(a)), a * a ** (b - 1), (a**2) ** (b / 2), 1 / a**-b, Abs(a) ** b, a, term(1)]
        case "log", "mul":
            return [log(a.args[0]) + log(a.args[1]), log(Abs(a.args[0])) + log(Abs(a.args[1]))]
        case "log", _:
            return [log(a**2) / 2, -log(1 / a)]
        case "abs", _:
            return [a, -a, (a**2) ** half]
        case "cases", _:
            return [b, t.args[2], Cases(Not(a), t.args[2], b)]
        case "sum" | "prod", _:
            size = a.args[1] - a.args[0] + 1 if inner == "range" else Size(a)
            forms = [size * b[1], Sum(a, lambda j: x * b[j]) / x, Sum(a, lambda j: b[j] + y) - size * y, term(0)]
            others = [b[1] ** size, exp(Sum(a, lambda j: log(b[j]))), Product(a, lambda j: x * b[j]) / x**size]
            return forms if t.op == "sum" else [*others, 1 / Product(a, lambda j: 1 / b[j]), term(0)]
        case "mmul", _:
            return [b @ a, (b.T @ a.T).T, (a.T @ b.T).T]
        case "madd" | "add" | "mul", _:
            return [make(t.op, b, a)]
        case "msum", _:
            return [Size(a) * b[1], Sum(a, lambda j: b[j].T).T, Sum(a, lambda j: x * b[j]) * (1 / x)]
    return []


def confirm(theorem, hypotheses):
    """Whether it was evaluated. Undefined parts are excused, unless the kernel also certifies that there are none."""
    statement = theorem.conclusion
    try:
        for _, condition in obligations(tuple(hypotheses), statement)[:-1]:
            established(Facts().assume(*hypotheses), condition)
        given = list(hypotheses)
    except Refused:
        given = [*hypotheses, Or(statement, Not(statement))]
    found = search(statement, given, effort=EFFORT)
    assert not found.witness, f"the kernel accepts {statement} under {hypotheses}. {found}"
    return bool(found.points)


def by_algebra(terms, hypotheses, premises):
    left = terms.one_of(*[lambda: terms.number(3)] * 4, lambda: terms.matrix(3), lambda: trace(terms.matrix(2)))
    using = [premise for premise in premises if premise.conclusion.op == "eq"]
    if left.shape or terms.random() < 0.6:
        right = terms.tempting(left)
    else:
        right = with_algebra(Facts().knowing(*premises), lambda forms: forms.canonical(left))
    return None if right is left else algebra(Facts().knowing(*premises), left, right, using)


def by_logic(terms, hypotheses, premises):
    goal = Implies(terms.formula(1), terms.formula(1)) if terms.random() < 0.3 else terms.formula(terms.randint(0, 2))
    return logic(Facts().knowing(*premises), goal)


def _is_about_numbers(rule):
    parts = list(subterms(And(rule.statement, *rule.hypotheses)))
    plain = not any(
        part.sort not in ("value", "truth") or part.partial or part.op in ("call", "put", "at") for part in parts
    )
    return rule.statement.op == "eq" and rule.statement.args[0].sort == "value" and plain


CITED = (*rules.TOPICS[rules.sums], rules.power_add, rules.power_of_zero, rules.gamma_step)


def by_rule(terms, hypotheses, premises):
    """A rule's left side, at random values and under a binder, rewritten by that rule."""
    rule, j = terms.choice([rule for rule in CITED if _is_about_numbers(rule)]), fresh("j")
    values = {}
    for v in sorted(And(rule.statement, *rule.hypotheses).free, key=lambda v: v.data[:2]):
        indices = [fresh("i") for _ in range(v.arity)]
        if v.data.name in "JK":
            value = terms.set(1, [j])
        elif v.sort == "truth":
            value = terms.formula(0, [j, *indices])
        else:
            value = terms.number(2, [j, *indices]) if indices else terms.choice([terms.index([j]), terms.number(1)])
        for index in indices:
            value = function(index, value)
        values[v] = value
    instance = kernel.instantiate(kernel.axiom(rule), values)
    if terms.random() < 0.3:
        return instance
    proof = Proof(hypotheses)
    return proof.calc(Sum(terms.set(0), function(j, instance.sides[0]))).by(rule).done()


def confirmed(step, seeds):
    count = 0
    for seed in seeds:
        terms, theorem = Terms(seed), None
        hypotheses = terms.hypotheses()
        with suppress(Refused):
            theorem = step(terms, hypotheses, tuple(map(kernel.assume, hypotheses)))
        if theorem is not None:
            count += confirm(theorem, list(dict.fromkeys([*hypotheses, *sorted(theorem.hypotheses, key=str)])))
    return count


@pytest.mark.parametrize(("step", "tries", "least"), [(by_algebra, 150, 60), (by_logic, 200, 30), (by_rule, 100, 40)])
def test_what_the_kernel_accepts_is_true(step, tries, least):
    assert confirmed(step, range(tries)) >= least


def test_an_unsound_kernel_would_be_caught(monkeypatch):
    monkeypatch.setattr(kernel, "common_atoms", lambda *arguments: [])
    monkeypatch.setattr("derive.proposers.algebra.Algebra.is_nonzero", lambda self, t: True)
    monkeypatch.setattr("derive.kernel.polynomials.Ratio.__bool__", lambda self: False)
    with pytest.raises(AssertionError, match="the kernel accepts"):
        confirmed(by_algebra, range(1000))
