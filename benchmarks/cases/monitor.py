"""Posting a recording to the monitor, against scoring and diagnosing the same file in Python."""

from collections.abc import Iterator
from itertools import count

import numpy as np
from scipy.io import wavfile

import swashplate
from benchmarks.bench import RATE_HZ, RPM, Bench, long_signal
from benchmarks.monitor_load import ask, monitor
from benchmarks.table import Row
from benchmarks.timing import fastest


def rows(bench: Bench) -> Iterator[Row]:
    seconds = bench.sized(1, 30)
    file, config = bench.folder / "posted.wav", bench.folder / f"plant{seconds}.toml"
    wavfile.write(file, RATE_HZ, np.concatenate(list(long_signal(seconds))))
    healthy = bench.recordings(24).files[:4]
    baseline, model = swashplate.baseline(healthy, rpm=RPM, pump="P"), swashplate.load(bench.model_file)
    baseline.save(bench.folder / "plant.baseline")
    config.write_text(
        f"[pumps.P]\nmodel = '{bench.model_file.name}'\nbaseline = 'plant.baseline'\nrpm = {RPM}\n"
    )
    call = fastest(lambda: (baseline.score(file, rpm=RPM), model.diagnose(file, rpm=RPM)))
    content, numbers = bytearray(file.read_bytes()), count()

    def post(port: int) -> int:
        content[-4] = next(numbers)  # the same bytes would count as a repeat
        return ask(port, "/api/pumps/P/recordings", content)[0]

    with monitor(config) as port:
        our_s, status = fastest(post, port)
    note = f"also stores it; status {status}"
    yield Row(
        "monitor", "HTTP", f"one of {seconds} s", our_s, "the Python calls", call.seconds, note, status == 201
    )
