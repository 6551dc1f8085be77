"""`bayesproof audit`: count the correct digits in another program's results."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from bayesproof.commands.formula_options import (
    FORMULA_HELP,
    ConditionsOption,
    DefinitionsOption,
    SecondsOption,
    TakesExpression,
)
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
from bayesproof.values import DEFAULT_SECONDS

app = new_app()


@app.command(cls=TakesExpression)
@reads_file(observations=False)
def audit(
    read: Reader,
    name: Annotated[str, typer.Argument(help=f"{FORMULA_HELP} Or a stored table, for its formula.")],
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
    assume: ConditionsOption = None,
    claims: DefinitionsOption = None,
    timeout: SecondsOption = DEFAULT_SECONDS,
    as_json: JsonFlag = False,
) -> None:
    """Compare another program's results with certified values, and count each row's correct digits.

    Example: `bayesproof audit log_bf_t results.csv --plot errors.png`
    """
    from bayesproof.auditing.comparing import audit_of, audited_entry
    from bayesproof.values.listing import read_assignments
    from bayesproof.values.tables import read_table

    given = read_assignments(inputs or ())
    stored = name.lower().endswith((".csv", ".json"))
    if stored:
        check_table(output, Path(name))
    entry = audited_entry(read_table(name) if stored else name, assume or (), claims, timeout)
    check_table(output, file)
    check_plot(plot)
    frame = read(file)
    result = audit_of(entry, frame, given, column, scale, tolerance, jobs)
    if output:
        result.save(output)
    if plot:
        result.plot().save(plot)
    print_result(result, as_json)
    raise typer.Exit(Status.DONE if result.passed else Status.REFUTED if result.failures else Status.UNDECIDED)
