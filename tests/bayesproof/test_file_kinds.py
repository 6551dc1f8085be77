"""Summary rows, missing codes, wide files, other programs' formats and their ANOVA tables."""

import json
import re

import numpy as np
import pandas as pd
import pytest

from bayesproof import select
from bayesproof.errors import BadInput
from bayesproof.files import read_columns, read_data

HEADER = "id,group,site,y\n"
CONTROL = "1,ctrl,N,4.17\n2,ctrl,S,5.58\n3,ctrl,N,5.18\n4,ctrl,S,6.11\n"  # sum 21.04, mean 5.26
TREATED = "5,trt,N,7.61\n6,trt,S,8.17\n7,trt,N,7.53\n8,trt,S,9.33\n"  # sum 32.64, mean 8.16
CLEAN = HEADER + CONTROL + TREATED


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "data.csv").write_text(text, encoding="utf-8")
        return tmp_path / "data.csv"

    return save


def values(path, **options):
    return read_columns(read_data(path, **options), {"y": "numbers"}).numbers["y"].values.tolist()


@pytest.mark.parametrize(
    ("text", "row"),
    [
        (CLEAN + "Total,,,53.68\n", 10),
        (CLEAN + ",,Yhteensä,53.68\n", 10),
        (CLEAN + ",,,53.68\n", 10),
        (CLEAN + "9,trt,S,53.68\n", 10),
        (CLEAN + "9,trt,Kaikki,55\n", 10),
        (CLEAN + "9,Hajonta,,1.6\n", 10),
        (CLEAN + ",N,,8\n", 10),
        (CLEAN + ",Keskiarvo,,6.71\n", 10),
        (CLEAN + ",SD,,1.7\n,Mean,,6.7\n", 10),
        (CLEAN + "9,ctrl mean,N,5.3\n10,trt mean,N,8.2\n", 10),
        (CLEAN + "Median,ctrl,N,5.38\nMedian,trt,N,7.89\n", 10),
        (HEADER + CONTROL + ",ctrl,,5.26\n" + TREATED + ",trt,,8.16\n", 6),
        (HEADER + CONTROL + "0,ka.,N,5.26\n" + TREATED + "0,ka.,N,8.16\n", 6),
        (HEADER + CONTROL + "0,Subtotal,N,21\n" + TREATED, 6),
        (HEADER + "0,all,N,53.68\n" + CONTROL + TREATED, 2),
        ("y\n4.17\n5.58\n5.18\n6.11\n21.04\n", 6),
    ],
)
def test_a_summary_row_is_refused_under_any_label(saved, text, row):
    with pytest.raises(BadInput, match=f"row {row}: .* looks like a summary.*'all rows'"):
        values(saved(text))
    assert len(values(saved(text), all_rows=True)) == text.count("\n") - 1


def test_a_summary_row_that_is_incomplete_is_only_dropped(saved):
    columns = read_columns(read_data(saved(CLEAN + "Total,,,53.68\n")), {"y": "numbers", "group": "factor"})
    assert columns.dropped.tolist() == [10]


@pytest.mark.parametrize("levels", [("Poor", "Average", "Good"), ("Partial", "Total"), ("N", "SD", "SE", "Max")])
def test_levels_named_like_summaries_are_data(levels):
    random = np.random.default_rng(1)
    for trial in range(30):
        labels = np.repeat(levels, random.integers(3, 9, len(levels)))
        frame = pd.DataFrame({"a": random.permutation(labels) if trial % 2 else labels})
        frame["y"] = random.normal(5, 1, len(frame)).round(trial % 3)
        assert len(read_columns(frame, {"y": "numbers", "a": "factor"}).rows) == len(frame)


def test_a_missing_code_is_pointed_out_and_can_be_named(saved, run):
    path = saved(CLEAN.replace("5.58", "-999.0").replace("4,ctrl", "99,ctrl"))
    assert "-999 in the column 'y'" in read_columns(read_data(path), {"y": "numbers"}).remarks[0]
    assert read_columns(read_data(path, missing=-999), {"y": "numbers"}).remarks == []
    assert values(path, missing=[-999, "id=99"]) == values(path, missing={"Y": -999}) == [4.17, 5.18, *values(path)[3:]]
    assert len(values(path, missing="id=-999")) == 8
    result = run("contrast", path, "y ~ group", "--weights", "ctrl=-1,trt=1", "--missing", "-999", "--json")
    assert json.loads(result.stdout)["data"]["dropped_rows"] == 1


@pytest.mark.parametrize(("cells", "code"), [([1, 5, 3, 9], 9), ([1, 5, 8, 9], None), ([20, 60, 80, 99], None)])
def test_only_a_far_value_is_suspected(cells, code):
    assert read_columns(pd.DataFrame({"y": cells}), {"y": "numbers"}).numbers["y"].suspected_code == code


def test_numbers_with_a_unit_are_no_factor():
    ages = pd.DataFrame({"age": [f"{20 + row % 15} y" for row in range(60)], "dose": ["5 mg", "10 mg", "20 mg"] * 20})
    with pytest.raises(BadInput, match="numbers with a unit, such as '20 y'"):
        read_columns(ages, {"age": "either"})
    factors = read_columns(ages, {"age": "factor", "dose": "either"}).factors
    assert [len(factor.levels) for factor in factors.values()] == [15, 3]


WIDE = "sex,rt_a1_left,rt_a1_right,rt_a2_left,rt_a2_right\nf,1.5,2,3,4\nm,5,6,NA,8\nf,9,11,10,12\n"


def test_wide_columns_are_stacked(saved):
    long = read_data(saved(WIDE), wide="y=rt_a1_left..rt_a2_right", within="a, side")
    assert long.loc[3, ["sex", "id", "a", "side", "y"]].to_numpy().tolist() == [
        ["m", 3, "a1", "left", "5"],
        ["m", 3, "a1", "right", "6"],
        ["m", 3, "a2", "left", "NA"],
        ["m", 3, "a2", "right", "8"],
    ]
    pairs = read_data(saved(WIDE), wide={"y": ["rt_a2_left", "RT_a1_left"]})
    assert pairs.loc[2, ["condition", "y"]].to_numpy().tolist() == [["rt_a2_left", "3"], ["rt_a1_left", "1.5"]]
    assert len(read_columns(pairs, {"y": "numbers", "id": "factor"}).rows) == 5
    with pytest.raises(BadInput, match="add random='id'"):
        read_columns(pairs, {"y": "numbers", "condition": "factor", "sex": "factor"})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"wide": "rt_a1_left,rt_a2_left"}, "names the response and its columns"),
        ({"wide": "y=rt_a1_left"}, "two or more different columns"),
        ({"wide": "sex=rt_a1_left,rt_a2_left"}, "'sex' is not one"),
        ({"wide": "y=rt_a1_left,rt_a2_lfet"}, "did you mean 'rt_a2_left'"),
        ({"wide": "y=rt_a1_left,rt_a2_left", "within": "a,b"}, "do not each give a level of 'a', 'b'"),
        ({"within": "a"}, "name those with wide="),
    ],
)
def test_wide_options_are_checked(saved, options, message):
    with pytest.raises(BadInput, match=re.escape(message)):
        read_data(saved(WIDE), **options)


def test_a_wide_files_mean_row_is_refused(saved):
    with pytest.raises(BadInput, match="row 5: 'Mean' looks like a summary"):
        read_data(saved(WIDE + "Mean,5.2,6.3,6.5,8\n"), wide="y=rt_a1_left..rt_a2_right")


CODED = pd.DataFrame({"y": [4.17, 5.58, -9, 7.61], "group": [1, 1, 2, 2], "mood": [1, 2, 2, 1]})
LABELS = {"group": {1: "ctrl", 2: "trt"}, "mood": {1: "low", 2: "high"}}


def assert_decoded(frame):
    columns = read_columns(frame, {"y": "either", "group": "either"})
    assert list(map(str, columns.numbers["y"].fractions())) == ["417/100", "279/50", "761/100"]
    assert (columns.factors["group"].levels, columns.dropped.tolist()) == (("ctrl", "trt"), [3])


def test_spss_labels_and_missing_values(tmp_path):
    write = pytest.importorskip("pyreadstat").write_sav
    write(CODED, str(tmp_path / "data.sav"), variable_value_labels=LABELS, missing_ranges={"y": [-9]})
    frame = read_data(tmp_path / "data.sav")
    assert_decoded(frame)
    assert read_columns(frame, {"mood": "numbers"}).numbers["mood"].values.tolist() == [1, 2, 2, 1]


def test_stata_floats_are_their_decimals(tmp_path):
    pytest.importorskip("pyreadstat")
    CODED.astype({"y": "float32"}).to_stata(tmp_path / "data.dta", value_labels=LABELS, write_index=False)
    assert_decoded(read_data(tmp_path / "data.dta", missing=-9))


def test_r_files(tmp_path):
    rdata = pytest.importorskip("rdata")
    frame = pd.DataFrame({"y": [4.17, 5.58, np.nan, 7.61], "group": pd.Categorical(["ctrl", "ctrl", "trt", "trt"])})
    rdata.write_rds(tmp_path / "data.rds", frame)
    assert_decoded(read_data(tmp_path / "data.rds"))
    rdata.write_rda(tmp_path / "data.RData", {"old": frame[:2], "new": frame})
    assert_decoded(read_data(tmp_path / "data.RData", sheet="new"))
    with pytest.raises(BadInput, match="'old', 'new'; choose with sheet="):
        read_data(tmp_path / "data.RData")


def test_parquet(tmp_path):
    pytest.importorskip("pyarrow")
    CODED.assign(group=["ctrl", "ctrl", "trt", "trt"]).set_index("group").to_parquet(tmp_path / "data.parquet")
    assert_decoded(read_data(tmp_path / "data.parquet", missing=-9))


@pytest.mark.parametrize("suffix", ["sav", "dta", "rds", "parquet"])
def test_a_damaged_file_is_refused(tmp_path, suffix):
    (tmp_path / f"data.{suffix}").write_text(CLEAN)
    with pytest.raises(BadInput, match=r"not a readable|bayesproof\[formats\]"):
        read_data(tmp_path / f"data.{suffix}")


TABLES = {
    "R, printed": """> summary(aov(len ~ supp * factor(dose), df))
                  Df Sum Sq Mean Sq F value   Pr(>F)
supp               1  205.4   205.4  15.572 0.000231 ***
factor(dose)       2 2426.4  1213.2  92.000  < 2e-16 ***
supp:factor(dose)  2  108.3    54.2   4.107 0.021860 *
Residuals         54  712.1    13.2
---
Signif. codes:  0 ‘***’ 0.001 ‘**’ 0.01 ‘*’ 0.05 ‘.’ 0.1 ‘ ’ 1
""",
    "car, printed": "Response: len\n  Sum Sq Df F value\nsupp 205.4 1 15.6\ndose 2426.4 2 92\nsupp:dose 108.3 2 4.1\n"
    "Residuals 712.1 54\n",
    "Stata": """      Source | Partial SS     df         MS        F    Prob>F
  -----------+----------------------------------------------
       Model |     2740.1      5     548.02    41.56  0.0000
             |
        supp |      205.4      1      205.4    15.57  0.0002
        dose |     2426.4      2     1213.2    92.00  0.0000
   supp#dose |      108.3      2      54.15     4.11  0.0219
    Residual |      712.1     54     13.187
       Total |     3452.2     59     58.512
""",
    "write.csv": '"","Df","Sum Sq"\n"supp",1,205.4\n"dose",2,2426.4\n"supp:dose",2,108.3\n"Residuals",54,712.1\n',
    "write.table": '"Df" "Sum Sq"\n"supp" 1 205.4\n"dose" 2 2426.4\n"supp:dose" 2 108.3\n"Residuals" 54 712.1\n',
    "statsmodels": ',sum_sq,df\nsupp,205.4,1.0\n"C(dose, Sum)",2426.4,2.0\n"supp:C(dose, Sum)",108.3,2.0\n'
    "Residual,712.1,54.0\n",
    "pingouin": ",Source,SS,DF\n0,supp,205.4,1\n1,dose,2426.4,2\n2,supp * dose,108.3,2\n3,Residual,712.1,54\n",
    "JASP": "Cases,Sum of Squares,df,p\nSupp,205.4,1,< .001\nDose,2426.4,2,< .001\nSupp ✻ Dose,108.3,2,0.022\n"
    "Residuals,712.1,54,\nNote. Type III Sum of Squares\n",
    "SPSS": "Tests of Between-Subjects Effects\nDependent Variable: len\nSource;Type III Sum of Squares;df\n"
    "Corrected Model;2740,1a;5\nIntercept;21236,5;1\nsupp;205,4;1\ndose;2426,4;2\nsupp * dose;108,3;2\n"
    "Error;712,1;54\nTotal;24688,7;60\nCorrected Total;3452,2;59\na. R Squared = ,794\n",
}


def log_bfs(frame, formula):
    return [model["log_bf"] for model in select(frame, formula, "zellner-siow", anova=True).to_dict()["models"]]


@pytest.mark.parametrize("program", TABLES)
def test_anova_tables_as_programs_save_them(saved, program):
    terms = ["supp", "dose", "supp:dose", "Residuals"]
    typed = pd.DataFrame({"term": terms, "df": [1, 2, 2, 54], "SS": [205.4, 2426.4, 108.3, 712.1]})
    assert log_bfs(read_data(saved(TABLES[program])), "supp * dose") == log_bfs(typed, "supp * dose")


def test_a_one_way_table_need_not_name_its_factor(saved):
    path = saved(",Sum of Squares,df\nBetween Groups,3.766,2\nWithin Groups,10.492,27\nTotal,14.258,29\n")
    typed = pd.DataFrame({"term": ["group", "Error"], "df": [2, 27], "SS": [3.766, 10.492]})
    assert log_bfs(read_data(path), "group") == log_bfs(typed, "group")


PEOPLE = pd.DataFrame(
    {
        "id": [f"p{i}" for i in range(12)],
        "g": np.repeat(list("abc"), 4),
        "x": [31, 58, 44, 23, 67, 39, 52, 28, 61, 35, 47, 70],
        "y": [48.2, 61.7, 39.4, 55.1, 42.8, 66.3, 51.9, 36.5, 58.6, 45.3, 63.2, 49.7],
    }
)


@pytest.mark.parametrize("statistic", ["sum", "mean"])
def test_subtotals_are_known_by_their_values(statistic):
    parts = []
    for level, rows in PEOPLE.groupby("g"):
        parts += [rows, pd.DataFrame([{"id": f"{level} together", "g": level, **rows[["x", "y"]].agg(statistic)}])]
    with pytest.raises(BadInput, match="row 4: it looks like a summary"):
        select(pd.concat(parts, ignore_index=True), "y ~ x")


@pytest.mark.parametrize(
    ("columns", "statistics"),
    [(["x", "y"], ["mean", "std"]), (list(PEOPLE), ["median"]), (list(PEOPLE), ["min", "max"])],
)
def test_rows_at_the_foot_are_known_by_their_values(columns, statistics):
    foot = PEOPLE[["x", "y"]].agg(statistics).round(2)
    with pytest.raises(BadInput, match="row 12: it looks like a summary"):
        select(pd.concat([PEOPLE[columns], foot], ignore_index=True), "y ~ x")


def test_a_dose_that_is_the_sum_of_those_before_it_is_data():
    frame = PEOPLE.assign(g=np.repeat(list("abcd"), 3), x=[10_000, 20_000, 30_000] * 4)
    assert select(frame, "y ~ x").to_dict()["data"]["rows"] == 12
