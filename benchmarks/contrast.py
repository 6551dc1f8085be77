"""A whole t test against R's BayesFactor, side by side, and larger contrasts. Run: python benchmarks/contrast.py"""

import subprocess
import tempfile
import time
import timeit
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from bayesproof import contrast, simulate_contrast

R = """
suppressMessages(library(BayesFactor))
data <- read.csv(commandArgs(TRUE), stringsAsFactors = TRUE)
whole <- function() {
  interval <- ttestBF(formula = y ~ group, data = data, nullInterval = c(-0.1, 0.1))
  draws <- posterior(ttestBF(formula = y ~ group, data = data), iterations = 10000, progress = FALSE)
  quantile(draws[, "delta"], c(0.025, 0.5, 0.975))
}
cat(min(replicate(5, sum(system.time(whole())[1:2]))))
"""


def best(work: Callable[[], object], repeat: int = 3) -> float:
    """Processor seconds, in the best run."""
    return min(timeit.repeat(work, number=1, repeat=repeat, timer=time.process_time))


def trial(rows: int, groups: int) -> pd.DataFrame:
    random, index = np.random.default_rng(rows), np.arange(rows)
    y, x = random.normal(0.3 * (index % groups), 1).round(3), random.normal(size=rows).round(2)
    return pd.DataFrame({"y": y, "x": x, "group": [f"g{code}" for code in index % groups], "id": index // groups})


def main() -> None:
    small = trial(80, 2)
    with tempfile.TemporaryDirectory() as folder:
        small.to_csv(path := Path(folder) / "trial.csv", index=False)
        theirs = float(subprocess.run(["Rscript", "-e", R, path], check=True, capture_output=True).stdout)
    ours = best(lambda: contrast(small, "y ~ group", null_interval=0.1).to_dict(), 20)
    print("| Work | bayesproof | BayesFactor | Ratio |\n|---|---|---|---|")
    work = "Two samples: Bayes factor, interval null and effect size"
    print(f"| {work} | {1000 * ours:.1f} ms | {1000 * theirs:.0f} ms | {theirs / ours:.0f}× |")

    large, many = trial(1_000_000, 2), trial(3000, 30)
    jobs: dict[str, Callable[[], object]] = {
        "Two samples, 1,000,000 rows": lambda: contrast(large, "y ~ group").to_dict(),
        "The same with a covariate": lambda: contrast(large, "y ~ group", keep="x").to_dict(),
        "The same as 500,000 pairs": lambda: contrast(large, "y ~ group", random="id").to_dict(),
        "All 435 pairs of 30 levels": lambda: contrast(many, "y ~ group", pairs=True).to_dict(),
        "Sample sizes for four tests": lambda: simulate_contrast(theta=0.3, threshold=6, chance=0.8),
    }
    print("\n| Work | Time |\n|---|---|")
    for name, job in jobs.items():
        print(f"| {name} | {best(job, 2):.2f} s |")


if __name__ == "__main__":
    main()
