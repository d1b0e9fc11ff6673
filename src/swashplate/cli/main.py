"""The `swashplate` command."""

import gc
import io
import os
import sys
from importlib import import_module

import typer

from swashplate.cli.output import tell
from swashplate.errors import SwashplateError

COMMANDS = (
    "demo", "inspect", "train", "evaluate", "diagnose", "features",
    "baseline", "trend", "monitor", "simulate", "reproduce",
)  # fmt: skip

app = typer.Typer(
    help="Tells which fault a hydraulic pump has, and how far it has gone, from vibration recordings.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.callback()(lambda: None)
for name in COMMANDS:
    app.command(name)(getattr(import_module(f"swashplate.cli.{name}"), name))


def main(arguments: list[str] | None = None) -> None:
    # Our own threads fill the cores; a second pool beneath them only spins and slows the start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # not every console speaks UTF-8
    try:
        app(arguments, prog_name="swashplate")
    except (SwashplateError, OSError) as error:  # such as a full disk behind standard output
        tell(f"Error: {error}")
        sys.exit(1)


def run() -> None:
    """`main` in a process of its own, which need not search the libraries' many objects for garbage."""
    gc.set_threshold(100_000)
    try:
        main()
    finally:
        gc.freeze()
