"""A second opinion: a claim is written out at small sizes with symbolic parameters, and SymPy alone decides it.

>>> from derive.library.sums import sum_first
>>> second_opinion(sum_first, seconds=60).verdict
'exact'
"""

from typing import Literal, NamedTuple

from derive.export import to_sympy
from derive.kernel.terms import Term
from derive.lemma import Lemma
from proofs_check.by_sympy.deciding import decide
from proofs_check.by_sympy.sizes import Instance, small_instances
from proofs_check.time_limit import OutOfTime, run_within


class Opinion(NamedTuple):
    verdict: Literal["exact", "undecided", "refuted"]
    reason: str


def second_opinion(lemma: Lemma, seconds: float, seed: int = 0) -> Opinion:
    try:
        return run_within(seconds, lambda: _opinion(lemma, seed))
    except OutOfTime:
        return Opinion("undecided", "The time limit was reached.")
    except Exception as error:  # SymPy has no way to say the claim, or gives up in one of its many ways
        return Opinion("undecided", f"SymPy cannot work it out: {str(error)[:200] or type(error).__name__}")


def _opinion(lemma: Lemma, seed: int) -> Opinion:
    instances, left_open = small_instances(lemma, seed), []
    if not instances:
        return Opinion("undecided", "No small sizes were found that meet the hypotheses.")
    for instance in instances:
        statement, *hypotheses = (_written(t, instance) for t in (lemma.statement, *lemma.hypotheses))
        holds, point = decide(statement, hypotheses)
        if holds is False:
            values = [instance.words, *(f"{symbol} = {value}" for symbol, value in point.items())]
            return Opinion("refuted", f"It fails{_at(', '.join(filter(None, values)))}.")
        left_open += [instance] * (not holds)
    if left_open:
        return Opinion("undecided", f"SymPy does not settle it{_at(left_open[0].words)}.")
    return Opinion("exact", f"It holds{_at('; and at '.join(instance.words for instance in instances))}.")


def _written(t: Term, instance: Instance) -> object:
    names = {variable.data.name for variable in t.free}
    return to_sympy(t, **{name: value for name, value in instance.values.items() if name in names})


def _at(place: str) -> str:
    return f" at {place}" if place else ""
