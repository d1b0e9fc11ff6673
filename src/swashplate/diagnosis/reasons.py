"""Why a verdict came out as it did, in words that an engineer can act on."""

from collections.abc import Mapping, Sequence

from swashplate.diagnosis.evidence import RisenLine

_NOTABLE_SHARE = 0.15
_NAMED_LINES = 3


def diagnosed(state: str, rival: str, views: Mapping[str, float], lines: Sequence[RisenLine]) -> str:
    notable = [view for view, share in views.items() if share >= _NOTABLE_SHARE] or list(views)[:1]
    reason = f"Fits {state} rather than {rival}, by {_listed(notable)}."
    if lines:
        reason += f" Above healthy: {', '.join(map(str, lines[:_NAMED_LINES]))}."
    return reason


def unsure(
    ranked: Sequence[tuple[str, float]], threshold: float, *, lacks_speed: bool, lineless: bool
) -> str:
    (best, confidence), (second, rival) = ranked[:2]
    cause = f"{best} fits best ({confidence:.0%}), then {second} ({rival:.0%}), but "
    if lineless:
        cause += f"{best} is known only by its lack of lines, and a slight or new fault lacks them too."
    elif threshold > 1:
        cause += "that answer was not reliable on held-out recordings."
    else:
        cause += f"a verdict takes {threshold:.0%}."
    remedy = "Give the speed with --rpm, or add" if lacks_speed else "Record again, or add"
    return f"{cause} {remedy} labelled recordings of this machine and condition to training."


def changing(state: str, other: str, start_s: float, share: float) -> str:
    return (
        f"Mostly {state}, but {share:.0%} of the recording differs, first with {other} at "
        f"{start_s:.0f} s. See when with --report, and diagnose those stretches on their own."
    )


def odd_level(state: str, *, louder: bool) -> str:
    return (
        f"Nearest to {state}, but far {'louder' if louder else 'quieter'} than that state was in training. "
        "Check the unit, --sensitivity and the sensor's mounting; if they are right, inspect the machine."
    )


def unfamiliar(farthest_views: Sequence[str]) -> str:
    return (
        f"Unlike anything in training, most of all in {_listed(farthest_views)}. It may be a new fault, "
        "machine, load or sensor position: inspect the machine, then add this recording to training."
    )


def _listed(names: Sequence[str]) -> str:
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"
