"""`check` beside SymPy, by kind, on statements apart from its tests. Run: python benchmarks/check.py [STATEMENTS]

Our time is the whole call: reading, the proof and the search for a counterexample. SymPy's is that of `doit` and
`simplify` alone. Each is counted only on the statements that both settle.
"""

import sys
import time
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import sympy

import bayesproof
from derive.export import to_sympy
from derive.kernel.terms import subterms
from derive.language import Integer
from derive.parsing import parse_identity
from derive.proposers.facts import Facts
from proofs_check.time_limit import OutOfTime, run_within

SECONDS = 8  # for one statement, in either tool


class Comparison(NamedTuple):
    verdict: str
    misprint: str
    shown: bool  # by SymPy
    ours: float
    theirs: float


def cases(path):
    for line in path.read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            kind, true, change, assumed = (part.strip() for part in line.split("|"))
            old, new = change.split(" -> ")
            place = 0 if old in true else 1
            false = [true, assumed]
            false[place] = new.join(false[place].rsplit(old, 1))
            yield kind, *((text, given.split("; ") if given else []) for text, given in ((true, assumed), false))


def gaps_in_sympy(text, assumptions):
    """Each relation, with its right side less its left.

    An assumed equation replaces its variable. A symbol is told its sign and whether it is an integer, which is all
    that it can hold.
    """
    identity = parse_identity(text, assumptions)
    facts = Facts().assume(*identity.hypotheses)
    statement = facts.resolved(identity.statement)
    for link in statement.args if statement.op == "and" else [statement]:
        matrices, symbols = {part.args[0] for part in subterms(link) if part.op == "matrix"}, {}
        for x in (x for x in link.free - matrices if not x.arity):
            tests = {"positive": x > 0, "nonnegative": x >= 0, "negative": x < 0, "integer": Integer(x)}
            known = {name: True for name, test in tests.items() if facts.holds(test)}
            symbols[x.data.name] = sympy.Symbol(x.data.name, real=True, **known)
        yield link.op, to_sympy(link.args[1] - link.args[0], **symbols)


def shows(relation, gap):
    """SymPy's conditions on a result, such as those of convergence, are taken on trust."""

    def settles(gap):
        if relation == "eq":
            return gap == 0 or isinstance(gap, sympy.ZeroMatrix)
        return bool(gap.is_positive if relation == "lt" else gap.is_nonnegative)

    gap = gap.doit().replace(sympy.Piecewise, lambda first, *others: first.expr)
    return settles(gap) or settles(sympy.simplify(gap)) or settles(gap.expand().doit())


def timed(work):
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def by_sympy(text, assumptions):
    """Whether SymPy shows the statement, and in how many seconds."""
    try:
        gaps = list(gaps_in_sympy(text, assumptions))
        return run_within(SECONDS, lambda: timed(lambda: all(shows(*gap) for gap in gaps)))
    except (OutOfTime, Exception):  # SymPy cannot say it, or fails on it
        return False, SECONDS


def by_check(text, assumptions):
    return timed(lambda: bayesproof.check(text, assumptions, timeout=SECONDS).verdict)


def summary(kind, rows):
    both = [row for row in rows if row.verdict == "proved" and row.shown]
    ours, theirs = sum(row.ours for row in both), sum(row.theirs for row in both)
    proved, shown = sum(row.verdict == "proved" for row in rows), sum(row.shown for row in rows)
    refuted = sum(row.misprint == "refuted" for row in rows)
    shares = " | ".join(f"{count} ({count / len(rows):.0%})" for count in (proved, shown, refuted))
    times = f"{ours:.2f} | {theirs:.2f} | {ours / theirs:.2f}" if both else " | | "
    return f"| {kind} | {len(rows)} | {shares} | {len(both)} | {times} |"


def main(path=Path(__file__).parent / "statements.txt"):
    for tool in by_check, by_sympy:
        tool("Integral(x*exp(-a*x), (x, 0, oo)) = (1 + a)/(a^2 + a^3)", ["a > 0"])  # each loads what it needs
    kinds = defaultdict(list)
    for kind, true, false in cases(Path(path)):
        (verdict, ours), (shown, theirs) = by_check(*true), by_sympy(*true)
        row = Comparison(verdict, by_check(*false)[0], shown, ours, theirs)
        kinds[kind].append(row)
        if (row.verdict, row.misprint) != ("proved", "refuted"):
            print(f"{row.verdict}, and its misprint {row.misprint}: {true[0]}")
    print("| Kind | Statements | Proved | Shown by SymPy | Misprints refuted | Both settle | Our s | SymPy's | Ratio |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|--:|")
    kinds["all"] = [row for rows in kinds.values() for row in rows]
    for kind, rows in kinds.items():
        print(summary(kind, rows))


if __name__ == "__main__":
    main(*sys.argv[1:])
