"""Each pump's level, worked out in order of time."""

import json
import sqlite3
from collections.abc import Mapping

from swashplate.health import LEVELS, AlarmRule, AlarmState, advance
from swashplate.monitor.config import Pump
from swashplate.monitor.events import as_time, record_event
from swashplate.monitor.findings import Findings

MOST_OVERTAKEN = 200
"""A late reading with more than this many after it joins the history but cannot move the alarm."""

_SET_LEVEL = "UPDATE readings SET level = ?, alarm = ? WHERE id = ?"


def work_out_levels(db: sqlite3.Connection, name: str, pump: Pump, start: tuple[float, int]) -> bool:
    """Run the alarm rule again from the reading at `start` (time, id). Return whether the level changed."""
    level, since = db.execute("SELECT level, since FROM pumps WHERE name = ?", (name,)).fetchone()
    before = db.execute(
        "SELECT time, level, alarm FROM readings WHERE pump = ? AND (time, id) < (?, ?) "
        "ORDER BY time DESC, id DESC LIMIT 1",
        (name, *start),
    ).fetchone()
    rows = db.execute(
        "SELECT id, time, findings FROM readings WHERE pump = ? AND (time, id) >= (?, ?) "
        "ORDER BY time, id LIMIT ?",
        (name, *start, MOST_OVERTAKEN + 2),
    ).fetchall()
    if start[0] < since or len(rows) > MOST_OVERTAKEN + 1:
        if before:
            db.execute(_SET_LEVEL, (before["level"], before["alarm"], start[1]))
        return False
    saved = json.loads(before["alarm"]) if before and before["time"] >= since else {}
    watching = {"baseline": pump.has_baseline, "model": pump.model}
    states = {source: AlarmState.from_summary(state) for source, state in saved.items() if watching[source]}
    for row in rows:
        findings = Findings.loads(row["findings"])
        states = _advanced(states, findings, row["time"], pump.alarm)
        reached = max((state.level for state in states.values()), key=LEVELS.index, default="ok")
        summaries = {source: state.summary() for source, state in states.items()}
        db.execute(_SET_LEVEL, (reached, json.dumps(summaries, separators=(",", ":")), row["id"]))
    if reached != level:
        text = f"{name} went from {level} to {reached}: {findings}."
        record_event(db, name, "level", text, level=reached, reading=row["id"])
    return reached != level


def _advanced(
    states: Mapping[str, AlarmState], findings: Findings, time_s: float, rule: AlarmRule
) -> dict[str, AlarmState]:
    """The baseline and the model each have a state of their own, and the worse one counts."""
    readings = findings.readings(as_time(time_s))
    return {**states} | {
        source: advance(states.get(source, AlarmState()), reading, rule)
        for source, reading in readings.items()
    }
