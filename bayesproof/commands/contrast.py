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
from bayesproof.terminal import Status

app = new_app()

_SUMMARIES = "From summaries: lists like --weights, or with FILE the names of columns"


@app.command()
@reads_file()
def contrast(
    read: Reader,
    weights: Annotated[str, typer.Option(help="By level, as in a=1,b=-1/2,c=-1/2. Other levels get 0.")],
    file: Annotated[Path | None, typer.Argument(help=FILE_HELP)] = None,
    formula: Annotated[str | None, typer.Argument(help='"y ~ group", or "y ~ a:b" for cells.')] = None,
    null: Annotated[str, typer.Option(help="The contrast's value under the null.")] = "0",
    alternative: Annotated[
        Literal["two-sided", "greater", "less"], typer.Option(help="Where the contrast lies otherwise.")
    ] = "two-sided",
    level: Annotated[float, typer.Option(help="The level of the interval.")] = 0.95,
    digits: Annotated[int | None, typer.Option(help="Certify the log Bayes factors to this many digits.")] = None,
    sizes: Annotated[str | None, typer.Option(help="Each group's size.", rich_help_panel=_SUMMARIES)] = None,
    means: Annotated[str | None, typer.Option(help="Each mean; not with FILE.", rich_help_panel=_SUMMARIES)] = None,
    sds: Annotated[str | None, typer.Option(help="Each standard deviation.", rich_help_panel=_SUMMARIES)] = None,
    plot: PlotOption = None,
    similar: SimilarOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Test a weighted sum of group means: the t test, and the divergence-based and intrinsic Bayes factors.

    Example: `bayesproof contrast PlantGrowth.csv "weight ~ group" --weights trt2=1,trt1=-1`

    From summaries: `bayesproof contrast --weights a=-1,b=1 --sizes 10,12 --means 5.1,6.4 --sds 1.2,1.1`
    """
    from bayesproof import contrasts

    check_plot(plot)
    options: dict[str, Any] = {"null": null, "alternative": alternative, "level": level, "digits": digits}
    gammas = _per_group(weights, "--weights")
    if file and formula and means is None:
        if not isinstance(gammas, dict):
            raise ValueError("--weights go by the names of levels, as in a=1,b=-1")
        frame = read(file)
        result = contrasts.contrast(frame, formula, gammas, sizes=sizes, sds=sds, similar=similar, **options)
    elif not file and sizes and means and sds:
        summaries = _per_group(sizes, "--sizes"), _per_group(means, "--means"), _per_group(sds, "--sds")
        result = contrasts.contrast_from_summary(*summaries, gammas, **options)
    else:
        raise ValueError('give either a file and a formula such as "y ~ group", or --sizes, --means and --sds')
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
            raise ValueError(f"{option} is a list like a=1,b=-1/2,c=-0.5, and {rest!r} is not name=number")
        if pair[1].strip() in pairs:
            raise ValueError(f"{option} names {pair[1].strip()!r} twice")
        pairs[pair[1].strip()], rest = pair[2], rest[pair.end() :]
    return pairs
