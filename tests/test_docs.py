"""Every example in the docs runs, and prints what the docs show."""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").rglob("*.md")), ROOT / "examples" / "data" / "README.md"]
SOURCES = ("bayesproof", "benchmarks", "derive", "examples", "numeric", "proofs_check")
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def name(page):
    return page.relative_to(ROOT).as_posix()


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


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=name)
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


def prose(page):
    return re.sub(r"^```.*?^```$", "", page.read_text(encoding="utf-8"), flags=re.M | re.S)


def anchors(page):
    """Those that GitHub gives the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """The file and the anchor of each relative link."""
    found = re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", re.sub(r"`[^`]*`", "", prose(page)))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in found]


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_to_files_and_headings(page):
    broken = [(to, anchor) for to, anchor in links(page) if not to.exists() or (anchor and anchor not in anchors(to))]
    assert broken == []


def test_every_page_and_image_is_linked():
    linked = {to for page in PAGES for to, _ in links(page) if to != page}
    assert {*PAGES, *(ROOT / "docs" / "images").iterdir()} - linked <= {ROOT / "README.md"}


def test_the_pages_that_the_source_cites_exist():
    sources = [source for folder in SOURCES for source in (ROOT / folder).rglob("*.py")]
    cited = {path for source in sources for path in re.findall(r"docs/[\w/]+\.md", source.read_text(encoding="utf-8"))}
    assert cited and [path for path in cited if not (ROOT / path).exists()] == []
