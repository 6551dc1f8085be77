"""For which indices an assumption such as n[j] > 0 holds, and the spellings that would mislead."""

import itertools
from collections.abc import Iterable, Iterator, Sequence

from bayesproof.errors import BadInput
from derive.functions import entry, family_and_subscripts
from derive.index_names import IndexNames
from derive.kernel.terms import Term, fresh, subterms
from derive.language import And, Implies, Integer, substitute, variable
from derive.parsing.uses import Pairs, Use, closed, uses_in

MOST_HYPOTHESES = 1000
_J = variable("j")  # n[j] > 0 holds for every j, even if the identity has a subscript j of its own
Running = dict[Term, list[Term]]  # each assumption, with those of its subscripts that stand for every index


def readings(statement: Term, assumed: Sequence[Term], bound: set[str]) -> tuple[Running, Running, Running]:
    """How the assumptions are read; those of them that are ambiguous; and the wider reading of those."""
    running = {c: _running_indices(c, statement.free) for c in assumed}
    _refuse_guards(running)
    for condition, indices in _doubtful_indices(statement, running, bound).items():
        if _J in indices and _J not in _outside_subscripts(statement) and not _guards(condition, [_J], running):
            running[condition].append(_J)
    doubtful = _doubtful_indices(statement, running, bound)
    return running, doubtful, {_guarded(c, indices, running): running[c] + indices for c, indices in doubtful.items()}


def conjuncts(formula: Term) -> list[Term]:
    return [part for a in formula.args for part in conjuncts(a)] if formula.op == "and" else [formula]


def limited(formulas: Iterable[Term]) -> tuple[Term, ...]:
    found = list(itertools.islice(formulas, 10 * MOST_HYPOTHESES))
    if len(set(found)) > MOST_HYPOTHESES or len(found) == 10 * MOST_HYPOTHESES:
        raise BadInput(f"the assumptions apply in too many places: the limit is {MOST_HYPOTHESES}")
    return tuple(dict.fromkeys(found))


def _members(formula: Term) -> list[tuple[Term, tuple[Term, ...]]]:
    return [family_and_subscripts(part) for part in subterms(formula) if part.op == "apply" and not part.arity]


def _limits(formula: Term) -> set[Term]:
    """The variables of its sums' limits, subscripts aside."""
    return {x for part in subterms(formula) if part.op in ("range", "from") for x in _outside_subscripts(part)}


def _outside_subscripts(t: Term) -> set[Term]:
    return {t} if t.op == "var" else set().union(*(_outside_subscripts(a) for a in t.args if t.op != "apply"))


def without_subscripts(t: Term) -> set[Term]:
    """The variables and families of `t`, but for those that stand only in subscripts."""
    return _outside_subscripts(t) | {x for x in t.free if x.arity}


def in_subscripts(t: Term) -> set[Term]:
    """The variables that stand in the subscripts of `t`."""
    return {x for _, subscripts in _members(t) for subscript in subscripts for x in subscript.free if not x.arity}


def _running_indices(condition: Term, fixed: frozenset[Term]) -> list[Term]:
    """The subscripts of an assumption that stand for every index: bare names that are not the identity's variables."""
    entries = [part for part in subterms(condition) if part.op == "call" and part.data is entry]
    if any(not subscript.free <= fixed for part in entries for subscript in part.args[1:3]):
        raise BadInput(f"say for which entries {condition} holds, as in ForAll(y[j] > 0, (j, 1, n))")
    subscripts = [subscript for _, subscripts in _members(condition) for subscript in subscripts]
    loose = in_subscripts(condition) - fixed - _limits(condition)
    if any(s not in loose and not s.free.isdisjoint(loose) for s in subscripts):
        raise BadInput(f"say for which indices {condition} holds, as in ForAll(x[j+1] > x[j], (j, 1, k-1))")
    return [x for x in dict.fromkeys(subscripts) if x in loose]


def _refuse_guards(running: Running) -> None:
    """Beside j ≥ 2, x[j] > 0 may speak of one j or of many, but not of all."""
    for condition, indices in running.items():
        if guards := _guards(condition, indices, running):
            raise BadInput(
                f"{guards[0]} restricts the subscript of {condition}; say for which indices that holds, "
                "as in ForAll(x[j] > 0, (j, 2, k)), or name one member, as in x[1] > 0"
            )


def _guards(condition: Term, indices: list[Term], running: Running) -> list[Term]:
    """The other assumptions that restrict these subscripts of `condition`. y[j] > 0 and y[j] = j² do not."""

    def restricts(other: Term, index: Term) -> bool:
        if not any(index in pattern for _, pattern in _members(other)) or index in _limits(other):
            return index in other.free and other is not Integer(index)
        defines = other.op == "eq" and other.args[0].op == "apply"
        same_families = dict(_members(condition)).keys() <= dict(_members(other)).keys()
        return index in _outside_subscripts(other) and not (defines or same_families)

    return [other for other in running if other is not condition and any(restricts(other, x) for x in indices)]


def _doubtful_indices(statement: Term, running: Running, bound: set[str]) -> Running:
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


def _guarded(condition: Term, indices: list[Term], running: Running) -> Term:
    """The condition, wherever the indices meet the assumptions that restrict them."""
    guards = [c for c in _guards(condition, indices, running) if not _members(c)]
    return Implies(And(*guards), condition) if guards else condition


def at_each_index(statement: Term, running: Running, names: IndexNames) -> tuple[Term, ...]:
    """Each assumption wherever its families are used: by the statement, or by another assumption."""
    found: dict[Term, tuple[Term, ...]] = {c: () if indices else (c,) for c, indices in running.items()}
    while True:
        formulas = limited(itertools.chain([statement], *found.values()))
        uses = [
            use for formula in formulas for use in uses_in(formula) if use.part.op == "apply" and not use.part.arity
        ]
        wider = {c: limited(itertools.chain(found[c], _at_each_use(c, running[c], uses, names))) for c in running}
        if wider != found:
            found = wider
        elif unused := [c for c in running if not found[c]]:
            found[unused[0]] = (unused[0],)
        else:
            return limited(itertools.chain(*found.values()))


def _at_each_use(condition: Term, indices: list[Term], uses: list[Use], names: IndexNames) -> Iterator[Term]:
    """The assumption, with its running indices at each value where a family that it names is used."""
    options: dict[frozenset[Term], dict[tuple[Pairs, Pairs], None]] = {}
    for family, pattern in _members(condition):
        for part, binders in uses:
            used, subscripts = family_and_subscripts(part)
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
            typed = {value: x for x, value in values}
            renamed = {index: fresh(typed.get(index, index).data.name) for index, _ in binders}
            values_of |= {x: substitute(value, renamed) for x, value in values}
            around += [(renamed[index], substitute(domain, renamed)) for index, domain in binders]
        yield closed(substitute(condition, values_of), around, names)


def refuse_mixed_subscripts(statement: Term, assumed: Sequence[Term]) -> None:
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
                raise BadInput(f"the identity has {wanted}, so write that in the assumption {condition}")


def refuse_lookalikes(formula: Term, indices: set[str]) -> None:
    """Refuse names that would be echoed as something else: n_j in a sum over j, x_1 beside x[1], gamma beside γ."""
    families = {x.data.name for x in formula.free if x.arity}
    seen: dict[str, str] = {}
    for x in sorted(formula.free, key=lambda x: x.data.name):
        name = x.data.name
        base, bar, below = name.partition("_")
        if bar and (below in indices or (base in families and below.isdigit() and not x.arity)):
            raise BadInput(f"{name} is a name of its own, with no subscript; write {base}[{below}], or rename it")
        if (other := seen.setdefault(str(x), name)) != name:
            raise BadInput(f"{other} and {name} are different variables that look the same; use one spelling")
