import json

import pytest

from bayesproof import select

FORMULA = "len ~ supp * C(dose)"


def test_json(run, data):
    result = run("select", data / "sleep.csv", "extra ~ C(group)", "--prior", "rouder", "--random", "ID", "--json")
    printed = json.loads(result.stdout)
    best, null = printed["models"]
    assert (result.returncode, best["terms"], null["terms"], printed["random"]) == (0, ["group"], [], ["ID"])
    assert best["log_bf"] == pytest.approx(2.4578363847, abs=1e-8)
    assert best["posterior"] == pytest.approx(printed["inclusion"]["group"]["probability"])
    assert printed["prior"] == {"name": "rouder", "scales": {"group": 0.5, "ID": 1}, "shared_g": False}


@pytest.mark.parametrize(
    ("arguments", "options"),
    [
        ("--scale 2 --scale dose:supp=1/4 --all-subsets", {"scale": 2, "scales": {"supp:dose": 0.25}, "models": "all"}),
        ("--prior hyper-g --a 4 --odds 1,2", {"prior": "hyper-g", "a": 4, "odds": (1, 2)}),
        ("--random supp --no-slopes", {"random": "supp", "slopes": False}),
        ("--prior fixed --g 9 --keep supp", {"prior": "fixed", "g": 9, "keep": "supp"}),
        ("--model dose --model supp+dose --tolerance 1e-10", {"models": ["dose", "supp + dose"], "tolerance": 1e-10}),
    ],
)
def test_options_match_python(arguments, options, run, data, teeth):
    printed = json.loads(run("select", data / "ToothGrowth.csv", FORMULA, *arguments.split(), "--json").stdout)
    assert printed["models"] == select(teeth, FORMULA, **options).to_dict()["models"]


def test_a_file_as_a_spreadsheet_saves_it(run, teeth, tmp_path):
    path = tmp_path / "Zähne.csv"
    path.write_text("Guinea pigs;;\n;;\n" + teeth.to_csv(sep=";", decimal=",", index=False), encoding="utf-8-sig")
    result = run("select", path, FORMULA)
    assert "34.295" in result.stdout and "decimal commas" in result.stdout and "Theorem 2" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ("--digits 12", 0),
        ("--prior zellner-siow --digits 12 --model supp*dose", 3),
        ("--tolerance 1e-12", 1),
        ("--model supp --all-subsets", 2),
        ("--scale 1 --scale 2", 2),
        ("--plot picture.gif", 2),
        ("--plot-scale no/such/folder.png", 2),
    ],
)
def test_exit_status(arguments, status, run, data):
    result = run("select", data / "ToothGrowth.csv", FORMULA, *arguments.split())
    assert (result.returncode, bool(result.stdout), bool(result.stderr)) == (status, status != 2, status == 2)


def test_plots_are_saved(run, data, tmp_path):
    run("select", data / "ToothGrowth.csv", FORMULA, "--plot", tmp_path / "a.svg", "--plot-scale", tmp_path / "b.pdf")
    assert b"<svg" in (tmp_path / "a.svg").read_bytes() and (tmp_path / "b.pdf").read_bytes().startswith(b"%PDF")


def test_plots_show_the_results(teeth):
    result = select(teeth, FORMULA, "rouder")
    models, terms = result.plot().axes
    assert [bar.get_width() for bar in models.patches] == [model.posterior for model in result.models]
    assert {bar.get_width() for bar in terms.patches} == {row.probability for row in result.inclusion.values()}
    scales, curve = result.plot_scale().axes[0].lines[1].get_data()
    for scale, value in zip(scales[::8], curve[::8], strict=True):
        assert value == pytest.approx(select(teeth, FORMULA, "rouder", scale=scale)["supp * dose"].log_bf, abs=1e-6)


def test_names_stay_text(teeth):
    result = select(teeth.rename(columns={"supp": r"<b>$\x$"}), r"len ~ `<b>$\x$`")
    assert r"&lt;b&gt;$\x$" in result._repr_html_()
    assert result.plot()._repr_png_().startswith(b"\x89PNG")
