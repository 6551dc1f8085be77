"""Every command and its Python twin in a new process, on a small input, a usual one and one ten times larger.

Run: python benchmarks/commands.py [COMMAND ...]
"""

import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path
from random import Random

Job = tuple[str, str, str]  # the input in words, the command line, and the Python call

_random = Random(7)


def written(name: str, header: str, rows: list[str]) -> str:
    Path(name).write_text("\n".join([header, *rows, ""]))
    return name


def measurements(count: int) -> str:
    cells = ((_random.randrange(3), _random.randrange(4)) for _ in range(count))
    return written(f"data{count}.csv", "y,a,b", [f"{_random.gauss(a / 4, 1):.4f},a{a},b{b}" for a, b in cells])


def results(count: int) -> str:
    rows = [f"{_random.uniform(0, 6):.3f},{_random.randrange(5, 300)},{_random.random()}" for _ in range(count)]
    return written(f"results{count}.csv", "t,n1,log_bf", rows)


def covariates(count: int) -> str:
    rows = [[_random.gauss(0, 1) for _ in range(count)] for _ in range(150)]
    lines = [",".join(f"{x:.4f}" for x in (row[0] - row[1] / 2 + _random.gauss(0, 1), *row)) for row in rows]
    return written(f"covariates{count}.csv", ",".join(["y", *(f"x{j}" for j in range(count))]), lines)


def moments(count: int) -> str:
    claims = [f"claim m{k}: E(X^{k}) = Gamma(a + {k})/(Gamma(a)*b^{k})" for k in range(1, count + 1)]
    return written(f"moments{count}.claims", "assume X ~ Gamma(a, b)", claims)


def jobs() -> Iterator[Job]:
    yield "", "--help", ""
    yield from proving()
    yield from deriving()
    yield from evaluating()
    yield from analysing()


def proving() -> Iterator[Job]:
    yield "1 claim", "verify lee.eq30", "bp.verify('lee.eq30')"
    yield "both papers", "verify", "bp.verify()"
    yield "and the report", "verify --html r.html", "bp.verify(html='r.html')"
    yield "and stored proofs", "verify --proofs p.proofs", "bp.verify(proofs='p.proofs')"
    yield "both papers", "replay p.proofs", "bp.replay('p.proofs')"
    for count in (3, 30):
        file = moments(count)
        yield f"A text file of {count} claims", f"verify --claims {file}", f"bp.verify(claims='{file}')"
    yield "A word", "lemmas gamma", "bp.lemmas('gamma')"
    yield "1 claim", "show minsun.eq24", "bp.show('minsun.eq24')"
    for count in (1, 4, 40):
        integrand = " + ".join(f"exp(-{k}*a*x)" for k in range(1, count + 1))
        identity = f"Integral({integrand}, (x, 0, oo)) = " + " + ".join(f"1/({k}*a)" for k in range(1, count + 1))
        yield f"Integrals: {count}", f"check '{identity}' --assume a>0", f"bp.check('{identity}', 'a>0')"


def deriving() -> Iterator[Job]:
    moment = "Integral(x^3*exp(-x^2/v), (x, 0, oo))"
    yield "A moment", f"derive closed-form '{moment}' --assume v>0", f"bp.closed_form('{moment}', 'v>0')"
    yield "Weibull", "derive information Weibull(k,s)", "bp.information('Weibull(k,s)')"
    yield (
        "exponential",
        "derive bayes-factor exp(-x/theta)/theta --support (0,oo) --assume theta>0",
        "bp.derive_bayes_factor('exp(-x/theta)/theta', '(0,oo)', assume='theta>0')",
    )
    for prior in ("divergence", "intrinsic"):
        yield (
            "exponential",
            f"derive {prior}-prior exp(-x/theta)/theta --support (0,oo) --reference 1/theta --assume theta>0",
            f"bp.{prior}_prior('exp(-x/theta)/theta', '(0,oo)', '1/theta', assume='theta>0')",
        )
    for terms, formula in ((1, "A"), (3, "A*B"), (31, "A*B*D*E*F")):
        yield f"Terms: {terms}", f"derive design y~{formula}", f"bp.derive_design('y~{formula}')"


def evaluating() -> Iterator[Job]:
    typed = "Integral(sqrt(x)*exp(-x)/(2+x^2), (x, 0, oo))"
    for digits in (20, 200):
        yield (
            f"An integral, {digits} digits",
            f"value '{typed}' --digits {digits}",
            f"bp.value('{typed}', digits={digits})",
        )
    for digits in (15, 100, 1000):
        call = f"numeric.log_bf_t('2.7', 23, digits={digits})"
        yield f"{digits} digits", f"value log_bf_t t=2.7 n1=23 --digits {digits}", call
    for count in (5, 500, 5000):
        grid = f"1/{count}:1:1/{count}"
        yield f"{count:,} cases", f"table log_bf_t t={grid} n1=23", f"bp.table('log_bf_t', t='{grid}', n1=23).to_csv()"
    for count in (5, 300, 3000):
        file = results(count)
        yield f"{count:,} rows", f"audit log_bf_t {file}", f"bp.audit('log_bf_t', bp.read_data('{file}'))"


def analysing() -> Iterator[Job]:
    files = {count: measurements(count) for count in (60, 10_000, 100_000)}
    for count, file in files.items():
        call = f"bp.contrast(bp.read_data('{file}'), 'y~a', dict(a0=1, a1=-1))"
        yield f"{count:,} rows", f"contrast {file} y~a --weights a0=1,a1=-1", call
    for count, file in files.items():
        yield f"{count:,} rows", f"select {file} y~a*b", f"bp.select(bp.read_data('{file}'), 'y~a*b')"
    call = f"bp.select(bp.read_data('{files[10_000]}'), 'y~a*b').effects()"
    yield "10,000 rows, and effects", f"select {files[10_000]} y~a*b --effects", call
    for count in (10, 25, 100):
        file = covariates(count)
        yield f"{count} covariates", f"select {file} y~.", f"bp.select(bp.read_data('{file}'), 'y~.')"
    for count in (10, 1000, 10_000):
        line = f"simulate two-way --levels 2x3 --per-cell 8 --effects 0.3 --replicates {count}"
        yield f"{count:,} replicates", line, f"bp.simulate_two_way('2x3', 8, 0.3, replicates={count})"
    for count in (10, 10_000, 100_000):
        line = f"simulate contrast --sizes 7,9,12 --replicates {count}"
        yield f"{count:,} replicates", line, f"bp.simulate_contrast([7, 9, 12], replicates={count})"


def measured(*arguments: str) -> tuple[float, float, float]:
    """Seconds on the clock, seconds of CPU, and the megabytes of the largest process."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in ((1,) if "audit" in arguments else (0,)):  # the audited results are made up
        raise SystemExit(f"{shlex.join(arguments)} ended with {process.returncode}")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, megabytes


def main() -> None:
    print("| Command | Input | Time | CPU | Memory | Time in Python |\n|---|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for size, line, call in jobs():
            words = shlex.split(line)
            if sys.argv[1:] and words[0] not in sys.argv[1:]:
                continue
            name = " ".join(words[: 2 if words[0] in ("derive", "simulate") else 1])
            seconds, cpu, megabytes = measured("-m", "bayesproof", *words)
            imports = "import numeric" if call.startswith("numeric") else "import bayesproof as bp"
            twin = f"{measured('-c', f'{imports}; print({call})')[0]:.2f} s" if call else ""
            print(f"| `{name}` | {size} | {seconds:.2f} s | {cpu:.2f} s | {megabytes:.0f} MB | {twin} |", flush=True)


if __name__ == "__main__":
    main()
