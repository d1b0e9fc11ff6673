"""From a pump's recording to the levels that its baseline follows."""

from dataclasses import dataclass, replace
from math import inf
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from swashplate import intake
from swashplate.dsp import power_spectrum
from swashplate.health.bands import band_edges_hz, band_powers
from swashplate.io.entry import Entry
from swashplate.pump import Line, pump_lines, refine_rpm

Floats = NDArray[np.float64]

PROCESS_SEGMENTS = 12
_SHORTEST_S, _FEWEST_SAMPLES = 0.05, 32
_CLIPS_KEPT = 8
_DYNAMIC_RANGE = 1e-8  # bands further below the whole signal hold only rounding noise
_STANDS_OUT = 10.0
_REFERENCE_SEGMENT = 8192


@dataclass(frozen=True)
class Levels:
    """A recording's levels in dB. Row 0 of `bands` and `rms` is the whole; other rows are some clips.

    For process data `bands` holds the means of equal segments of the cycle, in the channels' units.
    """

    bands: Floats  # (rows, channels, bands)
    rms: Floats  # (rows, channels)
    lines: Floats  # (channels, lines)
    stands_out: NDArray[np.bool_]  # (channels, lines): which lines are real peaks
    clip_s: float


@dataclass(frozen=True)
class Gauge:
    """How one pump's recordings are measured."""

    layout: intake.Layout
    clip_samples: int
    elements: int | None

    @property
    def clip_s(self) -> float:
        return self.clip_samples / self.layout.sample_rate_hz

    @property
    def edges_hz(self) -> Floats:
        return band_edges_hz(self.layout.band_hz)

    def lines(self, rpm: float) -> list[Line]:
        """The same lines, in the same order, at any speed."""
        return pump_lines(rpm, elements=self.elements, up_to_hz=inf)

    def read(self, entry: Entry, **reading: Unpack[intake.ReadOptions]) -> tuple[intake.Scan, Levels | None]:
        scan = self._scan(entry, _segment_means if self.layout.is_process else self._powers, reading)
        if entry.rpm == 0 and not scan.failed:
            return replace(scan, status="stopped", reason="Its speed is 0 rpm."), None
        if scan.status != "scored":
            return scan, None
        found = scan.measures
        if self.layout.is_process:
            none = np.zeros((len(self.layout.channels), 0))
            return scan, Levels(found["means"], np.zeros((1, len(none))), none, none > 0, self.clip_s)
        clips = len(found["rms"])
        kept = np.linspace(0, clips - 1, min(clips, _CLIPS_KEPT) if clips > 1 else 0).astype(int)
        bands, rms = (np.r_[found[key].mean(axis=0)[None], found[key][kept]] for key in ("bands", "rms"))
        return scan, Levels(
            _decibels(bands + _DYNAMIC_RANGE * rms[..., None]),
            _decibels(rms),
            _decibels(found["lines"].mean(axis=0) + _DYNAMIC_RANGE * rms[0, :, None]),
            found["stands_out"].mean(axis=0) >= 0.5,
            float(found["seconds"][0]),
        )

    def spectrum(self, entry: Entry, **reading: Unpack[intake.ReadOptions]) -> tuple[Floats, Floats]:
        """Frequencies and the power density of each channel, for figures; empty for process data."""
        if self.layout.is_process:
            return np.zeros(0), np.zeros((len(self.layout.channels), 0))

        def measure(clips: NDArray[np.float32], _: float | None) -> dict[str, NDArray[Any]]:
            rate = self.layout.sample_rate_hz
            frequencies, density = power_spectrum(clips, sample_rate_hz=rate, segment=_REFERENCE_SEGMENT)
            return {"frequencies": frequencies[None], "sum": density.sum(axis=0, keepdims=True)}

        scan = self._scan(entry, measure, reading)
        return scan.measures["frequencies"][0], scan.measures["sum"].sum(axis=0) / len(scan.start_s)

    def _scan(self, entry: Entry, measure: Any, reading: intake.ReadOptions) -> intake.Scan:
        least = max(_FEWEST_SAMPLES, int(_SHORTEST_S * self.layout.sample_rate_hz))
        clip = max(self.clip_samples, least)
        return intake.scan(entry, self.layout, measure, clip_samples=clip, least_samples=least, **reading)

    def _powers(self, clips: NDArray[np.float32], rpm: float | None) -> dict[str, NDArray[Any]]:
        frequencies, density = power_spectrum(clips, sample_rate_hz=self.layout.sample_rate_hz)
        lines = np.zeros((*clips.shape[:2], len(self.lines(60))))
        stands_out = np.zeros(lines.shape, bool)
        if rpm and rpm > 0:
            for clip, spectrum in enumerate(density):
                lines[clip], stands_out[clip] = self._line_powers(frequencies, spectrum, rpm)
        return {
            "bands": band_powers(density, bin_hz=frequencies[1], top_hz=self.layout.band_hz),
            "rms": clips.var(axis=-1).astype(float),
            "lines": lines,
            "stands_out": stands_out,
            "seconds": np.full(len(clips), 1 / frequencies[1]),
        }

    def _line_powers(
        self, frequencies: Floats, density: NDArray[np.floating], rpm: float
    ) -> tuple[Floats, NDArray[np.bool_]]:
        bin_hz = frequencies[1]
        lines = self.lines(refine_rpm(frequencies, np.sqrt(density), rpm=rpm, elements=self.elements))
        at_hz = np.array([line.frequency_hz for line in lines])
        nearby = np.rint(at_hz / bin_hz).astype(int)[:, None] + np.arange(-20, 21)
        around = np.take(density, nearby, axis=-1, mode="clip")
        peak = around[..., 19:22]
        # A short burst cannot tell lines one shaft order apart.
        resolved = np.array([line.family == "pumping" or bin_hz <= rpm / 60 / 4 for line in lines])
        stands_out = peak.max(axis=-1) > _STANDS_OUT * np.median(around, axis=-1)
        return peak.sum(axis=-1) * bin_hz, stands_out & resolved & (at_hz < self.layout.band_hz)


def _segment_means(cycles: NDArray[np.float32], _: float | None) -> dict[str, NDArray[Any]]:
    stretched = np.repeat(cycles, PROCESS_SEGMENTS, axis=-1)  # so that any length divides evenly
    return {"means": stretched.reshape(*cycles.shape[:2], PROCESS_SEGMENTS, -1).mean(axis=-1, dtype=float)}


def _decibels(power: Floats) -> Floats:
    return 10 * np.log10(power + np.finfo(float).tiny)
