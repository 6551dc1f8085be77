"""Inside other people's programs: threads, pools, files named like our packages, and a parent that is killed."""

import multiprocessing
import os
import select
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

import bayesproof
from bayesproof.workers import forking
from bayesproof.workers.forking import map_forked, map_in_stages
from bayesproof.workers.limited import within
from derive.language import Eq, variable
from derive.lemma import Lemma
from proofs_check.time_limit import OutOfTime, run_within
from proofs_check.verdicts import judge

linux = pytest.mark.skipif(sys.platform != "linux", reason="needs forking and /proc")
x = variable("x")


def spin(*_):
    while True:
        pass


def fresh_lemmas():
    slow = Lemma("slow", "", [], Eq(x + x, 2 * x), lambda p: time.sleep(0.05))
    return [slow, Lemma("citing", "", [], Eq(x + x, 2 * x), lambda p: p.use(slow))]


def verdicts(lemmas=None):
    return [outcome.verdict for outcome in bayesproof.verify(claims=lemmas or fresh_lemmas(), jobs=2)]


@pytest.mark.parametrize("platform", [sys.platform, "one that does not fork"])
def test_threads_may_verify_the_same_lemmas(monkeypatch, platform):
    monkeypatch.setattr(forking, "sys", type("sys", (), vars(sys) | {"platform": platform}))
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(verdicts, [fresh_lemmas()] * 3)) == [["proved", "proved"]] * 3


@linux
def test_a_pool_may_verify():
    def report(pipe):
        pipe.send(verdicts())

    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe()
    process = context.Process(target=report, args=(theirs,), daemon=True)  # as a Pool's workers are
    process.start()
    theirs.close()
    assert ours.recv() == ["proved", "proved"]
    process.join()


def test_an_outer_limit_is_not_caught_by_an_inner_one():
    def inner():
        try:
            run_within(60, spin)
        except Exception:
            return "caught"

    with pytest.raises(OutOfTime):
        run_within(0.05, inner)


def test_an_outer_limit_may_fall_while_an_inner_one_starts_or_ends():
    def inner():
        while True:
            with suppress(OutOfTime):
                run_within(1e-4, list)

    for microseconds in range(1, 200):
        with pytest.raises(OutOfTime):
            run_within(5e-6 * microseconds, inner)


def test_judge_has_a_time_limit_in_any_thread():
    with ThreadPoolExecutor(1) as thread:
        result = thread.submit(judge, Lemma("endless", "", [], None, spin), timeout=0.1).result()
    assert result.verdict == "undecided" and "time limit" in result.reason


@linux
def test_a_call_into_c_is_stopped_and_the_other_tasks_go_on():
    def stages(task):
        yield "begun"
        yield sum(range(10**task))

    reached = map_in_stages(stages, [1, 15, 2], "", 1, seconds=0.7)
    assert reached == [(45, ""), ("begun", "The time limit was reached."), (4950, "")]


@linux
def test_a_worker_starts_no_other():
    def processes(task):
        inner = map_forked(lambda task: os.getpid(), range(2), "", 2)
        return {os.getpid(), *inner, *within(5, "builtins:divmod", 0)} - {0}

    assert [len(found) for found in map_forked(processes, range(2), "", 2)] == [1, 1]


def capped():
    """So that a program that starts workers without end cannot fill the machine."""
    import resource

    threads = int(open("/proc/loadavg").read().split()[3].partition("/")[2])  # noqa: SIM115
    resource.setrlimit(resource.RLIMIT_NPROC, (threads + 200, threads + 200))


def script(path, source):
    path.write_text(f"print('ran', file=open({str(path.with_name('runs'))!r}, 'a'))\n{source}")
    done = subprocess.run([sys.executable, path], capture_output=True, text=True, preexec_fn=capped, timeout=120)
    assert path.with_name("runs").read_text() == "ran\n"
    return done


@linux
@pytest.mark.parametrize("name", ["derive.py", "numeric.py"])
def test_a_file_that_hides_one_of_our_packages_is_named(tmp_path, name):
    done = script(tmp_path / name, "import bayesproof\nbayesproof.check('x = x')")
    assert done.returncode and f"{tmp_path / name} hides bayesproof's own package" in done.stderr


@linux
def test_a_worker_does_not_import_the_script(tmp_path):
    assert (
        script(tmp_path / "flint.py", "import bayesproof\nprint(bayesproof.check('x = x').verdict)").stdout
        == "proved\n"
    )


BUSY = """
import os, sys
from bayesproof.workers import forking, limited, parallel

def in_c(*given):
    yield os.getpid()
    sum(range(10**15))

def announce(task):
    print(os.getpid(), flush=True)
    while task:
        pass

def main(way):
    if way == "limited":
        for process in limited.within(600, "busy:in_c"):
            print(process, flush=True)
    if way == "forking":
        forking.map_in_stages(lambda task: (print(p, flush=True) for p in in_c()), [1], "", 1, 600)
    parallel.map_parallel(announce, [1], "", jobs=2)
"""


@linux
@pytest.mark.parametrize("way", ["limited", "forking", "parallel"])
def test_a_busy_worker_dies_with_its_parent(tmp_path, way):
    (tmp_path / "busy.py").write_text(BUSY)
    code = f"import sys; sys.path.append({str(tmp_path)!r}); import busy; busy.main({way!r})"
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as parent:
        worker = int(parent.stdout.readline())
        handle = os.pidfd_open(worker)
        parent.kill()
    ended = select.select([handle], [], [], 20)[0]
    os.close(handle)
    if not ended:
        os.kill(worker, 9)
    assert ended
