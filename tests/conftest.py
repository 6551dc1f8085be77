import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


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
