"""What holds for every command: how it ends, and what it makes of bad input."""

import json
import os
import select
import signal
import subprocess
import sys
from importlib.metadata import version

import pandas as pd
import pytest

import bayesproof
from bayesproof.errors import BadInput
from bayesproof.saving import replacing
from bayesproof.workers.forking import map_forked

linux = pytest.mark.skipif(sys.platform != "linux", reason="needs forking, signals and /dev/full")

# A program whose two workers each print a line and then wait. They hold its pipes, which so stay open while one lives.
WAITING = """
import os, time
import bayesproof.cli
from bayesproof.__main__ import start
from bayesproof.workers.forking import map_forked
from bayesproof.workers.parallel import map_parallel

def wait(task):
    os.write(1, b"started\\n")
    time.sleep({seconds})

bayesproof.cli.main = lambda: {mapping}(wait, range(2), "", jobs=2)
start()
"""


def program(*arguments, **options):
    buffered = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "env": buffered} | options
    return subprocess.Popen([sys.executable, *map(str, arguments)], **options)


@linux
@pytest.mark.parametrize(
    ("mapping", "name", "status", "seconds"),
    [
        ("map_forked", "SIGINT", 130, 60),
        ("map_forked", "SIGTERM", 143, 60),
        ("map_parallel", "SIGTERM", 143, 60),
        ("map_forked", "SIGKILL", -9, 1),
    ],
)
def test_a_signal_ends_the_workers_too(mapping, name, status, seconds):
    running = program("-c", WAITING.format(mapping=mapping, seconds=seconds))
    assert select.select([running.stdout], [], [], 30)[0]
    running.send_signal(getattr(signal, name))
    assert b"Traceback" not in running.communicate(timeout=30)[1]
    assert running.returncode == status


@linux
def test_ctrl_c_during_the_imports_is_quiet():
    code = """
import os, signal, sys
sys.addaudithook(lambda event, given: event == "import" and given[0] == "typer" and os.kill(os.getpid(), signal.SIGINT))
from bayesproof.__main__ import start
start()
"""
    running = program("-c", code)
    assert (running.communicate()[1], running.returncode) == (b"", 130)


@linux
def test_a_closed_pipe_refutes_nothing():
    reader, writer = os.pipe()
    os.close(reader)
    running = program("-m", "bayesproof", "value", stdout=writer)
    os.close(writer)
    assert (running.communicate()[1], running.returncode) == (b"", 141)


@linux
def test_a_full_disk_gets_one_message():
    with open("/dev/full", "w") as full:
        running = program("-m", "bayesproof", "--version", stdout=full)
    assert (running.communicate()[1], running.returncode) == (b"bayesproof: No space left on device\n", 2)


def test_a_failed_write_names_its_file_and_keeps_the_old_one(tmp_path):
    (path := tmp_path / "t.csv").write_text("old")
    with pytest.raises(BadInput, match=r"cannot write .*t\.csv: No space"), replacing(path):
        raise OSError(28, "No space left on device")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_an_internal_error_refutes_nothing(run, monkeypatch):
    monkeypatch.setattr("bayesproof.checking.check", lambda *given, **options: 1 / 0)
    done = run("check", "x = x")
    assert (done.returncode, done.stdout) == (3, "")
    assert done.stderr.startswith("bayesproof: internal error") and done.stderr.count("\n") == 1


def test_the_work_of_a_lost_worker_is_done_here():
    here = os.getpid()

    def square(task):
        if task == 2 and os.getpid() != here:
            os._exit(1)
        return task**2

    assert map_forked(square, range(6), "", 2) == [0, 1, 4, 9, 16, 25]


def test_version(run):
    assert run("--version").stdout == f"bayesproof {version('bayesproof')}\n"


def test_any_number_of_jobs_is_safe(run):
    assert run("table", "log_bf_t", "t=1", "n1=5", "--jobs", 10**30).returncode == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["selct"], "did you mean select?"),
        (["verify", ""], "nothing is named ''"),
        (["verify", "paper.claims"], "give a file as `--claims`"),
        (["derive", "design", "--matrices", "none.json"], "cannot read none.json: No such file"),
        (["table", "log_bf_t", "9" * 300], "is not key=value"),
        (["audit", "log_bf_t", "binary.csv"], "it is not a CSV, TSV or xlsx file"),
    ],
)
def test_bad_input_gets_one_line(run, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "binary.csv").write_bytes(bytes(range(256)) * 9)
    done = run(*arguments, "--json")
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr and done.stderr.count("\n") == 1


def test_the_decoder_prints_nothing_of_its_own(tmp_path):
    (path := tmp_path / "odd.csv").write_bytes(b"t,n1,note\n1,5,\x81\xff\n")
    printed = program("-m", "bayesproof", "audit", "log_bf_t", str(path)).communicate()[1]
    assert b"--encoding" in printed and printed.count(b"\n") == 1


@pytest.mark.parametrize(
    "call",
    [
        lambda: bayesproof.verify(24),
        lambda: bayesproof.verify(claims=[1]),
        lambda: bayesproof.show(None),
        lambda: bayesproof.derive_design(3),
        lambda: bayesproof.table(print),
        lambda: bayesproof.table("log_bf_t", digits=None),
        lambda: bayesproof.audit("log_bf_t", pd.DataFrame(), tolerance="1e-6"),
        lambda: bayesproof.contrast_from_summary(5, 1, 1, 1),
        lambda: bayesproof.contrast_from_summary([5, 5], [1, 2], [1, 1], [1, -1], level=[0.9]),
    ],
)
def test_a_wrong_type_is_a_value_error(call):
    with pytest.raises(BadInput, match=r"not |is the path|needs a number"):
        call()


def test_ids_may_come_in_a_list():
    assert [outcome.id for outcome in bayesproof.verify(["minsun.eq24"])] == ["minsun.eq24"]


def test_a_constant_group_has_a_place_in_json(run):
    done = run("contrast", "--weights", "1,-1", "--sizes", "5,6", "--means", "1,2", "--sds", "2,0", "--json")
    assert [group["sd"] for group in json.loads(done.stdout)["groups"]] == [2, 0]


def test_a_design_counts_dropped_rows_in_json():
    frame = pd.DataFrame({"y": [1, 2, None, 4, 6], "a": list("uuuvv")})
    assert bayesproof.derive_design("y ~ a", data=frame).to_dict()["data"]["dropped_rows"] == 1


def test_a_failed_audit_is_false_and_its_labels_are_no_formulas(tmp_path):
    result = bayesproof.audit("log_bf_t", pd.DataFrame({"t": [1], "n1": [5], "log_bf": [7]}, index=["=1+1"]))
    assert not result
    result.save(tmp_path / "rows.csv")
    assert pd.read_csv(tmp_path / "rows.csv")["row"].tolist() == ["'=1+1"]


def test_a_value_error_of_ours_is_not_blamed_on_the_user(run, monkeypatch):
    monkeypatch.setattr("bayesproof.verification.listing.lemmas", lambda *words, **options: int("a bug"))
    done = run("lemmas", "gamma")
    assert done.returncode == 3
    assert "internal error" in done.stderr


def test_a_message_names_an_option_as_the_caller_writes_it(run, data):
    formula = "extra ~ group + (1 | ID)"
    assert "with --random" in run("select", data / "sleep.csv", formula).stderr
    with pytest.raises(BadInput, match=r"with random=$"):
        bayesproof.select(bayesproof.read_data(data / "sleep.csv"), formula)
