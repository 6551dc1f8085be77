"""Typed distributions and random variables, and their densities, moments, entropies and divergences."""

import ast
import itertools
from collections.abc import Mapping, Sequence
from dataclasses import replace

from derive import language as say
from derive.distributions import DISTRIBUTIONS, MULTIVARIATE_NORMAL, Law
from derive.kernel.terms import Term, fresh, make, substitute
from derive.parsing import arithmetic, joint
from derive.parsing.conditions import condition
from derive.parsing.declarations import DeclaredLaw
from derive.parsing.reader import Form, Reader, exactly
from derive.parsing.syntax import Unreadable

MOST_RANDOM = 10


def declare_random(reader: Reader, node: ast.expr) -> bool:
    """Take note of `X ~ Normal(0, 1)`, if that is what `node` is."""
    if not isinstance(node, ast.Compare) or [type(sign) for sign in node.ops] != [ast.Is]:
        return False
    name, random = reader.name(node.left, "be random"), reader.declared.random
    if name in random or name in reader.declared.definitions or len(random) >= MOST_RANDOM:
        raise reader.syntax.error(
            f"a name has one distribution or definition, and at most {MOST_RANDOM} are random", node
        )
    random[name] = DeclaredLaw(reader.syntax, node.comparators[0])
    return True


def law(reader: Reader, node: ast.expr, point: Term | None = None) -> Law:
    """A distribution such as `Normal(0, 1)`, or that of a random variable. With a `point`, only its density there."""
    with reader.at(node) as inner:
        if reader.word(node) in reader.declared.random:
            return _law_of(inner, reader.word(node))
        name, arguments = reader.called(node) if isinstance(node, ast.Call) else (reader.word(node), [])
        if name not in reader.declared.distributions:
            known = ", ".join(dict.fromkeys(d.names[0] for d in reader.declared.distributions.values()))
            raise Unreadable(f"a distribution or a random variable is wanted here; the distributions are {known}")
        distribution, values = reader.declared.distributions[name], [inner.value(part) for part in arguments]
        if distribution in (MULTIVARIATE_NORMAL, DISTRIBUTIONS["Normal"]) and len(values) == 2:
            if distribution is MULTIVARIATE_NORMAL or not arithmetic.is_number(values[1]):
                matrices = (arithmetic.refuse_placeholders(value, reader.declared) for value in values)
                return reader.with_doubts(_multivariate_normal(*matrices))
        elif distribution is DISTRIBUTIONS["StudentT"] and len(values) == 3:
            distribution = DISTRIBUTIONS["ScaledStudentT"]
        names = [x.data.name for x in distribution.parameters][: 2 if distribution is MULTIVARIATE_NORMAL else None]
        if len(values) != len(names):
            raise Unreadable(f"write it as {name}({', '.join(names)})")
        numbers = [arithmetic.as_number(value, reader.declared) for value in values]
        if distribution not in DISTRIBUTIONS.values():
            reader.enter(distribution.density, [say.term(0) if point is None else point, *numbers])
        arguments_here = tuple(map(reader.in_scope, distribution.at(*numbers).arguments))
        return reader.with_doubts(Law(distribution, arguments_here))


def _multivariate_normal(mean: Term, covariance: Term) -> Law:
    if covariance.shape and mean is say.term(0):
        mean = say.Zero(covariance.shape[0], 1)
    if not mean.shape or mean.shape[1] is not say.term(1) or covariance.shape != mean.shape[:1] * 2:
        raise Unreadable("the mean of a multivariate normal is an n × 1 matrix, and its covariance an n × n one")
    return MULTIVARIATE_NORMAL.at(mean, covariance, mean.shape[0])


def _law_of(reader: Reader, name: str) -> Law:
    if name in reader.defining:
        raise Unreadable(f"the distribution of {name} depends on {name} itself")
    syntax, node = reader.declared.random[name]
    return law(replace(reader, syntax=syntax, defining=(*reader.defining, name)), node)


def random_variable(reader: Reader, name: str) -> Term:
    """It is the variable of that name until an expectation binds it."""
    key = name, tuple(reader.indices.values())
    if key not in reader.declared.outcomes:
        reader.declared.outcomes[key] = _law_of(reader, name).value(say.variable(name))
    return reader.declared.outcomes[key]


def _with_laws(reader: Reader, arguments: Sequence[ast.expr], count: int, example: str) -> Reader:
    """The reader inside E(f, x ~ Normal(0, 1)), which knows that each random variable is in its support."""
    exactly(count, arguments[:count], example)
    local = [reader.word(node.left) for node in arguments[count:] if isinstance(node, ast.Compare)]
    if arguments[count:]:
        random = {name: known for name, known in reader.declared.random.items() if name not in local}
        indices = {name: index for name, index in reader.indices.items() if name not in local}
        reader = replace(reader, declared=replace(reader.declared, random=random, outcomes={}), indices=indices)
        if not all(declare_random(reader, node) for node in arguments[count:]):
            raise Unreadable(f"write it as {example}")
    if not reader.declared.random:
        raise Unreadable("nothing is random here; assume X ~ Normal(0, 1), or write E(x^2, x ~ Normal(0, 1))")
    return _averaging(reader, local)


def _averaging(reader: Reader, local: Sequence[str]) -> Reader:
    """Inside another expectation, one that names its own variables is conditional on the rest."""
    random = reader.declared.random
    if is_conditional := bool(local and reader.averaging):
        reader.declared.notes["An inner expectation that has its own distribution holds the outer variables fixed."] = (
            None
        )
    return _drawn(replace(reader, averaging=tuple(local if is_conditional else random), named=tuple(local)))


def _drawn(reader: Reader) -> Reader:
    """The variables are drawn afresh, so all that is known of them is their supports.

    A support that may be empty is left out: from x ∈ (0, a), it would follow that a > 0.
    """
    variables = [say.variable(name) for name in reader.averaging]
    reader = replace(reader, given=tuple(fact for fact in reader.given if fact.free.isdisjoint(variables)))
    for x in reversed(_innermost_first(variables, {x: _law_of(reader, x.data.name) for x in variables})):
        of = _law_of(reader, x.data.name)
        if _is_nonempty(reader, of.support):
            reader = reader.knowing(of.contains(x))
    return reader


def _is_nonempty(reader: Reader, support: Term) -> bool:
    if support.op == "between":
        return reader.holds(support.args[0] < support.args[1])
    return support.op != "range" or reader.holds(say.In(support.args[0], support))


def _averaged(reader: Reader, value: Term, *, convergent: bool = False, of_event: bool = False) -> Term:
    """The expectation over every random variable. It is `convergent` if the statement demands that elsewhere."""
    laws = {say.variable(name): _law_of(reader, name) for name in reader.averaging}

    def iterated(t: Term, variables: Sequence[Term]) -> Term:
        for x in variables:
            density = laws[x].density(laws[x].value(x))
            part = _tail(reader, laws[x], x, t) if of_event else None
            t = _total(reader, laws[x].support, x, t * density) if part is None else _total(reader, part, x, density)
        return t

    def majorant(t: Term, variables: Sequence[Term]) -> Term:
        """Expectations of one variable each, if the summands of t split so; else E(t²)."""
        parts, singles = joint.summands(t, laws), []
        if any(a.free & laws.keys() for x in variables for a in laws[x].arguments) or any(
            len(factor.free & laws.keys()) > 1 for factors in parts for factor in factors
        ):
            return iterated(t**2, variables)
        for factors, x in itertools.product(parts, variables):
            own = make("mul", *(factor for factor in factors if x in factor.free))
            singles += [] if joint.has_all_moments(own, laws) else [iterated(own, [x])]
        return make("add", *dict.fromkeys(singles))

    def unnormalised(t: Term) -> list[Term]:
        """The variables that count even if `t` lacks them: their density is an author's own, or may be undefined."""
        meant = map(say.variable, reader.named or (reader.averaging if t.free.isdisjoint(laws) else ()))
        ours = (*DISTRIBUTIONS.values(), MULTIVARIATE_NORMAL)
        return [x for x in meant if laws[x].doubts or laws[x].distribution not in ours]

    def average(t: Term) -> Term:
        variables, whole = _innermost_first([t, *unnormalised(t)], laws), reader.declared.expanded(t)
        if len(variables) > 1:
            note = "Random variables are independent, except as the parameters of their distributions say."
            reader.declared.notes[note] = None
        if all(laws[x].support.op == "range" for x in variables[1:]):
            return iterated(t, variables)
        is_proper = all(laws[x].distribution in DISTRIBUTIONS.values() for x in variables)
        if is_proper and (convergent or joint.has_all_moments(whole, laws)):
            return iterated(t, variables)
        if of_event or joint.cannot_cancel(reader, whole, variables[:-1]):
            return iterated(t, variables)
        absolute = iterated(joint.magnitude(reader, t), variables)
        return joint.joint(reader, iterated(t, variables), absolute, majorant(whole, variables) if is_proper else None)

    return arithmetic.entrywise(average, value, reader.declared)


def _innermost_first(terms: Sequence[Term], laws: Mapping[Term, Law]) -> list[Term]:
    """The random variables behind the terms, each before those on which its distribution depends."""

    def ancestors(t: Term) -> set[Term]:
        return {y for x in t.free & laws.keys() for y in {x}.union(*map(ancestors, laws[x].arguments))}

    pending, order = {x for t in terms for x in ancestors(t)}, []
    while pending:
        parents = {x for y in pending for argument in laws[y].arguments for x in argument.free}
        order.append(next(x for x in laws if x in pending - parents))
        pending.remove(order[-1])
    return order


def _total(reader: Reader, domain: Term, x: Term, body: Term) -> Term:
    return make("sum" if domain.op == "range" else "integral", domain, reader.family(x, body))


def _expectation(reader: Reader, arguments: Sequence[ast.expr]) -> Term:
    inner, (value,) = _random_values(reader, arguments, 1, "E(X^2), or E(x^2, x ~ Normal(0, 1))")
    return _averaged(inner, value)


def _random_values(
    reader: Reader, arguments: Sequence[ast.expr], count: int, example: str
) -> tuple[Reader, list[Term]]:
    """In E(Gamma(a, b)) and the like, a distribution stands for a variable that has it."""
    name, parts = reader.called(arguments[0]) if len(arguments) == 1 == count else ("", [])
    is_law = name in reader.declared.distributions and name not in reader.declared.definitions
    words = {reader.word(node) for part in parts for node in ast.walk(part) if isinstance(node, ast.Name)}
    is_random = words & reader.declared.random.keys() or words & reader.declared.definitions.keys()
    if is_law and (name, len(parts)) != ("Gamma", 1) and not (name == "Beta" and reader.declared.random and is_random):
        x = reader.declared.new_variable("x")
        random = reader.declared.random | {x.data.name: DeclaredLaw(reader.syntax, arguments[0])}
        inner = replace(reader, declared=replace(reader.declared, random=random, outcomes={}))
        inner = _averaging(inner, [x.data.name])
        values = [random_variable(inner, x.data.name)]
    else:
        inner = _with_laws(reader, arguments, count, example)
        values = [inner.value(part) for part in arguments[:count]]
    if any(say.variable(x) in size.free for value in values for size in value.shape for x in inner.averaging):
        raise Unreadable("a matrix whose size is random has no expectation; take that of a number, such as its trace")
    return inner, values


def _covariance_of(reader: Reader, a: Term, b: Term) -> Term:
    declared = reader.declared
    if arithmetic.is_number(a) and arithmetic.is_number(b):
        a, b = arithmetic.as_number(a, declared), arithmetic.as_number(b, declared)
        if a is b:
            return _averaged(reader, a**2) - _averaged(reader, a, convergent=True) ** 2
        return _averaged(reader, a * b) - _averaged(reader, a) * _averaged(reader, b)
    if a.shape[1:] != b.shape[1:] or a.shape[1] is not say.term(1):
        raise Unreadable("a covariance is taken of two numbers, or of two columns")
    # tr(Cov(a, b)′ H) = E(a′Hb) − E(ã′Hb), where the copy ã of a is averaged first
    return arithmetic.placeholder((a.shape[0], b.shape[0]), lambda H: _bilinear_covariance(reader, a, b, H), declared)


def _bilinear_covariance(reader: Reader, a: Term, b: Term, H: Term) -> Term:
    other = fresh("b")
    half_done = _averaged(reader, say.trace(a.T @ H @ say.Matrix(other, *b.shape)))
    return _averaged(reader, say.trace(a.T @ H @ b)) - _averaged(reader, substitute(half_done, {other: b}))


def _variance(reader: Reader, arguments: Sequence[ast.expr]) -> Term:
    inner, (value,) = _random_values(reader, arguments, 1, "Var(X), or Var(x, x ~ Normal(0, 1))")
    return _covariance_of(inner, value, value)


def _covariance(reader: Reader, arguments: Sequence[ast.expr]) -> Term:
    if len(arguments) == 1:
        return _variance(reader, arguments)
    inner, values = _random_values(reader, arguments, 2, "Cov(X, Y)")
    return _covariance_of(inner, *values)


def _tail(reader: Reader, of: Law, x: Term, indicator: Term) -> Term | None:
    """The part of the support in which x < a or x > a, if a is known to be in the support."""
    test, support = indicator.args[0] if indicator.op == "cases" else indicator, of.support
    if test.op not in ("lt", "le") or x not in test.args or indicator is not say.Indicator(test):
        return None
    is_lower = test.args[0] is x
    if x in (a := test.args[is_lower]).free or not (of.contains(a) is say.true or reader.holds(of.contains(a))):
        return None
    if of.is_discrete:
        a = a if test.op == "le" else a - 1 if is_lower else a + 1
        return say.Range(support.args[0], a) if is_lower else make(support.op, a, *support.args[1:])
    if is_lower:
        return say.Between(support.args[0], a) if support.op in ("above", "between") else say.Below(a)
    return say.Between(a, support.args[-1]) if support.op in ("below", "between") else say.Above(a)


def _probability(reader: Reader, arguments: Sequence[ast.expr]) -> Term:
    inner = _with_laws(reader, arguments, 1, "P(X < a)")
    return _averaged(inner, say.Indicator(condition(inner, arguments[0])), of_event=True)


def _fixed_law(reader: Reader, node: ast.expr, point: Term | None = None) -> Law:
    found = law(reader, node, point)
    if reader.word(node) and any(x.data.name in reader.declared.random for a in found.arguments for x in a.free):
        cause = (
            f"the parameters of {reader.word(node)} are random; write E(pdf(Normal(m, v), x)) for a marginal density"
        )
        raise reader.syntax.error(cause, node)
    return found


def _density_at(reader: Reader, of: Law, x: Term) -> Term:
    if of.support.op != "vectors":
        x = arithmetic.as_number(x, reader.declared)
    elif x.shape != (of.support.args[0], say.term(1)):
        raise Unreadable(f"this density takes a column of {of.support.args[0]} numbers, not {arithmetic.size_of(x)}")
    return of.density(x) if of.contains(x) is say.true or reader.holds(of.contains(x)) else of.density_anywhere(x)


def _density(reader: Reader, arguments: Sequence[ast.expr]) -> Term:
    of, x = exactly(2, arguments, "pdf(Normal(0, 1), x)")
    point = reader.value(x)
    return _density_at(reader, _fixed_law(reader, of, point), point)


def _distribution_function(reader: Reader, arguments: Sequence[ast.expr]) -> Term:
    node, bound = exactly(2, arguments, "cdf(Normal(0, 1), x)")
    of, x = _fixed_law(reader, node), fresh("t")
    if of.support.op == "vectors":
        raise Unreadable("cdf needs the distribution of a number")
    indicator = say.Indicator(x <= reader.number(bound))
    part = _tail(reader, of, x, indicator)
    return (
        _total(reader, of.support, x, indicator * of.density(x))
        if part is None
        else _total(reader, part, x, of.density(x))
    )


def _entropy(reader: Reader, arguments: Sequence[ast.expr]) -> Term:
    return _fixed_law(reader, exactly(1, arguments, "Entropy(Normal(0, 1))")[0]).entropy()


def _divergence(reader: Reader, arguments: Sequence[ast.expr]) -> Term:
    p, q = (_fixed_law(reader, node) for node in exactly(2, arguments, "KL(Normal(0, 1), Normal(m, v))"))
    if p.is_discrete != q.is_discrete:
        raise Unreadable("KL needs two discrete distributions, or two continuous ones")
    return p.total(lambda x: p.density(x) * say.log(p.density(x) / _density_at(reader.knowing(p.contains(x)), q, x)))


_BY_NAMES: dict[str, Form] = {
    "E Expectation Mean": _expectation,
    "Var Variance": _variance,
    "Cov Covariance": _covariance,
    "P Probability": _probability,
    "pdf pmf density Density": _density,
    "cdf": _distribution_function,
    "Entropy entropy": _entropy,
    "KL": _divergence,
}
FORMS = {name: form for names, form in _BY_NAMES.items() for name in names.split()}
