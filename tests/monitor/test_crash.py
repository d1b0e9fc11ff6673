import random
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from itertools import pairwise

import httpx
from monitor_rig import Visitor, minute, monitor_process, serving, until, wav, write_config

KILLS, EACH_LIFE = 5, 24
TOTAL = KILLS * EACH_LIFE
PUMPS = ("http1", "http2", "mqtt", "folder")


def state_at(number):
    return "worn" if number % 16 in (1, 2, 3) else "healthy"  # an alarm comes and goes in every 16


def test_hard_kills_in_mid_stream_lose_and_double_nothing(tmp_path, broker, webhook):
    text = "".join(f"[pumps.{pump}]\n" for pump in PUMPS) + broker.table + webhook.table
    text += "[defaults]\nbaseline = 'healthy.baseline'\n[folder]\npath = 'in'\nsettle = '0s'\n"
    (inbox := tmp_path / "in" / "folder").mkdir(parents=True)
    acknowledged = {"http1": [], "http2": []}

    def post(url, pump):
        """Like a real sender, it never repeats what was acknowledged, so a loss would show."""
        with Visitor(url) as web, suppress(httpx.TransportError):
            while (number := len(acknowledged[pump])) < TOTAL:
                answer = web.send_wav(number, state_at(number), pump)
                acknowledged[pump].append(answer.raise_for_status().json()["id"])

    def supply(numbers):
        for number in numbers:
            (inbox / f"{number:03}.wav").write_bytes(wav(number, state_at(number)))
        broker.publish((f"mqtt/time={minute(n)[:19]}/{n:03}.wav", wav(n, state_at(n))) for n in numbers)

    with serving(tmp_path, text) as web:  # leaves a session with the broker
        until(lambda: web.get("/health").status_code == 200)
    chance, cut_short = random.Random(0), 0
    for life in range(KILLS):
        supply(range(life * EACH_LIFE, (life + 1) * EACH_LIFE))
        with monitor_process(write_config(tmp_path, text)) as (process, web), ThreadPoolExecutor() as senders:
            goal = len(acknowledged["http1"]) + chance.randint(2, 8)
            sending = [senders.submit(post, web.base_url, pump) for pump in acknowledged]
            until(lambda goal=goal: len(acknowledged["http1"]) >= goal)
            process.kill()
            process.wait()
            for sender in sending:
                sender.result()
        cut_short += len(acknowledged["http1"]) < TOTAL
    assert cut_short == KILLS

    expected = ["ok" if n % 16 in (0, 1, 2, 13, 14, 15) else "alarm" for n in range(TOTAL)]
    with serving(tmp_path, text) as web:
        for pump in acknowledged:
            post(web.base_url, pump)
        until(lambda: all(len(web.readings(pump)) >= TOTAL for pump in PUMPS))
        for pump in PUMPS:
            readings = web.readings(pump)
            assert [int(reading["file"][:-4]) for reading in readings] == list(range(TOTAL))
            assert [reading["level"] for reading in readings] == expected
            for number, reading in enumerate(readings):
                assert pump not in acknowledged or reading["id"] == acknowledged[pump][number]
                if reading["waveform_kept"]:
                    assert web.get(f"/api/readings/{reading['id']}/file").content == wav(
                        number, state_at(number)
                    )
        events = web.get("/api/events?limit=1000").json()
        assert len(events) == len(PUMPS) * sum(a != b for a, b in pairwise(expected))
        until(lambda: {event["id"] for event in webhook.events} == {event["id"] for event in events})
    with closing(sqlite3.connect(tmp_path / "plant-data" / "monitor.sqlite")) as db:
        assert db.execute("PRAGMA integrity_check").fetchone() == ("ok",)
