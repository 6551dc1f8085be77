"""What `check` has read, in words that leave nothing implied."""

from collections.abc import Iterator
from typing import Any

from derive.kernel.terms import Term, subterms
from derive.language import Integer
from derive.parsing import TypedIdentity
from derive.printing import LATEX
from derive.proof import Proof


def echo(identity: TypedIdentity) -> dict[str, Any]:
    statement, hypotheses = identity.statement, identity.hypotheses
    page, known = identity.page(), Proof(hypotheses).scope
    variables = sorted(statement.free.union(*(h.free for h in hypotheses)), key=lambda x: (x.data.name, x.arity))
    parts = [part for formula in (statement, *hypotheses) for part in subterms(formula)]
    matrices = {_family(part.args[0]) for part in parts if part.op == "matrix"}
    counted = {x for part in parts if part.op in ("integer", "member", "eq") for x in part.free if not x.arity}
    real = [x for x in variables if x not in matrices and not (x in counted and known.holds(Integer(x)))]
    notes = [*_notes_on_names(statement, variables, real), *identity.notes]
    notes += [f"{c} is taken at the identity's own index, not at every index." for c in identity.ambiguous]
    if any(r.loose or not known.holds(r.args[0] <= r.args[1]) for r in ranges(statement)):
        notes.append("If its upper limit is below its lower one, a sum is 0 and a product is 1.")
    return {
        "statement": page.write(statement),
        "latex": identity.page(LATEX).write(statement),
        "variables": [page.write(x) + f"[{', '.join('·' * x.arity)}]" * bool(x.arity) for x in real],
        "matrices": identity.page().sizes(statement, *hypotheses) if matrices else [],
        "densities": identity.density_lines(),
        "integers": list(map(page.write, identity.integers)),
        "sizes": list(map(page.write, identity.sizes)),
        "constraints": list(map(page.write, identity.constraints)),
        "assumptions": list(map(page.write, identity.conditions)),
        "notes": notes,
    }


def _notes_on_names(statement: Term, variables: list[Term], real: list[Term]) -> Iterator[str]:
    names = [x.data.name for x in variables]
    for x in variables:
        if x not in statement.free:
            yield f"{x.data.name} is in the assumptions, but not in the identity."
    for name in dict.fromkeys(names):
        if names.count(name) > 1:
            yield f"{name} and {name}[j] are different variables."
        if name in ("Pi", "PI"):
            yield f"{name} is a variable; the number π is pi."
    for x in real:
        if x.data.name in ("e", "E") and not x.arity:
            yield f"{x.data.name} is a variable; Euler's number is exp(1)."


def _family(member: Term) -> Term:
    return _family(member.args[0]) if member.op == "apply" else member


def ranges(t: Term) -> list[Term]:
    return [part for part in subterms(t) if part.op == "range"]
