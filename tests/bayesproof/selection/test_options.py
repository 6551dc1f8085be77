"""Priors' parameters, sets of models, probabilities, digits and ANOVA tables."""

import io
import math

import mpmath
import numpy as np
import pandas as pd
import pytest
from scipy.linalg import hadamard

from bayesproof import select
from bayesproof.errors import BadInput

FORMULA = "len ~ supp * C(dose)"
SQUARES = {"supp": "205.35", "dose": "2426.4343333333333", "both": "108.319", "error": "712.106"}  # R's aov


def table(text):
    return pd.read_csv(io.StringIO(text.format(**SQUARES)), dtype=str)


def log_bfs(result):
    return {model.name: model.log_bf for model in result.models}


@pytest.mark.parametrize(
    ("options", "density"),
    [
        (
            {"prior": "zellner-siow", "scale": "1/2"},
            lambda g: mpmath.sqrt(7.5 / mpmath.pi / g**3) * mpmath.exp(-7.5 / g),
        ),
        ({"prior": "hyper-g"}, lambda g: (1 + g) ** -1.5 / 2),
        ({"prior": "hyper-g", "a": 4, "scales": {"dose": 2}}, lambda g: (1 + g / 4) ** -2 / 4),
        ({"prior": "rouder"}, lambda g: mpmath.sqrt(2.5 / mpmath.pi / g**3) * mpmath.exp(-2.5 / g)),
    ],
)
def test_one_block_to_25_digits(options, density, teeth):
    model = select(teeth, "len ~ C(dose)", digits=25, **options)["dose"]
    with mpmath.workdps(35):
        y = teeth.len.map(lambda x: mpmath.mpf(str(x)))
        within = sum((y**2).tolist()) - sum(sum(y[teeth.dose == dose]) ** 2 / 20 for dose in (0.5, 1, 2))
        left = within / (sum((y**2).tolist()) - sum(y) ** 2 / 60)
        cuts = [0, 1, 10, 100, 1000, mpmath.inf]
        truth = mpmath.log(mpmath.quad(lambda g: (1 + g) ** 28.5 * (1 + g * left) ** -29.5 * density(g), cuts))
        assert model.value.certified and str(model.value) == mpmath.nstr(truth, 25, strip_zeros=False)
    assert abs(model.log_bf - truth) <= model.error < 1e-14


def test_two_orthogonal_blocks_to_20_digits():
    """At a = 4 the variables s = 1/(1+g) are uniform, which leaves a smooth integral over the square of their roots."""
    frame = pd.DataFrame(
        {"a": list("pppqqq") * 2, "b": list("rrrrrrssssss"), "y": [1, 3, 2, 4, 2, 5, 2, 4, 1, 6, 3, 3]}
    )
    model = select(frame, "y ~ a + b", "hyper-g", a=4, digits=20)["a + b"]
    with mpmath.workdps(26):
        a, b = mpmath.mpf(100) / 12 / 26, mpmath.mpf(4) / 12 / 26  # shares of the total sum of squares

        def integrand(v, w):
            return 4 * (v * w) ** 2 * (1 - a - b + a * v**2 + b * w**2) ** -5.5

        truth = mpmath.log(mpmath.quad(integrand, [0, 1], [0, 1], method="gauss-legendre"))
        assert model.value.certified and str(model.value) == mpmath.nstr(truth, 20, strip_zeros=False)


@pytest.mark.parametrize("prior", ["zellner-siow", "fixed", "rouder"])
@pytest.mark.parametrize("name", ["unbalanced", "slopes", "split plot"])
def test_digits_agree_with_the_definition(name, prior, generate, by_definition):
    frame, formula, random = generate(name)
    models = select(frame, formula, prior, random=random, digits=12).models
    certified = [model for model in models if model.terms and model.value is not None]
    assert certified
    for model in certified:
        assert float(model.value) == pytest.approx(by_definition(frame, model.terms, prior, random, random), abs=1e-9)


def test_overlapping_blocks_are_not_certified(teeth):
    result = select(teeth, FORMULA, "zellner-siow", digits=15)
    assert {tuple(m["terms"]) for m in result.to_dict()["models"] if not m["certified"]} == {
        ("supp", "dose", "supp:dose")
    }
    assert "Not certified: 1" in str(result)


def test_fixed_g(teeth):
    r2 = 205.35 / sum(map(float, SQUARES.values()))
    expected = 29 * math.log(8) - 29.5 * math.log(1 + 7 * (1 - r2))
    assert select(teeth, FORMULA, "fixed", g=7)["supp"].log_bf == pytest.approx(expected, abs=1e-12)


def test_a_scale_changes_its_own_term_only(teeth):
    plain, wide = (select(teeth, FORMULA, "rouder", scale=scale) for scale in (None, 1))
    mixed = select(teeth, FORMULA, "rouder", scales={"C(dose)": 1})
    assert mixed["supp"].log_bf == pytest.approx(plain["supp"].log_bf, abs=1e-8)
    assert mixed["dose"].log_bf == pytest.approx(wide["dose"].log_bf, abs=1e-8)
    assert abs(wide["dose"].log_bf - plain["dose"].log_bf) > 0.1


def test_sets_of_models(generate, teeth):
    frame = generate("three-way")[0]
    assert len(select(frame, "y ~ a * b * c", "rouder").models) == 19  # Dedekind's number 20, less the empty family
    assert len(select(teeth, FORMULA, models="all").models) == 8
    listed = select(teeth, FORMULA, models=["dose", "dose:supp + dose", "len ~ dose"])
    assert set(log_bfs(listed)) == {"(null)", "dose", "dose + supp:dose"}
    assert set(listed.inclusion) == {"dose", "supp:dose"}


@pytest.mark.parametrize(
    ("odds", "weights"), [("uniform", [1, 1, 1, 1]), ("beta-binomial", [3, 1, 1, 3]), ((1, 2), [12, 3, 2, 3])]
)
def test_probabilities(odds, weights, data):
    result = select(pd.read_csv(data / "warpbreaks.csv"), "breaks ~ wool * tension", odds=odds)
    prior = np.array([weights[len(model.terms)] for model in result.models], float)
    prior /= prior.sum()
    posterior = prior * np.exp([model.log_bf for model in result.models])
    posterior /= posterior.sum()
    assert pytest.approx(np.array([prior, posterior])) == result.to_frame()[["prior", "posterior"]].to_numpy().T
    assert list(posterior) == sorted(posterior, reverse=True)
    for term, row in result.inclusion.items():
        before, after = (p[[term in model.terms for model in result.models]].sum() for p in (prior, posterior))
        assert row[:3] == pytest.approx((before, after, math.log(after / (1 - after) * (1 - before) / before)))


def test_fifteen_orthogonal_blocks(by_definition):
    frame = pd.DataFrame(hadamard(32)[:, 1:16], columns=list("abcdefghijklmno")).astype(str)
    frame["y"] = np.random.default_rng(0).normal(size=32) + 3 * (frame.c == "1")
    result = select(frame, "y ~ .", "zellner-siow")
    assert len(result.order) == 2**15 and result.within_tolerance and result.inclusion["c"].probability > 0.999
    model = result["a + c + o"]
    assert abs(model.log_bf - by_definition(frame, model.terms, "zellner-siow")) <= model.error <= 1e-8


@pytest.mark.parametrize(
    "options", [{}, {"prior": "zellner-siow"}, {"random": "dose"}, {"keep": "supp"}, {"prior": "fixed"}]
)
def test_an_anova_table_stands_for_its_data(options, teeth):
    frame = table("term,df,SS\nsupp,1,{supp}\ndose,2,{dose}\nsupp:dose,2,{both}\nResiduals,54,{error}")
    expected = log_bfs(select(teeth, FORMULA, **options))
    assert log_bfs(select(frame, "supp * dose", anova=True, **options)) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(
    "text",
    [
        ",Df,Sum Sq,F\nsupp,1,{supp},15\nfactor(dose),2,{dose},92\n"
        "supp:factor(dose),2,{both},4\nResiduals,54,{error},NA",
        ",sum_sq,df\nC(supp),{supp},1.0\nC(dose),{dose},2.0\nC(dose):C(supp),{both},2.0\nResidual,{error},54.0",
        "Source,Type III Sum of Squares,df\nCorrected Model,2740,5\nIntercept,21236,1\nsupp,{supp},1\ndose,{dose},2\n"
        "supp * dose,{both},2\nError,{error},54\nTotal,24688,60",
        "SS,df,source\n{supp},1,supp\n{dose},2,dose\n{both},2,supp × dose\n{error},54,Within\n,59,Total",
    ],
    ids=["R", "statsmodels", "SPSS", "labels last"],
)
def test_tables_of_other_programs(text):
    result = select(table(text), FORMULA, "rouder", anova=True)
    assert result["supp * dose"].log_bf == pytest.approx(34.2950992041, abs=1e-8)


def test_a_type_three_table_needs_contrasts_that_sum_to_zero():
    """The second table is statsmodels' for the same data, with its default contrasts."""
    summed = ",sum_sq,df\nIntercept,21236.5,1\nA,{supp},1\nB,{dose},2\nAB,{both},2\nResidual,{error},54"
    for old, new in ("AB", "C(supp, Sum):C(dose, Sum)"), ("A", "C(supp, Sum)"), ("B", "C(dose, Sum)"):
        summed = summed.replace(f"\n{old},", f'\n"{new}",')
    assert select(table(summed), FORMULA, anova=True).best.log_bf == pytest.approx(34.2950992041, abs=1e-8)
    default = ",sum_sq,df\nIntercept,1750.3,1\nsupp,137.8,1\ndose,885.3,2\nsupp:dose,{both},2\nResidual,{error},54"
    with pytest.raises(BadInput, match="type III"):
        select(table(default), FORMULA, anova=True)


def test_a_rounded_total_is_accepted_and_balance_is_said_to_be_assumed():
    text = "term,df,Seq SS,Adj SS\na,1,5.1,5.1\nb,1,6.2,6.2\nError,5,4.1,4.1\nTotal,7,15.5,"
    result = select(table(text), "a + b", anova=True)
    assert "assumed to be balanced" in str(result) and "assumed to be balanced" in result.to_dict()["notes"][0]


@pytest.mark.parametrize("prior", ["rouder", "zellner-siow"])
def test_a_nested_table(prior, teeth):
    frame = table("term,df,SS\nsupp,1,{supp}\ndose(supp),4,2534.7533333333333\nError,54,{error}")
    expected = log_bfs(select(teeth, "len ~ supp / C(dose)", prior))
    assert log_bfs(select(frame, "supp / dose", prior, anova=True)) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("term,df,MS\na,1,5\nb,1,6\nError,5,4", "columns df and SS"),
        ("term,df,SS\na,1,5\nb,1,6", "no row named Residual"),
        ("term,df,SS\na,1,5\nc,1,6\nError,5,4", "no row 'b'"),
        ("term,df,SS\na,1,-5\nb,1,6\nError,5,4", "at least 0"),
        ("term,df,SS\na,1,5\nb,1,6\na,1,2\nError,4,4", "more than one row"),
        ("term,df,SS\nResiduals,3,9\na,1,5\nb,1,6\nResiduals,9,4", "repeated measures"),
        ("term,df,SS\na,1,5\nError(a),3,9\nb,1,6\nError(b),3,4\nError,3,1", "repeated measures"),
        ("Source,DF,SS,eps\na,1,5,1\nb,1,6,1\nError,5,4,", "repeated measures"),
        ("term,df,SS\na,2,5\nb,1,6\nError,13,4", "unbalanced"),
        ("term,df,SS\na,1,5\nb,1,6\nError,3,4", "unbalanced"),
        ("term,df,SS\na,1,5.1\nb,1,6.2\nError,5,4.1\nTotal,7,15.8", "add up to 15.4.*unbalanced"),
        ("term,df,SS\nCorrected Model,2,12.5\na,1,5.1\nb,1,6.2\nError,5,4.1", "add up to 11.3.*unbalanced"),
        ("term,df,SS\na,1,5\nb,1,6\nError,5,4\nTotal,11,19", "is a row missing"),
        ("term,df,Seq SS,Adj SS\na,1,5.1,5.4\nb,1,6,6\nError,5,4,4", "differ for 'a'.*unbalanced"),
        ("term,df,SS\na,1,5\nb,1,6\nError,5,0", "perfectly"),
    ],
)
def test_bad_tables(text, cause):
    with pytest.raises(BadInput, match=cause):
        select(table(text), "a + b", anova=True)
