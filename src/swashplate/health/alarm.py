"""The one rule that turns readings into `ok`, `watch` and `alarm`."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from swashplate.errors import SwashplateError
from swashplate.health.reading import Reading

LEVELS = ("ok", "watch", "alarm")
"""From best to worst."""

_Run = tuple[int, float | None]  # readings in a row, and the time of the first


@dataclass(frozen=True)
class AlarmRule:
    """When a level comes on and goes off.

    A level comes on after `on_readings` in a row over its limit, and goes off after `off_readings`
    in a row more than `dead_band` (a share of the limit) under it. On inspection rounds that would
    take months, so two readings at least `round_hours` apart are enough as well, and one
    reading with no other in the `round_hours` before it is enough for `watch`.
    """

    on_readings: int = 3
    off_readings: int = 10
    dead_band: float = 0.2
    round_hours: float = 20.0

    def __post_init__(self) -> None:
        for name in ("on_readings", "off_readings", "round_hours"):
            if not getattr(self, name) > 0:
                raise SwashplateError(f"{name} is {getattr(self, name)}. Give a number above zero.")
        if not 0 <= self.dead_band < 1:
            raise SwashplateError(f"dead_band is {self.dead_band}. Give a share from 0 to below 1.")


@dataclass(frozen=True)
class AlarmState:
    """A pump's level, and all that the rule remembers of its past."""

    level: str = "ok"
    runs: Mapping[str, _Run] = field(default_factory=dict)
    scored: bool = False
    last_s: float | None = None
    baseline_since: str | None = None

    def summary(self) -> dict[str, Any]:
        """Plain JSON values, which `from_summary` turns back."""
        return asdict(self)

    @classmethod
    def from_summary(cls, summary: Mapping[str, Any]) -> Self:
        return cls(**{**summary, "runs": {key: tuple(run) for key, run in summary["runs"].items()}})


def advance(state: AlarmState, reading: Reading, rule: AlarmRule | None = None) -> AlarmState:
    """Return a pump's state after its next reading.

    A reading that was not scored changes nothing. The first one under a new baseline starts afresh.

    >>> state, loud = AlarmState(), Reading(deviation=4.0, severity=1.5)
    >>> [(state := advance(state, loud)).level for _ in range(3)]
    ['watch', 'watch', 'alarm']
    """
    if reading.deviation is None or reading.severity is None:
        return state
    if reading.baseline_since != state.baseline_since:
        state = AlarmState()
    rule, now, runs = rule or AlarmRule(), reading.posix_s, dict(state.runs)

    def is_a_round_after(earlier: float | None) -> bool:
        return now is not None and earlier is not None and now - earlier >= rule.round_hours * 3600

    def has_lasted(key: str, holds: bool, readings: int) -> bool:
        count, since = runs.pop(key, (0, now))
        if holds:
            runs[key] = (min(count + 1, readings), since)
        return holds and (count + 1 >= readings or is_a_round_after(since))

    level = "ok"
    for name, value in (("watch", reading.deviation), ("alarm", reading.severity)):
        # A fault may show in one regime only, so readings in others do not break its run.
        keys = dict.fromkeys((f"over {name}", f"over {name} {reading.regime}".strip()))
        over = [has_lasted(key, value > 1, rule.on_readings) for key in keys]
        was_on = LEVELS.index(state.level) >= LEVELS.index(name)
        under = has_lasted(f"under {name}", was_on and value < 1 - rule.dead_band, rule.off_readings)
        stands_alone = name == "watch" and value > 1 and (not state.scored or is_a_round_after(state.last_s))
        if any(over) or stands_alone or (was_on and not under):
            level = name
    return AlarmState(level, runs, True, now, reading.baseline_since)
