"""`inspect`, `baseline` and `trend` against `peers.plain_health`."""

from collections.abc import Iterator

import numpy as np
from scipy.io import wavfile

import swashplate
from benchmarks.bench import RATE_HZ, RPM, Bench, long_signal
from benchmarks.peer_process import PeerTimes
from benchmarks.table import Row
from benchmarks.timing import Timed, command, fastest

_PLAIN = "plain NumPy and SciPy"


def rows(bench: Bench) -> Iterator[Row]:
    seconds, file = bench.sized(1, 120), bench.folder / "long.wav"
    wavfile.write(file, RATE_HZ, np.concatenate(list(long_signal(seconds))))
    ours = fastest(swashplate.inspect, file, rpm=RPM, unit="g")
    cold = command("inspect", file, "--rpm", RPM, "--unit", "g")
    yield from _both(
        "inspect", f"{seconds} s", ours, cold, bench.peers.run("plain_health.inspect", str(file))
    )
    file.unlink()

    data, saved = bench.recordings(bench.sized(24, 240)), bench.folder / "pump.baseline"
    healthy = [file for file, label in zip(data.files, data.labels, strict=True) if label == "healthy"]
    ours = fastest(lambda: swashplate.baseline(healthy, rpm=RPM, unit="g").save(saved))
    cold = command("baseline", *healthy, "-o", saved, "--rpm", RPM, "--unit", "g")
    theirs = bench.peers.run("plain_health.baseline", healthy)
    yield from _both("baseline", f"{len(healthy)} recordings of 1 s", ours, cold, theirs)

    later = data.files[::2]
    ours = fastest(swashplate.trend, swashplate.load_baseline(saved), later, rpm=RPM, unit="g")
    cold = command("trend", saved, *later, "--rpm", RPM, "--unit", "g")
    theirs = bench.peers.run("plain_health.trend", theirs.result, later)
    yield from _both("trend", f"{len(later)} recordings of 1 s", ours, cold, theirs)


def _both(work: str, given: str, warm: Timed, cold: Timed, theirs: PeerTimes) -> Iterator[Row]:
    yield Row(work, "Python", given, warm.seconds, _PLAIN, theirs.seconds)
    yield Row(work, "command", given, cold.seconds, _PLAIN, theirs.cold_s)
