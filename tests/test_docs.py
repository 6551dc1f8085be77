"""Every example in the docs runs, and prints what the docs show."""

import doctest
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def blocks(page):
    return re.findall(r"^```(python|pycon|console)\n(.*?)^```$", page.read_text(encoding="utf-8"), re.M | re.S)


def check_console(block, run):
    for command, shown in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.M):
        program, *arguments = shlex.split(command.replace("\\\n", " "), comments=True)
        assert program == "bayesproof", "other programs belong in an sh block"
        result = run(*arguments)
        assert result.returncode != 2 or shown.startswith("bayesproof:"), result.stderr
        printed = result.stdout + result.stderr
        assert doctest.OutputChecker().check_output(f"... {shown} ...", f"( {printed} )", FLAGS), printed


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page)], ids=lambda page: page.relative_to(ROOT).as_posix()
)
def test_examples(page, run, tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "120")
    namespace = {"__name__": "__main__"}
    for language, block in blocks(page):
        capsys.readouterr()
        if language == "python":
            exec(compile(block, str(page), "exec"), namespace)
        elif language == "console":
            check_console(block, run)
        else:
            test = doctest.DocTestParser().get_doctest(block, namespace, page.name, str(page), 0)
            report = []
            result = doctest.DocTestRunner(optionflags=FLAGS).run(test, out=report.append, clear_globs=False)
            assert not result.failed, "".join(report)
            namespace = test.globs


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_lead_to_files(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"), flags=re.S)
    targets = re.findall(r"\]\((?!https?:)([^)#\s]+)[^)]*\)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_reference_is_current():
    script = [sys.executable, "-X", "utf8", ROOT / "docs" / "write_reference.py"]
    written = subprocess.run(script, capture_output=True, encoding="utf-8", check=True).stdout
    page = (ROOT / "docs/reference/python.md").read_text(encoding="utf-8")
    assert page == written, "run: python docs/write_reference.py > docs/reference/python.md"
