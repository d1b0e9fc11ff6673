"""Level and impulsiveness, overall and by band."""

import numpy as np

from swashplate.diagnosis.views.view import Clips, Floats, View


def log_rms(values: Floats) -> Floats:
    """The one feature that follows the sensor's gain."""
    return values[..., 0]


def _measure(clips: Clips) -> Floats:
    sizes = np.abs(clips.standardised)
    squares = sizes * sizes
    whole = clips.amplitudes.shape[-1] // clips.band_count * clips.band_count
    bands = clips.amplitudes[..., :whole].reshape(*clips.rms.shape, clips.band_count, -1)
    band_share = np.sqrt(_mean_product(bands, bands) / sizes.shape[-1])
    overall = [clips.rms, _mean_product(squares, squares), sizes.max(-1), sizes.mean(-1)]
    positive = [np.stack([*overall, _kurtosis(clips.whitened_envelope)], -1), _kurtosis(clips.band_envelopes)]
    logs = np.log(np.concatenate([*positive, band_share], -1) + np.float32(1e-30))
    return np.concatenate([logs, _mean_product(squares, clips.standardised)[..., None]], -1)


def _kurtosis(envelopes: Floats) -> Floats:
    powers = envelopes * envelopes
    return _mean_product(powers, powers) / (powers.mean(-1) ** 2 + np.float32(1e-30))


def _mean_product(first: Floats, second: Floats) -> Floats:
    return np.vecdot(first, second) / first.shape[-1]


def _names(clips: Clips) -> list[str]:
    overall = ("rms", "kurtosis", "crest", "mean_over_rms", "whitened_kurtosis")
    bands = [f"band{band + 1}_{kind}" for kind in ("kurtosis", "share") for band in range(clips.band_count)]
    return [*(f"log_{name}" for name in (*overall, *bands)), "skewness"]


INDICATORS = View("indicators", "classic indicators", _measure, _names)
