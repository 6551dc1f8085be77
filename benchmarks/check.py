"""`check` against SymPy's `simplify`, on every third identity of the tests. Run: python benchmarks/check.py"""

import signal
import statistics
import time
from pathlib import Path

import sympy

import bayesproof
from derive.export import to_sympy
from derive.language import Integer
from derive.parsing import parse_identity
from derive.proposers.facts import Facts

TESTS = Path(__file__).parents[1] / "tests"
SECONDS = 1.5  # for one identity in SymPy


class OutOfTime(BaseException):
    pass


def cases(path):
    lines = [line for line in (TESTS / path).read_text(encoding="utf-8").splitlines() if line and line[0] != "#"]
    return [(text, assumptions) for text, *assumptions in (line.split("; ") for line in lines[::3])]


def by_check(text, assumptions):
    start = time.perf_counter()
    return bool(bayesproof.check(text, assumptions)), time.perf_counter() - start


def by_sympy(text, assumptions):
    """SymPy is told each variable's sign and whether it is an integer, which is what its symbols can hold."""
    identity = parse_identity(text, assumptions)
    facts, symbols = Facts().assume(*identity.hypotheses), {}
    link = identity.statement.args[0] if identity.statement.op == "and" else identity.statement
    for x in (x for x in link.free if not x.arity):
        tests = {"positive": x > 0, "nonnegative": x >= 0, "negative": x < 0, "integer": Integer(x)}
        known = {name: True for name, test in tests.items() if facts.holds(test)}
        symbols[x.data.name] = sympy.Symbol(x.data.name, real=True, **known)
    start = time.perf_counter()
    signal.setitimer(signal.ITIMER_REAL, SECONDS)
    try:
        difference = to_sympy(link.args[0] - link.args[1], **symbols)
        start = time.perf_counter()
        equal = sympy.simplify(difference.doit()) == 0
    except (OutOfTime, Exception):
        equal = False
    signal.setitimer(signal.ITIMER_REAL, 0)
    return equal, time.perf_counter() - start


def out_of_time(*_):
    raise OutOfTime


def main():
    signal.signal(signal.SIGALRM, out_of_time)
    true, false = cases("derive/identities.txt"), cases("proofs_check/false_identities.txt")
    print("| Tool | True, shown equal | False, called equal | Median ms | Total s |\n|---|--:|--:|--:|--:|")
    for name, tool in (("bayesproof.check", by_check), (f"SymPy, up to {SECONDS} s each", by_sympy)):
        tool("Integral(exp(-x), (x, 0, oo)) = 1", [])  # each loads what it needs
        right, wrong = ([tool(*case) for case in group] for group in (true, false))
        times = [seconds for _, seconds in right + wrong]
        counts = (f"{sum(equal for equal, _ in group)} of {len(group)}" for group in (right, wrong))
        print(f"| {name} | {' | '.join(counts)} | {1000 * statistics.median(times):.0f} | {sum(times):.1f} |")


if __name__ == "__main__":
    main()
