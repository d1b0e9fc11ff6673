from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from made_pumps import RATE_HZ, vibration

import swashplate
from swashplate import Entry, Recording


@pytest.fixture(scope="session")
def labelled():
    return [
        Entry(vibration(seed, wear), f"{state}-{seed}.wav", state)
        for state, wear in (("healthy", 0), ("worn", 1), ("broken", 4))
        for seed in range(10 * wear, 10 * wear + 6)
    ]


@pytest.fixture(scope="session")
def model(labelled):
    return swashplate.train(labelled, grades=["healthy", "worn", "broken"], elements=7)


@pytest.fixture(scope="session")
def unseen():
    """One recording of each state, one of two clips, and one whose sensor is dead."""
    dead = Recording(np.zeros(RATE_HZ), RATE_HZ, ["x"], ["g"], name="dead.wav")
    recordings = [vibration(100, 0), vibration(101, 1), vibration(102, 4, seconds=1.2)]
    return [*(replace(one, name=f"new-{index}.wav") for index, one in enumerate(recordings)), dead]


@pytest.fixture(scope="session")
def fleet():
    """A baseline, later recordings and their trend: one steady pump, one wearing and one worn out."""

    def entries(days, wear_by_pump):
        return [
            Entry(
                vibration(100 * place + day, 0, gain=wear(day)),
                f"{pump}-{day}.wav",
                pump=pump,
                time=datetime(2026, 1, 1, tzinfo=UTC) + timedelta(day),
            )
            for place, (pump, wear) in enumerate(wear_by_pump.items())
            for day in days
        ]

    gains = {"steady": lambda day: 1, "wearing": lambda day: 1.045 ** (day - 10), "worn-out": lambda day: 9}
    baseline = swashplate.baseline(entries(range(10), dict.fromkeys(gains, gains["steady"])), elements=7)
    later = entries(range(10, 24), gains)
    return swashplate.trend(baseline, later), baseline, later
