"""Signals, and ways to save them, for the tests of the readers."""

import numpy as np
import pytest

from swashplate.errors import SwashplateError
from swashplate.io import read_file

COUNT = 600
SIGNALS = np.random.default_rng(0).normal(size=(3, COUNT)).round(4)
ROW_VALUES = [
    {"i": i, "n": i + 1, "t": i / 1000, "x": x, "y": y, "z": z}
    for i, (x, y, z) in enumerate(SIGNALS.T.tolist())
]


def rows(template, count=COUNT):
    """A line for each sample at 1 kHz, from a format string or a function of i, n, t, x, y and z."""
    make = template.format if isinstance(template, str) else template
    return "".join(make(**values) + "\n" for values in ROW_VALUES[:count])


def saved(folder, content, name="pump.csv"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def assert_holds(recording, channels, rate=1000):
    np.testing.assert_allclose(recording.samples, SIGNALS[:channels], rtol=1e-6)
    assert recording.sample_rate_hz == (rate and pytest.approx(rate, rel=1e-5))


def refusal(path, **options):
    with pytest.raises(SwashplateError) as caught:
        read_file(path, **options)
    assert path.name in str(caught.value)
    return str(caught.value)


def messages(recording, kind):
    return " ".join(problem.message for problem in recording.problems if problem.kind == kind)
