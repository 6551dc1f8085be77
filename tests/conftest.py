import compileall
import gc
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")
gc.set_threshold(50_000)  # as the program does: at Python's default, collecting takes a third of a proof's time


def pytest_sessionstart():
    """Tests start many processes. Under PYTHONDONTWRITEBYTECODE, each would otherwise compile the packages again."""
    for package in ("bayesproof", "derive", "numeric", "proofs_check"):
        compileall.compile_dir(Path(__file__).parents[1] / package, quiet=1)


@pytest.fixture(scope="session")
def data():
    """The folder of example data sets."""
    return Path(__file__).parents[1] / "examples" / "data"


@pytest.fixture
def run(monkeypatch, capsys):
    """Run the program in this process, and return its status and output."""
    from bayesproof.cli import main

    def run_program(*arguments):
        monkeypatch.setattr(sys, "argv", ["bayesproof", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit_:
            main()
        return subprocess.CompletedProcess(arguments, exit_.value.code or 0, *capsys.readouterr())

    return run_program
