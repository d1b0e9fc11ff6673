import tracemalloc

import numpy as np
import pytest
from made_signals import RATE, clips_of, vibration, write_wav

from swashplate import Recording, SwashplateError, intake, io, workers
from swashplate.io.entry import Entry


def entry(name, samples, label="healthy", rate=RATE, **facts):
    return Entry(Recording(samples, rate, **facts), name, label)


GOOD = [entry(f"good{seed}", vibration(seed)) for seed in range(4)]


def test_bad_signals_and_copies_are_left_out_with_reasons():
    bad = [
        entry("clipped", np.clip(vibration(5), -1, 1)),
        entry("copy", vibration(0).astype(float)),
        entry("stopped", vibration(6) / 300),
        entry("unplugged", vibration(7) * [[1], [0.001], [1]]),
    ]
    found = intake.survey(GOOD + bad)
    assert found.kept == GOOD
    assert [left for left, _ in found.left_out] == bad
    for (_, reason), word in zip(found.left_out, ["clipped", "good0", "stopped", "channel 2"], strict=True):
        assert word in reason
    assert found.layout.quietest == pytest.approx([1.5**0.5] * 3, rel=0.03)
    assert found.fingerprints == [clips_of(one, found.layout).fingerprint for one in GOOD]


def test_quiet_recordings_and_whole_quiet_states_stay():
    quiet = [entry("quiet", vibration(5) * 0.03)]
    assert not intake.survey(GOOD + quiet).left_out
    assert not intake.survey([*GOOD, entry("idle", vibration(5) / 300, "idle")]).left_out


def test_the_layout_takes_names_and_units_from_the_files_that_have_them():
    first = entry("a", vibration(5) * [[1], [1], [0.5]], channels="xyz", units=["g"] * 3)
    second = entry("b", vibration(6) * [[1000], [1000], [250]], channels="zyx", units=["mg"] * 3)
    layout = intake.survey([*GOOD, first, second]).layout
    assert (layout.channels, layout.units) == (("x", "y", "z"), ("g",) * 3)
    assert layout.quietest == pytest.approx(np.array([0.25, 1, 0.5]) * 1.5**0.5, rel=0.03)


def test_rates_a_little_apart_are_one_rate():
    found = intake.survey([*GOOD, entry("slow clock", vibration(5), rate=RATE - 2, gaps=[RATE])])
    assert (found.layout.sample_rate_hz, found.layout.band_hz) == (RATE, RATE / 2)
    assert found.seconds == [3, 3, 3, 3, 2]


ODD = [
    (entry("twin", vibration(1)[::-1], "worn"), r"good1 \(healthy\) and twin \(worn\) are the same"),
    (entry("pair", vibration(5, channels=2)), "pair has 2 channels, but good0 has 3.*--channels"),
    (entry("bare", vibration(5), rate=None), "bare .*--sample-rate"),
    (entry("cycle", vibration(5), rate=1), "cycle is process data"),
    (io.as_entry("absent.wav"), "absent.wav"),
]


@pytest.mark.parametrize(("odd", "message"), ODD)
def test_refusals(odd, message):
    with pytest.raises(SwashplateError, match=message):
        intake.survey([*GOOD, odd])


def test_nothing_usable_names_a_cause():
    with pytest.raises(SwashplateError, match=r"No recording is usable.*flat"):
        intake.survey([entry("zeros", np.zeros(RATE))])


def test_memory_does_not_follow_the_samples(tmp_path):
    for seed in range(200):
        write_wav(tmp_path / f"{seed}.wav", vibration(seed))
    entries = io.list_entries(tmp_path)
    tracemalloc.start()
    with workers(jobs=2):
        kept = intake.survey(entries).kept
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(kept) == 200
    assert peak < 200 * vibration().nbytes / 5


def test_keep_going_leaves_out_what_would_be_an_error():
    found = intake.survey([odd for odd, _ in ODD[1:]] + GOOD + [ODD[0][0]], keep_going=True)
    assert (found.kept, len(found.left_out)) == (GOOD, len(ODD))


def test_speeds_follow_the_kept_recordings():
    assert intake.survey([entry("own", vibration(5), rpm=900), GOOD[0]], rpm=1480).speeds == [900, 1480]
