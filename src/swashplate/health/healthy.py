"""What healthy looks like in one regime, and how far a recording is from it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from swashplate.health.gauge import Floats, Gauge, Levels

STOPPED_DB = 20.0
"""A machine this much quieter than usual on every channel is not running."""

_DOUBLED_DB = 5.8  # a hair under twice the amplitude, so that twice is always over the limit
_LEAST_SPREAD_DB = 1.0  # healthy machines vary this much from day to day, however steady the baseline was
_LEAST_PROCESS_SPREAD = 0.002  # of a channel's size
_PROCESS_ALARM = 3.0  # deviations
_NOISE_DB2 = 30.0  # the variance of a band of noise, times its width and duration
_FOLDS = 5
_INSIDE_EDGE = 0.975


@dataclass(frozen=True, eq=False)
class Healthy:
    """Usual levels and their spread, by channel and band or line, and the limits that follow from them."""

    recordings: int
    centre: Floats
    spread: Floats
    edge: float
    rms_db: Floats
    alarm_db: float
    line_db: Floats
    line_spread: Floats

    def spread_for(self, levels: Levels, gauge: Gauge) -> Floats:
        """The spread, widened for a recording shorter than those of the baseline."""
        if gauge.layout.is_process:
            return self.spread
        return np.sqrt(self.spread**2 + np.maximum(0, _noise(gauge, levels.clip_s) - _noise(gauge)))

    def judge(self, levels: Levels, gauge: Gauge) -> tuple[float, float]:
        """Return the deviation (1 at the edge of healthy) and the severity (1 at the alarm limit)."""
        deviation = _distances(levels.bands[:1], self.centre, self.spread_for(levels, gauge))[0] / self.edge
        if gauge.layout.is_process:
            return float(deviation), float(deviation / _PROCESS_ALARM)
        rise_db = _rises_db(levels.bands[:1] - self.centre, levels.rms[:1] - self.rms_db, gauge)[0]
        severity = max(0.0, float(rise_db / self.alarm_db))
        return max(float(deviation), severity), severity


def learn_healthy(recordings: Sequence[Levels], gauge: Gauge) -> Healthy:
    """Learn from recordings in order of time.

    Runs of them are held out in turn, since neighbours in time are more alike than a later
    reading will be. The edge lies beyond nearly all that were held out, and further with fewer.
    """
    count = len(recordings)
    wholes = np.array([levels.bands[0] for levels in recordings])
    floor = _least_variance(recordings, gauge)

    def usual(kept: Floats) -> tuple[Floats, Floats]:
        return np.median(kept, axis=0), np.sqrt(kept.var(axis=0) + floor)

    held_out = []
    for fold in np.array_split(np.arange(count), min(count, _FOLDS)):
        others = usual(np.delete(wholes, fold, axis=0) if count > 1 else wholes)
        held_out += [_distances(recordings[index].bands, *others).max() for index in fold]
    edge = max(1.0, np.quantile(held_out, _INSIDE_EDGE)) * (1 + 0.5 / np.sqrt(count))

    centre, spread = usual(wholes)
    rms_db = np.median([levels.rms[0] for levels in recordings], axis=0)
    alarm_db = _DOUBLED_DB
    if not gauge.layout.is_process:  # a pump that doubles while healthy needs a higher limit
        rises = [_rises_db(levels.bands - centre, levels.rms - rms_db, gauge).max() for levels in recordings]
        alarm_db = max(alarm_db, np.quantile(rises, 0.9) + _LEAST_SPREAD_DB)
    lines = np.array([levels.lines for levels in recordings])
    line_spread = np.hypot(lines.std(axis=0), _LEAST_SPREAD_DB)
    line_db = np.median(lines, axis=0)
    return Healthy(count, centre, spread, float(edge), rms_db, float(alarm_db), line_db, line_spread)


def _least_variance(recordings: Sequence[Levels], gauge: Gauge) -> Floats:
    """The variance besides that between recordings: within them, and what few of them cannot show."""
    if gauge.layout.is_process:
        size = np.max([np.abs(levels.bands[0]).max(axis=-1, keepdims=True) for levels in recordings], axis=0)
        return (_LEAST_PROCESS_SPREAD * np.where(size > 0, size, 1.0)) ** 2
    within = np.mean([levels.bands.var(axis=0) for levels in recordings], axis=0)
    return _LEAST_SPREAD_DB**2 + within + _noise(gauge) / sum(len(levels.bands) for levels in recordings)


def _noise(gauge: Gauge, seconds: float | None = None) -> Floats:
    return _NOISE_DB2 / (np.diff(gauge.edges_hz) * (seconds or gauge.clip_s))


def _distances(rows: Floats, centre: Floats, spread: Floats) -> Floats:
    """The RMS, in spreads, over the bands of the channel that is furthest off."""
    return np.sqrt((((rows - centre) / spread) ** 2).mean(axis=-1).max(axis=-1))


def _rises_db(band_rises: Floats, rms_rises: Floats, gauge: Gauge) -> Floats:
    """The rise in RMS, or that which most of the spectrum shares, on the worst channel."""
    weights = np.sqrt(np.diff(gauge.edges_hz))  # midway between counting octaves and counting hertz
    order = np.argsort(band_rises, axis=-1)
    middle = (np.cumsum(weights[order], axis=-1) < weights.sum() / 2).sum(axis=-1, keepdims=True)
    shared = np.take_along_axis(np.sort(band_rises, axis=-1), middle, axis=-1)[..., 0]
    return np.maximum(shared, rms_rises).max(axis=-1)
