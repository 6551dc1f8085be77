"""Replicates a second, against loops over anovaBF and pingouin. Run: python benchmarks/simulate.py

Each side draws its data and evaluates them, on one core. Ours evaluates every method; a peer, one prior.
"""

import subprocess
import time
from collections.abc import Callable

import numpy as np
import pingouin

from bayesproof import simulate_contrast, simulate_two_way

ANOVA_BF = """
suppressMessages(library(BayesFactor))
d <- expand.grid(a = factor(1:{a}), b = factor(1:{b}), replicate = 1:{per_cell})
once <- function() {{
  d$y <- 0.25 * scale(as.numeric(d$a))[, 1] + rnorm(nrow(d))
  anovaBF(y ~ a * b, d, progress = FALSE)
}}
invisible(once())
cat(20 / sum(system.time(for (i in 1:20) once())[1:2]))
"""


def rate(work: Callable[[], object], count: int) -> float:
    """Replicates for each second of processor time."""
    start = time.process_time()
    work()
    return count / (time.process_time() - start)


def two_way(a: int, b: int, per_cell: int) -> tuple[float, float]:
    script = ANOVA_BF.format(a=a, b=b, per_cell=per_cell)
    peer = float(subprocess.run(["Rscript", "-e", script], check=True, capture_output=True).stdout)
    return rate(lambda: simulate_two_way((a, b), per_cell, 0.25, "a", replicates=8000, jobs=1), 8000), peer


def contrast(n1: int, n2: int) -> tuple[float, float]:
    random = np.random.default_rng(0)

    def loop(count: int = 3000) -> None:
        """The peer is spared the raw data too: it is given t."""
        for _ in range(count):
            t = random.normal(0.5 / np.sqrt(1 / n1 + 1 / n2)) / np.sqrt(random.chisquare(n1 + n2 - 2) / (n1 + n2 - 2))
            pingouin.bayesfactor_ttest(t, n1, n2)

    ours = rate(lambda: simulate_contrast([n1, n2], theta=0.5, replicates=10**7, jobs=1), 10**7)
    return ours, rate(loop, 3000)


def main() -> None:
    rows = [
        (f"{a} × {b}, {per_cell} per cell: four priors and BIC", "`anovaBF`", *two_way(a, b, per_cell))
        for a, b, per_cell in [(2, 3, 10), (4, 6, 30)]
    ] + [
        (f"Groups of {n1} and {n2}: three priors and the t test", "`pingouin.bayesfactor_ttest`", *contrast(n1, n2))
        for n1, n2 in [(8, 12), (200, 300)]
    ]
    print(
        "| Study | Replicates a second | Against a loop over | Its replicates a second | Ratio |\n|---|---|---|---|---|"
    )
    for study, peer, ours, theirs in rows:
        print(f"| {study} | {float(f'{ours:.3g}'):,.0f} | {peer} | {theirs:,.1f} | {ours / theirs:,.0f}× |")

    print("\n| Default study, on every core | Seconds |\n|---|---|")
    for name, study in [("two-way", simulate_two_way), ("contrast", simulate_contrast)]:
        start = time.perf_counter()
        study()
        print(f"| `simulate {name}` | {time.perf_counter() - start:.0f} |")


if __name__ == "__main__":
    main()
