"""`bayesproof audit`: count the correct digits in another program's results."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from bayesproof.commands.options import (
    JobsOption,
    JsonFlag,
    PlotOption,
    Reader,
    new_app,
    reads_file,
)
from bayesproof.commands.outputs import check_plot, check_table, print_result
from bayesproof.terminal import Status

app = new_app()


@app.command()
@reads_file(observations=False)
def audit(
    read: Reader,
    name: Annotated[str, typer.Argument(help="A formula; `bayesproof value` lists them.")],
    file: Annotated[Path, typer.Argument(help="A CSV, TSV or xlsx file: a column for each input, and the results.")],
    inputs: Annotated[
        list[str] | None, typer.Argument(help="Inputs under other names (`r=rscale`) or with one value (`n1=20`).")
    ] = None,
    column: Annotated[str | None, typer.Option(help="The column of results, if that is not clear.")] = None,
    scale: Annotated[
        Literal["log", "log10", "raw"] | None, typer.Option(help="Their scale. By default, as the column is named.")
    ] = None,
    tolerance: Annotated[float, typer.Option(help="Exit with 1 if an error is larger.")] = 1e-6,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write every row to a .csv or .json file.")
    ] = None,
    plot: PlotOption = None,
    jobs: JobsOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Compare another program's results with certified values, and count each row's correct digits.

    Example: `bayesproof audit log_bf_t results.csv --plot errors.png`
    """
    from bayesproof import auditing
    from bayesproof.values.listing import read_assignments

    given = read_assignments(inputs or ())
    if reserved := given.keys() & {"name", "frame", "column", "scale", "tolerance", "jobs"}:
        raise ValueError(f"{name} has no input {reserved.pop()!r}; options start with --")
    check_table(output, file)
    check_plot(plot)
    frame = read(file)
    result = auditing.audit(name, frame, column=column, scale=scale, tolerance=tolerance, jobs=jobs, **given)
    if output:
        result.save(output)
    if plot:
        result.plot().save(plot)
    print_result(result, as_json)
    raise typer.Exit(Status.DONE if result.passed else Status.REFUTED)
