"""Reference values against pingouin and mpmath.quad, side by side. Run: python benchmarks/values.py"""

import subprocess
import sys
import time
import timeit
import tracemalloc
from collections.abc import Callable

import mpmath
import numpy as np
import pingouin

import numeric

CERTIFIED_CASES = [("3.5", 20), ("0.8", 45), ("2.2", 300), ("7", 12), ("-1.4", 5000)]


def best(work: Callable[[], object], count: int, repeat: int = 7) -> float:
    """Processor seconds for each of the `count` values that `work` computes, in its best run."""
    return min(timeit.repeat(work, number=1, repeat=repeat, timer=time.process_time)) / count


def by_quad(t: str, n: int) -> mpmath.mpf:
    """The JZS t test to 50 digits by `mpmath.quad` in log g, scaled and split at the mode."""
    with mpmath.workdps(52):
        dof, scale = mpmath.mpf(n - 1), mpmath.mpf(n) / 4
        rho = 1 + mpmath.mpf(t) ** 2 / dof

        def log_term(u, log=mpmath.log, exp=mpmath.exp, dof=dof, scale=scale, rho=rho):
            g = exp(u)
            return dof / 2 * log(1 + g) - (dof + 1) / 2 * log(1 + g / rho) - u / 2 - scale / g

        grid = np.linspace(-5, 30, 351)
        mode = mpmath.mpf(grid[log_term(grid, np.log, np.exp, float(dof), float(scale), float(rho)).argmax()])
        peak = log_term(mode)
        integral = mpmath.quad(lambda u: mpmath.exp(log_term(u) - peak), [mpmath.log(scale) - 5, mode, mode + 125])
        return peak + mpmath.log(integral * mpmath.sqrt(scale / mpmath.pi))


def duration(seconds: float) -> str:
    unit, name = (1e-3, "ms") if seconds >= 1e-3 else (1e-6, "µs")
    return f"{float(f'{seconds / unit:.3g}'):g} {name}"


def main() -> None:
    random = np.random.default_rng(1)
    t, n = random.normal(1, 2, 200_000), random.integers(5, 500, 200_000)
    pairs = list(zip(t[:300].tolist(), n[:300].tolist(), strict=True))
    peer = best(lambda: [pingouin.bayesfactor_ttest(*pair) for pair in pairs], len(pairs))
    for case in CERTIFIED_CASES:
        assert abs(by_quad(*case) - numeric.log_bf_t(*case, digits=50)) < 1e-48
    quad = best(lambda: [by_quad(*case) for case in CERTIFIED_CASES], len(CERTIFIED_CASES), repeat=3)
    new_sizes = iter(range(30, 100))  # so that no run finds the tables of the one before
    rows = [
        ("A batch of t statistics, one n", best(lambda: numeric.log_bf_t(t, next(new_sizes)), t.size), peer),
        ("A batch, each with its own n", best(lambda: numeric.log_bf_t(t, n), t.size), peer),
        ("One scalar call", best(lambda: [numeric.log_bf_t(*pair) for pair in pairs], len(pairs), 20), peer),
        ("50 certified digits", best(lambda: [numeric.log_bf_t(*c, digits=50) for c in CERTIFIED_CASES], 5, 20), quad),
    ]
    print("| Work, per value | bayesproof | Against | Its time | Ratio |\n|---|---|---|---|---|")
    for work, ours, theirs in rows:
        against = "`mpmath.quad`" if theirs is quad else "`pingouin.bayesfactor_ttest`"
        print(f"| {work} | {duration(ours)} | {against} | {duration(theirs)} | {theirs / ours:,.1f}× |")

    command = [sys.executable, "-m", "bayesproof", "value", "log_bf_t", "t=3.5", "n1=20", "--digits", "50"]
    start_up = min(timeit.repeat(lambda: subprocess.run(command, check=True, capture_output=True), number=1, repeat=5))
    one_sided = best(
        lambda: numeric.log_bf_intrinsic(t, [next(new_sizes), 8, 5], [2, 1, -3], alternative="less"), t.size
    )
    many = random.normal(1, 2, 10**7)
    tracemalloc.start()
    results = numeric.log_bf_t(many, 50)
    extra = tracemalloc.get_traced_memory()[1] - results.nbytes
    tracemalloc.stop()
    print("\n| Work | Cost |\n|---|---|")
    print(f"| 1,000 certified digits | {duration(best(lambda: numeric.log_bf_t('3.5', 20, digits=1000), 1, 1))} |")
    print(f"| A one-sided intrinsic Bayes factor of three groups, in a batch | {duration(one_sided)} |")
    print(f"| `bayesproof value`, 50 digits, with start-up | {duration(start_up)} |")
    print(f"| Memory for a batch of 10⁷, beyond its input and output | {extra / 1e6:.1f} MB |")


if __name__ == "__main__":
    main()
