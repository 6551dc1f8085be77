"""`bayesproof select`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from bayesproof.commands.options import FILE_HELP, JsonFlag, PlotOption, Reader, SimilarOption, new_app, reads_file
from bayesproof.commands.outputs import check_plot, print_json
from bayesproof.errors import BadInput
from bayesproof.terminal import Status

app = new_app()


def _option(panel: str, name: str, metavar: str, text: str) -> Any:
    return typer.Option(name, metavar=metavar, help=text, rich_help_panel=panel, show_default=False)


@app.command()
@reads_file()
def select(
    read: Reader,
    file: Annotated[Path, typer.Argument(help=FILE_HELP)],
    formula: Annotated[str, typer.Argument(help="The response and the terms. C(x) reads numbers as a factor.")],
    prior: Annotated[
        str | None,
        _option("Prior", "--prior", "NAME", "rouder (the default), zellner-siow, hyper-g, fixed, hyper-g-n or robust."),
    ] = None,
    shared_g: Annotated[
        bool,
        typer.Option(
            "--shared-g", help="One g for a whole model; hyper-g-n and robust imply it.", rich_help_panel="Prior"
        ),
    ] = False,
    scale: Annotated[
        list[str] | None, _option("Prior", "--scale", "[TERM=]R", "The scale of every compared term, or of one.")
    ] = None,
    a: Annotated[
        str | None, _option("Prior", "--a", "A", "The parameter of hyper-g and hyper-g-n; 3 by default.")
    ] = None,
    g: Annotated[str | None, _option("Prior", "--g", "G", "The g of the fixed prior; n by default.")] = None,
    random: Annotated[
        list[str] | None,
        _option("Models", "--random", "COLUMN", "A random factor, such as the subject. Repeat it for more."),
    ] = None,
    no_slopes: Annotated[
        bool, typer.Option("--no-slopes", help="Add no random slopes, as R's anovaBF.", rich_help_panel="Models")
    ] = False,
    keep: Annotated[
        list[str] | None, _option("Models", "--keep", "TERMS", "Terms that are in every model, with a flat prior.")
    ] = None,
    model: Annotated[
        list[str] | None, _option("Models", "--model", "TERMS", "A model to compare, such as 'a + b'. Repeat it.")
    ] = None,
    all_subsets: Annotated[
        bool, typer.Option("--all-subsets", help="Allow an interaction without its margins.", rich_help_panel="Models")
    ] = False,
    odds: Annotated[
        str | None,
        _option(
            "Models", "--odds", "ODDS", "uniform, beta-binomial, its A,B, or a term's prior inclusion probability."
        ),
    ] = None,
    search: Annotated[
        bool, typer.Option("--search", help="Sample the models even if they can be listed.", rich_help_panel="Models")
    ] = False,
    seed: Annotated[int, _option("Models", "--seed", "N", "The seed of a search; 0 by default.")] = 0,
    tolerance: Annotated[
        str | None,
        _option(
            "Accuracy",
            "--tolerance",
            "E",
            "The error to reach in each log BF (in a search, each inclusion probability), or else exit with 1.",
        ),
    ] = None,
    digits: Annotated[
        int | None, _option("Accuracy", "--digits", "N", "Certify N digits of the models with orthogonal blocks.")
    ] = None,
    anova: Annotated[
        bool, typer.Option("--anova", help="The file is a balanced design's ANOVA table: term, df, SS.")
    ] = False,
    effects: Annotated[
        bool,
        typer.Option(
            "--effects", help="Estimate each effect, σ² and R², over the models.", rich_help_panel="Estimates"
        ),
    ] = False,
    effects_of: Annotated[
        str | None, _option("Estimates", "--effects-of", "TERMS", "Estimate and predict in this model alone.")
    ] = None,
    level: Annotated[
        str | None, _option("Estimates", "--level", "P", "The intervals' probability; 0.95 by default.")
    ] = None,
    predict: Annotated[Path | None, _option("Estimates", "--predict", "FILE", "Predict the rows of this file.")] = None,
    plot_effects: Annotated[
        Path | None,
        _option("Estimates", "--plot-effects", "FILE", "Draw the effects and their intervals in this file."),
    ] = None,
    plot: PlotOption = None,
    plot_scale: Annotated[
        Path | None, typer.Option("--plot-scale", help="Draw the Bayes factors against the prior's scale in this file.")
    ] = None,
    similar: SimilarOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Compare the models of a formula: Bayes factors with their errors, and model and inclusion probabilities.

    Example: `bayesproof select examples/data/ToothGrowth.csv "len ~ supp * C(dose)"`
    """
    from bayesproof import selection
    from bayesproof.selection.priors import ROUDER

    if model and all_subsets:
        raise BadInput("give either --model or --all-subsets, not both")
    plots = [path for path in (plot, plot_scale, plot_effects) if path]
    if len({path.resolve() for path in plots}) < len(plots):
        raise BadInput("--plot, --plot-scale and --plot-effects need different files")
    effects = effects or plot_effects is not None or (effects_of is not None and not predict)
    if level is not None and not (effects or predict):
        raise BadInput("--level is that of the intervals of --effects or --predict; give one of those too")
    scales = [text.rpartition("=")[::2] for text in scale or ()]
    overall = {value for term, value in scales if not term}
    if len(overall) > 1:
        raise BadInput("--scale is given twice without a term; for one term, write it as TERM=R")
    for path in plots:
        check_plot(path)
    new_rows = read(predict) if predict else None

    result = selection.select(
        read(file),
        formula,
        ROUDER if prior is None else prior,
        shared_g=shared_g,
        random=random,
        slopes=not no_slopes,
        keep=keep,
        models=model or ("all" if all_subsets else "marginal"),
        odds=odds,
        search=search,
        seed=seed,
        scale=next(iter(overall), None),
        scales=[(term, value) for term, value in scales if term],
        a=a,
        g=g,
        tolerance=tolerance,
        digits=digits,
        anova=anova,
        similar=similar,
    )
    parts: list[Any] = [result]
    drawings = {plot: result.plot, plot_scale: result.plot_scale}
    if effects or predict:
        estimates = result.effects(effects_of, "0.95" if level is None else level)
        parts += [estimates] * effects + ([] if new_rows is None else [estimates.predictions(new_rows)])
        drawings[plot_effects] = estimates.plot
    for path, figure in [(path, drawings[path]()) for path in plots]:
        figure.save(path)
    if as_json:
        print_json({key: value for part in parts for key, value in part.to_dict().items()})
    else:
        print(*map(str, parts), sep="\n\n", flush=True)
    if tolerance is not None and not result.within_tolerance:
        raise typer.Exit(Status.REFUTED)
    if digits is not None and not result.any_certified:
        raise typer.Exit(Status.UNDECIDED)
