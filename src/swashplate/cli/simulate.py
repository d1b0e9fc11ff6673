"""`swashplate simulate`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from swashplate.cli.options import SeedOption
from swashplate.cli.output import tell


def simulate(
    kind: Annotated[Literal["piston-pump", "circuit"], typer.Argument(help="The machine to simulate.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="A new or empty folder.")],
    pumps: Annotated[
        int, typer.Option(min=1, metavar="N", help="Simulated pumps; each goes through every state.")
    ] = 4,
    repeats: Annotated[
        int, typer.Option(min=1, metavar="N", help="Recordings of each pump in each state.")
    ] = 2,
    seconds: Annotated[
        float | None,
        typer.Option(metavar="S", help="Length of a recording; by default 1 (piston-pump) or 4 (circuit)."),
    ] = None,
    seed: SeedOption = 0,
) -> None:
    """Write a labelled, simulated data set."""
    import swashplate

    with swashplate.workers(progress=True):
        table = swashplate.simulate(kind, output, pumps=pumps, repeats=repeats, seconds=seconds, seed=seed)
    tell(f"Wrote simulated recordings and their labels, {table}. They say nothing of accuracy on real pumps.")
