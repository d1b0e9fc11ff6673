"""Simulated signals and small shortcuts for the tests of intake."""

import numpy as np
import soundfile

from swashplate import Recording, intake, io

RATE = 4000


def vibration(seed=0, *, channels=3, seconds=3.0, rate=RATE):
    time = np.arange(round(seconds * rate)) / rate
    noise = np.random.default_rng(seed).normal(size=(channels, len(time)))
    return (noise + np.sin(2 * np.pi * 173 * time)).astype("f4")


def tone(hz, *, seconds=3.0, rate=RATE):
    return np.sin(2 * np.pi * hz * np.arange(round(seconds * rate)) / rate)


def write_wav(path, samples, rate=RATE, subtype="FLOAT"):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, np.transpose(samples), rate, subtype)
    return path


def layout_of(*recordings, **reading):
    return intake.survey(io.list_entries(recordings), **reading).layout


def clips_of(source, layout, clip_samples=RATE, **options):
    """A scan whose measure is the clips themselves."""
    return intake.scan(
        source, layout, lambda clips, _: {"clips": clips}, clip_samples=clip_samples, **options
    )


def problems_in(samples, rate=RATE, **facts):
    return {p.kind: p.fatal for p in intake.inspect(Recording(samples, rate, **facts)).problems}


def in_blocks(monkeypatch, recording, size):
    """Make any file read as this recording, in blocks of `size` samples."""

    def read_blocks(path, **options):
        for start in range(0, recording.samples.shape[1], size):
            gaps = [gap - start for gap in recording.gaps if start <= gap < start + size]
            part = recording.samples[:, start : start + size]
            yield Recording(part, recording.sample_rate_hz, recording.channels, recording.units, gaps=gaps)

    monkeypatch.setattr(io, "read_blocks", read_blocks)
