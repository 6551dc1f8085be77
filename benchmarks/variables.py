"""Variable selection against R's BMS, side by side. Run: python benchmarks/variables.py [covariates to list, 27]

Both sides use one core, g = n and even odds, on BMS's growth data (72 countries, 41 covariates), and are timed by
processor time from a data frame to the result.
"""

import io
import resource
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd

from bayesproof import select

LISTED_BY_BMS = 17
RUNS, BURN_IN, ITERATIONS = 10, 5_000, 60_000
HARDEST = 5  # covariates, over which the variance among runs is pooled

BMS = """
suppressMessages(library(BMS)); data(datafls); set.seed(1)
run <- function(d, ...) {
  seconds <- system.time(b <- bms(d, g = "UIP", mprior = "uniform", user.int = FALSE, ...))[1]
  cat(seconds, coef(b, order.by.pip = FALSE)[, "PIP"], "\\n")
}
"""


def in_r(code: str) -> io.StringIO:
    return io.StringIO(
        subprocess.run(["Rscript", "-"], input=BMS + code, capture_output=True, text=True, check=True).stdout
    )


def ours(frame: pd.DataFrame, prior: str = "fixed", shared_g: bool = True, **options: Any) -> Any:
    """The seconds, the inclusion probabilities and their errors."""
    start = time.process_time()
    with joblib.parallel_config(n_jobs=1):
        rows = select(frame, "y ~ .", prior, shared_g=shared_g, **options).inclusion.values()
    return (
        time.process_time() - start,
        np.array([row.probability for row in rows]),
        np.array([row.error for row in rows]),
    )


def listing(growth: pd.DataFrame, covariates: int) -> None:
    seconds, *inclusion = np.loadtxt(in_r(f'run(datafls[, 1:{LISTED_BY_BMS + 1}], mcmc = "enumerate")'))
    small, same, _ = ours(growth.iloc[:, : LISTED_BY_BMS + 1])
    assert np.abs(same - inclusion).max() < 1e-6
    peer = 2**LISTED_BY_BMS / seconds
    print("| Listing | Seconds | Models a second | Ratio |\n|---|---|---|---|")
    print(f"| BMS, {LISTED_BY_BMS} covariates | {seconds:.1f} | {peer:,.0f} | |")
    rows = [(LISTED_BY_BMS, "fixed, all held", small)]
    rows += [(covariates, prior, ours(growth.iloc[:, : covariates + 1], prior)[0]) for prior in ("fixed", "rouder")]
    for count, prior, seconds in rows:
        rate = 2**count / seconds
        print(f"| bayesproof, {count} covariates, {prior} | {seconds:.1f} | {rate:,.0f} | {rate / peer:,.0f}× |")
    print(f"\nPeak memory of the process: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB\n")


def search(growth: pd.DataFrame) -> None:
    """A variance falls as one over the time, so the spread among short runs says how long an error of 0.01 takes."""
    peer = np.loadtxt(in_r(f"for (i in 1:{RUNS}) run(datafls, burn = {BURN_IN}, iter = {ITERATIONS}, nmodel = 0)"))
    seconds, inclusion, errors = map(
        np.array, zip(*(ours(growth, tolerance=0.03, seed=i) for i in range(RUNS)), strict=True)
    )
    hardest = np.argsort(errors.mean(axis=0))[-HARDEST:]
    spread = np.hypot(peer[:, 1:].std(axis=0, ddof=1), inclusion.std(axis=0, ddof=1)) / np.sqrt(RUNS)
    assert (
        np.abs(peer[:, 1:].mean(axis=0) - inclusion.mean(axis=0)) < 5 * spread + 1e-3
    ).all()  # BMS never drops GDP60
    sides = {"BMS": (peer[:, 0].mean() * ITERATIONS / (BURN_IN + ITERATIONS), peer[:, 1:])}
    sides["bayesproof"] = seconds.mean(), inclusion
    print("| Search | Seconds a run | Standard error | Seconds to reach 0.01 |\n|---|---|---|---|")
    needed = []
    for name, (each, runs) in sides.items():
        variance = runs[:, hardest].var(axis=0, ddof=1).mean()
        needed.append(each * variance / 0.01**2)
        print(f"| {name} | {each:.1f} | {np.sqrt(variance):.4f} | {needed[-1]:,.1f} |")
    covered = (np.abs(inclusion - inclusion.mean(axis=0)) * np.sqrt(RUNS / (RUNS - 1)) <= errors).mean()
    print(f"\nRatio: {needed[0] / needed[1]:,.0f}×. The reported errors cover {covered:.1%} of the deviations.\n")


def main() -> None:
    growth = pd.read_csv(in_r("write.csv(datafls, row.names = FALSE)"))
    crime = pd.read_csv(Path(__file__).parents[1] / "examples" / "data" / "UScrime_log.csv")
    ours(crime.iloc[:, :6], "zellner-siow", False)  # so that no import is timed
    listing(growth, int(sys.argv[1]) if sys.argv[1:] else 27)
    search(growth)
    random = np.random.default_rng(0)
    wide = pd.DataFrame(random.normal(size=(100, 300))).add_prefix("x")
    wide["y"] = wide.x0 + wide.x1 - wide.x2 / 2 + random.normal(size=100)
    others = {
        "Growth data, default tolerance": ours(growth),
        "300 covariates and 100 rows, the default prior": ours(wide, "rouder"),
        "UScrime, a g for each of 12 covariates": ours(crime.iloc[:, :13], "zellner-siow", False),
        "UScrime, a g for each of 15": ours(crime, "zellner-siow", False),
    }
    print("| Work | Seconds | Greatest error of an inclusion probability |\n|---|---|---|")
    for work, (seconds, _, errors) in others.items():
        print(f"| {work} | {seconds:.1f} | {errors.max():.4f} |")


if __name__ == "__main__":
    main()
