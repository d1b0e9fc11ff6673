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


def unsure(ranked: Sequence[tuple[str, float]], threshold: float, *, lacks_speed: bool) -> str:
    (best, confidence), (second, rival) = ranked[:2]
    remedy = "Give the speed with --rpm, or add" if lacks_speed else "Add"
    if threshold > 1:
        cause = (
            f"{best} fits best ({confidence:.0%}), but that answer was not reliable on held-out recordings."
        )
    elif confidence >= threshold:
        cause = (
            f"{best} fits best ({confidence:.0%}), but only for lack of lines, as a weak or new fault would."
        )
    else:
        cause = f"{best} ({confidence:.0%}) and {second} ({rival:.0%}) both fit; naming {best} takes {threshold:.0%}."
    return f"{cause} {remedy} labelled recordings of this machine and condition to training."


def unfamiliar(farthest_views: Sequence[str]) -> str:
    return (
        f"Unlike anything in training, most of all in {_listed(farthest_views)}. It may be a new fault, machine, "
        "load or sensor position: inspect the machine, then add this recording to training with its state."
    )


def _listed(names: Sequence[str]) -> str:
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"
