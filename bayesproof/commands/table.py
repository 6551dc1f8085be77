"""`bayesproof table`: certified reference values for another program's tests."""

import os
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from bayesproof.commands.formula_options import (
    FORMULA_HELP,
    ConditionsOption,
    DefinitionsOption,
    SecondsOption,
    TakesExpression,
)
from bayesproof.commands.options import JobsOption, JsonFlag, Reader, new_app, reads_file
from bayesproof.commands.outputs import check_table, print_result
from bayesproof.errors import BadInput
from bayesproof.terminal import Status
from bayesproof.values import DEFAULT_SECONDS

app = new_app()


@app.command(cls=TakesExpression)
@reads_file(observations=False)
def table(
    read: Reader,
    name: Annotated[str, typer.Argument(help=FORMULA_HELP)],
    inputs: Annotated[
        list[str] | None,
        typer.Argument(
            help="A grid: `t=0,1,2`, `t=0:5:1/2` or `n1=10:1e6:x10`. Repeat a list: `sizes=5,5 sizes=9,9`. "
            "With no grid and no file, the formula's hard cases."
        ),
    ] = None,
    cases: Annotated[Path | None, typer.Option(help="A CSV, TSV or xlsx file with a column for each input.")] = None,
    digits: Annotated[int, typer.Option(help="Significant digits, correctly rounded.")] = 30,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A .csv or .json file. Without it, CSV is printed.")
    ] = None,
    jobs: JobsOption = None,
    assume: ConditionsOption = None,
    claims: DefinitionsOption = None,
    timeout: SecondsOption = DEFAULT_SECONDS,
    as_json: JsonFlag = False,
) -> None:
    """Evaluate a formula over a grid or a file of cases, with a proved bound on each value.

    Example: `bayesproof table log_bf_t t=0:5:1/2 n1=10,100 --output reference.csv`

    Example: `bayesproof table "besselk(v, x)" v=0:2 x=1/2,10`
    """
    from bayesproof.values import tables
    from bayesproof.values.listing import read_assignments
    from bayesproof.values.typed import entry_of

    entry = entry_of(name, assume or (), claims, timeout)
    lists = {spec.name for spec in entry.inputs if spec.is_list}
    repeated: dict[str, list[str]] = {}
    for word in inputs or ():
        if "=" not in word and os.path.isfile(word):
            raise BadInput(f"to read cases from a file, write --cases {word}")
        for key, text in read_assignments([word]).items():
            repeated.setdefault(key, []).append(text)
    axes: dict[str, Any] = {
        key: texts[0] if len(texts) == 1 else [text.split(",") for text in texts] if key in lists else texts
        for key, texts in repeated.items()
    }
    for source in (cases, claims):
        check_table(output, source)
    frame = read(cases) if cases else None
    result = tables.table_of(entry, frame, axes, digits, jobs)
    if output:
        result.save(output)
    wrote = f"Wrote {len(result.cases):,} cases of {entry.name}, to {digits} digits, in {output}"
    print_result(result, as_json, wrote if output or as_json else result.to_csv().removesuffix("\n"))
    if not result.certified:
        first = next(case for case in result.cases if not case["certified"])
        reason = first.get("reason", "too near 0, or a tie between two roundings")
        print(
            f"bayesproof: some values are not certified. At {first['exact'] or 'its one case'}: {reason}",
            file=sys.stderr,
        )
        raise typer.Exit(Status.UNDECIDED)
