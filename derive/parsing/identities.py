"""An identity with its assumptions, and the hypotheses that the notation implies."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from derive.kernel.terms import Term, fresh, subterms
from derive.language import And, Implies, Integer, substitute, variable
from derive.parsing.integers import implied_integers
from derive.parsing.reader import parse_condition, reading
from derive.parsing.uses import Pairs, Use, closed, uses_in

MOST_ASSUMPTIONS, MOST_HYPOTHESES = 100, 1000
_J = variable("j")  # n[j] > 0 holds for every j, even if the identity has a subscript j of its own


@dataclass(frozen=True)
class TypedIdentity:
    statement: Term  # an equation, or a chain of them
    at_one_index: tuple[Term, ...]  # assumptions such as n[j] > 0 at some j, to be met even if every sum is empty
    integers: tuple[Term, ...]  # that limits of sums, and subscripts, are integers
    conditions: tuple[Term, ...]  # the assumptions, with n[j] > 0 taken at each j where n is used
    ambiguous: tuple[Term, ...] = ()  # assumptions such as x[t] > 0, taken at the identity's own t only
    wider: TypedIdentity | None = None  # the reading in which those hold at every index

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
    running = {c: _running_indices(c, statement.free) for c in assumed}
    _refuse_guards(running)
    for condition, indices in _doubtful_indices(statement, running, reader.bound_names).items():
        if _J in indices and _J not in _outside_subscripts(statement) and not _guards(condition, [_J], running):
            running[condition].append(_J)
    identity = _read(statement, running)
    if not (doubtful := _doubtful_indices(statement, running, reader.bound_names)):
        return identity
    general = {_guarded(c, indices, running): running[c] + indices for c, indices in doubtful.items()}
    wider = _read(statement, running | general)
    wider = replace(wider, conditions=_limited(identity.conditions + wider.conditions))
    return replace(identity, ambiguous=tuple(doubtful), wider=wider)


def _read(statement: Term, running: dict[Term, list[Term]]) -> TypedIdentity:
    conditions = _conditions(statement, running)
    integers = _limited(implied_integers(statement, conditions))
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


def _family(member: Term) -> tuple[Term, tuple[Term, ...]]:
    if member.op != "apply":
        return member, ()
    family, subscripts = _family(member.args[0])
    return family, (*subscripts, member.args[1])


def _members(formula: Term) -> list[tuple[Term, tuple[Term, ...]]]:
    return [_family(part) for part in subterms(formula) if part.op == "apply" and not part.arity]


def _limits(formula: Term) -> set[Term]:
    """The variables of its sums' limits, subscripts aside."""
    return {x for part in subterms(formula) if part.op == "range" for x in _outside_subscripts(part)}


def _outside_subscripts(t: Term) -> set[Term]:
    return {t} if t.op == "var" else set().union(*(_outside_subscripts(a) for a in t.args if t.op != "apply"))


def _running_indices(condition: Term, fixed: frozenset[Term]) -> list[Term]:
    """The subscripts of an assumption that stand for every index: bare names that are not the identity's variables."""
    subscripts = [subscript for _, subscripts in _members(condition) for subscript in subscripts]
    loose = {x for subscript in subscripts for x in subscript.free if not x.arity} - fixed - _limits(condition)
    if any(s not in loose and not s.free.isdisjoint(loose) for s in subscripts):
        raise ValueError(f"say for which indices {condition} holds, as in ForAll(x[j+1] > x[j], (j, 1, k-1))")
    return [x for x in dict.fromkeys(subscripts) if x in loose]


def _refuse_guards(running: dict[Term, list[Term]]) -> None:
    """Beside j ≥ 2, x[j] > 0 may speak of one j or of many, but not of all."""
    for condition, indices in running.items():
        if guards := _guards(condition, indices, running):
            raise ValueError(
                f"{guards[0]} restricts the subscript of {condition}; say for which indices that holds, "
                "as in ForAll(x[j] > 0, (j, 2, k)), or name one member, as in x[1] > 0"
            )


def _guards(condition: Term, indices: list[Term], running: dict[Term, list[Term]]) -> list[Term]:
    """The other assumptions that restrict these subscripts of `condition`. y[j] > 0 and y[j] = j² do not."""

    def restricts(other: Term, index: Term) -> bool:
        if not any(index in pattern for _, pattern in _members(other)) or index in _limits(other):
            return index in other.free and other is not Integer(index)
        defines = other.op == "eq" and other.args[0].op == "apply"
        same_families = dict(_members(condition)).keys() <= dict(_members(other)).keys()
        return index in _outside_subscripts(other) and not (defines or same_families)

    return [other for other in running if other is not condition and any(restricts(other, x) for x in indices)]


def _doubtful_indices(statement: Term, running: dict[Term, list[Term]], bound: set[str]) -> dict[Term, list[Term]]:
    """The identity's own indices that an assumption may mean as dummies: the t of x[t] > 0.

    Not so the k of a sum up to k, nor the i and j of x[i] < x[j], which compares two members.
    """
    plain = {x for x in _outside_subscripts(statement) if x.data.name not in bound}
    found = {}
    for condition in running:
        patterns = [pattern for _, pattern in _members(condition)]
        names = {s for pattern in patterns for s in pattern if s.free}
        own = sorted((names & statement.free) - plain - _limits(condition) - set(running[condition]), key=str)
        if own and all(s.op == "var" for s in names) and any(names <= set(pattern) for pattern in patterns):
            found[condition] = own
    return found


def _guarded(condition: Term, indices: list[Term], running: dict[Term, list[Term]]) -> Term:
    """The condition, wherever the indices meet the assumptions that restrict them."""
    guards = [c for c in _guards(condition, indices, running) if not _members(c)]
    return Implies(And(*guards), condition) if guards else condition


def _conditions(statement: Term, running: dict[Term, list[Term]]) -> tuple[Term, ...]:
    """Each assumption wherever its families are used: by the statement, or by another assumption."""
    found: dict[Term, tuple[Term, ...]] = {c: () if indices else (c,) for c, indices in running.items()}
    while True:
        formulas = _limited(itertools.chain([statement], *found.values()))
        uses = [
            use for formula in formulas for use in uses_in(formula) if use.part.op == "apply" and not use.part.arity
        ]
        wider = {c: _limited(itertools.chain(found[c], _at_each_use(c, running[c], uses))) for c in running}
        if wider != found:
            found = wider
        elif unused := [c for c in running if not found[c]]:
            found[unused[0]] = (unused[0],)
        else:
            return _limited(itertools.chain(*found.values()))


def _at_each_use(condition: Term, indices: list[Term], uses: list[Use]) -> Iterator[Term]:
    """The assumption, with its running indices at each value where a family that it names is used."""
    options: dict[frozenset[Term], dict[tuple[Pairs, Pairs], None]] = {}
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
        yield closed(substitute(condition, values_of), around)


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
