"""`check` beside SymPy, by kind, on statements apart from its tests. Run: python benchmarks/check.py"""

import time
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import sympy

import bayesproof
from derive.export import to_sympy
from derive.language import Integer
from derive.parsing import parse_identity
from derive.proposers.facts import Facts
from proofs_check.time_limit import OutOfTime, run_within

SECONDS = 10  # for one statement, in either tool


class Row(NamedTuple):
    verdict: str
    misprint: str
    shown: bool  # by SymPy
    ours: float
    theirs: float


def cases():
    for line in (Path(__file__).parent / "statements.txt").read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            kind, true, change, assumed = (part.strip() for part in line.split("|"))
            old, new = change.split(" -> ")
            place = 0 if old in true else 1
            false = [true, assumed]
            false[place] = new.join(false[place].rsplit(old, 1))
            yield kind, *((text, given.split("; ") if given else []) for text, given in ((true, assumed), false))


def by_sympy(text, assumptions):
    """SymPy is told each variable's sign and whether it is an integer, which is what its symbols can hold."""
    identity = parse_identity(text, assumptions)
    facts, symbols = Facts().assume(*identity.hypotheses), {}
    for x in (x for x in identity.statement.free if not x.arity):
        tests = {"positive": x > 0, "nonnegative": x >= 0, "negative": x < 0, "integer": Integer(x)}
        known = {name: True for name, test in tests.items() if facts.holds(test)}
        symbols[x.data.name] = sympy.Symbol(x.data.name, real=True, **known)
    statement = facts.resolved(identity.statement)

    def shows(link):
        gap = to_sympy(link.args[1] - link.args[0], **symbols).doit()
        gap = sympy.simplify(gap.replace(sympy.Piecewise, lambda first, *others: first.expr))
        if link.op == "eq":
            return gap == 0 or isinstance(gap, sympy.ZeroMatrix)
        return bool(gap.is_positive if link.op == "lt" else gap.is_nonnegative)

    try:
        return run_within(SECONDS, lambda: all(map(shows, statement.args if statement.op == "and" else [statement])))
    except (OutOfTime, Exception):
        return False


def timed(work, *arguments, **options):
    start = time.perf_counter()
    return work(*arguments, **options), time.perf_counter() - start


def summary(kind, rows):
    both = [row for row in rows if row.verdict == "proved" and row.shown]
    ours, theirs = sum(row.ours for row in both), sum(row.theirs for row in both)
    counts = (sum(row.verdict == "proved" for row in rows), sum(row.shown for row in rows))
    refuted = sum(row.misprint == "refuted" for row in rows)
    return f"| {kind} | {len(rows)} | {counts[0]} | {counts[1]} | {refuted} | {ours:.2f} | {theirs:.2f} |"


def main():
    for tool in bayesproof.check, by_sympy:
        tool("Integral(exp(-x), (x, 0, oo)) = 1", [])  # each loads what it needs
    kinds = defaultdict(list)
    for kind, true, false in cases():
        (result, ours), (shown, theirs) = timed(bayesproof.check, *true, timeout=SECONDS), timed(by_sympy, *true)
        row = Row(result.verdict, bayesproof.check(*false, timeout=SECONDS).verdict, shown, ours, theirs)
        kinds[kind].append(row)
        if (row.verdict, row.misprint) != ("proved", "refuted"):
            print(f"{row.verdict}, and its misprint {row.misprint}: {true[0]}")
    print("| Kind | Statements | Proved | Shown by SymPy | Misprints refuted | Our seconds | SymPy's |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    kinds["all"] = [row for rows in kinds.values() for row in rows]
    for kind, rows in kinds.items():
        print(summary(kind, rows))


if __name__ == "__main__":
    main()
