"""Everyday integrals with symbolic parameters: our proved evaluation against SymPy's unproved `integrate`.

Run: python benchmarks/integrals.py
"""

import time
from collections.abc import Callable
from functools import partial

import sympy

from derive.export import to_sympy
from derive.parsing import parse_expression
from derive.priors.closed_forms import scope_of
from derive.tactics.integrals import evaluate

INTEGRALS = {
    "normal, fourth moment": "Integral(x^4 * exp(-(x-m)^2/(2*v)), (x, -oo, oo))",
    "two normal densities": "Integral(exp(-(a-x)^2/(2*s) - (x-m)^2/(2*v)), (x, -oo, oo))",
    "inverse gamma": "Integral(x^(-a-1) * exp(-b/x), (x, 0, oo))",
    "Weibull mean": "Integral(a*(x/b)^a * exp(-(x/b)^a), (x, 0, oo))",
    "beta": "Integral(x^(a-1) * (1-x)^(b-1), (x, 0, 1))",
    "Student": "Integral((1 + x^2/n)^(-(n+1)/2), (x, -oo, oo))",
    "exponential KL divergence": "Integral(log(b/a * exp(x/b - x/a)) * exp(-x/a)/a, (x, 0, oo))",
}


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def main() -> None:
    print("| Integral, with positive parameters | bayesproof | SymPy | ratio |\n|---|--:|--:|--:|")
    for name, text in INTEGRALS.items():
        integral = parse_expression(text)
        scope = scope_of([parameter > 0 for parameter in integral.free])
        symbols = {v.data.name: sympy.Symbol(v.data.name, positive=True) for v in integral.free}
        ours, theirs = seconds(partial(evaluate, scope, integral)), seconds(to_sympy(integral, **symbols).doit)
        print(f"| {name} | {1000 * ours:.0f} ms | {1000 * theirs:.0f} ms | {theirs / ours:.0f}× |")


if __name__ == "__main__":
    main()
