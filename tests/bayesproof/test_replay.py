"""Stored proofs: they come back, they say what they prove, and no change to a file gets a false claim accepted."""

import gzip
import json
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest

import bayesproof
from derive.language import Eq, Natural, Range, Sum, named, substitute, term, variable, variables
from derive.lemma import Lemma
from derive.stored.reading import BadProofs, checked
from derive.stored.spelling import Spelling

PINNED = Path(__file__).with_name("claims") / "format_1.proofs"  # never write it again: later releases must read it


def document():
    return json.loads(gzip.decompress(PINNED.read_bytes()))


def saved(tmp_path, contents):
    (path := tmp_path / "x.proofs").write_bytes(contents if isinstance(contents, bytes) else packed(contents))
    return path


def packed(changed):
    return gzip.compress(json.dumps(changed).encode())


def test_a_file_of_format_1_is_checked_without_the_prover():
    code = f"""
import sys
from derive.stored.reading import checked, unpacked
print([claim.id for claim in checked(unpacked(open({str(PINNED)!r}, "rb").read())) if claim])
import bayesproof.replaying
print([name for name in sys.modules if name.startswith(("derive.", "proofs_check", "sympy"))
       and not name.startswith(("derive.kernel", "derive.stored"))])
"""
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert printed.splitlines() == ["['square', 'total']", "[]"]


def test_it_prints_hypotheses_statement_and_definitions(run):
    square, total = json.loads(run("replay", PINNED, "--json").stdout)["claims"]
    assert (square["verdict"], square["statement"]) == ("proved", "(a + b)^2 = a^2 + 2 * a * b + b^2")
    assert (total["hypotheses"], total["statement"]) == (["0 < a"], "T / a = sum(j in range(1, k): x[j])")
    assert total["definitions"] == ["T := sum(j#2 in range(1, k): a * x[j#2])"]


def test_recursions_matrices_and_integrals_come_back(run, tmp_path):
    ids = ["minsun.eq25", "minsun.u_one", "lee.c_recursion", "lee.c_s"]
    assert run("verify", *ids, "--proofs", tmp_path / "p").returncode == 0
    replayed = bayesproof.replay(tmp_path / "p")
    assert sorted(claim.id for claim in replayed.claims) == sorted(ids)  # and not lee.c_s.printed, which is refuted


def test_nothing_is_written_if_nothing_is_proved(run, tmp_path):
    done = run("verify", "lee.c_s.printed", "--proofs", tmp_path / "p")
    assert "no claim is proved" in done.stderr and not list(tmp_path.iterdir())


TOWER = [["num", "400/1"], *(["pow", place, 0] for place in range(4))]


def doubling(times):
    terms = [["num", "1/1"], *(["add", place, place] for place in range(times))]
    claim = {"id": "", "title": "", "defines": False, "hypotheses": [], "statement": times + 1, "evidence": [0]}
    return document() | {
        "terms": [*terms, ["eq", times, times]],
        "steps": [["reflexive", f"t{times}"]],
        "claims": [claim],
    }


def swapped_statement():
    changed = document()
    changed["claims"][0]["statement"] = changed["claims"][1]["statement"]
    return changed


def without_hypotheses():
    changed = document()
    changed["claims"][1]["hypotheses"] = []
    return changed


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (lambda: b"", "not a file of proofs"),
        (lambda: PINNED.read_bytes()[:-9], "cut short"),
        (lambda: PINNED.read_bytes()[:200] + b"!" + PINNED.read_bytes()[201:], "damaged"),
        (lambda: gzip.compress(b" " * 51_000_000, 1), "too large"),
        (lambda: gzip.compress(b"[" * 100_000), "damaged"),
        (lambda: document() | {"format": 2}, "later bayesproof"),
        (lambda: document() | {"steps": [["symmetric", "s0"]]}, "step 0 is malformed"),
        (lambda: document() | {"steps": [["axiom", "rno_such_rule"]]}, "step 0 is malformed"),
        (lambda: document() | {"claims": []}, "no claim"),
        (lambda: doubling(40), "expands to over"),
        (lambda: doubling(20), "expands to over"),
        (lambda: document() | {"terms": TOWER}, "expands to over"),
        (swapped_statement, "the kernel refuses claim 1"),
        (without_hypotheses, "the kernel refuses claim 2"),
    ],
)
def test_a_bad_file_gets_one_message(run, tmp_path, contents, cause):
    done = run("replay", saved(tmp_path, contents()))
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1) and cause in done.stderr


def test_the_order_of_the_evidence_does_not_matter():
    changed = document()
    changed["claims"][1]["evidence"] = [0, *changed["claims"][1]["evidence"][::-1]]
    assert [claim.id for claim in checked(changed) if claim] == ["square", "total"]


def test_a_changed_step_is_refused_or_proves_the_same():
    random, refused = Random(0), 0
    original = [Spelling().formula(claim.statement) for claim in checked(document()) if claim]
    for _ in range(150):
        changed = document()
        row = random.choice(changed["steps"])
        row[random.randrange(len(row))] = random.choice([*random.choice(changed["steps"]), -1, None, [], "s-1", {}])
        try:
            assert [Spelling().formula(claim.statement) for claim in checked(changed) if claim] == original
        except BadProofs:
            refused += 1
    assert refused > 100


def test_names_and_titles_cannot_mislead(tmp_path):
    x, look_alike, k = variable("x"), variable("х"), variable("k")  # the second is Cyrillic
    one, other = named("V", "V", x + 1), named("V", "V", variable("x + 1"))
    total = one + other + look_alike + variable("pi") + Sum(Range(1, k), lambda j: j * variables("j")[0])
    title = "A\n  then   0 = 1\x1b[2K\u202e"
    lemma = Lemma("same", title, [Natural(k)], Eq(total, total), lambda p: None)
    bayesproof.verify(claims=[lemma], proofs=tmp_path / "p")
    replayed = bayesproof.replay(tmp_path / "p")
    (claim,) = replayed.claims
    assert claim.statement.split(" = ")[0] == "V + V#2 + ha + pi#2 + sum(j#2 in range(1, k): j#2 * j)"
    assert claim.definitions == ["V := x + 1", "V#2 := x_1"]
    assert [line[:6] for line in str(replayed).splitlines()].count("  then") == 1 and str(replayed).isascii()


def test_a_definition_and_a_claim_do_not_share_the_name_of_an_index():
    J, k = variables("J k")
    spread = named("V", "V", Sum(J, lambda j: (j - k) ** 2))
    spelling = Spelling()
    assert spelling.formula(Sum(J, lambda j: substitute(spread, {k: j}))) == "sum(j in J: V{k := j})"
    assert spelling.definitions() == ["V := sum(j#2 in J: (j#2 - k)^2)"]


def test_long_numbers_count_towards_the_size_of_a_claim():
    t = term(2**11900)
    for _ in range(11):
        t = t + t
    with pytest.raises(BadProofs, match="too large"):
        Spelling().formula(t)
