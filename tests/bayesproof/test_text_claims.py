"""`verify --claims` on plain text: chains, hints, repairs, and all that works for Python claims."""

import json

import pytest
from bs4 import BeautifulSoup

import bayesproof
from proofs_check.verdicts import assert_claims


@pytest.fixture
def paper(tmp_path):
    def written(text):
        (path := tmp_path / "paper.claims").write_text(text, encoding="utf-8")
        return path

    return written


CHAIN = """# A <b>note</b>
assume x > 0
let r = sqrt(x)
claim root: r^2 = x = Abs(x)
claim slip: (x+1)^2 - 1 = x^2 + 2*x = x^2 + x = x*(x+1)
    equation 3
"""


def test_each_link_of_a_chain_has_its_verdict(run, paper):
    done = run("verify", "--claims", paper(CHAIN), "--json")
    root, slip = json.loads(done.stdout)["claims"]
    assert (done.returncode, root["id"], root["verdict"], slip["verdict"]) == (1, "root", "proved", "refuted")
    assert [link["verdict"] for link in slip["links"]] == ["proved", "refuted", "proved"]
    assert (slip["equation"], slip["links"][1]["statement"]) == ("3", "x² + 2 x = x² + x")
    assert "Link 2 of 3 is refuted" in str(bayesproof.verify("(3)", claims=paper(CHAIN)))


def test_the_report_stored_proofs_mutants_and_show_work(paper, tmp_path):
    files = {"html": tmp_path / "r.html", "proofs": tmp_path / "p"}
    result = bayesproof.verify(claims=paper(CHAIN), mutants=True, **files)
    assert result["root"].mutants["refuted"] > 2 and not result["root"].mutants["still_proved"]
    page = BeautifulSoup(files["html"].read_text(encoding="utf-8"), "html.parser")
    assert [badge.text for badge in page.select("#claim-slip .links .badge")] == ["proved", "refuted", "proved"]
    assert "A <b>note</b>" in page.h2.text
    assert [claim.id for claim in bayesproof.replay(files["proofs"]).claims] == ["root"]
    assert bayesproof.show("slip.2", claims=paper(CHAIN)).outcome.verdict == "refuted"


def test_the_pytest_call_names_what_fails(paper):
    assert [result.verdict for result in assert_claims(paper("claim one: 1 + 1 = 2"))] == ["proved"]
    with pytest.raises(AssertionError, match="slip: refuted"):
        assert_claims(paper("claim slip: x + x = 3*x"))


@pytest.mark.parametrize(
    ("statement", "repaired"),
    [
        ("(x-1)^2 = x^2 + 2*x + 1", "(x − 1)² = x² − 2 x + 1"),
        ("Integral(t^x*exp(-t), (t, 0, oo)) = Gamma(x)", "= Γ(x + 1)"),
        ("Integral(exp(-x*t^2), (t, -oo, oo)) = sqrt(1/x)", "= √π √(1/x)"),
        ("Integral(exp(-x*t), (t, 1, oo)) = 1/x", "∫₀^∞"),
        ("x^2 < 0", "x² > 0"),
        ("exp(x) = x^3 + 7", None),
    ],
)
def test_a_repair_is_offered_only_if_it_is_proved(paper, statement, repaired):
    (outcome,) = bayesproof.verify(claims=paper(f"assume x > 0\nclaim c: {statement}"))
    assert outcome.verdict == "refuted"
    assert repaired in outcome.repair["statement"] if repaired else outcome.repair is None


def cited(path, name):
    return bayesproof.show(name, claims=path).to_dict()["lemmas"]


def test_a_hint_may_cite_an_earlier_claim_or_a_lemma(paper):
    path = paper("""
claim step: Gamma(x+2) = (x+1)*Gamma(x+1)
    assume x > 0
claim later: log(Gamma(y^2+2)) = log((y^2+1)*Gamma(y^2+1))
    assume y > 3
    use step
claim swap: det(Identity(n) + A*B) = det(Identity(p) + B*A)
    assume Matrix(A, n, p) and Matrix(B, p, n)
    use sylvester
""")
    assert bayesproof.verify(claims=path)
    assert "step" in cited(path, "later") and "sylvester" in cited(path, "swap")


def test_a_false_claim_or_hint_helps_nothing(paper):
    result = bayesproof.verify(
        claims=paper("""
claim wrong: 2*x = x
claim resting: 4*x = x
    use wrong
    have 2*x = x
claim true: x + x = 2*x
    use wrong
""")
    )
    assert [outcome.verdict for outcome in result] == ["refuted", "refuted", "proved"]


def test_a_hint_that_cannot_be_proved_is_named(paper):
    text = "claim c: zeta(3) + 1 = 1 + 5/2*Sum((-1)^(k-1)/(k^3*binomial(2*k, k)), (k, 1, oo))\n    have zeta(3) = 0"
    (outcome,) = bayesproof.verify(claims=paper(text), timeout=6)
    assert outcome.verdict in ("numeric", "undecided") and outcome.record["missing"]
    assert outcome.late or "the hint on line 2" in outcome.record["missing"]


def test_assumptions_that_only_an_empty_sum_meets_prove_nothing(paper):
    text = "claim c: Sum(n[j], (j, 1, k)) = 0\n    assume n[j] > 0\n    assume n[j] < 0"
    assert bayesproof.verify(claims=paper(text))["c"].verdict == "undecided"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("claim c: x = x\n    use gama_step", "line 2, column 9: no earlier claim, lemma or rule is named gama_step"),
        ("claim c: x = x\n    use gamma_step at zz = 1", "gamma_step has no variable zz"),
        ("assume x > 0", "states nothing"),
        ("claim c: __import__('os').remove('paper.claims') = 1", "line 1, column"),
    ],
)
def test_a_bad_file_gets_one_message(run, paper, text, message):
    done = run("verify", "--claims", paper(text))
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1) and message in done.stderr


def test_lemmas_are_found_by_word_and_by_shape(run):
    found = json.loads(run("lemmas", "WOODBURY", "--json").stdout)["lemmas"]
    assert [(one["name"], one["module"]) for one in found if one["name"] == "woodbury"] == [
        ("woodbury", "derive.library.matrices")
    ]
    assert next(iter(bayesproof.lemmas("Gamma(n + 1) = n*Gamma(n)"))).name == "gamma_step"
    products = bayesproof.lemmas("det(U*V)", assume=["Matrix(U, m, m)", "Matrix(V, m, m)"])
    assert "det_product" in [one.name for one in products]
    assert not bayesproof.lemmas("no such words")


@pytest.mark.parametrize("hint", ["t = g/(1+g)", "g = t/(1-t)"])
def test_a_substitution_is_made_in_either_direction(paper, hint):
    text = f"claim c: Integral(g^(a-1)*(1+g)^(-a-1), (g, 0, oo)) = 1/a\n    assume a > 0\n    substitute {hint}"
    shown = bayesproof.show("c", claims=paper(text))
    assert shown.outcome.verdict == "proved"
    assert any("∫₀¹" in step["formula"] for step in shown.to_dict()["steps"] if "substitution" in step["reason"])


def test_the_third_paper_is_proved(data):
    result = bayesproof.verify(claims=data.parent / "liang2008.claims", jobs=1, timeout=300)
    assert result and {"bayes_factor", "bartlett", "information", "maximum", "closed_form"} <= result.outcomes.keys()
