import json
from itertools import product

import numpy as np
import pandas as pd
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import gammaln

from bayesproof import derive_design
from bayesproof.designs import NotCommuting
from bayesproof.errors import BadInput
from derive.designs.spaces import Partition, Span, rows_of
from derive.export import to_sympy
from derive.parsing import parse_expression


def indicators(frame, term):
    return pd.get_dummies(frame[term.split(":")].astype(str).agg(" ".join, axis=1)).to_numpy(float)


def projection(x):
    return x @ np.linalg.pinv(x)


def log_marginal(y, base, blocks, g):
    """From the covariance of y, with dense matrices."""
    inverse = np.linalg.inv(np.eye(len(y)) + sum(gj * projection(x) for gj, x in zip(g, blocks, strict=True)))
    gram, cross, nu = base.T @ inverse @ base, base.T @ inverse @ y, len(y) - base.shape[1]
    form = y @ inverse @ y - cross @ np.linalg.solve(gram, cross)
    return gammaln(nu / 2) - nu / 2 * np.log(np.pi * form) + np.log(np.linalg.det(inverse) / np.linalg.det(gram)) / 2


@pytest.mark.parametrize(
    ("formula", "levels", "replicates", "latin"),
    [
        ("A*B*C", {"A": 2, "B": 3, "C": 4}, 1, ()),
        ("A/B/C", {"A": 3, "B": 2, "C": 2}, 2, ()),
        ("A*B + B*C", {"A": 4, "B": 3, "C": 2}, 1, ()),
        ("A:B + B:C", {"A": 2, "B": 3, "C": 2}, 2, ()),
        ("A + B + C", {"A": 4, "B": 4, "C": 4}, 1, "ABC"),
        ("A + B + C*D + A:B", {"A": 3, "B": 3, "C": 3, "D": 2}, 2, "ABC"),
    ],
)
def test_layouts_against_dense_matrices(formula, levels, replicates, latin):
    free = [name for name in levels if not (latin and name == "C")]
    frame = pd.DataFrame(product(*(range(levels[name]) for name in free), range(replicates)), columns=[*free, "r"])
    if latin:
        frame["C"] = (frame.A + frame.B) % levels["C"]
    symbols = {name: "k" if name in latin else name.lower() for name in levels}
    counts = {symbols[name]: count for name, count in levels.items()} | {"r": replicates}
    design = derive_design(formula, levels=symbols, latin=list(latin))
    random = np.random.default_rng(0)
    y, g = random.integers(0, 30, len(frame)), random.integers(1, 9, len(design.names))
    truth = log_marginal(y, np.ones((len(y), 1)), [indicators(frame, name) for name in design.names], g)

    assert design(g, y, **counts) == pytest.approx(truth, rel=1e-11)
    at_numbers = derive_design(formula, levels=levels, replicates=replicates, latin=list(latin))
    assert float(at_numbers(dict(zip(design.names, g, strict=True)), y, digits=20)) == pytest.approx(truth, rel=1e-11)
    squares, sse = design.found.sums_of_squares(y.tolist(), design._sizes(counts))
    printed = parse_expression(design.to_dict()["marginal"]["expression"])
    for formula in (design.marginal, printed):
        value = to_sympy(formula, g=g.tolist(), SS=squares, SSE=sse, **counts)
        assert float(sympy.log(value).evalf(20)) == pytest.approx(truth, rel=1e-11)


def test_the_ranks_of_a_split_plot():
    design = derive_design("block*A + A*B", levels={"block": "r", "A": "a", "B": "b"}, replicates=1)
    r, a, b = sympy.symbols("r a b")
    textbook = {"block": r - 1, "A": a - 1, "B": b - 1, "block:A": (r - 1) * (a - 1), "A:B": (a - 1) * (b - 1)}
    assert {s.name: sympy.factor(to_sympy(s.rank)) for s in design.strata} == textbook
    assert sympy.factor(to_sympy(design.found.residual_rank)) == a * (r - 1) * (b - 1)
    assert [verdict for _, verdict, _ in design.verdicts()] == ["proved", "exact", "exact"] and design.found.only_there


def test_a_wrong_count_is_caught_on_the_rows(monkeypatch):
    monkeypatch.setattr(
        "derive.designs.layouts.Cells.meet",
        lambda self, other: min(self, other, key=lambda c: (len(c.factors), sorted(c.factors))),
    )
    with pytest.raises(BadInput, match="fail their check"):
        derive_design("A + B")


def test_matrices_with_a_base_that_a_block_overlaps():
    base = np.array([[1, 0], [1, 0], [1, 0], [0, 1], [0, 1], [0, 1]])
    blocks = {"slopes": np.hstack([base[:, :1], base * [[-1], [0], [1], [-1], [0], [1]]]), "x": [-1, 0, 1, 0, 0, 0]}
    y = np.array([3, 1, 4, 1, 5, 9])
    truth = log_marginal(y, base, [np.reshape(x, (6, -1)) for x in blocks.values()], [2, 5])
    assert derive_design(blocks=blocks, base=base)([2, 5], y) == pytest.approx(truth, rel=1e-12)


def test_data_with_proportional_counts_and_a_covariate():
    frame = pd.DataFrame({"A": list("ppqqqq") * 2, "B": list("uuuuuuvvvvvv"), "x": [4, 6, 3, 7, 5, 5] * 2})
    frame["y"] = [2, 7, 1, 8, 2, 8, 1, 8, 2, 8, 4, 5]
    blocks = [indicators(frame, "A"), indicators(frame, "B"), frame[["x"]].to_numpy() - 5.0]
    for formula, used in (("y ~ A + B", blocks[:2]), ("y ~ A + B + x", blocks)):
        g = [1, 2, 3][: len(used)]
        truth = log_marginal(frame.y.to_numpy(), np.ones((12, 1)), used, g)
        assert derive_design(formula, data=frame)(g) == pytest.approx(truth, rel=1e-12)


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2)), min_size=1, max_size=6))
def test_two_factors_commute_just_when_their_projections_do(rows):
    a, b = (Partition(labels) for labels in zip(*rows, strict=True))
    p, q = (projection(np.array(factor.columns()).T) for factor in (a, b))
    expected = round(np.trace(p @ q)) if np.allclose(p @ q, q @ p) else None
    for meet in (a.meet(b), Span.of(rows_of(a.columns())).meet(Span.of(rows_of(b.columns())))):
        assert (meet and meet.dimension) == expected


def test_projections_that_do_not_commute_are_named():
    with pytest.raises(NotCommuting, match="projections of A and B") as failure:
        derive_design(
            "A + B + C", data=pd.DataFrame({"A": list("pppqq") * 2, "B": list("uuvuv") * 2, "C": list("sssssttttt")})
        )
    assert failure.value.pairs == [("A", "B")] and "Data: 10 rows" in failure.value.__notes__[0]
    with pytest.raises(NotCommuting, match="the base and x"):
        derive_design(blocks={"x": [1, 1]}, base=[1, 0])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "just one"),
        ({"formula": "A", "levels": {"Z": 2}}, "not in the formula"),
        ({"formula": "A", "levels": {"A": 1}}, "from 2"),
        ({"formula": "A", "levels": {"A": "g"}}, "a name other than"),
        ({"formula": "A + B + C", "latin": "ABC", "levels": {"A": 3, "B": 4}}, "same number"),
        ({"formula": "A*B*C*D*E*F*G*H"}, "the limit is"),
        ({"blocks": {"x": [[1, 2], [2, 4], [0, 0]]}}, "linearly dependent"),
        ({"blocks": {"x": [[1, 2], [2]]}}, "a row of one length"),
        ({"blocks": {"x": [1, -1], "z": [1, 0, -1]}}, "3 rows"),
        ({"blocks": {"x": [1, float("nan")]}}, "finite"),
    ],
)
def test_bad_designs(arguments, message):
    with pytest.raises(BadInput, match=message):
        derive_design(**arguments)


def test_the_command(run, tmp_path):
    result = json.loads(run("derive", "design", "y ~ A*B", "--levels", "A=3,B=4", "--replicates", 2, "--json").stdout)
    assert [s["rank"] for s in result["strata"]] + [result["residual"]["rank"]] == [2, 3, 6, 12]
    file = tmp_path / "design.json"
    file.write_text('{"blocks": {"x": [0.1, 0.2, -0.3], "z": ["1/2", "-1/2", 0]}}')
    done = run("derive", "design", "--matrices", file, "--json")
    assert (done.returncode, json.loads(done.stdout)["not_commuting"]) == (3, [["x", "z"]])
    file.write_text("1,2\n3,4\n")
    assert run("derive", "design", "--matrices", file).returncode == 2


@pytest.mark.parametrize("formula", ["y ~ A/B + C", "y ~ A:B + C(C) + A", "`A`*B + C"])
def test_a_response_is_read_in_the_order_of_the_formula(formula):
    frame = pd.DataFrame(product("ab", "pq", "uvw"), columns=list("ABC"))
    y = np.array([1, 5, 9, 2, 6, 11, 4, 7, 13, 3, 9, 15])
    design = derive_design(formula, levels={"C": 3, "A": 2, "B": 2}, replicates=1)
    g = [1, 30, 2, 5][: len(design.names)]
    truth = log_marginal(y, np.ones((12, 1)), [indicators(frame, name) for name in design.names], g)
    assert design(g, y) == pytest.approx(truth, rel=1e-11)
    assert "through A, B, C, then the replicates" in str(design)


@pytest.mark.parametrize("name", ["g_1", "g2", "SS_1", "Gamma", "oo"])
def test_a_count_cannot_look_like_a_symbol_of_the_result(name):
    with pytest.raises(BadInput, match=f"a name other than {name}"):
        derive_design("A + B", levels={"A": name})
