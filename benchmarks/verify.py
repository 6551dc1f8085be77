"""A cold `verify` against plain SymPy, and the largest fixed sizes that each reaches in a time budget.

Run: python benchmarks/verify.py [--budget SECONDS]. With the default of 30 s it takes several minutes.
"""

import argparse
import itertools
import math
import multiprocessing
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from typing import TypeVar

import sympy
from sympy import eye, kronecker_product, ones

Size = TypeVar("Size")


def two_way(a: int, b: int) -> list[sympy.Matrix]:
    """The intercept, and the indicators of rows, columns and cells, with one observation in each cell."""
    return [ones(a * b, 1), kronecker_product(eye(a), ones(b, 1)), kronecker_product(ones(a, 1), eye(b)), eye(a * b)]


def determinant(a: int, b: int) -> sympy.Expr:
    g_1, g_2, g_3 = sympy.symbols("g_1:4")
    return (1 + g_1 + g_3) ** (a - 1) * (1 + g_2 + g_3) ** (b - 1) * (1 + g_3) ** ((a - 1) * (b - 1))


def sympy_lemma_2c(layout: tuple[int, int]) -> None:
    base, *projections = (X * (X.T * X).inv() * X.T for X in two_way(*layout))
    one = eye(base.rows)
    matrix = sum((g * (one - base) * P for g, P in zip(sympy.symbols("g_1:4"), projections, strict=True)), one)
    assert sympy.expand(matrix.det() - determinant(*layout)) == 0


def subsets(g: tuple[sympy.Symbol, ...], least: int = 0) -> Iterable[tuple[sympy.Symbol, ...]]:
    return (part for size in range(least, len(g) + 1) for part in itertools.combinations(g, size))


def u_by_orderings(g: tuple[sympy.Symbol, ...]) -> sympy.Expr:
    orders = itertools.permutations(g)
    return sympy.Add(*(sympy.Mul(*(-x / (1 + sum(s[: i + 1])) for i, x in enumerate(s))) for s in orders))


def u_alternating(g: tuple[sympy.Symbol, ...]) -> sympy.Expr:
    return sympy.Add(*((-1) ** (len(g) - len(part)) / sympy.Add(1, *part) for part in subsets(g)))


def sympy_lemma_2e(u: Callable[[tuple[sympy.Symbol, ...]], sympy.Expr]) -> Callable[[int], None]:
    def check(size: int) -> None:
        g = sympy.symbols(f"g_1:{size + 1}")
        assert sympy.simplify(sympy.Add(*map(u, subsets(g, 1))) + 1 - 1 / sympy.Add(1, *g)) == 0

    return check


def our_lemma_2c(layout: tuple[int, int]) -> None:
    import bayesproof

    shown, blocks = bayesproof.show("minsun.eq22"), two_way(*layout)
    design = {"X": dict(enumerate(blocks)), "p": {j: X.cols for j, X in enumerate(blocks)}}
    assert shown.outcome.verdict == "proved"
    assert shown.to_sympy(m=3, n=math.prod(layout), **design) == determinant(*layout)


def our_lemma_2e(size: int) -> None:
    import bayesproof

    shown = bayesproof.show("minsun.eq24")
    assert shown.outcome.verdict == "proved"
    assert len(shown.to_sympy(m=size, gamma=range(1, size + 1)).free_symbols) == size


def _timed(work: Callable[[Size], None], size: Size, seconds: "multiprocessing.Value") -> None:
    start = time.perf_counter()
    try:
        work(size)
    except ValueError as refusal:
        if "too many to write out" not in str(refusal):
            raise
    else:
        seconds.value = time.perf_counter() - start


def in_new_process(work: Callable[[Size], None], size: Size, budget: float | None = None) -> float:
    """Seconds, with no cache warm and SymPy already imported; infinity if the budget runs out."""
    context = multiprocessing.get_context("fork")
    seconds = context.Value("d", math.inf)
    process = context.Process(target=_timed, args=(work, size, seconds))
    process.start()
    process.join(budget)
    process.kill()
    process.join()
    assert process.exitcode <= 0, "a check failed"
    return seconds.value


def largest(work: Callable[[Size], None], sizes: Iterable[Size], budget: float) -> str:
    reached = "none"
    for size in sizes:
        if (seconds := in_new_process(work, size, budget)) > budget:
            break
        reached = f"{'×'.join(map(str, size)) if isinstance(size, tuple) else f'{size:,}'} ({seconds:.2g} s)"
    return reached


def command(*arguments: str) -> float:
    """Seconds on the clock for a new Python process."""
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "bayesproof", *arguments], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def layouts() -> Iterable[tuple[int, int]]:
    yield from [(2, 2), (2, 3), (2, 4), (3, 3), (3, 4), (4, 4)]
    yield from ((a, a) for a in (6, 8, 12, 16, 24, 32, 48, 64))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--budget", type=float, default=30, help="seconds for each size; 0 skips the second table")
    parser.add_argument("--repeat", type=int, default=3, help="runs, of which the fastest counts")
    options = parser.parse_args()
    runs, budget = range(options.repeat), options.budget

    peer = min(in_new_process(sympy_lemma_2c, (2, 3)) for _ in runs)
    print("| Work | Seconds | Times plain SymPy's |\n|---|---|---|")
    print(f"| Plain SymPy: Lemma 2(c) on one 2×3 layout, by `Matrix.det` and `expand` | {peer:.2f} | 1 |")
    with tempfile.TemporaryDirectory() as folder:
        for work, arguments in {
            "`verify`: both papers, at every size": ["verify"],
            "`verify --jobs 1`": ["verify", "--jobs", "1"],
            "`verify --html`": ["verify", "--html", f"{folder}/report.html"],
            "`verify --proofs`": ["verify", "--proofs", f"{folder}/papers.proofs"],
            "`replay` of those proofs": ["replay", f"{folder}/papers.proofs"],
            "`verify minsun.eq22`: Lemma 2(c), at every size": ["verify", "minsun.eq22"],
            "`verify minsun.eq24`: Lemma 2(e), at every size": ["verify", "minsun.eq24"],
        }.items():
            seconds = min(command(*arguments) for _ in runs)
            print(f"| {work} | {seconds:.2f} | {seconds / peer:.2f} |", flush=True)
    if not budget:
        return

    print(f"\n| Identity | Route | Largest size in {budget:g} s |\n|---|---|---|")
    ours = "bayesproof: proved for every size, then the result written out by `to_sympy`"
    for identity, route, work, sizes in [
        ("Lemma 2(c), a×b layout", "SymPy: `Matrix.det`, `expand`", sympy_lemma_2c, layouts()),
        ("Lemma 2(c), a×b layout", ours, our_lemma_2c, layouts()),
        ("Lemma 2(e), blocks", "SymPy: u by orderings, `simplify`", sympy_lemma_2e(u_by_orderings), range(1, 99)),
        ("Lemma 2(e), blocks", "SymPy: u as the alternating sum", sympy_lemma_2e(u_alternating), range(1, 99)),
        ("Lemma 2(e), blocks", ours, our_lemma_2e, (10**power for power in range(1, 9))),
    ]:
        print(f"| {identity} | {route} | {largest(work, sizes, budget)} |", flush=True)


if __name__ == "__main__":
    main()
