"""Statements about entries, and about small matrices that are listed: each becomes one about sums of numbers."""

from collections.abc import Callable
from functools import partial

from derive.functions import listed_matrix
from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.rules.matrices import leibniz
from derive.kernel.terms import Refused, Term, fresh, subterms
from derive.kernel.theorem import Theorem
from derive.language import Entries, Eq, Identity, Range
from derive.proof.closing import cite
from derive.proof.rewriting import innermost
from derive.proof.scope import Scope, chained
from derive.proof.simplify import simplify
from derive.tactics.derivatives.members import sifted
from derive.tactics.linear_algebra.knowledge import parts_of
from derive.tactics.nearby.steps import met
from derive.tactics.prover import Prover

_MOST_CASES = 12
_DETERMINANTS = {1: rules.det_one, 2: rules.det_two, 3: rules.det_three}


def by_entries(prover: Prover, scope: Scope, goal: Term) -> Theorem:
    """The goal for matrices with any entries, and so for those that it names."""
    families = {letter: fresh("a", 2) for letter in parts_of([goal], "matrix")}
    given = {
        letter: kernel.assume(Eq(letter, Entries(letter.shape[0], letter.shape[1], lambda r, s: a[r][s])))  # noqa: B023
        for letter, a in families.items()
    }
    step = _written_out(prover, scope, given, goal)
    general = kernel.transport(kernel.symmetric(step), _by_numbers(prover, scope, step.sides[1]))
    own = {x: cite(scope, rules.entries_of, Z=x, n=x.shape[0], p=x.shape[1]) for x in families}
    particular = kernel.instantiate(general, {a: own[x].sides[1].args[2] for x, a in families.items()})
    return kernel.cut(particular, own.values())


def _has_matrix(t: Term) -> bool:
    return any(part.sort == "matrix" for part in subterms(t))


def _by_numbers(prover: Prover, scope: Scope, goal: Term) -> Theorem:
    if not _has_matrix(goal):
        return prover.prove(prover.with_signs(scope, goal), goal)
    if any(side.op != "entries" or _has_matrix(side.args[2]) for side in goal.args):
        raise Refused("the entries of a matrix are not known")
    n, p, f = goal.args[0].args
    if goal.op == "eq":
        h = goal.args[1].args[2]

        def same(r: Term, s: Term, inner: Scope) -> Theorem:
            left, right = (_plain(inner, side[r][s]) for side in (f, h))
            return chained(left, _by_numbers(prover, inner, Eq(left.sides[1], right.sides[1])), kernel.symmetric(right))

        every = _for_each(scope, n, lambda r, row: _for_each(row, p, partial(same, r)))
        return cite(scope, rules.entries_equal, every, n=n, p=p, f=f, h=h)
    if goal.op == "posdef" and n.data == 2:
        return met(prover, scope, rules.definite_two, f=f)
    raise Refused("no test of the entries applies")


def _for_each(scope: Scope, size: Term, prove: Callable[[Term, Scope], Theorem]) -> Theorem:
    """What holds of each row or column. A few are taken one by one."""

    def up_from(place: int, j: Term, inner: Scope) -> Theorem:
        if inner.holds(j <= place):
            return prove(j, inner.knowing(inner.logic(Eq(j, place))))
        return inner.by_cases(j <= place, lambda case: up_from(place + (not case.holds(j <= place)), j, case))

    is_small = size.op == "num" and size.data <= _MOST_CASES
    return scope.for_all(Range(1, size), "j", partial(up_from, 1) if is_small else prove)


def _written_out(prover: Prover, scope: Scope, given: dict[Term, Theorem], t: Term) -> Theorem:
    def convert(inner: Scope, part: Term) -> Theorem | None:
        prover.keep_time()
        step = _step(prover, given, inner, part)
        return step if step is None or part.shape else chained(step, _plain(inner, step.sides[1]))

    return innermost(convert, _has_matrix)(scope, t) or kernel.reflexive(t)


def _plain(scope: Scope, t: Term) -> Theorem:
    """A number, without sums against the entries of I or of a unit vector."""
    step = sifted(scope, t) or kernel.reflexive(t)
    return chained(step, simplify(scope, step.sides[1]))


def _step(prover: Prover, given: dict[Term, Theorem], scope: Scope, t: Term) -> Theorem | None:
    """A matrix, a trace or a determinant by its entries, where its parts are given by theirs."""
    if t.op == "matrix":
        return given.get(t)
    if t.op in ("identity", "zero"):
        rule = rules.entries_identity if t.op == "identity" else rules.entries_zero
        return cite(scope, rule, **dict(zip("np", t.args, strict=False)))
    parts = [part for part in t.args if part.sort == "matrix"]
    if not parts or any(part.op != "entries" for part in parts):
        return None
    (n, p, f), (_, q, h) = parts[0].args, parts[-1].args
    match t.op:
        case "madd":
            return cite(scope, rules.entries_sum, n=n, p=p, f=f, h=h)
        case "mmul":
            return cite(scope, rules.entries_product, n=n, p=p, q=q, f=f, h=h)
        case "scale":
            return cite(scope, rules.entries_scale, n=n, p=p, f=f, c=t.args[0])
        case "transpose":
            return cite(scope, rules.entries_transpose, n=n, p=p, f=f)
        case "trace":
            return cite(scope, rules.entries_trace, n=n, f=f)
        case "det" if n.data in _DETERMINANTS:
            return cite(scope, _DETERMINANTS[n.data], f=f)
        case "inverse" if n.data in _DETERMINANTS:
            return _inverse(prover, scope, parts[0])
    return None


def _inverse(prover: Prover, scope: Scope, matrix: Term) -> Theorem:
    """The adjugate over the determinant, checked by multiplying."""
    n, _, f = matrix.args
    places = range(1, int(n.data) + 1)

    def cofactor(row: int, column: int) -> Term:
        minor = leibniz([[f[r][s] for s in places if s != column] for r in places if r != row])
        return -minor if (row + column) % 2 else minor

    whole = leibniz([[f[r][s] for s in places] for r in places])
    inverse = listed_matrix([[cofactor(s, r) / whole for s in places] for r in places])
    product = by_entries(prover, prover.with_signs(scope, 1 / whole), Eq(matrix @ inverse, Identity(n)))
    return cite(scope, rules.inverse_unique, product, A=matrix, B=inverse, n=n)
