"""`bayesproof derive design`: the strata and the marginal likelihood of a design."""

from pathlib import Path
from typing import Annotated, Any

import typer

from bayesproof.commands.options import (
    JsonFlag,
    Reader,
    SimilarOption,
    reads_file,
)
from bayesproof.commands.outputs import print_json, print_result
from bayesproof.errors import BadInput
from bayesproof.terminal import Status


@reads_file()
def design(
    read: Reader,
    formula: Annotated[str | None, typer.Argument(help='The terms, as in "y ~ A * B" or "y ~ A/B".')] = None,
    levels: Annotated[
        list[str] | None, typer.Option(help="As in A=3,B=b. A count is a number or a name, and a symbol if left out.")
    ] = None,
    replicates: Annotated[str | None, typer.Option(help="Rows in each cell; the symbol r if left out.")] = None,
    latin: Annotated[str | None, typer.Option(help="Three factors that form a Latin square: row,col,trt.")] = None,
    data: Annotated[Path | None, typer.Option(help="Take the design from this CSV, TSV or xlsx file.")] = None,
    matrices: Annotated[Path | None, typer.Option(help="A JSON file of exact matrices, in place of a formula.")] = None,
    latex: Annotated[bool, typer.Option("--latex", help="Print only m(y|g), as LaTeX.")] = False,
    similar: SimilarOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Derive a design's strata, their ranks and its marginal likelihood. Exits 3 if projections do not commute.

    Example: `bayesproof derive design "y ~ A * B" --levels A=a,B=3 --replicates r`
    """
    from bayesproof.designs import NotCommuting, derive_design, read_matrices

    given: dict[str, Any] = read_matrices(matrices) if matrices else {}
    if data:
        given |= {"data": read(data), "similar": similar}
    factors = [name.strip() for name in latin.split(",")] if latin else []
    try:
        result = derive_design(formula, levels=_counts(levels or []), replicates=replicates, latin=factors, **given)
    except NotCommuting as failure:
        notes = getattr(failure, "__notes__", [])
        if as_json:
            print_json({"verdict": "undecided", "reason": str(failure), "not_commuting": failure.pairs, "notes": notes})
        else:
            print(*notes, f"undecided: {failure}.", sep="\n\n", flush=True)
        raise typer.Exit(Status.UNDECIDED) from None
    print_result(result, as_json, result.latex if latex else None)


def _counts(words: list[str]) -> dict[str, int | str]:
    counts: dict[str, int | str] = {}
    for pair in (pair for word in words for pair in word.split(",")):
        name, _, count = (part.strip() for part in pair.rpartition("="))
        if not name or name in counts:
            raise BadInput(f"give each factor's number of levels once, as in A=3,B=b; not {pair!r}")
        counts[name] = count
    return counts
