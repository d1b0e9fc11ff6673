"""Start-up, and the commands that have no peer, each against the same call in a warm Python."""

import sys
from collections.abc import Iterator
from tempfile import TemporaryDirectory

import swashplate
from benchmarks.bench import Bench
from benchmarks.table import Row
from benchmarks.timing import SWASHPLATE, command, fastest, output_of

_CALL = "the Python call"


def rows(bench: Bench) -> Iterator[Row]:
    if not bench.is_large:
        bare = fastest(output_of, sys.executable, "-c", "import typer.rich_utils")
        yield Row(
            "`--help`", "command", "", command("--help").seconds, "importing Typer and Rich", bare.seconds
        )

    data = bench.recordings(bench.sized(24, 72))
    call = fastest(swashplate.evaluate, data.table)
    yield Row("evaluate", "command", data.title, command("evaluate", data.table).seconds, _CALL, call.seconds)

    repeats = bench.sized(1, 3)

    def simulate(by_command: bool) -> None:
        with TemporaryDirectory(dir=bench.folder) as empty:
            if by_command:
                output_of(*SWASHPLATE, "simulate", "piston-pump", "-o", empty, "--repeats", repeats)
            else:
                swashplate.simulate("piston-pump", empty, repeats=repeats)

    yield Row(
        "simulate",
        "command",
        data.title,
        fastest(simulate, by_command=True).seconds,
        _CALL,
        fastest(simulate, by_command=False).seconds,
    )
