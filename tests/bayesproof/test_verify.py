"""`verify` and `show`, on a file of claims whose verdicts are known."""

import json
import os
import re
import signal
import subprocess
import sys
import time

import pytest
import sympy
from bs4 import BeautifulSoup

import bayesproof
from bayesproof.verification.mathml import mathml
from bayesproof.workers.forking import next_place
from derive.language import Eq, variable
from derive.lemma import Lemma
from derive.printing import latex

CLAIMS = '''\
from derive.language import *
from derive.lemma import Lemma, derivation, lemma
from derive.library.sums import sum_first
from proofs_check.claim import Claim, Erratum, Need

print("chatter")
a, b, k = variables("a b k")
(x,) = families("x")


@lemma(Eq((a + b) ** 2, a**2 + 2 * a * b + b**2))
def square(p):
    """A square, 100% expanded: $x_1 & <script>alert(1)</script> γⱼ"""


@lemma(Eq(Sum(Range(1, k), x) - x[1], Sum(Range(2, k), x)), Integer(k), k >= 1)
def rest(p):
    """All terms but the first."""
    p.calc(p.sides[0]).by(sum_first).to(p.sides[1]).done()


@lemma(Eq(Abs(a), a), a > 0)
def size(p):
    """The size of a number."""


@lemma(Eq((a - b) ** 2, a**2 - b**2))
def wrong(p):
    """A difference, squared."""


@derivation()
def stuck(p):
    """A derivation that fails."""
    p.calc(a).to(b).done()


unproved = Lemma("unproved", "No proof is given", [a > 0], Eq(Gamma(a + 2), a * (a + 1) * Gamma(a)))
misprint = Lemma("misprint", "A square", [], Eq((a + b) ** 2, a**2 + a * b + b**2))
CLAIMS = [
    Claim("ours.eq7.printed", misprint, ("A.10",), "printed", erratum=Erratum("A factor 2 is lost.", "ours.eq7")),
    Claim("ours.eq7", square, ("A.10",), "corrected"),
    Claim("ours.eq70", rest, ("A.2",), "printed"),
    Claim("ours.size", size, needs=(Need(a > 0, "The number must be positive."),)),
]
'''


@pytest.fixture
def claims(tmp_path):
    path = tmp_path / "claims.py"
    path.write_text(CLAIMS, encoding="utf-8")
    return path


def test_the_table_has_a_row_for_each_claim_and_the_errata_in_words(run, claims):
    result = run("verify", "ours", "--claims", claims)
    assert result.returncode == 0
    rows = [re.split(r"  +", line.strip())[:4] for line in result.stdout.splitlines() if line.startswith("  A.")]
    assert rows == [
        ["A.2", "(70)", "proved", "ours.eq70"],
        ["A.10", "(7)", "refuted", "ours.eq7.printed"],
        ["A.10", "(7)", "proved, corrected", "ours.eq7"],
    ]
    for words in ("A factor 2 is lost.", "Witness:", "Right form: ours.eq7, proved", "The number must be positive."):
        assert words in result.stdout
    assert result.stdout.splitlines()[-1] == "4 claims on 2 displays: 3 proved, 1 refuted. All as expected."


@pytest.mark.parametrize(
    ("name", "verdict", "status"), [("wrong", "refuted", 1), ("unproved", "numeric", 3), ("stuck", "undecided", 3)]
)
def test_an_unexpected_verdict_sets_the_status(run, claims, name, verdict, status):
    result = run("verify", name, "ours.eq70", "--claims", claims)
    assert result.returncode == status
    assert f"{name}: Expected proved, but {verdict}." in result.stdout
    assert not bayesproof.verify(name, claims=claims)


def test_a_failed_step_names_its_line_and_what_is_left_over(claims):
    line = CLAIMS.splitlines().index("    p.calc(a).to(b).done()") + 1
    assert f"claims.py line {line}: algebra leaves over: a − b" in bayesproof.verify(claims=claims)["stuck"].reason


@pytest.mark.parametrize(
    ("name", "ids"),
    [
        ("ours.eq7", ["ours.eq7.printed", "ours.eq7"]),
        ("a.2", ["ours.eq70"]),
        ("ours.e", ["ours.eq7.printed", "ours.eq7", "ours.eq70"]),
    ],
)
def test_claims_are_chosen_by_id_display_or_prefix(claims, name, ids):
    assert [outcome.id for outcome in bayesproof.verify(name, claims=claims)] == ids


def test_json_is_alone_on_standard_output_and_its_witness_replays(run, claims):
    result = run("verify", "ours.eq7", "--claims", claims, "--json")
    printed, corrected = json.loads(result.stdout)["claims"]
    assert result.stderr == "chatter\n"
    assert {
        "id": "ours.eq7",
        "displays": ["A.10"],
        "form": "corrected",
        "verdict": "proved",
    }.items() < corrected.items()
    assert (corrected["rules"], corrected["witness"]) == (["algebra"], None)
    a, b = (sympy.Rational(printed["witness"]["values"][name]) for name in "ab")
    assert (a + b) ** 2 != a**2 + a * b + b**2
    assert bayesproof.show("ours.eq7.printed", claims=claims).replay(printed["witness"])
    assert not bayesproof.show("ours.eq7", claims=claims).replay(printed["witness"])


def test_mutants_are_counted(run, claims):
    (claim,) = json.loads(run("verify", "ours.eq70", "--mutants", "--claims", claims, "--json").stdout)["claims"]
    mutants = claim["mutants"]
    assert mutants["total"] == mutants["refuted"] + mutants["equivalent"] > 3
    assert mutants["still_proved"] == 0
    assert (
        f"{mutants['refuted']} of {mutants['total']}"
        in run("verify", "ours.eq70", "--mutants", "--claims", claims).stdout
    )


def test_a_proof_with_a_counterexample_is_never_called_proved(monkeypatch):
    a = variable("a")
    true, false = (Lemma("l", "", [], Eq(a + a, factor * a), lambda p: None) for factor in (2, 3))
    monkeypatch.setattr(false, "prove", true.prove)
    (outcome,) = bayesproof.verify(claims=[false])
    assert outcome.verdict == "undecided" and "Internal error" in outcome.reason


def test_contradictory_hypotheses_are_pointed_out():
    a = variable("a")
    vacuous = Lemma("vacuous", "", [a > 1, a < 0], Eq(a, a), lambda p: None)
    (outcome,) = bayesproof.verify(claims=[vacuous])
    assert outcome.verdict == "undecided" and "contradict each other" in outcome.reason


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("x = (", "line 1: '(' was never closed"),
        ("\n\n1 / 0", "line 3: ZeroDivisionError"),
        ("from derive.library.sums import sum_first", "states nothing"),
        (CLAIMS.replace("p.calc(a).to(b)", "p.calc(z).to(b)"), "NameError: name 'z' is not defined"),
        (CLAIMS.replace('"ours.size"', '"ours.eq70"'), "two claims are named ours.eq70"),
    ],
    ids=["syntax", "crash", "empty", "crash in a proof", "twice"],
)
def test_a_bad_file_gets_one_message(run, tmp_path, source, message):
    (tmp_path / "bad.py").write_text(source, encoding="utf-8")
    result = run("verify", "--claims", tmp_path / "bad.py", "--jobs", 2, "--html", tmp_path / "report.html")
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr and "Traceback" not in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["bad.py"]


@pytest.mark.parametrize("command", ["verify", "show"])
def test_an_unknown_id_gets_the_nearest(run, claims, command):
    result = run(command, "our.eq70", "--claims", claims)
    assert result.returncode == 2 and "the nearest are ours.eq70" in result.stderr


def test_the_report_cannot_replace_the_claims(run, claims):
    assert run("verify", "--claims", claims, "--html", claims).returncode == 2
    assert claims.read_text(encoding="utf-8") == CLAIMS


def _program(*arguments, **options):
    command = [sys.executable, "-X", "importtime", "-m", "bayesproof", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8", **options)


def test_workers_change_nothing_and_no_heavy_library_is_loaded(claims):
    printed, imports = _program("verify", "--claims", claims, "--json", "--jobs", 3).communicate()
    assert json.loads(printed) == bayesproof.verify(claims=claims, jobs=1).to_dict()
    assert not re.search(r"\| +(sympy|pandas|scipy|jinja2)$", imports, re.M)


def test_workers_take_each_task_once():
    taken, places = [0] * 11, [-1, -1, -1]
    for turn in range(11):
        places[turn % 3] = place = next_place(taken, places[turn % 3])
        taken[place] += 1
    assert taken == [1] * 11


@pytest.mark.skipif(sys.platform == "win32", reason="needs process groups")
def test_ctrl_c_leaves_no_traceback_and_no_report(claims, tmp_path):
    started = tmp_path / "started"
    waiting = f"open({str(started)!r}, 'w').close(); __import__('time').sleep(60)"
    claims.write_text(CLAIMS.replace("p.calc(a).to(b).done()", waiting), encoding="utf-8")
    program = _program("verify", "--claims", claims, "--jobs", 2, "--html", tmp_path / "r.html", start_new_session=True)
    while not started.exists() and program.poll() is None:
        time.sleep(0.05)
    os.killpg(program.pid, signal.SIGINT)
    assert "Traceback" not in program.communicate(timeout=30)[1]
    assert program.returncode == 130
    assert not list(tmp_path.glob("*.html"))


def test_show_prints_the_statement_hypotheses_and_steps(run, claims):
    text = run("show", "ours.eq70", "--claims", claims).stdout
    assert re.search(r"Σ_\{(.)=1\}\^k x(.) − x₁ = Σ_\{\1=2\}\^k x\2", text)  # an index keeps the name that it first had
    for part in ("Verdict: proved", "k ≥ 1", "[The first term apart from a sum]"):
        assert part in text
    shown = json.loads(run("show", "ours.eq70", "--claims", claims, "--json", "--latex").stdout)
    assert shown["hypotheses"] == [r"k \in \mathbb{Z}", r"k \geq 1"]
    assert [step["kind"] for step in shown["steps"][:2]] == ["start", "equals"]
    assert shown["steps"][1]["cites"] == shown["lemmas"] == ["sum_first"]


def test_show_finds_displays_lemmas_and_rules(run, claims):
    assert re.findall(r"^ours\S+", run("show", "A.10", "--claims", claims).stdout, re.M) == [
        "ours.eq7.printed:",
        "ours.eq7:",
    ]
    assert bayesproof.show("sum_first", claims=claims).outcome.verdict == "proved"
    assert "the kernel assumes it" in str(bayesproof.show("gamma_step", claims=claims))
    assert "line" in bayesproof.show("stuck", claims=claims).outcome.reason


def test_latex_keeps_a_title_as_text(run, claims):
    source = run("show", "ours.eq7", "--claims", claims, "--latex").stdout
    assert source.isascii()
    assert r"100\% expanded: \$x\_1 \&" in source and "(a + b)^{2} = a^{2} + 2" in source


def test_a_result_goes_to_sympy(claims):
    shown, (x_1, x_2, x_3) = bayesproof.show("ours.eq70", claims=claims), sympy.symbols("x_1:4")
    assert shown.variables == ["k", "x"]
    assert shown.to_sympy(k=3) == x_2 + x_3
    assert shown.to_sympy(0, k=2, x=[x_1, 5]) == 5


def test_the_report_is_whole_offline_and_holds_no_markup_of_the_user(run, claims, tmp_path):
    assert run("verify", "--claims", claims, "--html", tmp_path / "report.html").returncode == 1
    page = BeautifulSoup((tmp_path / "report.html").read_text(encoding="utf-8"), "html.parser")
    assert not page.select("script, link, img, iframe, [src]")
    assert "<script>alert(1)</script>" in page.find(id="claim-ours.eq7").h3.text
    ids = [element["id"] for element in page.select("[id]")]
    assert len(ids) == len(set(ids))
    assert {link["href"] for link in page.select("a")} <= {f"#{name}" for name in ids}
    assert [side.h4.text.split(":")[0] for side in page.select(".sides > div")] == ["As printed", "Right form"]
    assert page.find(id="claim-wrong").select_one(".badge").text == "refuted"
    cited = page.find(id="claim-ours.eq70").details.find("a", string="sum_first")
    assert page.find(id=cited["href"][1:]).details.find("a", href="#rule-sum_split")


def test_a_notebook_shows_both_results(claims):
    for result in (bayesproof.verify("ours", claims=claims), bayesproof.show("ours.eq7", claims=claims)):
        page = BeautifulSoup(result._repr_html_(), "html.parser")
        assert "<script>" in page.text and not page.script


@pytest.mark.parametrize("name", ["<img src=x onerror=alert(1)>", r"a}\href{x}{y", "50% & $_^~"])
def test_a_name_stays_text_in_a_formula(name):
    page = BeautifulSoup(mathml(latex(variable(name) + 1)), "html.parser")
    assert page.mtext.text.replace("\xa0", " ") == name and not page.img


def test_the_notation_of_a_definition_can_hold_no_link():
    assert "javascript" not in mathml(r"\href{javascript:alert(1)}{x}")
    assert mathml(r"\frac{<b>").count("<b>") == 0
