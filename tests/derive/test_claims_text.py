import random
from pathlib import Path

import pytest

from bayesproof.errors import BadInput
from derive.claims_text import parse_claims, read_claims
from derive.kernel.definitions import unfolded
from derive.language import Eq, ForAll, From, Lambda, Range, families, variables
from derive.parsing import ParseError, parse_expression

a, g, k, n, p, R2 = variables("a g k n p R2")
(x,) = families("x")
PAPER = """\
# Liang and others (2008)
assume n > p + 1
assume z > 0  # it bears on no claim
let B(g) = (1+g)^((n-1-p)/2) * (1 + g*(1-R2))^(-(n-1)/2)
density prior(g | a) = (a-2)/2 * (1+g)^(-a/2) on (0, oo)
    assume a > 2

claim bartlett: Limit(B(g), g, oo) = 0
    assume 0 <= R2 < 1
    assume p >= 1

assume p < 10
claim information: Limit(B(g), R2, 1) = (1+g)^((n-1-p)/2)
    title The information paradox
    equation (7)

claim factor: E(B(g), g ~ prior(a))
      = (a-2)/2 * Integral((1-t)^((p+a)/2-2) * (1-R2*t)^(-(n-1)/2), (t, 0, 1))

      < 100
    substitute t = g/(1+g)
    use bartlett, normal_mass
    use information at g = 2
    have 0 < p < n

let mean = Sum(x[i], (i, 1, k))/k
let r[i] = x[i] - mean
claim residuals: Sum(r[l], (l, 1, k)) = 0
    assume x[j] > 0
density halves(k) = 2^-k on {1, 2, ...}
assume Matrix(X, n, p)
let H = X*inv(X.T*X)*X.T
claim hat: H*H = H
"""


@pytest.fixture(scope="module")
def claims():
    return {claim.name: claim for claim in parse_claims(PAPER).claims}


def test_shared_assumptions_hold_from_where_they_stand(claims):
    assert claims["bartlett"].identity.hypotheses == (n > p + 1, R2 >= 0, R2 < 1, p >= 1)
    assert claims["information"].identity.hypotheses == (n > p + 1, p < 10)


def test_titles_and_numbers(claims):
    assert parse_claims(PAPER).title == "Liang and others (2008)"
    assert (claims["information"].title, claims["information"].equation) == ("The information paradox", "7")
    assert claims["information"].place.line == 13


def test_a_limit_binds_the_variables_inside_a_definition(claims):
    limit = claims["information"].identity.statement.args[0]
    assert R2 not in limit.free
    assert unfolded(limit.args[1][a]) is parse_expression("(1+g)^((n-1-p)/2) * (1 + g*(1-a))^(-(n-1)/2)")


def test_a_chain_has_a_link_for_each_sign(claims):
    first, second = claims["factor"].links
    assert first.statement.args[1] is second.statement.args[0] and second.statement.op == "lt"
    assert first.constraints == second.constraints == (a > 2,)
    assert claims["bartlett"].links == (claims["bartlett"].identity,)


def test_hints(claims):
    substitution, earlier, lemma, instance, fact = claims["factor"].hints
    assert (substitution.variable, substitution.function) == ("t", Lambda(lambda g: g / (1 + g)))
    assert (earlier.claim, lemma.claim, lemma.name) == (claims["bartlett"], None, "normal_mass")
    assert instance.values == (("g", parse_expression("2")),) and fact.links == (p > 0, p < n)
    assert str(lemma.place.error("no such lemma")) == "the claims, line 22, column 19: no such lemma"


def test_assumptions_and_names_reach_inside_definitions(claims):
    identity = claims["residuals"].identity
    assert ForAll(Range(1, k), lambda j: x[j] > 0) in identity.hypotheses
    page = identity.page(unfold=True)
    assert page.write(identity.statement) == "Σ_{l=1}^k rₗ = 0"
    assert page.definitions(identity.statement) == ["rᵢ = xᵢ − mean", "mean = (Σ_{i=1}^k xᵢ)/k"]
    H = claims["hat"].identity.statement.args[1]
    assert claims["hat"].identity.statement is Eq(H @ H, H) and H.shape == (n, n)


def test_an_expression_can_be_read_beside_the_text():
    quantity = parse_claims(PAPER).quantity("E(B(k), k ~ halves)", ("R2 > 0",))
    assert quantity.statement.args[0] is From(1) and {n > p + 1, R2 > 0} <= set(quantity.hypotheses)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("asume x > 0", "line 1, column 1: a line starts with assume"),
        ("claim a: x = # why\n   1 + foo(2)", "line 2, column 8: foo is not a function"),
        ("\nassume x >> 0", "line 2, column 11"),
        ("claim x = 1", "a name, a colon"),
        ("claim a: 1 = 1\nclaim a: 2 = 2", "line 2.*already a claim named a, on line 1"),
        ("claim a: 1 = 1\n  use b\nclaim b: 2 = 2", "line 2, column 7: .*not earlier"),
        ("claim a: 1 = 1\n  use a", "not earlier"),
        ("claim a: 1 = 1\nhave 1 = 1", "indent it"),
        ("let y = 1\n  assume y > 0", "line 2, column 3: .*at the margin"),
        ("let f(x) = x\nclaim a: f(1, 2) = 1", "line 2, column 10: f takes 1 argument"),
        ("let y = y + 1", "in terms of y"),
        ("let y = 1\nlet y = 2", "defined twice"),
        ("assume y > 0\nlet y = -1", "line 2.*define it before"),
        ("let y = 2*X\nassume Matrix(X, n, n)\nclaim a: y = 1", "declare the matrix before"),
        ("density f(x) = 1", "its support"),
        ("density f(x) = 1 on (0, x)", "cannot hold x"),
        ("claim a: n[1] = 1\n  assume n > 0", r"line 1.*the identity has n\[j\]"),
        ("claim a: 1 = 1\n  substitute t = u*v", "one variable of integration"),
        ("import os", "a line starts with"),
        ("let f0(x) = x + x\n" + "".join(f"let f{i + 1}(x) = f{i}(f{i}(x))\n" for i in range(30)), "too (long|deeply)"),
        ("#" * 1_000_001, "too long"),
    ],
    ids=lambda value: value[:30],
)
def test_refusals_name_the_cause_and_the_place(text, message):
    with pytest.raises(BadInput, match=message):
        parse_claims(text)


def test_files_as_editors_save_them(tmp_path, claims):
    path = tmp_path / "paper.claims"
    path.write_bytes(PAPER.replace("    ", "\t").replace("\n", "  \r\n").encode("utf-8-sig"))
    assert [str(c.identity.hypotheses) for c in read_claims(path).claims] == [
        str(c.identity.hypotheses) for c in claims.values()
    ]
    path.write_bytes(PAPER.encode("utf-16"))
    with pytest.raises(BadInput, match="not UTF-8"):
        read_claims(path)


def test_a_damaged_text_is_read_or_refused(seeds=range(30)):
    for seed in seeds:
        rng = random.Random(seed)
        start, other = rng.randrange(len(PAPER)), rng.randrange(len(PAPER))
        text = PAPER[:start] + PAPER[other : other + rng.randrange(8)] + PAPER[start + rng.randrange(12) :]
        try:
            assert all(claim.links for claim in parse_claims(text).claims)
        except ParseError as error:
            assert 1 <= error.line <= text.count("\n") + 1 and "\n" not in str(error)


def test_the_example_in_the_docs_is_read():
    page = (Path(__file__).parents[2] / "docs/reference/claims_text.md").read_text(encoding="utf-8")
    paper = parse_claims(page.split("```text\n")[1].split("```")[0])
    assert [(claim.name, len(claim.links)) for claim in paper.claims] == [("bartlett", 1), ("hyper_g", 2)]
