"""What a baseline says about one recording."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any, Self


@dataclass(frozen=True)
class Change:
    """A band or pump line that rose, in dB, or a process channel that moved, in its own unit."""

    name: str
    channel: str
    amount: float
    unit: str = "dB"

    def __str__(self) -> str:
        """For example, '1x pumping on x +6.2 dB'."""
        amount = f"{self.amount:+.1f}" if self.unit == "dB" else f"{self.amount:+.3g}"
        return f"{self.name} on {self.channel} {amount} {self.unit}".strip()


@dataclass(frozen=True)
class Reading:
    """One recording beside its pump's healthy baseline.

    `deviation` is 1 at the edge of healthy and `severity` is 1 at the alarm limit; both are None
    unless `status` is `scored`. `failed` means that the file itself could not be read.
    `baseline_since` dates the baseline that judged it, and is None for a pump's first.
    """

    file: str = ""
    pump: str | None = None
    time: datetime | None = None
    status: str = "scored"
    reason: str = ""
    failed: bool = False
    deviation: float | None = None
    severity: float | None = None
    regime: str = ""
    changes: Sequence[Change] = ()
    baseline_since: str | None = None

    @property
    def posix_s(self) -> float | None:
        return self.time.timestamp() if self.time else None

    def summary(self) -> dict[str, Any]:
        """Plain JSON values, which `from_summary` turns back."""
        changes = [asdict(change) for change in self.changes]
        return vars(self) | {"time": self.time.isoformat() if self.time else None, "changes": changes}

    @classmethod
    def from_summary(cls, summary: Mapping[str, Any]) -> Self:
        time = datetime.fromisoformat(summary["time"]) if summary["time"] else None
        changes = tuple(Change(**change) for change in summary["changes"])
        return cls(**{**summary, "time": time, "changes": changes})
