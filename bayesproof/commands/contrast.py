"""`bayesproof contrast`: test a linear combination of group means."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from bayesproof.commands.options import (
    FILE_HELP,
    JsonFlag,
    PlotOption,
    Reader,
    SimilarOption,
    new_app,
    reads_file,
)
from bayesproof.commands.outputs import check_plot, print_result
from bayesproof.errors import BadInput
from bayesproof.terminal import Status

app = new_app()

_WHAT, _DESIGN, _TEST = "What to compare", "The design", "Hypotheses and prior"
_SUMMARIES = "Without raw data: lists like --weights, or with FILE the names of columns"


def _option(panel: str, name: str, metavar: str | None, text: str) -> Any:
    return typer.Option(name, metavar=metavar, help=text, rich_help_panel=panel, show_default=False)


@app.command()
@reads_file()
def contrast(
    read: Reader,
    file: Annotated[Path | None, typer.Argument(help=FILE_HELP)] = None,
    formula: Annotated[str | None, typer.Argument(help='"y ~ group", "y ~ a:b" for cells, or "y ~ 1".')] = None,
    weights: Annotated[
        str | None,
        _option(_WHAT, "--weights", "LIST", "As in a=1,b=-1/2,c=-1/2. Two levels need none: first − second."),
    ] = None,
    pairs: Annotated[bool, _option(_WHAT, "--pairs", None, "All pairs of levels, with corrected prior odds.")] = False,
    trend: Annotated[
        Literal["linear", "quadratic", "cubic"] | None, _option(_WHAT, "--trend", None, "A trend over the levels.")
    ] = None,
    order: Annotated[str | None, _option(_WHAT, "--order", "LEVELS", "Their order, as in low,mid,high.")] = None,
    by: Annotated[str | None, _option(_WHAT, "--by", "COLUMN", "Test within each level of this factor.")] = None,
    random: Annotated[
        list[str] | None, _option(_DESIGN, "--random", "COLUMN", "The subjects, for paired or repeated measures.")
    ] = None,
    keep: Annotated[list[str] | None, _option(_DESIGN, "--keep", "TERMS", "Covariates to adjust for.")] = None,
    null: Annotated[str, _option(_TEST, "--null", "VALUE", "The contrast's value under the null; 0 by default.")] = "0",
    alternative: Annotated[
        Literal["two-sided", "greater", "less"], _option(_TEST, "--alternative", None, "Where it lies otherwise.")
    ] = "two-sided",
    scale: Annotated[
        str,
        _option(_TEST, "--scale", "R", "Of the JZS prior: a number, medium (√2/2, the default), wide or ultrawide."),
    ] = "medium",
    null_interval: Annotated[
        str | None, _option(_TEST, "--null-interval", "D", "Also test a null of effect sizes within ±D, or LOW,HIGH.")
    ] = None,
    level: Annotated[str, typer.Option(metavar="SHARE", help="The level of the intervals.")] = "0.95",
    digits: Annotated[int | None, typer.Option(help="Certify the log Bayes factors to this many digits.")] = None,
    sizes: Annotated[str | None, _option(_SUMMARIES, "--sizes", "LIST", "Each group's size.")] = None,
    means: Annotated[str | None, _option(_SUMMARIES, "--means", "LIST", "Each mean; not with FILE.")] = None,
    sds: Annotated[str | None, _option(_SUMMARIES, "--sds", "LIST", "Each standard deviation.")] = None,
    t: Annotated[str | None, _option(_SUMMARIES, "--t", "T", "A published t, with --sizes.")] = None,
    f: Annotated[str | None, _option(_SUMMARIES, "--f", "F", "A published F, with --sizes.")] = None,
    plot: PlotOption = None,
    similar: SimilarOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Test one mean, two, or any weighted sum of means: the t test, Bayes factors and the effect size.

    Example: `bayesproof contrast PlantGrowth.csv "weight ~ group" --weights trt2=1,trt1=-1`

    Paired: `bayesproof contrast sleep.csv "extra ~ group" --random ID`

    From summaries: `bayesproof contrast --sizes 10,12 --means 5.1,6.4 --sds 1.2,1.1`

    From a paper: `bayesproof contrast --t 2.319 --sizes 43,35`
    """
    from bayesproof import contrasts

    check_plot(plot)
    options: dict[str, Any] = {"alternative": alternative, "scale": scale, "null_interval": null_interval}
    options |= {"level": level, "digits": digits}
    planned: dict[str, Any] = {"pairs": pairs, "trend": trend, "order": order, "null": null}
    gammas = None if weights is None else _per_group(weights, "--weights")
    published, design = t is not None or f is not None, by or random or keep
    if file and formula and means is None and not published:
        if isinstance(gammas, list):
            raise BadInput("--weights go by the names of levels, as in a=1,b=-1")
        options |= {"by": by, "random": random, "keep": keep, "sizes": sizes, "sds": sds, "similar": similar}
        result = contrasts.contrast(read(file), formula, gammas, **planned, **options)
    elif design and not file:
        raise BadInput("--by, --random and --keep need a file; for paired data, describe the one group of differences")
    elif sizes and means and sds and not (file or published):
        summaries = {"sizes": sizes, "means": means, "sds": sds}
        options |= {name: _per_group(text, f"--{name}") for name, text in summaries.items()}
        result = contrasts.contrast_from_summary(weights=gammas, **planned, **options)
    elif sizes and published and not (file or means or sds):
        if pairs or trend or order or null != "0":
            raise BadInput("a published statistic is of one test, so it takes no --pairs, --trend, --order or --null")
        result = contrasts.contrast_from_statistic(_per_group(sizes, "--sizes"), t=t, f=f, weights=gammas, **options)
    else:
        raise BadInput(
            'give either a file and a formula such as "y ~ group"; or --sizes, --means and --sds; '
            "or --sizes with --t or --f"
        )
    if plot:
        result.plot().save(plot)
    print_result(result, as_json)
    raise typer.Exit(Status.UNDECIDED if digits and not result.certified else Status.DONE)


def _per_group(text: str, option: str) -> dict[str, str] | list[str]:
    """Numbers with or without names. A name may hold commas and spaces, and `=` if no number and comma follow it.

    >>> _per_group("low, early=1/2, <=5=-1/2", "--weights"), _per_group("10,12", "--sizes")
    ({'low, early': '1/2', '<=5': '-1/2'}, ['10', '12'])
    """
    if "=" not in text:
        return text.split(",")
    pairs: dict[str, str] = {}
    rest = text.strip()
    while rest:
        pair = re.match(r"(.+?)=\s*([-+−]?[\d.][\d.eE+\-/ ]*)(?:,|$)", rest)
        if not pair:
            raise BadInput(f"{option} is a list like a=1,b=-1/2,c=-0.5, and {rest!r} is not name=number")
        if pair[1].strip() in pairs:
            raise BadInput(f"{option} names {pair[1].strip()!r} twice")
        pairs[pair[1].strip()], rest = pair[2], rest[pair.end() :]
    return pairs
