"""`select` against R's BayesFactor, and on large inputs. Run: python benchmarks/select_models.py [PART ...]

Each side is timed in process, in CPU time on one core, from a data frame to the result.
"""

import itertools
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
from scipy.linalg import hadamard
from threadpoolctl import threadpool_limits

from bayesproof import select

PEER = """
suppressMessages(library(BayesFactor)); options(BFprogress = FALSE)
d <- read.csv(file("stdin"), stringsAsFactors = TRUE)
invisible(anovaBF(y ~ a, data.frame(y = sin(1:8), a = gl(2, 4))))
{setup}
cat(median(replicate({repeats}, sum(system.time({{ {work} }})[1:2]))))
"""
DATA = Path(__file__).parents[1] / "examples/data"

random = np.random.default_rng(0)


def layout(per_cell: int, **levels: int) -> pd.DataFrame:
    """A balanced layout in which each factor has an effect of about half the error's size."""
    codes = np.array(list(itertools.product(*map(range, levels.values())))).repeat(per_cell, axis=0).T
    y = random.normal(size=codes.shape[1]) + sum(random.normal(0, 0.5, column.max() + 1)[column] for column in codes)
    labels = np.array([f"L{code}" for code in range(codes.max() + 1)])
    return pd.DataFrame({"y": y.round(4), **dict(zip(levels, labels[codes], strict=True))})


def with_subjects(count: int, per_cell: int, missing: float, **levels: int) -> pd.DataFrame:
    """Each subject in every cell, with an effect of a of their own; then a share of the rows is dropped."""
    frame = layout(per_cell, id=count, **levels)
    own = frame.groupby(["id", "a"]).ngroup().to_numpy()
    frame["y"] += random.normal(0, 0.4, own.max() + 1)[own].round(4)
    return frame.sample(frac=1 - missing, random_state=random)


def timed(work: Callable[[], object]) -> float:
    """The median of as many runs as fit in half a second."""
    times: list[float] = []
    while sum(times) < 0.5:
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return statistics.median(times)


def seconds(frame: pd.DataFrame, formula: str, prior: str = "rouder", **options: object) -> float:
    return timed(lambda: select(frame, formula, prior, **options).inclusion)


def peer_seconds(frame: pd.DataFrame, work: str, repeats: int, setup: str = "") -> float:
    command = ["env", "OPENBLAS_NUM_THREADS=1", "Rscript", "-e", PEER.format(setup=setup, work=work, repeats=repeats)]
    return float(subprocess.run(command, input=frame.to_csv(), text=True, check=True, capture_output=True).stdout)


def print_row(work: str, peer: float, *ours: float) -> None:
    print(f"| {work} | {peer * 1e3:,.0f} |", *(f"{t * 1e3:,.1f} | {peer / t:,.1f}× |" for t in ours), flush=True)


def repeated_measures() -> None:
    """`lmBF` gets the same five models, with the same random slopes."""
    print("| Work | `lmBF`, ms | `select`, ms | Ratio |\n|---|---|---|---|")
    for work, frame in [
        ("19 subjects, 3 × 2, one cell missing", with_subjects(19, 1, 0.009, a=3, b=2)),
        ("30 subjects, 2 × 2, 10% missing", with_subjects(30, 1, 0.1, a=2, b=2)),
        ("40 subjects, 2 × 3, 5% missing", with_subjects(40, 1, 0.05, a=2, b=3)),
    ]:
        models = "c('', 'a +', 'b +', 'a + b +', 'a * b +')"
        peer = f"for (m in {models}) lmBF(as.formula(paste('y ~', m, 'id + a:id + b:id')), d, whichRandom = 'id')"
        print_row(work, peer_seconds(frame, peer, 1), seconds(frame, "y ~ a * b", random="id"))

    items = layout(1, id=400, item=320).sample(frac=0.95, random_state=random)
    items["a"] = (items.id.str[1:].astype(int) + items.item.str[1:].astype(int)) % 2
    print("\n| Work | ms |\n|---|---|")
    for work, frame, formula, factors in [
        ("500 subjects, 3 × 2, 5% missing", with_subjects(500, 1, 0.05, a=3, b=2), "y ~ a * b", "id"),
        ("40 subjects, 2 × 2 × 2, 5,760 trials", with_subjects(40, 20, 0.1, a=2, b=2, c=2), "y ~ a * b * c", "id"),
        ("400 subjects × 320 items, with both slopes", items, "y ~ C(a)", ["id", "item"]),
    ]:
        print(f"| {work} | {seconds(frame, formula, random=factors) * 1e3:,.0f} |", flush=True)


def estimates() -> None:
    """From the Bayes factor to one model's means, SDs and intervals. `posterior` takes 10,000 draws, as `lmBF` does."""
    teeth = pd.read_csv(DATA / "ToothGrowth.csv").rename(columns={"len": "y"})
    cars = pd.read_csv(DATA / "mtcars.csv").rename(columns={"mpg": "y"})
    wide = pd.DataFrame(random.normal(size=(200, 16))).add_prefix("x").assign(y=lambda f: f.x0 + f.pop("x15"))
    print("| Work | `posterior` and `summary`, ms | `effects`, ms | Ratio |\n|---|---|---|---|")
    for work, frame, terms, subject in [
        ("One factor, 30 rows", layout(10, a=3), "a", None),
        ("ToothGrowth, 2 × 3", teeth.assign(dose="d" + teeth.dose.astype(str)), "supp * dose", None),
        ("Unbalanced 4 × 6, 500 rows", layout(30, a=4, b=6).sample(500, random_state=random), "a * b", None),
        ("mtcars, 3 covariates", cars, "wt + hp + qsec", None),
        ("15 covariates, 200 rows", wide, " + ".join(f"x{i}" for i in range(15)), None),
        ("40 subjects, 2 × 3, 5% missing", with_subjects(40, 1, 0.05, a=2, b=3), "a * b", "id"),
    ]:
        result = select(frame, f"y ~ {terms}", models=[terms], random=subject)
        model = f"{terms} + id + a:id + b:id, d, whichRandom = 'id'" if subject else f"{terms}, d"
        peer = peer_seconds(
            frame, "summary(posterior(b, iterations = 10000))", 1 if subject else 5, f"b <- lmBF(y ~ {model})"
        )
        print_row(work, peer, timed(partial(lambda r, m: r.effects(m).rows, result, result[terms])))


def layouts() -> None:
    two_way, four_way = "y ~ a * b", "y ~ a * b * c * d"
    small = layout(3, a=2, b=2, c=2, d=2)
    select(small.iloc[1:], four_way, models=["a + b + c + d"])  # so that no import is timed
    print("| Work | `anovaBF`, ms | `rouder`, ms | Ratio | `zellner-siow`, ms | Ratio |\n|---|---|---|---|---|---|")
    for work, frame, formula, repeats in [
        ("Balanced 2 × 3, 60 rows", layout(10, a=2, b=3), two_way, 9),
        ("Balanced 4 × 6, 720 rows", layout(30, a=4, b=6), two_way, 5),
        ("Unbalanced 2 × 3, 50 rows", layout(12, a=2, b=3).sample(50, random_state=random), two_way, 9),
        ("Unbalanced 4 × 6, 500 rows", layout(30, a=4, b=6).sample(500, random_state=random), two_way, 5),
        ("Unbalanced 2 × 2 × 3, 90 rows, 18 models", layout(8, a=2, b=2, c=3).iloc[3:-3], "y ~ a * b * c", 1),
        ("Balanced 2⁴, 80 rows, 166 models", layout(5, a=2, b=2, c=2, d=2), four_way, 1),
        ("Unreplicated 2⁴, 16 rows, 166 models", layout(1, a=2, b=2, c=2, d=2), four_way, 1),
    ]:
        ours = [seconds(frame, formula, prior) for prior in ("rouder", "zellner-siow")]
        print_row(work, peer_seconds(frame, f"anovaBF({formula}, d)", repeats), *ours)


def large() -> None:
    two_way = "y ~ a * b"
    blocks = pd.DataFrame(np.where(hadamard(64)[:, 1:16] > 0, "high", "low")).add_prefix("f")
    blocks["y"] = (random.normal(size=64) + (blocks.f0 == "high") + (blocks.f1 == "high") / 2).round(4)
    cars = pd.read_csv(DATA / "mtcars.csv").select_dtypes("number")
    million = layout(50_000, a=4, b=5)
    uneven = million.sample(frac=1, replace=True, random_state=random).assign(x=random.normal(size=len(million)))
    print("| Work | `rouder`, ms | `zellner-siow`, ms |\n|---|---|---|")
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
    parts = {part.__name__: part for part in (layouts, large, repeated_measures, estimates)}
    with joblib.parallel_config("sequential"), threadpool_limits(1):
        for name in sys.argv[1:] or parts:
            print(f"\n{name}\n")
            parts[name]()
