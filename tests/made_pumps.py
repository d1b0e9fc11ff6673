"""Small, quick recordings of a made-up pump, and the parts of a report page."""

import html
import json
import re

import numpy as np

from swashplate import Recording

RATE_HZ, RPM = 8000, 1500


def vibration(seed, wear, *, seconds=0.6, gain=1.0):
    """Seven pistons at 1500 rpm. Wear adds a shaft line and one knock each turn."""
    time_s = np.arange(round(seconds * RATE_HZ)) / RATE_HZ
    knocks = np.exp(-400 * (time_s % (60 / RPM))) * np.sin(2 * np.pi * 2500 * time_s)
    signal = np.sin(2 * np.pi * 175 * time_s) + wear * (0.2 * np.sin(2 * np.pi * 25 * time_s) + knocks)
    noise = np.random.default_rng(seed).normal(0, 0.1, len(time_s))
    return Recording(gain * (signal + noise), RATE_HZ, ["x"], ["g"], rpm=RPM)


def cycle(seed, leak):
    """A minute of process data. A leak lowers the flow and leaves the pressure alone."""
    noise = np.random.default_rng(seed).normal(0, 0.1, (2, 60))
    return Recording(np.array([[150.0], [9.0 - leak]]) + noise, 1.0, ["pressure", "flow"], ["bar", "l/min"])


def body_of(page):
    text = page if isinstance(page, str) else page.html()
    return text[text.index("<main>") : text.index("</main>")]


def texts(page, tag):
    """The text within each such element."""
    found = re.findall(rf"<{tag}\b[^>]*>(.*?)</{tag}>", body_of(page), re.DOTALL)
    return [" ".join(html.unescape(re.sub("<[^>]*>", " ", inner)).split()) for inner in found]


def figures(page):
    return list(map(json.loads, re.findall('<script type="application/json">(.*?)</script>', body_of(page))))
