"""An identity with its assumptions, and the hypotheses that the notation implies."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from derive.kernel.facts import NOTHING
from derive.kernel.terms import BINDERS, Term, fresh, function, make, subterms
from derive.language import And, In, Integer, substitute
from derive.parsing.reader import parse_condition, reading

MOST_ASSUMPTIONS, MOST_HYPOTHESES = 100, 1000

_Pairs: TypeAlias = tuple[tuple[Term, Term], ...]


@dataclass(frozen=True)
class TypedIdentity:
    statement: Term  # an equation, or a chain of them
    at_one_index: tuple[Term, ...]  # assumptions such as n[j] > 0 at some j, to be met even if every sum is empty
    integers: tuple[Term, ...]  # that limits of sums, and subscripts, are integers
    conditions: tuple[Term, ...]  # the assumptions, with n[j] > 0 taken at each j where n is used

    @property
    def hypotheses(self) -> tuple[Term, ...]:
        return tuple(dict.fromkeys(self.integers + self.conditions))


def parse_assumptions(texts: Iterable[str] | str) -> tuple[Term, ...]:
    """The conditions, each on its own: `0 < p < 1` gives two."""
    texts = [texts] if isinstance(texts, str) else list(texts)
    if len(texts) > MOST_ASSUMPTIONS:
        raise ValueError(f"there are too many assumptions: the limit is {MOST_ASSUMPTIONS}")
    conditions = tuple(dict.fromkeys(part for text in texts for part in _conjuncts(parse_condition(text))))
    if any(part.op == "integral" for condition in conditions for part in subterms(condition)):
        raise ValueError("an assumption cannot hold an integral")
    return conditions


def parse_identity(text: str, assumptions: Iterable[str] | str = ()) -> TypedIdentity:
    """Read `LHS = RHS`, or a chain of equations, under some assumptions."""
    assumed = parse_assumptions(assumptions)
    with reading(text) as (reader, tree):
        statement = reader.condition(tree)
    if any(link.op != "eq" for link in _conjuncts(statement)):
        raise ValueError(f"{statement} is not an identity; write LHS = RHS")
    _refuse_mixed_subscripts(statement, assumed)
    _refuse_lookalikes(And(statement, *assumed), reader.bound_names)
    running = {c: _running_indices(c, _fixed_variables(statement, c, reader.bound_names)) for c in assumed}
    conditions = _conditions(statement, running)
    integers = _limited(c for formula in (statement, *conditions) for c in _integer_hypotheses(formula))
    j = fresh("j")
    at_one_index = [substitute(c, dict.fromkeys(indices, j)) for c, indices in running.items() if indices]
    return TypedIdentity(statement, (Integer(j), *at_one_index) if at_one_index else (), integers, conditions)


def _conjuncts(formula: Term) -> list[Term]:
    return [part for a in formula.args for part in _conjuncts(a)] if formula.op == "and" else [formula]


def _limited(formulas: Iterable[Term]) -> tuple[Term, ...]:
    found = list(itertools.islice(formulas, 10 * MOST_HYPOTHESES))
    if len(set(found)) > MOST_HYPOTHESES or len(found) == 10 * MOST_HYPOTHESES:
        raise ValueError(f"the assumptions apply in too many places: the limit is {MOST_HYPOTHESES}")
    return tuple(dict.fromkeys(found))


class _Use(NamedTuple):
    """A part of a formula, with the index and domain of each binder around it, outermost first."""

    part: Term
    binders: _Pairs


def _uses(formula: Term) -> list[_Use]:
    found: dict[_Use, None] = {}
    indices: dict[tuple[Term, int], Term] = {}

    def visit(t: Term, binders: _Pairs) -> None:
        if _Use(t, binders) not in found:
            found[_Use(t, binders)] = None
            for part in t.args[:1] if t.op in BINDERS else t.args:
                visit(part, binders)
            if t.op in BINDERS:
                index = indices.setdefault((t.args[0], len(binders)), fresh(t.args[1].hint))
                visit(t.args[1][index], binders if t.op == "integral" else (*binders, (index, t.args[0])))

    visit(formula, ())
    return list(found)


def _closed(formula: Term, binders: Sequence[tuple[Term, Term]]) -> Term:
    """The formula, for all values of those indices that it depends on."""
    for index, domain in reversed(binders):
        if index in formula.free:
            formula = make("forall", domain, function(index, formula))
    return formula


def _integer_hypotheses(formula: Term) -> Iterator[Term]:
    def unknown(t: Term) -> list[Term]:
        if t.op in ("add", "mul") and all(NOTHING.assume(*map(Integer, _leaves(a))).holds(Integer(a)) for a in t.args):
            return _leaves(t)
        return [t]

    for part, binders in _uses(formula):
        for number in part.args if part.op == "range" else part.args[1:] if part.op == "apply" else ():
            facts = NOTHING.assume(*(In(index, domain) for index, domain in binders))
            for t in (t for t in unknown(number) if not facts.holds(Integer(t))):
                if t.op != "apply" and any(index in t.free for index, _ in binders):  # else only empty sums might fit
                    raise ValueError(f"{t} is a subscript or a limit, but may not be an integer")
                yield _closed(Integer(t), binders)


def _leaves(t: Term) -> list[Term]:
    """The variables and family members that a sum or product is made of."""
    return [t] if t.op in ("var", "apply") else [x for a in t.args if t.op in ("add", "mul") for x in _leaves(a)]


def _family(member: Term) -> tuple[Term, tuple[Term, ...]]:
    if member.op != "apply":
        return member, ()
    family, subscripts = _family(member.args[0])
    return family, (*subscripts, member.args[1])


def _members(formula: Term) -> list[tuple[Term, tuple[Term, ...]]]:
    return [_family(part) for part in subterms(formula) if part.op == "apply" and not part.arity]


def _fixed_variables(statement: Term, condition: Term, bound_names: set[str]) -> set[Term]:
    """The statement's variables that keep their one value as subscripts of an assumption.

    The k of a sum up to k does, so x[k] > 0 speaks of one member. So do i and j in x[i] < x[j], which compares two.
    """
    members = _members(condition)
    compares = len({family for family, _ in members}) < len(members)
    plain = {a for part in subterms(statement) if part.op != "apply" for a in part.args if a.op == "var"}
    return {x for x in (statement.free if compares else plain) if x.data.name not in bound_names}


def _running_indices(condition: Term, fixed: set[Term]) -> list[Term]:
    """The subscripts of an assumption that stand for every index."""
    subscripts = [subscript for _, subscripts in _members(condition) for subscript in subscripts]
    limits = {x for part in subterms(condition) if part.op == "range" for end in part.args for x in _leaves(end)}
    loose = {x for subscript in subscripts for x in subscript.free if not x.arity} - fixed
    indices = [x for x in dict.fromkeys(subscripts) if x in loose and x not in limits]
    if any(s not in indices and not s.free.isdisjoint(loose - (limits - set(indices))) for s in subscripts):
        raise ValueError(f"say for which indices {condition} holds, as in ForAll(x[j+1] > x[j], (j, 1, k-1))")
    return indices


def _conditions(statement: Term, running: dict[Term, list[Term]]) -> tuple[Term, ...]:
    """Each assumption wherever its families are used: by the statement, or by another assumption."""
    found: dict[Term, tuple[Term, ...]] = {c: () if indices else (c,) for c, indices in running.items()}
    while True:
        formulas = _limited(itertools.chain([statement], *found.values()))
        uses = [use for formula in formulas for use in _uses(formula) if use.part.op == "apply" and not use.part.arity]
        wider = {c: _limited(itertools.chain(found[c], _at_each_use(c, running[c], uses))) for c in running}
        if wider != found:
            found = wider
        elif unused := [c for c in running if not found[c]]:
            found[unused[0]] = (unused[0],)
        else:
            return _limited(itertools.chain(*found.values()))


def _at_each_use(condition: Term, indices: list[Term], uses: list[_Use]) -> Iterator[Term]:
    """The assumption, with its running indices at each value where a family that it names is used."""
    options: dict[frozenset[Term], dict[tuple[_Pairs, _Pairs], None]] = {}
    for family, pattern in _members(condition):
        for part, binders in uses:
            used, subscripts = _family(part)
            values = tuple((x, value) for x, value in zip(pattern, subscripts, strict=False) if x in indices)
            if used is family and values:
                options.setdefault(frozenset(x for x, _ in values), {})[values, binders] = None
    groups = [group for group in options if not any(group < other for other in options)]
    if not indices or set().union(*groups) != set(indices):
        return
    for choice in itertools.product(*(options[group] for group in groups)):
        values_of: dict[Term, Term] = {}
        around: list[tuple[Term, Term]] = []
        for values, binders in choice:
            renamed = {index: fresh(index.data.name) for index, _ in binders}
            values_of |= {x: substitute(value, renamed) for x, value in values}
            around += [(renamed[index], substitute(domain, renamed)) for index, domain in binders]
        yield _closed(substitute(condition, values_of), around)


def _refuse_mixed_subscripts(statement: Term, assumed: Sequence[Term]) -> None:
    """n > 0 says nothing of n[j], though it looks as if it did."""
    arities: dict[str, set[int]] = {}
    for x in statement.free:
        arities.setdefault(x.data.name, set()).add(x.arity)
    for condition in assumed:
        for x in condition.free:
            if x.arity not in arities.get(x.data.name, {x.arity}) and not any(
                c.op == "eq" and x in c.free for c in assumed
            ):
                arity = max(arities[x.data.name])
                wanted = x.data.name + (f"[{', '.join('ijklm'[arity == 1 :][:arity])}]" if arity else "")
                raise ValueError(f"the identity has {wanted}, so write that in the assumption {condition}")


def _refuse_lookalikes(formula: Term, indices: set[str]) -> None:
    """Refuse names that would be echoed as something else: n_j in a sum over j, x_1 beside x[1], gamma beside γ."""
    families = {x.data.name for x in formula.free if x.arity}
    seen: dict[str, str] = {}
    for x in sorted(formula.free, key=lambda x: x.data.name):
        name = x.data.name
        base, bar, below = name.partition("_")
        if bar and (below in indices or (base in families and below.isdigit() and not x.arity)):
            raise ValueError(f"{name} is a name of its own, with no subscript; write {base}[{below}], or rename it")
        if (other := seen.setdefault(str(x), name)) != name:
            raise ValueError(f"{other} and {name} are different variables that look the same; use one spelling")
