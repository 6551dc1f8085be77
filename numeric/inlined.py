"""The likelihood ratio's formula, inlined in a plain loop. On a dozen nodes, NumPy's calls cost more than the sums.

The formula is run once on names in place of numbers, as the proofs run it on terms. No input reaches the source.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from numeric.formulas.mixtures import log_likelihood_ratio
from numeric.operations import FLOATS, Operations

_LOOP = """
def weighted_sum(nodes, dof, p, d, stretch, offset):
    total = 0.0; {before}
    for z, log_weight in nodes:
        g = z * stretch + offset; {within}
        total += exp({log_ratio} + log_weight)
    return total
"""


def _operator(template: str) -> Callable[..., "_Variable"]:
    def apply(first: "_Variable", *others: "_Variable | int") -> "_Variable":
        operands = [x if isinstance(x, _Variable) else _Variable(first.steps, f"{x}.0") for x in (first, *others)]
        result = _Variable(first.steps, f"v{len(first.steps)}", any(x.varies for x in operands))
        first.steps.append((f"{result.name} = {template.format(*(x.name for x in operands))}", result.varies))
        return result

    return apply


@dataclass(frozen=True)
class _Variable:
    """A float in the loop's source. Each operation on it adds an assignment to the `steps`."""

    steps: list[tuple[str, bool]]
    name: str
    varies: bool = False  # with the node

    __add__, __radd__ = _operator("{0} + {1}"), _operator("{1} + {0}")
    __sub__, __mul__, __truediv__ = _operator("{0} - {1}"), _operator("{0} * {1}"), _operator("{0} / {1}")


@cache
def weighted_sum() -> Callable[[list[tuple[float, float]], float, float, float, float, float], float]:
    """The function Σ exp(log_weight) B(g) for one stratum. It may underflow, or raise `OverflowError`."""
    ops: Operations[Any] = FLOATS.with_one_stratum()
    ops = replace(ops, log1p=_operator("log1p({})"))
    steps: list[tuple[str, bool]] = []
    log_ratio = log_likelihood_ratio(ops, *(_Variable(steps, x, x == "g") for x in ("dof", "1.0", "p", "d", "g")))
    before, within = ("; ".join(step for step, varies in steps if varies == inside) for inside in (False, True))
    namespace: dict[str, Callable[..., float]] = {"exp": math.exp, "log1p": math.log1p}
    exec(_LOOP.format(before=before, within=within, log_ratio=log_ratio.name), namespace)
    return namespace["weighted_sum"]
