"""How a model turns a recording into features."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import median
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from swashplate import intake
from swashplate.diagnosis.methods import method_named
from swashplate.diagnosis.methods.method import Settings, Views
from swashplate.diagnosis.views.view import Clips, View
from swashplate.errors import SwashplateError
from swashplate.intake.layout import Layout
from swashplate.intake.options import ReadOptions
from swashplate.io.entry import Source
from swashplate.settings import check_whole

Features = dict[str, NDArray[np.float32]]

_CLIP_S = 1.0
_NOMINAL_SHAFT_HZ = 25.0
_LEAST_SAMPLES = 200
_SHORTER_CLIP = 0.8  # a recording this near to a whole clip is still scored
_STRETCHES = 3  # of a state's only recording, so that some can be held out


@dataclass(frozen=True, eq=False)
class Recipe:
    """`uses_speed` says that every training recording had one, so lines are placed by order."""

    method: str
    settings: Settings
    layout: Layout
    clip_samples: int
    least_samples: int
    uses_speed: bool

    @cached_property
    def views(self) -> Views:
        return method_named(self.method).views(self.layout, self.settings, self.least_samples)

    @property
    def all_views(self) -> dict[str, View]:
        return {view.name: view for view in (*self.views.voting, *self.views.watching)}

    def clips(self, samples: NDArray[np.float32], rpm: float | None) -> Clips:
        return Clips(samples, self.layout.sample_rate_hz, self.shaft_hz(rpm))

    def shaft_hz(self, rpm: float | None) -> float:
        """Without speeds, lines are placed by frequency, as if every shaft turned alike."""
        return rpm / 60 if rpm and self.uses_speed else _NOMINAL_SHAFT_HZ

    def measure(self, samples: NDArray[np.float32], rpm: float | None) -> Features:
        """Every view, except those that need a speed which the recording lacks."""
        clips, lacks_speed = self.clips(samples, rpm), self.uses_speed and not rpm
        return {
            name: view.measure(clips).astype(np.float32, copy=False)
            for name, view in self.all_views.items()
            if not (view.order_edges and lacks_speed)
        }

    def scan(
        self,
        source: Source,
        measure: Callable[[NDArray[np.float32], float | None], dict[str, Any]],
        *,
        whole_clips: bool = False,
        **reading: Unpack[ReadOptions],
    ) -> intake.Scan:
        least = self.clip_samples if whole_clips else self.least_samples
        return intake.scan(
            source, self.layout, measure, clip_samples=self.clip_samples, least_samples=least, **reading
        )

    def __getstate__(self) -> dict[str, Any]:
        """Views hold closures, so a cluster's workers build their own."""
        return {name: value for name, value in vars(self).items() if name != "views"}


def clip_lengths(
    layout: Layout, seconds_by_state: Mapping[Any, Sequence[float]], window: Any = None
) -> tuple[int, int]:
    """Samples in a clip, and the fewest that can be scored.

    A clip is a second, or as long as the short recordings are: all clips must be equally long, or
    their length could give the state away. Stubs far shorter than the rest do not count.
    """
    if layout.is_process:
        if window:
            raise SwashplateError(
                f"At {layout.sample_rate_hz:g} Hz the recordings are process data, which has no vibration "
                "windows. Use --method auto, or check the sample rate."
            )
        return 2, 2
    if window is not None:
        check_whole("window", window, _LEAST_SAMPLES)
    rate, needed, lengths = (
        layout.sample_rate_hz,
        int(window or _LEAST_SAMPLES),
        list(seconds_by_state.values()),
    )
    if (longest := round(min(map(max, lengths)) * rate)) < needed:
        remedy = f", or choose a shorter window with --set window={longest}" * (longest >= _LEAST_SAMPLES)
        raise SwashplateError(
            f"The recordings are too short: {longest} samples, where this method needs {needed}. "
            f"Record at least {needed / rate:.3g} s{remedy}."
        )
    usual_s = min(_CLIP_S, *(median(own) / (_STRETCHES if len(own) == 1 else 1) for own in lengths))
    shortest_s = min(usual_s, *(one for own in lengths for one in own if one >= usual_s / 2))
    samples = max(needed, round(shortest_s * rate))
    if window:
        return samples // needed * needed, needed
    return samples, max(needed, round(_SHORTER_CLIP * samples))
