"""`swashplate diagnose`."""

from collections import Counter
from pathlib import Path
from typing import Annotated, Any

import typer

from swashplate.cli.options import DataArgument, ElementsOption, JsonOption, reads_files, uses_workers
from swashplate.cli.output import print_json, tell
from swashplate.cli.results import print_tally, print_verdict


@uses_workers
@reads_files
def diagnose(
    model: Annotated[Path, typer.Argument(help="A file that `train` wrote.")],
    data: DataArgument,
    reading: dict[str, Any],
    elements: ElementsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Give each recording a verdict, or the reason why there is none."""
    import swashplate

    answers: Counter[str] = Counter()
    failed = False
    for verdict in swashplate.load(model).diagnose_all(data, elements=elements, **reading):
        if as_json:
            print_json(verdict.summary())
        else:
            print_verdict(verdict)
        if verdict.failed:
            failed = True
            tell(f"Error: {verdict.reason}")
        answers[verdict.state or verdict.status] += 1
    if answers.total() > 1 and not as_json:
        print_tally(answers)
    raise typer.Exit(int(failed))
