"""Clips at another sample rate, or in a narrower band."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import fft


def resample(
    clips: NDArray[np.floating[Any]], samples: int, *, band: float = 1.0
) -> NDArray[np.floating[Any]]:
    """Return the same stretch of time in `samples` samples, up to `band` times the new Nyquist frequency.

    The cosine transform is cut off, so a clip's two ends need not meet, and every clip ends at the
    same sharp edge whether or not its rate changes.
    """
    length = clips.shape[-1]
    if length == samples and band >= 1:
        return clips
    offset = clips.mean(axis=-1, keepdims=True)  # gravity would otherwise cost float32 its digits
    cosines = fft.dct(clips - offset, norm="forward", overwrite_x=True)
    kept = cosines[..., : max(1, round(min(band, 1) * samples))]
    return fft.idct(kept, n=samples, norm="forward") + offset
