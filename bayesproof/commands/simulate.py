"""`bayesproof simulate`: how the methods of both papers do on simulated data."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from bayesproof.commands.options import JobsOption, JsonFlag, PlotOption, new_app
from bayesproof.commands.outputs import check_plot, check_table, print_result
from bayesproof.errors import BadInput

if TYPE_CHECKING:
    from bayesproof.simulation import ContrastStudy, TwoWayStudy

app = new_app()

_SETTINGS = "Settings: a list is like 1,2,5 or 0:2:1/4"

SeedOption = Annotated[int, typer.Option("--seed", help="The same seed gives the same results on any workers.")]
OutputOption = Annotated[Path | None, typer.Option("--output", "-o", help="Write the results to a .csv or .json file.")]


def _setting(meaning: str, default: str) -> Any:
    """An option whose default is that of the Python function, which is too slow to import for `--help`."""
    return typer.Option(help=meaning, show_default=default, rich_help_panel=_SETTINGS)


@app.callback()
def simulate() -> None:
    """Compare priors on simulated data, with the Monte Carlo error of every figure.

    Example: `bayesproof simulate two-way --levels 2x3 --plot study.pdf`
    """


@app.command()
def two_way(
    levels: Annotated[list[str] | None, _setting("The levels of both factors.", "2x2,3x3,5x5")] = None,
    per_cell: Annotated[list[str] | None, _setting("Observations in each cell.", "2,5,10,20,50")] = None,
    effects: Annotated[list[str] | None, _setting("Cohen's f of each true term.", "0.1,0.25,0.4")] = None,
    true_models: Annotated[
        list[str] | None, _setting("Among `null`, `a`, `b`, `a+b` and `a*b`.", "null,a,a+b,a*b")
    ] = None,
    replicates: Annotated[str | None, _setting("Data sets for each setting.", "4000")] = None,
    seed: SeedOption = 0,
    jobs: JobsOption = None,
    output: OutputOption = None,
    plot: PlotOption = None,
    measure: Annotated[Literal["correct", "posterior"], typer.Option(help="What the plot shows.")] = "correct",
    as_json: JsonFlag = False,
) -> None:
    """How often Zellner–Siow, hyper-g, Rouder's prior and BIC pick the true model of a balanced two-way layout.

    The plot shows the middle one of the effects.

    Example: `bayesproof simulate two-way --levels 2x3 --per-cell 5,10,20 --effects 0.25 --plot study.pdf`
    """
    check_table(output)
    check_plot(plot)
    from bayesproof.simulation import simulate_two_way

    lists = {"levels": levels, "per_cell": per_cell, "effects": effects, "true_models": true_models}
    joined = {name: ",".join(values) for name, values in lists.items() if values}
    study = simulate_two_way(**_given(**joined, replicates=replicates), seed=seed, jobs=jobs)
    _report(study, output, plot, measure, as_json)


@app.command()
def contrast(
    sizes: Annotated[
        list[str] | None, _setting("Each group's size. Repeat it for more designs.", "eight, of 2 to 6 groups")
    ] = None,
    weights: Annotated[
        list[str] | None,
        _setting("Each group's weight. Repeat it for more contrasts.", "the first against the last, and the rest"),
    ] = None,
    theta: Annotated[list[str] | None, _setting("True values of the contrast, in units of σ.", "0:2:0.2")] = None,
    replicates: Annotated[str | None, _setting("Data sets for each setting.", "250000")] = None,
    alternative: Annotated[
        Literal["two-sided", "greater", "less"], typer.Option(help="The side that all tests take.")
    ] = "two-sided",
    alpha: Annotated[str, typer.Option(metavar="NUMBER", help="The level of the t test.")] = "0.05",
    threshold: Annotated[
        str, typer.Option(metavar="BF", help="The null is rejected above this Bayes factor, and supported below 1/BF.")
    ] = "1",
    scale: Annotated[str, typer.Option(metavar="R", help="The scale of the JZS prior; medium is √2/2.")] = "medium",
    chance: Annotated[
        str | None,
        typer.Option(metavar="P", help="Find the multiple of --sizes that gives this chance of finding for the truth."),
    ] = None,
    seed: SeedOption = 0,
    jobs: JobsOption = None,
    output: OutputOption = None,
    plot: PlotOption = None,
    measure: Annotated[
        Literal["rejected", "supported", "posterior"], typer.Option(help="What the plot shows.")
    ] = "rejected",
    as_json: JsonFlag = False,
) -> None:
    """How often three Bayes factors and the t test find for or against a contrast of 0, or what n they need.

    Example: `bayesproof simulate contrast --sizes 10,10,10 --sizes 3,7,20 --weights 1,-2,1 --theta 0:3:1/2`

    A sample size: `bayesproof simulate contrast --theta 0,0.5 --threshold 6 --chance 0.8`
    """
    if chance is not None and (plot or replicates):
        raise BadInput("--chance gives a table of exact sample sizes, so it takes no --plot or --replicates")
    check_table(output)
    check_plot(plot)
    from bayesproof.simulation import simulate_contrast

    lists = {"sizes": sizes, "weights": weights}
    split = {name: [text.split(",") for text in texts] for name, texts in lists.items() if texts}
    given = _given(
        **split, theta=theta, replicates=replicates, alpha=alpha, threshold=threshold, scale=scale, chance=chance
    )
    study = simulate_contrast(**given, alternative=alternative, seed=seed, jobs=jobs)
    _report(study, output, plot, measure, as_json)


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _report(
    study: "TwoWayStudy | ContrastStudy", output: Path | None, plot: Path | None, measure: str, as_json: bool
) -> None:
    if output:
        study.save(output)
    if plot:
        study.plot(measure).save(plot)
    print_result(study, as_json, f"Wrote {len(study.results):,} results in {output}" if output else None)
