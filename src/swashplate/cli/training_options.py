"""Options that `train`, `evaluate` and `features` share."""

import json
from typing import Annotated, Any, Literal

import typer

MethodOption = Annotated[
    Literal["auto", "mhd-gabor-svm", "swsf-dbn"],
    typer.Option(help="auto combines many features; the others follow one paper each."),
]
LabelOption = Annotated[str, typer.Option(metavar="COLUMN", help="The table column that holds the state.")]
GroupOption = Annotated[
    str | None,
    typer.Option(metavar="COLUMN", help="Hold out whole values of this column, such as pump or load."),
]
HealthyOption = Annotated[
    str | None, typer.Option(metavar="STATE", help="The healthy state; by default healthy or normal.")
]
GradesOption = Annotated[
    str | None, typer.Option(metavar="A,B,C", help="States that are wear grades, from least to most worn.")
]
SettingsOption = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="A parameter of a paper's method. Repeatable."),
]


def parse_settings(pairs: list[str] | None) -> dict[str, Any]:
    """
    >>> parse_settings(["sigma=2.5", "hidden=80,40", "contiguous=True", "kernel-size=13"])
    {'sigma': 2.5, 'hidden': [80, 40], 'contiguous': True, 'kernel_size': 13}
    """
    settings = {}
    for pair in pairs or ():
        name, _, text = pair.partition("=")
        try:
            first, *others = json.loads(f"[{text.strip('[]() ').lower().replace('none', 'null')}]")
        except ValueError:
            raise typer.BadParameter(f"{pair} needs a number, true or false. Write it as sigma=4.") from None
        settings[name.strip().replace("-", "_")] = [first, *others] if others or "[" in text else first
    return settings
