import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from swashplate import SwashplateError
from swashplate.health import AlarmRule, AlarmState, Change, Reading, advance, time_to_alarm

START = datetime(2026, 1, 1, tzinfo=UTC)
DAY, MONTH = 86400, 30 * 86400
KINDS = {
    ".": {"deviation": 0.5, "severity": 0.1},
    "-": {"deviation": 0.9, "severity": 0.1},  # inside the dead band of watch
    "w": {"deviation": 2.0, "severity": 0.4},
    "=": {"deviation": 3.0, "severity": 0.9},  # inside the dead band of alarm
    "A": {"deviation": 5.0, "severity": 1.5},
    "s": {"status": "stopped"},
    "2": {"deviation": 0.5, "severity": 0.1, "regime": "another"},
    "n": {"deviation": 0.5, "severity": 0.1, "baseline_since": "2026-01-01"},
}


def readings(kinds, every_s=30):
    return [
        Reading(time=START + timedelta(seconds=index * every_s), **{"regime": "one"} | KINDS[kind])
        for index, kind in enumerate(kinds)
    ]


def levels(kinds, every_s=30, rule=None):
    state = AlarmState()
    marks = {"ok": ".", "watch": "w", "alarm": "A"}
    return "".join(marks[(state := advance(state, one, rule)).level] for one in readings(kinds, every_s))


@pytest.mark.parametrize(
    ("kinds", "expected"),
    [
        (".AA.AA.", "......."),
        (".wwwAAA", "...wwwA"),
        (".AsAssA", "......A"),
        (".AAAssss....", "...AAAAAAAA."),
        (".AAA=====wwww", "...AAAAAAAAAw"),
        (".www-----...-....", "...wwwwwwwwwwwww."),
        (".A2A2A", ".....A"),
        (".AAAn", "...A."),
        (".AAA222222....", "...AAAAAAA...."),
        ("A", "w"),
    ],
)
def test_levels_of_frequent_readings(kinds, expected):
    assert levels(kinds, rule=AlarmRule(off_readings=4)) == expected


@pytest.mark.parametrize(("kinds", "expected"), [(".AA..", ".wAA."), (".A..", ".ww."), (".w=AA", ".wwwA")])
def test_monthly_rounds_do_not_wait_for_months(kinds, expected):
    assert levels(kinds, MONTH) == expected


def test_odd_readings_around_a_weekend_raise_nothing():
    friday = readings("." * 12 + "A")
    monday = [replace(one, time=one.time + timedelta(days=3)) for one in readings("A..AAA")]
    state = AlarmState()
    assert [(state := advance(state, one)).level for one in friday + monday] == ["ok"] * 18 + ["alarm"]


def test_a_level_does_not_wait_for_ever_for_its_regime():
    assert levels(".AAA" + "2" * 170, 3600) == "..." + "A" * 168 + "..."


@given(st.text("".join(KINDS), max_size=30), st.sampled_from([30, MONTH]))
def test_a_state_that_went_through_json_behaves_the_same(kinds, every_s):
    state = stored = AlarmState()
    for one in readings(kinds, every_s):
        state = advance(state, one)
        stored = AlarmState.from_summary(json.loads(json.dumps(advance(stored, one).summary())))
        assert stored == state


def test_a_reading_survives_json():
    reading = Reading("a.wav", "P1", START, deviation=2.0, severity=0.5, changes=(Change("RMS", "x", 4.0),))
    assert Reading.from_summary(json.loads(json.dumps(reading.summary()))) == reading


@pytest.mark.parametrize("setting", [{"on_readings": 0}, {"dead_band": 1}, {"round_hours": float("nan")}])
def test_a_bad_rule_is_named(setting):
    with pytest.raises(SwashplateError, match=next(iter(setting))):
        AlarmRule(**setting)


def daily(severities, *, noise=0.02, seed=0, deviation=2.0):
    noisy = severities + np.random.default_rng(seed).normal(0, noise, len(severities))
    return [
        Reading(time=START + timedelta(days=day), deviation=deviation, severity=severity)
        for day, severity in enumerate(noisy)
    ]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("growth", [lambda share: share, lambda share: np.log2(1 + share)])
@pytest.mark.parametrize("quiet_days", [0, 300])
def test_the_interval_holds_the_day_of_the_alarm(growth, quiet_days, seed):
    span = time_to_alarm(daily(np.r_[np.zeros(quiet_days), growth(np.arange(61) / 100)], seed=seed))
    assert 10 * DAY < span.earliest_s < 40 * DAY < span.latest_s < 400 * DAY
    assert str(span).endswith("days")


@pytest.mark.parametrize(
    "severities",
    [
        np.full(60, 0.5),
        np.linspace(0.8, 0.2, 60),
        np.r_[np.linspace(0, 0.6, 30), np.full(30, 0.6)],
        np.r_[np.zeros(30), np.full(30, 0.6)],
        np.linspace(0.5, 1.5, 60),
        np.linspace(0.1, 0.8, 5),
    ],
    ids=["steady", "falling", "levelled off", "step", "past the limit", "too few"],
)
def test_without_a_rise_there_is_no_forecast(severities):
    assert [time_to_alarm(daily(severities, seed=seed)) for seed in range(5)] == [None] * 5


def test_a_pump_within_healthy_gets_no_forecast():
    assert time_to_alarm(daily(np.linspace(0, 0.5, 60), deviation=0.8)) is None
