"""`select` against BayesFactor's anovaBF at its defaults, and on large inputs. Run: python benchmarks/select_models.py

Each side is timed in process, by the clock, from a data frame to the result. Long work uses every core.
"""

import itertools
import statistics
import subprocess
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.linalg import hadamard

from bayesproof import select

ANOVA_BF = """
suppressMessages(library(BayesFactor))
d <- read.csv(file("stdin"), stringsAsFactors = TRUE)
invisible(anovaBF(y ~ a, d, progress = FALSE))
cat(median(replicate({repeats}, system.time(anovaBF({formula}, d, progress = FALSE))[3])))
"""

random = np.random.default_rng(0)


def layout(per_cell: int, **levels: int) -> pd.DataFrame:
    """A balanced layout in which each factor has an effect of about half the error's size."""
    codes = np.array(list(itertools.product(*map(range, levels.values())))).repeat(per_cell, axis=0).T
    y = random.normal(size=codes.shape[1]) + sum(random.normal(0, 0.5, column.max() + 1)[column] for column in codes)
    labels = np.array([f"L{code}" for code in range(codes.max() + 1)])
    return pd.DataFrame({"y": y.round(4), **dict(zip(levels, labels[codes], strict=True))})


def seconds(frame: pd.DataFrame, formula: str, prior: str) -> float:
    """The median of as many runs as fit in half a second."""
    times: list[float] = []
    while sum(times) < 0.5:
        start = time.perf_counter()
        _ = select(frame, formula, prior).inclusion
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def peer_seconds(frame: pd.DataFrame, formula: str, repeats: int) -> float:
    command = ["Rscript", "-e", ANOVA_BF.format(formula=formula, repeats=repeats)]
    return float(subprocess.run(command, input=frame.to_csv(), text=True, check=True, capture_output=True).stdout)


def main() -> None:
    two_way, four_way = "y ~ a * b", "y ~ a * b * c * d"
    small = layout(3, a=2, b=2, c=2, d=2)
    for prior in ("rouder", "zellner-siow"):  # so that no import is timed
        select(small.iloc[1:], four_way, prior, models=["a + b + c + d"])

    print("| Work | `anovaBF`, ms | `rouder`, ms | Ratio | Default prior, ms | Ratio |\n|---|---|---|---|---|---|")
    for work, frame, formula, repeats in [
        ("Balanced 2 × 3, 60 rows", layout(10, a=2, b=3), two_way, 9),
        ("Balanced 4 × 6, 720 rows", layout(30, a=4, b=6), two_way, 5),
        ("Unbalanced 2 × 3, 50 rows", layout(12, a=2, b=3).sample(50, random_state=random), two_way, 9),
        ("Unbalanced 4 × 6, 500 rows", layout(30, a=4, b=6).sample(500, random_state=random), two_way, 5),
        ("Unbalanced 2 × 2 × 3, 90 rows, 18 models", layout(8, a=2, b=2, c=3).iloc[3:-3], "y ~ a * b * c", 1),
        ("Balanced 2⁴, 80 rows, 166 models", layout(5, a=2, b=2, c=2, d=2), four_way, 1),
        ("Unreplicated 2⁴, 16 rows, 166 models", layout(1, a=2, b=2, c=2, d=2), four_way, 1),
    ]:
        peer = peer_seconds(frame, formula, repeats)
        ours = [seconds(frame, formula, prior) for prior in ("rouder", "zellner-siow")]
        print(f"| {work} | {peer * 1e3:,.0f} |", *(f"{t * 1e3:,.1f} | {peer / t:,.1f}× |" for t in ours), flush=True)

    blocks = pd.DataFrame(np.where(hadamard(64)[:, 1:16] > 0, "high", "low")).add_prefix("f")
    blocks["y"] = (random.normal(size=64) + (blocks.f0 == "high") + (blocks.f1 == "high") / 2).round(4)
    cars = pd.read_csv(Path(__file__).parents[1] / "examples/data/mtcars.csv").select_dtypes("number")
    million = layout(50_000, a=4, b=5)
    uneven = million.sample(frac=1, replace=True, random_state=random).assign(x=random.normal(size=len(million)))
    print("\n| Work | `rouder`, ms | Default prior, ms |\n|---|---|---|")
    for work, frame, formula in [
        ("15 orthogonal blocks, 32,768 models", blocks, "y ~ ."),
        ("mtcars, 10 covariates, 1,024 models", cars, "mpg ~ ."),
        ("Balanced 4 × 5, a million rows", million, two_way),
        ("Unbalanced 4 × 5, a million rows", uneven, two_way),
        ("Two factors and a covariate, a million rows", uneven, "y ~ a + b + x"),
    ]:
        print(
            f"| {work} |", *(f"{seconds(frame, formula, prior) * 1e3:,.0f} |" for prior in ("rouder", "zellner-siow"))
        )
    wide = layout(3, a=300, b=200).sample(frac=0.7, random_state=random)
    print(f"| Unbalanced 300 × 200, 126,000 rows | refused | {seconds(wide, two_way, 'zellner-siow') * 1e3:,.0f} |")


if __name__ == "__main__":
    main()
